"""The fitted numbers that rate a line. They hold no command: they only choose among those found."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights.json")
Features = dict[str, float]


@dataclass(frozen=True)
class Model:
    #: A line's score is the sum of its features, each times its weight.
    weights: Features
    #: What a word of the request adds to the score of a line with a command or a flag.
    ties: dict[str, Features]
    #: A logistic regression for the chance that a line is right.
    chance: Features

    def score(self, features: Mapping[str, float]) -> float:
        return dot(features, self.weights)

    def ties_of(self, cues: Iterable[str]) -> Features:
        total: Features = defaultdict(float)
        for cue in cues:
            for label, weight in self.ties.get(cue, {}).items():
                total[label] += weight
        return total


def dot(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum([weights.get(name, 0) * value for name, value in features.items() if value])


@cache
def fitted() -> Model:
    """`python -m benchmarks.requests.fit` writes the file."""
    return Model(**json.loads(WEIGHTS.read_text(encoding="utf-8")))
