"""Turns a request into a command of any learned tool."""

from __future__ import annotations

from cliare.assist.api import Action, Skill, State, UnavailableError
from cliare.assist.composing.composer import actions_for
from cliare.library import store as library


class Nlc2cmd(Skill):
    description = "Turns a request into a command of a tool that you have learned."
    events = ("after", "question")
    failures_only = True

    def prepare(self) -> None:
        self.sense(State("question", "list the files"))

    def sense(self, state: State) -> list[Action]:
        if library.names():
            return actions_for(state, ["shape"])
        if state.addressed:
            raise UnavailableError("No tool has a shape yet. Run: cliare assist learn TOOL")
        return []
