"""What Claude Code tells its model about a command in its own background shell."""

import re

import pytest

from rig.wires import Call, Say

# Only the test's own processes are in its PID namespace. The brackets keep the pattern from
# matching the shell that runs it.
KILL_BY_PATTERN = "pkill -f 'watch[.]sh'"
KILL_OWN_SHELL_TOO = "pkill -f watch.sh"
KILL_BY_PID = "kill $(cat watch.pid)"


def notices(talk):
    return re.findall(r"<task-notification>.*?</task-notification>", talk.shown(1), re.DOTALL)


def notice_after(claude, model, gate, end_it, last_line=""):
    """Starts a watcher, takes the step `end_it` and returns the one notice that follows."""
    script = f"echo $$ > watch.pid\necho watching\n{gate.command}\n{last_line}\n"
    (claude.sandbox.project / "watch.sh").write_text(script)

    def once_it_runs(talk):
        gate.reach()
        return end_it(talk)

    start = claude.shell("bash watch.sh", run_in_background=True)
    talk = model.script(start, once_it_runs, Say("Done."))
    terminal = claude.open(talk)
    assert talk.wait_until(lambda: notices(talk)), terminal.text()
    (notice,) = notices(talk)
    return notice


def watcher_in(palms):
    (run,) = [run for run in palms.runs() if "bash watch.sh" in str(run["command"])]
    return run


def test_without_palms_a_killed_watcher_is_reported_as_failed(plain_claude, model, gate):
    notice = notice_after(plain_claude, model, gate, lambda _: plain_claude.shell(KILL_BY_PATTERN))
    assert "failed with exit code 144" in notice


@pytest.mark.parametrize(
    "shell, kill",
    [
        pytest.param("bash", KILL_BY_PATTERN, id="pattern"),
        pytest.param("zsh", KILL_BY_PATTERN, id="pattern-in-zsh"),
        pytest.param("bash", KILL_OWN_SHELL_TOO, id="pattern-that-matches-itself"),
        pytest.param("bash", KILL_BY_PID, id="pid"),
    ],
)
def test_a_watcher_that_the_agent_kills_has_not_failed(claude, model, gate, palms, shell, kill):
    claude.sandbox.env["SHELL"] = f"/bin/{shell}"
    notice = notice_after(claude, model, gate, lambda _: claude.shell(kill))
    assert "<status>completed</status>" in notice
    assert "failed" not in notice
    run = watcher_in(palms)
    assert run["status"] == "TERMINATED"
    assert kill in run["stop"]["reason"]


def test_a_watcher_that_crashes_has_failed(claude, model, gate, palms):
    def let_it_crash(_):
        gate.open()
        return claude.shell("true")

    notice = notice_after(claude, model, gate, let_it_crash, last_line="kill -SEGV $$")
    assert "failed with exit code 139" in notice
    assert watcher_in(palms)["state"] == "FAILED"


def test_the_clients_own_stop_ends_the_run(claude, model, gate, palms):
    def stop_it(talk):
        gate.reach()
        return Call("TaskStop", {"task_id": re.search(r"ID: (\w+)", talk.results[1])[1]})

    (claude.sandbox.project / "watch.sh").write_text(gate.command)
    start = claude.shell("bash watch.sh", run_in_background=True)
    load = Call("ToolSearch", {"query": "select:TaskStop"})
    talk = model.script(load, start, stop_it, Say("Done."))
    claude.run(talk)
    assert palms.wait(watcher_in(palms)["run_id"])["status"] == "TERMINATED"
    assert "failed" not in talk.shown(2)
