"""A run leaves its caller's systemd scope. The user's systemd is a stand-in on a private bus."""

import shutil
import subprocess
import tempfile
import threading

import pytest
from support import assert_event, eventually

pytestmark = pytest.mark.linux

UNLIMITED = 2**64 - 1


class Systemd:
    """Answers as the user's manager does, notes what it is asked, and changes nothing."""

    def __init__(self, folder):
        from jeepney.bus_messages import message_bus
        from jeepney.io.blocking import open_dbus_connection

        self.env = {"XDG_RUNTIME_DIR": folder}
        self.unit = "vte_2dspawn_2d1_2escope"
        self.limits = {}
        self.silent = False
        self.answering = threading.Event()
        self.answering.set()
        self.calls = []
        self._done = False
        config = f"{folder}/bus.conf"
        with open(config, "w") as file:
            file.write(f"""<busconfig><listen>unix:path={folder}/bus</listen><auth>EXTERNAL</auth>
                <policy context="default"><allow own="*"/><allow send_destination="*"/>
                <allow receive_sender="*"/></policy></busconfig>""")
        self._bus = subprocess.Popen(["dbus-daemon", "--config-file", config, "--print-address"],
                                     stdout=subprocess.PIPE, text=True)
        self._connection = open_dbus_connection(self._bus.stdout.readline().strip(),
                                                auth_timeout=60)
        self._connection.send_and_get_reply(message_bus.RequestName("org.freedesktop.systemd1"))
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def _serve(self):
        from jeepney import HeaderFields, MessageType, new_method_return

        while not self._done:
            try:
                message = self._connection.receive(timeout=0.1)
            except TimeoutError:
                continue
            if message.header.message_type == MessageType.method_call:
                method = message.header.fields[HeaderFields.member]
                self.answering.wait()
                if not self.silent:
                    self._connection.send(
                        new_method_return(message, *self._answer(method, message.body)))
                self.calls.append((method, message.body))

    def _answer(self, method, body):
        if method == "GetUnitByPID":
            return "o", (f"/org/freedesktop/systemd1/unit/{self.unit}",)
        if method == "Get":
            limit = ("t", self.limits.get(body[1], UNLIMITED))
            return "v", (("s", "work.slice") if body[1] == "Slice" else limit,)
        return ("o", ("/job/1",)) if method == "StartTransientUnit" else ()

    def asked(self, method):
        return [body for name, body in self.calls if name == method]

    def close(self):
        self._done = True
        self.answering.set()
        self._thread.join()
        self._connection.close()
        self._bus.terminate()
        self._bus.communicate()


@pytest.fixture
def systemd():
    folder = tempfile.mkdtemp(dir="/tmp")  # a socket's path is short
    manager = Systemd(folder)
    yield manager
    manager.close()
    shutil.rmtree(folder)


def test_a_lasting_run_moves_with_its_whole_tree_to_a_scope_of_its_own(palms, systemd):
    systemd.answering.clear()  # until the tree is whole
    run = palms.hold(before=("detach", "[", "pid", "orphan", "hang", "]"), env=systemd.env)
    systemd.answering.set()
    unit = f"palms-{run.id}.scope"
    tree = [(unit, "", [process.pid]) for process in (run.command, palms.process_in("orphan"))]
    eventually(lambda: all(move in systemd.asked("AttachProcessesToUnit") for move in tree))
    [(name, _, properties, _)] = systemd.asked("StartTransientUnit")
    assert (name, dict(properties)) == (unit, {
        "PIDs": ("au", [palms.keeper_of(run.command).pid]), "Slice": ("s", "work.slice"),
        "Delegate": ("b", True), "CollectMode": ("s", "inactive-or-failed")})
    run.gate.open()
    assert_event(palms.wait(run.id).record, "SUCCESS")


@pytest.mark.parametrize("fact, value, last", [
    ("unit", "runner_2eservice", "GetUnitByPID"),
    ("limits", {"MemoryMax": 1 << 30}, "Get"),
    ("silent", True, "GetUnitByPID")], ids=["service", "limited", "no answer"])
def test_a_run_stays_where_it_is_and_ends_as_ever(palms, systemd, fact, value, last):
    setattr(systemd, fact, value)
    run = palms.hold(env=systemd.env)
    eventually(lambda: systemd.asked(last))
    run.gate.open()
    assert_event(palms.wait(run.id).record, "SUCCESS")
    assert [name for name, _ in systemd.calls][-1] == last and len(systemd.asked(last)) == 1
