"""Tells a failure that the sandbox may have caused from one that is the target's own."""

from __future__ import annotations

from cliare.extract.messages import says
from cliare.model.evidence import Purpose, Record
from cliare.model.observation import Signalled, WaitedForKey
from cliare.observe.reader import NONSENSE_COMMAND, NONSENSE_FLAGS, exit_code

_NONSENSE = (NONSENSE_COMMAND, *(flag.lstrip("-") for flag in NONSENSE_FLAGS))


def is_thwarted(record: Record) -> bool:
    """Whether it crashed, failed or ran out of time after a refusal of ours.

    A usage error is the parser's own answer, even from a program whose update check we blocked.
    """
    seen = record.observation
    code = exit_code(seen)
    if code == 0 or not seen.refusals or seen.ended in (WaitedForKey(), Signalled("SIGPIPE")):
        return False
    said = f"{seen.stderr[:4000]}\n{seen.stdout[:4000]}"
    if code is None or says("crash", f"{seen.stderr}\n{seen.stdout[-4000:]}"):
        return True
    if record.probe.purpose is Purpose.HELP:
        # Every page says "usage", so only a complaint about our own words counts.
        return not (says("unknown_flag", said[:300]) or says("unknown_command", said[:300]))
    refused_words = any(word in said for word in _NONSENSE) or any(
        says(kind, said) for kind in ("usage_error", "missing_operand", "missing_flag")
    )
    return not refused_words
