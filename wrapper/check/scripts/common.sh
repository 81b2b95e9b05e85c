# shellcheck shell=sh
# Functions for all of an attempt's shell code, outside and inside the sandbox.

# A probe that cannot start proves nothing, so the attempt then counts as not begun.
probe() {
    "${SCOPESHELF_SESSION:-$WORLD}/bin/scopeshelf" --probe "$@" && return
    case $? in 126 | 127) rm -f "$HOME/project/.began" ;; esac
    return 1
}

await() {
    until [ -e "$1" ]; do sleep 0.01; done
}

# Waits until the attempt's "during" part has run outside.
pause() {
    : >"$HOME/project/.paused"
    await "$HOME/project/.resumed"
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
