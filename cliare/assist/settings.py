"""The user's `assist.toml`: read strictly, and edited without losing a comment."""

from __future__ import annotations

import fcntl
import os
import re
import stat
import tomllib
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cliare.assist.registry import DEFAULT_ORCHESTRATOR
from cliare.model.errors import InputError
from cliare.model.files import read_text, reading, write_atomically, writing
from cliare.model.folders import config_folder, made

VERSION = 1
LARGEST = 64 * 1024
LONGEST_DEADLINE = 600
#: Seconds. `command` is for the events that every command has: before it, and after a success.
DEADLINES = {"command": 0.05, "failure": 1.0, "question": 20.0}
_KEYS = ("version", "inactive", "auto", "orchestrator", "options", "deadlines", "llm")
#: With no place for a password or a query, since a key is never stored.
_URL = re.compile(r"https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/[\w./~%-]*)?", re.ASCII)


@dataclass(frozen=True)
class Endpoint:
    """An OpenAI-compatible server, for the skill `llm`."""

    url: str = ""
    model: str = ""
    #: The variable that holds the key.
    key_env: str = ""
    #: Seconds for a line and its repair together.
    timeout: float = 15


@dataclass(frozen=True)
class Settings:
    inactive: tuple[str, ...] = ()
    auto: bool = False
    orchestrator: str = DEFAULT_ORCHESTRATOR
    #: By orchestrator, so that trying another one loses nothing.
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    deadlines: Mapping[str, float] = field(default_factory=DEADLINES.copy)
    llm: Endpoint | None = None

    def is_active(self, skill: str) -> bool:
        return skill not in self.inactive and (skill != "llm" or self.llm is not None)


def settings_file() -> Path:
    return config_folder() / "assist.toml"


def load_settings() -> Settings:
    path = settings_file()
    return _parse(_text_of(path), path)


@contextmanager
def editing() -> Iterator[MutableMapping[str, Any]]:
    """Yields the document, and writes it back. A file that does not load is left as it is."""
    import tomlkit

    path = settings_file()
    with _one_editor(path.parent):
        before = _text_of(path)
        _parse(before, path)
        document = tomlkit.parse(before or f"version = {VERSION}\n")
        yield document
        after = tomlkit.dumps(document)
        if _parse(after, path) != _checked(document.unwrap()):
            raise InputError(f"The layout of {path} cannot be edited safely. Edit it by hand.")
        if after != before:
            # Such files are often links into a repository of dotfiles.
            real = path.resolve()
            mode = stat.S_IMODE(real.stat().st_mode) if real.exists() else 0o600
            write_atomically(real, after.encode())
            real.chmod(mode)


@contextmanager
def _one_editor(folder: Path) -> Iterator[None]:
    with writing(folder):
        descriptor = os.open(made(folder), os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _text_of(path: Path) -> str:
    with reading(path):
        try:
            found = path.stat()
        except FileNotFoundError:
            return ""
    if not stat.S_ISREG(found.st_mode):
        raise InputError(f"{path} is not a regular file. Move it away.")
    if found.st_size > LARGEST:
        raise InputError(f"{path} is over the limit of {LARGEST:,} bytes. Shorten it.")
    return read_text(path)


def _parse(text: str, path: Path) -> Settings:
    try:
        return _checked(tomllib.loads(text))
    except RecursionError:
        raise InputError(f"{path} is nested too deeply. Correct the file.") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}. Correct the file.") from None


def _checked(given: dict[str, Any]) -> Settings:
    version = given.get("version", VERSION)
    _require(type(version) is int and version > 0, f"version must be {VERSION}, without quotes")
    _require(version <= VERSION, f"version {version} needs a newer cliare; this reads {VERSION}")
    _only(given, _KEYS, "")
    inactive = given.get("inactive", [])
    names = isinstance(inactive, list) and all(isinstance(name, str) for name in inactive)
    _require(names, 'inactive must be a list of names, such as ["tips"]')
    auto = given.get("auto", False)
    _require(isinstance(auto, bool), "auto must be true or false, without quotes")
    orchestrator = given.get("orchestrator", DEFAULT_ORCHESTRATOR)
    _require(isinstance(orchestrator, str), 'orchestrator must be a name, such as "max"')
    options = given.get("options", {})
    tables = isinstance(options, dict) and all(isinstance(t, dict) for t in options.values())
    _require(tables, "options go under their orchestrator's name, such as [options.max]")
    deadlines = given.get("deadlines", {})
    _require(isinstance(deadlines, dict), "deadlines must be a table, headed [deadlines]")
    _only(deadlines, tuple(DEADLINES), "deadlines.")
    for name, seconds in deadlines.items():
        _require_seconds(seconds, f"deadlines.{name}")
    llm = endpoint_from(given["llm"]) if "llm" in given else None
    return Settings(tuple(inactive), auto, orchestrator, options, DEADLINES | deadlines, llm)


def endpoint_from(table: Any) -> Endpoint:
    """Raises ValueError, which quotes no value, since a key may have been given by mistake."""
    _require(isinstance(table, dict), "llm must be a table, headed [llm]")
    _only(table, ("url", "model", "key_env", "timeout"), "llm.")
    llm = Endpoint(**table)
    _require(_URL.fullmatch(str(llm.url)), "llm.url must be like http://localhost:11434/v1")
    _require(isinstance(llm.model, str) and llm.model, "llm.model must name a model")
    is_a_name = re.fullmatch(r"([A-Z_][A-Z0-9_]*)?", str(llm.key_env))
    _require(is_a_name, "llm.key_env must be the name of a variable, such as MY_KEY, not the key")
    _require_seconds(llm.timeout, "llm.timeout")
    return llm


def _require_seconds(seconds: Any, name: str) -> None:
    fits = type(seconds) in (int, float) and 0 < seconds <= LONGEST_DEADLINE
    _require(fits, f"{name} must be a number of seconds above 0 and up to {LONGEST_DEADLINE}")


def _only(table: Mapping[str, Any], keys: tuple[str, ...], prefix: str) -> None:
    for key in table:
        _require(key in keys, f"{prefix}{key} is not a setting; there are {', '.join(keys)}")


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
