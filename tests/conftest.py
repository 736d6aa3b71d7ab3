"""Seeded property tests, and the papers' data where it is at hand."""

import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

common = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=40, derandomize=True, **common)
settings.register_profile("thorough", max_examples=1000, **common)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True)
def repeatable_estimators():
    """An estimator with no `random_state` draws from numpy's global generator."""
    np.random.seed(0)  # noqa: NPY002


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """A study with no folder keeps its unfinished trials in the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


def folder_from(variable):
    def path_of(name):
        folder = os.environ.get(variable)
        if not folder or not (Path(folder) / name).exists():
            pytest.skip(f"needs {name} in the folder that {variable} names")
        return Path(folder).resolve() / name

    return path_of


@pytest.fixture(scope="session")
def data_file():
    """`data_file("tarragona.csv")` is the path of one of the papers' data sets."""
    return folder_from("MASKSHAP_DATA")


@pytest.fixture(scope="session")
def table_file():
    """`table_file("Crop.csv")` is the path of a public table, as its author saved it."""
    return folder_from("MASKSHAP_TABLES")


def refuse_skip(report):
    if report.skipped and os.environ.get("MASKSHAP_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"MASKSHAP_NO_SKIPS is set, but this was skipped: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return refuse_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return refuse_skip((yield))
