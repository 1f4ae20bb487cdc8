"""A bash or zsh script is judged by the exit codes of its steps."""

import os
import shutil
import sys

import pytest

from support import eventually
from support.shell_tool import ShellCall, run_of

PYTHON_WRITER = f"{sys.executable} -c 'for i in range(10**7): print(i)'"
SLOW_PYTHON_WRITER = f"{sys.executable} -c 'import time\nwhile 1: print(1); time.sleep(.02)'"
NODE_WRITER = "node -e 'setInterval(() => process.stdout.write(`y\\n`), 1)'"


@pytest.fixture(params=["bash", "zsh"])
def shell(request):
    return shutil.which(request.param) or pytest.skip(f"{request.param} is not installed")


@pytest.fixture(autouse=True)
def programs(palms):
    folder = palms.new_path("bin")
    folder.mkdir()
    for name, body in {"bad": "echo broken; exit 2", "good": "echo fine",
                       "loud": "seq 100; exit 1"}.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    palms.env["PATH"] = f"{folder}{os.pathsep}{palms.env['PATH']}"
    (palms.workspace / "x").mkdir()


def judged(palms, shell, script, *flags):
    reply = palms.run(script, "--shell", shell, *flags)
    record = reply.record
    assert "warnings" not in record
    assert reply.code == (0 if record["status"] == "SUCCESS" else record["exit_code"])
    steps = [(step["command"], step["exit_code"]) for step in record.get("failed_steps", [])]
    return record["status"], record["exit_code"], steps


BAD = [("bad", 2)]
FAILS = ("FAILURE", 2, BAD)
NAMES_IT = ("SUCCESS", 0, BAD)
CLEAN = ("SUCCESS", 0, [])

VERDICTS = {
    "bad 2>&1 | tail -20": FAILS,
    "cd x && bad | tee log | tail": FAILS,
    "bad; echo done": FAILS,
    'bad >log 2>&1; echo "rc=$?"; tail log': FAILS,
    "bad | tail && good": FAILS,
    "nosuchprogram | tail": ("FAILURE", 127, [("nosuchprogram", 127)]),
    "bad; good": NAMES_IT,
    "bad || true": CLEAN,
    "bad | tail || true": CLEAN,
    "if bad; then echo yes; fi": CLEAN,
    "! bad": CLEAN,
    "bad; exit 0": NAMES_IT,
    "seq 1000000 | head -1": CLEAN,
    f"{PYTHON_WRITER} | head -1": CLEAN,
    f"{SLOW_PYTHON_WRITER} 2>&1 | cat | head -1": CLEAN,
    f"{NODE_WRITER} | head -1": CLEAN,
    "good | grep absent | head": CLEAN,
    "good | diff - /dev/null | head": CLEAN,
    "good | cmp - /dev/null | head": CLEAN,
    # A writer that had finished was not cut off, whatever its reader left unread.
    "loud | head -1": ("FAILURE", 1, [("loud", 1)]),
    "good; grep -c absent /dev/null; echo done": CLEAN,
    "good; which nosuchprogram; echo done": CLEAN,
    "timeout 60 bad | head": ("FAILURE", 2, [("timeout 60 bad", 2)]),
    "bad | grep -v x | tail": FAILS,
    "bad | grep absent": FAILS,
    "bad |& tail": FAILS,
    "good | grep absent": ("FAILURE", 1, []),
    "good; bad": FAILS,
    "cd x && bad": FAILS,
    "mkdir y && cd $_ && good y && ls ../$_ && bad | tail": FAILS,
    "bad && echo ok; echo done": FAILS,
    "bad | tail || exit 1": FAILS,
    "bad | tail; exit $?": FAILS,
    "bad; exit 5": ("FAILURE", 5, BAD),
    "bad; sleep 0; ls; git --no-pager --version": FAILS,
    "bad; [ $? -eq 2 ]": NAMES_IT,
    "bad; if [ $? -ne 0 ]; then echo failed; fi": FAILS,
    "out=$(bad 2>&1); echo $out": ("FAILURE", 2, [("out=$(bad 2>&1)", 2)]),
    "(cd x && bad); echo done": FAILS,
    "(exit 3); echo done": ("FAILURE", 3, [("(exit 3)", 3)]),
    "(set -e; bad; good); echo done": FAILS,
    "{ bad; echo done; } 2>&1 | tail": FAILS,
    "{ seq 1000000; echo done; } | head -1": CLEAN,
    "for i in 1 2; do bad | tail; done": FAILS,
    "for i in a b; do [ $i = a ] && echo $i; done | sort": CLEAN,
    "f() { bad | tail; }; f": FAILS,
    "f() { bad | tail; }; f && good": FAILS,
    "f() { bad; echo x; }; g() { f; }; g; echo done": FAILS,
    "f() { bad; }; f || true": CLEAN,
    "say() { echo $1; }; bad; say done": FAILS,
    "set -e; good; bad; good": FAILS,
    "set -ex; bad | tail; echo done": FAILS,
    "set -o pipefail; bad | tail; echo done": FAILS,
    "trap 'echo bye' EXIT; bad | tail": FAILS,
    "bad; exec good": NAMES_IT,
    "exec >log 2>&1; bad; echo done": FAILS,
    "bad <<EOF | tail\nit's; here\nEOF\n# a comment\necho done": FAILS,
    "bad | tail; echo ${PIPESTATUS[0]} ${pipestatus[1]}": FAILS,
    "grep -q a /dev/null && echo found; echo done": CLEAN,
    "grep a /dev/null; echo a | cat": CLEAN,
    "cat missing | tail": ("FAILURE", 1, [("cat missing", 1)]),
    "sleep 60 & kill $!; wait $!; echo stopped": CLEAN,
}


