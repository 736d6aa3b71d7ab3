import json
import pickle
from dataclasses import asdict

import numpy as np
import pytest

from maskshap import Drift, compare


def test_several_outputs_are_averaged_for_each_row_and_a_constant_one_is_left_out():
    before = np.dstack([[[1, 2], [1, 2], [0, 0]], [[1, 2], [5, 5], [0, 0]]])
    after = np.dstack([[[1, 2], [2, 1], [0, 0]], [[5, -1], [5, 5], [0, 0]]])
    by_row = compare(before, after, top=2).by_row
    assert by_row.spearman == pytest.approx([0, -1, np.nan], nan_ok=True)
    assert by_row.distance == pytest.approx([5 / 2, 2**0.5 / 2, 0])
    assert by_row.shift.tolist() == [[4, 3], [1, 1], [0, 0]]


def test_a_drift_is_still_a_flat_record_that_its_first_ten_fields_rebuild():
    drift = compare([[4, 3, 2, 1]], [[3, 4, 2, 1]])
    fields = json.loads(json.dumps(asdict(drift)))
    rebuilt = Drift(*list(fields.values())[:10])
    assert rebuilt == drift
    assert hash(rebuilt) == hash(drift)
    assert rebuilt.by_row is None


def test_the_rows_travel_with_a_pickled_drift():
    drift = pickle.loads(pickle.dumps(compare([[4, 3, 2, 1]], [[3, 4, 2, 1]])))
    assert drift.by_row.spearman.tolist() == [0.8]
