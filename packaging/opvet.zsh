#compdef opvet
# Completion of opvet for zsh. The program says what may come next: see core/cli/completion.h.

local -a before lines candidates
local line result=1
before=("${(@Q)words[2,CURRENT-1]}")
if compset -P 1 '--[^=]#='; then
    before+=("$IPREFIX")
fi
compset -P '*,'
lines=(${(f)"$(${(Q)words[1]/#\~\//$HOME/} __complete "${before[@]}" "$PREFIX" 2>/dev/null)"})
for line in $lines; do
    if [[ $line == :files ]]; then
        _files && result=0
    else
        candidates+=("${line/$'\t'/:}")
    fi
done
_describe opvet candidates && result=0
return result
