"""Fixtures of the Slurm suite. PALMS_BIN names the program, as for the black-box tests."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "blackbox"))
pytest.register_assert_rewrite("support")

from cluster import Cluster  # noqa: E402
from support import Palms  # noqa: E402


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: waits for one of Slurm's own clocks")


def pytest_collection_modifyitems(items):
    """Those that wait longest for Slurm go first, and to different workers."""
    slow = [item for item in items if item.get_closest_marker("slow")]
    items[:] = [item for item in items if item not in slow]
    for place, item in enumerate(slow):
        items.insert(place * 2, item)


@pytest.fixture
def cluster(request, tmp_path_factory):
    """A cluster that only this test uses. An indirect parameter adds lines to its config."""
    with Cluster(tmp_path_factory.mktemp("slurm"), *getattr(request, "param", ())) as running:
        yield running


@pytest.fixture
def palms(tmp_path, cluster):
    instance = Palms(tmp_path.resolve())
    instance.env.update(cluster.env)
    yield instance
    instance.close()
