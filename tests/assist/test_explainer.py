import os

import pytest

from cliare.assist.knowledge import man
from cliare.model.folders import config_folder, made


@pytest.fixture
def explain(ask, fixtures, monkeypatch, tmp_path):
    """Gives the verdict on a line, and then the lines that explain it."""
    monkeypatch.setenv("PATH", str(fixtures / "assist"), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    man.import_man([fixtures / "assist/man"])

    def explain(line):
        best = ask(f"explain {line}")[0]
        assert (best["skill"], best["command"]) == ("explainer", None)
        return [best["description"], *best["explanation"].splitlines()]

    return explain


def test_each_part_of_a_line_is_explained_in_order(explain):
    assert explain("depot -zq 2>&1 | depot sync --delete --fly >> log || frob -x < in")[1:] == [
        "depot: keep parcels in a warehouse",
        "  -zq: Compress each parcel with gzip(1). Say nothing.",
        "2>&1: sends the errors to the same place as the output",
        "|: passes the output on to the next command",
        "depot-sync: copy parcels to the server",
        "  --delete: Drop what is gone.",
        "  --fly: not known",
        ">>log: appends the output to log",
        "||: runs what follows only after a failure",
        "frob: not known",
        "  -x: not known",
        "<in: reads the input from in",
    ]


def test_a_shape_explains_a_program_that_has_no_page(explain, learn, notes):
    learn(notes)
    assert explain("`nice notes show 1 --help 2>/dev/null; notes lsit`")[1:] == [
        "nice: not known",
        "notes show: Show one note",
        "  --help: Print help",
        "  operands: 1",
        "2>/dev/null: discards the errors",
        "notes list: List the notes",
        "  lsit: no command that is known",
    ]


@pytest.mark.parametrize(
    ("line", "effect"),
    [
        ("echo a && true", "This line only reads."),
        ("echo a > b", "This line writes."),
        ("echo a | xargs rm -r", "This line may destroy data."),
        ("frob -x", "The effect of this line is not known. `frob` is not in the library."),
    ],
)
def test_the_effect_is_that_of_the_whole_line(explain, line, effect):
    assert explain(line)[0] == effect


@pytest.mark.parametrize("question", ["explain how parcels work", "explain", "depot -z | wc"])
def test_other_questions_are_left_to_other_skills(ask, question):
    assert "explainer" not in [action["skill"] for action in ask(question)]


def test_damaged_rules_are_named(assist):
    (made(config_folder()) / "vet.toml").write_text("[")
    assert "vet.toml is not valid TOML" in assist("ask", "explain echo a | cat").stderr
