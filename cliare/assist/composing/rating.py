"""Gives each line its chance of being right as a whole."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from math import exp, log, log1p

from cliare.assist.composing.account import ACCOUNTED, Account
from cliare.assist.composing.filling import Line
from cliare.assist.composing.model import Features, dot
from cliare.assist.composing.moves import Listener
from cliare.assist.request import Token

MOST_RATED, MOST_TRIED = 6, 40
#: A request can always mean something else.
SUREST = 0.95


@dataclass(frozen=True)
class Answer:
    line: Line
    #: The words and operands of the request that nothing in the line stands for.
    unused: tuple[Token, ...]
    #: What the chance is estimated from.
    signs: Features
    chance: float
    #: Under this chance it is not offered.
    least: float
    #: Its command is the one that the user's examples point to.
    favoured: bool


def rated(lines: Sequence[Line], heard: Listener) -> list[Answer]:
    """The likeliest distinct lines that may be offered at all, best first."""
    alike: dict[tuple[str, ...], list[Line]] = defaultdict(list)
    for line in lines:
        alike[_gist(line)].append(line)
    odds = [(same[0], sum(exp(x.score - lines[0].score) for x in same)) for same in alike.values()]
    total = sum(own for _, own in odds)
    commands: Features = defaultdict(float)
    for line, own in odds:
        commands[line.frame.name] += own / total
    odds.sort(key=lambda pair: -(pair[1] ** 0.5) * commands[pair[0].frame.name])
    predicted = [line for line in lines if line.start["predicted"] and line.frame.source == "own"]
    best = max(predicted, key=lambda x: x.start["predicted"] + commands[x.frame.name], default=None)
    favourite = best and best.frame.head[0]
    kept: list[tuple[Account, float, float]] = []
    for at, (line, own) in enumerate(odds):
        is_first = all(each.line.frame.head[0] != favourite for each, _, _ in kept)
        wanted = line.frame.head[0] == favourite and (is_first or line.start["previews"])
        if wanted or (len(kept) < MOST_RATED and at < MOST_TRIED):
            account = Account(line, heard)
            if (least := account.least_chance()) is not None:
                kept.append((account, own, least))
    answers, of_kept = [], sum(own for _, own, _ in kept) + 1e-9 * total
    for account, own, least in kept:
        line = account.line
        signs = _signs(account, own / total, commands[line.frame.name], own / of_kept)
        chance = min(SUREST, chance_of(signs, heard.model.chance))
        favoured = line.frame.head[0] == favourite
        answers.append(Answer(line, account.unused, signs, chance, least, favoured))
    return answers


def chance_of(signs: Features, weights: Features) -> float:
    return 1 / (1 + exp(-max(-30, dot(signs, weights))))


def offered(answers: Sequence[Answer]) -> list[Answer]:
    """Those that are likely enough. None is surer than one that comes before it."""
    kept = [answer for answer in answers if answer.chance >= answer.least]
    # Where no line is likely, the utility that the user's examples point to is the best start.
    predicted = next((answer for answer in kept if answer.favoured), None)
    if predicted and kept[0].chance < min(0.5, predicted.line.start["predicted_chance"] + 0.2):
        kept.sort(key=lambda answer: answer is not predicted)
    chances = accumulate((answer.chance for answer in kept), min)
    return [replace(answer, chance=chance) for answer, chance in zip(kept, chances, strict=True)]


def _gist(line: Line) -> tuple[str, ...]:
    """The same for lines that differ only in how their flags are written."""
    flags = sorted(f"{move.part.key} {move.at}" for move in line.moves if move.part)
    operands = [w for w in line.command.split() if not w.startswith("-") and w != "."]
    return (*flags, *operands)


def _signs(account: Account, share: float, of_command: float, of_kept: float) -> Features:
    line, heard, unused = account.line, account.heard, account.unused
    start = line.start
    flags = [move for move in line.moves if move.part]
    values = [move for move in line.moves if move.at is not None]
    needed = [at for at, names in enumerate(heard.losses) if names]
    lost = sum(heard.costs[at] * (1 - line.covered[at]) for at in needed)
    tied = sum(heard.ties.get(label, 0) for label in line.moves[0].labels)
    predicted = bool(start["predicted"])
    signs = {
        "bias": 1,
        "share": share,
        "log_share": log(share + 1e-4) / 3,
        "share_of_offerable": of_kept,
        "offerable_command": of_kept * of_command,
        "command_share": of_command,
        "log_command_share": log(of_command + 1e-4) / 3,
        "score": max(-15, min(line.score, 25)) / 10,
        "lost": log1p(lost),
        "unused_words": min(3, sum(token.plain for token in unused)),
        "any_unused": bool(unused),
        "unused_operands": min(2, sum(not token.plain for token in unused)),
        "uncovered": min(3, sum(line.covered[at] < ACCOUNTED for at in needed)),
        "denial": any(token.denies for token in heard.tokens),
        "length": log1p(len(needed)),
        "missing": bool(line.missing),
        "verb_lost": heard.tokens[heard.request.verb or 0] in unused,
        "asks_to_destroy": heard.request.destroys,
        "operands": sum(not token.plain for token in heard.tokens),
        "least_tie": min([2, *(2 * line.covered[at] + account.tie(at) for at in needed)]),
        "tied": max(-2, min(tied, 8)) / 4,
        "familiar": f"${line.frame.name}" in heard.model.ties.get("", {}),
        "flags": min(len(flags), 4),
        "weakest_flag": max(-6, min([0, *(move.score for move in flags)])) / 3,
        "plain_values": sum(m.features.get("plain_found") is False for m in values),
        "weakest_value": max(-6, min([1, *(move.score for move in values)])) / 3,
        "literals": start[f"{line.frame.source}_literals"],
        "cosine": start[f"{line.frame.source}_cosine"],
        "intact": line.intact,
        line.frame.source: 1,
        "with_predictions": predicted,
        "predicted_share": predicted * share,
    }
    kept = ("absent", "program_named", "other_named", "verb_heard", "contradicts")
    return signs | {name: start[name] for name in kept}
