"""Fits nlc2cmd's weights and its confidence to the development requests. Nothing is run."""

from __future__ import annotations

import argparse
import json
import random
import shlex
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer

from cliare.assist.skills.nlc2cmd import ranking
from cliare.assist.skills.nlc2cmd.argv import argv_of
from cliare.assist.skills.nlc2cmd.english import english
from cliare.assist.skills.nlc2cmd.readings import readings
from cliare.assist.skills.nlc2cmd.tokens import Request
from cliare.assist.skills.nlc2cmd.tools import Tool
from cliare.grammar.parse import parse_call
from cliare.surface.catalog import Catalog

HERE = Path(__file__).parent
HELD_OUT = ("fd", "ls", "uv", "ruff", "helm")
FOLDERS = ".git lib tests logs build dist"
FILES = """main.c util.c README.md setup.py server.log people.csv names.txt todo.txt config.yaml
    release.tar.gz photos.tar old.tar.xz requirements.txt requirements-dev.txt reqs.txt fix.patch
    dump.sql.gz demo-1.0-py3-none-any.whl"""
#: How hard a weight is pulled back to its prior.
PULL = 0.4
#: What changes no result that a request asks for.
_IDLE = {"--list", "--recursive", "--extended-regexp"}
FOLDS = 5
#: Signs that can only raise the chance, and those that may go either way. The rest lower it.
RAISING = {"share", "tool_share", "score", "covered", "tool_named", "exists", "by_phrase"}
FREE = {"bias", "name_said", "name_first", "whole_tool", "length", "flags", "plain_values"}
Features = dict[str, float]
Pool = list[tuple[Features, bool]]


@dataclass
class Example:
    text: str
    commands: list[list[str]]
    tools: list[Tool]
    cwd: str

    def request(self) -> Request:
        return Request(self.text, self.cwd, {name for tool in self.tools for name in tool.names})

    def accepts(self, argv: Sequence[str]) -> bool:
        return any(self._meaning(argv) == self._meaning(other) for other in self.commands)

    def _meaning(self, argv: Sequence[str]) -> object:
        tool = next((tool for tool in self.tools if argv and tool.name == argv[0]), None)
        if tool is None:
            return argv
        call = parse_call(tool.catalog, argv[1:])
        flags = {(g.flag.name if g.flag else g.spelling, g.value) for g in call.flags}
        operands, name = [argv[1 + at] for at in call.operands], tool.name
        if name in ("grep", "rg"):
            name = name if {"rg", "ripgrep", "rg:", "grep"} & {*self.text.split()} else "grep"
            operands = [word for word in operands if word != "."]
            flags = {_as_glob(flag, value) for flag, value in flags}
        if name != "tar":
            flags = {pair for pair in flags if pair[0] not in _IDLE or name == "cp"}
        return name, call.command.path, flags, operands


def _as_glob(flag: str, value: str | None) -> tuple[str, str | None]:
    if flag in ("--include", "--exclude", "--exclude-dir"):
        return "--glob", f"{'!' * (flag != '--include')}{value}"
    return ("--glob", f"*.{value}") if flag == "--type" else (flag, value)


def priors() -> Features:
    found = tomllib.loads((HERE / "priors.toml").read_text())
    for token, worth in found.pop("kinds").items():
        for slot in (*english().kinds, "any", "pin"):
            found[f"{token}>{slot}"] = worth.get(slot, worth["rest"])
    return found


def development(tools: list[Tool], cwd: str, empty: str) -> Iterator[Example]:
    """Each with some of the other tools learned, and a few asked where their files are not."""
    for line in (HERE / "development.txt").read_text().splitlines():
        if not line.startswith("#"):
            text, _, commands = line.partition(" :: ")
            argvs, dice = [shlex.split(c) for c in commands.split(" || ")], random.Random(text)
            kept = [tool for tool in tools if tool.name == argvs[0][0] or dice.random() < 0.6]
            if any(tool.name == argvs[0][0] for tool in kept):
                yield Example(text, argvs, kept, empty if dice.random() < 0.12 else cwd)


def others(path: Path, tools: list[Tool], empty: str, part: slice) -> Iterator[Example]:
    """General requests, each with a `request` and a `command`, of which few suit these tools."""
    for line in path.read_text().splitlines()[part]:
        row = json.loads(line)
        dice = random.Random(line)
        try:
            argv = shlex.split(row["command"])
        except ValueError:
            continue
        if len(row["request"].split()) <= 40:
            yield Example(row["request"], [argv], [t for t in tools if dice.random() < 0.5], empty)


def pools_of(examples: list[Example]) -> list[Pool]:
    """The readings that a wide search finds, by the priors and then by weights fitted to those."""
    weights = priors()
    found: list[dict[object, tuple[Features, bool]]] = [{} for _ in examples]
    for _ in range(2):
        for example, pool in zip(examples, found, strict=True):
            wide = readings(example.request(), example.tools, weights, width=2)
            wanted = {tuple(argv[:2]) for argv in example.commands}
            for rank, reading in enumerate(wide[:150]):
                argv = argv_of(reading)
                right = example.accepts(argv)
                if right or rank < 40 or argv[:2] in wanted:
                    features = {k: float(v) for k, v in reading.features.items() if v}
                    pool[argv, reading.form, *features] = features, right
        pools = [[*pool.values()] for pool in found]
        weights = _most_likely(pools)
    return pools


