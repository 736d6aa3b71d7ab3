import io
import subprocess
import sys
from types import SimpleNamespace

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from maskshap import InputError
from maskshap.report import (
    plot_beeswarm,
    plot_curves,
    plot_dependence,
    plot_importances,
    plot_tradeoff,
)

RHO = "importance_spearman"
AWKWARD = ["$\\nosuch$", "_hidden", "w" * 500]


def results(*rows):
    return pd.DataFrame(rows, columns=["masking", "parameter", "model", "linkage", RHO])


def explanation(values, data=None, names=("a", "b", "c")):
    values = np.array(values, dtype=float)
    data = np.atleast_3d(values)[:, :, 0] if data is None else np.array(data, dtype=float)
    return SimpleNamespace(values=values, base_values=0, data=data, feature_names=names)


RESULTS = results(
    ("mdav", 3, "linear", 0.3, 1.0),
    ("mdav", 3, "linear", 0.2, 0.8),
    ("mdav", 10, "linear", 0.1, 0.5),
    ("laplace", 1, "linear", 0.2, 0.4),
    ("shuffled", np.nan, "linear", 1, 0.1),
    ("shuffled", np.nan, "linear", 1, -0.3),
)
PHI = [[1, -4, 0], [-3, 2, 1]]  # importances 2, 3 and 0.5
PLOTS = {
    "curves": lambda r, e, **where: plot_curves(r, RHO, **where),
    "tradeoff": lambda r, e, **where: plot_tradeoff(r, max_linkage=0.2, **where),
    "importances": lambda r, e, **where: plot_importances(e, **where),
    "before and after": lambda r, e, **where: plot_importances(e, e, **where),
    "beeswarm": lambda r, e, **where: plot_beeswarm(e, **where),
    "dependence": lambda r, e, **where: plot_dependence(
        e, e.feature_names[0], color_by=e.feature_names[2], **where
    ),
}
every_plot = pytest.mark.parametrize("plot", PLOTS.values(), ids=PLOTS)


def bare():
    return Figure(layout="constrained").subplots()


def pixels(ax):
    image = io.BytesIO()
    ax.figure.savefig(image, format="raw", dpi=40)
    return image.getvalue()


def texts(labels):
    return [label.get_text() for label in labels]


def test_a_setting_that_is_ruled_out_is_crossed_and_off_the_frontier():
    ax = plot_tradeoff(RESULTS, measure=RHO, ruled_out=["mdav:3"], ax=bare())
    frontier, crosses = ax.lines[2:4]
    assert frontier.get_xydata().tolist() == [[0.1, 0.5], [1, 0.5]]
    assert crosses.get_xydata().tolist() == [[0.3, 0.9]]


def test_a_curve_is_the_mean_over_repeats_inside_a_band_of_percentiles():
    ax = plot_curves(RESULTS, RHO, ax=bare())
    assert ax.lines[0].get_xydata() == pytest.approx(np.array([[3, 0.9], [10, 0.5]]))
    band = ax.collections[0].get_paths()[0].vertices
    assert sorted(set(band[band[:, 0] == 3, 1])) == pytest.approx([0.82, 0.98])
    assert ax.get_xlabel() == "group size or variance ratio"


def test_a_control_is_a_level_line_within_the_frame():
    ax = plot_curves(SimpleNamespace(results=RESULTS), RHO, ax=bare())
    assert texts(ax.get_legend().get_texts()) == ["mdav", "laplace", "shuffled"]
    assert ax.lines[-1].get_ydata() == pytest.approx([-0.1, -0.1])
    assert ax.get_ylim()[0] < -0.1


def test_each_model_has_its_own_floor():
    floors = [("bootstrap", np.nan, "linear", 1, 0.96), ("bootstrap", np.nan, "forest", 1, 0.73)]
    ax = plot_tradeoff(results(("mdav", 3, "linear", 0.3, 0.8), *floors), ax=bare())
    assert [line.get_ydata()[0] for line in ax.lines[-2:]] == [0.96, 0.73]
    assert {"linear": 0.96, "forest": 0.73}.items() <= {
        t.get_text(): t.xy[1] for t in ax.texts
    }.items()


