"""Can an agent build a right call from the help?"""

from __future__ import annotations

import re
from collections.abc import Sized

from cliare.checks import traces
from cliare.checks.base import (
    NOT_APPLICABLE,
    PASS,
    Verdict,
    always,
    check,
    doubted,
    fail,
    unmeasured,
    worst,
)
from cliare.checks.subject import Subject
from cliare.extract.facts import OptionRow
from cliare.extract.messages import names, says
from cliare.extract.output import parse_output
from cliare.grammar.words import vocabulary
from cliare.infer.flags import FlagClaim
from cliare.model.documents import nearest
from cliare.model.evidence import Purpose, Record
from cliare.observe.bodies import Result, read_body
from cliare.observe.examples import Example, examples_of
from cliare.observe.flag_trials import Outcome, Reaction
from cliare.observe.misuses import is_switch, misuses, nonsense_runs, objects, values_heeded
from cliare.observe.node import CommandNode, Existence

#: About how many flags an agent tries on a command. One bad flag among very many spoils little.
_FLAGS_A_CALL = 4
_OF_A_MODE = "What it rejected may belong to a mode that its first operand chooses."
_PAST_THE_PARSER = (Result.RAN, Result.FAILED, Result.BLOCKED)


@check(
    "grammar.usage-line",
    "medium",
    title="A help page has no usage line",
    passes_when="There is a usage line.",
    why="The usage line is the only place that gives the order and the number of operands.",
    remedy="Start the page with a line such as `Usage: tool add [OPTIONS] NAME`.",
    needs_help=always,
    shared=True,
)
def usage_line(subject: Subject) -> Verdict:
    found = subject.node.help
    if found is None:
        return PASS if subject.node.patterns else unmeasured("It has no page of its own.")
    verdict = PASS if found.page.usage else fail("The page has no usage line.", found.record)
    # Without operands, the line would only say that there are flags.
    has_operands = found.page.operands or any(
        body.result is Result.MISSING_OPERAND for body in subject.usual_bodies
    )
    return doubted(
        subject,
        verdict.mild(when=subject.grammar.is_group or not has_operands),
        "The page may give its usage in a form that we cannot read.",
        when=traces.has_usage(found.text, subject.facts.run.target.name),
    )


@check(
    "grammar.operands-shown",
    "medium",
    title="The parser demands an operand that usage does not show",
    passes_when="Operands that the parser demands are in the usage line.",
    why="An agent that follows the usage line makes a call that cannot work.",
    remedy="Name each required operand in the usage line.",
    needs_help=always,
)
def operands_shown(subject: Subject) -> Verdict:
    grammar, reactions = subject.grammar, subject.facts.trials.reactions
    if grammar.is_group or grammar.operands is None or subject.node.is_help_command:
        return NOT_APPLICABLE
    bare = [body for body in subject.bodies if body.record.probe.purpose is Purpose.BARE]
    bare += (run.body for run in subject.usual_runs if not run.operands)
    demands = [body.record for body in bare if body.result is Result.MISSING_OPERAND]
    demands += [r for r in subject.records if reactions.get(r.id) is Reaction.WANTS_OPERAND]
    demands = [record for record in demands if not _asks_for_a_flag(subject, record)]
    if demands and not grammar.operands and subject.node.nearest_help:
        page = subject.node.nearest_help.record
        verdict = fail("It asks for an operand, and usage shows none.", demands[0], page)
        verdict = doubted(
            subject,
            verdict,
            "It asks only beside flags, so it may be a value that it misses.",
            when=bare and not any(body.result is Result.MISSING_OPERAND for body in bare),
        )
        # An example shows a reader the operand, so that only the usage line is at fault.
        if subject.command.examples:
            return verdict.mild().caused_by("Only the examples show the operands.")
        return verdict
    if grammar.operands or any(body.result in (Result.RAN, Result.FAILED) for body in bare):
        return PASS
    return unmeasured("Usage shows no operand, and no call without one got past the parser.")


def _asks_for_a_flag(subject: Subject, record: Record) -> bool:
    """To many parsers a required flag is an argument too, with or without its dashes."""
    message, sent = "\n".join(subject.message(record)), record.probe.invocation.args
    dashed = set(re.findall(r"(?<![\w-])--?\w[\w-]*", message)) - {"--help", "-h", *sent}
    return any(
        not dashed.isdisjoint(flag.spellings)
        or (flag.value_name and len(flag.name) > 2 and names(message, flag.name))
        for flag in subject.flags
    )


