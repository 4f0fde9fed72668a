"""Log-odds arithmetic: a prior, the signals for and against, and the confidence they give."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

from cliare.model.score_model import ClaimKind, ScoreModel


@dataclass(frozen=True, slots=True)
class Signal:
    """One reason to believe or doubt a claim, and the probes that gave it."""

    name: str
    evidence: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Term:
    signal: Signal
    log_odds: float
    #: False when a stronger signal of the same group stands for it.
    counted: bool


@dataclass(frozen=True, slots=True)
class Claim:
    kind: ClaimKind
    #: What is claimed, in words: "flag --json exists".
    statement: str
    prior: float
    terms: tuple[Term, ...]
    confidence: float
    #: The confidence of the command above it or around it, where that is lower than its own sum.
    ceiling: float | None = None

    @property
    def evidence(self) -> tuple[str, ...]:
        ids = {probe_id for term in self.terms for probe_id in term.signal.evidence}
        return tuple(sorted(ids, key=lambda probe_id: (len(probe_id), probe_id)))


def weigh(
    kind: ClaimKind,
    statement: str,
    signals: Iterable[Signal],
    model: ScoreModel,
    ceiling: float = 1.0,
) -> Claim:
    """Sums the signals. One that the model lacks counts for nothing, so old models still load."""
    claim_model = model.file.claims[kind]
    weights = claim_model.signals
    known = [signal for signal in signals if signal.name in weights]
    strongest: dict[str, Signal] = {}
    for signal in known:
        weight = weights[signal.name]
        best = strongest.get(weight.group)
        if best is None or abs(weight.log_odds) > abs(weights[best.name].log_odds):
            strongest[weight.group] = signal
    terms = tuple(
        Term(s, weights[s.name].log_odds, strongest[weights[s.name].group] is s) for s in known
    )
    prior = claim_model.prior
    total = math.log(prior / (1 - prior)) + sum(t.log_odds for t in terms if t.counted)
    own = min(round(1 / (1 + math.exp(-max(-30.0, min(30.0, total)))), 4), 0.9999)
    return Claim(
        kind, statement, prior, terms, min(own, ceiling), ceiling if ceiling < own else None
    )
