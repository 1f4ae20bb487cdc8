"""A run whose own command is `ssh`, which follows a log on another machine."""

import shlex

import pytest
from support import alive, assert_event, gone
from support.far_end import SSH, SSHD, FarEnd

pytestmark = pytest.mark.skipif(not (SSH and SSHD), reason="needs OpenSSH")


class LoggingEnd(FarEnd):
    def ssh(self, script, *options):
        return shlex.join(["ssh", *options, "far", script])

    def watch(self, *flags):
        """Returns the run's id, and the `tail` at the far end."""
        self.log("INFO started")
        follow = self.ssh("echo $$ >~/tail.pid; exec tail -f ~/app.log")
        run = self._palms.start(f"{follow} | grep --line-buffered ERROR", *flags)
        return run, self._palms.process_in(self.home / "tail.pid")

    def log(self, line):
        with open(self.home / "app.log", "a") as log:
            print(line, file=log)


@pytest.fixture
def far(palms):
    end = LoggingEnd(palms)
    yield end
    end.close()


def warns_of_the_far_end(record):
    return any("far end of ssh" in warning for warning in record.get("warnings", []))


def test_the_agent_hears_of_a_line_and_a_stop_warns_of_the_far_end(palms, far):
    run, tail = far.watch("--until-stopped", "--notify-pattern", "ERROR")
    waiter = palms.background("wait", "--json", run)
    far.log("INFO fine\nERROR disk full")
    (notice,) = waiter.finish().record["notices"]
    assert (notice["kind"], notice["lines"]) == ("match", ["ERROR disk full"])
    assert alive(tail)
    record = palms.stop(run).record
    assert_event(record, "TERMINATED", leftovers=None)
    assert warns_of_the_far_end(record) and palms.wait(run).code == 0


def test_a_stop_pattern_warns_of_the_far_end(palms, far):
    run, _ = far.watch("--stop-pattern", "fatal")
    far.log("ERROR fatal")
    reply = palms.wait(run)
    assert_event(reply.record, "TERMINATED")
    assert reply.code == 0 and warns_of_the_far_end(reply.record)


@pytest.mark.parametrize("by_pattern", [False, True])
def test_a_stop_command_ends_the_remote_tail(palms, far, by_pattern):
    run, tail = far.watch("--stop-pattern", "fatal", "--stop-grace", "30s",
                          "--stop-command", far.ssh('kill "$(cat ~/tail.pid)" && touch ~/killed'))
    if by_pattern:
        far.log("ERROR fatal")
    record = (palms.wait(run) if by_pattern else palms.stop(run)).record
    assert_event(record, "TERMINATED", warnings=None)
    gone(tail)
    assert (far.home / "killed").exists()


def test_a_master_is_kept_with_its_way_through_a_jump_host(palms, far):
    shared = ("-S", "master", "-o", "ControlMaster=auto", "-o", "ControlPersist=60")
    kept = palms.run(far.ssh("true", "-J", "jump", *shared)).record["leftovers"]
    try:
        assert [leftover["action"] for leftover in kept] == ["kept", "kept"]
        through_the_master = far.ssh("true", "-S", "master", "-o", "ProxyCommand=false")
        assert_event(palms.run(through_the_master).record, "SUCCESS")
    finally:
        palms.run(far.ssh("true", "-S", "master", "-O", "exit"))
