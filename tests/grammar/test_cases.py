"""Small real programs whose usage a flat list of operands cannot express."""

import json
from functools import cache

import pytest

import cliare as api


@pytest.fixture(scope="module")
def scan_of(scan, fixtures, strongest_level):
    folders = {"one-deaf": "ordinary"}
    return cache(lambda name: scan(fixtures / folders.get(name, "grammar") / name))


@pytest.fixture(scope="module")
def check(scan_of):
    return lambda name, line: api.check(api.load(scan_of(name).folder), line.split())


@pytest.mark.parametrize(
    ("name", "line", "verdict"),
    [
        ("sift", "--fine", "valid"),
        ("sift", "--coarse --range 1 2 --unit mm", "valid"),
        ("sift", "", "invalid"),
        ("sift", "--fine --coarse", "invalid"),
        ("sift", "--fine --range 1", "invalid"),
        ("sift", "--fine --unit cm", "invalid"),
        ("kiln", "jug", "valid"),
        ("kiln", "--all", "valid"),
        ("kiln", "--compare a b", "valid"),
        ("kiln", "jug heat=900 +brief", "valid"),
        ("kiln", "", "invalid"),
        ("kiln", "--compare a", "unsure"),
        ("kiln", "--all jug", "unsure"),
        pytest.param("wide", "describe-resource-249", "valid", marks=pytest.mark.slow),
        pytest.param("wide", "describe-resource-250", "invalid", marks=pytest.mark.slow),
        ("spaced", "shelf add a --top", "valid"),
        ("spaced", "shelf remove a", "valid"),
        ("spaced", "shelf ad a", "invalid"),
        ("lodge", "book ann --wing east -Q", "valid"),
        ("lodge", "book ann bo --who smith", "unsure"),
        ("lodge", "book", "unsure"),
        ("lodge", "book ann --wnig east", "invalid"),
        ("press", "list --tags a b c top", "invalid"),
        ("press", "list top --tags a b c", "valid"),
        ("press", "list top -e a b --at 1 2", "valid"),
        ("press", "list top --skip a b", "valid"),
        ("press", "list top --color", "valid"),
        ("press", "list top --color=Never", "unsure"),
        ("press", "list top --wide=true", "unsure"),
        ("press", "list top --name --wide", "unsure"),
        ("press", "list top --wide --name", "invalid"),
        ("press", "list --wide", "invalid"),
        ("press", "bind --ink a b top", "invalid"),
        ("press", "bind top --ink a b", "valid"),
        ("press", "bind top", "invalid"),
        ("press", "bind top --no-ink", "unsure"),
        ("press", "wrap sheet --anything -x", "valid"),
        ("press", "wrap", "invalid"),
        ("press", "prime", "unsure"),
        ("press", "fold", "invalid"),
        ("one-deaf", "glue --hot", "valid"),
        ("one-deaf", "trim --margin 3", "valid"),
        ("one-deaf", "trim --margin", "invalid"),
    ],
)
def test_a_call_gets_its_verdict(check, name, line, verdict):
    assert check(name, line).verdict == verdict


def test_a_setting_that_names_an_output_keeps_a_call_from_reading(check):
    effects = [check("kiln", line).effect for line in ("jug heat=900", "jug log=out.txt")]
    assert effects == ["read", "write"]


def test_exclusive_flags_are_no_fault(scan_of):
    assert [i.check for i in scan_of("sift").ledger.issues if i.check.startswith("grammar")] == []


@pytest.mark.slow
def test_a_line_of_any_length_gives_all_its_commands(scan_of):
    assert len([command for command in scan_of("wide").shape.commands if command.path]) == 250


def test_a_word_that_only_starts_commands_is_not_asked_to_be_one(scan_of):
    saved = scan_of("spaced")
    paths = {" ".join(command.path) for command in saved.shape.commands}
    assert paths == {"", "dust", "shelf", "shelf add", "shelf remove"}
    assert not any(("shelf",) in issue.affected_commands for issue in saved.ledger.issues)


def test_explain_gives_the_whole_page_when_asked(cliare, scan_of):
    args = ("surface", "explain", scan_of("spaced").folder, "shelf add", "--format", "json")
    assert json.loads(cliare(*args).stdout)["page"] is None
    page = json.loads(cliare(*args, "--page").stdout)["page"]
    assert page.splitlines()[::3] == [
        "Usage: spaced shelf add [options] <name>",
        "  --top   The highest one",
    ]


def test_why_names_the_rule_and_the_line(cliare, scan_of):
    said = cliare("why", scan_of("spaced").folder, "shelf add --top", "--format", "json").stdout
    (reading,) = json.loads(said)["readings"]
    assert (reading["rule"], reading["first_line"], reading["last_line"]) == ("spelled_row", 4, 4)
    assert reading["excerpt"] == ["  --top  The highest one"]


def test_an_operand_may_start_with_a_dash_if_it_has_a_space(scan_of):
    found = api.check(api.load(scan_of("press").folder), ["list", "- top shelf"])
    assert found.verdict == "unsure"


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({"tags": ["a", "b"]}, "top --tags a b"),
        ({"tags": ["a"]}, "--tags=a top"),
        ({"tags": ["a", "b"], "wide": True}, "--tags a b --wide top"),
    ],
)
def test_a_list_of_values_is_spelled_so_that_it_ends(scan_of, more, expected):
    shape = api.load(scan_of("press").folder)
    argv = api.to_argv(shape, "press_list", {"shelf": "top", **more})
    assert argv[1:] == expected.split()


def test_a_baseline_counts_a_word_that_only_starts_commands_as_read(cliare, scan_of, tmp_path):
    assert cliare("baseline", scan_of("spaced").folder, "--out", "base.json").code == 0
    assert json.loads((tmp_path / "base.json").read_text())["commands"]["shelf"].get("read", True)
