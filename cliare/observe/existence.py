"""Whether the parser knows a command, judged against a sibling that cannot exist."""

from __future__ import annotations

import re

from cliare.extract.messages import names, says, wording
from cliare.model.evidence import Purpose, Record
from cliare.observe.node import Answer, CommandNode, Existence, Help
from cliare.observe.reader import NONSENSE_COMMAND, Reader, exit_code
from cliare.observe.thwarted import is_thwarted

_STRENGTH = (Existence.REJECTED, Existence.ACCEPTED, Existence.LIKE_NONSENSE, Existence.UNTESTED)


def control_for(node: CommandNode, spelling: str) -> Record | None:
    controls = node.parent.of(Purpose.HELP_CONTROL) if node.parent else []
    return next((record for record in controls if record.probe.subjects[0] == spelling), None)


def judge_existence(node: CommandNode, reader: Reader) -> tuple[Existence, tuple[str, ...]]:
    """The verdict and the probes behind it."""
    if node.parent is None:
        return (
            (Existence.ACCEPTED, (node.help.record.id,)) if node.help else (Existence.UNTESTED, ())
        )
    verdicts: list[tuple[Existence, tuple[str, ...]]] = [(Existence.UNTESTED, ())]
    # A page that does not name the command may be a help topic, so a rejection outranks it.
    is_own = node.help and node.help.answer is Answer.OWN_PAGE
    for found in [node.help] if node.help and is_own else node.helps:
        control = control_for(node, found.spelling)
        shares = any(other.answer is Answer.SHARED_PAGE for other in node.helps)
        if shares and found.spelling == "help" and not found.gave_page:
            continue  # a help command need not know a command that has no page
        if control is None:
            if found.gave_page:
                verdicts.append((Existence.ACCEPTED, (found.record.id,)))
        elif found.answer is not Answer.NOTHING and (
            found.gave_page or not is_thwarted(found.record)
        ):
            verdicts.append((_compare(node, found, control, reader), (found.record.id, control.id)))
    own = min(verdicts, key=lambda verdict: _STRENGTH.index(verdict[0]))
    if node.only_leads and own[0] in (Existence.REJECTED, Existence.LIKE_NONSENSE):
        return _by_children(node, own)
    return own


def _by_children(
    node: CommandNode, own: tuple[Existence, tuple[str, ...]]
) -> tuple[Existence, tuple[str, ...]]:
    """A parser may know `shelf add` and refuse `shelf`. A page of a longer command settles it."""
    below = list(node.descendants())
    if paged := next((other.help for other in below if other.help), None):
        return Existence.ACCEPTED, (paged.record.id,)
    return own if any(other.helps for other in below) else (Existence.UNTESTED, ())


def _compare(node: CommandNode, found: Help, control: Record, reader: Reader) -> Existence:
    assert node.parent is not None
    word = node.path[-1]
    ours, theirs = found.record.observation, control.observation
    if exit_code(theirs) is None or is_thwarted(control):
        return Existence.ACCEPTED if found.gave_page else Existence.UNTESTED
    echoed = [text.replace(NONSENSE_COMMAND, word) for text in (theirs.stdout, theirs.stderr)]
    same = exit_code(ours) == exit_code(theirs) and (
        list(map(_steady, echoed)) == [_steady(ours.stdout), _steady(ours.stderr)]
    )
    if (found.gave_page or found.defers) and not same:
        return Existence.ACCEPTED
    complaints = [
        wording(line, (NONSENSE_COMMAND, word))
        for line in reader.message(node.parent, control)
        if names(line, NONSENSE_COMMAND) and not says("no_manual", line)
    ]
    for line in reader.message(node.parent, found.record) if complaints else ():
        alike = _names_word(line, word) and complaints[0] <= wording(line, (word,))
        # A list of valid choices names every command; only the same place in the line counts.
        if alike and (same or _same_place(line, word, reader.message(node.parent, control))):
            return Existence.REJECTED
    if same:
        return Existence.LIKE_NONSENSE
    if complaints or exit_code(ours) != exit_code(theirs):
        return Existence.ACCEPTED
    return Existence.UNTESTED


def _names_word(line: str, word: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", line))


def _same_place(line: str, word: str, control_lines: list[str]) -> bool:
    before = next(c for c in control_lines if names(c, NONSENSE_COMMAND)).split(NONSENSE_COMMAND)[0]
    return _steady(line).startswith(_steady(before + word))


def _steady(text: str) -> str:
    """Without the digits of times and process ids, and without padding."""
    return re.sub(r"[\d\s]+", "", text)
