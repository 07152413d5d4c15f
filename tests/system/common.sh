# For the tests that need more than a build does. Each takes the build's folder, and works in a
# scratch folder, with the built opvet on PATH.
# shellcheck shell=bash disable=SC2034 # the variables are for those tests

root=$(readlink -f -- "$(dirname -- "${BASH_SOURCE[0]}")/../..")
PATH=$(readlink -f -- "${1:?name the folder of the build}")/bin:$PATH
started_in=$PWD
scratch=$(mktemp --directory)
cd "$scratch" || exit
export OPVET_CACHE=$scratch/cache

# A test that starts something redefines it.
stop() { :; }
trap 'stop; rm -rf "$scratch"' EXIT

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# expect FILE TEXT
expect() { grep -qF -- "$2" "$1" || fail "$1 lacks '$2': $(head -c 3000 "$1")"; }

# expect_status STATUS COMMAND...
expect_status() {
    local status=0
    "${@:2}" || status=$?
    ((status == $1)) || fail "exit status $status, not $1: ${*:2}"
}
