"""The forms, flags and operands that help proposes for one command."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from cliare.extract.facts import OperandRow, OptionRow
from cliare.grammar.build import Reading, Tables, read_form
from cliare.grammar.forms import demanded_flags, has
from cliare.grammar.notation import Word
from cliare.grammar.slots import Nodes, only_options
from cliare.grammar.words import vocabulary, words_of
from cliare.model.evidence import Purpose
from cliare.model.forms import Form
from cliare.model.observation import Exited
from cliare.model.shape import Positional
from cliare.observe import manuals, usage
from cliare.observe.listed_flags import FlagList, ListedFlag, rows_shown
from cliare.observe.modes import may_choose_mode
from cliare.observe.node import CommandNode
from cliare.observe.operands import described_operands, from_row, is_info_call, with_remainder

_SPEAKS_OF_MANY = re.compile(r"\b(?:each|every|all|or more|several|multiple)\b")


@dataclass(frozen=True)
class Grammar:
    #: By name.
    flags: Mapping[str, ListedFlag] = field(default_factory=dict)
    #: None where no usage pattern speaks of the command.
    operands: tuple[Positional, ...] | None = None
    #: The patterns that do not lead on to a subcommand, as written and as forms.
    patterns: tuple[Nodes, ...] = ()
    forms: tuple[Form, ...] = ()
    is_group: bool = False
    families: tuple[str, ...] = ()
    settings: tuple[OperandRow, ...] = ()
    #: Every word of its pages that looks like a flag and that no ancestor lists.
    named_flags: tuple[str, ...] = ()

    @cached_property
    def spellings(self) -> dict[str, ListedFlag]:
        return {s: flag for flag in self.flags.values() for s in flag.row.spellings} | {
            **self.flags
        }

    @cached_property
    def has_long_flags(self) -> bool:
        return any(name.startswith("--") and name != "--help" for name in self.flags)

    @property
    def has_option_slot(self) -> bool:
        return any(has(form, "options") for form in self.forms)

    @cached_property
    def mode_flags(self) -> dict[str, ListedFlag]:
        return {name: flag for name, flag in self.flags.items() if may_choose_mode(name)}

    @cached_property
    def form_flags(self) -> set[str]:
        """The names of the flags that one form demands and another does not."""
        each = [demanded_flags(form) for form in self.forms] or [set()]
        apart = set.union(*each) - set.intersection(*each)
        return {self.spellings[word].row.name for word in apart if word in self.spellings}

    @property
    def required_operands(self) -> list[Positional]:
        return [op for op in self.operands or () if op.required or op.required_unless]

    @property
    def needs_arguments(self) -> bool:
        return bool(self.required_operands) or any(f.row.required for f in self.flags.values())


def read_grammar(node: CommandNode, believed: Callable[[CommandNode], bool]) -> Grammar:
    children = {word for word, child in node.children.items() if believed(child)}
    source = node.nearest_help
    if source is None:
        return Grammar(is_group=bool(children))
    pages = [node.help, *node.more] if node.help else []
    tabled = [row for found in pages or [source] for row in found.page.options]
    known = {spelling: row for row in reversed(tabled) for spelling in row.spellings}
    rows = source.page.operands if node.help else ()
    many = bool(_SPEAKS_OF_MANY.search(source.page.description))
    tables = Tables(known, {row.name.lower(): row.variadic for row in rows}, many)
    everything = node.patterns or node.row_patterns
    dispatching = [nodes for nodes in everything if _leads_to(nodes, children)]
    own = [nodes for nodes in everything if not _leads_to(nodes, children)]
    readings = [read_form(nodes, tables) for nodes in own]
    flags = FlagList()
    if node.help:
        taken = _taken_by_children(node, children, known, readings)
        for found in pages:
            # A further page may hold a table for each command.
            others = set() if found is node.help else children
            rows_here = (r for r in found.page.options if others.isdisjoint(_owners(r)))
            flags.add_rows(found, (r for r in rows_here if r.name not in taken), node)
    else:
        flags.add_rows(source, (r for r in tabled if _is_about(r, node.path[-1])), node)
    # Flags before a subcommand's word are this command's too.
    further = [pattern.nodes for found in pages[:1] for pattern in found.page.option_patterns]
    further += map(_before_operands, dispatching)
    for reading in (*readings, *(read_form(nodes, tables) for nodes in further)):
        flags.add_shown(rows_shown(reading), known, source.record.id)
    if node.manual:
        patterns = [nodes for nodes in node.manual_patterns if not _leads_to(nodes, children)]
        if wider := manuals.add_own_manual(flags, node, patterns, readings):
            own, readings = own + patterns, readings + wider
    forms = tuple(dict.fromkeys(reading.form for reading in readings))
    if (calls := [form for form in forms if not is_info_call(form)]) and not dispatching:
        flags.require(set.intersection(*map(demanded_flags, calls)))
    named = _add_guesses(flags, node)
    operands = described_operands(forms, rows, flags.by_name, bool(children))
    if not children and own and _ends_in_dots(own[-1]):
        operands = with_remainder(operands, rows)
    return Grammar(
        flags=flags.by_name,
        operands=operands if everything else tuple(map(from_row, rows)) or None,
        patterns=tuple(own),
        forms=forms,
        is_group=bool(children),
        families=tuple(dict.fromkeys(name for found in pages for name in found.page.families)),
        settings=tuple(row for found in pages for row in found.page.settings),
        named_flags=named,
    )


def _add_guesses(flags: FlagList, node: CommandNode) -> tuple[str, ...]:
    """Proposes the flags that no table lists. Returns all that its pages name."""
    pages = [node.help, *node.more] if node.help else []
    # On the page of a program without commands, no flag can be another command's.
    stands_alone = not node.path and not any(c.advertised for c in node.children.values())
    for found in pages:
        flags.add_mentioned(found.page.mentioned_flags, found.record.id)
    if manual := node.installed_manual:
        for row in manuals.further_rows(manual.page, flags.by_spelling):
            flags.add_guess(row, manual.record.id)
    for found in pages if stands_alone else ():
        flags.add_mentioned(found.page.stray_flags, found.record.id)
    for name, evidence in node.example_flags.items():
        flags.add_guess(OptionRow((name,), "unknown"), evidence)
    for record in node.of(Purpose.VERSION):
        if record.probe.subjects[0].startswith("-") and record.observation.ended == Exited(0):
            flags.add_guess(OptionRow(record.probe.subjects), record.id)
    for found in node.more:
        if re.fullmatch(r"-\S+", asked := " ".join(found.record.probe.subjects)):
            flags.add_guess(OptionRow((asked,)), found.record.id)
    flags.drop_inherited_guesses(node)
    named = [*flags.by_spelling]
    for found in filter(None, (*pages, node.manual, node.installed_manual)):
        named += found.page.stray_flags
        named += (spelling for row in found.page.options for spelling in row.spellings)
    above = (found for owner in node.ancestors() for found in (owner.help, *owner.more) if found)
    theirs = {s for found in above for row in found.page.options for s in row.spellings}
    return tuple(name for name in dict.fromkeys(named) if name not in theirs)


def _leads_to(nodes: Nodes, children: set[str]) -> bool:
    words = usage.leading_words(nodes)
    first = usage.first_operand(nodes)
    optional = first is not None and not isinstance(first, Word) and first.optional
    return not children.isdisjoint(words) and not (optional and len(words) == 1)


def _before_operands(nodes: Nodes) -> Nodes:
    end = next((at for at, node in enumerate(nodes) if not only_options(node)), len(nodes))
    return nodes[:end]


def _owners(row: OptionRow) -> list[str | None]:
    """The command whose row it stands under, and the one in a heading such as `tool add FILE`."""
    called = re.match(r"[a-z]\S* (\S+)", row.heading)
    return [row.under, called and called[1]]


def _is_about(row: OptionRow, word: str) -> bool:
    """The row stands under this command's row, or under a heading such as `Options for add`."""
    return row.under == word or (
        word in words_of(row.heading) and word not in vocabulary("headings", "options")
    )


