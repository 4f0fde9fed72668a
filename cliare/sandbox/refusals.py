"""Finds the refusals that a failed probe met and that the listener has no record of."""

from __future__ import annotations

import os
import re
import signal

from cliare.model.decode import decode
from cliare.model.observation import EffectKind
from cliare.sandbox.worker.protocol import (
    FILE_SIZE_LIMIT,
    Config,
    Guards,
    RawEffect,
    Result,
)

_PATH = re.compile(r"/[^\s'\":,()\0`‘’]+")
#: The errors that our refusals give, in the C library's words and by name.
_DENIED = re.compile(rb"permission denied|EACCES|AccessDenied|access .{0,300} is denied", re.I)
_DENIED_BY_FILTER = re.compile(rb"not permitted|EPERM|network is unreachable|ENETUNREACH", re.I)
_TOO_LARGE = re.compile(rb"file too large|EFBIG|file size limit exceeded", re.I)


class Refusals:
    def __init__(self, config: Config, guards: Guards) -> None:
        self._guards = guards
        self._config = config

    def complained_of(self, result: Result) -> list[str]:
        """The hidden paths that the probe's own output names."""
        named = _PATH.findall(decode(result.stderr) + "\n" + decode(result.stdout))
        paths = map(os.path.realpath, set(named))
        return [path for path in paths if self._config.hides(path) and os.path.exists(path)]

    def unrecorded(self, result: Result) -> list[RawEffect]:
        if (result.ending, result.detail) == ("exited", 0):
            return []
        said = result.stderr or result.stdout
        killed_by = result.detail if result.ending == "signalled" else None
        found = [(EffectKind.READ, path) for path in result.hidden_reads]
        if killed_by == signal.SIGXFSZ or _TOO_LARGE.search(said):
            found.append((EffectKind.SYSTEM, f"a file over {FILE_SIZE_LIMIT // 2**20} MiB"))
        if killed_by == signal.SIGSYS and any(self._guards):
            found.append((EffectKind.SYSTEM, "the calls of a 32-bit program"))
        denied = self._guards.landlock and _DENIED.search(said)
        if denied and not any(kind == EffectKind.WRITE for kind, _, _ in result.effects):
            found += [(EffectKind.READ, path) for path in self.complained_of(result)]
        unwatched = self._guards.landlock and not self._guards.listener
        if unwatched and not found and (denied or _DENIED_BY_FILTER.search(said)):
            found.append((EffectKind.SYSTEM, "something that this level does not record"))
        return [(kind, target, True) for kind, target in found]
