"""Spend and people, without a model or a command for each."""

import json
import subprocess
import sys

from authoring.budgets import ledger
from runtime.ledger import Bill, Claim
from runtime.money import from_usd

PRELUDE = """
import json
from authoring.startup import open_database
open_database()
from authoring.accounts.models import Membership, Person, Team
from authoring.accounts.tokens import new_link, new_token
from authoring.budgets.limits import set_limits
"""


def spend(person, usd, agent=None, model="m", **bill):
    hold = ledger.hold(person.id, agent and agent.id, Claim(model, from_usd(usd), from_usd(usd)))
    ledger.settle(hold, Bill(from_usd(usd), **bill))
    return hold.id


def run_in(installation, code):
    """Run Python on an installation's database, and return what it prints as JSON."""
    command = [sys.executable, "-c", PRELUDE + code]
    done = subprocess.run(command, env=installation.environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout or "null")
