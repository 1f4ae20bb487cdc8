"""Running again: retries, restarts of servers, and `palms restart`."""

import pytest

from support import assert_event, child, eventually, told
from support.shell_tool import run_of, shell

COUNT = "echo x >>count; n=$(wc -l <count)"
QUICK = ("--retry-backoff", "10ms")


def outcomes(record):
    return [(attempt["status"], attempt["exit_code"]) for attempt in record["attempts"]]


def test_a_success_after_a_failure_is_flaky_and_shows_the_cause(palms):
    script = f"{COUNT}; if [ $n -lt 3 ]; then echo 'error: timed out'; exit $n; fi; seq 100"
    run = palms.start(script, "--retry", 5, "--failure-pattern", "error", *QUICK, "--timeout", "0")
    record = palms.ended(run)
    assert_event(record, "SUCCESS", exit_code=0)
    assert outcomes(record) == [("FAILURE", 1), ("FAILURE", 2), ("SUCCESS", 0)]
    assert "flaky" in record["summary"] and "error: timed out" in record["output"]
    assert record["log"]["lines"] == 102


def test_each_attempt_has_a_stage_of_its_own(palms):
    (palms.workspace / ".git").mkdir()
    script = 'echo x >>made; [ -f ~/once ] || { touch ~/once partial; exit 1; }'
    record = palms.run(script, "--guard-mode", "stage", "--guard-apply", "auto", "--retry", 1,
                       *QUICK).record
    assert outcomes(record) == [("FAILURE", 1), ("SUCCESS", 0)]
    assert (palms.workspace / "made").read_text() == "x\n"
    assert not (palms.workspace / "partial").exists()


def test_what_a_failed_attempt_kept_is_ended_before_the_next(palms):
    script = "[ -f once ] && exit; touch once; trap '' TERM; sleep 600 & exit 1"
    record = palms.run(script, "--leftovers", "keep", "--retry", 1, *QUICK).record
    assert outcomes(record) == [("FAILURE", 1), ("SUCCESS", 0)]
    eventually(lambda: palms.list("--live") == [])


@pytest.mark.portable
def test_a_run_has_one_event_however_often_it_fails(palms):
    run = palms.hold("--retry", 2, *QUICK, then=("print", "error: no", "exit", 3))
    run.gate.open()
    record = palms.ended(run.id)
    assert_event(record, "FAILURE", exit_code=3)
    assert outcomes(record) == [("FAILURE", 3)] * 3 and "3: error: no" in record["output"]
    assert "1 error" in record["summary"]
    assert told(palms.events()) == [("ended", run.id)]


@pytest.mark.parametrize("task, flags, status", [
    ("true", (), "SUCCESS"), (["no-such-program"], (), "START_ERROR"),
    ("sleep 60", ("--max-duration", "50ms"), "TIMEOUT"),
])
def test_only_a_failure_of_the_command_is_retried(palms, task, flags, status):
    assert_event(palms.run(task, "--retry", 3, *flags).record, status, attempts=None)


def test_each_attempt_gets_the_input_afresh(palms):
    record = palms.run("cat; echo; exit 1", "--stdin", "hello", "--retry", 1, *QUICK).record
    assert palms.log(record["run_id"]) == b"hello\nhello\n"


def test_a_stop_during_the_back_off_is_final(palms):
    run = palms.start(f"{COUNT}; exit 1", "--retry", 3, "--retry-backoff", "1h")
    eventually(lambda: "attempts" in palms.show(run))
    assert palms.list()[0]["status"] == "RUNNING"
    assert_event(palms.stop(run).record, "TERMINATED")
    assert (palms.workspace / "count").read_text() == "x\n"


def test_a_kill_on_purpose_is_not_retried(palms):
    run = palms.hold("--retry", 3, *QUICK)
    shell(palms, f"kill {run.command.pid}")
    assert_event(palms.ended(run.id), "TERMINATED", attempts=None)


def test_a_servers_crash_is_told_and_a_crash_loop_once(palms):
    script = f"{COUNT}; echo $$ >pid$n; echo up $n; exec sleep 60"
    run = palms.start(script, "--ready-pattern", "up", "--retry", 9, *QUICK)
    for number in (1, 2, 3):
        palms.process_in(f"pid{number}").kill()
    palms.process_in("pid4")
    eventually(lambda: palms.show(run)["status"] == "READY")
    (notice,) = palms.events()
    assert notice["kind"] == "restarted" and "SIGKILL" in notice["lines"][0]


def test_restart_runs_an_ended_job_again_with_its_whole_contract(palms):
    (palms.workspace / "sub").mkdir()
    first = palms.run("cat; echo $A; pwd; exit 3", "--cwd", "sub", "--env", "A=1", "--stdin", "in ",
                      "--request-id", "once").record
    reply = palms.json("restart", first["run_id"])
    assert reply.code == 3 and reply.record["run_id"] != first["run_id"]
    assert_event(reply.record, "FAILURE", output=first["output"])


@pytest.mark.parametrize("name", [("--task-id", "web"), ()])
def test_restart_replaces_a_live_server(palms, name):
    first = palms.start("echo up; sleep 60", "--ready-pattern", "up", *name)
    reply = palms.json("restart", first)
    assert (reply.code, reply.record["status"]) == (0, "READY")
    assert_event(palms.show(first), "SUPERSEDED")
    assert len(palms.list("--live")) == 1


def test_restart_runs_a_shell_call_again(palms):
    shell(palms, "echo again")
    reply = palms.json("restart", run_of(palms, "echo again")["run_id"])
    assert_event(reply.record, "SUCCESS", output="1: again")


def test_restart_asks_for_a_secret_and_never_runs_with_the_mask(palms):
    secret = "q8Zr4TnV0sLx7Kd2"
    palms.run('echo "$API_TOKEN" >>seen', "--task-id", "job", "--env", f"API_TOKEN={secret}")
    assert "env.API_TOKEN" in palms.json("restart", "job").error["message"]
    assert "env.API_TOKEN" in palms.json("restart", "job", env={"API_TOKEN": "x"}).error["message"]
    assert palms.json("restart", "job", "--env", "API_TOKEN=[masked]").code == 125
    assert palms("restart", "job", "--env", f"API_TOKEN={secret}").code == 0
    assert palms("restart", "job", env={"API_TOKEN": secret}).code == 0
    assert (palms.workspace / "seen").read_text() == f"{secret}\n" * 3


def test_restart_asks_for_an_input_that_was_too_long_to_store(palms):
    run = palms.run(child("cat"), "--stdin", "x" * 5000).record["run_id"]
    assert "stdin" in palms.json("restart", run).error["message"]
