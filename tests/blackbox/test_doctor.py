"""`palms doctor` finds each broken link, and leaves no trace."""

import shlex
import sqlite3
from contextlib import closing

import pytest

from setup_support import CLIENTS, PREFIX, Home

SETTINGS = ".claude/settings.json"


@pytest.fixture
def home(palms):
    return Home(palms)


def faults(home, status="broken", **options):
    """The findings with that status, by client and check."""
    reply = home.call("doctor", "--json", **options)
    assert reply.code == any(record["status"] == "broken" for record in reply.records), reply
    found = [record for record in reply.records if record["status"] == status]
    assert all(record["fix"] for record in found)
    return {(record.get("client"), record["check"]): record["detail"] for record in found}


def stand_in(home, role, script):
    """Puts a program where the configs expect PALMS, which differs from it in that role alone."""
    home.program.unlink()
    real = shlex.quote(home.palms.program)
    home.program.write_text(
        '#!/bin/sh\ncase $0 in *--shell) set -- --shell "$@"; esac\n'
        f'if [ "$1" = {role} ]; then {script}; exit; fi\nexec {real} "$@"\n')
    home.program.chmod(0o755)


@pytest.mark.linux
def test_a_sound_set_up_passes_every_check_and_nothing_is_left(home, palms):
    for client in CLIENTS:
        home.setup(client)
    before = home.snapshot()
    reply = home.call("doctor", "--json")
    assert reply.code == 0 and {record["status"] for record in reply.records} == {"ok"}, reply
    checked = {(record.get("client"), record["check"]) for record in reply.records}
    assert {(None, "run"), ("claude", "prefix"), ("opencode", "hook"), ("vscode", "mcp")} <= checked
    assert {("codex", "prefix"), ("codex", "sandbox"), ("opencode", "prefix")} <= checked
    assert home.snapshot() == before
    assert palms.list("--all") == [] and palms.events() == []
    assert not list(palms.state.glob("*doctor*"))


@pytest.mark.linux
@pytest.mark.parametrize("client, name", [
    ("codex", "codex/bash_env"), ("codex", "codex/.zshenv"), ("codex", "palms"),
    ("opencode", "bash"),
])
def test_a_missing_part_of_the_prefix_is_found_and_mended(home, client, name):
    home.setup(client)
    (home.path / ".local/share/palms/prefix" / name).unlink()
    assert set(faults(home, env={"SHELL": "/bin/bash"})) == {(client, "prefix")}
    home.setup(client)
    assert faults(home) == {}


@pytest.mark.linux
def test_claude_codes_sandbox_is_a_warning_wherever_it_is_turned_on(home, palms):
    home.setup("claude")
    home.edit(SETTINGS, lambda settings: settings.update(sandbox={"enabled": True}))
    assert "not listed" in faults(home, "warning")["claude", "sandbox"]
    local = palms.workspace / ".claude/settings.local.json"
    local.parent.mkdir()
    local.write_text('{"sandbox": {"enabled": false}}')
    assert faults(home, "warning") == {}
    local.write_text('{"sandbox": {"enabled": true}}')
    assert str(local) in faults(home, "warning")["claude", "sandbox"]


def test_a_client_that_is_absent_or_not_set_up_is_no_fault(home):
    (home.path / ".codex").mkdir()
    assert faults(home, "warning") == {("codex", "config"): "not set up"}
    reply = home.call("doctor")
    assert reply.code == 0 and "palms setup codex" in reply.out and "Nothing is broken" in reply.out


def test_a_missing_program_is_found_and_set_up_mends_it(home):
    old = home.install("old/palms")
    home.setup("claude", program=old)
    old.unlink()
    assert str(old) in faults(home)["claude", "program"]
    home.setup("claude")
    assert faults(home) == {}


@pytest.mark.linux
@pytest.mark.parametrize("role, script, check", [
    ("--version", "echo palms 0.0.1", "program"),
    ("mcp", "echo hello", "mcp"),
    ("hook", ":", "hook"),
    ("--shell", 'bash -c "$2"; :', "prefix"),
    ("--shell", 'bash -c "$2"', "prefix"),
])
def test_a_link_that_does_not_work_is_found(home, palms, role, script, check):
    home.setup("claude")
    stand_in(home, role, script)
    assert set(faults(home, program=palms.program)) == {("claude", check)}


@pytest.mark.linux
@pytest.mark.parametrize("name, change, key", [
    (".claude.json", lambda c: c["mcpServers"]["palms"].pop("timeout"), "palms.timeout"),
    (".claude.json", lambda c: c["mcpServers"]["palms"].update(timeout=5000), "palms.timeout"),
    (".claude.json", lambda c: c.clear(), "mcpServers.palms"),
    (SETTINGS, lambda s: s["hooks"].pop("Stop"), "hooks.Stop"),
    (SETTINGS, lambda s: s.pop("env"), PREFIX),
])
def test_a_missing_entry_is_named(home, name, change, key):
    home.setup("claude")
    home.edit(name, change)
    assert key in faults(home)["claude", "config"]


@pytest.mark.linux
def test_a_prefix_that_would_stop_mcp_servers_is_found_and_mended(home):
    home.setup("claude")
    home.edit(SETTINGS, lambda s: s["env"].update({PREFIX: f"{home.program} --shell"}))
    assert "every MCP server" in faults(home)["claude", "prefix"]
    home.setup("claude")
    assert faults(home) == {}


@pytest.mark.linux
def test_the_users_own_choices_are_warnings(home):
    home.write(SETTINGS, {"env": {PREFIX: "/opt/audit"}, "disableAllHooks": True})
    home.setup("claude")
    assert set(faults(home, "warning")) == {("claude", "prefix"), ("claude", "hook")}
    assert faults(home) == {}


def test_the_switches_of_codex_and_gemini_are_warnings(home):
    home.write(".codex/config.toml", "[features]\nhooks = false\n")
    home.setup("codex")
    home.setup("gemini")
    home.edit(".gemini/settings.json", lambda s: s.update(
        mcp={"excluded": ["palms"]},
        hooksConfig={"disabled": [s["hooks"]["SessionStart"][0]["hooks"][0]["command"]]}))
    assert set(faults(home, "warning")) == {
        ("codex", "hook"), ("gemini", "hook"), ("gemini", "mcp")}


def test_configs_that_do_not_parse_are_named(home, palms):
    home.write(".gemini/settings.json", "{\n  oops")
    palms.state.mkdir()
    (palms.state / "config.toml").write_text("= 1\n")
    found = faults(home)
    assert "line 2, column 3" in found["gemini", "config"]
    assert "config.toml" in found[None, "config"]


def test_a_state_folder_that_cannot_be_used_is_found(home, palms):
    palms.state.write_text("a file")
    assert (None, "state") in faults(home)


def test_a_damaged_database_is_reported(home, palms):
    palms.run("true")
    for path in palms.state.glob("palms.db*"):
        path.write_bytes(b"no database" * 1000)
    assert "damaged" in faults(home, "warning")[None, "database"]


def test_a_newer_database_calls_for_an_upgrade(home, palms):
    palms.run("true")
    with closing(sqlite3.connect(palms.state / "palms.db")) as database:
        database.execute("PRAGMA user_version=999")
    broken = [r for r in home.call("doctor", "--json").records if r["status"] == "broken"]
    assert broken and all("upgrade PALMS" in finding["fix"] for finding in broken)
