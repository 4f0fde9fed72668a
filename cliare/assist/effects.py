"""Judges any skill's line: whether it only reads, destroys, or has yet to be filled in."""

from __future__ import annotations

import os
import re
import shlex
from functools import lru_cache
from itertools import pairwise, takewhile

from cliare.assist.api import State
from cliare.assist.calls import Shaped, shaped
from cliare.assist.library import catalog_for
from cliare.assist.programs import is_builtin, unwrapped
from cliare.effects.commands import command_effect
from cliare.effects.flags import flag_effect
from cliare.model.evidence import CommandPath
from cliare.surface.catalog import Catalog
from cliare.surface.check import MOST_ARGUMENTS, check_call
from cliare.vetting.syntax import SimpleCommand, parse_line

#: At a prompt `!` recalls history, and zsh may take a comment for more arguments.
_DIFFERS_AT_A_PROMPT = frozenset("!#")
#: `{{name}}`, but not the parts of a Go template: `{{.Id}}`, `{{json .}}`, `{{end}}`.
_PLACEHOLDER = re.compile(r"""\{\{(?![ .$"-]|end\}|else\}|\w+ [.$"(])[^{}]+\}\}""")
#: How version control's help names the user's own files, and its records of them.
WORKING_TREE, _RECORDS = re.compile(r"working tree"), re.compile(r"\bHEAD\b|\bindex\b")
#: These act on the whole machine, so they get no shape, and their names are no verbs.
_NEVER_SCANNED = re.compile(
    r"pkill|killall|userdel|groupdel|deluser|dd|mkfs.*|mkswap|wipefs|blkdiscard|s?fdisk|parted"
    r"|shutdown|reboot|poweroff|halt"
)


def placeholders(line: str) -> list[str]:
    return list(dict.fromkeys(_PLACEHOLDER.findall(line)))


def with_stand_ins(line: str) -> str:
    """The line as the shell's parser can read it, with a word for each placeholder."""
    return _PLACEHOLDER.sub("X", line)


def destroys(line: str, cwd: str) -> bool:
    """Tells whether any command of the line has the effect `destructive`."""
    return any(_destroys(command, cwd) for command in parse_line(with_stand_ins(line)).commands)


def _destroys(command: SimpleCommand, cwd: str) -> bool:
    if found := shaped(command):
        return call_destroys(found, cwd)
    # Without a shape there are only names: of the program, its likely subcommands and its flags.
    program, *args = unwrapped(command).argv
    name, path = os.path.basename(program), tuple(takewhile(str.isalpha, args[:2]))
    if _NEVER_SCANNED.fullmatch(name):
        return True
    effects = [command_effect(path[:depth], "", name).effect for depth in range(len(path) + 1)]
    for word, following in pairwise([*args, ""]):
        if word.startswith("-"):
            effect = flag_effect(
                word.partition("=")[0], "", None, command=path[0] if path else name
            )
            # An unknown effect is that of a flag which starts a program, as `-exec` does.
            if effect == "unknown" and destroys(following, cwd):
                return True
            effects.append(effect or "read")
    return "destructive" in effects


def call_destroys(found: Shaped, cwd: str) -> bool:
    """The scanner's effect of the call, made exact where help says when it touches files."""
    call, is_destructive = found.call, found.check.effect == "destructive"
    flags = [given.flag for given in call.flags if given.flag]
    if not _has_a_working_tree(found.catalog, call.command.path):
        return is_destructive
    if is_destructive and any(flag.effect == "destructive" for flag in flags):
        return True
    named = [
        f.summary for f in flags if WORKING_TREE.search(f.summary) or _RECORDS.search(f.summary)
    ]
    scope = " ".join(named) or call.command.summary
    if not WORKING_TREE.search(scope):
        return is_destructive and not _RECORDS.search(scope)
    if "restore" not in call.command.summary.lower():
        return is_destructive
    # Restoring overwrites the paths that it is given, and a branch is no path.
    words = [found.inner.words[at + 1] for at in call.operands]
    paths = (not w.literal or w.text[:1] == ":" or "*" in w.text for w in words)
    there = (os.path.lexists(os.path.join(cwd, word.text)) for word in words)
    takes_branches = any("branch" in place.name for place in call.command.positionals)
    return not takes_branches or "--" in found.args or any(paths) or any(there)


@lru_cache(maxsize=256)
def _has_a_working_tree(catalog: Catalog, path: CommandPath) -> bool:
    summaries = [catalog.commands[path].summary, *(flag.summary for flag in catalog.flags(path))]
    return any(map(WORKING_TREE.search, summaries))


def is_read_only(line: str, state: State) -> bool:
    if not line.isprintable() or _DIFFERS_AT_A_PROMPT.intersection(line):
        return False
    parsed = parse_line(line)
    return parsed.plain and bool(parsed.commands) and all(_reads(c, state) for c in parsed.commands)


def _reads(command: SimpleCommand, state: State) -> bool:
    program, *args = command.argv
    catalog = catalog_for(program)
    if catalog is None or is_builtin(program) or len(args) > MOST_ARGUMENTS:
        return False
    return was_scanned(program, catalog, state) and check_call(catalog, args).effect == "read"


def was_scanned(program: str, catalog: Catalog, state: State) -> bool:
    """Whether the word starts the very file that was scanned, as it was then."""
    target, found = catalog.shape.target, _file_of(program, state)
    try:
        # The scan of `python tool.py` or `tool sub` says nothing of what the file does by itself.
        if not found or len(shlex.split(target.requested)) != 1:
            return False
        if not os.path.samefile(found, target.resolved):
            # The sandbox is slow to import, and seldom needed here.
            from cliare.sandbox.shims import behind_shim

            found = behind_shim(found)
        now = os.stat(found)
        same = os.path.samestat(now, os.stat(target.resolved))
    except (OSError, ValueError):
        return False
    return same and _is_fresh(catalog, (now.st_ino, now.st_size, now.st_mtime_ns, now.st_ctime_ns))


def _file_of(program: str, state: State) -> str | None:
    path = state.system.get("PATH", os.environ.get("PATH", os.defpath))
    for folder in [""] if "/" in program else path.split(os.pathsep):
        named = os.path.join(folder, program)
        file = os.path.join(state.cwd, os.path.expanduser(named))
        if os.path.isfile(file) and os.access(file, os.X_OK):
            # Whether a tilde is expanded depends on the shell and on quoting.
            return None if named.startswith("~") else file
    return None


@lru_cache(maxsize=64)
def _is_fresh(catalog: Catalog, stamp: tuple[int, ...]) -> bool:
    """A catalog remembers its first answer, and the daemon outlives upgrades."""
    return Catalog(catalog.shape).staleness is None