def _most_likely(pools: list[Pool]) -> Features:
    """The weights that make the right readings most likely."""
    pools, prior = [pool for pool in pools if any(right for _, right in pool)], priors()
    vectors = DictVectorizer()
    rows = vectors.fit_transform([features for pool in pools for features, _ in pool])
    right = np.array([mark for pool in pools for _, mark in pool])
    group = np.repeat(np.arange(len(pools)), [len(pool) for pool in pools])
    start = np.array([prior.get(name, 0.0) for name in vectors.feature_names_], dtype=float)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(rows @ weights)
        total, good = np.bincount(group, odds), np.bincount(group, odds * right)
        slope = rows.T @ (odds / total[group] - odds * right / good[group])
        away = weights - start
        return np.log(total / good).sum() + PULL * away @ away, slope + 2 * PULL * away

    fitted = minimize(loss, start, jac=True, method="L-BFGS-B").x
    return prior | dict(zip(vectors.feature_names_, map(float, fitted), strict=True))


def firsts(examples: Sequence[Example]) -> list[tuple[Example, ranking.Answer, bool]]:
    found = ((e, ranking.answers(e.request(), e.tools)) for e in examples)
    return [(e, answers[0], e.accepts(answers[0].argv)) for e, answers in found if answers]


def report(title: str, marks: list[tuple[Example, ranking.Answer, bool]], failures: bool) -> None:
    shown = [right for _, answer, right in marks if answer.chance > 0.5]
    right = sum(right for *_, right in marks)
    print(f"{title}: {right} of {len(marks)} right; above 0.5, {sum(shown)} of {len(shown)}.")
    for example, answer, mark in marks if failures else ():
        if not mark and (title == "Development" or answer.chance > 0.5):
            print(f"  {example.text}  ->  {shlex.join(answer.argv)}  ({answer.chance:.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.nlc2cmd.fit", description=__doc__)
    parser.add_argument("scans", type=Path, nargs="+", help="folders with a scan of each tool")
    parser.add_argument("--others", type=Path, help="JSON Lines of general requests")
    parser.add_argument("--write", action="store_true", help="fit, and replace the weights")
    parser.add_argument("--failures", action="store_true", help="print the wrong answers")
    args = parser.parse_args()
    if args.write and not args.others:
        parser.error("--write needs --others")
    scans = sorted(scan for folder in args.scans for scan in folder.iterdir())
    tools = [Tool(s.name, Catalog.load(s)) for s in scans if s.name not in HELD_OUT]
    with tempfile.TemporaryDirectory() as cwd, tempfile.TemporaryDirectory() as empty:
        for name in FOLDERS.split():
            Path(cwd, name).mkdir()
        for name in FILES.split():
            Path(cwd, name).touch()
        examples = list(development(tools, cwd, empty))
        if args.write:
            _write(examples, list(others(args.others, tools, empty, slice(0, 1600, 2))))
        report("Development", firsts(examples), args.failures)
        if args.others:
            unseen = list(others(args.others, tools, empty, slice(1, 1000, 2)))
            report("Others, not fitted to", firsts(unseen), args.failures)


def _chance(marks: list[tuple[Example, ranking.Answer, bool]]) -> Features:
    """A logistic regression in which no sign of trouble can count in an answer's favour."""
    names = list(marks[0][1].signs)
    rows = np.array([[answer.signs[name] for name in names] for _, answer, _ in marks], dtype=float)
    right = np.array([mark for *_, mark in marks])

    def loss(weights: np.ndarray) -> float:
        logits = rows @ weights
        return (np.logaddexp(0, logits) - right * logits).sum() + weights @ weights / 4

    bounds = [(0 if n in RAISING else None, None if n in RAISING | FREE else 0) for n in names]
    fitted = minimize(loss, np.zeros(len(names)), bounds=bounds).x
    return dict(zip(names, map(float, fitted), strict=True))


def _write(examples: list[Example], general: list[Example]) -> None:
    weights = ranking.weights()
    pools, unseen = pools_of(examples), []
    # The chance is fitted to answers from weights that did not see the request.
    for fold in range(FOLDS):
        weights["reading"] = _most_likely([p for n, p in enumerate(pools) if n % FOLDS != fold])
        unseen += firsts(examples[fold::FOLDS])
    weights["reading"] = _most_likely(pools)
    # A request whose tool was never learned must not draw a confident answer from another.
    orphans = [
        Example(e.text, e.commands, [t for t in e.tools if t.name != e.commands[0][0]], e.cwd)
        for e in examples[::3]
        if e.commands[0][0] not in ("grep", "rg")
    ]
    weights["chance"] = _chance(unseen + firsts([*orphans, *general]))
    print(f"Cross-validated: {sum(right for *_, right in unseen)} of {len(examples)} right.")
    lines = ["# Written by `python -m benchmarks.nlc2cmd.fit --write`."]
    for table, values in weights.items():
        lines += ["", f"[{table}]"]
        lines += [f'"{name}" = {values[name]:.2f}' for name in sorted(values)]
    ranking.WEIGHTS.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
