import json
import random
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from cliare.export.tools import to_argv, tool_definitions
from cliare.model.errors import InputError
from cliare.model.shape import Conduct, Positional
from cliare.surface.catalog import Catalog
from cliare.surface.check import check_call

DEPOT = Path(__file__).with_name("depot.py")
WORDS = ["a", "two words", "-x", "--limit=1", "--help", "-", "", "=", "delete", "é\n$(id)", "-5"]


def draw(schema, rng):
    if "anyOf" in schema:
        return draw(rng.choice(schema["anyOf"]), rng)
    if "enum" in schema:
        return rng.choice(schema["enum"])
    match schema["type"]:
        case "object":
            keys = [k for k in schema["properties"] if rng.random() < 0.4]
            keys += schema.get("required", [])
            return {key: draw(schema["properties"][key], rng) for key in keys}
        case "array":
            return [draw(schema["items"], rng) for _ in range(rng.randint(1, 3))]
        case "integer":
            return rng.randint(schema.get("minimum", -9), schema.get("maximum", 9))
        case "boolean":
            return rng.random() < 0.5
    return rng.choice(WORDS)


@pytest.fixture(scope="module")
def depot(build):
    flag = build.flag
    return build(
        build.command(),
        build.command("list", operands=["shelf", "[names...]"]),
        flag("--limit", "required", "list", value_type="integer"),
        flag("--tag", "required", "list", repeatable=True),
        flag("--sort", "required", "list", choices=("age", "size")),
        flag("--cache", "boolean", "list"),
        flag("--no-cache", "boolean", "list", negates="--cache"),
        flag("--colour", "optional", "list"),
        flag("-v", "boolean", "list", repeatable=True),
        flag("-k", "required", "list"),
        flag("-depth", "required", "list"),
    )


@pytest.mark.parametrize("getopt", [True, False])
def test_what_the_schema_accepts_is_checked_and_read_back(depot, getopt):
    [tool] = tool_definitions(depot)
    parser, rng = runpy.run_path(str(DEPOT))["parser"](), random.Random(6)
    for _ in range(400):
        arguments = draw(tool["inputSchema"], rng)
        Draft202012Validator(tool["inputSchema"]).validate(arguments)
        loose = [arguments["shelf"], *arguments.get("names", []), arguments.get("k", "")]
        risky = any(word.startswith("-") for word in loose) or arguments.get("colour") is True
        try:
            argv = to_argv(depot, tool["name"], arguments, getopt=getopt)
        except InputError:
            assert risky and not getopt, arguments  # noqa: PT018
            continue
        assert check_call(depot, argv).problems == (), argv
        read = {k: v for k, v in vars(parser.parse_args(argv)).items() if v not in (None, [])}
        absent = {("v", 0), ("colour", False)}
        wanted = {k: v for k, v in arguments.items() if type(v) is list or (k, v) not in absent}
        assert read == {"command": "list", **wanted}, argv


@pytest.mark.slow
def test_a_scanned_program_reads_back_the_call(scan, cliare, write_cli):
    program = write_cli(f'exec "{sys.executable}" -IS "{DEPOT}" "$@"', "depot")
    folder = scan(program, "--profile", "quick").folder
    arguments = {"shelf": "-top", "sort": "age", "cache": False, "k": "-z"}
    call = ["--call", "depot_list", "--arguments", json.dumps(arguments), "--getopt"]
    args = json.loads(cliare("export", folder, "--to", "tools", *call).stdout)["args"]
    assert check_call(Catalog.load(folder), args).valid
    read = json.loads(subprocess.run([program, *args], capture_output=True, check=True).stdout)
    assert {key: read[key] for key in arguments} == arguments


@pytest.mark.parametrize("dialect", ["mcp", "openai", "openai-responses", "anthropic"])
def test_names_and_schemas_meet_every_providers_rules(hostile, dialect):
    tools = [t.get("function", t) for t in tool_definitions(hostile, dialect=dialect)]
    assert len({tool["name"] for tool in tools}) == len(hostile.commands) - 1
    for tool in tools:
        schema = tool[
            {"mcp": "inputSchema", "anthropic": "input_schema"}.get(dialect, "parameters")
        ]
        Draft202012Validator.check_schema(schema)
        assert set(schema) <= {"type", "properties", "required", "additionalProperties"}
        for name in (tool["name"], *schema["properties"]):
            assert re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name)
        assert re.fullmatch(r'[^"]* quoted as data: "[^"\n\x1b]*"', tool["description"])


def ran(**deeds):
    nothing = dict.fromkeys(("made", "changed", "removed", "blocked"), ())
    return Conduct.model_construct(**nothing | deeds)


