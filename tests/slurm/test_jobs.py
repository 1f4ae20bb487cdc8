"""A job that runs to its own end is judged and reported as a local run is."""

import contextlib
import os
import shutil
import sys

from jobs import HOLD, ended, running, stand_in, until
from support import assert_event, eventually
from support.far_end import FarEnd

SECRET = "made-up-4f9c1e7a2b6d8035"


def test_the_commands_own_end_decides(palms, cluster):
    tasks = {
        "good": "echo job $SLURM_JOB_ID",
        "bad": ["sh", "-c", "echo oops >&2; exit 255"],
        "step": "sh -c 'echo early; echo late; exit 3' | tail -1",
        "crash": ["sh", "-c", "kill -SEGV $$"],
        "missing": ["no-such-program"],
        "pattern": {"script": "echo FATAL", "exit_criteria": {"failure_pattern": "FATAL"}},
        "input": {"command": ["cat"], "stdin": "fed\n"},
        "leftover": "sleep 600 & echo $!",
        "cleans": "rm -rf .palms-job-*; echo after",
    }
    for name, task in tasks.items():
        (palms.workspace / name).mkdir()
        palms.start(task, "--slurm", "--task-id", name, "--cwd", name)
    records = {name: ended(palms, name) for name in tasks}
    job = records["good"]["job_id"]
    assert_event(records["good"], "SUCCESS", exit_code=0, warnings=None)
    assert palms.log("good") == f"job {job}\n".encode()
    assert_event(records["bad"], "FAILURE", exit_code=255)
    assert "oops" in records["bad"]["output"]
    assert_event(records["step"], "FAILURE", exit_code=3, shell_exit_code=0)
    assert palms.log("step") == b"early\nlate\n"
    assert_event(records["crash"], "CRASHED", signal="SIGSEGV")
    assert_event(records["missing"], "START_ERROR")
    assert "no-such-program" in records["missing"]["summary"]
    assert palms.wait("missing").code == 127
    assert_event(records["pattern"], "FAILURE", exit_code=0)
    assert palms.log("input") == b"fed\n"
    assert [left["action"] for left in records["leftover"]["leftovers"]] == ["killed"]
    assert_event(records["cleans"], "SUCCESS")
    assert palms.log("cleans") == b"after\n"
    assert list(palms.workspace.glob("*/.palms*")) == []
    eventually(lambda: cluster.state_of(job) == "COMPLETED")
    eventually(lambda: cluster.state_of(records["step"]["job_id"]) == "FAILED")


def test_a_pending_job_is_queued_and_its_clock_stands_still(palms, cluster):
    run = palms.start(["true"], HOLD, "--max-duration", "1ms", "--kill-on-timeout=false")
    record = until(palms, run, "QUEUED", "JobHeldUser")
    assert record["duration_ms"] == 0
    listed, = palms.list()
    assert (listed["status"], listed["job_id"]) == ("QUEUED", record["job_id"])
    assert record["job_id"] in palms("show", run).out
    assert record["job_id"] in palms("list").out
    assert palms.events() == []
    cluster("scontrol", "release", record["job_id"])
    eventually(lambda: palms.show(run)["status"] == "SUCCESS")
    assert palms.show(run)["started_at"] > record["started_at"]


def test_the_deadline_counts_from_the_start(palms, cluster):
    run = palms.start(["sleep", "600"], HOLD, "--max-duration", "100ms")
    cluster("scontrol", "release", until(palms, run, "QUEUED", "JobHeldUser")["job_id"])
    record = ended(palms, run)
    assert_event(record, "TIMEOUT", signal="SIGTERM")
    assert record["stop"]["by"] == "deadline"


