"""Requests answered from tldr pages of made-up tools, on which no weight was fitted."""

import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cliare.assist import State
from cliare.assist.knowledge import tldr
from cliare.assist.skills.examples import Examples

PAGES = {
    "bale": (
        "Bundle folders into bales",
        "Bundle a folder into a bale: bale {{[-r|--recursive]}} {{out.zip}} {{path/to/directory}}",
        "Bundle a folder with a password: bale {{[-re|--recursive --encrypt]}} {{out.zip}} "
        "{{path/to/directory}}",
    ),
    "peep": (
        "Print the top of a file",
        "Print the top of a file: peep {{path/to/file}}",
        "Print the top 5 rows of a file: peep {{[-n|--rows]}} 5 {{path/to/file}}",
        "Print the top of a file in colour: peep {{[-c|--colour]}} {{path/to/file}}",
    ),
    "scrap": ("Delete files", "Delete files: scrap {{path/to/file1 path/to/file2 ...}}"),
    "chant": ("Recite text", 'Recite a text: chant "{{text}}"'),
}


@pytest.fixture
def answers(tmp_path, monkeypatch):
    for folder in ("pages", "bin", "work/docs"):
        (tmp_path / folder).mkdir(parents=True)
    for name, (summary, *examples) in PAGES.items():
        rows = ("- {}:\n\n`{}`\n".format(*example.split(": ")) for example in examples)
        (tmp_path / f"pages/{name}.md").write_text(
            f"# {name}\n\n> {summary}.\n\n" + "\n".join(rows)
        )
        (tmp_path / "bin" / name).write_text('#!/bin/sh\nprintf %s "$1"\n')
        (tmp_path / "bin" / name).chmod(0o755)
    (tmp_path / "work/a.txt").touch()
    tldr.import_tldr(tmp_path / "pages")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    return lambda text: Examples().sense(State("question", text, cwd=str(tmp_path / "work")))


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("print the top of a.txt", "peep a.txt"),
        ("print the top 30 rows of a.txt", "peep -n 30 a.txt"),
        ("print the top 30 rows of a.txt in colour", "peep -c -n 30 a.txt"),
        ("bundle the docs folder into d.zip", "bale -r d.zip docs"),
        ("bundle the docs folder", "bale -r docs.zip docs"),
        ("delete a.txt and b.txt", "scrap a.txt b.txt"),
    ],
)
def test_a_line_is_composed_from_the_parts_of_a_page(answers, text, command):
    assert sorted(answers(text)[0].command.split()) == sorted(command.split())


@pytest.mark.parametrize(
    "text",
    [
        "delete a.txt from d.zip",
        "delete the blank rows of a.txt",
        "delete the files in docs except a.txt",
        "do not delete a.txt",
        "what is the weather in Paris",
    ],
)
def test_it_keeps_quiet_where_a_word_or_an_operand_is_left_over(answers, text):
    assert [action.command for action in answers(text)] == []


def test_a_word_that_a_reading_line_lacks_is_named_and_costs_confidence(answers):
    plain, more = (answers(f"print the top of a.txt{end}") for end in ("", " upside down"))
    assert all(a.confidence < plain[0].confidence and "upside" in a.description for a in more)
    assert plain[0].confidence > 0.5


@settings(
    max_examples=25,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.text("ab ;&|<>()`'\\!#{}~=\t$", min_size=1, max_size=8))
def test_a_quoted_operand_reaches_the_program_as_it_was_typed(answers, text):
    command = answers(f'recite the text "x{text}x"')[0].command
    assert subprocess.check_output(["bash", "-c", command], text=True) == f"x{text}x"
