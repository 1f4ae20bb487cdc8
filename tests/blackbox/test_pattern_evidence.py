"""Patterns judge what the command itself printed."""

from support import assert_event


def test_a_secret_that_is_an_ordinary_word_changes_no_verdict(palms):
    env = {"DB_PASSWORD": "password"}
    script = "echo password authentication failed"
    failed = palms.run(script, "--failure-pattern", "password auth", env=env).record
    assert_event(failed, "FAILURE")
    assert "password" not in failed["summary"] + failed["output"]
    assert_event(palms.run(script, "--success-pattern", "password auth", env=env).record, "SUCCESS")


def test_what_leftovers_say_to_being_ended_is_no_verdict(palms):
    script = ("mkfifo up; (trap 'echo ERROR; exit' TERM; sleep 60 & echo >up; wait) & "
              "read <up; printf ok")
    record = palms.run(script, "--failure-pattern", "ERROR", "--success-pattern", "ok").record
    assert_event(record, "SUCCESS")
    assert "ERROR" in record["output"]
