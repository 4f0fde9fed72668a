"""Finds where a page says that more help can be had."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from cliare.extract.normalise import Line
from cliare.grammar.words import mentions, vocabulary
from cliare.model.data import probe_data

MOST_POINTERS = 6

Args = tuple[str, ...]


def listed_pointer(text: str) -> Iterator[Args]:
    """See 'tool commands' for the whole list.   (one of `probes/help-words.toml`)"""
    for args, needs, pattern in _listed():
        if args[0] in text and needs in text.lower() and pattern.search(text):
            yield args


def help_topic(text: str) -> Iterator[Args]:
    """Use "tool help switches" to see the global flags."""
    for word in re.findall(r"""['"`][\w.-]{1,40} help ([a-z][\w-]{1,30})['"`]""", text):
        lists_flags = mentions(text, "headings", "options") or word in vocabulary("whole_help")
        if lists_flags and word not in vocabulary("slots", "commands"):
            yield ("help", word)


def flag_topics(text: str) -> Iterator[Args]:
    """Run 'tool --help <pick|show|every>' to read about the options."""
    for listed in re.findall(r"--help [<\[{]([a-z]+(?:[|,][a-z]+){1,20})[>\]}]", text):
        topics = re.split("[|,]", listed)
        whole = [topic for topic in topics if topic in vocabulary("whole_help")]
        yield from (("--help", topic) for topic in whole[:1] or topics)


def longer_help_flag(text: str) -> Iterator[Args]:
    """-hh, --help-more    show the other options too"""
    for name in re.findall(r"(?<![\w-])(--?help-?[a-z]+|--?[a-z]+-?help)(?![\w=-])", text):
        word = re.sub("-|help", "", name)
        if word in vocabulary("whole_help") or f"list of {word}" in text:
            yield (name,)
    more = r"(?:more|long|longer|full|extended|advanced|all) (?:help|options)"
    if short := re.search(rf"(?<![\w-])(-hh|-h2|-H)[ ,'\"]\D{{0,30}}?{more}", text):
        yield (short[1],)


RECOGNISERS = (listed_pointer, help_topic, flag_topics, longer_help_flag)


def find_pointers(lines: list[Line]) -> tuple[Args, ...]:
    texts = (t for line in lines if re.search("help|ommand|global|-h", t := line.text[:400]))
    found = (args for text in texts for recogniser in RECOGNISERS for args in recogniser(text))
    return tuple(dict.fromkeys(found))[:MOST_POINTERS]


@cache
def _listed() -> list[tuple[Args, str, re.Pattern[str]]]:
    found = []
    for pointer in probe_data("help-words")["pointers"]:
        words = " ".join(pointer["args"])
        # A bare word counts only as the end of a quoted command line.
        lead = r"""['"`][^'"`]{1,80} """ if words.isalpha() else r"(?<![\w-])"
        tail = r"""['"`]""" if words.isalpha() else r"(?![\w-])"
        pattern = re.compile(lead + re.escape(words) + tail)
        found.append((tuple(pointer["args"]), pointer.get("needs", ""), pattern))
    return found
