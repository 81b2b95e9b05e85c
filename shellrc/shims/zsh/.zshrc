_scopeshelf_use_user_zdotdir

HISTFILE=$SCOPESHELF_HISTORY/zsh_history
_scopeshelf_agent=${SSH_AUTH_SOCK-}
# oh-my-zsh would rebuild its completion dump at every start, failing to save it in home.
: ${ZSH_COMPDUMP:=$XDG_CACHE_HOME/zcompdump-$ZSH_VERSION}

if [[ -r ${ZDOTDIR:-$HOME}/.zshrc ]]; then
    source "${ZDOTDIR:-$HOME}/.zshrc"
fi

# An agent that a startup file has started here can load no key, so a granted one stays in use.
[[ -S $_scopeshelf_agent ]] && export SSH_AUTH_SOCK=$_scopeshelf_agent
unset _scopeshelf_agent

# Splits the prompt $1 into $head and its $last line. Themes hide line breaks and returns in %{ %}.
# The last line is all of the prompt if it begins inside an expansion or a %( ).
_scopeshelf_split() {
    head=${(M)1##*([$'\n\r']%\}|$'\n')}
    last=${1:${#head}}
    if [[ $head == *[\$%][\(\{]* ]] && (( ${#last//[^\(\{]} < ${#last//[^\)\}]} )); then
        head= last=$1
    fi
}

# Marks the expanded prompt. As a math function it runs in the shell itself while the prompt is
# drawn, so no process is started, and the theme's expansions keep their side effects.
_scopeshelf_mark() {
    emulate -L zsh
    local head last
    _scopeshelf_split "$_scopeshelf_text"
    _scopeshelf_text=$head${SCOPESHELF_MARK//\%/%%}$last
}
functions -M _scopeshelf_mark 0

# Runs before every prompt, after the theme's hooks: they rewrite the prompt, and a second
# `source ~/.zshrc` sets HISTFILE again.
_scopeshelf_precmd() {
    local code=$? expands=off head last
    [[ -o prompt_subst ]] && expands=on
    emulate -L zsh
    HISTFILE=$SCOPESHELF_HISTORY/zsh_history
    precmd_functions=(${precmd_functions:#$0} $0)
    # Marks the prompt, so that scopeshelf can print its pending messages before it.
    [[ -t 2 ]] && print -nu2 "\e]7741;$code\a"
    # zsh forgets these whenever PATH changes.
    builtin hash bash=$SCOPESHELF_SESSION/bash/bin/bash zsh=$SCOPESHELF_SESSION/zsh/bin/zsh

    [[ $PS1 == *${SCOPESHELF_MARK//\%/%%}* || $PS1 == *_scopeshelf_mark* ]] && return
    _scopeshelf_split "$PS1"
    if [[ $expands == on && $last == *[\$\`]* ]]; then
        # This line may expand to several, so it is marked each time that it has been expanded.
        typeset -g _scopeshelf_line=$last
        PS1=$head'${${_scopeshelf_text::=${(e)_scopeshelf_line}}+}'
        PS1+='${$((_scopeshelf_mark()))+}${_scopeshelf_text}'
    else
        PS1=$head${SCOPESHELF_MARK//\%/%%}$last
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
# own ZDOTDIR stays, because their functions go on using it, and then those start through bin/zsh.
if (( ! ${+ZDOTDIR} )); then
    _scopeshelf_use_shim_zdotdir
elif [[ $SHELL == ${SCOPESHELF_ZSH-} ]]; then
    SHELL=$SCOPESHELF_SESSION/zsh/bin/zsh
fi
