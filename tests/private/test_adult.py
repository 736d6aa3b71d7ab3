import pandas as pd
import pytest

from maskshap.maskings.apply import apply_masking
from maskshap.maskings.private_distill import private_input
from maskshap.maskings.registry import one_setting
from maskshap.table.column import Roles

EDUCATION, YEARS, INCOME = 3, 4, 14


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 6])  # in each, a steep trend can hide a tenth of the counts
def test_a_count_far_from_the_trend_is_believed_so_that_years_follow_education(data_file, seed):
    adult = pd.read_csv(
        data_file("adult-train.csv"), header=None, skipinitialspace=True, na_values="?"
    )
    table, setting = private_input(adult, Roles(target=(INCOME,))), one_setting("private-distill:1")
    made = apply_masking(table, setting, rng=seed, safe=False, rows=5000).to_frame()
    expected = made[EDUCATION].map(adult.groupby(EDUCATION)[YEARS].first())
    assert (expected != made[YEARS])[expected.notna()].mean() < 0.05
