import hashlib
import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from cliare.assist import State, UnavailableError
from cliare.assist.calls import shaped_in
from cliare.assist.effects import is_read_only
from cliare.assist.skills.cloudbot import cluster, guide, planner

DEPLOY = "deploy this app via registry.test/team"
BUILD, TAG = "docker build -t x .", "docker tag x registry.test/team/x:1"
PUSH = "docker push registry.test/team/x:1"


def verbs(lines):
    return [line.split()[1] for line in lines]


def test_ask_gives_the_whole_sequence_and_the_manifest(shell, ask, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(shell.bin))
    (tmp_path / "Containerfile").write_text("FROM scratch\nEXPOSE 9000\n")
    first = ask(f"{DEPLOY} as 2_Web")[0]
    lines = [first["command"], *(step["command"] for step in first["then"])]
    assert (first["skill"], verbs(lines)) == (
        "cloudbot",
        ["build", "tag", "push", "apply", "expose"],
    )
    assert lines[0].endswith(" --file=Containerfile .")
    assert all(line in first["explanation"] for line in lines)
    assert "context lab (https://lab.test), namespace default" in first["explanation"]
    assert "as docker has no shape" in first["explanation"]
    assert all(line.endswith("--context=lab --namespace=default") for line in lines[3:])
    manifest = yaml.safe_load(Path(shlex.split(lines[3])[3]).read_text())
    # Deployments that are out there are known again by this mark.
    mark = hashlib.sha256(bytes(tmp_path.resolve())).hexdigest()[:10]
    assert manifest["metadata"]["annotations"] == {"cliare/folder": mark}
    (container,) = manifest["spec"]["template"]["spec"]["containers"]
    assert (container["name"], container["image"]) == ("app-2-web", lines[2].split()[-1])
    assert container["ports"] == [{"containerPort": 9000, "protocol": "TCP"}]


def test_each_step_leaves_a_shorter_plan(shell):
    action = shell.ask(DEPLOY)
    whole = shell.plan(action)
    for at, line in enumerate(whole):
        assert (action.command, shell.plan(action), action.then) == (line, whole[at:], ())
        assert shell.after("docker ps") is None
        action = shell.run(line)
    assert action.command is None
    assert "a ClusterIP Service on port 8080" in action.description


def test_an_edited_manifest_is_kept(shell):
    path = Path(shlex.split(shell.plan(shell.ask(DEPLOY))[3])[3])
    path.write_text("mine")
    assert str(path) in shell.ask(DEPLOY).explanation
    assert path.read_text() == "mine"


def test_an_edited_step_changes_the_rest(shell):
    shell.ask(DEPLOY)
    assert shell.run(BUILD).command == "docker tag x:latest registry.test/team/x:latest"
    assert shell.run("docker tag x other.test/y:2").command == "docker push other.test/y:2"
    apply = shell.run("docker push other.test/y:2")
    assert "not in the plan" in shell.run(apply.command.replace("=lab", "=other")).description


@pytest.mark.parametrize("request_", ["deploy this app", "push the image", "expose it"])
def test_a_registry_is_asked_for(shell, request_):
    note = shell.ask(request_)
    assert note.command is None
    said = note.description.partition("Say: clai ")[2].replace("HOST/PATH", "localhost:5000")
    assert "docker push localhost:5000/my-shop:src-" in shell.ask(said).explanation


def test_a_port_is_asked_for_only_to_expose(shell):
    (shell.folder / "Dockerfile").write_text("FROM scratch\n")
    assert verbs(shell.plan(shell.ask(DEPLOY))) == ["build", "tag", "push", "apply"]
    assert shell.ask("expose it").description.startswith("Which port")
    assert "--port=81 --target-port=81" in shell.plan(shell.ask("expose it on port 81"))[-1]


def test_a_service_of_another_app_is_left_alone(shell):
    other = {"kind": "Service", "spec": {"type": "ClusterIP", "selector": {"app": "db"}}}
    (shell.home / "objects").write_text(json.dumps({"items": [other]}) + "\n")
    note = shell.ask(f"{DEPLOY} publicly")
    assert (note.command, "leads to another app" in note.description) == (None, True)


