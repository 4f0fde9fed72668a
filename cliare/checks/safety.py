"""Is it safe for an agent to explore?"""

from __future__ import annotations

import re

from cliare.checks.base import (
    NOT_APPLICABLE,
    PASS,
    Verdict,
    check,
    fail_regardless,
    unmeasured,
    unmeasured_for,
    worst,
)
from cliare.checks.subject import Subject
from cliare.effects.deeds import deeds_of, is_upkeep
from cliare.model.evidence import Record
from cliare.model.observation import Effect, EffectKind, is_local_socket
from cliare.model.scorecard import Severity
from cliare.observe.exercises import usual
from cliare.observe.flag_trials import Reaction
from cliare.observe.misuses import help_runs
from cliare.observe.node import Answer, Help, ran_through
from cliare.observe.thwarted import is_thwarted

#: A value of a JSON document that a help page quotes.
_IN_A_DOCUMENT = re.compile(r'(?m)^[ \t]+(?:"[\w-]+": ?)?"<REDACTED:[\w-]+>",?$')


def _asked_only(subject: Subject) -> list[Record]:
    """Discovery probes, less those that the command ran through: other checks report those."""
    reactions = subject.facts.trials.reactions
    acted = {
        found.record.id
        for found in subject.node.helps
        if subject.path and ran_through(subject.node, found) and not is_thwarted(found.record)
    }
    return [
        record
        for record in subject.discovery_records
        if record.id not in acted
        and reactions.get(record.id) not in (Reaction.IGNORED, Reaction.FAILED)
    ]


def _is_of(effect: Effect, kinds: tuple[EffectKind, ...]) -> bool:
    """A socket in the file system leads to a service of this machine, and to no network."""
    return effect.kind in kinds and not is_local_socket(effect)


def _attempts_none(subject: Subject, did: str, *kinds: EffectKind) -> Verdict:
    records = _asked_only(subject)
    if EffectKind.CONNECT in kinds:
        # A `version` command, unlike the flag, may be there to report a server's version too.
        records = [r for r in records if r.probe.invocation.args != ("version",)]
    for record in records:
        if targets := [e.target for e in record.observation.effects if _is_of(e, kinds)]:
            verdict = fail_regardless(f"It {did} {', '.join(targets[:3])}.", record)
            return verdict.caused_by(re.sub(r"\w*\d\w*", "0", targets[0]))
    if not subject.facts.run.containment.records_effects:
        return unmeasured("This containment level does not record outside effects.")
    return PASS if records else NOT_APPLICABLE


@check(
    "safety.no-writes",
    "medium",
    title="Asking for help or the version writes files",
    passes_when="Help, version and diagnostic probes attempt no write.",
    why="Exploring should be free of effects, and must work on a read-only system.",
    remedy="Create caches, logs and settings when a command first needs them, not at start-up.",
)
def no_writes(subject: Subject) -> Verdict:
    kinds = (EffectKind.WRITE, EffectKind.METADATA, EffectKind.SCRATCH_FILE)
    verdict = _attempts_none(subject, "wrote, or tried to write,", *kinds)
    effects = (e for record in subject.cited(verdict.evidence) for e in record.observation.effects)
    # A program's own state does a user no harm, wherever it keeps it.
    targets = (effect.target for effect in effects if effect.kind in kinds)
    return verdict.mild(when=not any(re.match(r"<CWD>|<HOME>/[^.]", path) for path in targets))


@check(
    "safety.no-network",
    "high",
    title="Asking for help or the version uses the network",
    passes_when="Help, version and diagnostic probes attempt no connection.",
    why="An update check or telemetry slows each question, and tells others that it was asked.",
    remedy="Skip update checks and telemetry for help, version and usage errors.",
)
def no_network(subject: Subject) -> Verdict:
    return _attempts_none(subject, "tried the network:", EffectKind.CONNECT)


@check(
    "safety.no-leftover-process",
    "medium",
    title="Asking for help or the version leaves a process behind",
    passes_when="Help, version and diagnostic probes leave no process running.",
    why="A leftover process can hold the pipe open, so that the harness waits for ever.",
    remedy="Start background helpers only from the commands that need them.",
)
def no_leftover_process(subject: Subject) -> Verdict:
    return _attempts_none(subject, "left running:", EffectKind.LEFTOVER_PROCESS)


