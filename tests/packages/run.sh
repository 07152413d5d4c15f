#!/usr/bin/env bash
# Gets opvet in each way that docs/installing.md tells, from a clone of this repository's HEAD, and
# uses it away from its sources. It builds opvet twice, so it takes few operators and no optimiser.
# The page's own test holds its commands against this file.
set -euo pipefail

repository=$(git -C "$(dirname -- "$0")" rev-parse --show-toplevel)
commit=$(git -C "$repository" rev-parse HEAD)
scratch=$(mktemp -d -t 'opvet packages-XXXXXX')
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

unset OPVET_CONFIG OPVET_PLUGIN_PATH
export OPVET_CACHE=$scratch/cache
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CMAKE_GENERATOR=Ninja
cheap=(-DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O0 '-DOPVET_OPERATORS=selu;equal')

# check COMMAND...: shows its output only if it fails.
check() {
    "$@" >"$scratch/log" 2>&1 && return
    cat "$scratch/log"
    echo "FAILED: $*"
    exit 1
}

# use PREFIX: checks a plugin's kernel, a user's kernel and a private operator.
use() (
    local prefix=$1 opvet=$1/bin/opvet status=0
    cd "$(mktemp -d -p "$scratch")"
    check "$opvet" run selu equal --shape 33
    check "$opvet" run "$prefix/share/opvet/examples/selu.ini" --shape 33
    echo 'float wrong(float x) { return x; }' >wrong.c
    "$opvet" run selu --dtype float32 --source wrong.c --call 'y[i] = wrong(x[i])' >out || status=$?
    check test "$status" = 1
    check grep mismatch out
    check "$opvet" new mine
    check cmake -S mine -B b -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_BUILD_TYPE=Debug
    check cmake --build b
    check env OPVET_PLUGIN_PATH=b "$opvet" run mine --level smoke --shape 33
)

echo "a clone, installed"
check git clone "file://$repository" clone
check git -C clone checkout --detach "$commit"
check cmake -S clone -B clone/build -DBUILD_TESTING=OFF "${cheap[@]}"
(
    cd clone
    check cmake -S . -B build
    check cmake --build build --parallel
    HOME=$scratch
    check cmake --install build --prefix ~/.local
    cd build && cpack >"$scratch/cpack.log"
    # shellcheck disable=SC2317 # check calls it
    sudo() { "$1" --simulate --no-install-recommends "${@:2}"; }
    check sudo apt-get install ./opvet_*.deb
)
mv clone/build/opvet_*.deb opvet.deb
rm -rf clone
use "$scratch/.local"
rm -rf .local

echo "the .deb"
dpkg-deb --field opvet.deb Depends >depends
for library in libc6 libinih libjansson libffi libsleef libopenblas; do
    check grep "$library" depends
done
# Into a root of its own, which leaves this machine's packages as they are.
mkdir -p root/var/lib/dpkg
check env PATH="$PATH:/usr/sbin:/sbin" dpkg --root "$scratch/root" --log "$scratch/dpkg.log" \
    --force-not-root --force-depends --install opvet.deb
check ls root/usr/share/{man/man1/opvet.1.gz,pkgconfig/opvet.pc,doc/opvet/README.md} \
    root/usr/share/{bash-completion/completions/opvet,zsh/vendor-completions/_opvet}
use "$scratch/root/usr"

echo "FetchContent"
check root/usr/bin/opvet new mine
# shellcheck disable=SC2016 # Markdown's fences
sed -n '/^```cmake file=CMakeLists.txt$/,/^```$/{//!p}' \
    root/usr/share/doc/opvet/docs/installing.md >mine/CMakeLists.txt
rm -rf root
check cmake -S mine -B b -DOPVET_URL="file://$repository" -DOPVET_COMMIT="$commit" "${cheap[@]}"
check test -z "$(find b/_deps/opvet-build -name '*.dir' ! -name 'opvet*')"
check cmake --build b
check ctest --test-dir b --output-on-failure --no-tests=error
