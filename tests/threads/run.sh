#!/usr/bin/env bash
# Runs the threaded code under ThreadSanitizer: the pool, each kind of reference and own kernel on
# it, timing, and the progress bar. It builds in build/threads, and stops at the first race.
set -euo pipefail

root=$(readlink -f -- "$(dirname -- "$0")/../..")
build=$root/build/threads
cmake -S "$root" -B "$build" -G Ninja -DBUILD_TESTING=OFF --log-level WARNING \
    -DCMAKE_C_FLAGS='-fsanitize=thread -g1' -DCMAKE_C_FLAGS_RELEASE=-O1 \
    -DOPVET_OPERATORS='selu;equal;mean_square;softmax;heavy'
cmake --build "$build"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export TSAN_OPTIONS=halt_on_error=1 OPVET_CACHE=$work/cache PATH=$build/bin:$PATH
cp "$root/tests/zoo/unruly/selu.c" .

# expect STATUS ARGUMENTS: on a terminal, for the bar; without address randomisation, which
# ThreadSanitizer can't always start under.
expect() {
    local status=0
    setarch -R script --quiet --return --command "opvet $2 --jobs 4 --timeout 10min" log >/dev/null || status=$?
    if ((status != $1)) || grep --quiet ThreadSanitizer log; then
        cat log
        exit 1
    fi
    echo "clean: opvet $2"
}

mine='selu --dtype float32 --shape 300001 --source selu.c'
expect 0 'run selu --dtype float16 --shape 100003'
expect 0 'run equal --dtype float32 --shape 300x1001:1001 --level smoke'
expect 0 'run mean_square softmax --dtype float32 --shape 300x1001 --attr axis=0,1 --level smoke'
expect 0 'run mean_square --dtype float32 --shape 1000003 --level smoke'
expect 0 'run matmul --dtype float32 --shape 200x150:150x170 --level smoke'
expect 0 'run conv --dtype float32 --shape 2x8x40x40:8x8x3x3 --level smoke'
expect 0 'run attention --dtype float32 --shape 2x2x100x32 --level smoke'
expect 1 "run $mine --call 'wrong_from_5(x, y, (size_t) y.size)' --dump dumps --html r.html"
expect 0 'run selu --dtype float32 --shape 300001 --level smoke --build-only --dump dumps'
expect 0 'bench selu --dtype float32 --shape 300001 --level smoke --samples 3 --cache cold'
expect 0 "tune $mine --call 'y[i] = scalar(x[i])' --tune N=1,2 --level smoke --samples 3"
