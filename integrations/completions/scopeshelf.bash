# shellcheck shell=bash
_scopeshelf() {
    local offers word before=()
    # From version 4 on, bash makes three words of --option=value.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == = ]] || before+=("$word")
    done
    [[ ${COMP_WORDS[COMP_CWORD]} == --*=* ]] && before+=("${COMP_WORDS[COMP_CWORD]%%=*}")

    offers=$(scopeshelf --complete "${before[@]}") && compopt +o default 2>/dev/null
    COMPREPLY=()
    while read -r word; do
        [[ -n $word && $word == "$2"* && ($word != -* || $2 == -*) ]] && COMPREPLY+=("$word")
    done <<<"$offers"
}

complete -o default -F _scopeshelf scopeshelf
