"""Reads a manifest into entries, and refuses a bad one before anything runs."""

from __future__ import annotations

import os
import re
import shlex
import stat
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from cliare.model.documents import nearest
from cliare.model.errors import CannotMeasureError, InputError
from cliare.model.files import read_text, reading
from cliare.model.score_model import load_model
from cliare.model.settings import AnyTable, Settings, explain_invalid
from cliare.model.stored import FleetTarget
from cliare.sandbox.resolve import SCRIPT_SUFFIXES, resolve_target
from cliare.scanning.context import refuse_secrets_in
from cliare.scanning.folder import default_folder
from cliare.score.dispositions import require_known_checks

MAX_BYTES = 4 * 1024 * 1024
MAX_TARGETS = 10_000
MAX_NAME_BYTES = 128

_TOML_HEADER = re.compile(r"^[ \t]*\[+[ \t]*(defaults|targets)\b", re.MULTILINE)
_COMMENT = re.compile(r"(?:^|\s)#")
_NOWHERE = {
    "scheduler": "A scheduler can run code on this machine, so name it with --scheduler.",
    "policy": "A fleet applies no policy. Use fail_under, or cliare guard.",
}
_NOT_IN_DEFAULTS = _NOWHERE | {"name": "Move it to one of the [[targets]]."}
_NOT_IN_TARGETS = _NOWHERE | dict.fromkeys(
    ("out", "jobs"), "It holds for the whole run: move it to [defaults]."
)


@dataclass(frozen=True, slots=True)
class Entry:
    words: tuple[str, ...]
    settings: Settings
    #: The target's name, and its context if it has one.
    label: str
    #: One harmless path segment.
    folder_name: str


@dataclass(frozen=True, slots=True)
class Manifest:
    #: What the relative paths of the entries start from.
    base: Path
    #: What holds for the whole run: `out`, `jobs` and `scheduler`.
    defaults: Settings
    entries: tuple[Entry, ...]


def load_manifest(path: Path, **options: object) -> Manifest:
    """Command-line `options` win over the defaults and over every entry."""
    text = _read(path)
    is_toml = path.suffix.lower() == ".toml" or _TOML_HEADER.search(text)
    shared, tables = _from_toml(path, text) if is_toml else ({}, _from_lines(path, text))
    if not tables:
        raise InputError(f"{path} lists no targets. Add [[targets]] or one command a line.")
    if len(tables) > MAX_TARGETS:
        raise InputError(f"{path} is over the limit of {MAX_TARGETS:,} targets. Split it.")
    with _blaming(path, "[defaults]"):
        defaults = _validated(Settings, shared, _NOT_IN_DEFAULTS)
    defaults = defaults.with_options(**options)
    base = path.absolute().parent
    entries: list[Entry] = []
    taken: dict[str, str] = {}
    models: set[str | None] = set()
    with chdir(base):
        for place, table in tables.items():
            with _blaming(path, place):
                entry = _entry(table, defaults, options)
                _check_settings(entry, models)
                # Some file systems tell neither case nor Unicode forms apart.
                key = unicodedata.normalize("NFKC", entry.folder_name).casefold()
                if taken.setdefault(key, place) != place:
                    raise InputError(
                        f"the name {entry.label} would share a folder with {taken[key]}. "
                        "Remove one, or give it its own name in a [[targets]] table."
                    )
            entries.append(entry)
    return Manifest(base, defaults, tuple(entries))


