"""What must hold of every completion event."""

from .windows import Process

STATES = {
    "SUCCESS": "DONE",
    **dict.fromkeys(["FAILURE", "SIGNALED", "CRASHED", "START_ERROR", "SKIPPED", "LOST"], "FAILED"),
    **dict.fromkeys(["TERMINATED", "TIMEOUT", "SUPERSEDED"], "KILLED"),
}
FIXED_FIELDS = ("run_id", "task_id", "state", "status", "exit_code", "signal", "duration_ms",
                "output", "stop")


def assert_event(record, status, **fields):
    """The record is a well-formed event with that status and those fields. None means absent."""
    assert (record["state"], record["status"]) == (STATES[status], status), record
    assert "exit_code" in record and record["summary"], record
    assert ("stop" in record) == (record["state"] == "KILLED"), record
    if "stop" in record:
        assert record["stop"]["by"] and record["stop"]["at"], record
    assert {name: record.get(name) for name in fields} == fields, record


def fixed_part(record):
    """The part of an event that never changes."""
    return {name: record.get(name) for name in FIXED_FIELDS}


def leftovers(record):
    return {Process.pid_of(leftover["pid"]): leftover["action"]
            for leftover in record.get("leftovers", [])}


def told(notices):
    """Notices as sorted (kind, run id) pairs."""
    return sorted((notice["kind"], notice["run"]["run_id"]) for notice in notices)
