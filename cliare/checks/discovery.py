"""Can an agent find out what the tool does?"""

from __future__ import annotations

import re

from cliare.checks.base import (
    NOT_APPLICABLE,
    PASS,
    Verdict,
    always,
    check,
    fail,
    unmeasured,
    unmeasured_for,
)
from cliare.checks.subject import Subject
from cliare.extract.normalise import plain
from cliare.model.evidence import Purpose
from cliare.observe.node import Answer, Existence
from cliare.observe.reader import exit_code
from cliare.observe.thwarted import is_thwarted
from cliare.observe.version import version_in


@check(
    "discovery.help-works",
    "high",
    title="--help does not print help and succeed",
    passes_when="`COMMAND --help` prints help on stdout and exits 0.",
    why="Agents try --help first, and take stderr or a failing exit for a wrong call.",
    remedy="Make --help print the page on stdout and exit 0, on every command.",
)
def help_works(subject: Subject) -> Verdict:
    found = subject.long_help
    if subject.node.is_help_command:
        return NOT_APPLICABLE
    if found is None:
        return unmeasured("Its help was not asked for with --help.")
    if is_thwarted(found.record):
        return unmeasured_for(found.record)
    seen = found.record.observation
    if not found.page.is_help:
        if subject.lacks_manual:
            return unmeasured("It opens a manual page that is not installed here.")
        if subject.help_gate:
            return NOT_APPLICABLE  # preconditions.help-is-ungated reports it
        if found.answer is Answer.TEXT and seen.stdout.count("\n") > 3:
            return unmeasured("It printed text in which we found no usage line and no table.")
        return fail("--help printed no help.", found.record)
    if exit_code(seen) != 0:
        return fail(f"--help exited {exit_code(seen)}.", found.record)
    if found.text == seen.stderr:
        return fail("--help printed its page on stderr.", found.record)
    return PASS


@check(
    "discovery.help-is-specific",
    "medium",
    title="A command shows its parent's help",
    passes_when="That help is the command's own, not its parent's.",
    why="On a shared page an agent must guess which flags and operands belong to its command.",
    remedy="Give each subcommand a page with its own usage line, operands and flags.",
    needs_help=lambda subject: bool(subject.path),
)
def help_is_specific(subject: Subject) -> Verdict:
    node = subject.node
    if not node.path or node.is_help_command:
        return NOT_APPLICABLE
    if node.help:
        return PASS
    shared = next((found for found in node.helps if found.answer is Answer.SHARED_PAGE), None)
    if shared:
        return fail("It printed the page of a command above it.", shared.record)
    return unmeasured("No page was read.")


def _promised(subject: Subject) -> bool:
    """A terse page of its own ancestors lists it."""
    pages = (found for node in subject.node.ancestors() for found in node.helps)
    terse = {found.record.id for found in pages if not found.page.is_manual}
    return not terse.isdisjoint(subject.node.listings.values())


@check(
    "discovery.listed-commands-exist",
    "high",
    title="Help lists a command that the parser rejects",
    passes_when="The parser accepts every listed command.",
    why="An agent trusts the list, and spends calls on a command that cannot work.",
    remedy="Remove the command from help or restore it. Generate the list from the parser.",
)
def listed_commands_exist(subject: Subject) -> Verdict:
    if not subject.path or not subject.node.advertised:
        return NOT_APPLICABLE
    verdict, evidence = subject.facts.existence(subject.node)
    if verdict is Existence.REJECTED:
        if not _promised(subject):
            return unmeasured("Only a manual or a further page lists it, perhaps as a program.")
        if (
            subject.long_help
            and subject.long_help.page.is_help
            and evidence[0]
            in (found.record.id for found in subject.node.helps if found.spelling == "help")
        ):
            return unmeasured("The help command has no topic for it, but the parser may know it.")
        return fail("It was rejected just as a nonsense command is.", *subject.cited(evidence))
    if verdict is Existence.ACCEPTED or subject.command.runtime_state == "runtime_confirmed":
        return PASS
    return unmeasured("No probe told it apart from a nonsense command.")


@check(
    "discovery.version",
    "low",
    title="The version cannot be asked for",
    passes_when="A version can be asked for.",
    why="Without a version, a harness cannot tell when what it knows of the tool is out of date.",
    remedy="Add --version, printing the version number on stdout.",
)
def version(subject: Subject) -> Verdict:
    if subject.path:
        return NOT_APPLICABLE
    asked = subject.node.of(Purpose.VERSION)
    page = subject.node.help.text if subject.node.help else None
    printed = (r.observation for r in asked if exit_code(r.observation) == 0)
    # A build from source may call itself "dev" or by a commit.
    listed = any("--version" in flag.spellings for flag in subject.flags)
    if version_in(subject.facts) or (
        listed and any(o.stdout.strip() not in ("", page) for o in printed)
    ):
        return PASS
    if not asked:
        return unmeasured("It was not safe to ask.")
    return fail("No version was printed.", *asked)


@check(
    "discovery.help-size",
    "low",
    title="A help page is too long to read cheaply",
    passes_when="The page fits a token budget.",
    why="An agent pays for the whole page each time that it needs one flag.",
    remedy="Keep --help to one line a flag, and move the prose to a manual or `help COMMAND`.",
    needs_help=always,
)
def help_size(subject: Subject) -> Verdict:
    long_help = subject.long_help
    found = long_help if long_help and long_help.gave_page else subject.node.help
    if found is None:
        return NOT_APPLICABLE if subject.node.helps else unmeasured("No page was read.")
    # Padding and rules depend on the terminal's width, and cost few tokens.
    tokens = len(re.sub(r"[\s\u2500-\u257f]+", " ", plain(found.text))) // 4
    budget = int(subject.thresholds["help_tokens"])
    if tokens > budget:
        return fail(f"The page is about {tokens:,} tokens; the budget is {budget:,}.", found.record)
    return PASS
