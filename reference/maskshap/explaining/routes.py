"""Shapley values, for users: of any game by Eq. 1, and of a model by the fastest exact route."""

import html
import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from maskshap import checks
from maskshap.checks import Floats, InputError, Seed
from maskshap.fast import coalitions
from maskshap.fast.rbf import rbf_values
from maskshap.fast.trees import forest_values
from maskshap.formulas import kernel_shap, shapley
from maskshap.formulas.extras.gaps import known_means
from maskshap.formulas.importance import importances
from maskshap.models.calling import Predictor, fitted_names, predictor, require_columns
from maskshap.models.forms import Forest, Linear, Rbf
from maskshap.models.unpacking import Unpacked, unpack

GAMES = ("baseline", "interventional", "tree_path")

_MOST_PLAYERS = 20  # a million coalitions
_MOST_PREDICTIONS = 10**9
_FEWEST_SAMPLES = 20  # fewer say too little about their own error
_CHECKED_ROWS = 8
_AGREEMENT = 1e-6  # far above rounding, and far below the effect of a misread model


@dataclass(frozen=True)
class Contribution:
    """One term of Eq. 1: what a player gains by joining a coalition, and the weight of that."""

    player: int
    coalition: frozenset[int]
    weight: Fraction
    gain: Any

    def __str__(self) -> str:
        members = ", ".join(map(str, sorted(self.coalition)))
        return (
            f"player {self.player} joins {{{members}}}: "
            f"gain {self.gain} × weight {self.weight} = {self.weight * self.gain}"
        )


def shapley_values(
    game: Callable[[frozenset[int]], Any],
    n: int,
    *,
    trace: Callable[[Contribution], object] | None = None,
) -> list[Any]:
    """The Shapley values of players 0 to n − 1. Whole numbers and Fractions stay exact.

    `game` is asked once for the worth of each coalition. `trace` receives each term of Eq. 1:

    >>> shapley_values(lambda S: len(S) ** 2, 2, trace=print)
    player 0 joins {}: gain 1 × weight 1/2 = 1/2
    player 0 joins {1}: gain 3 × weight 1/2 = 3/2
    player 1 joins {}: gain 1 × weight 1/2 = 1/2
    player 1 joins {0}: gain 3 × weight 1/2 = 3/2
    [Fraction(2, 1), Fraction(2, 1)]
    """
    n = checks.whole(n, "n")
    if n > _MOST_PLAYERS:
        raise InputError(
            f"n = {n} makes 2^{n} coalitions, too many for Eq. 1. Use at most {_MOST_PLAYERS} "
            "players, or write the game as a model and call explain with samples=."
        )
    if not callable(game):
        raise InputError(
            f"game is a {type(game).__name__}. Pass a function from a frozenset to a number."
        )
    if trace is not None and not callable(trace):
        raise InputError(f"trace = {trace!r} cannot be called. Pass a function, such as print.")
    worths = [_worth(game, frozenset(i for i in range(n) if S >> i & 1)) for S in range(2**n)]

    def v(S: frozenset[int]) -> Any:
        return worths[sum(1 << i for i in S)]

    if trace is not None:
        for player in range(n):
            for term in shapley.terms(v, n, player):
                trace(Contribution(player, *term))
    return shapley.shapley_values(v, n)


