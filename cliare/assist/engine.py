"""Hands each event to the active skills, side by side, and their answers to the orchestrator."""

from __future__ import annotations

import importlib
import os
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cliare.assist import registry
from cliare.assist.answers import MOST_ANSWERS, Advice, Answers
from cliare.assist.api import Candidate, Event, Outcome, State
from cliare.assist.hosts import OrchestratorHost, Reply, SkillHost
from cliare.assist.notices import notify
from cliare.assist.settings import Settings, load_settings, settings_file
from cliare.model.errors import CliareError
from cliare.model.redact import redact

_Stamp = tuple[int, int, int] | None


class Assistant:
    """Any thread may call it. Nothing that a skill or an orchestrator does raises here."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._file = os.fspath(settings_file())
        # Installing a package changes the folder that holds it.
        self._package_folders = [path for path in sys.path if path.endswith("-packages")]
        self._seen_file: list[_Stamp] | None = None
        self._seen_packages: list[_Stamp] | None = None
        self._settings = Settings()
        self._installed: dict[str, str] = {}
        self._skills: dict[str, SkillHost] = {}
        self._orchestrator = OrchestratorHost(self._settings.orchestrator, {})
        self._prepared = False

    @property
    def auto(self) -> bool:
        self._refresh()
        return self._settings.auto

    @property
    def skill_names(self) -> tuple[str, ...]:
        """The active ones."""
        self._refresh()
        return tuple(self._skills)

    def wants(self, event: Event) -> bool:
        self._refresh()
        return any(event in host.events for host in self._skills.values())

    def prepare(self) -> None:
        """Loads everything, and waits for that no longer than for a question."""
        self._refresh()
        self._prepared = True
        until = time.monotonic() + self._settings.deadlines["question"]
        choosing = self._orchestrator.prepare()
        for job in [host.prepare() for host in self._skills.values()]:
            job.wait(until)
        choosing.wait(until)

    def ask(self, state: State, skill: str | None = None, deadline: float | None = None) -> Answers:
        """The user is waiting for an answer, so any event gets the deadline of a question."""
        self._refresh()
        active = self._skills
        if skill is None:
            hosts = [host for host in active.values() if host.takes(state)]
        elif skill in active:
            hosts, state = [active[skill]], replace(state, addressed=True)
        else:
            return Answers(unavailable=(self._why_absent(skill),))
        seconds = self._settings.deadlines["question"] if deadline is None else deadline
        candidates: list[Candidate] = []
        unavailable = []
        for name, reply in _gather(hosts, state, seconds).items():
            if reply is None:
                unavailable.append(f"The skill {name} did not answer within {seconds:g} s.")
            elif reply.unavailable:
                unavailable.append(reply.unavailable)
            else:
                candidates += (Candidate(name, action) for action in reply.actions)
        return Answers(_best(candidates), tuple(dict.fromkeys(unavailable)))

    def advise(self, state: State, deadline: float | None = None) -> Advice:
        self._refresh()
        deadlines = self._settings.deadlines
        seconds = deadlines[_deadline_name(state)] if deadline is None else deadline
        hosts = [host for host in self._skills.values() if host.takes(state)]
        candidates = tuple(
            Candidate(name, reply.actions[0])
            for name, reply in _gather(hosts, state, seconds).items()
            if reply and reply.actions
        )
        if not candidates:
            return Advice()
        patience = max(seconds, deadlines["failure"])
        return Advice(candidates, self._orchestrator.choose(candidates, patience))

    def feedback(self, outcome: Outcome) -> None:
        if not outcome.candidates:
            return
        self._refresh()
        line = outcome.next_line
        shown = None if line is None or _is_private(line) else redact(line)[0]
        seconds = self._settings.deadlines["failure"]
        self._orchestrator.feedback(replace(outcome, next_line=shown), seconds)

    def close(self) -> None:
        with self._lock:
            for host in self._skills.values():
                host.worker.close()
            self._skills = {}
            self._orchestrator.worker.close()

    def _why_absent(self, skill: str) -> str:
        if skill in self._installed:
            return f"The skill {skill} is not active. Run: cliare assist activate {skill}"
        return f"There is no skill {skill!r}. There are: {', '.join(self._installed)}."

    def _refresh(self) -> None:
        file, packages = _stamps([self._file]), _stamps(self._package_folders)
        with self._lock:
            if (file, packages) == (self._seen_file, self._seen_packages):
                return
            if packages != self._seen_packages:
                importlib.invalidate_caches()
                self._installed = registry.skills()
            if file != self._seen_file:
                self._settings = self._read_settings()
            self._seen_file, self._seen_packages = file, packages
            self._apply(self._settings)

    def _read_settings(self) -> Settings:
        try:
            return load_settings()
        except CliareError as error:
            notify(f"{error} Until then it is ignored, and auto mode is off.")
            return replace(self._settings, auto=False)

    def _started(self, name: str, place: str) -> SkillHost:
        host = SkillHost(name, place)
        if self._prepared:
            host.prepare()
        return host

    def _apply(self, settings: Settings) -> None:
        earlier, skills = dict(self._skills), {}
        for name, place in self._installed.items():
            if settings.is_active(name):
                skills[name] = earlier.pop(name) if name in earlier else self._started(name, place)
        self._skills = skills
        for host in earlier.values():
            host.worker.close()
        wanted = settings.orchestrator, settings.options.get(settings.orchestrator, {})
        if wanted != (self._orchestrator.name, self._orchestrator.options):
            self._orchestrator.worker.close()
            self._orchestrator = OrchestratorHost(*wanted)


def _gather(hosts: Sequence[SkillHost], state: State, seconds: float) -> dict[str, Reply | None]:
    """None stands for a skill that was late."""
    if _is_private(state.line):
        return {}
    if any(_is_private(ran.line) for ran in state.recent):
        state = replace(state, recent=tuple(r for r in state.recent if not _is_private(r.line)))
    until = time.monotonic() + seconds
    # A skill that has already been busy for the whole deadline is not waited for again.
    jobs = {h.name: None if h.worker.busy_for(seconds) else h.sense(state, until) for h in hosts}
    return {
        name: (job.result or Reply()) if job and job.wait(until) else None
        for name, job in jobs.items()
    }


def _is_private(line: str) -> bool:
    return line.startswith(" ")


def _deadline_name(state: State) -> str:
    if state.event == "question":
        return "question"
    return "failure" if state.event == "after" and state.exit_status else "command"


def _best(candidates: Iterable[Candidate]) -> tuple[Candidate, ...]:
    distinct: dict[object, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.action.confidence):
        action = candidate.action
        steps = tuple(step.command or step.description for step in (action, *action.then))
        distinct.setdefault(steps, candidate)
    return tuple(distinct.values())[:MOST_ANSWERS]


def _stamps(paths: Iterable[str]) -> list[_Stamp]:
    stamps: list[_Stamp] = []
    for path in paths:
        try:
            found = os.stat(path)
        except OSError:
            stamps.append(None)
        else:
            stamps.append((found.st_ino, found.st_ctime_ns, found.st_size))
    return stamps
