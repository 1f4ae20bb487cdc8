"""Ends that the command did not choose. None of them is a SUCCESS."""

import getpass
import os
import sys

import pytest
from jobs import HOLD, SLOW_SECONDS, ended, kill_keeper, running, settings, stand_in, until
from support import assert_event, eventually, gone

EXITS_ZERO = "trap 'exit 0' TERM"


@pytest.mark.slow
def test_slurms_time_limit(palms, cluster):
    run, job, _ = running(palms, "--sbatch-arg=--time=10", before=EXITS_ZERO)
    # The shortest limit is a minute.
    cluster("scontrol", "update", f"JobId={job}", "EndTime=now+10")
    record = ended(palms, run)
    assert_event(record, "TIMEOUT")
    assert "time limit" in record["summary"]


def test_cancelled_while_pending(palms, cluster):
    run = palms.start(["true"], HOLD)
    cluster("scancel", palms.show(run)["job_id"])
    record = ended(palms, run)
    assert_event(record, "TERMINATED", exit_code=None, duration_ms=0)
    assert record["stop"]["by"] == "scancel" and "before it started" in record["summary"]
    assert list(palms.workspace.iterdir()) == []


def test_cancelled_from_outside_by_a_user_whom_accounting_names(palms, cluster):
    stand_in(palms, "sacct", f"echo CANCELLED by {os.getuid()}")
    run, job, _ = running(palms, "--retry", "1", before=EXITS_ZERO)
    cluster("scancel", job)
    record = ended(palms, run)
    assert_event(record, "TERMINATED", attempts=None)
    assert record["stop"]["by"] == getpass.getuser()


@settings("SlurmdTimeout=10")
@pytest.mark.slow
def test_the_nodes_daemon_is_killed(palms, cluster):
    run, _, _ = running(palms, "--sbatch-arg=--no-requeue")
    cluster.kill("slurmd")
    record = ended(palms, run)
    assert_event(record, "LOST", exit_code=None)
    assert "NODE_FAIL" in record["summary"]


def test_the_batch_script_is_killed(palms):
    run, _, gate = running(palms)
    next(parent for parent in gate.reached().parents() if parent.name() == "palms").kill()
    assert_event(ended(palms, run), "LOST", exit_code=None)


@settings("JobAcctGatherType=jobacct_gather/linux", "JobAcctGatherFrequency=1",
          "JobAcctGatherParams=OverMemoryKill")
@pytest.mark.slow
def test_slurms_memory_limit(palms):
    program = "import time; held = b'x' * (200 << 20); time.sleep(600)"
    record = ended(palms, palms.start([sys.executable, "-c", program], "--sbatch-arg=--mem=100"))
    assert (record["status"], record["stop"]["by"]) == ("OUT_OF_MEMORY", "Slurm")


def test_preemption(palms, cluster):
    run, _, _ = running(palms, "--sbatch-arg=--exclusive", before=EXITS_ZERO)
    cluster("sbatch", "--partition=urgent", "--wrap=true")
    record = ended(palms, run)
    assert_event(record, "SIGNALED")
    assert "preempted" in record["summary"]


def test_after_a_requeue_only_the_last_start_decides(palms, cluster):
    run, job, _ = running(
        palms, "--success-pattern", "first",
        before=f'{EXITS_ZERO}; [ -z "$SLURM_RESTART_COUNT" ] || {{ echo second; exit; }}\n'
               "echo first")
    cluster("scontrol", "requeue", job)
    until(palms, run, "QUEUED", "requeued")
    assert palms.list()[0]["status"] == "QUEUED"
    eventually(lambda: cluster.state_of(job) == "PENDING")
    # Else Slurm holds it back for two minutes.
    cluster("scontrol", "update", f"JobId={job}", "StartTime=now")
    record = ended(palms, run)
    assert_event(record, "FAILURE", exit_code=0, job_id=job)
    assert palms.log(run).replace(b"Terminated", b"").split() == [b"first", b"second"]


