"""Can an agent that made a mistake find its way back?"""

from __future__ import annotations

import re

from cliare.checks import traces
from cliare.checks.base import (
    MINOR,
    NOT_APPLICABLE,
    PASS,
    Verdict,
    check,
    doubted,
    fail,
    on_no_page,
    once_it_ran,
    outside_sample,
    unmeasured,
    unmeasured_for,
    worst,
)
from cliare.checks.subject import Subject
from cliare.effects.words import word_list
from cliare.extract.messages import names, precondition_in, says
from cliare.extract.normalise import plain
from cliare.extract.output import reports_failure
from cliare.grammar.words import words_of
from cliare.model.evidence import Purpose, Record
from cliare.observe.bodies import Result, crashed
from cliare.observe.flag_trials import Reaction
from cliare.observe.misuses import nonsense_runs
from cliare.observe.reader import NONSENSE_COMMAND, NONSENSE_FLAGS, exit_code
from cliare.observe.thwarted import is_thwarted

_NONSENSE = (NONSENSE_COMMAND, *NONSENSE_FLAGS)


def _names_nonsense(subject: Subject, record: Record) -> bool:
    return any(names(line, token) for line in subject.message(record) for token in _NONSENSE)


def _names_choices(subject: Subject, record: Record) -> bool:
    """The error for a nonsense command gives all the real ones."""
    said, children = "\n".join(subject.message(record)), subject.node.children
    real = [
        w
        for w, child in children.items()
        if subject.facts.believed(child) and not child.is_help_command
    ]
    asked = record.probe.purpose is Purpose.UNKNOWN_COMMAND
    return asked and bool(real) and all(names(said, word) for word in real)


def _rejection(subject: Subject, record: Record, what: str) -> Verdict:
    code, message = exit_code(record.observation), "\n".join(subject.message(record))
    if is_thwarted(record):
        return unmeasured_for(record)
    if crashed(record):
        return fail(f"A nonsense {what} made it crash.", record)
    if code is None:
        return fail(f"It kept running after a nonsense {what}.", record)
    # An error with exit 0 is a rejection; recovery.error-exits-nonzero reports the exit.
    if code == 0 and not says("error", message):
        # A group below the root that answers with its page has at least done nothing.
        is_harmless = subject.only_informs or (subject.path and _shows_usage(subject, record))
        return fail(f"It accepted a nonsense {what}.", record).mild(when=is_harmless)
    if _names_nonsense(subject, record) or (code == 0 and subject.first_rules):
        return PASS
    others = record.probe.invocation.args[len(record.probe.path) :]
    if (
        precondition_in(message)
        or any(names(message, word) for word in others if not word.isdigit())
        or says("missing_operand", message)
        or says("missing_flag", message)
    ):
        return unmeasured("It failed for another reason before it came to the nonsense.")
    lacks_operand = subject.grammar.required_operands and not record.probe.operands
    is_other = message and not (says("usage_error", message) or _shows_usage(subject, record))
    if lacks_operand and is_other and not subject.first_rules:
        return unmeasured("It may have failed for want of an operand.")
    if message or _shows_usage(subject, record):
        return PASS
    return fail(f"A nonsense {what} got no message.", record)


def _shows_usage(subject: Subject, record: Record) -> bool:
    return subject.facts.reader.best_page(record.observation)[0].is_help


def _leads_on(subject: Subject, record: Record) -> bool:
    return _shows_usage(subject, record) or says(
        "points_to_help", "\n".join(subject.message(record))
    )


def _is_one_too_many(subject: Subject, record: Record) -> bool:
    """After an operand, some parsers take a flag for another."""
    return bool(record.probe.operands) and says("extra_operand", "\n".join(subject.message(record)))


def _flag_records(subject: Subject) -> list[Record]:
    reactions = subject.facts.trials.reactions
    batches = subject.node.of(Purpose.FLAG_BATCH)
    reached = [record for record in batches if reactions[record.id] is Reaction.REJECTED]
    # Given to a call that works, nothing else can stop the parser before it comes to the nonsense.
    working = nonsense_runs(subject.node) if subject.sees_worlds else []
    return working or subject.node.of(Purpose.UNKNOWN_FLAG)[-1:] or reached[:1]


def _rejections(subject: Subject) -> list[Record]:
    records = subject.node.of(Purpose.UNKNOWN_COMMAND) + _flag_records(subject)
    return [record for record in records if _rejection(subject, record, "") is PASS]


@check(
    "recovery.rejects-unknown-command",
    "high",
    title="An unknown command is not rejected",
    passes_when="A nonsense command gets a usage error; a crash is not one.",
    why="If a wrong command seems to work, an agent builds its next steps on nothing.",
    remedy="Print `unknown command NAME` on stderr and exit 2.",
    sampled=True,
    shared=True,
)
def rejects_unknown_command(subject: Subject) -> Verdict:
    if not subject.grammar.is_group:
        return NOT_APPLICABLE
    records = subject.node.of(Purpose.UNKNOWN_COMMAND)
    return worst((_rejection(subject, r, "command") for r in records), outside_sample(subject))


