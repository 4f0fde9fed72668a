"""How often `surface check` accepts valid calls, and rejects calls with one planted error.

The calls are generated from the corpus truth. It has no choices, required flags or, for some
targets, operands, so a valid call takes those from the shape.
"""

from __future__ import annotations

import argparse
import json
import random
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

from cliare.grammar.parse import spellings_of
from cliare.surface.catalog import Catalog
from cliare.surface.check import check_call

TRUTH = Path(__file__).parent / "corpus" / "truth"
CALLS, LEAST_ACCEPTED, LEAST_REJECTED = 300, 0.99, 0.90
Json = dict[str, Any]


class Generator:
    def __init__(self, truth: Json, catalog: Catalog) -> None:
        self.catalog, self.random = catalog, random.Random(truth["target_id"])
        self.all = {tuple(command["path"]): command for command in truth["commands"]}
        groups = {path[:-1] for path in self.all if path}
        self.leaves = [
            command
            for path, command in self.all.items()
            if path not in groups
            and command.get("flags") is not None
            and not any(self.all[path[:n]].get("hidden") for n in range(len(path) + 1))
        ]

    def flags(self, command: Json) -> list[Json]:
        return [
            flag
            for flag in command["flags"]
            if not flag.get("hidden")
            and flag.get("value_kind")
            and flag["name"] not in ("--help", "-h", "--version")
        ]

    def valid(self, command: Json) -> tuple[list[str], list[str], list[str]]:
        """The command's words, its flags and its operands."""
        path, flags = tuple(command["path"]), self.flags(command)
        shaped = self.catalog.commands.get(path)
        known = spellings_of(self.catalog.flags(path))
        words = []
        for flag in self.random.sample(flags, min(len(flags), self.random.randint(0, 3))):
            name = self.random.choice([flag["name"], flag.get("short") or flag["name"]])
            value = (known[name].choices or ("1",))[0] if name in known else "1"
            if flag["value_kind"] != "required":
                words.append(name)
            else:
                joined = name.startswith("--") and self.random.random() < 0.5
                words += [f"{name}={value}"] if joined else [name, value]
        for needed in (flag for flag in self.catalog.flags(path) if flag.required):
            words += [
                needed.name,
                *[(needed.choices or ("1",))[0]] * (needed.value_kind == "required"),
            ]
        shown = shaped.positionals if shaped else ()
        count = sum(operand.required for operand in shown)
        if _known(command):
            count = sum(operand["required"] for operand in command["positionals"])
        operands = [
            (shown[n].choices or ("x",))[0] if n < len(shown) else "x" for n in range(count)
        ]
        return list(path), words, operands

    def planted(self, command: Json) -> tuple[str, list[str]]:
        path, words, operands = self.valid(command)
        flags = self.flags(command)
        taken = {s for f in command["flags"] for s in (f["name"], *(f.get("aliases") or []))}
        errors = {"unknown flag": [*path, "--frobnicate", *words, *operands]}
        if long := [flag for flag in flags if len(flag["name"]) > 5]:
            flag = self.random.choice(long)
            slip = "--" + self.slip(flag["name"][2:])
            if not any(name.startswith(slip) for name in taken):
                value = ["1"] * (flag["value_kind"] == "required")
                errors["mistyped flag"] = [*path, slip, *value, *words, *operands]
        if valued := [flag["name"] for flag in flags if flag["value_kind"] == "required"]:
            errors["missing value"] = [*path, *words, *operands, self.random.choice(valued)]
        if path and len(path[-1]) > 2:
            siblings = [c for p, c in self.all.items() if p and list(p[:-1]) == path[:-1]]
            names = {n for c in siblings for n in (c["path"][-1], *(c.get("aliases") or []))}
            if (slip := self.slip(path[-1])) not in names:
                errors["mistyped command"] = [*path[:-1], slip, *words, *operands]
        if _known(command) and operands:
            errors["missing operand"] = [*path, *words, *operands[:-1]]
        if _known(command) and not any(p["variadic"] for p in command["positionals"]):
            errors["extra operand"] = [*path, *["x"] * (len(command["positionals"]) + 1), *words]
        return self.random.choice(sorted(errors.items()))

    def slip(self, word: str) -> str:
        at = self.random.randrange(len(word) - 1)
        before, (first, second), after = word[:at], word[at : at + 2], word[at + 2 :]
        return (
            before
            + self.random.choice([second + first, first, first * 2 + second, "q" + second])
            + after
        )


def _known(command: Json) -> bool:
    operands = command.get("positionals")
    return operands is not None and all(operand["required"] is not None for operand in operands)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calls", description=__doc__)
    parser.add_argument("scans", type=Path, help="a folder that holds TARGET/shape.json")
    parser.add_argument("--misses", type=int, default=0, metavar="N", help="list N a target")
    arguments = parser.parse_args()
    accepted, rejected, missed = [], [], Counter[str]()
    for file in sorted(TRUTH.glob("*.json")):
        catalog = Catalog.load(arguments.scans / file.stem)
        generator = Generator(json.loads(file.read_text()), catalog)
        commands = generator.random.choices(generator.leaves, k=CALLS)
        valid = [[word for part in generator.valid(c) for word in part] for c in commands]
        refused = [
            found.problems[0].message for a in valid if not (found := check_call(catalog, a)).valid
        ]
        passed = [
            (kind, a)
            for kind, a in map(generator.planted, commands)
            if check_call(catalog, a).valid
        ]
        missed.update(kind for kind, _ in passed)
        accepted.append(1 - len(refused) / CALLS)
        rejected.append(1 - len(passed) / CALLS)
        print(f"{file.stem:<14} accepted {accepted[-1]:.3f}  rejected {rejected[-1]:.3f}")
        for miss in (*refused[: arguments.misses], *passed[: arguments.misses]):
            print(f"    {miss}")
    print(f"{'mean':<14} accepted {fmean(accepted):.4f}  rejected {fmean(rejected):.4f}")
    print("planted errors that passed:", dict(missed.most_common()))
    return int(fmean(accepted) < LEAST_ACCEPTED or fmean(rejected) < LEAST_REJECTED)


if __name__ == "__main__":
    raise SystemExit(main())
