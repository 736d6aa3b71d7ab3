"""From the sources to the text of a file of vectors."""

import json

import numpy as np

from maskshap.conformance import wire
from maskshap.conformance.law import Case, Level
from tests.conformance.literal import OPERATIONS
from tests.conformance.sources import disclosure, explaining, masking, measures
from tests.conformance.sources.vector import FLAGS

VERSION = 1
SOURCES = masking.VECTORS | explaining.VECTORS | measures.VECTORS | disclosure.VECTORS


def entry(operation, source):
    inputs, level = wire.read_inputs(wire.plain(source["inputs"])), Level(source["level"])
    assert tuple(inputs) == OPERATIONS[operation].inputs
    expected = source["expected"]
    if callable(expected):
        expected = expected(**inputs)
    case = Case(inputs, level=level, expected=expected)
    fields = {"id": f"{operation}/{source['name']}"}
    fields |= {name: source[name] for name in ("comment", "level", "flags", "origin")}
    fields["laws"] = [law.id for law in OPERATIONS[operation].laws if law.applies(case)]
    if expected is not None:
        within = source["tolerance"] or OPERATIONS[operation].output.tolerance(case, expected)
        fields["expected"] = np.array(expected, dtype=float)
        fields["tolerance"] = np.vectorize(lambda t: float(f"{t:.2g}"))(within)
    return fields | {"inputs": inputs}


def text_of(operation):
    """A vector to a line, so that a change shows as one line of a diff."""
    entries = [entry(operation, source) for source in SOURCES[operation]]
    flags = {flag: FLAGS[flag] for fields in entries for flag in fields["flags"]}
    head = json.dumps({"version": VERSION, "operation": operation, "flags": flags}, indent=1)
    lines = ",\n".join(f"  {wire.dumps(fields)}" for fields in entries)
    return f'{head[:-2]},\n "vectors": [\n{lines}\n ]\n}}\n'