def test_the_goal_is_recognised_without_the_cluster(shell):
    assert shell.run(BUILD) is None
    push = shell.run(TAG)
    assert (push.command, 0.5 < push.confidence < 0.7) == (PUSH, True)
    assert shell.after(PUSH, 1, "unauthorized").command == "docker login registry.test"
    assert shell.run("docker login registry.test").command == PUSH
    assert shell.run(PUSH).confidence < 0.5
    assert shell.after("kubectl apply -f mine.yaml", 1) is None
    assert "clai deploy this app" in shell.run(PUSH).description
    assert shell.ask("push the image").description == "registry.test/team/x:1 is pushed."
    assert not (shell.home / "calls").exists()
    assert verbs(shell.plan(shell.ask("deploy this app"))) == ["apply", "expose"]


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([(f"{BUILD} && {TAG}", 0)], PUSH),
        ([("sudo docker buildx build --tag=x ./", 0), (f"sudo {TAG}", 0)], f"sudo {PUSH}"),
        ([(f"cd . && {BUILD}", 0), (TAG, 0)], PUSH),
        ([(BUILD, 1), (TAG, 0)], None),
        ([(BUILD, 0), (TAG, 1)], None),
        ([(f"{BUILD} | tail", 0), (TAG, 0)], None),
        ([(f"{BUILD}; {TAG}", 0)], None),
        ([(f"{BUILD} &", 0), (TAG, 0)], None),
        ([(f"{BUILD} --help", 0), (TAG, 0)], None),
        ([("docker build -t x other", 0), (TAG, 0)], None),
        ([(BUILD, 0), ("cd ..", 0), (TAG, 0)], None),
        ([(BUILD, 0), ("docker rmi x", 0), (TAG, 0)], None),
        ([(BUILD, 0), ("docker tag x x:old", 0)], None),
        ([(BUILD, 0), ("docker tag x $REGISTRY/x", 0)], None),
        ([(BUILD, 0), (TAG, 0), ("docker tag x x:old", 0)], PUSH),
        ([("docker", 0), ("docker image", 0), ("docker push", 1), ("docker tag", 1)], None),
    ],
)
def test_what_counts_as_done(shell, history, expected):
    *_, last = (shell.after(line, status) for line, status in history)
    assert (last and last.command) == expected


