# shellcheck shell=bash
# Completion of opvet for bash. The program says what may come next: see core/cli/completion.h.

_opvet() {
    local words=() word i
    # bash cuts words at "=", and a flag's value is easier to ask for after a whole "--flag=".
    for ((i = 1; i <= COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == = && ${COMP_WORDS[i - 1]} == --* ]]; then
            words[-1]+='='
            ((i < COMP_CWORD)) || words+=('')
        else
            words+=("${COMP_WORDS[i]}")
        fi
    done
    local typed=${words[-1]}
    local item=${typed##*,}
    local earlier=${typed%"$item"}
    COMPREPLY=()
    while IFS=$'\t' read -r word _; do
        if [[ $word == :files ]]; then
            compopt -o filenames 2>/dev/null
            mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -P "$earlier" -- "$item")
        elif [[ $word == "$item"* ]]; then
            COMPREPLY+=("$earlier$word")
        fi
    done < <("${1/#\~\//$HOME/}" __complete "${words[@]}" 2>/dev/null)
}

complete -F _opvet opvet
