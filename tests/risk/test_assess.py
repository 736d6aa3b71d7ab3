import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import wasserstein_distance

from maskshap import InputError, assess
from maskshap.fast import matching
from maskshap.formulas.extras import diversity
from maskshap.risk import assessment
from maskshap.risk.effort import Effort
from maskshap.risk.estimate import Estimate, pooled
from maskshap.risk.results import Basis
from tests.risk.tables import diagnoses, grouped, noisy, patients, shuffled, standardised


def codes(found):
    return [finding.code for finding in found.warnings]


def with_secret(rows, seed=0):
    return patients(rows, 3, seed).assign(ill=diagnoses(rows, seed))


def lightly_masked(table):
    return noisy(table.drop(columns="ill"), 0.01).assign(ill=table["ill"])


def test_without_a_secret_or_a_control_their_figures_are_none():
    found = assess(patients(20), grouped(patients(20), 5))
    assert [found.diversity, found.closeness, found.inference, found.membership] == [None] * 4


def test_columns_are_matched_by_name_and_an_array_by_place():
    table = patients(40, 3)
    masked = noisy(table, 0.3)
    expected = assess(table, masked).record_risk.tolist()
    assert assess(table, masked[["pulse", "age", "bmi"]]).record_risk.tolist() == expected
    assert assess(table, masked.to_numpy()).record_risk.tolist() == expected


@pytest.mark.peers
def test_polars_and_arrow_frames_are_matched_by_name_and_tested_for_order():
    import polars

    table = with_secret(60)
    masked = lightly_masked(table)[["ill", "pulse", "bmi", "age"]]
    for convert in (polars.from_pandas, lambda frame: polars.from_pandas(frame).to_arrow()):
        given, parts = convert(table), []
        found = assess(given, convert(masked), remask=lambda p, seen=parts: seen.append(p) or p)
        assert (found.linkage, found.paired, type(parts[0])) == (1, True, type(given))
        assert not assess(given, convert(shuffled(masked))).paired
        with pytest.raises(InputError, match="none of the original's columns"):
            assess(given, convert(masked.add_prefix("new ")))


@pytest.mark.parametrize("seed", range(5))
def test_l_and_t_are_those_of_the_literal_formulas_and_of_scipy(seed):
    rng = np.random.default_rng(seed)
    classes, values = rng.integers(4, size=30) * 1.0, rng.integers(5, size=30) * 1.5
    places = np.unique(values, return_inverse=True)[1]
    by_scipy = max(wasserstein_distance(places[classes == c], places) for c in set(classes))
    assert diversity.closeness(classes, values, ordered=True) == pytest.approx(
        by_scipy / places.max()
    )
    values[rng.random(30) < 0.4] = np.nan
    table = pd.DataFrame({"x": classes, "s": values})
    for labels in ((), "s"):
        found = assess(table, table, sensitive="s", categorical=labels, quick=True)
        assert found.diversity == diversity.diversity(classes, values)
        assert found.homogeneous == diversity.homogeneous(classes, values)
        literal = diversity.closeness(classes, values, ordered=not labels)
        assert found.closeness == pytest.approx(literal)


def test_a_sensitive_column_is_outside_linkage_and_warned_of_if_it_singles_rows_out():
    table = patients(40, 3)
    found = assess(table, grouped(table, 5).assign(pulse=table["pulse"]), sensitive="pulse")
    assert (found.smallest_class, found.linkage) == (5, pytest.approx(0.2))
    assert '"pulse" singles out 100.0%' in found.warnings[0].sentence


def test_to_know_a_kept_column_too_never_links_fewer():
    table = patients(100, 3).assign(flag=np.arange(100) % 7 == 0)
    masked = grouped(table.iloc[:, :3], 5).assign(flag=table["flag"])
    found = assess(table, masked, keep="flag")
    assert found.with_kept.linkage == pytest.approx(len(masked.drop_duplicates()) / 100)


def test_gaps_are_mentioned_only_where_they_leave_a_row_alone():
    table = pd.DataFrame({"x": [1, 2, 3, 5], "y": [np.nan, np.nan, 3, 4]})
    assert "gaps" not in codes(assess(table, table.assign(x=2, y=[np.nan, np.nan, 3.5, 3.5])))
    assert "gaps" in codes(assess(table, table.assign(x=2, y=[np.nan, 3.5, 3.5, 3.5])))


def test_released_dates_are_read_as_the_original_spells_them():
    days = ["01/02/2024", "02/02/2024", "01/03/2024", "25/03/2024"]  # only the last is clear
    table = pd.DataFrame({"day": days})
    assert assess(table, table[:3]).copies == 3
    assert assess(table, pd.DataFrame({"day": ["2024-02-01", "2024-01-03"]})).copies == 1


