"""A run is its whole process tree, but for shared helpers and other runs."""

import shlex
import shutil

import psutil
import pytest

from support import alive, assert_event, child, child_script, eventually, gone, leftovers


def test_a_background_child_that_holds_the_output_does_not_delay_the_event(palms):
    record = palms.run("sleep 60 & echo built").record
    assert_event(record, "SUCCESS", exit_code=0)
    [leftover] = record["leftovers"]
    assert leftover["action"] == "killed"
    assert not psutil.pid_exists(leftover["pid"])
    assert "built" in record["output"]
    assert "left" in record["summary"]


@pytest.mark.portable
@pytest.mark.parametrize("how", ["spawn", "detach"])
@pytest.mark.parametrize("manner", [(), ("ignore-stop",)], ids=["obedient", "stubborn"])
def test_leftovers_are_gone_before_the_event(palms, how, manner):
    run = palms.hold("--stop-grace", "100ms", before=(how, "[", *manner, "pid", "pid", "hang", "]"))
    leftover = palms.process_in("pid")
    run.gate.open()
    record = palms.wait(run.id).record
    assert not alive(leftover)
    assert_event(record, "SUCCESS", exit_code=0)
    assert leftovers(record) == {leftover.pid: "killed"}
    assert "palms_test_child" in record["leftovers"][0]["command"]


@pytest.mark.portable
def test_a_stop_during_the_sweep_does_not_change_the_exit_before_it(palms):
    run = palms.hold("--stop-grace", "500ms", then=("exit", 3),
                     before=("spawn", "[", "ignore-stop", "pid", "pid", "hang", "]"))
    leftover = palms.process_in("pid")
    run.gate.open()
    gone(run.command)
    assert_event(palms.stop(run.id).record, "FAILURE", exit_code=3)
    assert not alive(leftover)


@pytest.mark.portable
def test_a_kept_leftover_can_go_on_writing_and_its_keeper_leaves_after_it(palms):
    later = palms.gate()
    run = palms.hold("--leftovers", "keep", before=(
        "spawn", "[", *later.steps, "count", 100_000, "append", "survived", "x", "]"))
    leftover, keeper = later.reached(), palms.keeper_of(run.command)
    run.gate.open()
    record = palms.wait(run.id).record
    assert_event(record, "SUCCESS")
    assert leftovers(record) == {leftover.pid: "kept"}
    later.open()
    gone(leftover, keeper)
    assert (palms.workspace / "survived").exists()
    assert palms.log(run.id) == b""


def test_a_kept_leftover_that_floods_the_output_does_not_delay_the_event(palms):
    record = palms.run("yes & echo $! >pid; exit 3", "--leftovers", "keep").record
    flood = palms.process_in("pid")
    flood.kill()
    assert_event(record, "FAILURE", exit_code=3)
    assert leftovers(record) == {flood.pid: "kept"}


@pytest.mark.linux
def test_a_stop_reaches_a_grandchild_in_another_session(palms):
    run = palms.start("(setsid sleep 60 >/dev/null 2>&1 & echo $! >far); echo $$ >near; sleep 60")
    tree = [palms.process_in("far"), palms.process_in("near")]
    tree += tree[1].children()
    assert_event(palms.stop(run).record, "TERMINATED")
    assert not any(map(alive, tree))


@pytest.mark.portable
@pytest.mark.parametrize("policy", ["kill", "keep"])
def test_a_stop_ends_every_generation(palms, policy):
    run = palms.hold("--stop-grace", "100ms", "--leftovers", policy, before=(
        "spawn", "[", "detach", "[", "ignore-stop", "spawn", "[", "pid", "c", "hang", "]",
        "pid", "b", "hang", "]", "pid", "a", "hang", "]"))
    tree = [run.command, *map(palms.process_in, "abc")]
    assert_event(palms.stop(run.id).record, "TERMINATED")
    assert not any(map(alive, tree))


@pytest.mark.linux
def test_a_stop_catches_up_with_a_tree_that_keeps_forking(palms):
    # Every process of the tree shares the lock, so it is free only when none is left.
    run = palms.start("exec 9>tree.lock; flock 9; trap '' TERM; echo $$ >pid; "
                      "for i in $(seq 300); do (setsid sleep 30 &); done; sleep 30",
                      "--stop-grace", "20ms")
    palms.process_in("pid")
    assert_event(palms.stop(run).record, "TERMINATED")
    assert palms.spawn(["flock", "-n", "tree.lock", "true"]).finish().code == 0


def test_a_leftover_that_moves_from_pid_to_pid_is_not_missed(palms):
    record = palms.run("exec 9>tree.lock; flock 9; "
                       "hop() { if (($1)); then hop $(($1 - 1)) & else exec sleep 30; fi; }; "
                       "hop 100", "--stop-grace", "0ms").record
    assert_event(record, "SUCCESS")
    assert palms.spawn(["flock", "-n", "tree.lock", "true"]).finish().code == 0


def test_a_lock_is_free_when_stop_returns(palms):
    run = palms.start("flock build.lock sleep 60")
    eventually(lambda: palms.spawn(["flock", "-n", "build.lock", "true"]).finish().code != 0)
    palms.stop(run)
    assert_event(palms.run("flock -n build.lock true").record, "SUCCESS")


def end(palms, run, gate, ending):
    if ending == "stop":
        return palms.stop(run).record
    gate.open()
    return palms.wait(run).record


