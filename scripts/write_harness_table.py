"""Run the conformance suite, and rewrite the last section of docs/harnesses.md from its results."""

import inspect
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from runtime.harnesses.vendors import VENDORS

HEADING = "## What each harness passes\n"


class Results:
    def __init__(self) -> None:
        self.cells: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))

    @pytest.hookimpl
    def pytest_runtest_makereport(self, item: pytest.Function, call: pytest.CallInfo[None]) -> None:
        promise = str(inspect.getdoc(item.function))
        self.cells[promise][str(item.callspec.params["harness"])].append(call.excinfo is None)


results = Results()
status = pytest.main(["-q", "-m", "slow", "tests/slow/test_conformance.py"], plugins=[results])
names = ["api", *VENDORS]
rows = [
    ["", *(f"`{name}`" for name in names)],
    ["---"] * (len(names) + 1),
    ["Version", "", *(vendor.version for vendor in VENDORS.values())],
    ["Providers", "anthropic, openai", *(", ".join(vendor.wires) for vendor in VENDORS.values())],
    ["Default model", "", *(vendor.default_model.partition("/")[2] for vendor in VENDORS.values())],
]
for promise, cells in results.cells.items():
    rows.append([promise, *("not run" if not cells[name] else "yes" if all(cells[name]) else "NO" for name in names)])
page = Path(__file__).parents[1] / "docs/harnesses.md"
note = "`make harness-table` writes this table from the conformance suite: real harnesses, on a scripted model."
table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
page.write_text(f"{page.read_text().partition(HEADING)[0]}{HEADING}\n{note}\n\n{table}")
sys.exit(status)
