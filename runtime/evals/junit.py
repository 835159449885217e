"""A report in the XML that CI services read."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from runtime.evals.report import Report
from runtime.money import to_usd

# JUnit has no word for ungraded, and a case with no child would count as passed.
TAGS = {"fail": "failure", "error": "error", "skipped": "skipped", "ungraded": "skipped"}
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit(*reports: Report) -> bytes:
    """Several are one agent on several harnesses. CI services tell their cases apart by the class name."""
    root = Element("testsuites", _totals(*reports))
    for report in reports:
        _add_suite(root, report, f"{report.agent} on {report.harness}" if reports[1:] else report.agent)
    indent(root)
    text = NOT_XML.sub(lambda found: ascii(found[0])[1:-1], tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _totals(*reports: Report) -> dict[str, str]:
    counts = Counter(row.verdict.status for report in reports for row in report.rows.values())
    return {
        "tests": str(counts.total()),
        "failures": str(counts["fail"]),
        "errors": str(counts["error"]),
        "skipped": str(counts["skipped"] + counts["ungraded"]),
        "time": f"{sum(report.seconds for report in reports):.3f}",
    }


def _add_suite(root: Element, report: Report, name: str) -> None:
    suite = SubElement(root, "testsuite", _totals(report), name=name)
    properties = SubElement(suite, "properties")
    SubElement(properties, "property", name="model", value=report.model)
    SubElement(properties, "property", name="cost_usd", value=str(to_usd(report.cost)))
    SubElement(properties, "property", name="harness", value=report.harness)
    for row in report.rows.values():
        case = SubElement(suite, "testcase", classname=name, name=row.name, time=f"{row.seconds:.3f}")
        verdict = row.verdict
        if tag := TAGS.get(verdict.status):
            rate = f"Passed {row.passed} of {row.wanted}. " if row.graded and row.wanted > 1 else ""
            SubElement(case, tag, type=verdict.status, message=rate + verdict.reason).text = verdict.reason
        if row.reply:
            SubElement(case, "system-out").text = row.reply