def test_a_node_that_cannot_launch_the_job(palms, cluster):
    run = palms.start(["true"], HOLD)
    folder, = palms.workspace.glob(".palms-job-*")
    (folder / "palms").write_bytes(b"\x7fELF\0for another processor")
    cluster("scontrol", "release", palms.show(run)["job_id"])
    record = ended(palms, run)
    assert_event(record, "START_ERROR")
    assert "Exec format error" in record["summary"]


def test_a_stop_cancels_that_job_and_no_other(palms, cluster):
    other = cluster("sbatch", "--parsable", "--hold", "--wrap=true")
    pending = palms.start(["true"], HOLD)
    run, job, gate = running(palms, "--stop-command", "echo $SLURM_JOB_ID >stopped")
    command = gate.reached()
    reply = palms.stop(run, pending, "--reason", "enough", env={"SCANCEL_INTERACTIVE": "true"})
    assert reply.code == 0
    for record in reply.records:
        assert_event(record, "TERMINATED")
        assert (record["stop"]["by"], record["stop"]["reason"]) == ("tester", "enough")
        assert cluster.state_of(record["job_id"]) == "CANCELLED"
    gone(command)
    assert (palms.workspace / "stopped").read_text() == job + "\n"
    assert cluster.state_of(other) == "PENDING"


def test_a_stop_while_sbatch_runs(palms, cluster):
    gate = palms.gate()
    stand_in(palms, "sbatch", f'{gate.script}; exec "$real" "$@"')
    start = palms.begin("start", ["true"], HOLD, "--task-id", "slow")
    gate.reached()
    stop = palms.background("stop", "--json", "slow")
    until(palms, "slow", "QUEUED", "being stopped")
    gate.open()
    start.finish()
    stop.finish()
    record = ended(palms, "slow")
    assert_event(record, "TERMINATED")
    assert cluster.state_of(record["job_id"]) == "CANCELLED"


@settings("MessageTimeout=3")
def test_without_a_controller_a_stop_waits_and_an_outcome_still_counts(palms, cluster):
    finishes, _, gate = running(palms)
    stopped, job, _ = running(palms)
    cluster.shut_down_controller()
    reply = palms.stop(stopped, finishes, timeout=SLOW_SECONDS)
    assert reply.code == 75
    for record in reply.records:
        assert record["status"] == "RUNNING" and "not been delivered" in record["warnings"][0]
    gate.open()
    assert_event(ended(palms, finishes), "SUCCESS", warnings=None)
    cluster.start("slurmctld")
    assert_event(ended(palms, stopped), "TERMINATED")
    assert cluster.state_of(job) == "CANCELLED"


@pytest.mark.slow
def test_a_forgotten_job_is_lost_and_its_id_is_not_cancelled(palms, cluster):
    run, orphan = palms.start(["true"], HOLD), palms.start(["true"], HOLD)
    kill_keeper(palms, orphan)
    ids = [palms.show(each)["job_id"] for each in (run, orphan)]
    cluster.shut_down_controller()
    for saved in (cluster.root / "controller").glob("job_state*"):
        saved.unlink()
    cluster.start("slurmctld", "-c")
    assert [cluster("sbatch", "--parsable", "--hold", "--wrap=true") for _ in ids] == ids
    palms.stop(run, timeout=SLOW_SECONDS)
    assert_event(ended(palms, run), "LOST")
    assert palms.stop(orphan).code == 0
    assert [cluster.state_of(job) for job in ids] == ["PENDING", "PENDING"]


@pytest.mark.slow
def test_the_job_of_a_dead_keeper_goes_on_within_the_cap_until_it_is_stopped(palms, cluster):
    last = palms.gate()
    run, job, first = running(palms, "--max-log-bytes", "1000000",
                              then=f"seq 1000000; {last.script}")
    kill_keeper(palms, run)
    record = palms.show(run)
    assert record["job_id"] == job and "may still run" in record["summary"]
    first.open()
    eventually(lambda: os.path.exists(last.steps[1]), SLOW_SECONDS)
    assert len(list(palms.workspace.glob(".palms-job-*/output.*"))) <= 8
    assert palms.stop("--mine").code == 0
    eventually(lambda: cluster.state_of(job) == "CANCELLED")
    assert "may still run" not in palms.show(run)["summary"]
    assert cluster("squeue", "-h", "-t", "all", "-o", "%i") == job
