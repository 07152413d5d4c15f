"""Shows that layers.py passes a sound tree, and fails on each fault that it looks for."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOUND_TREE = {
    "core/base/text.h": "#include <stdio.h>\n#include <opvet/kit.h>",
    "core/config/keys.h": '#include "base/text.h"\nbool equal_nan, cpu_has_all();',
    "core/judge/rule.h": '/* As for selu or "cpu". */ char *help = "try: opvet run selu";',
    "core/plan/plan.h": '#include "config/keys.h"\n#include "sweep.h"',
    "core/plan/sweep.h": '#include "plan/plan.h"',
    "include/opvet/kit.h": "",
    "plugins/devices/cpu/cpu.h": "",
    "plugins/ops/equal/equal.c": "",
    "plugins/ops/selu/selu.c": '#include <opvet/kit.h>\n#include "../../devices/cpu/cpu.h"',
}

# A file to add, its text, and the complaint.
FAULTS = [
    ("core/base/a.c", '\n#include "plan/plan.h"', ":2: may not include core/plan/plan.h"),
    ("core/base/a.c", "#  include <plan/plan.h>", "may not include core/plan/plan.h"),
    ("core/base/deep/a.c", '#include "../../plan/plan.h"', "may not include core/plan/plan.h"),
    ("core/judge/a.c", '#include "config/keys.h"', "may not include core/config/keys.h"),
    ("core/plan/a.c", '#include "../../plugins/devices/cpu/cpu.h"', "may not include plugins/"),
    ("core/extra/a.c", "", "in no layer"),
    ("core/plan/a.c", 'char *device = "cpu";', "may not name the plugin cpu"),
    ("core/plan/a.c", 'f(\'"\', "equal");', "may not name the plugin equal"),
    ("core/plan/a.c", "enum { OP_SELU };", "may not name the plugin selu"),
    ("plugins/ops/selu/a.c", '#include "base/text.h"', "may not include core/base/text.h"),
    ("plugins/ops/selu/a.c", '#include "../../../core/base/text.h"', "may not include core/"),
    ("include/opvet/a.h", "#include <base/text.h>", "may not include core/base/text.h"),
]


def check(files):
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text, encoding="utf-8")
        command = [sys.executable, Path(__file__).with_name("layers.py"), root]
        return subprocess.run(command, capture_output=True, text=True, check=False)


class Layers(unittest.TestCase):
    def test_a_sound_tree_passes(self):
        result = check(SOUND_TREE)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_an_empty_tree_fails(self):
        self.assertIn("core: no sources", check({}).stderr)

    def test_each_fault_fails(self):
        for name, text, complaint in FAULTS:
            with self.subTest(name=name, text=text):
                result = check({**SOUND_TREE, name: text})
                self.assertEqual(result.returncode, 1)
                self.assertTrue(result.stderr.startswith(name), result.stderr)
                self.assertIn(complaint, result.stderr)


if __name__ == "__main__":
    unittest.main()
