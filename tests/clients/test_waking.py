"""An idle agent is woken exactly once when its run ends."""

import pytest

from rig.wires import Say

OUTPUT = "printed-by-the-command"


def start_as_task(client, script):
    return client.tool("spawn_task", script=script)


def start_without_waiting(client, script):
    return client.tool("spawn_task", script=script, wait_ms=0)


def start_in_shell(client, script):
    return client.shell(f"palms start -c '{script}'")


@pytest.mark.parametrize(
    "client, start, code",
    [
        ("claude", start_as_task, 0),
        ("claude", start_as_task, 3),
        ("claude", start_without_waiting, 3),
        ("claude", start_in_shell, 0),
        ("codex", start_without_waiting, 0),
        ("codex", start_without_waiting, 3),
        ("opencode", start_without_waiting, 3),
    ],
    indirect=["client"],
)
def test_an_idle_agent_is_woken_once(client, model, palms, gate, start, code):
    job = client.sandbox.project / "job.sh"
    job.write_text(f"{gate.command}; echo {OUTPUT}; exit {code}")
    talk = model.script(start(client, "bash job.sh"), Say("Waiting."), Say("Seen."), Say("Bye."))
    terminal = client.open(talk)
    assert talk.wait_until(lambda: talk.results), terminal.text()
    assert talk.stays_idle(), talk.shown(1)

    gate.open()

    assert talk.wait_until(lambda: talk.texts("say")), terminal.text()
    assert talk.stays_idle(), talk.shown(2)
    terminal.enter("Anything else?")
    assert talk.wait_until(lambda: "Anything else?" in talk.shown(2)), terminal.text()
    assert len(talk.requests) == 4
    (run,) = [run for run in palms.runs() if "palms start" not in str(run["command"])]
    assert run["exit_code"] == code
    assert talk.shown(2).count(run["summary"]) == 1, talk.shown(2)
    if client.name == "codex":
        assert OUTPUT not in "".join(talk.texts("user"))


def test_claudes_own_background_shell_gives_no_second_wake_up(claude, model, gate):
    start = claude.shell(f"{gate.command}; exit 3", run_in_background=True)
    talk = model.script(start, Say("Waiting."), Say("Seen."))
    terminal = claude.open(talk)
    assert talk.wait_until(lambda: talk.results), terminal.text()
    assert talk.stays_idle(), talk.shown(1)

    gate.open()

    assert talk.wait_until(lambda: talk.texts("say")), terminal.text()
    assert talk.stays_idle(), talk.shown(2)
    assert "failed with exit code 3" in talk.shown(2)
    assert "PALMS" not in talk.shown(2)
