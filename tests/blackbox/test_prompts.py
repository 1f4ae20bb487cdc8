"""Prompts, input and terminals."""

import signal
import subprocess
import sys

import pytest

from support import assert_event, child, eventually

QUESTION = "printf 'Continue? '; read a && echo \"got $a\""


def send(palms, *arguments, **options):
    return palms.json("send", *arguments, **options)


def test_a_question_without_input_fails_at_once_with_advice(palms):
    record = palms.run("printf 'Continue? '; read a").record
    assert_event(record, "FAILURE")
    assert "interactive" in record["summary"]
    assert "interactive" not in palms.run("echo plain; exit 1").record["summary"]
    answered = palms.run("printf 'Continue? '; read a", "--stdin", "y\n").record
    assert "input" not in answered["summary"]


@pytest.mark.parametrize("mode", ["pipe", "pty"])
def test_the_waiting_call_returns_with_the_prompt(palms, mode):
    reply = palms.run(QUESTION, "--interactive", mode)
    assert (reply.code, reply.record["prompt"].strip()) == (75, "Continue?")
    assert "send" in reply.record["next"]
    record = send(palms, reply.record["run_id"], "yes").record
    assert_event(record, "SUCCESS", prompt=None)
    assert "got yes" in record["output"] and palms.events() == []


def test_a_question_on_a_line_of_its_own_is_a_prompt(palms):
    assert palms.run("echo Name; read a", "--interactive", "pipe").record["prompt"] == "Name"


def test_a_pause_in_the_middle_of_a_line_is_no_prompt(palms):
    reply = palms.run("printf 'Step 1: '; sleep 1; echo done", "--interactive", "pipe")
    assert_event(reply.record, "SUCCESS")


def test_send_answers_with_what_follows_up_to_the_next_prompt(palms):
    script = "echo banner; while printf '> '; read a; do echo \"[$a]\"; done"
    run = palms.run(script, "--interactive", "pipe").record["run_id"]
    send(palms, run, "one")
    record = send(palms, run, "$(two) 'x").record
    assert "[$(two) 'x]" in record["output"] and record["prompt"].strip() == ">"
    assert "banner" not in record["output"] and "[one]" not in record["output"]
    assert palms.events() == []
    assert_event(send(palms, run, "--eof").record, "SUCCESS")


def test_an_answered_prompt_is_not_announced(palms):
    gate = palms.gate()
    run = palms.start(f"{QUESTION}; {gate.script}", "--interactive", "pipe")
    eventually(lambda: palms.list()[0].get("prompt"))
    send(palms, run, "y", "--timeout", "0", caller="other")
    assert palms.events() == []


@pytest.mark.parametrize("mode", ["pipe", "pty"])
@pytest.mark.parametrize("text", ["abc", "abc\t"])
def test_end_of_file_after_an_open_line(palms, mode, text):
    run = palms.start("cat >got", "--interactive", mode)
    assert_event(send(palms, run, text, "--no-newline", "--eof").record, "SUCCESS")
    assert (palms.workspace / "got").read_text() == text


def test_ctrl_c_is_a_stop_on_purpose(palms):
    held = palms.hold("--interactive", "pty")
    record = send(palms, held.id, "--key", "ctrl-c").record
    assert_event(record, "TERMINATED", signal="SIGINT")


def test_input_that_cannot_arrive_is_refused(palms):
    plain, piped = palms.hold(), palms.hold("--interactive", "pipe")
    assert "interactive" in send(palms, plain.id, "x").error["message"]
    assert "pty" in send(palms, piped.id, "--key", "up").error["message"]
    assert "enter" in send(palms, piped.id, "--key", "banana").error["message"]
    send(palms, piped.id, "--eof", "--timeout", "0")
    assert "closed" in send(palms, piped.id, "x").error["message"]
    palms.stop(piped.id)
    assert "ended" in send(palms, piped.id, "x").error["message"]


def test_a_password_needs_a_pty_and_is_stored_nowhere(palms):
    script = "read -s -p 'Password: ' p </dev/tty && echo \"length ${#p}\""
    assert_event(palms.run(script).record, "FAILURE")
    run = palms.run(script, "--interactive", "pty").record["run_id"]
    assert "length 9" in send(palms, run, "--stdin", input="swordfish\n").record["output"]
    files = [path for path in palms.state.rglob("*") if path.is_file()]
    assert files and not any(b"swordfish" in path.read_bytes() for path in files)


