"""A contract is understood as its author meant it, or refused before anything starts."""

import codecs
import json

import pytest

from support import assert_event, child

pytestmark = pytest.mark.portable

REFUSED = {
    "a mistyped field": ({"exit_criteria": {"max_duraton_ms": 5}}, "max_duration_ms"),
    "another tool's name for a field": ({"name": "x"}, '"task_id"'),
    "another tool's name, mistyped": ({"timout": 5}, "max_duration_ms"),
    "a mistyped group": ({"exit_critera": {}}, "exit_criteria"),
    "a negative time": ({"exit_criteria": {"max_duration_ms": -1}}, "max_duration_ms"),
    "a negative grace": ({"exit_criteria": {"stop_grace_ms": -1}}, "stop_grace_ms"),
    "a time past any clock": ({"exit_criteria": {"max_duration_ms": 1e300}}, "max_duration_ms"),
    "a word for a time": ({"exit_criteria": {"max_silence_ms": "soon"}}, "max_silence_ms"),
    "a bad pattern": ({"exit_criteria": {"success_pattern": "("}}, "success_pattern"),
    "a look-ahead": ({"exit_criteria": {"failure_pattern": "a(?=b)"}}, "failure_pattern"),
    "a NUL in a name": ({"task_id": "a\0b"}, "task_id"),
    "a NUL in a variable": ({"env": {"A": "a\0b"}}, "env"),
    "an equals sign in a variable's name": ({"env": {"A=B": "c"}}, "env"),
    "an unknown choice": ({"lifetime": "forever"}, "independent"),
    "an unknown signal": ({"stop_signal": "SIGNOPE"}, "stop_signal"),
    "a script beside the command": ({"script": "true"}, "script"),
    "an empty command": ({"command": []}, "command"),
    "no command": ({"command": None}, "command"),
    "a NUL in an argument": ({"command": ["a\0b"]}, "command"),
}


@pytest.mark.parametrize("fields, named", REFUSED.values(), ids=REFUSED)
def test_a_bad_contract_is_refused_with_its_cause(palms, fields, named):
    reply = palms.run({"command": child("append", "ran", "x"), **fields})
    assert named in reply.error["message"]
    assert palms.list("--all") == []
    assert not (palms.workspace / "ran").exists()


BROKEN = {
    "empty": b"",
    "cut short": b'{"command": ["tr',
    "not an object": b"42",
    "not text": b"\x80\x81\x00\x01",
    "nested too deep": b'{"env":' + b"[" * 100_000,
    "too large": json.dumps({"command": ["true"], "stdin": "x" * (9 << 20)}).encode(),
}


@pytest.mark.parametrize("content", BROKEN.values(), ids=BROKEN)
def test_a_file_that_is_no_contract_is_refused(palms, content):
    (palms.workspace / "task.json").write_bytes(content)
    assert palms.json("run", "--spec", "task.json").error["code"] == "bad_input"


@pytest.mark.parametrize("text, cause", [
    ('{"command": ["a"], "env": {"A": "1"}, "env": {}}', '"env" is given twice'),
    ('```json\n{"command": ["a"]}\n```', "code fence"),
    ('{“command”: ["a"]}', "double quotes"),
    (r'{"cwd": "C:\Users"}', "write a backslash"),
], ids=["twice", "fence", "quotes", "backslash"])
def test_a_slip_in_a_file_is_named(palms, text, cause):
    assert cause in palms.json("run", "--spec", "-", input=text).error["message"]


def test_a_key_may_recur_in_another_object(palms):
    reply = palms.run({"env": {"command": "a", "stdin": 'b":'}, "command": child(), "stdin": "c"})
    assert_event(reply.record, "SUCCESS")


def test_a_number_in_quotes_is_milliseconds_however_it_is_written(palms):
    record = palms.run({"command": child("hang"), "exit_criteria": {"max_duration_ms": "0100"}})
    assert "of 100 " in record.record["stop"]["reason"]


def test_a_missing_contract_file_is_named(palms):
    assert "absent.json" in palms.json("run", "--spec", "absent.json").error["message"]


