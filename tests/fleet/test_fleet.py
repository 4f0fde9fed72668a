import csv
import io
import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Future

import jsonschema
import pytest

from cliare.fleet import member, run
from cliare.fleet.budget import Budget
from cliare.fleet.journal import JOURNAL
from cliare.fleet.table import ranked, to_csv
from cliare.model import saved
from cliare.model.documents import load_json
from cliare.model.errors import CannotMeasureError
from cliare.model.escape import for_csv
from cliare.model.fleet import Fleet
from cliare.model.schemas import schema_text
from tests.conftest import run_cliare

pytestmark = pytest.mark.slow

ARGS = ("fleet", "in/tools.toml", "--out", "out", "--jobs", "2")


@pytest.fixture
def listing(tmp_path, notes):
    """Writes a manifest beside a copy of notes, away from the working folder."""
    (tmp_path / "in").mkdir()
    shutil.copy(notes, tmp_path / "in")

    def listing(*entries):
        lines = ["[defaults]", 'profile = "quick"']
        for entry in entries:
            table = {"command": "./notes"} | entry
            lines += ["[[targets]]", *(f"{k} = {json.dumps(v)}" for k, v in table.items())]
        (tmp_path / "in/tools.toml").write_text("\n".join(lines))

    return listing


def test_failures_stop_no_other_target(cliare, listing, tmp_path, write_cli, monkeypatch):
    render = member.render_html
    monkeypatch.setattr(
        member, "render_html", lambda scan: 1 / 0 if scan.folder.name == "bug" else render(scan)
    )
    mute = str(write_cli("exit 1", "mute"))
    listing({"command": "./gone"}, {"command": mute}, {"name": "bug"}, {})
    outcome = cliare(*ARGS, "--format", "json")
    table = json.loads(outcome.stdout)
    jsonschema.validate(table, json.loads(schema_text("fleet")))
    assert table == json.loads((tmp_path / "out/fleet.json").read_text())
    notes, bug, gone, silent = table["targets"]
    assert (outcome.code, notes["rank"], gone["rank"]) == (3, 1, None)
    assert "ZeroDivisionError" in bug["reason"]
    assert "does not exist" in gone["reason"]
    assert "no usable answer" in silent["reason"]
    assert (tmp_path / "out" / notes["scan"]["report"]).is_file()


def test_a_shared_scan_equals_one_alone(cliare, listing, tmp_path, contents):
    listing({"name": "other"}, {})
    assert cliare(*ARGS).code == 0
    run_cliare(tmp_path / "in", ["scan", "./notes", "--profile", "quick", "--out", "../alone"])
    alone = contents(tmp_path / "alone", saved.JSON_ARTIFACTS)
    assert contents(tmp_path / "out/targets/notes", saved.JSON_ARTIFACTS) == alone


def test_a_low_score_outranks_a_failure(cliare, listing):
    listing({"fail_under": 100}, {"command": "./gone"})
    outcome = cliare(*ARGS)
    assert (outcome.code, "under the required 100" in outcome.stdout) == (1, True)


def test_a_hostile_name_stays_text(cliare, listing, tmp_path):
    listing({"name": '=1+1,"<img src=x>\x1b[2J\n#?'})
    assert "\x1b" not in "".join(map(str, vars(cliare(*ARGS)).values()))
    assert "<img" not in (tmp_path / "out/fleet.html").read_text()
    (row,) = csv.DictReader(io.StringIO((tmp_path / "out/fleet.csv").read_text()))
    assert row["name"] == "'=1+1,\"<img src=x>\\x1b[2J\\n#?"
    assert f'href="out/targets/{row["report"].split("/")[1].replace("+", "%2B")}/' in (
        cliare(*ARGS, "--format", "html").stdout
    )


