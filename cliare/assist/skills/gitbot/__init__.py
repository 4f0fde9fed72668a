"""Turns an everyday git request into the command that suits the current repository."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cliare.assist.api import Action, Skill, State, UnavailableError
from cliare.assist.programs import installed
from cliare.assist.request import LONGEST_REQUEST, request_in
from cliare.assist.skills.gitbot import branches, changes, history, remotes  # noqa: F401
from cliare.assist.skills.gitbot.matching import Match, best_match, candidates, intents
from cliare.assist.skills.gitbot.plans import Plan, Wish, plan_for
from cliare.assist.skills.gitbot.repository import Repository, read
from cliare.assist.skills.gitbot.words import JOINING, Token, lexicon, resolved, tokens_of
from cliare.assist.verify import verified
from cliare.model.escape import for_shell

MOST_TOKENS = 40
#: Every word is accounted for, and one of them belongs to git.
SURE = 0.92
#: Every word is accounted for, but only the folder suggests git, as with "push".
IN_CONTEXT = 0.7
LEAST = 0.5
#: What is left of the confidence for a second reading.
OTHERWISE = 0.3
_ASKS_FOR_A_MANUAL = re.compile(r"\b(?:what|how) (?:does|do) (?!i\b).*\b(?:do|work)\W*$", re.I)


@dataclass(frozen=True)
class _Reading:
    plan: Plan
    matches: tuple[Match, ...]

    @property
    def fit(self) -> float:
        return math.prod(match.fit for match in self.matches)


class Gitbot(Skill):
    description = "Turns a git or GitHub request into the command that suits this repository."
    events = ("after", "question")
    failures_only = True

    def prepare(self) -> None:
        lexicon()
        intents()

    def sense(self, state: State) -> list[Action]:
        text = request_in(state)
        if not text or len(text) > LONGEST_REQUEST or "\0" in text:
            return []
        tokens = tokens_of(text)
        telling = state.addressed or any(_is_telling(token) for token in tokens)
        if _ASKS_FOR_A_MANUAL.search(text) or not _is_worth_a_look(tokens, telling):
            return []
        try:
            repo = read(state)
            reading = _read([resolved(token, repo) for token in tokens], repo)
        except UnavailableError:
            if telling and (match := best_match(tokens)) and match.fit > LEAST:
                raise
            return []
        if reading is None:
            return []
        confidence = _confidence(reading, repo, telling) * reading.plan.chance
        if confidence <= LEAST:
            return []
        if any(call[0] == "gh" for call in reading.plan.calls) and not installed("gh", state):
            raise UnavailableError("That needs gh. Get it from https://cli.github.com")
        plans = [(reading.plan, confidence), (reading.plan.otherwise, confidence * OTHERWISE)]
        return [verified(_action(plan, sure, repo), state) for plan, sure in plans if plan]


def _is_telling(token: Token) -> bool:
    is_word = not token.quoted and token.text.lower() in lexicon().telling
    return is_word or "default" in token.kinds or token.kinds.get("url", "").endswith(".git")


def _is_worth_a_look(tokens: Sequence[Token], telling: bool) -> bool:
    """Most requests are for other skills, and should not cost a reading of the repository."""
    unknown = sum(token.concept is None for token in tokens)
    return len(tokens) <= MOST_TOKENS and (telling or unknown <= 5) and any(candidates(tokens))


def _confidence(reading: _Reading, repo: Repository, telling: bool) -> float:
    if telling:
        return SURE * reading.fit
    if repo.reader is None and not all(match.intent.anywhere for match in reading.matches):
        return 0
    if any(match.names_a_ref for match in reading.matches):
        return SURE * reading.fit**2
    if any(match.suits_others for match in reading.matches):
        return 0
    return IN_CONTEXT * reading.fit**3


def _read(tokens: list[Token], repo: Repository, depth: int = 0) -> _Reading | None:
    """As one request or, where that leaves words over, as one and then the rest."""
    best = _read_one(tokens, repo, depth)
    joints = [at for at, token in enumerate(tokens) if token.concept == JOINING][:3]
    for at in joints if depth < 3 else ():
        if best and best.fit == 1:
            break
        first = _read_one(tokens[:at], repo, depth)
        if first is None or first.fit <= LEAST:
            continue
        rest = _read(tokens[at + 1 :], first.plan.leaves or repo, depth + 1)
        if rest and (both := _joined(first, rest)) and (best is None or both.fit > best.fit):
            best = both
    return best


def _read_one(tokens: list[Token], repo: Repository, depth: int) -> _Reading | None:
    match = best_match(tokens)
    # What a later step would lose cannot be told from the repository as it is now.
    if match is None or match.fit <= LEAST or (depth and match.intent.effect == "risks"):
        return None
    plan = plan_for(Wish(match, repo))
    return _Reading(plan, (match,)) if plan else None


def _joined(first: _Reading, rest: _Reading) -> _Reading | None:
    matches, one, other = first.matches + rest.matches, first.plan, rest.plan
    if not one.calls:
        return replace(first, matches=matches)
    if not other.calls:
        return None
    calls, chance = [*one.calls, *other.calls], one.chance * other.chance
    return _Reading(Plan(f"{one.does}. {other.does}", calls, chance=chance), matches)


def _action(plan: Plan, confidence: float, repo: Repository) -> Action:
    return Action(
        command=" && ".join(map(for_shell, plan.calls)) or None,
        description=f"{plan.does}.",
        explanation=_situation(repo) if repo.reader else "",
        confidence=confidence,
    )


def _situation(repo: Repository) -> str:
    facts = [f"On {repo.branch}" if repo.branch else "HEAD is detached"]
    facts.append(f"tracking {'/'.join(repo.upstream)}" if repo.upstream else "with no upstream")
    facts += [f"in a {repo.operation}"] if repo.operation else []
    counts = f"{len(repo.staged)} staged, {len(repo.unstaged)} unstaged"
    return f"{', '.join(facts)}; {counts}, {len(repo.untracked)} untracked."
