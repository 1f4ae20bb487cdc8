"""The write guard in Claude Code, with its own shell and Edit tool and only the default set-up."""

import re

import pytest

from rig.wires import Call, Say

ORIGINAL = "import old\n\n\ndef one():\n    return 1\n\n\ndef two():\n    return 2\n"
BY_THE_SCRIPT = ORIGINAL.replace("import old", "import new")
BOTH = BY_THE_SCRIPT.replace("return 2", "return 2 + 40")

STARTS = {
    "background": {"run_in_background": True},
    "moved-to-the-background": {"timeout": 2000},
}


def edit_with_tool(claude, path):
    return Call("Edit", {"file_path": str(path), "old_string": "return 2",
                         "new_string": "return 2 + 40"})


def edit_with_sed(claude, path):
    return claude.shell(f"sed -i 's/return 2/return 2 + 40/' {path.name}")


@pytest.mark.parametrize("start, edit, kind", [
    ("background", edit_with_tool, "overwritten"),
    ("moved-to-the-background", edit_with_tool, "overwritten"),
    ("background", edit_with_sed, "suspected"),
])
def test_the_agent_is_warned_then_told_and_one_call_restores_both(
        claude, model, gate, palms, start, edit, kind):
    path = claude.sandbox.project / "a.py"
    path.write_text(ORIGINAL)
    (claude.sandbox.project / "codemod.sh").write_text(
        f"copy=$(sed 's/import old/import new/' a.py)\n{gate.command}\necho \"$copy\" >a.py\n")
    seen = {}

    def read_once_it_runs(_):
        gate.reach()
        return Call("Read", {"file_path": str(path)})

    def repeat_the_edit(_):
        seen["after the warning"] = path.read_text()
        return edit(claude, path)

    def let_it_overwrite(_):
        seen["after the edit"] = path.read_text()
        (run,) = [run for run in palms.runs() if "bash codemod.sh" in run["command"]]
        gate.open()
        seen["event"] = palms.wait(run["run_id"])
        seen["after the script"] = path.read_text()
        return claude.shell("true")

    def do_as_told(talk):
        (run_id, action), *_ = re.findall(
            r'resolve_writes \{\\?"id\\?":\\?"(\w+)\\?",\\?"action\\?":\\?"(\w+)', talk.shown(4))
        return claude.tool("resolve_writes", id=run_id, action=action)

    talk = model.script(claude.shell("bash codemod.sh", **STARTS[start]), read_once_it_runs,
                        edit(claude, path), repeat_the_edit, let_it_overwrite, do_as_told,
                        Say("Done."))
    terminal = claude.open(talk)
    assert talk.wait_until(talk.is_finished, timeout=120), terminal.text()

    warning = talk.results[2]
    assert seen["event"]["run_id"] in warning and "a.py" in warning
    assert seen["after the warning"] == ORIGINAL
    assert "2 + 40" in seen["after the edit"] and seen["after the script"] == BY_THE_SCRIPT
    (conflict,) = seen["event"]["conflicts"]
    assert (conflict["path"], conflict["kind"]) == ("a.py", kind)
    assert path.read_text() == BOTH
