"""How a probe ends, and what is kept of it."""

import compileall
import os
import sys
import venv
from pathlib import Path

import pytest

from cliare.model.observation import (
    COLUMNS,
    OUTPUT_LIMIT,
    Containment,
    Effect,
    EffectKind,
    Exited,
    Flooded,
    Invocation,
    NotStarted,
    Signalled,
    TimedOut,
    WaitedForKey,
)
from cliare.sandbox.worker.protocol import FILE_SIZE_LIMIT, PROCESS_LIMIT


def shell(sandbox, code, **how):
    return sandbox.submit(Invocation(("-c", code), **how)).result()


@pytest.mark.parametrize("level", Containment)
def test_streams_exit_code_and_a_fresh_start(start, level, monkeypatch):
    monkeypatch.setenv("PRIVATE", "value")
    sandbox = start("sh", level=level)
    code = 'ls; cat; echo "$HOME $PWD $TMPDIR ${PWD##*/} $PRIVATE."; echo no >&2; : > note; exit 3'
    for _ in range(2):
        observation = shell(sandbox, code)
        assert observation.ended == Exited(3)
        assert observation.stdout == "<HOME> <CWD> <TMP> <CWD_NAME> .\n"
        assert observation.stderr == "no\n"
        assert observation.effects == (Effect(EffectKind.SCRATCH_FILE, "<CWD>/note", False),)


def test_a_hang_keeps_its_output(run, hostile):
    observation = run(hostile / "hang", timeout=0.5)
    assert (observation.ended, observation.stdout) == (TimedOut(), "starting\n")


@pytest.mark.parametrize(("code", "slept"), [("sleep 60", True), ("while :; do :; done", False)])
def test_a_timeout_says_whether_the_probe_slept(start, code, slept):
    assert shell(start("sh", timeout=2), code).ended.slept is slept


def test_a_flood_is_cut(run, hostile):
    observation = run(hostile / "flood")
    assert (observation.ended, len(observation.stdout)) == (Flooded(), OUTPUT_LIMIT)


def test_a_crash(run, hostile):
    observation = run(hostile / "crash")
    assert (observation.ended, observation.effects) == (Signalled("SIGSEGV"), ())


def test_latin1(run, hostile):
    assert "--café  Größe" in run(hostile / "latin1").stdout


def test_a_token_is_redacted(run, hostile):
    observation = run(hostile / "print-token")
    assert (
        "--token TOKEN  The token to use [default: <REDACTED:github-token>]" in observation.stdout
    )
    assert observation.secrets == ("github-token",)


def test_a_target_that_has_gone(start, script, tmp_path):
    tool = script(tmp_path / "tool", "#!/bin/sh\n")
    sandbox = start(tool)
    tool.unlink()
    assert sandbox.submit(Invocation(())).result().ended == NotStarted("No such file or directory")
    assert isinstance(sandbox.submit(Invocation(("a\0b",))).result().ended, NotStarted)


def test_a_closed_stdout(start):
    assert shell(start("sh"), "echo hello", closed_stdout=True).ended == Signalled("SIGPIPE")


def test_a_daemon_is_recorded_and_the_output_kept(run, hostile):
    observation = run(sys.executable, hostile / "daemonise")
    assert observation.ended == Exited(0)
    assert observation.stdout.startswith("Usage: daemonise")
    assert observation.effects == (Effect(EffectKind.LEFTOVER_PROCESS, "sleep", True),)


def test_a_leftover_is_killed(start):
    pid = shell(start("sh", level=Containment.ENVIRONMENT), "sleep 600 & echo $!").stdout
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


def test_a_short_lived_child_is_no_leftover(start):
    observation = shell(start("sh"), "(sleep 0.02; echo late) &")
    assert (observation.stdout, observation.effects) == ("late\n", ())


def test_too_many_processes(start):
    code = f"for i in $(seq {PROCESS_LIMIT + 20}); do sleep 600 & done; wait"
    observation = shell(start("sh"), code)
    assert observation.ended == Signalled("SIGKILL")
    assert [each.target for each in observation.effects] == [f"more than {PROCESS_LIMIT} processes"]


