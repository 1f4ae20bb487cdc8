"""pueue, with a daemon, a config and a socket of its own in the rig's scratch folder."""

import contextlib
import json
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from rig import DEADLINE_SECONDS, Rig, wait_until


@contextlib.contextmanager
def round_trip(rig: Rig) -> Iterator[Callable[[], None] | None]:
    """A call that runs `true` and returns at its end; None where pueue is not installed."""
    client = shutil.which("pueue")
    if not client:
        yield None
        return
    folder = rig.workspace.parent / "pueue"
    folder.mkdir()
    socket, config = folder / "socket", folder / "config.yml"
    config.write_text(json.dumps({"shared": {  # JSON is YAML
        "pueue_directory": str(folder), "runtime_directory": str(folder),
        "use_unix_socket": True, "unix_socket_path": str(socket)}}))
    pueue = partial(rig.call, client, "--config", str(config))
    daemon = subprocess.Popen([Path(client).with_name("pueued"), "--config", config], env=rig.env,
                              stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    try:
        wait_until("pueue's socket", socket.exists)
        yield partial(pueue, "add", "--immediate", "--follow", "true")
    finally:
        pueue("shutdown")
        daemon.wait(DEADLINE_SECONDS)
