"""Validating many agents in one command, in every format."""

from pathlib import Path

from runtime.formats.convert import convert
from runtime.spec.reader import read_agent
from tests.benchmarks.timing import report, timed
from tests.support.own_files import write_files

EXAMPLES = sorted(Path(__file__).parents[2].glob("examples/*.yaml"))


def formats(server):
    def validate(paths):
        assert server.command("validate", "--json", *paths).returncode == 0

    agents = []
    for example in EXAMPLES:
        for target in ("greenroom", "omnigent", "adl", "markdown"):
            package = convert(read_agent(example.read_text()), target).package
            folder = server.home.parent / "formats" / example.stem / target
            write_files(folder, {package.filename: package.source, **package.files})
            agents.append(folder / package.filename)
    for count in (100, 1000):
        paths = (agents * count)[:count]
        report(f"greenroom validate, {count:,} agents in four formats", [timed(validate, paths) for _ in range(5)])
