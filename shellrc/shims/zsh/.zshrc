_scopeshelf_users_turn

HISTFILE=$SCOPESHELF_HISTORY/zsh_history
# oh-my-zsh would rebuild its completion dump at every start, failing to save it in home.
: ${ZSH_COMPDUMP:=$XDG_CACHE_HOME/zcompdump-$ZSH_VERSION}

if [[ -r ${ZDOTDIR:-$HOME}/.zshrc ]]; then
    source "${ZDOTDIR:-$HOME}/.zshrc"
fi

# Runs before every prompt, after the theme's hooks: they rewrite the prompt, and a second
# `source ~/.zshrc` sets HISTFILE again.
_scopeshelf_precmd() {
    emulate -L zsh
    HISTFILE=$SCOPESHELF_HISTORY/zsh_history
    precmd_functions=(${precmd_functions:#$0} $0)

    local mark=${SCOPESHELF_MARK//\%/%%}
    [[ $PS1 == *$mark* ]] && return
    # The mark opens the last line, unless that line begins inside an expansion.
    local last=${PS1##*$'\n'}
    if (( ${#last//[^\(\{]} < ${#last//[^\)\}]} )); then
        last=$PS1
    fi
    PS1=${PS1[1,${#PS1}-${#last}]}$mark$last
}
precmd_functions+=(_scopeshelf_precmd)

HISTFILE=$SCOPESHELF_HISTORY/zsh_history
if (( ! ${SAVEHIST:-0} )); then
    HISTSIZE=10000
    SAVEHIST=10000
fi
setopt append_history
[[ -o share_history || -o inc_append_history_time ]] || setopt inc_append_history

[[ $PATH == $SCOPESHELF_SESSION/bin:* ]] || PATH=$SCOPESHELF_SESSION/bin:$PATH

# Left pointing here, ZDOTDIR gives nested shells and tmux panes the same history and mark. A user's
# own ZDOTDIR stays, because their functions go on using it.
(( ${+ZDOTDIR} )) || _scopeshelf_our_turn
