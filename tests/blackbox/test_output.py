"""Whatever a command prints, its event is small and shows the cause, and its log is bounded."""

import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from mcp_client import Server
from support import assert_event, eventually, gone
from support.shell_tool import ShellCall, run_of, shell

CAP = 65536
MOUNT_NAMESPACE = ["unshare", "--map-root-user", "--mount"]


def capped(script):
    return {"script": script, "output_policy": {"max_log_bytes": CAP}}


def log_bytes_on_disk(record):
    files = Path(record["log"]["path"]).parent.glob("output.*")
    return sum(path.stat().st_size for path in files)


@pytest.mark.parametrize("cap", [64 << 20, CAP], ids=["kept", "dropped"])
def test_an_error_in_the_middle_is_shown_with_its_number(palms, cap):
    script = "seq 25000; echo 'src/a.c:3:1: error: boom'; seq 25000; exit 1"
    record = palms.run({"script": script, "output_policy": {"max_log_bytes": cap}}).record
    assert "\n25001: src/a.c:3:1: error: boom\n" in record["output"]
    assert record["output"].endswith("50001: 25000")
    assert len(record["output"].encode()) <= 4096
    assert "1 error" in record["summary"]
    assert (b"boom" in palms.log(record["run_id"])) == (cap != CAP)


def test_redraws_and_backspaces_leave_one_line(palms):
    script = r"for i in $(seq 5000); do printf '\r\033[2K%s' $i; done; echo; printf 'ab\bc\n'"
    assert palms.run(script).record["output"] == "1: 5000\n2: ac"


def test_binary_output_is_valid_text_and_the_log_has_the_bytes(palms):
    record = palms.run(r"printf 'a\0b\377\355\240\200\n'").record
    assert record["output"] == "1: ab\ufffd\ufffd"
    assert palms.log(record["run_id"]) == b"a\0b\xff\xed\xa0\x80\n"


def test_a_long_line_is_cut_between_characters(palms):
    (palms.workspace / "emoji").write_text("😀" * 20000)
    output = palms.run("cat emoji; exit 1").record["output"]
    assert 1000 < len(output.encode()) <= 4096
    assert set(output.removeprefix("1: ")) == {"😀", "…"}


def test_a_line_of_any_length_is_searched_to_its_end(palms):
    script = r"head -c 20000000 /dev/zero | tr '\0' x; printf needle"
    record = palms.run(capped(script), "--success-pattern", "xneedle$").record
    assert_event(record, "SUCCESS")
    assert (record["log"]["bytes"], record["log"]["lines"]) == (20000006, 1)
    assert record["output"].endswith("xneedle")


def test_an_endless_flood_stays_under_the_cap_and_runs_on(palms):
    run = palms.start(capped("yes"))
    eventually(lambda: palms.show(run).get("log", {}).get("bytes", 0) > 100 * CAP)
    assert palms("log", run, "--tail", "1").code == 0
    record = palms.stop(run).record
    assert_event(record, "TERMINATED")
    assert log_bytes_on_disk(record) <= CAP
    assert record["log"]["bytes"] - record["log"]["dropped_bytes"] <= CAP


def test_a_command_that_prints_its_own_log_is_not_blocked(palms):
    script = 'seq 9000; for i in $(seq 50); do cat "$PALMS_HOME"/*/*/output.log; done; echo end'
    record = palms.run(capped(script)).record
    assert_event(record, "SUCCESS")
    assert record["output"].endswith("end")
    assert record["log"]["dropped_bytes"] > CAP >= log_bytes_on_disk(record)


def test_a_secret_printed_in_two_writes_is_stored_nowhere(palms):
    gate = palms.gate()
    script = f'printf "is ${{API_TOKEN:0:6}}"; {gate.script}; echo "${{API_TOKEN:6}}."'
    run = palms.start({"script": script, "env": {"API_TOKEN": "hunter2-hunter3"}})
    eventually(lambda: palms.log(run) == b"is ")
    gate.open()
    assert palms.ended(run)["output"] == "1: is [masked]."
    assert palms.log(run) == b"is [masked].\n"
    stored = [path for path in palms.state.rglob("*") if path.is_file()]
    assert stored and [path for path in stored if b"hunter2" in path.read_bytes()] == []


def test_a_secret_of_many_lines_moves_no_line(palms):
    key = "\n".join(f"part-{number}-of-a-key" for number in range(30))
    record = palms.run({"script": 'echo "$SSH_KEY"; seq 3000; echo widget mismatch; seq 3000',
                        "env": {"SSH_KEY": key},
                        "exit_criteria": {"failure_pattern": "widget mis"}}).record
    assert "\n3031: widget mismatch\n" in record["output"]


def test_reopening_the_standard_streams_loses_nothing(palms):
    record = palms.run("echo a >/dev/stdout; echo b >/dev/stderr; echo c").record
    assert record["output"] == "1: a\n2: b\n3: c"


def test_a_failure_before_any_test_does_not_sound_harmless(palms):
    script = "seq 3000; echo 'ImportError: no foo'; seq 3000; echo '0 tests'; exit 2"
    (palms.workspace / "check.sh").write_text(script)
    record = palms.run(["sh", "check.sh"]).record
    assert "3001: ImportError: no foo" in record["output"]
    assert "failed" in record["summary"]
    assert "0 errors" not in record["summary"] and "0 tests" not in record["summary"]


