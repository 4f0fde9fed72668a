import json
import re
import shlex

import jsonschema
import pytest

from cliare.gate.files import dump_baseline, load_baseline
from cliare.model.data import data_folder
from cliare.model.diff import Change, Diff, Side
from cliare.model.gate import Gate
from cliare.model.saved import SavedScan
from cliare.model.score_model import DEFAULT_MODEL
from cliare.report.changes import show, to_markdown
from cliare.report.gate import gate_view, workflow_commands
from cliare.report.screen import Screen

WRITES = 'echo >"$HOME/.notes-log"'


@pytest.fixture(scope="module")
def recorded(notes_scan):
    return dump_baseline(load_baseline(notes_scan.folder))


@pytest.fixture
def base(recorded, tmp_path):
    path = tmp_path / "base.json"
    path.write_bytes(recorded)
    return path


@pytest.fixture
def guard(cliare, base):
    return lambda *args: cliare("guard", "--baseline", base.name, *args)


@pytest.fixture
def renamed(write_cli, notes):
    return write_cli(notes.read_text().replace("--limit", "--limits"), "notes")


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def valid(stem, text):
    document = json.loads(text)
    schema = (data_folder("schemas") / f"{stem}.schema.json").read_text()
    jsonschema.validate(document, json.loads(schema))
    return document


def failed_rules(outcome):
    return [p["rule"] for p in valid("gate", outcome.stdout)["problems"] if p["status"] == "failed"]


def test_an_unchanged_tool_passes(guard, notes, base, tmp_path):
    valid("baseline", base.read_text())
    base.write_text(base.read_text(), encoding="utf-16", newline="\r\n")
    outcome = guard(notes, "--format", "json")
    assert (outcome.code, valid("gate", outcome.stdout)["diff"]["changes"]) == (0, [])
    plan = SavedScan(tmp_path / ".cliare/notes").evidence.header.settings.plan
    assert plan.revisit == load_baseline(base).sampled != ()


def test_a_break_fails_until_the_printed_command_accepts_it(guard, cliare, renamed, tmp_path):
    summary = tmp_path / "summary.md"
    summary.write_text("earlier\n")
    outcome = guard(renamed, "--format", "github", "--markdown", summary)
    assert outcome.code == 1
    assert re.match(r"::error title=[^:]+::notes list: .*--limits", outcome.stdout)
    assert re.match(r"(?s)earlier\n\n## notes.*### Breaking \(1\)", summary.read_text())
    compared = cliare("diff", "base.json", ".cliare/notes", "--format", "json")
    assert (compared.code, valid("diff", compared.stdout)["bump"]) == (1, "major")
    assert cliare(*shlex.split(outcome.stdout.splitlines()[-1])[1:]).code == 0
    assert guard(renamed).code == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ("", 1),
        ('[[dispositions]]\ncheck = "safety.no-writes"\nstatus = "deferred"\nreason = "soon"', 0),
        ('[policy.side_effects]\nallow_paths = ["~/.notes-*"]', 0),
        ('[policy.side_effects]\nallow_paths = ["~/.other"]\nmax_unapproved = 1', 1),
    ],
)
def test_a_regression_needs_a_word_on_it(guard, notes_after, tmp_path, settings, code):
    (tmp_path / "cliare.toml").write_text(settings)
    outcome = guard(notes_after(WRITES))
    assert outcome.code == code
    assert ("Regressions" if code else "Accepted") in outcome.stdout
    assert "<HOME>/.notes-log" in outcome.stdout


@pytest.mark.slow
def test_a_check_newer_than_the_baseline_is_advisory(guard, notes_after, base):
    checks = json.loads(base.read_text())["checks"]
    del checks["safety.no-writes"]
    edit(base, checks=checks)
    outcome = guard(notes_after(WRITES))
    assert (outcome.code, "newer than the baseline" in outcome.stdout) == (0, True)


@pytest.mark.slow
def test_policy_failures(guard, notes_after, tmp_path):
    (tmp_path / "policy.toml").write_text(
        'allowed_drop = 0.5\nrequired_checks = ["safety.no-writes", "execution.no-crash"]\n'
        "side_effects = { max_unapproved = 0, deny_credential_like = true }"
    )
    outcome = guard(notes_after("echo >token"), "--policy", "policy.toml", "--format", "json")
    assert outcome.code == 1
    assert failed_rules(outcome) == [
        "allowed_drop",
        "required_checks",
        "side_effects.allow_paths",
        "side_effects.deny_credential_like",
    ]


@pytest.mark.slow
def test_a_policy_needs_no_baseline(cliare, notes, tmp_path):
    (tmp_path / "cliare.toml").write_text("[policy]\nmin_total_score = 50")
    assert cliare("guard", notes).code == 0
    outcome = cliare("guard", notes, "--fail-under", "100", "--format", "json")
    assert (outcome.code, failed_rules(outcome)) == (1, ["min_total_score"])


def test_measuring_less_is_no_pass(guard, cliare, notes, tmp_path):
    outcome = guard(notes, "--max-probes", "3")
    assert outcome.code == cliare("diff", "base.json", ".cliare/notes").code == 3
    (tmp_path / "cliare.toml").write_text('[policy]\nallow_unmeasured = ["stopped_early"]')
    assert guard(notes, "--max-probes", "3").code == 3
    (tmp_path / "cliare.toml").write_text(f"[policy]\n{outcome.stdout.splitlines()[-1]}")
    assert guard(notes, "--max-probes", "3").code == 0


