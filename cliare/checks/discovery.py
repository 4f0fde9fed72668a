"""Can an agent find out what the tool does?"""

from __future__ import annotations

import re
from collections.abc import Sequence

from cliare.checks import traces
from cliare.checks.base import (
    MINOR,
    NOT_APPLICABLE,
    PASS,
    Verdict,
    always,
    check,
    doubted,
    fail,
    on_no_page,
    unmeasured,
    unmeasured_for,
)
from cliare.checks.subject import Subject
from cliare.extract.facts import OptionRow, Page
from cliare.extract.messages import says
from cliare.extract.normalise import plain
from cliare.model.evidence import Purpose
from cliare.model.shape import BELIEVED
from cliare.observe.bodies import Result, crashed
from cliare.observe.node import Answer, CommandNode, Existence
from cliare.observe.reader import exit_code
from cliare.observe.thwarted import is_thwarted
from cliare.observe.version import version_in

_ONLY_A_VERSION = re.compile(r"(?:\S+ ){0,2}v?\d+\.\d\S*\s*")
#: A name such as `x` or `arg1` says nothing of its operand.
_CRYPTIC = re.compile(r"[a-z]\d?|(?:arg|param|p)\d+", re.IGNORECASE)
_MOST_NAMED, _FEW = 5, 3
#: An answer of more lines than this is too long for an error alone.
_LONGEST_ERROR = 6


