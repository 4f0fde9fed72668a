import pytest

from cliare.extract.page import parse_page


def commands(text):
    return parse_page(f"Usage: kiln <command>\n\n{text}\n", frozenset({"kiln"})).commands


@pytest.mark.parametrize(
    ("row", "pattern", "aliases"),
    [
        ("  fire   Heat the pots", "fire", ()),
        ("  fire:   Heat the pots", "fire", ()),
        ("  fire: Heat the pots", "fire", ()),
        ("  fire - Heat the pots", "fire", ()),
        ("  fire ...... Heat the pots", "fire", ()),
        ("\tfire\tHeat the pots", "fire", ()),
        ("  fire\n      Heat the pots", "fire", ()),
        ("  * fire   Heat the pots", "fire", ()),
        ("│ fire   Heat the pots │", "fire", ()),
        ("  pot:fire   Heat the pots", "pot:fire", ()),
        ("  fire, bake   Heat the pots", "fire", ("bake",)),
        ("  f, fire   Heat the pots", "fire", ("f",)),
        ("  fire (bake)   Heat the pots", "fire", ("bake",)),
        ("  fire   Heat the pots [aliases: f, bake]", "fire", ("f", "bake")),
        ("  fire|bake [options] <pot>   Heat the pots", "fire [options] <pot>", ("bake",)),
        ("  kiln fire POT   # Heat the pots", "kiln fire POT", ()),
    ],
)
def test_layouts(row, pattern, aliases):
    (found,) = commands(f"Commands:\n{row}")
    assert (found.pattern.text, found.aliases, found.summary) == (pattern, aliases, "Heat the pots")
    assert found.announced


@pytest.mark.parametrize("rows", ["  fire, glaze,\n  trim, wedge", "  fire   glaze   trim   wedge"])
def test_lists_of_names(rows):
    found = [row.pattern.text for row in commands(f"Commands:\n{rows}")]
    assert found == ["fire", "glaze", "trim", "wedge"]


@pytest.mark.parametrize(
    "text",
    [
        "Examples:\n  kiln fire urn   Heat the urn",
        "Environment:\n  KILN_HOME   Where pots are kept",
        "Exit codes:\n  0   Success\n  1   A pot cracked",
        "Commands:\n  Run the program with one of the words below.",
    ],
)
def test_what_is_no_command(text):
    assert [row for row in commands(text) if row.announced] == []


@pytest.mark.parametrize(("word", "count"), [("help", 10), ("png", 0)])
def test_a_grid_that_holds_help_lists_commands_under_any_heading(word, count):
    grid = f"cool   fire   load   trim\ndry    glaze  {word}   wedge\nempty  sand"
    assert len(commands(f"Usual values for TOPIC:\n\n{grid}\nThis is kiln version 2")) == count
