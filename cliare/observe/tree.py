"""Grows the tree of candidate commands from the pages that have been read."""

from __future__ import annotations

import re

from cliare.extract.facts import CommandRow
from cliare.grammar.notation import Word, walk
from cliare.grammar.slots import Nodes, is_literal, is_option_slot
from cliare.grammar.words import vocabulary, words_of
from cliare.model.evidence import CommandPath
from cliare.observe import usage
from cliare.observe.examples import examples_of
from cliare.observe.node import Answer, CommandNode, Help
from cliare.observe.usage import Program


class Tree:
    def __init__(self, externals: tuple[str, ...]) -> None:
        self.root = CommandNode(())
        self.nodes: dict[CommandPath, CommandNode] = {(): self.root}
        self._externals = frozenset(externals)
        self._fresh: list[CommandNode] = []

    def take_fresh(self) -> list[CommandNode]:
        """The nodes added since the last call."""
        fresh, self._fresh = self._fresh, []
        return fresh

    def locate(self, args: tuple[str, ...]) -> CommandNode:
        """The deepest command that the leading words of an argument list name."""
        node = self.root
        for word in (arg for arg in args if not arg.startswith("-")):
            child = node.child_named(word)
            if child is None:
                break
            node = child
        return node

    def read_page(self, node: CommandNode, found: Help, program: Program) -> None:
        page = found.page
        whole = [usage.without_program(pattern, program) for pattern in page.usage]
        # A wrapper may also print the usage of the program that it wraps.
        ours = [n for n, pattern in zip(whole, page.usage, strict=True) if n != pattern.nodes]
        whole = ours if ours and not node.path else whole
        if found is node.help:
            own = [rest for n in whole if (rest := usage.after_path(n, node.path)) is not None]
            node.patterns = own or _foreign_patterns(whole, found, node)
            self._take_aliases(node, page.aliases)
            node.manual_patterns = _manual_patterns(node, program)
        # The page of an alias lists commands that belong to the original.
        foreign = found.answer is Answer.OTHER_PAGE and page.usage and node.path
        if node.is_help_command or (foreign and found is node.help and not node.patterns):
            return
        dispatches = any(map(usage.has_command_slot, node.patterns))
        for row in page.commands:
            self._read_row(node, row, found, program, dispatches)
        if found is node.help:
            self._read_patterns(node, found, usage.marks_placeholders(whole))
        elif (word := found.record.probe.subjects[0]).isalpha():  # `tool options` gave this page
            self._child(node, word, "pointed_to", found.record.id)

    def read_examples(self, node: CommandNode, program: Program) -> None:
        """Once the tree is known, propose the commands and flags that only examples use."""
        for call in examples_of(node, program):
            if call.stray_word and not call.node.is_help_command:
                self._child(call.node, call.stray_word, "in_example", call.evidence)
            elif not call.node.children:
                for name in call.flags:
                    call.node.example_flags.setdefault(name, call.evidence)

    def _child(self, parent: CommandNode, word: str, signal: str, evidence: str) -> CommandNode:
        child = parent.children.get(word)
        if child is None:
            child = CommandNode((*parent.path, word), parent)
            child.external = not parent.path and word in self._externals
            parent.children[word] = self.nodes[child.path] = child
            self._fresh.append(child)
        child.listings.setdefault(signal, evidence)
        return child

    def _read_row(
        self, node: CommandNode, row: CommandRow, found: Help, program: Program, dispatches: bool
    ) -> None:
        nodes = row.pattern.nodes
        if (len(nodes) > 1 and is_literal(nodes[1])) or nodes[0] != Word(row.pattern.text):
            nodes = usage.without_program(row.pattern, program)
        rest = usage.after_path(nodes, node.path) if node.path and len(nodes) > 1 else None
        if rest is not None:  # the row repeats the page's own path
            nodes = rest
        if not nodes or not isinstance(nodes[0], Word) or not nodes[0].text[0].isalnum():
            return
        word, parent = nodes[0].text, node
        if node.parent and word.startswith(f"{node.path[-1]}:"):
            parent = node.parent
        signal = _row_signal(node, row, found, dispatches)
        if signal is None or word.isupper():
            return
        # A further page may give an alias a row of its own.
        stands_for = re.fullmatch(
            r"alias(?::| for| of) \W?([\w:-]+)\W*", row.summary, re.IGNORECASE
        )
        original = parent.child_named(stands_for[1] if stands_for else word)
        if original and word not in parent.children and found is not node.help:
            original.add_alias(word)
            return
        is_new = word not in parent.children
        child = self._child(parent, word, signal, found.record.id)
        child.heading = child.heading or row.heading
        nodes = nodes[1:]
        placeholders = vocabulary("slots", "operands") | vocabulary("slots", "commands")
        while nodes and is_literal(first := nodes[0]) and not child.is_help_command:
            assert isinstance(first, Word)
            if first.text.partition(".")[0] in placeholders or is_option_slot(first):
                break
            child.row_patterns.append(nodes)
            child.only_leads |= is_new
            is_new = first.text not in child.children
            child = self._child(child, first.text, signal, found.record.id)
            nodes = nodes[1:]
        child.only_leads = False
        child.summary = child.summary or row.summary
        for alias in row.aliases:
            child.add_alias(alias)
        if nodes:
            child.row_patterns.append(nodes)

    def _read_patterns(self, node: CommandNode, found: Help, marked: bool) -> None:
        page = found.page
        aliases = {alias for child in node.children.values() for alias in child.aliases}
        many = len(page.usage) > 1
        for proposal in usage.proposals(
            node.patterns, marked=marked, many=many, operands=page.operands
        ):
            if proposal.word not in aliases:
                self._child(node, proposal.word, proposal.signal, found.record.id)
        by_word: dict[str, list[Nodes]] = {}
        for nodes in node.patterns:
            for word in usage.leading_words(nodes):
                if word in node.children and (rest := usage.after_path(nodes, (word,))) is not None:
                    by_word.setdefault(word, []).append(rest)
        for word, patterns in by_word.items():
            child = node.children[word]
            if not child.help and "usage_dispatch" not in child.listings:
                child.patterns = patterns
                if not child.is_help_command:
                    self._read_patterns(child, found, marked)

    @staticmethod
    def _take_aliases(node: CommandNode, phrases: tuple[str, ...]) -> None:
        """`tool pr ls` is an alias of `pr list`; `tool co` is a shortcut from elsewhere."""
        for phrase in phrases if node.path else ():
            *above, word = phrase.split()
            beside = not above or tuple(above[1:]) == node.path[:-1]
            if beside and word != node.path[-1]:
                node.add_alias(word)


