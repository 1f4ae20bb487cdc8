"""Gemini CLI withholds some variables from a server, and set-up hands over the harmless ones."""

import pytest

from rig.wires import Say


@pytest.mark.parametrize("client", ["gemini"], indirect=True)
def test_a_run_has_the_variables_that_hold_no_secret(client, model):
    client.sandbox.env.update(SSH_AUTH_SOCK="/made/up", MY_TOKEN="made-up")
    client.run(model.script(client.tool("spawn_task", script="env >seen"), Say("Done.")))
    seen = (client.sandbox.project / "seen").read_text()
    assert "\nSSH_AUTH_SOCK=/made/up\n" in "\n" + seen
    assert not [name for name in ("MY_TOKEN", "GIT_AUTHOR_NAME", "PALMS_PASS") if name in seen]
