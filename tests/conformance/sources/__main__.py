"""Rewrite the shipped vectors from their sources: `python -m tests.conformance.sources`."""

from pathlib import Path

from maskshap.conformance.operation import VECTORS
from tests.conformance.sources.files import SOURCES, text_of

for operation in SOURCES:
    (Path(str(VECTORS)) / f"{operation}.json").write_text(text_of(operation), encoding="utf-8")
