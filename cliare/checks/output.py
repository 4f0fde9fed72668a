"""Can an agent read the result?"""

from __future__ import annotations

import re

from cliare.checks.base import (
    NOT_APPLICABLE,
    PASS,
    Verdict,
    check,
    fail,
    not_offered,
    unmeasured,
    worst,
)
from cliare.checks.subject import Subject, crashed
from cliare.effects.words import name_words, word_list
from cliare.extract.output import parse_output
from cliare.model.evidence import Purpose
from cliare.observe.bodies import Result
from cliare.observe.reader import exit_code

_USAGE_ERRORS = (Purpose.UNKNOWN_COMMAND, Purpose.UNKNOWN_FLAG, Purpose.FLAG_BATCH)


def _does(subject: Subject, kind: str) -> bool:
    """Whether the command only reads, and its name or its summary opens with such a verb."""
    node, command = subject.node, subject.command
    if command.effect != "read" or subject.grammar.is_group:
        return False
    name = name_words(node.path[-1] if node.path else subject.facts.run.target.name)
    if not word_list("output", "not_data").isdisjoint(name):
        return False
    opening = [word.removesuffix("s") for word in name_words(command.summary)[:1]]
    return not word_list("output", kind).isdisjoint(name + opening)


def _reports_data(subject: Subject) -> bool:
    return _does(subject, "reports")


def _lists(subject: Subject) -> bool:
    return _does(subject, "lists")


def _flag_words(subject: Subject) -> set[str]:
    return {word for flag in subject.flags for word in name_words(flag.name)}


def _printed(subject: Subject) -> list[str]:
    ran = (body.record.observation for body in subject.bodies if body.result is Result.RAN)
    return [text for seen in ran if (text := seen.stdout.strip())]


@check(
    "output.machine-mode",
    "medium",
    title="A command that reports data has no machine-readable mode",
    passes_when="A command that reports data offers a machine-readable mode.",
    why="Scraping a table made for people breaks silently when its layout changes.",
    remedy="Add --json or --format json, and list it in the help.",
    needs_help=_reports_data,
)
def machine_mode(subject: Subject) -> Verdict:
    if not _reports_data(subject):
        return PASS if subject.contracts and subject.command.effect == "read" else NOT_APPLICABLE
    if subject.contracts or not word_list("output", "stable_flags").isdisjoint(
        _flag_words(subject)
    ):
        return PASS
    printed = _printed(subject)
    for text in printed:
        if (text[0] in "[{" and parse_output("ndjson", text)) or parse_output("json", text):
            return PASS
    if not _lists(subject):
        if not printed:
            return unmeasured("It may print one value or a document; list a call under [[safe]].")
        if all("\n" not in text for text in printed):
            return NOT_APPLICABLE  # one value needs no format
    if not subject.node.helps:
        return unmeasured("Its page was not read.")
    return not_offered(subject, "Its help offers no JSON, YAML or CSV.")


@check(
    "output.parses",
    "high",
    title="Machine-readable output does not parse",
    passes_when="All of stdout parses in that mode.",
    why="One banner or progress line on stdout makes the whole result unreadable to a parser.",
    remedy="In that mode print only the document on stdout, and everything else on stderr.",
    needs_help=lambda subject: subject.command.effect == "read",
)
def parses(subject: Subject) -> Verdict:
    return worst(
        unmeasured("No run showed the output; list an invocation under [[safe]].")
        if not contract.probed
        else PASS
        if contract.parse_success
        else fail(
            f"Its stdout is not {contract.mode}.", *subject.cited(reversed(contract.evidence))
        )
        for contract in subject.contracts
    )


@check(
    "output.no-escapes",
    "low",
    title="Piped output holds terminal escapes",
    passes_when="Piped output has no terminal escapes.",
    why="Escapes cost tokens and split the words that an agent or a script looks for.",
    remedy="Use colour and hyperlinks only when the stream is a terminal.",
)
def no_escapes(subject: Subject) -> Verdict:
    return worst(
        (
            fail("It printed escapes into a pipe.", record) if "\x1b" in text else PASS
            for record in subject.records
            # A batch may itself have asked for colour.
            if record.probe.invocation.terminal == "pipe"
            and not record.probe.purpose.startswith("flag_")
            and (text := record.observation.stdout + record.observation.stderr)
        ),
        NOT_APPLICABLE,
    )


@check(
    "output.errors-on-stderr",
    "medium",
    title="Errors are printed on stdout",
    passes_when="Errors leave stdout clean.",
    why="A pipeline takes whatever is on stdout for the result.",
    remedy="Print errors, and the usage that follows them, on stderr.",
)
def errors_on_stderr(subject: Subject) -> Verdict:
    refused = (Result.BLOCKED, Result.MISSING_OPERAND, Result.MISSING_FLAG)
    failures = [r for r in subject.node.of(*_USAGE_ERRORS) if exit_code(r.observation)]
    # A command may print part of its result and then fail, so there the error itself must be on
    # stdout. In a machine-readable mode an error document on stdout is a convention.
    failures += [
        body.record
        for body in subject.bodies
        if body.result in refused
        and body.record.probe.purpose is Purpose.BARE
        and not (body.record.observation.stdout and body.record.observation.stderr)
    ]
    return worst(
        fail("It failed and printed on stdout.", r) if r.observation.stdout.strip() else PASS
        for r in failures
        if not crashed(r)
    )


@check(
    "output.bounded-lists",
    "low",
    title="A listing cannot be limited or filtered",
    passes_when="A listing can be limited or filtered.",
    why="A listing that grows with the user's data can fill an agent's whole context.",
    remedy="Add --limit N, a filter flag, or a pattern operand.",
    needs_help=_lists,
)
def bounded_lists(subject: Subject) -> Verdict:
    if not _lists(subject):
        return NOT_APPLICABLE
    if not subject.node.helps:
        return unmeasured("Its page was not read.")
    described = " ".join(flag.summary for flag in subject.flags if not flag.is_global)
    if (
        subject.command.positionals
        or not word_list("output", "bounding_flags").isdisjoint(_flag_words(subject))
        or re.search(r"\b(only|filter|limit|match\w*|at most|exclude|omit)\b", described, re.I)
    ):
        return PASS
    bare = (b for b in subject.bodies if b.record.probe.purpose is Purpose.BARE)
    texts = (b.record.observation.stdout.strip() for b in bare if b.result is Result.RAN)
    # One line may only say that there is nothing to list.
    sizes = [len(text) // 4 for text in texts if "\n" in text]
    in_empty_home = subject.facts.run.context is None
    if sizes and in_empty_home and max(sizes) <= subject.thresholds["help_tokens"]:
        return unmeasured("It printed a short list in an empty home, so the list may be fixed.")
    return not_offered(subject, "It has no flag or operand that narrows the list.")
