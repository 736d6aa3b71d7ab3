"""The vectors, known failures and verdicts of each release still open, and mean what they did.

The files are as that release wrote them. `ids.json` lists every id that it accepted.
"""

import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest

import maskshap
from maskshap.conformance.operation import VECTORS

HERE = Path(__file__).parent
RELEASES = {"0.1.0": HERE / "0.1.0", "47b4923": HERE / "47b4923" / "verify"}


@pytest.fixture(params=RELEASES)
def folder(request):
    return RELEASES[request.param]


def stored(path):
    return json.loads(path.read_text(encoding="utf-8"))


def test_stored_vectors_fit_the_schema_and_keep_their_ids_and_answers(folder):
    for path in set((folder / "vectors").iterdir()) - {folder / "vectors" / "schema.json"}:
        jsonschema.validate(stored(path), stored(VECTORS / "schema.json"))
        today = {vector["id"]: vector for vector in stored(VECTORS / path.name)["vectors"]}
        for then in stored(path)["vectors"]:
            now = today[then["id"]]
            assert now["inputs"] == then["inputs"]
            if "expected" in then:
                gap = np.abs(np.subtract(now["expected"], then["expected"]))
                assert (gap <= then["tolerance"]).all()


@pytest.mark.parametrize("operation", ["mixed_mdav", "tree_path_shap"])
def test_todays_vectors_fit_the_last_releases_schema(operation):
    schema = stored(RELEASES["47b4923"] / "vectors" / "schema.json")
    jsonschema.validate(stored(VECTORS / f"{operation}.json"), schema)


def test_every_released_id_can_be_a_known_failure(folder, tmp_path):
    for operation, ids in stored(folder / "ids.json").items():
        entries = "".join(f'"{id}" = "Known."\n' for some in ids.values() for id in some)
        path = tmp_path / "known.toml"
        path.write_text(f"version = 1\n[{operation}]\n{entries}", encoding="utf-8")
        options = {"known_failures": path, "law": ids["laws"][0], "case": ids["vectors"][0]}
        verdict = maskshap.verify(operation, lambda **inputs: "no answer", **options)
        assert [law["status"] for law in verdict.as_dict()["laws"]] == ["known"]


def test_a_verdict_keeps_the_fields_of_a_stored_one(folder):
    then, known = stored(folder / "verdict.json"), folder / "known-failures.toml"
    now = maskshap.verify("sse", lambda data, groups: 0.0, known_failures=known).as_dict()
    same = ("version", "operation", "seed", "whole", "conforms", "unexpected_passes")
    assert [now[field] for field in same] == [then[field] for field in same]
    assert then.keys() <= now.keys()
    laws = {law["id"]: law for law in now["laws"]}
    for old in then["laws"]:
        new = laws[old["id"]]
        assert {field: type(new[field]) for field in old} == {f: type(v) for f, v in old.items()}
        assert new["status"] == old["status"]
        if old["failure"]:  # a cause is named only where it is known
            assert old["failure"].keys() - {"cause"} <= new["failure"].keys()
