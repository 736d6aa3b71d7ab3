"""A table as people have them, and a short way to mask it."""

import numpy as np
import pandas as pd

from maskshap.maskings.apply import apply_masking
from maskshap.maskings.protect import protect
from maskshap.maskings.registry import one_setting
from maskshap.table.coded import CodedTable
from maskshap.table.column import Roles

GROUPING = ["mdav:4", "mondrian:4", "refined-mdav:4", "restored-mdav:4"]
PAIRS = [
    f"{numbers}+pram:0.6"
    for numbers in ("gaussian:1", "laplace:1", "laplace-scale:9", "pca:1", "nmf:1", "rank-swap:30")
]


def people(rows=80):
    rng = np.random.default_rng(7)
    born = pd.Timestamp("1960-01-01") + pd.to_timedelta(rng.integers(15_000, size=rows), unit="D")
    grades = ["low", "middle", "high"]
    return pd.DataFrame(
        {
            "age": rng.integers(1, 90, rows).astype("uint8"),
            "children": rng.poisson(0.7, rows),
            "bmi": rng.normal(26, 4, rows).round(1),
            "height": rng.normal(1.7, 0.1, rows).round(2).astype("float32"),
            "town": rng.choice(["Ulm", "Graz", "Bern"], rows),
            "grade": pd.Categorical(rng.choice(grades, rows), grades, ordered=True),
            "smokes": rng.random(rows) < 0.3,
            "born": born,
            "seen": born[::-1].strftime("%d.%m.%Y"),
        }
    ).set_axis(np.arange(rows)[::-1] // 2)


def coded(frame, roles=None):
    return CodedTable.of(frame, Roles(**roles or {}))


def mask(frame, setting, roles=None, **options):
    """The frame masked, with its index. It is the bare masking unless `safe` is given."""
    options = {"rng": 0, "safe": False, **options}
    masked = apply_masking(coded(frame, roles), one_setting(setting), **options)
    return masked.to_frame().set_axis(frame.index)


def released(frame, setting, roles=None, **options):
    """The frame protected and masked, as `release` does before it shuffles."""
    table = protect(coded(frame, roles)).table
    return apply_masking(
        table, one_setting(setting), **{"rng": 0, "safe": True, **options}
    ).to_frame()


def classes(masked, *leaving_out):
    """The rows that are equal, but for these columns. A gap equals a gap."""
    names = [name for name in masked if name not in leaving_out]
    return masked.groupby(names, dropna=False, observed=True)
