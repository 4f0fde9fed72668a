"""Asks the real assistant, with every skill active, and scores what `assist ask` would print.

python -m benchmarks.nl2bash DEV.jsonl [--train TRAIN.jsonl --tldr TLDR [--no-model]]

Without --train it uses the indexes that you have. No command is run.
"""

from __future__ import annotations

import argparse
import os
import resource
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks.nl2bash import report
from benchmarks.ratios import CLIARE, IMPORT_TYPER, cpu_seconds
from cliare.assist import State
from cliare.assist.engine import Assistant
from cliare.assist.knowledge.examples_steps import steps_of

FLOORS = {"first utility": 0.87, "not find": 0.70, "NLC2CMD": 0.45, "surer half": 0.95}


def answers(assistant: Assistant, pairs: Sequence[tuple[str, str]]) -> list[report.Answered]:
    """A note, or a line that does not parse, is a wrong prediction."""
    answered, seconds, firsts = [], [], Counter[str]()
    with tempfile.TemporaryDirectory() as empty:
        for request, command in pairs:
            started = time.process_time()
            candidates = assistant.ask(State("question", request, cwd=empty)).candidates
            seconds.append(time.process_time() - started)
            firsts.update(candidate.skill for candidate in candidates[:1])
            lines = [(c.action.command or "", c.action.confidence) for c in candidates]
            predictions = [(steps_of(line), confidence) for line, confidence in lines]
            answered.append(report.Answered(predictions, steps_of(command)))
    cost = median(seconds)
    print(f"  first answers by skill: {dict(firsts.most_common())}")
    print(f"  {cost * 1000:.0f} ms each, {cost / cpu_seconds(IMPORT_TYPER):.2f} of importing typer")
    print(f"  {report.summary(answered)}", *report.calibration(answered), sep="\n  ", flush=True)
    return answered


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--train")
    parser.add_argument("--tldr")
    parser.add_argument("--no-model", action="store_true")
    args = parser.parse_args()
    if bool(args.train) != bool(args.tldr):
        parser.error("--train and --tldr go together")
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ):
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_STATE_HOME=folder)
        if args.train:
            os.environ["XDG_DATA_HOME"] = folder
            index = (*CLIARE, "assist", "index")
            cost = cpu_seconds([*index, "tldr", args.tldr])
            cost += cpu_seconds([*index, "examples", args.train, "--no-download"])
            cost += 0 if args.no_model else cpu_seconds([*index, "model"])
            print(f"Indexing took {cost:.0f} s of processor time.")
        with closing(Assistant()) as assistant:
            assistant.prepare()
            print(args.dev.name)
            figures = report.figures(answers(assistant, report.pairs_in(args.dev)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"Peak memory: {peak / (1024**2 if sys.platform == 'darwin' else 1024):.0f} MB")
    short = [name for name, floor in FLOORS.items() if figures[name] < floor]
    for name in short:
        print(f"Under the floor of {FLOORS[name]}: {name}")
    return int(bool(short) and not args.no_model)


if __name__ == "__main__":
    sys.exit(main())