def _taken_by_children(
    node: CommandNode, children: set[str], known: dict[str, OptionRow], own: list[Reading]
) -> set[str]:
    """On a page that commands share, the rows that are not the page owner's."""
    assert node.help is not None
    rows = node.help.page.options
    sharing = [c for c in node.descendants() if not c.help and c.path[len(node.path)] in children]
    taken = {row.name for row in rows if row.under in children}
    if not sharing:
        return taken
    taken |= {row.name for row in rows for c in sharing if _is_about(row, c.path[-1])}
    shown = {
        known[spelling].name
        for child in sharing
        for nodes in child.patterns
        for row in rows_shown(read_form(nodes, Tables(known)))
        for spelling in row.spellings
        if spelling in known
    }
    kept = {
        known[s].name for r in own for row in rows_shown(r) for s in row.spellings if s in known
    }
    # Where the patterns account for the table, it is a glossary for them and not a list of its own.
    if not node.path or all(row.name in shown | kept for row in rows):
        taken |= shown
    return (
        taken
        - kept
        - {row.name for row in rows if not row.under and not _is_in(row, shown, sharing)}
    )


def _is_in(row: OptionRow, shown: set[str], sharing: list[CommandNode]) -> bool:
    return row.name in shown or any(_is_about(row, child.path[-1]) for child in sharing)


def _ends_in_dots(nodes: Nodes) -> bool:
    return bool(nodes) and (nodes[-1].repeated or nodes[-1] == Word("..."))