def _worth(game: Callable[[frozenset[int]], Any], S: frozenset[int]) -> int | Fraction | float:
    worth = game(S)
    if isinstance(worth, numbers.Integral | np.bool_):
        return int(worth)  # numpy's integers wrap around, and its booleans cannot be subtracted
    if isinstance(worth, Fraction) or (isinstance(worth, Decimal) and worth.is_finite()):
        return Fraction(worth)
    if isinstance(worth, numbers.Real) and math.isfinite(worth):
        return float(worth)
    raise InputError(
        f"game returned {worth!r} for the players {sorted(S)}. "
        "Make it return a finite number for every coalition, the empty one too."
    )


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Shapley values, shaped as shap shapes them. A row's values and base sum to its prediction.

    `values` is (rows, features) and `base_values` is (rows,). A model with several outputs adds
    a last axis to both. `standard_errors` is shaped as `values`, and is None unless sampled.
    """

    values: Floats
    base_values: Floats
    data: Floats
    feature_names: list[str]
    standard_errors: Floats | None = None

    def __repr__(self) -> str:
        return f"<Explanation: {self._summary()}>"

    def _summary(self) -> str:
        axes = zip(self.values.shape, ("row", "feature", "output"), strict=False)
        shape = " × ".join(f"{size} {axis}{'s' * (size != 1)}" for size, axis in axes)
        return f"{shape}, {'exact' if self.standard_errors is None else 'sampled'}"

    def _repr_html_(self) -> str:
        """The 20 most important features, each with a bar."""
        importance = importances(self.values)
        order = np.argsort(-importance, kind="stable")
        lengths = 10 * importance / (importance.max() or 1)
        rows = "".join(
            f"<tr><td>{html.escape(self.feature_names[j])}</td><td>{importance[j]:.4g}</td><td>"
            f'<div style="background:#4878a8;height:1em;width:{lengths[j]:.2f}em"></div></td></tr>'
            for j in order[:20]
        )
        rest = f'<tr><td colspan="3">and {len(order) - 20} more</td></tr>' * (len(order) > 20)
        return (
            f"<table><caption>Explanation: {self._summary()}</caption>"
            "<thead><tr><th>feature</th><th>mean |φ|</th><th></th></tr></thead>"
            f"<tbody>{rows}{rest}</tbody></table>"
        )

    def to_shap(self) -> Any:
        """A `shap.Explanation`, for shap's own plots: `shap.plots.beeswarm(e.to_shap())`."""
        try:
            import shap
        except ImportError as error:
            raise ImportError("to_shap needs the shap package. Run: pip install shap") from error
        return shap.Explanation(
            values=self.values.copy(),
            base_values=self.base_values.copy(),
            data=self.data.copy(),
            feature_names=list(self.feature_names),
        )


def explain(
    model: Any,
    X: Any,
    *,
    game: str = "baseline",
    background: Any = None,
    samples: int | None = None,
    rng: Seed = None,
) -> Explanation:
    """The exact Shapley values of a model's prediction for each row of X.

    `model` is a fitted sklearn estimator, one of its methods, or a function of a 2-D array.
    A classifier's outputs are its probabilities. `game` says what stands for a missing feature:

    - `"baseline"`: the mean of `background`, over the cells that are not NaN.
    - `"interventional"`: each row of `background` in turn, with the predictions averaged.
    - `"tree_path"`: both branches of a split, by training weight. It needs no background.

    `samples` runs KernelSHAP on that many random coalitions instead, and adds standard errors.

    >>> explain(lambda X: X[:, 0] * X[:, 1], [[3, 2]], background=[[1, 1]]).values
    array([[3., 2.]])
    """
    game, f = checks.find(game, GAMES, "game"), predictor(model)
    generator = checks.generator(rng)
    rows = _rows(f, X, "X")
    errors = None
    if samples is not None:
        samples = _sample_size(samples, game)
        others = _background(f, X, background, game)
        values, base, errors = _sampled(f, rows, others, samples, generator)
    elif game == "tree_path":
        values, base = _tree_path(f, rows)
    else:
        values, base = _exact(f, rows, _background(f, X, background, game))
    shape = rows.shape + base.shape
    return Explanation(
        values=np.ascontiguousarray(values.reshape(shape)) + 0.0,  # turns −0.0 into 0.0
        base_values=np.full((len(rows), *base.shape), base),
        data=rows.copy(),
        feature_names=_feature_names(f, X),
        standard_errors=None if errors is None else errors.reshape(shape),
    )


def _rows(f: Predictor, X: Any, name: str) -> Floats:
    """A checked table, which may hold NaN only if the model takes it."""
    rows = checks.table(X, name, allow_nan=True)
    require_columns(f.owner, X, name)
    holes = np.isnan(rows)
    if holes.any():
        try:
            f(rows[np.unique(holes.argmax(axis=0))])  # a row for each column that has NaN
        except ValueError:
            checks.table(X, name)  # raises, and says where the NaN is
    return rows


def _background(f: Predictor, X: Any, background: Any, game: str) -> Floats:
    """The rows that stand for missing features. `baseline` is `interventional` on one row."""
    if background is None:
        raise InputError(
            f'game="{game}" needs background, the rows that stand for missing features. '
            "Pass background=X_train, the table that the model was fitted on."
        )
    rows = _rows(f, background, "background")
    checks.same_columns(X, background, ("X", "background"))
    return known_means(rows)[None] if game == "baseline" else rows


def _feature_names(f: Predictor, X: Any) -> list[str]:
    if checks.is_frame(X):
        return [str(name) for name in checks.column_names(X) or ()]
    return fitted_names(f.owner) or [f"x{j}" for j in range(np.shape(X)[1])]


