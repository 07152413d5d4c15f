"""How many mutants of the zoo's right kernels does opvet kill, and how many does AKG's method?

docs/mutation.md gives the method. The exit status is 1 if the judges and survivors.txt disagree,
or if opvet's rate is below the target.
"""

import argparse
import fnmatch
import functools
import hashlib
import json
import os
import resource
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import mutants
import numpy as np
import peers

HERE = Path(__file__).resolve().parent
# One instruction set, so that the same mutants have the same code on any machine.
COMPILE = ["gcc", "-O2", "-march=x86-64-v3", "-fPIC", "-w", "-shared", "-xc", "-", "-lm"]
TARGET = 0.98


@dataclass
class Entry:
    """A built mutant, and what each judge found: a fault's name, true, or false."""

    name: str
    kind: str
    library: Path
    found: dict = field(default_factory=dict)


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def digest_files(paths):
    return digest(*(hashlib.sha256(path.read_bytes()).digest() for path in sorted(paths)))


@functools.cache
def compiler_version():
    return subprocess.check_output([COMPILE[0], "--version"])


def build(work, source):
    """Gives the library, or None if the source doesn't compile."""
    library = work / f"{digest(source, COMPILE, compiler_version())}.so"
    refusal, partial = library.with_suffix(".log"), library.with_suffix(".partial")
    if not library.exists() and not refusal.exists():
        built = subprocess.run(
            [*COMPILE, "-o", partial], input=source.encode(), capture_output=True, check=False
        )
        if built.returncode == 0:
            partial.rename(library)
        elif b"error:" in built.stderr:
            refusal.write_bytes(built.stderr)
        else:
            sys.exit(f"the compiler failed: {built.stderr.decode()}")
    return library if library.exists() else None


def build_all(work, kernel, made, left_out):
    """The original comes first. Mutants with its code, or with each other's, are left out."""
    sources = list(dict.fromkeys([kernel.source, *(mutant.source for mutant in made)]))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        libraries = dict(zip(sources, pool.map(functools.partial(build, work), sources)))
    entries = [Entry(kernel.name, "original", libraries[kernel.source])]
    seen = {digest_files([entries[0].library]): "have the original's object code"}
    for mutant in made:
        library = libraries[mutant.source]
        code = library and digest_files([library])
        if not library or code in seen:
            left_out[seen.get(code, "don't compile")] += 1
        else:
            seen[code] = "have another mutant's object code"
            entries.append(Entry(mutant.name, mutant.kind, library))
    return entries


