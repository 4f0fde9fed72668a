"""Finds the intent that accounts best for the words of a request, in whatever order they come."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

from cliare.assist.skills.gitbot.words import FILLER, Token, lexicon

#: What is left of the fit for each word that a phrasing does not account for.
SPARE = 0.88
STRANGE = {"reads": 0.72, "writes": 0.62, "risks": 0.45}
CONTRARY = 0.35
_VAGUE: dict[str | None, float] = {"ref": 0.1, "name": 0.2, "term": 0.2, "path": 0.2}
_LOOKS = ("show", "line")
_REPOSITORY_KINDS = frozenset(["branch", "ref", "tag", "remote"])


@dataclass(frozen=True)
class Term:
    """`a|=b` is a concept or a word. `$kind+` is operands, and `$kind@a|b` one with either role."""

    concepts: tuple[str, ...] = ()
    kind: str | None = None
    roles: tuple[str, ...] = ()
    many: bool = False

    @classmethod
    def all_in(cls, text: str) -> tuple[Term, ...]:
        terms = []
        for word in text.split():
            kind, _, roles = word[1:].partition("@")
            many = kind.endswith("+") or kind == "file"
            operand = cls((), kind.rstrip("+"), tuple(filter(None, roles.split("|"))), many)
            terms.append(operand if word[0] == "$" else cls(tuple(word.split("|"))))
        # The choosiest go first, so that a looser one does not take their token.
        return tuple(sorted(terms, key=lambda t: (bool(t.kind), not t.roles, t.kind == "name")))

    @property
    def slot(self) -> str:
        return self.roles[0] if self.roles else self.kind or ""

    def takes(self, token: Token) -> bool:
        if self.kind is None:
            return not _senses(token).isdisjoint(self.concepts)
        return self.kind in token.kinds and (not self.roles or token.role in self.roles)


def _senses(token: Token) -> set[str]:
    return {token.concept, f"={token.text.lower()}"} if token.concept else set()


@dataclass(frozen=True)
class Intent:
    """A table of intents.toml, which explains the keys."""

    name: str
    phrasings: tuple[tuple[Term, ...], ...]
    optional: tuple[Term, ...]
    effect: Literal["reads", "writes", "risks"] = "writes"
    needs: Sequence[str] = ()
    unless: Sequence[str] = ()
    others: tuple[Term, ...] = ()
    anywhere: bool = False
    run: str = ""
    adds: Mapping[str, str] = field(default_factory=dict)
    does: str = ""


@dataclass(frozen=True)
class Match:
    intent: Intent
    #: 1 when every word is accounted for.
    fit: float
    concepts: frozenset[str]
    slots: Mapping[str, list[str]]
    #: It names a branch, a tag or a remote of this repository.
    names_a_ref: bool
    #: Without a word of git's it would be for another skill, as "files changed today" is.
    suits_others: bool
    #: Settles a tie.
    detail: float


@cache
def intents() -> tuple[Intent, ...]:
    tables: dict[str, dict[str, Any]] = {}
    for file in sorted(Path(__file__).with_name("intents").glob("*.toml")):
        tables |= tomllib.loads(file.read_text(encoding="utf-8"))
    return tuple(_intent(name, **table) for name, table in tables.items())


def _intent(name: str, say: str, may: str = "", others: str = "", **rest: Any) -> Intent:
    phrasings = tuple(map(Term.all_in, say.split(",")))
    return Intent(name, phrasings, Term.all_in(may), others=Term.all_in(others), **rest)


def candidates(tokens: Sequence[Token]) -> Iterator[tuple[Intent, tuple[Term, ...]]]:
    """The phrasings whose concepts are all there. It takes no repository to tell."""
    present = {sense for token in tokens for sense in _senses(token)}
    for intent in intents():
        for terms in intent.phrasings:
            if all(term.kind or not present.isdisjoint(term.concepts) for term in terms):
                yield intent, terms


def best_match(tokens: Sequence[Token]) -> Match | None:
    matches = filter(None, (_match(*each, tokens) for each in candidates(tokens)))
    return max(matches, key=lambda match: (round(match.fit, 3), match.detail), default=None)


def _match(intent: Intent, terms: tuple[Term, ...], tokens: Sequence[Token]) -> Match | None:
    left = [token for token in tokens if token.concept != FILLER]
    taken: list[tuple[Term, Token]] = []

    def take(term: Term, among: Sequence[Token]) -> bool:
        fitting = [token for token in among if term.takes(token)]
        # A word of ours is an operand only for want of another.
        if term.kind:
            fitting = [token for token in fitting if not token.concept] or fitting[:1]
        # "Add a to b" does not list two things to add.
        alike = [token for token in fitting if token.role in (None, fitting[0].role)]
        for token in alike if term.many else fitting[:1]:
            left[:] = [other for other in left if other is not token]
            taken.append((term, token))
        return bool(fitting)

    verb = next((token for token in left if token.concept != "git"), None)
    if any(token.text.lower() in intent.unless for token in left if token.concept):
        return None
    if not all(take(term, left) for term in terms):
        return None
    # Another word for what has been said, as in "commit history log", adds nothing.
    allowed = {concept for term in (*terms, *intent.optional) for concept in term.concepts}
    for term in intent.optional:
        if term.kind and not any(term == other for other, _ in taken):
            take(term, [token for token in left if token.concept is None])
    meant = [*left, *(token for term, token in taken if not term.kind)]
    concepts = {token.concept for token in meant if token.concept in allowed}
    fit = 1.0
    for token in left:
        if token.concept not in allowed or _is_a_name(token):
            fit *= _cost(token, intent, is_verb=token is verb)
    slots: dict[str, list[str]] = {}
    for term, token in taken:
        if term.kind:
            slots.setdefault(term.slot, []).append(token.kinds[term.kind])
    return Match(
        intent,
        fit,
        frozenset(filter(None, concepts)),
        slots,
        names_a_ref=any(term.kind in _REPOSITORY_KINDS for term, _ in taken),
        suits_others=any(term.takes(token) for term in intent.others for token in tokens),
        detail=sum(1 + bool(term.roles) - _VAGUE.get(term.kind, 0) for term in terms),
    )


def _is_a_name(token: Token) -> bool:
    """A word of ours that was given as a name, as in "called fix", is an operand."""
    return token.role == "as" and bool(token.kinds)


def _cost(token: Token, intent: Intent, *, is_verb: bool) -> float:
    words = lexicon()
    if _is_a_name(token) or (is_verb and token.concept in (None, "create")):
        return CONTRARY
    if token.concept is None:
        is_operand = token.quoted or not token.kinds.keys() <= {"name", "term", "path"}
        # What follows a preposition narrows the request, so to drop it would do too much.
        narrows = token.role is not None and intent.effect != "reads"
        plain = token.text.replace("'", "").isalpha()
        return STRANGE[intent.effect] if plain and not (is_operand or narrows) else CONTRARY
    if token.concept in words.free or (token.concept in _LOOKS and intent.effect == "reads"):
        return 1
    if token.concept in words.light:
        return STRANGE["risks"] if intent.effect == "risks" else SPARE
    return CONTRARY
