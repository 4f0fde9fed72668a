import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cliare.assist.request import read_request


def operands(text, cwd=None):
    tokens = read_request(text, cwd).tokens
    return [f"{t.kind} {t.sign}{t.value}" for t in tokens if t.kind != "word"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pdf files over 1.5 GB in ~/papers", ["glob *.pdf", "size +1536M", "path ~/papers"]),
        ("not opened in the last two weeks", ["time +20160"]),
        ("changed less than 3 hours ago", ["time -180"]),
        ("copy 'my notes.txt' to a folder called attic", ["file my notes.txt", "text attic"]),
        ("the first 12 lines of a.log.", ["number 12", "file a.log"]),
        ("the last line of a.log", ["number 1", "file a.log"]),
        ("fetch https://example.com/a?b=1", ["url https://example.com/a?b=1"]),
        ("files/directories in the current directory tree", ["path ."]),
        ("unpack a.zip into the folder out", ["file a.zip", "text out"]),
        ("create a file named .env", ["file .env"]),
        ("stop all python processes", []),
        ("commit with the message fix the typo", ["text fix the typo"]),
        ("what's the user's shell", []),
    ],
)
def test_operands_are_read_with_their_kinds(text, expected):
    assert operands(text) == expected


def test_a_word_is_a_name_if_the_folder_has_it(tmp_path):
    (tmp_path / "logs").mkdir()
    assert operands("list logs") == []
    assert operands("list logs", str(tmp_path)) == ["path logs"]


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("delete a.txt except b.txt and c.txt in /srv", ["b.txt", "c.txt"]),
        ("remove a.txt but keep the file", ["the", "file"]),
        ("do not delete a.txt, just show it", ["delete", "a.txt"]),
        ("copy a.txt to b.txt", []),
    ],
)
def test_a_negation_reaches_what_it_sets_apart(text, denied):
    assert [t.text for t in read_request(text).tokens if t.denial is not None] == denied


@pytest.mark.parametrize(
    ("text", "destroys"),
    [
        ("delete the logs", True),
        ("find old logs and remove them", True),
        ("empty a.log", True),
        ("list the empty files", False),
        ("show the deleted files", False),
        ("list the logs without deleting them", False),
    ],
)
def test_only_an_order_to_destroy_allows_it(text, destroys):
    assert read_request(text).destroys is destroys


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            ["not", "and", "or", ",", "'", '"', "3", "days", "MB", "last", "called", ".", "all"]
        )
        | st.text()
    )
)
def test_any_text_is_read(words):
    request = read_request(" ".join(words), ".")
    assert all(token.text for token in request.tokens)
