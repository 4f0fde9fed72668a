"""The named recognisers, each on the example in its own docstring, and what none of them reads."""

import pytest

from cliare.extract import option_layouts, pointers
from cliare.extract.normalise import LINE_LIMIT
from cliare.extract.page import parse_page


def page(text):
    return parse_page(f"Usage: kiln [options]\n\nOptions:\n{text}\n", frozenset({"kiln"}))


@pytest.mark.parametrize(
    "layout", [*option_layouts.LAYOUTS, *option_layouts.GRIDS], ids=lambda layout: layout.__name__
)
def test_a_layout_reads_its_example_and_is_named_as_the_source(layout):
    read = page(f"  {layout.__doc__}")
    assert {read.sources[row.name].rule for row in read.options} == {layout.__name__}
    assert read.unread == ()


@pytest.mark.parametrize(
    ("row", "flags"),
    [
        ("-1 ... -3    how hard to try", {"-1": None, "-2": None, "-3": None}),
        ("-[uU]tool    pick up or put down", {"-u": "tool", "-U": "tool"}),
        ("-Bdepth    bite to this depth", {"-B": "depth"}),
        ("+[no]brief    print less", {"+brief": None, "+nobrief": None}),
        ("--cone=N    -c N    fire to this cone", {"--cone": "N"}),
        ("-c  <cone>    --cone=<cone>", {"--cone": "cone"}),
        ("-w = wet pots  -d = dry pots", {"-w": None, "-d": None}),
        ("--cone N or -c N    fire to this cone", {"--cone": "N"}),
        ("-damp -heat LEVELS -slow", {"-damp": None, "-heat": "LEVELS", "-slow": None}),
        ("-f   fire old pots     -u   unload them", {"-f": None, "-u": None}),
    ],
)
def test_a_row_gives_its_flags_and_their_values(row, flags):
    assert {found.name: found.value_name for found in page(f"  {row}").options} == flags


@pytest.mark.parametrize(
    ("recogniser", "expected"),
    [
        (pointers.listed_pointer, [("commands",)]),
        (pointers.help_topic, [("help", "switches")]),
        (pointers.flag_topics, [("--help", "every")]),
        (pointers.longer_help_flag, [("--help-more",)]),
    ],
)
def test_a_pointer_is_found_in_its_example(recogniser, expected):
    assert list(recogniser(recogniser.__doc__)) == expected


def test_a_line_that_is_cut_is_counted_as_unread():
    assert page("  --wet   Coat it\n  --dry   " + "bake it " * LINE_LIMIT).unread == (5,)


def test_a_page_that_starts_each_line_with_the_programs_name():
    lines = ["usage: kiln COMMAND", "COMMAND is one of:", "  load   Load it", "  fire   Fire it"]
    lines += ["OPTIONS are:", "  -q, --quiet   Say less"]
    read = parse_page("".join(f"kiln: {line}\n" for line in lines), frozenset({"kiln"}))
    assert [row.pattern.text for row in read.commands] == ["load", "fire"]
    assert [row.name for row in read.options] == ["--quiet"]


def test_the_tag_of_an_error_is_no_usage():
    text = "kiln load: No oven named!\nkiln [load stopped]: or set the OVEN variable.\n"
    assert parse_page(text, frozenset({"kiln"})).usage == ()


def test_commands_right_under_the_usage_line_do_not_continue_it():
    text = "usage: kiln <command> [options]\n\tload\t-- fill it\n\tfire\t-- heat it\n"
    read = parse_page(text, frozenset({"kiln"}))
    assert [row.pattern.text for row in read.commands] == ["load", "fire"]


def test_a_prompt_may_stand_for_the_label_of_usage():
    read = parse_page("kiln 1.0\n$ kiln [-w] [-c <cone>]\n\n-w  - wet\n", frozenset({"kiln"}))
    assert [pattern.text for pattern in read.usage] == ["kiln [-w] [-c <cone>]"]


def test_a_flag_named_key_stands_for_any():
    assert page("  --KEY VALUE   Set a dial").options == ()
