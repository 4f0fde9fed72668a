"""Plans the probes that run in a throwaway world, and builds that world with the tool itself."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from cliare.effects.summary import read_summary
from cliare.effects.words import name_words, word_list
from cliare.model.data import probe_data
from cliare.model.evidence import CommandPath, Probe, Purpose, Record
from cliare.model.observation import MOST_CHANGES, Exited
from cliare.model.world import PROJECT, Step, World
from cliare.observe.bodies import Result, bodies, crashed
from cliare.observe.exercises import failed_control, usual
from cliare.observe.facts import Facts
from cliare.observe.flag_trials import Outcome
from cliare.observe.knowledge import Knowledge
from cliare.observe.listed_flags import RowKey
from cliare.observe.node import CommandNode, Existence
from cliare.observe.offers import shared_rows
from cliare.plan.operands import made_in, things_in
from cliare.plan.queue import Queue
from cliare.plan.scripts import Director, Script
from cliare.plan.search import Search, Tried
from cliare.plan.surroundings import ask_missing
from cliare.plan.variations import Rank, Variations, ask_again, ask_modes

#: The most probes in a world: this many for each command, and one for each flag.
PROBES_PER_COMMAND = 8
#: A thing may need another that needs a third, as a tag needs a commit of an added file.
ROUNDS = 3
_MOST_MAKERS, _MOST_STEPS, _MOST_VARIABLES, _MOST_OBSCURE = 3, 24, 8, 6
_WORDS: dict[str, list[str]] = probe_data("world")["commands"]
_CREDENTIAL = re.compile(r"\b[A-Z][A-Z0-9_]*_(?:TOKEN|PASSWORD|PASSPHRASE|SECRET|API_KEY)\b")


class WorldPlan:
    """Each public method is a phase, which begins when the probes before it are all committed."""

    def __init__(
        self, knowledge: Knowledge, queue: Queue, wanted: Callable[[CommandPath], bool]
    ) -> None:
        self._knowledge, self._wanted = knowledge, wanted
        self._director = Director(queue, self._may_send)
        self._sent = 0
        self._spent: Counter[str] = Counter()
        self._maker: CommandPath | None = None
        self._witness: Search | None = None
        self._allowance: float = math.inf
        self._in_vain: Counter[str] = Counter()
        #: The worlds so far: the samples alone, the new project, and the project as it fills.
        self._worlds = [World()]
        self._filled: list[tuple[int, CommandPath, Tried]] = []
        self._unfilled: list[CommandNode] | None = None
        #: By group, the names that its commands have listed or created.
        self._things: defaultdict[CommandPath, list[str]] = defaultdict(list)

    @property
    def facts(self) -> Facts:
        return self._knowledge.facts

    @property
    def project(self) -> World | None:
        """The world in which the tool has made its project, if it can."""
        return self._worlds[-1] if self._worlds[-1].steps else None

    def deliver(self, record: Record) -> None:
        self._director.deliver(record)

    def give_operands(self, readers: list[CommandNode]) -> None:
        """In any contained scan, a reading command that asks for operands is given some."""
        wanting = [node for node in readers if self._wants_operands(node)]
        for node in readers if wanting else ():
            self._note_listing(node, (body.record for body in bodies(self.facts, node)))
        if wanting:
            self._director.start(self._after_control(lambda: map(self._read, wanting)))

    def make_project(self) -> None:
        self._director.abandon()
        self._set_allowance()
        self._worlds = [World(variables=self._credentials())]
        self._director.start(self._after_control(lambda: iter([self._make_project()])))

    def fill(self) -> None:
        """One round of the commands that create things. It first adopts the last round's."""
        self._adopt_filled()
        nodes = self._unfilled
        if nodes is None:
            nodes = [node for node in self._commands() if _fill_order(self.facts, node) is not None]
            nodes = nodes or list(filter(self._is_obscure, self._commands()))[:_MOST_OBSCURE]
        self._unfilled = []
        for node in nodes[: 2 * _MOST_STEPS]:
            self._director.start(self._fill(node))

    def list_things(self) -> None:
        self._adopt_filled()
        self._set_allowance()
        for node in filter(_is_a_lister, self._commands()):
            self._director.start(self._list(node))

    def exercise(self) -> None:
        shared, settled = shared_rows(self.facts), set[RowKey]()
        for node in self._commands():
            self._director.start(self._exercise(node, shared, settled))

    def _may_send(self) -> bool:
        self._sent += 1
        return self._sent <= self._allowance

    def _set_allowance(self) -> None:
        nodes, shared, trials = self._commands(), shared_rows(self.facts), self.facts.trials
        flags = {
            flag.key if flag.key in shared else (node.path, name)
            for node in nodes
            for name, flag in self.facts.grammar(node).flags.items()
            if flag.advertised
            and not any(t.outcome is Outcome.REJECTED for t in trials.of(node.path, name))
        }
        self._allowance = PROBES_PER_COMMAND * len(nodes) + len(flags)

    def _commands(self) -> list[CommandNode]:
        facts = self.facts
        if failed_control(facts):
            return []
        return [
            node
            for node in facts.commands()
            if node.helps
            and self._wanted(node.path)
            and not node.is_only_a_prefix
            and (node.advertised or facts.existence(node)[0] is Existence.ACCEPTED)
        ]

    def _search(self, node: CommandNode) -> Search:
        search = Search(self.facts, node, usual(self.facts), self._in_vain)
        groups = (node.path[:depth] for depth in reversed(range(len(node.path) + 1)))
        search.things = list(
            dict.fromkeys(name for g in groups for name in self._things.get(g, ()))
        )
        search.rank = Rank.SMALLEST
        return search

    def _after_control(self, scripts: Callable[[], Iterator[Script[None]]]) -> Script[None]:
        page = self.facts.root.help
        if page is None:
            return
        invocation = replace(page.record.probe.invocation, world=World())
        yield 0, [Probe(Purpose.WORLD_CONTROL, (), invocation)]
        for script in () if failed_control(self.facts) else scripts():
            self._director.start(script)

    def _wants_operands(self, node: CommandNode) -> bool:
        runs = bodies(self.facts, node)
        if any(body.result in (Result.RAN, Result.BLOCKED) for body in runs):
            return False
        demanded = any(body.result is Result.MISSING_OPERAND for body in runs)
        return bool(runs) and (demanded or self.facts.grammar(node).needs_arguments)

    def _read(self, node: CommandNode) -> Script[None]:
        """Only the operands that it needs: an optional one may turn a reader into a writer."""
        search = self._search(node)
        outline = search.outlines[0]
        if outline.rows or any(place.hands_over for place in outline.places):
            return
        if not outline.places and not search.drafter.bare(World()).options:
            outline = replace(outline, places=(search.drafter.any_operand,))
        count = outline.counts.start or int(not search.drafter.bare(World()).options)
        first = yield from search.with_operands(
            search.drafter.bare(World()), outline, count, tries=3
        )
        if first.run.succeeded and not first.run.deeds.changes:
            yield from ask_again(search, first)
            yield from ask_modes(search, first.draft)
            yield from ask_missing(search, first.draft)

    def _credentials(self) -> tuple[str, ...]:
        """The variables that its first pages and its errors name for a token or a password."""
        root = self.facts.root
        texts = [found.text for found in root.pages]
        texts += (
            r.observation.stderr for n in self.facts.nodes.values() for r in n.of(Purpose.BARE)
        )
        texts += (flag.row.env or "" for flag in self.facts.grammar(root).flags.values())
        names = Counter(name for text in texts for name in _CREDENTIAL.findall(text))
        return tuple(sorted(name for name, _ in names.most_common(_MOST_VARIABLES)))

    def _make_project(self) -> Script[None]:
        orders = {node: _maker_order(node) for node in self._commands()}
        makers = [node for node, order in orders.items() if order is not None]
        for node in sorted(makers, key=lambda node: orders[node] or ())[:_MOST_MAKERS]:
            search = self._search(node)
            search.drafter.preferred = PROJECT
            made = yield from search.smallest(self._worlds[0], must_act=True)
            if _builds(made):
                paths = [change.path for change in made.run.deeds.changes]
                inside = bool(paths) and all(p.startswith(f"<CWD>/{PROJECT}/") for p in paths)
                step = Step(made.draft.args, unpacks=PROJECT if inside else None)
                self._worlds.append(made.draft.world.after(step))
                self._things[()] += [PROJECT] if inside else []
                self._maker = node.path
                yield from self._find_witness()
                return

    def _find_witness(self) -> Script[None]:
        """Looks for a reader that needs the project, and so will notice if a step breaks it."""
        needy = (
            node
            for node in self._commands()
            for body in bodies(self.facts, node)[:1]
            if body.precondition == "local_context_required"
        )
        for node in islice(needy, _MOST_MAKERS):
            search = self._search(node)
            if (yield from search.one(search.drafter.bare(self._worlds[-1]))).run.succeeded:
                self._witness = search
                return

    def _survives(self, made: Tried) -> Script[bool]:
        if self._witness is None:
            return True
        after = self._witness.drafter.bare(made.draft.world.after(Step(made.draft.args)))
        return (yield from self._witness.one(after)).run.succeeded

    def _is_obscure(self, node: CommandNode) -> bool:
        """Where no name says `add`, any command that takes an operand may."""
        facts = self.facts
        is_unknown = bool(node.path) and facts.effect(node).effect == "unknown"
        return is_unknown and facts.has_body(node) and bool(facts.grammar(node).required_operands)

    def _fill(self, node: CommandNode) -> Script[None]:
        if node.path == self._maker:
            return
        made = yield from self._search(node).smallest(self._worlds[-1], must_act=True)
        order = _fill_order(self.facts, node)
        if _builds(made):
            if (yield from self._survives(made)):
                self._filled.append((order or 0, node.path, made))
        elif not made.is_hopeless and self._unfilled is not None:
            self._unfilled.append(node)

    def _adopt_filled(self) -> None:
        world = before = self._worlds[-1]
        for _, path, made in sorted(self._filled, key=lambda each: each[:2]):
            if len(world.steps) < _MOST_STEPS:
                remedies = made.draft.world.steps[len(before.steps) :]
                world = world.after(*(s for s in remedies if s not in world.steps))
                world = world.after(Step(made.draft.args))
                if not set(name_words(" ".join(path))).isdisjoint(_WORDS["creates"]):
                    self._things[path[:-1]] += made_in(made.run.record.observation.stdout)
        if self._filled:
            self._worlds.append(world)
        elif self._unfilled is not None:
            self._unfilled = []
        self._filled = []

    def _list(self, node: CommandNode) -> Script[None]:
        search = self._search(node)
        if not search.outlines[0].counts.start:
            tried = yield from search.one(search.drafter.bare(self._worlds[-1]))
            self._note_listing(node, iter([tried.run.record] if tried.run.answered else []))

    def _note_listing(self, node: CommandNode, records: Iterator[Record]) -> None:
        for record in records if _is_a_lister(node) else ():
            seen = record.observation
            if record.probe.invocation.args == node.path and seen.ended == Exited(0):
                names = things_in(seen.stdout)
                own = node.path if node.children or not _is_named_list(node) else node.path[:-1]
                for group in dict.fromkeys((own, node.path[:-1])):
                    known = self._things[group]
                    # What a plain `list` gives is the likeliest to be what its siblings take.
                    self._things[group] = names + known if group == own else known + names

    def _exercise(
        self, node: CommandNode, shared: set[RowKey], settled: set[RowKey]
    ) -> Script[None]:
        search = self._search(node)
        first = yield from search.smallest(self._worlds[-1])
        # What was made already cannot be made again, and a formatter may have had its turn.
        is_idle = not first.run.acted and not search.said.may_read
        is_group = self.facts.grammar(node).is_group
        for world in dict.fromkeys(self._worlds[:2][::-1]) if is_idle and not is_group else ():
            if world != self._worlds[-1] and not first.is_hopeless and not first.run.acted:
                earlier = yield from search.one(replace(first.draft, world=world))
                first = earlier if earlier.run.succeeded and earlier.run.acted else first
        outside = self._worlds[0] if self.project else None
        yield from Variations(search, shared, settled, self._spent).run(first, outside)