@contextmanager
def _blaming(path: Path, place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, {place}: {error}") from error


def _read(path: Path) -> str:
    with reading(path):
        info = path.stat()
    if not stat.S_ISREG(info.st_mode):
        raise InputError(f"{path} is not a regular file. Name the manifest.")
    if info.st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES // 1024**2} MiB. Split it.")
    return read_text(path)


def _from_toml(path: Path, text: str) -> tuple[object, dict[str, object]]:
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct that line.") from error
    for key in sorted(document.keys() - {"defaults", "targets"}):
        close = key not in FleetTarget.model_fields and nearest(key, ["defaults", "targets"])
        advice = f"Did you mean {close[0]}?" if close else "Put it under [defaults] or [[targets]]."
        raise InputError(f"{path}: unknown key {key}. {advice}")
    targets = document.get("targets", [])
    if not isinstance(targets, list):
        raise InputError(f"{path}: targets must be a list. Write [[targets]] above each one.")
    places = {f"target {n}{_hint(table)}": table for n, table in enumerate(targets, 1)}
    return document.get("defaults", {}), places


def _hint(table: Any) -> str:
    known_as = isinstance(table, dict) and (table.get("name") or table.get("command"))
    if isinstance(known_as, list):
        known_as = " ".join(map(str, known_as))
    return f" ({' '.join(str(known_as).split())[:60]})" if known_as else ""


def _from_lines(path: Path, text: str) -> dict[str, object]:
    tables: dict[str, object] = {}
    for number, line in enumerate(text.split("\n"), 1):
        with _blaming(path, f"line {number}"):
            if words := _split(line.strip()):
                tables[f"line {number}"] = {"command": words}
    return tables


def _split(line: str) -> list[str]:
    """As in a shell, and unlike in shlex, only an unquoted # that starts a word is a comment."""
    for end in (*(mark.start() for mark in _COMMENT.finditer(line)), len(line)):
        with suppress(ValueError):
            return shlex.split(line[:end])
    raise InputError("a quote or a backslash is left open. Close it.")


def _validated(kind: type[AnyTable], table: object, refused: Mapping[str, str]) -> AnyTable:
    if not isinstance(table, dict):
        raise InputError("should be a table of keys, such as command or profile.")
    for key, advice in refused.items():
        if key in table:
            raise InputError(f"{key} cannot be set here. {advice}")
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        raise InputError(explain_invalid(kind, error)) from error


def _entry(table: object, defaults: Settings, options: Mapping[str, object]) -> Entry:
    own = _validated(FleetTarget, table, _NOT_IN_TARGETS)
    if not own.command:
        raise InputError("command must name a program.")
    try:
        os.fsencode(" ".join([*own.command, own.name or ""]))
    except UnicodeEncodeError:
        raise InputError("this locale cannot spell its words. Set PYTHONUTF8=1.") from None
    name = own.name or _name_of(own.command)
    if name in ("", ".", "..") or re.search(r"[/\\]", name):
        raise InputError(f"the name {name!r} is a path. Give a name without slashes.")
    if len(name.encode()) > MAX_NAME_BYTES:
        raise InputError(f"the name is over the limit of {MAX_NAME_BYTES} bytes. Shorten it.")
    update = {key: getattr(own, key) for key in own.model_fields_set - {"command"}}
    settings = defaults.model_copy(update=update | {"name": name}).with_options(**options)
    if settings.model:
        settings = settings.model_copy(update={"model": os.path.expanduser(settings.model)})
    label = f"{name}@{settings.context}" if settings.context else name
    return Entry(own.command, settings, label, default_folder(name, settings.context).name)


def _name_of(words: tuple[str, ...]) -> str:
    """What `scan` would call it. A missing target needs a name too, for its row."""
    if len(words) > 1:
        with suppress(CannotMeasureError):
            return resolve_target(words).name
    scripts = (w for before, w in pairwise(words) if before == "-m" or w.endswith(SCRIPT_SUFFIXES))
    return Path(next(scripts, words[0])).name


def _check_settings(entry: Entry, checked_models: set[str | None]) -> None:
    settings = entry.settings
    context = settings.chosen_context()
    require_known_checks(settings.dispositions)
    refuse_secrets_in(entry.words, (*settings.env, *context.env))
    if settings.model not in checked_models:
        load_model(settings.model)
        checked_models.add(settings.model)
    for path in filter(None, (*settings.allow_read, context.fixture)):
        if not os.path.exists(os.path.expanduser(path)):
            raise InputError(f"{path} does not exist. Paths are relative to the manifest.")
