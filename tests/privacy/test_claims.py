"""`verify` passes private code, and names the fault of code that is not."""

import json
import shlex
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import maskshap
from maskshap.checks import InputError
from maskshap.cli import main
from maskshap.conformance.privacy.claim import read_claim
from maskshap.conformance.privacy.events import Condition, Event
from maskshap.conformance.privacy.experiment import Lead, judged_both_ways
from maskshap.conformance.privacy.neighbours import pairs_for
from maskshap.conformance.privacy.statistics import Measurements, Statistic
from tests.privacy import mechanisms as m

QUERY, TABLE = "private_query", "private_table"
REPLACE = {"neighbours": "replace"}
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setattr(m, "rng", np.random.default_rng(0))


def verify(operation, mechanism, runs=3000, **options):
    return maskshap.verify(operation, mechanism, runs=runs, **options)


def figures(verdict, law="privacy.epsilon"):
    return next(each["figures"] for each in verdict.as_dict()["laws"] if each["id"] == law)


def causes(verdict):
    return {event["cause"] for law in verdict.failed for event in figures(verdict, law)["events"]}


def named(value):
    return getattr(value, "__name__", None)


@pytest.mark.parametrize(
    ("operation", "mechanism", "options"),
    [
        (QUERY, m.count, {}),
        (QUERY, m.count, {"epsilon": 0.3, "delta": 0}),
        (QUERY, m.rounded_laplace_count, {}),
        (QUERY, m.gaussian_count, {}),
        (QUERY, m.total, {}),
        (QUERY, m.mean, {}),
        (QUERY, m.totals, REPLACE),
        (QUERY, m.histogram, {"labels": [0]}),
        (QUERY, m.common_labels, {"delta": 0.2}),
        (QUERY, m.refusal_by_noisy_count, {}),
        (QUERY, m.mean_of_known_count, REPLACE),
        (QUERY, m.exact_count, REPLACE),
        (QUERY, m.unclipped, {"covers": "outliers=0"}),
        (QUERY, m.gap_raises, {"covers": "gaps=0"}),
        (QUERY, m.refusal_by_exact_count, {"covers": "rows=10.."}),
        (QUERY, m.budget_per_column, {"covers": "columns=1"}),
        (TABLE, m.synthetic, {"runs": 1000}),
        (TABLE, m.noisy_cells, {"runs": 1000, **REPLACE}),
    ],
    ids=named,
)
def test_code_that_keeps_its_claim_passes(operation, mechanism, options):
    verdict = verify(operation, mechanism, **options)
    assert verdict.conforms, verdict
    assert "no proof" in str(verdict).splitlines()[-1]
    assert f"at least {int(100 * figures(verdict)['bound']) / 100:.2f}" in str(verdict)


@pytest.mark.parametrize(
    ("operation", "mechanism", "cause", "options"),
    [
        (QUERY, m.half_sensitivity, "sensitivity", {}),
        (QUERY, m.half_sensitivity, "sensitivity", REPLACE),
        (QUERY, m.histogram, "sensitivity", {"runs": 20_000, **REPLACE}),
        (QUERY, m.bounds_from_data, "bounds", {}),
        (QUERY, m.bins_from_data, "bounds", {}),
        (QUERY, m.labels_from_data, "labels", {}),
        (QUERY, m.labels_from_data, "labels", {"labels": 0}),
        (QUERY, m.exact_count, "row-count", {}),
        (QUERY, m.mean_of_known_count, "row-count", {"runs": 12_000}),
        (QUERY, m.budget_per_column, "budget-per-column", {"runs": 12_000}),
        (QUERY, m.fixed_seed, "fixed-seed", {}),
        (QUERY, m.textbook_laplace, "low-bits", {"runs": 12_000}),
        (QUERY, m.whole_noise_on_fractions, "low-bits", {"runs": 12_000}),
        (QUERY, m.unclipped, "clipping", {}),
        (QUERY, m.gap_shows, "missing-values", {}),
        (QUERY, m.gap_raises, "error", {}),
        (QUERY, m.refusal_by_exact_count, "error", {}),
        (QUERY, m.shared_noise, "shared-noise", {}),
        (QUERY, m.one_entry_exact, "no-noise", {}),
        (QUERY, m.constant_as_it_is, "constant-column", {}),
        (TABLE, m.table_of_exact_length, "row-count", {"runs": 300}),
        (TABLE, m.table_within_own_bounds, "bounds", {"runs": 300}),
        (TABLE, m.table_of_own_labels, "labels", {"runs": 1000}),
        (TABLE, m.table_with_fixed_seed, "fixed-seed", {"runs": 300}),
        pytest.param(TABLE, m.table_per_column, "budget-per-column", {"runs": 10_000}, marks=slow),
        pytest.param(
            TABLE, m.cells_per_column, "budget-per-column", {"runs": 10_000, **REPLACE}, marks=slow
        ),
        pytest.param(
            TABLE, m.cells_with_float_noise, "low-bits", {"runs": 20_000, **REPLACE}, marks=slow
        ),
    ],
    ids=named,
)
def test_a_fault_fails_with_its_own_cause_and_no_other(operation, mechanism, cause, options):
    verdict = verify(operation, mechanism, **options)
    assert causes(verdict) == {cause}, verdict
    assert not verdict.conforms


