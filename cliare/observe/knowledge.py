"""Takes in records one by one. It is the only thing that changes what is known."""

from __future__ import annotations

from dataclasses import replace
from types import MappingProxyType

from cliare.model.evidence import CommandPath, Purpose, Record, Run
from cliare.observe.facts import Facts
from cliare.observe.flag_trials import FlagTrials
from cliare.observe.node import Answer, CommandNode, Help
from cliare.observe.reader import Reader, exit_code, richness
from cliare.observe.tree import Tree

NONSENSE_PURPOSES = (
    Purpose.UNKNOWN_FLAG,
    Purpose.FLAG_BATCH,
    Purpose.FLAG_ALONE,
    Purpose.FLAG_SCOPE,
)
_SHAPES_TREE = (Purpose.HELP, Purpose.HELP_CONTROL, Purpose.MORE_HELP, Purpose.MANUAL)


class Knowledge:
    def __init__(self, run: Run) -> None:
        self._records: dict[str, Record] = {}
        self._reader = Reader(run.target)
        self._tree = Tree(run.externals)
        self._trials = FlagTrials(self._reader)
        #: Manuals that a terser page may yet replace, and pages whose examples wait for the tree.
        self._unread: dict[CommandPath, CommandNode] = {}
        self._with_examples: list[CommandNode] = []
        records, nodes = MappingProxyType(self._records), MappingProxyType(self._tree.nodes)
        self.facts = Facts(run, records, nodes, self._reader, self._trials)

    def final_facts(self) -> Facts:
        """The facts once no record is still to come."""
        self.settle()
        return self.facts

    def take_fresh(self) -> list[CommandNode]:
        """The commands proposed since the last call."""
        return self._tree.take_fresh()

    def observe(self, record: Record) -> None:
        self._records[record.id] = record
        probe = record.probe
        if probe.purpose not in _SHAPES_TREE or probe.path not in self._tree.nodes:
            self.settle()
        node = self._tree.nodes.get(probe.path)
        if node is None:  # logged by a version that read the page above it differently
            return
        if probe.purpose in (*_SHAPES_TREE, Purpose.VERSION):
            self.facts = replace(self.facts)
        if probe.purpose is Purpose.HELP:
            self._observe_help(node, record)
            return
        if probe.purpose is Purpose.MANUAL:
            text = record.observation.stdout
            node.installed_manual = Help(record, Answer.OWN_PAGE, self._reader.page(text), text)
            return
        node.records.setdefault(probe.purpose, []).append(record)
        if probe.purpose is Purpose.MORE_HELP:
            self._observe_more(node, record)
        elif probe.purpose in NONSENSE_PURPOSES:
            self._trials.observe(node, record)

    def settle(self) -> bool:
        """Read what had to wait until no help probe was outstanding. True if there was any."""
        manuals, self._unread = self._unread, {}
        examples, self._with_examples = self._with_examples, []
        for node in manuals.values():
            assert node.help is not None
            self._tree.read_page(node, node.help, self._reader.program)
        for node in examples:
            self._tree.read_examples(node, self._reader.program)
        if manuals or examples:
            self.facts = replace(self.facts)
        return bool(manuals or examples)

    def _observe_help(self, node: CommandNode, record: Record) -> None:
        found = self._reader.read_help(node, record)
        node.helps.append(found)
        if found.gave_page and (node.help is None or _quality(found) > _quality(node.help)):
            node.help = found
            if node.parent:
                node.parent.children_have_pages = True
            self._unread[node.path] = node
            if found.page.examples:
                self._with_examples.append(node)
        if node.help and node.path in self._unread:
            if node.help.page.is_manual and len(node.helps) == 1:
                return
            del self._unread[node.path]
            self._tree.read_page(node, node.help, self._reader.program)

    def _observe_more(self, node: CommandNode, record: Record) -> None:
        page, text = self._reader.best_page(record.observation)
        if page.is_help and exit_code(record.observation) is not None and node.help:
            found = replace(
                node.help, record=record, answer=Answer.OTHER_PAGE, page=page, text=text
            )
            node.more.append(found)
            self._tree.read_page(node, found, self._reader.program)


def _quality(found: Help) -> tuple[int, ...]:
    """A terse page is closer to the parser than a manual, and either beats a bare synopsis."""
    page = found.page
    has_rows = bool(page.options or page.commands)
    lists = any(row.announced for row in page.commands)
    own = found.answer is Answer.OWN_PAGE
    return (own, not found.complained or has_rows, not page.is_manual, lists, richness(page))
