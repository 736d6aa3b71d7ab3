import pytest

from maskshap import InputError
from maskshap.report.exposure import verdict
from maskshap.risk.estimate import Estimate, Z
from maskshap.risk.gates import Gates, judge
from maskshap.risk.results import Assessment, Basis, Finding

FOUND = Assessment(5, 0.2, diversity=2, closeness=0.3)


def estimate(value, width):
    return Estimate(error=1 - value, baseline=1, variance=(width / Z) ** 2)


def test_a_figure_at_its_limit_passes_and_the_verdict_names_the_gates():
    line = verdict(judge(FOUND, Gates(k=5, l=2, t=0.3, max_linkage=0.2)))
    assert line == "PASSED what was asked (--k 5, --l 2, --t 0.3, --max-linkage 0.2, no copies)."


def test_every_gate_that_fails_is_named():
    judgement = judge(FOUND, Gates(k=6, l=3, t=0.29, max_linkage=0.19))
    assert [failure.code for failure in judgement.failures] == ["k", "l", "t", "linkage"]
    assert judgement.held == ("no copies",)


def test_l_and_t_fail_if_they_were_not_measured():
    failures = judge(Assessment(5, 0.2), Gates(l=1, t=1)).failures
    assert [failure.code for failure in failures] == ["l", "t"]


@pytest.mark.parametrize("of", ["inference", "membership"])
@pytest.mark.parametrize(
    ("value", "width", "words"),
    [
        (0.3, 0.1, "asked (--max-inference 0.5, no copies)."),
        (0.4, 0.2, "asked (no copies), but {} is 0.40 (0.20 to 0.60), too wide to tell"),
        (0.6, 0.7, "asked (no copies), but {} is 0.60 (-0.10 to 1.00), too wide to tell"),
        (0.6, 0.5, "FAILED: {} is 0.60 (0.10 to 1.00), above --max-inference 0.5."),
    ],
)
def test_an_estimate_fails_if_it_is_over_its_limit_and_clearly_above_zero(of, value, width, words):
    both = {"inference": estimate(0, 0), "membership": estimate(0, 0), of: estimate(value, width)}
    found = Assessment(
        5, 0.2, inferences={"ill": both["inference"]}, membership_estimate=both["membership"]
    )
    subject = 'inference of "ill"' if of == "inference" else of
    assert words.format(subject) in verdict(judge(found, Gates(max_inference=0.5)))


@pytest.mark.parametrize("membership", [None, estimate(0, 0)])
def test_a_gate_on_a_secret_that_was_not_measured_is_not_said_to_hold(membership):
    found = Assessment(5, 0.2, membership_estimate=membership, sensitive=("ill",))
    judgement = judge(found, Gates(max_inference=0.5))
    assert (judgement.held, judgement.caveats[0].code) == (("no copies",), "not-measured")


def test_a_bound_a_sample_and_an_attack_not_tried_are_said_in_the_verdict():
    gates = Gates(max_linkage=0.2)
    assert "may be 0.5" in verdict(judge(Assessment(2, 0.5, basis=Basis.BOUND), gates))
    skipped = (Finding("no-assignment", "assignment was not tried"),)
    line = verdict(judge(Assessment(1, 0.1, basis=Basis.SAMPLE, warnings=skipped), gates))
    assert line.endswith("from a sample of the records; assignment was not tried.")


def test_copies_are_given_a_cure():
    assert "form groups" in verdict(judge(Assessment(1, 0.01, copies=2), Gates()))


@pytest.mark.parametrize("limit", [{"k": 0}, {"l": 1.5}, {"t": 2}, {"max_inference": -1}])
def test_a_limit_that_means_nothing_is_refused(limit):
    with pytest.raises(InputError, match=next(iter(limit))):
        Gates(**limit)