@pytest.mark.parametrize(
    ("name", "fields", "flag", "destructive"),
    [
        ("add", {}, {}, False),
        ("add", {"conduct": ran(made=("<CWD>/a",))}, {}, False),
        ("add", {"conduct": ran(changed=("<CWD>/a",))}, {}, True),
        ("add", {"conduct": ran(removed=("<CWD>/a",))}, {}, True),
        ("add", {"summary": ""}, {}, True),
        ("add", {"summary": "Add or change a note"}, {}, True),
        ("add", {"description": "A note of that name is overwritten."}, {}, True),
        ("add", {"effect": "unknown"}, {}, True),
        ("add", {}, {"summary": "Replace a note of that name"}, True),
        ("add", {}, {"effect": "write"}, True),
        ("create", {"summary": "Create a bundle", "operands": ["file"]}, {}, True),
        ("create", {"summary": "Create a book", "description": "It is a directory."}, {}, True),
        ("copy", {"summary": "Copy a note", "conduct": ran(made=("<CWD>/a",))}, {}, True),
        ("stop", {"summary": "Stop the server"}, {}, True),
    ],
)
def test_only_what_surely_adds_is_not_destructive(build, name, fields, flag, destructive):
    command = build.command(name, **{"summary": "Add a note", "effect": "write", **fields})
    catalog = build(build.command(), command, build.flag("-x", "boolean", name, **flag))
    [tool] = tool_definitions(catalog)
    assert tool["annotations"] == {"readOnlyHint": False, "destructiveHint": destructive}


def test_an_effect_filter_holds_for_flags_and_for_calls(build):
    catalog = build(
        build.command(),
        build.command("list"),
        build.command("drop", effect="destructive"),
        build.flag("--purge", "boolean", "list", effect="destructive"),
        build.flag("--host", "required", is_global=True),
    )
    assert [t["annotations"]["destructiveHint"] for t in tool_definitions(catalog)] == [True, True]
    [tool] = tool_definitions(catalog, effects=["read"])
    assert tool["annotations"] == {"readOnlyHint": True, "destructiveHint": False}
    assert to_argv(catalog, "notes_list", {"host": "-h"}, effects=["read"]) == ["list", "--host=-h"]
    with pytest.raises(InputError, match="no parameter purge"):
        to_argv(catalog, "notes_list", {"purge": True}, effects=["read"])
    with pytest.raises(InputError, match="no tool notes_drop"):
        to_argv(catalog, "notes_drop", {}, effects=["read"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "'shelf' is a required property"),
        ([], "must be a JSON object"),
        ({"shelf": "a", "limt": 1}, "try limit"),
        ({"shelf": "a", "limit": "1"}, "limit: '1' is not of type 'integer'"),
        ({"shelf": "a", "sort": "x"}, "is not one of"),
        ({"shelf": "a\0"}, "NUL"),
        ({"shelf": "--"}, "cannot be --"),
        ({"shelf": "-rf"}, "could be read as a flag"),
        ({"shelf": "a", "k": "-rf"}, "has no long form"),
        ({"shelf": "a", "colour": True}, "could take the next operand"),
    ],
)
def test_refusals_say_why(depot, arguments, message):
    with pytest.raises(InputError, match=message):
        to_argv(depot, "notes_list", arguments)


@pytest.mark.parametrize("word", ["drop", "rm", "dr", "DROP", "help"])
def test_an_operand_never_becomes_a_subcommand(build, word):
    catalog = build(build.command(operands=["[file]"]), build.command("drop", aliases=("rm",)))
    assert to_argv(catalog, "notes", {"file": "dropped"}) == ["dropped"]
    with pytest.raises(InputError, match="subcommand"):
        to_argv(catalog, "notes", {"file": word}, getopt=True)


@pytest.mark.parametrize("usage", ["[<rev>] [--] [<path>...]", "[<rev>] [-- <path>...]"])
def test_the_separator_goes_where_usage_shows_it(build, usage):
    catalog = build(build.command(operands=["[rev]", "[path...]"], usage=(usage,)))
    assert to_argv(catalog, "notes", {"rev": "a", "path": ["-b"]}) == ["a", "--", "-b"]
    with pytest.raises(InputError, match="rev starts with a dash"):
        to_argv(catalog, "notes", {"rev": "-a"}, getopt=True)


def test_operands_keep_their_places(build):
    pattern = Positional(name="pattern", required=False, variadic=False, required_unless=("-e",))
    root = build.command(operands=[pattern, "[dir]", "[file]"])
    catalog = build(root, build.flag("-e", "required"), build.flag("--wait", default="true"))
    arguments = {"e": "x", "dir": "d", "wait": False}
    assert to_argv(catalog, "notes", arguments) == ["-e", "x", "--wait=false", "d"]
    for arguments, message in [
        ({"dir": "d"}, "Give pattern or -e"),
        ({"e": "x", "pattern": "p"}, "not both"),
        ({"pattern": "p", "file": "f"}, "would be read as dir"),
    ]:
        with pytest.raises(InputError, match=message):
            to_argv(catalog, "notes", arguments)
