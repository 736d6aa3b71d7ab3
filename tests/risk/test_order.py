"""Whether row i is record i, and what the order gives away."""

import numpy as np
import pandas as pd
import pytest

from maskshap import assess
from tests.risk.tables import grouped, noisy, patients, shuffled


def swapped_by_rank(table, width):
    """Each value trades places with another in its run of `width` ranks, which is turned round."""
    places = table.rank().to_numpy(int) - 1
    partners = places // width * width + (width - 1 - places % width)
    values = np.take_along_axis(np.sort(table.to_numpy(), axis=0), partners, axis=0)
    return pd.DataFrame(values, columns=table.columns)


def test_ranks_show_that_a_swapped_skewed_table_is_in_order_where_its_values_do_not():
    table = pd.DataFrame(np.random.default_rng(0).lognormal(0, 3, (200, 2)))
    masked = swapped_by_rank(table, 20)
    assert (
        table.corrwith(masked).max() < 0.5 < 0.9 < table.corrwith(masked, method="spearman").min()
    )
    assert assess(table, masked, quick=True).paired
    assert not assess(table, shuffled(masked), quick=True).paired


def test_an_index_shows_that_rows_have_moved():
    table = patients(6, 2)
    assert assess(table, noisy(table, 9)).paired
    assert not assess(table, noisy(table, 9)[::-1]).paired


def test_an_interval_that_misses_its_record_shows_another_order():
    table = pd.DataFrame({"age": [31, 35, 42, 47]})
    bands = ["30-39", "30-39", "40-49", "40-49"]
    assert assess(table, pd.DataFrame({"age": bands})).paired
    assert not assess(table, pd.DataFrame({"age": bands[::-1]})).paired


def test_a_shuffle_cannot_hide_behind_a_change_of_units():
    table = patients(100, 3)
    assert assess(table, table * 1000, quick=True).paired
    assert not assess(table, shuffled(table) * 1000, quick=True).paired


def test_an_order_that_nothing_confirms_is_said_to_be_so():
    table = patients(20, 2)
    assert "unconfirmed-order" in [each.code for each in assess(table, noisy(table, 9)).warnings]


ORDERS = {
    "unsorted": (lambda table: table, []),
    "sorted": (lambda table: table.sort_values("bmi", ascending=False), ["order"]),
    "sorted within wards": (
        lambda table: table.sort_values(["ward", "bmi"]),
        ["order", "order-withheld"],
    ),
    "sorted by a column that is left out": (
        lambda t: t.sort_values("ward", kind="stable"),
        ["order-withheld"],
    ),
}


@pytest.mark.parametrize("order", ORDERS)
def test_only_a_column_that_the_order_gives_away_is_named(order):
    arrange, expected = ORDERS[order]
    table = arrange(patients(400, 2).assign(ward=[*"ab"] * 200)).reset_index(drop=True)
    found = assess(table, noisy(table[["age", "bmi"]], 1))
    assert [leak.code for leak in found.order_leaks] == expected
    assert not any('"age"' in leak.sentence for leak in found.order_leaks)


def test_a_trend_is_noticed_in_rows_that_cannot_be_paired():
    table = patients(200, 2)
    masked = noisy(table.sort_values("age", ignore_index=True), 0.5)
    assert "sorted" in [finding.code for finding in assess(table, masked).warnings]
    for harmless in (masked.sort_values("age", ignore_index=True), shuffled(grouped(table, 5))):
        assert not assess(table, harmless).warnings
