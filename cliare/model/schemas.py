"""Generates schemas/ from the models: `python -m cliare.model.schemas`."""

from __future__ import annotations

import json

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from cliare.model.answers import Explanation, Listing, QueryAnswer
from cliare.model.baseline import Baseline
from cliare.model.call import CallCheck
from cliare.model.data import data_folder
from cliare.model.diff import Diff
from cliare.model.evidence_lines import EvidenceLine
from cliare.model.files import write_atomically
from cliare.model.fleet import Fleet
from cliare.model.gate import Gate
from cliare.model.library import Library, Vetting
from cliare.model.packets import HarnessPacket, MaintainerPacket, SecurityPacket
from cliare.model.policy import Policy
from cliare.model.printed import CalibrationReport, Evaluation, Replies, Summary, Why
from cliare.model.score_model import ModelFile
from cliare.model.scorecard import Ledger, Scorecard
from cliare.model.settings import Settings
from cliare.model.shape import CommandIndex, Shape
from cliare.model.stored import AssistSettings, AssistState, FleetManifest, UserVetRules
from cliare.model.truth import Corpus, TruthFile

#: Files that we write always hold every key; files that people write may leave defaults out.
FORMATS: dict[str, tuple[type[BaseModel], JsonSchemaMode]] = {
    "shape": (Shape, "serialization"),
    "command-index": (CommandIndex, "serialization"),
    "scorecard": (Scorecard, "serialization"),
    "issues": (Ledger, "serialization"),
    "evidence": (EvidenceLine, "serialization"),
    "maintainer-packet": (MaintainerPacket, "serialization"),
    "harness-packet": (HarnessPacket, "serialization"),
    "security-packet": (SecurityPacket, "serialization"),
    "baseline": (Baseline, "serialization"),
    "diff": (Diff, "serialization"),
    "gate": (Gate, "serialization"),
    "fleet": (Fleet, "serialization"),
    "query": (QueryAnswer, "serialization"),
    "explanation": (Explanation, "serialization"),
    "listing": (Listing, "serialization"),
    "call-check": (CallCheck, "serialization"),
    "vetting": (Vetting, "serialization"),
    "library": (Library, "serialization"),
    "summary": (Summary, "serialization"),
    "why": (Why, "serialization"),
    "eval": (Evaluation, "serialization"),
    "calibration": (CalibrationReport, "serialization"),
    "replies": (Replies, "serialization"),
    "assist-state": (AssistState, "serialization"),
    "settings": (Settings, "validation"),
    "policy": (Policy, "validation"),
    "fleet-manifest": (FleetManifest, "validation"),
    "vet-rules": (UserVetRules, "validation"),
    "assist-settings": (AssistSettings, "validation"),
    "corpus": (Corpus, "validation"),
    "score-model": (ModelFile, "validation"),
    "truth": (TruthFile, "validation"),
}


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        """A title that repeats the key says nothing."""
        return False


def schema_text(stem: str) -> str:
    kind, mode = FORMATS[stem]
    schema = kind.model_json_schema(by_alias=True, mode=mode, schema_generator=_Generator)
    return json.dumps({"$schema": _Generator.schema_dialect, **schema}, indent=2) + "\n"


def main() -> None:
    for stem in FORMATS:
        write_atomically(data_folder("schemas") / f"{stem}.schema.json", schema_text(stem).encode())


if __name__ == "__main__":
    main()
