"""One command of a failed line, with what its shape, its folder and its repository say of it."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from cliare.assist.api import Action, State, UnavailableError
from cliare.assist.calls import Shaped, shaped
from cliare.assist.effects import destroys
from cliare.assist.programs import unwrapped
from cliare.assist.skills.fixit.printed import Printed
from cliare.assist.skills.gitbot.repository import Repository, read
from cliare.model.escape import for_terminal
from cliare.model.shape import Flag
from cliare.vetting.syntax import Line, SimpleCommand, Word

#: How usage lines name a path that must exist, and one that the command makes.
PATH = re.compile(r"(?i)file|path|dir|folder|source|src|script|archive")
_DESTINATION = re.compile(r"(?i)dest|dir|target|out")
#: Builtins have no shape.
_BUILTIN_SLOTS = {"cd": "folder", "pushd": "folder", "source": "file", ".": "file"}


@dataclass(frozen=True)
class Operand:
    word: Word
    #: What the usage calls it. Empty if that is not known.
    slot: str
    #: The command would make it, so it need not exist.
    is_made: bool = False
    #: The flag whose value it is.
    flag: Flag | None = None


@dataclass(frozen=True)
class Failed:
    typed: SimpleCommand
    line: Line
    state: State
    printed: Printed

    @cached_property
    def words(self) -> tuple[Word, ...]:
        """Without `sudo` and the like."""
        return unwrapped(self.typed).words

    @property
    def program(self) -> str:
        return self.words[0].text

    @cached_property
    def found(self) -> Shaped | None:
        return shaped(self.typed)

    @cached_property
    def repository(self) -> Repository:
        with suppress(UnavailableError):
            if os.path.basename(self.program) == "git":
                return read(self.state)
        return Repository(self.state.cwd)

    @cached_property
    def operands(self) -> list[Operand]:
        """The operands and the values of flags, apart from those that the shell expands."""
        found = _by_shape(self.found) if self.found else self._without_shape()
        return [each for each in found if each.word.literal and each.word.text.strip("-")]

    def _without_shape(self) -> list[Operand]:
        words = [word for word in self.words[1:] if not word.text.startswith("-")]
        # After paths that exist, as in a copy or a move, the last is where they go.
        moves = len(words) > 1 and all(self.exists(word.text) for word in words[:-1])
        makes, slot = moves or self.printed.names("create"), _BUILTIN_SLOTS.get(self.program, "")
        return [Operand(word, slot, makes and word is words[-1]) for word in words]

    def place(self, path: str) -> str:
        return os.path.join(self.state.cwd, os.path.expanduser(path))

    def exists(self, path: str) -> bool:
        return os.path.lexists(self.place(path))

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(self.place(path))

    def source(self, word: Word) -> str:
        """The word as it was typed, with its quotes."""
        data = self.line.text.encode(errors="surrogateescape")
        return data[word.start : word.end].decode(errors="surrogateescape")

    def after(self, step: str, line: str | None = None) -> str:
        """The line, behind a step that it needs."""
        return f"{step} && {line or self.line.text}"

    def offer(self, line: str, confidence: float, reason: str) -> Action:
        warning = " This command is destructive." if destroys(line, self.state.cwd) else ""
        return Action(
            command=line,
            confidence=confidence,
            description=for_terminal(reason + warning),
            explanation="Nothing was run again to find this.",
        )


def _by_shape(found: Shaped) -> list[Operand]:
    call, words = found.call, found.inner.words[1:]
    slots = [place.name for place in call.command.positionals] or [""]
    flags = found.catalog.flags(call.command.path)
    creates = any(flag.name == "--no-create" for flag in flags)
    creates |= call.command.summary.lower().startswith(("create", "make"))
    creates |= any(given.flag and given.flag.name == "--create" for given in call.flags)
    values = [
        Operand(words[g.value_at], g.flag.value_name or "", creates or "out" in g.flag.name, g.flag)
        for g in call.flags
        if g.flag and g.value_at is not None
    ]
    creates &= not any(PATH.search(value.slot) for value in values)
    operands = []
    for count, at in enumerate(call.operands):
        is_last = count > 0 and at == call.operands[-1]
        slot = slots[-1] if is_last else slots[min(count, len(slots) - 1)]
        if _DESTINATION.search(slot) and len(slots) > 1 and not is_last:
            slot = slots[0]
        receives = is_last and call.command.effect != "read" and bool(_DESTINATION.search(slot))
        operands.append(Operand(words[at], slot, creates or receives))
    return values + operands
