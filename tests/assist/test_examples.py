import json
import re
import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from cliare.assist import State, notices
from cliare.assist.composing import retrieval
from cliare.assist.knowledge import examples, examples_vectors, tldr
from cliare.assist.request import read_request
from cliare.assist.skills.examples import Examples
from cliare.model.errors import InputError

FIXTURES = Path(__file__).parents[2] / "fixtures/assist"
SAMPLE = FIXTURES / "examples/sample.jsonl"
LINES = SAMPLE.read_text().splitlines()
PAGE = """# ls

> Name what a folder holds.

- List hidden entries of a folder too:

`ls {{[-a|--all]}} {{path/to/directory}}`
"""


class Words:
    """Stands in for the sentence model: a vector of hashed words."""

    identity = "words"
    asked = 0

    def __init__(self, model, needed_by=""):
        self.folder = Path(model) if Path(model).is_dir() else FIXTURES

    def encode(self, texts):
        Words.asked += len(texts)
        rows = np.full((len(texts), 64), 0.01, np.float32)
        for row, text in zip(rows, texts, strict=True):
            row[[zlib.crc32(word.encode()) % 64 for word in text.lower().split()]] = 1
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(examples_vectors, "MiniLM", Words)
    monkeypatch.setattr(retrieval, "MiniLM", Words)


@pytest.fixture
def pages(tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/ls.md").write_text(PAGE)
    return tmp_path / "pages"


@pytest.fixture
def indexed():
    examples.import_examples(SAMPLE)


def commands(text, event="question", **known):
    return [action.command for action in Examples().sense(State(event, text, **known))]


def stored():
    return examples.INDEX.rows("SELECT request, command FROM examples")


def test_a_request_is_answered_from_the_imported_examples(assist, ask):
    assert assist("index", "examples", SAMPLE, "--no-download").stdout == "Indexed 10 examples.\n"
    actions = ask("count the lines of 'my app.log' that contain \"no route\"")
    assert actions[0]["skill"] == "examples"
    assert actions[0]["command"] == "grep 'no route' 'my app.log' | wc -l"
    assert actions[0]["confidence"] > 0.5
    assert "your example sample.jsonl:5" in actions[0]["explanation"]
    assert "grep has no shape" in actions[0]["explanation"]


def test_tldr_alone_answers_with_its_credit(pages, ask):
    tldr.import_tldr(pages)
    action, *_ = ask("list the hidden entries of the folder /opt", "--skill", "examples")
    assert action["command"] == "ls -a /opt"
    assert tldr.CREDIT in action["explanation"]


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("delete the files under /x older than 2 weeks", "find /x -type f -mtime +14 -delete"),
        ("delete the files under /x older than 3 hours", "find /x -type f -mmin +180 -delete"),
        ("list the regular files under /x smaller than 1.5 GB", "find /x -type f -size -1536M"),
        ("list the files named '*.md' under ~/notes", "find ~/notes -name '*.md'"),
        ("copy 'my cv.pdf' to '~/old stuff/'", "cp 'my cv.pdf' ~/'old stuff/'"),
        ("copy '-rf.txt' to $DEST_DIR", 'cp ./-rf.txt "$DEST_DIR"'),
        ("copy *.png to /mnt", "cp ./*.png /mnt"),
        ("replace 'cat' with 'dog' in b.md", "sed -i 's/cat/dog/g' b.md"),
        ("sort b.txt and save it as c.txt", "sort b.txt > c.txt"),
    ],
)
def test_an_example_takes_the_operands_of_the_request(indexed, text, command):
    assert commands(text)[0] == command


def test_a_value_never_becomes_part_of_a_script(indexed):
    found = commands("replace 'x' with 'y/e;e id' in b.md")
    assert found
    assert not [command for command in found if re.search(r"s/[^' ]*e;e", command)]


def test_a_file_that_is_there_is_not_overwritten_unasked(indexed, tmp_path):
    (tmp_path / "c.txt").touch()
    found = commands("sort b.txt and save it as c.txt", cwd=str(tmp_path))
    assert not [command for command in found if "> c.txt" in command]


@pytest.mark.parametrize(
    "text",
    [
        "delete the files under /x older than 3 days except those in /x/keep",
        "delete the files under /x older than 3 days but keep a.txt",
        "delete the comments from the files under /x older than 3 days",
        "list the empty files under /x older than 3 days",
    ],
)
def test_a_line_that_destroys_accounts_for_every_word(indexed, text):
    assert not [command for command in commands(text) if "-delete" in command]


@pytest.mark.parametrize("verb", ["list", "do not delete"])
def test_nothing_is_removed_unless_the_request_says_so(indexed, verb):
    found = commands(f"{verb} the files under /tmp/a older than 3 days")
    assert not [command for command in found if "-delete" in command]


def test_unasked_it_offers_only_what_is_whole_and_harmless(indexed):
    failed = {"event": "after", "exit_status": 127}
    assert commands("print the last 3 lines of a.log", **failed) == ["tail -n 3 a.log"]
    assert commands("delete the files under /tmp/a older than 3 days", **failed) == []
    assert commands("print the last lines", **failed) == []
    assert commands("print the last 3 lines of a.log", "after", exit_status=1) == []


@pytest.mark.parametrize(
    "text", ["xqzv blorf wug", "who painted the ceiling", "???", "\udcff lines", "lines " * 400]
)
def test_what_is_not_a_request_gets_no_answer(indexed, text):
    assert commands(text) == []


