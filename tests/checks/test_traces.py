"""What the raw text must lack before a check may call a thing absent."""

import pytest

from cliare.checks import traces


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  -s, --signed - Mark it as signed", True),
        ("  --signed\n      Signed", True),
        ("  --signed\n  --quiet  Say nothing", False),
        ("  --signed\n  -s\n      Signed", True),
        ("  --signed-by NAME  Say who signed it", False),
        ("Usage: shelf add [--signed] some title", False),
    ],
)
def test_words_for_a_flag(text, expected):
    assert traces.has_words_for(text, ["--signed"]) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Syntax - see below", True),
        ("> shelf add <title>", True),
        ("Shelf [version 1.2]", False),
        ("Reports the disk usage", False),
    ],
)
def test_usage(text, expected):
    assert traces.has_usage(text, "shelf") is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pipe it on, as in shelf list --long | sort", True),
        ("* shelf books.txt --long", True),
        ("  shelf list     List the books", False),
        ("Run shelf list --help for more", False),
        ("  shelf list [--long]", False),
        ("shelf keeps track of books", False),
    ],
)
def test_a_call(text, expected):
    assert traces.has_call(text, "shelf", ["list"]) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Returns 1 if a book is overdue", True),
        ("--strict  Exit with failure on a warning", True),
        ("--help  Show this and exit", False),
        ("Count the words of non-zero length", False),
    ],
)
def test_an_exit_status(text, expected):
    assert traces.has_exit_status(text) is expected


def test_the_ending_of_a_file_is_no_format():
    assert traces.has_format("Print as YAML")
    assert not traces.has_format("The settings (default: shelf.yaml)")
