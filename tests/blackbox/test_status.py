"""Each way in which a command can end by itself, or fail to start, has its own true status."""

import re
import signal

import pytest

from support import assert_event, child, eventually, fixed_part, windows


@pytest.mark.portable
def test_success_gives_one_event_with_the_output(palms):
    reply = palms.run(child("print", "built"))
    assert reply.code == 0
    assert_event(reply.record, "SUCCESS", exit_code=0, signal=None, leftovers=None)
    assert reply.record["task_id"] == reply.record["run_id"]
    assert "built" in reply.record["output"]


@pytest.mark.portable
def test_empty_fields_and_false_flags_are_left_out(palms):
    record = palms.run(child()).record
    assert [name for name, value in record.items() if value is False or value in ("", [], {})] == []
    assert not {"next", "warnings", "attached", "already_seen"} & set(record)


@pytest.mark.portable
@pytest.mark.parametrize("code", [1, 2, 75, 101, 124, 125, 126, 127, 255])
def test_a_failure_keeps_the_commands_own_code(palms, code):
    reply = palms.run(child("eprint", "went wrong", "exit", code))
    assert_event(reply.record, "FAILURE", exit_code=code, signal=None)
    assert reply.code == code
    assert str(code) in reply.record["summary"]
    assert "went wrong" in reply.record["output"]


@pytest.mark.parametrize("code, number", [(130, 2), (137, 9), (139, 11), (143, 15), (144, 16)])
def test_a_code_above_128_is_explained_and_not_taken_for_a_signal(palms, code, number):
    reply = palms.run(f"exit {code}")
    assert_event(reply.record, "FAILURE", exit_code=code, signal=None)
    assert reply.code == code
    assert re.search(rf"128 \+ (signal )?{number}\b", reply.record["summary"])


@pytest.mark.portable
# The C runtime that MinGW uses makes abort() an ordinary exit.
@pytest.mark.parametrize("step", ["crash"] if windows.WINDOWS else ["crash", "abort"])
def test_a_crash_is_not_an_ordinary_failure(palms, step):
    reply = palms.run(child("print", "last words", step))
    assert_event(reply.record, "CRASHED")
    assert reply.code != 0
    assert "last words" in reply.record["output"]


@pytest.mark.parametrize("name, status", [
    *((name, "CRASHED") for name in ["SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE"]),
    *((name, "SIGNALED") for name in ["SIGHUP", "SIGINT", "SIGQUIT", "SIGPIPE", "SIGUSR1"]),
])
def test_a_fatal_signal_is_named(palms, name, status):
    run = palms.hold()
    number = signal.Signals[name]
    run.command.send_signal(number)
    reply = palms.wait(run.id)
    assert_event(reply.record, status, signal=name, exit_code=128 + number)
    assert reply.code == 128 + number
    assert name in reply.record["summary"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_kill_that_nobody_declared_is_a_failure(palms, number):
    run = palms.start("echo $$ >pid; exec sleep 60")
    palms.process_in("pid").send_signal(number)
    record = palms.wait(run).record
    assert_event(record, "SIGNALED", signal=number.name, exit_code=128 + number)
    assert not re.search("memory|oom", record["summary"], re.IGNORECASE)


def test_closing_the_output_is_not_an_end(palms):
    gate = palms.gate()
    run = palms.start(f"echo done; exec >&- 2>&-; {gate.script}; exit 4")
    gate.reached()
    assert palms.wait(run, "--timeout", "50ms").record["status"] == "RUNNING"
    gate.open()
    assert_event(palms.wait(run).record, "FAILURE", exit_code=4)


def test_a_suspended_command_has_not_ended(palms):
    run = palms.hold()
    run.command.suspend()
    eventually(lambda: run.command.status() == "stopped")
    assert palms.wait(run.id, "--timeout", "50ms").record["status"] == "RUNNING"
    run.command.resume()
    run.gate.open()
    assert_event(palms.wait(run.id).record, "SUCCESS")


def test_the_exit_of_an_orphan_is_not_the_commands(palms):
    orphan = palms.gate()
    run = palms.hold(before=("detach", "[", *orphan.steps, "exit", 9, "]"))
    process = orphan.reached()
    orphan.open()
    eventually(lambda: not process.is_running())  # reaped, too
    run.gate.open()
    assert_event(palms.wait(run.id).record, "SUCCESS", exit_code=0, leftovers=None)


def test_a_command_that_kills_its_own_group_does_not_take_its_keeper_along(palms):
    assert_event(palms.run("kill -KILL 0").record, "SIGNALED", signal="SIGKILL")


@pytest.mark.portable
def test_output_written_just_before_the_exit_is_complete(palms):
    record = palms.run(child("count", 100_000)).record
    assert record["log"]["lines"] == 100_000
    assert palms.log(record["run_id"]).split() == [b"%d" % n for n in range(1, 100_001)]


@pytest.mark.portable
def test_an_event_never_changes(palms):
    event = palms.run(child("print", "x", "exit", 3)).record
    id = event["run_id"]
    for later in (palms.stop(id).record, palms.stop(id, "--expect").record, palms.wait(id).record,
                  palms.show(id)):
        assert fixed_part(later) == fixed_part(event)


@pytest.mark.portable
@pytest.mark.parametrize("program", ["no-such-program", "./no/such/program"])
@pytest.mark.parametrize("verb", ["run", "start"])
def test_a_missing_program_is_named(palms, verb, program):
    reply = palms.begin(verb, [program]).finish()
    assert_event(reply.record, "START_ERROR", exit_code=None)
    assert reply.code == 127
    assert program in reply.record["summary"]


def test_a_file_without_the_run_bit_is_named(palms):
    (palms.workspace / "build.sh").write_text("#!/bin/sh\n")
    reply = palms.run(["./build.sh"])
    assert_event(reply.record, "START_ERROR", exit_code=None)
    assert reply.code == 126
    assert re.search(r"build\.sh.*(executable|permission)", reply.record["summary"], re.IGNORECASE)


def test_a_missing_interpreter_is_not_reported_as_a_missing_script(palms):
    script = palms.workspace / "build.sh"
    script.write_text("#!/no/such/shell\n")
    script.chmod(0o755)
    record = palms.run(["./build.sh"]).record
    assert_event(record, "START_ERROR")
    assert "interpreter" in record["summary"]


@pytest.mark.portable
@pytest.mark.parametrize("folder", ["missing", "a-file"])
def test_an_unusable_folder_is_named_and_not_the_program(palms, folder):
    (palms.workspace / "a-file").touch()
    reply = palms.run(child(), "--cwd", folder)
    assert_event(reply.record, "START_ERROR", exit_code=None)
    assert reply.code in (126, 127)
    assert str(palms.workspace / folder) in reply.record["summary"]


def test_a_program_that_the_shell_cannot_find_is_the_scripts_failure(palms):
    assert_event(palms.run("no-such-program").record, "FAILURE", exit_code=127)
