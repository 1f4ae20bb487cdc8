"""A real dev server, as pinned in tests/sdk."""

import http.client
import shutil
import socket
from pathlib import Path

import pytest
from support import assert_event

VITE = Path(__file__).resolve().parents[1] / "sdk" / "node_modules" / ".bin" / "vite"

pytestmark = pytest.mark.skipif(not (shutil.which("node") and VITE.exists()),
                                reason="needs Node.js, and `npm ci` in tests/sdk")


def fetch(port, path):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request("GET", path)
    body = connection.getresponse().read().decode()
    connection.close()
    return body


@pytest.mark.parametrize("interactive", ["no", "pty"])
def test_ready_edit_reload_stop(palms, interactive):
    source = palms.workspace / "main.js"
    source.write_text("console.log('one')\n")
    (palms.workspace / "package.json").write_text("{}")
    (palms.workspace / "index.html").write_text('<script type="module" src="/main.js"></script>')
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    argv = [VITE, "--host", "127.0.0.1", "--port", port, "--strictPort"]
    ready = ["--ready-port", port] if interactive == "no" else ["--ready-pattern", r"Local: +http"]
    started = palms.begin("start", argv, "--task-id", "web", "--interactive", interactive, *ready)
    assert started.finish().record["status"] == "READY"
    assert "'one'" in fetch(port, "/main.js")

    source.write_text("console.log('two')\n")
    (notice,) = palms.wait("web", "--pattern", "page reload|hmr update").record["notices"]
    assert notice["kind"] == "match" and "main.js" in notice["lines"][0]
    assert "'two'" in fetch(port, "/main.js")

    assert_event(palms.stop("web").record, "TERMINATED", warnings=None)
    socket.create_server(("127.0.0.1", port)).close()
