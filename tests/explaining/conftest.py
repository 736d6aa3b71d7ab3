import pytest

from maskshap.fast import coalitions


@pytest.fixture
def no_enumeration(monkeypatch):
    """Only a fast route can answer."""
    monkeypatch.delattr(coalitions, "enumerated_values")