def test_limits_on_files_and_core_dumps(run_python):
    code = "from resource import *; print(*getrlimit(RLIMIT_FSIZE), *getrlimit(RLIMIT_CORE))"
    assert run_python(code).stdout.split() == [str(FILE_SIZE_LIMIT)] * 2 + ["0"] * 2


def test_effects_are_steady_and_capped(start, tmp_path):
    sandbox = start("sh")
    code = f"""mktemp; mktemp -p {tmp_path}; : > "$HOME/run-$$.log"; : > "$(printf 'caf\\351')"
        for a in a b c d e f g; do for b in a b c d e f g; do echo > {tmp_path}/z$a$b; done; done"""
    first, second = shell(sandbox, code).effects, shell(sandbox, code).effects
    assert first == second
    assert [each.target for each in first[:4]] == [
        *("<CWD>/café", "<HOME>/run-*.log", "<TMP>/*"),
        f"{tmp_path}/tmp.*",
    ]
    assert len(first) == 3 + 32


def test_an_awkward_scratch_folder_is_cleared(start, tmp_path):
    (tmp_path / "canary").touch()
    sandbox = start(sys.executable, "-S")
    code = f"""
import os
os.symlink({str(tmp_path)!r}, "outside")
os.mkdir("locked"); open("locked/file", "w"); os.chmod("locked", 0)
for _ in range(30):
    os.mkdir("d" * 200, 0o700); os.chdir("d" * 200)
"""
    shell(sandbox, code)
    assert shell(sandbox, "import os; print(os.listdir())").stdout == "[]\n"
    assert (tmp_path / "canary").exists()


def test_a_pipe_probe_has_no_terminal(run, hostile):
    observation = run(hostile / "read-tty")
    assert (observation.ended, observation.effects) == (Exited(1), ())


@pytest.mark.parametrize("level", Containment)
def test_a_prompt_on_the_terminal(run, hostile, level):
    if not Path("/proc/self/syscall").exists():
        pytest.skip("this kernel does not say what a process waits for")
    observation = run(hostile / "read-tty", terminal="pty", level=level)
    assert (observation.ended, observation.stdout) == (WaitedForKey(), "Continue? [y/N]\n")


@pytest.mark.parametrize(
    "wait",
    [
        "select.select([0], [], [])",
        "p = select.poll(); p.register(0, select.POLLIN); p.poll()",
        "p = select.epoll(); p.register(0, select.EPOLLIN); p.poll()",
        "while True: select.select([0], [], [], 30)",
    ],
)
def test_other_ways_to_wait_for_a_key(run_python, wait):
    assert run_python(f"import select\n{wait}", terminal="pty").ended == WaitedForKey()


def test_a_terminal_has_a_size_and_answers_queries(run_python):
    code = """
import os, select, tty
tty.setcbreak(0)
select.select([0], [], [], 0.1)
os.write(2, b"\\x1b[6n")
print(os.read(0, 20), os.get_terminal_size().columns)
"""
    observation = run_python(code, terminal="pty")
    assert observation.ended == Exited(0)
    assert observation.stdout == f"\x1b[6nb'\\x1b[1;1R' {COLUMNS}\n"


def test_compiled_code_is_kept_from_probe_to_probe_and_is_no_effect(start):
    code = 'cd "${NODE_COMPILE_CACHE%/*}"; ls; touch kept'
    sandbox = start("sh", "-c", code)
    first, second = (sandbox.submit(Invocation(())).result() for _ in range(2))
    assert (first.stdout, second.stdout) == ("", "kept\n")
    assert first.effects == second.effects == ()


@pytest.mark.parametrize("compiled", [True, False])
def test_python_gets_a_cache_only_where_its_packages_have_none(start, tmp_path, compiled):
    venv.create(tmp_path / "venv", symlinks=True)
    (packages,) = tmp_path.glob("venv/lib/python*/site-packages")
    (packages / "seed").mkdir()
    (packages / "seed/__init__.py").touch()
    if compiled:
        compileall.compile_dir(packages, quiet=2)
    code = "import os, seed; print(os.path.exists(seed.__cached__), '.own/' in seed.__cached__)"
    seen = start(tmp_path / "venv/bin/python", "-c", code).submit(Invocation(())).result()
    assert (seen.stdout, seen.effects) == (f"True {not compiled}\n", ())
