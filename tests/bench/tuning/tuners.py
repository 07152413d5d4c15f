"""Runs opvet and Kernel Tuner on the same kernels, each with empty caches of built code."""

import contextlib
import json
import os
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import kernel_tuner
import numpy as np

HERE = Path(__file__).resolve().parent
M, K, N = 168, 256, 192  # as in tiles.ini


def run_opvet(opvet, test, space, *flags, cache=None):
    """Gives the lines of the results, and the seconds of the whole process."""
    command = [opvet, "tune", HERE / "tiles.ini", "--test", test, "--json", "-", *flags]
    for name, values in space.items():
        command += ["--tune", f"{name}={','.join(map(str, values))}"]
    with tempfile.TemporaryDirectory() as empty:
        caches = {"OPVET_CACHE": cache or empty, "POCL_CACHE_DIR": empty}
        start = time.perf_counter()
        ran = subprocess.run(
            [str(word) for word in command],
            env=os.environ | caches,
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
    if ran.returncode:
        raise SystemExit(ran.stderr)
    return [json.loads(line) for line in ran.stdout.splitlines()], seconds


def run_kernel_tuner(test, space, **options):
    """Gives its results, and the seconds of the call. A process can run OpenCL only once, since
    the driver reads where its cache is when it is loaded."""
    random = np.random.default_rng(1)
    a, b = (random.standard_normal(shape, np.float32) for shape in ((M, K), (K, N)))
    arguments = [a, b, np.zeros((M, N), np.float32), *map(np.int32, (M, K, N))]
    if test == "c":
        name, source = "timed", (HERE / "tiles.c").read_text()
        options |= {"lang": "C", "compiler_options": ["-O2", "-march=native"]}
    else:
        name, source = "multiply", (HERE / "tiles.cl").read_text()
        options |= {"lang": "OpenCL", "grid_div_x": ["block_size_x", "COLUMNS"]}
        options |= {"grid_div_y": ["ROWS"]}
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as empty, contextlib.chdir(empty):
        os.environ |= {"POCL_CACHE_DIR": empty, "PYOPENCL_NO_CACHE": "1"}
        start = time.perf_counter()
        answer = [None, None, (a.astype(float) @ b).astype(np.float32), None, None, None]
        results, _ = kernel_tuner.tune_kernel(
            name, source, (N, M), arguments, space, answer=answer, atol=1e-3, quiet=True, **options
        )
        return results, time.perf_counter() - start
