"""A secret is neither shown nor stored, and masking changes nothing that PALMS enforces."""

import json
from pathlib import Path

import pytest

from support.shell_tool import run_of, shell

SECRET = "made-up-4711-x"
TOKEN_BODY = "Mq7aD3eUp9Zx" * 3


def files_with(palms, text):
    stored = [path for path in palms.state.rglob("*") if path.is_file()]
    assert stored
    return [path.name for path in stored if text.encode() in path.read_bytes()]


def manifest_of(record):
    return json.loads(Path(record["log"]["path"]).with_name("run.json").read_bytes())


@pytest.mark.parametrize("script", [
    f"export GH_PAT={SECRET}; echo got $GH_PAT",
    f"DB_PASS='{SECRET}' sh -c 'echo got $DB_PASS'",
    f"URL=postgres://app:{SECRET}@db/app; rest=${{URL#*app:}}; echo got ${{rest%@*}}",
    f"sh -c 'echo got $2' sh --password {SECRET}",
])
def test_a_secret_in_the_command_line_is_masked_everywhere(palms, script):
    record = palms.run(script).record
    assert record["output"] == "1: got [masked]"
    assert files_with(palms, SECRET) == []
    assert manifest_of(record)["masked"] == ["script"]


def test_the_prefix_stores_no_secret_of_its_command(palms):
    shell(palms, f"export API_TOKEN='{SECRET}'; echo got $API_TOKEN")
    record = run_of(palms, "export API_TOKEN='[masked]'; echo got $API_TOKEN")
    assert palms.log(record["run_id"]) == b"got [masked]\n"
    assert files_with(palms, SECRET) == []


@pytest.mark.parametrize("name, script", [
    (".env", "set -a; . ./.env; echo got $API_TOKEN"),
    ("conf/keys.sh", "cd conf && source keys.sh && echo got $API_TOKEN"),
    (".env", "echo got $(cut -s -d'\"' -f2 .e*)"),
])
def test_a_secret_from_a_file_of_variables_is_masked(palms, name, script):
    (palms.workspace / "conf").mkdir()
    (palms.workspace / name).write_text(f'# keys\nexport API_TOKEN="{SECRET}" # live\n')
    assert palms.run(script).record["output"] == "1: got [masked]"


def test_a_file_of_variables_may_have_a_byte_order_mark_and_crlf(palms):
    (palms.workspace / ".env").write_bytes(f"\ufeffAPI_TOKEN = {SECRET}\r\n".encode())
    (palms.workspace / "copy").write_bytes(f"got {SECRET}".encode())
    assert palms.run("cat copy").record["output"] == "1: got [masked]"


def test_a_plain_password_is_masked_only_where_it_stands_as_one(palms):
    script = "echo role postgres is missing; env | grep POSTGRES_; : --password postgres"
    record = palms.run({"script": script, "env": {"POSTGRES_PASSWORD": "postgres"}}).record
    assert record["output"] == "1: role postgres is missing\n2: POSTGRES_PASSWORD=[masked]"
    manifest = manifest_of(record)
    assert manifest["masked"] == ["script", "env.POSTGRES_PASSWORD"]
    assert manifest["contract"]["env"] == {"POSTGRES_PASSWORD": "[masked]"}
    assert manifest["contract"]["script"] == script.replace("d postgres", "d [masked]")


def test_a_pattern_sees_a_token_that_nobody_else_does(palms):
    (palms.workspace / "out").write_text(f"using ghp_{TOKEN_BODY}\n")
    record = palms.run({"script": "cat out",
                        "exit_criteria": {"failure_pattern": "ghp_Mq7"}}).record
    assert "matched failure_pattern: using ghp_[masked]" in record["summary"]
    assert files_with(palms, TOKEN_BODY) == []


def test_a_matched_line_of_a_private_key_is_masked(palms):
    (palms.workspace / "out").write_text("-----BEGIN " + f"PRIVATE KEY-----\n{TOKEN_BODY}\n")
    record = palms.run({"script": "cat out", "exit_criteria": {"failure_pattern": "^M"}}).record
    assert "line 2 matched failure_pattern: [masked]" in record["summary"]
    assert files_with(palms, TOKEN_BODY) == []


def test_a_folder_and_a_stop_signal_are_never_masked(palms):
    (palms.workspace / SECRET).mkdir()
    record = palms.run({"script": "true", "cwd": SECRET, "stop_signal": "SIGUSR1",
                        "env": {"A_TOKEN": SECRET, "B_TOKEN": "SIGUSR1"}}).record
    contract = manifest_of(record)["contract"]
    assert contract["cwd"].endswith(SECRET) and contract["stop_signal"] == "SIGUSR1"
