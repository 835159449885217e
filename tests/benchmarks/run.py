"""Time the product against an instant model, so that all time is overhead. Sign-in, policies and the ledger are on."""

import os
import subprocess
import sys

from tests.benchmarks import features
from tests.benchmarks.bench import fresh_bench, instant_model
from tests.benchmarks.calling import calling
from tests.benchmarks.chromium import editing, opening, streaming
from tests.benchmarks.commands import commands, start
from tests.benchmarks.documents.run import documents
from tests.benchmarks.evals import evals
from tests.benchmarks.file_tools import file_tools
from tests.benchmarks.formats import formats
from tests.benchmarks.harnesses import harnesses
from tests.benchmarks.load import load
from tests.benchmarks.long_conversations import long_conversations
from tests.benchmarks.pages import pages
from tests.benchmarks.requests import requests
from tests.benchmarks.syncing import syncing
from tests.benchmarks.turns import many_at_once, turns

PARTS = {
    "start": lambda bench: start(bench.server),
    "turns": lambda bench: turns(bench.person, bench.agent),
    "many": lambda bench: many_at_once(bench.server, bench.person, bench.agent),
    "long": long_conversations,
    "load": load,
    "tools": lambda bench: features.tools(bench.person),
    "files": lambda bench: file_tools(bench.person),
    "harnesses": lambda bench: harnesses(bench.server, bench.person),
    "commands": lambda bench: commands(bench.server),
    "syncing": lambda bench: syncing(bench.server, bench.person),
    "requests": lambda bench: requests(),
    "formats": lambda bench: formats(bench.server),
    "evals": lambda bench: evals(bench.server),
    "calling": lambda bench: calling(bench.server),
    "pages": lambda bench: pages(bench.server),
    "opening": opening,
    "streaming": streaming,
    "patches": lambda bench: subprocess.run(
        [sys.executable, "-m", "tests.benchmarks.patches"],
        env=bench.server.environment | {"DJANGO_SETTINGS_MODULE": "authoring.settings"},
        check=True,
    ),
    "editing": editing,
    "documents": lambda bench: documents(),
    # A child's peak memory starts at its parent's, and this process has grown.
    "backup": lambda bench: subprocess.run([sys.executable, "-m", "tests.benchmarks.backup"], check=True),
}


def main(names):
    if unknown := set(names) - PARTS.keys():
        sys.exit(f"There is no part called {min(unknown)}. The parts are {', '.join(PARTS)}.")
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}. Medians, with the lowest and highest.")
    with instant_model() as environment:
        for name in names or PARTS:
            print(f"\n{name}", flush=True)
            with fresh_bench(environment) as bench:
                PARTS[name](bench)


if __name__ == "__main__":
    main(sys.argv[1:])
