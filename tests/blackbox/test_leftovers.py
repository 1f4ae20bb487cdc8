"""What a run leaves behind: kept processes, filters that still drain, and nested runs."""

import gzip
import shlex
import signal

import pytest

from support import alive, assert_event, child, eventually, gone, leftovers, send
from support.shell_tool import run_of, shell

BACKGROUND = "sleep 60 >/dev/null 2>&1 & echo $! >pid"


@pytest.fixture(params=["prefix", "keep"])
def kept(palms, request):
    """A run that has ended, and the process that it has left."""
    if request.param == "prefix":
        assert shell(palms, BACKGROUND).code == 0
        record = run_of(palms, BACKGROUND)
    else:
        record = palms.run(BACKGROUND, "--leftovers", "keep").record
    return record["run_id"], palms.process_in("pid")


def test_a_kept_process_is_listed_until_it_is_gone(palms, kept):
    run, process = kept
    (listed,) = palms.list("--live")
    assert_event(listed, "SUCCESS", run_id=run)
    assert leftovers(listed) == {process.pid: "kept"} and "1 process" in listed["summary"]
    assert palms("clean").code == 0 and len(palms.list()) == 1
    send(process, signal.SIGKILL)
    eventually(lambda: palms.list("--live") == [])


@pytest.mark.parametrize("mine", [False, True])
def test_a_stop_ends_a_kept_process_and_says_who_did(palms, kept, mine):
    run, process = kept
    reply = palms.stop("--mine" if mine else run, "--reason", "tidy")
    assert reply.code == 0 and not alive(process)
    assert_event(reply.record, "SUCCESS", exit_code=0)
    assert leftovers(reply.record) == {process.pid: "killed"}
    assert palms.list("--live") == []
    assert "by tester: tidy" in [entry.get("detail") for entry in palms.show(run)["history"]]


def test_a_kept_process_can_be_stopped_after_its_keeper_has_died(palms, kept):
    run, process = kept
    keeper = palms.keeper_of(process)
    send(keeper, signal.SIGKILL)
    gone(keeper)
    assert [record["run_id"] for record in palms.list("--live")] == [run]
    assert palms.stop(run).code == 0 and not alive(process)


@pytest.mark.linux
def test_what_a_kept_process_starts_later_belongs_to_the_run_too(palms):
    gate = palms.gate()
    text = f"({gate.script}; setsid sleep 60 & echo $! >pid) >/dev/null 2>&1 &"
    shell(palms, text)
    gate.open()
    late = palms.process_in("pid")
    eventually(lambda: leftovers(palms.list("--live")[0]) == {late.pid: "kept"})
    palms.stop(run_of(palms, text)["run_id"])
    assert not alive(late)


def test_replace_ends_what_the_name_has_kept(palms):
    palms.run(BACKGROUND, "--leftovers", "keep", "--task-id", "db")
    process = palms.process_in("pid")
    assert palms.run("true", "--task-id", "db", "--replace").code == 0
    assert not alive(process)


SLOW_FILTER = 'exec > >(while read -r line; do sleep 0.05; echo "> $line"; done) 2>&1'


@pytest.mark.parametrize("flags", [(), ("--leftovers", "keep")])
def test_a_slow_filter_passes_the_last_error_on(palms, flags):
    record = palms.run(f"{SLOW_FILTER}; seq 10; echo 'error: last'", "--failure-pattern", "error",
                       *flags).record
    assert_event(record, "FAILURE", exit_code=0, leftovers=None)
    assert "> error: last" in record["output"]


def test_a_filter_finishes_its_file_and_a_forgotten_writer_does_not_hold_it_up(palms):
    record = palms.run("exec > >(sleep 0.5; gzip >out.gz); sleep 60 & seq 1000").record
    assert_event(record, "SUCCESS", warnings=None)
    assert [leftover["command"] for leftover in record["leftovers"]] == ["sleep 60"]
    assert gzip.decompress((palms.workspace / "out.gz").read_bytes()).endswith(b"\n1000\n")


def test_a_filter_that_hangs_is_ended_and_named(palms):
    record = palms.run("echo x > >(exec sleep 60)").record
    assert list(leftovers(record).values()) == ["killed"]
    assert "incomplete: sleep 60" in record["warnings"][0]


def test_a_stop_does_not_wait_for_a_filter(palms):
    gate = palms.gate()
    run = palms.start(f"exec 3> >(echo $BASHPID >pid; while :; do sleep 0.1; done); "
                      f"exec {gate.script}")
    busy, command = palms.process_in("pid"), gate.reached()
    gate.open()
    gone(command)
    assert_event(palms.stop(run, "--timeout", "10s").record, "SUCCESS")
    assert not alive(busy)


def nested(palms, verb, *flags, steps):
    return shlex.join([palms.program, verb, *flags, "--", *child(*steps)])


@pytest.mark.parametrize("ending", ["stop", "deadline"])
def test_a_nested_run_ends_before_the_event_of_the_run_around_it(palms, ending):
    gate = palms.gate()
    inner = nested(palms, "run", "--task-id", "inner", "--stop-grace", "300ms",
                   steps=("ignore-stop", *gate.steps))
    middle = shlex.join([palms.program, "run", "-c", f"{inner}; true"])
    outer = palms.start(f"{middle}; true", *(["--max-duration", "2s"] * (ending == "deadline")))
    command = gate.reached()
    record = (palms.stop(outer) if ending == "stop" else palms.wait(outer)).record
    assert not alive(command)
    assert_event(record, "TERMINATED" if ending == "stop" else "TIMEOUT", leftovers=None)
    assert_event(palms.show("inner"), "TERMINATED")
    assert outer in palms.show("inner")["stop"]["reason"]


def test_a_stop_of_a_lost_run_ends_its_nested_run(palms):
    gate = palms.gate()
    outer = palms.start(f"echo $$ >pid; {nested(palms, 'run', steps=gate.steps)}; true")
    command, keeper = gate.reached(), palms.keeper_of(palms.process_in("pid"))
    send(keeper, signal.SIGKILL)
    gone(keeper)
    palms.stop(outer)
    assert not alive(command)


def test_nested_runs_take_turns_in_the_slot_of_the_run_around_them(palms):
    first, second = palms.gate(), palms.gate()
    one, other = (nested(palms, "run", "--queue", "gpu", "--task-id", name, steps=gate.steps)
                  for name, gate in [("one", first), ("other", second)])
    go_on = palms.gate()
    outer = palms.start(f"{one} & {go_on.script}; {other}; wait", "--queue", "gpu")
    first.reached()
    behind = palms.start("true", "--queue", "gpu")
    go_on.open()
    eventually(lambda: {run["task_id"]: run["status"] for run in palms.list("--live")} == {
        outer: "RUNNING", "one": "RUNNING", "other": "QUEUED", behind: "QUEUED"})
    first.open()
    second.open()
    assert_event(palms.wait(outer).record, "SUCCESS")
    assert_event(palms.wait(behind).record, "SUCCESS")
