"""The tables that need no file: two of sklearn's own."""

import pandas as pd

BUNDLED = {"diabetes": "progression", "iris": "species"}  # each with its target


def bundled(name: str) -> pd.DataFrame:
    """The table in its natural units."""
    from sklearn.datasets import load_diabetes, load_iris

    if name == "diabetes":
        loaded = load_diabetes(as_frame=True, scaled=False)
        target = loaded.target
    else:
        loaded = load_iris(as_frame=True)
        target = loaded.target_names[loaded.target]
    frame: pd.DataFrame = loaded.data.assign(**{BUNDLED[name]: target})
    return frame