def test_labels_that_were_mostly_left_link_their_rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({f"c{n}": rng.integers(n, size=100).astype(str) for n in range(10, 20)})
    masked = table.where(rng.random(table.shape) < 0.8, shuffled(table))
    agreements = (table.to_numpy()[:, None] == masked.to_numpy()).sum(axis=2)
    by_hand = np.mean(agreements.argmax(axis=1) == np.arange(100))
    assert assess(table, masked).linkage >= by_hand > 0.9


def test_a_member_s_secret_is_found_in_a_shuffled_file_too():
    table, control = with_secret(150), with_secret(150, seed=1)
    found = assess(table, shuffled(lightly_masked(table)), sensitive="ill", control=control)
    assert not found.paired
    assert min(found.inferences["ill"].low, found.membership_estimate.low) > 0.7


def test_a_secret_that_was_masked_is_read_by_its_rank():
    table, control = patients(100, 3), patients(100, 3, seed=2)
    masked = table.assign(pulse=np.exp(table["pulse"] / 10))
    assert assess(table, masked, target="pulse", control=control).inference == 1


def test_where_its_gaps_are_gives_a_member_away():
    def with_gaps(seed):
        gaps = np.random.default_rng(seed).random((60, 20)) < 0.5
        return pd.DataFrame(np.where(gaps, np.nan, 1.5))

    assert assess(with_gaps(0), with_gaps(0), control=with_gaps(1)).membership == 1


def test_gaps_link_rows_only_as_far_as_they_stayed_in_place():
    rng = np.random.default_rng(0)
    table, values = (pd.DataFrame(rng.normal(size=(100, 12))) for _ in range(2))
    gaps, others = rng.random((2, 100, 12)) < 0.4
    mostly = np.where(rng.random((100, 12)) < 0.1, others, gaps)
    kept, nearly_kept, moved = (
        assess(table.mask(gaps), values.mask(where), paired=True).linkage
        for where in (gaps, mostly, others)
    )
    by_gaps = ((gaps[:, None] != mostly).sum(axis=2).argmin(axis=1) == np.arange(100)).mean()
    assert kept > 0.95
    assert nearly_kept >= by_gaps > 0.5
    assert moved < 0.1


def test_an_attacker_who_knows_no_released_column_tells_nobody_apart():
    table, control = with_secret(60), with_secret(60, seed=1)
    masked = pd.DataFrame({"ward": [*"ab"] * 30, "ill": table["ill"]})
    found = assess(table, masked, sensitive="ill", control=control)
    assert (found.inference, found.membership) == (0, 0)


def test_what_holds_for_outsiders_too_is_no_disclosure():
    def told_by_age(seed):
        table = patients(400, 2, seed)
        return table.assign(old=noisy(table, 0.3)["age"] > 50)

    found = assess(told_by_age(0), told_by_age(2), sensitive="old", control=told_by_age(3))
    estimate = found.inferences["old"]
    assert estimate.error < 0.25  # a blind guess has 0.5
    assert estimate.low < 0 < estimate.high


@pytest.mark.slow
def test_an_interval_seldom_excludes_zero_for_a_file_of_other_people():
    lows = []
    for seed in range(40):
        table, released, control = (with_secret(100, 3 * seed + n) for n in range(3))
        found = assess(table, released, sensitive="ill", control=control, paired=False)
        lows += [found.inferences["ill"].low, found.membership_estimate.low]
    assert np.mean(np.array(lows) > 0) <= 0.1


