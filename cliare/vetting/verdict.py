"""What `vet` finds of one part of a line, and of the whole."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from cliare.model.evidence import CommandEffect
    from cliare.model.library import Vetting

Decision = Literal["allow", "ask", "deny"]
_LONGEST_QUOTE = 80


class Finding(NamedTuple):
    decision: Decision
    reason: str
    effect: CommandEffect = "unknown"
    #: Empty for what is no command, such as a redirection.
    argv: tuple[str, ...] = ()
    #: Its only fault is that its effect is unknown.
    confinable: bool = False
    #: For each mistyped word: where it starts and ends in the line's UTF-8, and what was meant.
    repairs: tuple[tuple[int, int, str], ...] = ()


class Verdict(NamedTuple):
    decision: Decision
    reason: str
    effect: CommandEffect
    suggestion: str | None
    commands: tuple[Finding, ...]
    confinable: bool

    def as_model(self) -> Vetting:
        from cliare.model.library import VettedCommand, Vetting

        commands = (
            VettedCommand(argv=c.argv, decision=c.decision, effect=c.effect, reason=c.reason)
            for c in self.commands
        )
        return Vetting(
            decision=self.decision,
            reason=self.reason,
            effect=self.effect,
            suggestion=self.suggestion,
            commands=tuple(commands),
        )


class NotUnderstoodError(Exception):
    """Nothing further can be said of the line. The message is the reason."""


def quoted(text: str) -> str:
    """Someone else's words, short and on one line. The end stays, since it names a path's file."""
    half = (_LONGEST_QUOTE - 3) // 2
    short = text if len(text) <= _LONGEST_QUOTE else f"{text[:half]}...{text[-half:]}"
    return "`" + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in short) + "`"
