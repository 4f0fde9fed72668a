"""Can an agent build a right call from the help?"""

from __future__ import annotations

from difflib import get_close_matches

from cliare.checks.base import NOT_APPLICABLE, PASS, Verdict, always, check, fail, unmeasured, worst
from cliare.checks.subject import Subject
from cliare.model.evidence import Purpose
from cliare.observe.bodies import Result
from cliare.observe.examples import Example, examples_of
from cliare.observe.flag_trials import Outcome, Reaction
from cliare.observe.node import CommandNode, Existence


@check(
    "grammar.usage-line",
    "medium",
    title="A help page has no usage line",
    passes_when="There is a usage line.",
    why="The usage line is the only place that gives the order and the number of operands.",
    remedy="Start the page with a line such as `Usage: tool add [OPTIONS] NAME`.",
    needs_help=always,
)
def usage_line(subject: Subject) -> Verdict:
    found = subject.node.help
    if found is None:
        return PASS if subject.node.patterns else unmeasured("It has no page of its own.")
    return PASS if found.page.usage else fail("The page has no usage line.", found.record)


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
    demands = [body.record for body in bare if body.result is Result.MISSING_OPERAND]
    demands += [r for r in subject.records if reactions.get(r.id) is Reaction.WANTS_OPERAND]
    if demands and not grammar.operands and subject.node.nearest_help:
        page = subject.node.nearest_help.record
        return fail("It asks for an operand, and usage shows none.", demands[0], page)
    if grammar.operands or any(body.result is Result.RAN for body in bare):
        return PASS
    return unmeasured("Usage shows no operand, and it was not safe to call the command without.")


@check(
    "grammar.listed-flags-exist",
    "high",
    title="Help lists a flag that the parser rejects",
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
    if stale:
        names = ", ".join(claim.listed.row.name for claim in stale)
        return fail(
            f"The parser rejected {names}.", *subject.cited(reversed(stale[0].claim.evidence))
        )
    if any(claim.flag.runtime_confirmed for claim in listed):
        return PASS
    return (
        unmeasured("The parser's errors did not show which flags it knows.")
        if listed
        else NOT_APPLICABLE
    )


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
    if hidden:
        names = ", ".join(claim.flag.name for claim in hidden)
        evidence = (str(hidden[0].takes_value), *hidden[0].listed.listings.values())
        return fail(
            f"Help shows no value for {names}, and the parser takes one.", *subject.cited(evidence)
        )
    if any(claim.flag.runtime_confirmed for claim in listed):
        return PASS
    return unmeasured("No flag was tried.") if listed else NOT_APPLICABLE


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
    return below or node.advertised or bool(get_close_matches(node.path[-1], real, cutoff=0.8))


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
            return fail(
                f"The parser rejected {name} of: {call.text}",
                *subject.cited((rejected[0], call.evidence)),
            )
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
