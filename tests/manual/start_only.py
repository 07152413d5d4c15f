"""Runs a script until it has parsed its arguments, or starts a program. Heavy packages are mocked.

usage: start_only.py SCRIPT [ARGUMENT]...
"""

import argparse
import os
import runpy
import shutil
import subprocess
import sys
from unittest import mock

HEAVY = ["kernel_tuner", "ml_dtypes", "numpy", "onnx", "torch", "torch.nn"]
parse_args = argparse.ArgumentParser.parse_args


def stop_after_parsing(parser, *arguments):
    parse_args(parser, *arguments)
    sys.exit(0)


def stop_at_program(*_, **__):
    sys.exit(0 if shutil.which(sys.argv[1]) else f"{sys.argv[1]} is no program")


del sys.argv[0]
sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[0]))
sys.modules.update({name: mock.MagicMock(__file__=name) for name in HEAVY})
argparse.ArgumentParser.parse_args = stop_after_parsing
subprocess.Popen = stop_at_program
runpy.run_path(sys.argv[0], run_name="__main__")
sys.exit("it read no arguments")
