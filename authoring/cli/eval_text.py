"""An eval run in words, for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from runtime.evals.report import Report, Row
from runtime.evals.results import Result
from runtime.money import dollars

WORDS = {"pass": "passed", "fail": "failed", "error": "with an error", "skipped": "skipped", "ungraded": "ungraded"}
MARGIN = " " * 10
WIDEST_NAME = 48


def progress(number: int, total: int, result: Result) -> str:
    return f"[{number}/{total}] {result.status}: {_one_line(result.name)}"


def report_text(report: Report) -> str:
    width = min(WIDEST_NAME, max(map(len, report.rows)))
    lines = [line for row in report.rows.values() for line in _lines(row, width)]
    counts = ", ".join(f"{count} {WORDS[status]}" for status, count in report.counts.items() if count)
    lines += ["", f"{counts}, in {report.seconds:.1f} s for {dollars(report.cost)}, on {ran_on(report)}."]
    if report.repeat > 1 and report.pass_rate is not None:
        # Rounded down, so that only a clean run shows 100%.
        lines.append(f"Pass rate over {report.repeat} repeats: {int(round(report.pass_rate * 100, 6))}%.")
    return "\n".join(lines)


def ran_on(report: Report) -> str:
    return report.model if report.harness == "api" else f"{report.model} through {report.harness}"


def side_by_side(reports: Sequence[Report]) -> str:
    table = [["", *(report.harness for report in reports)]]
    for name in reports[0].rows:
        rows = (report.rows[name] for report in reports)
        table.append(
            [_one_line(name)[:WIDEST_NAME], *(_cell(r.verdict.status.upper(), r.seconds, r.cost) for r in rows)]
        )
    table.append(["In all", *(_cell(f"{r.counts['pass']} of {len(r.rows)}", r.seconds, r.cost) for r in reports)])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("   ".join(map(str.ljust, line, widths)).rstrip() for line in table)


def _cell(words: str, seconds: float, cost: int) -> str:
    return f"{words:<8} {seconds:5.1f} s {dollars(cost):>8}"


def _lines(row: Row, width: int) -> Iterator[str]:
    verdict = row.verdict
    head = f"{verdict.status.upper():<{len(MARGIN)}}{_one_line(row.name):<{width}}"
    if verdict.status == "skipped":
        yield head.rstrip()
        return
    rate = f"  {row.passed} of {row.wanted} passed" if row.graded and row.wanted > 1 else ""
    yield f"{head}  {row.seconds:5.1f} s  {dollars(row.cost):>8}{rate}"
    if verdict.reason:
        yield textwrap.indent(verdict.reason, MARGIN)
    if verdict.status == "ungraded":
        yield textwrap.indent(row.reply.strip() or "(It said nothing.)", f"{MARGIN}> ", lambda line: True)


def _one_line(name: str) -> str:
    return " ".join(name.split())
