"""Processes are psutil.Process objects, which know a pid and a start time.

So a stranger that is later given the same pid neither counts as alive nor gets a signal.
"""

import contextlib

import psutil

from .waiting import eventually


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def gone(*processes):
    """Waits until all have ended."""
    eventually(lambda: not any(map(alive, processes)))


def send(process, number):
    """Signals a process that may have ended by now."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process.send_signal(number)
