"""One candidate command, and everything that the evidence holds about it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from cliare.extract.facts import Page
from cliare.extract.messages import says
from cliare.extract.normalise import plain
from cliare.grammar.slots import Nodes
from cliare.grammar.words import vocabulary
from cliare.model.evidence import CommandPath, Purpose, Record

#: Listings that tell a reader plainly that the command exists.
ADVERTISED = frozenset(
    {"command_row", "further_row", "usage_pattern", "usage_dispatch", "usage_verbs"}
)
#: Listings that are believed unless the runtime speaks against them.
CREDIBLE = ADVERTISED | {
    "usage_alternatives",
    "usage_lone_word",
    "pointed_to",
    "row_among_commands",
}


class Answer(Enum):
    """What a help probe got."""

    #: A page whose usage names this command.
    OWN_PAGE = auto()
    #: A page that is no ancestor's, but does not name this command.
    OTHER_PAGE = auto()
    #: An ancestor's page.
    SHARED_PAGE = auto()
    #: Success, and something that is not help. The command may have run.
    TEXT = auto()
    ERROR = auto()
    #: It hung, flooded, crashed or did not start.
    NOTHING = auto()


class Existence(Enum):
    """What the runtime says of a command, set against a nonsense sibling."""

    ACCEPTED = auto()
    REJECTED = auto()
    #: It answered as the nonsense did, naming nothing.
    LIKE_NONSENSE = auto()
    UNTESTED = auto()


@dataclass(frozen=True, slots=True)
class Help:
    record: Record
    answer: Answer
    page: Page
    #: The text that the page was read from.
    text: str
    #: The page came with a complaint about the help flag itself, so it may be only a synopsis.
    complained: bool = False

    @property
    def spelling(self) -> str:
        return self.record.probe.subjects[0]

    @property
    def defers(self) -> bool:
        """It has no table, and says to run `help COMMAND`."""
        path = self.record.probe.path
        if self.spelling == "help" or not path or self.page.options or self.page.commands:
            return False
        return bool(re.search(rf" help {re.escape(' '.join(path))}(?![\w-])", self.text[:4000]))

    @property
    def gave_page(self) -> bool:
        return self.answer in (Answer.OWN_PAGE, Answer.OTHER_PAGE)


@dataclass(eq=False)
class CommandNode:
    path: CommandPath
    parent: CommandNode | None = None
    children: dict[str, CommandNode] = field(default_factory=dict)
    #: Each way in which help proposed it, with the probe that shows it.
    listings: dict[str, str] = field(default_factory=dict)
    #: From the row that listed it.
    summary: str = ""
    heading: str = ""
    aliases: list[str] = field(default_factory=list)
    row_patterns: list[Nodes] = field(default_factory=list)
    #: The patterns of the nearest page that speak of this command, after its own words.
    patterns: list[Nodes] = field(default_factory=list)
    helps: list[Help] = field(default_factory=list)
    #: The best page of its own.
    help: Help | None = None
    #: The patterns of its manual, after its own words.
    manual_patterns: list[Nodes] = field(default_factory=list)
    #: The manual that was installed with the program.
    installed_manual: Help | None = None
    #: Further pages that its page pointed to.
    more: list[Help] = field(default_factory=list)
    #: Every other probe of this command.
    records: dict[Purpose, list[Record]] = field(default_factory=dict)
    #: Flags that examples give to it, each with the probe that shows one.
    example_flags: dict[str, str] = field(default_factory=dict)
    external: bool = False
    #: Rows show it only as the first of several words, so it need not be a command by itself.
    only_leads: bool = False
    children_have_pages: bool = False
    _children_by_alias: dict[str, CommandNode] = field(default_factory=dict)

    def ancestors(self) -> Iterator[CommandNode]:
        """The nearest first."""
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    def descendants(self) -> Iterator[CommandNode]:
        for child in self.children.values():
            yield child
            yield from child.descendants()

    def child_named(self, word: str) -> CommandNode | None:
        return self.children.get(word) or self._children_by_alias.get(word)

    def add_alias(self, word: str) -> None:
        if self.parent and word not in self.aliases:
            self.aliases.append(word)
            self.parent._children_by_alias.setdefault(word, self)

    def of(self, *purposes: Purpose) -> list[Record]:
        return [record for purpose in purposes for record in self.records.get(purpose, ())]

    @property
    def pages(self) -> list[Help]:
        """Every answer to a question for help, and its manual."""
        return [*self.helps, *self.more, *filter(None, [self.installed_manual])]

    @property
    def nearest_help(self) -> Help | None:
        """Its own page, or else the page that it shares with an ancestor."""
        return self.help or next((node.help for node in self.ancestors() if node.help), None)

    @property
    def manual(self) -> Help | None:
        """Its own manual, where a terser page was preferred."""
        manuals = (h for h in self.helps if h.page.is_manual and h.answer is Answer.OWN_PAGE)
        return None if not self.help or self.help.page.is_manual else next(manuals, None)

    @property
    def siblings_have_pages(self) -> bool:
        """Real commands here get pages of their own, so one that gets none is doubtful."""
        return self.parent is not None and self.parent.children_have_pages

    @property
    def advertised(self) -> bool:
        return not self.path or not ADVERTISED.isdisjoint(self.listings)

    @property
    def got_shared_page(self) -> bool:
        return any(found.answer is Answer.SHARED_PAGE for found in self.helps)

    @property
    def is_only_a_prefix(self) -> bool:
        """Its word starts real commands, and help never offered it by itself."""
        return self.only_leads and not self.help and any(c.help for c in self.descendants())

    @property
    def is_help_command(self) -> bool:
        return bool(self.path) and self.path[-1] in vocabulary("help_commands")

    @property
    def best_summary(self) -> str:
        own = self.help.page.summary if self.help else ""
        # A subcommand's page may open with the words of the page above it.
        above = self.parent.help.page.summary if self.parent and self.parent.help else None
        is_manual = self.help is not None and self.help.page.is_manual and len(self.path) > 1
        cut = self.summary.endswith("...") and own.startswith(self.summary[:-3].rstrip())
        return own if cut else self.summary or ("" if own == above or is_manual else own)


def ran_through(node: CommandNode, found: Help) -> bool:
    """The help flag got no help and no error, so the command may have done its work."""
    if found.spelling in ("help", "bare") or found.answer not in (Answer.TEXT, Answer.NOTHING):
        return False
    text = plain(found.text[:2000])
    describes = node.summary and node.summary.rstrip(".").lower() in text.lower()
    return not (found.answer is Answer.TEXT and (describes or says("declines", text[:300])))


def is_deaf(node: CommandNode) -> bool:
    """Whether it ran through some spelling of help."""
    return any(ran_through(node, found) for found in node.helps)
