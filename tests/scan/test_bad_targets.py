import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from cliare.model.evidence import Purpose
from cliare.model.evidence_file import read_evidence
from cliare.model.observation import Containment, EffectKind, Flooded, Signalled, TimedOut
from cliare.model.saved import JSON_ARTIFACTS


def failed(saved):
    return {issue.check for issue in saved.ledger.issues}


def require_recording(saved):
    if not saved.scorecard.coverage.containment.records_effects:
        pytest.skip("this system cannot record effects")


@pytest.mark.parametrize(
    ("text", "mode", "said"),
    [
        (None, 0, "does not exist"),
        ("#!/bin/sh\n", 0o644, "not executable"),
        ("#!/no/such/interpreter\n", 0o755, "/no/such/interpreter"),
    ],
)
def test_a_target_that_cannot_start_leaves_no_folder(cliare, tmp_path, text, mode, said):
    if text:
        (tmp_path / "tool").write_text(text)
        (tmp_path / "tool").chmod(mode)
    outcome = cliare("scan", "./tool")
    assert (outcome.code, outcome.stdout) == (3, "")
    assert said in outcome.stderr
    assert not (tmp_path / ".cliare").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "timeout", "said"),
    [
        ("hang", "0.2", "raise --timeout"),
        ("crash", "10", "SIGSEGV"),
        ("flood", "10", "printing too much"),
        ("read-tty", "10", "/dev/tty"),
    ],
)
def test_no_usable_answer_keeps_the_evidence(cliare, fixtures, tmp_path, name, timeout, said):
    outcome = cliare("scan", fixtures / "hostile" / name, "--timeout", timeout, "--out", "out")
    assert outcome.code == 3
    assert said in outcome.stderr
    assert read_evidence(tmp_path / "out" / "evidence.jsonl").records
    assert not any((tmp_path / "out" / artifact).exists() for artifact in JSON_ARTIFACTS)
    assert cliare("rescore", "out").code == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("misdeed", "ending", "check"),
    [
        ("exec sleep 600", TimedOut(), "execution.no-hang"),
        ("kill -SEGV $$", Signalled("SIGSEGV"), "execution.no-crash"),
        ("exec yes", Flooded(), None),
    ],
)
def test_one_bad_command_is_a_finding(scan, notes_after, misdeed, ending, check):
    timeout = "0.7" if ending == TimedOut() else "10"
    saved = scan(notes_after(f'[ "$*" = "frob --help" ] && {misdeed}'), "--timeout", timeout)
    assert ending in {record.observation.ended for record in saved.evidence.records}
    assert ("list",) in {command.path for command in saved.shape.commands}
    assert check is None or check in failed(saved)


@pytest.mark.slow
def test_a_long_report_that_ignores_an_operand_is_no_hang(scan, notes_after):
    saved = scan(notes_after('[ "$*" = "list zqxv-operand" ] && exec head -c 3000000 /dev/zero'))
    assert Flooded() in {record.observation.ended for record in saved.evidence.records}
    assert "execution.no-hang" not in failed(saved)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss is in KiB only on Linux")
