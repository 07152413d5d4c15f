#!/usr/bin/env python3
"""Judge PyTorch's own CPU kernels with opvet, to see whether the error bounds are sound.

    pytorch_kernels.py BUILD/bin/opvet [OP | FILE.ini]... [-- FLAG...]

The flags go to `opvet run`. docs/libraries.md explains the failures. It needs a C compiler, and a
Python that has a shared library.
"""

import argparse
import ctypes
import math
import os
import subprocess
import sys
import sysconfig
import tempfile
from ctypes import POINTER, c_char_p, c_double, c_int32, c_int64, c_uint32, c_uint64, c_void_p
from pathlib import Path

import torch
from peers import PEERS, bind
from program import Opvet

HERE = Path(__file__).resolve().parent
MAX_RANK = 16
KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat"}


class Tensor(ctypes.Structure):
    """opvet_tensor. It is dense, since the kernels support no strides."""

    _fields_ = (
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("rank", c_int32),
        ("dtype", c_uint32),
        ("shape", POINTER(c_int64)),
        ("strides", c_void_p),
        ("byte_offset", c_uint64),
    )

    def view(self):
        code, bits = self.dtype & 0xFF, self.dtype >> 8 & 0xFF
        dtype = getattr(torch, f"{KINDS[code]}{bits}") if code in KINDS else torch.bool
        shape = self.shape[: self.rank]
        size = math.prod(shape) * bits // 8
        if not size:
            return torch.empty(shape, dtype=dtype)
        memory = (ctypes.c_char * size).from_address(self.data)
        return torch.frombuffer(memory, dtype=dtype).view(shape)


class Shape(ctypes.Structure):
    _fields_ = (("rank", c_int32), ("dims", c_int64 * MAX_RANK))


class Value(ctypes.Structure):
    """opvet_value."""

    _fields_ = (
        ("kind", c_int32),
        ("integer", c_int64),
        ("real", c_double),
        ("list", Shape),
        ("word", ctypes.c_char * 32),
    )

    def read(self):
        items = self.list.dims[: self.list.rank]
        by_kind = (
            None,
            self.integer,
            self.real,
            bool(self.integer),
            items,
            items,
            self.word.decode(),
        )
        return by_kind[self.kind]


class Problem(ctypes.Structure):
    """The start of opvet_problem."""

    _fields_ = (
        ("host", c_void_p),
        ("dtype", c_uint32),
        ("input_count", c_int32),
        ("output_count", c_int32),
        ("inputs", POINTER(Tensor)),
        ("outputs", POINTER(Tensor)),
        ("attributes", POINTER(Value)),
    )


def launch(opvet, op, problem):
    tables = opvet.tables(op)
    outputs = [each.view() for each in problem.outputs[: problem.output_count]]
    if not any(output.numel() for output in outputs):
        return  # PyTorch refuses many such shapes
    inputs = [each.view() for each in problem.inputs[: problem.input_count]]
    for i, name in enumerate(tables.inputs):
        if name in tables.optional and inputs[i].shape == (0,):
            inputs[i] = None
    attributes = {name: problem.attributes[i].read() for i, name in enumerate(tables.attributes)}
    for output, result in zip(outputs, bind(PEERS[op], attributes, outputs[0].dtype)(inputs)):
        output.copy_(result.view_as(output))


def serve(address):
    """Called in a worker: stores the function for pytorch_kernels.c to call."""
    opvet = Opvet(os.environ["PEER_OPVET"])
    fault = ctypes.create_string_buffer(256)

    @ctypes.CFUNCTYPE(c_void_p, c_char_p, POINTER(Problem))
    def callback(op, problem):
        try:
            launch(opvet, op.decode(), problem.contents)
        except Exception as error:
            fault.value = f"PyTorch: {error!r}".encode()[: len(fault) - 1]
            return ctypes.addressof(fault)
        return None

    torch.set_num_threads(1)
    serve.callback = callback  # or it would be collected
    c_void_p.from_address(address).value = ctypes.cast(callback, c_void_p).value


def build_plugin(path, operators):
    library = Path(*sysconfig.get_config_vars("LIBDIR", "INSTSONAME"))
    rows = " ".join(f"ROW({op})" for op in operators)
    flags = ["-shared", "-fPIC", f"-I{HERE.parents[1] / 'include'}", f"-DOPERATORS={rows}"]
    source = HERE / "pytorch_kernels.c"
    subprocess.run(["cc", *flags, f'-DLIBPYTHON="{library}"', source, "-o", path], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("opvet")
    parser.add_argument("tests", nargs="*")
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments = parser.parse_args(sys.argv[1:end])
    operators = Opvet(arguments.opvet).operators
    environment = {"PYTHONPATH": os.pathsep.join(sys.path), "PEER_OPVET": arguments.opvet}
    with tempfile.TemporaryDirectory() as folder:
        plugin = Path(folder, "pytorch.so")
        build_plugin(plugin, operators)
        flags = [f"--plugin-path={plugin}", "--variant=pytorch", *sys.argv[end + 1 :]]
        command = [arguments.opvet, "run", *(arguments.tests or operators), *flags]
        return subprocess.run(command, env=os.environ | environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
