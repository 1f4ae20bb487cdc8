"""palms.toml and Procfiles: up, down and tasks."""

import shlex
import shutil
import subprocess
import sys

import pytest

from hook_client import Agent
from mcp_client import Server
from support import assert_event, child, eventually
from test_servers import free_port
from test_vite import VITE

PYTHON = shlex.quote(sys.executable)
SERVE = f"exec {PYTHON} -m http.server $PORT --bind 127.0.0.1"
PROJECT = f"""
[tasks.test]
description = "End-to-end tests"
script = "echo web=$PALMS_PORT_WEB; pwd"
cwd = "sub"
after = ["web"]

[tasks.web]
script = "echo db=$PALMS_PORT_MY_DB; {SERVE}"
port = "auto"
ready.url = "http://127.0.0.1:$PORT/"
after = ["my-db", "migrate"]

[tasks.migrate]
script = "echo x >>migrated"
after = ["my-db"]

[tasks.my-db]
script = "{SERVE}"
port = "auto"
"""


@pytest.fixture
def project(palms):
    (palms.workspace / ".git").mkdir()
    (palms.workspace / "sub").mkdir()
    path = palms.workspace / "palms.toml"
    path.write_text(PROJECT)
    return path


def by_name(reply):
    return {record["task_id"]: record for record in reply.records}


def statuses(records):
    return {name: record.get("status") for name, record in records.items()}


def test_up_starts_the_servers_and_what_they_need(palms, project):
    assert statuses(by_name(palms.json("tasks"))) == dict.fromkeys(
        ["my-db", "migrate", "web", "test"])
    assert palms.list() == []
    reply = palms.json("up", cwd=palms.workspace / "sub")
    first = by_name(reply)
    assert reply.code == 0
    assert statuses(first) == {"my-db": "READY", "migrate": "SUCCESS", "web": "READY"}
    assert f"db={first['my-db']['port']}" in first["web"]["output"]
    assert first["web"]["ports"] == [first["web"]["port"]]

    second = by_name(palms.json("up", "test"))
    assert second["web"]["run_id"] == first["web"]["run_id"] and second["web"]["attached"]
    assert_event(second["test"], "SUCCESS",
                 output=f"1: web={first['web']['port']}\n2: {palms.workspace}/sub")
    assert (palms.workspace / "migrated").read_text() == "x\n"
    tasks = by_name(palms.json("tasks"))
    assert tasks["test"]["description"] == "End-to-end tests"
    assert (tasks["web"]["status"], tasks["web"]["port"]) == ("READY", first["web"]["port"])


def test_a_changed_task_is_replaced_and_keeps_its_port(palms, project):
    first = by_name(palms.json("up"))
    project.write_text(PROJECT.replace("echo db=", "echo database="))
    second = by_name(palms.json("up"))
    assert_event(palms.show(first["web"]["run_id"]), "SUPERSEDED")
    assert (second["web"]["status"], second["web"]["port"]) == ("READY", first["web"]["port"])
    assert second["my-db"]["run_id"] == first["my-db"]["run_id"]


def test_a_job_runs_again_on_a_server_that_was_replaced(palms, project):
    palms.json("up")
    project.write_text(PROJECT + 'env.A = "1"\n')
    assert palms("up").code == 0
    assert (palms.workspace / "migrated").read_text() == "x\nx\n"


def test_a_server_is_replaced_only_when_the_port_that_it_was_told_has_changed(palms, project):
    direct = PROJECT.replace(', "migrate"]', "]")
    project.write_text(direct)
    first = by_name(palms.json("up"))
    project.write_text(direct + 'env.A = "1"\n')
    assert by_name(palms.json("up"))["web"]["run_id"] == first["web"]["run_id"]
    port = free_port()
    project.write_text(direct.removesuffix('"auto"\n') + f"{port}\n")
    assert f"db={port}" in by_name(palms.json("up"))["web"]["output"]