def test_a_terminal_loses_no_output_at_the_exit(palms):
    for _ in range(5):
        record = palms.run(["seq", "20000"], "--interactive", "pty").record
        assert record["log"]["lines"] == 20000


def test_a_repl_in_a_terminal(palms):
    run = palms.run([sys.executable, "-q"], "--interactive", "pty").record["run_id"]
    assert "42" in send(palms, run, "6 * 7").record["output"]
    assert_event(send(palms, run, "--eof").record, "SUCCESS")


def test_no_editor_or_pager_hangs(palms):
    setup = ("git init -q . && git config user.name n && git config user.email e@example.org && "
             "seq 500 | git commit -q --allow-empty -F -")
    subprocess.run(setup, shell=True, check=True, cwd=palms.workspace, env=palms.environment())
    env = {"EDITOR": "vi", "GIT_EDITOR": "vim", "PAGER": "less", "GIT_PAGER": "sleep 60",
           "GIT_SEQUENCE_EDITOR": "vi"}
    assert "false" in palms.run(child("env", "GIT_SEQUENCE_EDITOR"), env=env).record["output"]
    for mode in ("no", "pty"):
        commit = palms.run("git commit --allow-empty", "--interactive", mode, env=env)
        assert_event(commit.record, "FAILURE")
    assert_event(palms.run("git log", "--interactive", "pty", env=env).record, "SUCCESS")


def test_a_setting_that_the_caller_chose_stays(palms):
    env = {"GIT_EDITOR": "true", "PYTHONUNBUFFERED": ""}
    run = palms.run(child("env", "GIT_EDITOR"), env=env).record["run_id"]
    assert b"true" in palms.log(run)
    assert_event(palms.run('test -z "$PYTHONUNBUFFERED"', env=env).record, "SUCCESS")


def gives_up(palms, then):
    """A run whose question is open until the returned process is ended."""
    script = f"printf 'Go on? '; sh -c 'echo $$ >reader.pid; exec cat'; {then}"
    record = palms.run(script, "--interactive", "pipe", caller="first").record
    assert record["prompt"] == "Go on? "
    return record["run_id"], palms.process_in("reader.pid")


@pytest.mark.linux
def test_a_prompt_that_was_silently_given_up_is_not_shown(palms):
    run, reader = gives_up(palms, "echo $$ >next.pid; exec sleep 60")
    reader.send_signal(signal.SIGPIPE)  # the one death that bash does not remark on
    sleeper = palms.process_in("next.pid")
    eventually(lambda: sleeper.name() == "sleep" and sleeper.status() == "sleeping")
    assert "prompt" not in palms.show(run)


@pytest.mark.linux
@pytest.mark.parametrize("then", ["sleep 60", "while sleep 0.01; do echo on; done"])
def test_a_prompt_that_was_given_up_is_withdrawn_unasked(palms, then):
    gives_up(palms, then)[1].send_signal(signal.SIGPIPE)
    eventually(lambda: "prompt" not in palms.list()[0])


@pytest.mark.linux
@pytest.mark.parametrize("program", [
    ["node", "-e", 'process.stdout.write("Fetching: "); setTimeout(() => console.log("ok"), 900)'],
    [sys.executable, "-c", "import asyncio; print('Fetching: ', end=''); "
                           "asyncio.run(asyncio.sleep(0.9))"],
    [sys.executable, "-c", "import threading; print('Fetching: ', end=''); "
                           "threading.Event().wait(0.9)"],
    ["perl", "-e", '$| = 1; print "Fetching: "; select(undef, undef, undef, 0.9)'],
], ids=["node", "asyncio", "thread", "select"])
@pytest.mark.parametrize("mode", ["pipe", "pty"])
def test_a_label_before_a_timer_is_no_prompt(palms, program, mode):
    assert_event(palms.run(program, "--interactive", mode).record, "SUCCESS", notices=None)


@pytest.mark.linux
@pytest.mark.parametrize("program", [
    ["node", "-e", 'require("readline").createInterface(process.stdin, process.stdout)'
                   '.question("Name: ", () => {})'],
    [sys.executable, "-c", "import select; print('Name: ', end=''); select.select([0], [], [])"],
    [sys.executable, "-c", "import select; print('Name: ', end=''); p = select.poll(); "
                           "p.register(0, select.POLLIN); p.poll()"],
], ids=["epoll", "select", "poll"])
@pytest.mark.parametrize("mode", ["pipe", "pty"])
def test_a_wait_on_the_input_among_other_things_is_a_prompt(palms, program, mode):
    assert palms.run(program, "--interactive", mode).record["prompt"].strip() == "Name:"
