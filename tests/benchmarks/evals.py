"""A large suite through the command, from the start of its process to the end."""

import json

from tests.benchmarks.timing import report, timed
from tests.support.agents import with_policy
from tests.support.evals import case, expect, with_evals

CASES = 200
AGENT = with_policy("cost_budget", max_cost_usd=1000)
SUITES = {
    f"greenroom eval, {CASES} cases": ("Say hello", [expect("contains", "Hello")]),
    "The same, with a shell call in each": ("calls 1", [expect("contains", "Ran 1."), expect("tool_called", tool="*")]),
}


def evals(server):
    def run():
        done = server.command("eval", "evals.yaml", "--json")
        assert json.loads(done.stdout)["counts"]["pass"] == CASES, done.stdout[:500]

    for work, (message, expectations) in SUITES.items():
        cases = (case(*expectations, name=f"case {number}", input=message) for number in range(CASES))
        (server.home.parent / "evals.yaml").write_text(with_evals(*cases, base=AGENT))
        report(work, [timed(run) for _ in range(5)])
