"""Why a run hangs, and the cap on its memory."""

import shlex
import sys

import pytest

from support import assert_event

PYTHON = shlex.quote(sys.executable)
GROW = """
import os, time
with open(f"size-{os.getpid()}", "w") as note:
    held = []
    for _ in range(150):
        held.append(b"x" * (2 << 20))
        print(len(held) * 2, file=note, flush=True)
        time.sleep(0.06)
"""
SHARE = """
import os, time
held = b"x" * (60 << 20)
for _ in range(5):
    if os.fork() == 0:
        time.sleep(0.5)
        os._exit(0)
for _ in range(5):
    os.wait()
"""


def test_a_tree_that_outgrows_its_cap_is_ended(palms):
    grow = f"{PYTHON} -c {shlex.quote(GROW)}"
    reply = palms.run(f"trap '' TERM; {grow} & {grow} & {grow} & wait",
                      "--max-memory", "200M", "--retry", 1)
    record = reply.record
    assert (reply.code, record["state"], record["status"]) == (137, "KILLED", "OUT_OF_MEMORY")
    assert record["exit_code"] == 137 and "200" in record["summary"] and "attempts" not in record
    assert sum(int(path.read_text().split()[-1]) for path in palms.workspace.glob("size-*")) < 300
    assert palms.list("--live") == []


@pytest.mark.linux
def test_shared_memory_counts_once(palms):
    record = palms.run([sys.executable, "-c", SHARE], "--max-memory", "150MiB").record
    assert_event(record, "SUCCESS")


@pytest.mark.parametrize("size", ["lots", "-1G", "2", "1.5X"])
def test_a_cap_that_is_no_size_is_refused(palms, size):
    assert "max_memory_bytes" in palms.run("true", f"--max-memory={size}").error["message"]


@pytest.mark.linux
def test_the_kernel_prefers_the_command_to_its_keeper(palms):
    record = palms.run("cat /proc/self/oom_score_adj /proc/$PPID/oom_score_adj").record
    command, keeper = map(int, palms.log(record["run_id"]).split())
    assert command > keeper or keeper == 1000


@pytest.mark.linux
def test_a_silence_says_what_each_process_does(palms):
    script = ("mkfifo f; exec 9>lock; flock 9; flock lock true 9>&- & cat <>f & "
              f"{PYTHON} -c 'while True: pass' & sleep 60 & wait")
    run = palms.start(script, "--max-silence", "1s")
    (notice,) = palms.wait(run).record["notices"]
    states = {process["command"].split()[0].split("/")[-1][:6]: process["state"]
              for process in notice["run"]["processes"]}
    assert states == {"bash": "waiting for a child", "flock": "waiting for a lock",
                      "cat": "waiting for input", "python": "busy", "sleep": "asleep"}


HUNG_TESTS = """
import threading
def test_adds(): assert 1 + 1 == 3
def test_waits_for_ever():
    open("hangs", "w").close()
    threading.Event().wait()
"""


@pytest.mark.linux
@pytest.mark.parametrize("rest", ["", " 2>&1 | tail -30; touch went-on"])
def test_a_hung_pytest_names_its_test_and_reports_its_failures(palms, rest):
    (palms.workspace / "test_it.py").write_text(HUNG_TESTS)
    record = palms.run(f"{PYTHON} -m pytest -q{rest}", "--max-duration", "5s").record
    assert_event(record, "TIMEOUT")
    assert (palms.workspace / "hangs").exists() and not (palms.workspace / "went-on").exists()
    assert "test_it.py::test_waits_for_ever" in record["summary"]
    assert "FAILED test_it.py::test_adds" in record["output"]
    assert record["processes"][-1]["state"].startswith("waiting")


@pytest.mark.linux
def test_a_program_that_saves_its_work_on_a_stop_still_gets_that_stop(palms):
    program = ("import signal, sys, time\n"
               "signal.signal(signal.SIGTERM, lambda *_: sys.exit('saved'))\ntime.sleep(60)")
    record = palms.run([sys.executable, "-c", program], "--max-duration", "1500ms").record
    assert_event(record, "TIMEOUT", output="1: saved")


def test_a_test_runner_that_stays_in_watch_mode_is_pointed_out(palms):
    script = ("echo ' Test Files  1 passed (1)'; echo '      Tests  2 passed (2)'; "
              "echo ' PASS  Waiting for file changes...'; sleep 60")
    reply = palms.run(script)
    assert reply.code == 75 and "watch mode" in reply.record["summary"]
    assert "stop" in reply.record["next"]
