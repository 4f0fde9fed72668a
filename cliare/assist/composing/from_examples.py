"""The frames of a tldr page, and of one of the user's examples."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice, product

from cliare.assist.composing.frames import (
    MARK,
    Frame,
    Part,
    Slot,
    Takes,
    frame_of,
    slot_named,
    text_of,
)
from cliare.assist.composing.from_shapes import Shaped, spelling_of
from cliare.assist.english import english
from cliare.assist.knowledge.examples_steps import FIND_VALUED, RUNS, calls_in
from cliare.assist.knowledge.examples_vectors import without_mnemonics
from cliare.assist.knowledge.tldr import Page
from cliare.assist.request import Token, kind_of, read_request
from cliare.vetting.syntax import parse_line

_PLACEHOLDER = re.compile(r"\{\{(.*?\}*)\}\}")
_SPELLINGS = re.compile(r"\{\{\[([^|]+)\|(.*?)\]\}\}")
_CHOICES = re.compile(r"\{\{((?:[\w-]+\|)+[\w.-]+)\}\}")
_REMOTE = re.compile(r"(?:\{\{\w+\}\}@)?\{\{\w*host\w*\}\}(?::\{\{[\w/]*/\w+\}\})?")
MOST_CHOICES = 6


@lru_cache(maxsize=1024)
def of_page(page: Page, tool: Shaped | None) -> list[list[Frame]]:
    """The frames of each example. `tool` is the page's program, if it is learned."""
    longs = dict(pair for e in page.examples for pair in _long_names(e.command))
    marked = [[_marked(c, e.description) for c in _chosen(e.command)] for e in page.examples]
    operands = {
        slots[int(found[1])].name.rstrip("0123456789")
        for line, slots in (each for row in marked for each in row)
        for found in re.finditer(r"""(?:^| )[^-\s]\S* ["']?SLOT(\d+)_""", line)
    }
    frames: list[list[Frame]] = []
    for example, row in zip(page.examples, marked, strict=True):
        frames.append([])
        for line, slots in row:
            frame = frame_of(line, slots, "tldr", _takes(line, slots, operands, tool))
            # The others are keys to press, and pointers to another page.
            if frame and not line.startswith(("<", "tldr ")):
                description = without_mnemonics(example.description)
                frame = replace(frame, description=description, example=example.command)
                frames[-1].append(_spelt(replace(frame, origin=page.name), longs, tool))
    alike = [frame for row in frames for frame in row[:1]]
    return [[_described(frame, alike, page.summary) for frame in row] for row in frames]


def _long_names(command: str) -> Iterator[tuple[str, str]]:
    for short, long in _SPELLINGS.findall(command):
        names = re.findall(r"--[\w-]+|-\w", long)
        letters = [f"-{letter}" for letter in short[1:]] if short.startswith("-") else []
        if len(names) == len(letters):
            yield from zip(letters, names, strict=True)


def _chosen(command: str) -> list[str]:
    """The command with each of its choices made, and the first spelling of each flag."""
    parts = _CHOICES.split(_SPELLINGS.sub(r"\1", command))
    choices = [
        [word for word in part.split("|") if "..." not in word] if at % 2 else [part]
        for at, part in enumerate(parts)
    ]
    return ["".join(chosen) for chosen in islice(product(*choices), MOST_CHOICES)]


def _marked(command: str, description: str) -> tuple[str, list[Slot]]:
    """What the description quotes or counts is a slot too, though the page does not mark it."""
    slots: dict[str, Slot] = {}

    def mark(name: str) -> str:
        first = re.sub(r"\[.*\]", "", name.split(" ")[0] if "..." in name else name)
        slots.setdefault(name, replace(slot_named(first, "", first), several="..." in name))
        return f"SLOT{list(slots).index(name)}_"

    command = _REMOTE.sub("{{user@host}}", command)
    line = _PLACEHOLDER.sub(lambda found: mark(found[1]), command)
    for token in read_request(description).tokens if re.search(r'[\d"]|first', description) else ():
        pattern = rf"(?<![\w$]){re.escape(token.value)}(?![\d_])"
        is_sample = (
            token.text.isdigit()
            or (token.kind, token.word) == ("number", "first")
            or f'"{token.text}"' in description
        )
        if is_sample and re.search(pattern, line.partition(" ")[2]):
            line = re.sub(pattern, mark(token.value), line)
            slots[token.value] = replace(slots[token.value], role=token.role)
    # A filter reads a file as well as it reads another command.
    if piped := re.fullmatch(r"(?:cat )?(SLOT\d+_) \| ([^|<>]+)", line):
        source = piped[1] if line.startswith("cat ") else mark("file")
        line = f"{piped[2]} < {source}"
    return line, list(slots.values())


def _takes(line: str, slots: Sequence[Slot], operands: set[str], tool: Shaped | None) -> Takes:
    def takes(head: tuple[str, ...], flag: str, word: str) -> bool:
        known = tool.flags(head[1:]).get(flag) if tool and tool.name == head[0] else None
        if FIND_VALUED.fullmatch(flag) or (known and known.value_kind == "required"):
            return True
        found = MARK.fullmatch(word)
        name = slots[int(found[1])].name.rstrip("0123456789") if found else word
        if known and known.value_kind == "boolean":
            return False
        is_last = line.rstrip("'\"").endswith(word) and len(MARK.findall(line)) < 2
        return not (name in operands or is_last)

    return takes


