"""Scans the programs of programs.txt, and grades their shapes by getopt's tables and tldr's calls.

A third of the programs, chosen by a hash of the name, is sealed: only its totals are printed.
Do not read its pages or scans, or it stops measuring how cliare does on programs new to it.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import shlex
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean

import cliare
from benchmarks import tldr
from benchmarks.accuracy import cache_folder
from benchmarks.survey.truth import Truth, build_shim, faults, read_truth, wrong_values
from cliare.model.saved import SHAPE, SavedScan
from cliare.model.settings import Settings
from cliare.scanning.engine import Scan

_BIN = Path("/usr/bin")


@dataclass
class Result:
    name: str
    has_shape: bool
    confidence: float = 0.0
    #: None without parser truth.
    faults: list[str] | None = None
    wrong_values: list[str] = field(default_factory=list)
    examples: int = 0
    rejected: list[str] = field(default_factory=list)
    #: How many of those have a flag that getopt's tables lack too.
    refuted: int = 0
    typos_caught: list[bool] = field(default_factory=list)


def listed() -> dict[str, str]:
    """The package of each program."""
    lines = Path(__file__).with_name("programs.txt").read_text().splitlines()
    rows = (line.split(": ") for line in lines if not line.startswith("#"))
    return {name: package for package, names in rows for name in names.split()}


def is_sealed(name: str) -> bool:
    return hashlib.sha256(name.encode()).digest()[0] % 3 == 0


def scan(folder: Path) -> None:
    (folder / SHAPE).unlink(missing_ok=True)
    settings = Settings(profile="deep", out=str(folder), jobs=1, timeout=3)
    try:
        Scan([str(_BIN / folder.name)], settings, refresh=True).run(lambda _: "")
    except cliare.CliareError:
        return  # graded as a scan that found nothing


def cached_truth(cache: Path, names: list[str]) -> dict[str, Truth]:
    file = cache / "truth.json"
    known = json.loads(file.read_text()) if file.exists() else {}
    if missing := [name for name in names if name not in known]:
        shim = build_shim(cache)
        for name in missing:
            truth = read_truth(_BIN / name, shim)
            known[name] = truth and asdict(truth)
        file.write_text(json.dumps(known))
    return {name: Truth(**known[name]) for name in names if known[name]}


def grade(folder: Path, truth: Truth | None, examples: list[list[tldr.Args]]) -> Result:
    saved = SavedScan(folder) if (folder / SHAPE).exists() else None
    shape = saved.shape if saved else None
    result = Result(folder.name, has_shape=saved is not None)
    if truth:
        result.faults, result.wrong_values = faults(shape, truth), wrong_values(shape, truth)
    if saved is None:
        return result
    result.confidence, result.examples = saved.scorecard.score.shape_confidence, len(examples)
    scanned = cliare.load(folder)
    for spellings in examples:
        checks = ((args, cliare.check(scanned, args)) for args in spellings)
        if refused := [(args, found) for args, found in checks if not found.valid]:
            args, found = refused[0]
            result.rejected.append(f"{shlex.join(args)}  ({found.problems[0].message})")
            first = found.problems[0]
            if truth and not found.path and first.kind == "unknown_flag":
                result.refuted += not truth.takes(first.token)
        elif typo := tldr.with_typo(spellings[-1]):
            result.typos_caught.append(not cliare.check(scanned, typo).valid)
    return result


def auc(right: list[float], wrong: list[float]) -> float | None:
    """The chance that a right shape has the higher confidence of a pair."""
    pairs = [(a > b) + (a == b) / 2 for a in right for b in wrong]
    return round(fmean(pairs), 3) if pairs else None


def totals(results: list[Result]) -> dict[str, object]:
    judged = [result for result in results if result.faults is not None]
    right = [result for result in judged if not result.faults]
    examples = sum(result.examples for result in results)
    rejected = sum(len(result.rejected) for result in results)
    typos = [caught for result in results for caught in result.typos_caught]
    return {
        "programs": len(results),
        "with_shape": sum(result.has_shape for result in results),
        "with_truth": len(judged),
        "flags_right": _share(len(right), len(judged)),
        "values_right_too": _share(sum(not r.wrong_values for r in right), len(judged)),
        "examples": examples,
        "accepted": _share(examples - rejected, examples),
        "rejected": rejected,
        "rejected_by_getopt_too": sum(result.refuted for result in results),
        "typos_rejected": _share(sum(typos), len(typos)),
        "confidence_auc": auc(
            [result.confidence for result in right], [r.confidence for r in judged if r.faults]
        ),
    }


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.survey", description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, default=cache_folder() / "survey", help="where scans are kept")
    add("--tldr", type=Path, metavar="FILE", help="a tar archive of tldr's pages")
    add("--no-scan", action="store_true", help="grade the scans that are already there")
    add("--open", action="store_true", help="leave the sealed third out")
    add("--only", metavar="A,B", help="scan only these programs")
    add("--misses", type=int, default=0, metavar="N", help="list N misses of each open program")
    add("--packages", action="store_true", help="print the Debian packages to install")
    options = parser.parse_args()
    if options.packages:
        print(*sorted(set(listed().values())))
        return 0
    names = [name for name in listed() if (_BIN / name).exists()]
    if absent := len(listed()) - len(names):
        print(f"{absent} programs are not installed; see --packages.", file=sys.stderr)
    names = [name for name in names if not (options.open and is_sealed(name))]
    options.out.mkdir(parents=True, exist_ok=True)
    truth = cached_truth(options.out, names)
    if not options.no_scan:
        chosen = [name for name in names if not options.only or name in options.only.split(",")]
        with ProcessPoolExecutor() as pool:
            list(pool.map(scan, [options.out / name for name in chosen]))
    examples = tldr.examples(options.tldr, names) if options.tldr else {}
    results = [grade(options.out / n, truth.get(n), examples.get(n, [])) for n in names]
    for result in (result for result in results if not is_sealed(result.name)):
        lacks = [] if result.has_shape else ["no shape"]
        for misses in (lacks, result.faults or [], result.wrong_values, result.rejected):
            if shown := misses[: options.misses]:
                print(f"{result.name} ({result.confidence:.0f}): {'; '.join(shown)}"[:600])
    for part, sealed in (("open", False), ("sealed", True)):
        if chosen_results := [result for result in results if is_sealed(result.name) == sealed]:
            print(part, json.dumps(totals(chosen_results)))
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
