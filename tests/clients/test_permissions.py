"""PALMS neither widens nor narrows what the user has permitted in Claude Code."""

from rig.palms import record_in
from rig.wires import Call, Say


def test_the_users_rules_hold_as_they_were(plain_claude, model, palms):
    claude, project = plain_claude, plain_claude.sandbox.project
    claude.allowed = ()
    rules = {"allow": ["Bash(touch:*)"], "deny": ["Bash(rm:*)"]}
    claude.write_config(".claude/settings.json", {"permissions": rules})
    palms.set_up(claude)
    (project / "precious").touch()
    talk = model.script(
        claude.shell("touch allowed"),
        claude.shell("rm precious"),
        claude.shell("mkdir unlisted"),
        claude.tool("spawn_task", script="touch spawned"),
        Say("Done."),
    )

    # With no terminal, whatever would prompt is refused.
    claude.run(talk)

    assert sorted(path.name for path in project.glob("[!.]*")) == ["allowed", "precious"]
    assert "has been denied" in talk.results[1]
    assert "haven't granted" in talk.results[3]
    (run,) = palms.runs()
    assert "touch allowed" in run["command"]


def test_the_users_other_mcp_servers_still_start(plain_claude, model, palms):
    claude = plain_claude
    theirs = ["--scope", "user", "theirs", "--", palms.program, "mcp"]
    claude.sandbox.run([claude.program, "mcp", "add", *theirs], env=claude.env)
    palms.set_up(claude)
    claude.allowed = ("mcp__theirs",)
    load = Call("ToolSearch", {"query": "select:mcp__theirs__list_tasks"})
    talk = model.script(load, Call("mcp__theirs__list_tasks"), Say("Done."))

    claude.run(talk)

    assert record_in(talk.results[1]) == {"runs": []}
