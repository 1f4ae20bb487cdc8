"""The exit criteria decide the verdict, and only the system decides that a command has ended."""

import pytest

from support import alive, assert_event, child, eventually

pytestmark = pytest.mark.portable


def judged(palms, steps, **criteria):
    return palms.run({"command": child(*steps), "exit_criteria": criteria})


def test_another_code_can_mean_success(palms):
    reply = judged(palms, ["exit", 3], success_exit_codes=[0, 3])
    assert_event(reply.record, "SUCCESS", exit_code=3)
    assert reply.code == 0


def test_zero_can_mean_failure(palms):
    reply = judged(palms, [], success_exit_codes=[3])
    assert_event(reply.record, "FAILURE", exit_code=0)
    assert reply.code == 1


def test_no_code_makes_a_crash_a_success(palms):
    assert_event(judged(palms, ["crash"], success_exit_codes=[0, 139]).record, "CRASHED")


@pytest.mark.parametrize("stream", ["print", "eprint"])
def test_the_success_pattern_is_found_on_either_stream(palms, stream):
    reply = judged(palms, [stream, "Finished release target"], success_pattern="Finished .* target")
    assert_event(reply.record, "SUCCESS")


def test_a_missing_success_pattern_fails_a_clean_exit(palms):
    reply = judged(palms, ["print", "Finished", "print", "target"], success_pattern=r"d\s+target")
    assert_event(reply.record, "FAILURE", exit_code=0)
    assert reply.code == 1
    assert "success_pattern" in reply.record["summary"]


def test_the_success_pattern_does_not_excuse_a_bad_code(palms):
    reply = judged(palms, ["print", "ok", "exit", 2], success_pattern="ok")
    assert_event(reply.record, "FAILURE", exit_code=2)


def test_the_failure_pattern_outranks_a_clean_exit_and_the_success_pattern(palms):
    reply = judged(palms, ["print", "ok", "eprint", "1 skipped"], success_pattern="ok",
                   failure_pattern=r"\d+ skipped")
    assert_event(reply.record, "FAILURE", exit_code=0)
    assert "failure_pattern" in reply.record["summary"]
    assert "1 skipped" in reply.record["output"]


@pytest.mark.parametrize("env", [{}, {"API_TOKEN": "some-secret"}], ids=["plain", "with a secret"])
def test_the_line_that_matched_the_failure_pattern_is_shown_before_all_others(palms, env):
    noise = "".join(f"a.c:{number}:1: error: expected\n" for number in range(9000))
    text = noise + "before\nOLD call\nafter\n" + noise
    record = palms.run({"command": child("cat"), "stdin": text, "env": env,
                        "exit_criteria": {"failure_pattern": "^OLD"}}).record
    assert "9001: before\n9002: OLD call\n9003: after\n" in record["output"]


def test_an_absent_failure_pattern_changes_nothing(palms):
    assert_event(judged(palms, ["print", "ok"], failure_pattern="bad").record, "SUCCESS")


@pytest.mark.parametrize("text", ["all ok", "\x1b[32mall\x1b[0m ok\n", "first\r\nall ok\r\n"],
                         ids=["no newline", "colour", "CRLF"])
def test_patterns_see_decoded_lines(palms, text):
    reply = palms.run({"command": child("cat"), "stdin": text,
                       "exit_criteria": {"success_pattern": "^all ok$"}})
    assert_event(reply.record, "SUCCESS")


def test_patterns_see_what_the_log_cap_dropped(palms):
    record = palms.run({"command": child("count", 200_000),
                        "exit_criteria": {"failure_pattern": "^100000$"},
                        "output_policy": {"max_log_bytes": 65536}}).record
    assert_event(record, "FAILURE", exit_code=0)
    assert record["log"]["dropped_bytes"] > 0


def test_no_pattern_can_hang_a_run(palms):
    reply = judged(palms, ["print", "a" * 5000 + "!"], failure_pattern="^(a+)+$")
    assert_event(reply.record, "SUCCESS")


@pytest.mark.parametrize("flag", ["--success-pattern", "--failure-pattern"])
def test_a_match_does_not_end_a_run(palms, flag):
    run = palms.hold(flag, "Finished", before=("print", "Finished"))
    eventually(lambda: b"Finished" in palms.log(run.id))
    assert palms.wait(run.id, "--timeout", "50ms").record["status"] == "RUNNING"
    assert alive(run.command)


def test_a_deadline_stops_the_run(palms):
    reply = judged(palms, ["hang"], max_duration_ms=100)
    assert_event(reply.record, "TIMEOUT")
    assert reply.code == 124
    assert reply.record["duration_ms"] >= 100


def test_a_deadline_outranks_the_clean_exit_that_it_causes(palms):
    reply = judged(palms, ["exit-on-stop", 0, "hang"], max_duration_ms=300)
    assert_event(reply.record, "TIMEOUT")
    assert reply.code == 124


def test_a_deadline_holds_with_nobody_waiting(palms):
    run = palms.start(child("hang"), "--max-duration", "100ms")
    eventually(lambda: palms.show(run)["status"] == "TIMEOUT")


def test_the_event_of_an_overdue_run_says_so(palms):
    run = palms.hold("--max-duration", "50ms", "--no-kill-on-timeout")
    eventually(lambda: palms.show(run.id)["duration_ms"] > 50)
    run.gate.open()
    eventually(lambda: palms.show(run.id)["status"] == "SUCCESS")
    assert "overran the 50 ms" in palms.show(run.id)["summary"]


def test_a_run_that_is_stopped_in_its_queue_says_that_it_never_started(palms):
    palms.hold("--queue", "one")
    record = palms.stop(palms.start(child(), "--queue", "one")).record
    assert "before it started" in record["summary"]


def test_a_distant_deadline_does_not_delay_the_event(palms):
    reply = judged(palms, [], max_duration_ms=2**40, max_silence_ms=2**40)
    assert_event(reply.record, "SUCCESS")


def test_a_deadline_is_no_expected_end_for_a_server(palms):
    reply = judged(palms, ["hang"], max_duration_ms=50, until_stopped=True)
    assert_event(reply.record, "TIMEOUT")
    assert reply.code == 124


def test_a_server_that_fails_by_itself_has_failed(palms):
    reply = judged(palms, ["exit", 2], until_stopped=True)
    assert_event(reply.record, "FAILURE", exit_code=2)
    assert reply.code == 2


def test_the_output_policy_bounds_the_event(palms):
    def output(**policy):
        return palms.run({"command": child("count", 500), "output_policy": policy}).record["output"]

    three = output(summary_last_n_lines=3)
    assert "498" in three and "500" in three and "496" not in three
    small = output(summary_last_n_lines=400, max_bytes=200)
    assert len(small.encode()) <= 200 and "500" in small
