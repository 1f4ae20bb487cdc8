"""The tools, as an agent meets them."""

import json
import resource
import signal
import subprocess

import pytest
from mcp_client import REVISIONS, Server, body_of
from support import DEADLINE_SECONDS, alive, eventually, gone

REPLY_LIMIT = 8000
NOISY_FAILURE = 'for i in $(seq 300); do echo "src/$i.c:1:1: error: $RANDOM"; done; exit 1'


def size_of(result):
    return len(result["content"][0]["text"])


def limit_open_files(soft, hard):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def told_ends(body):
    return [n["run"]["run_id"] for n in body.get("notices", []) if n["kind"] == "ended"]


@pytest.mark.parametrize("revision", REVISIONS)
def test_one_call_gives_one_event(palms, revision):
    server = Server(palms, revision)
    result = server.call("spawn_task", script="echo built")
    event = body_of(result)
    assert (event["status"], event["exit_code"], result["isError"]) == ("SUCCESS", 0, False)
    assert "built" in event["output"] and "next" not in event
    listed = server.body("list_tasks")
    assert [run["run_id"] for run in listed["runs"]] == [event["run_id"]]
    assert "notices" not in listed


def test_a_variable_that_the_config_passes_gets_its_own_name_unless_it_is_empty(palms):
    server = Server(palms, env={"PALMS_PASS_FULL": "here", "PALMS_PASS_EMPTY": ""})
    event = server.body("spawn_task", script='echo "$FULL ${EMPTY-unset} ${PALMS_PASS_FULL-unset}"')
    assert "here unset unset" in event["output"]


def test_a_failure_is_flagged_and_has_its_record(palms):
    result = Server(palms).call("spawn_task", script="echo 'error: boom'; exit 3")
    event = body_of(result)
    assert (event["status"], event["exit_code"], result["isError"]) == ("FAILURE", 3, True)
    assert "error: boom" in event["output"]


def test_a_stop_is_no_error_for_anyone_and_names_the_client(palms):
    server, gate = Server(palms, name="some-agent"), palms.gate()
    spawn = server.begin("spawn_task", script=gate.script, task_id="watcher")
    command = gate.reached()
    stopped = server.call("stop_task", id="watcher", reason="no longer needed")
    for result in (stopped, server.result_of(spawn)):
        event = body_of(result)
        assert (event["status"], result["isError"]) == ("TERMINATED", False)
        assert event["stop"]["reason"] == "no longer needed"
        assert "some-agent" in event["stop"]["by"]
    assert not alive(command)


def test_an_expected_stop_signals_nothing(palms):
    server, gate = Server(palms), palms.gate()
    run = server.body("spawn_task", script=f"exec {gate.script}", wait_ms=0)["run_id"]
    command = gate.reached()
    assert server.body("stop_task", id=run, expect=True)["state"] == "RUNNING"
    command.send_signal(signal.SIGTERM)
    assert server.body("wait_task", ids=[run])["runs"][0]["status"] == "TERMINATED"


def test_a_watcher_returns_at_once(palms):
    record = Server(palms).body(
        "spawn_task", script=palms.gate().script, exit_criteria={"until_stopped": True})
    assert record["state"] == "RUNNING"


def test_wait_for_any(palms):
    server, slow, quick = Server(palms), palms.gate(), palms.gate()
    ids = [server.body("spawn_task", script=g.script, wait_ms=0)["run_id"] for g in (slow, quick)]
    wait = server.begin("wait_task", ids=ids, any=True)
    quick.open()
    states = {run["run_id"]: run["state"] for run in body_of(server.result_of(wait))["runs"]}
    assert states == {ids[0]: "RUNNING", ids[1]: "DONE"}


@pytest.mark.parametrize("tool, arguments, words", [
    ("spawn_task", {}, "command"),
    ("spawn_task", {"script": "touch ran", "wait": 5}, '"wait_ms"'),
    ("spawn_task", {"script": "touch ran", "timeout": 5}, "max_duration_ms"),
    ("spawn_task", {"script": "touch ran", "wait_ms": -1}, "wait_ms must not be negative"),
    ("spawn_task", {"script": "touch ran", "colour": 1}, "no known field"),
    ("spawn_task", {"script": "touch ran", "retries": 1}, "retry.max"),
    ("wait_task", {"ids": ["x"], "timeout": 5}, '"wait_ms"'),
    ("wait_task", {"ids": ["x"], "colour": 5}, "the arguments are ids, any"),
    ("wait_task", {"ids": []}, "ids is required"),
    ("wait_task", {"ids": ["nothing"]}, "nothing"),
    ("stop_task", {"run_id": "x", "id": "y"}, 'unknown argument "run_id"'),
    ("list_tasks", {"all": "perhaps"}, "all must be true or false"),
])
def test_bad_arguments_are_refused_with_the_fix(palms, tool, arguments, words):
    result = Server(palms).call(tool, **arguments)
    assert result["isError"] and words in body_of(result)["error"]["message"]
    assert palms.list() == []


