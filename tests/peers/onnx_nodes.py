#!/usr/bin/env python3
"""Hold opvet's references to every node test of the onnx package that applies to them.

    onnx_nodes.py BUILD/bin/opvet [TEST]... [--verbose]

It prints how many ran, and why the others don't apply. A TEST is a glob: 'test_softmax*'.
"""

import argparse
import fnmatch
import os
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnx
from onnx import helper, numpy_helper
from onnx_forms import FORMS, Inapplicable, Node, name_of, translate
from program import DTYPES, Opvet, Refused, first_difference

TESTS = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"

# ONNX's expected values are computed in their own dtype. Its own tolerance, 1e-3, is far looser.
ROUNDOFFS = {"float16": 4, "bfloat16": 4, "float32": 32, "float64": 32}

# Its expected values are written out to four decimals, so it gets ONNX's tolerance.
OWN_ROUNDOFFS = {"test_averagepool_2d_ceil_last_window_starts_on_pad": {"float32": 2**13}}


def read_tensors(folder, kind, names):
    """An array for each name, or None for an optional operand that is left out."""
    paths = (folder / f"{kind}_{i}.pb" for i in range(len(names)))
    return [
        numpy_helper.to_array(onnx.load_tensor(next(paths))) if name else None for name in names
    ]


def read_node(test):
    graph = onnx.load(test / "model.onnx").graph
    if len(graph.node) > 1 or "_expanded" in test.name:
        raise Inapplicable("a graph of several nodes, or another test's function expanded")
    (node,) = graph.node
    if node.op_type not in FORMS:
        raise Inapplicable("an operator that opvet doesn't have")
    if not all(value.type.HasField("tensor_type") for value in graph.input):
        raise Inapplicable("an input that is no tensor")
    attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    (data,) = test.glob("test_data_set_*")
    inputs = read_tensors(data, "input", node.input)
    return Node(node.op_type, inputs, read_tensors(data, "output", node.output), attributes)


def judge(opvet, node, roundoffs):
    """Why the reference fails the test, or None."""
    arrays = [array for array in node.inputs + node.outputs if array is not None]
    if any(array.dtype.name not in DTYPES for array in arrays):
        raise Inapplicable("strings, or numbers of 2, 4 or 8 bits that opvet has no dtype for")
    dtype = opvet.dtype_of(node.op, node.inputs, node.outputs)
    if dtype not in opvet.tables(node.op).dtypes:
        raise Inapplicable("a dtype that the operator doesn't take")
    try:
        results = opvet.reference(node.op, dtype, node.inputs, node.attributes)
    except Refused as refusal:
        return str(refusal)
    return first_difference(results, node.outputs, roundoffs)


def run(opvet, test):
    """Gives "ran" and the operator, "failed" and the fault, or "left" and the reason."""
    try:
        node = read_node(test)
        translate(node)
        if node.op not in opvet.operators:
            return "failed", f"opvet lacks {node.op}"
        fault = judge(opvet, node, OWN_ROUNDOFFS.get(test.name, ROUNDOFFS))
    except Inapplicable as reason:
        return "left", str(reason)
    return ("failed", fault) if fault else ("ran", node.op)


def summarise(outcomes):
    ran, left = Counter(outcomes["ran"].values()), Counter(outcomes["left"].values())
    total = sum(map(len, outcomes.values()))
    yield (
        f"ONNX {onnx.__version__}: of {total} node tests, {sum(ran.values())} passed on {len(ran)} "
        f"operators, {len(outcomes['failed'])} failed, and {sum(left.values())} don't apply:"
    )
    for reason, count in left.most_common():
        yield f"{count:6}  {reason}"
    for name, fault in outcomes["failed"].items():
        yield f"FAIL  {name}: {fault}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("opvet")
    parser.add_argument("tests", nargs="*")
    parser.add_argument("--verbose", action="store_true", help="name the tests that don't apply")
    arguments = parser.parse_args()
    opvet = Opvet(arguments.opvet)
    tests = [
        test
        for test in sorted(TESTS.iterdir())
        if any(fnmatch.fnmatch(test.name, glob) for glob in arguments.tests or "*")
    ]
    if not tests:
        parser.error("no test has such a name")

    outcomes = defaultdict(dict)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for test, (kind, detail) in zip(tests, pool.map(lambda test: run(opvet, test), tests)):
            outcomes[kind][test.name] = detail
    expected = set() if arguments.tests else set(map(name_of, FORMS))
    untested = sorted(expected - set(outcomes["ran"].values()))

    lines = [*summarise(outcomes), *(f"FAIL  {op} passed none of its tests" for op in untested)]
    if arguments.verbose:
        lines += [f"left  {name}: {reason}" for name, reason in outcomes["left"].items()]
    print(*lines, sep="\n")
    return bool(outcomes["failed"] or untested)


if __name__ == "__main__":
    sys.exit(main())
