"""One skill or orchestrator on its own thread, with whatever it returns checked."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cliare.assist import registry, store
from cliare.assist.api import (
    Action,
    Candidate,
    Event,
    Orchestrator,
    Outcome,
    Skill,
    State,
    UnavailableError,
)
from cliare.assist.worker import BadReturnError, Job, Worker, load_failure, one_line
from cliare.model.errors import CliareError, InputError

_EVENTS: frozenset[Event] = frozenset(("before", "after", "question"))


@dataclass(frozen=True)
class Reply:
    actions: tuple[Action, ...] = ()
    unavailable: str | None = None


class SkillHost:
    def __init__(self, name: str, place: str) -> None:
        self.name = name
        #: All of them until the skill has loaded, and none if it cannot.
        self.events = _EVENTS
        self.worker = Worker(f"The skill {name}")
        self._place = place
        self._skill: Skill | None = None
        self._failure: str | None = None
        self._failures_only = False

    def takes(self, state: State) -> bool:
        return state.event in self.events and not (
            self._failures_only and state.event == "after" and state.exit_status == 0
        )

    def prepare(self) -> Job[None]:
        return self.worker.submit(self._prepare)

    def sense(self, state: State, expires: float) -> Job[Reply]:
        return self.worker.submit(lambda: self._sense(state), expires)

    def _loaded(self) -> Skill | None:
        if self._skill is None and self._failure is None:
            try:
                skill: Skill = registry.load(self._place, Skill)()
                if not _EVENTS.issuperset(skill.events):
                    raise TypeError("events must be a tuple of before, after and question")
                self._failures_only = bool(skill.failures_only)
                self.events, self._skill = frozenset(skill.events), skill
            except BaseException as error:
                self.events = frozenset()
                self._failure = f"cannot be loaded ({load_failure(error)}), and is skipped."
                self.worker.note(self._failure)
        return self._skill

    def _prepare(self) -> None:
        if (skill := self._loaded()) is not None:
            try:
                skill.prepare()
            except UnavailableError:
                return  # The user hears of it when they ask.

    def _sense(self, state: State) -> Reply:
        skill = self._loaded()
        if skill is None or not self.takes(state):
            if not state.addressed:
                return Reply()
            return Reply(unavailable=f"{self.worker.title} {self._failure or _deaf_to(state)}")
        try:
            actions = skill.sense(state)
        except (UnavailableError, InputError) as error:
            return Reply(unavailable=one_line(error))
        listed = isinstance(actions, Sequence) and not isinstance(actions, str)
        if not listed or not all(map(_well_formed, actions)):
            raise BadReturnError("returned something other than a list of well-formed actions")
        return Reply(tuple(actions))


def _deaf_to(state: State) -> str:
    return "takes no questions." if state.event == "question" else "does not watch this event."


def _well_formed(action: Any) -> bool:
    if not isinstance(action, Action):
        return False
    command: object = action.command
    runnable = isinstance(command, str) and command.strip() != "" and "\0" not in command
    return (
        (command is None or runnable)
        and isinstance(action.description, str)
        and isinstance(action.explanation, str)
        and isinstance(action.confidence, int | float)
        and isinstance(action.then, tuple | list)
        and all(map(_well_formed, action.then))
    )


class OrchestratorHost:
    def __init__(self, name: str, options: Mapping[str, Any]) -> None:
        self.worker = Worker(f"The orchestrator {name}")
        self.name, self.options = name, options
        self._state_name = f"orchestrator-{name}"
        self._orchestrator: Orchestrator | None = None

    def prepare(self) -> Job[Orchestrator]:
        return self.worker.submit(self._loaded)

    def choose(self, candidates: tuple[Candidate, ...], seconds: float) -> Candidate | None:
        if self.worker.busy_for(seconds):
            return None
        expires = time.monotonic() + seconds
        job = self.worker.submit(lambda: self._choose(candidates), expires)
        if job.wait(expires):
            return job.result
        self.worker.note(f"did not choose within {seconds:g} s.")
        return None

    def feedback(self, outcome: Outcome, seconds: float) -> None:
        if not self.worker.busy_for(seconds):
            self.worker.submit(lambda: self._feedback(outcome)).wait(time.monotonic() + seconds)

    def _loaded(self) -> Orchestrator:
        if self._orchestrator is None:
            try:
                self._orchestrator = self._restored()
            except BaseException as error:
                default = registry.DEFAULT_ORCHESTRATOR
                self.worker.note(
                    f"cannot be loaded ({load_failure(error)}), so {default} is used as it comes."
                )
                self._orchestrator = registry.load(registry.ORCHESTRATORS[default], Orchestrator)()
        assert self._orchestrator is not None
        return self._orchestrator

    def _restored(self) -> Orchestrator:
        place = registry.ORCHESTRATORS.get(self.name) or registry.orchestrators().get(self.name)
        if place is None:
            raise LookupError("it is not installed")
        kind: type[Orchestrator] = registry.load(place, Orchestrator)
        orchestrator = kind(self.options)
        # A restore that failed may have got half way.
        restored = store.restore(self._state_name, orchestrator.restore)
        return orchestrator if restored else kind(self.options)

    def _choose(self, candidates: tuple[Candidate, ...]) -> Candidate | None:
        chosen = self._loaded().choose(candidates)
        if chosen is None:
            return None
        if chosen not in candidates:
            raise BadReturnError("chose something that was not a candidate")
        return candidates[candidates.index(chosen)]

    def _feedback(self, outcome: Outcome) -> None:
        orchestrator = self._loaded()
        orchestrator.feedback(outcome)
        if (state := orchestrator.save()) is None:
            return
        if not isinstance(state, Mapping):
            raise BadReturnError("gave a state that is not a mapping")
        try:
            store.save(self._state_name, state)
        except (CliareError, OSError) as error:
            self.worker.note(f"cannot keep what it learns. {one_line(error)}")