@pytest.mark.parametrize("name", ["patient", "Subject", "pid", "patient_id"])
def test_an_identifier_that_repeats_is_the_person(name):
    visits = patients(60, 1).assign(**{name: np.arange(60) // 5 + 100})
    found = assess(visits, pd.DataFrame({"age": np.arange(60) // 10}), paired=True)
    assert (found.person, found.smallest_class, found.linkage) == ((name,), 2, 0.5)


def test_linkage_counts_each_person_once_however_many_rows_they_have():
    table = pd.DataFrame({"x": np.arange(10.0), "who": [*"aaaaaabcde"]})
    found = assess(table, pd.DataFrame({"x": [3] * 7 + [8] * 3}), person="who")
    assert found.linkage == pytest.approx((2 * 1 / 2 + 3 * 1 / 3) / 5)


def test_the_unusual_people_are_the_farthest_twenty_or_twentieth():
    for rows, count in ((100, 20), (600, 30)):
        table = patients(rows, 3)
        farthest = (standardised(table) ** 2).sum(axis=1).nlargest(count).index
        masked = 0 * table
        masked.loc[farthest] = table.loc[farthest]  # they alone are exposed
        found = assess(table, masked, paired=True, quick=True)
        assert (found.outliers, found.outlier_linkage) == (count, 1)
        assert found.linkage < count / rows + 0.02


def test_a_bound_on_the_unusual_people_puts_them_in_the_smallest_classes():
    masked = pd.DataFrame({"age": [0, 0, 1, 1] + [2] * 96})
    found = assess(patients(100, 1), masked, paired=False)
    assert (found.linkage, found.outlier_linkage) == pytest.approx((0.03, (2 + 16 / 96) / 20))


def test_outsiders_with_labels_of_their_own_do_not_hide_the_members():
    members, outsiders = (pd.DataFrame({"code": [f"{x}{n}" for n in range(10)]}) for x in "ab")
    released = pd.DataFrame({"code": [*members["code"][:5], *["b0"] * 5]})
    assert assess(members, released, control=outsiders, paired=True).membership >= 0.5


def test_a_label_that_everybody_s_other_columns_give_away_is_no_disclosure():
    def told_by_age(seed):
        return patients(300, 1, seed).assign(old=lambda table: table["age"] > 50)

    found = assess(told_by_age(0), told_by_age(0), sensitive="old", control=told_by_age(1))
    estimate = found.inferences["old"]
    assert estimate.error == 0
    assert estimate.value == pytest.approx(estimate.baseline / 0.1)


def test_splits_are_pooled_with_the_larger_of_two_variances():
    agreeing = pooled([Estimate(0.2, 0.5, 0.01), Estimate(0.2, 0.5, 0.03)])
    differing = pooled([Estimate(0.1, 0.5, 0.01), Estimate(0.5, 0.5, 0.01)])
    assert (agreeing.variance, differing.variance) == pytest.approx((0.02 / 2, 0.08 / 2))
    assert pooled([Estimate(0.2, 0.5, 0.01)] * 16).variance == pytest.approx(0.01 / 2 / 16)
    assert (differing.value, differing.splits) == (pytest.approx(0.4), 2)


def test_a_large_table_is_sampled_and_no_attacker_is_skipped(monkeypatch):
    table = patients(400, 4)
    masked = noisy(table, 0.2)
    whole = assess(table, masked)

    def within(matched):
        monkeypatch.setattr(assessment, "FULL", Effort(200, 1, dense=100, matched=matched))
        return assess(table, masked)

    sampled, sparse = within(200), within(400)  # a block of 100 rows, and all rows
    assert sampled.basis == Basis.SAMPLE
    assert sampled.linkage == pytest.approx(whole.attacks["z-scores"], abs=0.1)
    assert sampled.attacks["assignment"] > 0.6 * whole.attacks["assignment"]
    assert sampled.outlier_linkage == pytest.approx(whole.outlier_linkage, abs=0.1)
    assert sparse.linkage == pytest.approx(whole.linkage, abs=0.03)
    assert "large-table" in codes(sparse)


@pytest.mark.slow
def test_long_work_shows_progress_only_if_asked(monkeypatch, capsys):
    monkeypatch.setattr("maskshap.table.progress.PATIENCE", 0)
    tables = patients(40, 3), noisy(patients(40, 3), 1)
    assess(*tables)
    assert capsys.readouterr() == ("", "")
    assess(*tables, remask=lambda part: noisy(part, 1), quick=True, progress=True)
    shown = capsys.readouterr().err
    assert all(step in shown for step in ("Linking", "Attacking the method"))


def test_assignment_among_the_nearest_rows_is_exact_where_those_are_all():
    A, B = np.random.default_rng(0).normal(size=(2, 8, 3))
    assert matching.sparse_assignment(A, B).tolist() == matching.assignment(A, B).tolist()


def test_the_figures_are_plain_data_and_say_nothing_of_one_record():
    table = with_secret(60)
    found = assess(table, lightly_masked(table), sensitive="ill", control=with_secret(30, 1))
    stored = json.loads(json.dumps(found.as_dict(), allow_nan=False))
    assert "record_risk" not in stored
    assert Estimate.from_dict(stored["inferences"]["ill"]) == found.inferences["ill"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sensitive": "bmx"}, 'Did you mean "bmi"'),
        ({"sensitive": ["age", "bmi"]}, "none is left to judge"),
        ({"control": patients(30, 1, 1)}, 'lacks "bmi"'),
        ({"control": patients(30, 2)[:20]}, "20 of the control's 20 rows are records"),
        ({"released": patients(20, 2), "paired": True}, "30 rows, but released has 20"),
        ({"released": patients(0, 2)}, "empty"),
        ({"released": patients(30, 2).set_axis(["age", "age"], axis=1)}, "Two columns"),
        ({"released": patients(30, 2).assign(bmi=np.inf)}, "infinity"),
        ({"released": patients(30, 2).assign(bmi=[[1]] * 30)}, "lists"),
        ({"released": np.ones((30, 3))}, "columns"),
        ({"k": 2.5}, "k"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, cause):
    given = {"original": patients(30, 2), "released": grouped(patients(30, 2), 5)}
    with pytest.raises(InputError, match=cause):
        assess(**given | options)