@check(
    "grammar.listed-flags-exist",
    "high",
    title="Help lists a flag that the parser does not know",
    passes_when="The parser accepts every listed flag.",
    why="An agent trusts the page, and cannot repair a call that follows it exactly.",
    remedy="Remove the flag from help or restore it. Generate the page from the parser.",
    needs_help=always,
)
def listed_flags_exist(subject: Subject) -> Verdict:
    listed = [claim for claim in subject.own_flags if claim.listed.advertised]
    # A manual is installed apart from the program, and may be of another version.
    manuals = {f.record.id for f in (*subject.node.helps, *subject.node.more) if f.page.is_manual}
    stale = [c for c in listed if c.refuted and not manuals.issuperset(c.listed.listings.values())]
    stale = list(filter(subject.spells_out, stale))
    stale = [claim for claim in stale if not _is_known_below(subject, claim)]
    if stale:
        which = ", ".join(claim.listed.row.name for claim in stale)
        shown_by = subject.cited(reversed(stale[0].claim.evidence))
        verdict = fail(f"The parser rejected {which}.", *shown_by).partly(_spoils(stale, listed))
        return doubted(subject, verdict, _OF_A_MODE, when=_has_modes(subject, subject.node))
    terse = [c for c in listed if not manuals.issuperset(c.listed.listings.values())]
    if unknown := _unknown_in_runs(subject, listed if subject.first_rules else terse):
        did, shown_by = next(iter(unknown.values()))
        reason = f"The parser {did} {', '.join(unknown)}, as it does nonsense."
        return fail(reason, *shown_by).partly(_spoils(unknown, listed))
    if any(claim.flag.runtime_confirmed for claim in listed) or _was_taken(subject, listed):
        return PASS
    if _only_inform(subject, listed):
        return NOT_APPLICABLE
    return (
        unmeasured("The parser's errors did not show which flags it knows.")
        if listed
        else NOT_APPLICABLE
    )


def _is_known_below(subject: Subject, claim: FlagClaim) -> bool:
    """The page of a group may list the flags of its commands."""
    below = (subject.inference.flags.get(node.path, []) for node in subject.node.descendants())
    return not subject.first_rules and any(
        other.flag.runtime_confirmed and other.flag.name == claim.flag.name
        for claims in below
        for other in claims
    )


def _has_modes(subject: Subject, node: CommandNode) -> bool:
    """Its first operand chooses what it does, and we know none of the choices as a command."""
    first = [place.name.lower() for place in subject.facts.grammar(node).required_operands[:1]]
    return not node.children and not vocabulary("slots", "modes").isdisjoint(first)


def _spoils(stale: Sized, listed: Sized) -> float:
    return _FLAGS_A_CALL * len(stale) / max(len(listed), 1)


def _only_inform(subject: Subject, listed: list[FlagClaim]) -> bool:
    """Help and the version have checks of their own."""
    return not subject.first_rules and all(
        {"--help", "-h", "--version"}.intersection(claim.flag.spellings) for claim in listed
    )


def _was_taken(subject: Subject, listed: list[FlagClaim]) -> bool:
    """Whether a run shows that the parser knows one of them."""
    if any(map(objects, misuses(subject.node))) or any(values_heeded(subject.node).values()):
        return True
    switches = {(claim.flag.name,) for claim in listed if claim.flag.value_kind == "boolean"}
    usual = {
        (r.operands, r.world): r.record.observation.stdout
        for r in subject.usual_runs
        if not r.flags
    }
    for run in (run for run in subject.runs if run.flags in switches and run.succeeded):
        text = run.record.observation.stdout
        if usual.get((run.operands, run.world), text) != text and run.flags[0] not in text:
            return True
    controls, parsing = nonsense_runs(subject.node), subject.command.parsing
    is_strict = all(map(objects, controls)) if controls else parsing and parsing.rejects_flags
    if not is_strict or not subject.sees_worlds:
        return False
    # Beside a flag that it knows, a call goes as far as it does without.
    known = {claim.flag.name for claim in listed} - {"--help", "-h", "--version"}
    failing = subject.in_world(Purpose.FAILURE_MODE)
    calls = [
        *subject.claims.all_bodies,
        *(read_body(subject.facts, subject.node, r) for r in failing),
    ]
    given = [body for body in calls if known.intersection(body.record.probe.invocation.args)]
    without = {b.message for b in calls if b.result in _PAST_THE_PARSER and b not in given}
    return any(body.result is Result.RAN or body.message in without for body in given)


