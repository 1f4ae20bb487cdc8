"""Fixtures of the black-box suite. PALMS_BIN names the program, PALMS_CHILD the test child."""

import signal

import pytest

pytest.register_assert_rewrite("support")

from support import Palms  # noqa: E402


def pytest_configure():
    # A signal that nohup or a background job ignores would stay ignored in every program that the
    # tests start. One with a handler is reset by exec.
    for number in (signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture
def palms(tmp_path):
    """The program, with a state folder, a home and a workspace that only this test uses."""
    instance = Palms(tmp_path.resolve())
    yield instance
    instance.close()
    reports = instance.sanitizer_reports()
    if reports:
        pytest.fail("\n".join(reports), pytrace=False)
