"""Runs outlive a change of the program, old state is read whole, and newer state is left alone."""

import contextlib
import json
import re
import shutil
import sqlite3
from pathlib import Path

import pytest

from hook_client import Agent
from mcp_client import Server
from stage_support import tree
from support import assert_event, child, gone, told
from support.records import STATES
from support.shell_tool import shell

OLD_STATES = sorted((Path(__file__).parents[1] / "fixtures").glob("state-*"))
MADE_IN = "/tmp/palms-fixture"


# The program is replaced


@pytest.fixture
def upgrade(palms):
    """Installs the program. The result replaces it as a package manager does: by a new file."""
    built, installed = palms.program, palms.scratch / "palms"

    def install():
        Path(shutil.copy(built, palms.scratch / "palms.new")).replace(installed)

    install()
    palms.program = str(installed)
    return install


def test_runs_and_their_waiter_survive_an_upgrade(palms, upgrade):
    first = palms.hold("--queue", "q", then=("print", "after", "exit", 3))
    queued = palms.start(child("exit", 4), "--queue", "q")
    server = palms.hold("--stop-command", "touch stopped")
    waiter = palms.background("wait", "--json", first.id)
    waiter.until_it_waits()
    upgrade()
    first.gate.open()
    assert_event(waiter.finish().record, "FAILURE", exit_code=3, output="1: after")
    assert_event(palms.wait(queued).record, "FAILURE", exit_code=4)
    assert_event(palms.stop(server.id).record, "TERMINATED")
    assert (palms.workspace / "stopped").exists()


def test_a_live_mcp_server_survives_an_upgrade(palms, upgrade):
    server, gate = Server(palms), palms.gate()
    earlier = server.body("spawn_task", command=child(*gate.steps, "exit", 3), wait_ms=0)
    upgrade()
    assert_event(server.body("spawn_task", command=child("exit", 4)), "FAILURE", exit_code=4,
                 warnings=None)
    gate.open()
    (event,) = server.body("wait_task", ids=[earlier["run_id"]])["runs"]
    assert_event(event, "FAILURE", exit_code=3)


# State from a newer version

REFUSED = {
    "run": ["--", "touch", "ran"], "start": ["--", "touch", "ran"], "wait": ["job"],
    "stop": ["job"], "list": [], "show": ["job"], "log": ["job"], "send": ["job", "x"],
    "attach": ["job"], "top": [], "events": [], "resolve": ["job", "merge"], "clean": [],
    "restart": ["job"], "up": ["job"], "down": [], "tasks": [], "history": ["a.py"],
    "daemon": ["start"], "setup": ["cursor", "--yes"],
}


def set_user_version(database, version):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        connection.execute(f"PRAGMA user_version = {version}")


def contents(state):
    """All but what SQLite makes in order to read a database: its shared memory and an empty log."""
    return {name: entry for name, entry in tree(state).items()
            if not name.endswith("-shm") and not (name.endswith("-wal") and entry[1] == b"")}


@pytest.fixture(params=["format", "user_version"])
def newer(palms, request):
    """The program with a state folder from the future, which must be the same afterwards."""
    gate = palms.gate()
    call = palms.begin("run", child(*gate.steps), "--task-id", "job")
    keeper = palms.keeper_of(gate.reached())
    gate.open()
    call.finish()
    gone(keeper)
    if request.param == "format":
        (palms.state / "format").write_text("999\n")
    else:
        set_user_version(palms.state / "palms.db", 999)
    before = contents(palms.state)
    yield palms
    assert contents(palms.state) == before


def test_every_verb_refuses_newer_state(newer):
    verbs = re.findall(r"^  (\w+)  ", newer("--help").out, re.MULTILINE)
    assert set(verbs) == {*REFUSED, "doctor", "hook", "mcp"}
    (newer.workspace / "palms.toml").write_text('[tasks.job]\nscript = "touch ran"')
    for verb, arguments in REFUSED.items():
        error = newer.json(verb, *arguments).error
        assert error["code"] == "newer_format" and "Upgrade PALMS" in error["message"], verb
    assert not (newer.workspace / "ran").exists() and not (newer.home / ".cursor").exists()


def test_a_newer_journal_is_refused_and_kept(palms):
    file, agent, run = palms.workspace / "a.py", Agent(palms), palms.hold()

    def edit(text):
        call = agent.tool("Edit", {"file_path": str(file)})
        assert agent.hook("before", **call) is None
        file.write_text(text)
        assert agent.hook("after", **call) is None

    edit("one")
    set_user_version(palms.state / "journal.db", 999)
    before = (palms.state / "journal.db").read_bytes()
    edit("two")
    assert palms.json("history", "a.py").error["code"] == "newer_format"
    run.gate.open()
    assert_event(palms.wait(run.id).record, "SUCCESS")
    assert contents(palms.state)["journal.db"][1] == before
    assert "journal.db-wal" not in contents(palms.state)


def test_doctor_names_newer_state(newer):
    reply = newer.json("doctor")
    assert reply.code == 1
    assert any(finding["status"] == "broken" and "newer version" in finding["detail"]
               for finding in reply.records)


def test_mcp_tools_refuse_newer_state(newer):
    server = Server(newer)
    for body in (server.body("spawn_task", script="touch ran"), server.body("list_tasks")):
        assert body["error"]["code"] == "newer_format"
    assert server.close() == 0
    assert not (newer.workspace / "ran").exists()


