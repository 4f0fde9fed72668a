"""What a scan does, and says, without --exercise."""

import pytest

from cliare.model.evidence import Purpose

pytestmark = pytest.mark.slow

DESK = """
[ "$1" != --json ] || { json=1; shift; }
case "$*" in
--help) cat <<END
Usage: desk [--json] <command>

Commands:
  list   List the memos
  show   Show one memo
  shred  Delete one memo
  check  Check whether a memo is due

Options:
  --json  Print JSON
END
;;
'list --help' | 'check --help') echo "Usage: desk $1" ;;
'show --help' | 'shred --help') echo "Usage: desk $1 <id>" ;;
*' -'* | -*) echo "desk: unknown option: $*" >&2; exit 2 ;;
list) [ "$json" ] && echo '["m-17"]' || echo 'm-17  Buy ink' ;;
'show m-17') [ "$json" ] && echo '{"title": "Buy ink"}' || echo 'Buy ink' ;;
show) echo 'desk: missing argument <id>' >&2; exit 2 ;;
show*) echo "desk: no memo $2" >&2; exit 5 ;;
check) echo 'one is due'; exit 1 ;;
shred*) echo shredded ;;
*) echo "desk: unknown command $1" >&2; exit 2 ;;
esac
"""
COPIER = """cat <<END
Usage: tool [options] INPUT [OUTPUT]

Print the lines of INPUT.

Options:
  --junit-file PATH  For the build server
  --filter-cmd CMD   The command to run on each line
  --width N          Columns
END"""


@pytest.fixture
def desk(write_cli):
    return write_cli(DESK, "desk")


def test_a_reader_is_given_what_a_sibling_lists_and_no_writer_runs(
    scan, desk, command, strongest_level
):
    saved = scan(desk)
    show = command(saved, "show")
    assert (show.effect_basis, show.exit_statuses.missing_thing) == ("measured", 5)
    contract = next(c for c in saved.shape.output_contracts if c.command_path == ("show",))
    assert list(contract.output_schema["properties"]) == ["title"]
    ran = {
        record.probe.path for record in saved.evidence.records if record.probe.invocation.runs_body
    }
    assert ("shred",) not in ran


def test_nothing_is_made_up_where_nothing_is_contained(scan, desk, monkeypatch):
    monkeypatch.setenv("CLIARE_CONTAINMENT", "environment_only")
    records = scan(desk, "--trust").evidence.records
    assert Purpose.BARE in {record.probe.purpose for record in records}
    assert not [record for record in records if record.probe.invocation.world]


def test_the_closing_screen_says_what_never_ran_and_how_to_run_it(cliare, desk, strongest_level):
    text = cliare("scan", desk, "--profile", "deep").stdout
    assert "1 of 4 commands never ran." in text
    assert f": cliare scan --exercise --profile deep {desk}\n" in text
    assert ": cliare scan --out here --exercise " in cliare("scan", desk, "--out", "here").stdout
    text = cliare("scan", desk, "--exercise").stdout
    assert "4 of 4 commands ran, and 3 succeeded." in text
    assert "cliare scan --exercise" not in text


def test_an_output_or_a_program_keeps_a_call_from_reading(scan, write_cli, effect):
    saved = scan(write_cli(COPIER))
    assert effect(saved, "--width 3 a.txt")[0] == "read"
    assert effect(saved, "a.txt b.txt") == ("write", "described")
    assert effect(saved, "--junit-file b.xml a.txt") == ("write", "described")
    assert effect(saved, "--filter-cmd sort a.txt") == ("unknown", "none")


def test_the_version_call_that_a_probe_made_reads(notes_scan, effect):
    assert effect(notes_scan, "--version") == ("read", "measured")


def test_a_filter_that_waits_for_its_input_does_not_prompt(scan, write_cli, strongest_level):
    page = "Usage: tool [FILE]\\n\\nPrint the lines of FILE.\\n\\nOptions:\\n  -n  Number them\\n"
    saved = scan(write_cli(f'case $1 in -*) printf "{page}" ;; *) cat "$@" ;; esac'))
    endings = {type(r.observation.ended).__name__ for r in saved.evidence.records}
    assert "WaitedForKey" in endings
    assert "execution.no-prompt" not in {issue.check for issue in saved.ledger.issues}


@pytest.mark.parametrize(("status", "complaint"), [(1, None), (3, "exited 1 where 3 was expected")])
def test_a_safe_invocation_has_an_expected_status(scan, desk, status, complaint):
    saved = scan(desk, "--trust", settings=f'[[safe]]\nargs = "check"\nexit = {status}')
    faults = [line for line in saved.scorecard.coverage.limits if "[[safe]] invocation" in line]
    assert [complaint in line for line in faults] == ([True] if complaint else [])


def test_a_plain_scan_in_which_everything_ran_says_so(cliare, write_cli):
    program = write_cli("""case "$*" in
--help) printf 'Usage: tool <command>\\n\\nCommands:\\n  list  List the notes\\n' ;;
'list --help') echo 'Usage: tool list' ;;
list) echo one ;;
*) echo "error: unknown argument" >&2; exit 2 ;;
esac""")
    assert "1 of 1 command ran." in cliare("scan", program).stdout