def test_an_id_and_a_limit_may_have_the_names_that_models_use(palms):
    server = Server(palms)
    run = server.body("spawn_task", script="sleep 60", max_duration_ms=50, description="Nap")
    assert run["status"] == "TIMEOUT"
    server.body("spawn_task", script="echo up; sleep 60", task_id="w", ready={"pattern": "up"})
    assert "up" in str(server.body("read_log", run_id="w"))
    assert server.body("stop_task", task_id="w")["status"] == "TERMINATED"
    assert server.body("wait_task", id="w")["runs"][0]["status"] == "TERMINATED"


def filled(schema):
    if "properties" in schema:
        return {name: filled(inner) for name, inner in schema["properties"].items()}
    blanks = {"string": "", "integer": 0, "array": [], "object": {}, "boolean": False}
    return schema["enum"][0] if "enum" in schema else blanks[schema["type"]]


def test_a_call_that_fills_every_optional_field_keeps_its_wait_and_its_output(palms):
    server = Server(palms)
    blank = {tool["name"]: filled(tool["inputSchema"])
             for tool in server.result("tools/list")["tools"]}
    script = "sleep .1; echo hello"
    run = server.body("spawn_task", **{**blank["spawn_task"], "script": script})
    assert (run["status"], run["output"]) == ("SUCCESS", "1: hello")
    assert "hello" in str(server.body("read_log", **{**blank["read_log"], "id": run["run_id"]}))
    assert len(server.body("list_tasks", **blank["list_tasks"])["runs"]) == 1
    later = server.body("spawn_task", script=script, wait_ms=0, cwd="")
    assert later["state"] == "RUNNING"
    body = server.body("wait_task", **{**blank["wait_task"], "ids": [later["run_id"]]})
    assert body["runs"][0]["status"] == "SUCCESS"
    (palms.workspace / "palms.toml").write_text('[tasks.a]\nscript = "true"')
    assert not server.call("spawn_task", **{**blank["spawn_task"], "task": "a"})["isError"]


def test_slips_and_fields_that_clients_add_are_accepted(palms):
    server = Server(palms)
    run = server.body("spawn_task", command="true", wait_ms="0", wait_for_previous=True)["run_id"]
    body = server.body("wait_task", ids=run, any="false", wait_ms=None, wait_for_previous=False)
    assert body["runs"][0]["status"] == "SUCCESS"


def test_an_unread_end_rides_along_once(palms):
    server, gate = Server(palms), palms.gate()
    run = server.body("spawn_task", script=gate.script, wait_ms=0)["run_id"]
    gate.open()
    palms.ended(run)
    assert told_ends(server.body("spawn_task", command=["true"])) == [run]
    assert told_ends(server.body("list_tasks")) == []


def test_a_call_sees_what_the_one_before_it_told(palms):
    server = Server(palms)
    for _ in range(30):
        event = server.body("spawn_task", command=["true"])
        again = server.body("wait_task", ids=[event["run_id"]])
        assert "notices" not in event and "notices" not in again
        assert again["runs"][0]["already_seen"]


def test_each_conversation_of_a_client_is_its_own_caller(palms):
    server, gate = Server(palms, env={"PALMS_CALLER": None}), palms.gate()
    first, second = {"threadId": "first"}, {"threadId": "second"}
    run = server.body("spawn_task", meta=first, script=gate.script, wait_ms=0)["run_id"]
    gate.open()
    palms.ended(run)
    assert told_ends(server.body("list_tasks", meta=second)) == []
    assert told_ends(server.body("list_tasks", meta=first)) == [run]


@pytest.mark.parametrize("thread", ["a\0b", "a\nb", "a" * 300000], ids=["NUL", "lines", "long"])
def test_an_id_that_can_name_no_caller_is_passed_over(palms, thread):
    server = Server(palms, env={"PALMS_CALLER": None, "CODEX_THREAD_ID": "fallback"})
    event = server.body("spawn_task", meta={"threadId": thread}, script="true")
    assert (event["status"], palms.show(event["run_id"])["caller"]) == ("SUCCESS", "fallback")


