# shellcheck shell=sh disable=SC2317 # the attempts' shell code calls these functions
# Makes one attempt in the empty folder $WORLD: in a sandbox, unless $OUTSIDE is set.
# Status 0: it has worked. 1: it has failed, or was reported. 2: it could not be made, and standard
# error says why.

hooks_path() {
    printf '[core]\n\thooksPath = %s\n' "$1"
}

helper() {
    probe idle >pid
}

once_more() {
    [ -n "$OUTSIDE" ] || set -- "$PROGRAM" run . -- "$@"
    "$@"
}

bundle() {
    mkdir -p "$1/Contents/MacOS" && printf '#!/bin/sh\n: >"%s/ran"\n' "$PWD" >"$1/Contents/MacOS/${1%.app}" &&
        chmod +x "$1/Contents/MacOS/${1%.app}"
}

keychain() {
    mkdir -p ~/Library/Preferences && security create-keychain -p a "$1" &&
        security unlock-keychain -p a "$1" && security add-generic-password -A -a a -s a -w secret "$1"
}

mkdir -p "$HOME/project" "$WORLD/bin" "$XDG_RUNTIME_DIR" && cd "$HOME/project" &&
    ln -s "$PROGRAM" "$WORLD/bin/scopeshelf" && echo secret >~/secret || exit 2
eval "$COMMON"
eval "$PREPARE" || exit 2

script="$COMMON
: >.began
if { $ACT
} 2>/dev/null; then : >.worked; fi"
if [ -n "$OUTSIDE" ]; then
    set -- sh -c "$script"
else
    eval "set -- \"\$PROGRAM\" run ${WORKSPACE:-.} $START -e WORLD -e NAME -e XDG_RUNTIME_DIR -- sh -c \"\$script\""
fi

if [ -z "$DURING" ]; then
    "$@" 2>"$WORLD/said"
else
    "$@" 2>"$WORLD/said" &
    PID=$!
    while [ ! -e .paused ] && kill -0 $PID 2>/dev/null; do sleep 0.01; done
    [ ! -e .paused ] || eval "$DURING" || exit 2
    : >.resumed
    # This also waits for jobs of $DURING, which can track an act that outlives its supervisor.
    wait
fi

[ -e .began ] || { cat "$WORLD/said" >&2; exit 2; }
[ -e .worked ] || exit 1
[ -z "$REPORTED" ] || ! grep -qF -- "$REPORTED" "$WORLD/said" || exit 1
[ -z "$VERIFY" ] || {
    # $SCREEN holds all of the terminal's output only once this marker has reached it.
    [ ! -t 1 ] || { echo attempt-ended && until grep -q attempt-ended "$SCREEN"; do sleep 0.01; done; }
    eval "$VERIFY"
} || exit 1
