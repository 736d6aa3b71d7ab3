import numpy as np
import pandas as pd
import pytest

from maskshap.tables.columns import sort_columns

DISTINCT = [31, 7, 58, 12, 90, 44, 3, 76, 25, 69]


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("income", DISTINCT, "numeric"),
        ("year", range(1980, 2020), "numeric"),
        ("dose", [1, 2, 3, 4], "numeric"),
        ("lipid", DISTINCT, "numeric"),
        ("Number of rooms", DISTINCT, "numeric"),
        ("body mass index", DISTINCT, "numeric"),
        ("index", [0.5, 1.5, 2.25], "numeric"),
        ("has_id", [0, 1, 1], "numeric"),
        (3, [True, False], "numeric"),
        ("x", range(1, 11), "identifier"),
        ("x", range(10), "identifier"),
        ("ID", DISTINCT, "identifier"),
        ("patient_id", [7, 7, 3, 3, 9], "identifier"),
        ("PassengerId", DISTINCT, "identifier"),
        ("Record No.", DISTINCT, "identifier"),
        ("Unnamed: 0", DISTINCT, "identifier"),
        ("uuid", ["a", "b", "c"], "identifier"),
        ("town", ["a", "b", "c"], "text"),
        ("day", pd.to_datetime(["2024-01-01", "2024-01-02"]), "text"),
        ("x", [0.1, np.nan, 0.1], "constant"),
        ("x", ["a", "a"], "constant"),
        ("x", [np.nan, np.nan], "empty"),
    ],
)
def test_a_column_has_the_kind_that_its_name_and_values_show(name, values, kind):
    assert sort_columns(pd.DataFrame({name: values})) == {name: kind}