@pytest.mark.parametrize("script", VERDICTS)
def test_verdict(palms, shell, script):
    if "node" in script and not shutil.which("node"):
        pytest.skip("node is not installed")
    assert judged(palms, shell, script) == VERDICTS[script]


@pytest.mark.linux
def test_a_writer_that_is_slow_to_exit_was_not_cut_off(palms, shell):
    writer = "sh -c 'seq 9; sleep .2; exit 1'"
    assert judged(palms, shell, f"{writer} | head -1") == ("FAILURE", 1, [(writer, 1)])


def test_a_writer_that_goes_on_later_is_cut_off_at_that_write(palms, shell):
    assert judged(palms, shell, "sh -c 'echo a; sleep .7; echo b; touch on' | head -1") == CLEAN
    assert not (palms.workspace / "on").exists()


@pytest.mark.parametrize("wrapper, status", [
    (["env", "A=1"], "FAILURE"), (["nice", "-n", "1", "env", "A=1"], "FAILURE"),
    (["env", "-i"], "SUCCESS"),
])
def test_a_shell_behind_a_wrapper_is_judged_if_it_gets_the_variables(palms, shell, wrapper, status):
    record = palms.run([*wrapper, shell, "-c", "false | cat"]).record
    assert (record["status"], record.get("output", "")) == (status, "")


def test_the_first_sentence_names_a_failure_that_later_work_made_up_for(palms):
    summary = palms.run("bad; good").record["summary"]
    assert "`bad` failed with exit code 2" in summary.split(". ")[0]


def test_success_exit_codes_apply_to_the_deciding_step(palms, shell):
    codes = {"success_exit_codes": [2]}
    record = palms.run({"script": "bad | tail", "shell": shell, "exit_criteria": codes}).record
    assert (record["status"], record["exit_code"]) == ("SUCCESS", 2)
    assert "failed_steps" not in record


def test_five_steps_are_listed_and_the_deciding_one_is_among_them(palms):
    _, _, steps = judged(palms, "bash", "; ".join(f"bad {n}" for n in range(8)) + "; echo done")
    assert [command for command, _ in steps] == ["bad 0", "bad 1", "bad 2", "bad 3", "bad 7"]


def test_a_shell_given_as_the_command_is_followed(palms, shell):
    record = palms.run([shell, "-ec", '"$1" | tail', "name", "bad"]).record
    assert (record["status"], record["exit_code"]) == ("FAILURE", 2)


def test_a_crash_of_the_last_command_is_still_seen(palms, shell):
    record = palms.run("cd x && sh -c 'kill -SEGV $$'", "--shell", shell).record
    assert record["status"] == "CRASHED"


def test_a_script_that_cannot_be_followed_says_so(palms):
    record = palms.run("trap : DEBUG; bad | tail").record
    assert record["status"] == "SUCCESS"
    assert "only the shell's exit code" in record["warnings"][0]


def test_a_failed_step_shows_no_secret(palms):
    record = palms.run("bad made-up-value-1 | tail", env={"API_TOKEN": "made-up-value-1"}).record
    assert record["failed_steps"] == [{"command": "bad [masked]", "exit_code": 2}]


