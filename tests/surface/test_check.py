import shlex

import pytest

from cliare.model.errors import InputError
from cliare.surface.catalog import Catalog
from cliare.surface.check import check_call
from tests.plan.fake import Cli, Command, scan_page

LIST_ROWS = [
    "-a, --all             Broken ones too",
    "-l, --long            With sizes",
    "-n, --limit <n>       At most this many",
    "--sort <name|size>    The order",
    "--output <file>       Write the list to a file",
    "--quiet               Say less",
]
QUIET = {"--quiet": None}


@pytest.fixture(scope="module")
def kiln():
    flags = {
        "--all": None,
        "--long": None,
        "--limit": str,
        "--sort": ("name", "size"),
        "--output": str,
    }
    children = {
        "list": Command("List the pots", flags=flags | QUIET, rows=LIST_ROWS),
        "delete": Command("Delete a pot", operands=("pot",), flags=QUIET),
        "exec": Command("Run a command in the kiln", operands=("command",), flags=QUIET),
        "add": Command(
            "Add a pot",
            flags={"--clay": str} | QUIET,
            rows=["--clay <kind>   What it is made of (required)", "--quiet   Say less"],
        ),
    }
    root = Command("Fire pots.", children=children, flags={"--room": str} | QUIET)
    return Catalog(Cli(root, counts_operands=True).scan(profile="deep").shape)


def check(catalog, line):
    return check_call(catalog, shlex.split(line))


@pytest.mark.parametrize(
    ("line", "effect"),
    [
        ("list", "read"),
        ("list -al -n5", "read"),
        ("list -aln 5 --sort=size", "read"),
        ("--room attic --quiet list --limit -1", "read"),
        ("list --output pots.txt", "write"),
        ("list --sort '$(name)' --help", "unknown"),
        ("add --clay=red", "write"),
        ("add --help", "read"),
        ("delete -- --all", "destructive"),
        ("exec stoke --hard -x", "unknown"),
    ],
)
def test_a_call_and_its_effect(kiln, line, effect):
    found = check(kiln, line)
    assert (found.valid, found.effect) == (True, effect)


@pytest.mark.parametrize(
    ("line", "kinds", "suggestion"),
    [
        ("lsit --all", ["unknown_command"], "list --all"),
        ("glaze --all", ["unknown_command"], None),
        ("list --limt=5", ["unknown_flag"], "list --limit=5"),
        ("lst --srot sise", ["unknown_command", "unknown_flag"], "list --sort size"),
        ("list --sort sise", ["bad_choice"], "list --sort size"),
        ("list -long", ["unknown_flag"], "list --long"),
        ("list -az", ["unknown_flag"], None),
        ("list --room attic", ["unknown_flag"], None),
        ("list --limit", ["missing_value"], None),
        ("list --limit --all", ["missing_value"], None),
        ("list --all=some", ["unexpected_value"], None),
        ("list shelf", ["extra_operand"], None),
        ("delete", ["missing_operand"], None),
        ("add", ["missing_flag"], None),
    ],
)
def test_each_problem_is_named_with_its_repair(kiln, line, kinds, suggestion):
    found = check(kiln, line)
    assert [problem.kind for problem in found.problems] == kinds
    assert found.suggestion == (suggestion and tuple(suggestion.split()))
    assert not found.valid


def test_a_flag_of_the_parent_is_sent_back_before_the_command(kiln):
    assert "Put it before `list`" in check(kiln, "list --room attic").problems[0].message


def test_shell_syntax_makes_the_effect_unknown(kiln):
    found = check_call(kiln, ["list", "--limit", "$(wc -l)"])
    assert (found.valid, found.effect) == (True, "unknown")


def test_where_the_shape_is_unsure_it_warns():
    page = "Usage: kiln <command>\n\nCommands:\n  list   List the pots\n  show   Show a pot\n"
    found = check(Catalog(scan_page(page).shape), "list --wet shelf")
    assert (found.valid, found.effect) == (True, "unknown")
    assert {warning.kind for warning in found.warnings} == {
        "unconfirmed_command",
        "unknown_flag",
        "unknown_operand",
    }


def test_a_huge_call_is_refused(kiln):
    with pytest.raises(InputError, match="limited to 10,000 arguments"):
        check_call(kiln, ["x"] * 10_001)


def test_one_operand_fills_the_required_place_before_an_optional_one():
    catalog = Catalog(scan_page("Usage: kiln [<shelf>] <pot>\n").shape)
    doubts = [check(catalog, line).warnings for line in ("", "a", "a b", "a b c")]
    assert [[doubt.token for doubt in found] for found in doubts] == [["pot"], [], [], ["c"]]


@pytest.mark.parametrize(("counts", "verdict"), [(True, "invalid"), (False, "unsure")])
def test_an_extra_operand_is_invalid_only_where_the_parser_refused_one(counts, verdict):
    children = {"list": Command("List the pots"), "delete": Command("Delete a pot")}
    scan = Cli(Command("Fire pots.", children), counts_operands=counts).scan()
    found = check(Catalog(scan.shape), "delete shelf")
    assert (found.verdict, found.valid) == (verdict, not counts)
    assert not any(args[0] == "delete" and "zqxv-operand" in args for args in scan.sent)


@pytest.mark.parametrize("line", ["ls", "del pot", "list --Limit 3"])
def test_a_short_form_or_another_case_may_be_taken(kiln, line):
    assert check(kiln, line).verdict == "unsure"


def test_a_page_of_letters_may_leave_out_their_long_names():
    root = Command("Show pots", flags={"-a": None, "-l": None, "-w": None})
    assert check(Catalog(Cli(root).scan().shape), "--wet").verdict == "unsure"


@pytest.mark.parametrize(("stale", "verdict"), [(1, "invalid"), (5, "unsure")])
def test_many_refused_flags_may_hold_in_another_mode(stale, verdict):
    names = ["--raku", "--salt", "--soda", "--wood", "--pit"][:stale]
    rows = [f"{name}   A way to fire" for name in ("--gas", *names)]
    scan = Cli(Command("Show pots", flags={"--gas": None}, rows=rows)).scan(profile="deep")
    assert check(Catalog(scan.shape), "--raku").verdict == verdict


def test_a_value_may_follow_a_colon():
    catalog = Catalog(scan_page("Usage: kiln [options]\n\n  --set:K=V   Set a dial\n").shape)
    assert check(catalog, "--set:heat.top=9").verdict == "valid"
