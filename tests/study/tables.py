import numpy as np
import pandas as pd

from maskshap import run_study


def linear_table(rows=60):
    """y = 4a − 3b + 2c + d, with a little noise."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 4))
    y = X @ [4, -3, 2, 1] + rng.normal(0, 0.1, rows)
    return pd.DataFrame(X, columns=list("abcd")).assign(y=y)


def mixed_table(rows=120):
    """y = 30 for the plan "mid", + 2x, + 1 for every hundred days, with a little noise."""
    rng = np.random.default_rng(0)
    plan, days = rng.choice(["low", "mid", "top"], rows), rng.integers(1000, size=rows)
    x = rng.normal(size=rows).round(2)
    return pd.DataFrame(
        {
            "x": x,
            "plan": plan,
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
            "y": 30 * (plan == "mid") + 2 * x + days / 100 + rng.normal(0, 0.1, rows),
        }
    )


def study(table=None, **options):
    defaults = {"target": "y", "mask": "mdav:3", "model": "linear", "repeats": 1}
    return run_study(linear_table() if table is None else table, **defaults | options)


def row(result, masking):
    return result.results.set_index("masking").loc[masking]