@pytest.mark.parametrize(
    ("text", "cell"),
    [("-1", "'-1"), (" @a", "' @a"), ("\t=a", "\\t=a"), ("a;+b", "a;'+b"), ("a-b", "a-b")],
)
def test_formulas(text, cell):
    assert for_csv(text) == cell


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_resumes(cliare, listing, tmp_path, notes_after, how):
    hold = tmp_path / "hold"
    hold.touch()
    slow = notes_after(f'[ "$1" = list ] && [ -e {hold} ] && sleep 30')
    rebuilt = notes_after("")
    same = [{"name": "kept"}, {"name": "rebuilt", "command": str(rebuilt)}]
    last = {"name": "slow", "command": str(slow)}
    listing(*same, {"name": "edited"}, last)
    log = tmp_path / "out/targets/slow" / saved.EVIDENCE
    process = subprocess.Popen([sys.executable, "-m", "cliare", *ARGS, "--jobs=1"], cwd=tmp_path)
    try:
        deadline = time.monotonic() + 60
        while not (log.exists() and log.read_bytes().count(b"\n") > 1):
            assert process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert "Another cliare" in cliare(*ARGS).stderr
        process.send_signal(how)
        assert process.wait(20) == (130 if how == signal.SIGINT else -how)
    finally:
        process.kill()
    first_probe = log.read_text().splitlines()[1]
    hold.unlink()
    with (tmp_path / "out" / JOURNAL).open("a") as journal:
        journal.write('{"fingerprint": "cut sh')
    rebuilt.write_text(rebuilt.read_text() + "# new\n")
    listing(*same, {"name": "edited", "max_depth": 1}, last)
    outcome = cliare(*ARGS)
    assert outcome.code == 0
    assert (outcome.stderr.count(": kept from"), "kept: kept from" in outcome.stderr) == (1, True)
    assert log.read_text().splitlines()[1] == first_probe
    assert "kept from" not in cliare(*ARGS).stderr


def test_refresh_keeps_nothing(cliare, listing, tmp_path):
    listing({})
    assert cliare(*ARGS).code == 0
    (tmp_path / "out/fleet.json").unlink()
    (tmp_path / "out/fleet.json").mkdir()
    assert cliare(*ARGS).code == 2
    assert "kept from" in cliare(*ARGS).stderr
    assert "kept from" not in cliare(*ARGS, "--refresh").stderr


def test_a_scan_folder_is_left_alone(cliare, listing, scanned, contents):
    listing({})
    before = contents(scanned)
    assert "not from a fleet" in cliare(*ARGS).stderr
    assert contents(scanned) == before


@pytest.mark.parametrize("answers", [0, 1])
def test_a_lost_scheduler_ends_the_run(cliare, listing, tmp_path, monkeypatch, answers):
    asked = []

    def require(address):
        asked.append(address)
        if len(asked) > answers:
            raise CannotMeasureError("No scheduler.")

    monkeypatch.setattr(run, "require_scheduler", require)
    listing({"command": "./gone"}, {"command": "./gone2"})
    outcome = cliare(*ARGS, "--jobs=1", "--scheduler", "mocked")
    assert (outcome.code, outcome.stderr) == (3, "Error: No scheduler.\n")
    assert asked == ["mocked"] * (answers + 1)
    assert not (tmp_path / "out/fleet.json").exists()


def test_scans_share_one_budget():
    started = threading.Semaphore(0)
    probes = []

    class Runner:
        def submit(self, invocation):
            probes.append(Future())
            started.release()
            return probes[-1]

    budget = Budget(2)
    try:
        for _ in range(3):
            budget.submit(Runner(), None)
        assert [started.acquire(timeout=wait) for wait in (9, 9, 0.1)] == [True, True, False]
        probes[0].set_result(None)
        assert started.acquire(timeout=9)
    finally:
        budget.stop()
        budget.close()


def test_a_version_1_table_still_opens_and_ranks(fixtures):
    fleet = load_json(fixtures / "formats/v1/fleet.json", Fleet, "")
    assert ranked(reversed(fleet.targets)) == fleet
    ranks = [row["rank"] for row in csv.DictReader(io.StringIO(to_csv(fleet)))]
    assert ranks == ["1", "1", "3", ""]
