"""Tells when an event is a request in plain language, and reads it into tokens for every skill."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from cliare.assist.api import State
from cliare.assist.english import NO, english
from cliare.surface.terms import stem, vocabulary

Kind = Literal[
    "word", "text", "flag", "path", "file", "glob", "url", "host", "number", "size", "time", "mode"
]
NOT_FOUND = 127
#: A longer request is not one line's worth.
LONGEST_REQUEST = 1000
_SHELL_SYNTAX = re.compile(r"[|;&<>`]|\$\(|(?:^|\s)--?\w")
_OPENING = re.compile(
    r"(?:(?:please|show me how to|how (?:do|can|would) (?:i|you|we)|how to|(?:can|could) you"
    r"|i (?:want|need|would like) to|i'd like to) )*",
    re.I,
)
_COUNT = r"\d{1,18}(?:\.\d+)?|one|two|three|four|five|six|seven|eight|nine|ten"
_PIECE = re.compile(
    rf"""(?: "(?P<a>[^"]+)" | '(?P<b>.+?)' | `(?P<c>[^`]+)` | “(?P<d>.+?)” | ‘(?P<e>.+?)’ )(?!\w)
    | (?: (?P<amount>{_COUNT})\ ?(?P<bytes>(?:kilo|mega|giga|tera)bytes?|[kmgt]i?b?)
        | (?: (?P<count>{_COUNT}|an?)[ -]? | (?<=last\ |past\ |this\ ) )
            (?P<unit>min(?:ute)?|hour|day|week|month|year)s?
      )(?![\w/'-]|\.\w)
    | [a-z]{{3,}}(?=\([a-z]+\ ) | [^\s,;]\S*""",
    re.I | re.X | re.S,
)
_UNQUOTED_TEXT = re.compile(
    r"""\b(?:message|saying|titled):?\ (?!(?:of|to|for|from|is|in|on|and|as)\b)([^"'`“‘]+)$""", re.X
)
_MINUTES = {"min": 1, "hou": 60, "day": 1440, "wee": 10_080, "mon": 43_200, "yea": 525_600}
_LOOKS: tuple[tuple[Kind, str], ...] = (
    ("url", r"[a-z]+://\S+"),
    ("number", r"\d+"),
    ("host", r"[\w.-]+@[\w.-]+(:.*)?|\d+(\.\d+){3}|localhost|[\w.-]+\.(com|org|net|edu|io|local)"),
    ("mode", r"[ugoa]{0,3}[+=][rwxst]{1,4}"),
    ("text", r".*(?:[\\^|(]|\.[*+]|\][+*{]|\$$).*"),
    ("glob", r"[^/]*[*?][^/]*"),
    ("path", r"\.\.?|~\w*|[~./].*/.*|/.*|\S*/\S*|\$\{?\w*(?i:dir|path|folder|home)\w*\}?"),
    ("file", r"[\w$ {}+,.-]*\.[A-Za-z0-9]*[A-Za-z]\w*|\$\{?\w*(?i:file)\w*\}?"),
)
_PLAIN = re.compile(r"[a-z]+(?:['-][a-z]+)*")
_STAND_INS = {"path": "/path", "text": "'text'", "url": "URL", "number": "N", "size": "N MB"}
_STAND_INS |= {"glob": "*", "mode": "755", "time": "N days"}
_QUESTIONS = ("what", "which", "who", "when", "where", "how", "is", "are", "does")
_ANCHORS = {"start": "^", "begin": "^", "end": "$"}
_SORTED = ("files", "scripts", "images", "extension")
#: The most words that one negation reaches.
_REACH = 3


@dataclass(eq=False)
class Token:
    #: As typed, without its quotes.
    text: str
    kind: Kind = "word"
    #: As an operand. A size is in find's units, and a time is in minutes.
    value: str = ""
    #: An ordinary word, which may be no operand whatever its kind, as in "python files".
    plain: bool = False
    quoted: bool = False
    #: A comma follows it.
    comma: bool = False
    #: `file` or `folder`, if there is one of this name.
    found: str = ""
    #: For a size or a time: `+` for more than, `-` for less than.
    sign: str = ""
    #: What the word before it says of it, by the roles of words.toml.
    role: str = ""
    #: The place of the operand that it is listed with, after "and", "or" or a comma.
    follows: int | None = None
    #: The place of the "not", "except" or "keep" that applies to it.
    denial: int | None = None
    #: The places of other words that only go to say this operand, such as "larger".
    said_by: tuple[int, ...] = ()
    #: `^` after "starting with", and `$` after "ending with".
    anchor: str = ""
    #: The terms of what it means, as part of a phrase such as "how many".
    means: tuple[str, ...] = ()

    @cached_property
    def word(self) -> str:
        return self.text.lower()

    @cached_property
    def term(self) -> str:
        """Empty for an operand, and for a word that asks for nothing."""
        if not self.plain or self.word in english().stop:
            return ""
        return NO if self.word in english().negations else stem(self.word)

    @property
    def denies(self) -> bool:
        return not self.means and (self.term == NO or self.term in english().keeping)

    @property
    def is_version(self) -> bool:
        return self.kind == "text" and bool(re.fullmatch(r"v?\d+(?:\.\d+)+", self.text))

    @property
    def ending(self) -> str:
        return ending_of(self.value) if self.kind in ("file", "glob", "path") else ""


@dataclass(frozen=True, eq=False)
class Request:
    text: str
    tokens: tuple[Token, ...]
    cwd: str

    @cached_property
    def masked(self) -> str:
        """Still a sentence, with an ordinary stand-in for each operand."""
        return " ".join(
            t.text if t.plain else _STAND_INS.get(t.kind, t.kind) + t.ending for t in self.tokens
        )

    @cached_property
    def wording(self) -> str:
        """Without the operands, but with the endings of file names, which tell of the tool."""
        return " ".join(token.text if token.plain else token.ending for token in self.tokens)

    @cached_property
    def verb(self) -> int | None:
        words = (at for at, t in enumerate(self.tokens) if t.term and not t.word.endswith("ly"))
        return next(words, None)

    @cached_property
    def reads(self) -> bool:
        """Whether it only asks to be told or shown something."""
        asks = self.tokens[0].word.partition("'")[0] in _QUESTIONS
        return not self.destroys and (
            asks or self.tokens[self.verb or 0].term in vocabulary().reading
        )

    @cached_property
    def destroys(self) -> bool:
        """Whether it tells us to remove or stop something. "Empty files" does not."""
        for at, token in enumerate(self.tokens):
            leads = at == self.verb or (at > 0 and self.tokens[at - 1].word in ("and", "then"))
            verbs = english().destroying | english().emptying if leads else english().destroying
            is_one = not verbs.isdisjoint(token.means or [token.term])
            if is_one and token.denial is None and not token.word.endswith("ed"):
                return True
        return False


def request_in(state: State) -> str | None:
    """A question, or a sentence that the shell could not run because it names no program."""
    text = state.line.strip()
    if state.event == "question":
        return text or None
    sentence = len(text.split()) >= 2 and text.split()[0].isalpha()
    if state.exit_status == NOT_FOUND and sentence and not _SHELL_SYNTAX.search(text):
        return text
    return None


def kind_of(value: str) -> Kind:
    """By its look alone."""
    return next((kind for kind, look in _LOOKS if re.fullmatch(look, value, re.S)), "text")


def ending_of(name: str) -> str:
    found = re.search(r"(?:\.tar)?\.[A-Za-z]\w{0,3}$", name)
    return found[0].lower() if found else ""


def read_request(text: str, cwd: str | None = None) -> Request:
    """With a folder, the names in it are known for what they are."""
    tokens = list(pieces(text[:LONGEST_REQUEST], cwd))
    for at, token in enumerate(tokens):
        _read_as_operand(tokens, at)
        if token.kind in ("size", "time"):
            _read_sign(tokens, at)
    _read_phrases(tokens)
    for at in range(len(tokens)):
        _read_role(tokens, at)
    for at, token in enumerate(tokens):
        if token.denies or token.means == (NO,):
            _read_denial(tokens, at)
    return Request(text, tuple(tokens), cwd or ".")


def pieces(text: str, cwd: str | None = None) -> Iterator[Token]:
    """The words and operands of a text, each by itself."""
    text = _OPENING.sub("", text.strip(), count=1)
    for at, found in enumerate(_PIECE.finditer(_UNQUOTED_TEXT.sub(_with_quotes, text))):
        if quoted := next(filter(None, found.group(*"abcde")), None):
            token = Token(quoted, kind_of(quoted), quoted, quoted=True)
        elif found["bytes"]:
            token = Token(found[0], "size", _size(_count(found["amount"]), found["bytes"]))
        elif found["unit"]:
            minutes = _count(found["count"] or "a") * _MINUTES[found["unit"][:3].lower()]
            token = Token(found[0], "time", f"{minutes:.0f}")
        else:
            token = _bare(found[0], cwd, first=not at)
        token.comma = found[0].endswith((",", ";")) or found.string.startswith(",", found.end())
        token.found = _found(token.value, cwd)
        if token.found and token.kind in ("word", "text", "host"):
            token.kind = "file" if token.found == "file" else "path"
        if token.text:
            yield token


def _with_quotes(found: re.Match[str]) -> str:
    return f'{found[0].removesuffix(found[1])}"{found[1]}"'


def _count(word: str) -> float:
    return float(word if word[0].isdigit() else english().numbers.get(word.lower(), 1))


def _size(count: float, unit: str) -> str:
    power = "kmgt".index(unit[0].lower()) + 1
    while power > 3 or (power and count % 1):
        count, power = count * 1024, power - 1
    return f"{count:.0f}{'ckMG'[power]}"


def _bare(word: str, cwd: str | None, first: bool) -> Token:
    if word.strip("./") and not _found(word, cwd):
        word = word.rstrip(",.?!;:").replace("’", "'")
        word = word.lstrip("(") if ")" not in word[:-1] else word
        word = word.rstrip(")") if "(" not in word else word
    if re.fullmatch(r"--?[A-Za-z][\w-]*(?:=.*)?", word):
        return Token(word, "flag", word)
    capital = (first and word.istitle()) or word.partition("'")[0] == "I"
    capital = capital or word.lower() in english().extensions
    # "Files/directories" is no path.
    either = re.fullmatch(r"(?:and|files?|director\w+|folders?|regular)/[a-z/]+", word)
    is_format = f".{word}" in english().formats
    if (
        either
        or is_format
        or (_PLAIN.fullmatch(word.lower() if capital else word) and word != "localhost")
    ):
        return Token(word.partition("/")[0], value=word.partition("/")[0], plain=True)
    return Token(word, kind_of(word), word)


def _found(name: str, cwd: str | None) -> str:
    if cwd is None or not name or "\0" in name:
        return ""
    path = os.path.join(cwd, os.path.expanduser(name))
    return "folder" if os.path.isdir(path) else "file" if os.path.lexists(path) else ""


def _read_as_operand(tokens: list[Token], at: int) -> None:
    """Finds the operands that are said in words, such as "this folder" and "six"."""
    token, known = tokens[at], english()
    word, kinds = token.word, known.kinds
    before = tokens[at - 1].word if at else ""
    after, later = ([other.word for other in tokens[at + 1 : at + 3]] + ["", ""])[:2]
    bare = word.removeprefix(".") if not token.plain else word.removesuffix("s")
    is_type = bare in known.extensions if token.plain else re.fullmatch(r"\.\w{1,5}", word)
    alone = not after or after in known.stop or after == "file"
    many = before in ("all", "every", "in", "with", "extension") and (alone or not token.plain)
    if is_type and not token.found and (many or after in _SORTED):
        if not (token.plain and before in ("in", "with") and after not in _SORTED):
            token.kind, token.value = "glob", f"*.{known.extensions.get(bare, bare)}"
            token.said_by = (at + 1,) if after in kinds["file"] else ()
    elif not token.plain or token.found:
        return
    elif word not in vocabulary().stop and (
        before in ("called", "named")
        or (not after and word in known.stop and before in {*kinds["folder"], "to", "into"})
    ):
        token.kind, token.plain = "text", False
    elif word == "here":
        token.kind, token.value = "path", "."
    elif word in ("current", "this", "home") and not kinds["folder"].isdisjoint((after, later)):
        token.kind, token.value = "path", "~" if word == "home" else "."
        token.said_by = (at + 1,) if after in kinds["folder"] else (at + 1, at + 2)
    elif word in ("entire", "whole") and "system" in after + later:
        token.kind, token.value = "path", "/"
    elif word == "today":
        token.kind, token.value, token.sign = "time", "1440", "-"
    elif number := known.numbers.get(word) or known.ordinals.get(word.replace("last", "first")):
        counts = word in known.numbers or not (after.endswith("s") or after.isdigit())
        if counts and after not in known.numbers:
            token.kind, token.value = "number", number


def _read_sign(tokens: list[Token], at: int) -> None:
    token, signs = tokens[at], english().signs
    near = [*range(max(0, at - 4), at)]
    near += [at + 2] if [t.word for t in tokens[at + 1 : at + 2]] == ["or"] else []
    said = [other for other in near if other < len(tokens) and tokens[other].word in signs]
    if said:
        token.sign, token.said_by = signs[tokens[said[-1]].word], (said[-1],)
    elif token.kind == "time" and at and tokens[at - 1].word in ("in", "for", "this"):
        token.sign = "-"
    negations = [other for other in range(max(0, at - 7), at) if tokens[other].term == NO]
    if negations and token.sign:
        token.sign = "+" if token.sign == "-" else "-"
        token.said_by += (negations[-1],)


def _read_phrases(tokens: list[Token]) -> None:
    line = " ".join(
        t.word if t.plain and t.kind in ("word", "path", "file") else "_" for t in tokens
    )
    for condition, pattern, meaning in english().phrases:
        for found in pattern.finditer(line) if condition.search(line) else ():
            start = line.count(" ", 0, found.start())
            span = tokens[start : start + len(found[0].split())]
            if not any(token.means for token in span):
                for token in span:
                    token.means = meaning if token.plain and token.kind != "glob" else ()


def _read_role(tokens: list[Token], at: int) -> None:
    token, known = tokens[at], english()
    nouns = known.kinds["folder"] | known.kinds["file"]
    back = at - 1
    while back > 0 and tokens[back].plain and tokens[back].word in known.determiners | nouns:
        back -= 1
    if back < 0:
        return
    previous = tokens[back]
    token.role = known.roles.get(previous.word, "") if previous.plain else ""
    if back and previous.word in ("with", "in") and tokens[back - 1].term in _ANCHORS:
        token.role, token.anchor = "sought", _ANCHORS[tokens[back - 1].term]
        token.said_by += (back - 1,)
    joined = previous.word in ("and", "or") and back > 0
    if (joined or previous.comma) and not (token.plain and not tokens[back - joined].plain):
        token.follows, token.role = back - joined, tokens[back - joined].role
    elif joined and token.found:
        token.follows, token.role = back - 1, tokens[back - 1].role


def _read_denial(tokens: list[Token], at: int) -> None:
    """A negation reaches to the first operand and those listed with it, within its clause."""
    words = 0
    for previous, token in pairwise(tokens[at:]):
        listed = token.follows is not None and tokens[token.follows].denial == at
        ended = previous.comma or previous.word == "and" or not previous.plain or words >= _REACH
        if listed or not ended:
            token.denial = at
            words += bool(token.term)
        elif token.word not in ("and", "or"):
            return
