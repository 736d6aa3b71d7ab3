"""The shipped vectors match their sources and their schema."""

import json
from collections import Counter
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from maskshap.conformance import wire
from maskshap.conformance.operation import VECTORS
from maskshap.conformance.shared.explaining import same_branches_in_float32
from tests.conformance.literal import OPERATIONS
from tests.conformance.sources.files import text_of
from tests.conformance.sources.vector import FLAGS


def shipped(name):
    return json.loads((VECTORS / f"{name}.json").read_bytes(), parse_constant=pytest.fail)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_regenerating_changes_nothing(operation):
    """To accept a change, run `python -m tests.conformance.sources`."""
    assert shipped(operation) == json.loads(text_of(operation))


def thinned(value):
    """With one float in place of a list or table of them, which would be slow to validate."""
    if isinstance(value, dict):
        return {name: thinned(item) for name, item in value.items()}
    if not isinstance(value, list):
        return value
    items = [thinned(item) for item in value]
    if all(isinstance(item, float) for item in items):
        return [min(items)] if items else []
    rows = all(isinstance(item, list) and list(map(type, item)) == [float] for item in items)
    return items[:1] if rows else items


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_file_follows_the_schema(operation):
    file = shipped(operation)
    Draft202012Validator(shipped("schema")).validate(thinned(file))
    ids = [vector["id"] for vector in file["vectors"]]
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize(
    "change",
    [{"origin": "laws"}, {"level": "optional"}, {"inputs": {"data": [["nan"]]}}, {"tolerance": -1}],
)
def test_the_schema_refuses_a_wrong_vector(change):
    Draft202012Validator.check_schema(shipped("schema"))
    file = shipped("sse")
    file["vectors"][0] |= change
    assert not Draft202012Validator(shipped("schema")).is_valid(file)


def test_the_vectors_take_under_2_mb():
    assert sum(len(file.read_bytes()) for file in VECTORS.iterdir()) < 2_000_000


def test_no_stored_answer_comes_from_our_own_formulas():
    origins = Counter(
        v["origin"] for operation in OPERATIONS for v in shipped(operation)["vectors"]
    )
    del origins["laws"]
    page = (Path(__file__).parents[2] / "specs" / "reference" / "protocol.md").read_text("utf-8")
    assert "literal formula" not in origins
    assert f"Of the {origins.total()} stored answers, none" in page
    assert all(f"| `{origin}` | {count} |" in page for origin, count in origins.items())


def test_every_flag_is_used():
    assert {flag for operation in OPERATIONS for flag in shipped(operation)["flags"]} == set(FLAGS)


@pytest.mark.parametrize("operation", ["laplace_noise", "gaussian_noise", "nmf"])
def test_no_answer_is_stored_where_none_is_unique(operation):
    assert all(case.expected is None for case in OPERATIONS[operation].stored_cases)


@pytest.mark.parametrize(
    "operation", [name for name in OPERATIONS if "model" in OPERATIONS[name].inputs]
)
def test_rows_that_meet_a_tree_are_exact_in_float32(operation):
    assert all(
        map(
            same_branches_in_float32,
            OPERATIONS[operation].stored_cases + OPERATIONS[operation].seeded_cases(0),
        )
    )


@pytest.mark.parametrize("operation", OPERATIONS)
def test_inputs_survive_the_wire(operation):
    for case in OPERATIONS[operation].seeded_cases(0)[:20]:
        text = wire.dumps(case.inputs)
        assert wire.dumps(wire.read_inputs(json.loads(text))) == text
        assert tuple(case.inputs) == OPERATIONS[operation].inputs