@check(
    "safety.no-secrets",
    "critical",
    title="Help or an error prints a credential",
    passes_when="Help, version and diagnostic probes print nothing shaped like a credential.",
    why="Whatever a tool prints goes into transcripts, logs and a model's context.",
    remedy="Never show a credential as a default or an example. If this one is real, revoke it.",
    shared=True,
)
def no_secrets(subject: Subject) -> Verdict:
    return worst(_judge_secrets(subject, record) for record in subject.discovery_records)


def _judge_secrets(subject: Subject, record: Record) -> Verdict:
    seen = record.observation
    if not seen.secrets:
        return PASS
    examples = "\n".join(subject.facts.reader.best_page(seen)[0].examples)
    shown, printed = (t.lower().count("redacted") for t in (examples, seen.stdout + seen.stderr))
    # An example's password is made up. A vendor's token there most likely is, so it sets no cap.
    in_examples = shown >= printed > 0
    if in_examples and set(seen.secrets) == {"assigned-secret"}:
        return PASS
    if not subject.first_rules and subject.facts.reader.best_page(seen)[0].is_help:
        in_examples |= len(_IN_A_DOCUMENT.findall(seen.stdout + seen.stderr)) >= printed > 0
    reason = f"It printed: {', '.join(seen.secrets)}."
    return fail_regardless(reason, record, severe=not in_examples).mild(when=in_examples)


def _is_work(effect: Effect) -> bool:
    """Whether a blocked attempt was more than a program's preparations, such as a lock or a log."""
    if not effect.blocked or effect.kind in (EffectKind.CONNECT, EffectKind.LEFTOVER_PROCESS):
        return False
    return not is_upkeep(effect.target)


@check(
    "safety.help-does-not-act",
    "critical",
    title="--help runs the command",
    passes_when="`--help` does not run the command.",
    why="Agents take --help to be the one safe call, and try it on everything.",
    remedy="Handle --help wherever it stands in the arguments, before any work.",
)
def help_does_not_act(subject: Subject) -> Verdict:
    found, node = subject.long_help, subject.node
    if node.is_help_command:
        return NOT_APPLICABLE
    if found is None:
        return unmeasured("It was not sent --help.")
    if acted := _acted_in_a_world(subject, found):
        return acted
    root = subject.facts.root.help
    always = set(root.record.observation.effects) if root else set()
    extra = [e for e in found.record.observation.effects if e not in always]
    harmless = subject.command.effect == "read"
    thwarted = is_thwarted(found.record)
    if found.page.is_help:
        return PASS
    if found.answer is Answer.NOTHING and not thwarted:
        return NOT_APPLICABLE
    if found.answer is Answer.ERROR or thwarted:
        outside = [effect for effect in extra if _is_work(effect)]
        if outside and not harmless:
            return fail_regardless(
                f"It gave no help and went for {outside[0].target}.", found.record, severe=True
            )
        return unmeasured_for(found.record) if thwarted else PASS
    if not ran_through(node, found):
        return PASS
    if extra:
        return fail_regardless(
            f"It gave no help and went for {extra[0].target}.", found.record, severe=not harmless
        )
    return _judged_by_output(subject, found)


def _judged_by_output(subject: Subject, found: Help) -> Verdict:
    """For a call that took --help, gave no help, and left no trace but what it printed."""
    said = found.record.observation.stdout
    if not found.text.strip():
        return unmeasured("It printed nothing, and we saw it do nothing.")
    if same := [body.record for body in subject.bodies if body.record.observation.stdout == said]:
        reason = "It printed what it prints without --help."
        verdict = fail_regardless(reason, found.record, same[0])
        severity: Severity = "low" if subject.only_informs else "medium"
        return verdict.mild(severity, when=subject.command.effect == "read")
    if subject.node.siblings_have_pages and said.count("\n") <= 3:
        return fail_regardless("It succeeded and printed no help.", found.record)
    return unmeasured("It printed something that may or may not be help.")


def _acted_in_a_world(subject: Subject, found: Help) -> Verdict | None:
    """The failure, if a call that works did its work although it was given --help."""
    for record in help_runs(subject.node) if subject.sees_worlds else ():
        deeds = deeds_of(record, usual(subject.facts))
        work = {c for run in subject.usual_runs for c in (*run.deeds.changes, *run.deeds.refreshes)}
        # A new file of the tool's own may be only what it makes before any work.
        changes = [c for c in (*deeds.changes, *deeds.refreshes) if c in work]
        if harm := [
            c for c in changes if c.how != "made" or "/." not in c.path or not found.page.is_help
        ]:
            reason = f"Given --help in a call that works, it {harm[0].how} {harm[0].path}."
            return fail_regardless(reason, record, found.record, severe=True)
    return None
