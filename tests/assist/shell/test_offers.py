"""What a user sees and answers, in real shells."""

import re
import time

import pytest

pytestmark = pytest.mark.slow

ASKS = r"\[Tab\] edit: "


def offered(shell, line):
    shell.send(f"{line}\r")
    shown = shell.expect(ASKS)
    # Echo goes off when the shell starts to read the answer.
    assert shell.process.waitnoecho(timeout=30)
    return shown


def history(shell):
    listing = shell.run(" fc -ln 1" if shell.name == "zsh" else " HISTTIMEFORMAT='|' history")
    return [re.sub(r"^\s*\d+\s+\|", "", row).strip() for row in listing.split("\n")[1:-1]]


def has_outcome(world, *outcome):
    return world.until(lambda: list(outcome) in world.logged("outcome"))


def test_yes_runs_it_in_the_users_shell_and_history(shell, world, tmp_path):
    (tmp_path / "sub").mkdir()
    line = "oops -- 'cd sub; echo IN$((1+1)); (exit 5)'"
    assert "fake (90%): try this\n  cd sub; echo IN$((1+1)); (exit 5)\nRun it?" in offered(
        shell, line
    )
    shell.send("y\r")
    shell.expect("IN2\n")
    shell.prompt()
    assert f"5 {tmp_path}/sub\n" in shell.run("echo $? $PWD")
    accepted = "cd sub; echo IN$((1+1)); (exit 5)"
    assert history(shell)[:2] == [line, accepted]
    assert has_outcome(world, "yes", False, accepted)
    after = next(s for s in world.logged("state") if (s["event"], s["line"]) == ("after", accepted))
    assert (after["exit_status"], after["cwd"]) == (5, f"{tmp_path}/sub")
    assert after["recent"] == [{"line": line, "exit_status": 7}]
    assert after["system"]["shell"] == shell.name


def test_explain_then_no_runs_nothing(shell, world, tmp_path):
    offered(shell, "oops -- 'touch made $(touch expanded) `touch ticked`'")
    shell.send("e\r")
    assert "Because of reasons." in shell.expect(ASKS)
    shell.send("n\r")
    shell.prompt()
    assert "=7\n" in shell.run("echo is=$?")
    assert has_outcome(world, "no", True, "echo is=$?")
    assert not {"made", "expanded", "ticked"} & {path.name for path in tmp_path.iterdir()}


def test_tab_edits_it_first(shell, world):
    offered(shell, "oops -- 'echo é$((1+1))'")
    shell.send("\t")
    shell.prompt()
    assert "é2 more\n" in shell.run(" more")
    assert has_outcome(world, "yes", False, "echo é$((1+1)) more")


def test_before_a_command_yes_replaces_it_and_no_runs_it(shell, world):
    line = "swap -- 'echo NEW$((1+1))'"
    offered(shell, line)
    shell.send("y\r")
    shell.expect("NEW2\n")
    assert "TYPED" not in shell.prompt() + shell.raw
    offered(shell, line)
    shell.send("n\r")
    shell.expect("TYPED\n")
    shell.prompt()
    assert history(shell)[:2] == ["echo NEW$((1+1))", line]
    assert has_outcome(world, "no", False, line)


def test_a_held_line_runs_only_after_a_yes(shell):
    for key in ("n\r", "\r"):
        assert "that is risky\nRun your line anyway?" in offered(shell, "danger")
        shell.send(key)
        shell.expect("Not run.(?s:.*)> ")
    # The line that was refused is the last in history.
    offered(shell, "\x10")
    shell.send("\x03")
    shell.expect(r"<\d+> ")
    shell.send("stty -a\r")
    assert re.search(r"\sicanon\s(?s:.*)\secho\s", shell.expect(r"\s-?echoe"))
    assert "DONE" not in shell.raw
    offered(shell, "danger")
    shell.send("y\r")
    shell.expect("DONE\n")


@pytest.mark.parametrize(
    ("command", "says"), [("danger", "that is risky"), ("rm kept; echo DO''NE", "may destroy")]
)
def test_what_destroys_or_is_held_needs_one_yes_in_full(shell, tmp_path, command, says):
    (tmp_path / "kept").touch()
    assert says in offered(shell, f"clai x -- {command}")
    shell.send("y\r")
    assert "type yes in full" in shell.expect(ASKS)
    assert (tmp_path / "kept").exists()
    assert "DONE" not in shell.raw
    shell.send("yes\r")
    assert "?" not in shell.expect("DONE\n")


