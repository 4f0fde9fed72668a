"""Writes a frame as a shell line, with a request's operands in its slots."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from cliare.assist.composing.frames import Frame, Part, Slot
from cliare.assist.english import english
from cliare.assist.request import Request, Token
from cliare.model.escape import for_shell

DAY = 1440
FILES = ("path", "file", "folder", "archive")
#: Within a word a value may become part of a script, where quoting protects nothing.
_HARMLESS = re.compile(r"[\w.,:@+][\w.,:@+-]*")
_VARIABLE = re.compile(r"\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*\}")


def can_take(slot: Slot, token: Token) -> bool:
    if slot.choices:
        return token.word in map(str.lower, slot.choices)
    if token.plain and token.kind == "path" and not token.found:
        return slot.kind in ("path", "folder", "file") and slot.whole
    if not slot.whole and not _HARMLESS.fullmatch(token.value):
        return False
    if token.kind in ("time", "size") or slot.kind in ("time", "size"):
        return token.kind == slot.kind or (token.kind == "time" and "second" in slot.terms)
    return slot.kind != "number" or token.kind == "number"


def values_of(slot: Slot, places: Sequence[int], request: Request, flag: str) -> list[str]:
    """The shell words for the tokens of one slot."""
    tokens = [request.tokens[at] for at in places]
    if slot.kind == "package" and len(tokens) == 2 and any(t.is_version for t in tokens):
        name, version = sorted(tokens, key=lambda token: token.is_version)
        return [_quoted(f"{name.text}{'==' if 'requir' in slot.terms else '@'}{version.text}")]
    if len(tokens) > 1 and not slot.several and tokens[1].follows is None:
        return [_quoted(" ".join(token.text for token in tokens))]
    return [_value(slot, request, at, flag) for at in places]


def _value(slot: Slot, request: Request, at: int, flag: str) -> str:
    token = request.tokens[at]
    value = next((choice for choice in slot.choices if choice.lower() == token.word), token.value)
    if token.kind in ("time", "size"):
        return _measure(slot, token, flag)
    if not slot.whole:
        return value
    if token.kind == "number" and slot.kind in ("package", "pattern", "name", "ref"):
        value = token.text
    if token.plain and token.kind == "glob" and "type" in slot.terms:
        return _quoted(value.removeprefix("*."))
    if slot.kind in FILES or (slot.kind == "glob" and not flag):
        return _path(value)
    starts, ends = token.anchor == "^", token.anchor == "$"
    if slot.kind == "glob" and token.kind != "glob":
        later = (other.word for other in request.tokens[at + 1 : at + 4])
        inside = request.tokens[at - 1].term == "contain" or "name" in later
        if "path" in slot.terms and not value.startswith((".", "/")):
            return _quoted(f"*/{value}/*" if token.kind != "file" else f"*/{value}")
        value = "*" * (ends or inside) + value + "*" * (starts or inside)
    elif slot.kind == "pattern":
        value = "^" * starts + value + "$" * ends
    return _quoted(value)


def _measure(slot: Slot, token: Token, flag: str) -> str:
    """A test whose name is a word after one dash takes a sign for more than, or less than."""
    is_test = re.match(r"-\w\w", flag) or slot.sample.startswith(("+", "-"))
    sign = (token.sign or re.sub(r"[^+-].*", "", slot.sample)) if is_test else ""
    if token.kind == "size":
        return sign + token.value
    minutes = int(token.value)
    if "second" in slot.terms:
        return str(minutes * 60)
    return f"{sign}{minutes if minutes % DAY or flag.endswith('min') else minutes // DAY}"


def _path(value: str) -> str:
    """Only a leading variable or `~`, and wildcards, are left for the shell to expand."""
    lead = _VARIABLE.match(value) or re.match(r"~\w*(?:/|$)", value, re.ASCII)
    start = (f'"{lead[0]}"' if lead[0][0] == "$" else lead[0]) if lead else ""
    value = value[lead.end() :] if lead else f"./{value}" if value[0] in "-*?" else value
    parts = re.split(r"([*?])", value)
    return start + "".join(p if p in ("*", "?", "") else _quoted(p) for p in parts)


def _quoted(text: str) -> str:
    # zsh takes a leading equals sign for the path of a program.
    word = for_shell([text])
    return f"'{word}'" if word.startswith("=") else word


def line_of(
    frame: Frame, flags: Sequence[Part], values: Mapping[Slot, list[str]], by_minutes: bool
) -> str:
    """A slot with no values is left out, with its part."""
    head, *rest = frame.parts
    own = [part for part in rest if not part.flag or part in flags]
    added = sorted((part for part in flags if part not in rest), key=_rank)
    ends = [part for part in (*own, *added) if part.ends]
    late = [part for part in (*own, *added) if part.late and not part.ends]
    early = [part for part in (*added, *own) if not (part.late or part.ends)]
    # A test that comes after an action would not limit it.
    late.sort(key=lambda part: part.effect != "read" or part.flag.startswith(("-print", "-ls")))
    line, previous = _text(head, values), head
    for part in (*early, *late, *ends):
        text = _text(part, values)
        if by_minutes:
            text = re.sub(r"^(-\w)time ", r"\1min ", text)
        if part.joined and previous.flag and not previous.slots and re.search(r" -\w+$", line):
            line += text[1:]
        elif text:
            dashed = not part.flag and part.slots and re.match(r"'?-", text)
            is_dashed = dashed and part.pieces[0] is part.slots[0]
            line += f" -- {text}" if is_dashed else f" {text.lstrip()}"
        previous = part
    return line


def _rank(part: Part) -> tuple[bool, bool, str]:
    """What a command is to do comes first, and flags with values last."""
    return bool(part.slots), part.long not in english().modes, "" if part.slots else part.flag


def _text(part: Part, values: Mapping[Slot, list[str]]) -> str:
    if any(not values[slot] for slot in part.slots):
        return ""
    if part.flag and len(part.slots) == 1:
        each = ({part.slots[0]: [value]} for value in values[part.slots[0]])
        return " ".join(_joined(part, one) for one in each)
    return _joined(part, values)


def _joined(part: Part, values: Mapping[Slot, list[str]]) -> str:
    return "".join(p if isinstance(p, str) else " ".join(values[p]) for p in part.pieces)
