"""Turns records into pages and messages, parsing each distinct text once."""

from __future__ import annotations

from functools import lru_cache

from cliare.extract.facts import Page
from cliare.extract.messages import message_lines, names, page_lines, says
from cliare.extract.page import parse_page
from cliare.extract.usage import program_stem
from cliare.model.data import probe_data
from cliare.model.evidence import Record
from cliare.model.observation import Exited, Observation
from cliare.model.target import Target
from cliare.observe.node import Answer, CommandNode, Help
from cliare.observe.usage import Program, after_path, leading_words, own_name, without_program

NONSENSE_COMMAND: str = probe_data("templates")["nonsense"]["command"]
NONSENSE_FLAGS: tuple[str, ...] = tuple(probe_data("templates")["nonsense"]["flags"])
NONSENSE_OPERAND: str = probe_data("templates")["nonsense"]["operand"]

_EMPTY = Page()
_known_lines = lru_cache(maxsize=64)(page_lines)


def exit_code(observation: Observation) -> int | None:
    return observation.ended.code if isinstance(observation.ended, Exited) else None


def richness(page: Page) -> int:
    return len(page.usage) + len(page.options) + len(page.commands)


class _Pages:
    """The lines of some pages. Most lines of an error are plainly in none of them."""

    def __init__(self, texts: list[str]) -> None:
        self._texts, self._asked = texts, 0

    def __contains__(self, line: object) -> bool:
        self._asked += 1
        if self._asked > 50:  # a search for each line of a long message would be quadratic
            return any(line in _known_lines(text) for text in self._texts)
        longest = max(str(line).split(), key=len)
        likely = (text for text in self._texts if longest in text or "\x1b" in text or "\b" in text)
        return any(line in _known_lines(text) for text in likely)


class Reader:
    def __init__(self, target: Target) -> None:
        words = [word for word in target.argv[1:] if not word.startswith("-")]
        stems = {program_stem(word) for word in (target.name, target.resolved)}
        stems |= {program_stem(word) for word in words if "/" in word}
        prefix = tuple(word for word in words if "/" not in word)
        self.program = Program(frozenset(stems | {program_stem(target.argv[0])}), prefix)
        self._slots: tuple[tuple[str, str], ...] = ()
        self._pages: dict[str, Page] = {}
        self._messages: dict[str, list[str]] = {}

    def page(self, text: str) -> Page:
        if not text.strip():
            return _EMPTY
        if text not in self._pages:
            self._pages[text] = parse_page(text, self.program.names, self._slots)
        return self._pages[text]

    def best_page(self, observation: Observation) -> tuple[Page, str]:
        """Help may be on either stream, or split between them."""
        out, err = observation.stdout, observation.stderr
        first, second = self.page(out), self.page(err)
        if first.is_help and second.is_help and bool(first.usage) != bool(second.usage):
            both = out + "\n" + err if first.usage else err + "\n" + out
            return self.page(both), both
        if (second.is_help, richness(second)) > (first.is_help, richness(first)):
            return second, err
        return first, out or err

    def learn_name(self, page: Page) -> bool:
        """Take the root page's words: a script called `cli` may call itself `shelf`."""
        name = own_name(page.usage[0]) if page.usage else _row_prefix(page)
        names = self.program.names | {name} if name else self.program.names
        if names == self.program.names and not page.slots:
            return False
        self.program, self._slots = Program(names, self.program.prefix), page.slots
        self._pages.clear()
        return True

    def message(self, node: CommandNode, record: Record) -> list[str]:
        """What the program said, apart from usage and help that it printed as well."""
        if record.id not in self._messages:
            seen = record.observation
            helps = (owner.help for owner in (node, *node.ancestors()))
            known = _Pages([h.text for h in helps if h and h.record is not record])
            self._messages[record.id] = [
                line
                for text in (seen.stderr, seen.stdout)
                if text
                for line in message_lines(text, known, self.program.names)
            ]
        return self._messages[record.id]

    def read_help(self, node: CommandNode, record: Record) -> Help:
        code = exit_code(record.observation)
        page, text = self.best_page(record.observation)
        if not node.path and self._is_listers(page):
            return Help(record, Answer.SHARED_PAGE, page, text)
        if not node.path and page.is_help and self.learn_name(page):
            page, text = self.best_page(record.observation)
        if code is None or (code != 0 and says("crash", record.observation.stderr)):
            return Help(record, Answer.NOTHING, _EMPTY, text)
        # An error that suggests some commands looks like a list of them.
        suggests = code != 0 and not (
            page.usage or page.options or any(r.summary for r in page.commands)
        )
        if not page.is_help or (suggests and node.path):
            return Help(record, Answer.ERROR if code else Answer.TEXT, page, text)
        complained = code != 0 and self._complains(record, page)
        return Help(record, self._whose(node, page, code), page, text, complained)

    def _is_listers(self, page: Page) -> bool:
        """Some programs answer `--help` with the page of their default command, `list`."""
        first = own_name(page.usage[0]) if page.usage else None
        return first == "list" and first not in self.program.names

    def _complains(self, record: Record, page: Page) -> bool:
        if len(page.options) + len(page.commands) > 8:
            return False
        seen, spelling = record.observation, record.probe.subjects[0]
        lines = message_lines(seen.stderr + "\n" + seen.stdout, frozenset(), self.program.names)
        return any(
            names(line, spelling) or says("unknown_flag", line)
            for line in lines[:2]
            if not line.startswith("-")
        )

    def _whose(self, node: CommandNode, page: Page, code: int) -> Answer:
        if not node.path:
            return Answer.OWN_PAGE
        usage = [pattern.text for pattern in page.usage]
        named = any(
            after_path(without_program(pattern, self.program), node.path) is not None
            for pattern in page.usage
        )
        for ancestor in node.ancestors():
            theirs = ancestor.help.page if ancestor.help else None
            if theirs is page:
                return Answer.SHARED_PAGE
            if theirs is None or (named and len(usage) != len(theirs.usage)):
                continue
            same_usage = usage == [pattern.text for pattern in theirs.usage]
            if (same_usage or (code and not named)) and _adds_nothing(page, theirs):
                return Answer.SHARED_PAGE if same_usage else Answer.ERROR
        if named and self._siblings_named(node, page) > 1:
            return Answer.SHARED_PAGE
        return Answer.OWN_PAGE if named else Answer.OTHER_PAGE

    def _siblings_named(self, node: CommandNode, page: Page) -> int:
        assert node.parent is not None
        whole = (without_program(pattern, self.program) for pattern in page.usage)
        rests = (after_path(nodes, node.parent.path) for nodes in whole)
        words = {word for rest in rests if rest for word in leading_words(rest)}
        return len((words & node.parent.children.keys()) - {node.path[-1], *node.aliases})


def _row_prefix(page: Page) -> str | None:
    """Without a usage line, the word that every command row starts with is the program."""
    rows = [row.pattern.text.split() for row in page.commands]
    firsts = {words[0] for words in rows}
    return program_stem(firsts.pop()) if len(firsts) == 1 and len(rows) > 1 else None


def _adds_nothing(page: Page, other: Page) -> bool:
    flags = {row.name for row in other.options}
    commands = {row.pattern.text for row in other.commands}
    return all(row.name in flags for row in page.options) and all(
        row.pattern.text in commands for row in page.commands if row.announced
    )