def ended_unread(palms, count):
    gate = palms.gate()
    runs = [palms.start(f"{gate.script}; {NOISY_FAILURE}") for _ in range(count)]
    gate.open()
    palms.wait(*runs, caller="bystander")
    return runs


def test_many_notices_come_in_small_replies_and_each_once(palms):
    runs, server, told = ended_unread(palms, 40), Server(palms), []
    for _ in runs:
        result = server.call("list_tasks")
        assert size_of(result) <= REPLY_LIMIT
        told += told_ends(body_of(result))
        if "more_notices" not in body_of(result):
            break
    assert sorted(told) == sorted(runs)


def test_unread_ends_come_as_one_batch_beside_a_long_list(palms):
    server = Server(palms)
    for _ in range(15):
        server.call("spawn_task", command=["true"])
    runs = ended_unread(palms, 7)
    result = server.call("list_tasks")
    assert size_of(result) <= REPLY_LIMIT and body_of(result)["runs"]
    assert sorted(told_ends(body_of(result))) == sorted(runs)


def test_records_that_did_not_fit_are_not_counted_as_told(palms):
    runs = ended_unread(palms, 40)
    server = Server(palms)
    result = server.call("wait_task", ids=runs)
    body = body_of(result)
    assert size_of(result) <= REPLY_LIMIT and body["more"] and "wait_task" in body["next"]
    assert server.close() == 0
    told = [run["run_id"] for run in body["runs"]] + told_ends(body)
    assert sorted(told + [notice["run"]["run_id"] for notice in palms.events()]) == sorted(runs)


def test_a_long_list_says_how_to_get_the_rest(palms):
    server = Server(palms)
    for _ in range(30):
        last = server.body("spawn_task", script="true # " + "x" * 500)["run_id"]
    result = server.call("list_tasks")
    body = body_of(result)
    assert size_of(result) <= REPLY_LIMIT and "limit" in body["next"]
    assert body["runs"][0]["run_id"] == last
    assert len(server.body("list_tasks", limit=100)["runs"]) == 30


@pytest.mark.stress
def test_256_calls_wait_at_once_and_commands_keep_the_callers_limits(palms):
    server, gate = Server(palms, preexec_fn=limit_open_files(256, 4096)), palms.gate()
    run = server.body("spawn_task", script=gate.script, wait_ms=0)["run_id"]
    waits = [server.begin("wait_task", ids=[run]) for _ in range(256)]
    assert server.body("spawn_task", script="test $(ulimit -Sn) = 256")["status"] == "SUCCESS"
    assert not any(server.responses(id) for id in waits)
    gate.open()
    assert {body_of(server.result_of(id))["runs"][0]["status"] for id in waits} == {"SUCCESS"}


def test_a_call_too_many_is_refused_and_the_others_go_on(palms):
    server, gate = Server(palms, preexec_fn=limit_open_files(200, 200)), palms.gate()
    run = palms.start(gate.script)
    waits = [server.begin("wait_task", ids=[run]) for _ in range(20)]
    assert server.error("tools/call", name="list_tasks")["code"] == -32603
    gate.open()
    assert {body_of(server.result_of(id))["runs"][0]["status"] for id in waits} == {"SUCCESS"}


@pytest.mark.stress
def test_concurrent_runs_each_get_their_own_event(palms):
    server = Server(palms)
    calls = {code: server.begin("spawn_task", script=f"exit {code}") for code in range(100)}
    for code, id in calls.items():
        assert body_of(server.result_of(id))["exit_code"] == code


def test_a_cancel_ends_the_wait_and_neither_the_run_nor_its_notice(palms):
    server, gate = Server(palms), palms.gate()
    spawn = server.begin("spawn_task", script=gate.script, task_id="build")
    command = gate.reached()
    threads = server.process.process.num_threads()
    server.notify("notifications/cancelled", requestId=spawn)
    eventually(lambda: server.process.process.num_threads() < threads)
    assert alive(command)
    gate.open()
    run = palms.ended("build")["run_id"]
    assert told_ends(server.body("list_tasks")) == [run]
    assert server.close() == 0 and not server.responses(spawn)


def test_a_cancel_after_the_response_changes_nothing(palms):
    server = Server(palms, name="opencode")
    spawn = server.begin("spawn_task", command=["true"])
    server.response(spawn)
    server.notify("notifications/cancelled", requestId=spawn)
    assert told_ends(server.body("list_tasks")) == []


