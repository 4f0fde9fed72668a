"""Valid calls that a page only half describes, each on an invented CLI."""

import shlex

import pytest

from cliare.surface.catalog import Catalog
from cliare.surface.check import check_call
from tests.infer.test_commands_in_the_wild import (
    ROOT,
    leaf,
    leaves,
    manual,
    scan_pages,
    words_sent,
)
from tests.plan.fake import Scan, error, ok, scan_page


def check(scan, line):
    return check_call(Catalog(scan.shape), shlex.split(line))


def rows(*heads):
    return "OPTIONS\n" + "".join(f"       {head}\n           Tune the list.\n\n" for head in heads)


def scan_list(terse, synopsis, body, otherwise=None):
    pages = {"list --help": manual("kiln-list", synopsis, body), "list -h": terse}
    return scan_pages({"--help": ROOT, **leaves("show"), **pages}, otherwise)


def outside_a_project(args):
    return error("fatal: no kiln here", 1) if args[:1] == ("list",) else None


def test_the_one_form_shown_outside_a_project_is_widened_by_the_manual():
    terse = "Usage: kiln list --raw [options] <pot> <pot>\n\nOptions:\n  --wet   Wet ones\n"
    forms = ("[<pot>]", "--fired [<pot>]", "--raw <pot> <pot>")
    synopsis = "\n       ".join(f"kiln list [options] {form}" for form in forms)
    scan = scan_list(terse, synopsis, rows("--wet"))
    for line in ("list", "list a", "list --fired", "list --raw a b"):
        found = check(scan, line)
        assert (found.problems, found.warnings, found.effect) == ((), (), "read")
    # Here the parser would refuse it, which would say nothing of the other forms.
    assert "--fired" not in words_sent(scan)


def test_a_flag_that_the_manual_demands_too_stays_required():
    terse = "Usage: kiln list --raw [options]\n\nOptions:\n  --wet   Wet ones\n"
    scan = scan_list(terse, "kiln list --raw [options]", rows("--wet"), outside_a_project)
    assert [problem.kind for problem in check(scan, "list").warnings] == ["missing_flag"]
    assert scan.flags("list")["--raw"].required


def test_the_manual_may_make_an_operand_optional():
    terse = "Usage: kiln list [options] <pot>\n\nOptions:\n  --wet   Wet ones\n"
    scan = scan_list(terse, "kiln list [options] [<pot>]", rows("--wet"), outside_a_project)
    assert check(scan, "list").valid


def test_an_abridged_page_is_completed_from_the_manual_but_not_overruled():
    body = rows("--wet=<how>", "-p, --plain", "--tall", "--side", "--output=<file>")
    scan = scan_list(leaf("list"), "kiln list [options]", body, outside_a_project)
    flags = scan.flags("list")
    assert set(flags) == {"--wet", "--plain", "--tall", "--side", "--output"}
    assert flags["--wet"].value_kind == "boolean"
    assert [check(scan, f"list {flag}").effect for flag in ("-p", "--output=x")] == [
        "read",
        "write",
    ]


def test_the_parser_still_refutes_a_flag_of_the_manual():
    scan = scan_list(leaf("list"), "kiln list", rows("--raw", "--tall", "--side", "--gone"))
    assert set(scan.flags("list")) == {"--wet", "--raw", "--tall", "--side"}


@pytest.mark.parametrize(
    ("page", "line"),
    [
        ("Usage: kiln [--wet]\n            [-r | --raw] [--tall]\n", "--tall -r"),
        ("Usage: kiln <pot> (same as `fire pot`)\n", "jug"),
        ("Usage: kiln\n\nOptions:\n  -<n>, -n <n>, --most=<n>   At most this many\n", "-n 5"),
        ("Usage: kiln\n\nOptions:\n  --fine[=<s>], --style=<s>   The style\n", "--fine"),
        ("Usage: kiln\n\nOptions:\n  --tabs=<n>, --tabs   Widen them\n", "--tabs"),
        ("Usage: kiln\n\nOptions:\n  --clay <red|grey>   'r' or 'red': rusty\n", "--clay r"),
    ],
)
def test_a_valid_call_raises_no_doubt(page, line):
    found = check(scan_page(page), line)
    assert (found.problems, found.warnings) == ((), ())


def test_aliases_need_no_indent():
    page = f"List the pots.\n\nAliases:\nlist, ls\n\n{leaf('list')}"
    scan = scan_pages({"--help": ROOT, **leaves("show"), "list --help": page})
    assert check(scan, "ls --wet").path == ("list",)


def test_words_after_the_dashes_may_be_for_another_program():
    scan = scan_page("Usage: kiln <pot> [-- <args>]\n\nList a pot.\n")
    assert [check(scan, line).verdict for line in ("a -- -x b", "a b")] == ["valid", "unsure"]
    assert [check(scan, line).effect for line in ("a", "a -- -x")] == ["read", "unknown"]


@pytest.mark.parametrize(
    ("page", "loose", "wrong"),
    [
        ("Usage: kiln [--all] <pot>...\n", "--all", ""),
        ("Usage: kiln [--keep-dry]\n", "-D", "--frobnicate"),
        ("Usage: kiln [<shelf-option>] [--wet] <pot>\n", "--attic a", "--wet"),
        ("Usage: kiln list\n   or: kiln show <pot>\n   or: kiln --hue [<a>]\n", "x y", "show"),
    ],
)
def test_usage_that_no_parser_confirmed_is_only_a_sketch(page, loose, wrong):
    scan = scan_page(page)
    assert check(scan, loose).verdict == "unsure"
    assert check(scan, wrong).verdict != "valid"


def test_a_letter_and_a_word_that_a_comma_joins_in_usage_are_one_flag():
    flag = scan_page("Usage: kiln [ -g, --glaze NAME ] <pot>\n").flags()["--glaze"]
    assert (flag.short, flag.value_kind) == ("-g", "required")


def test_the_flag_of_one_form_is_not_tried_after_that_of_another():
    def answer(args):
        if args == ("--help",):
            return ok("Usage: kiln --wet <pot>\n   or: kiln --raw <pot>\n\nShow a pot.\n")
        rest = args[1:] if args[:1] in (("--wet",), ("--raw",)) else args
        return error(f"error: unknown option '{rest[0]}'" if rest else "error: missing operand")

    flags = Scan(answer, profile="deep").flags()
    assert {name for name, flag in flags.items() if flag.runtime_confirmed} >= {"--wet", "--raw"}


def test_a_parser_that_refuses_every_value_that_we_can_send_refutes_no_flag():
    rows = "".join(f"  --{name} <it>   Set the {name}\n" for name in ("heat", "time", "clay"))

    def answer(args):
        if args == ("--help",):
            return ok(f"Usage: kiln [options]\n\nList the pots.\n\nOptions:\n{rows}")
        return error(f'error in argument "{args[0]}"') if args else ok("jug\n")

    assert set(Scan(answer, profile="deep").flags()) >= {"--heat", "--time", "--clay"}
