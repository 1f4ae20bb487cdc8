"""Each test has its own sandbox and scripted model. A failed test's folder is kept and named."""

import shutil
import tempfile
from pathlib import Path

import pytest

from rig.drivers import DRIVERS, Claude
from rig.model import Model
from rig.palms import Gate, Palms
from rig.sandbox import Sandbox


@pytest.fixture
def sandbox(request):
    # Not pytest's own folder: clients put sockets in here, and their paths must be short.
    root = Path(tempfile.mkdtemp(prefix="palms-")).resolve()
    print(f"Every request to the model, and each program's output, is in {root}/logs")
    failures = request.session.testsfailed
    made = Sandbox(root)
    made.run(["git", "init", "--quiet"])
    yield made
    made.close()
    if request.session.testsfailed == failures:
        shutil.rmtree(root)


@pytest.fixture
def model(sandbox):
    served = Model(sandbox)
    yield served
    served.close()


@pytest.fixture
def palms(sandbox):
    return Palms(sandbox)


@pytest.fixture
def gate(sandbox):
    return Gate(sandbox.root / "gate")


@pytest.fixture(params=DRIVERS)
def client(request, sandbox, palms):
    """Each client in turn, after `palms setup`. Parametrize it indirectly to choose some."""
    driver = DRIVERS[request.param](sandbox)
    palms.set_up(driver)
    return driver


@pytest.fixture
def plain_claude(sandbox):
    """Claude Code without PALMS."""
    return Claude(sandbox)


@pytest.fixture
def claude(plain_claude, palms):
    palms.set_up(plain_claude)
    return plain_claude
