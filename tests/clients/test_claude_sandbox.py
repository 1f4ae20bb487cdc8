"""Claude Code with its Bash sandbox on."""

from rig.palms import record_in
from rig.wires import Say


def test_the_sandbox_holds_and_a_hidden_failure_is_named(plain_claude, model, palms):
    claude, outside = plain_claude, plain_claude.sandbox.home / "outside"
    settings = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}
    claude.write_config(".claude/settings.json", {"sandbox": settings})
    palms.set_up(claude)
    talk = model.script(
        claude.shell(f"touch inside {outside}"),
        claude.shell("sh -c 'exit 2' | tail"),
        claude.shell("palms run --json -- echo through"),
        claude.tool("spawn_task", script="true"),
        Say("Done."),
    )

    claude.run(talk)

    assert (claude.sandbox.project / "inside").exists() and not outside.exists()
    assert "Exit code 1" in talk.results[0]
    assert "exit code 2" in talk.results[1]
    assert record_in(talk.results[2])["status"] == "SUCCESS"
    assert [run["command"] for run in palms.runs()] == ["true"]
