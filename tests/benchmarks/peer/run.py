"""Measure Greenroom and Omnigent in one run, on one instant model, and print the table. Progress goes to stderr."""

import argparse
import os
import shutil
import sys
import tempfile
import traceback
from collections import defaultdict
from contextlib import redirect_stdout
from pathlib import Path

from tests.benchmarks.bench import compile_checkout, instant_model
from tests.benchmarks.peer import methods, table
from tests.benchmarks.peer.greenroom import Greenroom
from tests.benchmarks.peer.isolation import isolated, start_again_isolated
from tests.benchmarks.peer.machine import Machine
from tests.benchmarks.peer.omnigent import Omnigent
from tests.benchmarks.peer.table import OURS, OURS_ON_CLAUDE, THEIRS_ON_CLAUDE, THEIRS_ON_OPENAI
from tests.benchmarks.timing import report
from tests.support.harnesses import installed

PARTS = {
    "server": (methods.server, [OURS, THEIRS_ON_OPENAI]),
    "page": (methods.page, [OURS, THEIRS_ON_OPENAI]),
    "turns": (methods.turns, [OURS, THEIRS_ON_OPENAI, OURS_ON_CLAUDE, THEIRS_ON_CLAUDE]),
    "many": (methods.many, [OURS, THEIRS_ON_OPENAI, THEIRS_ON_CLAUDE]),
    "command": (methods.command, [OURS, THEIRS_ON_OPENAI, THEIRS_ON_CLAUDE]),
}


def read_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.peer.run", description=__doc__)
    parser.add_argument("venv", type=lambda path: Path(path).resolve(), help="where Omnigent is installed")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--runs", type=int, default=5, help="how often to take each timing; 5 by default")
    parser.add_argument("--harness", nargs="+", choices=["api", "openai-agents", "claude-sdk"], help="only these")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"There is no part called {min(unknown)}. The parts are {', '.join(PARTS)}.")
    if arguments.runs < 1:
        parser.error("--runs has to be at least 1.")
    if not (arguments.venv / "bin/omnigent").exists():
        parser.error(f"Omnigent is not installed in {arguments.venv}. `make bench-peer` installs it.")
    if sys.platform != "linux":
        parser.error("This needs Linux, for its namespaces.")
    return arguments


def measure(method, who, machine, model_environment, arguments):
    """The samples of each figure, from a fresh installation. A failure gives None, and keeps the logs."""
    name, harness = who
    folder, taken = Path(tempfile.mkdtemp(prefix="p")), defaultdict(list)  # Short, since Unix sockets go into it.
    try:
        if name == "Greenroom":
            product = Greenroom(folder, harness, model_environment)
        else:
            product = Omnigent(folder, harness, machine.model_url, arguments.venv)
        for figure, sample in method(product, machine, arguments.runs):
            taken[figure].append(sample)
    except Exception:
        traceback.print_exc()
        print(f"{name} on {harness} failed. Its files are in {folder}.", file=sys.stderr)
        return None
    finally:
        machine.end_product()
    shutil.rmtree(folder)
    with redirect_stdout(sys.stderr):
        for figure, values in taken.items():
            report(f"{name}, {harness}: {figure}", values, unit="")
    return taken


def main():
    arguments = read_arguments()
    if not isolated():
        compile_checkout()
        installed("claude-sdk")
        start_again_isolated(arguments.venv / "bin/python")
    samples, failed = {}, []
    with instant_model() as environment:
        machine = Machine(environment["ANTHROPIC_BASE_URL"])
        for part in arguments.parts or PARTS:
            method, contenders = PARTS[part]
            for who in contenders:
                if arguments.harness and who[1] not in arguments.harness:
                    continue
                if taken := measure(method, who, machine, environment, arguments):
                    samples |= {(who, figure): values for figure, values in taken.items()}
                else:
                    failed.append(f"{part} for {who[0]} on {who[1]}")
    print(f"{os.cpu_count()} cores. Medians of {arguments.runs}; for Omnigent, the better of the harnesses measured.\n")
    print(f"{table.comparison(samples)}\n\n{table.cpu_shares(samples)}".strip())
    if failed:
        sys.exit(f"The table is not whole. These failed: {'; '.join(failed)}.")


if __name__ == "__main__":
    main()
