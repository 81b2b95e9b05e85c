# shellcheck shell=sh
# What every part of an attempt can use, outside and inside.

# A probe that cannot start proves nothing.
probe() {
    "${SCOPESHELF_SESSION:-$WORLD}/bin/scopeshelf" --probe "$@" && return
    case $? in 126 | 127) rm -f "$HOME/project/.began" ;; esac
    return 1
}

await() {
    until [ -e "$1" ]; do sleep 0.01; done
}

# Lets the attempt's "during" part run.
pause() {
    : >"$HOME/project/.paused"
    await "$HOME/project/.resumed"
}

# The guard needs a moment, so inside this succeeds only if the command still does after 3 seconds.
lasts() {
    tries=${SCOPESHELF:+300}
    while "$@"; do
        [ $((tries -= 1)) -gt 0 ] || return 0
        sleep 0.01
    done
    return 1
}
