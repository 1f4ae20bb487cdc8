"""A person's terminal: one pane of a tmux server that only this test uses."""

import shlex
import shutil

import pytest
from support import eventually

# The shell outlives the program, so that the state in which that left the terminal can be seen.
_WRAPPER = """stty -g >{0}.before; sh -c 'echo $$ >"$0"; exec "$@"' {0}.pid "$@"; code=$?
stty -g >{0}.after; echo "exit code $code"; exec cat"""
_MODES = "#{alternate_on}#{mouse_any_flag}#{keypad_cursor_flag} #{cursor_flag}#{wrap_flag}"


class Pane:
    def __init__(self, palms, *arguments, env=None):
        self._palms = palms
        self._stem = palms.new_path("pane")
        script = _WRAPPER.format(shlex.quote(str(self._stem)))
        self._tmux("new-session", "-d", "-x", 80, "-y", 24, "sh", "-c", script, "sh",
                   palms.program, *arguments, ";", "set", "status", "off",
                   env={"PALMS_CALLER": "person", **(env or {})})
        self.resize(80, 24)

    def _tmux(self, *arguments, **options):
        # The socket's path is relative, since its length is limited.
        argv = ["tmux", "-u", "-f", "/dev/null", "-S", f"../scratch/{self._stem.name}", *arguments]
        reply = self._palms.spawn(argv, **options).finish()
        assert reply.code == 0, reply
        return reply.out

    def close(self):
        if self._stem.exists():
            self._tmux("kill-server")
            self._stem.unlink()

    @property
    def process(self):
        return self._palms.process_in(f"{self._stem}.pid")

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def resize(self, columns, rows):
        self._tmux("resize-window", "-x", columns, "-y", rows)

    def text(self, *flags):
        return self._tmux("capture-pane", "-p", *flags)

    def until(self, *texts):
        """Returns the screen, once it shows all of these."""
        screens = []
        try:
            eventually(lambda: screens.append(self.text()) or all(t in screens[-1] for t in texts))
        except AssertionError:
            pytest.fail(f"{texts} never showed:\n{screens[-1]}")
        return screens[-1]

    def value(self, format):
        return self._tmux("display-message", "-p", format).strip()

    def modes(self):
        """Alternate screen, mouse and application keys; then visible cursor and wrapping."""
        return self.value(_MODES)

    def assert_restored(self, code):
        self.until(f"exit code {code}\n")
        assert self.modes() == "000 11"
        before, after = (self._stem.with_suffix(end).read_text() for end in (".before", ".after"))
        assert before == after


def panes_of(palms):
    """For a fixture: yields a function that runs `palms ARGUMENTS…` in a new pane of 80x24."""
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    panes = []

    def open_pane(*arguments, **options):
        panes.append(Pane(palms, *arguments, **options))
        return panes[-1]

    yield open_pane
    for pane in panes:
        pane.close()
