#!/usr/bin/env python3
"""Time how soon a search comes within 5% of the best of 1,152 candidates, over 10 seeds.

    strategies.py BUILD/bin/opvet FOLDER record          time them all; do it eight times
    strategies.py BUILD/bin/opvet FOLDER replay          each of Kernel Tuner's strategies, on that
    strategies.py BUILD/bin/opvet FOLDER race STRATEGY   opvet and that one, for real, by turns

It needs kernel_tuner. docs/tuning.md gives the method and the figures.
"""

import argparse
import contextlib
import io
import json
import math
import random
import statistics
import time
from pathlib import Path

import numpy as np
from tuners import M, N, run_kernel_tuner, run_opvet

SPACE = {
    "ROWS": [1, 2, 3, 4, 5, 6, 7, 8],
    "VECTORS": [1, 2, 3, 4],
    "WIDTH": [4, 8, 16],
    "DEPTH": [8, 32, 128, 256],
    "UNROLL": [1, 2, 4],
}
THEIRS = [
    "random_sample",
    "bayes_opt",
    "genetic_algorithm",
    "diff_evo",
    "pso",
    "firefly_algorithm",
    "dual_annealing",
    "simulated_annealing",
    "basinhopping",
    "greedy_ils",
    "greedy_mls",
    "ordered_greedy_mls",
    "mls",
    "hybrid_vndx",
    "adaptive_tabu_greywolf",
]
SEEDS = range(1, 11)
OUR_TRIALS, THEIR_TRIALS = 64, 300
MISSED = (math.inf, math.inf)


class Reached(BaseException):
    """Ends a search, through any handler of a strategy's."""


def key_of(parameters):
    return ",".join(str(parameters[name]) for name in SPACE)


def timed(lines):
    return [line for line in lines if "median_s" in line]


def record(opvet, folder):
    """Two passes time them all, and later ones the values that the fastest 40 have."""
    passes = len(list(folder.glob("pass-*.json")))
    space, samples = SPACE, 5
    if passes >= 2:
        times = read_times(folder)
        fastest = [key.split(",") for key in sorted(times, key=times.get)[:40]]
        space = {name: sorted({key[i] for key in fastest}) for i, name in enumerate(SPACE)}
        samples = 21
    flags = ["--strategy", "random", "--trials", 9999, "--samples", samples, "--budget", "1h"]
    lines, _ = run_opvet(opvet, "c", space, *flags, "--seed", passes, cache=str(folder))
    times = {key_of(line["params"]): line["median_s"] for line in timed(lines)}
    (folder / f"pass-{passes}.json").write_text(json.dumps(times))


def read_times(folder):
    """A disturbance only ever adds time, so a candidate's is the least of its medians."""
    passes = [json.loads(path.read_text()) for path in folder.glob("pass-*.json")]
    return {key: min(each.get(key, math.inf) for each in passes) for key in set().union(*passes)}


def search_with_kernel_tuner(strategy, seed, good, **options):
    """Gives the trials and the seconds until it has timed a good candidate."""
    seen = set()

    def note(result):
        seen.add(key_of(result))
        if key_of(result) in good:
            raise Reached
        return 0

    random.seed(seed)
    np.random.seed(seed)
    options |= {"strategy": strategy, "strategy_options": {"max_fevals": THEIR_TRIALS}}
    start = time.perf_counter()
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            run_kernel_tuner("c", SPACE, metrics={"note": note}, seed=seed, **options)
    except Reached:
        return len(seen), time.perf_counter() - start
    return MISSED


def search_with_opvet(opvet, seed, good):
    """The same. It can't be told when to stop, so it has a limit, past which it has missed."""
    lines, _ = run_opvet(opvet, "c", SPACE, "--seed", seed, "--trials", OUR_TRIALS)
    hits = [line for line in timed(lines) if key_of(line["params"]) in good]
    return min(((line["trial"], line["elapsed_s"]) for line in hits), default=MISSED)


def show(name, runs):
    trials, seconds = (statistics.median(column) for column in zip(*runs, strict=True))
    print(f"{name:24}{trials:7.1f} trials {seconds:7.2f} s  {[run[0] for run in runs]}", flush=True)


def replay(folder, times, good):
    """The seconds are the strategy's own, since nothing is built or launched."""
    cache = {
        key: dict(zip(SPACE, map(int, key.split(",")), strict=True)) | {"time": 1e3 * seconds}
        for key, seconds in times.items()
    }
    header = {"device_name": "", "kernel_name": "timed", "problem_size": [N, M]}
    header |= {"tune_params_keys": list(SPACE), "tune_params": SPACE, "objective": "time"}
    path = folder / "kernel_tuner.json"
    path.write_text(json.dumps(header | {"cache": cache}))
    options = {"cache": str(path), "simulation_mode": True}
    for name in THEIRS:
        show(name, [search_with_kernel_tuner(name, seed, good, **options) for seed in SEEDS])


def race(opvet, strategy, good, seeds):
    ours, theirs = [], []
    for seed in seeds:
        ours.append(search_with_opvet(opvet, seed, good))
        theirs.append(search_with_kernel_tuner(strategy, seed, good))
        print(f"seed {seed}: opvet {ours[-1]}, {strategy} {theirs[-1]}", flush=True)
    show("opvet", ours)
    show(strategy, theirs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opvet")
    parser.add_argument("folder", type=lambda path: Path(path).resolve())
    parser.add_argument("step", choices=("record", "replay", "race"))
    parser.add_argument("strategy", nargs="?", choices=THEIRS, default="adaptive_tabu_greywolf")
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    given = parser.parse_args()
    given.folder.mkdir(exist_ok=True)
    if given.step == "record":
        record(given.opvet, given.folder)
    times = read_times(given.folder)
    good = {key for key, seconds in times.items() if seconds <= 1.05 * min(times.values())}
    by_chance = next(
        trials
        for trials in range(len(times))
        if math.comb(len(times) - len(good), trials) <= math.comb(len(times), trials) / 2
    )
    print(f"{len(good)} of {len(times)} are good; a random search's median is {by_chance} trials")
    if given.step == "replay":
        replay(given.folder, times, good)
    if given.step == "race":
        race(given.opvet, given.strategy, good, given.seeds)


if __name__ == "__main__":
    main()
