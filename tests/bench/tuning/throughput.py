#!/usr/bin/env python3
"""Count the candidates that opvet and Kernel Tuner build, verify and time in a second.

    throughput.py BUILD/bin/opvet c|opencl

It needs kernel_tuner and, for OpenCL, pyopencl. docs/tuning.md gives the method and the figures.
"""

import argparse
import math

from tuners import run_kernel_tuner, run_opvet

SAMPLES = 7
SPACES = {
    "c": {
        "ROWS": range(1, 9),
        "VECTORS": [1, 2, 3],
        "WIDTH": [4, 8],
        "DEPTH": [64, 256],
        "UNROLL": [1, 2],
    },
    "opencl": {"ROWS": range(1, 9), "COLUMNS": [1, 2, 3, 4, 6, 8], "block_size_x": [2, 4, 8]},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opvet")
    parser.add_argument("test", choices=SPACES)
    given = parser.parse_args()
    space = {name: list(values) for name, values in SPACES[given.test].items()}
    count = math.prod(map(len, space.values()))

    lines, whole = run_opvet(given.opvet, given.test, space, "--samples", SAMPLES)
    search = next(line for line in lines if line["type"] == "search")
    results, theirs = run_kernel_tuner(given.test, space, iterations=SAMPLES)
    timed = sum(isinstance(result["time"], float) for result in results)
    if not count == timed == search["tried"] - search["failed"]:
        raise SystemExit(f"not all {count} were timed: {timed} by Kernel Tuner, and {search}")
    print(f"{count} candidates")
    for who, seconds in (
        ("Kernel Tuner", theirs),
        ("opvet, the search", search["elapsed_s"]),
        ("opvet, the whole process", whole),
    ):
        print(f"{who:26}{seconds:6.1f} s {count / seconds:6.2f} a second {theirs / seconds:5.2f}x")


if __name__ == "__main__":
    main()
