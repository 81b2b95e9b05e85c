# shellcheck shell=bash disable=SC1090,SC1091
# Read in place of ~/.bashrc. Works with bash 3.2.

# Each assignment to HISTFILESIZE cuts HISTFILE at once, also one that a later line overrides.
HISTFILE=/dev/null

if [[ -n ${SCOPESHELF_LOGIN-} ]]; then
    unset SCOPESHELF_LOGIN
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

# Runs before every prompt, after the theme's commands: they rewrite the prompt, and a second
# `source ~/.bashrc` sets HISTFILE again.
_scopeshelf_prompt() {
    local status=$?
    HISTFILE=$SCOPESHELF_HISTORY/bash_history
    builtin history -a
    # Marks the prompt, so that scopeshelf can print its pending messages before it.
    [[ -t 2 ]] && printf '\033]7741;\a' >&2
    if [[ $PS1 != *"${SCOPESHELF_MARK-}"* ]]; then
        # The mark goes before the last line, or first if that line begins inside an expansion.
        local last=${PS1##*$'\n'}
        last=${last##*\\n}
        local openers=${last//[^\(\{]/} closers=${last//[^\)\}]/}
        if ((${#openers} < ${#closers})); then
            last=$PS1
        fi
        PS1=${PS1%"$last"}$SCOPESHELF_MARK$last
    fi
    return "$status"
}

if [[ $(declare -p PROMPT_COMMAND 2>/dev/null) == "declare -a"* ]] &&
    ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
    PROMPT_COMMAND+=(_scopeshelf_prompt)
else
    # shellcheck disable=SC2128,SC2178
    PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}_scopeshelf_prompt
    # A nested bash inherits an exported PROMPT_COMMAND, so it needs the function too.
    [[ $(declare -p PROMPT_COMMAND) == "declare -x"* ]] && export -f _scopeshelf_prompt
fi

# bash loads HISTFILE after this file; entries that were loaded earlier would appear twice.
HISTFILE=$SCOPESHELF_HISTORY/bash_history
builtin history -c
# In bash 3, `history -a` saves nothing to a history that began empty.
((BASH_VERSINFO[0] > 3)) || [[ -s $HISTFILE ]] || echo : >>"$HISTFILE"
shopt -s histappend

[[ $PATH == "$SCOPESHELF_SESSION"/bin:* ]] || PATH=$SCOPESHELF_SESSION/bin:$PATH
