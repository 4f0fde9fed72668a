"""From an inference to its scorecard and its ledger."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import get_args

from cliare.checks.registry import Verdicts
from cliare.checks.stability import variations
from cliare.infer.inference import Inference
from cliare.model.escape import for_shell
from cliare.model.evidence import Run, StopReason
from cliare.model.score_model import THRESHOLD_MODEL, ScoreModel, Scoring, load_model
from cliare.model.scorecard import (
    CheckCounts,
    Coverage,
    Dimension,
    Ledger,
    Score,
    Scorecard,
    Subscore,
    Totals,
)
from cliare.model.settings import Disposition
from cliare.model.shape import BELIEVED
from cliare.observe.bodies import Result
from cliare.score.confidence import shape_confidence
from cliare.score.doubts import Doubts, weigh_doubts
from cliare.score.judged import Judged
from cliare.score.ledger import build_ledger
from cliare.score.limits import limits
from cliare.score.readiness import capped_by, dimension_score, total_score
from cliare.score.tally import Bound, Tally
from cliare.score.utility.estimate import estimate_utility

_BOUNDS: tuple[Bound, ...] = ("measured", "lower", "upper")


def judge(
    inference: Inference,
    model: ScoreModel,
    stop_reason: StopReason,
    dispositions: tuple[Disposition, ...] = (),
) -> tuple[Scorecard, Ledger]:
    judged = Judged(inference, model.file.scoring, dispositions)
    card = _scorecard(judged, stop_reason)
    if model.sha256 == load_model().sha256 and inference.facts.answered:
        # The two models differ in their scoring alone, so one inference serves both.
        earlier = load_model(THRESHOLD_MODEL)
        then = Judged(inference, earlier.file.scoring, dispositions)
        card = card.model_copy(update={"earlier": _earlier_score(then, earlier, card)})
    return card, build_ledger(judged)


def _scorecard(judged: Judged, stop_reason: StopReason) -> Scorecard:
    inference, scoring = judged.inference, judged.scoring
    # Chance decided some verdicts of a flaky target, and we cannot know which.
    flaky = bool(variations(inference.facts))
    doubts = weigh_doubts(inference)
    unscored = Scorecard(
        target=inference.shape.target,
        model=inference.shape.model,
        score=Score(
            total=None,
            lower=None,
            upper=None,
            maintainer_readiness=None,
            shape_confidence=shape_confidence(inference, scoring, doubts),
        ),
        subscores={},
        checks=(),
        coverage=_coverage(inference, stop_reason, doubts),
        flaky=flaky,
        utility=None if flaky else estimate_utility(inference, scoring.thresholds),
        false_positives=len(judged.struck & judged.findings().keys()),
    )
    card = scored(unscored, judged.verdicts, scoring, len(inference.shape.commands))
    if not inference.facts.answered:
        return card.model_copy(update={"score": unscored.score, "capped_by": ()})
    return card


def scored(card: Scorecard, verdicts: Verdicts, scoring: Scoring, commands: int) -> Scorecard:
    """The scorecard with the totals, subscores and counts of these verdicts."""
    tallies = {check: Tally.of(found) for check, found in verdicts.items()}
    total, lower, upper = _bounded([total_score(tallies, scoring, bound) for bound in _BOUNDS])
    if card.flaky:
        total = lower = upper = None
    bodies, ran = card.coverage.bodies or 0, card.coverage.bodies_run or 0
    if scoring.losses and not bodies and lower is not None:
        lower = 0.0  # we found no command that does any work, so nothing bounds how it behaves
    score = Score(
        total=total,
        lower=lower,
        upper=upper,
        maintainer_readiness=total,
        shape_confidence=card.score.shape_confidence,
        provisional=2 * ran <= bodies,
    )
    checks = tuple(
        CheckCounts(
            id=check,
            passed=tally.passed,
            failed=tally.failed,
            not_applicable=max(commands - tally.decided - tally.unmeasured - tally.withheld, 0),
            false_positives=sum(v.outcome == "not_applicable" for v in verdicts[check].values()),
            unmeasured=tally.unmeasured + tally.withheld,
        )
        for check, tally in tallies.items()
    )
    return card.model_copy(
        update={
            "score": score,
            "subscores": {
                d: _subscore(d, tallies, scoring, card.flaky) for d in get_args(Dimension)
            },
            "checks": checks,
            "capped_by": () if total is None else capped_by(tallies, scoring),
        }
    )


def _earlier_score(judged: Judged, model: ScoreModel, card: Scorecard) -> Totals:
    then = scored(card, judged.verdicts, judged.scoring, len(judged.inference.shape.commands))
    checks = tuple(counts for counts in then.checks if judged.scoring.counts(counts.id))
    return Totals(model=model.info, total=then.score.total, subscores=then.subscores, checks=checks)


def _bounded(scores: list[float | None]) -> tuple[float | None, float | None, float | None]:
    score, lower, upper = (None if value is None else round(value, 1) for value in scores)
    return score, lower, upper


def _subscore(
    dimension: Dimension, tallies: Mapping[str, Tally], scoring: Scoring, flaky: bool
) -> Subscore:
    # An expected utility takes each dimension in full.
    weight = 1.0 if scoring.losses else scoring.dimensions.get(dimension, 0)
    if flaky:
        return Subscore(score=None, lower=None, upper=None, weight=weight, status="unmeasured")
    score, lower, upper = _bounded(
        [dimension_score(dimension, tallies, scoring, b) for b in _BOUNDS]
    )
    return Subscore(
        score=score,
        lower=lower,
        upper=upper,
        weight=weight,
        status="measured"
        if score is not None
        else "not_applicable"
        if lower is None
        else "unmeasured",
    )


def _exercise_line(run: Run) -> str:
    options = [word for name in run.env for word in ("--env", name)]
    options += (word for path in run.plan.only for word in ("--only", " ".join(path)))
    options += ["--context", run.context] if run.context else []
    options += ["--profile", run.plan.profile] if run.plan.profile != "standard" else []
    words = run.target.requested
    options += ["--"] if any(word.startswith("-") for word in words) else []
    return for_shell(["cliare", "scan", "--exercise", *options, *words])


def _coverage(inference: Inference, stop_reason: StopReason, doubts: Doubts) -> Coverage:
    run, shape = inference.facts.run, inference.shape
    commands = [command for command in shape.commands if command.confidence >= BELIEVED]
    flags = [flag for flag in shape.flags if flag.confidence >= BELIEVED]
    coverage = Coverage(
        profile=run.plan.profile,
        probes=len(inference.facts.records),
        stop_reason=stop_reason,
        containment=run.containment,
        commands=len(commands),
        commands_confirmed=sum(command.runtime_state != "unconfirmed" for command in commands),
        flags=len(flags),
        flags_confirmed=sum(flag.runtime_confirmed for flag in flags),
        exercised=run.plan.exercise,
        exercise_with=None if run.plan.exercise else _exercise_line(run),
        limits=tuple(limits(inference, stop_reason, doubts)),
    )
    return with_bodies(coverage, [inference])


def with_bodies(coverage: Coverage, inferences: Sequence[Inference]) -> Coverage:
    """Counts the commands that have a body, and those that ran in any of these scans."""
    leaves = [
        claims
        for inference in inferences
        for claims in inference.commands.values()
        if claims.command.confidence >= BELIEVED and inference.facts.has_body(claims.node)
    ]
    succeeded = (c for c in leaves if any(body.result is Result.RAN for body in c.all_bodies))
    return coverage.model_copy(
        update={
            "bodies": len({claims.node.path for claims in leaves}),
            "bodies_run": len({claims.node.path for claims in leaves if claims.ran}),
            "bodies_succeeded": len({claims.node.path for claims in succeeded}),
        }
    )
