"""Answers a request with the nearest of the indexed examples, adapted to it."""

from __future__ import annotations

from cliare.assist.api import Action, Skill, State, UnavailableError
from cliare.assist.composing.composer import actions_for
from cliare.assist.knowledge import examples, tldr

NO_INDEX = (
    "There are no examples to answer from. "
    "Run: cliare assist index tldr, or cliare assist index examples PATH"
)


class Examples(Skill):
    description = "Turns a request into a command, from the nearest imported example."
    events = ("after", "question")
    failures_only = True

    def prepare(self) -> None:
        self.sense(State("question", "list the files"))

    def sense(self, state: State) -> list[Action]:
        if examples.INDEX.exists() or tldr.INDEX.exists():
            return actions_for(state, ["tldr", "own"])
        if state.addressed:
            raise UnavailableError(NO_INDEX)
        return []
