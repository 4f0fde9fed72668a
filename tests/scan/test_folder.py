import os
import resource
import subprocess
import sys

import pytest

from cliare.model.saved import JSON_ARTIFACTS, SavedScan
from cliare.scanning.folder import LOCK, locked


@pytest.mark.parametrize("name", ["thesis.tex", "summary.md", "evidence.jsonl"])
def test_someone_elses_files_are_left_untouched(cliare, notes, tmp_path, contents, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    outcome = cliare("scan", notes, "--out", "out")
    assert outcome.code == 2
    assert name in outcome.stderr
    assert contents(tmp_path / "out") == {name: b"mine"}


def test_a_copied_scan_is_ours_and_its_extra_files_stay(cliare, notes, scanned):
    (scanned / LOCK).unlink()
    (scanned / "remarks.txt").write_text("mine")
    assert cliare("scan", notes, "--out", scanned, "--max-probes", "3").code == 0
    assert (scanned / "remarks.txt").read_text() == "mine"
    assert len(SavedScan(scanned).evidence.records) == 3
    assert not (scanned / "evidence.next.jsonl").exists()


@pytest.mark.parametrize("out", ["file", "file/below"])
def test_an_out_that_cannot_be_a_folder(cliare, notes, tmp_path, out):
    (tmp_path / "file").write_text("mine")
    outcome = cliare("scan", notes, "--out", out)
    assert outcome.code == 2
    assert out in outcome.stderr


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_an_out_without_write_permission(cliare, notes, tmp_path):
    (tmp_path / "out").mkdir(0o555)
    outcome = cliare("scan", notes, "--out", "out")
    assert outcome.code == 2
    assert "Permission denied" in outcome.stderr


def test_one_writer_at_a_time(cliare, notes, scanned, contents):
    before = contents(scanned)
    with locked(scanned):
        outcomes = [cliare("scan", notes, "--out", scanned), cliare("rescore", scanned)]
        assert cliare("summary", scanned).code == 0
    assert all(each.code == 2 and "Another cliare" in each.stderr for each in outcomes)
    assert contents(scanned) == before


def test_a_failed_scan_leaves_the_previous_one_whole(cliare, write_cli, scanned, contents):
    before = contents(scanned)
    assert cliare("scan", write_cli("exit 1"), "--out", scanned).code == 3
    assert contents(scanned, before) == before
    assert (scanned / "evidence.next.jsonl").exists()


def with_files_limited_to(size, *args):
    """Writes past the limit fail part-way, as they do on a full disk."""
    return subprocess.run(
        [sys.executable, "-B", "-m", "cliare", *args],
        preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1])
        ),
        capture_output=True,
        text=True,
    )


@pytest.mark.slow
def test_a_full_disk_loses_nothing(cliare, notes, scanned, contents):
    before = contents(scanned)
    for args in (["rescore", scanned], ["scan", notes, "--out", scanned]):
        full = with_files_limited_to(4000, *args)
        assert full.returncode == 2
        assert "Free some space" in full.stderr
        assert contents(scanned, before) == before
    assert set(contents(scanned)) == {*before, "evidence.next.jsonl"}
    assert "Resuming" in cliare("scan", notes, "--out", scanned).stderr
    assert contents(scanned, JSON_ARTIFACTS).items() <= before.items()
