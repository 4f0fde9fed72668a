"""From a worker's raw result to an observation that is the same on every run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import groupby, islice
from typing import Any, cast

from cliare.model.decode import decode
from cliare.model.observation import (
    MOST_CHANGES,
    Change,
    Effect,
    EffectKind,
    Ending,
    Exited,
    Flooded,
    NotStarted,
    Observation,
    Signalled,
    StopCause,
    Stopped,
    TimedOut,
    WaitedForKey,
)
from cliare.model.redact import redact
from cliare.model.world import CANARY
from cliare.sandbox.environment import looks_secret, spellings
from cliare.sandbox.refusals import Refusals
from cliare.sandbox.worker.protocol import (
    CWD,
    HOME,
    NEW_NAME,
    RUNTIME,
    TMP,
    RawEffect,
    Result,
    is_within,
    signal_name,
)

MAX_EFFECTS_OF_A_KIND = 32
_MAX_TARGET_LENGTH = 300

_PLACEHOLDERS = {HOME: "<HOME>", CWD: "<CWD>", TMP: "<TMP>", RUNTIME: "<RUNTIME>"}
_STOPPED: dict[str, Ending] = {
    "timed_out": TimedOut(),
    "overslept": TimedOut(slept=True),
    "flooded": Flooded(),
    "waited_for_key": WaitedForKey(),
}
#: The parts of a file's name that differ from run to run.
_MADE_UP = re.compile(
    r"""
      (?<=tmp)[a-z0-9_]{8}(?![A-Za-z0-9])                    # Python's tempfile
    | (?<=tmp\.)[A-Za-z0-9]{6,} | (?<=\.tmp)[A-Za-z0-9]{6,}  # mktemp, Rust's tempfile
    | (?<=sem\.)[A-Za-z0-9]{6}$                              # sem_open
    | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}            # a UUID
    | \d{4}-\d\d-\d\d(?:[T_ -]\d\d(?:[:_.-]?\d\d){1,2}(?:[_.]\d+)?Z?)?
    """,
    re.VERBOSE,
)
_WORD = re.compile(r"[A-Za-z0-9]+")
_ORDINARY_WORD = re.compile(r"(?:[A-Z]?[a-z]+(?:[A-Z][a-z]{2,})*|[A-Z]+)\d?|[A-Za-z0-9]{1,5}")


class Observer:
    def __init__(self, home: str, secrets: Mapping[str, str], refusals: Refusals) -> None:
        """`secrets` maps the names of variables to values that must not be kept."""
        self._home = home
        self._secrets = spellings(secrets)
        self._refusals = refusals

    def observe(self, result: Result, scratch: str) -> Observation:
        left = (("scratch_file", _as_left(how, path), False) for how, path in result.changes)
        stdout, in_stdout = self._clean(decode(result.stdout), scratch)
        stderr, in_stderr = self._clean(decode(result.stderr), scratch)
        return Observation(
            ended=_ending(result),
            stdout=stdout,
            stderr=stderr,
            duration_ms=result.duration_ms,
            effects=self._effects((*result.effects, *left), scratch),
            secrets=tuple(sorted({*in_stdout, *in_stderr})),
            refused=self._effects(self._refusals.unrecorded(result), scratch),
        )

    def observe_world(self, result: Result, scratch: str) -> Observation:
        """In a world, a changed file is the command's work and no side effect."""
        named = {(how, self._world_path(path, scratch)) for how, path in result.changes}
        kept = (each for each in named if each[1].startswith(("<CWD>", "<HOME>")))
        # The shallowest first: those are the user's files.
        ordered = sorted(kept, key=lambda each: (each[1].rstrip("/").count("/"), each))
        programs = (self._clean(_printable(name), scratch)[0] for name in result.programs if name)
        return replace(
            self.observe(result._replace(changes=()), scratch),
            changes=tuple(Change(cast(Any, how), path) for how, path in ordered[:MOST_CHANGES]),
            programs=tuple(sorted({name[:_MAX_TARGET_LENGTH] for name in programs})),
        )

    def _world_path(self, path: str, scratch: str) -> str:
        return without_made_up_parts(self._clean(_printable(path), scratch)[0])[:_MAX_TARGET_LENGTH]

    def _clean(self, text: str, scratch: str) -> tuple[str, tuple[str, ...]]:
        if not text:
            return text, ()
        name = os.path.basename(scratch)
        if name in text:
            # macOS has /tmp as a link to /private/tmp, and tools print either.
            for root in dict.fromkeys((scratch, scratch.removeprefix("/private"))):
                for folder, placeholder in _PLACEHOLDERS.items():
                    text = text.replace(f"{root}/{folder}", placeholder)
                text = text.replace(root, "<SCRATCH>")
            text = text.replace(name, "<SCRATCH_NAME>")
        text = text.replace(CWD, "<CWD_NAME>")
        passed_on: tuple[str, ...] = ("canary",) if CANARY in text else ()
        text = text.replace(CANARY, "<REDACTED:canary>")
        for variable, value in self._secrets:
            if value in text:
                text = text.replace(value, f"<REDACTED:{variable}>")
                # A context may also pass a region or a user's name, which is no leak to print.
                if looks_secret(variable, value):
                    passed_on = ("environment-value",)
        text, kinds = redact(text)
        return text, kinds + passed_on

    def _effects(self, raw: Iterable[RawEffect], scratch: str) -> tuple[Effect, ...]:
        unique = {(kind, self._target(kind, text, scratch), blocked) for kind, text, blocked in raw}
        return tuple(
            Effect(EffectKind(kind), target, blocked)
            for _, group in groupby(sorted(unique), key=lambda effect: effect[0])
            for kind, target, blocked in islice(group, MAX_EFFECTS_OF_A_KIND)
        )

    def _target(self, kind: str, text: str, scratch: str) -> str:
        existing, _, new = text.partition(NEW_NAME)
        existing = self._clean(_printable(existing), scratch)[0]
        new = self._clean(_printable(new), scratch)[0]
        if kind == EffectKind.SCRATCH_FILE:
            if existing.startswith("<TMP>/"):
                return "<TMP>/*"
            existing, new = (existing, new) if new else ("", existing)
        if self._home != "/" and is_within(existing, self._home):
            existing = "~" + existing.removeprefix(self._home)
        existing = re.sub(r"^/proc/\d+(/task/\d+)?", "/proc/<PID>", existing)
        existing = re.sub(r"^/dev/pts/\d+", "/dev/pts/*", existing)
        if "unix:@" in existing:
            existing = without_made_up_parts(existing)
        return (existing + without_made_up_parts(new))[:_MAX_TARGET_LENGTH]


def _as_left(how: str, path: str) -> str:
    return path.removesuffix("/") if how == "removed" else path


def without_made_up_parts(name: str) -> str:
    """Puts `*` for the dates, numbers and random letters in a file's name."""

    def steady(match: re.Match[str]) -> str:
        word = match[0]
        if word.isdigit():
            return "*"
        return word if _ORDINARY_WORD.fullmatch(word) else "*"

    return _WORD.sub(steady, _MADE_UP.sub("*", name))


def _printable(text: str) -> str:
    """A file's name is any bytes, and the lone surrogates that stand for them are not JSON."""
    return text if text.isascii() else decode(os.fsencode(text))


def _ending(result: Result) -> Ending:
    if result.ending == "exited":
        return Exited(int(result.detail))
    if result.ending == "signalled":
        return Signalled(signal_name(int(result.detail)))
    if result.ending == "stopped":
        return Stopped(cast(StopCause, result.detail))
    if result.ending == "not_started":
        return NotStarted(str(result.detail))
    return _STOPPED[result.ending]