@pytest.mark.parametrize("script", ["bad 2>&1 | tail -1", "bad; echo 'it'\\''s done'", "bad; good"])
def test_the_prefix_keeps_the_shells_code_and_adds_one_line(palms, script):
    plain = ShellCall(palms, script, plain=True).finish()
    call = ShellCall(palms, script)
    reply = call.finish()
    *own, added = reply.stdout.splitlines(keepends=True)
    assert (reply.code, b"".join(own)) == (0, plain.stdout)
    assert added.startswith(b"palms: `bad` failed with exit code 2")
    assert call.folder == str(palms.workspace)


def test_the_prefix_adds_nothing_to_a_failure_that_shows(palms):
    plain = ShellCall(palms, "good; bad", plain=True).finish()
    assert ShellCall(palms, "good; bad").finish() == plain


def test_the_prefix_logs_what_the_tail_held_back(palms):
    assert ShellCall(palms, "seq 5 | tail -1").finish().stdout == b"5\n"
    assert palms.log(run_of(palms, "seq 5 | tail -1")["run_id"]) == b"1\n2\n3\n4\n5\n"


@pytest.mark.parametrize("closing", ["tail -3", "grep -v 50 | tail -n 3", "tee copy | tail -3"])
def test_the_log_has_the_works_lines_once_and_the_output_is_the_scripts(palms, shell, closing):
    record = palms.run(f"echo a; seq 3000 | {closing}; echo b", "--shell", shell).record
    assert record["output"].splitlines() == ["1: a", "…", "2999: 2998", "3000: 2999",
                                             "3001: 3000", "3002: b"]
    assert palms.log(record["run_id"]).decode().split() == ["a", *map(str, range(1, 3001)), "b"]


@pytest.mark.parametrize("script", ["seq 7 9 | tail -1 >f", "x=$(seq 7 9 | tail -1)",
                                    "seq 7 9 | sed s/./x/ | tail -1", "exec >f; seq 7 9 | tail -1"])
def test_what_a_script_keeps_from_its_output_stays_out_of_the_log(palms, script):
    assert b"7" not in palms.log(palms.run(script).record["run_id"])


def test_a_timeout_shows_what_the_work_printed(palms, shell):
    record = palms.run("sh -c 'echo test 7 hangs; sleep 60' 2>&1 | tail -20", "--shell", shell,
                       "--max-duration", "2s").record
    assert record["status"] == "TIMEOUT"
    assert "test 7 hangs" in record["output"]


def test_a_server_behind_a_tail_becomes_ready(palms, shell):
    record = palms.begin("start", "sh -c 'echo listening; sleep 60' | grep -v x | tail", "--shell",
                         shell, "--until-stopped", "--ready-pattern", "listening").finish().record
    assert record["status"] == "READY"


def test_a_failure_pattern_sees_a_line_that_the_tail_drops(palms):
    assert palms.run("seq 9 | tail -1", "--failure-pattern", "^3$").record["status"] == "FAILURE"


def test_a_script_goes_on_without_its_keeper(palms):
    gate = palms.workspace / "go"
    palms.start("echo $$ >pid; until [ -e go ]; do sleep 0.02; done; seq 99999 | tail -1 | cat >f; "
                "seq 99999 | head -1 >>f; touch end")
    palms.keeper_of(palms.process_in("pid")).kill()
    gate.touch()
    eventually((palms.workspace / "end").exists)
    assert (palms.workspace / "f").read_text() == "99999\n1\n"


@pytest.mark.parametrize("name", ["bash", "zsh", "sh"])
def test_a_long_script_runs_and_its_secret_is_not_stored(palms, name):
    body = "a line with $x, `y` and made-up-value-1\n" * 30_000
    script = f"cat >f <<'EOF'\n{body}EOF\nread line; echo $line; ls /dev/fd/ >fds; bad"
    record = palms.run({"script": script, "shell": name, "stdin": "typed\n"},
                       env={"API_TOKEN": "made-up-value-1"}).record
    assert (record["exit_code"], palms.log(record["run_id"])) == (2, b"typed\nbroken\n")
    assert (palms.workspace / "f").read_text() == body
    assert len((palms.workspace / "fds").read_text().split()) == 4
    stored = [path for path in palms.state.rglob("*") if path.is_file()]
    assert not [path for path in stored if b"made-up-value-1" in path.read_bytes()]
