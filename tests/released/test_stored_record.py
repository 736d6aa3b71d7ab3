"""The records and the audit that release 47b4923 wrote, of a made-up table."""

import json
from pathlib import Path

import pytest

from maskshap.risk.gates import Gates
from maskshap.workflows.record import read_record
from tests.cli.steward import refusal, run

FOLDER = Path(__file__).parent / "47b4923" / "record"


@pytest.fixture(autouse=True)
def in_the_folder(monkeypatch):
    monkeypatch.chdir(FOLDER)


def audited(name, words=""):
    result = run(f"audit original.csv {name}.csv --record {name}.json --json {words}")
    return json.loads(result.stdout)


def test_a_record_of_version_1_opens_whole_with_the_gates_that_were_applied():
    stored = json.loads(Path("mdav.json").read_text())
    record = read_record(Path("mdav.json"), Path("original.csv"), Path("mdav.csv"))
    assert (stored["format_version"], stored["gates"]["k"]) == (1, None)
    assert record.gates == Gates(10, 2, None, 0.2, 0.6, 0.6)
    for field in stored.keys() - {"format_version", "maskshap", "gates", "assessment"}:
        assert getattr(record, field) == stored[field]
    assert record.assessment.items() >= stored["assessment"].items()


@pytest.mark.parametrize("name", ["mdav", "distill"])
def test_its_audit_has_the_release_s_own_roles_figures_and_verdict(name):
    stored, found = json.loads(Path(f"{name}.json").read_text())["assessment"], audited(name)
    for figure in ("smallest_class", "linkage", "inference", "membership", "counted", "kept"):
        assert found["assessment"][figure] == stored[figure]
    assert found["passed"]
    assert "membership for the unusual people was not measured" in str(found["caveats"])


def test_the_json_of_an_audit_keeps_every_field_of_version_1():
    old, new = json.loads(Path("audit.json").read_text()), audited("mdav", "--k 5")
    assert (old["format_version"], new["format_version"]) == (1, 2)
    for part in (lambda each: each, lambda each: each["assessment"], lambda each: each["gates"]):
        assert part(old).keys() <= part(new).keys()


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format_version": 3}, "Upgrade maskshap"), ({"gates": None}, "no record of a release")],
)
def test_a_later_or_a_damaged_record_is_refused(tmp_path, change, cause):
    (path := tmp_path / "r.json").write_text(
        json.dumps(json.loads(Path("mdav.json").read_text()) | change)
    )
    assert cause in refusal(run(f"audit original.csv mdav.csv --record {path}"))
