import numpy as np
import pytest

import maskshap

TARGETS = {
    "tarragona.csv": {3: 14.9, 4: 17.4, 5: 20.8, 10: 30.8},
    "Census.csv": {3: 5.25, 4: 6.76, 5: 8.20, 10: 12.2},
}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "k"), [(name, k) for name in TARGETS for k in TARGETS[name]])
def test_the_loss_on_the_reference_sets_meets_its_target(data_file, name, k):
    X = maskshap.read_table(data_file(name))
    masked = maskshap.refined_mdav(X, k)
    assert maskshap.information_loss(X, masked) <= TARGETS[name][k]
    assert masked.value_counts().between(k, 2 * k - 1).all()


@pytest.mark.slow
def test_it_obeys_the_laws_of_every_microaggregation():
    verdict = maskshap.verify("microaggregation", lambda data, k: maskshap.refined_mdav(data, k))
    assert verdict.conforms, verdict


def test_the_odd_row_moves_to_the_group_that_suits_it():
    # MDAV pairs −9 with 1, as −9 is the farthest from the mean, and leaves 2 with the far pair.
    X = np.array([[-9.0], [1], [2], [10], [11]])
    assert maskshap.mdav(X, 2).ravel() == pytest.approx([-4, -4, 23 / 3, 23 / 3, 23 / 3])
    assert maskshap.refined_mdav(X, 2).ravel() == pytest.approx([-2, -2, -2, 10.5, 10.5])
