"""Runs on another machine behave as local ones do."""

import json
import os
import shutil
import signal
import socket
import sys

import pytest
from hook_client import Agent
from mcp_client import Server
from support import alive, assert_event, child, eventually, fixed_part, gone, told

HOST = ("--host", "far")
ODD_WORDS = ["two words", "", "it's", '"$HOME"', "`id`", "a\nb", "!1", "*", "\\", "-n", "é", "~"]


def test_a_run_is_there_and_its_event_is_here(palms, far):
    reply = palms.run("pwd; echo $PALMS_HOME", *HOST, "--task-id", "where")
    assert reply.code == 0
    assert_event(reply.record, "SUCCESS", host="far", task_id="where", unreachable=None,
                 output=f"1: {far.home}\n2: {far.there.state}")
    assert fixed_part(palms.show("where")) == fixed_part(reply.record)
    assert [(run["host"], run["cwd"]) for run in palms.list()] == [("far", str(far.home))]
    assert "warnings" not in reply.record and "path" not in reply.record["log"]


@pytest.mark.parametrize("script, status, code", [
    ("exit 255", "FAILURE", 255), ("(exit 3) | tail", "FAILURE", 3),
    ("kill -SEGV $$", "CRASHED", 139), ("kill -KILL $$", "SIGNALED", 137)])
def test_the_commands_own_end_decides(palms, far, script, status, code):
    reply = palms.run(script, *HOST)
    assert_event(reply.record, status, exit_code=code)
    assert reply.code == code


@pytest.mark.parametrize("shell", ["fish", "zsh", "tcsh"])
def test_arguments_arrive_byte_for_byte_behind_any_login_shell(palms, far_end, shell):
    path = shutil.which(shell) or pytest.skip(f"needs {shell}")
    far = far_end(installed=shell != "tcsh", settings="ForceCommand echo Welcome; printf 'no end'; "
                  f'exec {path} -c "$SSH_ORIGINAL_COMMAND"\n')
    words = [word.encode() for word in ODD_WORDS] + [b"\xff\xfe"]
    keep = "import os, sys; open('got', 'wb').write(b'\\0'.join(map(os.fsencode, sys.argv[1:])))"
    assert palms.run([sys.executable, "-c", keep, *words], *HOST).code == 0
    assert (far.home / "got").read_bytes().split(b"\0") == words


@pytest.mark.parametrize("folder", ["my work", "~/my work", "{home}/my work"])
def test_cwd_is_a_folder_there(palms, far, folder):
    (far.home / "my work").mkdir()
    record = palms.run("pwd", *HOST, "--cwd", folder.format(home=far.home)).record
    assert_event(record, "SUCCESS", output=f"1: {far.home}/my work")


def test_only_the_contracts_variables_are_sent_and_secrets_are_masked_there(palms, far_end):
    far = far_end(env={"FAR_TOKEN": "far-made-up-4471"})
    local = {"NEAR_ONLY": "x", "NEAR_TOKEN": "near-made-up-9913", "OTHER_TOKEN": "other-made-up-5"}
    script = 'echo "[$NEAR_ONLY]" $GIVEN $FAR_TOKEN near-made-up-9913'
    record = palms.run(script, *HOST, "--env", "GIVEN=yes", env=local).record
    assert_event(record, "SUCCESS", output="1: [] yes [masked] [masked]")
    for state in (palms.state, far.there.state):
        for file in filter(lambda path: path.is_file(), state.rglob("*")):
            assert b"made-up" not in file.read_bytes(), file


def test_a_stop_ends_the_far_tree_and_names_its_author(palms, far):
    run = palms.hold(*HOST)
    reply = palms.stop(run.id, "--reason", "enough", caller="boss")
    assert_event(reply.record, "TERMINATED")
    assert (reply.record["stop"]["by"], reply.record["stop"]["reason"]) == ("boss", "enough")
    assert reply.code == 0 and not alive(run.command)


