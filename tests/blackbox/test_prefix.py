"""Through the shell prefix, a call behaves as it does without PALMS."""

import contextlib
import os
import random
import shutil
import signal
import sqlite3
import subprocess

import pytest

from support import alive, eventually, gone, send
from support.shell_tool import ShellCall, run_of, shell, tool_script


def spoil_nothing(palms, cleanup):
    pass


def put_a_file_in_its_place(palms, cleanup):
    palms.state.write_text("")


def write_a_bad_config(palms, cleanup):
    palms.state.mkdir()
    (palms.state / "config.toml").write_text("[[[")


def open_database(palms, cleanup):
    assert palms.run(["true"]).code == 0
    (path,) = palms.state.glob("*.db")
    return cleanup.enter_context(contextlib.closing(sqlite3.connect(path, isolation_level=None)))


def make_it_newer(palms, cleanup):
    open_database(palms, cleanup).execute("PRAGMA user_version=999")


def lock_the_database(palms, cleanup):
    open_database(palms, cleanup).execute("BEGIN IMMEDIATE")


@pytest.mark.parametrize("spoil", [spoil_nothing, put_a_file_in_its_place, write_a_bad_config,
                                   make_it_newer, lock_the_database])
@pytest.mark.parametrize("last", ["exit 3", "true"])
def test_bytes_files_folder_and_code_are_the_same_in_any_state(palms, spoil, last):
    (palms.workspace / "sub").mkdir()
    (palms.workspace / "big.bin").write_bytes(random.Random(1).randbytes(16000))
    command = f"echo once >>count; seq 50000 >f; cat big.bin; cd sub; {last}"
    plain = ShellCall(palms, command, plain=True)
    expected = plain.finish()
    numbers = (palms.workspace / "f").read_bytes()
    (palms.workspace / "f").unlink()
    with contextlib.ExitStack() as cleanup:
        spoil(palms, cleanup)
        call = ShellCall(palms, command)
        assert call.finish() == expected
    assert call.folder == plain.folder
    assert (palms.workspace / "f").read_bytes() == numbers
    assert (palms.workspace / "count").read_text() == "once\n" * 2


def ignore_some_signals():
    for number in (signal.SIGINT, signal.SIGHUP, signal.SIGPIPE):
        signal.signal(number, signal.SIG_IGN)


@pytest.mark.parametrize("off", ["", "1"])
@pytest.mark.parametrize("command, options", [
    ("for i in $(seq 200); do echo out $i; echo err $i >&2; done", {}),
    ("echo out; echo err >&2; exit 7", {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}),
    ("seq 400000", {"stdout": subprocess.PIPE}),
    ("printf 'a\\0\\377\\033[1m\\r%s' $MY_TOKEN", {"env": {"MY_TOKEN": "not-masked-here"}}),
    ("env | sort", {"env": {"PALMS_CALLER": None}}),
    ("umask; ulimit -n; echo $0", {"umask": 0o027}),
    ("umask", {"umask": 0o277}),
    ("trap -p; yes | head -1; echo ${PIPESTATUS[0]}", {}),
    ("trap -p", {"preexec_fn": ignore_some_signals}),
    ("cat <<'EOF'\nit's \"$quoted\" && pwd -P >| x\nEOF", {}),
    ("no-such-program", {}),
    ("if", {}),
])
def test_a_command_cannot_tell_the_difference(palms, command, options, off):
    options = {**options, "env": {**options.get("env", {}), "PALMS_OFF": off}}
    assert shell(palms, command, **options) == shell(palms, command, plain=True, **options)
    assert [run["command"] for run in palms.list("--all")] == ([] if off else [command])


def test_calls_that_start_together_each_run_once(palms):
    calls = [ShellCall(palms, f"echo {number} | tee -a count") for number in range(20)]
    assert [call.finish().out for call in calls] == [f"{number}\n" for number in range(20)]
    assert sorted(map(int, (palms.workspace / "count").read_text().split())) == list(range(20))


def test_input_reaches_the_command(palms):
    call = ShellCall(palms, "cat", null_input=False, stdin=subprocess.PIPE)
    assert call.finish(b"typed\0text").stdout == b"typed\0text"


def test_output_comes_while_the_command_runs(palms):
    gate = palms.gate()
    call = ShellCall(palms, f"printf early; {gate.script}")
    eventually(lambda: call.output.read_bytes() == b"early")
    gate.open()
    assert call.finish().code == 0


@pytest.mark.parametrize("script, env", [
    ("echo $$; exit 4", {}),
    ("echo $$; exit 4", {"SHELL": "/usr/bin/false"}),
    (tool_script("echo $$; exit 4", "/dev/null"), {"PALMS_OFF": "1"}),
])
def test_other_scripts_take_its_place_and_touch_no_state(palms, script, env):
    call = palms.background("--shell", script, env=env)
    reply = call.finish()
    assert (reply.code, reply.out) == (4, f"{call.popen.pid}\n")
    assert not palms.state.exists()


