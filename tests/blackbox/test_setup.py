"""What `palms setup` writes, when it asks, and what `--remove` gives back."""

import os
import pty

import pytest

from setup_support import CLIENTS, PREFIX, Home, hook_commands

SETTINGS = ".claude/settings.json"


@pytest.fixture
def home(palms):
    return Home(palms)


@pytest.mark.parametrize("client", CLIENTS)
def test_a_named_client_is_set_up_once_and_removed_without_a_trace(home, client):
    before = home.snapshot()
    home.setup(client)
    after = home.snapshot()
    files = {name for name in after if isinstance(after[name], bytes) and "prefix" not in name}
    assert files == set(CLIENTS[client])
    assert home.setup(client, "--json").records[0]["status"] == "unchanged"
    assert home.snapshot() == after
    home.setup(client, "--remove")
    assert home.snapshot() == before


@pytest.mark.linux
def test_claude_code_gets_the_server_the_hooks_and_the_prefix(home):
    assert "outside the client's sandbox" in home.setup("claude").out
    assert home.read(".claude.json") == {"mcpServers": {"palms": {
        "type": "stdio", "command": str(home.program), "args": ["mcp"], "alwaysLoad": True,
        "timeout": 86400000, "env": {"PALMS_CALL_LIMIT_MS": "86400000"}}}}
    settings = home.read(SETTINGS)
    assert set(settings) == {"hooks", "env"}
    assert set(settings["env"]) == {PREFIX} and home.prefix_target() == home.program
    assert f"{home.program} hook claude" in hook_commands(settings)


def test_codex_gets_direct_tools_and_its_environment_and_no_approval(home):
    assert "/hooks" in home.setup("codex").out
    entry = home.read(".codex/config.toml")["mcp_servers"]["palms"]
    assert {"PALMS_HOME", "XDG_STATE_HOME", "CARGO_HOME"} <= set(entry.pop("env_vars"))
    assert entry == {"command": str(home.program), "args": ["mcp"], "tool_timeout_sec": 86400,
                     "env": {"PALMS_CALL_LIMIT_MS": "86400000"},
                     "omit_tools_from": ["code_mode", "deferred"]}


def test_gemini_takes_its_hook_timeouts_in_milliseconds(home):
    home.setup("gemini")
    hook = home.read(".gemini/settings.json")["hooks"]["AfterTool"][0]["hooks"][0]
    assert hook["timeout"] >= 2000


def test_clients_are_found_by_files_and_path_and_never_run(home, palms):
    assert home.setup("--json").records == []
    (home.path / ".gemini").mkdir()
    ran = palms.new_path("ran")
    (home.tools / "codex").write_text(f"#!/bin/sh\n: > '{ran}'\n")
    (home.tools / "codex").chmod(0o755)
    assert [record["client"] for record in home.setup("--json").records] == ["codex", "gemini"]
    assert not ran.exists()


@pytest.mark.linux
@pytest.mark.parametrize("client, variable, files", [
    ("claude", "CLAUDE_CONFIG_DIR", [".claude.json", "settings.json"]),
    ("codex", "CODEX_HOME", ["config.toml", "hooks.json"]),
    ("opencode", "XDG_CONFIG_HOME", ["opencode/opencode.json"]),
    ("vscode", "XDG_CONFIG_HOME", ["Code/User/mcp.json"]),
])
def test_a_clients_own_folder_setting_is_honoured(home, palms, client, variable, files):
    before, folder = home.snapshot(), palms.new_path("config")
    home.setup(client, env={variable: folder, "XDG_DATA_HOME": palms.new_path("data")})
    assert all((folder / name).is_file() for name in files)
    # VS Code looks for hooks in the home folder, wherever its settings are.
    assert {name for name in home.snapshot() if not name.startswith(".copilot")} == set(before)


@pytest.mark.parametrize("flags, code, says", [
    ([], 1, "--yes"), (["--dry-run"], 0, "dry run"), (["--dry-run", "--yes"], 0, "dry run")])
def test_nothing_changes_without_consent(home, palms, flags, code, says):
    before = home.snapshot()
    reply = home.call("setup", "claude", *flags, program=palms.program)
    assert (reply.code, home.snapshot()) == (code, before)
    assert says in reply.out + reply.err and "@@ mcpServers.palms @@" in reply.out


