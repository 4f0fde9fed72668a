"""The flags that a program gives to getopt, and which of them its help shows."""

from __future__ import annotations

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cliare.model.shape import BELIEVED, Shape

_KINDS = ("boolean", "required", "optional")
#: Programs often look for these before they call getopt.
_UNGRADED = frozenset({"--help", "-h", "-?", "--version", "-help", "-version", "--usage"})
_SECONDS = 5


@dataclass(frozen=True)
class Truth:
    #: The value kind of each spelling that the parser has.
    accepted: dict[str, str]
    #: The spellings that stand in the help as words.
    visible: list[str]

    def takes(self, spelling: str) -> bool:
        """getopt takes any abbreviation of a long flag."""
        if len(spelling) == 2:
            return spelling in self.accepted
        return any(known.startswith(spelling) for known in self.accepted)


def build_shim(folder: Path) -> Path:
    shim = folder / "shim.so"
    source = Path(__file__).with_name("shim.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", shim, source, "-ldl"], check=True)
    return shim


def _confined(program: Path, *args: str, preload: Path | None = None) -> str:
    """What it prints with no network, an empty /run and a read-only system."""
    command = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    command += ["--tmpfs", "/run", "--chdir", "/run", "--unshare-all", "--die-with-parent"]
    command += ["--new-session", "--cap-drop", "ALL", "--clearenv", "--setenv", "HOME", "/run"]
    command += ["--setenv", "PATH", "/usr/bin:/bin"]
    if preload:
        command += ["--setenv", "LD_PRELOAD", str(preload)]
    try:
        done = subprocess.run(
            [*command, program, *args],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return ""
    return (done.stdout + done.stderr).decode(errors="replace")


def read_truth(program: Path, shim: Path) -> Truth | None:
    """None for a script, and for a program that does not call the C library's getopt."""
    with program.open("rb") as file:
        if file.read(4) != b"\x7fELF":
            return None
    tables = _confined(program, "--zqxv-nonesuch", "--jwkq-unheard", preload=shim)
    accepted: dict[str, str] = {}
    for letters in re.findall(r"(?m)^@letters [-+:]*(.*)$", tables):
        for letter, colons in re.findall(r"([^:;])(:{0,2})", letters):
            accepted[f"-{letter}"] = _KINDS[len(colons)]
    for dashes, name, has_value in re.findall(r"(?m)^@word (-+) (\S+) ([012])$", tables):
        accepted[f"--{name}"] = _KINDS[int(has_value)]
        accepted.setdefault(dashes + name, _KINDS[int(has_value)])
    pages = [_confined(program, flag) for flag in ("--help", "-h")]
    page = pages[0] if pages[0].count("\n") > 4 else max(pages, key=len)
    words = set(re.findall(r"(?<![\w/'`\"-])--?[^\W_][\w-]*", re.sub(".\b", "", page)))
    visible = sorted(words.intersection(accepted) - _UNGRADED)
    return Truth(accepted, visible) if visible else None


def faults(shape: Shape | None, truth: Truth) -> list[str]:
    """Each flag of the root that the parser lacks, and each visible one that the shape lacks."""
    claimed = {spelling for spelling, _ in _claims(shape)}
    wrong = [spelling for spelling in sorted(claimed - _UNGRADED) if not truth.takes(spelling)]
    missing = [spelling for spelling in truth.visible if spelling not in claimed]
    return [*(f"wrong {s}" for s in wrong), *(f"missing {s}" for s in missing)]


def wrong_values(shape: Shape | None, truth: Truth) -> list[str]:
    """Each visible flag whose name the shape gives another value kind than the parser does."""
    names = {flag.name for flag in shape.flags} if shape else set()
    return [
        f"value {spelling} is {truth.accepted[spelling]}, not {kind}"
        for spelling, kind in _claims(shape)
        if spelling in names and spelling in truth.visible and kind != truth.accepted[spelling]
    ]


def _claims(shape: Shape | None) -> list[tuple[str, str]]:
    flags = [f for f in shape.flags if not f.command_path] if shape else []
    return [(s, f.value_kind) for f in flags if f.confidence >= BELIEVED for s in f.spellings]
