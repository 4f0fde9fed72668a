"""What a skill or an orchestrator is written against. Import it from `cliare.assist`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, Literal

from cliare.model.errors import CliareError

Event = Literal["before", "after", "question"]
Answer = Literal["yes", "no", "none"]


class UnavailableError(CliareError):
    """A skill lacks an index, a model or a tool. The message is one line on how to get it."""

    exit_code = 3


@dataclass(frozen=True)
class Ran:
    """An earlier command of the same shell."""

    line: str
    exit_status: int | None = None


@dataclass(frozen=True)
class State:
    """One event: a line about to run, a line that has run, or a question."""

    event: Event
    line: str
    _: KW_ONLY
    cwd: str = "."
    #: Only after a command.
    exit_status: int | None = None
    #: What the command printed, when that is known. It is never run again to find out.
    output: str | None = None
    #: Oldest first, without `line`.
    recent: tuple[Ran, ...] = ()
    #: `os`, `shell`, and those of PATH, MANPATH and KUBECONFIG that the user's shell has set.
    system: Mapping[str, str] = field(default_factory=dict)
    #: The user named this skill, so it should answer even where it would keep quiet.
    addressed: bool = False


@dataclass(frozen=True, kw_only=True)
class Action:
    """A line to run or, without `command`, a note. Before a command, it replaces the typed line."""

    description: str
    #: The chance, from 0 to 1, that this is what the user wants.
    confidence: float
    command: str | None = None
    #: Shown when the user answers e.
    explanation: str = ""
    #: Only a yes runs its command, even in auto mode; for a note before a command, the typed line.
    holds: bool = False
    #: Offered one by one after this one, for as long as each is accepted and succeeds.
    then: tuple[Action, ...] = ()

    def __post_init__(self) -> None:
        if not 0 <= self.confidence <= 1:
            raise ValueError(f"A confidence is from 0 to 1, not {self.confidence!r}.")


class Skill(ABC):
    """Made once, without arguments, and called on one thread at a time."""

    description: ClassVar[str] = ""
    events: ClassVar[tuple[Event, ...]] = ("before", "after", "question")
    #: Spares the prompt a wait for this skill after a command that succeeded.
    failures_only: ClassVar[bool] = False

    def prepare(self) -> None:  # noqa: B027
        """Loads whatever is slow. The daemon calls it when it starts, with no deadline."""

    @abstractmethod
    def sense(self, state: State) -> Sequence[Action]:
        """Alternatives, best first; none to do nothing. It must change none of the user's files."""


@dataclass(frozen=True)
class Candidate:
    """An action, and the name of the skill that proposed it."""

    skill: str
    action: Action


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What became of one choice."""

    candidates: tuple[Candidate, ...]
    #: None if the orchestrator kept quiet.
    chosen: Candidate | None
    #: `none` when nothing was asked: for a note, in auto mode, or when nothing was chosen.
    answer: Answer = "none"
    #: The user asked for the explanation before answering.
    explained: bool = False
    #: The next line that the user ran, which after a yes is the suggestion as they edited it.
    next_line: str | None = None


class Orchestrator(ABC):
    """Picks at most one of the skills' best actions."""

    description: ClassVar[str] = ""

    def __init__(self, options: Mapping[str, Any] | None = None) -> None:
        """Raises ValueError, with a line for the user, for an option that it cannot take."""
        self.options = dict(options or {})

    @abstractmethod
    def choose(self, candidates: Sequence[Candidate]) -> Candidate | None:
        """`candidates` is never empty, and has one action for each skill that answered."""

    def feedback(self, outcome: Outcome) -> None:  # noqa: B027
        """Called once for each `choose`, when the user's next line is known."""

    def save(self) -> Mapping[str, Any] | None:
        """What was learnt, as JSON values, or None. It is stored, so it must hold no typed text."""
        return None

    def restore(self, saved: Mapping[str, Any]) -> None:  # noqa: B027
        """Takes what `save` gave. If it raises, the stored state is set aside as damaged."""
