"""The vocabulary of help pages, from `probes/help-words.toml`."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from cliare.model.data import probe_data
from cliare.model.shape import ValueType

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")


@cache
def vocabulary(*keys: str) -> frozenset[str]:
    entry = probe_data("help-words")
    for key in keys:
        entry = entry[key]
    return frozenset(entry)


def words_of(text: str) -> list[str]:
    """Lower-case words. A hyphen joins, so `sub-command` is one."""
    return _WORD.findall(text.lower())


@lru_cache(maxsize=1024)
def mentions(text: str, *keys: str) -> bool:
    known = vocabulary(*keys)
    if not known.isdisjoint(words_of(text)):
        return True
    # Chinese, Japanese and Korean headings run their words together.
    return not text.isascii() and any(word in text for word in known if word[0] >= "\u3000")


def choices_in_value(value: str) -> tuple[str, ...]:
    """`{a,b}`, `{a}`, `<a|b>`, `[a|b]` or `a|b`, unless the words stand for values."""
    inner = value.strip("=.").strip("[]<>(){}=")
    braced = value.lstrip("=[")[:1] == "{"
    items = [item.strip(" '\"") for item in re.split(r"[|,]", inner)]
    if not (braced or "|" in inner or ", " in inner):
        return ()
    if not all(re.fullmatch(r"[\w.+/-]+", item) for item in items):
        return ()
    if len(items) == 1 and (inner.isupper() or is_placeholder(inner) or type_of(inner, None)):
        return ()
    capitals = [item for item in items if item.isupper()]
    if capitals and (len(capitals) < len(items) or any(type_of(item, None) for item in capitals)):
        return ()
    return () if not braced and all(map(is_placeholder, items)) else tuple(items)


def is_word_list(value: str) -> bool:
    """`N [N ...]` and `[N ...]` after a flag: one flag, and then any number of words."""
    return bool(re.fullmatch(r"\[?(\S+) \[\1 ?\.\.\.\]\]?|\[[^\s=]\S* ?\.\.\.\]", value[:400]))


def is_placeholder(word: str) -> bool:
    return word.lower() in vocabulary("slots", "operands") | vocabulary("slots", "nouns")


def type_of(value_name: str, default: str | None) -> ValueType | None:
    last = (words_of(value_name.replace("-", " ")) or [""])[-1]
    kinds: list[ValueType] = list(probe_data("help-words")["value_types"])
    for kind in kinds:
        if last in vocabulary("value_types", kind):
            return kind
    if default and re.fullmatch(r"-?\d+", default):
        return "integer"
    if default and re.fullmatch(r"(\d+(ms|[smh]))+", default):
        return "duration"
    return None
