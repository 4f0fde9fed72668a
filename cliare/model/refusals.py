"""Puts the sandbox's refusals in words, with the options that lift them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable

from cliare.model.escape import for_shell
from cliare.model.observation import Effect, EffectKind

_MOST_NAMED = 3
_MOST_OPTIONS = 5
_PHRASES = {
    EffectKind.WRITE: "a write to {}",
    EffectKind.METADATA: "a change to {}",
    EffectKind.READ: "a read of {}",
    EffectKind.CONNECT: "a connection ({})",
}
_OPTIONS = {
    EffectKind.WRITE: "--allow-write",
    EffectKind.METADATA: "--allow-write",
    EffectKind.READ: "--allow-read",
}


def describe_refusals(refusals: Iterable[Effect]) -> str:
    """Completes "The sandbox blocked ..."."""
    phrases = list(dict.fromkeys(_PHRASES.get(e.kind, "{}").format(e.target) for e in refusals))
    more = f" and {len(phrases) - _MOST_NAMED} more" if len(phrases) > _MOST_NAMED else ""
    return ", ".join(phrases[:_MOST_NAMED]) + more


def options_for(refusals: Iterable[Effect]) -> str:
    """The options of `scan` that allow these, as a shell takes them. Empty if none does."""
    pairs = dict.fromkeys(
        (_OPTIONS[effect.kind], _steady_part(effect.target))
        for effect in refusals
        if effect.kind in _OPTIONS and effect.target.startswith(("/", "~"))
    )
    return for_shell(word for pair in list(pairs)[:_MOST_OPTIONS] for word in pair)


def _steady_part(path: str) -> str:
    """The path, or its folder if its name is made up anew on each run."""
    while "*" in path:
        path = posixpath.dirname(path)
    return path
