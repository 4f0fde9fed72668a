"""One real cluster serves every test, and the last test ends it."""

import os
import pickle
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from benchmarks.cluster import after, artifacts, loopback_cluster
from cliare.model.errors import CannotMeasureError
from cliare.model.observation import Containment, Invocation
from cliare.model.saved import JSON_ARTIFACTS
from cliare.remote import host, require_scheduler, runner
from cliare.sandbox import SandboxOptions
from cliare.sandbox.resolve import resolve_target
from cliare.scanning import events

pytestmark = pytest.mark.slow

pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with loopback_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def local(notes_scan, contents):
    return contents(notes_scan.folder, JSON_ARTIFACTS)


@pytest.fixture
def slow(notes_after):
    return notes_after("sleep 0.05")


def run_on(cluster, name, code):
    cluster.client.run(exec, f"import cliare, os; {code}", {}, workers=[cluster.workers()[name]])


def sandboxes(cluster):
    workers = map(psutil.Process, cluster.client.run(os.getpid).values())
    return [child for worker in workers for child in worker.children()]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def open_runner(cluster, target, **options):
    return runner.ClusterRunner(cluster.address, print, target, SandboxOptions(**options), 4)


def start_scan(cluster, target, out):
    argv = [sys.executable, "-m", "cliare", "scan", target, "--out", out]
    argv += ["--scheduler", cluster.address]
    process = subprocess.Popen(argv, cwd=out.parent, stderr=subprocess.PIPE, text=True)

    def under_way():
        assert process.poll() is None, process.communicate()[1]
        return any(log.read_bytes().count(b"\n") > 3 for log in out.glob("*.jsonl"))

    eventually(under_way)
    return process


