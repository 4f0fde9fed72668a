"""The sets of requests, and the figures on a set's answers."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from benchmarks.nl2bash import metric
from cliare.assist.knowledge.examples_steps import Steps


@dataclass(frozen=True)
class Answered:
    #: Best first, each with its confidence.
    predictions: Sequence[tuple[Steps, float]]
    right: Steps

    @property
    def confidence(self) -> float:
        return self.predictions[0][1] if self.predictions else 0

    def first_is(self, event: Callable[[Steps, Steps], bool]) -> bool:
        return bool(self.predictions) and event(self.predictions[0][0], self.right)


def pairs_in(path: Path) -> list[tuple[str, str]]:
    records = map(json.loads, path.read_text().splitlines())
    return [(record["request"], record["command"]) for record in records]


def _mean(values: Iterable[float]) -> float:
    return fmean(list(values) or [float("nan")])


def figures(answered: Sequence[Answered]) -> dict[str, float]:
    """A request without an answer counts as wrong."""
    surer = sorted(answered, key=lambda each: -each.confidence)[: len(answered) // 2]
    others = [each for each in answered if not each.right or each.right[0].utility != "find"]
    unweighted = ([(steps, 1) for steps, _ in each.predictions] for each in answered)
    return {
        "first utility": _mean(each.first_is(metric.same_first) for each in answered),
        "not find": _mean(each.first_is(metric.same_first) for each in others),
        "surer half": _mean(each.first_is(metric.same_first) for each in surer),
        "NLC2CMD": _mean(metric.score(each.predictions, each.right) for each in answered),
        "at confidence 1": _mean(map(metric.score, unweighted, (each.right for each in answered))),
        "confidence": _mean(each.confidence for each in answered),
        "close": _mean(each.first_is(metric.is_close) for each in answered),
        "same flags": _mean(each.first_is(tuple.__eq__) for each in answered),
        "answered": _mean(bool(each.predictions) for each in answered),
    }


def summary(answered: Sequence[Answered]) -> str:
    if not any(each.right for each in answered):
        count = sum(bool(each.predictions) for each in answered)
        shown = sum(each.confidence > 0.5 for each in answered)
        return f"{count} of {len(answered)} answered, {shown} with a confidence over 0.5"
    shares = ", ".join(f"{name} {value:.3f}" for name, value in figures(answered).items())
    return f"{len(answered)} requests, {shares}"


def calibration(answered: Sequence[Answered]) -> list[str]:
    """The first answers, in five bands of confidence."""
    lines = []
    for band in range(5):
        inside = [a for a in answered if a.predictions and min(int(a.confidence * 5), 4) == band]
        if inside:
            said = _mean(each.confidence for each in inside)
            close = _mean(each.first_is(metric.is_close) for each in inside)
            start = _mean(each.first_is(metric.same_start) for each in inside)
            shares = f"confidence {said:.2f}, right start {start:.2f}, close {close:.2f}"
            lines.append(f"{len(inside):4} answers: {shares}")
    return lines