def test_the_end_of_a_capped_log_outlives_its_keeper(palms):
    gate = palms.gate()
    run = palms.start(capped(f"seq 90000; exec {gate.script}"))
    keeper = palms.keeper_of(gate.reached())
    eventually(lambda: palms.log(run).endswith(b"90000\n"))
    keeper.send_signal(signal.SIGKILL)
    gone(keeper)
    record = palms.ended(run)
    assert_event(record, "LOST")
    assert record["output"].endswith("90000: 90000")
    assert record["log"]["lines"] == 90000 and record["log"]["dropped_bytes"] > 0
    assert palms("log", run, "--tail", "1", "--numbers").out == "90000: 90000\n"


@pytest.mark.linux
def test_a_full_disk_costs_only_the_middle_of_the_log(palms):
    disk = palms.scratch / "disk"
    disk.mkdir()
    mount = f"mount -t tmpfs -o size=1m tmpfs '{disk}'"
    if subprocess.run([*MOUNT_NAMESPACE, "sh", "-c", mount], capture_output=True).returncode != 0:
        pytest.skip("a private mount namespace is refused here")
    script = f"""{mount}; export PALMS_HOME='{disk}/state'
        "$0" run --json --task-id big -c 'seq 1000000; exit 3'; "$0" log big --tail 1"""
    reply = palms.spawn([*MOUNT_NAMESPACE, "sh", "-c", script, palms.program]).finish()
    event, last = reply.out.splitlines()
    record = json.loads(event)
    assert_event(record, "FAILURE", exit_code=3)
    assert record["log"]["dropped_bytes"] > 0
    assert "dropped" in " ".join(record["warnings"])
    assert last == "1000000"


def node_report(lines):
    return f"console.log('this file was checked\\n'.repeat({lines}) + 'error: x'); process.exit(1)"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a pipe grow")
def test_a_write_of_a_mebibyte_arrives_though_node_exits_at_once(palms):
    record = palms.run(["node", "-e", node_report(47000)]).record
    assert record["log"]["bytes"] == 47000 * 22 + 9


def test_under_the_prefix_node_loses_nothing_that_a_file_would_keep(palms):
    command = shlex.join(["node", "-e", node_report(300000)])
    plain = shell(palms, command, plain=True).stdout
    assert len(plain) == 300000 * 22 + 9
    assert shell(palms, command).stdout.startswith(plain + b"palms: node -e failed")
    assert palms.log(run_of(palms, command)["run_id"]) == plain


def test_the_log_of_a_shell_call_keeps_up_with_its_file(palms):
    first, second = palms.gate(), palms.gate()
    command = f"{first.script}; echo one; {second.script}; seq 9000; printf end; exit 1"
    call = ShellCall(palms, command)
    first.reached()
    id = run_of(palms, command)["run_id"]
    first.open()
    eventually(lambda: palms.log(id) == b"one\n")
    second.open()
    assert b"\nend\npalms: " in call.finish().stdout


def test_a_shell_call_that_floods_its_file_is_logged_to_the_end(palms):
    command = "yes a line of output | head -c 40M; echo end"
    assert shell(palms, command).code == 0
    record = palms.ended(run_of(palms, command)["run_id"])
    assert_event(record, "SUCCESS")
    assert record["log"]["bytes"] == (40 << 20) + 4


def test_a_second_wait_repeats_no_output(palms):
    id = palms.run("echo error: boom; exit 1").record["run_id"]
    again = palms("wait", id).out
    assert "boom" not in again and f"palms show {id}" in again
    assert "1: error: boom" in palms("show", id).out
    assert "1: error: boom" in palms("wait", id, caller="other").out
    assert palms.wait(id).record["output"] == "1: error: boom"


def test_a_model_is_not_shown_output_twice(palms):
    server = Server(palms)
    event = server.body("spawn_task", script="echo one")
    assert event["output"] == "1: one"
    assert "output" not in server.body("wait_task", ids=[event["run_id"]])["runs"][0]
    assert "output" not in server.body("stop_task", id=event["run_id"])


def test_a_stop_and_a_further_wait_show_only_new_lines(palms):
    first, second = palms.gate(), palms.gate()
    id = palms.start(f"{first.script}; echo one; {second.script}; echo two; sleep 600")
    first.open()
    eventually(lambda: palms.log(id) == b"one\n")
    assert palms("wait", id, "--timeout", "0").out.startswith("1: one\nRUNNING")
    assert palms("wait", id, "--timeout", "0").out.startswith("RUNNING")
    second.open()
    eventually(lambda: palms.log(id) == b"one\ntwo\n")
    assert palms("stop", id).out.startswith("…\n2: two\nTERMINATED")


def test_a_failure_is_told_whole_though_its_lines_were_seen(palms):
    gate = palms.gate()
    id = palms.start(f"echo error: boom; {gate.script}; exit 1")
    eventually(lambda: palms.log(id))
    palms("wait", id, "--timeout", "0")
    gate.open()
    assert palms("wait", id).out.startswith("1: error: boom\nFAILURE")
