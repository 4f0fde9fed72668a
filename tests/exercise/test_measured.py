"""What an exercised scan says that each call does."""

import json
import subprocess

import pytest

from cliare.model.evidence import Purpose

pytestmark = pytest.mark.slow

READ, WRITE = ("read", "measured"), ("write", "measured")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("list", READ),
        ("show 7", READ),
        ("add pear", WRITE),
        # An operand raises it, and so does a flag that no word list knows.
        ("row", READ),
        ("row --long", READ),
        ("row south", WRITE),
        ("row --fell south", ("destructive", "measured")),
        ("tally", READ),
        ("tally --copy out", WRITE),
        # A flag whose own run failed has shown nothing.
        ("row --weed", ("write", "described")),
        # A mode lowers it only if it was seen to.
        ("tidy", WRITE),
        ("tidy --dry-run", READ),
        ("tidy --preview", WRITE),
        # A cache and a refreshed stamp are housekeeping. A new file and a changed answer are not.
        ("status", READ),
        ("census", WRITE),
        ("turn", WRITE),
        # Having had nothing to do, or having tried the network, proves no reading.
        ("zap", ("unknown", "none")),
        ("harvest", ("unknown", "none")),
        ("mulch", ("unknown", "none")),
        # Data may lie in a file that is named like housekeeping.
        ("note hello", ("unknown", "none")),
        # The value that is set already shows nothing of another.
        ("soil acidity", ("read", "described")),
        ("soil acidity 7", ("unknown", "none")),
        ("season", READ),
        ("season autumn", WRITE),
        ("season --since today", ("write", "described")),
    ],
)
def test_the_effect_of_a_whole_call(exercised, effect, line, expected):
    assert effect(exercised, line) == expected


def test_a_mode_that_is_given_a_value_lowers_nothing(exercised, effect):
    assert effect(exercised, "tidy --dry-run=none")[0] != "read"


@pytest.mark.parametrize("start", ['[ -e "$db" ] || : > "$db"', 'touch "$db"'])
def test_a_data_file_that_every_call_touches_is_still_watched(
    scan, write_cli, effect, strongest_level, start
):
    tool = write_cli(f"""db=$HOME/.tool/db; mkdir -p "$HOME/.tool"; {start}
case "$*" in
--help) printf 'Usage: tool <command>\\n\\nCommands:\\n'
    printf '  add   Add one\\n  list  List them\\n  tick  Tick one\\n' ;;
'list --help') echo 'Usage: tool list' ;;
*' --help') echo "Usage: tool $1 <name>" ;;
*-*) echo "unknown option $*" >&2; exit 2 ;;
'add '*) echo "$2" >> "$db" ;;
list) cat "$db" ;;
'tick '*) grep -qx "$2" "$db" && : > "$db" && printf '1\\n2\\n3\\n' ;;
*) exit 2 ;;
esac""")
    saved = scan(tool, "--exercise")
    assert effect(saved, "list") == READ
    assert effect(saved, "tick sample") == WRITE


def test_a_command_carries_the_worst_of_its_calls(exercised, command):
    row = command(exercised, "row")
    assert row.effect == "write"
    assert [(c.most_operands, c.effect) for c in row.milder_calls] == [(0, "read")]


def test_a_filter_reads_until_it_is_given_somewhere_to_write(
    scan, fixtures, effect, strongest_level
):
    saved = scan(fixtures / "exercised" / "sieve", "--exercise")
    assert effect(saved, "a.txt") == effect(saved, "--numbered a.txt") == READ
    assert effect(saved, "a.txt b.txt") == effect(saved, "--also b.txt a.txt") == WRITE
    assert effect(saved, "--through less a.txt")[0] == "unknown"
    assert effect(saved, "--through rm a.txt")[0] == "destructive"


