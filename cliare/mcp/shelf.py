"""The scans that a server offers. Each is read again when its files change."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cliare.model import saved
from cliare.model.documents import parse_json
from cliare.model.errors import InputError
from cliare.model.evidence_lines import RunLine
from cliare.model.files import numbered_lines
from cliare.surface.catalog import Catalog

_Stamp = tuple[int, ...] | None


def _stamp(path: Path | str) -> _Stamp:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _run_line(folder: Path) -> RunLine:
    path = folder / saved.EVIDENCE
    number, text = next(numbered_lines(path), (1, ""))
    return parse_json(text, RunLine, f"{path}, line {number}", "Scan the target again.")


class ServedScan:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._loaded: tuple[_Stamp, Catalog] | None = None
        self._staleness: tuple[_Stamp, str | None] | None = None
        self._program: tuple[str, ...] | None = None

    def catalog(self) -> Catalog:
        stamp = _stamp(self.folder / saved.SHAPE)
        if self._loaded is None or self._loaded[0] != stamp:
            self._loaded, self._staleness = (stamp, Catalog.load(self.folder)), None
        return self._loaded[1]

    def name(self) -> str | None:
        with suppress(InputError):
            return self.catalog().name
        return None

    def staleness(self, catalog: Catalog) -> str | None:
        """The binary is hashed again only when it has been touched."""
        stamp = _stamp(catalog.shape.target.resolved)
        if self._staleness is None or self._staleness[0] != stamp:
            self._staleness = stamp, Catalog(catalog.shape).staleness
        return self._staleness[1]

    def program(self, catalog: Catalog) -> tuple[str, ...]:
        """The words that began every probe. A later scan may not swap them for others."""
        scanned, shown = _run_line(self.folder).target, catalog.shape.target
        if (scanned.resolved, scanned.binary_sha256) != (shown.resolved, shown.binary_sha256):
            raise InputError(
                f"The evidence and the shape in {self.folder} are of different programs. "
                "Scan the target again."
            )
        self._program = self._program or scanned.argv
        if scanned.argv != self._program:
            raise InputError(
                f"{self.folder} now holds the scan of another program than it did. "
                "To run that one, the user must restart the server."
            )
        return scanned.argv


class Shelf:
    def __init__(self, folders: Sequence[Path]) -> None:
        self.scans = [ServedScan(path) for path in dict.fromkeys(f.absolute() for f in folders)]

    def labelled(self) -> dict[str, ServedScan]:
        """Each by the first that no other scan answers to: target, folder name, folder path."""
        options = [[s.name(), s.folder.name, str(s.folder)] for s in self.scans]
        uses = Counter(label for labels in options for label in set(labels))
        return {
            next(label for label in labels if label and uses[label] == 1): scan
            for labels, scan in zip(options, self.scans, strict=True)
        }

    def pick(self, label: str | None) -> ServedScan:
        if label is None and len(self.scans) == 1:
            return self.scans[0]
        known = self.labelled()
        if label in known:
            return known[label]
        if len(by_folder := [s for s in self.scans if s.folder.name == label]) == 1:
            return by_folder[0]
        problem = "Say which CLI." if label is None else f"No scan is named {json.dumps(label)}."
        # The scan that was meant may be one whose name can no longer be read.
        faults = "" if label is None else "".join(f" {fault}" for fault in self.faults())
        raise InputError(f"{problem} Set cli to one of {json.dumps(list(known))}.{faults}")

    def faults(self) -> list[str]:
        found = []
        for scan in self.scans:
            try:
                scan.catalog()
            except InputError as error:
                found.append(str(error))
        return found
