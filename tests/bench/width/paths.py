#!/usr/bin/env python3
"""Times each way through opvet beside its neighbours: the ways that do the same amount of work.

It needs NumPy and GNU time. docs/benchmarks.md gives the method and the figures.
"""

import math
import re

import measure
import numpy as np
from measure import KERNELS

SHAPE = "3001x3331"
RELU = "run relu --dtype float32"
LARGE = f"--shape {SHAPE} --level smoke"
AXES = [(SHAPE, axis) for axis in ("none", 0, 1)]
AXES += [(shape, axis) for shape in ("3333331x3", "3x3333331") for axis in (0, 1)]
AXES += [("211x223x227", axis) for axis in (1, [0, 2], [0, 1])]
AXES += [("1111111x3x3", 1), ("1111111x3x3", [0, 2]), ("5x7x3x11x13x5x7x19", [0, 2, 4, 6])]
AXES += [("5x7x3x11x13x5x7x19", [1, 3, 5, 7])]
PAIRS = [f"{SHAPE}:{other}" for other in (SHAPE, "1", "3331", "3001x1")]
PAIRS += ["3001x1:3331", "3333331x3:3", "3333331x3:3333331x1", "211x1x227:223x1"]
PAIRS += ["1111111x3x1:1111111x1x3", "5x1x3x1x13x1x7x1:7x1x11x1x5x1x19"]
FAILS = re.compile(r"--test (short|all_wrong|wrong_if_long)\b")


def mine(test, command="run"):
    return f"{command} {KERNELS} --test {test}"


def elements(words):
    """Of the shape that the inputs broadcast to."""
    shapes = re.search(r"--shape (\S+)", f"{words} {LARGE}")[1].split(":")
    return math.prod(np.broadcast_shapes(*(tuple(map(int, s.split("x"))) for s in shapes)))


def rank(opvet, paths, unit="ns an element", divisor=None):
    """Prints each path's time for a unit of work, and its ratio to the best of them."""
    divisor = divisor or (lambda words, cost: cost.cases * elements(words) / 1e9)
    rows = []
    for name, words in paths.items():
        cost = measure.least(opvet, words, int(bool(FAILS.search(words))))
        rows.append((cost.seconds / divisor(words, cost), name, cost.seconds))
    best = min(rows)[0]
    for each, name, seconds in sorted(rows):
        print(f"{each / best:6.1f}x {each:8.2f} {unit} {1e3 * seconds:7.0f} ms  {name}", flush=True)


def per_run(words, _):
    return elements(words) / 1e9


def save_inputs():
    x = np.random.default_rng(1).standard_normal(tuple(map(int, SHAPE.split("x"))), np.float32)
    np.save("x.npy", x)
    np.save("x64.npy", x.astype(np.float64))
    np.save("fortran.npy", np.asfortranarray(x))
    np.save("small.npy", x[0, :16])


def interfaces(opvet):
    save_inputs()
    flags = ["--json out", "--html out", "--junit out", "--rtol 1e-3", "--ulp 2"]
    flags += ["--domain x=-1..1", "--input 'x=uniform(0, 9)'", "--subnormals flush"]
    paths = {"flags": f"{RELU} {LARGE}"} | {flag: f"{RELU} {LARGE} {flag}" for flag in flags}
    for test in "own", "call", "scalar", "column_major":
        paths[f"INI: {test}"] = f"{mine(test)} {LARGE}"
    for file in "x", "x64", "fortran":
        paths[f"input from {file}.npy"] = f"{RELU} --level smoke --input x={file}.npy"
    paths["ref"] = "ref relu --input x=x.npy --output y=y.npy"
    paths["--build-only --dump"] = f"{mine('call')} {LARGE} --build-only --dump dumps"
    paths["OpenCL: own"] = f"{RELU} {LARGE} --device opencl"
    paths["OpenCL: call"] = f"{mine('opencl')} {LARGE}"
    rank(opvet, paths, divisor=per_run)


def failures(opvet):
    paths = {"a pass": f"{mine('call')} {LARGE}"}
    for test in "short", "all_wrong", "wrong_if_long":
        for flags in "", "--html out", "--dump dumps":
            paths[f"{test} {flags}"] = f"{mine(test)} {LARGE} {flags}"
    rank(opvet, paths, divisor=per_run)


def dtypes(opvet):
    floats = ["float16", "bfloat16", "float32", "float64"]
    integers = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
    for op, names in (
        ("add", floats + integers),
        ("equal", [*floats, "int8", "uint8", "int32"]),
        ("selu", [*floats, "int8", "int32"]),
        ("acos_grad", floats),
        ("mean_square", floats),
        ("discontinous_mov", floats),
    ):
        rank(opvet, {f"{op} {name}": f"run {op} --dtype {name} {LARGE}" for name in names})
        print()