def test_users_text_stays_text(palms):
    words = [b"", b"a b", b"$(touch x) `y` %j", b"line\n#SBATCH --hold", b"\xff'\"\\"]
    program = "import os, sys; print([os.fsencode(word) for word in sys.argv[1:]], os.getcwdb())"
    runs = {}
    for name in ("100% %j a|b\n7|FAILED|0|0|'c'", "back\\slash %x"):
        folder = palms.workspace / name
        folder.mkdir()
        runs[folder] = palms.start([sys.executable, "-c", program, *words], "--slurm", cwd=folder)
        held = palms.start(["true"], HOLD, "--task-id", "a.b", cwd=folder)
        until(palms, held, "QUEUED", "JobHeldUser")
        assert_event(palms.stop(held).record, "TERMINATED")
    for folder, run in runs.items():
        assert_event(ended(palms, run), "SUCCESS")
        assert palms.log(run).decode() == f"{words} {os.fsencode(folder)}\n"
        assert list(folder.iterdir()) == []


def test_a_long_script_and_its_variables_arrive_whatever_is_exported(palms):
    script = f"echo $GIVEN-$INHERITED; env | grep -c PALMS_LAUNCH || true\n# {'x' * 150_000}"
    run = palms.start({"script": script, "env": {"GIVEN": "yes"}, "sbatch_args": ["--export=NIL"]},
                      env={"INHERITED": "no"})
    assert_event(ended(palms, run), "SUCCESS")
    assert palms.log(run) == b"yes-\n0\n"


def test_no_file_holds_a_secret(palms, cluster):
    run, _, gate = running(
        palms, "--sbatch-arg", f"--comment={SECRET}", env={"API_TOKEN": SECRET},
        before=f"#SBATCH --export=ALL,OTHER={SECRET}\necho $API_TOKEN {SECRET} $OTHER; echo end")
    eventually(lambda: palms.log(run) == b"[masked] [masked] [masked]\nend\n")
    files = [*palms.workspace.rglob("*"), *palms.state.rglob("*"), *palms.temp.rglob("*"),
             *cluster.root.rglob("*script")]
    assert {"job.sh", "slurm.out", "slurm_script"} <= {file.name for file in files}
    for file in files:
        with contextlib.suppress(FileNotFoundError):
            assert not file.is_file() or SECRET.encode() not in file.read_bytes(), file
    gate.open()
    assert_event(ended(palms, run), "SUCCESS")


def test_a_pattern_sees_a_word_that_is_masked(palms):
    run = palms.start("echo $DB_PASSWORD", "--slurm", "--failure-pattern", "^made-up",
                      env={"DB_PASSWORD": SECRET})
    assert_event(ended(palms, run), "FAILURE", exit_code=0)


def test_much_output_is_counted_whole_and_capped(palms):
    run = palms.start({"command": ["seq", "600000"], "slurm": True,
                       "output_policy": {"max_log_bytes": 100_000}})
    record = ended(palms, run)
    assert_event(record, "SUCCESS", warnings=None)
    assert record["log"]["lines"] == 600_000
    assert os.path.getsize(record["log"]["path"]) <= 100_000
    assert record["output"].endswith("600000")


def test_readiness_notices_and_after(palms):
    gate = palms.gate()
    palms.start(f"echo listening; {gate.script}; echo loss=nan; exec sleep 600", "--slurm",
                "--task-id", "server", "--ready-pattern", "listening", "--notify-pattern", "nan")
    assert palms.show("server")["status"] == "READY"
    assert_event(ended(palms, palms.start(["true"], "--slurm", "--after", "server")), "SUCCESS")
    gate.open()
    assert "loss=nan" in palms("wait", "server").out
    assert_event(palms.stop("server").record, "TERMINATED")


def test_each_retry_and_restart_is_a_new_job(palms):
    run = palms.start({"script": "echo $SLURM_JOB_ID; [ -e seen ] || { touch seen; exit 4; }",
                       "slurm": True, "retry": {"max": 1, "backoff_ms": 0}})
    record = ended(palms, run)
    assert_event(record, "SUCCESS")
    assert [attempt["exit_code"] for attempt in record["attempts"]] == [4, 0]
    first, second = palms.log(run).decode().split()
    assert first != second == record["job_id"]
    again = palms.json("restart", run).record
    assert_event(again, "SUCCESS")
    assert again["job_id"] not in (first, second)


