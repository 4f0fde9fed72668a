"""Reads text as people's tools save it, and writes files whole or not at all."""

from __future__ import annotations

import errno
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from cliare.model.errors import InputError

STAGED_SUFFIX = ".cliare-tmp"


def encoding_of(start: bytes) -> str:
    """The Unicode encoding of a file that opens with these bytes. Decoding drops any BOM."""
    encoding = json.detect_encoding(start)
    return "utf-8-sig" if encoding == "utf-8" else encoding


def read_text(path: Path) -> str:
    """The text of a file with LF line ends, whatever its BOM, line ends or Unicode encoding."""
    with reading(path):
        raw = path.read_bytes()
    encoding = encoding_of(raw[:4])
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        line = raw[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(f"{path}, line {line}: not Unicode text. Save it as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines of a file that are not blank, one at a time, each with its number."""
    with reading(path):
        with path.open("rb") as raw:
            encoding = encoding_of(raw.read(4))
        # A tear may fall inside a character, and must not stop the lines before it from loading.
        with path.open(encoding=encoding, errors="replace") as file:
            yield from ((n, text) for n, text in enumerate(file, 1) if not text.isspace())


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "Free some space and run the command again" if full else "Choose another place"
        raise InputError(f"Cannot write {path}: {error.strerror}. {remedy}.") from error


class StagedFiles:
    """Files that replace their predecessors only once every one of them is on disk."""

    def __init__(self) -> None:
        self._staged: dict[Path, Path] = {}

    def __enter__(self) -> Self:
        return self

    def add(self, path: Path, content: bytes) -> None:
        temporary = path.with_name(f".{path.name}.{os.getpid()}{STAGED_SUFFIX}")
        self._staged[path] = temporary
        with writing(path), temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())

    def publish(self) -> None:
        for path, temporary in self._staged.items():
            with writing(path):
                temporary.replace(path)
        self._staged.clear()

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        for temporary in self._staged.values():
            with suppress(OSError):
                temporary.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    with StagedFiles() as staged:
        staged.add(path, content)
        staged.publish()
