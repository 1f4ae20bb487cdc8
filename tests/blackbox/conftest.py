"""Fixtures of the black-box suite. PALMS_BIN names the program, PALMS_CHILD the test child."""

import contextlib
import ctypes
import signal

import pytest

pytest.register_assert_rewrite("support")

from support import Palms, windows  # noqa: E402
from support.far_end import SSH, SSHD, FarEnd  # noqa: E402

if windows.NATIVE:
    windows.let_posix_tests_be_imported()


def pytest_configure():
    # A signal that nohup or a background job ignores would stay ignored in every program that the
    # tests start. Python resets one only on the main thread, which a worker may not be on.
    for number in (signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            ctypes.CDLL(None).signal(int(number), None)


def pytest_ignore_collect(collection_path):
    if windows.WINDOWS and collection_path.match("test_*.py"):
        text = collection_path.read_text(encoding="utf-8")
        return not ("mark.portable" in text or "mark.windows" in text) or None


def pytest_collection_modifyitems(config, items):
    """palms.exe gets the portable tests and its own, and the other programs all but the latter."""
    def applies(item):
        if item.get_closest_marker("windows"):
            return windows.WINDOWS
        return not windows.WINDOWS or item.get_closest_marker("portable")

    config.hook.pytest_deselected(items=[item for item in items if not applies(item)])
    items[:] = filter(applies, items)


def pytest_runtest_setup(item):
    for mark in item.iter_markers("wine_lacks") if windows.WINE else ():
        pytest.skip(f"Wine lacks {mark.args[0]}")


@pytest.fixture
def palms(tmp_path):
    """The program, with a state folder, a home and a workspace that only this test uses."""
    instance = Palms(tmp_path.resolve())
    yield instance
    instance.close()
    reports = instance.sanitizer_reports()
    if reports:
        pytest.fail("\n".join(reports), pytrace=False)


@pytest.fixture
def far_end(palms):
    """Makes the host `far`, with the options of a FarEnd."""
    if not (SSH and SSHD):
        pytest.skip("needs OpenSSH")
    with contextlib.ExitStack() as made:
        yield lambda **options: made.enter_context(contextlib.closing(FarEnd(palms, **options)))


@pytest.fixture
def far(far_end):
    return far_end()
