"""Turns the notation of a usage line into a form, by the light of the page's tables."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from cliare.grammar.forms import leaves, repeat, sequence
from cliare.grammar.notation import Group, Node, Word, parse_pattern, render, walk
from cliare.grammar.slots import (
    Nodes,
    is_literal,
    is_option_slot,
    is_plural,
    names_program,
    only_options,
    stands_for_flags,
)
from cliare.grammar.words import (
    choices_in_value,
    is_placeholder,
    is_word_list,
    vocabulary,
    words_of,
)
from cliare.model.forms import Branch, Form, Leaf
from cliare.model.shape import ValueKind

_SPELLING = re.compile(r"(--?)(\[no-?\])?([^=\[<{ ]*)")
_PAIR = re.compile(r"<?[\w-]+>?=\S+")
_SERIES_END = re.compile(r"(?:[-_ ]?\d+|[-_][nN]|(?<=[a-z])N|(?<=\b[a-z])n)(?=$|[=:])")


class Described(Protocol):
    """What a table says of a flag."""

    @property
    def spellings(self) -> tuple[str, ...]: ...
    @property
    def value_kind(self) -> ValueKind: ...
    @property
    def value_name(self) -> str | None: ...
    @property
    def value_count(self) -> int: ...
    @property
    def value_list(self) -> bool: ...
    @property
    def summary(self) -> str: ...


@dataclass(frozen=True, slots=True)
class Shown:
    """A flag as a usage line shows it."""

    #: With a value that is attached to it, as in `--depth=<n>`.
    text: str
    #: The words after it that are its value.
    value: str = ""
    value_is_optional: bool = False
    repeated: bool = False
    #: The short spelling that stands beside it.
    short: str | None = None


@dataclass(frozen=True, slots=True)
class Reading:
    form: Form
    flags: tuple[Shown, ...]


@dataclass(frozen=True)
class Tables:
    """The rows that settle who owns a word of the usage line."""

    flags: Mapping[str, Described]
    #: For each operand's row, by its name in lower case: whether it says that it repeats.
    operands: Mapping[str, bool] = field(default_factory=dict)
    #: The page speaks of each, every or all of something, so a plural may be a list.
    speaks_of_many: bool = False


def read_form(nodes: Nodes, tables: Tables) -> Reading:
    builder = _Builder(tables, has_dots=any(node.repeated for node in _every_node(nodes)))
    form = sequence(builder.items(nodes, enclosed=False))
    return Reading(_with_rest(form), tuple(builder.shown))


def _every_node(nodes: Nodes) -> Iterator[Node]:
    for node in nodes:
        if not only_options(node):
            yield node
            for alternative in node.alternatives if isinstance(node, Group) else ():
                yield from _every_node(alternative)


class _Builder:
    def __init__(self, tables: Tables, has_dots: bool) -> None:
        self.known, self.operand_rows = tables.flags, tables.operands
        #: Otherwise a row without a value name says nothing of its flag's arity.
        self.rows_show_values = any(row.value_name for row in self.known.values())
        #: A line that uses dots for one list would use them for every list.
        self.has_dots = has_dots
        self.speaks_of_many = tables.speaks_of_many
        self.shown: list[Shown] = []

    def items(self, nodes: Nodes, *, enclosed: bool) -> list[Form]:
        found: list[Form] = []
        at = 0
        while at < len(nodes):
            node = nodes[at]
            at += 1
            if spellings := _spellings(node):
                value = self._value(spellings, nodes[at : at + 12], enclosed)
                at += len(value)
                flags = [self._flag(text, value, node.repeated) for text in spellings]
                found.append(flags[0] if len(flags) == 1 else Branch("choice", tuple(flags)))
            elif isinstance(node, Group):
                _append(found, self._group(node))
            elif node.text == "<" or node.text.startswith(">"):  # a redirection
                at += node.text in ("<", ">", ">>")
            else:
                _append(found, self._word(node))
        return found

    def _word(self, word: Word) -> Form | None:
        name = word.text[1:-1] if re.fullmatch(r"<.*>", word.text) else word.text
        name = word.text if name.count("<") != name.count(">") or "><" in name else name
        name = word.text if re.match(r"[^<]*>", name) else name
        if word.text == "--":
            return Leaf("separator")
        if is_option_slot(word) and name.lower() not in self.operand_rows:
            return Leaf("options")
        if not any(character.isalnum() for character in name):
            return None
        if re.search(r"(?:^|\|)--?\w", name) and "|" in name:  # `<FILE|--all>`
            return self._group(replace(_one_group(name), repeated=word.repeated))
        many = word.repeated or name.endswith("..") or self._is_list(name)
        name = re.sub(r"(?i)\(s\)", "", name).rstrip(". ") or name
        is_pair = _PAIR.fullmatch(word.text) and not word.text.startswith("[")
        leaf = Leaf("pair", name) if is_pair else Leaf("operand", name, choices_in_value(word.text))
        return repeat(leaf) if many else leaf

    def _is_list(self, name: str) -> bool:
        if (repeats := self.operand_rows.get(name.lower())) is not None:
            return repeats
        if "(s)" in name.lower():
            return True
        last = (words_of(name.replace("-", " ")) or [""])[-1]
        is_usual = is_placeholder(last) or last.endswith("list")
        return is_plural(name) and not self.has_dots and (is_usual or self.speaks_of_many)

    def _group(self, group: Group) -> Form | None:
        words = list(walk((group,)))
        alternatives = tuple(map(_as_one_name, group.alternatives))
        start = len(self.shown)
        form: Form
        if len(words) > 1 and only_options(group) and not any(map(_is_dashed, words)):
            return Leaf("options")  # `[build flags]`
        if len(alternatives) > 1 and all(len(a) == 1 and is_literal(a[0]) for a in alternatives):
            names = tuple(word.text for word in words)
            form = Leaf(
                "operand", "|".join(names), () if all(map(is_placeholder, names)) else names
            )
        else:
            choices = [sequence(self.items(a, enclosed=True)) for a in alternatives]
            choices = self._without_shorts(group, choices, start)
            form = choices[0] if len(choices) == 1 else Branch("choice", tuple(choices))
        if next(leaves(form), None) is None:
            return None
        if form == Leaf("options"):
            return form
        if group.repeated:
            self.shown[start:] = [replace(flag, repeated=True) for flag in self.shown[start:]]
            form = repeat(form)
        return Branch("optional", (form,)) if group.optional else form

    def _without_shorts(self, group: Group, choices: list[Form], start: int) -> list[Form]:
        """In `[-w|--workspace <name>]` the short flag is another spelling of the long one."""
        if len(choices) < 2 or not only_options(group):
            return choices
        joined: list[Shown] = []
        for flag in self.shown[start:]:
            short = _name_of(joined[-1].text) if joined else ""
            if self._is_short_for(short, _name_of(flag.text), only_pair=len(choices) == 2):
                joined[-1] = replace(flag, short=short)
            else:
                joined.append(flag)
        self.shown[start:] = joined
        shorts = [Leaf("flag", flag.short) for flag in joined if flag.short]
        return [choice for choice in choices if choice not in shorts] or choices

    def _is_short_for(self, short: str, long: str, only_pair: bool) -> bool:
        if len(short) != 2 or not long.startswith("--"):
            return False
        if short in self.known or long in self.known:
            return short in self.known and long in self.known[short].spellings
        return only_pair or short[1].lower() in (word[0] for word in long[2:].split("-") if word)

    def _value(self, spellings: list[str], rest: Nodes, enclosed: bool) -> Nodes:
        """The nodes after a flag that are its value."""
        first, text = rest[0] if rest else None, spellings[-1]
        names_options = enclosed and isinstance(first, Word) and is_option_slot(first)
        if first is None or (only_options(first) and not names_options):
            return ()
        if re.search(r"[=<]|\w\[", text) or self._glued(text) or self._is_slot(text):
            return ()
        row = self.known.get(text)
        if is_word_list(render(rest[:2])) and (row is None or row.value_list):
            return rest[:2]
        if row and row.value_list and is_word_list(render(rest[:1])):
            return rest[:1]
        may_be_absent = isinstance(first, Group) and first.optional
        if enclosed and not (row and row.value_name is None and row.summary and may_be_absent):
            end = next((n for n, node in enumerate(rest[1:], 1) if only_options(node)), len(rest))
            return rest[:end]
        if row is None:
            are_modes = len(spellings) > 1 and all(name.startswith("--") for name in spellings)
            return () if may_be_absent or are_modes or len(self._letters(text)) > 3 else rest[:1]
        # `--origin <origin>` shows a value that a table without value names leaves out.
        echoes = isinstance(first, Word) and first.text.strip("<>").lower() in text
        takes_value = row.value_kind == "required" or (echoes and not self.rows_show_values)
        return rest[: row.value_count] if takes_value else ()

    def _flag(self, text: str, value: Nodes, repeated: bool) -> Form:
        if self._is_slot(text):
            return Leaf("options")
        if glued := self._glued(text):
            self.shown.append(Shown(text[:2], glued, repeated=repeated))
            return Leaf("flag", text[:2])
        if not value and (letters := self._letters(text)):
            self.shown += [Shown(f"-{letter}", repeated=repeated) for letter in letters]
            flags = (Branch("optional", (Leaf("flag", f"-{letter}"),)) for letter in letters)
            return Branch("sequence", tuple(flags))
        shown = render(value)
        if not (is_word_list(shown) or all(isinstance(node, Word) for node in value)):
            shown = render(value[:1])
        bracketed = bool(value) and isinstance(value[0], Group) and value[0].optional
        optional = bracketed and (shown[1] == "{" or not choices_in_value(shown))
        self.shown.append(Shown(text, shown, optional, repeated))
        name = _name_of(text)
        if "[no" in text[:6]:
            return Branch("choice", (Leaf("flag", name), Leaf("flag", f"--no-{name[2:]}")))
        return Leaf("flag", name)

    def _is_slot(self, text: str) -> bool:
        return text not in self.known and stands_for_flags(text)

    def _glued(self, text: str) -> str:
        """The value name of `-Bdepth`, or nothing."""
        rest, row = text[2:], self.known.get(text[:2])
        if text in self.known or not re.fullmatch(r"-[A-Za-z][a-z]{2,}", text):
            return ""
        if row is not None:
            return rest if row.value_kind != "boolean" else ""
        return rest if is_placeholder(rest) else ""

    def _letters(self, text: str) -> str:
        """`-1ackqv`, `-[abc]` and `-abc[xy]` are a flag for each letter; `-verbose` is one."""
        if text in self.known:
            return ""
        if nested := re.fullmatch(r"-(\w{3,}|)\[([\w\[\]@%$/:^]+)\]", text):
            letters = "".join(re.findall(r"[A-Za-z0-9]", nested[1] + nested[2]))
            return letters if not nested[1] or self._letters(f"-{nested[1]}") else ""
        letters = text[1:]
        if not re.fullmatch(r"[A-Za-z0-9@%]{2,}", letters) or len(set(letters)) < len(letters):
            return ""
        folded = letters.lower()
        is_bundle = (
            all(f"-{letter}" in self.known for letter in letters)
            or folded == "".join(sorted(folded))
            or letters == "".join(sorted(letters))
            or not re.search("[aeiouy]", folded)
            or not re.fullmatch(r"[A-Za-z]?[a-z]+(?:[A-Z][a-z]{2,})*\d*", letters)
        )
        return letters if is_bundle else ""


def _is_dashed(word: Word) -> bool:
    return word.is_flag or word.text == "--"


def _name_of(text: str) -> str:
    found = _SPELLING.match(text)
    return found[1] + found[3] if found else text


def _one_group(text: str) -> Group:
    # Spaces keep a bar from passing for part of the value before it.
    nodes = parse_pattern(f"({text.replace('|', ' | ')})").nodes
    return nodes[0] if nodes and isinstance(nodes[0], Group) else Group(((Word("ARG"),),), "(")


def _as_one_name(nodes: Nodes) -> Nodes:
    """`[input file...]` is one operand with a name of two words."""
    words = [node for node in nodes if isinstance(node, Word)]
    if len(nodes) != 2 or len(words) != 2 or not is_literal(words[0]):
        return nodes
    if words[1].text.lower() not in vocabulary("slots", "nouns") or words[0].text == words[1].text:
        return nodes
    return (Word(f"{words[0].text} {words[1].text}", words[1].repeated),)


def _spellings(node: Node) -> list[str]:
    """A flag, or a choice of flags that share the value after it: `(-m | --message) <text>`."""
    if isinstance(node, Word):
        return [node.text] if node.is_flag else []
    flags = [a[0] for a in node.alternatives if len(a) == 1 and isinstance(a[0], Word)]
    if node.bracket != "(" or len(flags) != len(node.alternatives):
        return []
    return [word.text for word in flags] if all(word.is_flag for word in flags) else []


def _append(items: list[Form], form: Form | None) -> None:
    """`file [file ...]` and `file1 ... fileN` are one operand that repeats."""
    if form is None:
        return
    last, new = _lone_operand(items[-1]) if items else None, _lone_operand(form)
    if last and new and _stem(last.name) == _stem(new.name):
        if isinstance(form, Branch) and form.kind == "optional" and _repeats(form):
            items[-1] = repeat(items[-1])
            return
        if _repeats(items[-1]) and _SERIES_END.search(new.name):
            return
    items.append(form)


def _lone_operand(form: Form) -> Leaf | None:
    while isinstance(form, Branch) and len(form.items) == 1:
        form = form.items[0]
    return form if isinstance(form, Leaf) and form.kind in ("operand", "pair") else None


def _repeats(form: Form) -> bool:
    return isinstance(form, Branch) and (form.kind == "repeat" or any(map(_repeats, form.items)))


def _stem(name: str) -> str:
    return _SERIES_END.sub("", name).removesuffix("s")


def _with_rest(form: Form) -> Form:
    """Marks the arguments that follow a script, a command or `--` as that one's own."""
    places = [leaf for leaf in leaves(form) if leaf.kind in ("operand", "separator")]
    if len(places) < 2 or places[-1].kind != "operand":
        return form
    before, last = places[-2:]
    said = words_of(last.name.replace("-", " ").replace("_", " "))
    runs = names_program(before.name) or re.search(r"(?i)script|file(name)?$", before.name)
    if not (runs or before.kind == "separator"):
        return form
    if not said or said[-1] not in vocabulary("slots", "arguments"):
        return form
    return _swapped(form, last, Leaf("rest", last.name))


def _swapped(form: Form, old: Leaf, new: Leaf) -> Form:
    if isinstance(form, Leaf):
        return new if form is old else form
    return Branch(form.kind, tuple(_swapped(item, old, new) for item in form.items))