def test_everything_listens_on_loopback_alone(cluster):
    workers = [psutil.Process(pid) for pid in cluster.client.run(os.getpid).values()]
    processes = [psutil.Process(cluster.scheduler.pid), *workers, *(w.parent() for w in workers)]
    sockets = [each for process in processes for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


def test_the_artifacts_are_those_of_a_local_scan(cluster, cliare, notes, local, contents, tmp_path):
    outcome = cliare("scan", notes, "--out", "out", "--scheduler", cluster.address)
    assert outcome.code == 0, outcome.stderr
    assert contents(tmp_path / "out", JSON_ARTIFACTS) == local
    ran = cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert [count > 0 for count in ran.values()] == [True, True]
    assert not sandboxes(cluster)


def test_so_are_those_of_an_exercised_scan(cluster, scan, fixtures, contents, strongest_level):
    target = fixtures / "exercised" / "orchard", "--exercise"
    there, here = scan(*target, "--scheduler", cluster.address), scan(*target)
    assert any(command.lifted_by for command in there.shape.commands)
    assert contents(there.folder, JSON_ARTIFACTS) == contents(here.folder, JSON_ARTIFACTS)


def test_also_when_a_worker_is_killed(cluster, notes, local, tmp_path):
    victim = cluster.pid("one")
    kill = after(8, lambda: os.kill(victim, signal.SIGKILL))
    assert artifacts(notes, tmp_path / "out", kill, scheduler=cluster.address) == local
    cluster.workers()
    assert cluster.pid("one") != victim


def test_a_probe_waits_for_a_worker_that_restarts(cluster, write_cli, capsys):
    """The only fit worker dies under the probe, so its successor must be checked and used."""
    target = resolve_target([str(write_cli("sleep 0.4; echo done"))])
    victim = cluster.pid("one")
    run_on(cluster, "two", "cliare.kept, cliare.__version__ = cliare.__version__, '0.0.0'")
    try:
        with open_runner(cluster, target) as remote:
            future = remote.submit(Invocation(()))
            eventually(lambda: len(psutil.Process(victim).children(recursive=True)) > 1)
            os.kill(victim, signal.SIGKILL)
            assert future.result(60).stdout == "done\n"
    finally:
        run_on(cluster, "two", "cliare.__version__ = cliare.kept")
    (refusal,) = capsys.readouterr().out.splitlines()
    assert refusal.startswith("two (tcp://127.0.0.1:")
    assert "it has cliare 0.0.0, not" in refusal


def test_a_weaker_worker_is_refused(cluster, cliare, notes, local, contents, tmp_path):
    level = host.level_here(resolve_target([str(notes)]), SandboxOptions())
    if level is Containment.ENVIRONMENT:
        pytest.skip("no level is weaker than this machine's")
    run_on(cluster, "two", f"os.environ['CLIARE_CONTAINMENT'] = '{Containment.ENVIRONMENT}'")
    try:
        outcome = cliare("scan", notes, "--out", "out", "--scheduler", cluster.address)
    finally:
        run_on(cluster, "two", "del os.environ['CLIARE_CONTAINMENT']")
    assert "Refusing the worker two (" in outcome.stderr
    assert f"its containment level is {Containment.ENVIRONMENT}, not {level}" in outcome.stderr
    assert contents(tmp_path / "out", JSON_ARTIFACTS) == local


def test_no_worker_has_the_same_binary(cluster, notes):
    target = replace(resolve_target([str(notes)]), binary_sha256="0" * 64)
    with pytest.raises(CannotMeasureError, match=r"one \(.*has the hash.*\n  two \(.*not 0{12}"):
        open_runner(cluster, target)


def test_a_task_checks_a_worker_that_was_never_admitted(cluster, notes):
    import cliare

    target = replace(resolve_target([str(notes)]), binary_sha256="0" * 64)
    order = pickle.dumps(host.Order("new", target, SandboxOptions(), Containment.FULL, 1, 1))
    task = (host.attempt, host.observe, cliare.__version__, order, Invocation(()))
    assert "has the hash" in cluster.client.submit(*task).result().reason


def test_workers_use_their_own_variables_and_repeat_a_probe(cluster, write_cli, monkeypatch):
    target = resolve_target([str(write_cli('echo "$FLAVOUR $$"'))])
    monkeypatch.setenv("FLAVOUR", "ours")
    run_on(cluster, "one", "os.environ['FLAVOUR'] = 'theirs'")
    with open_runner(cluster, target, env=("FLAVOUR",)) as remote:
        futures = [remote.submit(Invocation(())) for _ in range(3)]
        answers = {future.result().stdout for future in futures}
    assert [answer.split()[0] for answer in answers] == ["theirs"] * 3


def test_a_sandbox_outlives_its_lease_only_while_the_client_does(cluster, notes, monkeypatch):
    monkeypatch.setattr(runner, "LEASE_SECONDS", 1.5)
    remote = open_runner(cluster, resolve_target([str(notes)]))
    time.sleep(2)
    assert len(sandboxes(cluster)) == 2
    remote._client.close()
    eventually(lambda: not sandboxes(cluster))


def test_a_worker_is_no_scheduler(cluster):
    with pytest.raises(CannotMeasureError, match="the address of a worker"):
        require_scheduler(cluster.workers()["one"])


def test_ctrl_c(cluster, slow, tmp_path):
    process = start_scan(cluster, slow, tmp_path / "out")
    process.send_signal(signal.SIGINT)
    stderr = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert [line.split()[0] for line in stderr.splitlines()] == ["Scanning", "Interrupted."]
    assert not sandboxes(cluster)


def test_a_lost_scheduler_leaves_a_scan_to_resume(cluster, slow, tmp_path):
    process = start_scan(cluster, slow, tmp_path / "out")
    cluster.scheduler.kill()
    stderr = process.communicate(timeout=60)[1]
    assert process.returncode == 3
    assert len(stderr.splitlines()) == 2, stderr
    assert f"scheduler at {cluster.address} was lost" in stderr
    seen = []
    resumed = artifacts(slow, tmp_path / "out", seen.append, jobs=8)
    assert any(isinstance(event, events.ScanResumed) and event.probes >= 3 for event in seen)
    assert resumed == artifacts(slow, tmp_path / "whole", jobs=8)
