"""Builders for branches and tags."""

from __future__ import annotations

from dataclasses import replace

from cliare.assist.skills.gitbot.plans import Plan, Wish, builds, git, listed
from cliare.assist.skills.gitbot.repository import Repository, is_plain
from cliare.model.documents import nearest

DETACHED = "HEAD is detached. Create or switch to a branch first"


def _on(repo: Repository, branch: str) -> Repository:
    upstreams = dict(repo.upstreams)
    if branch not in repo.branches and (holders := repo.remotes_with(branch)):
        upstreams[branch] = holders[0], branch
    return replace(repo, branch=branch, branches=repo.branches | {branch}, upstreams=upstreams)


@builds("branch-create")
def create(wish: Wish) -> Plan:
    repo, name, start = (
        wish.repo,
        wish.one("name") or wish["as"],
        wish.one("from") or wish.one("ref"),
    )
    if name in repo.branches:
        return Plan(
            f"{name} exists already, so switch to it", [git("switch", name)], _on(repo, name)
        )
    # Tracking a remote branch of another name would make a later push fail.
    loose = "--no-track" if start in repo.remote_branches else None
    does = f"Create the branch {name}{f' from {start}' if start else ''}"
    return Plan(
        f"{does}, and switch to it",
        [git("switch", loose, "-c", name, start)],
        replace(repo, branch=name, branches=repo.branches | {name}),
        otherwise=None if repo.unborn else Plan(does, [git("branch", loose, name, start)]),
    )


@builds("switch")
def switch(wish: Wish) -> Plan | None:
    repo, name = wish.repo, wish.one("branch") or wish.one("to")
    if ref := wish.one("ref"):
        name = repo.split(ref)[1] if ref in repo.remote_branches else None
        if name is None:
            call = git("switch", "--detach", ref)
            return Plan(f"Look at {ref}, on no branch", [call], replace(repo, branch=None))
    if name is None and not wish.says("branch"):
        return None
    if name is None:
        close = nearest(wish["name"], sorted(repo.branches), likeness=0.75)
        name, how = (close[0], None) if close else (wish["name"], "-c")
        does = f"There is no branch {wish['name']}. {'Create it' if how else f'Switch to {name}'}"
        return Plan(does, [git("switch", how, name)], _on(repo, name), chance=0.7)
    does = f"Switch to {name}"
    if repo.branch is None and repo.parents("HEAD", "--not", "--branches", "--remotes", "--tags"):
        does += ". The commits made on this detached HEAD are left on no branch"
    if name not in repo.branches and len(holders := repo.remotes_with(name)) > 1:
        return Plan(
            does, [git("switch", "--track", ref or f"{holders[0]}/{name}")], _on(repo, name)
        )
    return Plan(does, [git("switch", name)], _on(repo, name))


@builds("branch-rename")
def rename(wish: Wish) -> Plan:
    repo, old, new = wish.repo, wish.one("branch"), wish["to"]
    if not (old or repo.branch):
        return Plan(DETACHED)
    after = replace(repo, branch=new) if old in (None, repo.branch) else repo
    return Plan(f"Rename {old or repo.branch} to {new}", [git("branch", "-m", old, new)], after)


@builds("branch-delete")
def delete(wish: Wish) -> Plan | None:
    repo, remote, names = wish.repo, wish.one("remote"), wish.every("branch")
    if not names:
        if wish["ref"] not in repo.remote_branches:
            return None
        remote, *names = repo.split(wish["ref"])
    there, plans = bool(remote) or wish.says("remote"), []
    if not there or wish.says("local"):
        plans.append(_delete_here(repo, names, force=wish.says("force")))
    if there:
        remote = remote or next(iter(repo.remotes_with(names[0])), None)
        if remote is None:
            return Plan(f"No remote is known to have {names[0]}")
        does = f"Delete {listed(names)} on {remote}, where it is lost for everyone"
        plans.append(Plan(does, [git("push", remote, "--delete", names)]))
    if not plans[0].calls:
        return plans[0]
    return Plan(". ".join(plan.does for plan in plans), [plan.calls[0] for plan in plans])