@pytest.mark.parametrize("answer, agreed", [(b"y\n", True), (b"n\n", False), (b"\n", False)])
def test_the_answer_decides_and_what_a_client_wrote_meanwhile_stays(home, palms, answer, agreed):
    home.write(".cursor/mcp.json", {"old": 1})
    keyboard, terminal = pty.openpty()
    call = palms.spawn([home.program, "setup", "cursor"], stdin=terminal)
    assert b"[y/N]" in os.read(call.popen.stderr.fileno(), 100)
    newer = home.write(".cursor/mcp.json", {"new": 2}).read_bytes()
    os.write(keyboard, answer)
    assert call.finish().code == (0 if agreed else 1)
    os.close(keyboard)
    os.close(terminal)
    assert set(home.read(".cursor/mcp.json")) == ({"new", "mcpServers"} if agreed else {"new"})
    home.setup("cursor", "--remove")
    assert (home.path / ".cursor/mcp.json").read_bytes() == newer


def test_no_secret_is_printed(home):
    home.write(SETTINGS, '{"env":{"API_KEY":"hunter2"}}')
    shown = home.setup("claude").out
    home.edit(".claude.json", lambda c: c["mcpServers"]["palms"]["env"].update(TOKEN="hunter2"))
    shown += home.setup("claude", "--remove").out
    assert "TOKEN" in shown and "hunter2" not in shown


@pytest.mark.linux
@pytest.mark.parametrize("in_file", [True, False])
def test_another_prefix_is_kept(home, in_file):
    theirs = {PREFIX: "/opt/audit --shell"}
    home.write(SETTINGS, {"env": theirs if in_file else {}})
    assert "is kept" in home.setup("claude", env={} if in_file else theirs).out
    assert home.read(SETTINGS)["env"] == (theirs if in_file else {})
    assert hook_commands(home.read(SETTINGS))
    home.setup("claude", "--remove")
    assert home.read(SETTINGS) == {"env": theirs if in_file else {}}


@pytest.mark.parametrize("client, name, content", [
    ("claude", ".claude.json", {"mcpServers": {"palms": {"command": "trees", "args": ["mcp"]}}}),
    ("codex", ".codex/config.toml", '[mcp_servers.palms]\nurl = "http://localhost/"\n'),
    ("opencode", ".config/opencode/plugins/palms.js", "export const Trees = 1;\n"),
])
def test_something_else_named_palms_is_kept(home, client, name, content):
    home.write(name, content)
    before = home.snapshot()
    assert home.call("setup", client, "--yes", "--json").error["code"] == "conflict"
    home.setup(client, "--remove")
    assert home.snapshot() == before


@pytest.mark.parametrize("with_backup", [True, False])
def test_removal_after_other_changes_takes_only_what_is_ours(home, with_backup):
    theirs = {"type": "command", "command": "notify-send done"}
    home.write(SETTINGS, {"model": "a"})
    home.setup("claude")
    home.edit(SETTINGS, lambda s: s["hooks"]["Stop"][0]["hooks"].append(theirs))
    home.edit(".claude.json", lambda c: c.update(starts=3))
    if not with_backup:
        (home.path / f"{SETTINGS}.palms-backup").unlink()
    home.setup("claude", "--remove")
    assert home.read(SETTINGS) == {"model": "a", "hooks": {"Stop": [{"hooks": [theirs]}]}}
    assert home.read(".claude.json") == {"starts": 3}


def test_an_update_keeps_the_users_choices_in_the_entry(home, palms):
    home.write(".codex/config.toml", """[mcp_servers.palms]
command = '/gone/palms'  # mine
args = ['mcp']
tool_timeout_sec = 900
env_vars = [
  'MINE',  # for the build
]
default_tools_approval_mode = 'approve'
[mcp_servers.palms.env]
PALMS_CALL_LIMIT_MS = '900000'
""")
    home.setup("codex")
    entry = home.read(".codex/config.toml")["mcp_servers"]["palms"]
    assert (entry["command"], entry["tool_timeout_sec"]) == (str(home.program), 900)
    assert {"MINE", "PALMS_HOME"} <= set(entry["env_vars"])
    assert "\n  'MINE',  # for the build\n]" in (palms.home / ".codex/config.toml").read_text()
    assert entry["default_tools_approval_mode"] == "approve"
    home.setup("codex", "--remove")
    assert "mcp_servers" not in home.read(".codex/config.toml")
    home.write(".codex/config.toml", "[mcp_servers.palms]\ncommand = '/gone/palms'\n"
               "args = ['mcp']\nenv_vars = [\n  # none yet\n]\n")
    home.setup("codex")
    assert "# none yet" in (palms.home / ".codex/config.toml").read_text()
    home.setup("codex", "--remove")
    assert "MINE" in (palms.home / ".codex/config.toml.palms-kept").read_text()
    assert "# none yet" in (palms.home / ".codex/config.toml.palms-kept-2").read_text()


def test_an_unknown_client_is_refused_with_the_known_ones(home):
    assert "opencode" in home.call("setup", "emacs", "--json").error["message"]
