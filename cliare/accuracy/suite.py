"""A folder of targets with their truth: a corpus, or a set of cases."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from cliare.model.documents import load_json
from cliare.model.errors import InputError
from cliare.model.truth import Corpus

#: Cases are written by one hand, so leaving out only one of them would flatter a fit.
CASES_FRAMEWORK = "dialects"


@dataclass(frozen=True, slots=True)
class Member:
    #: Also the name of its folder among the scans.
    id: str
    framework: str
    truth: Path
    #: Relative to the corpus's installed `bin`, or absolute for a case.
    program: Path


def read_suite(folder: Path) -> list[Member]:
    manifest = folder / "corpus.json"
    if manifest.exists():
        corpus = load_json(manifest, Corpus, "Give each target an id, a binary and a framework.")
        return [
            Member(t.id, t.framework, folder / "truth" / f"{t.id}.json", Path(t.binary))
            for t in corpus.targets
        ]
    cases = [
        Member(truth.parent.name, CASES_FRAMEWORK, truth, truth.absolute().with_name("cli"))
        for truth in sorted(folder.glob("*/truth.json"))
    ]
    if not cases:
        raise InputError(
            f"There is no truth in {folder}. "
            "Give a folder with corpus.json and truth/, or with NAME/truth.json cases."
        )
    return cases