@pytest.mark.parametrize("auto", [False, True])
def test_a_placeholder_must_be_filled_in(start, world, learn, notes, auto):
    learn(notes)
    world.configure(auto=auto)
    shell = start()
    offered(shell, "oops -- 'notes show SLOT'")
    shell.send("y\r")
    shell.expect(r"> notes show \{\{id\}\}")
    shell.send("\r")
    shell.expect(r"Fill in \{\{id\}\} first(?s:.*)> notes show \{\{id\}\}")
    shell.send("\x7f" * 6 + "1\r")
    world.until(lambda: "notes show 1" in world.lines("after"))
    assert "notes show {{id}}" not in world.lines("after")


def test_a_question_steps_through_its_answers(shell):
    shell.send("clai either -- NOTE ;; echo ONE$((1)) ;; echo TWO$((2))\r")
    shell.expect(r"There is more. \[a\]nother \[n\]o: ")
    shell.send("a\r")
    assert "[a]nother" in shell.expect(f"echo ONE(?s:.*){ASKS}")
    shell.send("a\r")
    assert "[a]nother" not in shell.expect(f"echo TWO(?s:.*){ASKS}")
    shell.send("y\r")
    shell.expect("TWO2\n")
    assert "ONE1" not in shell.raw


def test_an_answer_can_be_corrected(shell):
    offered(shell, "oops -- 'echo NEW$((1+1))'")
    shell.send("no\x15ex\x7f\x7fY\r")
    assert "reasons" not in shell.expect("NEW2\n")


def test_ctrl_c_at_an_offer_is_a_no(shell, world):
    offered(shell, "oops -- 'echo NEW$((1+1))'")
    shell.send("\x03")
    shell.prompt()
    shell.send("stty -a\r")
    assert re.search(r"\secho\s", shell.expect(r"\s-?echoe"))
    assert "NEW2" not in shell.raw
    assert has_outcome(world, "no", False, "stty -a")


def test_typeahead_is_no_answer_and_is_kept(shell):
    shell.run("y() { echo WHY$1; }")
    shell.send("oops -- 'echo NEW$((1+1))'\ry\rswap -- 'echo NEW$((1+1))'\ry 2\r")
    assert "TYPED" in shell.expect("WHY\n(?s:.*)WHY2\n")
    assert "NEW2" not in shell.raw
    assert "Run it?" not in shell.raw


def test_a_word_typed_at_an_offer_goes_to_the_prompt(shell):
    shell.run("yarn() { echo YARN; }")
    for keys, output in (("yarn\r", "YARN\n"), ("echo is=$((2+2))\r", "=4\n")):
        offered(shell, "oops -- 'echo NEW$((1+1))'")
        shell.send(keys)
        shell.expect(output)
    assert "NEW2" not in shell.raw


@pytest.mark.parametrize("first", ["oops -- 'echo NEW$((1+1))'", "swap -- 'echo NEW$((1+1))'"])
def test_a_command_typed_slowly_over_an_offer_runs_whole(shell, world, first):
    shell.run('for f in yarn ye node py; do eval "$f() { echo RAN-$f-\\$1; }"; done')
    for line in ("yarn add", "ye", "node", "py"):
        offered(shell, first)
        for key in f"{line}\r":
            shell.send(key)
            time.sleep(0.3)
        name, _, operand = line.partition(" ")
        shell.expect(f"RAN-{name}-{operand}\n(?s:.*)> ")
    assert "NEW2" not in shell.raw


def test_the_end_of_a_half_typed_line_answers_no_later_question(start):
    shell = start(before="py() { echo PY$((1+1)); }; twice() { false; }")
    offered(shell, "twice -- 'echo NEW$((1+1))'")
    shell.send("p")
    shell.expect("> p$")
    shell.send("y\r")
    shell.expect("PY2\n(?s:.*)> ")
    shell.send("danger\rp")
    shell.expect("Not run(?s:.*)> p$")
    shell.send("y\r")
    shell.expect("PY2\n")
    assert not re.search("NEW2|DONE", shell.raw)


