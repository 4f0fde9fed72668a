"""One shell's events and what is said about them. All of it is kept in memory only."""

from __future__ import annotations

import re
import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, get_args

from cliare.assist import notices
from cliare.assist.answers import Advice
from cliare.assist.api import Action, Candidate, Event, Outcome, Ran, State
from cliare.assist.effects import destroys, is_read_only, placeholders
from cliare.assist.facts import VARIABLES, system_facts
from cliare.assist.shell.offer import Offer, Talk, Terminal, is_showable
from cliare.assist.shell.protocol import Reply
from cliare.assist.shell.screen import output_of

if TYPE_CHECKING:
    from cliare.assist.engine import Assistant

RECENT = 20
#: So many suggestions run unasked in a row, and then one is asked about, in case they go round.
MOST_UNASKED = 10
#: Ctrl-C and Ctrl-Z, whose signal is 18 on macOS. The user stopped it, so nothing needs repair.
_STOPPED = (130, 146, 148)
_EVENTS: dict[str, Event] = {event: event for event in get_args(Event)}
_HISTORY_REFERENCE = re.compile(r"""![^\s=("]|^\^""")
_INERT = re.compile(r"""\\.|'[^']*'|\$!|\$\{!|\[!""")


class Conversation:
    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant
        self._lock = threading.Lock()
        self._talk: Talk[Reply] | None = None
        self._recent: deque[Ran] = deque(maxlen=RECENT)
        #: Choices that wait for the user's next line, and those that have it.
        self._open: list[tuple[Advice, Offer | None]] = []
        self._outcomes: deque[Outcome] = deque()
        #: The rest of a sequence, and the line that has to succeed first.
        self._steps: list[Candidate] = []
        self._awaited = ""
        self._unasked = 0
        self._midline = False
        #: Of a suggestion that was put on the prompt: what it lacks, or itself if it had a yes.
        self._unfilled: list[str] = []
        self._confirmed = ""

    def hear(self, kind: str, fields: Sequence[str]) -> Reply:
        with self._lock:
            talk, self._talk = self._talk, None
            try:
                if kind != "key":
                    talk = self._begin(kind, *fields)
                    reply = next(talk)
                else:
                    reply = talk.send(fields[0]) if talk else Reply("edit")
            except StopIteration as end:
                reply = end.value
            else:
                self._talk = talk
            return reply

    def report(self) -> None:
        """Apart from `hear`, so that the shell does not wait for an orchestrator to learn."""
        with self._lock:
            outcomes, self._outcomes = self._outcomes, deque()
        for outcome in outcomes:
            self._assistant.feedback(outcome)

    def close(self) -> None:
        self._settle(None)
        self.report()

    def _begin(self, kind: str, line: str, status: str, *facts: str) -> Talk[Reply]:
        shell, cwd, tmux, pane, *values = facts
        given = {name: value for name, value in zip(VARIABLES, values, strict=True) if value}
        system = system_facts({"SHELL": shell, **given})
        state = State(_EVENTS[kind], line, cwd=cwd, recent=tuple(self._recent), system=system)
        terminal = Terminal(editing=kind == "before", midline=kind == "after" and self._midline)
        if kind == "after":
            state = replace(state, exit_status=int(status))
            self._recent.append(Ran(line, state.exit_status))
            self._confirmed = ""
            if state.exit_status not in (0, *_STOPPED):
                state = replace(state, output=output_of(line, tmux, pane, given.get("PATH", "")))
            reply = yield from self._after(state, terminal)
        else:
            self._unasked = 0
            reply = yield from (self._before if kind == "before" else self._answer)(state, terminal)
        self._midline = terminal.midline or (reply.order == "go" and bool(terminal.keys))
        terminal.say(notices.take(), "cliare: ")
        return terminal.order(reply.order, reply.argument)

    def _before(self, state: State, terminal: Terminal) -> Talk[Reply]:
        self._unfilled = [name for name in self._unfilled if name in state.line]
        if self._unfilled and is_showable(state.line):
            terminal.say([f"Not run. Fill in {', '.join(self._unfilled)} first."])
            return Reply("edit", argument=state.line)
        self._settle(state.line)
        confirmed, self._confirmed = self._confirmed, ""
        if state.line == confirmed:
            return Reply()
        # An accepted line that was edited is still that step, while it calls the same program.
        if state.line.split()[:1] != self._awaited.split()[:1]:
            self._steps = []
        self._awaited = state.line
        offer = self._advise(state)
        reply = Reply()
        if offer and offer.action.command:
            reply = yield from self._suggest(offer, state, terminal)
        elif offer:
            reply = yield from self._warn(offer, state, terminal)
            if offer.action.then and reply.order == "go":
                self._steps = _steps_after(offer)
        if reply.order == "go":
            self._settle(state.line)
        return reply

    def _after(self, state: State, terminal: Terminal) -> Talk[Reply]:
        on_course = state.exit_status == 0 and state.line == self._awaited
        steps, self._steps = self._steps if on_course else [], []
        if state.exit_status in _STOPPED:
            return Reply()
        offer = self._advise(state)
        if steps:
            rest = tuple(step.action for step in steps[1:])
            offer = Offer(steps[0].skill, replace(steps[0].action, then=rest))
        return (yield from self._present(offer, state, terminal)) if offer else Reply()

    def _answer(self, state: State, terminal: Terminal) -> Talk[Reply]:
        self._steps = []
        skills = self._assistant.skill_names
        skill, text = split_question(state.line, skills)
        if not text:
            terminal.say([f"Usage: clai [SKILL] TEXT. The skills are: {', '.join(skills)}."])
            return Reply("edit")
        state = replace(state, line=text)
        answers = self._assistant.ask(state, skill)
        fitting = [found for found in answers.candidates if _fit(found, state)]
        if not fitting:
            terminal.say(["no answer.", *answers.unavailable], "clai: ")
        for found in fitting:
            offer = Offer(found.skill, found.action, has_another=found is not fitting[-1])
            reply = yield from self._present(offer, state, terminal)
            if not offer.passed_over:
                return Reply("edit") if reply.order == "go" else reply
        return Reply("edit")

    def _advise(self, state: State) -> Offer | None:
        advice = self._assistant.advise(state)
        chosen = advice.chosen
        offer = Offer(chosen.skill, chosen.action) if chosen and _fit(chosen, state) else None
        if advice.candidates:
            self._open.append((advice, offer))
        return offer

    def _present(self, offer: Offer, state: State, terminal: Terminal) -> Talk[Reply]:
        """A note is shown, and leads straight on to the step after it."""
        while not offer.action.command:
            offer.show(terminal)
            if state.event == "question":
                terminal.say(offer.action.explanation.splitlines(), "  ")
            if not (steps := _steps_after(offer)):
                if offer.has_another and not (yield from terminal.has_typeahead()):
                    terminal.text += "There is more. [a]nother [n]o: "
                    word = yield from terminal.read_answer(["another", "no"])
                    offer.passed_over = word in ("a", "another")
                return Reply()
            rest = tuple(step.action for step in steps[1:])
            offer.action = replace(steps[0].action, then=rest)
        return (yield from self._suggest(offer, state, terminal))

    def _suggest(self, offer: Offer, state: State, terminal: Terminal) -> Talk[Reply]:
        command = (offer.action.command or "").strip()
        coming = State("before", command, cwd=state.cwd, system=state.system)
        coming = replace(coming, recent=tuple(self._recent))
        offer.show(terminal)
        # A warning about it is heard now, so that one question covers both.
        warning = self._advise(coming)
        held = False
        if warning and not warning.action.command:
            warning.show(terminal)
            held = warning.action.holds
        risky = held or destroys(command, state.cwd)
        if risky and not held:
            terminal.say(["This may destroy something that you cannot get back."])
        unfilled = placeholders(command)
        if unfilled:
            verdict = yield from offer.ask(terminal, "Edit it, to fill it in?")
        elif not (risky or offer.action.holds) and self._may_run_unasked(coming):
            terminal.say(["Running it, since it only reads and auto mode is on."])
            verdict = "yes"
        else:
            verdict = yield from offer.ask(terminal, "Run it?", in_full=risky)
        self._unasked = self._unasked + 1 if (verdict, offer.answer) == ("yes", "none") else 0
        if verdict not in ("yes", "edit"):
            return Reply()
        self._steps, self._awaited = _steps_after(offer), command
        # Braces that the user typed may be meant for the program.
        self._unfilled = [name for name in unfilled if name not in state.line]
        if verdict == "edit" or unfilled:
            return Reply("edit", argument=command)
        self._confirmed = command
        # A line that is run for the user has no history expansion, so one that needs it is theirs.
        if _refers_to_history(state.line) and _refers_to_history(command):
            return Reply("edit", argument=command)
        self._settle(command)
        return Reply("run", argument=command)

    def _warn(self, offer: Offer, state: State, terminal: Terminal) -> Talk[Reply]:
        offer.show(terminal)
        if not offer.action.holds:
            return Reply()
        verdict = yield from offer.ask(terminal, "Run your line anyway?")
        if verdict == "yes":
            return Reply()
        if verdict == "edit" and is_showable(state.line):
            return Reply("edit", argument=state.line)
        self._steps = []
        terminal.say(["Not run."])
        return Reply("edit")

    def _may_run_unasked(self, state: State) -> bool:
        allowed = self._assistant.auto and self._unasked < MOST_UNASKED
        return allowed and is_read_only(state.line, state)

    def _settle(self, next_line: str | None) -> None:
        choices, self._open = self._open, []
        self._outcomes += (
            Outcome(
                candidates=advice.candidates,
                chosen=advice.chosen,
                answer=offer.answer if offer else "none",
                explained=bool(offer and offer.explained),
                next_line=next_line,
            )
            for advice, offer in choices
        )


