"""A launcher's command line, and the refusal that says what to scan instead."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

from cliare.model.errors import CannotMeasureError
from cliare.model.escape import for_shell
from cliare.sandbox.shims import upwards


@dataclass(frozen=True, slots=True)
class Parts:
    #: The launcher's own options as they were typed, and by name with their values.
    typed: tuple[str, ...]
    options: dict[str, str]
    #: From the first operand on.
    command: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Launch:
    #: Such as `uv run`.
    launcher: tuple[str, ...]
    rest: tuple[str, ...]

    def split(self, take_values: Container[str] = ()) -> Parts:
        options: dict[str, str] = {}
        at = 0
        while at < len(self.rest) and self.rest[at].startswith("-"):
            if self.rest[at] == "--":
                return Parts(self.rest[:at], options, self.rest[at + 1 :])
            name, joined, value = self.rest[at].partition("=")
            if name in take_values and not joined and at + 1 < len(self.rest):
                at, value = at + 1, self.rest[at + 1]
            options[name] = value
            at += 1
        return Parts(self.rest[:at], options, self.rest[at:])

    def refusal(self, why: str, *steps: str) -> CannotMeasureError:
        """`why` completes a sentence about the launcher, and `steps` are shell commands."""
        return CannotMeasureError(
            f"{for_shell(self.launcher)} {why}, which a probe may not do. Run this instead:\n"
            f"  {' && '.join(steps)}"
        )

    def again(self) -> str:
        """The scan that was asked for."""
        return scan_line([*self.launcher, *self.rest])


def scan_line(words: Sequence[str]) -> str:
    return for_shell(["cliare", "scan", *(["--"] if len(words) > 1 else []), *words])


def nearest(name: str, start: str = ".") -> Path | None:
    """The file of this name in a folder or the closest above it."""
    return next((folder / name for folder in upwards(start) if (folder / name).exists()), None)
