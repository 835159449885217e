"""Real harnesses, installed once for all tests."""

import os
from pathlib import Path

from runtime.harnesses.install import install
from runtime.harnesses.names import canonical
from runtime.harnesses.vendors import VENDORS

SHARED = Path(os.environ.get("GREENROOM_TEST_HARNESSES") or Path(__file__).parents[2] / ".venv/harnesses").resolve()


def installed(name):
    """The folder of installs, as `Host.harnesses` wants it, with this harness in it."""
    install(VENDORS[canonical(name)], SHARED)
    return SHARED
