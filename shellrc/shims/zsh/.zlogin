# Reached only when .zshrc has left ZDOTDIR pointing here, so the user has none of their own.
if [[ -r $HOME/.zlogin ]]; then
    source "$HOME/.zlogin"
fi