def _delete_here(repo: Repository, names: list[str], *, force: bool) -> Plan:
    if absent := [name for name in names if name not in repo.branches]:
        return Plan(f"There is no local branch {absent[0]}. To delete the remote one, say so")
    if repo.branch in names:
        return Plan(f"You are on {repo.branch}. Switch to another branch first")
    does = f"Delete the local {listed(names)}"
    if repo.parents(*(f"refs/heads/{name}" for name in names), "--not", "HEAD", most=1):
        does += f". Its unmerged commits {'are lost with it' if force else 'may make git refuse'}"
    return Plan(does, [git("branch", "-D" if force else "-d", names)])


@builds("branch-list")
def listing(wish: Wish) -> Plan:
    if wish.one("remote") and not wish.says("merged", "unmerged"):
        call = git("branch", "--remotes", "--list", f"{wish['remote']}/*")
        return Plan(f"List the branches of {wish['remote']}, as last fetched", [call])
    there = wish.says("remote") or wish.one("remote")
    both = there and wish.says("local", "including")
    scope = "--all" if both else "--remotes" if there else None
    if wish.says("all") and not (scope or wish.says("local")):
        scope = "--all"
    merged = wish.flags(merged="--merged", unmerged="--no-merged")
    call = git("branch", scope, wish.flags(last="--sort=-committerdate"), merged)
    return Plan("List the branches", [[*call, wish.one("to") or "HEAD"] if merged else call])


@builds("merge")
def merge(wish: Wish) -> Plan:
    repo = wish.repo
    source, target = wish.one("ref") or repo.branch, wish.one("to") or repo.branch
    if source is None or not is_plain(source):
        return Plan(DETACHED)
    if source == target:
        return Plan(f"You are on {source}. Say which branch to merge it into")
    move = [git("switch", target)] if target != repo.branch else []
    calls = [
        *move,
        git("merge", wish.flags(squash="--squash") or wish.flags(noff="--no-ff"), source),
    ]
    does = f"Merge {source} into {target or 'HEAD'}"
    after = _on(repo, target) if target else repo
    if wish.says("squash"):
        does, after = f"{does} as staged changes", replace(after, staged=(source,))
    return Plan(does, calls, after)


@builds("rebase")
def rebase(wish: Wish) -> Plan:
    repo, branch = wish.repo, wish.one("branch")
    onto = wish.one("to") or wish.one("ref")
    guess = repo.default_branch if repo.branch != repo.default_branch else None
    base = onto or guess or (repo.upstream and "/".join(repo.upstream))
    if not base:
        return Plan("Say which branch to rebase onto")
    tip = f"refs/heads/{branch}" if branch else "HEAD"
    does = f"Rebase {branch or repo.branch or 'HEAD'} onto {base}"
    if len(repo.parents(tip, "--not", base)) > len(repo.parents(tip, "--not", base, "--remotes")):
        does += ". Some of its commits are pushed, so this rewrites shared history"
    options = wish.flags(interactive="--interactive") + (["--autostash"] if repo.changed else [])
    after = _on(repo, branch) if branch else repo
    return Plan(does, [git("rebase", options, base, branch)], after, chance=1 if onto else 0.75)


@builds("tag-create")
def tag(wish: Wish) -> Plan:
    repo, name, ref = wish.repo, wish.one("as") or wish["name"], wish.one("ref")
    if name in repo.tags:
        return Plan(f"The tag {name} exists already")
    call = git("tag", "--annotate" if wish.says("message") else None, wish.message, name, ref)
    return Plan(f"Tag {ref or 'this commit'} as {name}", [call], replace(repo, new_tag=name))


@builds("tag-delete")
def delete_tag(wish: Wish) -> Plan:
    name, remote = wish["tag"], wish.one("remote") or wish.repo.usual_remote
    here = Plan(f"Delete the tag {name}", [git("tag", "--delete", name)])
    if not (wish.one("remote") or wish.says("remote")):
        return here
    if remote is None:
        return Plan("Say which remote to delete it from")
    push = git("push", remote, "--delete", f"refs/tags/{name}")
    calls = [*here.calls, push] if wish.says("local") else [push]
    return Plan(f"Delete the tag {name} on {remote}, where it is lost for everyone", calls)