def test_long_names_that_differ_only_in_the_middle_are_told_apart():
    question = "In the last twelve months, did you feel {} about your health at home or at work?"
    names = [question.format(how) for how in ("worried", "hopeful", "worried again")]
    shown = texts(plot_importances(explanation(PHI, names=names), ax=bare()).get_yticklabels())
    assert len(set(shown)) == 3
    assert "hopeful" in shown[0]


def test_each_model_has_its_own_curve():
    two = results(("mdav", 3, "linear", 0.3, 1.0), ("mdav", 3, "svr", 0.3, 0.5))
    assert texts(plot_curves(two, RHO, ax=bare()).get_legend().get_texts()) == ["linear", "svr"]


def test_undefined_and_infinite_runs_are_counted_and_left_out():
    runs = results(*(("mdav", 3, "linear", 0.3, value) for value in (np.inf, np.nan, 0.5)))
    ax = plot_curves(runs, RHO, ax=bare())
    assert ax.lines[0].get_xydata().tolist() == [[3, 0.5]]
    assert "2 of 3 runs" in ax.texts[0].get_text()


@pytest.mark.parametrize(
    ("measure", "frontier"),
    [
        (RHO, [[0.1, 0.5], [0.3, 0.9], [1, 0.9]]),
        ("distortion_rate", [[0.1, 0.5], [0.2, 0.4], [1, 0.4]]),
    ],
)
def test_the_frontier_holds_the_unbeaten_settings_at_their_worst_linkage(measure, frontier):
    ax = plot_tradeoff(RESULTS.rename(columns={RHO: measure}), measure=measure, ax=bare())
    assert ax.lines[2].get_xydata() == pytest.approx(np.array(frontier))


def test_ten_maskings_differ_in_colour_and_in_marker():
    ax = plot_tradeoff(results(*((f"m{i}", 1, "linear", 0.1, i) for i in range(10))), ax=bare())
    points = ax.lines[:10]
    assert len({p.get_color() for p in points}) == len({p.get_marker() for p in points}) == 10


def test_the_eleventh_masking_does_not_look_like_the_first():
    ax = plot_tradeoff(results(*((f"m{i}", 1, "linear", 0.1, i) for i in range(11))), ax=bare())
    first, last = ax.lines[0], ax.lines[10]
    assert first.get_color() != last.get_color()
    assert first.get_fillstyle() != last.get_fillstyle()


def test_a_masking_without_a_parameter_is_a_point_and_no_floor():
    ax = plot_tradeoff(results(("rounding", np.nan, "linear", 0.1, 0.5)), ax=bare())
    assert ax.lines[0].get_xydata().tolist() == [[0.1, 0.5]]


def test_bars_are_sorted_and_stacked_by_output():
    two = explanation(np.dstack([PHI, np.ones((2, 3))]))
    ax = plot_importances(two, top=2, output_names=["x", "y"], ax=bare())
    assert texts(ax.get_yticklabels()) == ["b", "a"]
    assert [(bar.get_x(), bar.get_width()) for bar in ax.patches] == [
        (0, 3),
        (0, 2),
        (3, 1),
        (2, 1),
    ]
    assert texts(ax.get_legend().get_texts()) == ["x", "y"]


def test_masked_bars_keep_the_unmasked_order():
    ax = plot_importances(explanation(PHI), explanation([[7, 8, 9]]), ax=bare())
    assert [bar.get_width() for bar in ax.patches] == [3, 2, 0.5, 8, 7, 9]


def test_a_swarm_has_each_value_on_its_features_line_and_no_dot_hides_another():
    ax = plot_beeswarm(explanation([[1, 5, 0]] * 3), ax=bare())
    x, y = ax.collections[0].get_offsets().T
    assert x.tolist() == [5] * 3 + [1] * 3 + [0] * 3
    assert np.round(y).tolist() == [0] * 3 + [1] * 3 + [2] * 3
    assert len(set(y)) == 9


def test_a_rare_value_still_gets_its_own_colour():
    data = np.zeros((100, 1))
    data[0] = 1
    dots = plot_beeswarm(explanation(data, names=["a"]), ax=bare()).collections[0]
    assert dots.get_array().tolist() == [1] + [0] * 99