def test_callers_who_replace_a_task_together_share_the_new_run(palms, project):
    palms.json("up", "my-db")
    project.write_text(PROJECT + 'env.A = "1"\n')
    calls = [palms.background("up", "my-db") for _ in range(4)]
    assert [call.finish().code for call in calls] == [0] * 4
    assert sorted(run["status"] for run in palms.list()) == ["READY", "SUPERSEDED"]


def test_a_restart_that_would_be_skipped_leaves_the_live_run_alone(palms, project):
    web = by_name(palms.json("up"))["web"]
    palms("down", "my-db")
    assert "my-db, which has ended" in palms.json("restart", "web").error["message"]
    assert palms.show(web["run_id"])["status"] == "READY"


def test_down_stops_dependents_first_and_nothing_else(palms, project):
    palms.json("up")
    other = palms.start(child("hang"), "--task-id", "other")
    reply = palms.json("down")
    assert reply.code == 0
    assert [(run["task_id"], run["status"]) for run in reply.records] == [
        ("web", "TERMINATED"), ("my-db", "TERMINATED")]
    assert [run["run_id"] for run in palms.list("--live")] == [other]
    assert palms.json("down").records == []


def test_a_failed_up_says_which_task_and_why_and_what_still_runs(palms, project):
    project.write_text(PROJECT.replace("echo x >>migrated", "echo 'error: no table'; exit 3"))
    reply = palms("up")
    assert reply.code == 3 and "error: no table" in reply.out
    assert reply.out.endswith(
        "Not up: migrate (FAILURE), web (SKIPPED). Still live: my-db (READY).\n")


def test_a_task_may_follow_a_watcher_that_has_no_ready_field(palms, project):
    project.write_text('[tasks.w]\nscript = "sleep 60"\nexit_criteria.until_stopped = true\n'
                       '[tasks.job]\nscript = "true"\nafter = ["w"]\n')
    reply = palms.json("up", "job")
    assert (reply.code, statuses(by_name(reply))) == (0, {"w": "RUNNING", "job": "SUCCESS"})


@pytest.mark.parametrize("text, line, words", [
    ('[tasks.b]\nscript = "true"\nafter = ["c"]\n[tasks.c]\nscript = "true"\nafter = ["b"]',
     9, "cycle: b → c → b"),
    ('[tasks.b]\nscript = "true"\nafter = ["dbb"]', 6, 'no task "dbb"'),
    ('[tasks.b]\nscript = "true"\n\nreddy.port = 1', 7, 'unknown field "reddy"'),
    ('[tasks.b]\nscript = "true"\nport = "any"', 6, "port must be"),
    ('[tasks.b]\nscript = "true"\nready.url = "http://example.com"', 6, "this machine"),
    ('[tasks.b]\nscript = "true"\ntask_id = "c"', 6, "task_id does not belong"),
    ('[tasks.b]\ndescription = "nothing"', 4, "script is required"),
    ('[task.b]\nscript = "true"', 4, "[tasks.NAME]"),
    ('[tasks."b c"]\nscript = "true"', 4, "no name"),
    ('[tasks.b]\nscript = "true', 5, ""),
])
def test_a_wrong_file_is_refused_with_its_line_before_anything_starts(palms, project, text, line,
                                                                      words):
    project.write_text(f'[tasks.a]\nscript = "touch ran"\n\n{text}\n')
    message = palms.json("up", "a").error["message"]
    assert f"palms.toml: line {line}," in message and words in message
    assert palms.list() == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_is_read_alike(palms, project, encoding):
    text = '[tasks.a]\nscript = """\necho one\necho two\n"""\n'
    project.write_text(text, encoding, newline="\r\n")
    assert_event(palms.json("up", "a").record, "SUCCESS", output="1: one\n2: two")


def test_an_unknown_task_and_a_missing_file_are_named(palms, project):
    assert "the tasks are" in palms.json("up", "wob").error["message"]
    project.unlink()
    assert "no palms.toml" in palms.json("down").error["message"]


