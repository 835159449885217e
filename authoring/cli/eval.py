import argparse
import asyncio
import itertools
import json
import signal
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from authoring.cli.eval_text import progress, ran_on, report_text, side_by_side
from authoring.cli.exits import FAILED, INTERRUPTED, SUCCESS, WRONG_SETUP, SetupError
from authoring.cli.hosting import folder_at, host_for, read
from authoring.cli.library import folder_of
from authoring.cli.models import catalog_with
from authoring.cli.printing import note, plain
from authoring.cli.trust import require_trust
from runtime.evals.judge import NO_JUDGE
from runtime.evals.junit import junit
from runtime.evals.report import Report
from runtime.evals.results import Result
from runtime.evals.suite import run_cases
from runtime.evals.workspace import Fill, from_disk
from runtime.harnesses.choices import ITS_OWN
from runtime.harnesses.names import canonical
from runtime.harnesses.outside.kinds import is_outside
from runtime.host import Host
from runtime.models.auth import model_name
from runtime.models.catalog import LOCAL
from runtime.models.provider import DEFAULT_URLS
from runtime.spec.evals import EvalCase
from runtime.spec.problems import did_you_mean
from runtime.spec.reader import Reading
from runtime.spec.schema import AgentSpec
from runtime.spec.wants import host_of


@dataclass(frozen=True)
class Trial:
    """The chosen cases on one harness."""

    spec: AgentSpec
    cases: Sequence[EvalCase]
    host: Host
    fill: Fill
    report: Report


def main(arguments: argparse.Namespace) -> int:
    given = arguments.workspace and folder_at(arguments.workspace)
    harnesses = {canonical(name): name for name in arguments.harness}.values()
    readings = [read(arguments.path, arguments.model, harness) for harness in harnesses or [None]]
    if any(reading.blocking for reading in readings):
        return WRONG_SETUP if all(reading.spec for reading in readings) else FAILED
    cases, stopped = select(readings[0].runnable(), arguments.case, arguments.tag), False
    with ExitStack() as hosts:
        # All first, so that nothing is spent when the last harness cannot run.
        trials = [prepare(reading, cases, given, arguments, hosts) for reading in readings]
        reports = [trial.report for trial in trials]
        # Also now, so that a wrong path costs nothing, and a killed run does not leave an earlier run's passes.
        write_junit(reports, arguments.junit)
        for trial in trials:
            stopped = stopped or asyncio.run(evaluate(trial, arguments))
            report = trial.report
            text = plain(report_text(report)) + "\n" * (len(trials) > 1)
            print(json.dumps(report.as_json()) if arguments.json else text, flush=True)
    if len(reports) > 1 and not arguments.json:
        print(plain(side_by_side(reports)), flush=True)
    write_junit(reports, arguments.junit)
    if stopped:
        return INTERRUPTED
    if all(case.disabled for case in cases):
        raise SetupError("Every selected case is disabled, so nothing ran.")
    return FAILED if any(report.counts["fail"] or report.counts["error"] for report in reports) else SUCCESS


def prepare(
    reading: Reading, cases: Sequence[EvalCase], given: Path | None, arguments: argparse.Namespace, hosts: ExitStack
) -> Trial:
    spec = reading.runnable()
    if not arguments.trust:
        live = list(dict.fromkeys(tool for case in spec.evals if not case.disabled for tool in case.live_tools))
        require_trust(spec, arguments.path, f"a copy of {given}" if given else "a new folder for each case", live)
    host = hosts.enter_context(host_for(spec, Path.cwd()))
    require_judge(cases, host)
    report = Report(spec.name, model_in_words(spec, host), cases, arguments.repeat, canonical(spec.executor.harness))
    own_files = {**reading.package.files, **spec.files}
    fill = from_disk(arguments.workspace, folder_of(arguments.path, reading), own_files, host.place.hidden)
    return Trial(spec, cases, host, fill, report)


def select(spec: AgentSpec, names: Sequence[str], tags: Sequence[str]) -> list[EvalCase]:
    if not spec.evals:
        raise SetupError(f'{spec.name} has no evals, so nothing ran. Add cases under "evals".')
    known = [case.name for case in spec.evals]
    if unknown := [name for name in names if name not in known]:
        raise SetupError(plain(f'There is no case "{unknown[0]}". {did_you_mean(unknown[0], known)}'))
    used = dict.fromkeys(tag for case in spec.evals for tag in case.tags)
    for tag in (tag for tag in tags if tag not in used):
        note(f'No case has the tag "{tag}". {did_you_mean(tag, used) if used else "None has any."}')
    named = (case for case in spec.evals if not names or case.name in names)
    if not (cases := [case for case in named if not tags or set(tags) & set(case.tags)]):
        raise SetupError("No case matches the selection, so nothing ran.")
    return cases


def require_judge(cases: Sequence[EvalCase], host: Host) -> None:
    judged = any(expected.type == "llm" for case in cases if not case.disabled for expected in case.expect)
    if judged and host.catalog.lacks(None):
        try:
            catalog_with(None)  # The local model may only need downloading.
        except SetupError as error:
            raise SetupError(f"{NO_JUDGE} {error}") from error


def model_in_words(spec: AgentSpec, host: Host) -> str:
    """With its address unless that is its maker's, so that a stand-in's results are not taken for the real model's."""
    if is_outside(spec.executor.harness):
        return spec.executor.model or ITS_OWN
    name = model_name(spec.executor, host.settings(), host.catalog)
    if auth := spec.executor.auth:
        where = host_of(auth.base_url) if auth.base_url else auth.name or auth.profile
        return f"{name} at {where}" if where else str(name)
    model = host.catalog.find(name)
    usual = model.name == LOCAL or model.provider.base_url in DEFAULT_URLS.values()
    return model.name if usual else f"{model.name} at {host_of(model.provider.base_url)}"


def write_junit(reports: Sequence[Report], path: Path | None) -> None:
    try:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(junit(*reports))
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from error


async def evaluate(trial: Trial, arguments: argparse.Namespace) -> bool:
    """Fill in the report. True when Ctrl-C, or a CI service's SIGTERM, stopped the run."""
    spec, cases, host, fill, report = trial.spec, trial.cases, trial.host, trial.fill, trial.report
    began, loop = time.monotonic(), asyncio.get_running_loop()
    numbers, total = itertools.count(1), sum(row.wanted for row in report.rows.values())

    async def keep(result: Result) -> None:
        report.rows[result.name].add(result)
        note(progress(next(numbers), total, result))

    def stop(number: int, frame: object) -> None:
        # A second one ends the process at once, and the sandboxes end with it.
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(running.cancel)

    running = asyncio.create_task(run_cases(spec, cases, host, fill, keep, arguments.parallel, arguments.repeat))
    usual = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    note(f"Running the evals of {spec.name} on {ran_on(report)}.")
    await asyncio.wait([running])
    await host.catalog.close()
    for number, handler in usual.items():
        signal.signal(number, handler)
    report.seconds = time.monotonic() - began
    if not running.cancelled():
        running.result()
    return running.cancelled()
