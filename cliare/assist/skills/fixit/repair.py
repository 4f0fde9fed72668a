"""From a failed line to actions: the likeliest readings of its commands, in words for the user."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cliare.assist.api import Action, State
from cliare.assist.effects import destroys
from cliare.assist.library import catalog_for
from cliare.assist.programs import installed, is_builtin, layers, unwrapped
from cliare.assist.request import NOT_FOUND, request_in
from cliare.assist.skills.fixit import obstacles, remedies
from cliare.assist.skills.fixit.arguments import Arguments, staleness
from cliare.assist.skills.fixit.failed import Failed
from cliare.assist.skills.fixit.operands import operand_readings
from cliare.assist.skills.fixit.printed import Printed
from cliare.assist.skills.fixit.program import is_missing, program_readings
from cliare.assist.skills.fixit.readings import AS_TYPED, Edit, Reading, argv_of, likeliest
from cliare.assist.skills.fixit.words import doubled, glued, script
from cliare.model.escape import for_terminal
from cliare.surface.check import check_call
from cliare.vetting.syntax import Line, SimpleCommand, parse_line

#: A line with more commands, or a command with more words, is left alone.
MOST_COMMANDS, MOST_WORDS = 20, 200
#: Unasked, fixit says nothing below the first. It lists no alternative below the second.
WORTH_SAYING, WORTH_LISTING = 0.35, 0.02
#: The model does not know every way of being wrong.
_AT_BEST = 0.99
_SOURCES = {
    "word": ", which the error message offers",
    "value": ", a guess from the flag's help, since the shape lists no choices for it",
}
#: These rest on what is there, and so come before any guess at a slip.
_BEFORE_SLIPS = (script, doubled, glued)
#: These take the line to be spelt as it was meant.
_AFTER_SLIPS = (
    obstacles.missing_parent,
    obstacles.folder_for_a_file,
    obstacles.existing_branch,
    obstacles.no_upstream,
    remedies.printed_remedy,
)


def fixes(state: State) -> list[Action]:
    line = parse_line(state.line)
    if not line.complete or len(line.commands) > MOST_COMMANDS:
        return []
    printed = Printed(state)
    commands = [
        Failed(c, line, state, printed) for c in line.commands if len(c.words) <= MOST_WORDS
    ]
    # What follows a `cd` looks at another folder.
    moved = next((at for at, c in enumerate(commands) if c.program in ("cd", "pushd")), None)
    here = commands if moved is None else commands[: moved + 1]
    # Other skills answer a sentence.
    sentence = len((request_in(state) or "").split()) > 2
    least = 0.0 if state.addressed else 0.6 if sentence else WORTH_SAYING
    actions: list[Action] = []
    left = 1.0
    for stage in _stages(commands, here):
        actions += [replace(action, confidence=action.confidence * left) for action in stage]
        left *= max(1 - sum(action.confidence for action in stage), 0)
        if left < WORTH_LISTING:
            break
    actions.sort(key=lambda action: -action.confidence)
    listed = [action for action in actions if action.confidence >= WORTH_LISTING]
    return listed if listed and listed[0].confidence >= least else []


def _stages(commands: Sequence[Failed], here: Sequence[Failed]) -> Iterator[list[Action]]:
    """Each kind of repair in turn. It shares the chance that the earlier ones have left."""
    for repair in _BEFORE_SLIPS:
        yield next(filter(None, (list(repair(failed)) for failed in here)), [])
    yield _slips(commands, [_readings(c.typed, c.line, c.state, c.printed) for c in commands])
    # A repair is never a guess at what to destroy.
    guesses = _slips(here, [operand_readings(failed) for failed in here])
    yield [a for a in guesses if not destroys(a.command or "", here[0].state.cwd)]
    for repair in _AFTER_SLIPS:
        yield next(filter(None, (list(repair(failed)) for failed in here)), [])


def _slips(commands: Sequence[Failed], each: Sequence[Sequence[Reading]]) -> list[Action]:
    readings: Sequence[Reading] = AS_TYPED
    for own in each:
        readings = likeliest(before * reading for before in readings for reading in own)
    found = (reading for reading in readings if reading.edits and reading.chance >= WORTH_LISTING)
    return [_action(commands[0].line, reading, commands[0].state) for reading in found]


def _readings(
    command: SimpleCommand, line: Line, state: State, printed: Printed
) -> Sequence[Reading]:
    *wrappers, inner = layers(command)
    name, *words = inner.words
    if not name.literal:
        return AS_TYPED
    starts: Sequence[Reading] = AS_TYPED
    is_module = bool(wrappers) and os.path.basename(wrappers[-1].argv[0]).startswith("py")
    if not is_module and is_missing(name.text, state):
        # An alias is not on PATH either. The status tells the two apart, if it is this command's.
        certain = wrappers or state.addressed or state.exit_status in (None, NOT_FOUND)
        doubt = 1.0 if certain else 30.0 if command is line.commands[-1] else 8.0
        starts = program_readings(inner, state, doubt)
    found: list[Reading] = []
    for start in starts:
        catalog = catalog_for(argv_of([name], start.edits)[0])
        found += Arguments(catalog, words, state, printed).readings(start) if catalog else [start]
    if not any(reading.edits and reading.chance >= WORTH_SAYING for reading in found):
        offered = printed.readings(words)
        return found if offered is AS_TYPED else offered
    return likeliest(found)


def _action(line: Line, reading: Reading, state: State) -> Action:
    repaired = line.replaced({edit.word: edit.shell_text(line) for edit in reading.edits})
    changes = ", ".join(f"{edit.new} for {edit.old}" for edit in reading.edits)
    commands = [unwrapped(command) for command in line.commands]
    notes = [note for command in commands for note in _notes(command, reading.edits, state)]
    warning = " This command is destructive." if destroys(repaired, state.cwd) else ""
    return Action(
        command=repaired,
        confidence=min(reading.chance, _AT_BEST),
        description=for_terminal(f"Did you mean {changes}?{warning}"),
        explanation=for_terminal(" ".join(notes)),
    )


def _notes(command: SimpleCommand, edits: Sequence[Edit], state: State) -> Iterator[str]:
    own = [edit for edit in edits if edit.word in command.words]
    if not own:
        return
    program, *args = argv_of(command.words, own)
    for edit in own:
        yield f"Changed the {edit.kind} {edit.old} to {edit.new}{_SOURCES.get(edit.kind, '')}."
    if own[0].kind == "program" and not (is_builtin(program) or installed(program, state)):
        yield f"{program} is not on your PATH."
    catalog = catalog_for(program)
    if catalog is None:
        yield f"{program} has no learned shape, so its arguments were not checked."
        return
    checked = f"The repaired line was checked against the shape of {catalog.name}"
    problems = check_call(catalog, args).problems
    yield f"{checked}, which still objects: {problems[0].message}" if problems else f"{checked}."
    if stale := staleness(catalog):
        yield f"That shape is stale: {stale}"
