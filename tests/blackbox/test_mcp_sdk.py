"""The official SDK clients and the Inspector, as pinned in tests/sdk."""

import json
import os
import shutil
from pathlib import Path

import pytest
from mcp_client import body_of

SDK = Path(__file__).resolve().parents[1] / "sdk"
SLOW_SECONDS = 120

BUILD = {
    "task_id": "build-001",
    "command": ["cargo", "build", "--release"],
    "exit_criteria": {"success_exit_codes": [0], "success_pattern": "Finished .* target",
                      "max_duration_ms": 600000, "kill_on_timeout": True},
    "output_policy": {"stream_to_agent": False, "summary_last_n_lines": 20},
}

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (SDK / "node_modules").is_dir()),
    reason="needs Node.js, and `npm ci` in tests/sdk")
needs_cargo = pytest.mark.skipif(not shutil.which("cargo"), reason="cargo is not installed")


def node(palms, *arguments, **options):
    reply = palms.spawn(["node", *arguments], **options).finish(timeout=SLOW_SECONDS)
    assert reply.code == 0, reply
    return reply


def call_through(palms, client, contract, **options):
    reply = node(palms, SDK / "call.js", client, palms.program, json.dumps(contract), **options)
    printed = json.loads(reply.out)
    assert printed["errors"] == []
    return printed["result"]


def cargo_build(palms, source):
    (palms.workspace / "Cargo.toml").write_text(
        '[package]\nname = "sample"\nversion = "0.1.0"\nedition = "2021"\n')
    (palms.workspace / "src").mkdir()
    (palms.workspace / "src" / "main.rs").write_text(source)
    # The test has a home of its own, where rustup would find no toolchain.
    env = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", Path.home() / ".rustup"),
           "RUSTUP_AUTO_INSTALL": 0, "CARGO_NET_OFFLINE": "true"}
    event = body_of(call_through(palms, "sdk", BUILD, env=env))
    assert len(palms.list()) == 1 and palms.events() == []
    return event


def inspect(palms, era, *arguments):
    config = palms.new_path("inspector")
    config.write_text(json.dumps(
        {"mcpServers": {"palms": {"command": palms.program, "args": ["mcp"], "env": palms.env}}}))
    return node(palms, SDK / "node_modules" / ".bin" / "mcp-inspector", "--cli", "--config", config,
                "--server", "palms", "--protocol-era", era, *arguments)


@needs_cargo
def test_a_real_build_gives_one_success(palms):
    event = cargo_build(palms, 'fn main() { println!("hello"); }\n')
    assert (event["task_id"], event["status"], event["exit_code"]) == ("build-001", "SUCCESS", 0)
    assert (palms.workspace / "target" / "release" / "sample").exists()


@needs_cargo
def test_a_compile_error_gives_one_failure(palms):
    event = cargo_build(palms, 'fn main() { let count: u32 = "three"; }\n')
    assert (event["status"], event["exit_code"]) == ("FAILURE", 101)
    assert "mismatched types" in event["output"]


@pytest.mark.parametrize("client", ["sdk", "sdk-task", "client", "client-auto", "client-stateless"])
def test_official_clients(palms, client):
    result = call_through(palms, client, {"script": "echo built"})
    event = body_of(result)
    assert event["status"] == "SUCCESS" and "built" in event["output"]
    assert result.get("taskId") == (event["run_id"] if client == "sdk-task" else None)


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector_finds_no_fault_in_the_schemas(palms, era):
    reply = inspect(palms, era, "--method", "tools/list", "--strict")
    assert "spawn_task" in [tool["name"] for tool in json.loads(reply.out)["tools"]]
    assert "spawn_task" not in reply.err and "portability" not in reply.err


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector_gets_the_event(palms, era):
    reply = inspect(palms, era, "--method", "tools/call", "--tool-name", "spawn_task",
                    "--tool-arg", "script=echo built")
    assert body_of(json.loads(reply.out))["status"] == "SUCCESS"