def _sample_size(samples: int, game: str) -> int:
    if game == "tree_path":
        raise InputError('samples has no use with game="tree_path", which is exact. Drop it.')
    samples = checks.whole(samples, "samples", least=_FEWEST_SAMPLES)
    if samples > 2**_MOST_PLAYERS:
        raise InputError(f"samples = {samples} is too many to hold. Use a million or fewer.")
    return samples


def _tree_path(f: Predictor, X: Floats) -> tuple[Floats, Floats]:
    model = unpack(f)
    if model is not None and isinstance(model.form, Forest):
        values, base = forest_values(model.form, model.prepare(X), None)
        values, base = values * model.scale, base * model.scale + model.shift
        predictions = f(_spread(X))
        if _adds_up(model, values, base, predictions):
            return values, base.reshape(predictions.shape[1:])
    raise InputError(
        'game="tree_path" needs an output that is a sum of sklearn trees with numeric splits, '
        f"and that of {f.name} is not.",
        'Pass game="interventional" with a background. '
        "For a boosted classifier's raw scores, pass model.decision_function.",
        code="needs-trees",
    )


def _exact(f: Predictor, X: Floats, background: Floats) -> tuple[Floats, Floats]:
    model, plays = unpack(f), coalitions.differing(X, background)
    values = None if model is None else _from_form(model, X, background)
    # One call serves the base and the check, as a forest is slow to start.
    outputs = f(np.vstack([background, _spread(X)]))
    base, predictions = outputs[: len(background)].mean(axis=0), outputs[len(background) :]
    if model is not None and values is not None:
        values[~plays] = 0
        if _adds_up(model, values, base, predictions):
            return values, base
    players = plays.sum(axis=1)
    if players.max() > _MOST_PLAYERS or (2**players).sum() * len(background) > _MOST_PREDICTIONS:
        raise InputError(
            f"Exact values of {f.name} need too many predictions: up to 2^{players.max()} "
            f"coalitions, for {len(X)} row(s) and {len(background)} background row(s).",
            "Pass samples=2000 for estimates with standard errors.",
            code="too-many-coalitions",
        )
    values = np.zeros((*X.shape, base.size))
    for rows, known in coalitions.by_players(plays):
        values[np.ix_(rows, known)] = coalitions.enumerated_values(f, X[rows], background, known)
    return values, base


def _from_form(model: Unpacked, X: Floats, background: Floats) -> Floats:
    X, background = model.prepare(X), model.prepare(background)
    match model.form:
        case Linear(weights):
            values = (X - known_means(background))[:, :, None] * weights
        case Rbf():
            values = rbf_values(model.form, X, background)
        case Forest():
            values, _ = forest_values(model.form, X, background)
    return values * model.scale


def _spread(rows: Floats) -> Floats:
    return rows[:: math.ceil(len(rows) / _CHECKED_ROWS)]


def _adds_up(model: Unpacked, values: Floats, base: Floats, predictions: Floats) -> bool:
    """Whether values found from a model's arrays lead to the model's own predictions."""
    match model.form:
        case Linear():  # on large numbers it keeps more digits than `predict` itself
            return True
        case Rbf():
            terms = model.form.weights
        case Forest(trees):
            terms = np.concatenate([tree.value for tree in trees])
    totals = base + _spread(values).sum(axis=1)
    size = np.abs(totals).max() + np.abs(terms * model.scale).max()
    return bool(np.abs(totals - predictions.reshape(totals.shape)).max() <= _AGREEMENT * size)


def _sampled(
    f: Predictor, X: Floats, background: Floats, samples: int, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """Values, the base and standard errors. A row with at most `samples` coalitions is exact."""
    base = f(background).mean(axis=0)
    values, errors = np.zeros((2, *X.shape, base.size))
    for rows, players in coalitions.by_players(coalitions.differing(X, background)):
        cells = np.ix_(rows, players)
        if 2 ** len(players) <= samples:
            values[cells] = coalitions.enumerated_values(f, X[rows], background, players)
            continue
        Z, weights = kernel_shap.draw_coalitions(len(players), samples, rng)
        parts = coalitions.worths(f, X[rows], background, players, np.vstack([Z == 1, Z == 0]))
        fits = [kernel_shap.fit_pairs(Z, weights, np.subtract(*np.split(v, 2, -1))) for v in parts]
        values[cells], errors[cells] = np.concatenate(fits, axis=1).mT
    return values, base, errors
