"""`cliare assist ask` and `fix`. With a warm daemon this is all that runs, so keep it light."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from cliare.assist import notices
from cliare.assist.answers import Answers
from cliare.assist.api import Action, Candidate, State
from cliare.assist.facts import system_facts
from cliare.model.errors import InputError
from cliare.model.escape import for_shell, for_terminal
from cliare.terminal.streams import print_json, print_note, print_result

LONGEST_TEXT = 16_384
#: Only the end of a longer output is kept, since that is where errors are.
LONGEST_OUTPUT = 65_536


def ask(words: Sequence[str], skill: str | None, as_json: bool) -> None:
    text = _usable(" ".join(words), "question").strip()
    _answer(State("question", text, cwd=_cwd(), system=system_facts()), skill, as_json)


def fix(
    line: str, status: int | None, output: str | None, skill: str | None, as_json: bool
) -> None:
    state = State(
        "after",
        _usable(line, "line"),
        cwd=_cwd(),
        exit_status=status,
        output=output and output[-LONGEST_OUTPUT:],
        system=system_facts(),
    )
    _answer(state, skill, as_json)


def print_notices() -> None:
    for notice in notices.take():
        print_note(notice)


def _usable(text: str, what: str) -> str:
    if not text.strip():
        raise InputError(f"The {what} is empty. See the examples in --help.")
    if len(text) > LONGEST_TEXT:
        raise InputError(f"The {what} is over the limit of {LONGEST_TEXT:,} characters.")
    return text


def _cwd() -> str:
    try:
        return os.getcwd()
    except OSError:
        return "."


def _answer(state: State, skill: str | None, as_json: bool) -> None:
    answers = _from_daemon(state, skill) or _in_process(state, skill)
    if skill is not None and not answers.candidates:
        from cliare.assist import registry

        registry.require(skill, registry.skills(), "skill")
    print_notices()
    if as_json:
        print_json({"actions": [_as_json(candidate) for candidate in answers.candidates]})
    else:
        blocks = ["\n".join(map(for_terminal, _lines(c))) for c in answers.candidates]
        print_result("\n\n".join(blocks) or "no answer")
    if skill is not None or not answers.candidates:
        for line in answers.unavailable:
            print_note(line)
    if state.event == "after" and skill is None and not answers.candidates:
        for name in _unlearned(state):
            print_note(f"{name} has not been learned. Run: cliare assist learn {for_shell([name])}")


def _unlearned(state: State) -> list[str]:
    from cliare.assist import programs
    from cliare.model.folders import data_folder
    from cliare.vetting.syntax import parse_line

    commands = parse_line(state.line).commands
    return [
        name
        for name in dict.fromkeys(programs.unwrapped(command).argv[0] for command in commands)
        if programs.installed(name, state)
        and not programs.is_builtin(name)
        and not (data_folder() / "shapes" / os.path.basename(name)).exists()
    ]


def _from_daemon(state: State, skill: str | None) -> Answers | None:
    if os.environ.get("CLIARE_ASSIST_DAEMON") == "0":
        return None
    from cliare.assist.shell import client

    return client.ask(state, skill)


def _in_process(state: State, skill: str | None) -> Answers:
    from contextlib import closing

    from cliare.assist.engine import Assistant

    with closing(Assistant()) as assistant:
        return assistant.ask(state, skill)


def _as_json(candidate: Candidate) -> dict[str, object]:
    return {"skill": candidate.skill, **_fields(candidate.action)}


def _fields(action: Action) -> dict[str, object]:
    return {
        "command": action.command,
        "confidence": action.confidence,
        "description": action.description,
        "explanation": action.explanation,
        **({"then": [_fields(step) for step in action.then]} if action.then else {}),
    }


def _lines(candidate: Candidate) -> Iterator[str]:
    action = candidate.action
    credit = f"({candidate.skill}, {action.confidence:.0%})"
    for step in (action, *action.then):
        lead = "" if step is action else "then: "
        prose = [*step.description.splitlines(), *step.explanation.splitlines()]
        head = f"$ {step.command}" if step.command else (prose.pop(0) if prose else "")
        if step is action and step.command:
            # Beside a command, the credit would be copied with it.
            prose[:1] = [" ".join([*prose[:1], credit])]
        elif step is action:
            head = f"{head} {credit}"
        yield lead + head
        yield from (f"  {line}".rstrip() for line in prose)
