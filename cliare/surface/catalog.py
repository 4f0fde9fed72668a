"""A shape, arranged for look-up. It holds only what is believed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from cliare.grammar.commands import CommandTree
from cliare.model.documents import nearest
from cliare.model.errors import InputError
from cliare.model.evidence import CommandPath
from cliare.model.saved import SHAPE, SavedScan
from cliare.model.shape import Command, OutputContract, Shape, Suitability


class Catalog(CommandTree):
    def __init__(self, shape: Shape, folder: Path | None = None) -> None:
        """`folder` is the scan's, if the shape has just been read from it."""
        super().__init__(shape)
        self.folder = folder
        self._written = folder and (folder / SHAPE).stat().st_mtime
        self._contracts: dict[CommandPath, list[OutputContract]] = {}
        for contract in shape.output_contracts:
            self._contracts.setdefault(contract.command_path, []).append(contract)

    @classmethod
    def load(cls, folder: Path) -> Catalog:
        return cls(SavedScan(folder).shape, folder)

    @cached_property
    def spellings(self) -> frozenset[str]:
        """Of every flag that any page names."""
        named = (c.parsing.unsettled for c in self.commands.values() if c.parsing)
        listed = (flag.spellings for flags in self._flags.values() for flag in flags)
        return frozenset(word for words in (*named, *listed) for word in words if word[0] == "-")

    @cached_property
    def without_help(self) -> frozenset[CommandPath]:
        kinds = ("not_probed", "help_unavailable", "external_command")
        return frozenset(gap.command_path for gap in self.shape.gaps if gap.kind in kinds)

    def routable(self) -> list[Command]:
        """What an intent can lead to. The root of a tree of commands does nothing by itself."""
        return [c for path, c in self.commands.items() if path or not self.children(())]

    def resolve(self, words: Sequence[str]) -> Command:
        """The command that the words name, with or without the program's name before them."""
        if words and words[0] == self.name and not self.child((), self.name):
            words = words[1:]
        command = self.commands[()]
        for word in words:
            child = self.child(command.path, word)
            if child is None:
                close = nearest(word[:100], self.children(command.path), 3)
                hint = f" Did you mean {', '.join(close)}?" if close else ""
                raise InputError(f"{' '.join(command.argv)} has no command {word[:100]}.{hint}")
            command = child
        return command

    def contracts(self, path: CommandPath) -> list[OutputContract]:
        """Also those that were advertised and did not parse: see `probed` and `parse_success`."""
        return self._contracts.get(path, [])

    def suitability(self, path: CommandPath) -> tuple[Suitability, tuple[str, ...]]:
        from cliare.infer.index import suitability

        return suitability(self.commands[path], self.contracts(path))

    @cached_property
    def staleness(self) -> str | None:
        """A warning if the scanned file is gone or has changed."""
        target = self.shape.target
        try:
            status = os.stat(target.resolved)
            if status.st_size == target.size_bytes:
                # An installer can backdate a file's mtime, but not its ctime.
                if self._written and max(status.st_mtime, status.st_ctime) < self._written:
                    return None
                import hashlib

                with open(target.resolved, "rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() == target.binary_sha256:
                        return None
        except OSError:
            return f"{target.resolved} is not here, so this scan may be of another version."
        return f"{target.resolved} has changed since the scan. Scan it again."
