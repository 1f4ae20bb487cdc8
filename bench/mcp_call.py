"""The time from writing a `spawn_task` of `true` to reading its answer, against `tsp -f true`."""

import itertools
import json
import subprocess
from collections.abc import Mapping
from typing import IO

from repository import warm_repository
from rig import Figure, Rig, beside_tsp
from round_trip import FILES


class Client:
    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self._requests, self._answers = requests, answers
        self._ids = itertools.count()
        self._ask("initialize", {"protocolVersion": "2025-11-25", "capabilities": {},
                                 "clientInfo": {"name": "bench", "version": "1"}})
        self._send({"method": "notifications/initialized"})

    def _send(self, message: Mapping[str, object]) -> None:
        self._requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._requests.flush()

    def _ask(self, method: str, params: Mapping[str, object]) -> bytes:
        self._send({"id": next(self._ids), "method": method, "params": params})
        return self._answers.readline()

    def spawn_true(self) -> None:
        answer = self._ask("tools/call", {"name": "spawn_task", "arguments": {"command": ["true"]}})
        if json.loads(answer)["result"]["structuredContent"].get("status") != "SUCCESS":
            raise RuntimeError(f"spawn_task did not succeed: {answer!r}")


def measure(rig: Rig) -> list[Figure]:
    files = rig.sized(FILES)
    repository = warm_repository(rig, "repository", files)
    with subprocess.Popen([rig.palms, "mcp"], cwd=repository.workspace, env=rig.env,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        client = Client(server.stdin, server.stdout)
        return beside_tsp(rig, {f"spawn_task of true among {files:,} files": client.spawn_true})