def _row_signal(node: CommandNode, row: CommandRow, found: Help, dispatches: bool) -> str | None:
    titled = row.announced and len(row.heading.split()) <= 3
    if found.page.is_manual and not (titled and row.pattern.text[0].islower()):
        return None  # a manual is full of lists
    # Where usage has no place for a command, only a table that is plainly one counts.
    if row.announced and node.path and node.patterns and not dispatches:
        heading = words_of(row.heading)
        plural = not vocabulary("headings", "commands").isdisjoint(heading)
        nested = not vocabulary("headings", "arguments").isdisjoint(heading)
        if not (nested or (plural and len(heading) <= 4 and (row.summary or len(heading) <= 2))):
            return None
    if row.announced:
        # A manual or a longer list also names tasks, libraries and separate programs.
        return "further_row" if found.page.is_manual or found is not node.help else "command_row"
    # The heading is in a language that we have no word for, but this command was listed under it.
    if row.heading and any(row.heading == owner.heading for owner in (node, *node.ancestors())):
        return "command_row"
    if any(other.announced for other in found.page.commands[:50]):
        return "row_elsewhere"
    if dispatches:
        return "row_among_commands"
    # A word sent to a program that takes files or values may be read as anything, even as flags.
    return "row_elsewhere" if not node.path and _may_dispatch(node) else None


def _may_dispatch(node: CommandNode) -> bool:
    """Its first operand could be the word for "command" in a language that we do not know."""
    firsts = [first for nodes in node.patterns if (first := usage.first_operand(nodes))]
    words = [words_of(word.text) for first in firsts for word in walk((first,))]
    known = vocabulary("slots", "operands")
    return not node.patterns or any(found and known.isdisjoint(found) for found in words)


def _manual_patterns(node: CommandNode, program: Program) -> list[Nodes]:
    shown = node.manual.page.usage if node.manual else ()
    rests = (usage.after_path(usage.without_program(p, program), node.path) for p in shown)
    return [rest for rest in rests if rest is not None]


def _foreign_patterns(whole: list[Nodes], found: Help, node: CommandNode) -> list[Nodes]:
    """A page that gives only the command's last word, or leaves the command out altogether."""
    last = [rest for n in whole if (rest := usage.after_path(n, node.path[-1:])) is not None]
    renamed = [r for n in whole if (r := usage.after_path(n[1:], node.path)) is not None]
    unnamed = [nodes for nodes in whole if nodes and not is_literal(nodes[0])]
    return last or renamed or (unnamed if len(unnamed) == len(whole) else [])