def test_a_link_with_the_flag_in_its_name_is_the_prefix(palms):
    link = palms.scratch / "palms --shell"
    link.symlink_to(palms.program)
    assert palms.spawn([link, tool_script("echo hi", "/dev/null")]).finish().out == "hi\n"
    assert run_of(palms, "echo hi")["status"] == "SUCCESS"


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_a_snapshot_of_zsh_is_read_by_zsh(palms):
    snapshot = palms.scratch / "snapshot-zsh-1.sh"
    snapshot.write_text("greet() { print -r -- $ZSH_NAME }\n")
    reply = palms("--shell", tool_script("greet", "/dev/null", snapshot), env={"SHELL": "/bin/sh"})
    assert reply.out == "zsh\n"


def test_a_removed_folder_does_not_keep_the_script_from_running(palms):
    folder = palms.workspace / "doomed"
    folder.mkdir()
    reply = shell(palms, "echo ran; exit 5", cwd=folder, preexec_fn=lambda: os.rmdir(folder))
    assert reply.code == 5 and reply.out.endswith("ran\n")


def test_a_short_run_is_hidden_and_gives_no_notice(palms):
    assert shell(palms, "false").code == 1
    assert palms.list() == [] and palms.events() == []
    assert run_of(palms, "false")["status"] == "FAILURE"


@pytest.mark.parametrize("size, code, summarised",
                         [(16384, 2, False), (16385, 2, True), (100000, 0, False)])
def test_only_a_large_failure_is_summarised(palms, size, code, summarised):
    text = (b"main.c:3:1: error: expected ';'\n" + b"compiling\n" * 10000)[:size]
    (palms.workspace / "text").write_bytes(text)
    reply = shell(palms, f"cat text; exit {code}")
    assert reply.code == code and reply.stdout.startswith(text)
    added = reply.stdout[size:]
    assert (b"exit code 2" in added and b"expected ';'" in added) if summarised else not added


def test_background_children_outlive_the_call_and_keep_printing(palms):
    gate, other = palms.gate(), palms.gate()
    call = ShellCall(palms, f"({gate.script}; echo late) & "
                            f"({other.script}; echo logged) >log 2>&1 & echo early")
    reply = call.finish()
    assert (reply.code, reply.out) == (0, "early\n")
    assert alive(gate.reached()) and alive(other.reached())
    gate.open()
    other.open()
    eventually(lambda: call.output.read_text() == "early\nlate\n")
    eventually(lambda: (palms.workspace / "log").read_text() == "logged\n")


def test_a_background_child_does_not_hold_a_pipe_open(palms):
    gate = palms.gate()
    assert shell(palms, f"{gate.script} & echo early", stdout=subprocess.PIPE).out == "early\n"
    assert alive(gate.reached())


def test_a_reader_that_goes_away_breaks_the_commands_pipe(palms):
    call = ShellCall(palms, "yes; echo $? >code", stdout=subprocess.PIPE)
    call.call.popen.stdout.read(2)
    call.call.popen.stdout.close()
    eventually(lambda: not call.call.running)
    assert (palms.workspace / "code").read_text() == "141\n"


def test_a_reader_that_stalls_does_not_block_a_signal(palms):
    call = ShellCall(palms, "echo $$ >pid; yes", stdout=subprocess.PIPE)
    command = palms.process_in("pid")
    run_id = palms.list()[0]["run_id"]
    eventually(lambda: len(palms.log(run_id)) > 500000)  # far more than the reader's pipe holds
    send(call.process, signal.SIGTERM)
    eventually(lambda: not call.call.running)
    assert call.call.popen.returncode == 143 and not alive(command)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_output_that_a_full_file_refuses_is_in_the_log(palms):
    with open("/dev/full", "wb") as full:
        reply = shell(palms, "echo kept", stdout=full, stderr=subprocess.PIPE)
    run_id = run_of(palms, "echo kept")["run_id"]
    assert f"palms log {run_id}" in reply.err
    assert palms.log(run_id) == b"kept\n"


@pytest.mark.parametrize("first", [":", 'rm -r "$PALMS_HOME"'])
def test_a_dead_keeper_is_reported_and_the_script_is_not_repeated(palms, first):
    gate = palms.gate()
    call = ShellCall(palms, f"{first}; echo once >>count; echo $$ >pid; {gate.script}")
    command = palms.process_in("pid")
    gate.reached()
    send(palms.keeper_of(command), signal.SIGKILL)
    reply = call.finish()
    assert reply.code == 1 and "nobody saw how" in reply.out
    gate.open()
    gone(command)
    assert (palms.workspace / "count").read_text() == "once\n"
