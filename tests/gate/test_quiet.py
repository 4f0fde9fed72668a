"""The gate fails for what the target changed, and for nothing else."""

import json
import shutil
import time
from pathlib import Path

import pytest

from cliare.gate.defaults import follows_processors, same_default, steady_default
from cliare.model.fingerprint import rules_fingerprint
from cliare.model.observation import Containment
from cliare.model.score_model import bundled_models, load_model
from cliare.model.shape import Flag
from tests.gate.shelf import RELEASE, changed, script


@pytest.fixture
def shelf(write_cli):
    return lambda change=None: write_cli(script(changed(change) if change else RELEASE), "shelf")


def rewritten(path, edit):
    document = json.loads(path.read_text())
    edit(document)
    path.write_text(json.dumps(document))
    return path


def test_a_released_model_never_changes():
    assert {name: load_model(name).info.sha256 for name in bundled_models()} == {
        "cliare-score-v0": "fb13d4274093e6eac3dd6f45a8dcd25db351832d160ec9e0cab8a0e33a3a6a87",
        "cliare-score-v1": "1d30250f760f27218d64036f3e36a6e5044ce54b450c951ee0de28a909b2ad46",
        "cliare-score-v2": "82c3a474c5fa97acd9875f757b11dd8b5f7a953dd121156e85dbe6259ef4df06",
    }


@pytest.mark.slow
def test_other_rules_fail_only_on_what_a_probe_shows(record, guarded, cliare, shelf, tmp_path):
    def misread(document):
        assert document["rules"] == rules_fingerprint()
        document |= {"rules": "0" * 16, "total": 100}
        document["commands"]["add"] |= {"operands": [], "effect": "read"}
        document["commands"]["list"]["flags"]["--limit"] |= {"type": "duration"}
        document["checks"]["discovery.examples"] = {"usually": "pass"}

    baseline = rewritten(record(shelf()), misread)
    (tmp_path / "cliare.toml").write_text("[policy]\nallowed_drop = 0")
    gate = guarded(shelf(), baseline)
    assert (gate.code, gate.diff["bump"]) == (0, "none")
    assert {"operand_required", "type_changed", "check_failed"} <= {
        c["kind"] for c in gate.of("advisory")
    }
    said = " ".join(cliare("guard", shelf(), "--baseline", baseline).stdout.split())
    assert "under other rules" in said
    assert f"record the baseline again: {gate.update_command}" in said

    gate = guarded(shelf(lambda t: (t.pop("status"), t["list"]["flags"].pop("--long"))), baseline)
    assert (gate.code, [c["subject"] for c in gate.of("breaking")]) == (1, ["--long", "status"])


@pytest.mark.slow
@pytest.mark.parametrize("level", list(Containment)[1:])
def test_a_baseline_of_a_weaker_sandbox_passes(
    guarded, cliare, shelf, monkeypatch, strongest_level, level
):
    with monkeypatch.context() as patch:
        patch.setenv("CLIARE_CONTAINMENT", level)
        assert cliare("scan", shelf(), "--out", "old").code == 0
    assert guarded(shelf(), "old", "--exercise").code == 0
    assert guarded(shelf(lambda t: t["list"]["flags"].pop("--long")), "old").code == 1


@pytest.mark.slow
def test_without_containment_only_the_surface_is_compared(
    record, guarded, cliare, shelf, monkeypatch, tmp_path, strongest_level
):
    acts = f"echo >{tmp_path}/ACTED 2>/dev/null || :"

    def acting(table):
        table["add"]["body"] = table["list"]["body"] = acts

    baseline = record(shelf(acting), "--exercise")
    (tmp_path / "cliare.toml").write_text("exercise = true")
    monkeypatch.setenv("CLIARE_CONTAINMENT", "environment_only")
    gate = guarded(shelf(acting), baseline)
    assert (gate.code, gate.update_command, (tmp_path / "ACTED").exists()) == (0, None, False)
    assert "calls_unmeasured" in [change["kind"] for change in gate.of("advisory")]
    assert guarded(shelf(lambda t: t.pop("status")), baseline).code == 1
    assert cliare("guard", shelf(), "--baseline", baseline, "--exercise").code == 3


@pytest.mark.slow
def test_a_fault_that_does_not_recur_is_advisory(record, guarded, shelf, tmp_path):
    (state := tmp_path / "state").mkdir()
    once = f"if [ $count = 0 ] && mkdir {state}/seen 2>/dev/null; then kill -SEGV $$; fi"
    tool = shelf(lambda t: t["status"].update(body=once))
    (state / "seen").mkdir()
    baseline = record(tool, "--allow-write", state)
    (state / "seen").rmdir()
    gate = guarded(tool, baseline, "--allow-write", state)
    flukes = {c["subject"] for c in gate.of("advisory") if "did not recur" in c["message"]}
    assert gate.code == 0
    assert {"status", "execution.no-crash"} <= flukes


@pytest.mark.slow
def test_a_background_job_gives_no_alarm(record, guarded, fixtures):
    updater = fixtures / "gate/updater"
    gate = guarded(updater, record(updater))
    assert (gate.code, gate.diff["changes"]) == (0, [])


def flag(name, default, summary=""):
    fields = {"command_path": (), "value_kind": "required", "confidence": 1, "evidence": ()}
    return Flag(name=name, default=default, summary=summary, **fields)


