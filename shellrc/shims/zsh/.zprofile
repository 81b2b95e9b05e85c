_scopeshelf_users_turn
if [[ -r ${ZDOTDIR:-$HOME}/.zprofile ]]; then
    source "${ZDOTDIR:-$HOME}/.zprofile"
fi
_scopeshelf_our_turn
