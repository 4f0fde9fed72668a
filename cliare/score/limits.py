"""What held a scan back, and what the user can do about each thing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from cliare.checks.stability import variations
from cliare.infer.inference import Inference
from cliare.model.escape import for_shell
from cliare.model.evidence import Purpose, Record, Run, StopReason
from cliare.model.observation import Containment, EffectKind
from cliare.model.refusals import describe_refusals, options_for
from cliare.model.wording import counted, describe_ending
from cliare.observe.bodies import Result, command_of, read_body
from cliare.observe.exercises import failed_control
from cliare.observe.facts import Facts
from cliare.observe.thwarted import is_thwarted
from cliare.score.doubts import Doubts

_STOPS = {
    StopReason.MAX_PROBES: "The scan stopped at its probe limit; raise --max-probes.",
    StopReason.MAX_DEPTH: "Some commands lie deeper than the scan went; raise --max-depth.",
    StopReason.MAX_COMMANDS: "The CLI has more commands than one scan takes; use --only.",
    StopReason.TARGET_HANGS: "The scan stopped because probes kept timing out; raise --timeout.",
    StopReason.NO_HELP: "No spelling of help gave a page, so no command or flag is known.",
    StopReason.INTERRUPTED: "The scan was interrupted; run it again to resume.",
}
_LEVELS = {
    Containment.LISTENER: "Without Landlock, the real home was not hidden.",
    Containment.DENY: "Outside effects were blocked but not recorded; safety is partly unmeasured.",
}
_MOST_SAFE_NAMED = 5
#: Doubts that cost less than this leaves are not worth a line.
_SOUND_ENOUGH = 0.95


def limits(inference: Inference, stop_reason: StopReason, doubts: Doubts) -> Iterator[str]:
    run = inference.facts.run
    if varied := variations(inference.facts):
        call = for_shell([run.target.name, *varied[0].first.probe.invocation.args])
        yield (
            f"The target is flaky, so it has no score: {call} {varied[0].how}. "
            "Its issues may be chance too; make it answer the same way and scan again."
        )
    if stop_reason in _STOPS:
        yield _STOPS[stop_reason]
    yield from _weak_containment(run)
    yield from _refusals(inference.facts)
    if run.plan.exercise and (control := failed_control(inference.facts)):
        yield _cannot_start(inference.facts, control)
    if run.plan.only:
        yield "Only the commands named with --only were probed."
    if run.plan.profile == "quick":
        yield "The quick profile tries flags and output on a sample; use --profile standard."
    faults = list(_safe_faults(inference.facts))
    yield from faults[:_MOST_SAFE_NAMED]
    if more := faults[_MOST_SAFE_NAMED:]:
        yield f"{counted(len(more), 'more [[safe]] invocation')} verified nothing."
    gaps = Counter(gap.kind for gap in inference.shape.gaps)
    if gaps["not_probed"] and stop_reason is StopReason.COMPLETE and not run.plan.only:
        yield _not_asked(gaps["not_probed"], run.containment)
    if doubts.soundness < _SOUND_ENOUGH and inference.facts.root.help:
        causes = (f"{counted(n, d.noun)} {d.phrase}" for d, n in list(doubts.counts.items())[:2])
        yield f"Shape confidence is lowered by {' and '.join(causes)}."
    blocked = Counter(
        kind
        for command in inference.shape.commands
        if not command.lifted_by
        for kind in command.preconditions
    )
    if blocked:
        kinds = ", ".join(f"{kind} on {counted(n, 'command')}" for kind, n in blocked.most_common())
        remedy = (
            f"Add what they need to [contexts.{run.context}] in cliare.toml."
            if run.context
            else "Supply them with [contexts.NAME] in cliare.toml, and scan with --context NAME."
        )
        yield f"Preconditions hid output: {kinds}. {remedy}"
    elif gaps["output_unprobed"]:
        yield (
            f"The output modes of {counted(gaps['output_unprobed'], 'command')} were not run; "
            f"{'' if run.plan.exercise else 'use --exercise, or '}"
            "list harmless invocations under [[safe]] in cliare.toml."
        )


def _cannot_start(facts: Facts, control: Record) -> str:
    refused = control.observation.refusals
    blocked = f" after the sandbox blocked {describe_refusals(refused)}" if refused else ""
    return (
        f"Nothing was exercised: among the throwaway files, the help of {facts.run.target.name} "
        f"{describe_ending(control.observation.ended)}{blocked} (probe {control.id}). Those runs "
        "get no credential, secret --env value or --allow-write path, so it must start without "
        "them. Until it does, list harmless calls under [[safe]] in cliare.toml."
    )


def _weak_containment(run: Run) -> Iterator[str]:
    if run.containment in _LEVELS:
        yield _LEVELS[run.containment]
    elif run.containment is Containment.ENVIRONMENT:
        yield (
            "Nothing contained the target, so outside effects are unmeasured."
            if run.plan.trust
            else "Nothing can contain the target here, so only help and version were asked for; "
            "scan on Linux, or pass --trust."
        )
    if run.containment_reason:
        yield f"The containment is {run.containment}, because {run.containment_reason}."


def _refusals(facts: Facts) -> Iterator[str]:
    """A body that could not connect has a precondition, which gets a line of its own."""
    thwarted = [
        record
        for record in filter(is_thwarted, facts.records.values())
        # No option opens anything to a probe in a world.
        if record.probe.invocation.world is None
        if not record.probe.invocation.runs_body
        or all(effect.kind is not EffectKind.CONNECT for effect in record.observation.refusals)
    ]
    if not thwarted:
        return
    refusals = [effect for record in thwarted for effect in record.observation.refusals]
    first = for_shell([facts.run.target.name, *thwarted[0].probe.invocation.args])
    others = f" and {counted(len(thwarted) - 1, 'more probe')}" if thwarted[1:] else ""
    # The option would also let a command that ignores --help do its work.
    nodes = (facts.nodes.get(record.probe.path, facts.root) for record in thwarted)
    is_harmless = all(facts.effect(node).effect == "read" for node in nodes)
    options = options_for(e for e in refusals if is_harmless or e.kind is EffectKind.READ)
    yield (
        f"{first}{others} failed after the sandbox blocked {describe_refusals(refusals)}, "
        "so that is unmeasured." + (f" To allow it, scan with {options}" if options else "")
    )


def _not_asked(number: int, containment: Containment) -> str:
    if containment is not Containment.ENVIRONMENT:
        return f"{counted(number, 'command')} got no probe."
    return (
        f"{counted(number, 'command')} that may write got no probe, since nothing showed that "
        "asking for help is safe. Scan on Linux, or declare those that only read under [effects]."
    )


def _safe_faults(facts: Facts) -> Iterator[str]:
    runs = {
        record.probe.invocation.args: record
        for record in facts.records.values()
        if record.probe.purpose is Purpose.SAFE
    }
    for args in facts.run.plan.safe:
        if args in runs:
            fault = _fault_of(facts, runs[args])
        elif command_of(facts, args):
            fault = "was not run."
        else:
            fault = "names no known command and was not run; correct it, or give it a `target`."
        if fault:
            yield f"The [[safe]] invocation {for_shell([facts.run.target.name, *args])} {fault}"


def _fault_of(facts: Facts, record: Record) -> str | None:
    node = facts.nodes.get(record.probe.path, facts.root)
    body = read_body(facts, node, record)
    if body.result is Result.RAN:
        return None
    what = describe_ending(record.observation.ended)
    if expected := dict(facts.run.plan.safe_exits).get(record.probe.invocation.args):
        what += f" where {expected} was expected"
    elif body.precondition:
        what += f" ({body.precondition})"
    elif body.result is Result.SHOWED_USAGE:
        what += " and showed no result"
    return f"{what}, so it verified nothing; see probe {record.id}."
