"""What a help page says, before any of it is believed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from cliare.grammar.notation import Pattern
from cliare.model.shape import ValueKind, ValueType

#: The key of a page's usage block among its sources.
USAGE = ""


class SectionKind(Enum):
    #: Before any heading, or under one that we have no word for.
    UNKNOWN = auto()
    COMMANDS = auto()
    OPTIONS = auto()
    ARGUMENTS = auto()
    EXAMPLES = auto()
    ALIASES = auto()
    FIELDS = auto()
    DESCRIPTION = auto()
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class OptionRow:
    #: The long name first, if there is one.
    spellings: tuple[str, ...]
    value_kind: ValueKind = "boolean"
    value_name: str | None = None
    value_type: ValueType | None = None
    value_count: int = 1
    value_list: bool = False
    value_ends: tuple[str, ...] = ()
    summary: str = ""
    #: The whole description, of which the summary is the start.
    description: str = ""
    choices: tuple[str, ...] = ()
    #: The row says that there are no other choices.
    choices_closed: bool = False
    default: str | None = None
    env: str | None = None
    required: bool = False
    repeatable: bool = False
    deprecated: bool = False
    negates: str | None = None
    #: False for a line that could as well be prose that starts with a flag.
    tabular: bool = True
    heading: str = ""
    #: The command whose row this one is indented under.
    under: str | None = None

    @property
    def name(self) -> str:
        return self.spellings[0]


@dataclass(frozen=True, slots=True)
class CommandRow:
    #: The row up to its description, such as `user add <name>`.
    pattern: Pattern
    aliases: tuple[str, ...]
    summary: str
    heading: str
    #: The heading says that these are commands.
    announced: bool


@dataclass(frozen=True, slots=True)
class OperandRow:
    name: str
    summary: str
    #: None where the row does not say.
    required: bool | None
    variadic: bool
    choices: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Source:
    """The recogniser that read a fact, and the lines of the page that it took."""

    rule: str
    first: int
    last: int


@dataclass(frozen=True, slots=True, eq=False)
class Page:
    """Pages are parsed once for each distinct text, so identity is equality."""

    usage: tuple[Pattern, ...] = ()
    options: tuple[OptionRow, ...] = ()
    commands: tuple[CommandRow, ...] = ()
    operands: tuple[OperandRow, ...] = ()
    #: Bracketed flags that continue the usage line under a heading of their own.
    option_patterns: tuple[Pattern, ...] = ()
    summary: str = ""
    description: str = ""
    aliases: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    #: The comments that say what the examples do.
    example_notes: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    #: Rows such as `bs=BYTES`, by the name before the sign.
    settings: tuple[OperandRow, ...] = ()
    #: Shell patterns for flags that the page does not list one by one.
    families: tuple[str, ...] = ()
    #: Flags that no row lists, but that a row's description or an unread line names.
    mentioned_flags: tuple[str, ...] = ()
    #: Every other word on the page that looks like a flag and that no row lists.
    stray_flags: tuple[str, ...] = ()
    #: Words that a parser may take as it takes commands, such as help topics.
    topics: tuple[str, ...] = ()
    #: By each flag's spelling, each command's word, and `USAGE`.
    sources: Mapping[str, Source] = field(default_factory=dict)
    #: The numbers of the lines that look like options or usage, and that nothing read in full.
    unread: tuple[int, ...] = ()
    #: It says that it lists only some of the options.
    is_partial: bool = False
    pointers: tuple[tuple[str, ...], ...] = ()
    #: The page's own words for "options" and "command", each with ours.
    slots: tuple[tuple[str, str], ...] = ()
    is_manual: bool = False

    @property
    def is_help(self) -> bool:
        rows = sum(row.tabular for row in self.options) + sum(r.announced for r in self.commands)
        return bool(self.usage) or rows > 0