def test_a_deadline_holds(palms, far):
    reply = palms.run(child(*palms.gate().steps), *HOST, "--max-duration", "100ms")
    assert_event(reply.record, "TIMEOUT")
    assert reply.code == 124


def test_a_name_is_joined_replaced_and_restarted(palms, far):
    run = palms.hold(*HOST, "--task-id", "job")
    assert palms.start(run.argv, *HOST, "--task-id", "job") == run.id
    assert palms.run("true", *HOST, "--task-id", "job").error["code"] == "conflict"
    script = "echo again >>starts"
    assert palms.run(script, *HOST, "--task-id", "job", "--replace").code == 0
    assert_event(palms.show(run.id), "SUPERSEDED")
    assert_event(palms.json("restart", "job").record, "SUCCESS", host="far")
    assert (far.home / "starts").read_text() == "again\n" * 2


def test_patterns_and_notices_reach_the_caller(palms, far):
    first, second = palms.gate(), palms.gate()
    run = palms.start(f"echo epoch 1; {first.script}; echo loss is NaN; {second.script}", *HOST,
                      "--notify-pattern", "NaN")
    first.reached()
    (match,) = palms.wait(run, "--pattern", "epoch").record["notices"]
    assert match["lines"] == ["epoch 1"]
    waiter = palms.background("wait", "--json", run, "--pattern", "loss", caller="other")
    first.open()
    assert waiter.finish().record["notices"][0]["lines"] == ["loss is NaN"]
    (notice,) = eventually(palms.events)
    assert (notice["kind"], notice["lines"]) == ("match", ["loss is NaN"])
    second.open()
    assert told(eventually(palms.events)) == [("ended", run)]
    assert palms.events() == []


def test_a_hook_wakes_the_agent_at_the_end(palms, far):
    agent = Agent(palms)
    run = palms.hold(*HOST, then=("exit", 3), caller=agent.conversation)
    waiter = agent.begin_hook(agent.payload("stop"), "--wake")
    run.gate.open()
    reply = waiter.finish()
    assert reply.code == 2 and run.id in reply.err and "FAILURE" in reply.err


def test_the_log_is_read_there_as_it_would_be_here(palms, far):
    script, cap = "seq 60000; printf open", ("--max-log-bytes", "300000")
    here, there = (palms.run(script, *cap, *flags).record["run_id"] for flags in ((), HOST))
    for query in ([], ["--raw"], ["--tail", "3"], ["--lines", "100:102"], ["--grep", "^123"],
                  ["--grep", "5$", "--context", "3"], ["--grep", "7$", "--tail", "9000"],
                  ["--follow"], ["--unread"]):
        expected, got = (palms("log", run, *query) for run in (here, there))
        assert (got.code, got.out) == (expected.code, expected.out.replace(here, there)), query
        assert got.out or query == ["--unread"]


def test_the_log_is_followed(palms, far):
    gate = palms.gate()
    run = palms.start(f"echo one; {gate.script}; echo two", *HOST)
    follower = palms.background("log", run, "--follow")
    assert follower.popen.stdout.readline().endswith(b"one\n")
    gate.open()
    assert follower.finish().out.endswith("two\n")


def test_output_stays_there(palms, far):
    palms.run("true", *HOST)
    before = far.wire.bytes
    record = palms.run("seq 1000000; echo error: no luck; exit 1", *HOST).record
    assert "error: no luck" in record["output"] and record["log"]["lines"] == 1000001
    assert palms("log", record["run_id"], "--tail", "1").out.endswith("error: no luck\n")
    assert far.wire.bytes - before < 50000


def test_input_reaches_a_prompt(palms, far):
    gate = palms.gate()  # an end at once could overtake the answer to `send`
    run = palms.start(f"read -r name; echo hello $name; {gate.script}", *HOST,
                      "--interactive", "pipe")
    assert palms.json("send", run, "Ada", "--timeout", "100ms").code == 0
    gate.open()
    assert_event(palms.ended(run), "SUCCESS", output="1: hello Ada")


