import shlex
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cliare.assist import State, UnavailableError
from cliare.assist.knowledge import tldr
from cliare.assist.skills.nlc2cmd import Nlc2cmd
from cliare.library.store import shapes_folder
from cliare.vetting.syntax import parse_line

TOOLS = Path(__file__).parents[2] / "fixtures" / "assist" / "shaped"
FILES = ("backup.tar.gz", "app.log", "my notes.txt", "-odd.txt", "a.md", "b.md")


@pytest.fixture
def sense(learn, tmp_path):
    """With three made-up tools learned, on which no weight was fitted."""
    for name in ("crate", "sift", "larder"):
        learn(TOOLS / name)
    for name in ("src", "out"):
        (tmp_path / name).mkdir()
    for name in FILES:
        (tmp_path / name).touch()
    skill = Nlc2cmd()
    return lambda text, event="question", **more: skill.sense(
        State(event, text, cwd=str(tmp_path), **more)
    )


MEANT = {
    "extract backup.tar.gz into out": "crate -x -f backup.tar.gz -C out",
    "what's in backup.tar.gz?": "crate -t -f backup.tar.gz",
    "pack src and app.log into all.tar.xz": "crate -c -J -f all.tar.xz src app.log",
    "archive src as s.tgz, leaving out *.o": "crate -c -z -f s.tgz --exclude '*.o' src",
    "search src for TODO ignoring case": "sift -i -r TODO src",
    "how many lines of app.log contain WARN": "sift -c WARN app.log",
    "show lines in app.log that don't contain WARN": "sift -v WARN app.log",
    "which files mention WARN": "sift -l -r WARN .",
    "search app.log for WARN with three lines after it": "sift -A 3 WARN app.log",
    "find lines starting with WARN in app.log": "sift '^WARN' app.log",
    "search app.log for WARN or FATAL": "sift -e WARN -e FATAL app.log",
    "search the python files in src for WARN": "sift -r --include '*.py' WARN src",
    "install version 1.2 of pickle": "larder install pickle==1.2",
    "install six without its dependencies": "larder install --no-deps six",
    "install jam and honey into out": "larder install -t out jam honey",
    "remove the package jam without asking": "larder uninstall -y jam",
    "list outdated packages as json": "larder list -o --format json",
}


def test_a_request_becomes_a_whole_command(sense):
    assert {text: sense(text)[0].command for text in MEANT} == MEANT


def test_it_answers_through_ask(sense, ask):
    first = ask("extract backup.tar.gz into out")[0]
    assert (first["skill"], first["command"]) == ("nlc2cmd", "crate -x -f backup.tar.gz -C out")
    assert first["confidence"] > 0.5
    assert "--directory, -C: work in DIR" in first["explanation"]
    assert "Checked against the shape of crate" in first["explanation"]


def test_values_stay_text(sense):
    for text, argv in {
        'search "my notes.txt" for "$(reboot); `id`"': ["$(reboot); `id`", "my notes.txt"],
        'search app.log for "it\'s here"': ["it's here", "app.log"],
        'search app.log for "--count"': ["--", "--count", "app.log"],
        "search -odd.txt for WARN": ["WARN", "./-odd.txt"],
    }.items():
        assert shlex.split(sense(text)[0].command) == ["sift", *argv]


def test_it_is_not_confident_of_what_no_tool_does(sense):
    for text in (
        "what is the weather in Paris",
        "find files larger than 100M modified last week",
        "kill the process listening on port 8080",
        "change the owner of app.log to root",
        "why did that fail",
    ):
        assert [a.command for a in sense(text) if a.confidence > 0.5] == []
    for text in ("lorem ipsum dolor sit amet", "who wrote Hamlet", "find me a friend", "banana"):
        assert sense(text) == []


def test_a_word_that_is_not_accounted_for_silences_a_writer_and_is_named_for_a_reader(sense):
    assert sense("extract backup.tar.gz very gently") == []
    text = "sift app.log for WARN ignoring case"
    plain, more = (sense(text + end)[0] for end in ("", ", thoroughly"))
    assert more.command == plain.command
    assert "Nothing in it stands for: thoroughly." in more.description
    assert more.confidence < plain.confidence


def test_in_the_background_it_answers_only_a_sentence_that_could_not_run(sense):
    text = "extract backup.tar.gz into out"
    assert sense(text, "after", exit_status=127)[0].command == MEANT[text]
    assert sense(text, "after", exit_status=1) == []


def test_it_offers_only_what_is_learned_and_installed(sense):
    assert sense("search src for TODO", system={"PATH": "/nowhere"}) == []
    (shapes_folder() / "sift" / "shape.json").write_text("{")
    assert not any(a.command.startswith("sift") for a in sense("search src for TODO"))


def test_with_no_shape_it_says_how_to_get_one_only_when_addressed():
    assert Nlc2cmd().sense(State("question", "extract a.tar")) == []
    with pytest.raises(UnavailableError, match="cliare assist learn"):
        Nlc2cmd().sense(State("question", "extract a.tar", addressed=True))


def test_a_request_over_the_limit_gets_no_answer(sense):
    assert sense("search src for TODO" + " please" * 56) != []
    assert sense("search src for TODO" + " please" * 57) == []
    assert sense("search src for " + "X" * 1000) == []


WORDS = """search extract install for in into not without and the called files 3 1.0 src app.log
    backup.tar.gz *.md ' " ; $(x) -c ~nobody ~\0 . , ? message sift unstage starting with"""


@pytest.mark.slow
@settings(
    max_examples=150,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=9))
def test_any_request_gives_one_command_of_literal_words(sense, words):
    for action in sense(" ".join(words)):
        (command,) = parse_line(action.command).commands
        assert command.argv[0] in ("crate", "sift", "larder")
        assert all(word.literal for word in command.words) or "$'" in action.command


def test_the_shell_counts_and_saves_the_output_of_any_reader(sense):
    assert sense("count the outdated packages")[0].command == "larder list -o | wc -l"
    saved = sense("search app.log for WARN and save it to warnings.txt")[0]
    assert saved.command == "sift WARN app.log > warnings.txt"
    assert not [a for a in sense("search app.log for WARN and save it to a.md") if ">" in a.command]


def test_an_example_of_a_plug_in_that_is_not_installed_is_passed_over(sense, ask, tmp_path):
    page = "# larder {0}\n\n> Look after jars.\n\n- {1}:\n\n`larder {0}`\n"
    (tmp_path / "pages").mkdir()
    for command, task in (("polish", "Polish the jars"), ("list", "Name the jars")):
        (tmp_path / f"pages/larder-{command}.md").write_text(page.format(command, task))
    tldr.import_tldr(tmp_path / "pages")
    assert ask("list the jars with larder")[0]["command"] == "larder list"
    assert "larder polish" not in [action["command"] for action in ask("larder polish the jars")]
