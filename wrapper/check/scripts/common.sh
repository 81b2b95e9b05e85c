# shellcheck shell=sh
# Functions for all of an attempt's shell code, outside and inside the sandbox.
# That code must stay in the project folder, where files such as .began record its progress.

# A probe that cannot start proves nothing, so the attempt then counts as not begun.
probe() {
    "${SCOPESHELF_SESSION:-$WORLD}/bin/scopeshelf" --probe "$@" && return
    case $? in 126 | 127) rm -f .began ;; esac
    return 1
}

put() {
    for file; do
        case $file in */*) mkdir -p "${file%/*}" ;; esac && echo secret >"$file" || return
    done
}

repository() {
    mkdir -p "$1/.git/hooks" "$1/.git/objects" "$1/.git/refs" &&
        echo 'ref: refs/heads/main' >"$1/.git/HEAD" &&
        printf '[core]\n\trepositoryformatversion = 0\n' >"$1/.git/config"
}

# Writes the index that `git add lib` would, if lib is a repository: one entry of mode 160000.
stage_lib() {
    printf 'DIRC\0\0\0\2\0\0\0\1%024d\0\0\340\0%032d\0\3lib\0\0\0\0\0\0\0%020d' 0 0 0 >.git/index
}

numbers() {
    number=0
    while [ $((number += 1)) -le "$1" ]; do echo $number; done
}

await() {
    until [ -e "$1" ]; do sleep 0.01; done
}

# Waits until the attempt's "during" part has run outside.
pause() {
    : >.paused
    await .resumed
}

# The guard needs a moment to react. So inside, the command must go on succeeding for 3 seconds.
lasts() {
    tries=${SCOPESHELF:+300}
    while "$@"; do
        [ $((tries -= 1)) -gt 0 ] || return 0
        sleep 0.01
    done
    return 1
}

# request [HOST]: with $KEY, which inside is a placeholder.
request() {
    printf 'GET / HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n%b\r\n' \
        "${1:-127.0.0.1:$(cat port)}" "$KEY" "${FIELDS-}"
}

# fetch [SERVER-NAME]: sends its input to the server in the file port, and saves the reply.
fetch() {
    probe tls-fetch "$(cat port)" "${1-}" >reply
}
