"""Fits weights so that the better lines of each pool score highest, and then their chances."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.requests.pools import FOLDS, Pool
from cliare.assist.composing.model import Model

#: How hard a weight is pulled to its prior: a general one, one that names a word or a tool, a tie.
PULL = {"general": 0.6, "particular": 0.6, "tie": 0.6}
#: These keep their priors. The few tools in the data would learn them by name, and no other would.
HELD = ("recurses:True", "offered", "comma")
#: What each grade counts for, in other people's data and in ours. 4 has no flag to spare.
WORTH = {4: (0.2, 0.6), 3: (0.2, 0.6), 2: (0.7, 0.1), 1: (1.2, 0.5)}
#: Each pool counts again, by this much, with only general weights: for tools that are new.
AS_IF_NEW = 0.15
#: The same where shapes are all there is to go by, as for a tool that nobody has written about.
AS_IF_OBSCURE = 1.0
NEGLIGIBLE = 0.05


def _matrix(rows: Iterable[Iterable[tuple[int, float]]], width: int) -> csr_matrix:
    columns, values, ends = [], [], [0]
    for row in rows:
        for column, value in row:
            columns.append(column)
            values.append(value)
        ends.append(len(columns))
    return csr_matrix((values, columns, ends), (len(ends) - 1, width), np.float32)


class _Problem:
    def __init__(self, pools: list[Pool], priors: dict[str, float]) -> None:
        self.pools = pools = [pool for pool in pools if any(line.grade for line in pool.lines)]
        lines = [line for pool in pools for line in pool.lines]
        own = (name for pool in pools if pool.ties for x in pool.lines for name in x.features)
        general = (name for line in lines for name in line.features if not _has_words(name))
        self.names = sorted({*own, *general, *priors})
        column = {name: at for at, name in enumerate(self.names)}
        rows = (((column[n], v) for n, v in x.features.items() if n in column) for x in lines)
        self.features = _matrix(rows, len(column))
        self.general = np.array(["=" not in name for name in self.names])
        self.prior = np.array([priors.get(name, 0) for name in self.names])
        self.sizes = np.array([len(pool.lines) for pool in pools])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.grades = np.array([grade for pool in pools for grade in _grades(pool)])
        self.kinds = np.array([pool.ties for pool in pools], int)
        self._tie(pools)

    def _tie(self, pools: list[Pool]) -> None:
        """A word may be tied to what a best line for it has, and against what a rival often has."""
        seen: dict[tuple[str, str], set[int]] = defaultdict(set)
        rivals: Counter[tuple[str, str]] = Counter()
        for pool in (pool for pool in pools if pool.ties):
            top = max(line.grade for line in pool.lines)
            best = (x.labels if top == 3 else x.labels[:1] for x in pool.lines if x.grade == top)
            for label in {label for labels in best for label in labels}:
                for cue in pool.cues:
                    seen[cue, label].add(pool.fold)
            wrong = {label for x in pool.lines[:12] if x.grade < top for label in x.labels}
            rivals.update((cue, label) for label in wrong for cue in pool.cues)
        self.ties = sorted({*seen, *(pair for pair, count in rivals.items() if count >= 4)})
        self.seen, column = seen, {pair: at for at, pair in enumerate(self.ties)}
        # The ties of a label are summed once for each request, not once for each line.
        slots: dict[tuple[int, str], int] = {}
        rows = [
            [(slots.setdefault((at, label), len(slots)), 1.0) for label in line.labels]
            for at, pool in enumerate(pools)
            for line in pool.lines
        ]
        self.labels = _matrix(rows, len(slots))
        pairs = (((cue, label) for cue in pools[at].cues) for at, label in slots)
        self.cues = _matrix(
            (((column[p], 1) for p in ps if p in column) for ps in pairs), len(column)
        )

    def _loss(self, scores: np.ndarray, counts: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, self.starts), self.sizes))
        odds += 1e-30
        total = np.add.reduceat(odds, self.starts)
        loss, slope = 0.0, np.zeros(len(scores))
        for least, worth in WORTH.items():
            good = odds * (self.grades >= least)
            mass = np.add.reduceat(good, self.starts)
            weight, mass = (
                np.array(worth)[self.kinds] * counts * (mass > 0),
                np.where(mass > 0, mass, 1),
            )
            loss += float(weight @ np.log(total / mass))
            shares = odds / np.repeat(total, self.sizes) - good / np.repeat(mass, self.sizes)
            slope += np.repeat(weight, self.sizes) * shares
        return loss, slope

    def solved(self, left_out: int | None, chance: dict[str, float]) -> Model:
        counts = np.array([float(pool.fold != left_out) for pool in self.pools])
        mine = np.repeat([pool.ties for pool in self.pools], self.sizes)
        obscure = [pool.setting == "shapes alone" for pool in self.pools]
        as_if_new, size = np.where(obscure, AS_IF_OBSCURE, AS_IF_NEW), len(self.names)
        pull = np.where(self.general, PULL["general"], PULL["particular"])
        pull = np.where(np.isin(self.names, HELD), 30, pull)
        pull = np.concatenate([pull, np.full(len(self.ties), PULL["tie"])])
        prior = np.concatenate([self.prior, np.zeros(len(self.ties))])

        def objective(all_weights: np.ndarray) -> tuple[float, np.ndarray]:
            weights, ties = np.split(all_weights.astype(np.float32), [size])
            plain = self.features @ (weights * self.general)
            whole = self.features @ weights + self.labels @ (self.cues @ ties)
            loss, slope = self._loss(whole.astype(float), counts)
            new_loss, new_slope = self._loss(plain.astype(float), counts * as_if_new)
            slope, new_slope = slope.astype(np.float32), new_slope.astype(np.float32)
            of_weights = self.features.T @ slope + self.general * (self.features.T @ new_slope)
            of_ties = self.cues.T @ (self.labels.T @ (slope * mine))
            away = all_weights - prior
            gradient = np.concatenate([of_weights, of_ties]) + pull * away
            return loss + new_loss + pull @ away**2 / 2, gradient

        # On this scale a step suits the many rare weights as well as the few common ones.
        uses = np.concatenate([self.features.getnnz(axis=0), 10 * self.cues.getnnz(axis=0)])
        scale = 1 / np.sqrt(1 + uses / 300)

        def scaled(steps: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = objective(prior + steps * scale)
            return loss, gradient * scale

        options = {"maxiter": 70, "maxcor": 6}
        steps = minimize(scaled, 0 * prior, jac=True, method="L-BFGS-B", options=options).x
        found = (prior + steps * scale).round(2).tolist()
        weights = {n: w for n, w in zip(self.names, found, strict=False) if abs(w) >= NEGLIGIBLE}
        ties: dict[str, dict[str, float]] = defaultdict(dict)
        for pair, weight in zip(self.ties, found[size:], strict=True):
            if abs(weight) >= NEGLIGIBLE and (
                weight < 0 or self.seen.get(pair, set()) - {left_out}
            ):
                ties[pair[0]][pair[1]] = weight
        return Model(weights, dict(ties), chance)


def _grades(pool: Pool) -> list[int]:
    flags = [line.features.get("flag", 0) for line in pool.lines]
    fewest: dict[str, float] = {}
    for line, count in zip(pool.lines, flags, strict=True):
        if line.grade == 3:
            fewest[line.labels[0]] = min(count, fewest.get(line.labels[0], count))
    return [
        line.grade + (line.grade == 3 and count == fewest[line.labels[0]])
        for line, count in zip(pool.lines, flags, strict=True)
    ]


def _has_words(name: str) -> bool:
    return "=" in name or "@@" in name or name.startswith(("plain_after", "plain_before"))


def models(pools: list[Pool], priors: dict[str, float], chance: dict[str, float]) -> list[Model]:
    """One without each fold, and last one with all."""
    problem = _Problem(pools, priors)
    return [problem.solved(fold, chance) for fold in (*range(FOLDS), None)]


def calibration(pools: list[Pool]) -> dict[str, float]:
    """From lines that were found by weights which had not been fitted on their requests."""
    lines = [(line, 1 if at == 0 else 0.3) for p in pools for at, line in enumerate(p.rated[:3])]
    vectors = DictVectorizer(sparse=False)
    rows = vectors.fit_transform([{n: float(v) for n, v in x.features.items()} for x, _ in lines])
    model = LogisticRegression(C=0.3, fit_intercept=False, max_iter=500)
    model.fit(rows, [line.grade == 3 for line, _ in lines], [weight for _, weight in lines])
    return dict(zip(vectors.feature_names_, model.coef_[0].round(2).tolist(), strict=True))
