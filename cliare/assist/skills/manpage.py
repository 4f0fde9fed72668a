"""Answers a question with the page, and the paragraph of it, that bears on it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice, takewhile

from cliare.assist.api import Action, Skill, State, UnavailableError
from cliare.assist.knowledge import man, tldr
from cliare.assist.knowledge.man_page import Entry
from cliare.assist.programs import installed
from cliare.assist.request import pieces, request_in
from cliare.assist.verify import verified
from cliare.model.escape import for_shell
from cliare.surface.terms import terms, vocabulary

#: The question is about a tool that it names, and the page has the answer.
ANSWERED = 0.9
#: It is about that tool, and a paragraph was chosen by its words or none was found.
LIKELY = 0.6
#: A task that names its tool. A command would serve better than a page.
NAMED = 0.3
BY_WORDS = 0.1
_ASKING = """what whats what's does do is are the a an for of in to me about mean means flag flags
    option options switch command program tool explain describe tell man manual page docs
    documentation show how work works use used usage where which help with please i"""
_FILLER = frozenset(_ASKING.split())
_ASKS_ABOUT = re.compile(
    r"\b(?:what(?:'?s| is| are| does| do)|explain|describe|tell me about|man|manual|means?"
    r"|flags?|options?|switch|usage|how (?:does|(?:do i|to) use))\b",
    re.I,
)
_FLAG = re.compile(r"--?[\w?][\w-]*")


@dataclass(frozen=True)
class _Question:
    text: str
    words: list[str]
    flags: list[str]

    @classmethod
    def read(cls, text: str) -> _Question:
        tokens = [word for token in islice(pieces(text), 40) for word in token.text.split()]
        flags = [found[0] for token in tokens if (found := _FLAG.match(token))]
        return cls(text, [t for t in tokens if t and not t.startswith("-")], flags)


class Manpage(Skill):
    description = "Answers from the installed man pages, with the tldr summary."
    events = ("after", "question")
    failures_only = True

    def sense(self, state: State) -> list[Action]:
        text = request_in(state)
        if text is None or not (state.event == "question" or man.INDEX.exists()):
            return []
        question = _Question.read(text)
        named = [_about(page, rest, question) for page, rest in _named_pages(question, state)]
        actions = sorted(filter(None, named), key=lambda action: -action.confidence)[:2]
        # With examples at hand, a page that only shares words with a task is worse than silence.
        guesses = state.addressed or not tldr.INDEX.exists()
        if guesses and (not actions or actions[0].confidence < LIKELY):
            pages = [page for page in man.search(text, 30) if _is_installed(page.name, state)]
            for rank, page in enumerate(pages[:3], 1):
                entries = _by_words(page.entries(), question.words)
                if _is_about(question, page, entries):
                    actions.append(_answer(page, entries, BY_WORDS / rank))
        distinct = {action.command: action for action in reversed(actions)}
        return [verified(a, state) for a in actions if distinct[a.command] is a]


def _is_installed(name: str, state: State) -> bool:
    """The page of a subcommand is named after its program."""
    return installed(name, state) or installed(re.split(r"[-_]", name)[0], state)


def _is_about(question: _Question, page: man.Page, entries: list[Entry]) -> bool:
    """One shared word is no reason to offer a page: it must have most of them."""
    texts = [page.name, page.summary, *(entry.text for entry in entries)]
    asked = set(terms(" ".join(filter(str.isalpha, question.words)))) - _FILLER
    return 2 * len(asked.intersection(terms(" ".join(texts)))) > len(asked)


def _named_pages(question: _Question, state: State) -> list[tuple[man.Page, list[str]]]:
    """Each with the words of the question that neither name it nor merely ask."""
    words, found = question.words, []
    plain = _FILLER | vocabulary().stop
    for at, word in enumerate(words):
        # `which` and `man` are programs too, but only where nothing else is asked about.
        meant = word.lower() not in plain or (at > 0 and plain.issuperset(words[1:]))
        if meant and installed(word, state) and (page := man.page_for(words[at:])):
            name = page.name.replace("_", "-")
            runs = ("-".join(words[at:end]) for end in range(at + 1, len(words) + 1))
            length = len(list(takewhile(lambda run: len(run) <= len(name), runs)))  # noqa: B023
            rest = words[:at] + words[at + length :]
            found.append((page, [other for other in rest if other.lower() not in plain]))
    return found


def _about(page: man.Page, rest: list[str], question: _Question) -> Action | None:
    asks, entries = bool(_ASKS_ABOUT.search(question.text)), page.entries()
    if question.flags:
        found = [entries_of(entries, flag) for flag in question.flags]
        absent = [flag for flag, given in zip(question.flags, found, strict=True) if not given]
        sure = (LIKELY if absent else ANSWERED) if asks or not rest else NAMED
        # A flag that this page lacks probably belongs to a tool named before it.
        first = next((word for word in question.words if word.lower() not in _FILLER), "")
        if absent and not page.name.startswith(first):
            sure = min(sure, NAMED)
        lacks = f"No paragraph on {', '.join(absent)} was found in this page." if absent else ""
        return _answer(page, list(dict.fromkeys(e for each in found for e in each)), sure, lacks)
    name = re.escape(re.split(r"[-_]", page.name)[0])
    # Many programs are named by everyday words, as in "what is the time".
    thing = rf"\b(?:the|an?|my|this|what) {name}\b(?!.*\b(?:command|program|tool|man|page|do)\b)"
    if not rest and not re.search(thing, question.text):
        return _answer(page, [], ANSWERED if asks else LIKELY)
    matching = _by_words(entries, rest)
    option = rf"\b{name}(?:'s| \w+)? (?:flag|option|switch)|\b(?:flag|option|switch)\b.* {name}\b"
    if matching and re.search(option, question.text):
        return _answer(page, matching, LIKELY)
    as_a_tool = re.search(rf"\b(?:with|using) {name}\b", question.text)
    if not (as_a_tool or _is_about(question, page, matching)):
        return None
    means = re.search(rf"\b(?:with|using|in|does|of|for) {name}\b|^{name}\b", question.text)
    return _answer(page, matching, NAMED if means else BY_WORDS)


def entries_of(entries: list[Entry], flag: str) -> list[Entry]:
    """`-xzf` is three flags, unless the page has it as one."""
    by_flag = {name: entry for entry in reversed(entries) for name in entry.flags}
    names = [flag] if flag in by_flag or flag.startswith("--") else [f"-{c}" for c in flag[1:]]
    return [by_flag[name] for name in names] if all(name in by_flag for name in names) else []


def _by_words(entries: list[Entry], words: list[str]) -> list[Entry]:
    """The paragraph that has the most of the words, the rarer and the earlier the better."""
    wanted = set(terms(" ".join(words)))
    held = [
        [wanted.intersection(terms(part)) for part in (e.head, e.text[:100], e.text)]
        for e in entries
    ]
    spread = {term: sum(any(term in part for part in parts) for parts in held) for term in wanted}
    scores = [sum(spread[term] ** -0.5 for part in parts for term in part) for parts in held]
    return [entries[scores.index(max(scores))]] if any(scores) else []


def _answer(page: man.Page, entries: list[Entry], confidence: float, lacks: str = "") -> Action:
    title = f"{page.name}({page.section})"
    gist = "; ".join(f"{e.head}: {e.text.partition('. ')[0].rstrip('.')[:160]}" for e in entries)
    parts = [lacks, f"{title}: {page.summary}"]
    parts += [f"{entry.head}: {entry.text}" for entry in entries] or [page.description]
    return Action(
        command=for_shell(["man", page.name]),
        description=f"{title} {gist}" if gist else f"{title}: {lacks or page.summary}",
        explanation="\n".join(filter(None, [*parts, _tldr_summary(page.name)])),
        confidence=confidence,
    )


def _tldr_summary(name: str) -> str:
    try:
        page = tldr.page_for([name])
    except UnavailableError:
        return ""
    return f"{page.name}: {page.summary} {tldr.CREDIT}" if page else ""