def test_a_right_count_reaches_a_bound_near_its_epsilon():
    assert 0.8 < figures(verify(QUERY, m.count, runs=20_000))["bound"] <= 1


def test_textbook_noise_passes_on_its_values_and_may_be_accepted(tmp_path):
    assert verify(QUERY, m.textbook_laplace, runs=12_000).failed == ["privacy.low-bits"]
    known = tmp_path / "known.toml"
    known.write_text(
        'version = 1\n[private_query]\n"privacy.low-bits" = "answers are rounded later"\n'
    )
    assert verify(QUERY, m.textbook_laplace, runs=12_000, known_failures=known).conforms


def test_the_same_labels_are_a_violation_without_the_delta_that_pays_for_them():
    def ignores_delta(data, epsilon, delta):
        return m.common_labels(data, epsilon, 0.5)

    assert verify(QUERY, ignores_delta, runs=6000, delta=0.5).conforms
    assert causes(verify(QUERY, ignores_delta, runs=6000, delta=0)) == {"labels"}


def test_a_failure_gives_two_neighbours_on_which_its_event_can_be_seen_again():
    verdict = verify(QUERY, m.labels_from_data)
    law = next(law for law in verdict.as_dict()["laws"] if law["status"] == "failed")
    a, b = (np.array(call["data"]) for call in law["failure"]["inputs"])
    assert np.array_equal(a, b[:-1])
    assert law["failure"]["details"]["event"] == "the length of the answer is below 2.5"
    assert [len(m.labels_from_data(table, 1, 0)) for table in (a, b)] == [2, 3]


def test_several_faults_are_named_at_once():
    def leaky_mean(data, epsilon, delta):
        return data[:, 0].mean() + m.rng.laplace(scale=1 / (len(data) * epsilon))

    assert causes(verify(QUERY, leaky_mean, runs=20_000)) == {
        "missing-values", "clipping", "row-count", "low-bits"
    }  # fmt: skip


@pytest.mark.parametrize("neighbours", ["add", "replace"])
@pytest.mark.parametrize("rows", ["1..", "1..2", "7..30", "80.."])
def test_the_code_gets_only_what_was_declared(neighbours, rows):
    seen = {}

    def record(data, epsilon, delta):
        seen[data.tobytes()] = data
        assert (epsilon, delta) == (0.5, 0.01)
        return 0

    options = {"bounds": ["-5..-1", (2, 6)], "labels": 1, "epsilon": 0.5, "delta": 0.01}
    covers = ["gaps=0", "outliers=0", f"rows={rows}"]
    assert verify(QUERY, record, 300, neighbours=neighbours, covers=covers, **options).conforms
    least, _, most = rows.partition("..")
    for data in seen.values():
        assert int(least) <= len(data) <= int(most or 100)
        assert ((data >= [-5, 2]) & (data <= [-1, 6])).all()
        assert (data[:, 1] % 1 == 0).all()


@pytest.mark.parametrize("neighbours", ["add", "replace"])
@pytest.mark.parametrize("rows", [(1, np.inf), (1, 2), (5, 8)])
def test_each_pair_differs_in_one_row(neighbours, rows):
    claim = read_claim({"rows": rows}, neighbours=neighbours, bounds=(0, 3), labels=[1])
    for pair in pairs_for(claim):
        a, b = (Counter(map(repr, table.rows)) for table in pair.tables)
        assert ((a - b).total(), (b - a).total()) == (neighbours == "replace", 1), pair.name


def test_slow_code_gets_few_runs_and_says_how_little_they_can_show(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])

    def takes_a_second(data, epsilon, delta):
        clock[0] += 1
        return m.count(data, epsilon, delta)

    found = figures(maskshap.verify(QUERY, takes_a_second))
    assert 300 <= found["runs"] <= 380
    assert found["bound"] < 0.8 < 2 < found["ceiling"] < 3


@slow
def test_the_fewest_runs_find_a_leak_that_shows_in_most_of_them():
    def often_shows_a_gap(data, epsilon, delta):
        table = m.rng.random((20, 3))
        table[0] = np.nan if np.isnan(data).any() and m.rng.random() < 0.9 else 0.5
        return table

    found = [causes(verify(TABLE, often_shows_a_gap, 300)) for _ in range(5)]
    assert found.count({"missing-values"}) >= 4


def test_an_event_is_judged_the_other_way_round_too():
    pair = pairs_for(read_claim({}))[0]
    answer = Statistic("answer[0]")
    values = np.zeros(100), np.arange(100) % 4 * 1.0  # 0 on one table always, on the other seldom
    fresh = {
        table: Measurements(100, {answer: x}) for table, x in zip(pair.tables, values, strict=True)
    }
    lead = Lead(pair, pair.tables, Event((Condition(answer, False, 0.5),)), low_bits=False)
    evidence = judged_both_ways(lead, fresh, 0, 1)
    assert (evidence.hits, evidence.lead.tables) == ((75, 0), pair.tables[::-1])
    assert str(evidence.lead.event) == "it is not so that answer[0] is below 0.5"