def test_a_category_is_grey_in_a_beeswarm_and_named_in_a_dependence_plot():
    mixed = explanation(PHI)
    mixed.data = np.array([[1.5, "west", None], [2.5, "east", "x"]], dtype=object)
    shades = plot_beeswarm(mixed, ax=Figure().subplots()).collections[0].get_array()
    assert np.ma.getmaskarray(shades).tolist() == [True, True, False, False, True, True]  # b, a, c
    ax = plot_dependence(mixed, "b", color_by="b", ax=Figure().subplots())
    assert ax.collections[0].get_offsets().tolist() == [[1, -4], [0, 2]]
    for labels in (ax.get_xticklabels(), ax.figure.axes[1].get_yticklabels()):
        assert [label.get_text() for label in labels] == ["east", "west"]


def test_dependence_shows_the_last_output_and_counts_missing_cells():
    two = explanation(np.dstack([np.zeros((2, 3)), PHI]), [[0, 7, 0], [0, np.nan, 0]])
    ax = plot_dependence(two, "b", ax=bare())
    assert ax.collections[0].get_offsets().tolist() == [[7, -4]]
    assert ax.get_xlabel() == "b (missing in 1 of 2 rows)"
    first = plot_dependence(two, "b", output=0, ax=bare())
    assert first.collections[0].get_offsets().tolist() == [[7, 0]]


@every_plot
def test_a_plot_is_labelled_repeatable_and_changes_nothing(plot):
    settings, runs, given = dict(matplotlib.rcParams.copy()), RESULTS.copy(), bare()
    assert plot(runs, explanation(PHI), ax=given) is given
    assert given.get_xlabel()
    assert given.get_ylabel()
    assert pixels(given) == pixels(plot(runs, explanation(PHI), ax=bare()))
    assert runs.equals(RESULTS)
    assert dict(matplotlib.rcParams.copy()) == settings


@every_plot
@pytest.mark.filterwarnings("error::UserWarning")  # such as a layout that collapsed
def test_awkward_names_and_empty_values_are_drawn(plot):
    runs = results(*((name, 3, "linear", 0.1, np.nan) for name in AWKWARD))
    nothing = explanation(np.zeros((1, 3)), [[np.nan, 1, np.nan]], AWKWARD)
    assert len(set(pixels(plot(runs, nothing, ax=bare())))) > 2


def test_a_legend_shows_names_as_they_are():
    ax = plot_curves(results(*((name, 3, "linear", 0.1, 1) for name in AWKWARD)), RHO, ax=bare())
    shown = texts(ax.get_legend().get_texts())
    assert shown == ["\\$\\nosuch\\$", "_hidden", "w" * 18 + "…" + "w" * 17]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot_curves(RESULTS, "importance_spearmen"), f'Did you mean "{RHO}"'),
        (lambda: plot_curves(RESULTS[:0], RHO), "no rows"),
        (lambda: plot_curves([1], RHO), "Pass a Study"),
        (lambda: plot_tradeoff(RESULTS.drop(columns="linkage")), 'lacks "linkage"'),
        (lambda: plot_tradeoff(RESULTS, max_linkage=-1), "max_linkage = -1"),
        (lambda: plot_beeswarm(np.ones((2, 2))), "Pass what explain returns"),
        (lambda: plot_beeswarm(explanation(PHI), output=1), "from 0 to 0"),
        (lambda: plot_beeswarm(explanation(PHI), top=0), "top = 0"),
        (lambda: plot_dependence(explanation(PHI), "z"), 'No feature "z"'),
        (lambda: plot_importances(explanation(PHI), output_names=["x", "y"]), "Give 1"),
        (lambda: plot_importances(explanation(PHI), explanation(PHI, names="cba")), "same order"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.slow
def test_matplotlib_loads_with_the_first_plot_and_pyplot_only_without_axes():
    script = """
import sys, types
import maskshap.report.text
assert "matplotlib" not in sys.modules
from maskshap.report import plot_beeswarm
from matplotlib.figure import Figure
one = types.SimpleNamespace(values=[[1]], data=[[1]], base_values=0, feature_names=None)
plot_beeswarm(one, ax=Figure().subplots())
assert "matplotlib.pyplot" not in sys.modules
sys.modules["matplotlib"].use("agg")
assert plot_beeswarm(one).figure is sys.modules["matplotlib.pyplot"].gcf()
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
