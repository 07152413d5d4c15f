#!/bin/sh
# The hands of test_page.c, which sets PAGE, PREFIX, SOURCE_DIR and BUILD_DIR.
# usage: reader.sh prepare | reader.sh run COMMAND LAST_STATUS
# shellcheck disable=SC2317 # eval calls the functions

PATH=$PREFIX/bin:$PATH
# No test may reach a real GPU.
export CUDA_VISIBLE_DEVICES=-1

skip() {
    echo "$*" >&2
    exit 77
}

# An installed opvet, and the files that the page takes for granted.
prepare() {
    set -e
    cmake --install "$BUILD_DIR" --prefix "$PREFIX"
    examples=$PREFIX/share/opvet/examples
    cp "$examples"/*.c "$examples"/*.cl "$examples"/*.cu .
    printf '[test mine]\nop = selu\ndtype = float32\nsource = selu.c\ncall = %s\n' \
        'selu_f32(x, y, (size_t) y.size)' | tee kernels.ini >mine.ini
    ln -s "$SOURCE_DIR/tests" "$SOURCE_DIR/conf" .
    case $PAGE in
    *plugins.md) ;; # their readers build into a folder of that name
    *) ln -s "$BUILD_DIR" build ;;
    esac
    case $PAGE in
    README.md) [ "$(uname -m)" = x86_64 ] || skip "the zoo is written for x86-64" ;;
    docs/configuration.md) printf '[tolerance loose]\nrtol = 1e-2\n' >loose.ini ;;
    docs/tuning.md) cp tests/bench/tuning/tiles.c . ;;
    esac
}

# run_by SCRIPT: a stage of CI runs the command, so the script must have it to the letter.
run_by() {
    sed -e '/^ *#/d' -e 's/ >.*//' -e 's/$/;/' "$SOURCE_DIR/$1" | grep -qF -- "$command;" && return
    echo "$1 does not run this" >&2
    return 2
}

# known_to SCRIPT WORD...: its text has each word.
known_to() {
    script=$SOURCE_DIR/$1
    shift
    for word; do grep -qwF -- "$word" "$script" || return 2; done
}

# Runs the command with more arguments, and an operator for OP.
with() {
    filled=$(printf '%s\n' "$command" | sed 's/ OP / selu /')
    eval "(exit $last_status); $filled $*"
}

on_double() {
    export LD_LIBRARY_PATH="$BUILD_DIR/tests/devices/cuda/double"
    [ -e "$LD_LIBRARY_PATH/libcuda.so.1" ] || skip "there is no CUDA 13 toolkit"
    with "$@"
}

need() { "$@" >/dev/null 2>&1 || skip "this fails: $*"; }

# Every command that is not simply run as it is written.
# shellcheck disable=SC2086,SC2016 # a command is split into words, and GitHub has variables too
run() {
    set -f && set -- $command && set +f
    case $command in
    # Other stages of CI run these.
    ./bootstrap*) run_by .ci/run ;;
    'cmake -S . -B build' | 'cmake --build build --parallel' | 'cmake --install'* | *cpack | sudo*)
        run_by tests/packages/run.sh ;;
    *slurm.sh*) run_by tests/system/slurm.sh ;;

    # These are the tests themselves.
    .ci/run*) known_to .ci/run $command ;;
    'ctest -R'*) echo 'subdirs(build)' >CTestTestfile.cmake && with --show-only | grep -q 'Test *#' ;;
    'cmake --build build --target'*) known_to tests/CMakeLists.txt "add_custom_target($5" ;;

    # These take minutes, or need PyTorch: they stop once they have read their arguments.
    *python*\ tests/*) python3 -B tests/manual/start_only.py ${command#* } ;;
    tests/bench/*) python3 -B tests/manual/start_only.py $command ;;
    tests/fuzz/run.sh*) known_to tests/fuzz/run.sh $command ;;

    # These need a GPU.
    *opvet-bundle/check) known_to bootstrap "$3" && known_to bundle/pack opvet-bundle bundle/check ;;
    'check --'*) known_to bundle/check $command ;;
    *'--device cuda'*) on_double --dtype float32 --level smoke --shape 3x37 ;;
    *shown.ini*) if grep -q '= cuda' shown.ini; then on_double; else with; fi ;;

    # The libraries of these may be absent, so the files are only read.
    *onednn.ini | *vendors/*) with selu --test selu --level smoke --shape 1 ;;

    # These are cut short, or made safe from a busy machine.
    'opvet run --level smoke') with selu ;;
    *libm.ini*) with --build-only ;;
    *'--device opencl' | *' OP --shape'*) with --dtype float32 ;;
    *'--trials 60'*) eval "${command%%60*}8${command#*60}" ;;
    *--baseline*) with --shape 4096 --budget 50ms --json - | grep -qF '"baseline_s"' ;;
    'opvet bench mine.ini' | *baseline.jsonl) with --shape 4096 --budget 50ms ;;

    # These need a tool, someone at the keyboard, or GitHub.
    *gdb*) need gdb -nx -batch -ex starti -ex kill /bin/true && echo continue | with 2>&1 | grep -q 'Breakpoint 1, selu_f32' ;;
    *valgrind*) need valgrind /bin/true && need cc -mno-avx512f -E selu.c && with ;;
    *oclgrind*) need oclgrind --version && with ;;
    *'${{'*)
        mkdir -p run-1 && find . -maxdepth 1 -name 'shard-*' -exec mv {} run-1 \;
        for shard in 1 2 3 4; do
            eval "$(echo "$command" | sed "s/\${{ matrix.shard }}/$shard/g; s/\${{[^}]*}}/1/")" || return
        done
        ;;

    # Where the prose only names a command, --help must know it.
    *)
        if echo "$command" | grep -qEx 'opvet [a-z]+( (OP|FILE.ini)[.]*)?'; then
            opvet --help | grep -q "^  opvet $2 "
        else
            with
        fi
        ;;
    esac
}

command=${2:-} last_status=${3:-}
"$1"
