"""Real harnesses, installed once for all tests."""

import os
from pathlib import Path

from runtime.harnesses.install import INSTALLABLE, install
from runtime.harnesses.names import canonical

SHARED = Path(os.environ.get("GREENROOM_TEST_HARNESSES") or Path(__file__).parents[2] / ".venv/harnesses").resolve()


def installed(name):
    """The folder of installs, as `Host.harnesses` wants it, with this harness in it."""
    install(INSTALLABLE[canonical(name)], SHARED)
    return SHARED
