"""The lines that the composer finds for each request, graded, in each way to be set up."""

from __future__ import annotations

import json
import os
import random
import subprocess
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from benchmarks.nl2bash import metric
from benchmarks.nl2bash.report import pairs_in
from benchmarks.requests.cases import HERE, Case, cases_in, spelt
from cliare.assist import State
from cliare.assist.composing.filling import Line
from cliare.assist.composing.model import Model
from cliare.assist.composing.moves import Listener
from cliare.assist.composing.rating import chance_of, rated
from cliare.assist.composing.retrieval import Retriever
from cliare.assist.composing.search import Search, found_for
from cliare.assist.knowledge import examples
from cliare.assist.knowledge.examples_steps import steps_of
from cliare.assist.programs import programs_on_path
from cliare.assist.request import read_request
from cliare.library import store as library

FOLDS = 4
MOST_LINES = 60
#: Kept out of the fit, so that benchmarks.nlc2cmd has tools that it never saw.
HELD_OUT = ("fd", "uv", "ruff", "helm")


@dataclass(frozen=True)
class Setting:
    name: str
    data: Path
    cwd: Path
    cases: list[Case]
    #: Whether its words may be tied to commands. Those of other people's data are not.
    ties: bool = True


@dataclass(frozen=True)
class Graded:
    command: str
    #: 3 is right as a whole, 2 close, 1 the right utility.
    grade: int
    features: dict[str, float]
    labels: tuple[str, ...] = ()
    chance: float = 0
    least: float = 0


@dataclass(frozen=True)
class Pool:
    setting: str
    case: Case
    ties: bool
    cues: list[str]
    lines: list[Graded]
    #: Those that may be offered, best first, with the signs of their chance as features.
    rated: list[Graded]

    @property
    def fold(self) -> int:
        return zlib.crc32(self.case.request.encode()) % FOLDS

    @property
    def reached(self) -> bool:
        return any(line.grade == 3 for line in self.lines)

    def first(self, weights: dict[str, float]) -> Graded | None:
        for line in self.rated:
            if (chance := chance_of(line.features, weights)) >= line.least:
                return replace(line, chance=chance)
        return None

    def after(self, earlier: Pool | None) -> Pool:
        """With the best lines of the round before, so that the fit does not swing back to them."""
        now = {line.command for line in self.lines}
        more = [line for line in (earlier.lines if earlier else ()) if line.command not in now]
        kept = (line for at, line in enumerate(more) if at < 70 or line.grade == 3)
        return replace(self, lines=[*self.lines, *kept])


def grade(case: Case, command: str) -> int:
    steps, wanted = (
        steps_of(command),
        [steps_of(each) for line in case.lines for each in (spelt(line)[0], spelt(line)[-1])],
    )
    if any(metric.same_first(steps, each) for each in wanted) and case.is_met_by(command):
        return 3
    if not any(metric.same_start(steps, each) for each in wanted):
        return 0
    return 1 + any(metric.is_close(steps, each) for each in wanted)


def _graded(case: Case, line: Line) -> Graded:
    features: Counter[str] = Counter()
    for move in line.moves:
        features.update({name: float(value) for name, value in move.features.items() if value})
    labels = tuple(label for move in line.moves for label in move.labels)
    return Graded(line.command, grade(case, line.command), dict(features), labels)


def gathered(setting: Setting, models: list[Model], hinting: bool) -> list[Pool]:
    """Each request is answered by the model that was not fitted on it."""
    os.environ["XDG_DATA_HOME"] = str(setting.data)
    retriever, programs, pools = Retriever(), programs_on_path(State("question", "")), []
    for case in setting.cases:
        pool = Pool(setting.name, case, setting.ties, [], [], [])
        heard = Listener(read_request(case.request, str(setting.cwd)), models[pool.fold])
        found = found_for(heard, retriever, programs, library.names())
        lines = Search(heard, found, programs).lines()
        for answer in rated(lines, heard):
            command = answer.line.command
            pool.rated.append(
                Graded(command, grade(case, command), answer.signs, (), 0, answer.least)
            )
        pool.lines.extend(_graded(case, line) for line in lines[:MOST_LINES])
        if hinting and case.lines and setting.ties and not pool.reached:
            _hint(heard, case)
            found = found_for(heard, retriever, programs, library.names())
            wanted = {line.split()[0] for line in case.lines}
            found.hits = [hit for hit in found.hits if hit.frame.head[0] in wanted]
            pool.lines.extend(_graded(case, x) for x in Search(heard, found, programs).lines()[:20])
        pool.cues.extend(heard.all_cues)
        pools.append(pool)
    return pools


