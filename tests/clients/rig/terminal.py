"""A terminal for a client's interactive mode: it takes keys, and keeps all that was drawn."""

import contextlib
import os
import re
import termios
import threading

from .sandbox import DEADLINE_S

CURSOR_QUERY = b"\x1b[6n"
CURSOR_ANSWER = b"\x1b[1;1R"
ESCAPES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))")


class Terminal:
    def __init__(self, sandbox, argv, env):
        self._ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (50, 160))
        self._process = sandbox.start(argv, env=env, terminal=theirs)
        os.close(theirs)
        self._drawn = threading.Condition()
        threading.Thread(target=self._drain, daemon=True).start()

    def _drain(self):
        # Reading fails with EIO once the client is gone.
        with open(self._process.stdout, "wb", buffering=0) as log, contextlib.suppress(OSError):
            while drawn := os.read(self._ours, 1 << 16):
                log.write(drawn)
                os.write(self._ours, CURSOR_ANSWER * drawn.count(CURSOR_QUERY))
                with self._drawn:
                    self._drawn.notify_all()

    def wait_for(self, words, after=""):
        def drawn():
            text = self.text()
            return words in text[text.index(after):]

        with self._drawn:
            assert self._drawn.wait_for(drawn, DEADLINE_S), self.text()

    def press(self, keys):
        os.write(self._ours, keys.encode())

    def enter(self, text):
        """Pastes `text` and presses Enter."""
        self.press(f"\x1b[200~{text}\x1b[201~\r")

    def text(self):
        return " ".join(ESCAPES.sub(" ", self._process.output()).split())
