"""The course's two tables. Neither needs the network."""

from typing import Any

import numpy as np
import pandas as pd

RENAMED = {
    "bp": "pressure",
    "s1": "cholesterol",
    "s2": "ldl",
    "s3": "hdl",
    "s4": "ratio",
    "s5": "triglycerides",
    "s6": "glucose",
}
DISTRICTS = {"centre": 0.35, "north": 0.25, "south": 0.2, "harbour": 0.12, "hills": 0.08}


def diabetes() -> tuple[Any, Any]:
    """Ten measurements of 442 real patients, and how far each one's illness had got a year later.

    The table ships with scikit-learn, and comes from Efron, Hastie, Johnstone and Tibshirani
    (2004), Least Angle Regression. The triglycerides are logarithms.
    """
    from sklearn.datasets import load_diabetes  # slow to import, and some lessons do without

    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    return X.rename(columns=RENAMED), y.rename("progression")


def clinic(rows: int = 600, seed: int = 0) -> pd.DataFrame:
    """Made-up patients. The chance of heart disease grows with age, blood pressure and weight.

    >>> list(clinic())
    ['name', 'age', 'sex', 'district', 'height', 'weight', 'pressure', 'heart_disease']
    """
    rng = np.random.default_rng(seed)
    age = rng.triangular(18, 50, 90, rows)
    male = rng.random(rows) < 0.5
    height = rng.normal(np.where(male, 178, 165), 7)
    bmi = rng.lognormal(np.log(26), 0.14, rows)
    pressure = rng.normal(100 + 0.4 * age + 0.8 * (bmi - 26), 11)
    log_odds = -1.4 + 0.07 * (age - 52) + 0.05 * (pressure - 121) + 0.12 * (bmi - 26)
    ill = rng.random(rows) < 1 / (1 + np.exp(-log_odds))
    return pd.DataFrame(
        {
            "name": [f"Patient {number:03}" for number in range(rows)],
            "age": age.astype(int),
            "sex": np.where(male, "M", "F"),
            "district": rng.choice(list(DISTRICTS), rows, p=list(DISTRICTS.values())),
            "height": height.round().astype(int),
            "weight": (bmi * (height / 100) ** 2).round(1),
            "pressure": pressure.round().astype(int),
            "heart_disease": np.where(ill, "yes", "no"),
        }
    )
