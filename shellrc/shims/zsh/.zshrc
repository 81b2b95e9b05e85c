_scopeshelf_use_user_zdotdir

HISTFILE=$SCOPESHELF_HISTORY/zsh_history
# oh-my-zsh would rebuild its completion dump at every start, failing to save it in home.
: ${ZSH_COMPDUMP:=$XDG_CACHE_HOME/zcompdump-$ZSH_VERSION}

if [[ -r ${ZDOTDIR:-$HOME}/.zshrc ]]; then
    source "${ZDOTDIR:-$HOME}/.zshrc"
fi

# Sets REPLY to the prompt $1 with the mark before its last line, or first if that line begins
# inside an expansion.
_scopeshelf_mark() {
    emulate -L zsh
    local last=${1##*$'\n'}
    if (( ${#last//[^\(\{]} < ${#last//[^\)\}]} )); then
        last=$1
    fi
    REPLY=${1[1,${#1}-${#last}]}${SCOPESHELF_MARK//\%/%%}$last
}

# Runs before every prompt, after the theme's hooks: they rewrite the prompt, and a second
# `source ~/.zshrc` sets HISTFILE again.
_scopeshelf_precmd() {
    emulate -L zsh
    HISTFILE=$SCOPESHELF_HISTORY/zsh_history
    precmd_functions=(${precmd_functions:#$0} $0)
    # Marks the prompt, so that scopeshelf can print its pending messages before it.
    [[ -t 2 ]] && print -nu2 '\e]7741;\a'

    local REPLY
    if [[ $PS1 == *${SCOPESHELF_MARK//\%/%%}* || $PS1 == *_scopeshelf_mark* ]]; then
        return
    elif [[ $PS1 == '$('*')' ]]; then
        # The whole prompt is a command's output, as with starship: its lines are not known yet.
        PS1='$(_scopeshelf_mark "'$PS1'"; print -rn -- "$REPLY")'
    else
        _scopeshelf_mark "$PS1"
        PS1=$REPLY
    fi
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
(( ${+ZDOTDIR} )) || _scopeshelf_use_shim_zdotdir
