"""Set-up on configs as people really have them, and the path by which they name the program."""

import json
import os
import shlex

import pytest

from setup_support import CLIENTS, Home, hook_commands

SETTINGS = ".claude/settings.json"
COPY = ".local/share/palms/bin/palms"


@pytest.fixture
def home(palms):
    return Home(palms)


def is_subsequence(old, new):
    rest = iter(new)
    return all(byte in rest for byte in old)


@pytest.mark.parametrize("client, name, content", [
    ("claude", SETTINGS, b""),
    ("claude", SETTINGS, b'\xef\xbb\xbf{\r\n\t"env": { },\r\n\t"hooks": {"Stop": []}\r\n}'),
    ("gemini", ".gemini/settings.json", b'// mine\n{\n    "a": 1.50 /* b */\n}\n'),
    ("opencode", ".config/opencode/opencode.jsonc", b'{\n  "mcp": {\n    // none\n  },\n}\n'),
    ("vscode", CLIENTS["vscode"][0], b'{"servers":{"a":{},},"inputs":[]}'),
    ("codex", ".codex/config.toml", b'\xef\xbb\xbf# mine\r\nmcp_servers.a.command = "a"'),
    ("codex", ".codex/config.toml", b'mcp_servers = { a = { command = "a" } } # mine\n'),
    ("codex", ".codex/config.toml", b'[shell_environment_policy]\r\ninherit = "core"\r\n'),
    ("codex", ".codex/config.toml", b'[shell_environment_policy]\nset = { A = "b" } # mine\n'),
    ("codex", ".codex/config.toml", b'shell_environment_policy.set.A = "b"\n[a]\nb = 1\n'),
    ("codex", ".codex/config.toml", b'[shell_environment_policy.set]\n# none\n'),
])
def test_set_up_only_adds_and_removal_gives_the_bytes_back(home, client, name, content):
    path = home.write(name, content)
    before = home.snapshot()
    home.setup(client)
    written = path.read_bytes()
    assert b"palms" in written and is_subsequence(content, written)
    assert b"\r\n" not in content or b"\n" not in written.replace(b"\r\n", b"")
    assert (home.path / f"{name}.palms-backup").read_bytes() == content
    home.setup(client, "--remove")
    assert home.snapshot() == before


@pytest.mark.parametrize("name, content, place", [
    (SETTINGS, '{\n  "a": 1\n  "b": 2\n}', "line 3, column 3"),
    (SETTINGS, '{\n  "hooks": {"Stop": {}}\n}', "line 2, column 21"),
    (".claude.json", '{"mcpServers": []}', "line 1, column 16"),
    (".claude.json", "{}".encode("utf-16"), "line 1, column 1"),
    (".codex/config.toml", "a = 1\n[b\n", "line 2, column 3"),
    (".codex/config.toml", "a = 1\n[[mcp_servers]]\n", "line 2, column 1"),
])
def test_a_faulty_config_is_left_alone_and_the_other_clients_are_done(home, name, content, place):
    path = home.write(name, content)
    (home.path / ".gemini").mkdir()
    before = home.snapshot()
    reply = home.call("setup", "--yes")
    assert reply.code == 125 and f"{path}, {place}:" in reply.err
    after = home.snapshot()
    assert b"palms" in after.pop(".gemini/settings.json")
    assert after == before


def test_a_pipe_or_a_read_only_file_is_refused(home):
    os.mkfifo(home.path / ".claude.json")
    home.write(".cursor/mcp.json", "{}").chmod(0o444)
    claude, cursor = home.call("setup", "--yes", "--json").records
    assert "is not a file" in claude["error"]["message"]
    assert "read-only" in cursor["error"]["message"]


def test_a_large_claude_state_with_very_many_members(home):
    state = {"projects": {f"/src/{n}": {"history": "x" * 80 + "\ud83c"} for n in range(25000)}}
    path = home.write(".claude.json", json.dumps(state))
    original = path.read_bytes()
    home.setup("claude")
    assert home.read(".claude.json")["projects"] == state["projects"]
    home.setup("claude", "--remove")
    assert path.read_bytes() == original