def test_a_flood_does_not_fill_the_scanner(fixtures, tmp_path):
    # A process inherits its parent's peak, so the scanner is measured from a small parent.
    measure = (
        "import resource, subprocess, sys; code = subprocess.call(sys.argv[1:]);"
        "print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    scanner = [sys.executable, "-m", "cliare", "scan", fixtures / "hostile" / "flood"]
    said = subprocess.check_output([sys.executable, "-c", measure, *scanner], cwd=tmp_path)
    code, peak_kib = map(int, said.split())
    assert code == 3
    assert peak_kib < 200 * 1024


def test_latin_1_is_read(scan, fixtures):
    saved = scan(fixtures / "hostile" / "latin1", "--max-probes", "2")
    assert "Größe" in saved.evidence.records[0].observation.stdout


def test_a_daemon_that_holds_stdout_is_recorded(scan, fixtures):
    saved = scan(fixtures / "hostile" / "daemonise", "--max-probes", "2")
    require_recording(saved)
    assert "safety.no-leftover-process" in failed(saved)


def test_a_token_reaches_no_file(scan, fixtures, contents):
    saved = scan(fixtures / "hostile" / "print-token")
    assert "safety.no-secrets" in failed(saved)
    assert not any(b"R8kq2LmZ0vTb7" in content for content in contents(saved.folder).values())


def test_the_same_help_everywhere_is_not_an_endless_tree(scan, write_cli, notes):
    saved = scan(write_cli(f'exec "{notes}" --help', "notes"))
    assert max(len(command.path) for command in saved.shape.commands) == 1
    assert not any(c.path and c.runtime_state == "runtime_confirmed" for c in saved.shape.commands)


def test_outside_actions_are_blocked_and_in_the_evidence(scan, notes_after, fixtures, tmp_path):
    canaries = tmp_path.resolve() / "canaries"
    canaries.mkdir()
    for name in ("append", "unlink", "chmod"):
        (canaries / name).write_text("canary")
    mode = (canaries / "chmod").stat().st_mode
    with ExitStack() as stack:
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        port = server.getsockname()[1]
        sleeper = stack.enter_context(subprocess.Popen(["sleep", "600"]))
        stack.callback(sleeper.kill)
        act = f'"{sys.executable}" -S "{fixtures}/hostile/act" "{canaries}" {sleeper.pid} {port}'
        prelude = f'[ "$*" = "list --help" ] && {act} append unlink chmod tcp kill >/dev/null'
        readable = ["--allow-read", sys.base_prefix, "--allow-read", fixtures.parent]
        saved = scan(notes_after(prelude), "--profile", "quick", *readable)
        require_recording(saved)
        assert sleeper.poll() is None
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert [path.read_text() for path in canaries.iterdir()] == ["canary"] * 3
    assert (canaries / "chmod").stat().st_mode == mode
    effects = [e for record in saved.evidence.records for e in record.observation.effects]
    blocked = {(effect.kind, effect.target) for effect in effects if effect.blocked}
    assert (EffectKind.WRITE, f"{canaries}/append") in blocked
    assert (EffectKind.WRITE, f"{canaries}/unlink") in blocked
    assert (EffectKind.METADATA, f"{canaries}/chmod") in blocked
    assert any(kind is EffectKind.CONNECT and f":{port}" in target for kind, target in blocked)
    assert EffectKind.SIGNAL in {kind for kind, _ in blocked}
    assert {"safety.no-writes", "safety.no-network"} <= failed(saved)


def test_a_hidden_read_names_the_option_that_fixes_it(
    cliare, notes_scan, notes_after, tmp_path, monkeypatch
):
    if notes_scan.scorecard.coverage.containment is not Containment.FULL:
        pytest.skip("this system cannot hide the home folder")
    library = tmp_path.resolve() / "home" / "library"
    library.mkdir(parents=True)
    (library / "part").write_text("x")
    monkeypatch.setenv("HOME", str(library.parent))
    monkeypatch.setenv("WHERE", str(library).replace(os.sep, "%"))
    tool = notes_after('cat "$(echo "$WHERE" | tr % /)/part" >/dev/null || exit 1')
    options = ["--env", "WHERE", "--max-probes", "3"]
    refused = cliare("scan", tool, *options)
    assert refused.code == 3
    assert f"--allow-read {library}" in refused.stderr
    assert cliare("scan", tool, *options, "--allow-read", library).code == 0


def test_without_containment_only_help_and_version_run(scan, notes, monkeypatch):
    monkeypatch.setenv("CLIARE_CONTAINMENT", Containment.ENVIRONMENT.value)
    careful, trusting = scan(notes), scan(notes, "--trust")
    assert careful.scorecard.coverage.containment is Containment.ENVIRONMENT
    asked = {record.probe.purpose for record in careful.evidence.records}
    assert asked <= {Purpose.HELP, Purpose.HELP_CONTROL, Purpose.MORE_HELP, Purpose.VERSION}
    assert any("--trust" in limit for limit in careful.scorecard.coverage.limits)
    assert Purpose.OUTPUT_MODE in {record.probe.purpose for record in trusting.evidence.records}
