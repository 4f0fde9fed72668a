"""Repairs from the files, the repository and the error text."""

import os
import subprocess

import pytest

from cliare.assist import State
from cliare.assist.skills.fixit import Fixit


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """A repository with the branches main and old-work. The remote has neither."""
    folder = tmp_path_factory.mktemp("scene")
    script = """
        git init -q -b main && mkdir src docs
        touch a.txt main.py part1.csv src/util.py docs/guide.md deploy.sh run.sh && chmod +x run.sh
        git add . && git -c user.name=a -c user.email=a@example.org commit -q -m first
        git branch old-work && git remote add origin ../remote.git
    """
    environment = {"PATH": os.defpath, "HOME": str(folder)}
    subprocess.run(["sh", "-ec", script], cwd=folder, env=environment, check=True)
    return folder


@pytest.fixture
def best(learn, fixtures, scene):
    """The first repair, if it is likely enough to be shown."""
    for name in ("git", "erase", "twin", "nest"):
        learn(fixtures / "assist/everyday" / name)
    learn(fixtures / "assist/shaped/sift")
    # The real git reads the repository.
    system = {"PATH": os.pathsep.join((os.defpath, os.environ["PATH"]))}

    def best(line, status, output=None):
        where = {"cwd": str(scene), "system": system}
        actions = Fixit().sense(State("after", line, exit_status=status, output=output, **where))
        return next((action for action in actions[:1] if action.confidence >= 0.5), None)

    return best


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "status", "meant"),
    [
        ("cd dcos", 1, "cd docs"),
        ("cat 'dcos/gudie.md' | wc", 1, "cat 'docs/guide.md' | wc"),
        ("sift x util.py", 2, "sift x src/util.py"),
        ("twin a.txt dcos/a.txt", 1, "twin a.txt docs/a.txt"),
        ("git checkout mian", 1, "git checkout main"),
        ("git checkout master", 1, "git checkout main"),
        ("git fetch orign", 128, "git fetch origin"),
        ("git checkout -b old-work", 128, "git checkout old-work"),
        ("git push", 128, "git push --set-upstream origin main"),
        ("git git status", 1, "git status"),
        ("git status status", 1, "git status"),
        ("gitstatus", 127, "git status"),
        ("git status.", 1, "git status ."),
        ("cd..", 127, "cd .."),
        ("sift-i x a.txt", 127, "sift -i x a.txt"),
        ("run.sh now", 127, "./run.sh now"),
        ("./deploy.sh", 126, "chmod +x ./deploy.sh && ./deploy.sh"),
        ("nest x/y/z", 1, "nest -p x/y/z"),
        ("twin a.txt 'x y/a'", 1, "mkdir -p -- 'x y' && twin a.txt 'x y/a'"),
        ("echo hi > out/log", 1, "mkdir -p out && echo hi > out/log"),
        ("twin src src2", 1, "twin -r src src2"),
        ("sift TODO src", 2, "sift -r TODO src"),
    ],
)
def test_a_failure_is_repaired_without_its_text(best, line, status, meant):
    assert best(line, status).command == meant


@pytest.mark.parametrize(
    "line",
    [
        *("erase mian.py", "rm mian.py", "erasedocs", "erase .", "erase a.txt docs"),
        *("git checkout mian.py", "git reset --hard mian", "cd dcos && erase a.txt"),
        "twin a.txt dcos/guide.md",
    ],
)
def test_what_to_destroy_is_never_guessed(best, line):
    assert best(line, 1) is None


def test_a_named_folder_is_removed_with_a_warning(best):
    action = best("erase docs", 1)
    assert (action.command, "destructive" in action.description) == ("erase -r docs", True)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("sift doc a.txt", None),
        ("sift sift a.txt", None),
        ("cat part2.csv", None),
        ("cat nothing/a.txt", None),
        ("twin a.txt docs", None),
        ("cat mian.py", "the disk is on fire"),
        ("twin src src2", "twin: src2: Permission denied"),
    ],
)
def test_a_failure_with_another_cause_draws_nothing(best, line, output):
    assert best(line, 1, output) is None


@pytest.mark.parametrize(
    ("output", "remedy"),
    [
        ("Out of date. To go on, use\n\n    git fetch origin\n", "git fetch origin"),
        ("Out of date. Run: git fetch origin", "git fetch origin"),
        ("Try `git fetch origin` first.", "git fetch origin"),
        ("Run: git fetch <remote>", None),
        ("Run: git fetch REMOTE", None),
        ("Run: git fetch origin; id", None),
        ("Run: git fetch $(id)", None),
        ("Run: git -c a=b fetch", None),
        ("Run: git reset --hard", None),
        ("Run: git frobnicate", None),
        ("Run: erase a.txt", None),
        ("See 'git --help'.", None),
        ("remote: git fetch origin", None),
        ("usage: git fetch origin", None),
    ],
)
def test_a_printed_remedy_is_a_whole_plain_call_of_the_same_program(best, output, remedy):
    action = best("git status", 1, output)
    assert (action and action.command) == remedy
