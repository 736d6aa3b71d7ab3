"""A verdict as JUnit XML, which CI systems display."""

from xml.etree import ElementTree as ET

from maskshap.conformance.results import LawResult
from maskshap.conformance.verdict import Verdict, in_full
from maskshap.report.text import printable


def junit(verdict: Verdict) -> bytes:
    """A test case for each law. One that neither passed nor costs the verdict is skipped."""
    suite = ET.Element("testsuite", name=f"maskshap.{verdict.operation}")
    unjudged = not verdict.conforms and not any(result.fails for result in verdict.outcomes)
    for result in verdict.outcomes:
        test = ET.SubElement(suite, "testcase", classname=verdict.operation, name=result.law.id)
        if result.status != "passed":
            message = f"{result.status}: {result.law.sentence}"
            costs = result.fails or (unjudged and result.binding)
            note = ET.SubElement(test, "failure" if costs else "skipped", message=message)
            note.text = "\n".join(map(printable, details(result, verdict.operation).split("\n")))
    suite.set("tests", str(len(suite)))
    suite.set("failures", str(len(suite.findall("*/failure"))))
    suite.set("errors", "0")
    suite.set("skipped", str(len(suite.findall("*/skipped"))))
    root = ET.Element("testsuites")
    root.append(suite)
    ET.indent(root)
    return bytes(ET.tostring(root, encoding="utf-8", xml_declaration=True))


def details(result: LawResult, operation: str) -> str:
    if result.failure:
        return in_full(result, operation)
    return f"No case was judged: {result.skips[0].reason}"
