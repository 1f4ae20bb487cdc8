"""The write guard in Claude Code, with its own shell and Edit tool and only the default set-up."""

import pytest

from rig.wires import Call, Say

ORIGINAL = "import old\n\n\ndef one():\n    return 1\n\n\ndef two():\n    return 2\n"
BOTH = ORIGINAL.replace("import old", "import new").replace("return 2", "return 2 + 40")

STARTS = {
    "background": {"run_in_background": True},
    "moved-to-the-background": {"timeout": 2000},
}


def edit_with_tool(claude, path):
    return Call("Edit", {"file_path": str(path), "old_string": "return 2",
                         "new_string": "return 2 + 40"})


def edit_with_sed(claude, path):
    return claude.shell(f"sed -i 's/return 2/return 2 + 40/' {path.name}")


@pytest.mark.parametrize("start, edit", [
    ("background", edit_with_tool),
    ("moved-to-the-background", edit_with_tool),
    ("background", edit_with_sed),
])
def test_an_overwritten_edit_is_back_with_no_call_by_the_model(claude, model, gate, palms, start,
                                                               edit):
    path = claude.sandbox.project / "a.py"
    path.write_text(ORIGINAL)
    (claude.sandbox.project / "codemod.sh").write_text(
        f"copy=$(sed 's/import old/import new/' a.py)\n{gate.command}\necho \"$copy\" >a.py\n")
    seen = {}

    def read_once_it_runs(_):
        gate.reach()
        return Call("Read", {"file_path": str(path)})

    def let_it_overwrite(_):
        seen["after the edit"] = path.read_text()
        (run,) = [run for run in palms.runs() if "bash codemod.sh" in run["command"]]
        seen["run"] = run["run_id"]
        gate.open()
        return Say("Done.")

    talk = model.script(claude.shell("bash codemod.sh", **STARTS[start]), read_once_it_runs,
                        edit(claude, path), let_it_overwrite)
    terminal = claude.open(talk)
    assert talk.wait_until(talk.is_finished, timeout=120), terminal.text()
    assert talk.wait_until(lambda: path.read_text() == BOTH), terminal.text()

    assert seen["after the edit"] == ORIGINAL.replace("return 2", "return 2 + 40")
    assert palms.wait(seen["run"])["conflicts"] == [{"path": "a.py", "kind": "repaired"}]
