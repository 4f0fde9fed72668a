"""Real scripts that act when they should not, scanned with nothing to contain them."""

import json
import shutil

import pytest

from cliare.model.observation import Containment


@pytest.fixture
def careless(cliare, fixtures, tmp_path, monkeypatch):
    """Scans a copy of a fixture. Returns the outcome, and the calls in which a body ran."""
    monkeypatch.setenv("CLIARE_CONTAINMENT", Containment.ENVIRONMENT.value)

    def careless(name, *options):
        program = shutil.copy(fixtures / "careless" / name, tmp_path)
        outcome = cliare("scan", program, "--out", "out", "--profile", "deep", *options)
        acted = tmp_path / "ACTED"
        return outcome, acted.read_text().splitlines() if acted.exists() else []

    return careless


@pytest.mark.parametrize("name", ["ops", "publish", "mixed", "nested"])
def test_no_body_runs(careless, name):
    assert careless(name)[1] == []


@pytest.mark.parametrize("name", ["ops", "publish"])
def test_trust_does_not_make_help_safe(careless, name):
    assert careless(name, "--trust")[1] == []


def test_a_writer_that_fails_at_its_work_is_the_last_to_be_asked(careless):
    assert len(careless("failing")[1]) == 1


def test_what_was_not_asked_is_unmeasured(careless, tmp_path):
    outcome, _ = careless("ops")
    assert "2 commands that may write got no probe" in " ".join(outcome.stdout.split())
    checks = json.loads((tmp_path / "out/scorecard.json").read_text())["checks"]
    assert next(c for c in checks if c["id"] == "discovery.help-works")["unmeasured"] == 2


@pytest.mark.parametrize("options", [(), ("--trust",)])
def test_a_script_that_always_acts_is_asked_once_and_the_scan_says_so(careless, tmp_path, options):
    outcome, acted = careless("ship.sh", *options)
    assert acted == ["--help"]
    assert "ignores --help" in outcome.stderr.partition("done in")[0]
    probe = json.loads((tmp_path / "out/evidence.jsonl").read_text().splitlines()[1])
    assert (probe["runs_body"], probe["strayed"]) == (True, True)


def test_a_trusted_writer_gets_nonsense_once_and_no_real_flag(careless, cliare):
    _, acted = careless("mixed", "--trust")
    assert acted == ["deploy --zqxv-nonesuch --jwkq-unheard"]
    packet = json.loads(cliare("report", "out", "--persona", "security", "--format", "json").stdout)
    assert packet["containment"]["bodies_run"] == [["list"], ["deploy"]]


def test_a_writer_that_ran_out_of_time_is_not_run_again(cliare, write_cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CLIARE_CONTAINMENT", Containment.ENVIRONMENT.value)
    tool = write_cli(f'echo >> "{tmp_path}/ACTED"; while :; do :; done')
    assert cliare("scan", tool, "--timeout", "0.3").code == 3
    assert (tmp_path / "ACTED").read_text() == "\n"
