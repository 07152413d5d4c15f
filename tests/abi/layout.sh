#!/bin/sh
# layout.sh FOLDER: what the headers in FOLDER/opvet say of each name of version 1, one sorted fact
# a line: constants, the place and type of each field, and the size of each struct that can't grow.
set -eu
frozen=$(dirname -- "$0")/v1/opvet

# These stand in arrays, or inside other structs.
fixed='tensor|shape|value|precision|distribution|values|operand|attribute|pattern|parameter|result'
fixed="$fixed|argument|launch_size"

echo '#include <opvet/plugin.h>' |
    cc -I "$1" -g -fno-eliminate-unused-debug-types -c -x c - -o layout.o
{
    sed -n 's/^\(typedef \)\?struct \(opvet_[a-z_]*\) {$/echo in \2\\n\nptype \/o struct \2/p' \
        "$frozen"/*.h
    sed -n '/enum/,/}/p' "$frozen"/*.h | sed 's|/\*.*||' |
        grep -oP '(^ +|[{,] )\KOPVET_[A-Z0-9_]+(?= =|,| \})' | sed 's/.*/printf "& = %d\\n", &/'
} >layout.gdb
gdb -nx -batch -x layout.gdb layout.o >layout.txt
awk -v fixed="^opvet_($fixed)\$" '
    $1 == "in" { name = $2; next }
    { $1 = $1 }
    /^OPVET_/ { print }
    /\|.*;$/ && !/reserved/ || /total size/ && name ~ fixed { print name ": " $0 }
' layout.txt | LC_ALL=C sort -u
