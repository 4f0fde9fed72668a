"""Which differences between two runs make a target flaky."""

from dataclasses import replace

import pytest

from cliare.checks.stability import variations
from cliare.model.evidence import Purpose
from cliare.model.observation import Effect, EffectKind, Exited
from cliare.model.settings import Settings
from cliare.scanning.replay import recall

CONNECT = Effect(EffectKind.CONNECT, "updates.invalid:443", True)
LEFTOVER = Effect(EffectKind.LEFTOVER_PROCESS, "updater", False)
HELP, JSON = ("--help",), ("list", "--json")


@pytest.mark.parametrize(
    ("args", "change", "expected"),
    [
        (HELP, lambda seen: {}, None),
        (HELP, lambda seen: {"stdout": f"{seen.stdout}\nIt is 12:03 now.\n"}, None),
        (HELP, lambda seen: {"stderr": "Tip: drink water.\n"}, None),
        (HELP, lambda seen: {"effects": (CONNECT, LEFTOVER)}, None),
        (HELP, lambda seen: {"ended": Exited(1)}, "exited 0, then exited 1"),
        (HELP, lambda seen: {"stdout": ""}, "stdout"),
        (HELP, lambda seen: {"effects": (CONNECT,)}, "side effects"),
        (HELP, lambda seen: {"stdout": seen.stdout.replace("--version", "--edition")}, "flags"),
        (JSON, lambda seen: {"stdout": "[2]"}, None),
        (JSON, lambda seen: {"stdout": "Loading...\n[2]"}, "valid json"),
    ],
)
def test_only_behaviour_counts(notes_scan, args, change, expected):
    facts = recall(notes_scan, Settings())
    again = next(
        record
        for record in facts.records.values()
        if record.probe.purpose is Purpose.REPEAT and record.probe.invocation.args == args
    )
    seen = replace(again.observation, **change(again.observation))
    facts = replace(facts, records={**facts.records, again.id: replace(again, observation=seen)})
    assert [expected in found.how for found in variations(facts)] == [True] * bool(expected)
