"""A contained shell, for training or testing an agent without a person."""

from __future__ import annotations

import math
import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from cliare.assist.api import Ran, State
from cliare.model.decode import decode
from cliare.model.errors import CannotMeasureError, InputError
from cliare.model.observation import Invocation
from cliare.model.redact import redact
from cliare.sandbox import Sandbox, SandboxOptions
from cliare.sandbox.client import WorkerDiedError
from cliare.sandbox.levels import GUARDS
from cliare.sandbox.resolve import resolve_target
from cliare.sandbox.worker.protocol import CWD, Result

LONGEST_COMMAND = 16_384
RECENT = 20
#: What timeout(1) gives for a command that it had to stop.
STOPPED = 124

# Both streams go to stdout, which leaves stderr to report the folder. A file would not do, since
# the command could swap it for a link that we would then follow from outside the sandbox.
_STEP = """\
exec 9>&2 2>&1
cd -- "$1" || exit
trap 'if [ -d "$PWD" ]; then printf "\\0%s" "$PWD"; else printf "\\0"; fi >&9' EXIT
eval "set --; $2"
"""


class _Episode(Sandbox):
    """A sandbox whose one worker keeps its scratch folder from each request to the next."""

    def __init__(self, programs: Sequence[str], options: SandboxOptions) -> None:
        shell = resolve_target(["bash" if shutil.which("bash") else "sh"])
        paths = [resolve_target([program]).argv[0] for program in programs]
        # As arguments of the target, their installations become readable.
        super().__init__(replace(shell, argv=(*shell.argv, *paths)), options, jobs=1)
        self.shell = shell.argv[0]
        self.path = os.pathsep.join([*map(os.path.dirname, paths), self.environment["PATH"]])
        self._worker = self._pool.acquire()
        self.start = f"{self._worker.scratch}/{CWD}"

    def run(self, cwd: str, command: str, *, afresh: bool = False) -> Result:
        request = self._request(Invocation(()))
        return self._worker.run(
            request._replace(
                argv=(self.shell, "-c", _STEP, os.path.basename(self.shell), cwd, command),
                env=request.env | {"PATH": self.path, "TERM": "dumb"},
                keep_scratch=not afresh,
            )
        )


class Environment:
    """Files and the working folder last from step to step. Variables and processes do not."""

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        programs: Sequence[str | os.PathLike[str]] = (),
        timeout: float = 10,
    ) -> None:
        """Each episode starts in a copy of `folder`, with `programs` and the system's on PATH."""
        if isinstance(programs, str):
            raise TypeError("programs must be a list of names or paths.")
        if not 0 < timeout < math.inf:
            raise InputError(f"A timeout is a number of seconds above 0, not {timeout!r}.")
        if folder is not None and not os.path.isdir(folder):
            raise InputError(f"{os.fspath(folder)} is not a folder. Check the path.")
        fixture = None if folder is None else os.path.abspath(folder)
        self._options = SandboxOptions(timeout=timeout, fixture=fixture)
        self._programs = [os.fspath(program) for program in programs]
        self._episode: _Episode | None = None
        self._state = State("after", "")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def reset(self) -> State:
        """Throws away all that earlier steps did. The state has an empty line."""
        self.close()
        episode = self._episode = _Episode(self._programs, self._options)
        if not GUARDS[episode.level].landlock:
            self.close()
            raise CannotMeasureError(
                "An Environment runs any command, so it needs Linux with Landlock and seccomp. "
                f"This system offers only {episode.level}."
            )
        self._run(episode, episode.start, ":", afresh=True)
        system = {
            "os": sys.platform,
            "shell": os.path.basename(episode.shell),
            "PATH": episode.path,
        }
        self._state = State("after", "", cwd=episode.start, exit_status=0, output="", system=system)
        return self._state

    def step(self, command: str) -> State:
        """Runs one shell line, and gives the event after it."""
        episode, last = self._episode, self._state
        if episode is None:
            raise InputError("The environment is not open. Call reset() first.")
        if "\0" in command or len(command) > LONGEST_COMMAND:
            raise InputError(f"A command has at most {LONGEST_COMMAND:,} characters, and no NUL.")
        result = self._run(episode, last.cwd, command)
        _, reported, folder = os.fsdecode(result.stderr).rpartition("\0")
        moved_to = folder if os.path.isabs(folder) else episode.start
        earlier = (*last.recent, Ran(last.line, last.exit_status)) if last.line else last.recent
        self._state = replace(
            last,
            line=command,
            cwd=moved_to if reported else last.cwd,
            exit_status=_status(result),
            output=redact(decode(result.stdout))[0],
            recent=earlier[-RECENT:],
        )
        return self._state

    def close(self) -> None:
        """Removes the episode's files. `reset` opens it again."""
        episode, self._episode = self._episode, None
        if episode is not None:
            episode.close()

    def _run(self, episode: _Episode, cwd: str, command: str, *, afresh: bool = False) -> Result:
        try:
            result = episode.run(cwd, command, afresh=afresh)
        except WorkerDiedError:
            result = Result("not_started", "the sandbox's worker died")
        except BaseException:
            # Its reply would be taken for that of the next step.
            self.close()
            raise
        if result.ending == "not_started":
            self.close()
            raise CannotMeasureError(f"The shell cannot start: {result.detail}. Call reset().")
        return result


def _status(result: Result) -> int:
    if result.ending == "exited":
        return int(result.detail)
    return 128 + int(result.detail) if result.ending == "signalled" else STOPPED
