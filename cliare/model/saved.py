"""A scan folder, as its readers see it. Each file is loaded when it is first asked for."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cliare.model.documents import Document, load_json
from cliare.model.errors import InputError
from cliare.model.escape import for_shell
from cliare.model.files import write_atomically, writing
from cliare.model.identity import odd_pair, refuse_rust_scan
from cliare.model.scorecard import Ledger, Scorecard
from cliare.model.shape import CommandIndex, Shape

if TYPE_CHECKING:
    from cliare.model.evidence_file import Evidence

EVIDENCE = "evidence.jsonl"
#: The log of a scan under way, while `EVIDENCE` still backs the artifacts of the one before.
NEXT_EVIDENCE = "evidence.next.jsonl"
SHAPE = "shape.json"
INDEX = "command-index.json"
SCORECARD = "scorecard.json"
ISSUES = "issues.json"
SUMMARY = "summary.md"
JSON_ARTIFACTS = (SHAPE, INDEX, SCORECARD, ISSUES)


class SavedScan:
    def __init__(self, folder: Path, *, to_rebuild: bool = False) -> None:
        """A folder is refused if it mixes scans, unless only its log is read, `to_rebuild` it."""
        if not _holds_a_scan(folder):
            raise InputError(_no_scan(folder))
        refuse_rust_scan(folder / EVIDENCE)
        artifacts = () if to_rebuild else (folder / name for name in JSON_ARTIFACTS)
        if pair := odd_pair(artifacts, folder / EVIDENCE):
            raise InputError(
                f"{pair[0]} and {pair[1].name} come from different scans. {_remedy(folder)}"
            )
        self.folder = folder

    @cached_property
    def shape(self) -> Shape:
        return self._load(SHAPE, Shape)

    @cached_property
    def index(self) -> CommandIndex:
        return self._load(INDEX, CommandIndex)

    @cached_property
    def scorecard(self) -> Scorecard:
        return self._load(SCORECARD, Scorecard)

    @cached_property
    def ledger(self) -> Ledger:
        return self._load(ISSUES, Ledger)

    @cached_property
    def evidence(self) -> Evidence:
        # Most readers never open the log, and should not pay for its models.
        from cliare.model.evidence_file import read_evidence

        path = self.folder / EVIDENCE
        if not path.exists():
            raise InputError(f"{path} is missing. Scan the target again.")
        return read_evidence(path)

    def _load(self, name: str, kind: type[Document]) -> Document:
        path, remedy = self.folder / name, _remedy(self.folder)
        if not path.exists():
            raise InputError(f"{path} is missing. {remedy}")
        return load_json(path, kind, remedy)


def _remedy(folder: Path) -> str:
    if not (folder / EVIDENCE).exists():
        return "Scan the target again."
    return f"Rebuild it with: {for_shell(['cliare', 'rescore', str(folder)])}"


def _holds_a_scan(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (EVIDENCE, *JSON_ARTIFACTS))


def _no_scan(folder: Path) -> str:
    if folder.is_file():
        return f"{folder} is a file. Give the folder of the scan, such as {folder.parent}."
    nearby = [Path(".cliare") / folder.name, *sorted(folder.glob("*/"))]
    if found := next(filter(_holds_a_scan, nearby), None):
        return f"There is no scan in {folder}. Did you mean {found}?"
    return f"There is no scan in {folder}. Make one with: cliare scan TARGET"


def write_apart(folders: Iterable[Path], out: Path, content: bytes) -> None:
    """Writes the file that --out names, unless it is one that these scans keep."""
    with writing(out):
        if out.exists() and not out.is_file():
            # A rename would replace a device or a pipe, such as /dev/stdout.
            out.write_bytes(content)
            return
        path = out.resolve()
        own = (EVIDENCE, NEXT_EVIDENCE, SUMMARY, *JSON_ARTIFACTS)
        if path.parent in map(Path.resolve, folders) and path.name in own:
            raise InputError(f"{out} is a file of the scan itself. Choose another name for --out.")
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content)
