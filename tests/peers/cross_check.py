#!/usr/bin/env python3
"""Hold opvet's references to PyTorch in float64, on random shapes and attributes.

    cross_check.py BUILD/bin/opvet [OP]... [--cases N] [--seed N]

Gradients are held to autograd. A third of the cases are in integers, where the operator has them.
"""

import argparse
import sys
import zlib

import torch
from peers import AUTOGRAD, PEERS, bind
from program import Opvet, Refused, first_difference
from random_cases import Dice, draw_case

ROUNDOFFS = {"float64": 1024, "float32": 2}

# PyTorch has no peer for these on integers.
FLOATS_ONLY = {"selu"}


def dtypes_of(name, op):
    integers = [dtype for dtype in ("int64", "int8", "bool") if dtype in op.dtypes][:1]
    if "float64" not in op.dtypes:
        return integers
    return ["float64"] * 2 + ([] if name in FLOATS_ONLY else integers)


def check(opvet, name, dtype, dice):
    """What is wrong with one random case, or None."""
    inputs, attributes = draw_case(dice, name, opvet.tables(name), dtype)
    tensors = [None if array is None else torch.tensor(array) for array in inputs]
    peer = bind(AUTOGRAD.get(name, PEERS[name]), attributes, getattr(torch, dtype))
    expected = [tensor.numpy() for tensor in peer(tensors)]
    try:
        results = opvet.reference(name, dtype, inputs, attributes)
    except Refused as refusal:
        return str(refusal)
    fault = first_difference(results, expected, ROUNDOFFS)
    shapes = [None if array is None else array.shape for array in inputs]
    return fault and f"{dtype} {shapes} {attributes}: {fault}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("opvet")
    parser.add_argument("operators", nargs="*")
    parser.add_argument("--cases", type=int, default=30, help="for each operator")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    opvet = Opvet(arguments.opvet)
    names, failed = arguments.operators or opvet.operators, 0
    for name in names:
        dice = Dice((arguments.seed, zlib.crc32(name.encode())))
        dtypes = dtypes_of(name, opvet.tables(name))
        faults = (check(opvet, name, dtypes[i % len(dtypes)], dice) for i in range(arguments.cases))
        if fault := next(filter(None, faults), None):
            print(f"FAIL  {name} {fault}", flush=True)
            failed += 1
    print(
        f"PyTorch {torch.__version__}: {len(names) - failed} operators agree in "
        f"{arguments.cases} cases each, and {failed} don't"
    )
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
