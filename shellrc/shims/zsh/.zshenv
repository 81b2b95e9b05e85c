# zsh looks up ZDOTDIR before each startup file. It names the user's folder while one of their
# files runs, and this folder in between, so that .zshrc here runs last.

_scopeshelf_use_user_zdotdir() {
    if (( ${+SCOPESHELF_ZDOTDIR} )); then
        export ZDOTDIR=$SCOPESHELF_ZDOTDIR
    else
        unset ZDOTDIR
    fi
}

_scopeshelf_use_shim_zdotdir() {
    (( ${+ZDOTDIR} )) && export SCOPESHELF_ZDOTDIR=$ZDOTDIR
    export ZDOTDIR=$SCOPESHELF_SESSION/zsh
}

_scopeshelf_use_user_zdotdir
if [[ -r ${ZDOTDIR:-$HOME}/.zshenv ]]; then
    source "${ZDOTDIR:-$HOME}/.zshenv"
fi
if [[ -o interactive && -o rcs ]]; then
    _scopeshelf_use_shim_zdotdir
fi
