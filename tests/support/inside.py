"""Setting up an installation in one process, which is quicker than a command for each person."""

import json
import subprocess
import sys

PRELUDE = """
import json
from authoring.startup import open_database
open_database()
from authoring.accounts.models import Membership, Person, Team
from authoring.accounts.tokens import new_link, new_token
from authoring.budgets.limits import set_limits
"""


def run_in(installation, code):
    """Run Python on an installation's database, and return what it prints as JSON."""
    command = [sys.executable, "-c", PRELUDE + code]
    done = subprocess.run(command, env=installation.environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout or "null")
