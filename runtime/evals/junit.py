"""A report in the XML that CI services read."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from runtime.evals.report import Report
from runtime.money import to_usd

# JUnit has no word for ungraded, and a case with no child would count as passed.
TAGS = {"fail": "failure", "error": "error", "skipped": "skipped", "ungraded": "skipped"}
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit(report: Report) -> bytes:
    counts = report.counts
    totals = {
        "tests": str(len(report.rows)),
        "failures": str(counts["fail"]),
        "errors": str(counts["error"]),
        "skipped": str(counts["skipped"] + counts["ungraded"]),
        "time": f"{report.seconds:.3f}",
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, name=report.agent)
    properties = SubElement(suite, "properties")
    SubElement(properties, "property", name="model", value=report.model)
    SubElement(properties, "property", name="cost_usd", value=str(to_usd(report.cost)))
    for row in report.rows.values():
        case = SubElement(suite, "testcase", classname=report.agent, name=row.name, time=f"{row.seconds:.3f}")
        verdict = row.verdict
        if tag := TAGS.get(verdict.status):
            rate = f"Passed {row.passed} of {row.wanted}. " if row.graded and row.wanted > 1 else ""
            SubElement(case, tag, type=verdict.status, message=rate + verdict.reason).text = verdict.reason
        if row.reply:
            SubElement(case, "system-out").text = row.reply
    indent(root)
    text = NOT_XML.sub(lambda found: ascii(found[0])[1:-1], tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