def test_a_procfile_serves_when_there_is_no_task_file(palms):
    (palms.workspace / "Procfile").write_text(
        f"\ufeff# Heroku\r\nweb: {SERVE}\r\nworker: sleep 60\r\n\r\nrelease: touch ran\r\n")
    reply = palms.json("up")
    assert (reply.code, statuses(by_name(reply))) == (0, {"web": "READY", "worker": "RUNNING"})
    assert len(palms.json("down").records) == 2 and not (palms.workspace / "ran").exists()


def test_the_same_over_mcp(palms, project):
    server = Server(palms)
    assert len(server.body("list_tasks")["tasks"]) == 4
    runs = server.body("spawn_task", task="test")["runs"]
    assert [run["status"] for run in runs] == ["READY", "SUCCESS", "READY", "SUCCESS"]
    again = server.body("spawn_task", rerun="web")
    assert (again["status"], again["port"]) == ("READY", runs[2]["port"])
    assert_event(server.body("stop_task", task="web")["runs"][0], "TERMINATED")
    assert server.call("spawn_task", task="test", script="true")["isError"]


def test_an_agents_first_hook_names_the_tasks_and_runs_none(palms, project):
    text = Agent(palms).context("start")
    assert "test" in text and "my-db" in text and palms.list() == []


REAL_PROJECT = f"""
[tasks.db]
script = "exec redis-server --port $PORT --bind 127.0.0.1 --save ''"
port = "auto"

[tasks.web]
script = "echo $$ >web.pid; exec {VITE} --host 127.0.0.1 --port $PORT --strictPort"
port = "auto"
ready.url = "http://127.0.0.1:$PORT/"
after = ["db"]
retry = {{ max = 3, backoff_ms = 50 }}

[tasks.test]
script = "{PYTHON} -m pytest -q -p no:cacheprovider 2>&1 | tail -20"
after = ["web", "db"]
"""
REAL_TEST = """
import os, subprocess, urllib.request

def test_reaches_its_own_services():
    page = urllib.request.urlopen(f"http://127.0.0.1:{os.environ['PALMS_PORT_WEB']}/").read()
    assert os.getcwd().encode() in page
    assert os.getcwd().encode() in subprocess.check_output(
        ["redis-cli", "-p", os.environ["PALMS_PORT_DB"], "config", "get", "dir"])
"""


@pytest.mark.skipif(not (shutil.which("redis-server") and VITE.exists()),
                    reason="needs redis-server, and `npm ci` in tests/sdk")
def test_two_worktrees_run_the_same_project_side_by_side(palms):
    one, other = palms.workspace, palms.scratch / "second"
    (one / "palms.toml").write_text(REAL_PROJECT)
    (one / "test_it.py").write_text(REAL_TEST)
    (one / "package.json").write_text("{}")
    subprocess.run("git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm t "
                   f"&& git worktree add -q {other}", shell=True, cwd=one, check=True,
                   env=palms.environment())
    for tree in (one, other):
        (tree / "index.html").write_text(f"<p>{tree}</p>")
    for call in [palms.background("up", "test", cwd=tree) for tree in (one, other)]:
        reply = call.finish()
        assert reply.code == 0 and "1 passed" in reply.out, reply

    before = palms.show("web")
    palms.process_in("web.pid").kill()
    eventually(lambda: "attempts" in (now := palms.show("web")) and now["status"] == "READY")
    assert palms.show("web")["run_id"] == before["run_id"]
    assert palms("up", "test").code == 0

    assert palms("down").code == 0 and palms.list("--live") == []
    assert [run["status"] for run in palms.list("--live", cwd=other)] == ["READY", "READY"]
    assert palms("up", "test", cwd=other).code == 0


def test_a_letter_beyond_ascii_outside_a_string_is_refused_with_its_line(palms):
    (palms.workspace / "palms.toml").write_text('\n[tasks.café]\nscript = "true"\n')
    assert "line 2" in palms.json("tasks").error["message"]
