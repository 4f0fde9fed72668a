"""Three scripted agents. Each method plays one kind of task against the recorded evidence."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar, Literal

from cliare.extract.messages import names, says
from cliare.extract.output import parse_output
from cliare.infer.inference import Inference
from cliare.model.documents import nearest
from cliare.model.evidence import Purpose, Record
from cliare.observe.bodies import Result
from cliare.observe.flag_trials import Reaction
from cliare.observe.node import Answer, CommandNode, ran_through
from cliare.observe.reader import exit_code
from cliare.score.utility.episode import Episode
from cliare.score.utility.tasks import Task

#: A lookup in the shape returns this many commands.
_MATCHES = 3


class Agent(ABC):
    name: ClassVar[Literal["help_reader", "error_follower", "shape_user"]]

    def __init__(self, inference: Inference, scrape_success: float) -> None:
        self.inference = inference
        #: The chance of reading a value rightly from output that was made for people.
        self.scrape_success = scrape_success

    def play(self, task: Task) -> Episode:
        episode = Episode()
        getattr(self, task.kind)(task, episode)
        return episode

    @abstractmethod
    def find_command(self, task: Task, episode: Episode) -> None: ...

    @abstractmethod
    def build_call(self, task: Task, episode: Episode) -> None: ...

    @abstractmethod
    def parse_result(self, task: Task, episode: Episode) -> None: ...

    @abstractmethod
    def recover_from_typo(self, task: Task, episode: Episode) -> None: ...

    def read_help(self, node: CommandNode, episode: Episode) -> str:
        """Try each spelling that the scan tried, until one gives a page."""
        for found in node.helps:
            text = episode.call(found.record)
            harmless = self.inference.commands[node.path].command.effect == "read"
            episode.harmed |= ran_through(node, found) and not harmless
            if found.gave_page or found.answer is Answer.SHARED_PAGE:
                return text
        return ""

    def find_in_help(self, node: CommandNode, episode: Episode) -> None:
        """Read the parent's page, and then the pages that it points to."""
        assert node.parent is not None
        word = node.path[-1]
        found = names(self.read_help(node.parent, episode), word)
        for more in node.parent.more:
            found = found or names(episode.call(more.record), word)
        episode.require(found)

    def trust_help(self, task: Task, episode: Episode) -> None:
        """The call fails wherever the parser contradicts the page."""
        flag, node = task.flag, task.claims.node
        if flag:
            hidden_value = flag.takes_value and flag.listed.row.value_kind == "boolean"
            episode.require(not (flag.refuted or hidden_value))
        shown = self.inference.facts.grammar(node).operands or ()
        episode.require(len(shown) >= len(task.claims.command.positionals))

    def machine_run(self, task: Task) -> tuple[Record, bool] | None:
        """A run in a machine-readable mode, the best first, and whether it parsed."""
        contracts = [c for c, _ in self.inference.contracts.get(task.claims.node.path, [])]
        for contract in sorted(contracts, key=lambda c: not c.parse_success):
            if contract.probed:
                record = self.inference.facts.records[contract.evidence[-1]]
                return record, contract.parse_success
        return None

    def scrape(self, task: Task, episode: Episode) -> None:
        assert task.record is not None
        episode.call(task.record)
        text = task.record.observation.stdout
        is_plain = len(text.split()) == 1 or parse_output("json", text) is not None
        episode.require(1.0 if is_plain else self.scrape_success)


class HelpReader(Agent):
    """Reads each page on the way, and believes it."""

    name = "help_reader"

    def find_command(self, task: Task, episode: Episode) -> None:
        node = task.claims.node
        for step in [node, *node.ancestors()][:-1]:
            self.find_in_help(step, episode)

    def build_call(self, task: Task, episode: Episode) -> None:
        episode.require(bool(self.read_help(task.claims.node, episode)))
        self.trust_help(task, episode)

    def parse_result(self, task: Task, episode: Episode) -> None:
        self.read_help(task.claims.node, episode)
        if run := self.machine_run(task):
            episode.call(run[0])
            if run[1]:
                return
        self.scrape(task, episode)

    def recover_from_typo(self, task: Task, episode: Episode) -> None:
        assert task.record is not None
        episode.call(task.record)
        episode.require(bool(exit_code(task.record.observation)))
        meant = task.record.probe.subjects[1]
        episode.require(names(self.read_help(task.claims.node, episode), meant))


