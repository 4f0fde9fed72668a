"""Repairs how a command starts: a doubled word, two words glued together, or a local script."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from cliare.assist.api import Action
from cliare.assist.calls import shaped_in
from cliare.assist.effects import destroys
from cliare.assist.library import catalog_for
from cliare.assist.programs import installed, is_builtin
from cliare.assist.request import NOT_FOUND
from cliare.assist.skills.fixit.failed import PATH, Failed
from cliare.assist.skills.fixit.program import is_missing
from cliare.vetting.syntax import Word

_CANNOT_RUN = 126


def doubled(failed: Failed) -> Iterator[Action]:
    """`git git status`, `git commit commit`."""
    found = failed.found
    names = (failed.program, *(found.call.command.path if found else ()))
    # An operand such as a pattern or a package may well be that word.
    free = [each.word for each in failed.operands if each.slot and not PATH.search(each.slot)]
    for first, second in zip(failed.words, failed.words[1:], strict=False):
        is_twice = first.text == second.text and second.text in names
        if not is_twice or failed.exists(second.text) or not failed.printed.may_blame(second.text):
            continue
        if second in free and (failed.state.exit_status or 0) < 2 and first is failed.words[0]:
            continue
        both = Word("", first.start, second.end, literal=True)
        line = failed.line.replaced({both: failed.source(first)})
        yield failed.offer(line, 0.9 if found else 0.7, f"{second.text} was typed twice.")
        return


def glued(failed: Failed) -> Iterator[Action]:
    """`gitstatus`, `cd..`, `git commit-m`."""
    found, word = failed.found, failed.words[0]
    if found and found.call.strays:
        stray = found.call.strays[0]
        word, commands = failed.words[stray.at + 1], set(found.catalog.children(stray.under.path))
    elif is_missing(word.text, failed.state):
        commands = None
    else:
        return
    text = word.text if re.fullmatch(r"[\w.~/-]{3,80}", failed.source(word)) else ""
    for cut in range(len(text) - 1, 1, -1):
        head, rest = text[:cut], text[cut:]
        is_program = commands is None and (is_builtin(head) or installed(head, failed.state))
        if not (is_program or head in (commands or ())):
            continue
        catalog = catalog_for(head) if is_program else None
        if catalog and rest.removeprefix("-") in catalog.children(()):
            rest = rest.removeprefix("-")
        elif not (_are_flags(failed, word, head, rest) or _is_path(failed, head, rest)):
            continue
        line = failed.line.replaced({word: f"{head} {rest}"})
        if rest.startswith("-") or not destroys(line, failed.state.cwd):
            yield failed.offer(line, 0.9, f"{text} lacks a space.")
            return


def _is_path(failed: Failed, head: str, rest: str) -> bool:
    return failed.exists(rest) and (rest != "/" or head == "cd")


def _are_flags(failed: Failed, word: Word, head: str, rest: str) -> bool:
    if not re.fullmatch(r"-[A-Za-z]{1,4}|--[\w-]+", rest):
        return rest == "-" and head == "cd"
    calls = shaped_in(failed.line.replaced({word: f"{head} {rest}"}))
    own = [call for call in calls if call.inner.words[0].start == failed.words[0].start]
    # Without a shape, a longer ending is more likely part of a name, as in `ssh-add`.
    return all(given.flag for given in own[0].call.flags) if own else len(rest) < 4


def script(failed: Failed) -> Iterator[Action]:
    """A file in this folder that lacks `./`, or the right to be run."""
    word, name, state = failed.words[0], failed.program, failed.state
    file = failed.place(name)
    is_bare = "/" not in name and is_missing(name, state)
    if not (word.literal and os.path.isfile(file) and (is_bare or "/" in name)):
        return
    is_wrapped = word is not failed.typed.words[0]
    if not is_wrapped and state.exit_status not in (None, _CANNOT_RUN, NOT_FOUND):
        return
    path = f"./{failed.source(word)}" if is_bare else failed.source(word)
    line = failed.line.replaced({word: path})
    if os.access(file, os.X_OK):
        if is_bare:
            yield failed.offer(line, 0.95, f"{name} is in this folder, which is not on your PATH.")
    elif _is_program(file):
        line = failed.after(f"chmod +x {path}", line)
        yield failed.offer(line, 0.9, f"{name} is not executable.")


def _is_program(file: str) -> bool:
    try:
        with open(file, "rb") as opened:
            return file.endswith(".sh") or opened.read(4).startswith((b"#!", b"\x7fELF"))
    except OSError:
        return False
