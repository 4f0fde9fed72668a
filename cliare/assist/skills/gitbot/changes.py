"""Builders for files, the index, commits and stashes."""

from __future__ import annotations

import os
from dataclasses import replace

from cliare.assist.skills.gitbot.plans import Plan, Wish, builds, git, listed, pathspec

REWRITES = "It is already pushed, so this rewrites shared history and needs a forced push"


def _new_among(wish: Wish) -> bool:
    """Whether git may not know one of the named files. It lists a new folder as one path."""
    named = [f"{os.path.normpath(path)}/" for path in wish.every("file")]
    new = [f"{path}/" for path in wish.repo.untracked]
    return any(a.startswith(b) or b.startswith(a) or a == "./" for a in named for b in new)


@builds("diff")
def diff(wish: Wish) -> Plan | None:
    repo, stat = wish.repo, wish.flags(stat="--stat")
    if len(wish.every("file")) > 1 and not wish.says("changes", "edit", "staged", "unstaged"):
        return None  # They want the files compared with each other.
    if wish.says("unstaged") and not wish.says("staged"):
        return Plan("Show the changes that are not staged", [git("diff", stat, wish.paths)])
    if (wish.says("staged") and not wish.says("unstaged")) or repo.unborn:
        return Plan("Show the staged changes", [git("diff", "--staged", stat, wish.paths)])
    if repo.untracked and not repo.changed and not wish.says("diff"):
        return Plan("Only untracked files are new, so show the status", [git("status")])
    base = "HEAD" if repo.staged else None
    return Plan("Show the changes since the last commit", [git("diff", stat, base, wish.paths)])


@builds("stage")
def stage(wish: Wish) -> Plan:
    repo, files, paths = wish.repo, wish.every("file"), wish.paths
    if wish.says("untracked") and not (files or wish.says("changes", "tracked", "including")):
        if not repo.untracked:
            return Plan("There are no untracked files")
        files, paths = list(repo.untracked), ["--", *map(pathspec, repo.untracked)]
    if wish.says("interactive"):
        return Plan("Choose the changes to stage", [git("add", "--patch", wish.paths)])
    if files:
        after = replace(repo, staged=(*repo.staged, *files))
        return Plan(f"Stage {listed(files)}", [git("add", paths)], after)
    if not (repo.unstaged or repo.untracked or repo.conflicted):
        return Plan("There is nothing to stage")
    after = replace(repo, staged=repo.changed, unstaged=(), conflicted=())
    if wish.says("tracked") and not wish.says("untracked"):
        return Plan("Stage the changes to tracked files", [git("add", "--update")], after)
    after = replace(after, staged=repo.changed + repo.untracked, untracked=())
    return Plan(f"Stage {listed(after.staged)}", [git("add", "--all")], after)


@builds("unstage")
def unstage(wish: Wish) -> Plan:
    repo = wish.repo
    if not repo.staged:
        return Plan("Nothing is staged")
    # A bare reset would end a merge, and restore needs a commit to restore from.
    verb = ["reset"] if repo.unborn else ["restore", "--staged"]
    does = f"Unstage {listed(wish.every('file') or repo.staged)}, and keep the changes"
    return Plan(does, [git(verb, wish.paths or ["--", ":/"])])


@builds("untrack")
def untrack(wish: Wish) -> Plan:
    does = f"Stop tracking {listed(wish.every('file'))}, and keep it on disk"
    after = replace(wish.repo, staged=(*wish.repo.staged, *wish.every("file")))
    folders = (os.path.isdir(os.path.join(wish.repo.cwd, path)) for path in wish.every("file"))
    return Plan(does, [git("rm", "--cached", "-r" if any(folders) else None, wish.paths)], after)


@builds("commit")
def commit(wish: Wish) -> Plan:
    repo, message = wish.repo, wish.message
    after = replace(repo, unborn=False, staged=())
    if repo.conflicted:
        return Plan(f"Resolve and stage {listed(repo.conflicted)} first")
    if wish.says("empty"):
        call = git("commit", "--allow-empty", "--only", message)
        return Plan("Make a commit with no changes", [call], replace(repo, unborn=False))
    if wish.paths:
        add = [git("add", wish.paths)] if _new_among(wish) else []
        calls = [*add, git("commit", message, wish.paths)]
        return Plan(f"Commit only {listed(wish.every('file'))}", calls, after)
    everything = wish.says("all", "untracked", "tracked", "stage", "add")
    if wish.says("staged") or (repo.staged and not everything) or repo.operation == "merge":
        if not (repo.staged or repo.operation):
            return Plan("Nothing is staged")
        return Plan(
            f"Commit what is staged: {listed(repo.staged)}", [git("commit", message)], after
        )
    if not (repo.changed or repo.untracked):
        return Plan("There is nothing to commit")
    after = replace(after, unstaged=())
    does = f"Stage and commit {listed(repo.changed)}"
    tracked = Plan(does, [git("commit", "--all", message)], after)
    if not repo.untracked:
        return tracked
    does = f"Stage and commit everything, with the untracked {listed(repo.untracked)}"
    whole = Plan(does, [git("add", "--all"), git("commit", message)], replace(after, untracked=()))
    # An untracked file may be a secret, so it goes in only when asked for or alone.
    if not repo.changed or (everything and not wish.says("tracked")):
        return whole
    does = f"{tracked.does}, leaving out the untracked {listed(repo.untracked)}"
    return replace(tracked, does=does, otherwise=whole)


