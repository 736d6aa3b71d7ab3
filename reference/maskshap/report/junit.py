"""A verdict as JUnit XML, which CI systems display."""

from xml.etree import ElementTree as ET

from maskshap.conformance.outcome import Outcome
from maskshap.conformance.verdict import Verdict, lesson
from maskshap.report.text import printable


def junit(verdict: Verdict) -> bytes:
    """A test case for each law. One that neither passed nor costs the verdict is skipped."""
    suite = ET.Element("testsuite", name=f"maskshap.{verdict.operation}")
    for outcome in verdict.outcomes:
        test = ET.SubElement(suite, "testcase", classname=verdict.operation, name=outcome.law.id)
        if outcome.status != "passed":
            message = f"{outcome.status}: {outcome.law.sentence}"
            note = ET.SubElement(test, "failure" if outcome.fails else "skipped", message=message)
            note.text = "\n".join(map(printable, details(outcome).split("\n")))
    suite.set("tests", str(len(suite)))
    suite.set("failures", str(len(suite.findall("*/failure"))))
    suite.set("errors", "0")
    suite.set("skipped", str(len(suite.findall("*/skipped"))))
    root = ET.Element("testsuites")
    root.append(suite)
    ET.indent(root)
    return bytes(ET.tostring(root, encoding="utf-8", xml_declaration=True))


def details(outcome: Outcome) -> str:
    return lesson(outcome) if outcome.failure else f"No case was judged: {outcome.skips[0]}"