@pytest.mark.parametrize("mark, encoding", [
    (b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"),
], ids=["plain", "UTF-8 mark", "UTF-16LE", "UTF-16BE"])
def test_a_contract_works_as_editors_save_it(palms, mark, encoding):
    text = json.dumps({"command": child("print", "größe 🌴")}, indent=2, ensure_ascii=False)
    content = mark + text.replace("\n", "\r\n").encode(encoding)
    record = palms.json("run", "--spec", "-", input=content).record
    assert_event(record, "SUCCESS")
    assert "größe 🌴" in record["output"]


def test_slips_with_one_clear_meaning_are_accepted(palms):
    criteria = {"success_exit_codes": "3", "max_duration_ms": "60000", "kill_on_timeout": "true"}
    reply = palms.run({"command": child("exit", 3), "cwd": None, "replace": "false",
                       "interactive": False,
                       "exit_criteria": json.dumps(criteria)})
    assert_event(reply.record, "SUCCESS", exit_code=3)


def test_a_command_sent_as_a_json_string_is_an_argv(palms):
    assert_event(palms.run({"command": json.dumps(child("exit", 5))}).record, "FAILURE",
                 exit_code=5)


def test_every_default_can_be_spelled_out(palms):
    reply = palms.run({
        "task_id": "build-001", "command": child("print", "Finished release target"),
        "login": False, "replace": False, "lifetime": "independent", "leftovers": "kill",
        "exit_criteria": {"success_exit_codes": [0], "success_pattern": "Finished .* target",
                          "max_duration_ms": 600000, "kill_on_timeout": True,
                          "until_stopped": False, "stop_grace_ms": 5000},
        "output_policy": {"stream_to_agent": False, "summary_last_n_lines": 20, "max_bytes": 4096},
    })
    assert_event(reply.record, "SUCCESS", task_id="build-001")


def test_env_adds_replaces_and_unsets(palms):
    command = child("env", "KEPT", "env", "NEW", "env", "OLD", "env", "DROPPED", "env", "EMPTY")
    env = {"NEW": "a=b c", "OLD": "2", "DROPPED": None, "EMPTY": ""}
    record = palms.run({"command": command, "env": env},
                       env={"KEPT": "1", "OLD": "1", "DROPPED": "1"}).record
    assert palms.log(record["run_id"]).decode().splitlines() == [
        "KEPT=1", "NEW=a=b c", "OLD=2", "DROPPED is unset", "EMPTY="]


def test_a_relative_cwd_is_taken_from_the_callers_folder(palms):
    (palms.workspace / "sub").mkdir()
    record = palms.run(child("append", "here", "x"), "--cwd", "sub").record
    assert_event(record, "SUCCESS")
    assert (palms.workspace / "sub" / "here").exists()


@pytest.mark.parametrize("text", ["", "no newline", "line\n" * 50_000], ids=len)
def test_stdin_is_the_text_and_then_its_end(palms, text):
    record = palms.run({"command": child("cat"), "stdin": text}).record
    assert_event(record, "SUCCESS")
    assert palms.log(record["run_id"]) == text.encode()


def test_stdin_that_nobody_reads_does_not_hold_up_the_event(palms):
    assert_event(palms.run({"command": child("exit", 3), "stdin": "x" * (256 << 10)}).record,
                 "FAILURE", exit_code=3)


def test_stdin_stays_open_for_a_watcher(palms):
    run = palms.start({"command": child("cat"), "stdin": "first\n",
                       "exit_criteria": {"until_stopped": True}})
    assert palms.wait(run, "--timeout", "200ms").record["status"] == "RUNNING"
    assert_event(palms.stop(run).record, "TERMINATED")


def test_a_file_may_have_comments_and_trailing_commas(palms):
    spec = palms.new_path("spec")
    words = json.dumps(child("print", '/* kept */ " // too,]'))
    spec.write_text(f'// a job\n{{"command": {words[:-1]},], /* , */ }}')
    assert_event(palms.json("run", "--spec", spec).record, "SUCCESS",
                 output='1: /* kept */ " // too,]')
