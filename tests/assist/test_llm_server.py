import pytest

from benchmarks.llm.server import ollama, serving
from cliare.assist import State
from cliare.assist.settings import settings_file
from cliare.assist.skills.llm import attempts

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def endpoint():
    if not (program := ollama()):
        pytest.skip("ollama is not on PATH, nor named by CLIARE_OLLAMA")
    with serving(program) as endpoint:
        yield endpoint


def test_a_real_model_gives_a_line(endpoint, assist, ask):
    assist("llm", endpoint.url, endpoint.model, "--timeout", endpoint.timeout)
    with settings_file().open("a") as file:
        file.write("[deadlines]\nquestion = 600\n")
    (action,) = ask("list the files with ls", "--skill", "llm")
    assert (action["command"].split()[0], action["confidence"]) == ("ls", 0.25)


def test_its_line_is_stopped_where_the_program_is_missing(endpoint, tmp_path):
    state = State("question", "list the files with ls", system={"PATH": str(tmp_path)})
    first, _ = attempts(state, endpoint)
    assert first.fault == "`ls` is not installed."
