"""Records a disposition in the settings file and in a scan's artifacts, or in neither."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from cliare.model.errors import InputError
from cliare.model.files import StagedFiles, writing
from cliare.model.saved import SavedScan
from cliare.model.scorecard import Issue, Ledger
from cliare.model.settings import Disposition, load_settings
from cliare.model.settings_edit import save_dispositions
from cliare.scanning.artifacts import Summariser, stage
from cliare.scanning.folder import locked
from cliare.scanning.models import kept_model
from cliare.scanning.replay import derive_again
from cliare.score.dispositions import require_known_checks
from cliare.score.marking import affected_command, marked


def mark_issue(
    scan: SavedScan,
    issue: Issue,
    file: Path,
    status: str,
    reason: str,
    commands: Sequence[str],
    summarise: Summariser,
) -> Ledger:
    """Scores with the model that last scored the scan. `file` is created if it is missing."""
    mark = _disposition(scan.ledger.target.name, issue, status, reason.strip(), commands)
    with _one_at_a_time(file), locked(scan.folder), StagedFiles() as staged:
        settings = load_settings(file if file.exists() else None)
        before = settings.dispositions
        require_known_checks(before, str(file))
        kept = marked(before, mark, issue)
        model = kept_model(scan.folder, scan.scorecard.model)
        after = tuple(entry for entry in kept if entry)
        results = derive_again(scan, settings, model, after)
        if all(found.id != issue.id for found in results.ledger.issues):
            raise InputError(
                f"{issue.id} is no longer an issue under the present checks and settings. "
                f"Run `cliare rescore` on {scan.folder}."
            )
        stage(staged, scan.folder, results, summarise)
        if after != before:
            save_dispositions(file, before, kept)
        staged.publish()
    return results.ledger


def _disposition(
    target: str, issue: Issue, status: str, reason: str, commands: Sequence[str]
) -> Disposition:
    if not reason and status != "open":
        raise InputError(f"--status {status} needs a --reason that says why.")
    try:
        # Under an ASCII locale, Python hands over each UTF-8 byte as a surrogate.
        reason = reason.encode(errors="surrogateescape").decode()
    except UnicodeError:
        raise InputError("--reason is not UTF-8, so TOML cannot hold it. Type it again.") from None
    values: dict[str, object] = {"check": issue.check, "target": target, "status": status}
    if commands:
        paths = (affected_command(issue, target, text) for text in commands)
        values["commands"] = tuple(dict.fromkeys(paths))
    return Disposition.model_validate({**values, "reason": reason or "Reopened."})


@contextmanager
def _one_at_a_time(file: Path) -> Iterator[None]:
    """Several scans share one file. The lock is on its folder, since the file gets replaced."""
    with writing(file):
        descriptor = os.open(os.path.dirname(os.path.realpath(file)), os.O_RDONLY)
    try:
        # Some network file systems lock no folders; saving still notices a changed file.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
