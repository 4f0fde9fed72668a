"""The shell behaves as it does without the hook."""

import re
import shutil
import subprocess

import pytest

from cliare.assist.shell.hook import script
from cliare.model.errors import InputError

pytestmark = pytest.mark.slow

ASKS = r"\[Tab\] edit: "


def test_status_and_last_argument_survive(shell):
    statuses = "${PIPESTATUS[*]}" if shell.name == "bash" else "$pipestatus"
    shell.run("(exit 3) | (exit 4)")
    assert "=4 3 4\n" in shell.run(f"echo is=$? {statuses}")
    shell.run("true first last")
    assert "=last\n" in shell.run("echo is=$_")
    shell.send("oops -- kept\r")
    shell.expect(ASKS)
    shell.send("y\r")
    shell.expect("not found")
    shell.prompt()
    assert "=127\n" in shell.run("echo is=$?")


def test_ctrl_c_and_ctrl_z_reach_the_command(shell):
    sleeper = "sh -c 'echo UP$((1+1)); exec sleep 600'"
    shell.send(f"{sleeper}\r")
    shell.expect("UP2\n")
    shell.send("\x03")
    shell.prompt()
    assert "=130\n" in shell.run("echo is=$?")
    shell.run(f"sleeper() {{ {sleeper}; }}")
    shell.send("oops -- sleeper\r")
    shell.expect(ASKS)
    shell.send("y\r")
    shell.expect("\nUP2\n")
    shell.send("\x1a")
    shell.prompt()
    assert re.search("Stopped|suspended", shell.run("jobs"))
    shell.send("kill -9 %1; echo is=$((2+2))\r")
    shell.expect("=4\n")


def test_only_whole_first_lines_are_seen(shell, world):
    reader = "read -e -p 'SAY: ' word" if shell.name == "bash" else "vared -c -p 'SAY: ' word"
    shell.send("for n in 1 2; do\rdanger\rdone\r")
    shell.expect("DONE\nDONE\n")
    shell.send("cat <<END\rclai secret$((1+1))\rEND\r")
    shell.expect("clai secret2\n")
    shell.send(f"{reader}\r")
    shell.expect("\nSAY: ")
    shell.send("danger secret\r")
    shell.send(" echo hidden secret $word; oops -- x\r")
    shell.expect("hidden secret danger secret\n")
    shell.send("\x1b[200~echo A$((1+1))\n echo secret$((1+2))\x1b[201~\r")
    shell.expect("A2\n(?s:.*)secret3\n")
    shell.send("echo last\r")
    world.until(lambda: "echo last" in world.lines("after"))
    assert "secret" not in world.log.read_text()
    assert world.lines("after") == [reader, "echo last"]


def test_strict_options_vi_mode_and_a_second_eval(start, name, world):
    strict = "set -u -C -o vi; IFS=:"
    if name == "zsh":
        strict = "setopt no_unset no_clobber ksh_arrays sh_word_split; bindkey -v"
    shell = start(before=strict, after=f'eval "$(<hook.{name})"')
    shell.send("oops -- 'echo NEW$((1+1))'\x1b\r")
    shell.expect(ASKS)
    shell.send("y\r")
    shell.expect("NEW2\n")
    shell.prompt()
    shell.run(f' eval "$(<hook.{name})"')
    shell.run("true once")
    assert world.lines("before").count("true once") == world.lines("after").count("true once") == 1
    assert f"{name}:" not in shell.raw
    assert "__cliare" not in shell.raw


@pytest.mark.parametrize("name", ["bash"])
@pytest.mark.parametrize(
    ("before", "after"),
    [("PROMPT_COMMAND=SHOW", ""), ("PROMPT_COMMAND=(: SHOW)", ""), ("", "PROMPT_COMMAND=SHOW")],
)
def test_the_users_prompt_command_still_works(start, world, before, after):
    show = "'echo \"=$? ${PIPESTATUS[*]}\"'"
    shell = start(before.replace("SHOW", show), after.replace("SHOW", show))
    assert "=4 3 4\n" in shell.run("(exit 3) | (exit 4)")
    assert world.logged("state")[-1]["exit_status"] == 4


def test_errexit_lets_the_shell_live(start):
    shell = start(before="set -e")
    shell.send("swap -- 'echo NEW$((1+1))'\r")
    shell.expect(ASKS)
    shell.send("y\r")
    shell.expect("NEW2\n")
    shell.prompt()
    shell.run("! true")
    assert "=1\n" in shell.run("echo is=$?")


def test_a_second_exit_leaves_stopped_jobs(shell, world):
    shell.run("sh -c 'kill -STOP $$'")
    assert re.search("stopped jobs|suspended jobs", shell.run("exit"))
    shell.send("exit\r")
    world.until(lambda: not shell.process.isalive())


@pytest.mark.parametrize("name", ["zsh"])
def test_the_users_widgets_still_run(start):
    shell = start(
        before="enter() { ((++enters)); zle .accept-line }; zle -N accept-line enter",
        after="zle-line-init() { ((++inits)) }; zle -N zle-line-init",
    )
    shell.send("oops -- 'echo is=$enters,$inits'\r")
    shell.expect(ASKS)
    shell.send("y\r")
    shell.expect("is=1,2\n")


def test_a_script_is_left_alone(name, xdg):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    program = 'set -eu; eval "$1"; type clai >/dev/null 2>&1 || echo untouched'
    done = subprocess.run([name, "-c", program, name, script(name)], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("untouched\n", "")
    assert not list((xdg / "runtime").iterdir())


def test_an_old_bash_is_told_so(world, tmp_path):
    pretend = 'V=(3 2); hook=$(<hook.bash); eval "${hook//BASH_VERSINFO/V}"; return'
    shell = world.spawn("bash", tmp_path, before=pretend)
    assert shell.prompt().count("needs bash 4.4 or later") == 1
    assert "=none\n" in shell.run("type clai &>/dev/null || echo is=none${PROMPT_COMMAND-}")


def test_other_shells_are_refused():
    with pytest.raises(InputError, match="bash, zsh"):
        script("fish")


def test_output_comes_from_tmux_after_a_failure_only(world, tmp_path):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    (tmp_path / "rc").write_text(f"PS1='$ ' HISTFILE=\n{script('bash')}")

    def tmux(*args):
        argv = ["tmux", "-f", "/dev/null", "-S", world.root / "tmux", *args]
        subprocess.run(argv, check=True, capture_output=True, cwd=tmp_path)

    def outputs():
        return {s["line"]: s["output"] for s in world.logged("state") if s["event"] == "after"}

    tmux("new-session", "-d", "bash --noprofile --rcfile rc")
    try:
        world.until(lambda: tmux("send-keys", "echo fine", "Enter") or outputs())
        tmux("send-keys", " echo private", "Enter", "echo broken; false", "Enter")
        world.until(lambda: "echo broken; false" in outputs())
    finally:
        tmux("kill-server")
    assert outputs() == {"echo fine": None, "echo broken; false": "broken"}
