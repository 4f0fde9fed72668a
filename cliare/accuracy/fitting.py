"""Fits the weights of a score model. Priors and scoring stay as they are.

- The prior is a fixed offset. Every candidate has some signal, so the truth cannot tell the prior
  from the weights.
- Only the strongest signal of each group is a feature, since inference adds only those.
- Each weight is shrunk towards its value in the base model. A signal that was never wrong would
  otherwise grow without bound.
- A weight keeps its sign, so that evidence for a claim never counts against it.
- A target's weight is capped, or one huge CLI would decide everything. A signal that few targets
  show is not fitted, since it says more about them than about itself.
- Claims under a command that does not exist are scored but not fitted, because the command's
  confidence already caps theirs.
- No support may outweigh a refutation, since the running parser decides.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from cliare.accuracy.examples import Sample, Signals
from cliare.accuracy.regression import Row, corrections
from cliare.infer.claims import Claim, Signal, weigh
from cliare.model.score_model import ClaimKind, ClaimModel, ScoreModel

#: No target weighs more than this many claims of one kind.
TARGET_WEIGHT = 300
#: A signal is fitted once it counts in this many claims, of this many targets.
FEWEST_CLAIMS, FEWEST_TARGETS = 10, 2
#: The signals by which the running program says no.
REFUTATIONS = frozenset(
    {"rejected_like_nonsense", "taken_for_operand", "parser_rejected", "output_did_not_parse"}
)
_REFUTED_LOG_ODDS = -1.0
_SMALLEST_WEIGHT = 0.1
_MOST_ROUNDS = 5

#: How often a target had each set of signals with each outcome.
_Tally = Counter[tuple[Signals, bool]]


def weigh_names(kind: ClaimKind, names: Signals, model: ScoreModel) -> Claim:
    return weigh(kind, "", [Signal(name, ()) for name in names], model)


def fit(samples: Sequence[Sample], base: ScoreModel) -> ScoreModel:
    """The result has no hash, since it is no file yet."""
    claims = {kind: _fit_kind(kind, samples, base) for kind in base.file.claims}
    return _with_claims(base, claims)


def _with_claims(model: ScoreModel, claims: Mapping[ClaimKind, ClaimModel]) -> ScoreModel:
    return ScoreModel(model.file.model_copy(update={"claims": {**model.file.claims, **claims}}), "")


def _fit_kind(kind: ClaimKind, samples: Sequence[Sample], base: ScoreModel) -> ClaimModel:
    """Which signal of a group counts depends on the weights, so fit until that is settled."""
    tallies: list[_Tally] = [
        Counter((e.signals, e.true) for e in sample.examples if e.kind == kind and e.reachable)
        for sample in samples
    ]
    patterns = {names for tally in tallies for names, _ in tally}
    start = current = base.file.claims[kind]
    previous = None
    for _ in range(_MOST_ROUNDS):
        model = _with_claims(base, {kind: current})
        counted = {
            names: tuple(t.signal.name for t in weigh_names(kind, names, model).terms if t.counted)
            for names in patterns
        }
        if counted == previous:
            break
        previous = counted
        fitted = _solve(start, [_only_counted(tally, counted) for tally in tallies])
        current = _keep_refutations_decisive(_with_weights(start, fitted))
    return current


def _only_counted(tally: _Tally, counted: Mapping[Signals, Signals]) -> _Tally:
    result: _Tally = Counter()
    for (names, true), count in tally.items():
        result[tuple(sorted(counted[names])), true] += count
    return result


def _supported(tallies: Sequence[_Tally]) -> list[str]:
    claims: Counter[str] = Counter()
    targets: Counter[str] = Counter()
    for tally in tallies:
        targets.update({name for names, _ in tally for name in names})
        for (names, _), count in tally.items():
            claims.update(dict.fromkeys(names, count))
    return sorted(n for n in claims if claims[n] >= FEWEST_CLAIMS and targets[n] >= FEWEST_TARGETS)


def _solve(start: ClaimModel, tallies: Sequence[_Tally]) -> dict[str, float]:
    """A weight that would change sign is held just short of zero, and the rest are fitted again."""
    mass: dict[tuple[Signals, bool], float] = defaultdict(float)
    for tally in filter(None, tallies):
        share = min(1.0, TARGET_WEIGHT / tally.total())
        for key, count in tally.items():
            mass[key] += count * share
    weights = {name: weight.log_odds for name, weight in start.signals.items()}
    supported = free = _supported(tallies)
    while free:
        rows = [
            Row(_logit(start.prior) + sum(weights[n] for n in names), frozenset(names), true, size)
            for (names, true), size in sorted(mass.items())
        ]
        moved = {name: weights[name] + step for name, step in corrections(rows, free).items()}
        crossed = [n for n in free if moved[n] * math.copysign(1, weights[n]) < _SMALLEST_WEIGHT]
        if not crossed:
            weights.update(moved)
            break
        weights.update({name: math.copysign(_SMALLEST_WEIGHT, weights[name]) for name in crossed})
        free = [name for name in free if name not in crossed]
    return {name: round(weights[name], 2) for name in supported}


def _with_weights(start: ClaimModel, fitted: Mapping[str, float]) -> ClaimModel:
    signals = {
        name: old.model_copy(
            update={"log_odds": fitted.get(name, old.log_odds), "fitted": name in fitted}
        )
        for name, old in start.signals.items()
    }
    return start.model_copy(update={"signals": signals})


def _keep_refutations_decisive(model: ClaimModel) -> ClaimModel:
    """A refutation must be the strongest of its group, and outweigh the best of all the others."""
    best: dict[str, float] = defaultdict(float)
    for name, weight in model.signals.items():
        # Only the root has this signal, and nothing refutes the root.
        if name != "is_target":
            best[weight.group] = max(best[weight.group], weight.log_odds)
    signals = dict(model.signals)
    for name in REFUTATIONS & signals.keys():
        own = signals[name]
        support = _logit(model.prior) + sum(v for group, v in best.items() if group != own.group)
        limit = min(_REFUTED_LOG_ODDS - support, -best[own.group] - _SMALLEST_WEIGHT)
        signals[name] = own.model_copy(update={"log_odds": min(own.log_odds, round(limit, 2))})
    return model.model_copy(update={"signals": signals})


def _logit(probability: float) -> float:
    return math.log(probability / (1 - probability))
