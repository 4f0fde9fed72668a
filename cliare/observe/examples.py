"""Reads an example from a help page as a call. Examples are never run."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass

from cliare.extract.usage import program_words
from cliare.observe.node import CommandNode
from cliare.observe.usage import Program, has_command_slot

_ENDS_CALL = re.compile(r"[|&;]+|\d?>.*|<|<<.*|#.*|.*[<$]\(.*|.*`.*")
_FLAG = re.compile(r"--[a-z][\w-]*|-[A-Za-z]")


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    #: The probe that printed it.
    evidence: str
    node: CommandNode
    #: What follows the command's words, up to a pipe or a redirection.
    rest: tuple[str, ...]

    @property
    def flags(self) -> list[str]:
        """Flags after an operand may belong to a command that this one runs."""
        hands_over = any(map(has_command_slot, self.node.patterns))
        found = []
        for word in self.rest:
            if word == "--" or (hands_over and not word.startswith("-")):
                break
            if _FLAG.fullmatch(name := word.partition("=")[0]):
                found.append(name)
        return found

    @property
    def stray_word(self) -> str | None:
        """A word where a group expects one of its commands."""
        node = self.node
        first = self.rest[0] if self.rest else ""
        dispatches = node.children and all(map(has_command_slot, node.patterns)) and node.patterns
        return first if dispatches and re.fullmatch(r"[a-z][a-z0-9-]+", first) else None


def examples_of(node: CommandNode, program: Program) -> list[Example]:
    """The examples of the command's page."""
    if node.help is None:
        return []
    root, evidence = [node, *node.ancestors()][-1], node.help.record.id
    read = (_read(text, evidence, root, program) for text in node.help.page.examples)
    return [call for call in read if call]


def _read(text: str, evidence: str, root: CommandNode, program: Program) -> Example | None:
    try:
        words = shlex.split(text)[program_words(text, program.names) :]
    except ValueError:
        return None
    words = words[: next((n for n, w in enumerate(words) if _ENDS_CALL.fullmatch(w)), len(words))]
    if tuple(words[: len(program.prefix)]) == program.prefix:
        words = words[len(program.prefix) :]
    node = root
    while words and (child := node.child_named(words[0])):
        node, words = child, words[1:]
    # Flags before a subcommand hide where the path ends.
    if node.children and words and words[0].startswith("-") and len(words) > 1:
        return None
    return Example(text, evidence, node, tuple(words))