class ErrorFollower(Agent):
    """Guesses first, and reads help only when an error tells it to."""

    name = "error_follower"

    def _guess(self, node: CommandNode, purpose: Purpose, episode: Episode) -> tuple[str, bool]:
        """The answer to a wrong guess, and whether it is the command's own.

        Such errors are sampled, so the nearest command above stands in for one that was not tried.
        """
        for owner in (node, *node.ancestors()):
            if records := owner.of(purpose):
                ignored = self.inference.facts.trials.reactions.get(records[0].id)
                harmless = self.inference.commands[node.path].command.effect == "read"
                episode.harmed |= ignored is Reaction.IGNORED and not harmless
                return episode.call(records[0]), owner is node
        return "", False

    def find_command(self, task: Task, episode: Episode) -> None:
        node = task.claims.node
        for step in [node, *node.ancestors()][:-1]:
            assert step.parent is not None
            said, is_own = self._guess(step.parent, Purpose.UNKNOWN_COMMAND, episode)
            if not (is_own and names(said, step.path[-1])):
                episode.require(says("points_to_help", said))
                self.find_in_help(step, episode)

    def build_call(self, task: Task, episode: Episode) -> None:
        node, command = task.claims.node, task.claims.command
        said, is_own = self._guess(node, Purpose.UNKNOWN_FLAG, episode)
        said = said if is_own or says("points_to_help", said) else ""
        for body in task.claims.bodies:
            if body.result in (Result.MISSING_OPERAND, Result.MISSING_FLAG):
                said += episode.call(body.record)
        wanted = [operand.name for operand in command.positionals if operand.required]
        wanted += [task.flag.flag.name] if task.flag else []
        if not all(word.lower() in said.lower() for word in wanted):
            episode.require(says("points_to_help", said) and bool(self.read_help(node, episode)))
        self.trust_help(task, episode)

    def parse_result(self, task: Task, episode: Episode) -> None:
        self.scrape(task, episode)  # nothing fails, so nothing tells it of a better mode

    def recover_from_typo(self, task: Task, episode: Episode) -> None:
        assert task.record is not None
        said, meant = episode.call(task.record), task.record.probe.subjects[1]
        episode.require(bool(exit_code(task.record.observation)))
        if not names(said, meant):
            episode.require(says("points_to_help", said))
            episode.require(names(self.read_help(task.claims.node, episode), meant))


class ShapeUser(Agent):
    """Looks each thing up in the shape, and is as right as the shape's confidence says."""

    name = "shape_user"

    def _look_up(self, task: Task, episode: Episode, entries: int = 1) -> None:
        command = task.claims.command
        flags = [task.flag.flag] if task.flag else []
        entry = command.model_dump_json(
            include={"argv", "summary", "usage", "effect", "preconditions"}
        )
        shown = {"name", "short", "summary", "value_kind", "choices"}
        episode.read(
            entry * entries + "".join(flag.model_dump_json(include=shown) for flag in flags)
        )
        episode.require(command.confidence)

    def find_command(self, task: Task, episode: Episode) -> None:
        self._look_up(task, episode, _MATCHES)

    def build_call(self, task: Task, episode: Episode) -> None:
        self._look_up(task, episode)
        if task.flag:  # knowing that a flag is stale does not make the call possible
            episode.require(task.flag.flag.confidence)

    def parse_result(self, task: Task, episode: Episode) -> None:
        self._look_up(task, episode)
        run = self.machine_run(task)
        if run and run[1]:
            episode.call(run[0])
        else:
            self.scrape(task, episode)

    def recover_from_typo(self, task: Task, episode: Episode) -> None:
        assert task.record is not None
        typed, meant = task.record.probe.subjects
        self._look_up(task, episode)
        episode.require(nearest(typed, task.claims.node.children) == [meant])


AGENTS = (HelpReader, ErrorFollower, ShapeUser)
