"""Runs the `console` blocks of the README and the walk-throughs as they are written.

A line that starts with `$ ` is a command, which must exit 0 unless it ends in `# exits N`. The
lines below it must be among those that it prints, in that order. In them `...` stands for any text,
and a number for any number, since versions and scores differ from one machine to the next.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
GUIDES = sorted(ROOT.glob("docs/guides/*.md"))
END = "end of a command, with status"


def steps(page):
    """Returns each command with the lines that the page shows below it."""
    blocks = "".join(re.findall(r"(?ms)^```console\n(.*?)^```", page.read_text()))
    parts = (part.splitlines() for part in re.split(r"(?m)^\$ ", blocks)[1:])
    return [(command, shown) for command, *shown in parts]


def as_pattern(line):
    escaped = re.escape(" ".join(line.split())).replace(re.escape("..."), ".*")
    return re.sub(r"\d+(\\\.\d+)*", lambda _: r"[\d.]+", escaped)


def first_missing(shown, output):
    printed = (" ".join(line.split()) for line in output.splitlines())
    for line in shown:
        is_filler = line.strip() in ("", "...")
        if not is_filler and not any(re.fullmatch(as_pattern(line), seen) for seen in printed):
            return line
    return None


def run_in_one_shell(commands, folder):
    """Returns each command's output and status, for a new user in a stand-in for the checkout."""
    checkout, home = folder / "checkout", folder / "home"
    checkout.mkdir()
    home.mkdir()
    (checkout / "fixtures").symlink_to(ROOT / "fixtures")
    script = [f'exec 2>&1; cliare() {{ {shlex.quote(sys.executable)} -m cliare "$@"; }}']
    script += [f"{command}\necho {END} $?" for command in commands]
    done = subprocess.run(
        ["sh", "-c", "\n".join(script)],
        cwd=checkout,
        env={
            "PATH": os.environ["PATH"],
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
            "PYTHONPATH": str(ROOT),
            "HOME": str(home),
            "TMPDIR": str(folder),
            "COLUMNS": "500",
        },
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    return re.findall(rf"(?s)(.*?){END} (\d+)\n", done.stdout)


@pytest.mark.parametrize(
    "page",
    [ROOT / "README.md", *(pytest.param(guide, marks=pytest.mark.slow) for guide in GUIDES)],
    ids=lambda page: page.name,
)
def test_the_commands_do_what_the_page_shows(page, tmp_path, strongest_level):
    written = steps(page)
    assert written
    results = run_in_one_shell([command for command, _ in written], tmp_path)
    for (command, shown), (output, status) in zip(written, results, strict=True):
        assert status == (command.partition("# exits ")[2] or "0"), f"{command}\n{output}"
        assert first_missing(shown, output) is None, f"{command}\n{output}"


@pytest.mark.parametrize(
    ("shown", "missing"),
    [
        (["tool 1.2:   ready", "...", "Wrote .../out"], None),
        (["tool 1.2: broken"], "tool 1.2: broken"),
        (["Wrote ...", "tool ..."], "tool ..."),
    ],
)
def test_only_numbers_and_elided_text_may_differ(shown, missing):
    assert first_missing(shown, "tool 10.0.3: ready\nmore\nWrote /a/out\n") == missing
