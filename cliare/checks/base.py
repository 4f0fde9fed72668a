"""What a check is. Each is one small function with its reason and remedy beside it."""

from __future__ import annotations

import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Literal, cast

from cliare.checks.subject import Subject
from cliare.extract.messages import says
from cliare.model.evidence import Record
from cliare.model.refusals import describe_refusals
from cliare.model.scorecard import Dimension, Severity
from cliare.observe.node import Answer
from cliare.observe.thwarted import is_thwarted

Outcome = Literal["pass", "fail", "not_applicable", "unmeasured"]


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Outcome
    #: What went wrong, or why it could not be measured.
    reason: str = ""
    #: The first probe is the one that shows a failure.
    evidence: tuple[str, ...] = ()
    #: A confirmed failure of the kind that caps the total.
    severe: bool = False
    #: Unmeasured because the command gives no help. Hiding a page must never raise a score.
    withheld: bool = False
    #: Unmeasured because a probe failed after the sandbox had refused it something.
    thwarted: bool = False
    #: How much of the command a failure spoils, up to 1.
    extent: float = 1.0
    #: Failures of one check that have the same cause need one fix. Empty is a cause of its own.
    cause: str = ""
    #: Where it is milder than the check's.
    severity: Severity | None = None

    def mild(self, severity: Severity = "low", *, when: object = True) -> Verdict:
        return replace(self, severity=severity) if when and self.outcome == "fail" else self

    def partly(self, extent: float) -> Verdict:
        return replace(self, extent=min(extent, 1.0)) if self.outcome == "fail" else self

    def caused_by(self, cause: str) -> Verdict:
        return replace(self, cause=cause) if self.outcome == "fail" else self


#: The extent of a fault that only an unusual call meets.
MINOR = 0.25

PASS = Verdict("pass")
NOT_APPLICABLE = Verdict("not_applicable")
NEVER_RAN = Verdict("unmeasured", "It never ran.")


def fail(reason: str, *shown_by: Record) -> Verdict:
    """A failure, unless a probe that shows it may have failed through a refusal of ours."""
    if thwarted := next(filter(is_thwarted, shown_by), None):
        return unmeasured_for(thwarted)
    return fail_regardless(reason, *shown_by)


def fail_regardless(reason: str, *shown_by: Record, severe: bool = False) -> Verdict:
    """A failure that stands whatever the sandbox refused, such as the attempt itself."""
    return Verdict("fail", reason, tuple(record.id for record in shown_by), severe)


def unmeasured_for(thwarted: Record) -> Verdict:
    blocked = describe_refusals(thwarted.observation.refusals)
    reason = f"It failed after the sandbox blocked {blocked}."
    return Verdict("unmeasured", reason, (thwarted.id,), thwarted=True)


def unmeasured(reason: str) -> Verdict:
    return Verdict("unmeasured", reason)


def doubted(subject: Subject, verdict: Verdict, reason: str, *, when: object) -> Verdict:
    """Withholds a failure that the evidence leaves open. The first models keep their verdict."""
    is_open = when and verdict.outcome == "fail" and not subject.first_rules
    return unmeasured(reason) if is_open else verdict


def not_offered(subject: Subject, reason: str) -> Verdict:
    """Only a command's own page shows that it lacks a flag. Having none must gain it nothing."""
    parsing = subject.command.parsing
    if subject.node.help and parsing and not (parsing.lists_all_flags or subject.first_rules):
        return unmeasured("Its page does not list all its flags.")
    if subject.node.help:
        return fail_regardless(reason, subject.node.help.record)
    hidden = any(found.answer is Answer.SHARED_PAGE for found in subject.node.helps)
    return Verdict("unmeasured", "It has no page of its own.", withheld=hidden)


def on_no_page(subject: Subject, reason: str) -> Verdict:
    """What a whole program's help lacks shows only once all of it was asked for."""
    facts = subject.facts
    is_whole = all(node.helps or node.external for node in facts.commands())
    if any(says("has_manual", text) for text in subject.program.pages):
        return unmeasured("Its help points to a manual, of which we may have read only a part.")
    if facts.root.help and is_whole:
        return fail_regardless(reason, facts.root.help.record)
    return unmeasured("Not every page was read.")


def worst(verdicts: Iterable[Verdict], otherwise: Verdict = NOT_APPLICABLE) -> Verdict:
    """One verdict for a command from several of its probes."""
    # Other probes that passed say nothing of the one that we cut short.
    order = (("fail", False), ("unmeasured", True), ("pass", False), ("unmeasured", False))
    counted = (verdict for verdict in verdicts if verdict.outcome != "not_applicable")
    return min(
        counted,
        key=lambda v: (order.index((v.outcome, v.thwarted)), not v.severe, -v.extent),
        default=otherwise,
    )


def once_it_ran(subject: Subject, verdict: Verdict) -> Verdict:
    """Help and usage errors can show a fault of behaviour, but only the body can show none."""
    if verdict.outcome != "pass" or subject.first_rules:
        return verdict
    if not subject.has_body:
        return NOT_APPLICABLE
    return verdict if subject.claims.ran else NEVER_RAN


def outside_sample(subject: Subject) -> Verdict:
    """A sampled check speaks only of its sample, in which the root always is."""
    return NOT_APPLICABLE if subject.path else unmeasured("The probe was not run.")


Judge = Callable[[Subject], Verdict]


@cache
def all_snippets() -> Mapping[str, Mapping[str, str]]:
    return tomllib.loads(files(__package__).joinpath("snippets.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Check:
    id: str
    severity: Severity
    #: The fault, as the title of its issue.
    title: str
    passes_when: str
    why: str
    remedy: str
    judge: Judge
    #: Which commands it would judge by their help page, if they had one.
    needs_help: Callable[[Subject], bool] | None = None
    #: It runs on a sample of the commands.
    sampled: bool = False
    #: The fault lies in code that all commands share, so failures with one reason have one cause.
    shared: bool = False

    @property
    def snippets(self) -> Mapping[str, str]:
        """The remedy in code, by framework."""
        return all_snippets().get(self.id, {})

    @property
    def dimension(self) -> Dimension:
        return cast(Dimension, self.id.partition(".")[0])


REGISTRY: dict[str, Check] = {}


def check(
    check_id: str,
    severity: Severity,
    *,
    title: str,
    passes_when: str,
    why: str,
    remedy: str,
    needs_help: Callable[[Subject], bool] | None = None,
    sampled: bool = False,
    shared: bool = False,
) -> Callable[[Judge], Judge]:
    def register(judge: Judge) -> Judge:
        REGISTRY[check_id] = Check(
            check_id,
            severity,
            title,
            passes_when,
            why,
            remedy,
            judge,
            needs_help,
            sampled,
            shared,
        )
        return judge

    return register


def always(_: Subject) -> bool:
    return True
