"""The words of words.toml, and text as the terms that are compared."""

from __future__ import annotations

import re
import tomllib
from functools import cache
from pathlib import Path

from cliare.surface.terms import stem, vocabulary, words

#: The term for every negation.
NO = "no"


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {word: key for key, text in table.items() for word in text.split()}


class English:
    def __init__(self) -> None:
        data = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
        self.stop = vocabulary().stop | frozenset(data["filler"].split())
        self.light = frozenset(map(stem, data["light"].split()))
        self.ordinary = frozenset(map(stem, data["ordinary"].split()))
        self.modes = frozenset(f"--{word}" for word in data["modes"].split())
        self.formats = _by_word(data["formats"])
        self.determiners = frozenset(data["determiners"].split())
        self.negations = frozenset(data["negations"].split())
        self.keeping = frozenset(map(stem, data["keeping"].split()))
        self.destroying = frozenset(map(stem, data["destroying"].split()))
        self.emptying = frozenset(map(stem, data["emptying"].split()))
        self.numbers = {word: str(n) for n, word in enumerate(data["numbers"].split())}
        self.ordinals = {word: str(n) for n, word in enumerate(data["ordinals"].split())}
        self.signs = _by_word({"-": data["less"], "+": data["more"]})
        self.roles = _by_word(data["roles"])
        self.kinds = {kind: frozenset(text.split()) for kind, text in data["kinds"].items()}
        named = _by_word(data["extensions"]) | {ending: ending for ending in data["extensions"]}
        self.extensions = {word: ending or word for word, ending in named.items()}
        self.synonyms = {term: set(group) for term, group in vocabulary().synonyms.items()}
        for meant, said in data["synonyms"].items():
            for word in said.split():
                self.synonyms.setdefault(stem(word), set()).add(stem(meant))
        self.phrases = [
            (
                re.compile(phrase.get("when", "")),
                re.compile(rf"(?<!\S)(?:{'|'.join(phrase['said'])})(?!\S)"),
                tuple(self.terms(phrase["means"])),
            )
            for phrase in data["phrases"]
        ]

    def terms(self, text: str) -> list[str]:
        found = words(text.replace("n't", " not"))
        return [NO if w in self.negations else stem(w) for w in found if w not in self.stop]


english = cache(English)