def _spelt(frame: Frame, longs: dict[str, str], tool: Shaped | None) -> Frame:
    """Gives each flag the names that the shape, or else the page, has for it."""
    flags = tool.flags(frame.head[1:]) if tool and tool.name == frame.head[0] else {}
    parts = []
    for part in frame.parts:
        if known := flags.get(part.flag):
            part = replace(part, flag=spelling_of(known), long=known.name, summary=known.summary)
        elif part.flag:
            part = replace(part, long=longs.get(part.flag, part.flag))
        parts.append(part)
    return replace(frame, parts=tuple(parts))


def _described(frame: Frame, page: Sequence[Frame], summary: str) -> Frame:
    """Shares a description's terms between the frame and its flags.

    A term is a flag's if the page has it only in examples with that flag.
    """
    terms = english().terms
    said = set(terms(frame.description))
    others = [other for other in page if other.example != frame.example]
    counts = Counter(part.key for other in others for part in other.parts)
    flags = [part for part in frame.parts if part.flag]
    named = {part: _name_of(part) for part in flags}
    told = {part: said & {*(named[part] or terms(part.summary))} for part in flags}
    new = [part for part in flags if not counts[part.key]] or flags
    parts, left = [], set(said)
    for part in frame.parts:
        if part.flag:
            lacking = (o for o in others if all(p.key != part.key for p in o.parts))
            own = said.difference(*(terms(other.description) for other in lacking))
            left -= own
            # A flag that the page has elsewhere is not what this example is about.
            own = own.difference(*told.values()) if part in new else set()
            worth = 0.8 if len(new) == 1 else 0.5
            part = replace(part, text=text_of((named[part], 1), (told[part], 0.8), (own, worth)))
        parts.append(part)
    about = terms(summary.partition(". ")[0])
    text = text_of((terms(frame.name), 1), (sorted(left), 0.9), (about, 0.7), (terms(summary), 0.4))
    return replace(frame, parts=tuple(parts), text=text)


@lru_cache(maxsize=1024)
def of_example(request: str, command: str, origin: str, tool: Shaped | None) -> Frame | None:
    tokens = [t for t in read_request(request).tokens if t.term or not t.plain]
    slots: list[Slot] = []
    changed, quoted = {}, [token for token in tokens if token.kind == "text"]
    for call in calls_in(command):
        for before, word in zip((call.program, *call.args), call.args, strict=False):
            text, typed = word.text.strip("\"'"), command.encode()[word.start : word.end].decode()
            is_script = kind_of(text) == "path" and sum(t.value in text for t in quoted) > 1
            if not is_script and (slot := _slot_for(text, before.text, tokens)):
                changed[word] = f"SLOT{len(slots)}_"
                slots.append(slot)
            elif word.literal and word.text not in RUNS:
                changed[word] = _with_slots(typed, tokens, slots)
    line = parse_line(command).replaced(changed)
    for found in re.finditer(r"(?<![\d&])[<>] *([^\s|;&()<>'\"]+)$", line):
        if not found[1].startswith(("/dev/", "SLOT")):
            line = f"{line[: found.start(1)]}SLOT{len(slots)}_"
            slots.append(_slot_for(found[1], "", tokens) or slot_named("file"))
    takes = _takes(line, slots, {"file", "folder", "path", "glob"}, tool)
    frame = frame_of(line, slots, "own", takes)
    if frame is None:
        return None
    frame = _spelt(replace(frame, description=request, origin=origin, example=command), {}, tool)
    said = [t.term for t in tokens if t.term and all(t.value != slot.sample for slot in slots)]
    parts = tuple(replace(part, text=text_of((_name_of(part), 1))) for part in frame.parts)
    return replace(frame, parts=parts, text=text_of((said, 0.9), (frame.head, 1)))


def _name_of(part: Part) -> list[str]:
    return english().terms(f"{part.long if len(part.long) > 2 else ''} {part.fixed}")


def _slot_for(text: str, before: str, tokens: Sequence[Token]) -> Slot | None:
    """A word that the example's request has, or that looks like someone's own."""
    bare = re.sub(r"^\./(?=.)|(?<=.)/$", "", text)
    same = next((t for t in tokens if t.value == bare and not text.startswith("-")), None)
    measure = slot_named("", before).kind if before.startswith("-") else ""
    if measure in ("time", "size", "mode"):
        return Slot(measure, measure, sample=text, default=measure == "mode" and not same)
    look = kind_of(text)
    if re.search(r"^-|^/dev/|\{\}|`|\$\(", text) or (not same and look in ("text", "number")):
        return None
    if same and same.kind == "word" and before == "-type":
        return None
    kind = {"path": "path" if "." in bare[1:] else "folder"}.get(look, look)
    kind = "glob" if before.endswith("name") and before.startswith("-") else kind
    slot = replace(slot_named(kind), kind=kind, sample=bare)
    return replace(slot, role=same.role, order=tokens.index(same)) if same else slot


def _with_slots(typed: str, tokens: Sequence[Token], slots: list[Slot]) -> str:
    """The example's operands within a word, as in `s/old/new/` or `-20`."""
    for order, token in enumerate(tokens):
        pattern = rf"(?:(?<![\w$])|(?<=^-[A-Za-z])(?=\d)){re.escape(token.value)}(?!\w)"
        is_operand = not token.plain and (len(token.value) > 1 or token.kind == "number")
        if is_operand and token.kind != "flag" and re.search(pattern, typed):
            typed = re.sub(pattern, f"SLOT{len(slots)}_", typed)
            slots.append(Slot(token.kind, token.kind, frozenset(), token.value, token.role, order))
    return typed