def test_a_project_comes_up_across_machines(palms, far):
    serve = json.dumps([sys.executable, "-c", "import os, signal, socket; port = "
                        "socket.create_server(('127.0.0.1', int(os.environ['PORT']))); "
                        "signal.pause()"])
    (palms.workspace / "palms.toml").write_text(f"""
        [tasks.db]
        host = "far"
        command = {serve}
        port = "auto"
        [tasks.seed]
        host = "far"
        script = "echo $PALMS_PORT_DB"
        after = ["db"]
        [tasks.report]
        script = "echo [$PALMS_PORT_DB]"
        after = ["db", "seed"]""")
    db, seed, report = palms.json("up", "report").records
    assert (db["status"], db["ports"]) == ("READY", [db["port"]])
    assert (seed["output"], report["output"]) == (f"1: {db['port']}", "1: []")
    assert palms.json("up", "db").record["run_id"] == db["run_id"]
    assert_event(palms.json("down", "db").record, "TERMINATED")


def test_a_queue_and_a_failed_prerequisite_hold_a_run_back(palms, far):
    first = palms.hold("--queue", "gpu", then=("exit", 1))
    queued = palms.start("touch ran", *HOST, "--queue", "gpu")
    skipped = palms.start("touch skipped", *HOST, "--after", first.id)
    stopped = palms.start("touch stopped", *HOST, "--queue", "gpu")
    assert palms.show(queued)["status"] == "QUEUED" and palms.log(queued) == b""
    assert_event(palms.stop(stopped).record, "TERMINATED", exit_code=None)
    first.gate.open()
    assert_event(palms.ended(queued), "SUCCESS")
    assert_event(palms.ended(skipped), "SKIPPED")
    assert os.listdir(far.home) == ["ran"]


def test_a_run_ends_with_its_caller_where_it_should(palms, far):
    gate = palms.gate()
    call = palms.begin("run", child(*gate.steps), *HOST, "--lifetime", "caller",
                       "--task-id", "tied")
    command = gate.reached()
    call.signal(signal.SIGKILL)
    assert_event(palms.ended("tied"), "TERMINATED")
    gone(command)


def test_a_far_keeper_that_dies_is_lost_and_a_stop_ends_what_is_left(palms, far):
    run = palms.hold(*HOST)
    palms.keeper_of(run.command).kill()
    assert_event(palms.ended(run.id), "LOST", host="far")
    assert alive(run.command) and palms.stop(run.id).code == 0
    gone(run.command)


def test_runs_share_one_connection_and_it_outlives_the_run_that_made_it(palms, far):
    gate = palms.gate()
    inner = f"{palms.program} start --host far --task-id inner -- {gate.script}"
    assert_event(palms.run(inner).record, "SUCCESS", leftovers=None)
    calls = [palms.begin("run", f"exit {code}", *HOST) for code in range(12)]
    assert [call.finish().code for call in calls] == list(range(12))
    assert palms.show("inner")["status"] == "RUNNING" and far.wire.connections == 1


def test_both_machines_may_have_one_state_folder(palms, far_end):
    far_end(env={"PALMS_HOME": palms.state})
    record = palms.run("echo hi", *HOST, "--task-id", "same").record
    assert_event(record, "SUCCESS", output="1: hi")
    assert [run["run_id"] for run in palms.list()] == [record["run_id"]]


def test_an_agent_runs_it_over_mcp(palms, far):
    server = Server(palms)
    record = server.body("spawn_task", script="echo error: bad; exit 2", host="far")
    assert_event(record, "FAILURE", host="far", exit_code=2)
    assert "error: bad" in json.dumps(server.body("read_log", id=record["run_id"]))


# The program on the far machine

