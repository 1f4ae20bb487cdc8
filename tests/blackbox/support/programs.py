"""Where the program and the test child are."""

import os
import shlex
from pathlib import Path

from .windows import WINDOWS

REPOSITORY = Path(__file__).resolve().parents[3]
_EXE = ".exe" if WINDOWS else ""


def _built(variable, default):
    path = Path(os.environ.get(variable) or default).absolute()
    assert path.is_file(), f"{path} is missing: build it, or name it in {variable}"
    return path


def palms_program():
    return _built("PALMS_BIN", REPOSITORY / "build" / f"palms{_EXE}")


def child(*steps):
    """The argv of the test child. tests/child/steps.cpp lists the steps."""
    program = _built("PALMS_CHILD",
                     palms_program().parent / "tests" / f"palms_test_child{_EXE}")
    return [str(program), *map(str, steps)]


def child_script(*steps):
    """The same as a shell command."""
    return shlex.join(child(*steps))
