"""What may be wrong with a command's flags, or missing from them, as far as the scan can tell."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from statistics import fmean

from cliare.grammar.parse import spellings_of
from cliare.infer.commands import CommandClaims
from cliare.infer.inference import Inference
from cliare.model.shape import BELIEVED, Flag
from cliare.observe.flag_trials import DOUBTING
from cliare.observe.node import CommandNode


class Doubt(Enum):
    """Each one adds its `odds` against a command's flags being wholly right.

    The odds are rounded from the open part of the survey, where they rest on few wrong shapes.
    """

    UNASKED = (1.0, "command", "whose help was not asked for")
    PARTIAL = (0.3, "command", "with partial help or no page")
    UNREAD = (0.15, "line", "of help that could not be read")
    UNSETTLED = (0.15, "flag", "that help mentions and no probe settled")
    STALE = (0.15, "listed flag", "that the parser refused")
    UNCONFIRMED = (0.01, "flag spelling", "that the parser did not confirm")

    def __init__(self, odds: float, noun: str, phrase: str) -> None:
        self.odds, self.noun, self.phrase = odds, noun, phrase


@dataclass(frozen=True, slots=True)
class Doubts:
    #: The mean chance that a command's flags are wholly right.
    soundness: float
    #: How many there are of each kind, the costliest kind first.
    counts: dict[Doubt, int]


def weigh_doubts(inference: Inference) -> Doubts:
    commands = (c for c in inference.shape.commands if c.confidence >= BELIEVED)
    claims = (inference.commands[command.path] for command in commands)
    each = [_doubts_of(inference, c) for c in claims if _has_flags_to_find(c.node)]
    chances = [1 / (1 + sum(doubt.odds * n for doubt, n in found.items())) for found in each]
    cost = {
        doubt: sum(doubt.odds * found[doubt] * p for found, p in zip(each, chances, strict=True))
        for doubt in Doubt
    }
    ranked = sorted((doubt for doubt in Doubt if cost[doubt]), key=lambda doubt: -cost[doubt])
    return Doubts(fmean(chances), {doubt: sum(found[doubt] for found in each) for doubt in ranked})


def _has_flags_to_find(node: CommandNode) -> bool:
    return not (node.is_help_command or node.is_only_a_prefix)


def _doubts_of(inference: Inference, claims: CommandClaims) -> Counter[Doubt]:
    node, parsing = claims.node, claims.command.parsing
    if not node.helps or parsing is None:
        return Counter({Doubt.UNASKED: 1})
    pages = [found.page for found in (node.help, *node.more) if found]
    own = inference.flags.get(node.path, [])
    believed = [claim.flag for claim in own if claim.flag.confidence >= BELIEVED]
    known = spellings_of(claim.flag for claim in inference.flags_for(node.path))
    # The prose of a page among many speaks of other commands and programs too.
    stands_alone = len(inference.shape.commands) == 1
    named = {s for page in pages for row in page.options for s in row.spellings}
    named.update(s for p in pages for s in (p.stray_flags if stands_alone else p.mentioned_flags))
    unsettled = named.intersection(parsing.unsettled)
    return Counter(
        {
            Doubt.PARTIAL: int(not parsing.lists_all_flags),
            Doubt.UNREAD: sum(len(page.unread) for page in pages),
            Doubt.UNSETTLED: sum(_may_be_a_flag(word, known) for word in unsettled),
            Doubt.STALE: sum(claim.refuted and claim.listed.advertised for claim in own),
            Doubt.UNCONFIRMED: sum(_unconfirmed(inference, flag) for flag in believed),
        }
    )


def _may_be_a_flag(word: str, known: dict[str, Flag]) -> bool:
    """False for a number, a placeholder, and a bundle of known letters that may end in a value."""
    if len(word) == 2 or word in known:
        return True
    if word[1:].isdigit() or word[1:].isupper():
        return False
    for letter in word[1:]:
        flag = known.get(f"-{letter}")
        if flag is None or flag.value_kind != "boolean":
            return flag is None
    return False


def _unconfirmed(inference: Inference, flag: Flag) -> int:
    """A parser that took one spelling of a generated row is taken to know the others."""
    trials = inference.facts.trials
    if flag.runtime_confirmed or flag.name in ("--help", "--version"):
        return 0
    return sum(
        all(trial.outcome in DOUBTING for trial in trials.of(flag.command_path, spelling))
        for spelling in flag.spellings
    )
