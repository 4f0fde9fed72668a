"""Requests, Dockerfiles and names."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cliare.assist.skills.cloudbot.dockerfile import LARGEST, Build, ports_of
from cliare.assist.skills.cloudbot.names import image_in, image_named, object_name
from cliare.assist.skills.cloudbot.wishes import wish_in
from cliare.model.errors import InputError


@pytest.mark.parametrize(
    ("text", "goal", "details"),
    [
        ("Please deploy my application to Kubernetes.", "deploy", {}),
        ("how do I run this container on k8s?", "deploy", {}),
        ("build, push and deploy the app", "deploy", {}),
        ("deploy and expose it", "deploy", {"exposes": True}),
        (
            "deploy to the Prod cluster in namespace a",
            "deploy",
            {"context": "Prod", "namespace": "a"},
        ),
        ("deploy it to cluster prod", "deploy", {"context": "prod"}),
        ("deploy it to the cluster now", "deploy", {"context": ""}),
        ("deploy to my kubernetes cluster as web", "deploy", {"context": "", "name": "web"}),
        ("deploy this app using the registry r.test:5000/", "deploy", {"registry": "r.test:5000"}),
        ("build a docker image for this project", "build", {}),
        ("build the image and push it to r.test/a/b:1", "push", {"registry": "r.test/a/b:1"}),
        ("push it to localhost:5000", "push", {"registry": "localhost:5000"}),
        ("expose it on port 80 publicly", "expose", {"port": "80", "service_type": "LoadBalancer"}),
    ],
)
def test_a_request_is_read(text, goal, details):
    wish = wish_in(text)
    assert (wish.goal, wish.confidence > 0.8) == (goal, True)
    assert {key: getattr(wish, key) for key in details} == details


@pytest.mark.parametrize(
    "text",
    [
        "push it",
        "push it to origin",
        "push it to release-1.2",
        "push this repo to github.com/me/app",
        "build the project",
        "run the container",
        "deploy this app to staging",
        "deploy this app to context a to context b",
        "deploy this app to another cluster",
        "deploy this app in a new namespace",
        "deploy this app with 3 replicas",
        "do not deploy this app",
        "upload the image to my blog",
        "list docker images",
        "deploy " + "it " * 500,
    ],
)
def test_another_request_gets_nothing(shell, text):
    assert shell.ask(text) is None
    assert not (shell.home / "calls").exists()


def test_when_addressed_it_says_what_it_knows(shell):
    assert "deploy this app" in shell.ask("deploy to staging", addressed=True).description
    assert shell.ask("build it", addressed=True).command.startswith("docker build")


@pytest.fixture
def ports(tmp_path):
    def ports(text, **build):
        path = tmp_path / "Dockerfile"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return " ".join(map(str, ports_of(path, Build(**build))))

    return ports


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("FROM a", ""),
        ('from a\n expose 80/tcp "53/UDP" 80\nEXPOSE 90-92', "80 53/UDP 90 91 92"),
        ("FROM a\nEXPOSE 80 \\\n# 1\n\n  81\n# EXPOSE 2", "80 81"),
        ("# escape=`\nFROM a\nEXPOSE 80 `\n 81\nWORKDIR C:\\\nEXPOSE 82", "80 81 82"),
        ("FROM a AS build\nEXPOSE 1\nFROM b\nEXPOSE 80", "80"),
        ("FROM a AS Base\nENV P=81\nEXPOSE 80\nFROM --platform=x base\nEXPOSE $P", "80 81"),
        ("ARG P=80\nFROM a\nARG P\nENV Q ${P}1\nEXPOSE $P ${Q}/udp", "80 801/UDP"),
        ("ARG P=1\nFROM a\nARG P=80\nEXPOSE $P", "80"),
        ("FROM a\nENV P=80\nARG P=1\nEXPOSE $P", "80"),
        ('FROM a\nENV A="x y" P="80 81"\nEXPOSE $P ${Q:-82} ${A:+83}', "80 81 82 83"),
        ("FROM a\nEXPOSE 80\nRUN python <<'END'\nfrom os import sep\nEND\nEXPOSE 81", "80 81"),
        ('FROM a\nRUN echo "a <<b" $((1<<c))\nEXPOSE 80', "80"),
        (b"\xef\xbb\xbfFROM a\r\nEXPOSE 80 \\\r\n 81\r\n", "80 81"),
        (b"# caf\xe9\nFROM a\nEXPOSE 80", "80"),
    ],
)
def test_the_ports_of_a_dockerfile(ports, text, expected):
    assert ports(text) == expected


def test_the_typed_target_and_arguments_count(ports):
    text = "FROM a AS web\nARG P=1\nEXPOSE $P\nFROM b\nEXPOSE 2"
    assert ports(text, target="web", arguments={"P": "80"}) == "80"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "no FROM line"),
        (bytes(range(256)), "no FROM line"),
        ("ARG P=80\nFROM a\nEXPOSE $P", r"line 3: '\$P' gives no port"),
        ("FROM a\nEXPOSE 65536", "line 2"),
        ("FROM a\nEXPOSE 1-65535", "limit of 32 ports"),
        pytest.param("#" * (LARGEST + 1), "limit of 256 KiB", id="large"),
    ],
)
def test_a_bad_dockerfile_is_refused(ports, text, says):
    with pytest.raises(InputError, match=says):
        ports(text)


def test_a_port_in_the_request_stands_in_for_an_unclear_one(shell):
    (shell.folder / "Dockerfile").write_text("FROM a\nEXPOSE $PORT\n")
    assert "on port NUMBER" in shell.ask("deploy it via r.test").description
    assert "--target-port=81" in shell.ask("deploy it via r.test on port 81").explanation


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None)
@given(st.text(max_size=90))
def test_any_name_is_made_valid(text):
    name = object_name(text)
    assert re.fullmatch(r"[a-z]([a-z0-9-]{0,61}[a-z0-9])?", name)
    assert image_named(name)


def test_names_stay_readable_and_apart():
    assert object_name("Café_Shop.v2") == "cafe-shop-v2"
    assert object_name("商店") != object_name("博客")
    assert object_name("a" * 70 + "x") != object_name("a" * 70 + "y")


@pytest.mark.parametrize(
    ("registry", "expected"),
    [
        ("localhost:5000", "localhost:5000/web:t"),
        ("r.test/team", "r.test/team/web:t"),
        ("r.test/team/web", "r.test/team/web:t"),
        ("r.test/other:1", "r.test/other:1"),
    ],
)
def test_where_an_image_goes(registry, expected):
    assert str(image_in(registry, "web", "t")) == expected
