"""A worker's own folder beside its scratch folder, and the removal of all that a worker leaves.

The worker holds a lock on that folder while it lives. So if a scanner and its workers are killed
together, the next scan can tell what is abandoned.
"""

from __future__ import annotations

import fcntl
import os
from contextlib import suppress

from . import scratch, turns
from .protocol import CODE_CACHE, OWN, PREFIX, TURNS, Config
from .temporaries import Temporaries, sweep_ledger

_LEDGER = f"{OWN}/made"


class Premises:
    def __init__(self, config: Config, scanner: int) -> None:
        os.mkdir(config.scratch + OWN, 0o700)
        fcntl.flock(os.open(config.scratch + OWN, os.O_RDONLY), fcntl.LOCK_EX)
        os.mkdir(config.scratch + CODE_CACHE, 0o700)
        self.turns = turns.Turns(config.turns, scanner)
        self.temporaries = Temporaries(config.scratch + _LEDGER, self.turns)

    def close(self) -> None:
        self.turns.close()


def clear(root: str) -> None:
    """Removes all that the worker with this scratch folder has made."""
    sweep_ledger(root + _LEDGER)
    scratch.remove(root)
    scratch.remove(root + OWN)


def clear_abandoned(parent: str) -> None:
    """Clears up after this user's workers that are dead."""
    names: list[str] = []
    with suppress(OSError):
        names = [name for name in os.listdir(parent) if name.startswith(PREFIX)]
    for path in (f"{parent}/{name}" for name in names):
        with suppress(OSError):
            if os.lstat(path).st_uid != os.getuid():
                continue
            if path.endswith(TURNS):
                turns.remove_if_unused(path)
            elif path.endswith(OWN):
                _clear_if_unlocked(path.removesuffix(OWN))


def _clear_if_unlocked(root: str) -> None:
    # A worker makes its ledger once it has the lock.
    if not os.path.exists(root + _LEDGER):
        return
    fd = os.open(root + OWN, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        clear(root)
    finally:
        os.close(fd)