def test_a_missing_index_is_named_only_to_those_who_ask_for_the_skill(assist):
    assert "assist index examples" in assist("ask", "list files", "--skill", "examples").stderr
    assert commands("list files") == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_archive_of_windows_files_gives_the_same_examples(indexed, tmp_path, encoding):
    clean = stored()
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../one.jsonl", "\r\n\r\n".join(LINES[:6]).encode(encoding))
        archive.writestr("two.jsonl", "\n".join(LINES[4:]))
        archive.writestr("README", "Not examples.")
    assert examples.import_examples(tmp_path / "a.zip") == (10, [])
    assert stored() == clean


def test_bad_lines_are_counted_and_the_first_is_named(assist, tmp_path):
    bad = ["[1]", "{", '{"request": "x"}', '{"request": 1, "command": "ls"}', "[" * 9999]
    bad += [json.dumps({"request": "x", "command": c}) for c in ("ls 'a", "ls\nrm a", "ls \x1b")]
    (tmp_path / "a.jsonl").write_text("\n".join([LINES[0], *bad]))
    outcome = assist("index", "examples", tmp_path, "--no-download", "--format", "json")
    assert json.loads(outcome.stdout) == {"index": "examples", "indexed": 1, "left_out": 8}
    assert "a.jsonl:2" in outcome.stderr


def test_a_failed_import_leaves_the_old_index(indexed, tmp_path, monkeypatch):
    (tmp_path / "a.jsonl").write_text("request,command\n")
    with pytest.raises(InputError, match="no example"):
        examples.import_examples(tmp_path)
    monkeypatch.setattr(examples, "MOST_EXAMPLES", 3)
    with pytest.raises(InputError, match="limit of 3"):
        examples.import_examples(SAMPLE)
    assert len(stored()) == 10


def test_flags_are_predicted_from_the_users_examples(tmp_path):
    pairs = [
        (f"list {w} {n}", f"ls {flag}")
        for n in "abcd"
        for w, flag in (("hidden", "-a"), ("long", "-l"))
    ]
    lines = (json.dumps({"request": request, "command": command}) for request, command in pairs)
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    examples.import_examples(tmp_path)
    odds = examples.odds_for(read_request("list hidden"), examples.labels_and_utilities()[0])
    assert odds["ls -a"] > 0 > odds["ls -l"]


def test_the_order_of_indexing_does_not_matter(assist, model, pages):
    def vectors(*steps):
        shutil.rmtree(tldr.INDEX.path.parent, ignore_errors=True)
        for step in steps:
            assert assist("index", *step).code == 0
        return [examples_vectors.blocks_of(index) for index in (examples.INDEX, tldr.INDEX)]

    one = vectors(("tldr", pages), ("examples", SAMPLE))
    assert [len(block) for (block,) in one] == [10 * 64, 64]
    assert vectors(("examples", SAMPLE), ("tldr", pages)) == one
    assert commands("print the last 3 lines of a.log")[0] == "tail -n 3 a.log"


def test_only_a_changed_index_is_embedded_again(assist, model, indexed, pages):
    assert assist("index", "model").stdout == "Indexed 10 examples.\n"
    before = Words.asked
    assist("index", "tldr", pages)
    assert Words.asked - before < 10


def test_a_lost_model_or_stale_vectors_leave_the_words(model, indexed, pages, tmp_path):
    def by_meaning():
        return retrieval.Retriever().search(read_request("last lines"), (), ()).by_meaning

    (folder := tmp_path / "model").mkdir()
    examples_vectors.import_model(str(folder))
    assert by_meaning()
    tldr.import_tldr(pages)
    assert not by_meaning()
    assert "newer than its vectors" in notices.take()[0]
    folder.rmdir()
    assert not by_meaning()
    assert "is gone" in notices.take()[0]
    assert commands("print the last 3 lines of a.log")[0] == "tail -n 3 a.log"


def test_an_import_stands_when_the_model_cannot_be_had(assist, monkeypatch):
    def unreachable(*args, **named):
        raise InputError("Cannot get the model.")

    monkeypatch.setattr(examples_vectors, "MiniLM", unreachable)
    outcome = assist("index", "examples", SAMPLE)
    assert (outcome.code, len(stored())) == (0, 10)
    assert "by words alone" in outcome.stderr


def test_the_first_formats_still_open():
    shutil.copytree(FIXTURES / "indexes-v1", examples.INDEX.path.parent)
    assert examples_vectors.recorded_model() == ("/models/words", "words")
    assert [len(block) for block in examples_vectors.blocks_of(examples.INDEX)] == [10 * 64]
    assert commands("print the last 3 lines of a.log")[0] == "tail -n 3 a.log"


def test_a_newer_index_is_refused(indexed, assist):
    with closing(sqlite3.connect(examples.INDEX.path)) as database:
        database.execute("PRAGMA user_version = 99")
    assert "newer cliare" in assist("ask", "list files", "--skill", "examples").stderr


def test_what_cannot_be_deleted_for_sure_is_listed_instead(tmp_path, monkeypatch):
    monkeypatch.setattr(retrieval, "FEWEST_TO_PREDICT", 1)
    pairs = [
        (f"delete the {end} files in /a", f"find /a -name '*.{end}' -delete") for end in "abcd"
    ]
    pairs += [("list the log files in /b", "find /b -name '*.log'")]
    pairs += [(f"show the date in zone {zone}", "date -u") for zone in "abcd"]
    lines = (json.dumps({"request": request, "command": command}) for request, command in pairs)
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    examples.import_examples(tmp_path)
    first = Examples().sense(State("question", "delete the unloved tmp files in /x"))[0]
    assert first.command == "find /x -name '*.tmp'"
    assert "Nothing in it stands for: delete" in first.description
