import pytest

from cliare.assist import Ran, State
from cliare.assist.knowledge import man, tldr
from cliare.assist.skills.helpme import Helpme


@pytest.fixture(autouse=True)
def depot(learn, fixtures):
    learn(fixtures / "assist/depot")
    man.import_man([fixtures / "assist/man"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "status", "error", "says"),
    [
        ("depot show", 2, "", "depot show: The operand ID is missing."),
        ("depot status", 1, "", "there is no depot.toml"),
        ("depot whoami", 4, "", "may need you to be logged in"),
        ("depot whoami", 1, "Error: not logged in", "whoami needs you to be logged in"),
        ("depot sync", 1, "Error: not logged in", "seems to need you to be logged in"),
        ("depot sync", 7, "", "depot exited 7: The warehouse is full."),
        ("depot sync", 1, "write: No space left on device", "df -h"),
        ("cat x | depot sync", 137, "", "depot was probably ended by SIGKILL"),
        ("timeout 1 depot sync", 124, "", "depot was stopped by timeout"),
        ("./script", 126, "", "chmod +x"),
    ],
)
def test_a_failure_is_explained(fix, tmp_path, line, status, error, says):
    (tmp_path / "script").touch()
    actions = fix(line, "--exit-code", status, *(("--stderr", error) if error else ()))
    best = next(action for action in actions if action["skill"] == "helpme")
    assert says in best["description"]
    assert best["confidence"] > 0.5


@pytest.mark.parametrize(
    ("line", "status", "error"),
    [
        ("grep x file", 1, None),
        ("depot whoami", 0, None),
        ("depot whoami", 130, None),
        ("depot whoami", 4, "the disk is on fire"),
        ("depot shwo", 2, None),
        ("depot whoami", 1, None),
        ("depot show", 1, "the disk is on fire"),
        ("depot status", 1, "fatal: 'orign' does not appear to be a git repository"),
        ("dpeot list", 127, None),
        ("depot status", 1, None),
        ("depot sync && other", 7, None),
        ("'", 2, None),
    ],
)
def test_it_keeps_quiet_with_nothing_specific(tmp_path, line, status, error):
    (tmp_path / "depot.toml").touch()
    state = State("after", line, cwd=str(tmp_path), exit_status=status, output=error)
    assert Helpme().sense(state) == []


def asked(text, *recent):
    return Helpme().sense(State("question", text, recent=tuple(Ran(*ran) for ran in recent)))


@pytest.mark.parametrize("text", ["why did that fail?", "what went wrong", "explain the error"])
def test_a_question_is_about_the_last_failure(text):
    best = asked(text, ("depot show", 2), ("depot whoami", 4), ("ls", 0))[0]
    assert "Run: depot login" in best.explanation
    assert asked(text, ("ls", 0)) == []


def test_asking_draws_no_cause_without_evidence():
    assert asked("why did that fail", ("depot whoami", 1)) == []


def test_another_question_is_left_to_others():
    assert asked("list the failed jobs", ("depot whoami", 4)) == []


def test_with_no_cause_it_offers_credited_examples(fixtures):
    tldr.import_tldr(fixtures / "assist/tldr")
    (action,) = asked("what happened", ("depot sync", 1))
    assert action.description.startswith("The cause is not known")
    assert action.explanation.endswith(tldr.CREDIT)
