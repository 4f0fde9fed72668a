"""Holds a command that would lose work, and warns of a precondition that is seen to be unmet."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from cliare.assist.api import Action, Skill, State
from cliare.assist.calls import Shaped, shaped_in
from cliare.assist.effects import WORKING_TREE, call_destroys
from cliare.assist.library import catalog_for
from cliare.assist.preconditions import NEEDS, Block, blocks_of, look_up, recorded_blocks
from cliare.library import store as library
from cliare.vetting.syntax import parse_line

_REHEARSALS = ("dry-run", "dryrun", "what-if", "whatif", "simulate", "pretend", "noop", "no-act")
_OFF = ("false", "f", "no", "none", "0", "off")
#: Statuses that programs give for any failure, so that one of them shows little.
_ANY_FAILURE = (1, 2)
_CHANGES_THE_SHELL = ("cd", "pushd", "popd", "source", ".", "eval")
_LOOKS_BACK = 5
#: What a flag's help calls things that are kept elsewhere too.
_COPIES = re.compile(r"remote-tracking|fully merged")


class Preflight(Skill):
    description = "Warns before a destructive command or an unmet precondition."
    events = ("before", "question")

    def prepare(self) -> None:
        parse_line("")
        for catalog in filter(None, map(catalog_for, library.names())):
            recorded_blocks(catalog)

    def sense(self, state: State) -> list[Action]:
        if state.event == "question" and not state.addressed:
            return []
        calls = [c for c in shaped_in(state.line) if not (c.call.strays or c.asks_for_help)]
        repeated = any(ran.line == state.line and ran.exit_status == 0 for ran in state.recent)
        watched = calls if state.addressed or not repeated else []
        harmful = (call for call in watched if call_destroys(call, state.cwd))
        holds = [_hold(call) for call in harmful if not _is_plainly_meant(call, state)]
        return holds + [action for call in calls for action in _unmet(call, state)]


def _is_plainly_meant(found: Shaped, state: State) -> bool:
    """It only rehearses, removes copies, or removes one file that the user has named."""
    call, command = found.call, found.call.command
    flags = [g.flag for g in call.flags if g.flag and (g.value or "").lower() not in _OFF]
    if any(flag.name.lstrip("-").lower() in _REHEARSALS for flag in flags):
        return True
    if causes := [flag for flag in flags if flag.effect == "destructive"]:
        is_forced = any(flag.name == "--force" for flag in flags)
        return not is_forced and all(_COPIES.search(flag.summary) for flag in causes)
    takes_files = any(re.search("(?i)file|path", place.name) for place in command.positionals)
    removes = takes_files and command.summary.lower().startswith(("remove", "delete"))
    if not removes or len(call.operands) != 1 or "xargs" in found.typed.argv:
        return False
    word = found.inner.words[call.operands[0] + 1]
    path = os.path.join(state.cwd, os.path.expanduser(word.text))
    # A name that is not here may be a folder after a `cd`, or a pattern for the program.
    is_absent = not (os.path.lexists(path) or "*" in word.text or command.path)
    is_flat = not any("recursi" in flag.summary for flag in flags)
    return word.literal and (os.path.isfile(path) or (is_absent and is_flat))


def _hold(found: Shaped) -> Action:
    command = found.call.command
    flags = [(given.spelling, given.flag) for given in found.call.flags if given.flag]
    causes = [
        (f"{found.title} {spelling}", flag.summary)
        for spelling, flag in flags
        if flag.effect == "destructive" or WORKING_TREE.search(flag.summary) or flag.value_ends
    ]
    name, summary = causes[0] if causes else (found.title, command.summary)
    offered = (flag.name for flag in found.catalog.flags(command.path))
    rehearsal = next((n for n in offered if n.lstrip("-").lower() in _REHEARSALS), None)
    said = f": {summary.partition('. ')[0].rstrip('.')[:120]}" if summary else ""
    is_seen = (found.check.effect, found.check.effect_basis) == ("destructive", "measured")
    basis = "what it did in the scan's sandbox" if is_seen else "its name and its help"
    return Action(
        description=f"{name} may be destructive{said}.",
        explanation=f"The shape judges this by {basis}."
        + (f" To see what it would do, add {rehearsal}." if rehearsal else ""),
        confidence=0.9,
        holds=True,
    )


def _unmet(found: Shaped, state: State) -> Iterator[Action]:
    for block in blocks_of(found):
        lookup = look_up(block, found, state)
        if lookup.present:
            continue
        statuses = _statuses_since_a_change(found, block, state)
        if lookup.missing and 0 not in statuses:
            text, confidence = f"needs {NEEDS[block.kind]}, and {lookup.missing}", 0.8
        elif _failed_alike(statuses, block):
            text, confidence = f"may need {NEEDS[block.kind]}, going by the last failure", 0.6
        else:
            continue
        yield Action(
            description=f"{found.title} {text}.",
            explanation=block.quoted,
            confidence=confidence,
        )


def _failed_alike(statuses: list[int], block: Block) -> bool:
    """True once for a run of failures: whoever goes on after the warning has read it."""
    needed = 2 if block.exit_status in _ANY_FAILURE else 1
    return statuses == [block.exit_status] * needed


def _statuses_since_a_change(found: Shaped, block: Block, state: State) -> list[int]:
    """Of this shell's latest commands with the same precondition, back to a possible remedy."""
    statuses: list[int] = []
    for ran in reversed(state.recent[-_LOOKS_BACK:]):
        programs = _programs_of(ran.line)
        # A line without a program sets a variable.
        if not programs or any(program in _CHANGES_THE_SHELL for program in programs):
            break
        if len(programs) != 1 or not programs[0].endswith(found.catalog.name):
            continue
        for earlier in _calls_of(ran.line, found.catalog):
            if block.kind not in earlier.call.command.preconditions or earlier.asks_for_help:
                if ran.exit_status == 0 and earlier.call.command.effect != "read":
                    return statuses
            elif ran.exit_status == 0 or (ran.exit_status and not earlier.problems):
                statuses.append(ran.exit_status)
    return statuses


@lru_cache(maxsize=64)
def _programs_of(line: str) -> tuple[str, ...]:
    return tuple(command.argv[0] for command in parse_line(line).commands)


@lru_cache(maxsize=64)
def _calls_of(line: str, _catalog: object) -> list[Shaped]:
    return shaped_in(line)
