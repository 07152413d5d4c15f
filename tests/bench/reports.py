"""Measures the balance of shards, and the page for a million cases.

usage: reports.py OPVET
"""

import subprocess
import sys
import tempfile
from pathlib import Path

OPVET = str(Path(sys.argv[1]).resolve())


def measure(folder, *words):
    """CPU seconds with the workers', and the largest process's MiB. It needs GNU time."""
    command = ["/usr/bin/time", "--output", "used", "--format", "%U %S %M", OPVET, *words]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    user, system, kibibytes = map(float, (folder / "used").read_text().split())
    return user + system, kibibytes / 1024


def write_suite(folder, tests, shapes):
    """Each test has one case for each shape."""
    keys = f"[defaults]\nop = selu\ndtype = float32\nlevel = smoke\nshape = {', '.join(shapes)}\n"
    (folder / "suite.ini").write_text(keys + "".join(f"[test t{i}]\n" for i in range(tests)))


def measure_shards(folder):
    write_suite(folder, 1, [str(100000 + i) for i in range(10000)])
    cases, seconds = [], []
    for i in range(1, 5):
        words = f"run suite.ini --jobs 1 --shard {i}/4 --json part.jsonl".split()
        seconds.append(min(measure(folder, *words)[0] for _ in range(3)))
        cases.append((folder / "part.jsonl").read_text().count('"type":"case"'))
    for name, work in (("cases", cases), ("CPU seconds", seconds)):
        shown = ", ".join(f"{each:g}" for each in work)
        print(f"four shards, {name}: {shown}; {max(work) / min(work) - 1:.1%} apart")


def measure_page(folder, tests, depth):
    shapes = [
        f"{a}x{b}x{c}" for a in range(1, 11) for b in range(1, 11) for c in range(1, depth + 1)
    ]
    write_suite(folder, tests, shapes)
    ran = measure(folder, "run", "suite.ini", "--json", "all.jsonl", "--html", "all.html")
    merged = measure(folder, "report", "all.jsonl", "--html", "all.html")
    size = (folder / "all.html").stat().st_size
    print(
        f"{tests} tests of {len(shapes)} cases: {size / 1e6:.2f} MB;"
        f" run {ran[0]:.1f} s, {ran[1]:.1f} MiB; report {merged[0]:.2f} s, {merged[1]:.1f} MiB"
    )


with tempfile.TemporaryDirectory() as scratch:
    measure_shards(Path(scratch))
    measure_page(Path(scratch), 100, 1)
    measure_page(Path(scratch), 100, 100)
