"""What a domain declares reaches the table, and a wrong domain is refused by name."""

import numpy as np
import pandas as pd
import pytest

from maskshap import InputError
from maskshap.maskings.private_distill import Domain, private_input, read_domain
from maskshap.table.column import Kind, Role
from tests.private.twin import made_up

N = 2000
TOML = """\
[columns]
"größe" = { bounds = [1.2, 2.1], decimals = 2 }
sex = ["F", "M"]
seen = { bounds = [2021-01-01, 2021-12-31], missing = false }
who = { role = "person" }

[rules]
never = [{ sex = "M", "größe" = 1.2 }]
"""
JSON = """{"columns": {
  "größe": {"bounds": [1.2, 2.1], "decimals": 2}, "sex": ["F", "M"],
  "seen": {"bounds": ["2021-01-01", "2021-12-31"], "missing": false}, "who": {"role": "person"}},
 "rules": {"never": [{"sex": "M", "größe": 1.2}]}}"""


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_toml_and_json_give_the_same_domain_as_notepad_saves_them(tmp_path):
    for name, text in {"d.toml": TOML, "d.JSON": JSON}.items():
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    domain = read_domain(tmp_path / "d.toml")
    assert domain == read_domain(tmp_path / "d.JSON")
    assert domain.about("seen").bounds == (18_628, 18_992)  # 51 years and 13 leap days after 1970
    assert domain.names_of(Kind.CATEGORY) == ("sex",)


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "No such file"), (b"age = (18, 90)", "line 1"), (b"\xff\xfea\0", "Save it in UTF-8")],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, content, words):
    if content:
        (tmp_path / "d.toml").write_bytes(content)
    with pytest.raises(InputError, match=rf"d\.toml cannot be read.*{words}"):
        read_domain(tmp_path / "d.toml")


@pytest.mark.parametrize(
    ("domain", "words"),
    [
        ([1], "must map names"),
        ({"agee": (0, 1)}, 'Did you mean "age"'),
        ({"age": [18, 90]}, "could be bounds or labels"),
        ({"age": (90, 18)}, "lower one first"),
        ({"age": {"bounds": [0, "many"]}}, "two numbers"),
        ({"age": {"bounds": [0, np.inf]}}, "two numbers"),
        ({"age": {"bound": [0, 1]}}, 'Did you mean "bounds"'),
        ({"age": {"kind": "numbr"}}, 'Did you mean "number"'),
        ({"age": {"role": "boss"}}, 'No role "boss"'),
        ({"age": {"role": "kept"}}, "cannot keep"),
        ({"age": {"decimals": 1.5}}, "whole number"),
        ({"age": {"missing": "no"}}, "true or false"),
        ({"age": {"format": "DD/MM"}}, "Only a date has a format"),
        ({"age": {"kind": "date"}}, "no one clear format"),
        ({"sex": "FM"}, "where a list must stand"),
        ({"sex": []}, "list of texts or numbers"),
        ({"sex": {"labels": ["F"], "kind": "date"}}, "so it is a category"),
        ({"rules": {"order": []}}, 'Did you mean "ordered"'),
        ({"rules": {"ordered": [["age", "sex"]]}}, "holds labels"),
        ({"rules": {"never": [{"age": "old"}]}}, "no category"),
        ({"rules": {"never": [{}]}}, "names no column"),
        ({"rules": {"sums": {"age": []}}}, "names no column"),
        ({"rules": {"ordered": [["age", "id"]]}}, '"id", which is not released'),
        ({"columns": {"sex": ["F"]}, "rules": {"never": [{"sex": "f"}]}}, "Hardly any"),
    ],
)
def test_a_wrong_domain_is_refused_by_name(domain, words):
    frame = pd.DataFrame({"id": [5, 9, 2, 7], "age": [30, 41, 52, 30], "sex": [*"FMMF"]})
    with pytest.raises(InputError, match=words):
        made_up(frame, domain=domain, rows=10)


def test_values_stay_within_declared_bounds_and_decimals(rng):
    frame = pd.DataFrame({"age": rng.normal(50, 30, N), "height": rng.normal(1.7, 0.3, N)})
    domain = {
        "age": {"bounds": (18, 90), "kind": "whole number"},
        "height": {"bounds": (1.2, 2.1), "decimals": 2},
    }
    new = made_up(frame, domain=domain)
    assert (new["age"].min(), new["age"].max(), new["age"].dtype) == (18, 90, np.int64)
    assert new["age"].eq(18).mean() == pytest.approx(0.147, abs=0.03)  # Φ((18.5 − 50) / 30)
    assert new["height"].between(1.2, 2.1).all()
    assert new["height"].equals(new["height"].round(2))


def test_declared_labels_are_the_only_ones_and_keep_their_spelling():
    frame = pd.DataFrame({"job": ["clerk"] * N + ["NURSE"] * 40 + ["abbot"] * 500})
    counts = made_up(frame, epsilon=20, domain={"job": ["Nurse", "Clerk"]})["job"].value_counts()
    assert list(counts.index) == ["Clerk", "Nurse"]
    assert counts["Nurse"] / counts["Clerk"] == pytest.approx(40 / N, abs=0.005)


def test_a_column_may_be_declared_to_have_no_missing_values(rng):
    frame = pd.DataFrame({"x": np.where(rng.random(N) < 0.5, np.nan, 1.0)})
    assert made_up(frame, domain={"x": {"missing": False}})["x"].eq(1).all()


def test_declared_kinds_and_roles_overrule_what_the_columns_look_like():
    frame = pd.DataFrame({"n": range(40), "zip": [10001, 10002, 10003, 10004] * 10, "w": 1, "y": 2})
    frame = frame.assign(remark="x", secret=3)
    domain = {
        "n": {"kind": "category"},
        "zip": {"kind": "number"},
        "w": {"role": "person"},
        "y": {"role": "target"},
        "remark": {"kind": "free text"},
        "secret": {"role": "sensitive"},
    }
    table = private_input(frame, domain=Domain.of(domain))
    assert [(column.name, column.kind, column.role) for column in table.columns] == [
        ("n", Kind.CATEGORY, Role.QUASI),
        ("zip", Kind.NUMBER, Role.QUASI),
        ("y", Kind.WHOLE, Role.TARGET),
        ("secret", Kind.WHOLE, Role.SENSITIVE),
    ]
    assert not table.people.any()
    assert frame["zip"].dtype == np.int64  # the caller's frame is as it was


def test_every_row_obeys_the_declared_rules(rng):
    admitted = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(365, size=N), "D")
    frame = pd.DataFrame(
        {
            "in": admitted,
            "out": admitted + pd.to_timedelta(rng.integers(9, size=N), "D"),
            "room": rng.uniform(100, 900, N).round(2),
            "drugs": rng.integers(1, 90, N),
            "sex": rng.choice([*"FM"], N),
            "ward": rng.choice(["birth", "heart", "skin"], N),
        }
    ).assign(total=lambda frame: frame["room"] + frame["drugs"])
    rules = {
        "ordered": [["in", "out"]],
        "sums": {"total": ["room", "drugs"]},
        "never": [{"sex": "M", "ward": ["birth", "skin"]}],
    }
    new = made_up(frame, domain={"rules": rules}, rows=500)
    assert len(new) == 500
    assert (new["in"] <= new["out"]).all()
    assert new["total"].equals((new["room"] + new["drugs"]).round(2))
    assert {*new["ward"][new["sex"] == "M"]} == {"heart"}