def _unknown_in_runs(
    subject: Subject, listed: list[FlagClaim]
) -> dict[str, tuple[str, list[Record]]]:
    """The flags that fared as nonsense did in a call that works, each with how and where."""
    controls = nonsense_runs(subject.node) if subject.sees_worlds else []
    spelled = {claim.flag.name: claim.flag for claim in listed if subject.spells_out(claim)}
    doubted = {name for name, flag in spelled.items() if not flag.runtime_confirmed}
    found: dict[str, tuple[str, list[Record]]] = {}
    runs = [run for run in subject.runs if len(run.flags) == 1 and run.flags[0] in doubted]
    if all(map(objects, controls)):
        for run in runs:
            lines = run.body.message.split("\n")
            if any(says("unknown_flag", line) and run.flags[0] in line for line in lines):
                found[run.flags[0]] = "rejected", [run.record, *controls]
        return found
    objections, heeded = subject.program.objections, values_heeded(subject.node)
    for record in misuses(subject.node):
        # Few parsers mind a value after a switch, and all that do mind a value that is missing.
        minded = [each for each in objections if is_switch(each) or not is_switch(record)]
        name = record.probe.subjects[0]
        if name in spelled and not objects(record) and not heeded.get(name, not minded):
            found[name] = "ignores", [record, *controls, *minded[:1]]
    for run in runs:
        mode, text = subject.mode_of(run.record), run.record.observation.stdout
        is_unchanged = run.answered and text == controls[0].observation.stdout
        is_known = any(objects(r) for r in misuses(subject.node) if r.probe.subjects == run.flags)
        if mode and is_unchanged and not (is_known or parse_output(mode, text)):
            found[run.flags[0]] = "ignores", [run.record, *controls]
    return found


@check(
    "grammar.values-shown",
    "medium",
    title="A flag needs a value and help does not say so",
    passes_when="A flag that needs a value says so.",
    why="Used as a switch, the flag swallows the next argument or fails.",
    remedy="Show a value name beside the flag, such as `--limit N`.",
    needs_help=always,
    sampled=True,
)
def values_shown(subject: Subject) -> Verdict:
    listed = [claim for claim in subject.own_flags if claim.listed.advertised]
    hidden = [c for c in listed if c.takes_value and c.listed.row.value_kind == "boolean"]
    hidden = [c for c in hidden if f"{c.flag.name}=" not in subject.page_text]
    hidden = [c for c in hidden if subject.first_rules or not _hints_at_a_value(c.listed.row)]
    if hidden:
        which = ", ".join(claim.flag.name for claim in hidden)
        evidence = (str(hidden[0].takes_value), *hidden[0].listed.listings.values())
        reason = f"Help shows no value for {which}, and the parser takes one."
        return fail(reason, *subject.cited(evidence)).partly(_spoils(hidden, listed))
    if any(claim.flag.runtime_confirmed for claim in listed) or _was_taken(subject, listed):
        return PASS
    is_moot = not listed or _only_inform(subject, listed)
    return NOT_APPLICABLE if is_moot else unmeasured("No flag was tried.")


def _hints_at_a_value(row: OptionRow) -> bool:
    """Its description gives choices, a type or a default that no switch has."""
    has_default = (row.default or "").lower() not in ("", "true", "false", "on", "off")
    return bool(row.choices or row.value_type or has_default)


@check(
    "grammar.examples-valid",
    "medium",
    title="An example in the help cannot work",
    passes_when="Examples use only commands and flags that exist, and show the required operands.",
    why="Agents copy examples more readily than they read tables.",
    remedy="Correct the example, and have a test parse each example with the real parser.",
    needs_help=always,
)
def examples_valid(subject: Subject) -> Verdict:
    calls = examples_of(subject.node, subject.facts.reader.program)
    # One example may define the alias that the next one calls.
    defined = {word for call in calls for word in call.rest}
    return worst(_judge_call(subject, call, defined) for call in calls)


def _meant_as_command(subject: Subject, node: CommandNode) -> bool:
    """A line about something else, such as a settings file, may start with the program's name."""
    siblings = node.parent.children.values() if node.parent else ()
    real = [other.path[-1] for other in siblings if subject.facts.believed(other)]
    below = node.path[: len(subject.path)] == subject.path
    return below or node.advertised or bool(nearest(node.path[-1], real, likeness=0.8))


def _judge_call(subject: Subject, call: Example, defined: set[str]) -> Verdict:
    facts, node = subject.facts, call.node
    verdict, evidence = facts.existence(node)
    if verdict is Existence.REJECTED:
        if node.path[-1] in defined or not _meant_as_command(subject, node):
            return NOT_APPLICABLE
        return fail(
            f"The parser rejected `{node.path[-1]}` of: {call.text}",
            *subject.cited((*evidence, call.evidence)),
        )
    known = {s: c.flag for c in subject.inference.flags_for(node.path) for s in c.flag.spellings}
    for name in call.flags:
        trials = facts.trials.of(node.path, known[name].name if name in known else name)
        if rejected := [trial.evidence for trial in trials if trial.outcome is Outcome.REJECTED]:
            shown_by = subject.cited((rejected[0], call.evidence))
            stale = fail(f"The parser rejected {name} of: {call.text}", *shown_by)
            return doubted(subject, stale, _OF_A_MODE, when=_has_modes(subject, node))
    # Usage alone may overstate what is needed, so the parser must have said so too.
    bodies = subject.inference.commands[node.path].bodies
    missing = [body.record for body in bodies if body.result is Result.MISSING_OPERAND]
    if missing and not call.rest:
        return fail(
            f"A required operand is missing from: {call.text}",
            missing[0],
            *subject.cited([call.evidence]),
        )
    return PASS
