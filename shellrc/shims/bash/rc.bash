# shellcheck shell=bash disable=SC1090,SC1091
# Read in place of ~/.bashrc. Works with bash 3.2.

# Each assignment to HISTFILESIZE cuts HISTFILE at once, also one that a later line overrides.
HISTFILE=/dev/null
_scopeshelf_agent=${SSH_AUTH_SOCK-}

if [[ -n ${SCOPESHELF_LOGIN-} ]]; then
    [[ -r /etc/profile ]] && source /etc/profile
    for _scopeshelf_file in ~/.bash_profile ~/.bash_login ~/.profile; do
        if [[ -r $_scopeshelf_file ]]; then
            source "$_scopeshelf_file"
            break
        fi
    done
    unset _scopeshelf_file
elif [[ -r ~/.bashrc ]]; then
    source ~/.bashrc
fi

# An agent that a startup file has started here can load no key, so a granted one stays in use.
[[ -S $_scopeshelf_agent ]] && export SSH_AUTH_SOCK=$_scopeshelf_agent
unset _scopeshelf_agent

# Prints the expanded prompt $1 with the mark before its last line.
_scopeshelf_mark() {
    local last=${1##*$'\n'}
    printf %s "${1%"$last"}${SCOPESHELF_MARK-}$last"
}

# Whether a line of the prompt may expand to several. bash 4.4 is the first that can expand one.
# shellcheck disable=SC2016
_scopeshelf_may_break() {
    ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) && shopt -q promptvars &&
        [[ $1 == *'$('* || $1 == *'`'* || ${1@P} == *$'\n'* ]]
}

# Runs before every prompt, after the theme's commands: they rewrite the prompt, and a second
# `source ~/.bashrc` sets HISTFILE again.
_scopeshelf_prompt() {
    local status=$?
    HISTFILE=$SCOPESHELF_HISTORY/bash_history
    builtin history -a
    # Marks the prompt, so that scopeshelf can print its pending messages before it.
    [[ -t 2 ]] && printf '\033]7741;%d\a' "$status" >&2
    # bash forgets these whenever PATH changes.
    if shopt -qo hashall; then
        builtin hash -p "$SCOPESHELF_SESSION/bash/bin/bash" bash
        builtin hash -p "$SCOPESHELF_SESSION/zsh/bin/zsh" zsh
    fi
    if [[ $PS1 != *"${SCOPESHELF_MARK-}"* && $PS1 != *_scopeshelf_mark* ]]; then
        # The last line is all of the prompt if it begins inside an expansion.
        local last=${PS1##*$'\n'}
        last=${last##*\\n}
        local openers=${last//[^\(\{]/} closers=${last//[^\)\}]/}
        if ((${#openers} < ${#closers})); then
            last=$PS1
        fi
        if _scopeshelf_may_break "$last"; then
            _scopeshelf_line=$last
            # shellcheck disable=SC2016
            PS1=${PS1%"$last"}'$(_scopeshelf_mark "${_scopeshelf_line@P}")'
        else
            PS1=${PS1%"$last"}$SCOPESHELF_MARK$last
        fi
    fi
    return "$status"
}

if [[ $(declare -p PROMPT_COMMAND 2>/dev/null) == "declare -a"* ]] &&
    ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
    PROMPT_COMMAND+=(_scopeshelf_prompt)
else
    # shellcheck disable=SC2128,SC2178
    PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}_scopeshelf_prompt
    # A nested bash inherits an exported PROMPT_COMMAND, so it needs the functions too.
    if [[ $(declare -p PROMPT_COMMAND) == "declare -x"* ]]; then
        export -f _scopeshelf_prompt _scopeshelf_may_break _scopeshelf_mark
        export _scopeshelf_line
    fi
fi

# bash loads HISTFILE after this file; entries that were loaded earlier would appear twice.
HISTFILE=$SCOPESHELF_HISTORY/bash_history
builtin history -c
# In bash 3, `history -a` saves nothing to a history that began empty.
((BASH_VERSINFO[0] > 3)) || [[ -s $HISTFILE ]] || echo : >>"$HISTFILE"
shopt -s histappend

# tmux panes and editors' shells start through bin/bash too.
[[ $SHELL == "${SCOPESHELF_BASH-}" ]] && SHELL=$SCOPESHELF_SESSION/bash/bin/bash

[[ $PATH == "$SCOPESHELF_SESSION"/bin:* ]] || PATH=$SCOPESHELF_SESSION/bin:$PATH
