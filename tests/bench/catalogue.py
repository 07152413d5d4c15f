#!/usr/bin/env python3
"""Time every operator's check and own kernel beside PyTorch, small and large.

    catalogue.py BUILD/bin/opvet [OP]... [--keep FILE] [--only check|kernel]

It needs torch, numpy and ml_dtypes. docs/catalogue.md gives the method and the figures.
"""

import argparse
import ctypes
import json
import statistics
import sys
import time
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "peers"))

from peers import PEERS, bind
from program import Opvet, attribute_flags, spell_shape
from random_cases import RANGES

SIZES = {"small": (16, 256), "medium": (1024, 1024), "large": (8192, 4096)}
COLUMNS = [("check", "small"), ("check", "large"), ("kernel", "small"), ("kernel", "medium")]
HEAVY = {"matmul", "gemm", "conv", "max_pool", "average_pool", "attention", "rotary_embedding"}
HEAVY |= {"quantize_linear", "dequantize_linear"}
COMPARISONS = {"equal", "less", "less_or_equal", "greater", "greater_or_equal"}


def form(name, op, rows, cols):
    """The inputs' shapes and the attributes, for about rows x cols elements of work."""
    full, row, side = (rows, cols), (cols,), cols // 2
    images = (max(1, rows // 256), 64, cols // 32, cols // 32)
    heads = (1, 8, rows // 4, 64)
    forms = {
        "layer_norm": ([full, row, row], {}),
        "rms_norm": ([full, row], {}),
        "layer_norm_grad": ([full, row, full], {}),
        "rms_norm_grad": ([full, row, full], {}),
        "group_norm": ([images, (64,), (64,)], {"num_groups": 8}),
        "batch_norm": ([images, *[(64,)] * 4], {}),
        "top_k": ([full], {"k": 8}),
        "cast": ([full], {"to": "bfloat16"}),
        "clip": ([full], {"min": -1, "max": 1}),
        "concat": ([(rows, cols // 2)] * 2, {"axis": 1}),
        "slice": ([full], {"starts": [1, 1], "ends": [-1, -1]}),
        "pad": ([full], {"pads": [1, 1, 1, 1]}),
        "gather": ([full, (rows,)], {"axis": 0}),
        "scatter_elements": ([full, *[(rows, cols // 4)] * 2], {"axis": 1, "reduction": "add"}),
        "tile": ([(rows // 2, cols // 2)], {"repeats": [2, 2]}),
        "expand": ([(rows, 1)], {"shape": full}),
        "matmul": ([(side, side)] * 2, {}),
        "gemm": ([(side, side)] * 3, {"trans_b": True}),
        "conv": ([(max(1, rows // 1024), *images[1:]), (64, 64, 3, 3), (64,)], {"pads": 1}),
        "max_pool": ([images], {"kernel_shape": 3, "strides": 2}),
        "average_pool": ([images], {"kernel_shape": 3, "strides": 2}),
        "attention": ([heads] * 3, {"is_causal": True}),
        "rotary_embedding": ([(1, cols // 128, rows, 128), *[(rows, 64)] * 2], {}),
        "quantize_linear": ([full, (), ()], {}),
        "dequantize_linear": ([full, (), ()], {}),
    }
    return forms.get(
        name, ([full] * len(op.inputs), {"axis": -1} if "axis" in op.attributes else {})
    )


def draw(name, operand, shape, dtype, first_shape):
    if operand == "indices":
        return torch.randint(first_shape[0 if name == "gather" else 1], shape)
    empty = torch.empty(shape, dtype=dtype)
    if not dtype.is_floating_point:
        return empty.random_(2 if dtype == torch.bool else 8)
    if name in RANGES or operand == "var" or operand.endswith("scale"):
        return empty.uniform_(*RANGES.get(name, (0.1, 2)))
    return empty.normal_()


def seconds_of(function, least_runs, least_seconds=0.02):
    """The median."""
    times = []
    while len(times) < least_runs or sum(times) < least_seconds:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


class Case:
    def __init__(self, opvet, name, size):
        self.opvet, self.name, self.op, self.size = opvet, name, opvet.tables(name), size
        self.dtype = next(each for each in ("float32", "int8", "bool") if each in self.op.dtypes)
        self.shapes, attributes = form(name, self.op, *SIZES[size])
        self.peer = bind(PEERS[name], attributes, getattr(torch, self.dtype))
        self.words = [name, f"--dtype={self.dtype}", "--level=smoke", *attribute_flags(attributes)]
        if name in COMPARISONS:  # which would be checked on a second pattern too
            self.words += [f"--input.{x}=normal(0, 1)" for x in self.op.inputs]
        self.words.append("--shape=" + ":".join(map(spell_shape, self.shapes)))

    def inputs(self):
        dtypes = [getattr(torch, self.op.own_dtypes.get(x, self.dtype)) for x in self.op.inputs]
        tensors = zip(self.op.inputs, self.shapes, dtypes)
        return [draw(self.name, *each, self.shapes[0]) for each in tensors]

    def check_by_pytorch(self):
        """Draws, computes what is expected, poisons and compares. It runs no kernel under test."""
        widens = self.name in HEAVY and self.dtype == "float32"
        for result in self.peer([x.double() if widens else x for x in self.inputs()]):
            expected = result.float() if widens else result
            torch.full_like(expected, 1)
            torch.testing.assert_close(expected, expected, equal_nan=True)

    def opvet_check(self):
        return seconds_of(lambda: self.opvet.call("run", *self.words), 3)

    def opvet_kernel(self):
        lines = self.opvet.call("bench", *self.words, "--samples=7", "--json=-").splitlines()
        (median,) = {line["median_s"] for line in map(json.loads, lines) if "median_s" in line}
        return median

    def pytorch_check(self):
        """PyTorch imports much of itself on first use, which is not timed."""
        Case(self.opvet, self.name, "small").check_by_pytorch()
        return seconds_of(self.check_by_pytorch, 1, 0.3)

    def pytorch_kernel(self):
        inputs = self.inputs()
        self.peer(inputs)
        return seconds_of(lambda: self.peer(inputs), 3)


def reuse_memory():
    """opvet times a kernel on an output that exists, so PyTorch must not pay for fresh pages."""
    trim_threshold, most_mappings = -1, -4
    ctypes.CDLL(None).mallopt(most_mappings, 0)
    ctypes.CDLL(None).mallopt(trim_threshold, -1)


def measure(opvet, names, whats, times, kept):
    """One side after the other, as PyTorch's idle threads spin for a while."""
    for what, side in ((what, side) for what in whats for side in ("opvet", "pytorch")):
        if (what, side) == ("kernel", "pytorch"):
            reuse_memory()
        for name, size in ((name, size) for name in names for of, size in COLUMNS if of == what):
            if (key := f"{side} {what} {size} {name}") not in times:
                times[key] = getattr(Case(opvet, name, size), f"{side}_{what}")()
                if kept:
                    kept.with_suffix(".new").write_text(json.dumps(times, indent=0))
                    kept.with_suffix(".new").replace(kept)


def gain(times, name, what, size):
    return times[f"pytorch {what} {size} {name}"] / times[f"opvet {what} {size} {name}"]


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |")


def print_table(times, names, columns):
    print_row("operator", *(f"{size} {what}, ms | gain" for what, size in columns))
    print_row(*["---"] * (1 + 2 * len(columns)))
    for name in names:
        cells = (
            f"{1e3 * times[f'opvet {what} {size} {name}']:.3g} | "
            f"{gain(times, name, what, size):.2f}"
            for what, size in columns
        )
        print_row(f"`{name}`", *cells)


def print_summary(times, names, columns):
    print("\n| gain over PyTorch | operators | geometric mean | least |\n" + "| --- " * 4 + "|")
    rows = [(f"{size} {what}", names, what, size) for what, size in columns if what == "kernel"]
    if ("check", "large") in columns:
        rows[:0] = [
            ("large check, but for the heavy family", set(names) - HEAVY, "check", "large"),
            ("large check, heavy family", set(names) & HEAVY, "check", "large"),
        ]
    for label, among, what, size in rows:
        if gains := {name: gain(times, name, what, size) for name in among}:
            mean, worst = statistics.geometric_mean(gains.values()), min(gains, key=gains.get)
            print_row(label, len(gains), f"{mean:.1f}", f"{gains[worst]:.2f} (`{worst}`)")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("opvet")
    parser.add_argument("operators", nargs="*")
    parser.add_argument("--keep", type=Path, help="a file of times, to resume from and add to")
    parser.add_argument("--only", choices=("check", "kernel"))
    arguments = parser.parse_args()
    opvet, kept = Opvet(arguments.opvet), arguments.keep
    names = arguments.operators or sorted(opvet.operators)
    whats = [arguments.only] if arguments.only else ["check", "kernel"]
    times = json.loads(kept.read_text()) if kept and kept.exists() else {}
    measure(opvet, names, whats, times, kept)
    columns = [column for column in COLUMNS if column[0] in whats]
    print_table(times, names, columns)
    print_summary(times, names, columns)


if __name__ == "__main__":
    main()