def smoke(op, shape):
    return f"run {op} --dtype float32 --level smoke --shape {shape}"


def shapes(opvet):
    odd = ["10000019", SHAPE, "3333331x3", "3x3333331", "5x7x3x11x13x5x7x19"]
    odd += ["3x3x3x3x3x3x3x3x3x3x3x3x3x3x2", "10000019x1"]
    for op in "selu", "discontinous_mov":
        rank(opvet, {f"{op} {shape}": smoke(op, shape) for shape in odd})
        print()


def axes(opvet):
    paths = {f"{s} axis {a}": f"{smoke('mean_square', s)} --attr 'axis={a}'" for s, a in AXES}
    rank(opvet, paths)


def broadcasts(opvet):
    for op in "equal", "add":
        rank(opvet, {f"{op} {pair}": smoke(op, pair) for pair in PAIRS})
        print()


def full(opvet):
    """A case at level full has two launches or more, and patterns that cost more to draw."""
    shape = "--shape 1009x1013"
    paths = {f"relu: {t}": f"{mine(t)} {shape}" for t in ("own", "call", "scalar", "strided")}
    paths["relu: opencl"] = f"{mine('opencl')} {shape}"
    for op in "selu", "equal", "acos_grad", "discontinous_mov", "mean_square":
        for dtype in "float16", "float32", "float64":
            paths[f"{op} {dtype}"] = f"run {op} --dtype {dtype} {shape}"
    rank(opvet, paths)


def sweeps(opvet):
    paths = {test: mine(test) for test in ("own", "call", "scalar", "opencl")}
    paths["strided"] = f"{mine('strided')} --requires 'x.rank == 2'"
    for flag in "--json out", "--html out", "--junit out", "--shard 1/2", "--jobs 1":
        paths[f"call {flag}"] = f"{mine('call')} {flag}"
    rank(opvet, paths, "us a case", lambda _, cost: cost.cases / 1e6)


def small(opvet):
    save_inputs()
    tiny = "--shape 17 --level smoke"
    measure.run(opvet, f"{RELU} {tiny} --json small.jsonl")
    paths = {"run": f"{RELU} {tiny}", "run, call": f"{mine('call')} {tiny}"}
    paths["run, --html"] = f"{RELU} {tiny} --html out"
    paths["run, OpenCL"] = f"{mine('opencl')} {tiny}"
    paths["run, a failure"] = f"{mine('short')} {tiny}"
    paths["bench, 7 samples"] = f"{mine('call', 'bench')} {tiny} --samples 7"
    paths["bench"] = f"{mine('call', 'bench')} {tiny}"
    paths["tune, 4 candidates"] = f"{mine('tuned', 'tune')} {tiny}"
    paths["ref"] = "ref relu --input x=small.npy --output y=y.npy"
    paths["report"] = "report small.jsonl --html out"
    paths |= {words: words for words in ("list ops", "list devices", "describe relu")}
    paths["conform relu"] = "conform relu"
    rank(opvet, paths, "ms", lambda *_: 1e-3)


def opencl(opvet):
    """Beside each other, since loading the driver is a good part of each."""
    paths = {}
    for op in "selu", "equal", "acos_grad", "discontinous_mov", "mean_square":
        for dtype in "float16", "bfloat16", "float32", "float64":
            paths[f"{op} {dtype}"] = f"run {op} --dtype {dtype} {LARGE}"
    for shape, axis in AXES:
        paths[f"{shape} axis {axis}"] = f"{smoke('mean_square', shape)} --attr 'axis={axis}'"
    paths |= {f"add {pair}": smoke("add", pair) for pair in PAIRS}
    rank(opvet, {name: f"{words} --device opencl" for name, words in paths.items()})


def timing(opvet):
    paths = {"run": f"{mine('call')} {LARGE}", "bench": f"{mine('call', 'bench')} {LARGE}"}
    paths["bench, cold"] = f"{paths['bench']} --cache cold"
    paths["bench, OpenCL"] = f"{mine('opencl', 'bench')} {LARGE}"
    paths["tune, 4 candidates"] = f"{mine('tuned', 'tune')} {LARGE}"
    rank(opvet, paths, divisor=per_run)


PARTS = [
    small,
    interfaces,
    failures,
    dtypes,
    shapes,
    axes,
    broadcasts,
    full,
    sweeps,
    opencl,
    timing,
]

if __name__ == "__main__":
    measure.main({part.__name__: part for part in PARTS})