def split_question(line: str, skills: Sequence[str]) -> tuple[str | None, str]:
    """The skill and the text of `clai [SKILL] TEXT`. Quotes around the whole text are dropped."""
    text = line.removeprefix("clai").strip()
    first, *rest = text.split(maxsplit=1) or [""]
    skill = first if first in skills else None
    if skill:
        text = "".join(rest)
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" and text.count(text[0]) == 2:
        text = text[1:-1].strip()
    return skill, text


def _fit(candidate: Candidate, state: State) -> bool:
    commands = [step.command for step in _flattened(candidate.action) if step.command is not None]
    if not all(is_showable(command.strip(" ")) for command in commands):
        # A repair of a line with a tab or a line break in it has one too, by no fault of the skill.
        if is_showable(state.line):
            notices.notify(
                f"A suggestion from {candidate.skill} was dropped: it is empty, too long, or has "
                "characters that a terminal would not show."
            )
        return False
    return True


def _flattened(action: Action) -> list[Action]:
    return [replace(action, then=()), *(last for step in action.then for last in _flattened(step))]


def _steps_after(offer: Offer) -> list[Candidate]:
    return [Candidate(offer.skill, step) for step in _flattened(offer.action)[1:]]


def _refers_to_history(line: str) -> bool:
    return bool(_HISTORY_REFERENCE.search(_INERT.sub(" ", line)))
