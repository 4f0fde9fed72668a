"""A request as tokens, each with what it means and what it could name in the repository."""

from __future__ import annotations

import glob
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from cliare.assist.english import english
from cliare.assist.request import pieces
from cliare.assist.skills.gitbot.repository import Repository

FILLER = "filler"
JOINING = "joining"
_LONGEST_PHRASE = 4
_DAY = re.compile(r"\d{4}-\d\d-\d\d|today|yesterday|(?:mon|tues|wednes|thurs|fri|satur|sun)day")
#: What leads up to a message that has no quotes round it.
_LEADS = re.compile(
    r"""\b(?: (?:message|msg|title)
        (?: \ to\ say | \ to | \ is | : | (?<!commit\ message)(?!\ (?:of|for|on|and)\b) )
    | saying | that\ says | titled | entitled | (?:commit|issue\ \S+|pr\ \S+):
    | (?:commit|stash|squash|issue|pr|pull\ request)\b (?:(?!\b(?:tag|branch)\b).)*?
        \ (?:as|called|named)(?!\ (?:an?|draft|ready|well)\b)
    | (?:create|file|open\ an|new|raise)\b.*?\ issue\ (?:about|for)
    | reword\b.*?\ to )\ +(?P<text>.+?)(?=,?\ (?:and\ then|and|then)\ push\b|$)""",
    re.I | re.X,
)
_QUOTE = re.compile(r"""(?<!\w)["'`“‘]""")
_NAME = re.compile(r"\w[\w./@+-]*")
_URL = re.compile(r"(?:https?|ssh|git|file)://\S+|\w[\w.-]*@[\w.-]+:\S+|[\w./~][\w./~-]*\.git/?")
_REVISION = re.compile(r"(?=.*\d)[0-9a-f]{7,40}|[0-9a-f]{6}|HEAD")
_GLOB = re.compile(r"[\w./-]*\*[\w./*-]*")


@dataclass(frozen=True)
class Lexicon:
    meanings: Mapping[str, str]
    roles: frozenset[str]
    telling: frozenset[str]
    free: frozenset[str]
    light: frozenset[str]


@dataclass(frozen=True)
class Token:
    text: str
    concept: str | None = None
    #: For each kind of operand that it could be, the word to give git.
    kinds: Mapping[str, str] = field(default_factory=dict)
    #: The preposition that it follows.
    role: str | None = None
    quoted: bool = False


@cache
def lexicon() -> Lexicon:
    data = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
    lists = {FILLER: data[FILLER], JOINING: data[JOINING], **data["roles"], **data["concepts"]}
    return Lexicon(
        {phrase: concept for concept, listed in lists.items() for phrase in _phrases(listed)},
        frozenset(data["roles"]),
        frozenset(_phrases(data["telling"])),
        frozenset([FILLER, JOINING, *data["roles"], *data["free"].split()]),
        frozenset(data["light"].split()),
    )


def _phrases(listed: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in listed.split(",")]


def tokens_of(text: str) -> list[Token]:
    """All that can be told without a repository."""
    lead = None if _QUOTE.search(text) else _LEADS.search(text)
    if lead is None:
        found = _pieces(text)
    else:
        start, end = lead.span("text")
        before = text[:start].removesuffix("say ")
        found = [*_pieces(before), _quoted(lead["text"]), *_pieces(text[end:])]
    return _with_roles(list(_phrased(found)))


def _quoted(text: str) -> Token:
    return Token(text, kinds={**_by_form(text), "text": text, "term": text}, quoted=True)


def _pieces(text: str) -> list[Token]:
    found: list[Token] = []
    for piece in pieces(text):
        word, last = piece.word.removesuffix("'s"), found[-1].text.lower() if found else ""
        if piece.quoted:
            found.append(_quoted(piece.text))
        elif piece.kind == "time" and last in ("last", "past", "this"):
            found[-1] = Token(piece.text, kinds={"date": _ago(word)})
        elif word == "ago" and any(span.kind == "time" for span in pieces(last)):
            found[-1] = Token(last, kinds={"date": _ago(last)})
        elif _DAY.fullmatch(word):
            found[len(found) - (last == "last") :] = [Token(word, kinds={"date": _day(word)})]
        elif (last, word) == ("default", "branch"):
            found[-1] = Token("default branch", kinds={"default": ""})
        else:
            found.append(Token(piece.text))
        if piece.comma:
            found.append(Token(",", JOINING))
    return found


def _ago(span: str) -> str:
    count, _, unit = re.sub(r"^an? ", "", span).rpartition(" ")
    return f"{count or 1} {unit} ago"


