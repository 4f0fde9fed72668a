"""Predicts a request's utilities and flags, by linear models fitted on the user's examples.

A label is `^find` for the first utility, `+find` for any, and `find -name` for a flag given its
utility.
"""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log, sqrt

import numpy as np
from numpy.typing import NDArray

from cliare.assist.knowledge.examples_steps import Steps

Floats = NDArray[np.float32]
#: The feature that every request has.
BIAS = ""
#: A label is fitted if it has this many examples on each side.
FEWEST = 3
MOST_LABELS = 2000
_WEIGHT = np.dtype([("label", "<u2"), ("weight", "<f2")])
_NEGLIGIBLE = 0.05
#: By Platt scaling, on held-out parts of the NL2Bash training file.
_ODDS_OF_MARGIN = 5.5


def labels_of(steps: Steps) -> list[str]:
    flags = (f"{step.utility} {flag}" for step in steps for flag in sorted(step.flags))
    present = (f"+{step.utility}" for step in steps)
    return list(dict.fromkeys([f"^{steps[0].utility}", *present, *flags]))


def fitted(
    requests: Sequence[Sequence[str]], answers: Sequence[Steps]
) -> tuple[list[str], Iterator[tuple[str, bytes]]]:
    """The labels, and each feature with its packed weights."""
    from scipy.sparse import csr_matrix, vstack
    from sklearn.feature_extraction.text import CountVectorizer

    having = defaultdict(list)
    for row, steps in enumerate(answers):
        for label in labels_of(steps):
            having[label].append(row)
    common = sorted(having, key=lambda label: -len(having[label]))[:MOST_LABELS]
    labels = [label for label in common if len(having[label]) >= FEWEST]
    if not labels:
        return [], iter(())
    # BIAS sorts first, so it is column 0, which is left empty for the intercept.
    counter = CountVectorizer(analyzer=lambda features: [BIAS, *features], min_df=2)
    scales = np.array([[_scale(features)] for features in requests])
    matrix = counter.fit_transform(requests).multiply(scales).tocsr()
    matrix.data[matrix.indices == 0] = 0
    everything, rows = np.arange(len(answers)), []
    for label in labels:
        among = np.array(having.get(f"+{label.rpartition(' ')[0]}", everything))
        wanted = np.isin(among, having[label])
        if (others := int((~wanted).sum())) < FEWEST:
            weights, bias = np.zeros(matrix.shape[1]), log((wanted.sum() + 1) / (others + 1))
        else:
            weights, bias = _log_odds(matrix[among], wanted, exclusive=label[0] == "^")
        weights[abs(weights) < _NEGLIGIBLE] = 0
        weights[0] = bias
        rows.append(csr_matrix(weights))
    by_feature = vstack(rows).T.tocsr()
    names = counter.get_feature_names_out()
    return labels, (
        (name, np.array(list(zip(row.indices, row.data, strict=True)), _WEIGHT).tobytes())
        for name, row in zip(names, by_feature, strict=True)
    )


def _log_odds(matrix: object, wanted: NDArray[np.bool_], exclusive: bool) -> tuple[Floats, float]:
    """Among labels that exclude each other, margins rank the rare ones better than likelihoods."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    shared = {"dual": True, "tol": 0.1, "random_state": 0}
    if exclusive:
        model, scale = LinearSVC(C=3, **shared), _ODDS_OF_MARGIN
    else:
        model, scale = LogisticRegression(C=30, solver="liblinear", **shared), 1
    with warnings.catch_warnings(action="ignore"):
        model.fit(matrix, wanted)
    return model.coef_[0] * scale, model.intercept_[0] * scale


def _scale(features: Sequence[str]) -> float:
    return 1 / sqrt(max(len(features), 1))


def logits(count: int, features: Sequence[str], stored: Sequence[tuple[str, bytes]]) -> Floats:
    """For each of `count` labels, from the stored weights of these features and of `BIAS`."""
    total = np.zeros(count, np.float32)
    for name, packed in stored:
        weights = np.frombuffer(packed, _WEIGHT)
        total[weights["label"]] += weights["weight"] * (1 if name == BIAS else _scale(features))
    return total.clip(-12, 12)
