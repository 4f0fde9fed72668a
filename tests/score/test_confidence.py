"""What lowers shape confidence, and how the scan says so."""

import pytest

from cliare.extract.normalise import LINE_LIMIT
from tests.plan.fake import Cli, Command

FLAGS = {"--wet": None, "--heat": str}


def scan(**changes):
    return Cli(Command("List the pots", **{"flags": FLAGS} | changes)).scan(profile="deep")


def causes(card):
    return [line for line in card.coverage.limits if line.startswith("Shape confidence")]


def test_a_page_that_was_read_and_confirmed_gives_no_cause():
    assert causes(scan().judge()) == []


@pytest.mark.parametrize(
    ("changes", "gap", "cause"),
    [
        ({"epilogue": "so " * LINE_LIMIT}, "help_unread", "1 line of help that could not be read"),
        ({"epilogue": "This is not the full help."}, "help_partial", "1 command with partial help"),
        ({"rows": ["--wet   Wet ones", "--gone   Lost ones"]}, None, "1 listed flag that the"),
    ],
)
def test_each_doubt_lowers_it_and_is_named(changes, gap, cause):
    doubted = scan(**changes)
    card = doubted.judge()
    assert card.score.shape_confidence < 0.9 * scan().judge().score.shape_confidence
    assert cause in causes(card)[0]
    assert {g.kind for g in doubted.shape.gaps if g.kind.startswith("help_")} == {gap} - {None}


def test_commands_that_were_not_asked_lower_it():
    shelf = Command("Work with shelves", {"list": Command("List them", flags=FLAGS)})
    cli = Cli(Command("Fire pots.", {"shelf": shelf}))
    whole, shallow = cli.scan().judge(), cli.scan(max_depth=1).judge()
    assert shallow.score.shape_confidence < whole.score.shape_confidence
    assert "1 command whose help was not asked for" in causes(shallow)[0]
