"""Runs opvet as a whole process, in a scratch folder, for its time and its memory."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

KERNELS = shlex.quote(str(Path(__file__).resolve().parent / "kernels.ini"))


@dataclass
class Cost:
    seconds: float
    mebibytes: float  # of the largest process
    cases: int


def run(opvet, words, status=0):
    """GNU time reads the memory: a child of Python would start with Python's peak."""
    command = ["/usr/bin/time", "--output", "used", "--format", "%M", opvet, *shlex.split(words)]
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        ended = subprocess.run(command, stdout=output, stderr=output, check=False).returncode
        seconds = time.perf_counter() - start
        output.seek(0)
        printed = output.read()
    if ended != status:
        sys.exit(f"opvet {words} exited with {ended}:\n{printed[-2000:]}")
    cases = re.search(r"(\d+) cases? checked", printed)
    kibibytes = Path("used").read_text().split()[-1]
    return Cost(seconds, int(kibibytes) / 1024, int(cases[1]) if cases else 1)


def least(opvet, words, status=0):
    """The quickest of up to five runs; of two, if they are long. The first may build."""
    costs = []
    while len(costs) < 2 or (len(costs) < 5 and sum(c.seconds for c in costs) < 0.6):
        costs.append(run(opvet, words, status))
    return min(costs, key=lambda cost: cost.seconds)


def main(parts):
    """Takes OPVET [PART]... from the command line, and runs those parts, or all."""
    parser = argparse.ArgumentParser()
    parser.add_argument("opvet")
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    arguments = parser.parse_args()
    opvet = str(Path(arguments.opvet).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in arguments.parts or parts:
            print(f"\n{name}", flush=True)
            parts[name](opvet)
