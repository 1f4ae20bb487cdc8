"""A caller that has lost its context finds its way back; and a join never passes for a new run."""

import json
import subprocess

import pytest

from hook_client import Agent
from mcp_client import Server
from support import alive, assert_event, eventually


def names(records):
    return [record["task_id"] for record in records]


def test_one_call_shows_what_is_live_and_what_failed(palms):
    (palms.workspace / ".git").mkdir()
    (palms.workspace / "api").mkdir()
    palms.run("exit 1", "--task-id", "lint")
    palms.run("sleep 60", "--task-id", "slow", "--max-duration", "10ms")
    palms.run("true", "--task-id", "build")
    port = palms.begin("start", "sleep 60", "--task-id", "web", "--port", "auto", "--cwd", "api",
                       "--timeout", "0").finish().record["port"]
    assert names(palms.list("--failed", caller="new")) == ["slow", "lint"]
    row = palms("list", "--live", "--failed", caller="new").out.split("\n")[1].split()
    assert {"web", str(port), "api"} <= set(row)
    server = Server(palms)
    assert names(server.body("list_tasks", live=True)["runs"]) == ["web"]
    assert names(server.body("list_tasks", live=True, failed=True)["runs"]) == [
        "web", "slow", "lint"]


def test_several_runs_are_stopped_together_or_not_at_all(palms):
    runs = [palms.hold("--task-id", name) for name in "abcd"]
    assert palms.stop("a", "typo").error["code"] == "not_found" and alive(runs[0].command)
    assert names(palms.stop("a", "b", runs[0].id).records) == ["a", "b"]
    assert names(Server(palms).body("stop_task", ids=["c", "d"])["runs"]) == ["c", "d"]
    assert not any(alive(run.command) for run in runs)


def test_a_search_shows_the_lines_around_each_match(palms):
    run = palms.run("seq 30").record["run_id"]

    def found(*flags):
        return [line["line"] for line in palms.json("log", run, "--grep", *flags).records]

    assert found("^(1|10|12)$", "-C", 1) == [1, 2, 9, 10, 11, 12, 13]
    assert found("0$", "--context", 2, "--tail", 1) == [28, 29, 30]
    assert Server(palms).body("read_log", id=run, grep="^20$", context=1)["output"] == (
        "19: 19\n20: 20\n21: 21")


def test_an_unread_failure_is_mentioned_on_stderr_until_it_is_read(palms):
    run = palms.hold("--task-id", "tests", then=("exit", 1))
    assert palms.run("true").err == ""
    run.gate.open()
    palms.ended(run.id)
    (line,) = palms.run("true").err.splitlines()
    assert "tests (FAILURE)" in line and "palms events" in line
    assert len(palms.events()) == 1 and palms.run("true").err == ""


def test_a_run_with_another_folder_is_found_by_its_name_unless_that_is_ambiguous(palms):
    folders = [palms.new_path("tree") for _ in range(2)]
    for folder in folders:
        folder.mkdir()
    first = palms.hold("--task-id", "web", "--cwd", folders[0])
    assert palms.show("web", caller="new")["run_id"] == first.id
    second = palms.hold("--task-id", "web", "--cwd", folders[1])
    assert "several" in palms.stop("web").error["message"]
    palms.stop(second.id)
    assert_event(palms.stop("web").record, "TERMINATED", run_id=first.id)


def test_the_tool_list_is_small_and_describes_every_field(palms):
    def undescribed(schema):
        for name, field in schema.get("properties", {}).items():
            yield from [] if field.get("description") else [name]
            yield from undescribed(field)

    tools = Server(palms).result("tools/list")
    assert [name for tool in tools["tools"] for name in undescribed(tool["inputSchema"])] == []
    assert len(json.dumps(tools, separators=(",", ":"))) < 10000


@pytest.mark.parametrize("editor", ["agent", "person"])
def test_a_job_that_began_before_an_edit_is_not_joined(palms, editor):
    agent, source = Agent(palms), palms.workspace / "a.py"
    source.write_text("old\n" * 200)
    subprocess.run("git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm t",
                   shell=True, cwd=palms.workspace, check=True, env=palms.environment())
    run = palms.hold("--task-id", "tests", caller=agent.conversation)

    def again(*flags):
        return palms.begin("start", run.argv, "--task-id", "tests", *flags,
                           caller=agent.conversation).finish()

    assert "joined" in again().record["summary"]
    edit = agent.tool("Edit", {"file_path": str(source)})
    if editor == "agent":
        agent.hook("before", **edit)
    source.write_text("new\n" * 200)
    if editor == "agent":
        agent.hook("after", **edit)
    eventually(lambda: again().code == 125)
    assert "a.py" in again().error["message"] and alive(run.command)
    assert again("--replace").record["run_id"] != run.id


def test_list_has_a_live_run_that_was_started_here_in_another_folder(palms):
    run = palms.hold("--cwd", palms.scratch)
    assert [record["run_id"] for record in palms.list()] == [run.id]
    assert palms.list(cwd=palms.home) == []
