"""What the report says of one setting: its columns, and who loses their explanation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from maskshap.report import findings
from maskshap.study.changes import changes, distance
from maskshap.study.example import example_of
from maskshap.study.plan import make_plan
from maskshap.study.run import run_plan
from maskshap.study.settings import StudySettings
from maskshap.study.workers import Machines
from maskshap.table.coded import CodedTable
from tests.study.tables import linear_table


def example(table, mask):
    settings = StudySettings(target=["y"], mask=["mine"], model=["linear"], repeats=2)
    plan = make_plan(table, settings, functions={"mine": mask})
    study, _ = run_plan(plan, Machines())
    return example_of(study, plan)


def test_the_distance_of_quantities_is_kolmogorovs_and_of_labels_the_total_variation():
    old, new = np.random.default_rng(0).normal(size=(2, 50)).round(1)
    assert distance(old, new, nominal=False) == pytest.approx(stats.ks_2samp(old, new).statistic)
    assert distance(np.array([0, 0, 2, 2]), np.array([1, 1, 1, 3]), nominal=True) == 1


def test_a_column_is_described_before_and_after_and_the_most_changed_comes_first():
    before = pd.DataFrame(
        {
            "seen": pd.to_datetime(["2020-01-01", "2020-01-05"] * 50),
            "sex": ["f"] * 60 + ["m"] * 30 + [None] * 10,
            "debt": [0.0] * 92 + [25.0] * 8,
        }
    )
    after = before.assign(sex=["f"] * 70 + ["m"] * 20 + [None] * 10, debt=[0.0] * 75 + [8.0] * 25)
    debt, sex, seen = changes(CodedTable.of(before), CodedTable.of(after))
    assert [change.distance for change in (debt, sex, seen)] == pytest.approx([0.17, 0.1, 0])
    assert findings.described(debt, debt.before) == "mean 2, sd 6.78; 0 in 92%"
    assert findings.described(debt, debt.after) == "mean 2, sd 3.46; 0 in 75%"
    assert findings.described(sex, sex.after) == "f in 70%; missing in 10%"
    assert findings.described(seen, seen.after) == "mean 2020-01-03, sd 2 days"


def test_a_value_that_few_hold_is_never_named():
    table = CodedTable.of(pd.DataFrame({"job": pd.Categorical(["mayor"] * 9 + ["vicar"] * 3)}))
    assert changes(table, table)[0].usual is None


@pytest.mark.slow
def test_a_rare_group_whose_feature_is_erased_is_named():
    table = linear_table(500).assign(rare=np.tile([1] + [0] * 9, 50))
    table["y"] += 30 * table["rare"]

    def erased(X):
        return X * [1, 1, 1, 1, 0]

    found = example(table, erased)
    assert findings.changed_most(found) == 'Changed most: "rare".'
    assert found.features[0].name == "rare"
    assert (found.features[0].shift, found.features[0].is_lost) == (pytest.approx(1), True)
    assert 'These features lose their explanations: "rare"' in findings.features_lost(found)
    assert {"rare = 1", "high y"} <= {group.name for group in found.groups[:3]}  # much the same
    assert '"rare = 1"' in findings.groups_lost(found)


@pytest.mark.slow
def test_a_masking_that_harms_nobody_names_nobody():
    found = example(linear_table(300), lambda X: X.round(3))
    assert findings.changed_most(found).startswith("No column")
    assert findings.features_lost(found).startswith("No feature")
    assert findings.groups_lost(found).startswith("No kind of row")
