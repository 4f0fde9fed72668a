"""A command line as parts that can be left out or added, with slots for a request's operands."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import Literal

from cliare.assist.english import english
from cliare.assist.knowledge.examples_steps import RUNS, Call, Steps, calls_in, steps_of
from cliare.assist.request import ending_of, kind_of
from cliare.effects.flags import flag_effect
from cliare.surface.terms import words
from cliare.vetting.syntax import Word

#: How well each term of a description accounts for a word of a request, up to 1.
Text = dict[str, float]
Source = Literal["shape", "tldr", "own"]
#: Where a slot stands in a line that the shell's parser is to read.
MARK = re.compile(r"SLOT(\d+)_")
_WHOLE_OR_NOT = re.compile(r"""(?<![^\s<>(])(["']?)SLOT(\d+)_\1(?![^\s;|)])|SLOT(\d+)_""")
_NEGATES = ("!", "-not")


@dataclass(frozen=True, eq=False)
class Slot:
    #: Shown while it is not filled.
    name: str
    kind: str
    #: The words of its name, and of its flag's.
    terms: frozenset[str] = frozenset()
    #: What an example has here.
    sample: str = ""
    #: The role of the sample in the example's request.
    role: str | None = None
    #: Its place there.
    order: int | None = None
    #: The sample is how the command works, so it stays unless the request gives another.
    default: bool = False
    optional: bool = False
    several: bool = False
    choices: tuple[str, ...] = ()
    #: It is a whole word, and so any value can be quoted into it.
    whole: bool = True

    @cached_property
    def ending(self) -> str:
        return (
            ending_of(self.sample or self.name.replace("_.", "."))
            if self.kind in ("file", "archive", "path")
            else ""
        )


def slot_named(name: str, flag: str = "", sample: str = "") -> Slot:
    """Its kind is told by the look of its sample, or by the words of its name or its flag."""
    known = english()
    own = words(re.sub(r"\d+|^.*/(?=.)", " ", name))
    named = (
        kind
        for source in (own, words(flag))
        for kind, names in known.kinds.items()
        if not names.isdisjoint(source)
    )
    look: str = kind_of(sample) if sample else "text"
    kind = look if look in ("url", "glob", "host", "number") else next(named, look)
    kind = "text" if " " in sample else "glob" if "*" in sample else kind
    if kind == "folder" and not known.kinds["file"].isdisjoint(own):
        kind = "path"
    shown = re.sub(r"[^\w.-]+|\.\.+", "_", name.rpartition("/")[2]).strip("_") or "value"
    return Slot(shown, kind, frozenset(known.terms(" ".join([*own, flag]))), sample)


@dataclass(frozen=True, eq=False)
class Part:
    """A flag with its value, an operand, or the fixed start or end of a line."""

    pieces: tuple[str | Slot, ...]
    #: The short spelling where there is one. Empty for what cannot be left out.
    flag: str = ""
    #: A value that is always the same, as in `-type d`.
    fixed: str = ""
    long: str = ""
    text: Text = field(default_factory=dict)
    #: In the example it follows an operand.
    late: bool = False
    #: In the example it is joined to the flag before it.
    joined: bool = False
    summary: str = ""
    #: It is what follows the first command's own words.
    ends: bool = False

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        return tuple(piece for piece in self.pieces if isinstance(piece, Slot))

    @property
    def key(self) -> str:
        return f"{self.flag} {self.fixed}".strip()

    @cached_property
    def effect(self) -> str:
        value = self.slots[0].name if self.slots else None
        return flag_effect(self.long or self.flag, self.summary, value) or "read"


@dataclass(frozen=True, eq=False)
class Frame:
    source: Source
    #: The program and its subcommands.
    head: tuple[str, ...]
    parts: tuple[Part, ...]
    #: What accounts for words whichever flags are chosen.
    text: Text = field(default_factory=dict)
    description: str = ""
    #: The page or the file that it is from, and its command as written there.
    origin: str = ""
    example: str = ""
    #: The utilities and flags of what is fixed.
    steps: Steps = ()
    #: Its flags make an expression, so that none can be left out or added.
    rigid: bool = False

    @property
    def name(self) -> str:
        return " ".join(self.head)

    @cached_property
    def literals(self) -> list[str]:
        """The words that are neither a flag's nor the request's, such as a script."""
        fixed = (p for part in self.parts[1:] if not part.flag for p in part.pieces)
        return [p.strip() for p in fixed if isinstance(p, str) and p.strip("'\" ")]


#: Whether a flag takes the word after it, if that is known.
Takes = Callable[[tuple[str, ...], str, str], bool]


def frame_of(line: str, slots: Sequence[Slot], source: Source, takes: Takes) -> Frame | None:
    """Splits the first command of a marked line. None unless the line is whole."""
    steps = steps_of(line)
    if not steps or MARK.search(steps[0].utility):
        return None
    call, data = calls_in(line)[0], line.encode()
    count = next((at for at, w in enumerate(call.args) if not _is_command(w, call, steps)), None)
    head = (call.utility, *(word.text for word in call.args[:count]))[:3]
    rigid = "-or" in steps[0].flags or any(word.text == "(" for word in call.args)
    # What a flag such as -exec starts is as fixed as the rest of a pipeline.
    args = list(takewhile(lambda word: word.text not in RUNS, call.args[len(head) - 1 :]))
    groups = [] if rigid else list(_grouped(args, head, steps[0].flags, takes))
    end = len(data) if rigid else (call.program, *call.args)[len(head) - 1 + len(args)].end
    cuts = [*(group[0].start for group in groups), end]
    parts = [Part(_pieces(data[: cuts[0]].decode().strip(), slots))]
    late = False
    for group, start, stop in zip(groups, cuts, cuts[1:], strict=False):
        found = _parts(group, data[start:stop].decode().strip(), steps[0].flags, slots, late)
        parts += found
        late = late or not found[0].flag
    if rest := data[end:].decode().strip():
        parts.append(Part(_pieces(rest, slots), ends=True))
    return Frame(source, head, tuple(parts), steps=steps, rigid=rigid)


def _is_command(word: Word, call: Call, steps: Steps) -> bool:
    return bool(re.fullmatch(r"[a-z](?:[a-z][a-z-]*)?", word.text)) and not (
        _is_bundle(word.text, steps[0].flags) and len(call.args) > 1
    )


def _is_bundle(word: str, flags: frozenset[str]) -> bool:
    letters = word.removeprefix("-")
    return letters.isalpha() and word not in flags and all(f"-{c}" in flags for c in letters)


def _grouped(
    args: Sequence[Word], head: tuple[str, ...], flags: frozenset[str], takes: Takes
) -> Iterator[list[Word]]:
    """Each flag with a negation before it and its value, and each operand alone."""
    left = list(args)
    while left:
        group = [left.pop(0)]
        if group[0].text in _NEGATES and left:
            group.append(left.pop(0))
        word = group[-1].text
        bundle = _is_bundle(word, flags) and (word[0] == "-" or group[0] is args[0])
        if (bundle or re.match(r"--?[\w-]+$", word)) and left:
            flag = f"-{word[-1]}" if bundle else word
            if not re.match(r"--?[A-Za-z]|!$", left[0].text) and takes(head, flag, left[0].text):
                group.append(left.pop(0))
        yield group


def _parts(
    group: list[Word], typed: str, flags: frozenset[str], slots: Sequence[Slot], late: bool
) -> list[Part]:
    negated = group[0].text in _NEGATES and len(group) > 1
    word = group[negated].text
    if not negated and _is_bundle(word, flags) and (word[0] == "-" or len(group) > 1):
        *others, last = (f"-{letter}" for letter in word.removeprefix("-"))
        found = [Part((flag,), flag, late=late, joined=bool(at)) for at, flag in enumerate(others)]
        rest = _flag(last, last + typed.removeprefix(word), slots, late)
        return [*found, replace(rest, joined=bool(others))]
    if not re.match(r"--?\w", word):
        return [Part(_pieces(typed, slots))]
    flag = MARK.sub("N", word.partition("=")[0])
    part = _flag(flag, typed, slots, late)
    return [replace(part, flag=f"-not {flag}") if negated else part]


def _flag(flag: str, typed: str, slots: Sequence[Slot], late: bool) -> Part:
    value = typed.partition(flag)[2].strip(" =")
    if value.isdigit():
        slots = [*slots, replace(slot_named("number", flag, value), default=True)]
        typed = f"{typed.removesuffix(value)}SLOT{len(slots) - 1}_"
    pieces = [
        _of_flag(piece, flag) if isinstance(piece, Slot) else piece
        for piece in _pieces(typed, slots)
    ]
    fixed = "" if any(isinstance(piece, Slot) for piece in pieces) else value
    return Part(tuple(pieces), flag, fixed, late=late)


def _of_flag(slot: Slot, flag: str) -> Slot:
    by_flag = slot_named("", flag if len(flag) > 2 else "")
    measures = by_flag.kind in ("time", "size", "mode", "user")
    kind = by_flag.kind if measures or slot.kind == "text" else slot.kind
    return replace(slot, kind=kind, terms=slot.terms | by_flag.terms)


def _pieces(typed: str, slots: Sequence[Slot]) -> tuple[str | Slot, ...]:
    pieces: list[str | Slot] = []
    at = 0
    for found in _WHOLE_OR_NOT.finditer(typed):
        before = typed[: found.start()]
        in_quotes = before.count("'") % 2 or before.count('"') % 2
        slot = slots[int(found[2] or found[3])]
        is_value = re.fullmatch(r"--[\w-]+=", before) and found.end() == len(typed)
        whole = bool(found[2] or is_value) and not in_quotes
        quote = found[1] if found[1] and not whole else ""
        pieces += [typed[at : found.start()] + quote, replace(slot, whole=whole), quote]
        at = found.end()
    return tuple(piece for piece in [*pieces, typed[at:]] if piece)


def text_of(*fields: tuple[Iterable[str], float]) -> Text:
    found: Text = {}
    for terms, worth in fields:
        merge(found, dict.fromkeys(terms, worth))
    return found


def merge(into: dict[str, float], more: Mapping[str, float]) -> None:
    for term, worth in more.items():
        into[term] = max(into.get(term, 0), worth)
