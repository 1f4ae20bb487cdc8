"""Claude Code's Bash tool on Windows, which reaches PALMS through a start-up file.

Git Bash cannot fork under Wine, so the file runs in this system's bash.
"""

import shlex
from pathlib import Path

import pytest

from support.shell_tool import tool_script

SOURCE = Path(__file__).parents[2] / "src/agents/prefix/git_bash_startup.bash"


def call(palms, script, program=None, **env):
    startup = palms.new_path("bash_env")
    quoted = shlex.quote(program or palms.program)
    startup.write_text(SOURCE.read_text().replace("@PROGRAM@", quoted))
    env = {"BASH_ENV": str(startup), "SHLVL": "1", **env}
    return palms.spawn(["/bin/bash", "-c", script], env=env).finish()


@pytest.mark.linux
@pytest.mark.parametrize("exclusions", [None, "", "/a;/b"])
def test_a_call_is_a_run_with_the_shells_bytes_code_and_environment(palms, exclusions):
    command = r"""echo 'a\\b' "${MSYS2_ARG_CONV_EXCL-unset}" $PALMS_SCRIPT $BASH_ENV; exit 7"""
    script = tool_script(command, palms.new_path("cwd"))
    reply = call(palms, script, MSYS2_ARG_CONV_EXCL=exclusions)
    shown = "unset" if exclusions is None else exclusions
    assert (reply.code, reply.out, reply.err) == (7, f"a\\\\b {shown}\n", "")
    assert [run["command"] for run in palms.list("--all")] == [command]


@pytest.mark.linux
@pytest.mark.parametrize("is_call, program", [(True, None), (True, "/missing"), (False, None)])
def test_the_users_own_start_up_file_is_read_once(palms, is_call, program):
    own = palms.new_path("own")
    own.write_text("echo read\n")
    script = tool_script("echo ran", palms.new_path("cwd")) if is_call else "echo ran"
    assert call(palms, script, program, PALMS_SET_BASH_ENV=str(own)).out == "read\nran\n"
    assert len(palms.list("--all")) == (is_call and not program)