def _builds(made: Tried) -> bool:
    """Whether a call added to its world, took nothing from it, and did not flood it."""
    changes = made.run.record.observation.changes
    deeds = made.run.deeds
    loses = deeds.effect() == "destructive" or any(each.how == "removed" for each in deeds.changes)
    adds = bool(deeds.changes or deeds.refreshes or (deeds.upkeep and made.draft.operands))
    # What it did before it crashed serves the other commands as well.
    is_done = made.run.succeeded or crashed(made.run.record)
    return is_done and adds and not loses and len(changes) < MOST_CHANGES


def _maker_order(node: CommandNode) -> tuple[int, int] | None:
    """Where a command stands among those that may make a project: `init`, `new site`."""
    words = [word for step in node.path for word in name_words(step)]
    verbs = [word for word in words if word in _WORDS["makes_project"]]
    rest = [word for word in words if word not in verbs]
    if len(verbs) != 1 or not set(rest) <= set(_WORDS["projects"]):
        return None
    return bool(node.children), _WORDS["makes_project"].index(verbs[0])


def _fill_order(facts: Facts, node: CommandNode) -> int | None:
    """Where a command stands among those that put something into a project."""
    said, fills = facts.effect(node), _WORDS["fills"]
    if not node.path or said.effect in ("read", "destructive"):
        return None
    if node.children and not facts.grammar(node).operands:
        return None
    words, grammar = name_words(node.path[-1]) or [""], facts.grammar(node)
    if words[0] == "set" and not grammar.required_operands:
        return None
    if words[0] in fills and (len(words) == 1 or words[0] in _WORDS["creates"]):
        return fills.index(words[0])
    verbs = [clause[0] for clause in read_summary(node.best_summary).clauses]
    is_new_thing = len(node.path) == 2 and node.path[0] in _WORDS["creates"]
    creates = len(node.path) == 1 and verbs[:1] == ["create"] and not grammar.needs_arguments
    # As in "List, create or delete labels".
    offers = said.may_read and not set(verbs).isdisjoint(fills)
    is_maker = _maker_order(node) is not None
    return len(fills) if (is_new_thing or creates or offers) and not is_maker else None


def _is_named_list(node: CommandNode) -> bool:
    return bool(node.path) and node.path[-1] in word_list("output", "lists")


def _is_a_lister(node: CommandNode) -> bool:
    words = [*name_words("".join(node.path[-1:])), *name_words(node.best_summary)[:2]]
    return bool(node.path) and not {"list", "lists", "ls"}.isdisjoint(words)
