"""What the released `palms setup` wrote is upgraded in place, and can still be taken out whole."""

import json
from pathlib import Path

import pytest

from setup_support import Home

pytestmark = pytest.mark.linux

# From a set-up of CLIENTS, in a home that had the files in ORIGINALS.
WRITTEN = Path(__file__).parents[1] / "fixtures/setup-0.1.0.json"
ORIGINALS = {".codex/config.toml": '# mine\nmodel = "m"\n',
             ".claude/settings.json": '{\n  "theme": "dark"\n}\n'}
CLIENTS = ["claude", "codex", "gemini", "opencode"]


def restore_released_set_up(home):
    written = json.loads(WRITTEN.read_text().replace("@HOME@", str(home.path)))
    for name, text in written["files"].items():
        home.write(name, text)
    for name, target in written["links"].items():
        (home.path / name).parent.mkdir(parents=True, exist_ok=True)
        (home.path / name).symlink_to(target)
    home.palms.state.mkdir(exist_ok=True)
    (home.palms.state / "setup.json").write_text(written["record"])


@pytest.mark.parametrize("upgraded", [True, False])
def test_a_released_set_up_is_upgraded_and_removed(palms, upgraded):
    home = Home(palms)
    for name, text in ORIGINALS.items():
        home.write(name, text)
    before = home.snapshot()
    for client in CLIENTS:
        home.setup(client)
    fresh = home.snapshot()
    configs = {name: home.read(name) for name in fresh if name.endswith((".json", ".toml"))}
    home.setup("--remove")
    restore_released_set_up(home)

    if upgraded:
        home.setup()
        assert home.snapshot().keys() == fresh.keys()
        assert {name: home.read(name) for name in configs} == configs
        assert home.call("doctor").code == 0
    home.setup("--remove")
    assert home.snapshot() == before