@pytest.mark.parametrize("installed", [None, "echo palms 0.1.0; exit 125"])
def test_the_program_is_copied_where_none_that_fits_is_there(palms, far_end, installed):
    far = far_end(installed=False)
    if installed:
        (far.tools / "palms").write_text(f"#!/bin/sh\n{installed}\n")
        (far.tools / "palms").chmod(0o755)
    far.wire.cut_after(200000, stays_down=False)
    assert_event(palms.run("touch ran", *HOST).record, "START_ERROR")
    assert palms.run("true", *HOST).code == 0
    (copy,) = far.home.glob(".local/share/palms/*/palms")
    assert copy.stat().st_size == os.stat(palms.program).st_size
    assert not (far.home / "ran").exists()


def test_another_system_is_told_what_to_install(palms, far_end):
    far = far_end(installed=False)
    (far.tools / "uname").write_text("#!/bin/sh\necho Plan9 mips\n")
    (far.tools / "uname").chmod(0o755)
    record = palms.run("true", *HOST).record
    assert_event(record, "START_ERROR")
    assert "install PALMS" in record["summary"] and "Plan9 mips" in record["summary"]
    assert os.listdir(far.home) == []


# Bad input

def test_a_closed_port_is_a_start_error_in_the_words_of_ssh(palms, far):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        far.configure(f"Port {closed.getsockname()[1]}")
        reply = palms.run("true", *HOST)
    assert_event(reply.record, "START_ERROR", exit_code=None)
    assert reply.code == 126 and "Connection refused" in reply.record["summary"]


@pytest.mark.parametrize("emptied, words", [("user.pub", "Permission denied"),
                                            ("known", "Host key verification failed")])
def test_a_refused_key_is_a_start_error(palms, far, emptied, words):
    before = (far.folder / emptied).read_text()
    (far.folder / emptied).write_text("")
    record = palms.run("true", *HOST).record
    assert_event(record, "START_ERROR")
    assert words in record["summary"] and (far.folder / emptied).read_text() == ""
    (far.folder / emptied).write_text(before)
    assert palms.run("true", *HOST).code == 0


@pytest.mark.parametrize("level", ["QUIET", "DEBUG3"])
def test_the_cause_is_told_whatever_the_users_log_level(palms, far, level):
    far.configure(f"LogLevel {level}")
    (far.folder / "user.pub").write_text("")
    summary = palms.run("true", *HOST).record["summary"]
    assert "Permission denied" in summary and "debug" not in summary


def test_a_password_is_never_asked_for(palms, far_end):
    far = far_end(settings="Match all\nAuthenticationMethods password\n")
    far.configure("BatchMode no")
    record = palms.run("true", *HOST).record
    assert_event(record, "START_ERROR")
    assert "Permission denied (password)" in record["summary"]


def test_a_config_made_for_a_terminal_does_no_harm(palms, far):
    far.configure("RequestTTY force\nRemoteCommand exit 9\nEscapeChar a\n"
                  "PermitLocalCommand yes\nLocalCommand echo connected")
    assert_event(palms.run("echo hi", *HOST).record, "SUCCESS", output="1: hi")


def test_a_missing_folder_or_program_is_a_start_error(palms, far):
    record = palms.run("true", *HOST, "--cwd", "nowhere").record
    assert_event(record, "START_ERROR")
    assert f"{far.home}/nowhere" in record["summary"]
    assert palms.run(["no-such-program"], *HOST).code == 127


@pytest.mark.parametrize("contract, named", [
    ({"host": "-oProxyCommand=x"}, "host"), ({"host": "a b"}, "host"), ({"host": "a;b"}, "host"),
    ({"host": "far", "guard": {"mode": "stage"}}, "guard.mode"),
    ({"host": "far", "guard": {"writes": ["a"]}}, "guard.writes")])
def test_what_cannot_work_is_refused_by_name(palms, contract, named):
    error = palms.run({"script": "true", **contract}).error
    assert error["code"] == "bad_input" and error["message"].startswith(named)