@builds("amend")
def amend(wish: Wish) -> Plan:
    repo = wish.repo
    adding = bool(wish.paths) or wish.says("add", "get", "changes", "all", "staged")
    about_words = bool(wish.message) or (wish.says("message", "reword") and not wish.says("keep"))
    words = wish.message or ([] if about_words else ["--no-edit"])
    calls = [git("add", wish.paths)] if _new_among(wish) else []
    if wish.paths:
        does, scope = f"Add {listed(wish.every('file'))} to the last commit", None
    elif not adding and (about_words or not repo.changed):
        does, words = "Change the message of the last commit", wish.message
        scope = "--only" if repo.staged else None
    elif wish.says("staged") or (repo.staged and not wish.says("all")):
        does, scope = "Add what is staged to the last commit", None
    else:
        does, scope = "Add the changes in tracked files to the last commit", "--all"
    calls.append(git("commit", "--amend", scope, words, wish.paths))
    return Plan(f"{does}. {REWRITES}" if repo.is_pushed() else does, calls)


@builds("discard", "discard-to-head")
def discard(wish: Wish) -> Plan:
    repo, files = wish.repo, wish.every("file")
    # Git's own plain reset only unstages, so that reading goes before the one that loses work.
    if repo.staged and wish.says("reset") and not wish.says("hard", "discard", "changes", "commit"):
        return unstage(wish)
    only_unstaged = wish.says("unstaged") and not wish.says("staged")
    only_staged = wish.says("staged") and not wish.says("unstaged")
    lost = files or (
        repo.unstaged if only_unstaged else repo.staged if only_staged else repo.changed
    )
    new = repo.untracked if wish.says("untracked") and not files else ()
    if not (repo.changed and lost) and not new:
        return Plan("No tracked file has such changes to discard")
    if only_unstaged:
        calls = [git("restore", wish.paths or ["--", ":/"])]
    elif files or only_staged:
        paths = wish.paths or ["--", *map(pathspec, lost)]
        calls = [git("restore", ["--staged", "--worktree"] if repo.staged else None, paths)]
    else:
        calls = [git("reset", "--hard")]
    calls += [git("clean", "-d", "--force", "--", ":/")] if new else []
    after = repo if files or only_unstaged or only_staged else replace(repo, staged=(), unstaged=())
    does = f"Discard the uncommitted changes to {listed([*lost, *new])}. They are lost for good"
    return Plan(does, calls, after)


@builds("clean")
def clean(wish: Wish) -> Plan:
    here = [path for path in wish.repo.untracked if path.split("/")[0] != ".."]
    if not (here or wish.says("ignored")):
        return Plan("This folder has no untracked files")
    ignored = ("-x" if wish.says("untracked") else "-X") if wish.says("ignored") else None
    what = {
        None: f"the untracked {listed(here)}",
        "-X": "the ignored files here",
        "-x": "the untracked and ignored files here",
    }
    return Plan(
        f"Delete {what[ignored]}. They are lost for good",
        [git("clean", "-d", ignored, "--force")],
        otherwise=Plan("List what would be deleted", [git("clean", "-d", ignored, "--dry-run")]),
    )


@builds("stash")
def stash(wish: Wish) -> Plan:
    repo = wish.repo
    if not (repo.changed or repo.untracked):
        return Plan("There is nothing to stash")
    asked = wish.says("untracked", "all") or not repo.changed
    new = bool(repo.untracked) and (_new_among(wish) if wish.paths else asked)
    scope = "--staged" if wish.says("staged") else "--include-untracked" if new else None
    files = repo.staged if wish.says("staged") else repo.changed + (repo.untracked if new else ())
    return Plan(
        f"Stash the changes to {listed(wish.every('file') or files)}",
        [git("stash", "push", scope, wish.message, wish.paths)],
        replace(repo, has_stash=True),
    )
