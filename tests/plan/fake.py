"""An in-process target with a configurable parser, and a scan that starts no process."""

from collections import deque
from dataclasses import dataclass, field
from functools import cache

from cliare.infer.inference import infer
from cliare.model.evidence import PlanSettings, Record, Run
from cliare.model.observation import Containment, Exited, Observation
from cliare.model.score_model import load_model
from cliare.model.shape import BELIEVED
from cliare.model.target import Target
from cliare.plan.planner import Planner
from cliare.score.judge import judge

model = cache(load_model)


def ok(text=""):
    return Observation(Exited(0), stdout=text)


def error(text, code=2):
    return Observation(Exited(code), stderr=text + "\n")


class Scan:
    """Runs the planner to its end against `answer`, a function from arguments to an observation."""

    def __init__(self, answer, name="kiln", containment=Containment.FULL, externals=(), **plan):
        path = f"/opt/bin/{name}"
        target = Target(name, (name,), (path,), path, "0" * 64, 1)
        planner = Planner(Run(target, PlanSettings(**plan), containment, externals))
        self.probes = []
        waiting = deque(planner.admit())
        while waiting:
            probe = waiting.popleft()
            self.probes.append(probe)
            planner.commit(Record(f"p{len(self.probes)}", probe, answer(probe.invocation.args)))
            waiting.extend(planner.admit())
        self.stop_reason = planner.stop_reason
        self.inference = infer(planner.knowledge.final_facts(), model())
        self.shape = self.inference.shape

    @property
    def sent(self):
        return [probe.invocation.args for probe in self.probes]

    @property
    def commands(self):
        return {" ".join(c.path): c for c in self.shape.commands if c.confidence >= BELIEVED}

    def flags(self, command=""):
        path = tuple(command.split())
        own = (flag for flag in self.shape.flags if flag.command_path == path)
        return {flag.name: flag for flag in own if flag.confidence >= BELIEVED}

    def judge(self):
        return judge(self.inference, model(), self.stop_reason)[0]


def scan_page(text, **settings):
    """Scan a program that prints the same text whatever it is asked."""
    return Scan(lambda args: ok(text), **settings)


@dataclass
class Command:
    summary: str
    children: dict = field(default_factory=dict)
    #: What the parser accepts: None for no value, str for any, or a tuple of choices.
    flags: dict = field(default_factory=dict)
    #: The option rows of the page, where they differ from what the parser accepts.
    rows: list | None = None
    operands: tuple = ()
    epilogue: str = ""
    help_flags: tuple = ("-h", "--help")
    #: Unknown flags are skipped.
    lenient: bool = False
    #: Answers from the parsed flags.
    body: object = lambda given: ok("done\n")


@dataclass
class Cli:
    """Parses from left to right, and notes in `ran` each call that reaches a body."""

    root: Command
    name: str = "kiln"
    #: `--flag=value` is understood.
    joins: bool = True
    #: Everything after the first operand is an operand.
    stops_at_operand: bool = False
    #: It refuses an operand that usage has no place for.
    counts_operands: bool = False
    ran: list = field(default_factory=list)

    def scan(self, **settings):
        return Scan(self, self.name, **settings)

    def calls_of(self, command):
        return [args for path, args in self.ran if path == command]

    def __call__(self, args):
        command, path, words = self.root, [], deque(args)
        while words and words[0] in command.children:
            path.append(words.popleft())
            command = command.children[path[-1]]
        given, operands = {}, []
        while words:
            word = words.popleft()
            if not word.startswith("-") or (operands and self.stops_at_operand):
                if command.children and not command.operands:
                    return error(f"error: unknown command '{word}'")
                operands.append(word)
            elif word in command.help_flags:
                return ok(self.page(path, command))
            elif complaint := self._take_flag(command, word, words, given):
                return error(f"error: {complaint}")
        if command.children and not operands:
            return error("error: missing command")
        if len(operands) < len(command.operands):
            return error(f"error: missing argument '{command.operands[len(operands)]}'")
        if self.counts_operands and len(operands) > len(command.operands):
            return error(f"error: unexpected argument '{operands[len(command.operands)]}'")
        self.ran.append((" ".join(path), args))
        return command.body(given)

    def _take_flag(self, command, word, words, given):
        name, joined, value = word.partition("=") if self.joins else (word, "", "")
        if name not in command.flags:
            return None if command.lenient else f"unknown option '{name}'"
        kind = command.flags[name]
        if kind is None and joined:
            return f"option '{name}' does not take a value"
        if kind is not None and not joined:
            if not words:
                return f"option '{name}' requires a value"
            value = words.popleft()
        if isinstance(kind, tuple) and value not in kind:
            return f"invalid value '{value}' for '{name}' (choose from {', '.join(kind)})"
        given[name] = value
        return None

    def page(self, path, command):
        tail = ["<command>"] if command.children else [f"<{name}>" for name in command.operands]
        lines = [" ".join(["Usage:", self.name, *path, "[options]", *tail]), "", command.summary]
        if command.children:
            lines += ["", "Commands:"]
            lines += [f"  {word:<14}  {child.summary}" for word, child in command.children.items()]
        rows = command.rows or [_row(name, kind) for name, kind in command.flags.items()]
        lines += ["", "Options:", *(f"  {row}" for row in rows)]
        if command.help_flags:
            lines.append(f"  {', '.join(command.help_flags):<24}  Show this help")
        return "\n".join([*lines, "", command.epilogue])


def _row(name, kind):
    value = "" if kind is None else " <value>" if kind is str else f" <{'|'.join(kind)}>"
    return f"{name + value:<24}  The {name.lstrip('-')} of a firing"
