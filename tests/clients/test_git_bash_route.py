"""The start-up file that set-up gives Claude Code on Windows, tried with its Linux program."""

import shlex
from pathlib import Path

from rig.wires import Say

SOURCE = Path(__file__).parents[2] / "src/agents/prefix/git_bash_startup.bash"


def test_a_call_is_a_run_and_keeps_its_folder(plain_claude, model, palms):
    claude, startup = plain_claude, plain_claude.sandbox.home / "bash_env"
    startup.write_text(SOURCE.read_text().replace("@PROGRAM@", shlex.quote(str(palms.program))))
    # Debian's bash skips BASH_ENV as the first shell on a socket, which its input is here.
    claude.write_config(".claude/settings.json", {"env": {"BASH_ENV": str(startup), "SHLVL": "1"}})
    (claude.sandbox.project / "sub").mkdir()
    talk = model.script(claude.shell("cd sub"), claude.shell("pwd; exit 3"), Say("Done."))
    claude.run(talk)
    assert "Exit code 3" in talk.results[1] and "project/sub" in talk.results[1]
    assert sorted(run["command"] for run in palms.runs()) == ["cd sub", "pwd; exit 3"]