@pytest.mark.parametrize("ending", ["exit", "stop"])
def test_a_run_started_by_a_run_outlives_it(palms, ending):
    inner_gate, outer_gate = palms.gate(), palms.gate()
    start = [palms.program, "start", "--task-id", "inner", "--", *child(*inner_gate.steps)]
    outer = palms.start(f"{shlex.join(start)}; {outer_gate.script}")
    inner = inner_gate.reached()
    outer_gate.reached()
    actions = leftovers(end(palms, outer, outer_gate, ending))
    assert "kept" in (actions.get(inner.pid), actions.get(palms.keeper_of(inner).pid))
    inner_gate.open()
    assert_event(palms.wait("inner").record, "SUCCESS")


HELPERS = {
    "sccache": ("sccache", []),
    "gradle": ("java", ["print", "org.gradle.launcher.daemon.bootstrap.GradleDaemon"]),
    "ssh agent": ("ssh-agent", []),
}


@pytest.mark.linux
@pytest.mark.parametrize("ending", ["exit", "stop"])
@pytest.mark.parametrize("name, steps", HELPERS.values(), ids=HELPERS)
def test_a_shared_helper_is_kept_and_can_still_write(palms, name, steps, ending):
    program = shutil.copy(child()[0], palms.scratch / name)
    later, gate = palms.gate(), palms.gate()
    server = [str(program), *steps, *later.steps, "count", "100000", "append", "survived", "x"]
    run = palms.start(f"setsid {shlex.join(server)} & {gate.script}")
    helper = later.reached()
    gate.reached()
    assert leftovers(end(palms, run, gate, ending))[helper.pid] == "kept"
    later.open()
    gone(helper)
    assert (palms.workspace / "survived").exists()


@pytest.mark.linux
@pytest.mark.parametrize("ending", ["exit", "stop"])
def test_an_ssh_master_is_kept(palms, ending):
    program = shutil.copy(child()[0], palms.scratch / "ssh")
    gate = palms.gate()
    # As ControlPersist leaves it: in a session of its own, under a title.
    titled = f"exec -a 'ssh: /tmp/control [mux]' {program} pid pid hang"
    run = palms.start(f"setsid bash -c {shlex.quote(titled)} & {gate.script}")
    master = palms.process_in("pid")
    gate.reached()
    assert leftovers(end(palms, run, gate, ending))[master.pid] == "kept"
    assert alive(master)


@pytest.mark.linux
@pytest.mark.parametrize("words, action", [
    ("-fNM -S control far", "kept"),
    ("-p2222 -o ServerAliveInterval 60 far -o ControlMaster=auto", "kept"),
    ("-F config -W [far]:22 jump", "kept"),
    ("far python -W ignore train.py", "killed"),
    ("-t -o BatchMode=yes far gcc -MM a.c", "killed"),
])
def test_only_its_own_options_make_an_ssh_a_helper(palms, words, action):
    gate = palms.gate()
    titled = f"exec -a 'ssh {words}' {child()[0]} pid pid hang"
    run = palms.start(f"setsid bash -c {shlex.quote(titled)} & {gate.script}")
    ssh = palms.process_in("pid")
    gate.reached()
    assert leftovers(end(palms, run, gate, "exit"))[ssh.pid] == action


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
@pytest.mark.parametrize("ending", ["exit", "stop"])
def test_a_tmux_server_is_kept_with_its_panes(palms, ending):
    pane_gate, gate = palms.gate(), palms.gate()
    tmux = "tmux -f /dev/null -S ./tmux.socket"
    run = palms.start(f"{tmux} new-session -d {pane_gate.script}; {gate.script}")
    pane = pane_gate.reached()
    server = palms.track(pane.parent())
    gate.reached()
    assert leftovers(end(palms, run, gate, ending))[server.pid] == "kept"
    assert alive(pane)
    assert palms.spawn([*tmux.split(), "has-session"]).finish().code == 0


@pytest.mark.linux
def test_a_stop_keeps_a_helper_in_the_background_and_ends_its_client(palms):
    program = shlex.quote(str(shutil.copy(child()[0], palms.scratch / "sccache")))
    run = palms.start(f"{program} pid server hang & {program} pid client hang; true")
    server, client = palms.process_in("server"), palms.process_in("client")
    assert leftovers(palms.stop(run).record) == {server.pid: "kept"}
    assert alive(server) and not alive(client)


def test_a_command_that_only_mentions_a_helper_is_not_one(palms):
    run = palms.hold(before=("spawn", "[", "print", "sccache", "print", "tmux", "pid", "pid",
                             "hang", "]"))
    leftover = palms.process_in("pid")
    run.gate.open()
    assert leftovers(palms.wait(run.id).record) == {leftover.pid: "killed"}


def test_a_helper_that_is_the_command_itself_can_be_stopped(palms):
    program = shutil.copy(child()[0], palms.scratch / "sccache")
    run = palms.start([program, "pid", "pid", "hang"])
    command = palms.process_in("pid")
    assert_event(palms.stop(run).record, "TERMINATED")
    assert not alive(command)


def test_a_stop_spares_a_twin_outside_of_palms(palms):
    script = child_script("hang")
    twin = palms.spawn(child("hang"))
    assert_event(palms.stop(palms.start(script)).record, "TERMINATED")
    assert twin.running
