"""Answers a request from all that is learned and indexed at once, so that the lines compete."""

from __future__ import annotations

import threading
from collections.abc import Collection

from cliare.assist.api import Action, State
from cliare.assist.composing.frames import Source
from cliare.assist.composing.model import fitted
from cliare.assist.composing.moves import Listener
from cliare.assist.composing.rating import Answer, offered, rated
from cliare.assist.composing.retrieval import Retriever
from cliare.assist.composing.search import Search, found_for
from cliare.assist.effects import destroys
from cliare.assist.knowledge import tldr
from cliare.assist.knowledge.index import storable
from cliare.assist.programs import programs_on_path
from cliare.assist.request import LONGEST_REQUEST, read_request, request_in
from cliare.assist.verify import verified
from cliare.library import store as library

MOST_TOKENS = 60

_lock = threading.Lock()
_retriever = Retriever()
#: The skills are handed the same event side by side, and share the work for it.
_last: tuple[State | None, list[Answer]] = None, []


def actions_for(state: State, sources: Collection[Source]) -> list[Action]:
    global _last
    with _lock:
        if _last[0] is not state:
            _last = state, _answers(state)
        answers = _last[1]
    own = [answer for answer in answers if answer.line.frame.source in sources]
    return [verified(_action(answer), state) for answer in own]


def _answers(state: State) -> list[Answer]:
    text = request_in(state)
    # An operand that is not valid text could not be written back as it was typed.
    if text is None or len(text) > LONGEST_REQUEST or storable(text) != text or "\0" in text:
        return []
    request = read_request(text, state.cwd)
    if not 0 < len(request.tokens) <= MOST_TOKENS:
        return []
    heard, programs = Listener(request, fitted()), programs_on_path(state)
    found = found_for(heard, _retriever, programs, library.names())
    answers = offered(rated(Search(heard, found, programs).lines(), heard))
    if state.event == "question" or state.addressed:
        return answers
    # A slip at the prompt must not be one key away from harm.
    return [a for a in answers[:1] if not (a.line.missing or destroys(a.line.command, state.cwd))]


def _action(answer: Answer) -> Action:
    line, frame = answer.line, answer.line.frame
    missing = ", ".join(f"{{{{{name}}}}}" for name in dict.fromkeys(line.missing))
    unused = ", ".join(token.text for token in answer.unused)
    flags = dict.fromkeys(move.part for move in line.moves if move.part and move.part.summary)
    account = [f"{', '.join(dict.fromkeys((p.long, p.flag)))}: {p.summary}" for p in flags]
    description = f"{frame.name}: {frame.description}".removesuffix(": ")
    if frame.source != "shape":
        source = "the tldr page" if frame.source == "tldr" else "your example"
        description = f'Like the example "{frame.description.rstrip(".")}".'
        account.append(f"Adapted from {source} {frame.origin}: {frame.example}")
        account += [tldr.CREDIT] if frame.source == "tldr" else []
    warnings = [
        missing and f"Fill in {missing}.",
        unused and f"Nothing in it stands for: {unused}.",
    ]
    return Action(
        command=line.command,
        description=" ".join(filter(None, [*warnings, description])),
        explanation="\n".join(account),
        confidence=answer.chance,
    )