def ask_opvet(program, seed, settings, entries):
    keys = "".join(f"{key} = {value}\n" for key, value in settings.items() if key != "source")
    tests = "".join(f"[test {i}]\nlibrary = ./{e.library.name}\n" for i, e in enumerate(entries))
    ini = entries[0].library.with_name("mutants.ini")
    ini.write_text(f"[defaults]\n{keys}timeout = 1s\n{tests}")
    command = [program, "run", ini, "--seed", str(seed), "--json", "-"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    if ran.returncode not in (0, 1):
        sys.exit(f"opvet could not judge {ini}:\n{ran.stderr[-2000:]}")
    lines = map(json.loads, ran.stdout.splitlines())
    faults = {line["test"]: line["fault"] for line in lines if line.get("status") == "fail"}
    return [faults.get(str(i), False) for i in range(len(entries))]


def ask_peer(method, settings, entries):
    judge = method(settings)
    return [peers.rejects(judge, entry.library) for entry in entries]


def list_judges(program, seed):
    """Each with a stamp that changes when its verdicts might."""
    prefix = program.parent.parent
    parts = [program, *prefix.glob("lib/opvet/plugins/*.so"), prefix / "share/opvet/default.ini"]
    peer_stamp = digest_files([HERE / "peers.py"])
    return {
        "opvet": (functools.partial(ask_opvet, program, seed), (digest_files(parts), seed)),
        "akg": (functools.partial(ask_peer, peers.akg), peer_stamp),
        "witness": (functools.partial(ask_peer, peers.witness), peer_stamp),
    }


def judge_all(work, judges, settings, entries):
    for name, (ask, stamp) in judges.items():
        kept = work / f"{digest(name, stamp, settings, [e.library.name for e in entries])}.json"
        if not kept.exists():
            kept.write_text(json.dumps(ask(settings, entries)))
        for entry, verdict in zip(entries, json.loads(kept.read_text())):
            entry.found[name] = verdict


def read_survivors():
    """Gives name: label. A reason covers the indented names below it."""
    labels, label = {}, None
    for line in (HERE / "survivors.txt").read_text().splitlines():
        if line.startswith(("harmless: ", "missed: ")):
            label = line.split(":")[0]
        elif line.startswith("    ") and label:
            labels[line.strip()] = label
        elif line and not line.startswith("#"):
            sys.exit(f"survivors.txt: neither a reason nor a mutant: {line}")
    return labels


def disagreements(entries, labels, is_whole):
    for entry in entries:
        label, found = labels.get(entry.name), entry.found
        if entry.kind == "original" or label == "harmless":
            problem = any(found.values()) and "should be sound, but a judge rejects it"
        elif found["opvet"]:
            problem = label and "is killed, so its entry in survivors.txt is stale"
            problem = problem or (not found["witness"] and "is killed on opvet's word alone")
        else:
            problem = not label and "survives, and survivors.txt gives no reason"
        if problem:
            yield f"{entry.name}  {problem}: {found}"
    for name in labels.keys() - {entry.name for entry in entries} if is_whole else ():
        yield f"{name}  is no mutant, so its entry in survivors.txt is stale"


def print_rates(harmful):
    print(
        "| mutation | harmful mutants | opvet kills | AKG's method kills |\n" + "| --- " * 4 + "|"
    )
    for kind in [*dict.fromkeys(rule[0] for rule in mutants.RULES), "all"]:
        group = [entry for entry in harmful if kind in (entry.kind, "all")]
        kills = [sum(bool(entry.found[judge]) for entry in group) for judge in ("opvet", "akg")]
        rates = " | ".join(f"{count} ({count / max(len(group), 1):.1%})" for count in kills)
        print(f"| {kind} | {len(group)} | {rates} |")
    missed = Counter(e.found["opvet"] for e in harmful if e.found["opvet"] and not e.found["akg"])
    print("faults that only opvet found:", dict(missed.most_common()))


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opvet", type=Path, help="the program")
    parser.add_argument("--work", type=Path, default="build/mutation", help="keeps all results")
    parser.add_argument("--test", default="*", metavar="GLOB", help="only these tests of the zoo")
    parser.add_argument("--seed", type=int, default=1, help="opvet's seed")
    return parser.parse_args()


def main():
    asked = parse_arguments()
    work = asked.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    np.seterr(all="ignore")
    judges = list_judges(asked.opvet.resolve(), asked.seed)
    entries, left_out = [], Counter()
    for kernel, made in mutants.read_zoo(HERE.parents[1] / "zoo/akg"):
        if fnmatch.fnmatch(kernel.name, asked.test):
            print(f"{kernel.name}: {len(made)} mutants", file=sys.stderr)
            built = build_all(work, kernel, made, left_out)
            judge_all(work, judges, kernel.settings, built)
            entries += built

    labels = read_survivors()
    changed = [entry for entry in entries if entry.kind != "original"]
    harmful = [entry for entry in changed if labels.get(entry.name) != "harmless"]
    if not harmful:
        sys.exit(f"no mutant of a test that matches {asked.test}")
    left_out["are labelled harmless"] = len(changed) - len(harmful)
    print(f"{len(harmful) + sum(left_out.values())} mutants; these are not counted:")
    print(*(f"  {count} {reason}" for reason, count in left_out.items()), sep="\n")
    print_rates(harmful)
    problems = list(disagreements(entries, labels, asked.test == "*"))
    if sum(bool(entry.found["opvet"]) for entry in harmful) < TARGET * len(harmful):
        problems.append(f"opvet's rate is below {TARGET:.0%}")
    sys.exit("\n".join(problems) or 0)


if __name__ == "__main__":
    main()
