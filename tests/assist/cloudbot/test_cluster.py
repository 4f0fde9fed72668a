"""The kubectl steps, run against a real API server. docker is a stand-in."""

import socket

import pytest

pytestmark = pytest.mark.slow

DEPLOY = "deploy this app via registry.test/team"
IMAGE = ["docker build", "docker tag", "docker push"]


def container(deployment):
    (only,) = deployment["spec"]["template"]["spec"]["containers"]
    return only


def ports(service):
    return [(p["port"], p["targetPort"], p["protocol"]) for p in service["spec"]["ports"]]


def test_an_app_is_deployed_and_then_updated(live):
    first = live.ask(DEPLOY)
    assert len(live.plan(first)) == 6
    assert "context loopback (https://127.0.0.1:" in first.explanation
    assert not (live.home / ".kube").exists()
    ran, expose = live.accept(first, until="kubectl expose")
    assert ran == [*IMAGE, "kubectl create", "kubectl apply"]
    deployment = live.get("deployment/my-shop")
    image = container(deployment)["image"]
    assert f"docker push {image}" in live.plan(first)
    assert container(deployment)["ports"] == [{"containerPort": 8080, "protocol": "TCP"}]

    # With no memory and no history, the cluster alone shortens the plan.
    live.restart()
    assert live.plan(live.ask("deploy this app")) == [expose.command]
    assert "kubectl rollout status" not in live.run(expose.command).description
    service = live.get("service/my-shop")
    assert (service["spec"]["type"], ports(service)) == ("ClusterIP", [(8080, 8080, "TCP")])
    assert service["spec"]["selector"] == deployment["spec"]["template"]["metadata"]["labels"]
    done = live.ask("deploy this app")
    assert done.command is None
    assert "Pods ready: 0 of 1" in done.description

    assert live.execute("kubectl scale deployment/my-shop --replicas=3").returncode == 0
    (live.folder / "main.py").write_text("pass\n")
    assert live.accept(live.ask("deploy this app"))[0] == [*IMAGE, "kubectl apply"]
    updated = live.get("deployment/my-shop")
    assert container(updated)["image"].startswith("registry.test/team/my-shop:src-")
    assert (container(updated)["image"] != image, updated["spec"]["replicas"]) == (True, 3)
    assert sorted(path.name for path in live.folder.iterdir()) == ["Dockerfile", "main.py"]

    assert live.accept(live.ask("expose it as a node port"))[0] == ["kubectl patch"]
    assert live.get("service/my-shop")["spec"]["type"] == "NodePort"


def test_several_ports_and_a_name_that_yaml_takes_for_false(live):
    (live.folder / "Dockerfile").write_text("FROM scratch\nEXPOSE 80 53/udp\n")
    live.accept(live.ask(f"{DEPLOY} as n"))
    assert ports(live.get("service/n")) == [(80, 80, "TCP"), (53, 53, "UDP")]


def test_the_users_own_deployment_gets_only_a_new_image(live):
    create = "kubectl create deployment my-shop --image=registry.test/team/my-shop:1 --replicas=2"
    assert live.execute(f"kubectl create namespace {live.namespace} && {create}").returncode == 0
    other = live.ask("deploy this app via elsewhere.test/team")
    assert (other.command, "runs another image" in other.description) == (None, True)

    ran, _ = live.accept(live.ask(f"{DEPLOY}/my-shop:2 on port 80"))
    assert ran == [*IMAGE, "kubectl set", "kubectl expose"]
    deployment = live.get("deployment/my-shop")
    assert container(deployment)["image"] == "registry.test/team/my-shop:2"
    assert (deployment["spec"]["replicas"], "ports" in container(deployment)) == (2, False)
    assert ports(live.get("service/my-shop")) == [(80, 8080, "TCP")]

    (live.folder / "main.py").write_text("pass\n")
    assert live.accept(live.ask("deploy it again"))[0] == [*IMAGE, "kubectl rollout"]
    notes = live.get("deployment/my-shop")["spec"]["template"]["metadata"]["annotations"]
    assert "kubectl.kubernetes.io/restartedAt" in notes


def test_after_a_failed_step_the_cluster_is_read_again(live):
    _, create = live.accept(live.ask(DEPLOY), until="kubectl create")
    assert live.execute(create.command).returncode == 0
    apply = live.run(create.command)
    assert "already exists" in apply.description
    expose = live.run(apply.command)
    assert live.execute("kubectl delete deployment/my-shop").returncode == 0
    assert live.plan(live.run(expose.command)) == [apply.command, expose.command]


def test_a_cluster_that_is_down_or_refuses_draws_a_note(live):
    _, create = live.accept(live.ask(DEPLOY), until="kubectl create")
    live.configure(lambda config: config["users"][0]["user"].update(token="wrong"))
    refused = live.run(create.command)
    assert (refused.command, "logged in" in refused.description) == (None, True)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        server = f"https://127.0.0.1:{deaf.getsockname()[1]}"
        live.configure(lambda config: config["clusters"][0]["cluster"].update(server=server))
        down = live.ask(DEPLOY)
    assert down.command is None
    assert f"({server}), namespace {live.namespace} cannot be read" in down.description


def test_a_context_that_does_not_exist_is_not_replaced_by_the_current_one(live):
    note = live.ask(f"{DEPLOY} to context prod")
    assert (note.command, "no cluster to deploy to" in note.description) == (None, True)