@check(
    "recovery.rejects-unknown-flag",
    "high",
    title="An unknown flag is not rejected",
    passes_when="A nonsense flag gets a usage error; a crash is not one.",
    why="A mistyped --dry-run that is ignored lets the command do the real thing.",
    remedy="Reject unknown flags before any work, on stderr and with exit 2.",
    shared=True,
)
def rejects_unknown_flag(subject: Subject) -> Verdict:
    verdict = worst(
        (_rejection(subject, r, "flag") for r in _flag_records(subject)), outside_sample(subject)
    )
    is_stopped = verdict.outcome == "unmeasured" and _flag_records(subject) and not verdict.thwarted
    if is_stopped and subject.grammar.is_group and not subject.first_rules:
        return NOT_APPLICABLE  # it wants a command first, and that command's verdict will tell
    # A command that runs another, or takes any text, is right to pass unknown flags on.
    passes_on = subject.command.effect != "read" and any(
        operand.variadic or operand.name.lower() in ("command", "cmd")
        for operand in subject.command.positionals
    )
    if verdict.outcome == "fail" and passes_on:
        return unmeasured("It may pass flags on.")
    records = subject.cited(verdict.evidence)
    is_echoed = any(
        exit_code(r.observation) == 0 and NONSENSE_FLAGS[0] in r.observation.stdout for r in records
    )
    return doubted(subject, verdict, "It took the flag for its text.", when=is_echoed)


def _unnamed(subject: Subject, record: Record) -> Verdict:
    seen, message = record.observation, subject.message(record)
    verdict = fail("The error does not name the bad token.", record)
    verdict = verdict.mild(when=_leads_on(subject, record) or record.probe.operands)
    said = plain(seen.stderr + seen.stdout)
    is_quoted = any(token.lstrip("-") in said for token in _NONSENSE)
    verdict = doubted(subject, verdict, "It quotes the token in its own way.", when=is_quoted)
    # The same words without the nonsense are about something else.
    others = (subject.message(body.record) for body in subject.usual_bodies)
    is_other = message and message in others and not subject.grammar.required_operands
    return doubted(
        subject, verdict, "It fails in these words without the token too.", when=is_other
    )


@check(
    "recovery.names-the-problem",
    "medium",
    title="A usage error does not name the problem",
    passes_when="The error names the bad token, the valid commands or the missing operand.",
    why="Given only `invalid usage`, an agent has to change its call at random.",
    remedy="Quote the token that was not understood, or name the operand that is missing.",
    shared=True,
)
def names_the_problem(subject: Subject) -> Verdict:
    verdicts = [
        PASS
        if _names_nonsense(subject, r) or _names_choices(subject, r) or _is_one_too_many(subject, r)
        else _unnamed(subject, r)
        for r in _rejections(subject)
    ]
    wanted = {
        w for op in subject.grammar.required_operands for w in words_of(op.name.replace("_", " "))
    }
    for body in subject.bodies if wanted else ():
        if body.result is Result.MISSING_OPERAND:
            seen = body.record.observation
            said = plain(seen.stderr + seen.stdout).lower()
            named = any(word.rstrip("s") in said for word in wanted)
            unnamed = fail("The error does not name the missing operand.", body.record)
            verdicts.append(PASS if named else unnamed.partly(MINOR).mild())
    return worst(verdicts)


@check(
    "recovery.suggests-fix",
    "low",
    title="A near-miss gets no suggestion",
    passes_when="A near-miss gets a suggestion or a pointer to help.",
    why="A suggestion turns a typo into one more call, and not into a search of the help.",
    remedy="Suggest the nearest name, or end the error with `Try 'tool --help'`.",
    sampled=True,
    shared=True,
)
def suggests_fix(subject: Subject) -> Verdict:
    misses = [r for r in subject.node.of(Purpose.NEAR_MISS) if exit_code(r.observation)]
    # A parser suggests flags only for a near-miss, so plain nonsense can pass but never fail.
    slips = [
        record
        for record in misses
        if not crashed(record) and not precondition_in("\n".join(subject.message(record)))
    ]
    verdicts = []
    for record in slips or _rejections(subject):
        seen = record.observation
        said = plain(f"{seen.stderr}\n{seen.stdout}")
        suggested = record in slips and names(said, record.probe.subjects[1])
        if suggested or says("points_to_help", said) or _shows_usage(subject, record):
            verdicts.append(PASS)
        elif record in slips:
            verdicts.append(fail("The error offers no name and no pointer to help.", record))
    return worst(verdicts)