def test_one_pair_can_be_judged_alone():
    assert verify(QUERY, m.gap_shows, pair="high-row").conforms
    assert causes(verify(QUERY, m.gap_shows, pair="missing-value")) == {"missing-values"}
    assert causes(verify(QUERY, m.half_sensitivity, pair="high-outlier")) == {"sensitivity"}


@pytest.mark.parametrize(
    ("operation", "output", "words"),
    [
        (QUERY, None, "None"),
        (QUERY, "7", "'7'"),
        (TABLE, 7, "a number"),
        (TABLE, [[1] * 4], "1 by 4"),
    ],
)
def test_code_that_never_answers_fails(operation, output, words):
    verdict = verify(operation, lambda data, epsilon, delta: output, 300)
    assert verdict.failed == ["privacy.answers"]
    assert words in str(verdict)


def test_code_that_mostly_refuses_is_told_that_little_was_tested():
    def refuses(data, epsilon, delta):
        return 0 if m.rng.random() < 0.1 else None

    assert "gave no answer, and so tested little" in str(verify(QUERY, refuses, 300))


@pytest.mark.parametrize(
    "answers", [[], [np.inf, -np.inf], [1e308, -1e308, 5e-324], [np.nan], [0.0, 1e-300]]
)
@pytest.mark.parametrize("operation", [QUERY, TABLE])
def test_extreme_answers_that_ignore_the_data_pass(operation, answers):
    def ignores_data(data, epsilon, delta):
        return m.rng.choice(answers, (m.rng.integers(3), 3)) if answers else []

    assert verify(operation, ignores_data, 300).conforms


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"epsilon": 0}, "epsilon = 0"),
        ({"epsilon": 9}, "cannot test a claim of 9"),
        ({"delta": 1}, "promises nothing"),
        ({"bounds": (1, 0)}, "the lower first"),
        ({"bounds": "0-1"}, "18..90"),
        ({"bounds": [(0, np.inf)]}, "finite"),
        ({"bounds": []}, "as a column's bounds"),
        ({"bounds": [(0, 1)] * 2, "covers": "columns=3"}, "bounds for 2 columns"),
        ({"covers": "columns=999999"}, "1 to 30 columns"),
        ({"covers": "rows=5"}, "--neighbours replace"),
        ({"labels": 3}, "2 or less"),
        ({"labels": 0, "bounds": (0, 1.5)}, "whole numbers"),
        ({"neighbours": "swap"}, '"add", "replace"'),
        ({"pair": "missing"}, 'Did you mean "missing-value"'),
        ({"runs": 10}, "300 or more"),
    ],
)
def test_a_bad_declaration_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        verify(QUERY, m.count, **{"runs": 300} | options)


def test_other_operations_take_no_claim_and_one_answer_shows_no_privacy():
    with pytest.raises(InputError, match="no claim of privacy"):
        maskshap.verify("sse", lambda data, groups: 0, epsilon=1)
    with pytest.raises(InputError, match="One answer cannot show"):
        maskshap.verify_output(QUERY, 3, data=[[1]], epsilon=1, delta=0)


PROGRAM = """
import json, random, sys
random.seed({seed})
def count(data, epsilon, delta):
    if {fault}:
        raise ValueError("a gap")
    return len(data) + int(random.expovariate(epsilon)) - int(random.expovariate(epsilon))
if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        try:
            answer = {{"output": count(**request["inputs"])}}
        except ValueError as error:
            answer = {{"error": str(error)}}
        print(json.dumps({{"id": request["id"], **answer}}))
"""


@slow
@pytest.mark.parametrize("how", [["--", sys.executable, "mine.py"], ["--python", "mine:count"]])
def test_a_seed_that_is_set_at_the_start_fails(how, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(PROGRAM.format(seed=1, fault=False))
    result = CliRunner().invoke(main, ["verify", QUERY, *how])
    assert result.exit_code == 1
    assert "FAILED privacy.fresh" in result.output
    assert "Remove the seed" in result.output


@slow
def test_a_command_fails_and_its_rerun_line_fails_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(PROGRAM.format(seed=None, fault="'NaN' in data[-1]"))
    flags = "--runs 400 --delta 0 --bounds -2..3 --bounds 0..4 --labels 1 --json --junit out.xml"
    result = CliRunner().invoke(
        main, ["verify", QUERY, *flags.split(), "--", sys.executable, "mine.py"]
    )
    failure = json.loads(result.stdout)["laws"][2]["failure"]
    assert result.exit_code == 1
    assert "a gap" in failure["details"]["likely cause"]
    assert "--covers gaps=0" in Path("out.xml").read_text(encoding="utf-8")
    again = CliRunner().invoke(main, shlex.split(failure["rerun"])[1:])
    assert again.exit_code == 1
    assert "δ = 0 for" in again.output
    assert "[-2, 0]" in again.output
