"""Makes mechanical mutants of the right kernels of a zoo. Each differs in one place."""

import configparser
import re
from dataclasses import dataclass

COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
DEFINITION = re.compile(
    r"^static const [^\n]*;$|^\w[^\n]*\}$|^\w[^\n]*\{$.*?^\}", re.DOTALL | re.MULTILINE
)
# A simple statement, outside the parentheses of a `for`.
STATEMENT = r"(?:^ +|\) |\{ )(?!for |if )((?:return|\*\(|\w+(?:\[|\(| \+?= ))[^;\n]*;)"


def swaps(table):
    return lambda old: table[old]


def nudge_real(old):
    """The last step, 16 unit roundoffs, is just past what the operators allow."""
    digits = old.rstrip("f")
    suffix = old[len(digits) :]
    steps = (1e-2, 1e-4, 2**-20 if suffix else 2**-49)
    return [repr(float(digits) * (1 + step)) + suffix for step in steps]


def nudge(old):
    return [f"{old} + 1", f"{old} - 1"]


ARITHMETIC = {"+": "-*", "-": "+*", "*": "+/", "/": "*%", "%": "/*"}
STEPS = {"+=": ["-=", "="], "++": ["--", " += 2"]}
# The neighbouring comparison, and the opposite one.
COMPARISONS = {"<": ["<=", ">="], "<=": ["<", ">"], ">": [">=", "<="], "==": ["<=", ">=", "!="]}
FUNCTIONS = {"fminf": ["fmaxf"], "fmaxf": ["fminf"], "expm1f": ["expf"], "expm1": ["exp"]}

# kind, a pattern whose group is the place, and what may stand there instead
RULES = [
    ("operator", r" ([-+*/%]) ", swaps(ARITHMETIC)),
    ("operator", r"(\+=|\+\+)", swaps(STEPS)),
    ("operator", r"(?:= |\()(-)(?=[\w(])", lambda old: ["+"]),
    ("operator", r"\b(fminf|fmaxf|expm1f?)\(", swaps(FUNCTIONS)),
    ("comparison", r" (<=?|>|==) ", swaps(COMPARISONS)),
    ("constant", r"(?<![\w.])(\d+)(?![\w.])", lambda old: [str(int(old) + d) for d in (1, -1)]),
    ("constant", r"(?<![\w.])(\d+\.\d+f?)", nudge_real),
    ("bound", r"for \([^;]*; [^;]* <=? ([^;]+);", nudge),
    ("bound", r"(?<=\w, )(?=([^,()]*\b(?:n|cols)\b[^,()]*)\)[^{])", nudge),
    ("index", r"\[([^][]+)\]", lambda old: [*nudge(old), "0"]),
    ("statement", STATEMENT, lambda old: [";"]),
]


@dataclass
class Kernel:
    """A right test of the zoo, with only the code that it reaches."""

    name: str
    settings: dict
    source: str


@dataclass
class Mutant:
    name: str
    kind: str
    kernel: Kernel
    source: str


def blank(text):
    """Spaces in place of all but the line ends, so that every position stays."""
    return re.sub(r"[^\n]", " ", text)


def names_of(definition):
    if definition.startswith("static const"):
        return re.findall(r"(\w+) =", definition)
    return re.findall(r"(\w+)\(", definition)[:1]


def reached_from(symbol, definitions):
    reached, words = [], {symbol}
    for definition in reversed(definitions):
        if words.intersection(names_of(definition[0])):
            reached.append(definition)
            words.update(re.findall(r"\w+", definition[0]))
    return reached


def keep_only(text, definitions, kept):
    for definition in definitions:
        if definition not in kept:
            text = text[: definition.start()] + blank(definition[0]) + text[definition.end() :]
    # This header takes longer to compile than all the rest.
    if "__m128" not in text:
        text = re.sub(r"#include <xmmintrin.h>", lambda match: blank(match[0]), text)
    return text


def mutate(kernel, definition):
    text = kernel.source
    body = definition.start() + max(definition[0].find("{"), 0)
    for kind, pattern, replace in RULES:
        for match in re.compile(pattern, re.MULTILINE).finditer(text, body, definition.end()):
            start, end = match.span(1)
            line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
            for new in replace(match[1]):
                change = "dropped" if kind == "statement" else f"{match[1]} -> {new.strip()}"
                name = f"{kernel.settings['source']}:{line}:{column} {change}"
                yield Mutant(name, kind, kernel, text[:start] + new + text[end:])


def right_tests(path):
    """Those that run at the default level, on the default sweep."""
    ini = configparser.ConfigParser(default_section="defaults", interpolation=None)
    ini.read(path)
    for section in ini.sections():
        if section.startswith("test right_") and "shape" not in ini[section]:
            yield section.split()[1], dict(ini[section])


def read_zoo(folder):
    """Gives (kernel, mutants) pairs. Shared code is mutated for the first test that reaches it."""
    for path in sorted(folder.glob("*.ini")):
        mutated = set()
        for name, settings in right_tests(path):
            text = (folder / settings["source"]).read_text()
            text = COMMENT.sub(lambda match: blank(match[0]), text)
            definitions = list(DEFINITION.finditer(text))
            reached = reached_from(settings["call"].split("(")[0], definitions)
            kernel = Kernel(name, settings, keep_only(text, definitions, reached))
            fresh = [each for each in reversed(reached) if each.span() not in mutated]
            mutated.update(each.span() for each in fresh)
            yield kernel, [mutant for each in fresh for mutant in mutate(kernel, each)]
