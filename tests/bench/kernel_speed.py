#!/usr/bin/env python3
"""Time the five operators' own CPU kernels beside PyTorch's.

    kernel_speed.py BUILD/bin/opvet [--compile] [--op OP]...

Eager PyTorch gets preallocated outputs and temporaries, and the quickest spelling that we found.
docs/benchmarks.md gives the method and the figures.
"""

import argparse
import json
import statistics
import subprocess
import time

import torch
from python_harness import SELU_SCALE, SELU_SCALE_ALPHA

SHAPES = ((241, 251), (1009, 1013), (5477, 5479))
PAST_THE_CACHE = SHAPES[-1]
DTYPES = ("float16", "float32")


def acos_grad(x, dy, _axis):
    dx, one = torch.empty_like(x), torch.ones((), dtype=x.dtype)

    def by_rsqrt():
        torch.addcmul(one, x, x, value=-1, out=dx).rsqrt_()
        torch.addcmul(one - 1, dx, dy, value=-1, out=dx)

    def by_division():
        torch.addcmul(one, x, x, value=-1, out=dx).sqrt_()
        torch.div(dy, dx, out=dx).neg_()

    return (by_rsqrt, by_division), lambda x, dy: -dy / torch.sqrt(1 - x * x)


def discontinous_mov(x, _other, _axis):
    evens = x[::2]
    y = torch.empty((2, *evens.shape), dtype=x.dtype)
    spellings = (lambda: y.copy_(evens), lambda: torch.stack((evens, evens), out=y))
    return spellings, lambda x, _: torch.stack((x[::2], x[::2]))


def equal(a, b, _axis):
    y = torch.empty(a.shape, dtype=torch.bool)
    return (lambda: torch.eq(a, b, out=y),), lambda a, b: a == b


def mean_square(x, _other, axis):
    axes = (0, 1) if axis is None else (axis,)
    squares, y = torch.empty_like(x), torch.empty_like(x.sum(axes))
    length = x.numel() // y.numel()
    spellings = (
        lambda: torch.mean(torch.mul(x, x, out=squares), axes, out=y),
        lambda: torch.linalg.vector_norm(x, dim=axes, out=y).square_().div_(length),
    )
    return spellings, lambda x, _: (x * x).mean(axes)


def selu(x, _other, _axis):
    y, alpha = torch.empty_like(x), SELU_SCALE_ALPHA / SELU_SCALE
    elu = torch._C._nn.elu
    return (lambda: elu(x, alpha, SELU_SCALE, out=y),), lambda x, _: torch.selu(x)


OPS = {op.__name__: op for op in (acos_grad, discontinous_mov, equal, mean_square, selu)}


def median_seconds(launch):
    """The median of batches that last a millisecond or more, as opvet bench takes it."""
    launch()
    start = time.perf_counter()
    launch()
    repeats = max(1, int(1e-3 / (time.perf_counter() - start)))
    samples, deadline = [], time.perf_counter() + 0.1
    while len(samples) < 5 or time.perf_counter() < deadline:
        start = time.perf_counter()
        for _ in range(repeats):
            launch()
        samples.append((time.perf_counter() - start) / repeats)
    return statistics.median(samples)


def bench(opvet, op):
    shapes = ", ".join("x".join(map(str, shape)) for shape in SHAPES)
    command = [opvet, "bench", op, "--level", "smoke", "--dtype", ",".join(DTYPES)]
    command += ["--shape", shapes, "--json", "-"]
    if op == "mean_square":
        command += ["--attr", "axis=0, 1, none"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [line for line in map(json.loads, printed.splitlines()) if "median_s" in line]


def time_torch(case, compiles):
    dtype = getattr(torch, case["dtype"])
    x, other = (torch.empty(case["shapes"][0]).uniform_(-0.9, 0.9).to(dtype) for _ in range(2))
    spellings, formula = OPS[case["op"]](x, other, case["attrs"].get("axis"))
    eager = min(map(median_seconds, spellings))
    if not compiles:
        return eager, None
    torch.compiler.reset()
    compiled = torch.compile(formula, dynamic=False)
    return eager, median_seconds(lambda: compiled(x, other))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("opvet")
    parser.add_argument("--compile", action="store_true", help="also time torch.compile")
    parser.add_argument("--op", action="append", choices=OPS)
    arguments = parser.parse_args()

    print("| operator | dtype | shape | µs | eager, µs | ratio | compiled, µs | of the roofline |")
    print("| --- | --- | --- | --- | --- | --- | --- | --- |")
    ratios, compiled_ratios, shares = [], [], []
    for case in (case for op in arguments.op or OPS for case in bench(arguments.opvet, op)):
        ours, (eager, compiled) = case["median_s"], time_torch(case, arguments.compile)
        ratios.append(eager / ours)
        compiled_ratios += [compiled / ours] if compiled else []
        is_large = tuple(case["shapes"][0]) == PAST_THE_CACHE
        shares += [case["gb_per_s"] / case["roofline_gb_per_s"]] if is_large else []
        axis = f", axis {case['attrs']['axis']}" if "axis" in case["attrs"] else ""
        cells = [f"`{case['op']}`{axis}", case["dtype"], "x".join(map(str, case["shapes"][0]))]
        cells += [f"{1e6 * ours:.1f}", f"{1e6 * eager:.1f}", f"{ratios[-1]:.2f}"]
        cells.append(f"{1e6 * compiled:.1f}" if compiled else "")
        cells.append(f"{shares[-1]:.0%}" if is_large else "")
        print("|", " | ".join(cells), "|", flush=True)
    print()
    for name, values in ("eager", ratios), ("compiled", compiled_ratios), ("bandwidth", shares):
        if values:
            mean = statistics.geometric_mean(values)
            print(f"{name}: geometric mean {mean:.2f}, least {min(values):.2f}")


if __name__ == "__main__":
    main()
