"""The attacker who knows the method, on maskings whose leak is known beforehand."""

import numpy as np
import pandas as pd
import pytest

from maskshap import InputError, assess, mdav
from maskshap.maskings.protect import protect
from maskshap.risk.assessment import assess_release
from maskshap.risk.effort import FULL, GLANCE, QUICK
from maskshap.risk.gates import Gates, gated_estimates, judge
from maskshap.risk.results import Basis
from maskshap.table.coded import CodedTable
from maskshap.table.column import Roles
from tests.risk.tables import diagnoses, grouped, noisy, patients, standardised

ROLES = Roles(sensitive=("ill",))


def coded(rows=120, seed=0, roles=ROLES, **columns):
    frame = patients(rows, 3, seed).assign(ill=diagnoses(rows, seed))
    return CodedTable.of(frame.assign(**columns), roles)


def attacked(table, mask, gates=None, seed=0, effort=QUICK, **options):
    rng = np.random.default_rng(seed)
    return assess_release(
        table, mask(table), remask=mask, gates=gates or Gates(), rng=rng, effort=effort, **options
    )


def in_groups(k):
    def mask(table):
        numbers = table.select(["age", "bmi", "pulse"])
        return table.with_columns(numbers.with_values(mdav(numbers.values, k)))

    return mask


def other_people(rng):
    return lambda table: table.with_values(coded(len(table), rng.integers(10**9)).values)


def test_a_masking_that_leaks_all_has_figures_of_one():
    found = attacked(coded(), lambda table: table)
    assert [estimate.value for *_, estimate in gated_estimates(found)] == [1, 1, 1, 1]


@pytest.mark.slow
def test_a_masking_that_leaks_nothing_has_intervals_that_hold_zero():
    estimates = []
    for seed in range(15):
        found = attacked(coded(seed=seed), other_people(np.random.default_rng(seed)), seed=seed)
        estimates += [estimate for *_, estimate in gated_estimates(found)]
    assert np.mean([each.low <= 0 <= each.high for each in estimates]) >= 0.9
    assert abs(np.mean([each.value for each in estimates])) < 0.05


@pytest.mark.slow
def test_outliers_give_their_membership_away_where_the_average_does_not():
    """The expected figure is that of an attack written here, with one threshold for each person."""
    table, rng = patients(400, 8), np.random.default_rng(1)
    found = assess(table, mdav(table, 10), remask=lambda part: mdav(part, 10))
    Z = standardised(table).to_numpy()
    outliers = np.argsort(-(Z**2).sum(axis=1))[:20]
    members = rng.random((40, 400)) < 0.5
    near = np.array(
        [((Z[outliers, None] - mdav(Z[m], 10)) ** 2).sum(axis=2).min(axis=1) for m in members]
    )
    inside, scores = members[:, outliers], (near - near.mean(axis=0)) / near.std(axis=0)
    by_hand = np.sign(scores[~inside][:, None] - scores[inside]).mean()
    assert found.membership < 0.5 < found.outlier_membership_estimate.low
    assert found.outlier_membership_estimate.low < by_hand < found.outlier_membership_estimate.high
    assert [failure.code for failure in judge(found, Gates()).failures] == ["membership"]


def test_values_that_were_only_shuffled_show_who_is_in_the_file():
    rng = np.random.default_rng(0)
    found = attacked(coded(), lambda table: table.with_values(rng.permuted(table.values, axis=0)))
    assert found.linkage < 0.1 < 0.99 < found.membership


def test_a_diagnosis_that_each_half_would_pool_is_judged_on_the_real_file():
    table = coded(300, ill=np.where(np.arange(300) < 6, "rare", "flu"))
    found = attacked(table, lambda part: in_groups(5)(protect(part).table), Gates(l=1))
    assert found.inferences["ill"].low > 0.5


