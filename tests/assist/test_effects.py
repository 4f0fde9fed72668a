import os
import shutil

import pytest

from cliare.assist import Action, State
from cliare.assist.effects import destroys, is_read_only, placeholders
from cliare.assist.verify import verified

HERE = State("question", "")


@pytest.mark.parametrize(
    ("line", "reads"),
    [
        ("notes list", True),
        ("notes list | notes list && notes list", True),
        ("", False),
        ("notes add milk", False),
        ("notes list; notes add milk", False),
        ("notes list --no-such-flag", False),
        ("notes list | sort", False),
        ("notes list > out", False),
        ("notes list &", False),
        ("notes show $ID", False),
        ("notes show *", False),
        ("notes show !!", False),
        ("notes list # --purge", False),
        ("notes list\rnotes", False),
        ("A=1 notes list", False),
        ("sudo notes list", False),
        ("cd / && notes list", False),
    ],
)
def test_only_plain_reading_lines_pass_the_gate(learn, notes, line, reads):
    learn(notes)
    assert is_read_only(line, HERE) is reads


def test_the_gate_refuses_another_file_of_the_same_name(learn, notes, tmp_path):
    learn(notes)
    shutil.copy(notes, tmp_path)
    for first in (tmp_path, ".", ""):
        state = State("question", "", cwd=str(tmp_path), system={"PATH": f"{first}:{notes.parent}"})
        assert not is_read_only("notes list", state)
    assert not is_read_only("./notes list", state)
    assert is_read_only(f"{notes} list", state)


def test_the_gate_notices_a_change_after_it_first_answered(learn, notes, tmp_path):
    tool = shutil.copy(notes, tmp_path)
    learn(tool, "--profile", "quick")
    assert is_read_only("notes list", HERE)
    with open(tool, "a") as file:
        file.write("\n")
    assert not is_read_only("notes list", HERE)
    assert "another version" in verified(proposed("notes list"), HERE).explanation
    os.remove(tool)
    assert not is_read_only("notes list", HERE)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("notes list", False),
        ("notes show remove", False),
        ("notes list && sudo notes purge", True),
        ("ls | xargs rm", True),
        ("find . -delete", True),
        ("find . -exec rm {} +", True),
        ("find . -exec wc {} +", False),
        ("docker volume rm data", True),
        ("git commit -m 'remove the file'", False),
    ],
)
def test_what_destroys_is_told_by_the_shape_or_else_by_names(learn, notes, line, expected):
    learn(notes)
    assert destroys(line, ".") is expected


def test_a_go_template_is_no_placeholder():
    assert placeholders("cp {{path/to/file}} '{{new name}}'") == [
        "{{path/to/file}}",
        "{{new name}}",
    ]
    assert not placeholders("docker inspect -f '{{range .Mounts}}{{json .}}{{.Name}}{{end}}' web")


def proposed(command, **more):
    return Action(command=command, description="d", confidence=0.8, explanation="Why.", **more)


@pytest.mark.parametrize(
    ("command", "says", "lowered"),
    [
        ("notes list", "Why. Checked against the shape of notes, and passed.", False),
        ("cd x && sudo notes list", "Why. Checked against the shape of notes, and passed.", False),
        ("notes list --nope", "rejected: notes list has no flag --nope", True),
        ("notes show", "is missing", True),
        ("notes list | xargs notes show", "and passed.", False),
        ("notes $verb", "and passed", False),
        ("notes list | sh", "sh has no shape (run: cliare assist learn sh).", False),
        ("no-such-tool x", "Why. Not checked, as no-such-tool is not installed.", False),
        ("cd ..", "it starts no program", False),
        ("notes 'list", "not a whole shell line", False),
    ],
)
def test_the_explanation_says_how_the_check_went(learn, notes, command, says, lowered):
    learn(notes)
    action = verified(proposed(command), HERE)
    assert says in action.explanation
    assert (action.command, action.confidence < 0.8) == (command, lowered)


def test_later_steps_are_checked_and_notes_are_left_alone(learn, notes):
    learn(notes)
    action = verified(proposed(None, then=(proposed("notes show"),)), HERE)
    assert action.explanation == "Why."
    assert "rejected" in action.then[0].explanation