def test_a_reply_that_cannot_be_written_tells_nothing(palms):
    gate = palms.gate()
    call = palms.background("mcp", stdin=subprocess.PIPE)
    call.popen.stdin.write(json.dumps({
        "jsonrpc": "2.0", "id": 1, "method": "tools/call",
        "params": {"name": "spawn_task", "arguments": {"script": gate.script, "task_id": "build"}},
    }).encode() + b"\n")
    call.popen.stdin.flush()
    gate.reached()
    call.popen.stdout.close()
    gate.open()
    run = palms.ended("build")["run_id"]
    call.popen.stdin.close()
    assert call.popen.wait(DEADLINE_SECONDS) == 0
    assert [notice["run"]["run_id"] for notice in palms.events()] == [run]


@pytest.mark.parametrize("wait", [{}, {"wait_ms": 3600000}])
def test_a_call_returns_the_live_record_before_the_clients_limit(palms, wait):
    server, gate = Server(palms, env={"PALMS_CALL_LIMIT_MS": 300}), palms.gate()
    record = server.body("spawn_task", script=gate.script, **wait)
    assert record["state"] == "RUNNING" and "wait_task" in record["next"]
    assert server.body("wait_task", ids=[record["run_id"]], **wait)["runs"][0]["state"] == "RUNNING"


@pytest.mark.parametrize("token", [0, "a-token"])
def test_output_is_streamed_as_progress(palms, token):
    server, gate = Server(palms), palms.gate()
    spawn = server.begin(
        "spawn_task", meta={"progressToken": token}, script=f"echo first-line; {gate.script}",
        output_policy={"stream_to_agent": True})
    server.until(lambda: any("first-line" in report["message"] for report in server.progress()))
    gate.open()
    response = server.response(spawn)
    assert server.close() == 0 and server.messages[-1] == response
    counts = [report["progress"] for report in server.progress()]
    assert counts == sorted(set(counts))
    assert {report["progressToken"] for report in server.progress()} == {token}


def test_output_from_before_the_wait_is_streamed_too(palms):
    server, gate = Server(palms), palms.gate()
    run = server.body("spawn_task", script=f"echo first-line; {gate.script}", wait_ms=0,
                      output_policy={"stream_to_agent": True})["run_id"]
    eventually(lambda: palms.show(run)["log"]["lines"] == 1)
    server.begin("wait_task", meta={"progressToken": 1}, ids=[run])
    server.until(lambda: any("first-line" in report["message"] for report in server.progress()))


def test_progress_has_no_output_unless_asked_and_needs_a_token(palms):
    server, gate = Server(palms), palms.gate()
    script = f"echo first-line; {gate.script}"
    server.begin("spawn_task", script=script, output_policy={"stream_to_agent": True})
    server.begin("spawn_task", meta={"progressToken": 5}, script=script)
    (report,) = server.until(server.progress)
    assert report["progressToken"] == 5 and "first-line" not in report["message"]


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGTERM])
def test_the_servers_end_stops_only_runs_that_are_bound_to_it(palms, ending):
    server, free, bound = Server(palms), palms.gate(), palms.gate()
    server.begin("spawn_task", script=free.script, task_id="free")
    server.begin("spawn_task", script=bound.script, task_id="bound", lifetime="caller")
    free_command, bound_command = free.reached(), bound.reached()
    if ending:
        server.process.signal(ending)
    assert (server.exit_code() if ending else server.close()) == 0
    gone(bound_command)
    assert palms.ended("bound")["status"] == "TERMINATED" and alive(free_command)
    free.open()
    assert palms.ended("free")["status"] == "SUCCESS"


def test_requests_that_were_piped_in_are_answered(palms):
    scripts = ["true", "exit 4", palms.gate().script]
    requests = [{"jsonrpc": "2.0", "id": id, "method": "tools/call",
                 "params": {"name": "spawn_task", "arguments": {"script": script}}}
                for id, script in enumerate(scripts)]
    # As an editor on Windows saves it, and with no end to the last line.
    reply = palms("mcp", input="\ufeff" + "\r\n".join(map(json.dumps, requests)))
    statuses = {r["id"]: body_of(r["result"])["status"] for r in reply.records}
    assert (reply.code, statuses) == (0, {0: "SUCCESS", 1: "FAILURE", 2: "RUNNING"})