def test_a_block_stops_at_a_held_line_and_the_rest_waits(shell):
    shell.run("y() { echo WHY; }")
    shell.send("danger\ry\recho is=$((2+2))\r")
    shell.expect(ASKS)
    shell.send("n\r")
    shell.expect(r"Not run(?s:.*)\(\(2\+2\)\)")
    assert not re.search("DONE|=4", shell.raw)
    shell.send("\r")
    shell.expect("WHY\n(?s:.*)=4\n")
    assert "DONE" not in shell.raw


def test_a_suggestion_has_no_history_expansion_and_the_next_line_has(shell):
    shell.send("clai x -- echo a!!b\r")
    shell.expect(ASKS)
    shell.send("\t")
    shell.expect(r"> echo a!!b")
    shell.send("\x15")
    offered(shell, "oops -- 'echo is=a!!b'")
    shell.send("y\r")
    shell.expect("\nis=a!!b\n")
    shell.prompt()
    shell.run("true 12")
    assert "\nis=true 12\n" in shell.run('echo "is=!!"')


def test_control_characters_never_reach_the_terminal(shell, tmp_path):
    said = shell.run("oops -- 'echo ESC[31mx'")
    assert "was dropped" in said
    assert "Run it?" not in said
    assert r"fake (90%): a \x1b[31mnote $(touch noted)" in shell.run("noted")
    assert "\x1b[31m" not in shell.raw
    assert not (tmp_path / "noted").exists()


def test_clai_passes_the_raw_line(shell, world, tmp_path):
    text = """what's in "my dir" > 5MB? $(touch made) !!"""
    shell.send(f"clai {text}\r")
    shell.expect(re.escape(f"fake (90%): asked<{text}|False>\n  Because of reasons."))
    shell.send("clai fake 'in quotes'\r")
    shell.expect(re.escape("asked<in quotes|True>"))
    shell.send("clai nothing here\r")
    shell.expect("clai: no answer.")
    shell.send("clai\r")
    shell.expect("Usage: clai")
    shell.send("echo is=$((1+1))\r")
    shell.expect("=2\n")
    shell.prompt()
    assert history(shell)[:2] == [f"clai {text}", "clai fake 'in quotes'"]
    assert not {"made", "5MB?"} & {path.name for path in tmp_path.iterdir()}
    assert world.lines("question") == [text, "in quotes", "nothing here"]


@pytest.mark.parametrize(("second", "key"), [("false", "y"), ("true", "n")])
def test_steps_go_on_while_accepted_and_successful(shell, world, second, key):
    offered(shell, f"clai plan -- echo ONE$((1)) ;; {second} ;; echo THREE")
    shell.send("y\r")
    assert f"ONE1\nfake (90%): try this\n  {second}\n" in shell.expect(ASKS)
    shell.send(f"{key}\r")
    shell.expect(f"{key}\n")
    shell.send("echo is=$((1+1))\r")
    assert "THREE" not in shell.expect("=2\n")
    assert world.lines("after")[0] == "echo ONE$((1))"


def test_a_long_run_of_yeses_goes_on(shell):
    offered(shell, "again")
    for number in range(2, 18):
        shell.send("y\r")
        if (shell.name, number) == ("bash", 14):
            shell.expect("> again")
            shell.send("\r")
        shell.expect(f"AGAIN{number}\n(?s:.*){ASKS}")


def test_auto_mode_runs_only_what_reads(start, world, learn, notes, tmp_path):
    learn(notes)
    world.configure(auto=True)
    shell = start()
    shell.send("oops -- notes list\r")
    world.until(lambda: "notes list" in world.lines("after"))
    assert "Run it?" not in shell.expect("Running it") + shell.prompt() + shell.prompt()
    offered(shell, "oops -- 'touch made'")
    assert not (tmp_path / "made").exists()
    assert has_outcome(world, "none", False, "notes list")


def test_fixit_repairs_a_typo(own_world, learn, notes, name, tmp_path):
    learn(notes)
    own_world.configure(active=["fixit"])
    shell = own_world.spawn(name, tmp_path)
    shell.prompt()
    own_world.ready(shell)
    assert "\n  notes list\n" in offered(shell, "notes lsit")
    shell.send("y\r")
    own_world.until(lambda: "notes list" in own_world.lines("after"))
    assert own_world.logged("state")[-1]["exit_status"] == 0
