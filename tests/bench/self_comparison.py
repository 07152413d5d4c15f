#!/usr/bin/env python3
"""Count how often `opvet bench` tells a kernel from itself, and from one with 10% more work.

    self_comparison.py BUILD/bin/opvet [--runs 100]

docs/timing.md gives the method and the figures.
"""

import argparse
import collections
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

KERNEL = """#include <math.h>
#include <stddef.h>
void selu(const float *x, float *y, size_t n, int rounds) {
    for (int round = 0; round < rounds; round++) {
        for (size_t i = 0; i < n; i++)
            y[i] = x[i] > 0 ? 1.05070099f * x[i] : 1.75809934f * expm1f(x[i]);
        __asm__ volatile("" : : : "memory");
    }
}
"""

TESTS = """[defaults]
op = selu
dtype = float32
shape = 1024
level = smoke
source = selu.c
[test first]
call = selu(x, y, (size_t) y.size, 10)
[test second]
call = selu(x, y, (size_t) y.size, {rounds})
"""


def compare(opvet, tests, seed):
    command = [opvet, "bench", tests, "--seed", str(seed), "--json", "-"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return next(line for line in map(json.loads, printed.splitlines()) if "versus" in line)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opvet")
    parser.add_argument("--runs", type=int, default=100)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tests = Path(folder, "tests.ini")
        Path(folder, "selu.c").write_text(KERNEL)
        for name, rounds in (("itself", 10), ("10% more work", 11)):
            tests.write_text(TESTS.format(rounds=rounds))
            lines = [compare(given.opvet, tests, seed) for seed in range(given.runs)]
            verdicts = collections.Counter(line["comparison"] for line in lines)
            ratio = statistics.median(line["ratio"] for line in lines)
            print(f"{name:15}{dict(verdicts)}, median ratio {ratio:.3f}", flush=True)


if __name__ == "__main__":
    main()