def test_sbatch_lines_apply_and_sbatch_args_override_them(palms):
    script = ("#!/bin/bash\n\n#SBATCH -J 'my job' # why\n#SBATCH -c 2\n#SBATCH -o out.txt\n"
              "echo $SLURM_JOB_NAME $SLURM_CPUS_PER_TASK\n#SBATCH --hold\n")
    (palms.workspace / "train.sh").write_text(script)
    inline = palms.start(script, "--slurm")
    in_file = palms.start({"command": ["bash", "train.sh"], "sbatch_args": ["-c", "3"]})
    for run, printed in ((inline, b"my job 2\n"), (in_file, b"my job 3\n")):
        record = ended(palms, run)
        assert_event(record, "SUCCESS")
        assert palms.log(run) == printed
        assert "--output" in record["warnings"][0]


def test_a_signal_for_the_batch_script_reaches_the_command(palms, cluster):
    run = palms.start("trap 'echo saved; exit 0' USR1; echo set; sleep 600 & wait", "--slurm",
                      "--ready-pattern", "set")
    cluster("scancel", "--batch", "--signal=USR1", palms.show(run)["job_id"])
    assert_event(ended(palms, run), "SUCCESS")
    assert palms.log(run) == b"set\nsaved\n"


def test_the_node_needs_neither_the_state_folder_nor_the_installed_program(palms, cluster):
    installed = shutil.copy(palms.program, palms.scratch)
    started = palms.spawn([installed, "start", "--json", HOLD, "--", "echo", "ran"]).finish().record
    os.remove(installed)
    script, = palms.workspace.glob(".palms-job-*/job.sh")
    assert str(palms.state) not in script.read_text()
    cluster("scontrol", "release", started["job_id"])
    assert_event(ended(palms, started["run_id"]), "SUCCESS")


def test_what_cannot_be_submitted_is_a_start_error(palms, cluster):
    for flags, env, words in (
            (["--sbatch-arg=--partition=nope"], {}, "Invalid partition name"),
            (["--sbatch-arg=--no-such-option"], {}, "unrecognized option"),
            (["--slurm", "--cwd", "absent"], {}, "absent"),
            (["--slurm"], {"PATH": palms.scratch}, "sbatch is not in PATH")):
        record = palms.begin("start", ["true"], *flags, env=env).finish().record
        assert_event(record, "START_ERROR", job_id=None)
        assert words in record["summary"]
    assert cluster("squeue", "-h", "-t", "all") == ""
    assert list(palms.workspace.iterdir()) == []


def test_a_job_is_found_when_the_answer_to_sbatch_is_lost(palms):
    stand_in(palms, "sbatch", '"$real" "$@" >/dev/null\n'
             'echo "sbatch: error: Socket timed out on send/recv operation" >&2; exit 1')
    run, job, gate = running(palms, then="echo $SLURM_JOB_ID")
    gate.open()
    assert_event(ended(palms, run), "SUCCESS")
    assert palms.log(run).decode() == job + "\n"


def test_runs_share_the_controllers_answers(palms):
    calls = palms.scratch / "calls"
    stand_in(palms, "squeue", f'date +%s.%N >>{calls}; exec "$real" "$@"')
    runs = [palms.start(["true"], HOLD, env={"SQUEUE_PARTITION": "urgent"}) for _ in range(8)]
    for run in runs:
        until(palms, run, "QUEUED", "JobHeldUser")
    assert palms.stop(*runs).code == 0
    times = [float(line) for line in calls.read_text().split()]
    assert min(later - earlier for earlier, later in zip(times, times[1:])) > 0.9


def test_a_job_is_submitted_on_a_host(palms, cluster):
    config = palms.env.pop("SLURM_CONF")
    with contextlib.closing(FarEnd(palms, env={"SLURM_CONF": config})) as far:
        run = palms.start("pwd; exit 3", "--host", "far", HOLD)
        stopped = palms.start(["true"], "--host", "far", HOLD)
        job = until(palms, run, "QUEUED", "JobHeldUser")["job_id"]
        cluster("scontrol", "release", job)
        assert_event(ended(palms, run), "FAILURE", exit_code=3, host="far", job_id=job)
        assert palms.log(run).decode() == f"{far.home}\n"
        record = palms.stop(stopped).record
        assert_event(record, "TERMINATED")
        assert cluster.state_of(record["job_id"]) == "CANCELLED"
