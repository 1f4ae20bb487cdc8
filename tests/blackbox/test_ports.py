"""Ports that PALMS gives out, and those that a run really listens on."""

import shlex
import socket
import sys

import pytest

from support import assert_event, child, eventually
from test_servers import free_port, serve

SLOW_SITE = """
import http.server, os
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(302 if os.path.exists("warm") and self.path == "/health?x=1" else 503)
        self.end_headers()
http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""


@pytest.mark.stress
def test_parallel_starts_get_different_ports(palms):
    calls = [palms.begin("start", child("hang"), "--port", "auto", "--timeout", "0")
             for _ in range(50)]
    assert len({call.finish().record["port"] for call in calls}) == 50


@pytest.mark.portable
def test_a_name_keeps_its_port_unless_that_is_taken(palms):
    def port():
        record = palms.run(child("env", "PORT"), "--task-id", "web", "--port", "auto",
                           "--ready-pattern", "PORT").record
        assert record["output"] == f"1: PORT={record['port']}"
        return record["port"]

    first = port()
    assert port() == first
    with socket.create_server(("127.0.0.1", first)):
        assert port() != first


def test_a_fixed_port_is_set_and_implies_readiness(palms):
    port = free_port()
    record = palms.begin("start", serve("$PORT"), "--port", port).finish().record
    assert (record["status"], record["port"], record["ports"]) == ("READY", port, [port])
    assert palms.list()[0]["ports"] == [port]


def test_a_url_counts_once_it_answers_well(palms):
    run = palms.start([sys.executable, "-c", SLOW_SITE], "--port", "auto", "--timeout", "0",
                      "--ready-url", "http://localhost:${PORT}/health?x=1")
    eventually(lambda: "503" in palms.show(run)["summary"])
    (palms.workspace / "warm").touch()
    eventually(lambda: palms.show(run)["status"] == "READY")


@pytest.mark.parametrize("url, words", [
    ("https://localhost/", "http://"), ("http://10.0.0.1/", "this machine"),
    ("http://127.0.0.1.example.com/", "this machine"), ("http://localhost:$PORT", "field port"),
    ("http://localhost:99999/", "at most"), ("http://localhost/a\r\nX: y", "control"),
])
def test_a_url_that_cannot_be_probed_is_refused(palms, url, words):
    assert words in palms.run("true", "--ready-url", url).error["message"]


def test_a_wrong_port_is_answered_with_the_right_one(palms):
    right = free_port()
    reply = palms.begin("start", serve(right), "--ready-port", free_port()).finish()
    assert reply.code == 75 and f"it listens on {right}" in reply.record["summary"]


def test_a_taken_port_is_answered_with_its_run_and_folder(palms):
    port, elsewhere = free_port(), palms.new_path("worktree")
    elsewhere.mkdir()
    holder = palms.start(serve(port), "--port", port, "--task-id", "web", cwd=elsewhere)
    record = palms.begin("start", serve(port), "--port", port).finish().record
    assert_event(record, "FAILURE")
    assert holder in record["summary"] and str(elsewhere) in record["summary"]


def test_several_conditions_can_all_be_required(palms):
    port, gate = free_port(), palms.gate()
    script = f"bash -c {shlex.quote(serve(port))} & {gate.script}; echo warm; wait"
    run = palms.start(script, "--ready-port", port, "--ready-pattern", "warm", "--ready-all",
                      "--timeout", "0")
    eventually(lambda: palms.show(run)["summary"].endswith('ready: no line has matched "warm".'))
    gate.open()
    eventually(lambda: palms.show(run)["status"] == "READY")
