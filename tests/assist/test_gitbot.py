import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from cliare.assist import State, UnavailableError
from cliare.assist.skills.gitbot import Gitbot, repository
from cliare.assist.skills.gitbot.matching import intents
from cliare.assist.skills.gitbot.plans import BUILDERS, NEEDS
from cliare.assist.skills.gitbot.words import lexicon

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
SCENES = Path(__file__).parents[2] / "benchmarks" / "gitbot-requests" / "scenes.sh"
ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_EDITOR": "true",
    **{f"GIT_{who}_NAME": "alpha" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "alpha@example.com" for who in ("AUTHOR", "COMMITTER")},
}


def sh(folder, script):
    argv = ["bash", "-ec", script]
    done = subprocess.run(argv, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def patient_and_alone(monkeypatch):
    monkeypatch.setattr(repository, "SECONDS", 60)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """Shared between tests, so only to be read."""
    made = {}

    def scene(name):
        if name not in made:
            made[name] = tmp_path_factory.mktemp(name)
            sh(made[name], f". {shlex.quote(str(SCENES))}; {name}")
        return made[name] / "work"

    return scene


@pytest.fixture
def work(scene, tmp_path):
    return shutil.copytree(scene("clean").parent, tmp_path / "scene") / "work"


@pytest.fixture
def tools(tmp_path):
    """A PATH with git alone."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "git").symlink_to(shutil.which("git"))
    return tmp_path / "bin"


def answers(folder, text, path=None):
    system = {"PATH": str(path or os.environ["PATH"])}
    return Gitbot().sense(State("question", text, cwd=str(folder), system=system))


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_answers_through_ask(ask, scene, tmp_path):
    shutil.copytree(scene("renamed"), tmp_path, dirs_exist_ok=True)
    best = ask("push my branch")[0]
    assert (best["skill"], best["command"]) == ("gitbot", "git push -u hub feature")
    assert best["explanation"].startswith("On feature, with no upstream")
    assert "git has no shape" in best["explanation"]


def test_answers_a_sentence_that_the_shell_could_not_run(scene):
    def after(status):
        cwd = str(scene("messy"))
        return Gitbot().sense(State("after", "stage notes.txt", cwd=cwd, exit_status=status))

    assert after(127)[0].command == "git add -- notes.txt"
    assert after(0) == after(1) == []


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [
        ("ahead", "push", "git push"),
        ("ahead", "force push", "git push --force-with-lease origin main"),
        ("messy", "commit my changes as 'x'", "git commit --all -m x"),
        ("messy", "commit everything as 'x'", "git add --all && git commit -m x"),
        ("staged", "commit my changes as 'x'", "git commit -m x"),
        ("staged", "commit what's staged, message: a b", "git commit -m 'a b'"),
        ("messy", "commit changes to app.py saying x", "git commit -m x -- src/app.py"),
        ("fresh", "commit as 'x'", "git add --all && git commit -m x"),
        ("ahead", "undo my last commit", "git reset --soft 'HEAD~1'"),
        ("clean", "undo my last commit", "git revert --no-edit HEAD"),
        ("ahead", "undo the last 3 commits", "git revert --no-edit HEAD 'HEAD~1' 'HEAD~2'"),
        ("staged", "reword the last commit to 'x'", "git commit --amend --only -m x"),
        ("staged", "reset app.py", "git restore --staged -- src/app.py"),
        ("ahead", "the last commit message should be 'x'", "git commit --amend -m x"),
        ("ahead", "go back one commit", "git reset --soft 'HEAD~1'"),
        ("messy", "stash what I have", "git stash push"),
        ("messy", "stage the new files", "git add -- new.txt"),
        ("staged", "what changed", "git diff HEAD"),
        ("messy", "what changed", "git diff"),
        ("merging", "abort", "git merge --abort"),
        ("rebasing", "abort", "git rebase --abort"),
        ("renamed", "switch to the default branch", "git switch main"),
        ("renamed", "merge into main", "git switch main && git merge feature"),
        ("clean", "check out the release branch", "git switch release"),
        ("clean", "delete branches feature and old-work", "git branch -d feature old-work"),
        ("clean", "delete origin/release", "git push origin --delete release"),
        (
            "clean",
            "create a branch called cleanup and push it",
            "git switch -c cleanup && git push -u origin cleanup",
        ),
        (
            "clean",
            "create a branch called fix and push it",
            "git switch -c fix && git push -u origin fix",
        ),
        ("clean", "remove notes.txt from git but keep the file", "git rm --cached -- notes.txt"),
        ("clean", "tag this as v3 and push it", "git tag v3 && git push origin tag v3"),
        (
            "clean",
            "find commits mentioning login",
            "git log --oneline --grep=login --fixed-strings --regexp-ignore-case",
        ),
        ("clean", "commits since yesterday", "git log '--since=yesterday 00:00'"),
    ],
)
def test_the_command_suits_the_repository(scene, name, text, command):
    best = answers(scene(name), text)[0]
    assert best.command == command
    assert best.confidence > 0.5


@pytest.mark.parametrize(
    ("name", "text", "note"),
    [
        ("clean", "commit my changes", "There is nothing to commit."),
        ("fresh", "undo my last commit", "This branch has no commits yet."),
        ("detached", "push my commits", "HEAD is detached. Create or switch to a branch first."),
        ("merging", "abort the rebase", "No rebase is in progress, but a merge is."),
        ("rebasing", "continue the rebase", "Resolve and stage notes.txt first."),
        ("outside", "list the branches", "This folder is not in a git working tree."),
    ],
)
def test_says_why_nothing_can_be_done(scene, name, text, note):
    assert [(a.command, a.description) for a in answers(scene(name), text)] == [(None, note)]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("discard my changes", "notes.txt, src/app.py. They are lost for good"),
        ("delete untracked files", "new.txt. They are lost for good"),
        ("hard reset to v1.0", "dropping the last 2 commits. The uncommitted changes to notes"),
        ("force delete feature", "unmerged commits are lost"),
        ("force push", "only the remote has are lost"),
        ("amend the commit", "rewrites shared history"),
        ("commit my changes", "leaving out the untracked new.txt"),
    ],
)
def test_says_what_would_be_lost(scene, text, warning):
    assert warning in answers(scene("messy"), text)[0].description


@pytest.mark.parametrize(
    "text",
    [
        "remove the log files",
        "show disk status",
        "show the last 20 lines of the log",
        "find files modified in the last 2 days",
        "compare notes.txt and README.md",
        "pull the nginx image",
        "delete notes.txt",
        "go to docs",
        "reverse the lines of notes.txt",
        "add notes.txt to README.md",
        "download a file",
        "save the most recent commit as a patch file",
        "what does git stash do",
        "don't push",
        "I committed by mistake",
        "sign my last commit",
        "show the commit charge of memory",
        "delete all branches",
        "discard my changes to nosuch.txt",
        "discard all changes except notes.txt",
        "switch to feature and discard my changes",
        "create a branch called '--force'",
        "commit as 'a\0b'",
        "commit " * 5000,
    ],
    ids=lambda text: ascii(text[:40]),
)
def test_keeps_quiet(scene, text):
    assert answers(scene("messy"), text) == []


@pytest.mark.parametrize("name", ["-rf", "a b; touch x", "$(touch x)", "*.txt", ":(top)é"])
def test_a_file_name_stays_one_operand(work, name):
    for file in (name, "other.txt"):
        (work / file).write_text("new")
    sh(work, answers(work, f'stage "{name}"')[0].command)
    assert sh(work, "git diff --staged --name-only -z") == f"{name}\0"
    assert not (work / "x").exists()


def test_a_message_arrives_whole_from_a_subfolder(work):
    (work / "notes.txt").write_text("edited")
    message = "-it's $HOME `id`; and push!"
    best = answers(work / "src", f'commit notes.txt as "{message}"')[0]
    sh(work / "src", best.command)
    assert sh(work, "git show --format=%s --name-only").split("\n")[::2] == [message, "notes.txt"]


def test_a_branch_cannot_force_its_own_push(work):
    sh(work, "git switch -qc +main")
    assert answers(work, "push")[0].command == "git push -u origin HEAD"


def test_conflict_markers_are_not_committed(work):
    sh(work, f". {shlex.quote(str(SCENES))}; clean() {{ :; }}; merging")
    command = answers(work, "I fixed the conflicts, continue the merge")[0].command
    assert sh(work, f"({command}) >/dev/null || echo stopped") == "stopped\n"
    sh(work, f"echo 'both ' > notes.txt; {command}")
    assert len(sh(work, "git show -s --format=%p").split()) == 2


def test_gh_is_proposed_but_never_run(scene, tools):
    with pytest.raises(UnavailableError, match="needs gh"):
        answers(scene("renamed"), "list pull requests", tools)
    assert answers(scene("renamed"), "what are the health issues of cats", tools) == []
    script(tools / "gh", f": > {tools}/ran")
    for text, command in {
        "list my open PRs": "gh pr list --author @me",
        "any open PRs?": "gh pr list",
        "comment 'a b' on issue #7": "gh issue comment 7 --body 'a b'",
        "open a PR titled Search": "git push -u hub HEAD && gh pr create --title Search",
    }.items():
        assert answers(scene("renamed"), text, tools)[0].command == command
    assert not (tools / "ran").exists()


def test_a_git_that_came_with_the_clone_is_not_run(work):
    script(work / "git", ": > ran")
    with pytest.raises(UnavailableError, match="git is not installed"):
        answers(work, "list the branches", ".")
    assert answers(work, "show disk status", ".") == []
    assert not (work / "ran").exists()


def files(folder):
    return {p: (p.stat().st_mtime_ns, p.read_bytes()) for p in folder.rglob("*") if p.is_file()}


def test_reading_runs_nothing_and_changes_nothing(work, tmp_path):
    ran = tmp_path / "ran"
    mark = script(tmp_path / "mark", f'echo "$1" >> {ran}; exit 1')
    sh(
        work,
        f"""git init -q inner; (cd inner; echo a > a; git add a; git commit -qm a)
        git add inner; git commit -qm inner; echo '* filter=own' > inner/.git/info/attributes
        git -C inner config filter.own.clean '{mark} submodule'
        printf 'notes.txt filter=a.B\\nREADME.md filter=long\\n' > .gitattributes
        git config -f .git/more filter.a.B.clean '{mark} clean'; git config include.path more
        git config filter.long.process '{mark} process'; git config core.fsmonitor '{mark} monitor'
        git config core.pager '{mark} pager'; git config pager.status true
        printf '#!/bin/sh\\n{mark} hook' > .git/hooks/post-index-change
        chmod +x .git/hooks/post-index-change; touch -t 200101010000 notes.txt README.md inner/a""",
    )
    before = files(work)
    assert answers(work, "undo my last commit")[0].command == "git reset --soft 'HEAD~1'"
    assert answers(work, "commit")[0].description.endswith("the untracked .gitattributes.")
    assert files(work) == before
    assert not ran.exists()
    sh(work, "git status || :; git config --unset filter.long.process; git status")
    assert {"clean", "process", "monitor", "hook", "submodule"} <= set(ran.read_text().split())


def test_a_missing_object_is_not_fetched(work, tmp_path):
    mark = script(tmp_path / "mark", f": > {tmp_path}/ran; exit 1")
    tree = sh(work, "git rev-parse 'HEAD^{tree}'").strip()
    (work / ".git" / "objects" / tree[:2] / tree[2:]).unlink()
    sh(work, f"git config remote.origin.promisor true; git config remote.origin.uploadpack {mark}")
    with pytest.raises(UnavailableError, match="cannot read this repository"):
        answers(work, "list the branches")
    assert not (tmp_path / "ran").exists()
    sh(work, "git status || :")
    assert (tmp_path / "ran").exists()


def test_a_filter_that_cannot_be_turned_off_is_refused(work):
    sh(work, "git config filter.a=b.clean cat")
    with pytest.raises(UnavailableError, match="filter"):
        answers(work, "list the branches")


def test_a_repository_that_hangs_is_given_up(work, monkeypatch):
    sh(work, "git config include.path pipe; mkfifo .git/pipe")
    monkeypatch.setattr(repository, "SECONDS", 0.2)
    with pytest.raises(UnavailableError, match=r"took over 0\.2 s"):
        answers(work, "list the branches")


def test_the_intents_use_only_known_words_and_slots():
    words = lexicon()
    known = {*words.meanings.values(), *(f"={phrase}" for phrase in words.meanings)}
    for intent in intents():
        terms = [term for terms in (*intent.phrasings, intent.optional) for term in terms]
        concepts = {concept for term in terms for concept in term.concepts}
        assert concepts | {c for term in intent.others for c in term.concepts} <= known, intent.name
        assert {role for term in terms for role in term.roles} <= words.roles, intent.name
        assert bool(intent.run) != (intent.name in BUILDERS), intent.name
        assert set(intent.needs) <= set(NEEDS), intent.name
        # An optional operand may be absent, so only a whole word of `run` can stand for it.
        needed = set(re.findall(r"\{(\w+)\}", intent.does))
        needed |= set(re.findall(r"[^ {]\{(\w+)\}", intent.run))
        for phrasing in intent.phrasings:
            assert needed <= {term.slot for term in phrasing}, intent.name
