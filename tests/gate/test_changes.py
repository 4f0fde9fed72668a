"""Each class of change, as a pair of real CLIs that `guard` is run on."""

import json

import pytest

from cliare.gate.compare import compare
from cliare.gate.files import dump_baseline, load_baseline
from cliare.gate.stored import compare_stored, load_pairs
from cliare.gate.witness import Witness
from tests.gate.shelf import RELEASE, changed, script


def rename(table, old, new):
    table[new] = table.pop(old)


def flags(table):
    return table["list"]["flags"]


def prints(text):
    return lambda t: t["list"].update(json=text)


BOOK = '[{"id": 1, "title": "Salt", "author": {"name": "Ode"}}]'
# The change, then its kind, its subject and the likely new name.
BREAKING = {
    "command removed": (lambda t: t.pop("status"), "command_removed", "status", None),
    "command renamed": (lambda t: rename(t, "add", "enter"), "command_renamed", "add", "enter"),
    "alias removed": (lambda t: t["list"].pop("aliases"), "alias_removed", "ls", None),
    "flag removed": (lambda t: flags(t).pop("--long"), "flag_removed", "--long", None),
    "flag renamed": (
        lambda t: rename(flags(t), "--long", "--wide"),
        "flag_renamed",
        "--long",
        "--wide",
    ),
    "short flag removed": (lambda t: flags(t)["--limit"].pop("short"), "alias_removed", "-n", None),
    "choice removed": (
        lambda t: flags(t)["--sort"].update(value="<year|id>"),
        "choice_removed",
        "--sort",
        None,
    ),
    "choice renamed": (
        lambda t: flags(t)["--sort"].update(value="<titles|year>"),
        "choice_renamed",
        "--sort",
        "titles",
    ),
    "one choice left": (
        lambda t: flags(t)["--sort"].update(value="{year}"),
        "choice_removed",
        "--sort",
        None,
    ),
    "type": (
        lambda t: flags(t)["--limit"].update(value="DURATION"),
        "type_changed",
        "--limit",
        None,
    ),
    "new required flag": (
        lambda t: t["add"]["flags"].update(
            {"--room": {"value": "ROOM", "about": "Where (required)"}}
        ),
        "flag_required",
        "--room",
        None,
    ),
    "new required operand": (
        lambda t: t["add"]["operands"].append("<room>"),
        "operand_required",
        "room",
        None,
    ),
    "arity": (lambda t: flags(t)["--long"].update(value="WIDTH"), "arity_changed", "--long", None),
    "output mode lost": (lambda t: flags(t).pop("--json"), "output_removed", "json", None),
    "output broken": (prints("Loading...\n" + BOOK), "output_broken", "json", None),
    "output empty": (prints(""), "output_broken", "json", None),
    "key removed": (prints(BOOK.replace('"title": "Salt", ', "")), "key_removed", "[].title", None),
    "key renamed": (
        prints(BOOK.replace("title", "titles")),
        "key_renamed",
        "[].title",
        "[].titles",
    ),
    "key retyped": (prints(BOOK.replace("1", '"1"')), "key_retyped", "[].id", None),
    "new precondition": (
        lambda t: t["status"].update(body="die 'not logged in; run `shelf login`'"),
        "precondition_added",
        "auth_required",
        None,
    ),
    "more dangerous": (
        lambda t: t["add"].update(summary="Add a book and delete its copies"),
        "effect_raised",
        "destructive",
        None,
    ),
    "new crash": (
        lambda t: t["status"].update(body="kill -SEGV $$"),
        "check_failed",
        "execution.no-crash",
        None,
    ),
}
# The change, then its kind and the bump.
HARMLESS = {
    "command added": (
        lambda t: t.update(purge={"summary": "Delete every book"}),
        "command_added",
        "minor",
    ),
    "flag added": (
        lambda t: flags(t).update({"--all": {"about": "Lent ones too"}}),
        "flag_added",
        "minor",
    ),
    "choice added": (
        lambda t: flags(t)["--sort"].update(value="<title|year|id>"),
        "choice_added",
        "minor",
    ),
    "operand added": (
        lambda t: t["add"]["operands"].append("[<room>]"),
        "operands_widened",
        "minor",
    ),
    "key added": (prints(BOOK.replace('"id": 1', '"id": 1, "lent": false')), "key_added", "minor"),
    "old name kept": (
        lambda t: (rename(t, "add", "enter"), t["enter"].update(aliases=["add"])),
        "alias_added",
        "minor",
    ),
    "summary reworded": (
        lambda t: t["list"].update(summary="List what is here"),
        "command_reworded",
        "patch",
    ),
    "flag reworded": (
        lambda t: flags(t)["--long"].update(about="With marks"),
        "flag_reworded",
        "patch",
    ),
    "choices made optional": (
        lambda t: t["lend"].update(operands=["[{home,work}]"]),
        "operands_widened",
        "minor",
    ),
    "list is empty": (prints("[]"), "keys_unmeasured", "none"),
}


