"""Blocks, the trace and the progress bar, and how the registry hands them on."""

import dataclasses
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import maskshap
from maskshap.fast.blocks import blocks
from maskshap.formulas.zscores import z_units
from maskshap.maskings.registry import MASKINGS, parse_settings
from maskshap.table.column import Kind
from tests.fast.awkward import KINDS, tables
from tests.masking.people import mask

X = np.random.default_rng(0).normal(size=(200, 3))
any_table = st.sampled_from(list(KINDS)).flatmap(partial(tables, most=80))


@given(any_table, st.integers(1, 6), st.integers(0, 40))
def test_blocks_share_out_the_rows_and_only_the_last_has_a_remainder(table, k, extra):
    k = min(k, len(table))
    found = list(blocks(table, k, z_units(table), 2 * k + extra))
    assert sorted(np.concatenate(found)) == list(range(len(table)))
    assert all(k <= len(block) <= 2 * k + extra for block in found)
    assert all(len(block) % k == 0 for block in found[:-1])


@given(any_table, st.integers(1, 6), st.integers(0, 40))
def test_traced_groups_are_the_untraced_ones_and_have_k_to_2k_less_1_rows(table, k, extra):
    k, groups = min(k, len(table)), []
    masked = maskshap.mdav(table, k, block_size=2 * k + extra)
    traced = maskshap.mdav(table, k, block_size=2 * k + extra, trace=groups.append)
    np.testing.assert_array_equal(traced, masked)
    assert [group.number for group in groups] == list(range(len(table) // k))
    assert sorted(row for group in groups for row in group.rows) == list(range(len(table)))
    for group in groups:
        assert k <= len(group.rows) < 2 * k
        assert (masked[list(group.rows)] == group.centroid).all()


def test_a_block_that_holds_the_table_changes_nothing():
    np.testing.assert_array_equal(maskshap.mdav(X, 3, block_size=200), maskshap.mdav(X, 3))


def test_blocks_keep_far_clusters_apart():
    far = X + 100 * (np.arange(200) % 2)[:, None]
    assert np.abs(maskshap.mdav(far, 5, block_size=100) - far).max() < 10


@pytest.mark.parametrize("size", [5, 0, 6.5, True, "big"])
def test_a_block_must_hold_two_groups(size):
    with pytest.raises(maskshap.InputError, match=r"block_size = .* 6 or more"):
        maskshap.mdav(X, 3, block_size=size)


def test_the_trace_tells_each_step_by_row_position():
    groups = []
    table = pd.DataFrame({"x": [0, 1, 5, 6, 19, 20], "c": 7}, index=list("abcdef"))
    maskshap.mdav(table, 2, trace=groups.append)
    assert list(map(str, groups)) == [
        "group 0, around row 5: rows 5, 4 become (19.5, 7)",
        "group 1, around row 0: rows 0, 1 become (0.5, 7)",
        "group 2, the rest: rows 2, 3 become (5.5, 7)",
    ]
    with pytest.raises(dataclasses.FrozenInstanceError):
        groups[0].number = 1


def test_a_trace_must_be_a_function():
    with pytest.raises(maskshap.InputError, match="such as print"):
        maskshap.mdav(X, 3, trace=True)


@pytest.mark.parametrize("name", ["mdav", "refined-mdav", "restored-mdav"])
def test_progress_goes_to_stderr_and_only_on_request(name, monkeypatch, capsys):
    monkeypatch.setattr("maskshap.table.progress.PATIENCE", 0)
    mask(pd.DataFrame(X), f"{name}:3")
    assert capsys.readouterr() == ("", "")
    mask(pd.DataFrame(X), f"{name}:3", progress=True)
    out, err = capsys.readouterr()
    assert not out
    assert "MDAV" in err


@pytest.mark.parametrize(
    "name", [name for name, entry in MASKINGS.items() if not (entry.needs_target or entry.private)]
)
def test_a_block_size_reaches_just_the_maskings_that_take_it(name):
    setting = parse_settings(name)[0]
    table = pd.DataFrame(X if Kind.NUMBER in setting.masking.kinds else X > 0)
    changed = not mask(table, str(setting)).equals(mask(table, str(setting), block_size=20))
    assert changed == setting.masking.in_blocks == (name in ("mdav", "restored-mdav"))
