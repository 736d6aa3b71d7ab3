"""One person must change nothing but the noisy answers, and those by no more than is paid for."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from maskshap.formulas.private.budget import epsilon_of
from maskshap.maskings.private import release
from maskshap.maskings.private.curator import BudgetExceeded, Curator
from maskshap.maskings.private.noise import ExactNoise, SeededNoise
from maskshap.maskings.private_distill import private_input, release_privately
from maskshap.table.coded import CodedTable
from maskshap.table.column import Roles

N = 3000


class Recording:
    """Seeded noise that keeps each exact input, its claimed sensitivity and the noisy answer."""

    def __init__(self):
        self.noise, self.calls = SeededNoise(np.random.default_rng(0)), []
        self.budget = self.noise.budget

    def __getattr__(self, method):
        def answer(exact, sensitivity, *rest):
            noisy = getattr(self.noise, method)(exact, sensitivity, *rest)
            self.calls.append((method, exact, (sensitivity, *rest), noisy))
            return noisy

        return answer


class Replaying:
    """Gives a neighbouring table the recorded answers, and checks each claimed sensitivity."""

    def __init__(self, recording):
        self.calls, self.budget, self.moved = iter(recording.calls), recording.budget, []

    def __getattr__(self, method):
        def answer(exact, *arguments):
            recorded_method, recorded, recorded_arguments, noisy = next(self.calls)
            assert (method, arguments) == (recorded_method, recorded_arguments)
            if method == "common":  # the places of the keys differ, so go by their counts
                assert abs(exact.sum() - recorded.sum()) <= arguments[0]
                return self.by_count(exact, recorded, *noisy)
            moved = np.linalg.norm(exact - recorded, np.inf if method == "best" else 2)
            self.moved.append(moved / arguments[0])
            return noisy

        return answer

    @staticmethod
    def by_count(exact, recorded, passed, cost):
        before, after = (np.flatnonzero(counts > 20) for counts in (recorded, exact))
        place = dict(zip(before, after, strict=True))
        return {place[old]: count for old, count in passed.items()}, cost


def synthesised(frame, noise, roles, domain=None, epsilon=4):
    table = private_input(frame, roles, domain)
    options = {"epsilon": epsilon, "delta": 1e-6, "domain": domain}
    return release.synthesise(table, noise, np.random.default_rng(0), **options)


def assert_same_release_from_same_answers(frame, neighbour, roles, domain=None):
    """Then the release depends on the records through the answers alone."""
    recording = Recording()
    first = synthesised(frame, recording, roles, domain)
    replaying = Replaying(recording)
    second = synthesised(neighbour, replaying, roles, domain)
    assert next(replaying.calls, None) is None
    assert 0.99 <= max(replaying.moved) <= 1
    assert repr(first.table.columns) == repr(second.table.columns)
    assert replace(first, table=None) == replace(second, table=None)
    np.testing.assert_array_equal(first.table.values, second.table.values)
    assert not any([first.table.given, first.table.written, first.table.left_out])
    return {method for method, *_ in recording.calls}


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    age = rng.choice([20, 30, 40, 50], N)
    return pd.DataFrame(
        {
            "age": age,
            "pay": (age * 100 + rng.normal(0, 500, N)).round(1),
            "job": pd.Categorical(rng.choice(["clerk", "nurse", "smith"], N)),
            "ill": age + rng.normal(0, 10, N) > 40,
            "seen": rng.choice(["2021-03-01", "2021-07-15"], N),
        }
    )


def with_rows(frame, *rows):
    return pd.DataFrame([*rows, *frame.to_dict("records")])


EXTREME = {
    "age": 1e9 + 0.5,
    "pay": -np.inf,
    "job": "Abbot",
    "ill": True,
    "seen": "1866-10-14 09:30",
}
EMPTY = dict.fromkeys(EXTREME)


@pytest.mark.parametrize("target", ["ill", "pay", "job"])
@pytest.mark.parametrize("row", [EXTREME, EMPTY], ids=["extreme", "empty"])
def test_an_odd_row_moves_each_answer_by_its_sensitivity_at_most_and_nothing_else(
    frame, target, row
):
    neighbour = with_rows(frame, row).astype({"job": "category"})
    methods = assert_same_release_from_same_answers(frame, neighbour, Roles(target=(target,)))
    assert methods == {"sums", "best", "common"}


def test_a_person_with_very_many_rows_moves_each_answer_by_its_sensitivity_at_most(frame):
    # Each person's rows are alike, so it does not matter which of them the cap keeps.
    people = pd.concat([frame.assign(who=range(N))] * 2, ignore_index=True)
    neighbour = with_rows(people, *[EXTREME | {"who": -1}] * 500)
    assert_same_release_from_same_answers(people, neighbour, Roles(("pay",), person=("who",)))


def test_rows_that_name_no_person_are_not_read(frame):
    table = private_input(
        frame.assign(who=[None] * 100 + [*range(N - 100)]), Roles(person=("who",))
    )
    assert len(table) == N - 100


def test_the_row_that_tips_the_commonest_spelling_changes_nothing_else():
    frame = pd.DataFrame({"ill": ["flu"] * 500 + ["Flu"] * 500 + ["cold"] * 700})
    neighbour = with_rows(frame, {"ill": "flu"})
    assert private_input(frame).columns[0].labels != private_input(neighbour).columns[0].labels
    assert_same_release_from_same_answers(frame, neighbour, Roles())


def test_a_true_among_ones_does_not_respell_them():
    ones = pd.DataFrame({"x": [True] + [1] * 900 + [2] * 700}, dtype=object)
    labels = release_privately(private_input(ones, Roles(categorical=("x",))), epsilon=4)
    assert repr(labels.table.columns[0].labels) == "(1, 2)"


def test_one_row_decides_no_declared_kind_role_or_date_format():
    frame = pd.DataFrame({"n": range(N), "seen": ["01/02/2020", "01/03/2020"] * (N // 2)})
    domain = {"n": (0, N), "seen": {"format": "%d/%m/%Y"}}
    neighbour = with_rows(frame, {"n": "unknown", "seen": "02/13/2020"})
    assert_same_release_from_same_answers(frame, neighbour, Roles(), domain)


def test_the_commonest_offset_does_not_set_the_clock():
    frame = pd.DataFrame({"at": ["2021-01-01 12:00+01:00"] * 2 + ["2021-07-01 12:00+02:00"]})
    assert (private_input(frame).values % 1 * 24).ravel() == pytest.approx([11, 11, 10])
    with pytest.raises(ValueError, match="time zone"):
        release_privately(CodedTable.of(frame), epsilon=1)


@pytest.mark.parametrize(("epsilon", "delta"), [(0.05, 1e-10), (1, 1e-6), (50, 0.01)])
def test_opendp_counts_no_more_than_epsilon_and_delta_and_little_less(
    frame, monkeypatch, epsilon, delta
):
    curators = []

    def watched(*arguments):
        curators.append(Curator(*arguments))
        return curators[0]

    monkeypatch.setattr(release, "Curator", watched)
    table = private_input(frame.assign(who=np.arange(N) // 3), Roles(("ill",), person=("who",)))
    release_privately(table, epsilon=epsilon, delta=delta)
    spent = curators[0].spent
    assert 0 < spent.delta <= delta / 2
    assert epsilon_of(spent.rho, delta / 2) <= epsilon
    assert epsilon < 1 or epsilon_of(spent.rho, delta / 2) > 0.99 * epsilon


@pytest.mark.parametrize("noise", [ExactNoise, lambda: SeededNoise(np.random.default_rng(0))])
def test_the_curator_refuses_to_overspend(frame, noise):
    curator = Curator(private_input(frame), noise(), 1, 1e-6)
    with pytest.raises(BudgetExceeded):
        curator.common_values(0, 0, curator.left / 10, 1e-5)
    curator.count(0.6 * curator.left)
    with pytest.raises(BudgetExceeded):
        curator.count(0.6 * curator.budget.rho)


def test_the_curator_answers_nothing_about_rows_before_they_are_capped(frame):
    table = private_input(frame.assign(who=np.arange(N) // 3), Roles(person=("who",)))
    with pytest.raises(RuntimeError, match="Cap"):
        Curator(table, ExactNoise(), 1, 1e-6).count(0.001)
