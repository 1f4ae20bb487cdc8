"""Each test installs outside the checkout, for a user who is not root and has a scratch home."""

import shutil
import sys
import tempfile
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "blackbox"))
pytest.register_assert_rewrite("installers", "tutorial")

from installers import INSTALLERS, User  # noqa: E402


def pytest_configure(config):
    config.addinivalue_line("markers", "source_build: compiles PALMS, which takes minutes")


@pytest.fixture
def user():
    # Not pytest's own folder, which another user cannot enter.
    scratch = Path(tempfile.mkdtemp(prefix="palms-")).resolve()
    yield User(scratch)
    shutil.rmtree(scratch)


@pytest.fixture(params=INSTALLERS)
def installed(request, user):
    """Each Linux package in turn. Parametrize it indirectly to choose some."""
    installer = INSTALLERS[request.param](user)
    installer.install()
    return installer