@pytest.mark.parametrize(
    "varying",
    [
        flag("--cache", "<HOME>/.cache/tool"),
        flag("--prefix", "/usr/local"),
        flag("--since", "2031-04-05"),
        flag("--stamp", "1893456000"),
        flag("--copyright", time.strftime("%Y")),
        flag("--as", Path.home().name),
        flag("--author", "cliare"),
        flag("--on", time.strftime("%A", time.gmtime())),
        flag("-j", "8", "Number of parallel jobs"),
        flag("--target", "x86_64-unknown-linux-gnu"),
        flag("--agent", "1.4.0"),
        flag("--id", "9f86d081884c"),
        flag("--root", "the current folder"),
    ],
    ids=lambda each: each.name,
)
def test_a_default_of_the_machine_is_not_recorded(varying):
    assert steady_default(varying, "tool 1.4.0") is None


@pytest.mark.parametrize(
    "default", ["open", "30", "5m0s", "127.0.0.1:8080", "localhost", "dist/", "/etc/tool.conf"]
)
def test_a_fixed_default_is_recorded(default):
    assert steady_default(flag("--it", default), "tool 1.4.0") == default


def test_a_default_may_follow_the_processors():
    assert follows_processors("8", "2", (8, 8), (2, 2))
    assert follows_processors("16", "2", (8, 8), (1, 8))
    assert not follows_processors("8", "2", (8, 8), (8, 8))


def test_one_value_has_many_spellings():
    assert all(same_default(*pair) for pair in [("5m0s", "300s"), ("True", "true"), ("1", "1.0")])
    assert not any(same_default(*pair) for pair in [("5m", "5"), ("3.1", "3.10"), ("a", "A")])


@pytest.mark.slow
def test_one_baseline_covers_several_contexts(cliare, guarded, shelf, tmp_path, monkeypatch):
    def gated(answer):
        body = f"[ \"$SHELF_USER\" ] || die 'not logged in'; {answer}"
        return shelf(lambda t: t["status"].update(body=body))

    monkeypatch.setenv("SHELF_USER", "ann")
    (tmp_path / "cliare.toml").write_text('[contexts.member]\nenv = ["SHELF_USER"]')
    for context in ((), ("--context", "member")):
        assert cliare("scan", gated(":"), *context).code == 0
    scans = (".cliare/shelf@member", ".cliare/shelf")
    assert cliare("baseline", *scans, "--out", "both.json").code == 0
    (other,) = json.loads((tmp_path / "both.json").read_text())["others"]
    assert (other["context"], list(other["commands"])) == ("member", ["status"])
    assert guarded(gated(":"), "both.json").code == 0
    gate = guarded(gated("exit 9"), "both.json", "--out", "new")
    assert [(c["kind"], c["context"]) for c in gate.of("breaking")] == [("call_failed", "member")]
    assert gate.update_command == "cliare baseline new new@member --out both.json"
    assert cliare("diff", "both.json", "new@member").code == 1
    assert cliare("baseline", "new", ".cliare/shelf", "--out", "twice.json").code == 2


@pytest.mark.slow
@pytest.mark.parametrize("name", ["evidence.jsonl", "shape.json", "scorecard.json", "issues.json"])
def test_a_folder_that_mixes_scans_is_refused(cliare, notes, scanned, tmp_path, name):
    assert cliare("scan", notes, "--profile", "quick", "--out", "other").code == 0
    shutil.copy(tmp_path / "other" / name, scanned / name)
    readers = [["summary"], ["report"], ["surface", "list"], ["issues", "list"], ["diff", "other"]]
    for words in [*readers, ["baseline", "--out", "b.json"], ["export", "--to", "tools"]]:
        done = cliare(*words, scanned)
        assert (done.code, "different scans" in done.stderr) == (2, True), words
    assert [cliare(word, scanned).code for word in ("rescore", "summary")] == [0, 0]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"usual_world": "w9"}, "lacks the world w9"),
        ({"worlds": {"w1": {"steps": [{"args": "init", "saves": "../x"}]}}}, "plain name"),
        ({"worlds": {"w1": {"steps": [{"args": "'init"}]}}}, "closing quotation"),
    ],
)
def test_a_damaged_world_is_refused(cliare, notes, scanned, tmp_path, damage, cause):
    assert cliare("baseline", scanned, "--out", "b.json").code == 0
    rewritten(tmp_path / "b.json", lambda document: document.update(damage))
    done = cliare("guard", notes, "--baseline", "b.json")
    assert (done.code, cause in done.stderr) == (2, True)


ECHOING = """
case "$*" in
--help | -h) printf 'Usage: tool <command>\\n\\nCommands:\\n  show    Show a key\\n'; exit ;;
"show --help" | "show -h") echo 'Usage: tool show <key>'; exit ;;
show*) shift ;;
*) echo "error: unknown command $1" >&2; exit 2 ;;
esac
for word; do
    case $word in
    -*) echo "error: unknown option $word" >&2 ;;
    *) echo "note: taking $word as an operand" >&2 ;;
    esac
done
exit 2
"""


@pytest.mark.slow
def test_an_echo_of_a_choice_is_no_refusal(record, guarded, write_cli):
    def misread(document):
        document["rules"] = "0" * 16
        document["commands"]["show"]["operands"][0]["choices"] = ["id", "name"]

    tool = write_cli(ECHOING)
    gate = guarded(tool, rewritten(record(tool), misread))
    assert (gate.code, gate.of("breaking")) == (0, [])
