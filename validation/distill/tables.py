"""The eight tables, each as the plan of a study that masks its target."""

from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.svm import SVC

from maskshap import read_table
from maskshap.files.bundled import BUNDLED, bundled
from maskshap.study.plan import Learner, Plan, make_plan
from maskshap.study.settings import StudySettings
from validation import datasets

TUNING = ("Diabetes", "Tarragona", "German")
HELD_OUT = ("Iris", "Coimbra", "Cervical", "USA Housing", "Adult")
TABLES = TUNING + HELD_OUT
MOST_ROWS = 1500  # of Adult and USA Housing; no other table has as many

TREES = ("forest", "boosting", "extra trees", "lightgbm")
SMOOTH = ("linear", "svr")

MIXED = {"Adult": datasets.ADULT, "German": datasets.GERMAN}
HEADERS = {  # which the files lack
    "Adult": "age workclass fnlwgt education education_num marital occupation relationship race "
    "sex capital_gain capital_loss hours country income",
    "German": "checking duration history purpose amount savings employment rate status_sex "
    "debtors residence property age plans housing credits job dependents phone foreign risk",
}


def frame_of(name: str) -> pd.DataFrame:
    """The table, with one target as its last column. Cervical's is Biopsy."""
    if name.lower() in BUNDLED:
        return bundled(name.lower())
    if name in MIXED:
        file = datasets.fetch(MIXED[name])
        return pd.read_csv(file, names=HEADERS[name].split(), skipinitialspace=True, na_values="?")
    source = datasets.SOURCES[name]
    numbers = read_table(datasets.fetch(source)).select_dtypes("number")
    return pd.DataFrame(numbers.drop(columns=list(source.targets[:-1])))


@cache
def plan_of(name: str) -> Plan:
    frame = frame_of(name)
    settings = StudySettings(
        target=[frame.columns[-1]],
        mask=["mdav:5"],
        model=["forest", "boosting", "lightgbm", *SMOOTH],
        mask_target=True,
        rows=MOST_ROWS,
    )
    plan = make_plan(frame, settings)
    forest, svr = plan.models["forest"], plan.models["svr"]
    classes = len(plan.sample.targets[0].classes)
    if classes:
        extra = _with_step(forest, randomforestclassifier=ExtraTreesClassifier(max_depth=6))
    else:
        extra = _with_step(
            forest, regressor__randomforestregressor=ExtraTreesRegressor(max_depth=6)
        )
    if classes == 2:  # probabilities have no fast route, and Cervical has 2³⁰ coalitions
        svr = _with_step(svr, calibratedclassifiercv=SVC())
    return replace(plan, models=plan.models | {"extra trees": extra, "svr": svr})


def _with_step(model: Learner, **step: Any) -> Learner:
    """Another learner behind the encoding that a study gives this one."""
    return replace(model, estimator=clone(model.estimator).set_params(**step))