def _hint(heard: Listener, case: Case) -> None:
    """Leads the search to the wanted commands and flags, so that the fit can see them."""
    labels = set()
    for line in case.lines:
        for step in steps_of(spelt(line)[-1])[:1]:
            words = line.split()
            for head in (step.utility, " ".join(words[:2])):
                labels |= {f"${head}", *(f"{head} {flag}" for flag in step.flags)}
                labels |= {f"{head} {a} {b}" for a, b in pairwise(words)}
    for label in labels:
        heard.ties[label] += 7 if label.startswith("$") else 5


def settings(everyday: Path, tools: Path, train: Path, work: Path) -> list[Setting]:
    def data(name: str, shapes: list[Path], *indexes: str) -> Path:
        folder = work / name / "cliare"
        if not folder.exists():
            links = {
                f"indexes/{i}.sqlite": everyday / f"cliare/indexes/{i}.sqlite" for i in indexes
            }
            for link, target in (links | {f"shapes/{s.name}": s for s in shapes}).items():
                (folder / link).parent.mkdir(parents=True, exist_ok=True)
                (folder / link).symlink_to(target.resolve())
        return folder.parent

    scene, empty = work / "scene/work", work / "empty"
    if not scene.exists():
        subprocess.run(["sh", HERE / "scene.sh", scene.parent], check=True)
        empty.mkdir()
    starter = sorted((everyday / "cliare/shapes").iterdir())
    asked = {case.lines[0].split()[0] for case in cases_in(HERE / "tools.txt")}
    more = {scan.name: scan for scan in tools.iterdir() if scan.name in asked - {*HELD_OUT}}
    many = list((more | {scan.name: scan for scan in starter}).values())
    daily, of_tools = cases_in(HERE / "everyday.txt"), cases_in(HERE / "tools.txt")
    idle = cases_in(HERE / "off-topic.txt")
    hybrid, shapes = data("set-up", starter, "tldr", "model"), data("shapes", many)
    found = [
        Setting("set up", hybrid, scene, daily + idle[::2]),
        Setting("no model", data("words", starter, "tldr"), empty, daily[::2] + idle[1::2]),
        Setting("tldr alone", data("tldr", [], "tldr"), scene, daily[1::2]),
        Setting("shapes alone", shapes, scene, of_tools + daily[::3] + idle[::3]),
        Setting("tools and tldr", data("all", many, "tldr", "model"), scene, of_tools[::2]),
    ]
    return found + _of_examples(pairs_in(train), data, empty)


def _loosely(line: str) -> str:
    """The data set is of two minds on whether "files" are regular ones."""
    return line.replace(" -type f", " [-type f]", 1)


def _of_examples(pairs: list[tuple[str, str]], data, cwd: Path) -> list[Setting]:
    """Requests kept out of an index of many examples, and twins of those in a small one."""
    by_command: dict[str, list[str]] = {}
    for request, command in dict.fromkeys(pairs):
        by_command.setdefault(command, []).append(request)
    groups = random.Random(0).sample(sorted(by_command.items()), len(by_command))
    asked = {requests[0] for _, requests in groups[:600]}
    twins = [(line, texts) for line, texts in groups if len(texts) > 1 and "find" not in line][:80]
    plans = {
        "examples": (
            [(text, line) for line, texts in groups[600:] for text in texts if text not in asked],
            [Case(texts[0], (_loosely(line),)) for line, texts in groups[:600]],
            ("tldr",),
        ),
        "few examples": (
            [(texts[0], line) for line, texts in twins[:60]],
            [Case(texts[1], (line,)) for line, texts in twins],
            (),
        ),
    }
    found = []
    for name, (indexed, cases, others) in plans.items():
        os.environ["XDG_DATA_HOME"] = str(folder := data(name, [], *others))
        if not examples.INDEX.exists():
            folder.mkdir(exist_ok=True)
            lines = (json.dumps({"request": text, "command": line}) for text, line in indexed)
            (folder / "pairs.jsonl").write_text("\n".join(lines))
            examples.import_examples(folder / "pairs.jsonl")
        found.append(Setting(name, folder, cwd, cases, ties=False))
    return found
