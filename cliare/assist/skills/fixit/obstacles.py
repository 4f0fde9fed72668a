"""Repairs a well-spelt command that the state of a folder or a repository stood in the way of."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterator

from cliare.assist.api import Action
from cliare.assist.calls import Shaped
from cliare.assist.effects import destroys
from cliare.assist.skills.fixit.failed import PATH, Failed
from cliare.assist.skills.fixit.operands import paths_near
from cliare.model.escape import for_shell
from cliare.model.shape import Flag
from cliare.vetting.syntax import Word, descendants, parse_tree, typed

_MAKES_PARENTS = re.compile(r"(?i)\b(make|create)\b.*\b(parent|leading|intermediate)\b")
_MAKES_A_BRANCH = re.compile(r"(?i)create and .*\bbranch")


def missing_parent(failed: Failed) -> Iterator[Action]:
    """Adds the flag that makes parents, or else makes the folder first."""
    said = any(failed.printed.names(os.strerror(code)) for code in (errno.ENOENT, errno.ENOTDIR))
    made = [each.word.text for each in failed.operands if each.is_made and (each.slot or said)]
    needed = [each for each in failed.operands if PATH.search(each.slot) and not each.is_made]
    if not all(failed.exists(each.word.text) for each in needed):
        made = []
    flag = next((f for f in _switches(failed.found) if _MAKES_PARENTS.search(f.summary)), None)
    for path in (*made, *_redirected(failed)):
        by_flag = flag if path in made else None
        parent = os.path.dirname(path.rstrip("/") if by_flag else path)
        if failed.exists(parent) or ":" in path or not failed.printed.may_blame(parent):
            continue
        # The folder is more likely a slip if one like it already has this file.
        if os.path.basename(path) and paths_near(failed, path):
            continue
        if by_flag:
            line = _with_flag(failed, by_flag)
        elif re.fullmatch(r"[\w~./][\w./-]*", parent):
            line = failed.after(f"mkdir -p {parent}")
        else:
            line = failed.after(for_shell(["mkdir", "-p", "--", parent]))
        yield failed.offer(line, 0.9 if by_flag else 0.8, f"There is no folder {parent}.")
        return


def _redirected(failed: Failed) -> Iterator[str]:
    for node in descendants(parse_tree(failed.line.text)):
        written = node.type == "file_redirect" and re.match(r"[\d&]?>>? *([\w~./-]+)$", typed(node))
        if written:
            yield written[1]


def folder_for_a_file(failed: Failed) -> Iterator[Action]:
    """Adds the recursive flag, or lists the folder that a command could not print."""
    found, status = failed.found, failed.state.exit_status
    given = [each for each in failed.operands if not (each.is_made or each.flag)]
    folders = [each.word for each in given if failed.is_folder(each.word.text)]
    if not (found and folders) or found.problems:
        return
    name = folders[0].text
    if failed.printed.is_known:
        said = any(map(failed.printed.names, ("directory", "recursi")))
        is_cause = said and failed.printed.names(name.rstrip("/"))
    else:
        # A mode or an owner is refused for other reasons, and recursion would spread it.
        others = [each for each in given if each.word not in folders]
        is_cause = not any(re.search("(?i)mode|owner|group", each.slot) for each in others)
    paths = [each.word.text for each in given if PATH.search(each.slot)]
    if not (is_cause and all(map(failed.exists, paths)) and os.access(failed.place(name), os.R_OK)):
        return
    flag = next(filter(_is_recursive, _switches(found)), None)
    reads = found.call.command.effect == "read"
    # To a command that searches or compares, 1 is an answer.
    if flag and not (reads and status == 1 and not failed.printed.is_known):
        if any(each.flag and _is_recursive(each.flag) for each in found.call.flags):
            return
        is_plain = len(found.call.operands) == 1 and not _holds_us(failed, name)
        if is_plain or not destroys(failed.line.text, failed.state.cwd):
            yield failed.offer(_with_flag(failed, flag), 0.85, f"{name} is a folder.")
    elif not flag and reads and len(failed.words) == 2 and given[0].slot.upper() == "FILE":
        yield failed.offer(f"ls {failed.source(folders[0])}", 0.6, f"{name} is a folder.")


def _holds_us(failed: Failed, folder: str) -> bool:
    """Whether the folder is this one or the home folder, or lies above either."""
    top = os.path.realpath(failed.place(folder))
    ours = (os.path.realpath(failed.place(name)) for name in (".", "~"))
    return any(os.path.commonpath([top, place]) == top for place in ours)


def _is_recursive(flag: Flag) -> bool:
    is_usual = not {"-r", "-R"}.isdisjoint(flag.spellings)
    return flag.name == "--recursive" or (is_usual and "recurs" in flag.summary.lower())


def existing_branch(failed: Failed) -> Iterator[Action]:
    """Drops the flag that would create a branch which is there."""
    found = failed.found
    for given in found.call.flags if found and not found.call.operands else ():
        if not (given.flag and given.value_at and _MAKES_A_BRANCH.match(given.flag.summary)):
            continue
        flag, value = failed.words[given.at + 1], failed.words[given.value_at + 1]
        is_there = value.text in failed.repository.branches and flag.text == given.spelling
        if is_there and failed.printed.may_blame(value.text):
            both = Word("", flag.start, value.end, literal=True)
            line = failed.line.replaced({both: failed.source(value)})
            yield failed.offer(line, 0.85, f"The branch {value.text} exists already.")


def no_upstream(failed: Failed) -> Iterator[Action]:
    """Names the remote for a branch that has never been pushed."""
    if [word.text for word in failed.words[1:]] != ["push"] or failed.printed.is_known:
        return
    here = failed.repository
    if here.branch and here.usual_remote and not (here.upstream or here.unborn):
        argv = [failed.program, "push", "--set-upstream", here.usual_remote, here.branch]
        yield failed.offer(for_shell(argv), 0.8, f"The branch {here.branch} has no upstream.")


def _switches(found: Shaped | None) -> list[Flag]:
    flags = found.catalog.flags(found.call.command.path) if found else ()
    switches = (flag for flag in flags if flag.value_kind == "boolean")
    return sorted(switches, key=lambda flag: "-r" not in flag.spellings)


def _with_flag(failed: Failed, flag: Flag) -> str:
    """The line with the flag after the name of its command."""
    path = failed.found.call.command.path if failed.found else ()
    word = next((word for word in failed.words if (word.text,) == path[-1:]), failed.words[0])
    spelling = "-r" if "-r" in flag.spellings else min(flag.spellings, key=len)
    return failed.line.replaced({word: f"{failed.source(word)} {spelling}"})
