"""Streams the files of a folder, a tar or a zip. Nothing is ever extracted to disk."""

from __future__ import annotations

import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from cliare.assist.knowledge.index import storable
from cliare.model.decode import decode
from cliare.model.errors import InputError

MOST_FILES = 500_000
#: Of an archive's contents, unpacked.
MOST_BYTES = 2 * 1024**3
UNPACKING_ERRORS = (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError)
_ARCHIVES = (".zip", ".tar", ".tgz", ".tbz2", ".txz")


@dataclass(frozen=True)
class Member:
    """A regular file. It can be opened only until the next one is asked for."""

    #: Within the source. It is only a label, and never a place to write.
    path: PurePosixPath
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]

    def read(self, largest: int) -> bytes | None:
        """None if it is larger than that."""
        if self.size > largest:
            return None
        with self.open() as stream:
            return stream.read(self.size)


def decoded(raw: bytes) -> str:
    """Gives the text, with LF line ends."""
    return decode(raw).replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def members_of(source: Path, most_bytes: int = MOST_BYTES) -> Iterator[Iterator[Member]]:
    """Any other file is its own only member. Damage met inside the block is an InputError."""
    try:
        with closing(_members(source, most_bytes)) as members:
            yield _counted(source, members)
    except UNPACKING_ERRORS as error:
        raise InputError(f"{source} is damaged or cut short. Get a new copy.") from error
    except OSError as error:
        place, why = error.filename or source, error.strerror or "it is damaged"
        raise InputError(f"Cannot read {place}: {why}. Check the path and the file.") from error


def _counted(source: Path, members: Iterator[Member]) -> Iterator[Member]:
    for count, member in enumerate(members, 1):
        if count > MOST_FILES:
            raise InputError(f"{source} is over the limit of {MOST_FILES:,} files.")
        yield member


def _members(source: Path, most_bytes: int) -> Generator[Member, None, None]:
    size = source.stat().st_size
    if source.is_dir():
        yield from _in_folder(source)
    elif not source.is_file():
        raise InputError(f"{source} is neither a file nor a folder.")
    # A tar that ends with a zip inside it passes for a zip, and a file of zeros for a tar.
    elif size and tarfile.is_tarfile(source):
        yield from _in_tar(source, most_bytes)
    elif zipfile.is_zipfile(source):
        yield from _in_zip(source, most_bytes)
    elif source.suffix in _ARCHIVES or source.stem.endswith(".tar"):
        raise tarfile.ReadError
    else:
        yield Member(_label(source.name), size, partial(_opened, str(source)))


def _label(name: str) -> PurePosixPath:
    return PurePosixPath(storable(name).replace("\\", "/"))


def _opened(path: str) -> IO[bytes]:
    return open(path, "rb")


def _in_folder(top: Path) -> Iterator[Member]:
    for folder, below, names in os.walk(top):
        below[:] = sorted(name for name in below if not name.startswith("."))
        inside = _label(os.path.join(top.resolve().name, os.path.relpath(folder, top)))
        for name in sorted(names):
            path = os.path.join(folder, name)
            if os.path.isfile(path):
                yield Member(inside / storable(name), os.path.getsize(path), partial(_opened, path))


def _within(source: Path, size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise InputError(f"{source} unpacks to more than the limit of {most_bytes:,} bytes.")


def _in_zip(source: Path, most_bytes: int) -> Iterator[Member]:
    with zipfile.ZipFile(source) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        _within(source, sum(entry.file_size for entry in entries), most_bytes)

        def opened(entry: zipfile.ZipInfo) -> IO[bytes]:
            try:
                return archive.open(entry)
            except RuntimeError as error:
                raise InputError(
                    f"{source} is encrypted, or packed in an unknown way. Unpack it first."
                ) from error

        for entry in entries:
            yield Member(_label(entry.filename), entry.file_size, partial(opened, entry))


def _in_tar(source: Path, most_bytes: int) -> Iterator[Member]:
    with tarfile.open(source) as archive:

        def opened(entry: tarfile.TarInfo) -> IO[bytes]:
            stream = archive.extractfile(entry)
            assert stream is not None
            return stream

        for entry in archive:
            _within(source, entry.offset_data + entry.size, most_bytes)
            if entry.isfile():
                yield Member(_label(entry.name), entry.size, partial(opened, entry))
        # tarfile takes a missing or garbled header for the end, and stops short of the checksum.
        rest = archive.fileobj
        if rest.tell() < archive.offset + tarfile.BLOCKSIZE:
            raise tarfile.ReadError
        while padding := rest.read(1024 * 1024):
            _within(source, rest.tell(), most_bytes)
            if padding.strip(b"\0"):
                raise tarfile.ReadError