@check(
    "recovery.error-exits-nonzero",
    "high",
    title="An error comes with exit 0",
    passes_when="An error message never comes with exit 0.",
    why="Agents and scripts read the exit status first, and go on as if the call had worked.",
    remedy="Exit with a status other than 0 whenever an error is reported.",
)
def error_exits_nonzero(subject: Subject) -> Verdict:
    nonsense = subject.node.of(Purpose.UNKNOWN_COMMAND) + _flag_records(subject)
    bodies = subject.node.of(Purpose.BARE, Purpose.SAFE)
    if subject.sees_worlds:
        bodies += (*subject.node.of(Purpose.OUTPUT_MODE), *(r.record for r in subject.usual_runs))
        bodies += subject.in_world(Purpose.MISSING_THING, Purpose.FAILURE_MODE)
    verdicts = []
    for record in (*nonsense, *bodies):
        code = exit_code(record.observation)
        if code:
            verdicts.append(PASS)
        elif code == 0 and record in nonsense and says("error", "\n".join(subject.message(record))):
            verdict = fail("It printed an error for nonsense and exited 0.", record)
            verdicts.append(verdict.caused_by("usage errors"))
        elif code == 0 and record not in nonsense and _reports_failure(subject, record):
            verdict = fail("It printed an error and exited 0.", record)
            verdicts.append(verdict.caused_by("\n".join(subject.message(record))))
    verdict = worst(verdicts)
    return once_it_ran(subject, verdict) if subject.has_body else verdict


def _reports_failure(subject: Subject, record: Record) -> bool:
    """On a success, stdout is data, unless an error is about all that it holds."""
    seen = record.observation
    if seen.refusals:
        return False  # it may only be telling of what we blocked
    is_short = seen.stdout.count("\n") < (3 if subject.sees_worlds else 2)
    said = "\n".join(subject.message(record)) if is_short else plain(seen.stderr)
    said = "\n".join(line for line in said.split("\n") if not says("warning", line))
    # Beside a result, or from a server, a line that only starts with "Error" may be a log's.
    is_beside = bool(seen.stdout.strip()) and not says("error", plain(seen.stdout[:2000]))
    is_server = not word_list("purposes", "waits").isdisjoint(subject.words)
    if (is_beside or is_server) and not re.search(r"(?i)\b(error|fatal)\S{0,12}:", said):
        said = "" if record.probe.purpose is not Purpose.MISSING_THING else said
    if says("error", said) or (subject.sees_worlds and reports_failure(seen.stdout)):
        return True
    is_missed = record.probe.purpose is Purpose.MISSING_THING and says("not_found", said)
    searches = not word_list("output", "lists").isdisjoint(subject.words)
    return is_missed and not (searches or says("shrugs", said))


@check(
    "recovery.distinct-exits",
    "low",
    title="Bad usage and other failures exit alike",
    passes_when="Bad usage exits with another status than a call that was understood and failed.",
    why="From the status alone, an agent cannot tell whether to change its call or its plan.",
    remedy="Exit 2 for bad usage, and give a missing thing or a missing login a status of its own.",
    shared=True,
)
def distinct_exits(subject: Subject) -> Verdict:
    misused = [r for r in _rejections(subject) if exit_code(r.observation)]
    blocked = (body.record for body in subject.usual_bodies if body.result is Result.BLOCKED)
    failed = [record for record in blocked if not _shows_usage(subject, record)]
    for record in subject.in_world(Purpose.MISSING_THING):
        # A parser may refuse the made-up operand itself, for its type.
        said = "\n".join(subject.message(record))
        failed += [record] if says("not_found", said) and not says("usage_error", said) else []
    failed = [r for r in failed if exit_code(r.observation) and not (crashed(r) or is_thwarted(r))]
    if not (misused and failed and subject.has_body):
        return NOT_APPLICABLE
    code = exit_code(misused[0].observation)
    if any(exit_code(record.observation) != code for record in failed):
        return PASS
    return fail(f"A failure and a nonsense argument both exit {code}.", failed[0], misused[0])


@check(
    "recovery.exits-documented",
    "low",
    title="Help does not say what the exit statuses mean",
    passes_when="Some help page, or the manual, says what the exit statuses mean.",
    why="An agent cannot branch on a status whose meaning it has to guess.",
    remedy="List the exit statuses at the end of the first help page.",
    needs_help=lambda subject: not subject.path,
)
def exits_documented(subject: Subject) -> Verdict:
    if subject.path:
        return NOT_APPLICABLE
    if any(says("exit_statuses", plain(text)) for text in subject.program.pages):
        return PASS
    return doubted(
        subject,
        on_no_page(subject, "None of its pages says what an exit status means."),
        "A page has a line that may be about an exit status.",
        when=any(map(traces.has_exit_status, subject.program.pages)),
    )