@pytest.fixture(scope="module")
def released(scan, tmp_path_factory):
    tool = tmp_path_factory.mktemp("released") / "shelf"
    tool.write_text("#!/bin/sh\n" + script(RELEASE))
    tool.chmod(0o755)
    path = tool.with_name("baseline.json")
    path.write_bytes(dump_baseline(load_baseline(scan(tool).folder)))
    return path


@pytest.fixture
def guard(cliare, write_cli, released, tmp_path):
    def guard(change, *options):
        tool = write_cli(script(changed(change)), "shelf")
        code = cliare("guard", tool, "--baseline", released, "--out", "new", *options).code
        return code, compare_stored(load_pairs(released, tmp_path / "new"))

    return guard


@pytest.mark.slow
@pytest.mark.parametrize("name", BREAKING)
def test_a_break_fails_the_gate(guard, name):
    change, *expected = BREAKING[name]
    code, diff = guard(change)
    found = [[c.kind, c.subject, c.renamed_to] for c in diff.of("breaking", "regression")]
    assert expected in found
    assert (code, diff.bump) == (1, "major")


@pytest.mark.slow
@pytest.mark.parametrize("name", HARMLESS)
def test_an_addition_or_a_rewording_passes(guard, name):
    change, kind, bump = HARMLESS[name]
    code, diff = guard(change)
    assert kind in [c.kind for c in diff.changes]
    assert (code, diff.bump) == (0, bump)


def test_no_change_is_no_difference(guard):
    code, diff = guard(lambda table: None)
    assert (code, diff.changes, diff.bump) == (0, (), "none")


@pytest.mark.parametrize("limit", [("--only", "status"), ("--max-probes", "3")])
def test_what_was_not_reached_is_neither_removed_nor_passed(guard, limit):
    code, diff = guard(lambda table: flags(table).pop("--long"), *limit)
    assert ("add",) in [change.command_path for change in diff.of("unmeasured")]
    assert "command_removed" not in [change.kind for change in diff.changes]
    assert code != 0


def edited(released, tmp_path, edit):
    document = json.loads(released.read_text())
    edit(document)
    (tmp_path / "edited.json").write_text(json.dumps(document))
    return load_baseline(tmp_path / "edited.json")


def test_a_check_newer_than_the_baseline_is_advisory(released, tmp_path):
    old = edited(released, tmp_path, lambda d: d["checks"].pop("discovery.version"))
    new = edited(
        released,
        tmp_path,
        lambda d: d["checks"]["discovery.version"].update({"except": {"fail": [""]}}),
    )
    changes = compare(old, Witness(new)).changes
    assert [(c.impact, c.kind) for c in changes] == [("advisory", "check_new")]


def test_a_flag_that_stops_being_global_is_gone_only_where_it_is_not_listed(released, tmp_path):
    def local(document):
        for key in ("", "lend", "list", "status"):
            document["commands"][key].setdefault("flags", {})["--quiet"] = {}

    old = edited(
        released,
        tmp_path,
        lambda d: d["commands"][""]["flags"].update({"--quiet": {"global": True}}),
    )
    diff = compare(old, Witness(edited(released, tmp_path, local)))
    assert [(c.kind, c.command_path) for c in diff.changes] == [("flag_removed", ("add",))]


def test_a_baseline_is_sorted_and_holds_no_path(released):
    text = released.read_text()
    assert list(json.loads(text)["commands"]) == ["", "add", "lend", "list", "status"]
    assert str(released.parent) not in text
    assert '"--long": {"about": ' in text
