"""Offers the command that a tool printed as the remedy for its own failure."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cliare.assist.api import Action
from cliare.assist.calls import shaped
from cliare.assist.effects import destroys
from cliare.assist.programs import unwrapped
from cliare.assist.skills.fixit.failed import Failed
from cliare.vetting.syntax import parse_line

_PLACEHOLDER = re.compile(r"(?i:\.\.\.|example|\byour?\b|\bhelp\b)|\s(-h|[A-Z_]{4,})\b(?<!HEAD)")


def printed_remedy(failed: Failed) -> Iterator[Action]:
    calls = [text for text in dict.fromkeys(_calls_in(failed)) if _is_whole(text, failed)]
    for text in calls[:3]:
        reason = f"{failed.program} suggests this in its error message."
        yield failed.offer(text, 0.85 / len(calls), reason)


def _calls_in(failed: Failed) -> Iterator[str]:
    """What starts with the program's name in quotes, after a colon, or indented on its own line."""
    call = rf"{re.escape(failed.program)} [^\n]+?"
    # A usage text or a list of examples is no remedy, and nor is an aside in brackets.
    text = re.split(r"(?im)^\W*(?:usage|examples?):", failed.printed.text)[0]
    for line in text.splitlines():
        if not line.lstrip().startswith(("(", "remote:")) and "(use " not in line:
            yield from (m[2] for m in re.finditer(rf"([`'\"])({call})\1(?!\w)", line))
            yield from re.findall(rf"(?:^\s+|:\s+|^\s*\$ )({call})\s*$", line)


def _is_whole(text: str, failed: Failed) -> bool:
    """Whether the text is one plain call that starts no other program and destroys nothing new."""
    line = parse_line(text)
    if not (line.plain and len(line.commands) == 1 and text.isprintable()):
        return False
    (command,) = line.commands
    typed, args = [word.text for word in failed.words[1:]], command.argv[1:]
    if re.search(r"[!#;]|\w[.,]$", text) or _PLACEHOLDER.search(text) or set(args) <= set(typed):
        return False
    named = {arg for arg in args if not arg.startswith("-")}
    # Leading flags can set a program to run, as in `sh -c` and `git -c`.
    if unwrapped(command) != command or (args[0].startswith("-") and not named <= set(typed)):
        return False
    if found := shaped(command):
        runs = any(g.flag and g.flag.effect == "unknown" and g.value for g in found.call.flags)
        if runs or found.problems or found.call.strays or found.call.hands_over:
            return False
    if destroys(text, failed.state.cwd):
        return named <= set(typed) and destroys(failed.line.text, failed.state.cwd)
    return True
