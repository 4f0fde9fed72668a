"""Compares a shape with the truth, one finding at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Literal, get_args

from cliare.accuracy.forecasts import Forecast, brier, calibration_error
from cliare.accuracy.oracle import HELP_FLAGS, Oracle, operand_range, prefixes
from cliare.model.evidence import CommandPath
from cliare.model.shape import BELIEVED, Command, Flag, OutputContract, Shape
from cliare.model.truth import TrueCommand, TruthFile

Metric = Literal[
    "cmd_p",
    "cmd_r",
    "flag_p",
    "flag_r",
    "inherit",
    "arity",
    "links",
    "operands",
    "precond",
    "output",
]
METRICS: tuple[Metric, ...] = get_args(Metric)


@dataclass(frozen=True, slots=True)
class Finding:
    metric: Metric
    #: The command's words, then the flag or output mode if there is one.
    subject: tuple[str, ...]
    expected: str
    found: str

    @property
    def right(self) -> bool:
        return self.expected == self.found

    def __str__(self) -> str:
        subject = " ".join(self.subject) or "(root)"
        return f"{self.metric}: {subject}: expected {self.expected}, found {self.found}"


@dataclass(frozen=True)
class Grade:
    findings: tuple[Finding, ...]
    #: One for each command and flag of the shape that the truth can judge, believed or not.
    forecasts: tuple[Forecast, ...]

    @property
    def misses(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.right]

    @property
    def counts(self) -> dict[Metric, tuple[int, int]]:
        """Right and graded, for each metric that had anything to grade."""
        marks = {m: [f.right for f in self.findings if f.metric == m] for m in METRICS}
        return {metric: (sum(rights), len(rights)) for metric, rights in marks.items() if rights}


def figures(grades: Sequence[Grade]) -> dict[str, float]:
    """Each metric's mean over the targets, then `brier` and `ece` over all their claims."""
    counts = [grade.counts for grade in grades]
    result: dict[str, float] = {}
    for metric in METRICS:
        if rates := [c[metric][0] / c[metric][1] for c in counts if metric in c]:
            result[metric] = mean(rates)
    if pooled := [forecast for grade in grades for forecast in grade.forecasts]:
        result.update(brier=brier(pooled), ece=calibration_error(pooled))
    return result


def grade_shape(shape: Shape | None, truth: TruthFile) -> Grade:
    """None stands for a scan that failed, and so found nothing."""
    oracle = Oracle(truth)
    claimed = _Claimed(oracle)
    if shape is not None:
        claimed.add_commands(shape.commands)
        claimed.add_flags(shape.flags)
        claimed.add_outputs(shape.output_contracts)
    recall = [
        finding
        for expected in oracle.expected()
        for compare in (_command_findings, _flag_findings, _output_findings)
        for finding in compare(expected, claimed)
    ]
    ordered = sorted(claimed.precision + recall, key=lambda f: METRICS.index(f.metric))
    return Grade(tuple(ordered), tuple(claimed.forecasts))


class _Claimed:
    """What a shape asserts, under the truth's names, and whether it was right to."""

    def __init__(self, oracle: Oracle) -> None:
        self.oracle = oracle
        self.commands: dict[CommandPath, Command] = {}
        self.flags: dict[CommandPath, list[Flag]] = {}
        self.parsed: dict[tuple[CommandPath, str], bool] = {}
        self.precision: list[Finding] = []
        self.forecasts: list[Forecast] = []

    def add_commands(self, commands: Sequence[Command]) -> None:
        for command in commands:
            path = self.oracle.resolve(command.path)
            true = path in self.oracle.commands
            if path:
                self.forecasts.append(Forecast(command.confidence, true))
            if command.confidence >= BELIEVED and path not in self.commands:
                self.commands[path] = command
                if path:
                    self.precision.append(Finding("cmd_p", path, _one(true), _one(True)))

    def add_flags(self, flags: Sequence[Flag]) -> None:
        for flag in flags:
            path = self.oracle.resolve(flag.command_path)
            true = self.oracle.has_flag(path, flag)
            if true is None:
                continue
            self.forecasts.append(Forecast(flag.confidence, true))
            if flag.confidence >= BELIEVED:
                self.flags.setdefault(path, []).append(flag)
                found = "a global one" if flag.is_global else "one"
                expected = found if true else "none"
                self.precision.append(Finding("flag_p", (*path, flag.name), expected, found))

    def add_outputs(self, contracts: Sequence[OutputContract]) -> None:
        for contract in contracts:
            key = (self.oracle.resolve(contract.command_path), contract.mode)
            self.parsed[key] = self.parsed.get(key, False) or contract.parse_success

    def flags_at(self, path: CommandPath) -> dict[str, Flag]:
        """By spelling. The nearest claim wins."""
        return {
            spelling: flag
            for owner in prefixes(path)
            for flag in self.flags.get(owner, ())
            if flag.is_global or owner == path
            for spelling in flag.spellings
        }


def _one(present: bool) -> str:
    return "one" if present else "none"


def _command_findings(expected: TrueCommand, claimed: _Claimed) -> Iterator[Finding]:
    path = expected.path
    command = claimed.commands.get(path)
    if path:
        yield Finding("cmd_r", path, _one(True), _one(command is not None))
    if (operands := claimed.oracle.operands(path)) is not None:
        found = str(operand_range(command.positionals)) if command else "no command"
        yield Finding("operands", path, str(operands), found)
    if expected.preconditions is not None:
        found = _kinds(command.preconditions) if command else "no command"
        yield Finding("precond", path, _kinds(expected.preconditions), found)


def _kinds(preconditions: Sequence[str]) -> str:
    return " and ".join(sorted(set(preconditions))) or "none"


def _flag_findings(expected: TrueCommand, claimed: _Claimed) -> Iterator[Finding]:
    offered = claimed.flags_at(expected.path)
    for flag in expected.flags or ():
        if flag.hidden or flag.name in HELP_FLAGS:
            continue
        subject = (*expected.path, flag.name)
        matches = [offered[spelling] for spelling in flag.spellings if spelling in offered]
        metric: Metric = "inherit" if flag.inherited else "flag_r"
        yield Finding(metric, subject, _one(True), _one(bool(matches)))
        if matches and flag.value_kind and not flag.inherited:
            yield Finding("arity", subject, flag.value_kind, matches[0].value_kind)
        if matches and flag.short not in (None, flag.name) and not flag.inherited:
            linked = {flag.name, flag.short} <= set(matches[0].spellings)
            yield Finding("links", subject, "one claim", "one claim" if linked else "two")


def _output_findings(expected: TrueCommand, claimed: _Claimed) -> Iterator[Finding]:
    words = {True: "output that parses", False: "output that does not parse", None: "no such mode"}
    for output in expected.output_contracts or ():
        found = words[claimed.parsed.get((expected.path, output.mode))]
        yield Finding("output", (*expected.path, output.mode), words[output.parseable], found)