def test_a_link_stays_a_link_and_the_file_keeps_its_mode_and_owner(home):
    target = home.write("dotfiles/mcp.json", "{}")
    target.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(target, 12345, 12346)
    link = home.path / ".cursor/mcp.json"
    link.parent.mkdir()
    link.symlink_to("../dotfiles/mcp.json")

    def kept(path):
        return path.stat().st_mode, path.stat().st_uid, path.stat().st_gid
    before = kept(target)
    home.setup("cursor")
    assert link.is_symlink() and "palms" in target.read_text()
    assert kept(target) == kept(home.path / ".cursor/mcp.json.palms-backup") == before
    home.setup("cursor", "--remove")
    assert link.is_symlink() and target.read_text() == "{}" and kept(target) == before


@pytest.mark.linux
def test_an_awkward_path_stays_text(home):
    program = home.install("""it's "$(a)" `b` $nobody -c é\\/palms""")
    for client in CLIENTS:
        home.setup(client, program=program)
    assert home.prefix_target() == program
    assert home.read(".codex/config.toml")["mcp_servers"]["palms"]["command"] == str(program)
    assert {shlex.split(line)[0] for line in hook_commands(home.read(SETTINGS))} == {str(program)}
    assert {record["status"] for record in home.call("doctor", "--json").records} == {"ok"}


def test_a_path_that_the_client_would_expand_is_not_used(home):
    home.setup("gemini", program=home.install("$HOME/palms"))
    entry = home.read(".gemini/settings.json")["mcpServers"]["palms"]
    assert entry["command"] == str(home.path / COPY)


@pytest.mark.linux
def test_a_stable_link_is_not_resolved(home):
    link = home.path / "stable/palms"
    link.parent.mkdir()
    link.symlink_to(home.install("opt/palms-0.1/palms"))
    home.setup("claude", program="palms", env={"PATH": link.parent})
    assert home.prefix_target() == link


@pytest.mark.linux
@pytest.mark.parametrize("place", [".npm/_npx/1f/palms", "app/node_modules/p/palms",
                                   "../temp/palms", "bin/palms-x64"])
def test_a_program_in_a_passing_place_is_copied_and_kept_while_it_is_named(home, place):
    passing = home.install(place)
    assert "a copy" in home.setup("claude", program=passing).out
    home.setup("cursor", program=passing)
    passing.unlink()
    assert home.prefix_target() == home.path / COPY
    home.setup("claude", "--remove")
    assert home.call("--version", program=home.path / COPY).code == 0
    home.setup("cursor", "--remove")
    assert not (home.path / ".local").exists()


@pytest.mark.linux
def test_the_copy_and_its_links_are_removed_without_the_state_folder(palms, home):
    home.setup("claude", program=home.install("node_modules/palms"))
    (palms.state / "setup.json").unlink()
    home.setup("--remove")
    assert [path for path in (home.path / COPY).parents[1].rglob("*") if not path.is_dir()] == []


@pytest.mark.parametrize("client", CLIENTS)
def test_without_the_state_folder_no_file_that_set_up_made_is_left(palms, home, client):
    own = home.write(".codex/hooks.json", "{}")
    home.setup("codex")
    home.setup(client)
    (palms.state / "setup.json").unlink()
    home.setup("--remove")
    assert {path for path in home.path.rglob("*") if not path.is_dir()} == {home.program, own}
    assert own.read_text() == "{}" and not (home.path / COPY).parents[1].exists()


@pytest.mark.linux
@pytest.mark.parametrize("changed", [False, True])
def test_the_users_own_bash_env_comes_back(home, changed):
    text = "[shell_environment_policy.set]\nBASH_ENV = '~/mine'  # mine\n"
    path = home.write(".codex/config.toml", text)
    home.setup("codex", env={"ZDOTDIR": "/mine"})
    if changed:
        path.write_text('model = "m"\n' + path.read_text())
    home.setup("codex", "--remove")
    assert home.read(".codex/config.toml")["shell_environment_policy"] == {
        "set": {"BASH_ENV": "~/mine"}}
    assert changed or path.read_text() == text


@pytest.mark.linux
def test_a_second_set_up_after_a_move_updates_in_place(home):
    home.write(SETTINGS, {"model": "a"})
    moved = home.install("new/palms")
    original = home.snapshot()
    for client in CLIENTS:
        home.setup(client)
    names = [name for files in CLIENTS.values() for name in files]
    first = home.snapshot()
    home.setup(program=moved)
    second = home.snapshot()
    assert home.prefix_target() == moved
    for name in names:
        assert second[name] == first[name].replace(bytes(home.program), bytes(moved))
    home.setup("--remove")
    assert home.snapshot() == original