def test_pooled_labels_are_matched_by_name_and_not_by_code():
    jobs = ["actor", "baker"] + ["clerk", "nurse", "welder"] * 20
    table = CodedTable.of(
        pd.DataFrame({"job": [*jobs, "spy", "spy", "vet"], "n": np.arange(65) * 2.5})
    )
    safe = protect(table).table.with_columns(table.select(["n"]))
    assert safe.column("job").labels == ("clerk", "nurse", "welder", "other")
    found = assess_release(table, safe, remask=None, gates=Gates(), rng=np.random.default_rng(0))
    assert (found.copies, found.linkage) == (65, 1)


def test_each_half_holds_whole_people_and_the_two_halves_hold_everybody():
    table, halves = coded(60, roles=Roles(person=("who",)), who=np.arange(60) // 3), []
    attacked(table, lambda part: halves.append(part.people) or in_groups(15)(part))
    for one, other in zip(halves[1::2], halves[2::2], strict=True):
        assert (len(one), sorted([*one, *other])) == (30, sorted(table.people))
        assert not {*one} & {*other}


def test_the_attack_stops_early_after_a_failure_and_goes_on_while_in_doubt():
    def cuts(k, **gates):
        found = attacked(coded(), in_groups(k), Gates(l=1, **gates), effort=FULL)
        return found.membership_estimate.splits, found.outlier_membership

    assert cuts(2)[0] == FULL.fewest_cuts  # linkage has failed
    fewest, value = cuts(20, max_inference=0.99)
    assert fewest == FULL.cuts_to_pass
    assert cuts(20, max_inference=1, max_membership=value)[0] > FULL.cuts_to_pass


def test_the_linkage_of_the_unusual_people_is_a_mean_over_fresh_maskings():
    table, lucky = patients(60, 3), noisy(patients(60, 3), 9)
    farthest = (standardised(table) ** 2).sum(axis=1).nlargest(5).index
    lucky.loc[farthest, "age"] = table.loc[farthest, "age"]
    rng = np.random.default_rng(0)
    found = assess(
        table, lucky, paired=True, remask=lambda part: part + rng.normal(0, 999, part.shape)
    )
    assert assess(table, lucky, paired=True).outlier_linkage >= 0.25
    assert found.outlier_linkage < found.outlier_linkage_estimate.high <= 0.2


def test_a_large_table_is_attacked_on_a_sample_that_keeps_its_rare_answers():
    table, seen = coded(6000, hiv=(np.arange(6000) < 25) * 1), []
    found = attacked(table, lambda part: seen.append(part) or part, effort=GLANCE, paired=False)
    assert sum(part.values_of("hiv").sum() for part in seen[1:3]) == 20
    assert "sample" in [warning.code for warning in found.warnings]


def test_a_synthetic_table_may_have_any_number_of_rows():
    found = attacked(coded(), lambda table: table.with_values(coded(77, 5).values), paired=False)
    assert (found.basis, found.linkage, found.rows) == (Basis.SYNTHETIC, 0, 77)
    assert found.membership_estimate.low < 0.1


def refuse(part):
    raise InputError("k = 12 needs 12 rows.")


@pytest.mark.parametrize(("rows", "cause"), [(9, "too few people"), (12, "needs 12 rows")])
def test_a_table_whose_halves_cannot_be_masked_fails_and_says_why(rows, cause):
    found = assess(patients(rows), grouped(patients(rows), rows), remask=refuse)
    [failure] = judge(found, Gates()).failures
    assert (failure.code, cause in failure.sentence) == ("not-measured", True)


def test_some_halves_that_cannot_be_masked_do_not_switch_the_gate_off():
    table = patients(40, 2)

    def copy_unless_the_first_two_are_together(part):
        return refuse(part) if len(part) < 40 and table["age"][:2].isin(part["age"]).all() else part

    found = assess(table, table, remask=copy_unless_the_first_two_are_together)
    assert found.membership == 1
    assert "leave out" in found.warnings[-1].sentence
