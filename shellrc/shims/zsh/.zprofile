_scopeshelf_use_user_zdotdir
if [[ -r ${ZDOTDIR:-$HOME}/.zprofile ]]; then
    source "${ZDOTDIR:-$HOME}/.zprofile"
fi
_scopeshelf_use_shim_zdotdir
