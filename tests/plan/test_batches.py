import json

import pytest

from tests.plan.fake import Cli, Command, Scan, error, ok


def scan_list(joins=True, **fields):
    children = {"list": Command("List the pots", **fields), "add": Command("Add a pot")}
    return Cli(Command("A pottery studio", children), joins=joins).scan(profile="deep")


def confirmed(scan):
    flags = scan.flags("list").items()
    return {name: flag.value_kind for name, flag in flags if flag.runtime_confirmed}


@pytest.mark.parametrize("joins", [True, False])
def test_flags_are_confirmed_with_or_without_joined_values(joins):
    scan = scan_list(joins, flags={"--wet": None, "--cone": str, "--clay": str, "--tall": None})
    assert confirmed(scan) == {
        "--wet": "boolean",
        "--cone": "required",
        "--clay": "required",
        "--tall": "boolean",
    }


@pytest.mark.parametrize("stale", ["--raku", "--raku <style>"])
@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_stale_flag_is_refuted_and_its_neighbours_confirmed(stale, position):
    rows = ["--wet            Only wet pots", "--cone <n>       Only this cone"]
    rows.insert(position, f"{stale:<17}Only raku ware")
    scan = scan_list(flags={"--wet": None, "--cone": str}, rows=rows)
    assert "--raku" not in scan.flags("list")
    assert confirmed(scan) == {"--wet": "boolean", "--cone": "required"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_value_that_help_omits_is_learned(order):
    rows = ["--cone   Only this cone", "--wet    Only wet pots"][::order]
    scan = scan_list(flags={"--cone": str, "--wet": None}, rows=rows)
    assert confirmed(scan) == {"--cone": "required", "--wet": "boolean"}


def test_a_value_that_help_invents_is_dropped():
    scan = scan_list(flags={"--wet": None}, rows=["--wet <level>   Only wet pots"])
    assert confirmed(scan) == {"--wet": "boolean"}


@pytest.mark.parametrize("value", ["<kind>", "<ash|tin>"])
def test_an_error_gives_the_choices(value):
    scan = scan_list(flags={"--glaze": ("salt", "slip")}, rows=[f"--glaze {value}   The coat"])
    assert scan.flags("list")["--glaze"].choices == ("salt", "slip")


def test_a_parser_that_ignores_nonsense_confirms_nothing():
    scan = scan_list(flags={"--wet": None}, lenient=True)
    assert "--wet" in scan.flags("list")
    assert confirmed(scan) == {}


def test_flags_that_exit_early_stay_out_of_batches():
    scan = scan_list(flags={"--wet": None, "--version": None})
    assert [args for args in scan.sent if args[0] == "list" and "--version" in args] == []


def test_more_flags_than_one_batch_holds():
    assert len(confirmed(scan_list(flags={f"--tag{n}": None for n in range(170)}))) == 170


@pytest.mark.parametrize(
    ("epilogue", "complaint"),
    [
        ("JSON FIELDS\n  cone, glaze\n", "error: fields are needed"),
        ("", "Give one or more fields for `--json`:\n  cone\n  glaze"),
        ("", "error: --json needs some of these fields: cone, glaze"),
    ],
)
def test_a_field_list_comes_from_the_page_or_the_error(epilogue, complaint):
    def body(given):
        fields = given.get("--json", "").split(",")
        return ok(json.dumps([dict.fromkeys(fields, 1)]) if "--json" in given else "urn\n")

    rows = ["--json fields   Output JSON with these fields"]
    listing = Command("List the pots", flags={"--json": str}, rows=rows, epilogue=epilogue)
    listing.body = body
    cli = Cli(Command("A pottery studio", {"list": listing}))
    scan = Scan(lambda args: error(complaint) if args[-1] == "--json" else cli(args))
    (contract,) = scan.shape.output_contracts
    assert contract.argv_fragment == ("--json", "cone,glaze")
    assert contract.parse_success
    assert list(contract.output_schema["items"]["properties"]) == ["cone", "glaze"]


def test_a_mode_that_prints_prose_fails_to_parse():
    (contract,) = scan_list(flags={"--json": None}).shape.output_contracts
    assert (contract.mode, contract.probed, contract.parse_success) == ("json", True, False)


@pytest.mark.parametrize(
    ("summary", "sent", "effect"),
    [
        ("Print the table of cones and exit", True, None),
        ("Output the licence and exit", True, None),
        ("Write a default settings file and exit", False, "write"),
        ("Squeeze the ledger, then exit", False, "unknown"),
    ],
)
def test_a_flag_that_ends_the_program_is_tried_only_if_it_just_shows(summary, sent, effect):
    root = Command("Show pots", flags={"--cones": None}, rows=[f"--cones   {summary}"])
    scan = Cli(root).scan(profile="deep")
    assert any("--cones" in args for args in scan.sent) == sent
    assert scan.flags("")["--cones"].effect == effect
