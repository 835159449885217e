"""Give each description to the real builder, on the configured model, and say yes to every question."""

import argparse
import asyncio
import json
import sys
import tempfile
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from authoring import home
from authoring.builder.builder import build
from authoring.builder.memory import MemoryDraft
from authoring.cli.exits import SetupError
from authoring.cli.models import catalog_with, settings_for
from runtime.events import ApprovalRequested, Message, Usage
from runtime.host import Host
from runtime.ledger import MemoryLedger
from runtime.log import Log
from runtime.money import dollars
from runtime.running import run_to_end
from runtime.sandbox.grants import Place
from runtime.spec.reader import read_agent
from runtime.tools.tool import ToolFailed
from tests.benchmarks.builder.facts import Facts
from tests.benchmarks.builder.scoring import descriptions_in, expectations, unconfirmed, wider_than_asked

KINDS = {"has": "grants, amounts, tools and approvals", "eval": 'an eval for a "never" or "only"', "lacks": "ruled out"}
# A hosted builder may ask something back before it writes.
GO_ON = "Choose what seems best, and write the agent."


@dataclass(frozen=True)
class Outcome:
    name: str
    valid: bool
    expectations: list
    wider: list
    unconfirmed: list
    questions: int
    rounds: int
    cost: int
    seconds: float
    trouble: str
    source: str


class KeptDraft(MemoryDraft):
    def __init__(self):
        super().__init__()
        self.sources = {}

    async def save(self, source, base, confirmed):
        version = await super().save(source, base, confirmed)
        self.sources[version] = source
        return version


def without_runs(tool):
    async def skipped(call):
        raise ToolFailed("Evals are not run in this benchmark.")

    return replace(tool, run=skipped) if tool.name == "run_evals" else tool


async def measure(asked, host):
    async def say_yes(batch):
        for event in batch:
            if isinstance(event, ApprovalRequested):
                log.answer(event.id, allow=True)

    log, draft, began = Log(f"bench-{asked.name}", store=say_yes), KeptDraft(), time.monotonic()
    for text in (asked.says, GO_ON):
        log.append(Message(text=text))
        ended = await run_to_end(log, build(draft, log, host))
        if draft.saved.version or ended.status != "done":
            break
    spec = read_agent(draft.saved.source).spec
    facts = spec and await Facts.of(spec, host)
    return Outcome(
        name=asked.name,
        valid=spec is not None,
        expectations=list(expectations(asked, facts)),
        wider=list(wider_than_asked(asked, facts)) if facts else [],
        unconfirmed=list(unconfirmed(log.events, draft.sources)),
        questions=sum(isinstance(event, ApprovalRequested) for event in log.events),
        rounds=sum(isinstance(event, Usage) for event in log.events),
        cost=log.transcript.spent,
        seconds=round(time.monotonic() - began, 1),
        trouble=ended.reason,
        source=draft.saved.source,
    )


def line(outcome):
    faults = [
        *([] if outcome.valid else ["no valid file"]),
        *(f"missed: {kind} {words}" for kind, words, met in outcome.expectations if not met),
        *(f"wider: {words}" for words in outcome.wider),
        *(f"unconfirmed: {words}" for words in outcome.unconfirmed),
        *filter(None, [outcome.trouble]),
    ]
    return f"{outcome.name:<18}{outcome.seconds:>6.0f} s  {'; '.join(faults) or 'ok'}"


def summary(outcomes):
    def share(*kinds):
        met = [met for outcome in outcomes for kind, _, met in outcome.expectations if kind in kinds]
        return f"{sum(met)} of {len(met)}" + (f" ({sum(met) / len(met):.1%})" if met else "")

    def total(figure):
        return sum(getattr(outcome, figure) for outcome in outcomes)

    def listed(figure):
        counts = [len(getattr(outcome, figure)) for outcome in outcomes]
        return f"{sum(counts)}, in {sum(map(bool, counts))} agents"

    return {
        "Valid files": f"{total('valid')} of {len(outcomes)}",
        "Expectations met": share(*KINDS),
        "  that an empty agent does not meet": share("has", "eval"),
        **{f"  {words}": share(kind) for kind, words in KINDS.items()},
        "Permissions wider than asked": listed("wider"),
        "Permissions or amounts unconfirmed": listed("unconfirmed"),
        "Questions": str(total("questions")),
        "Rounds (model calls)": f"{total('rounds')}, at most {max(outcome.rounds for outcome in outcomes)} for one",
        "Cost": dollars(total("cost")),
        "Time": f"{total('seconds'):.0f} s",
    }


async def measure_all(chosen, host):
    outcomes = []
    try:
        for asked in chosen:
            outcomes.append(await measure(asked, host))
            print(line(outcomes[-1]), flush=True)
    finally:
        await host.catalog.close()
    return outcomes


def main():
    parser = argparse.ArgumentParser(prog="make bench-builder ARGS=", description=__doc__)
    parser.add_argument("names", nargs="*", help="only these descriptions")
    parser.add_argument("--descriptions", type=Path, help="a file of your own, to tune on")
    parser.add_argument("--skip-evals", action="store_true", help="let the builder write its evals, but not run them")
    parser.add_argument("--json", type=Path, help="write each outcome here, with its agent file")
    arguments = parser.parse_args()
    known = {asked.name: asked for asked in descriptions_in(arguments.descriptions)}
    if unknown := [name for name in arguments.names if name not in known]:
        parser.error(f"no description is called {unknown[0]}. Choose from: {', '.join(known)}")
    try:
        catalog, settings = catalog_with(None), settings_for(None)
    except SetupError as error:
        sys.exit(str(error))
    print(f"Model: {catalog.default}, with the {'guided' if catalog.small_default else 'full'} builder.")
    print(f"Every question gets a yes. The agents' evals are {'not run' if arguments.skip_evals else 'run'}.\n")
    with tempfile.TemporaryDirectory() as folder:
        place = Place(Path(folder, "workspace"), hidden=[home.folder()], temporary=home.temporary())
        host = Host(catalog, MemoryLedger(), place, Path(folder), {}, lambda: settings)
        host = replace(host, stand_in=without_runs) if arguments.skip_evals else host
        outcomes = asyncio.run(measure_all([known[name] for name in arguments.names or known], host))
    print("", *(f"{figure:<42}{value}" for figure, value in summary(outcomes).items()), sep="\n")
    if arguments.json:
        arguments.json.write_text(json.dumps([asdict(outcome) for outcome in outcomes], indent=2))


if __name__ == "__main__":
    main()
