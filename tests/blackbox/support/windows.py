"""What differs when the program under test is palms.exe, on Windows itself or under Wine."""

import contextlib
import os
import signal
import sys
import types

import psutil

NATIVE = os.name == "nt"
WINDOWS = NATIVE or os.environ.get("PALMS_BIN", "").endswith(".exe")
WINE = WINDOWS and not NATIVE

_KEPT_NATIVELY = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAMFILES")


def let_posix_tests_be_imported():
    """A file's other tests name these at import. Only its portable tests then run."""
    for name in ("fcntl", "pty", "resource", "termios"):
        sys.modules.setdefault(name, types.ModuleType(name))
    for name in ("SIGHUP", "SIGQUIT", "SIGKILL", "SIGPIPE", "SIGUSR1", "SIGSTOP", "SIGCONT"):
        setattr(signal, name, signal.SIGTERM)
    os.geteuid = lambda: -1


def environment(home, temp):
    """What to add to a test's environment."""
    if NATIVE:
        folders = {"USERPROFILE": home, "APPDATA": home / "Roaming", "LOCALAPPDATA": home / "Local",
                   "TEMP": temp, "TMP": temp}
        return {**{name: os.environ.get(name) for name in _KEPT_NATIVELY}, **folders}
    if not WINE:
        return {}
    assert "WINEPREFIX" in os.environ, "run palms.exe with ./dev test --wine"
    # Wine finds its server through TMPDIR, and gives WINETEMP to programs as TEMP.
    return {**{name: value for name, value in os.environ.items() if name.startswith("WINE")},
            "TMPDIR": os.environ.get("TMPDIR"), "WINETEMP": shown(temp), "WINETMP": shown(temp)}


def command(argv):
    if WINE and os.fsdecode(argv[0]).endswith(".exe"):
        return [os.environ["WINELOADER"], *argv]
    return argv


def shown(path):
    """A path as the program prints it."""
    return ("Z:" if WINE else "") + path.as_posix()


class Process(psutil.Process):
    """A process from the test child's `pid` step. Under Wine, PALMS knows it by another pid."""

    _by_windows_pid = {}

    def __init__(self, line):
        pid, *under_wine = line.split()
        super().__init__(int(pid))
        if under_wine:
            self._by_windows_pid[int(under_wine[0])] = self.pid
            self.run_id = under_wine[1]

    @classmethod
    def pid_of(cls, reported):
        """The pid on this system, for one that PALMS has reported."""
        return cls._by_windows_pid.get(reported, reported)

    def keeper(self):
        if not WINE:
            return self.parent()
        # Under Wine every process is an orphan.
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.cmdline()[:2] == ["palms-keeper", self.run_id]:
                    return process
        raise AssertionError(f"run {self.run_id} has no keeper")
