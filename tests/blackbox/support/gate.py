"""A gate holds commands at a known point until the test opens it.

It is a file lock, so nothing polls or sleeps, and it opens by itself if the test dies.
"""

import fcntl

from .programs import child_script


class Gate:
    def __init__(self, path, read_pid):
        self._lock = open(path, "wb")
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        self._pid_file = f"{path}.pid"
        self._read_pid = read_pid
        self.steps = ("pid", self._pid_file, "gate", str(path))

    @property
    def script(self):
        """The gate as a shell command. For the test child, use `steps`."""
        return child_script(*self.steps)

    def reached(self):
        """Waits until a command is held here, and returns its process."""
        return self._read_pid(self._pid_file)

    def open(self):
        if not self._lock.closed:
            fcntl.flock(self._lock, fcntl.LOCK_UN)
            self._lock.close()
