import os
import sys
from contextlib import suppress

import pytest
from ptyprocess import PtyProcess

from cliare.scanning.events import ProbeCommitted
from cliare.terminal.progress import PlainLines


def test_plain_lines_are_sparse(capsys, notes_scan):
    now = 0
    lines = PlainLines(lambda: now)
    for now in range(1, 26):
        lines(ProbeCommitted(notes_scan.evidence.records[0], done=now, remaining=7, commands=1))
    assert capsys.readouterr().err.splitlines() == [
        "  10 probes done, 7 waiting, 1 command found",
        "  20 probes done, 7 waiting, 1 command found",
    ]


@pytest.mark.slow
def test_a_terminal_gets_a_live_bar_and_its_cursor_back(notes, tmp_path):
    args = [sys.executable, "-m", "cliare", "scan", str(notes), "--profile", "quick"]
    env = {"PATH": os.environ["PATH"], "TERM": "xterm", "LANG": "C.UTF-8"}
    scanner = PtyProcess.spawn(args, cwd=tmp_path, env=env, dimensions=(24, 100))
    shown = b""
    with suppress(EOFError):
        while True:
            shown += scanner.read()
    assert scanner.wait() == 0
    scanner.close()
    assert b"commands found" in shown
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")
    assert b"Next: cliare why" in shown
