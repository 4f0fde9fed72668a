"""What several reports say in the same words. Plain text: the caller escapes it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from cliare.model.artifact import TargetInfo
from cliare.model.evidence import CommandPath
from cliare.model.scorecard import Coverage, Finding, Issue, Score, Scorecard, Subscore, Utility
from cliare.model.wording import counted

if TYPE_CHECKING:
    from cliare.model.packets import Packet

#: Whatever holds a score with its coverage, cap, flakiness and utility.
Standing: TypeAlias = "Scorecard | Packet"


def title(target: TargetInfo) -> str:
    name, version = target.name, target.version
    if not version:
        return name
    return version if version.startswith(f"{name} ") else f"{name} {version}"


def headline(score: Score) -> str:
    if score.total is None:
        return "no readiness score; see what limited the scan"
    kind = "provisional readiness" if score.provisional else "readiness"
    return f"{kind} {score.total:.1f} of 100 (bounds {bounds(score.lower, score.upper)})"


def bounds(lower: float | None, upper: float | None) -> str:
    return "" if lower is None or upper is None else f"{lower:.1f} to {upper:.1f}"


def status(subscore: Subscore) -> str:
    return subscore.status.replace("_", " ")


def warnings(card: Standing) -> list[str]:
    """Why the total should not be taken at face value."""
    said = []
    if card.score.provisional and card.score.total is not None:
        said.append(f"Provisional: {why_provisional(card.coverage)}")
    if card.capped_by:
        checks = ", ".join(card.capped_by)
        said.append(f"Capped: a severe failure of {checks} holds the total down until it is fixed.")
    if card.flaky:
        said.append("Flaky: the same probe got different answers, so another scan may differ.")
    return said


def why_provisional(seen: Coverage) -> str:
    remedy = "A context may let more of them run" if seen.exercised else "--exercise runs them"
    return f"at least half of the commands never ran, and count at prior rates. {remedy}."


def facts(card: Standing, latency_ms: int | None = None) -> list[str]:
    seen = card.coverage
    latency = "" if latency_ms is None else f" Help takes {latency_ms:,} ms."
    return [
        f"Shape confidence {card.score.shape_confidence:.1f}: "
        f"{counted(seen.commands, 'command')} ({seen.commands_confirmed:,} confirmed), "
        f"{counted(seen.flags, 'flag')} ({seen.flags_confirmed:,} confirmed).",
        *_bodies(seen),
        *qualifiers(card),
        f"{counted(seen.probes, 'probe')}, {seen.profile} profile, "
        f"containment {seen.containment.replace('_', ' ')}.{latency}",
        f"Model {card.model.name} ({card.model.status.replace('_', ', ')}).",
    ]


def qualifiers(card: Standing) -> list[str]:
    said = []
    if card.contexts:
        said.append(f"Over the contexts {', '.join(card.contexts)}; a finding in any one stands.")
    if card.false_positives:
        said.append(
            f"{counted(card.false_positives, 'finding')} marked false-positive left the score."
        )
    return said


def reason_of(finding: Finding) -> str:
    return f"{finding.reason} (context {finding.context})" if finding.context else finding.reason


def _bodies(seen: Coverage) -> list[str]:
    if not seen.bodies or seen.bodies_run is None:
        return []
    of_all = f"of {counted(seen.bodies, 'command')}"
    if not seen.exercised:
        left = seen.bodies - seen.bodies_run
        return [f"{left:,} {of_all} never ran." if left else f"{seen.bodies:,} {of_all} ran."]
    return [f"{seen.bodies_run:,} {of_all} ran, and {seen.bodies_succeeded:,} succeeded."]


def utility_estimate(utility: Utility) -> str:
    tokens = _change(utility.tokens_saved, ",.0f", "tokens")
    calls = _change(utility.calls_saved, ".1f", "calls")
    if utility.tokens_saved >= 0 and utility.calls_saved >= 0:
        calls = calls.removeprefix("saves ")
    return (
        f"{utility.estimate:.1f} of 100 over {counted(utility.tasks, 'task')}. "
        f"Against reading help, the shape {tokens} and {calls} a task."
    )


def _change(saved: float, style: str, unit: str) -> str:
    return f"saves {saved:{style}} {unit}" if saved >= 0 else f"costs {-saved:{style}} more {unit}"


def worth(issue: Issue) -> str:
    return f"{issue.severity}, +{issue.points:.1f} points"


def command_name(target: TargetInfo, path: CommandPath) -> str:
    return " ".join((target.name, *path))


def some(items: Sequence[str], most: int) -> str:
    more = len(items) - most
    return ", ".join(items[:most]) + (f" and {more:,} more" if more > 0 else "")


def some_commands(target: TargetInfo, paths: Sequence[CommandPath], most: int) -> str:
    return some([command_name(target, path) for path in paths], most)


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."
