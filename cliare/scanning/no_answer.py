"""Says why a target gave nothing to measure, and what to try next."""

from __future__ import annotations

from pathlib import Path

from cliare.model.errors import CannotMeasureError
from cliare.model.escape import for_shell
from cliare.model.evidence import Record
from cliare.model.observation import (
    OUTPUT_LIMIT,
    Effect,
    EffectKind,
    Flooded,
    NotStarted,
    Signalled,
    TimedOut,
)
from cliare.model.refusals import describe_refusals, options_for
from cliare.model.target import Target
from cliare.model.wording import describe_ending
from cliare.scanning.runner import Runner

_QUOTED_CHARACTERS = 200


def no_answer(target: Target, first: Record, runner: Runner, log: Path) -> CannotMeasureError:
    seen = first.observation
    ran = for_shell([*target.argv, *first.probe.invocation.args])
    what = f"{ran} {describe_ending(seen.ended)}"
    lines = (
        []
        if isinstance(seen.ended, Flooded)
        else (seen.stderr.strip() or seen.stdout.strip()).splitlines()
    )
    # The last line of a traceback, like the only line of most errors, gives the cause.
    what += f' and said "{lines[-1].strip()[:_QUOTED_CHARACTERS]}"' if lines else ""
    return CannotMeasureError(
        f"{target.name} gave no usable answer: {what}.\n"
        f"The probes are in {log}. {_remedy(first, runner)}"
    )


def _remedy(first: Record, runner: Runner) -> str:
    ended = first.observation.ended
    if isinstance(ended, Flooded):
        return f"Help must fit in {OUTPUT_LIMIT // 1024:,} KiB."
    refusals = list(first.observation.refusals)
    # Watching its reads takes another run, which says more than the first could.
    if not isinstance(ended, TimedOut) and (hidden := runner.hidden_reads(first.probe.invocation)):
        refusals = [effect for effect in refusals if effect.kind is not EffectKind.READ]
        refusals += [Effect(EffectKind.READ, path, blocked=True) for path in hidden]
    if refusals:
        options = options_for(refusals)
        advice = f"Scan again with: {options}" if options else "No option allows that for help."
        return f"The sandbox blocked {describe_refusals(refusals)}. {advice}"
    if isinstance(ended, TimedOut):
        return "If it is only slow, raise --timeout."
    if isinstance(ended, NotStarted | Signalled):
        return "Check that it runs from your shell."
    return (
        "It runs in an empty folder, with few variables. If it needs one from your shell, "
        "pass it with --env NAME."
    )
