from dataclasses import replace

import pytest

from maskshap import InputError
from maskshap.report.exposure import verdict
from maskshap.risk.estimate import Estimate, Z
from maskshap.risk.gates import Gates, Guarantee, is_decided, judge
from maskshap.risk.results import Assessment, Basis, Finding


def estimate(value, width, splits=8):
    return Estimate(error=1 - value, baseline=1, variance=(width / Z) ** 2, splits=splits)


LOW = estimate(0.2, 0.1)
FOUND = Assessment(
    5,
    0.2,
    diversity=2,
    closeness=0.3,
    revealed=0,
    inferences={"ill": LOW},
    membership_estimate=LOW,
    outliers=30,
    outlier_linkage=0.2,
    outlier_inferences={"ill": estimate(0.3, 0.2)},
    outlier_membership_estimate=estimate(0.4, 0.1),
    secrets=("ill",),
)
ESTIMATES = {
    "inferences": "inference",
    "outlier_inferences": "inference",
    "membership_estimate": "membership",
    "outlier_membership_estimate": "membership",
}


def with_estimate(field, *figures):
    one = estimate(*figures)
    return replace(FOUND, **{field: {"ill": one} if field.endswith("inferences") else one})


def failures(found, **gates):
    return [failure.code for failure in judge(found, Gates(**gates)).failures]


def test_the_verdict_is_three_plain_lines():
    assert verdict(judge(FOUND, Gates(k=5, l=2, t=0.3))).splitlines() == [
        "PASSED: the file keeps these limits: --k 5, --l 2, --t 0.3, --max-linkage 0.2, "
        "--max-inference 0.5, --max-membership 0.5, no copies.",
        "An attacker who knows the 30 most unusual people finds the row of 20%; tells one who is "
        "in the file from one who is not 70% of the time (65% to 75%; a coin gets 50%); guesses "
        'their "ill" with 30% fewer errors (10% to 50%) than if they were not in the file.',
        "Next: Hand over this file, and no other version of the same people's records.",
    ]
    assert verdict(judge(FOUND, Gates(k=6)), "Use k = 6.").endswith("\nNext: Use k = 6.")


def test_the_default_rule_on_classes_is_named_where_it_held():
    assert "no class gives a secret away" in judge(FOUND, Gates()).held
    assert failures(replace(FOUND, revealed=5)) == ["l"]


def test_a_column_s_name_cannot_add_a_line_to_the_verdict():
    assert len(verdict(judge(replace(FOUND, kept=("a\nPASSED",)), Gates())).splitlines()) == 3


def test_every_gate_that_fails_is_named():
    limits = {"k": 6, "l": 3, "t": 0.29, "max_linkage": 0.19, "max_inference": 0.1}
    assert [*dict.fromkeys(failures(FOUND, **limits))] == [
        *("k", "l", "t", "linkage", "inference", "membership")
    ]
    assert judge(FOUND, Gates(**limits)).held == ("no copies",)


def test_linkage_must_hold_for_the_unusual_people_too():
    assert failures(replace(FOUND, linkage=0.05, outlier_linkage=0.21)) == ["linkage"]


def test_l_and_t_fail_if_they_were_not_measured():
    assert failures(Assessment(5, 0.2), l=2, t=0.5) == ["l", "t"]


@pytest.mark.parametrize("field", ESTIMATES)
def test_an_estimate_holds_within_its_limit_if_its_interval_ends_near_it(field):
    assert failures(with_estimate(field, 0.5, 0.2)) == []
    assert failures(with_estimate(field, 0.51, 0.01)) == [ESTIMATES[field]]
    assert failures(with_estimate(field, 0.4, 0.31)) == ["too-wide"]


@pytest.mark.parametrize("field", ESTIMATES)
def test_doubt_about_a_control_is_named_and_does_not_fail(field):
    for value in (0.4, 0.6):
        judgement = judge(with_estimate(field, value, 0.7, 1), Gates())
        assert (judgement.passed, judgement.caveats[0].code) == (True, "too-wide")
        assert f"--max-{ESTIMATES[field]} 0.5" not in judgement.held
    assert failures(with_estimate(field, 0.6, 0.5, 1)) == [ESTIMATES[field]]


def test_an_attack_goes_on_while_an_interval_holds_its_limit():
    def decided(found, may_pass=True):
        return is_decided(found, Gates(), may_pass=may_pass)

    assert decided(FOUND)
    assert not decided(FOUND, may_pass=False)
    assert not decided(with_estimate("outlier_inferences", 0.45, 0.1))
    assert not decided(with_estimate("outlier_inferences", 0.55, 0.1))
    assert decided(with_estimate("outlier_inferences", 0.65, 0.1), may_pass=False)
    assert decided(replace(FOUND, linkage=0.3), may_pass=False)


def test_membership_follows_inference_unless_it_is_given():
    exposed = with_estimate("outlier_membership_estimate", 0.7, 0.05)
    assert failures(exposed, max_inference=0.8) == []
    assert failures(exposed, max_inference=0.8, max_membership=0.6) == ["membership"]


def test_a_lifted_gate_is_not_applied_and_the_verdict_says_so():
    exposed = replace(with_estimate("membership_estimate", 1, 0.5), revealed=9, linkage=1)
    judgement = judge(exposed, Gates(l=1, max_linkage=1, max_membership=1))
    assert (judgement.passed, judgement.held) == (True, ("--max-inference 0.5", "no copies"))
    first = verdict(judgement).splitlines()[0].partition("Lifted, and so not checked")[2]
    assert all(flag in first for flag in ("--l 1", "--max-linkage 1", "--max-membership 1"))


def test_the_verdict_names_what_a_kept_column_assumes():
    assert 'no attacker knows "ward"' in verdict(judge(replace(FOUND, kept=("ward",)), Gates()))


def test_what_was_not_measured_is_named_and_fails_only_if_the_masking_was_at_hand():
    found = Assessment(5, 0.2, secrets=("ill",))
    judgement = judge(found, Gates())
    assert (judgement.passed, judgement.held) == (True, ("--max-linkage 0.2", "no copies"))
    assert 'inference of "ill" was not measured; membership was not' in verdict(judgement)
    too_small = replace(found, warnings=(Finding("no-control", "there are too few people"),))
    assert failures(too_small) == ["not-measured", "not-measured"]
    assert failures(too_small, max_inference=1) == []


def test_a_bound_above_the_limit_fails():
    assert "may be 0.5" in verdict(judge(Assessment(2, 0.5, basis=Basis.BOUND), Gates()))


def test_copies_fail_with_every_gate_lifted_and_get_advice():
    lifted = Gates(max_linkage=1, max_inference=1)
    assert "form groups" in verdict(judge(Assessment(1, 0.01, copies=2), lifted))


def test_a_guarantee_stands_in_place_of_the_gates():
    synthetic = replace(FOUND, copies=3, basis=Basis.SYNTHETIC)
    judgement = judge(synthetic, Gates(), guarantee=Guarantee(1, 1e-6, "person", "noisy tables"))
    assert (judgement.passed, judgement.held) == (True, ())
    assert "for each person (epsilon 1, delta 1e-06, by noisy tables)" in verdict(judgement)


@pytest.mark.parametrize(
    "limit", [{"k": 0}, {"l": 1.5}, {"t": 2}, {"max_inference": -1}, {"max_membership": 1.1}]
)
def test_a_limit_that_means_nothing_is_refused(limit):
    with pytest.raises(InputError, match=next(iter(limit))):
        Gates(**limit)