def test_a_failure_outranks_what_was_not_measured(guard, notes_after):
    outcome = guard(notes_after(WRITES), "--max-probes", "3")
    assert (outcome.code, "stopped early" in outcome.stdout) == (1, True)


@pytest.mark.slow
def test_the_baseline_sets_model_profile_and_context(cliare, guard, notes, tmp_path):
    (tmp_path / "cliare.toml").write_text("[contexts.empty]")
    chosen = ("--model", "cliare-score-v0", "--profile", "deep", "--context", "empty")
    assert cliare("scan", notes, "--out", "old", *chosen).code == 0
    assert cliare("baseline", "old", "--out", "base.json").code == 0
    assert guard(notes, "--out", "new").code == 0
    found = load_baseline(tmp_path / "new")
    assert (found.model.name, found.profile, found.context) == chosen[1::2]


@pytest.mark.slow
def test_a_model_that_is_not_bundled_must_be_given(cliare, guard, notes, tmp_path):
    model = tmp_path / "own.json"
    model.write_text((data_folder("score-models") / f"{DEFAULT_MODEL}.json").read_text())
    edit(model, name="own")
    cliare("scan", notes, "--out", "old", "--model", model)
    cliare("baseline", "old", "--out", "base.json")
    assert "does not bundle" in guard(notes).stderr
    assert guard(notes, "--model", model).code == 0
    edit(model, description="changed")
    assert guard(notes, "--model", model).code == 2


OTHER_HASH = {"name": DEFAULT_MODEL, "sha256": "0" * 64, "status": "calibrated"}


@pytest.mark.parametrize(
    ("args", "settings", "changes", "said"),
    [
        (["--profile", "deep"], "", {}, "migrate.*\n.*--profile deep.*--out base.json"),
        ([], 'profile = "standard"', {"profile": "quick"}, "profile quick.*migrate"),
        (["--model", "cliare-score-v0"], "", {}, "migrate.*\n.*--model cliare-score-v0"),
        ([], "", {"model": OTHER_HASH}, "bundled model of that name"),
        (["--context", "a"], "[contexts.a]", {}, "no context.*migrate"),
        ([], "", {"context": "a"}, r"no \[contexts.a\]"),
        ([], "", {"target": "other"}, "--name other"),
        ([], "", {"commands": 3}, "base.json is damaged"),
        ([], "", {"schema_version": "cliare.baseline.v2"}, "Upgrade cliare"),
        (["--baseline", "gone.json"], "", {}, "no baseline or scan at gone.json"),
        (["--policy", "gone.toml"], "", {}, "Cannot read gone.toml"),
        ([], "[policy]\nmin_totalscore = 1", {}, "Did you mean min_total_score"),
        (["--markdown", "no/such.md"], "", {}, "Cannot write no/such.md"),
        (["--markdown", "base.json"], "", {}, "is an input"),
    ],
)
def test_bad_input_is_refused_before_the_scan(guard, notes, base, args, settings, changes, said):
    (base.parent / "cliare.toml").write_text(settings)
    edit(base, **changes)
    outcome = guard(notes, *args)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert re.search(said, outcome.stderr)
    assert not (base.parent / ".cliare").exists()


def test_nothing_to_guard(cliare, notes):
    outcome = cliare("guard", notes)
    assert (outcome.code, "nothing to guard" in outcome.stderr) == (2, True)


def test_a_scan_is_never_overwritten_by_mistake(cliare, notes, scanned, contents):
    before = contents(scanned)
    assert cliare("guard", notes, "--baseline", scanned, "--out", scanned).code == 2
    assert cliare("baseline", scanned, "--out", scanned / "shape.json").code == 2
    assert contents(scanned) == before


def test_guard_takes_every_option_of_scan(cliare):
    def offered(command):
        return set(re.findall(r"(?m)^  (--[\w-]+)", cliare(command, "--help").stdout))

    assert offered("guard") == offered("scan") | {"--baseline", "--policy", "--markdown"}


def test_diff_of_two_targets_must_be_asked_for(cliare, base, scanned):
    edit(base, target="other")
    outcome = cliare("diff", base, scanned)
    assert (outcome.code, "--any-target" in outcome.stderr) == (2, True)
    assert cliare("diff", base, scanned, "--any-target").code == 0


def test_a_version_1_baseline_still_opens(cliare, fixtures):
    sample = fixtures / "formats" / "v1" / "baseline.json"
    valid("baseline", sample.read_text())
    assert "--json" in load_baseline(sample).commands["list"].flags
    assert cliare("diff", sample, sample).code == 0


def test_a_long_result_is_capped_and_the_targets_text_stays_text():
    words = "100%0A\n::error::x ##[group] \x1b[2J <img src=x> [a](b)"
    changes = tuple(
        Change(impact="breaking", kind="flag_removed", command_path=(), message=f"{n} {words}")
        for n in range(500)
    )
    side = Side(target="t", version=words, context=None, total=None)
    diff = Diff(old=side, new=side, changes=changes, bump="major")
    rest = {"accepted": (), "problems": (), "update_command": None}
    view = gate_view(Gate(outcome="failed", exit_code=1, scan=side, folder="d", diff=diff, **rest))
    text, page, lines = str(show(Screen(), view)), to_markdown(view), list(workflow_commands(view))
    assert "and 460 more" in text
    assert "and 400 more" in page
    assert (len(lines), "491 more" in lines[-1], "100%250A" in lines[0]) == (10, True, True)
    assert not re.search(r"[\n\x1b]|##\[", "".join(lines))
    assert not re.search(r"(?m)\x1b|^\s*::|##\[", text + page)
    assert not re.search(r"(?<!\\)[<\[]", page)
