"""A masked table given back its mean and covariance."""

from dataclasses import replace
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import InputError
from maskshap.formulas.extras import restore_covariance as literal_restore
from maskshap.formulas.extras.gaps import filled
from maskshap.formulas.extras.mixed import Scale
from maskshap.formulas.zscores import z_units
from maskshap.maskings.grouping import MDAV
from maskshap.maskings.traits import Options
from maskshap.table.coded import CodedTable

# Restoring stretches a direction by the inverse of what is left of it, rounding errors included.
LEAST_SPREAD = 1e-6


def restore_covariance(masked: Any, original: Any) -> Any:
    """Give `masked` the mean and covariance of `original`, by the affine map that moves it least.

    Equal rows stay equal, so k-anonymity is kept. The result discloses the original's
    covariance, and its values may leave the original's range.

    >>> restore_covariance([[0], [0], [8], [8]], [[-3], [3], [5], [11]]).round(9).ravel().tolist()
    [-1.0, -1.0, 9.0, 9.0]
    """
    after, before = checks.pair(masked, original, ("masked", "original"))
    if (np.ptp(after, axis=0) / checks.LARGEST > z_units(before)).any():
        raise InputError("masked varies far too much to be a masking of original. Check the units.")
    spread, _ = literal_restore.kept_spread(after, before)
    spanned = np.count_nonzero(spread > LEAST_SPREAD * spread.max(initial=1))
    if spanned < len(spread):
        raise InputError(
            f"The covariance cannot be restored: the masked rows span {spanned} of the original's "
            f"{len(spread)} dimensions. Mask less, with a smaller k, or drop columns that vary in "
            "only a few rows."
        )
    return checks.like(masked, literal_restore.restore_covariance(after, before))


def _restored_mdav(table: CodedTable, k: int, options: Options) -> CodedTable:
    """Run MDAV on all columns, and then restore the covariance of the numbers."""
    masked, numeric = MDAV.run(table, k, options).values, table.scales == Scale.NUMERIC
    if numeric.any():
        before, after = table.values[:, numeric], masked[:, numeric]
        restored = restore_covariance(filled(after, like=before), filled(before, like=before))
        masked[:, numeric] = np.where(np.isnan(after), np.nan, restored)
    return table.with_values(masked)


RESTORED_MDAV = replace(
    MDAV,
    name="restored-mdav",
    run=_restored_mdav,
    caveat="restored-mdav discloses the table's means and covariances, but for any rounding.",
)
