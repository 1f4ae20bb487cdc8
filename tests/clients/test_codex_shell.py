"""Codex's own shell tool, under PALMS."""

import re

import pytest

from rig.wires import Call, Say

pytestmark = pytest.mark.parametrize("client", ["codex"], indirect=True)


@pytest.fixture
def codex(client):
    client.shell_sandbox = "danger-full-access"
    return client


@pytest.mark.parametrize("shell", ["bash", "zsh"])
@pytest.mark.parametrize("login", [True, False])
def test_a_call_is_a_run_in_the_users_shell(codex, model, palms, shell, login):
    for name in (".bashrc", ".zshenv"):
        (codex.sandbox.home / name).write_text("export MINE=mine\n")
    script = "echo in-${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}-$BASH_ENV$ZDOTDIR-$MINE; exit 3"
    talk = model.script(codex.shell(script, shell=f"/bin/{shell}", login=login), Say("Done."))
    codex.run(talk)
    assert f"in-{shell}--{'mine' if login else ''}" in talk.results[0]
    assert "exited with code 3" in talk.results[0]
    (run,) = palms.runs()
    assert (run["command"], run["exit_code"]) == (script, 3)


def test_a_shell_inside_a_call_is_no_call(codex, model, palms):
    talk = model.script(codex.shell("bash -c 'echo inner'; true", shell="/bin/sh"), Say("Done."))
    codex.run(talk)
    assert "inner" in talk.results[0] and palms.runs() == []


def test_the_users_rules_and_sandbox_hold_as_they_were(client, model, palms):
    project = client.sandbox.project
    client.shell_sandbox = "read-only"
    client.write_config(".codex/rules/default.rules", """\
prefix_rule(pattern=["touch"], decision="allow")
prefix_rule(pattern=["rm"], decision="forbidden")
""")
    (project / "precious").touch()
    talk = model.script(client.shell("touch allowed"), client.shell("rm precious"),
                        client.shell("mkdir unlisted"), Say("Done."))
    client.run(talk)
    assert sorted(path.name for path in project.glob("[!.]*")) == ["allowed", "precious"]
    assert "Read-only file system" in talk.results[2]
    assert [run["command"] for run in palms.runs()] == ["touch allowed"]


def test_in_the_sandbox_a_hidden_failure_is_named(client, model, palms):
    # As when Codex is started from a shell. Without it, a sandboxed bash skips BASH_ENV.
    client.sandbox.env["SHLVL"] = "1"
    talk = model.script(client.shell("sh -c 'exit 2' | tail"), Say("Done."))
    client.run(talk)
    assert "exited with code 0" in talk.results[0] and "exit code 2" in talk.results[0]
    assert palms.runs() == []


def test_a_watcher_that_the_agent_kills_has_not_failed(codex, model, palms, gate):
    (codex.sandbox.project / "watch.sh").write_text(f"{gate.command}; exit 1")

    def kill_it(_):
        gate.reach()
        return codex.shell("pkill -f 'watch[.]sh'")

    def ask_after_it(talk):
        session = int(re.search(r"session ID (\d+)", talk.results[0])[1])
        return Call("write_stdin", {"session_id": session, "chars": "", "yield_time_ms": 30000})

    start = codex.shell("bash watch.sh", yield_time_ms=250)
    talk = model.script(start, kill_it, ask_after_it, Say("Done."))
    codex.run(talk)
    assert "exited with code 0" in talk.results[2] and "stopped on purpose" in talk.results[2]
    (watcher,) = [run for run in palms.runs() if run["command"] == "bash watch.sh"]
    assert watcher["status"] == "TERMINATED"


def test_a_stale_write_by_a_call_that_goes_on_is_repaired(codex, model, gate):
    path = codex.sandbox.project / "a.txt"
    path.write_text("one\n2\n3\n4\nfive\n")
    (codex.sandbox.project / "job.sh").write_text(
        f'old=$(cat a.txt); {gate.command}; echo "${{old/five/FIVE}}" >a.txt; touch over')

    def edit_it(_):
        gate.reach()
        return codex.shell("sed -i s/one/edited/ a.txt")

    def let_it_write(_):
        gate.open()
        return codex.shell("until [ -f over ]; do sleep .05; done")

    start = codex.shell("bash job.sh", yield_time_ms=250)
    codex.run(model.script(start, edit_it, let_it_write, Say("Done.")))
    assert path.read_text() == "edited\n2\n3\n4\nFIVE\n"


def test_a_call_that_still_runs_ends_with_codex(codex, model, palms, gate):
    def finish(_):
        gate.reach()
        return Say("Done.")

    codex.run(model.script(codex.shell(gate.command, yield_time_ms=250), finish))
    (run,) = palms.runs()
    assert palms.wait(run["run_id"])["status"] == "TERMINATED"
