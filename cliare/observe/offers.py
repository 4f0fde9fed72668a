"""The output modes that hold for one command, and the calls that select them."""

from __future__ import annotations

from cliare.observe.facts import Facts
from cliare.observe.flag_trials import DOUBTING, Outcome
from cliare.observe.listed_flags import ListedFlag
from cliare.observe.modes import Offer, offers
from cliare.observe.node import CommandNode


def usable_flags(facts: Facts, node: CommandNode) -> dict[str, ListedFlag]:
    """The flags that may choose a mode: the command's, and any that hold for it from above."""
    flags = dict(facts.grammar(node).mode_flags)
    source = node.nearest_help
    for ancestor in node.ancestors():
        shares_page = ancestor.help is source
        for name, flag in facts.grammar(ancestor).mode_flags.items():
            scoped = facts.trials.scope.get(name)
            holds = scoped.outcome not in DOUBTING if scoped else flag.said_global
            if (shares_page or holds) and flag.advertised:
                flags.setdefault(name, flag)
    return flags


def offers_for(facts: Facts, node: CommandNode) -> list[Offer]:
    if node.is_help_command:
        return []
    return offers(
        flag.row
        for name, flag in usable_flags(facts, node).items()
        if flag.advertised
        and not any(t.outcome is Outcome.REJECTED for t in facts.trials.of(node.path, name))
    )


def without_modes(facts: Facts, node: CommandNode, args: tuple[str, ...]) -> tuple[str, ...]:
    """The same call with no flag that chooses an output mode."""
    flags = usable_flags(facts, node)
    takes_value = {
        spelling: bool(offer.value or offer.needs_fields)
        for offer in offers_for(facts, node)
        for spelling in flags[offer.flag].row.spellings
    }
    kept: list[str] = []
    words = iter(args)
    for word in words:
        if word == "--":
            return (*kept, word, *words)
        if word.partition("=")[0] not in takes_value:
            kept.append(word)
        elif takes_value.get(word):
            next(words, None)
    return tuple(kept)


def selects(args: tuple[str, ...], offer: Offer) -> bool:
    options = args[: args.index("--")] if "--" in args else args
    line = f" {' '.join(options).replace('=', ' ')} "
    return f" {offer.flag} {offer.value + ' ' if offer.value else ''}" in line
