#!/usr/bin/env bash
# tests/fuzz/run.sh SECONDS [NAME]...: runs those fuzzers, or all, for so long each, under ASan and
# UBSan. It needs clang and libclang-rt-dev. Logs, finds and corpora stay in build/fuzz/NAME/.
set -euo pipefail
cd "$(dirname -- "$0")/../.."
seconds=${1:?usage: tests/fuzz/run.sh SECONDS [NAME]...}
shift
if (($# == 0)); then
    for file in tests/fuzz/fuzz_*.c; do set -- "$@" "$(basename "${file#*fuzz_}" .c)"; done
fi

cmake -S . -B build/fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=None -DOPVET_SANITIZE=ON \
    -DCMAKE_C_FLAGS='-O1 -fsanitize=fuzzer-no-link' -DBUILD_TESTING=ON >/dev/null
cmake --build build/fuzz --target "${@/#/fuzz_}"

# seed NAME FOLDER
seed() {
    local count=0 name input
    # shellcheck disable=SC2059 # an input is a format
    while read -r name input; do
        count=$((count + 1))
        if [[ $name == "$1" ]]; then printf -- "$input" >"$2/seed-$count"; fi
    done <tests/fuzz/seeds.txt
    case $1 in
    ini) cp conf/*.ini conf/examples/*.ini "$2" ;;
    settings)
        sed -n 's/^ *{"\([a-z_]*\)", .*/\1/p' core/config/keys.c | while read -r name; do
            printf -- '--%s=1' "$name" >"$2/key-$name"
            printf -- '--%s.x=1' "$name" >"$2/family-$name"
        done
        ;;
    results)
        cp tests/e2e/results/*.jsonl "$2"
        { cat "$2/shard-1.jsonl" && printf '\f' && cat "$2/shard-2.jsonl"; } >"$2/shards"
        ;;
    esac
}

# The words in the source of a parser, for libFuzzer to try.
dictionary() {
    local -A layers=([ini]=config [settings]=config [expression]=expr [call]=expr [shape]=model
        [case]=model [npy]=data [results]=report)
    grep -oh '"[[:alnum:]_]\{2,20\}"' "core/${layers[$1]}"/*.c core/numeric/dtype.c | sort -u
    printf '"%s"\n' 9223372036854775807 -9223372036854775808 4294967296 1e308 1e-320 null
}

status=0
for name; do
    work=build/fuzz/$name
    mkdir -p "$work/corpus"
    seed "$name" "$work/corpus"
    dictionary "$name" >"$work/dictionary"
    TIMEFORMAT="$name: %0R s, of which %0U + %0S s on a CPU"
    time UBSAN_OPTIONS=print_stacktrace=1 "build/fuzz/tests/fuzz/fuzz_$name" "$work/corpus" \
        -max_total_time="$seconds" -timeout=10 -dict="$work/dictionary" -close_fd_mask=3 \
        -artifact_prefix="$work/" -print_final_stats=1 2>"$work/log" || status=1
    grep -E 'SUMMARY|Test unit written|number_of_executed_units' "$work/log"
done
exit "$status"
