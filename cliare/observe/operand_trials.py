"""Reads what a parser said to a call with too few operands or too many."""

from __future__ import annotations

import re

from cliare.extract.messages import says
from cliare.grammar.match import misfit
from cliare.model.evidence import Purpose
from cliare.observe.bodies import Result, read_body
from cliare.observe.facts import Facts
from cliare.observe.flag_trials import Reaction
from cliare.observe.node import CommandNode
from cliare.observe.reader import exit_code


def refuses_too_few(facts: Facts, node: CommandNode) -> bool | None:
    """Whether it refused a bare call, where its usage or its own answer asks for more."""
    grammar = facts.grammar(node)
    if grammar.is_group:
        return None
    is_short = bool(grammar.forms) and misfit(grammar.forms, set(), (), str) is not None
    for record in node.of(Purpose.BARE):
        result = read_body(facts, node, record).result
        if result is Result.MISSING_OPERAND:
            return True
        if is_short and result in (Result.RAN, Result.MISSING_FLAG, Result.SHOWED_USAGE):
            return result is not Result.RAN
    reactions = (facts.trials.reactions.get(r.id) for r in node.of(Purpose.UNKNOWN_FLAG))
    return True if is_short and Reaction.WANTS_OPERAND in reactions else None


def refuses_too_many(facts: Facts, node: CommandNode) -> bool | None:
    """Whether it refused one more operand than its usage has a place for."""
    for record in node.of(Purpose.EXTRA_OPERAND):
        code = exit_code(record.observation)
        message = "\n".join(facts.reader.message(node, record))
        if code and says("extra_operand", message):
            return True
        if code is not None and not (says("missing_flag", message) or says("crash", message)):
            return bool(code and facts.reader.best_page(record.observation)[0].usage)
    return None


def names_missing_operand(facts: Facts, node: CommandNode) -> bool | None:
    """Whether its error for a missing operand uses the name that usage gives to it."""
    wanted = [operand.name.lower() for operand in facts.grammar(node).required_operands]
    for record in node.of(Purpose.BARE) if wanted else ():
        body = read_body(facts, node, record)
        if body.result is Result.MISSING_OPERAND:
            quoted = re.findall(r"[<'\"]([\w -]+)[>'\"]|: ([\w-]+)", body.message.lower())
            return any(word in wanted for words in quoted for word in words)
    return None
