"""Tells the words of a usage line apart: literals, and places for options, commands or operands."""

from __future__ import annotations

import re

from cliare.grammar.notation import Node, Word, walk
from cliare.grammar.words import vocabulary, words_of

Nodes = tuple[Node, ...]

LITERAL = re.compile(r"[a-z][a-z0-9]*(?:[-_:.]{1,2}[a-z0-9]+)*")


def is_literal(node: Node) -> bool:
    return isinstance(node, Word) and not node.repeated and bool(LITERAL.fullmatch(node.text))


def is_option_slot(word: Word) -> bool:
    """`[OPTIONS]`, `<log-options>`, `[global flags]`, `<option(s)>`."""
    words = re.split(r"[-_]", (words_of(word.text.replace("(s)", "")) or [""])[-1])
    is_key = bool(re.search(r"\w\.\w", word.text))  # `section.option`
    return not (word.is_flag or is_key) and words[-1] in vocabulary("slots", "options")


def stands_for_flags(text: str) -> bool:
    """`-switches`, `-MORE_OPTIONS` and `--long-option` look like flags and are none."""
    words = re.split(r"[-_]", re.split(r"[\[=]", text)[0].strip("-").lower())
    if text.startswith("--"):
        return words in (["long", "option"], ["long", "options"], ["option"])
    return words[-1] in vocabulary("slots", "options")


def is_command_slot(word: Word) -> bool:
    words = words_of(word.text.replace("_", " "))
    return not word.is_flag and bool(words) and words[-1] in vocabulary("slots", "commands")


def only_options(node: Node) -> bool:
    """A flag, an option slot, or a group in which every alternative starts with one."""
    if isinstance(node, Word):
        return node.is_flag or node.text == "--" or is_option_slot(node)
    return all(
        only_options(alternative[0]) or (len(alternative) <= 8 and _ends_in_slot(alternative))
        for alternative in node.alternatives
    )


def _ends_in_slot(nodes: Nodes) -> bool:
    return all(isinstance(n, Word) for n in nodes) and is_option_slot(list(walk(nodes))[-1])


def is_plural(name: str) -> bool:
    """`FILES` and `file-list` name several things; `DAYS` and `STATUS` name one."""
    last = (re.findall(r"[a-z]+", name.lower()) or [""])[-1]
    if last.endswith("list"):
        return name.lower() != "list"
    is_many = len(last) > 3 and last.endswith("s") and last[-2] not in "aiosu"
    return is_many and last not in vocabulary("slots", "amounts") and "." not in name


def names_program(name: str) -> bool:
    """Whether an operand by this name starts the command line of another program."""
    return name.lower() in vocabulary("slots", "programs")