def _day(day: str) -> str:
    """A day gets a time, or git would take the present time of day."""
    if day.endswith("day") and day not in ("today", "yesterday"):
        day = f"last {day}"
    return "midnight" if day == "today" else f"{day} 00:00"


def _phrased(pieces: list[Token]) -> Iterator[Token]:
    meanings, at = lexicon().meanings, 0
    while at < len(pieces):
        for end in range(min(at + _LONGEST_PHRASE, len(pieces)), at, -1):
            run = pieces[at:end]
            phrase = " ".join(piece.text for piece in run)
            if phrase.lower() in meanings and not any(piece.kinds for piece in run):
                yield Token(phrase, meanings[phrase.lower()])
                at = end
                break
        else:
            piece, at = pieces[at], at + 1
            known = piece.kinds or piece.concept
            yield piece if known else replace(piece, kinds=_by_form(piece.text))


def _by_form(word: str) -> dict[str, str]:
    kinds = {}
    number = english().numbers.get(word.lower(), word.removeprefix("#"))
    if re.fullmatch(r"[0-9]{1,6}", number):
        kinds["number"] = str(int(number))
    elif _REVISION.fullmatch(word):
        kinds["ref"] = word
    if stash := re.fullmatch(r"stash@\{([0-9]{1,4})\}", word):
        kinds["number"] = stash[1]
    if _URL.fullmatch(word):
        kinds["url"] = os.path.expanduser(word)
    elif re.fullmatch(r"\w[\w-]*/\w[\w.-]*", word):
        kinds["slug"] = word
    if _NAME.fullmatch(word) and ".." not in word:
        kinds["name"] = kinds["term"] = word
    if re.fullmatch(r"[\w./~][\w./~ -]*", word):
        kinds["path"] = os.path.expanduser(word)
    return kinds


def _with_roles(tokens: list[Token]) -> list[Token]:
    words, role, placed = lexicon(), None, list[Token]()
    for token in tokens:
        if token.concept in words.roles:
            role = token.concept
        elif token.concept == JOINING:
            role = None
        # After a verb, "what" asks nothing, as in "stash what I have".
        follows = placed[-1].concept if placed else None
        if token.text in ("what", "what's") and follows not in (None, "show", *words.free):
            token = replace(token, concept=FILLER)
        # A word of ours can be a name too, as in "a branch called cleanup".
        naming = follows in ("as", "to", "branch", "tag", "remote")
        is_last = token is tokens[-1]
        modest = token.concept in words.free or (token.concept in words.light and not is_last)
        if token.concept and naming and not modest and " " not in token.text:
            token = replace(token, kinds=_by_form(token.text))
        placed.append(replace(token, role=role))
        if token.concept is None:
            role = None
            if not token.kinds and (owner := re.fullmatch(r"(\w[\w.-]*)'s", token.text)):
                placed[-1] = Token(token.text, kinds={"term": owner[1]}, role="by")
    return placed


def resolved(token: Token, repository: Repository) -> Token:
    """With the branches, tags, remotes and files that it names."""
    kinds, word = dict(token.kinds), token.text
    if token.concept in (FILLER, JOINING) or token.concept in lexicon().roles:
        return token
    if "default" in kinds:
        word = repository.default_branch or ""
    base = re.sub(r"(?:[~^][0-9]*)+$", "", word)
    holders = repository.remotes_with(word)
    if word in repository.branches or holders:
        kinds["branch"] = word
        kinds["ref"] = word if word in repository.branches else f"{holders[0]}/{word}"
    elif repository.is_branch(base) or (_REVISION.fullmatch(base) and "number" not in kinds):
        kinds["ref"] = word
    if base in repository.tags:
        kinds["ref"] = word
    if word in repository.tags:
        kinds["tag"] = word
    if word in repository.remotes:
        kinds["remote"] = word
    if path := _file(token, repository, loosely=not (token.concept or "ref" in kinds)):
        kinds["file"] = path
    return replace(token, kinds=kinds)


def _file(token: Token, repository: Repository, *, loosely: bool) -> str | None:
    word, changed = token.text, repository.changed + repository.untracked
    if not repository.holds(word):
        return None
    if word in changed or os.path.lexists(os.path.join(repository.cwd, word)):
        return word
    if _GLOB.fullmatch(word):
        return Pattern(word)
    if not loosely or token.quoted:
        return None
    # "app.py" for src/app.py, and "the readme" for README.md.
    nearby = glob.glob("[Rr][Ee][Aa][Dd][Mm][Ee]*", root_dir=repository.cwd)
    names = {path: os.path.basename(path).lower() for path in (*changed, *nearby)}
    meant = [p for p, name in names.items() if word.lower() in (name, name.partition(".")[0])]
    return meant[0] if len(meant) == 1 else None


class Pattern(str):
    """A glob, which git is meant to expand."""