def test_hooks_step_aside_from_newer_state(newer):
    agent = Agent(newer)
    assert [agent.hook(moment) for moment in ("start", "prompt", "stop")] == [None] * 3
    assert agent.shell("echo done; kill -CONT $$").out == "done\n"


@pytest.mark.linux
def test_the_prefix_steps_aside_from_newer_state(newer):
    reply = shell(newer, "echo once; exit 3")
    assert (reply.code, reply.out) == (3, "once\n")


# State from this version and older ones


def relocate(root):
    """Points a copy of a fixture at its new place. Outcomes have checksums, and stay as made."""
    hash_of = pytest.importorskip("xxhash").xxh3_128_hexdigest
    for flag in root.glob("state/guarded/workspace-*"):
        flag.rename(flag.with_name(f"workspace-{hash_of(str(root / 'workspace'))}"))
    for manifest in root.glob("state/runs/*/run.json"):
        manifest.write_text(manifest.read_text().replace(MADE_IN, str(root)))
    for database in root.glob("state/*.db"):
        with contextlib.closing(sqlite3.connect(database)) as connection, connection:
            for table, column in connection.execute(
                    "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c "
                    "WHERE t.type = 'table' AND c.name IN ('path', 'workspace')").fetchall():
                connection.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)",
                                   [MADE_IN, str(root)])


@pytest.fixture(params=OLD_STATES, ids=lambda path: path.name)
def old(palms, request):
    """Puts a copy of the fixture in place, and returns the records that it was made with."""
    for name in ("state", "workspace"):
        shutil.copytree(request.param / name, palms.root / name, dirs_exist_ok=True)
    relocate(palms.root)
    yield json.loads((request.param / "records.json").read_text())
    assert list(palms.state.glob("*.damaged-*")) == []


def id_of(name, records):
    return next(record["run_id"] for record in records if record["task_id"] == name)


def test_old_runs_read_as_they_were_written(palms, old):
    assert [record["run_id"] for record in palms.list()] == [made["run_id"] for made in old]
    assert {made["status"] for made in old} == set(STATES)
    for made in old:
        record = palms.show(made["run_id"], caller="bystander")
        assert {field: record.get(field) for field in made} == made


def test_an_old_notice_is_told_once(palms, old):
    assert told(palms.events()) == [("ended", id_of("untold", old))]
    assert palms.events() == []


def test_an_old_request_does_not_run_again(palms, old):
    record = palms.run(["true"], "--task-id", "success", "--request-id", "once",
                       "--cwd", f"{MADE_IN}/workspace").record
    assert record["run_id"] == id_of("success", old)


def test_an_old_capped_log_keeps_its_line_numbers(palms, old):
    lines = palms.json("log", "capped").records
    assert sum("dropped_bytes" in line for line in lines) == 1
    assert [(line["line"], line["text"]) for line in (lines[0], lines[-1])] == [
        (1, "1"), (5000, "5000")]


def test_an_old_conflict_is_merged(palms, old):
    assert palms.wait("stale").code == 1
    assert palms("resolve", "stale", "merge").code == 0
    assert (palms.workspace / "a.txt").read_text() == "edited\ntwo\nthree\nwritten\n"


def test_an_old_stage_is_applied(palms, old):
    assert (palms.workspace / "b.txt").read_text() == "before\n"
    assert palms("resolve", "staged", "apply").code == 0
    assert (palms.workspace / "b.txt").read_text() == "before\nstaged\n"


def schema_of(database):
    with contextlib.closing(sqlite3.connect(f"{database.as_uri()}?immutable=1", uri=True)) as read:
        return sorted(sql for sql, in read.execute("SELECT sql FROM sqlite_schema WHERE sql > ''"))


def test_the_schema_changes_only_with_the_format(palms):
    palms.hold()
    fixture = OLD_STATES[0].with_name("state-" + (palms.state / "format").read_text().strip())
    assert schema_of(palms.state / "palms.db") == schema_of(fixture / "state" / "palms.db")


def test_an_old_journal_keeps_its_versions_and_gets_the_columns_of_a_new_one(palms, old):
    def columns():
        with contextlib.closing(sqlite3.connect(palms.state / "journal.db")) as journal:
            return journal.execute("SELECT t.name, c.cid, c.name FROM sqlite_schema t, "
                                   "pragma_table_info(t.name) c ORDER BY 1, 2").fetchall()

    versions = palms.json("history", "a.txt").records
    assert [version["origin"] for version in versions] == ["write", "edit", "found"]
    assert palms("resolve", "stale", "keep-edit").code == 0
    edit = palms("history", "a.txt", "--print", versions[1]["version"]).out
    assert edit.startswith("edited") and (palms.workspace / "a.txt").read_text() == edit
    upgraded = columns()
    for part in palms.state.glob("journal.db*"):
        part.unlink()
    palms.hold()
    agent = Agent(palms)
    agent.hook("before", **agent.tool("Edit", {"file_path": str(palms.workspace / "a.py")}))
    assert columns() == upgraded


def test_new_runs_join_old_state(palms, old):
    assert_event(palms.run(child(), "--task-id", "failure", "--after", "success").record, "SUCCESS")
    assert palms.show("failure")["run_id"] != id_of("failure", old)
