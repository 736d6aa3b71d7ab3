"""The laws on the pages of specs/ are the laws that run."""

import pkgutil
import re
from pathlib import Path

from maskshap.conformance import operations
from tests.laws.subject import all_subjects

OPERATIONS = operations.all_operations()
SPECS = Path(__file__).parents[2] / "specs"
ROW = re.compile(r"^\| `([\w-]+\.[\w-]+)` \| (required|convention|refusal) \| (.*) \|$", re.M)

OF_OPERATIONS = {law.id: law for op in OPERATIONS.values() for law in op.laws}
RUN = [*OF_OPERATIONS.values(), *(law for subject in all_subjects() for law in subject.laws)]


def test_each_law_that_runs_is_on_its_page_and_no_other_law_is():
    written = [
        (id, page.stem, level, sentence.replace(r"\|", "|"))
        for page in SPECS.rglob("*.md")
        for id, level, sentence in ROW.findall(page.read_text(encoding="utf-8"))
    ]
    assert sorted(written) == sorted((a.id, a.page, a.level, a.sentence) for a in RUN)


def test_ids_are_unique_and_every_law_has_a_sentence():
    assert len({law.id for law in RUN}) == len(RUN)
    assert all(law.sentence.endswith(".") for law in RUN)


def test_every_file_of_an_operation_is_listed_and_every_law_in_it_runs():
    files = {module.name for module in pkgutil.iter_modules(operations.__path__)}
    assert files == OPERATIONS.keys()
    for name, op in OPERATIONS.items():
        assert op.name == name
        assert set(getattr(getattr(operations, name), "LAWS", [])) <= set(op.laws)
