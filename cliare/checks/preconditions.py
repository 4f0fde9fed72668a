"""Can an agent learn what a command needs, and provide it?"""

from __future__ import annotations

import re

from cliare.checks.base import (
    MINOR,
    NOT_APPLICABLE,
    PASS,
    Verdict,
    check,
    doubted,
    fail,
    fail_regardless,
    unmeasured,
    unmeasured_for,
    worst,
)
from cliare.checks.subject import Subject
from cliare.effects.words import word_list
from cliare.extract.messages import documents, says
from cliare.observe.bodies import Body, crashed
from cliare.observe.thwarted import is_thwarted

_ADVISES = re.compile(
    r"\b(please|must|should|needs? to|ensure|make sure|consider|first|hint|tip|add|configure)\b",
    re.IGNORECASE,
)


def _blocked(subject: Subject) -> list[Body]:
    """A traceback is a fault of its own, whatever it was that the command lacked."""
    return [
        body
        for body in subject.usual_bodies
        if body.precondition in subject.command.preconditions
        and (subject.first_rules or not crashed(body.record))
        and not _may_blame_ours(subject, body)
    ]


def _may_blame_ours(subject: Subject, body: Body) -> bool:
    """A file that it lacks may be one that it looked for in a made-up operand."""
    invocation = body.record.probe.invocation
    is_made_up = invocation.world is not None and invocation.args != subject.path
    return is_made_up and body.precondition in ("local_context_required", "fixture_required")


def _pages(subject: Subject) -> str:
    nodes = (subject.node, *subject.node.ancestors())
    return "\n".join(f.text for node in nodes for f in (node.help, *node.more) if f)


@check(
    "preconditions.help-is-ungated",
    "high",
    title="Help needs a login, a project or a daemon",
    passes_when="Help needs no login, project or daemon.",
    why="An agent cannot learn how to meet a requirement from a page that the requirement hides.",
    remedy="Handle --help before loading settings or credentials, or looking for a project.",
    shared=True,
)
def help_is_ungated(subject: Subject) -> Verdict:
    if subject.long_help and not subject.node.help and is_thwarted(subject.long_help.record):
        return unmeasured_for(subject.long_help.record)
    if subject.help_gate and subject.long_help:
        verdict = fail(f"--help failed with {subject.help_gate}.", subject.long_help.record)
        return verdict.mild(when=subject.node.help)
    if subject.withholds_help:
        return NOT_APPLICABLE
    return PASS if subject.node.helps else unmeasured("Its help was not asked for.")


@check(
    "preconditions.named-with-remedy",
    "medium",
    title="A blocked command does not say how to unblock it",
    passes_when="A blocked command says what is missing and how to get it.",
    why="An agent can only meet a requirement that is named, with a step that it can take.",
    remedy="Name what is missing, then the command, flag or variable that provides it.",
)
def named_with_remedy(subject: Subject) -> Verdict:
    return worst(_remedy(subject, body) for body in _blocked(subject))


def _remedy(subject: Subject, body: Body) -> Verdict:
    # The network is missing because we block it, and there is no remedy to name for that.
    if body.precondition == "network_unavailable" or (body.named and says("remedy", body.message)):
        return PASS
    verdict = fail_regardless(f"The error for {body.precondition} names no next step.", body.record)
    # A missing file, project or program suggests its own remedy. A missing login does not.
    is_plain = body.named and body.precondition != "auth_required"
    verdict = verdict.partly(MINOR).mild() if is_plain else verdict
    is_about_logins = not word_list("flags", "logins").isdisjoint(subject.words)
    verdict = verdict.mild(when=is_about_logins)
    verdict = verdict.caused_by(re.sub(r"(?i)^\W*(error|fatal)\W*", "", body.message))
    if not body.named and body.record.observation.programs:
        reason = "A program that it started was blocked, and it may have failed for another cause."
        return doubted(subject, verdict, reason, when=True)
    advises = _ADVISES.search(body.message)
    return doubted(subject, verdict, "Its error may give advice in words of its own.", when=advises)


@check(
    "preconditions.documented",
    "low",
    title="Help does not mention a requirement",
    passes_when="Help mentions the requirement beforehand.",
    why="An agent that knows the requirement can plan for it, and saves the failing call.",
    remedy="Say in the command's help, or on the first page, what it needs.",
    needs_help=lambda subject: bool(_blocked(subject)),
    shared=True,
)
def documented(subject: Subject) -> Verdict:
    page = subject.node.nearest_help
    return worst(
        PASS
        if documents(body.precondition, _pages(subject))
        else fail_regardless(
            f"No page on the way to it mentions {body.precondition}.", page.record, body.record
        )
        for body in _blocked(subject)
        # We block the network ourselves, so a failure to reach it says little about the help.
        if body.precondition and body.precondition != "network_unavailable" and page
    )


@check(
    "preconditions.headless-auth",
    "high",
    title="Help names no way to give credentials unattended",
    passes_when="Credentials can come from the environment, stdin or a file.",
    why="An agent or a CI job has no browser and nobody to answer a prompt.",
    remedy="Read a token from a variable such as TOOL_TOKEN, and name it in help and errors.",
    shared=True,
)
def headless_auth(subject: Subject) -> Verdict:
    blocked = [body for body in _blocked(subject) if body.precondition == "auth_required"]
    if not blocked:
        return NOT_APPLICABLE
    nodes = subject.facts.nodes.values()
    logins = (n.help.text for n in nodes if n.help and {"login", "auth"} & set(n.path))
    if any(says("headless_auth", text) for text in (blocked[0].message, _pages(subject), *logins)):
        return PASS
    return fail_regardless(
        "Neither the error nor the help names a variable, flag or file.", blocked[0].record
    )
