"""Files that one attacker alone takes for safe. Expected figures come from attacks written here."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.datasets import load_diabetes

from maskshap import assess, mdav, nmf, rank_swap
from maskshap.risk.gates import Gates, judge
from tests.risk.tables import found_by_nearest, noisy, patients, shuffled, standardised

pytestmark = pytest.mark.slow


def codes(findings):
    return [finding.code for finding in findings]


def by_assignment(A, B, power):
    costs = cdist(A, B, "minkowski", p=power) ** power
    return np.mean(linear_sum_assignment(costs)[1] == np.arange(len(A)))


@pytest.fixture(scope="module")
def diabetes():
    return load_diabetes(as_frame=True).data


def test_a_factorisation_is_linkable_though_nothing_names_it(diabetes):
    masked = nmf(diabetes, 2)
    assert found_by_nearest(diabetes, masked).mean() < 0.2
    assert assess(diabetes, masked).linkage > 0.95


def test_noise_that_spares_two_columns_hides_nobody(diabetes):
    masked = noisy(diabetes, 1).assign(bmi=diabetes["bmi"], s2=diabetes["s2"])
    assert found_by_nearest(diabetes, masked).mean() < 0.4
    assert assess(diabetes, masked).linkage > 0.99


@pytest.mark.parametrize("paired", [None, True, False])
def test_the_unmasked_rows_in_another_order_are_all_copies(diabetes, paired):
    found = assess(diabetes, shuffled(diabetes), paired=paired, quick=True)
    assert found.copies == len(diabetes)
    assert not judge(found, Gates()).passed


def test_standardising_the_masked_file_hides_nothing():
    table = patients(768)
    masked = standardised(noisy(table, 0.2))
    assert found_by_nearest(table, masked).mean() < 0.01
    undone = found_by_nearest(standardised(table), masked).mean()
    assert assess(table, masked).linkage >= undone > 0.9


def test_assignment_beats_the_nearest_row_and_outliers_are_found_most():
    table = patients(768)
    masked = noisy(table, np.sqrt(0.5))
    matched = by_assignment(standardised(table), standardised(masked), 2)
    found = assess(table, masked)
    assert found.linkage >= matched > 1.3 * found_by_nearest(table, masked).mean()
    extreme = (standardised(table) ** 2).sum(axis=1).nlargest(39).index
    assert found.outlier_linkage >= found.record_risk[extreme].mean() > 1.5 * found.linkage


def test_the_bound_on_a_swap_links_more_than_any_mean_distance():
    table = patients(300)
    masked = rank_swap(table, 35, rng=0)
    squares, near_the_largest = (by_assignment(table.rank(), masked.rank(), p) for p in (2, 8))
    assert assess(table, masked).linkage >= near_the_largest > 1.3 * squares


def test_noise_with_heavy_tails_is_linked_by_absolute_misses():
    table = standardised(patients(300))
    masked = table + np.random.default_rng(1).laplace(0, 0.5, table.shape)
    absolute, squares = (by_assignment(table, masked, power) for power in (1, 2))
    assert assess(table, masked).linkage >= absolute - 1e-9 > squares


def test_rows_left_as_they_were_fail_any_gate_however_loud_the_noise():
    table = patients(1000, 4)
    masked = noisy(table, 5)
    masked[:100] = table[:100]
    found = assess(table, masked, quick=True)
    assert found.copies == 100
    assert codes(judge(found, Gates(k=1, max_linkage=1)).failures) == ["copies"]


def test_the_order_of_a_sorted_table_is_named_as_a_leak():
    table = patients(500, 3).sort_values("age", ignore_index=True)
    masked = noisy(table, 1)
    assert (masked["age"].rolling(45, center=True).mean() - table["age"]).std() < 18 / 4
    found = assess(table, masked)
    [failure] = judge(found, Gates(max_linkage=1)).failures
    assert '"age" away' in failure.sentence
    assert judge(found, Gates(max_linkage=1), shuffled=True).passed


def test_a_class_that_shares_its_diagnosis_has_an_l_of_one():
    table = pd.DataFrame({"age": [30, 31, 35, 60, 62, 67], "ill": [*"aaaabb"]})
    found = assess(table, table.assign(age=[32] * 3 + [63] * 3), sensitive="ill")
    assert (found.smallest_class, found.diversity, found.homogeneous) == (3, 1, 3)
    for gates in (Gates(max_linkage=1), Gates(l=2, max_linkage=1)):
        assert codes(judge(found, gates).failures) == ["l"]
    assert judge(found, Gates(l=1, max_linkage=1)).passed


@pytest.mark.parametrize("other", ["Flu", " flu", "ｆｌｕ"])
@pytest.mark.parametrize("original", ["as released", "renamed"])
def test_another_spelling_is_no_other_diagnosis(other, original):
    ill = ["flu", other, "flu", "flu", "flu", "flu", "gout", "gout", "flu", "flu"]
    released = pd.DataFrame({"age": [30] * 5 + [60] * 5, "ill": ill})
    table = released if original == "as released" else released.assign(ill=[*"aaaaaabbaa"])
    assert assess(table, released, sensitive="ill").diversity == 1


def revealed(secret):
    table = pd.DataFrame({"age": np.arange(20) // 5, "secret": secret})
    return assess(table, table, sensitive="secret").revealed


def test_a_class_may_share_what_nine_in_ten_have_and_nothing_rarer():
    assert revealed(["well"] * 18 + ["ill"] * 2) == 0
    assert revealed(["well"] * 17 + ["ill"] * 3) == 15


def test_a_numeric_secret_counts_by_its_quartile():
    assert revealed(np.arange(20) + 0.5) == 20  # though l is 5
    assert revealed(np.arange(20) % 5 * 4 + np.arange(20) // 5) == 0


def test_missing_cells_neither_hide_a_secret_nor_give_one_away():
    assert revealed([None] * 5 + ["a", "a", None, None, None] + [*"ab"] * 5) == 2


def test_a_rare_answer_that_survives_grouping_is_gated_though_nobody_named_it():
    table = patients(600, 4).assign(hiv=(np.arange(600) % 25 == 0) * 1.0)
    masked = mdav(table, 2)
    assert (masked["hiv"][table["hiv"] == 1] == 1).mean() > 0.8
    found = assess(table, masked, remask=lambda part: mdav(part, 2))
    assert found.rare_inferences["hiv"].low > 0.5
    failures = judge(found, Gates(max_linkage=1, max_membership=1)).failures
    assert failures[0].sentence.startswith('inference of "hiv"')


def test_k_counts_people_whether_or_not_the_person_is_named():
    visits = noisy(patients(150, 3).loc[np.arange(750) // 5].reset_index(drop=True), 1e-4)
    masked = visits.groupby(np.arange(750) // 5).transform("mean")
    table = visits.assign(patient_id=np.arange(750) // 5)
    assert assess(visits, masked).smallest_class == 5
    for person in (None, "patient_id"):
        for released in (masked, shuffled(masked)):
            found = assess(table, released, person=person)
            assert (found.smallest_class, found.linkage) == (1, 1)


def test_names_that_another_tool_left_in_a_few_rows_fail():
    named = patients(40, 1).assign(name=[f"Person {n}" for n in range(40)])
    masked = named[["name"]].where(named.index.to_series() < 3, "*", axis=0)
    [failure] = judge(assess(named, masked), Gates(max_linkage=1)).failures[:1]
    assert failure.sentence == '"name" shows 3 labels that belong to one person only'


@pytest.mark.parametrize("name", ["account", "other"])
def test_ids_that_floats_would_merge_are_all_distinct(name):
    table = pd.DataFrame({"x": np.arange(100.0), "account": 10**18 + np.arange(100)})
    masked = pd.DataFrame({"x": table["x"] % 2, name: table["account"]})
    found = assess(table, masked)
    assert (found.smallest_class, found.linkage) == (1, 1)


def test_a_class_of_yes_gives_away_a_secret_that_says_yes_or_nothing():
    assert revealed(["yes"] * 5 + ["yes", None, None, None, None] * 3) == 5
