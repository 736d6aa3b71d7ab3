import numpy as np
import pandas as pd
import pytest

from validation.distill import stages, summary
from validation.distill.synthesisers import cart, copula
from validation.distill.trials import MDAV, OURS


def ring(rows=600):
    """y follows x², which no correlation shows; z follows x; and z is a gap for one label."""
    rng = np.random.default_rng(0)
    x, label = rng.normal(size=rows), rng.integers(3, size=rows)
    z = x + rng.normal(0, 0.3, rows)
    return np.column_stack([x, label, x**2, z, np.where(label == 1, np.nan, z)])


@pytest.mark.parametrize(("synthesise", "keeps_the_curve"), [(cart, True), (copula, False)])
def test_synthesisers_join_real_cells_anew_and_only_cart_keeps_a_curve(synthesise, keeps_the_curve):
    X = ring()
    new = synthesise(X, [False, True, False, False, False], np.random.default_rng(1))
    assert all(np.isin(new[:, j], X[:, j]).all() for j in range(4))
    assert (new[:, 2] == new[:, 0] ** 2).mean() < 0.5
    assert np.corrcoef(new[:, 0], new[:, 3])[0, 1] == pytest.approx(1 / np.sqrt(1.09), abs=0.03)
    assert np.isnan(new[:, 4]).mean() == pytest.approx(1 / 3, abs=0.07)
    assert (np.corrcoef(new[:, 0] ** 2, new[:, 2])[0, 1] > 0.8) == keeps_the_curve


def test_the_cost_of_mending_is_the_safe_agreement_less_the_bare_one():
    results = pd.DataFrame(
        {"table": "Iris", "setting": kind + name, "repeat": r, "model": "forest"}
        | {"mean_spearman": 0.7 if kind else 0.5 if name == MDAV else 0.7}
        for name in stages.MENDED
        for kind in ("", "bare ")
        for r in range(2)
    )
    cost = summary.of_mending(results)["mending"].loc["all tables"]
    assert (cost[MDAV], cost["mean"]) == ("**−0.20 ± 0.00**", "**−0.05 ± 0.00**")


def test_a_lead_is_bold_only_if_its_interval_leaves_out_0():
    # The standard error of three values 0.1 apart is 0.1 / √3, and t is 4.303.
    assert summary.lead([0.1, 0.2, 0.3]) == "+0.20 ± 0.25"
    assert summary.lead([-0.2, -0.3, -0.4]) == "**−0.30 ± 0.25**"


def test_a_table_is_named_where_we_are_behind_and_a_constant_model_counts_as_0():
    agreements = {("Iris", OURS): np.nan, ("Iris", MDAV): 0.5}
    agreements |= {("Adult", OURS): 0.5, ("Adult", MDAV): 0.53}
    results = pd.DataFrame(
        {"table": t, "setting": s, "repeat": r, "model": "forest", "mean_spearman": value}
        for (t, s), value in agreements.items()
        for r in range(2)
    )
    splits = summary.by_split(results, "mean_spearman", ["forest"])
    assert summary.behind(splits, MDAV) == ["Iris (−0.50 ± 0.00)", "Adult (−0.03 ± 0.00)"]
    assert summary.behind(splits, MDAV, slack=0.05) == ["Iris (−0.50 ± 0.00)"]
    assert summary.behind(splits, MDAV, sign=-1) == []


def test_a_stopped_stage_runs_only_the_cells_that_it_lacks(tmp_path, monkeypatch):
    def stop():
        raise KeyboardInterrupt

    monkeypatch.setitem(stages.STAGES, "some", {"a": lambda: pd.DataFrame({"x": [1]}), "b": stop})
    with pytest.raises(KeyboardInterrupt):
        stages.results_of("some", tmp_path)
    monkeypatch.setitem(stages.STAGES, "some", {"a": stop, "b": lambda: pd.DataFrame({"x": [2]})})
    assert stages.results_of("some", tmp_path)["x"].tolist() == [1, 2]
