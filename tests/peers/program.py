"""The built opvet, as the checks against peers use it: its tables, and its references on arrays."""

import functools
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import ml_dtypes
import numpy as np

FLOATS = ("float16", "bfloat16", "float32", "float64")
DTYPES = (
    *FLOATS,
    "bool",
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
)


class Refused(Exception):
    """opvet exited with an error."""


@dataclass
class Tables:
    """The names that `opvet describe` lists."""

    inputs: list
    outputs: list
    attributes: dict  # the default of each, as text
    dtypes: list
    own_dtypes: dict  # of the tensors that don't have the case's
    optional: set


def spell(value):
    """An attribute's value as an INI file has it. A tuple is a shape."""
    if value is None:
        return "none"
    if isinstance(value, (bool, np.bool_)):
        return str(value).lower()
    if isinstance(value, tuple):
        return spell_shape(value)
    if isinstance(value, list):
        return "[" + ", ".join(map(spell, value)) + "]"
    return str(value)


def spell_shape(shape):
    return "x".join(map(str, shape)) or "()"


def attribute_flags(attributes):
    return [f"--attr={name}={spell(value)}" for name, value in attributes.items()]


def load(path):
    array = np.load(path)
    return array.view(ml_dtypes.bfloat16) if array.dtype.kind == "V" else array


class Opvet:
    def __init__(self, path):
        self.path = str(path)
        self.operators = [line.split()[0] for line in self.call("list", "ops").splitlines()]
        self.tables = functools.cache(self.describe)

    def call(self, *words):
        ran = subprocess.run([self.path, *words], capture_output=True, text=True, check=False)
        if ran.returncode:
            raise Refused(f"opvet {' '.join(words)}\n{ran.stdout}{ran.stderr}".strip())
        return ran.stdout

    def describe(self, op):
        rows = dict(re.findall(r"^(\w+) {2,}(.*(?:\n +.*)*)", self.call("describe", op), re.M))
        entries = {
            key: dict(re.findall(r"(?:^|\n {15})(\w+)(.*)", text)) for key, text in rows.items()
        }
        inputs, outputs, attributes = (
            entries["inputs"],
            entries["outputs"],
            entries.get("attributes", {}),
        )
        own_dtypes = {
            name: word
            for name, facts in (inputs | outputs).items()
            for word in re.findall(r"\w+", facts)
            if word in DTYPES
        }
        return Tables(
            list(inputs),
            list(outputs),
            {name: re.match(r" \(default (.*?)\)", facts)[1] for name, facts in attributes.items()},
            rows["dtypes"].split(", "),
            own_dtypes,
            {name for name, facts in inputs.items() if "optional" in facts},
        )

    def dtype_of(self, op, inputs, outputs):
        """The case's dtype: that of the first tensor that has none of its own."""
        tables = self.tables(op)
        tensors = [*zip(tables.inputs, inputs), *zip(tables.outputs, outputs)]
        return next(
            array.dtype.name
            for name, array in tensors
            if array is not None and name not in tables.own_dtypes
        )

    def reference(self, op, dtype, inputs, attributes):
        """The outputs, in the order of the tables, as are the inputs; None leaves one out."""
        tables = self.tables(op)
        attributes = {
            name: bool(value) if tables.attributes.get(name) in {"true", "false"} else value
            for name, value in attributes.items()
        }
        with tempfile.TemporaryDirectory() as folder:
            words = ["ref", op, f"--dtype={dtype}", *attribute_flags(attributes)]
            for name, array in zip(tables.inputs, inputs):
                if array is None:
                    continue
                np.save(Path(folder, f"{name}.npy"), array)
                words.append(f"--input={name}={folder}/{name}.npy")
                if array.dtype.name != tables.own_dtypes.get(name, dtype):
                    words.append(f"--dtype.{name}={array.dtype.name}")
            results = [Path(folder, f"{name}.out.npy") for name in tables.outputs]
            words += [f"--output={name}={path}" for name, path in zip(tables.outputs, results)]
            self.call(*words)
            return [load(path) for path in results]


def difference(got, expected, roundoffs):
    """Why two arrays differ, or None.

    Floats may be `roundoffs` of the expected dtype apart, relative to the element plus the array's
    mean magnitude, since a peer's sums cancel.
    """
    if got.shape != expected.shape or got.dtype != expected.dtype:
        return f"got {got.dtype}{list(got.shape)}, expected {expected.dtype}{list(expected.shape)}"
    if expected.dtype.kind in "biu":
        agrees = got == expected
    else:
        relative = roundoffs * float(ml_dtypes.finfo(expected.dtype).eps) / 2
        got, expected = got.astype(np.float64), expected.astype(np.float64)
        finite = abs(expected[np.isfinite(expected)])
        typical = finite.mean() if finite.size else 0
        agrees = np.isclose(got, expected, relative, relative * typical, equal_nan=True)
    if agrees.all():
        return None
    at = tuple(map(int, np.argwhere(~np.atleast_1d(agrees))[0]))[: got.ndim]
    return f"{(~agrees).sum()} of {got.size} differ; at {at} got {got[at]}, expected {expected[at]}"


def first_difference(results, expected, roundoffs):
    """`roundoffs` has a number for each float dtype."""
    if len(results) != len(expected):
        return f"{len(results)} outputs, expected {len(expected)}"
    faults = (
        difference(got, wanted, roundoffs.get(wanted.dtype.name))
        for got, wanted in zip(results, expected)
    )
    return next(filter(None, faults), None)
