"""The time for `palms up` to have ten servers ready, against a shell that starts them."""

import json
import shutil
import socket
import statistics
import subprocess
import time
from collections.abc import Callable

from rig import Figure, Rig, wait_until

SERVERS = 10
ROUNDS = 7
SERVE = "exec python3 -m http.server $PORT --bind 127.0.0.1"


def accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def until_all_accept(rig: Rig, argv: list[str], ports: list[int]) -> float:
    """The program must end its servers when it gets SIGTERM."""
    start = time.perf_counter()
    with subprocess.Popen(argv, env=rig.env, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as starter:
        for port in ports:
            while not accepts(port) and starter.poll() is None:
                time.sleep(0.005)
        took = time.perf_counter() - start
        starter.terminate()
    wait_until("the servers to end", lambda: not any(map(accepts, ports)))
    return took * 1000


def measure(rig: Rig) -> list[Figure]:
    (rig.workspace / "palms.toml").write_text(
        "".join(f'[tasks.s{n}]\nscript = "{SERVE}"\nport = "auto"\n' for n in range(SERVERS)))
    records = rig.output(rig.palms, "up", "--json").splitlines()
    ports = [json.loads(record)["port"] for record in records]
    rig.call(rig.palms, "down")

    def with_palms() -> float:
        start = time.perf_counter()
        rig.call(rig.palms, "up")
        took = time.perf_counter() - start
        rig.call(rig.palms, "down")
        return took * 1000

    script = "".join(f"(PORT={port}; {SERVE}) & " for port in ports)
    shell = ["bash", "-c", f"trap 'kill $(jobs -p)' TERM; {script} wait"]
    peers: dict[str, Callable[[], float]] = {"a shell": lambda: until_all_accept(rig, shell, ports)}
    if compose := shutil.which("process-compose"):
        (rig.workspace / "compose.json").write_text(json.dumps({"processes": {
            f"s{port}": {"command": SERVE.replace("$PORT", str(port))} for port in ports}}))
        argv = [compose, "up", "--tui=false", "--no-server", "-f", "compose.json"]
        peers["process-compose"] = lambda: until_all_accept(rig, argv, ports)
    rounds = [[action() for action in (with_palms, *peers.values())] for _ in range(ROUNDS)]
    own, *others = (float(statistics.median(times)) for times in zip(*rounds))
    return [Figure(f"up of {SERVERS} servers", "ms", own, name, other)
            for name, other in zip(peers, others)]
