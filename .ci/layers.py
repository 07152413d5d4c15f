"""Checks the architecture of the tree given as the argument.

A folder of core/ includes only itself and the folders of lower layers, the core names no operator
and no device, and plugins and the public headers include nothing from core/.
"""

import os
import re
import sys
from pathlib import Path

# From the bottom up. Folders of one layer don't see each other.
LAYERS = [
    ["base"],
    ["numeric", "expr", "stats", "search"],
    ["model"],
    ["config", "registry", "data", "judge", "report"],
    ["plan"],
    ["conform"],
    ["worker", "supervisor"],
    ["driver"],
    ["cli"],
]
HEIGHTS = {folder: height for height, layer in enumerate(LAYERS) for folder in layer}

# Plugins whose names are also plain words, as in cpu_has_all and equal_nan. The core may use these
# in identifiers, though not as strings of their own.
PLAIN_WORDS = {"cpu", "equal"}

SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".cl", ".cu"}
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.MULTILINE)
TOKEN = re.compile(
    r"""/\*.*?\*/ | //[^\n]* | '(?:\\.|[^'\\\n])*'
        | "(?P<string>(?:\\.|[^"\\\n])*)" | (?P<identifier>\w+)""",
    re.DOTALL | re.VERBOSE,
)


def line_of(match):
    return match.string.count("\n", 0, match.start()) + 1


def resolve(root, file, header):
    """The parts of the header's path within the tree; none if it is the system's."""
    for folder in (file.parent, "core", "include", "."):
        path = os.path.normpath(root / folder / header)
        if os.path.isfile(path):
            return Path(os.path.relpath(path, root)).parts
    return ()


def may_include(source, header):
    if not header or header[0] in ("include", ".."):
        return True
    if source[0] != "core" or header[0] != "core":
        return source[0] == header[0]
    return header[1] == source[1] or HEIGHTS.get(header[1], len(LAYERS)) < HEIGHTS[source[1]]


def check_includes(root, file, text):
    for match in INCLUDE.finditer(text):
        header = resolve(root, file, match[1])
        if not may_include(file.parts, header):
            yield f"{file}:{line_of(match)}: may not include {'/'.join(header)}"


def check_names(file, text, plugins):
    """Comments and help texts may give a plugin as an example."""
    for match in TOKEN.finditer(text):
        words = f"_{match['identifier'] or ''}_".lower()
        for name in plugins:
            if match["string"] == name or (name not in PLAIN_WORDS and f"_{name}_" in words):
                yield f"{file}:{line_of(match)}: the core may not name the plugin {name}"


def check(root):
    """Yields a line for each fault."""
    folders = [*root.glob("plugins/ops/*"), *root.glob("plugins/devices/*")]
    plugins = sorted(folder.name for folder in folders if folder.is_dir())
    for top in ("core", "include", "plugins"):
        paths = sorted(path for path in (root / top).rglob("*") if path.suffix in SUFFIXES)
        if not paths:
            yield f"{top}: no sources to check"
        for path in paths:
            file, text = path.relative_to(root), path.read_text(encoding="utf-8")
            if top == "core" and file.parts[1] not in HEIGHTS:
                yield f"{file}: in no layer; add its folder to LAYERS in .ci/layers.py"
                continue
            yield from check_includes(root, file, text)
            if top == "core":
                yield from check_names(file, text, plugins)


if __name__ == "__main__":
    sys.exit("\n".join(check(Path(sys.argv[1]).resolve())) or 0)