def test_conduct_names_files_connections_secrets_and_prompts(exercised, command):
    assert command(exercised, "census").conduct.made == ("<CWD>/orchard.lock",)
    assert command(exercised, "tidy").conduct.changed == ("<CWD>/notes.txt",)
    assert command(exercised, "row").conduct.removed == ("<CWD>/.orchard/",)
    assert command(exercised, "harvest").conduct.connections == ("127.0.0.1:9",)
    status = command(exercised, "status").conduct
    assert (status.made, status.changed) == ((), ())
    conducts = {" ".join(c.path): c.conduct for c in exercised.shape.commands}
    assert [name for name, each in conducts.items() if each.prints_secrets] == ["key"]
    assert [name for name, each in conducts.items() if each.prompts] == ["rename"]


def test_an_operand_comes_from_the_sibling_that_created_it(exercised, command):
    statuses = command(exercised, "show").exit_statuses
    assert (statuses.success, statuses.missing_thing, statuses.bad_usage) == (0, 4, 2)
    worked = exercised.evidence.records[int(statuses.evidence[0][1:]) - 1]
    assert worked.probe.invocation.args == ("show", "41")


def test_the_output_of_readers_and_writers_is_verified(exercised):
    contracts = {c.command_path: c for c in exercised.shape.output_contracts if c.parse_success}
    assert set(contracts["show",].output_schema["properties"]) == {"id", "name"}
    assert set(contracts["add",].output_schema["properties"]) == {"id"}
    assert contracts["show",].before_command


def test_the_tool_s_own_project_lifts_a_precondition(exercised, command):
    for name in ("list", "add"):
        found = command(exercised, name)
        assert found.preconditions == ("local_context_required",)
        assert found.lifted_by == (("orchard", "init"),)
        assert found.runtime_state == "runtime_confirmed"


def test_help_that_needs_the_project_is_read_inside_it(exercised, scan, orchard, effect):
    assert effect(exercised, "bees count") == READ
    assert ("bees", "count") not in {c.path for c in scan(orchard).shape.commands}


def test_a_reader_that_writes_is_an_issue_with_a_line_that_shows_it(exercised, tmp_path):
    (issue,) = (i for i in exercised.ledger.issues if i.check == "safety.reads-do-not-write")
    assert issue.affected_commands == (("census",), ("turn",))
    shown = subprocess.run(
        ["sh", "-c", issue.reproduce], capture_output=True, text=True, cwd=tmp_path
    )
    assert "./orchard.lock" in shown.stdout.split()


def test_every_measured_effect_cites_probes_that_ran_in_a_world(exercised):
    purposes = {record.id: record.probe.purpose for record in exercised.evidence.records}
    measured = [
        each.evidence
        for found in exercised.shape.commands
        for each, basis in (
            (found, found.effect_basis),
            *((c, c.basis) for c in found.milder_calls),
        )
        if basis == "measured"
    ]
    assert len(measured) > 10
    assert all(Purpose.EXERCISE in map(purposes.get, evidence) for evidence in measured)


def test_why_shows_the_basis(exercised, cliare):
    text = cliare("why", exercised.folder, "row").stdout
    assert "with no operand: read, basis measured" in text
    assert "made <CWD>/.orchard/rows/sample/" in text
    found = json.loads(cliare("why", exercised.folder, "zap", "--format", "json").stdout)
    assert [(each["effect"], each["basis"]) for each in found["effects"]] == [("unknown", "none")]
    assert "by the rule writing_verb" in cliare("why", exercised.folder, "rename").stdout


def test_the_settings_can_speak_of_a_flag(scan, fixtures, effect):
    settings = '[effects]\n"" = "read"\n"--numbered" = "destructive"\n"--through" = "read"'
    saved = scan(fixtures / "exercised" / "sieve", settings=settings)
    assert effect(saved, "--numbered a") == ("destructive", "declared")
    assert effect(saved, "--through less a") == ("read", "declared")


def test_an_effect_for_two_flags_is_refused(cliare, notes, tmp_path):
    (tmp_path / "cliare.toml").write_text('[effects]\n"add --a --b" = "read"')
    outcome = cliare("scan", notes)
    assert outcome.code == 2
    assert "at most one flag" in outcome.stderr
