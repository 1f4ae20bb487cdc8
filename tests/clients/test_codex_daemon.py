"""Started with no flags, Codex runs all of a user's conversations in one shared process."""

import pytest

from rig.drivers import Codex
from rig.palms import Gate
from rig.wires import Say


class PlainCodex(Codex):
    """The approvals are in its config, and its hooks are trusted at its own prompt."""

    def interactive(self, prompt):
        return [prompt]

    def approve(self):
        table = "[mcp_servers.palms]\n"
        config = (self.sandbox.home / ".codex/config.toml").read_text()
        config = config.replace(table, table + 'default_tools_approval_mode = "approve"\n')
        choices = 'model = "mock"\nsandbox_mode = "danger-full-access"\n'
        self.write_config(".codex/config.toml", choices + config)

    def open_first(self, conversation):
        terminal = self.open(conversation)
        terminal.wait_for("2. Trust all and continue")
        # Codex drops the keys that come right after it draws a question.
        for _ in range(5):
            terminal.press("2\r")
            if conversation.wait_until(lambda: conversation.requests, timeout=5):
                return terminal
        pytest.fail(terminal.text())


@pytest.fixture
def codex(sandbox, palms):
    driver = PlainCodex(sandbox)
    palms.set_up(driver)
    driver.approve()
    return driver


def test_each_conversation_is_woken_for_its_own_run(codex, sandbox, model, palms, gate):
    # The first one's `palms start` comes after the second one's hooks, from the same ancestor.
    delay, other_gate = Gate(sandbox.root / "delay"), Gate(sandbox.root / "other")
    start = f"{delay.command}; palms start --task-id first -- {gate.command}"
    shell = codex.shell(start, yield_time_ms=30000)
    first = model.script(shell, Say("Waiting."), Say("Seen."))
    spawn = codex.tool("spawn_task", task_id="second", script=other_gate.command, wait_ms=0)
    second = model.script(spawn, Say("Waiting."), Say("Seen."))
    first_terminal = codex.open_first(first)
    delay.reach()
    second_terminal = codex.open(second)
    assert second.wait_until(lambda: second.results), second_terminal.text()
    delay.open()
    assert first.wait_until(lambda: first.results), first_terminal.text()
    assert sandbox.run(["ps", "-eo", "args"]).count("codex app-server --listen") == 1
    runs = {run["task_id"]: run for run in palms.runs()}
    assert runs["first"]["caller"] != runs["second"]["caller"]

    for talk, name, its_gate in ((first, "first", gate), (second, "second", other_gate)):
        assert talk.stays_idle()
        its_gate.open()
        assert talk.wait_until(lambda: talk.texts("say"))
        assert runs[name]["run_id"] in talk.shown(2)

    assert first.stays_idle()
    assert (len(first.requests), len(second.requests)) == (3, 3)
    assert runs["first"]["run_id"] not in second.shown(1)
