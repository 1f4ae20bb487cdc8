"""Patterns judge what the command itself printed."""

from support import assert_event


def test_a_secret_that_a_pattern_names_changes_no_verdict(palms):
    env = {"DB_PASSWORD": "hunter22"}
    script = "echo hunter22 authentication failed"
    failed = palms.run(script, "--failure-pattern", "hunter22 auth", env=env).record
    assert_event(failed, "FAILURE")
    assert "hunter22" not in failed["summary"] + failed["output"]
    assert_event(palms.run(script, "--success-pattern", "hunter22 auth", env=env).record, "SUCCESS")


def test_what_leftovers_say_to_being_ended_is_no_verdict(palms):
    script = ("mkfifo up; (trap 'echo ERROR; exit' TERM; sleep 60 & echo >up; wait) & "
              "read <up; printf ok")
    record = palms.run(script, "--failure-pattern", "ERROR", "--success-pattern", "ok").record
    assert_event(record, "SUCCESS")
    assert "ERROR" in record["output"]
