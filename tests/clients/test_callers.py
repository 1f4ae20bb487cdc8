"""An agent is one caller, in its true folder, however its calls reach PALMS."""

import pytest

from rig.drivers import Codex
from rig.palms import record_in
from rig.wires import Say


def after_ending(palms, gate, name, step):
    """`step`, taken once the run `name` has been let through the gate and has ended."""

    def take(_):
        gate.open()
        palms.wait(name)
        return step

    return take


def test_mcp_shell_and_hooks_are_one_caller(client, model, palms, gate):
    if isinstance(client, Codex):
        # In Codex's sandbox a shell command cannot reach the state folder.
        client.shell_sandbox = "danger-full-access"
    talk = model.script(
        client.shell("palms run --task-id from-shell -- true"),
        client.tool("spawn_task", task_id="from-mcp", script=gate.command, wait_ms=0),
        after_ending(palms, gate, "from-mcp", client.shell("echo one")),
        client.shell("echo two"),
        Say("Done."),
    )

    client.run(talk)

    runs = {run["task_id"]: run for run in palms.runs()}
    assert runs["from-shell"]["caller"] == runs["from-mcp"]["caller"]
    # Nothing but a hook can have told it: the model made no further call to PALMS.
    assert talk.shown(3).count(runs["from-mcp"]["summary"]) == 1, talk.shown(3)


def test_a_run_starts_in_the_folder_that_the_agent_moved_to(claude, model):
    folder = claude.sandbox.project / "sub"
    folder.mkdir()
    talk = model.script(claude.shell("cd sub"), claude.tool("spawn_task", script="pwd"), Say("Ok."))

    claude.run(talk)

    assert str(folder) in record_in(talk.results[1])["output"]


@pytest.mark.parametrize("client", ["claude", "opencode"], indirect=True)
def test_a_finished_subagents_notice_goes_to_its_parent(client, model, palms, gate):
    start = client.tool("spawn_task", task_id="left", script=gate.command, wait_ms=0)
    child = model.script(start, Say("Started."))
    parent = model.script(
        client.subagent(child),
        after_ending(palms, gate, "left", client.shell("echo one")),
        client.shell("echo two"),
        Say("Done."),
    )

    client.run(parent)

    assert parent.shown(2).count(palms.wait("left")["summary"]) == 1, parent.shown(2)


def test_codex_runs_a_command_inside_its_sandbox(sandbox, model, palms):
    codex = Codex(sandbox)
    palms.set_up(codex)
    talk = model.script(codex.shell("palms run --json -c 'echo ran; exit 3'"), Say("Done."))

    codex.run(talk)

    event = record_in(talk.results[0])
    assert (event["status"], event["exit_code"]) == ("FAILURE", 3)
    assert "ran" in event["output"]


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"], indirect=True)
def test_a_stop_is_blocked_once_for_an_unseen_failure(client, model, palms, gate):
    talk = model.script(
        client.tool("spawn_task", task_id="bad", script=f"{gate.command}; exit 3", wait_ms=0),
        after_ending(palms, gate, "bad", Say("All is well.")),
        Say("It failed."),
    )

    client.run(talk)

    assert len(talk.requests) == 3
    assert palms.wait("bad")["summary"] in talk.shown(2)