@check(
    "discovery.help-works",
    "high",
    title="--help does not print help and succeed",
    passes_when="`COMMAND --help` prints help on stdout and exits 0.",
    why="Agents try --help first, and take stderr or a failing exit for a wrong call.",
    remedy="Make --help print the page on stdout and exit 0, on every command.",
    shared=True,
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
        if says("declines", found.text[:300]) and "removed" in found.text[:300]:
            return NOT_APPLICABLE
        if subject.help_gate:
            return NOT_APPLICABLE  # preconditions.help-is-ungated reports it
        if found.answer is Answer.TEXT and seen.stdout.count("\n") > 3:
            return unmeasured("It printed text in which we found no usage line and no table.")
        verdict = fail("--help printed no help.", found.record)
        is_long = (seen.stdout + seen.stderr).strip().count("\n") >= _LONGEST_ERROR
        return doubted(
            subject,
            verdict.mild(when=subject.node.help or subject.only_informs),
            "It printed text that may be help in a layout that we cannot read.",
            when=is_long and exit_code(seen) is not None and not crashed(found.record),
        )
    if exit_code(seen) != 0:
        verdict = fail(f"--help exited {exit_code(seen)}.", found.record).partly(MINOR)
        is_meant = found.text == seen.stdout or "--help" in subject.page_text
        return verdict.mild("medium" if is_meant else "low")
    if found.text == seen.stderr:
        return fail("--help printed its page on stderr.", found.record).partly(MINOR).mild()
    return PASS


@check(
    "discovery.help-is-specific",
    "medium",
    title="A command shows its parent's help",
    passes_when="That help is the command's own, not its parent's.",
    why="On a shared page an agent must guess which flags and operands belong to its command.",
    remedy="Give each subcommand a page with its own usage line, operands and flags.",
    needs_help=lambda subject: bool(subject.path),
    shared=True,
)
def help_is_specific(subject: Subject) -> Verdict:
    node = subject.node
    if not node.path or node.is_help_command:
        return NOT_APPLICABLE
    if node.help:
        return PASS
    shared = next((found for found in node.helps if found.answer is Answer.SHARED_PAGE), None)
    if shared:
        verdict = fail("It printed the page of a command above it.", shared.record)
        needs_nothing = any(body.result is Result.RAN for body in subject.bodies)
        is_lost = subject.shares_silent_page and len(node.path) == 1 and not needs_nothing
        return verdict.mild(when=not is_lost)
    return unmeasured("No page was read.")


def _promised(subject: Subject) -> bool:
    """A terse page of its own ancestors lists it."""
    pages = (found for node in subject.node.ancestors() for found in node.helps)
    terse = {found.record.id for found in pages if not found.page.is_manual}
    return not terse.isdisjoint(subject.node.listings.values())


def _is_like_a_command(subject: Subject, node: CommandNode) -> bool:
    """Its row is like one under the same heading that the parser took, or the heading says so."""
    above = node.parent.help if node.parent else None
    rows = above.page.commands if above else ()
    siblings = node.parent.children.values() if node.parent else ()
    real = [s for s in siblings if s.heading == node.heading and subject.facts.believed(s)]
    if real:
        return bool(node.summary) or not all(sibling.summary for sibling in real)
    return any(row.announced and row.heading == node.heading for row in rows)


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
        above = subject.node.parent.help if subject.node.parent else None
        has_table = above is not None and any(row.announced for row in above.page.commands)
        if has_table and all(how.startswith("usage_") for how in subject.node.listings):
            return NOT_APPLICABLE  # a sentence among the usage lines may pass for one
        if not _promised(subject):
            return unmeasured("Only a manual or a further page lists it, perhaps as a program.")
        if (
            subject.long_help
            and subject.long_help.page.is_help
            and evidence[0]
            in (found.record.id for found in subject.node.helps if found.spelling == "help")
        ):
            return unmeasured("The help command has no topic for it, but the parser may know it.")
        return doubted(
            subject,
            fail("It was rejected just as a nonsense command is.", *subject.cited(evidence)),
            "Its row is unlike those of the real commands, and may list something else.",
            when=not _is_like_a_command(subject, subject.node),
        )
    if verdict is Existence.ACCEPTED or subject.command.runtime_state == "runtime_confirmed":
        return PASS
    refuses = any(exit_code(r.observation) for r in subject.facts.root.of(Purpose.UNKNOWN_COMMAND))
    if refuses and len(subject.path) == 1 and any(run.succeeded for run in subject.runs):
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
    command = subject.inference.commands.get(("version",))
    answers = (body.record.observation for body in command.all_bodies) if command else ()
    if any(exit_code(seen) == 0 and re.search(r"\d\.\d", seen.stdout) for seen in answers):
        return PASS
    if not asked:
        return unmeasured("It was not safe to ask.")
    tried = {word for record in asked for word in record.probe.invocation.args}
    untried = (flag for flag in subject.flags if tried.isdisjoint(flag.spellings))
    has_other_way = (command and command.command.confidence >= BELIEVED) or any(
        flag.value_kind == "boolean" and ("version" in flag.summary.lower() or flag.name == "-V")
        for flag in untried
    )
    failed = (
        r for r in asked if _ONLY_A_VERSION.fullmatch(r.observation.stdout + r.observation.stderr)
    )
    if record := next(failed, None):
        return fail(f"It printed a version, but exited {exit_code(record.observation)}.", record)
    return doubted(
        subject,
        fail("No version was printed.", *asked),
        "Help lists another way to ask, from which we have no version.",
        when=has_other_way,
    )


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
    budget = int(subject.scoring.thresholds["help_tokens"])
    if tokens > budget:
        return fail(f"The page is about {tokens:,} tokens; the budget is {budget:,}.", found.record)
    return PASS


@check(
    "discovery.described",
    "medium",
    title="Commands, flags or operands have no description",
    passes_when="Commands, flags and operands have descriptions.",
    why="With only a name to go by, an agent finds out what a thing does by trying it.",
    remedy="Give each command, flag and operand one line that says what it is for.",
    needs_help=always,
)
def described(subject: Subject) -> Verdict:
    found, command = subject.node.nearest_help, subject.command
    if subject.node.is_help_command or not subject.node.advertised:
        return NOT_APPLICABLE
    if found is None or not subject.node.helps:
        return unmeasured("Its page was not read.")
    flags = [
        claim.listed.row
        for claim in subject.own_flags
        if subject.spells_out(claim) and claim.flag.name not in ("--help", "-h", "--version")
    ]
    lines = {line.strip() for line in plain(found.text).split("\n")}
    told = {name for row in flags if _has_words(subject, row) for name in row.spellings}
    bare = [row.name for row in flags if told.isdisjoint((row.name, row.name.replace("no-", "")))]
    if len(bare) == 1 and len(flags) > _MOST_NAMED:
        bare = []  # it most likely shares the words of the row beside it
    bare += (
        place.name
        for place in command.positionals
        if subject.has_body
        and not (place.summary or place.choices)
        and (place.name in lines or _CRYPTIC.fullmatch(place.name))
        and not _is_a_description(found.page, place.name)
        and not traces.has_words_for(found.text, [place.name])
    )
    # The name of a program says what it is more often than we can tell.
    is_nameless = bool(subject.path) and not (command.summary or command.description)
    # A page that several commands share may describe each of them in any manner.
    is_on_shared_page = len(subject.path) > 1 and not subject.node.help
    if is_nameless and is_on_shared_page and not bare:
        return NOT_APPLICABLE
    is_nameless = is_nameless and not (is_on_shared_page or _is_spoken_of(subject))
    if not bare and not is_nameless:
        return PASS
    if found.page.unread:
        return unmeasured("Its page has lines that we could not read.")
    lacking = ["what the command does"] * is_nameless + bare
    more = f" and {len(lacking) - _MOST_NAMED} more" if lacking[_MOST_NAMED:] else ""
    verdict = fail(
        f"Its help does not describe {', '.join(lacking[:_MOST_NAMED])}{more}.", found.record
    )
    above = subject.node.parent
    if is_nameless and not (above and above.path and above.best_summary):
        return verdict.caused_by("the list of commands")
    # The words for the command, or for the one above it, say much of what the rest is for.
    share = len(bare) / (len(flags) + len(command.positionals)) if bare else 0.0
    bare_flags = sum(name.startswith("-") for name in bare)
    verdict = verdict.partly(max(MINOR * is_nameless, share * (1.0 if bare_flags else MINOR)))
    verdict = verdict.mild(when=bare_flags < _FEW or share < 0.5 or not subject.node.help)
    # A row that several pages have in common is written once, and so is a list of commands.
    return verdict.caused_by(" ".join(bare) or f"the list of {' '.join(subject.path[:-1])}")


def _is_a_description(page: Page, line: str) -> bool:
    return any(row.summary == line for row in page.options)


def _is_spoken_of(subject: Subject) -> bool:
    """In prose, or in a row that gives the whole call and then its purpose."""
    call = " ".join((subject.facts.run.target.name, *subject.path))
    pages = (found for node in subject.node.ancestors() for found in node.pages)
    in_row = any(traces.has_words_for(found.text, [call]) for found in pages)
    return in_row or _in_prose(subject, subject.path[-1:])


def _has_words(subject: Subject, row: OptionRow) -> bool:
    """Its row has a description, or the prose of some page speaks of it."""
    if row.summary or row.description or row.negates:
        return True
    in_row = traces.has_words_for(subject.page_text, row.spellings)
    return in_row or _in_prose(subject, row.spellings)


def _in_prose(subject: Subject, words: Sequence[str]) -> bool:
    """Whether a line on the way to the command goes on from one of the words with a sentence."""
    either = "|".join(map(re.escape, words))
    prose = re.compile(rf"(?<![\w\[|({{,-])(?:{either})(?![\w,|-]).*\b[a-z]{{2,}} [a-z]{{2,}}\b")
    nodes = (subject.node, *subject.node.ancestors())
    lines = (line for node in nodes for found in node.pages for line in found.text.split("\n"))
    program = subject.facts.run.target.name
    return any(prose.search(plain(ln)) for ln in lines if program not in ln.split()[:2])


@check(
    "discovery.examples",
    "low",
    title="No help page has an example",
    passes_when="Some help page shows an example.",
    why="One whole call shows an agent what a table of flags leaves it to work out.",
    remedy="End the help of the main commands with one or two calls that work as they stand.",
    needs_help=lambda subject: not subject.path,
)
def examples(subject: Subject) -> Verdict:
    if subject.path:
        return NOT_APPLICABLE
    shown = any(command.examples for command in subject.inference.shape.commands)
    # Under no heading, an example is an indented or quoted call with no placeholder.
    name, word = re.escape(subject.facts.run.target.name), r"(?: [^\sA-Z<\[{`][^\s`]*)"
    call = re.compile(
        rf"(?m)^\s+{name}{word}{{2,}}$|[`'\"]{name}(?!.{{0,40}}help){word}{{2,}}[`'\" ]"
        rf"|e\.g\.,?\s+`?{name}\s"
    )
    texts = map(plain, subject.program.pages)
    if shown or any(says("examples", text) or call.search(text) for text in texts):
        return PASS
    program, words = subject.facts.run.target.name, list(subject.node.children)
    return doubted(
        subject,
        on_no_page(subject, "None of its pages shows a whole call as an example."),
        "A page has a line that may be an example.",
        when=any(traces.has_call(text, program, words) for text in subject.program.pages),
    )