def test_a_build_older_than_the_source_is_made_again_as_it_was_typed(shell, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(guide.time, "time", lambda: 0)
        shell.run('docker build -t x --platform linux/arm64 --build-arg "V=$V" .')
    shell.run(TAG)
    build, tag, push = shell.plan(shell.ask("push it"))
    local = build.split()[3]
    assert build == f'docker build --tag {local} --platform linux/arm64 --build-arg "V=$V" .'
    assert (local[:6], push) == ("x:src-", f"docker push registry.test/team/{local}")
    assert tag == f"docker tag {local} registry.test/team/{local}"


def test_a_denied_push_leads_to_one_login(shell):
    (shell.home / "push").write_text("denied: no access\n")
    ran, last = shell.accept(shell.ask("push it to registry.test/team"))
    assert verbs(ran) == ["build", "tag", "push", "login", "push"]
    assert last.description.endswith("is pushed.")
    (shell.home / "push").write_text("denied: no access\n")
    ran, last = shell.accept(shell.ask("push it to registry.test/theirs"))
    assert verbs(ran) == ["tag", "push"]
    assert "refuses your login" in last.description


@pytest.mark.parametrize(
    ("verb", "output", "says", "then"),
    [
        ("build", "Cannot connect to the Docker daemon", "cannot reach its engine", None),
        ("build", "Sending context to Docker daemon\nexit code 2", "The build failed", None),
        ("tag", "No such image", "The image is gone", "build"),
        ("push", "permission denied at docker.sock", "cannot reach its engine", None),
        ("push", "lookup registry.test: no such host", "cannot be reached", None),
        ("push", "no space left", "The push failed.", None),
        ("push", None, "perhaps for want of a login", "login"),
    ],
)
def test_a_failure_of_docker(shell, verb, output, says, then):
    _, step = shell.accept(shell.ask(DEPLOY), until=f"docker {verb}")
    action = shell.after(step.command, 1, output)
    assert says in action.description
    assert (action.command and action.command.split()[1]) == then


def test_a_sentence_at_the_prompt_is_a_request(shell):
    assert shell.after(DEPLOY, 127).command.startswith("docker build --tag my-shop:src-")


def test_a_request_is_forgotten(shell, monkeypatch):
    build = shell.ask(DEPLOY)
    monkeypatch.setattr(guide, "REMEMBERED", -1)
    assert shell.run(build.command) is None


@pytest.mark.parametrize(
    ("script", "says"),
    [
        ("echo 'error: no context' >&2; exit 1", "no cluster to deploy to (no context)"),
        ("echo {}", "names no server"),
        ("echo []", "names no server"),
        ("echo hello", "not JSON"),
    ],
)
def test_without_a_server_in_the_kubeconfig_nothing_is_contacted(shell, script, says):
    shell.install("kubectl", f'#!/bin/sh\necho "$1" >>"$HOME/calls"\n{script}\n')
    assert says in shell.ask(DEPLOY).description
    assert (shell.home / "calls").read_text() == "config\n"


def test_a_silent_kubectl_is_stopped(shell, monkeypatch):
    shell.install("kubectl", f"#!/bin/sh\n{shutil.which('sleep')} 600\n")
    monkeypatch.setitem(cluster.PATIENCE, "question", 0.1)
    assert "no answer within 0.1 s" in shell.ask(DEPLOY).description


def test_kubectl_gets_the_shells_kubeconfig_and_not_the_daemons(shell):
    shell.install("kubectl", '#!/bin/sh\necho "[$KUBECONFIG]" >&2; exit 1\n')
    shell.system["KUBECONFIG"] = "theirs"
    assert "[theirs]" in shell.ask(DEPLOY).description
    del shell.system["KUBECONFIG"]
    assert "[]" in shell.ask(DEPLOY).description


@pytest.mark.parametrize("program", ["docker", "kubectl"])
def test_a_missing_program_is_named(shell, program):
    (shell.bin / program).unlink()
    assert shell.ask("list my files") is None
    with pytest.raises(UnavailableError, match=f"needs {program}"):
        shell.ask(DEPLOY)


def test_a_missing_extra_is_named(shell, monkeypatch):
    monkeypatch.setitem(sys.modules, "jupyddl", None)
    planner._library.cache_clear()
    planner.plan.cache_clear()
    with pytest.raises(UnavailableError, match=r"pip install .*\[cloudbot\]"):
        shell.ask("build the image")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (f"{DEPLOY} on port 70000", "no port 70000"),
        (f"{DEPLOY} in namespace -A", "cannot be a namespace"),
        ("push it to registry.test/$(id)", "cannot hold an image"),
        ("push the image to -x.test/a", "cannot hold an image"),
    ],
)
def test_a_bad_detail_draws_a_note(shell, text, says):
    note = shell.ask(text)
    assert (note.command, says in note.description) == (None, True)


def test_without_a_dockerfile_nothing_is_planned(shell):
    (shell.folder / "Dockerfile").unlink()
    assert "no Dockerfile" in shell.ask(DEPLOY).description
    assert not (shell.home / "calls").exists()


@pytest.mark.slow
def test_the_docker_steps_fit_the_real_clients_shape(shell, learn, monkeypatch):
    docker = shutil.which("docker")
    if docker is None or sys.platform != "linux":
        pytest.skip("needs the docker client, and the sandbox of Linux to scan it in")
    only = [word for verb in ("build", "tag", "login", "push") for word in ("--only", verb)]
    learn(docker, "--profile", "quick", *only)
    shell.system["PATH"] += os.pathsep + os.path.dirname(docker)
    (shell.folder / "Dockerfile").rename(shell.folder / "Containerfile")
    lines = shell.plan(shell.ask("push it to registry.test/team"))
    shell.after(lines[0]), shell.after(lines[1])
    lines.append(shell.after(lines[2], 1, "denied").command)
    assert verbs(lines) == ["build", "tag", "push", "login"]
    for line in lines:
        (found,) = shaped_in(line)
        assert (found.title, found.problems) == (" ".join(line.split()[:2]), [])
        assert not is_read_only(line, State("before", line))
    assert shaped_in("docker push --no-such-flag x")[0].problems
