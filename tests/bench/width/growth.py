#!/usr/bin/env python3
"""Measures how time and memory grow when one size is ten times as large.

It needs GNU time and a C compiler. docs/benchmarks.md gives the method and the figures.
"""

import random
import subprocess
from pathlib import Path

import measure
from measure import KERNELS

ROOT = Path(__file__).resolve().parents[3]
SMOKE = "--dtype float32 --level smoke"


def compare(opvet, name, size, prepare, status=0):
    """`prepare` makes the files for a size, and gives opvet's words."""
    usual, large = (measure.least(opvet, prepare(each), status) for each in (size, 10 * size))
    print(
        f"{large.seconds / usual.seconds:6.1f}x  {1e3 * usual.seconds:6.0f} to"
        f" {1e3 * large.seconds:6.0f} ms  {usual.mebibytes:5.0f} to {large.mebibytes:5.0f} MiB"
        f"  {name}, from {size}",
        flush=True,
    )


def suite(tests, shapes=1, keys=""):
    picked = random.Random(1).sample(range(3**11), shapes)
    listed = ", ".join("x".join(str(1 + n // 3**axis % 3) for axis in range(11)) for n in picked)
    sections = "".join(f"[test t{i}]\n{keys}\n" for i in range(tests))
    Path("suite.ini").write_text(f"[defaults]\nop = relu\nshape = {listed}\n{sections}")
    return f"run suite.ini {SMOKE}"


def elements(opvet):
    for op in "selu", "mean_square", "softmax", "cum_sum":
        compare(opvet, f"{op}: elements", 10**7, lambda n, op=op: f"run {op} {SMOKE} --shape {n}")
    full = f"run {KERNELS} --test call --shape"
    compare(opvet, "level full: elements", 10**6, lambda n: f"{full} {n}")
    failing = f"run {KERNELS} --test all_wrong {SMOKE} --html out --shape"
    compare(opvet, "a failure: elements", 10**7, lambda n: f"{failing} {n}", 1)


def cases(opvet):
    compare(opvet, "shapes in a test", 10**4, lambda n: suite(1, n))
    compare(opvet, "cases", 10**5, lambda n: suite(n // 1000, 1000))
    reports = "--json out.jsonl --html out.html --junit out.xml"
    compare(opvet, "cases, with reports", 10**5, lambda n: f"{suite(n // 1000, 1000)} {reports}")


def tests(opvet):
    def included(count):
        for i in range(count):
            Path(f"{i}.ini").write_text(f"[test t{i}]\nop = relu\nshape = 9\n")
        names = ", ".join(f"{i}.ini" for i in range(count))
        Path("all.ini").write_text(f"[run]\ninclude = {names}\n")
        return f"run all.ini {SMOKE}"

    source = Path(__file__).resolve().with_name("kernels.c")
    call = f"source = {source}\ncall = relu(x, y, (size_t) y.size)"
    compare(opvet, "tests in a file", 2000, suite)
    compare(opvet, "tests, with reports", 2000, lambda n: f"{suite(n)} --html out --junit out.xml")
    compare(opvet, "tests, one picked", 10000, lambda n: f"{suite(n)} --test t7")
    compare(opvet, "tests with a call", 50, lambda n: suite(n, keys=call))
    compare(opvet, "tests, timed", 20, lambda n: f"bench{suite(n)[3:]} --samples 7")
    compare(opvet, "included files", 1000, included)


def plugins(opvet):
    """Each is a copy of one build, with the operator's name written over."""
    template = ROOT / "examples" / "template" / "my_operator.c"
    build = ["cc", "-O2", "-w", "-shared", "-fPIC", f"-I{ROOT / 'include'}", template, "-lm"]
    subprocess.run([*build, "-o", "built"], check=True)
    code = Path("built").read_bytes()

    def copies(count):
        Path(str(count)).mkdir(exist_ok=True)
        for i in range(count):
            Path(f"{count}/{i}.so").write_bytes(code.replace(b"my_operator", b"op_%08d" % i))
        return f"--plugin_path {count}"

    def each(count):
        return f"run {SMOKE} --shape 9 --test 'op_*' {copies(count)}"

    compare(opvet, "plugins, one run", 100, lambda n: f"run relu {SMOKE} --shape 9 {copies(n)}")
    compare(opvet, "plugins, all run", 100, each)
    compare(opvet, "plugins, listed", 100, lambda n: f"list ops {copies(n)}")


def results(opvet):
    def report(run):
        measure.run(opvet, f"{run} --json all.jsonl")
        return "report all.jsonl --html out.html --junit out.xml"

    def shards(count):
        for i in range(1, count + 1):
            measure.run(opvet, f"{suite(20, 100)} --shard {i}/{count} --json {i}.jsonl")
        return f"report {' '.join(f'{i}.jsonl' for i in range(1, count + 1))} --html out.html"

    compare(opvet, "result lines", 10**5, lambda n: report(suite(n // 1000, 1000)))
    compare(opvet, "result lines, a test each", 2000, lambda n: report(suite(n)))
    compare(opvet, "shards", 10, shards)


if __name__ == "__main__":
    measure.main({part.__name__: part for part in (elements, cases, tests, plugins, results)})
