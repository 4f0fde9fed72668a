"""The believed commands and flags of a shape, arranged for reading a call."""

from __future__ import annotations

from cliare.grammar.upgrade import with_forms
from cliare.model.evidence import CommandPath
from cliare.model.shape import BELIEVED, Command, Flag, Shape


class CommandTree:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape = with_forms(shape)
        self.name = shape.target.name
        self.commands: dict[CommandPath, Command] = {
            command.path: command for command in shape.commands if command.confidence >= BELIEVED
        }
        self._children: dict[CommandPath, dict[str, Command]] = {}
        for path, command in self.commands.items():
            if path:
                self._children.setdefault(path[:-1], {})[path[-1]] = command
        self._flags: dict[CommandPath, list[Flag]] = {}
        for flag in shape.flags:
            if flag.confidence >= BELIEVED:
                self._flags.setdefault(flag.command_path, []).append(flag)

    def children(self, path: CommandPath) -> dict[str, Command]:
        return self._children.get(path, {})

    def child(self, path: CommandPath, word: str) -> Command | None:
        """By name or by alias."""
        children = self.children(path)
        return children.get(word) or next((c for c in children.values() if word in c.aliases), None)

    def own_flags(self, path: CommandPath) -> list[Flag]:
        return self._flags.get(path, [])

    def flags(self, path: CommandPath) -> list[Flag]:
        """Its own flags, then the global ones from above that it does not redefine."""
        found = {flag.name: flag for flag in self.own_flags(path)}
        for depth in reversed(range(len(path))):
            for flag in self.own_flags(path[:depth]):
                if flag.is_global:
                    found.setdefault(flag.name, flag)
        return list(found.values())
