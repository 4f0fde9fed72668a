"""Reproduce lines are run, since only a shell can say whether they show the fault."""

import os
import shutil
import subprocess
import sys

import pytest

from cliare.model.saved import SavedScan
from cliare.model.settings import Disposition
from cliare.score.dispositions import is_disposed
from cliare.score.excerpt import MOST_COLUMNS, MOST_LINES
from cliare.score.reproduce import RUNS_THE_BODY, quoted

PAGE = """Usage: tool [OPTIONS] COMMAND

Commands:
  list   List the notes
  purge  Delete every note

Options:
  -h, --help  Show this help
"""


@pytest.fixture
def ledger_of(cliare, tmp_path):
    """Scans a script by a relative, multi-word name that needs quoting."""

    def ledger_of(prelude, program="sh"):
        body = f"""{prelude}
case "$*" in
  --help|-h) cat <<'END'\n{PAGE}END\n;;
  "list --help") printf 'Usage: tool list [OPTIONS]\\n\\nOptions:\\n  --json  Print JSON\\n';;
  "purge --help") printf 'Usage: tool purge [OPTIONS]\\n\\nOptions:\\n  --yes  Do not ask\\n';;
  list*json) echo '[]';;
  list) echo one;;
  "list --json "*) echo "error: unknown option $3" >&2; exit 2;;
  *) echo "error: unknown argument $*" >&2; exit 2;;
esac"""
        (tmp_path / "it's here").mkdir()
        (tmp_path / "it's here/tool").write_text(body)
        outcome = cliare("scan", "--out", "out", "--name", "tool", "--", program, "it's here/tool")
        assert outcome.code == 0, outcome.stderr
        return {issue.id: issue for issue in SavedScan(tmp_path / "out").ledger.issues}

    return ledger_of


@pytest.fixture
def paste(tmp_path):
    def paste(line):
        assert str(tmp_path) not in line
        for name in ("home", "tmp"):
            (tmp_path / name).mkdir(exist_ok=True)
        env = {"PATH": os.environ["PATH"], "HOME": tmp_path / "home", "TMPDIR": tmp_path / "tmp"}
        done = subprocess.run(["sh", "-c", line], cwd=tmp_path, env=env, capture_output=True)
        assert not list((tmp_path / "home").iterdir())
        return (done.stdout + done.stderr).decode()

    return paste


FAULTS = {
    "safety.no-writes": ('touch "$HOME/.seen"', "./.seen", "<HOME>/.seen"),
    "discovery.help-works": ('[ "$1" = --help ] && exec >&2', "stderr: Usage: tool", "Usage"),
    "output.errors-on-stderr": ("exec 2>&1", "stdout: error: unknown", "error: unknown"),
    "output.no-escapes": ("printf '\\033[1mhi\\033[0m\\n' >&2", "^[[1mhi", "\\x1b[1mhi"),
    "output.parses": ('[ "$2" = --json ] && echo Loading', "Expecting value", "Loading"),
    "recovery.error-exits-nonzero": ("trap 'exit 0' EXIT", "exit 0", "error: unknown"),
    "execution.repeatable": ('[ "$1" = --help ] && od -An -N8 -tx8 /dev/urandom', "\n> ", "\n+"),
    "discovery.help-size": ('[ "$1" = --help ] && seq -f "word%g" 9000', " tokens", "more lines"),
    "execution.broken-pipe": (
        "trap '' PIPE; echo 2>/dev/null || echo 'Traceback (most recent call last):' >&2",
        "Traceback",
        "Traceback",
    ),
    "discovery.listed-commands-exist": (
        '[ "$1" = purge ] || [ "$1" = zqxv-nonesuch ] && '
        '{ echo "error: unknown command $1" >&2; exit 2; }',
        "Delete every note\nerror: unknown command purge",
        "Delete every note",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("check", FAULTS)
def test_the_line_and_the_excerpt_show_the_fault(check, ledger_of, paste):
    prelude, printed, quoted_in_excerpt = FAULTS[check]
    issue = ledger_of(prelude)[check]
    assert printed in paste(issue.reproduce)
    assert quoted_in_excerpt in issue.excerpt
    lines = issue.excerpt.split("\n")
    assert len(lines) <= MOST_LINES
    assert max(map(len, lines)) <= MOST_COLUMNS
    assert tuple(finding.command_path for finding in issue.findings) == issue.affected_commands


def test_a_line_that_runs_a_destructive_body_warns_and_spares_the_home(ledger_of, paste):
    issues = ledger_of('[ "$1" = purge ] && { touch "$HOME/purged"; echo Done; exit; }')
    line = issues["safety.help-does-not-act"].reproduce
    assert line.endswith(RUNS_THE_BODY)
    assert "./purged" in paste(line)
    about_purge = [f for i in issues.values() for f in i.findings if f.command_path == ("purge",)]
    assert all(finding.reproduce.endswith(RUNS_THE_BODY) for finding in about_purge)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_leftover_process_is_listed(ledger_of, paste):
    issue = ledger_of('[ "$1" = --help ] && { sleep 2 & }')["safety.no-leftover-process"]
    assert "/proc/" in paste(issue.reproduce)


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_blocked_write_is_traced_with_a_warning(ledger_of, paste, tmp_path):
    issue = ledger_of('{ true >"${0%/*}/log"; } 2>/dev/null')["safety.no-writes"]
    assert "# WARNING" in issue.reproduce
    assert "write (blocked)" in issue.excerpt
    assert 'here/log", O_WRONLY' in paste(issue.reproduce)


@pytest.mark.parametrize("word", ["", "a b", "it's", "$(id)", "\x1b[2J%s\\", "a\nb", "##[x]", "é"])
def test_a_word_survives_the_shell(word, paste):
    assert quoted(word).isprintable()
    assert paste(f"printf %s {quoted(word)}") == word


@pytest.mark.parametrize(
    ("entries", "disposed"),
    [
        ([], False),
        ([{}], True),
        ([{"check": "other"}], False),
        ([{"target": "other"}], False),
        ([{"commands": ["db"]}], False),
        ([{"commands": [""]}], False),
        ([{"commands": ["db *"]}], True),
        ([{"commands": "db drop", "target": "tool"}], True),
        ([{"commands": ["db drop"], "status": "open"}, {}], False),
        ([{"target": "tool", "status": "open"}, {"commands": ["db drop"]}], False),
        ([{"status": "open"}, {}], True),
    ],
)
def test_which_entry_decides(entries, disposed):
    usual = {"check": "c", "status": "deferred", "reason": "Later"}
    dispositions = [Disposition.model_validate(usual | entry) for entry in entries]
    assert is_disposed(dispositions, "tool", "c", ("db", "drop")) is disposed
