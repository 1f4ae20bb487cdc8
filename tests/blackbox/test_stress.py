"""Races show only in numbers: many rounds, and many callers at once."""

import random
import time

import pytest

from support import assert_event, child, eventually, fixed_part

pytestmark = [pytest.mark.stress, pytest.mark.portable]


@pytest.mark.parametrize("quarter", range(4))
def test_a_thousand_repeated_stops_never_reach_the_twin(palms, quarter):
    command = child("hang")
    run = palms.start(command, "--task-id", "job")
    for number in range(250):
        # A stray stop would have got there first, and left its own reason.
        reason = f"round {quarter}.{number}"
        event = palms.stop(run, "--reason", reason).record
        assert_event(event, "TERMINATED", run_id=run)
        assert event["stop"]["reason"] == reason
        twin = palms.start(command, "--task-id", "job")
        assert twin != run
        assert fixed_part(palms.stop(run, "--reason", "stray").record) == fixed_part(event)
        run = twin
    assert palms.show(run)["status"] == "RUNNING"


def test_two_hundred_callers_at_once_each_get_their_own_event(palms):
    gate = palms.gate()
    calls = [palms.begin("run", child("append", "arrived", n, *gate.steps, "print", f"<{n}>",
                                      "exit", n), "--task-id", f"job-{n}", caller=f"caller-{n}")
             for n in range(200)]
    arrived = palms.workspace / "arrived"
    eventually(lambda: arrived.exists() and len(arrived.read_text().split()) >= 200, timeout=120)
    gate.open()
    for n, call in enumerate(calls):
        reply = call.finish()
        assert_event(reply.record, "FAILURE" if n else "SUCCESS", task_id=f"job-{n}", exit_code=n,
                     warnings=None, notices=None)
        assert f"<{n}>" in reply.record["output"]
        assert reply.code == n
    assert sorted(map(int, arrived.read_text().split())) == list(range(200))
    for n in random.Random(1).sample(range(200), 10):
        assert palms.events(caller=f"caller-{n}") == []
        assert palms.show(f"job-{n}")["exit_code"] == n


def test_a_stop_that_races_an_exit_gives_everyone_the_same_event(palms):
    for _ in range(40):
        run = palms.hold(then=("exit", 3))
        calls = [palms.background(verb, "--json", run.id) for verb in ("wait", "stop", "stop")]
        run.gate.open()
        waited, *stopped = (call.finish().record for call in calls)
        assert_event(waited, "TERMINATED" if "stop" in waited else "FAILURE")
        assert [fixed_part(record) for record in stopped] == [fixed_part(waited)] * 2


def test_a_caller_killed_while_it_starts_a_run_never_blocks_or_doubles_it(palms):
    delays = random.Random(1)
    for number in range(40):
        flags = ("--task-id", "job", "--request-id", f"request-{number}")
        command = child("append", "ran", number)
        call = palms.begin("run", command, *flags)
        time.sleep(delays.uniform(0, 0.015))  # picks the moment of the fault
        call.close()
        assert_event(palms.run(command, *flags).record, "SUCCESS")
    assert (palms.workspace / "ran").read_text().split() == list(map(str, range(40)))
