#!/bin/sh
# compile_ready.sh FOLDER compute_NN sm_NN...: makes the files that ready.ini names.
set -eu
zoo=$(dirname -- "$0")
into=$1 virtual=$2
shift 2
mkdir -p "$into"
nvcc() { command "${NVCC:-nvcc}" -lineinfo "$@"; }

nvcc -ptx -arch="$virtual" "$zoo/plain.cu" -o "$into/plain.ptx"
for arch; do nvcc -cubin -arch="$arch" "$zoo/plain.cu" -o "$into/plain.$arch.cubin"; done
nvcc -shared -Xcompiler -fPIC -arch="$virtual" "$zoo/launchers.cu" -o "$into/liblaunchers.so"
