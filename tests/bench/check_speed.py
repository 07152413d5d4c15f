#!/usr/bin/env python3
"""Time opvet's checks, as whole processes, beside the Python way of doing the same.

    check_speed.py BUILD/bin/opvet [large|other|small|memory|start|full|opencl]...

It needs NumPy and PyTorch. docs/benchmarks.md gives the method and the figures.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import python_harness as peer

HERE = Path(__file__).resolve().parent
ZOO = sorted((HERE.parent / "zoo" / "akg").glob("*.ini"))
FLOATS = ("float16", "float32")


def run(command, status=0):
    """Gives the seconds, the cases checked, and the peak MiB of the largest process."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=output)
        _, ended, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(ended)
        output.seek(0)
        printed = output.read()
    if process.returncode != status:
        sys.exit(f"{command} exited with {process.returncode}:\n{printed}")
    return seconds, int(re.search(r"(\d+) cases? checked", printed)[1]), usage.ru_maxrss / 1024


def median_run(command, repeat, status=0):
    run(command, status)
    runs = [run(command, status) for _ in range(repeat)]
    return statistics.median(seconds for seconds, _, _ in runs), runs[0][1]


def smoke(opvet, op, dtype, shape):
    axis = ["--attr", "axis=-1"] if op == "mean_square" else []
    return [opvet, "run", op, "--dtype", dtype, "--shape", shape, "--level", "smoke", *axis]


def time_peer(library, op, dtype, shape, repeat):
    lib = library(dtype)
    lib.check(peer.OPS[op](lib, (4, 4)))
    seconds = []
    for _ in range(repeat):
        start = time.perf_counter()
        lib.check(peer.OPS[op](lib, shape))
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def compare(opvet, shapes, dtypes):
    print("| operator | dtype | shape | opvet, ms | NumPy, ms | PyTorch, ms | ratio |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    ratios = []
    for shape, op, dtype in ((s, o, d) for s in shapes for o in peer.OPS for d in dtypes):
        seconds, cases = median_run(smoke(opvet, op, dtype, shape), 7)
        ours = seconds / cases
        dims = tuple(map(int, shape.split("x")))
        numpy, torch = (time_peer(lib, op, dtype, dims, 3) for lib in (peer.NumPy, peer.Torch))
        ratios.append(min(numpy, torch) / ours)
        times = " | ".join(f"{1e3 * each:.0f}" for each in (ours, numpy, torch))
        print(f"| `{op}` | {dtype} | {shape} | {times} | {ratios[-1]:.1f} |", flush=True)
    print(f"\ngeometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}")


def large(opvet):
    compare(opvet, ["8192x4096"], FLOATS)


def other(opvet):
    compare(opvet, ["3x1001x3331", "3000001x5"], ["float32"])


def small(opvet):
    lengths = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        ini = Path(folder) / "small.ini"
        lines = ["[defaults]", "op = selu", "dtype = float32", "level = smoke"]
        for i in range(40):
            shapes = ", ".join(map(str, lengths.sample(range(1, 2001), 500)))
            lines += [f"[test t{i}]", f"shape = {shapes}"]
        ini.write_text("\n".join(lines))
        theirs = time_peer(peer.NumPy, "selu", "float32", (1000,), 10000)
        print(f"NumPy at 1,000 elements: {1e6 * theirs:.1f} µs a case")
        for label, flags in ("", []), (" with --json", ["--json", Path(folder) / "out.jsonl"]):
            seconds, cases = median_run([opvet, "run", ini, *flags], 9)
            ours = seconds / cases
            print(f"{cases} cases{label}: {1e6 * ours:.1f} µs a case, {theirs / ours:.1f} times")


def memory(opvet):
    for elements in 30_000_000, 300_000_000:
        peak = run(smoke(opvet, "selu", "float32", elements))[2]
        tensors = 8 * elements / 2**20
        print(f"{elements} elements: peak {peak:.0f} MiB, the tensors + {peak - tensors:.0f} MiB")


def start(opvet):
    seconds, _ = median_run(smoke(opvet, "selu", "float32", 16), 101)
    print(f"one small check: {1e3 * seconds:.1f} ms")


def full(opvet):
    seconds, cases = median_run([opvet, "run", HERE / "vectorised.ini"], 7)
    print(f"level full on one vectorised kernel: {seconds:.2f} s, {cases} cases")
    seconds, cases = median_run([opvet, "run", *ZOO], 1, status=1)
    print(f"the zoo: {seconds:.1f} s, {cases} cases")
    fastest = subprocess.check_output([opvet, "describe", "selu"], text=True)
    variant = re.findall(r"(baseline|avx2|avx512)(?! \(not)\b", fastest)[-1]
    every = ["--dtype", "float32", "--level", "exhaustive", "--shape", "1", "--variant", variant]
    print(f"every float32 input of selu: {run([opvet, 'run', 'selu', *every])[0]:.1f} s")


def opencl(opvet):
    print("| operator | CPU, ms | OpenCL, ms | its kernel, ms | (OpenCL - kernel) / CPU |")
    print("| --- | --- | --- | --- | --- |")
    for op in peer.OPS:
        on_cpu = smoke(opvet, op, "float32", "8192x4096")
        on_device = [*on_cpu, "--device", "opencl"]
        bench = [opvet, "bench", *on_device[2:], "--json", "-"]
        timed = subprocess.check_output(bench, text=True, stderr=subprocess.DEVNULL)
        kernel = next(json.loads(t)["median_s"] for t in timed.splitlines() if "median_s" in t)
        (cpu, cases), (device, _) = (median_run(each, 5) for each in (on_cpu, on_device))
        times = " | ".join(f"{1e3 * each:.0f}" for each in (cpu, device, cases * kernel))
        print(f"| `{op}` | {times} | {(device - cases * kernel) / cpu:.1f} |", flush=True)
    seconds, cases = median_run([opvet, "run", *peer.OPS, "--device", "opencl"], 1)
    print(f"\nlevel full on the five operators: {seconds:.0f} s, {cases} cases")


PARTS = {part.__name__: part for part in (memory, start, small, large, other, full, opencl)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("opvet")
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    arguments = parser.parse_args()
    for name in arguments.parts or PARTS:
        PARTS[name](arguments.opvet)
        print(flush=True)


if __name__ == "__main__":
    main()
