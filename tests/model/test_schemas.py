"""Every stored or printed format has a schema, and a frozen sample that fits it."""

import json
import os
import re
import shutil
import tomllib
from dataclasses import fields
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator as Validator

from cliare.accuracy.suite import read_suite
from cliare.assist.settings import Endpoint, Settings
from cliare.fleet.manifest import load_manifest
from cliare.gate.policy import load_policy
from cliare.model.data import data_folder
from cliare.model.printed import Replies
from cliare.model.schemas import FORMATS, schema_text
from cliare.model.stored import AssistSettings, LlmEndpoint
from cliare.vetting.rules import Rules, user_file
from cliare.vetting.words import Value
from tests.printed import printed
from tests.promises import WRITTEN

ROOT = Path(__file__).parents[2]
VERSION = re.compile(r"""["'](cliare\.[\w.-]+\.v\d+)["']""")
#: The samples that are not named for their schema.
ELSEWHERE = {
    "settings": "fixtures/formats/*/cliare.toml",
    "assist-settings": "fixtures/formats/*/assist.toml",
    "assist-state": "fixtures/formats/*/orchestrator-*.json",
    "score-model": "score-models/*.json",
}


def samples(stem):
    return sorted(ROOT.glob(ELSEWHERE.get(stem, f"fixtures/formats/*/{stem}.*")))


def documents(path):
    text = path.read_text()
    if path.suffix == ".toml":
        return [tomllib.loads(text)]
    return list(map(json.loads, text.splitlines() if path.suffix == ".jsonl" else [text]))


def versions_in(paths):
    return {found for path in paths for found in VERSION.findall(path.read_text())}


def closed(stem, **changes):
    """The schema, made to refuse any key that it does not list."""

    def close(part):
        lists_keys = part.get("type") == "object" and "properties" in part
        return part | {"additionalProperties": False, **changes} if lists_keys else part

    return json.loads(schema_text(stem), object_hook=close)


def test_every_version_in_the_source_has_a_schema_and_a_sample():
    used = versions_in((ROOT / "cliare").rglob("*.py"))
    assert "cliare.why.v1" in used
    assert used - versions_in(data_folder("schemas").iterdir()) == set()
    assert used - versions_in(path for stem in FORMATS for path in samples(stem)) == set()


def test_every_schema_is_generated_and_knows_who_writes_it():
    assert {path.name.partition(".")[0] for path in data_folder("schemas").iterdir()} == {*FORMATS}
    assert {stem for stem, (_, mode) in FORMATS.items() if mode == "validation"} == WRITTEN


@pytest.mark.parametrize("stem", FORMATS)
def test_schemas_are_current(stem):
    stored = (data_folder("schemas") / f"{stem}.schema.json").read_text()
    assert stored == schema_text(stem), "run: python -m cliare.model.schemas"


@pytest.mark.parametrize("stem", FORMATS)
def test_every_format_has_a_sample_that_fits_its_schema(stem):
    found = [document for path in samples(stem) for document in documents(path)]
    assert found, f"add a sample of {stem} to a new folder of fixtures/formats"
    # A sample lacks the keys that have been added since.
    relaxed = Validator(closed(stem, required=[]))
    for document in found:
        if stem in WRITTEN:
            FORMATS[stem][0].model_validate_json(json.dumps(document))
            Validator(json.loads(schema_text(stem))).validate(document)
        else:
            relaxed.validate(document)


def test_the_commands_read_the_samples_of_what_people_write(fixtures, tmp_path, monkeypatch):
    written = fixtures / "formats" / "written"
    assert load_policy(written / "policy.json").required_checks == ("safety.destructive-guard",)
    entries = load_manifest(written / "fleet-manifest.toml").entries
    assert [(e.label, e.settings.profile) for e in entries] == [("sh", "quick"), ("list", "quick")]
    assert [member.framework for member in read_suite(written)] == ["sh"]
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    user_file().parent.mkdir()
    shutil.copy(written / "vet-rules.toml", user_file())
    rules = Rules([])
    assert rules.ruling(rules.unaliased([Value("git"), Value("st")])).decision == "allow"


def test_the_assistants_settings_have_the_keys_of_their_schema():
    assert {"version", *(key.name for key in fields(Settings))} == {*AssistSettings.model_fields}
    assert {key.name for key in fields(Endpoint)} == {*LlmEndpoint.model_fields}


def test_what_the_commands_print_fits_its_schema(cliare, notes, tmp_path, monkeypatch):
    for name in ("CONFIG_HOME", "DATA_HOME", "STATE_HOME", "CACHE_HOME", "RUNTIME_DIR"):
        monkeypatch.setenv(f"XDG_{name}", str(tmp_path / name.lower()))
    monkeypatch.setenv("CLIARE_ASSIST_DAEMON", "0")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    shutil.copy(notes, tmp_path)
    found = printed(cliare, tmp_path)
    found["replies"] = {name: found.pop(name) for name in Replies.model_fields}
    for stem, document in found.items():
        Validator(closed(stem)).validate(document)
