# shellcheck shell=bash
_scopeshelf() {
    local offers word
    offers=$(scopeshelf --complete "${COMP_WORDS[@]:1:COMP_CWORD-1}") || compopt -o default 2>/dev/null
    COMPREPLY=()
    while read -r word; do
        [[ -n $word && $word == "$2"* && ($word != -* || $2 == -*) ]] && COMPREPLY+=("$word")
    done <<<"$offers"
}

complete -F _scopeshelf scopeshelf
