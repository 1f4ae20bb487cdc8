"""A gate holds commands at a known point until the test opens it.

It is a file lock, so nothing polls or sleeps, and it opens by itself if the test dies.
"""

from .programs import child_script
from .windows import NATIVE, WINE

if NATIVE:
    import msvcrt
else:
    import fcntl


def _set_lock(file, held):
    if NATIVE:
        msvcrt.locking(file.fileno(), msvcrt.LK_LOCK if held else msvcrt.LK_UNLCK, 1)
    else:
        # Wine sees only the locks of fcntl(2).
        (fcntl.lockf if WINE else fcntl.flock)(file, fcntl.LOCK_EX if held else fcntl.LOCK_UN)


class Gate:
    def __init__(self, path, read_pid):
        self._lock = open(path, "wb")
        _set_lock(self._lock, True)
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
            _set_lock(self._lock, False)
            self._lock.close()
