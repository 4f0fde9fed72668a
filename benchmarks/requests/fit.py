"""Fits the composer's weights, and reports on requests that they were not fitted on.

python -m benchmarks.requests.fit --everyday DATA --tools SCANS --train TRAIN.jsonl [--write]

DATA is a data folder after `cliare assist setup`, with tldr and the sentence model. SCANS holds a
scan of each tool that tools.txt asks for. No line is run. From the priors, make about four
rounds with --hint and then one without, with the same --work.
"""

from __future__ import annotations

import argparse
import json
import os
import pickle
import tempfile
import tomllib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from itertools import repeat
from pathlib import Path

from benchmarks.requests import learning
from benchmarks.requests.cases import HERE
from benchmarks.requests.pools import FOLDS, Pool, Setting, gathered, settings
from cliare.assist.composing.model import WEIGHTS, Model

CHUNK = 100


def report(pools: list[Pool], chance: dict[str, float], show: str | None) -> None:
    for name in dict.fromkeys(pool.setting for pool in pools):
        own = [pool for pool in pools if pool.setting == name]
        firsts = [(pool, pool.first(chance)) for pool in own]
        given = [first for _, first in firsts if first]
        sure = [first for first in given if first.chance >= 0.8]
        print(
            f"{name}: {len(own)} requests, {sum(pool.reached for pool in own)} within reach,",
            f"{sum(first.grade == 3 for first in given)} right of {len(given)} answered,",
            f"{sum(first.grade == 3 for first in sure)} of {len(sure)} from 0.8;",
            f"close {sum(first.grade >= 2 for first in given)},",
            f"right utility {sum(first.grade >= 1 for first in given)}",
            flush=True,
        )
        for pool, first in firsts if name == show else ():
            if (first.grade < 3 if first else pool.case.lines) and pool.rated:
                best = first or pool.rated[0]
                print(
                    "+" if pool.reached else "-",
                    f"{pool.case.request} => {best.chance:.2f} {best.command}",
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--everyday", type=Path, required=True)
    parser.add_argument("--tools", type=Path, required=True)
    parser.add_argument("--train", type=Path, required=True)
    parser.add_argument("--work", type=Path, help="keep the indexes and the state here, to go on")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", help="search again only in these settings, separated by commas")
    parser.add_argument("--show", help="print the wrong answers of this setting")
    parser.add_argument("--afresh", action="store_true", help="forget the lines found so far")
    parser.add_argument("--hint", action="store_true", help="lead the search to the wanted lines")
    parser.add_argument("--write", action="store_true", help="replace the packaged weights")
    args = parser.parse_args()
    priors = tomllib.loads((HERE / "priors.toml").read_text())
    with tempfile.TemporaryDirectory() as scratch:
        work = args.work or Path(scratch)
        state = work / "state.pickle"
        models = [Model(priors, {}, {})] * FOLDS
        kept: dict[tuple[str, str], Pool] = {}
        if state.exists():
            models, kept = pickle.loads(state.read_bytes())
            kept = {} if args.afresh else kept
        chosen: list[Setting] = [
            replace(setting, cases=setting.cases[at : at + CHUNK])
            for setting in settings(args.everyday, args.tools, args.train, work)
            for at in range(0, len(setting.cases), CHUNK)
            if not args.only or setting.name in args.only.split(",")
        ]
        for _ in range(args.rounds):
            with ProcessPoolExecutor(os.cpu_count()) as workers:
                for pool in (
                    p
                    for each in workers.map(gathered, chosen, repeat(models), repeat(args.hint))
                    for p in each
                ):
                    key = pool.setting, pool.case.request
                    kept[key] = pool.after(kept.get(key))
            pools = list(kept.values())
            chance = learning.calibration(pools)
            report(pools, chance, args.show)
            *models, whole = learning.models(pools, priors, chance)
            state.write_bytes(pickle.dumps((models, kept)))
    if args.write:
        WEIGHTS.write_text(json.dumps(asdict(whole), separators=(",", ":"), sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
