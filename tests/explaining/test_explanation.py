import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

from maskshap import Explanation


def explanation(values, names=None, errors=None):
    values = np.array(values, dtype=float)
    names = names or [f"x{j}" for j in range(values.shape[1])]
    return Explanation(values, np.zeros(len(values)), np.ones(values.shape[:2]), names, errors)


def shown(explanation):
    page = ElementTree.fromstring(explanation._repr_html_())
    return [[cell.text for cell in row[:2]] for row in page.find("tbody")]


def test_the_repr_gives_the_shape_and_says_if_it_is_sampled():
    assert repr(explanation([[1, 2]])) == "<Explanation: 1 row × 2 features, exact>"
    sampled = explanation(np.ones((5, 1, 3)), errors=np.ones((5, 1, 3)))
    assert repr(sampled) == "<Explanation: 5 rows × 1 feature × 3 outputs, sampled>"


def test_a_notebook_lists_features_by_importance_and_shows_their_names_as_text():
    found = shown(explanation([[1, -4], [-3, 2]], ["a & b", "<b>c</b>"]))
    assert found == [["<b>c</b>", "3"], ["a & b", "2"]]


def test_a_notebook_counts_the_features_that_it_leaves_out():
    assert shown(explanation(np.zeros((1, 23))))[19:] == [["x19", "0"], ["and 3 more"]]


def test_to_shap_hands_over_copies_of_the_four_fields(monkeypatch):
    monkeypatch.setitem(sys.modules, "shap", SimpleNamespace(Explanation=dict))
    ours = explanation([[1, 2]])
    theirs = ours.to_shap()
    assert list(theirs) == ["values", "base_values", "data", "feature_names"]
    for name, field in theirs.items():
        assert np.array_equal(field, getattr(ours, name))
        assert field is not getattr(ours, name)


def test_to_shap_says_how_to_get_shap(monkeypatch):
    monkeypatch.setitem(sys.modules, "shap", None)
    with pytest.raises(ImportError, match="pip install shap"):
        explanation([[1]]).to_shap()
