"""The models of the original that label distilled rows: steps 5 and 6 of distillation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    VotingClassifier,
    VotingRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from maskshap.checks import Floats, InputError
from maskshap.fast.classes import Indices
from maskshap.formulas.extras.balanced_labels import balanced_labels, cells_of, with_shares
from maskshap.formulas.extras.keep_least_squares import FLAT, keep_least_squares
from maskshap.formulas.extras.shared_values import neighbour_means
from maskshap.maskings.rare_labels import nearest_common
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Kind
from maskshap.table.describe import holds_classes

MOST_TAUGHT = 50_000  # rows that a teacher learns from, and that least squares reads at a time
MOST_INDICATORS = 50  # of one column; its rarer labels share the last
MOST_IN_A_TREE = 20_000  # rows
# An average of models hedges. With its chances raised to this power, a model of the release is as
# sure as one of the original. That held on Adult and on logistic data, from 300 to 4,000 rows.
SHARPER = 1.25
LANDMARKS = 200  # of the kernel model


# It takes a block's made-up features, and the numbers of the records that they were made from.
Labeller: TypeAlias = Callable[[Floats, Indices], Floats]


@dataclass(frozen=True, eq=False)
class TargetModel:
    """What learns a target from the original's features: our models, or the user's estimator."""

    features: CodedTable
    k: int
    estimator: Any = None

    @property
    def nominal(self) -> list[bool]:
        return [column.is_nominal for column in self.features.columns]

    def labeller(self, y: Floats, target: Column, rng: np.random.Generator) -> Labeller:
        """Learn this target, and return the function that gives it to made-up rows."""
        if target.kind == Kind.CATEGORY:
            return self._of_classes(y, target, rng)
        if target.kind != Kind.DATE and holds_classes(target, len(y)):
            return self._of_classes(nearest_common(y, self.features.people, self.k), target, rng)
        return self._of_numbers(y, target, rng)

    def _of_classes(self, y: Floats, target: Column, rng: np.random.Generator) -> Labeller:
        known = rng.permutation(np.flatnonzero(~np.isnan(y)))
        classes, firsts = np.unique(y[known], return_index=True)
        if len(classes) < 2:
            raise InputError(
                f'Fewer than two classes of "{target.name}" have k = {self.k} rows.',
                "Use a smaller k, or another target.",
            )
        taught = np.union1d(self._sample(known), known[firsts])  # so that every class is there
        predict = self._taught(taught, np.searchsorted(classes, y[taught]), rng, classify=True)

        def label(X: Floats, records: Indices) -> Floats:
            quota = y[records][~np.isnan(y[records])]
            chances = with_shares(predict(X)[:, np.isin(classes, quota)] ** SHARPER, quota)
            return balanced_labels(quota, chances, cells_of(X, self.nominal, chances))

        return label

    def _of_numbers(self, y: Floats, target: Column, rng: np.random.Generator) -> Labeller:
        known, people = rng.permutation(np.flatnonzero(~np.isnan(y))), self.features.people
        if (count := len(np.unique(people[known]))) < 2 * self.k:
            raise InputError(
                f'k = {self.k} needs {2 * self.k} people with a value of "{target.name}", '
                f"but it has {count}.",
                "Use a smaller k, or another target.",
            )
        taught = self._sample(known)
        predict = self._taught(taught, y[taught], rng, classify=False)
        design, coefficients = self._least_squares(y, known)
        shared = neighbour_means(y, self.k, self.features.person)[known]
        limits, ends = (y[known].min(), y[known].max()), (shared.min(), shared.max())

        def label(X: Floats, _: Indices) -> Floats:
            labels, D = predict(X).clip(*ends), design(X)
            if min(len(X), count) < self.k * D.shape[1]:  # the fit would tell of single people
                return labels
            return keep_least_squares(D, labels, D @ coefficients, limits, ends)

        return label

    def _sample(self, rows: Indices) -> Indices:
        """The first of these rows to learn from. Nobody gives more than the median person has."""
        people = self.features.people[rows]
        by_person = np.argsort(people, stable=True)
        _, starts, counts = np.unique(people[by_person], return_index=True, return_counts=True)
        earlier = np.empty(len(rows), np.intp)  # how many of its person's rows come before a row
        earlier[by_person] = np.arange(len(rows)) - starts.repeat(counts)
        return rows[earlier < np.median(counts)][:MOST_TAUGHT]

    def _leaf_size(self, rows: Indices) -> int:
        """So many of these rows hold k people, whichever they are."""
        counts = np.unique(self.features.people[rows], return_counts=True)[1]
        return int(np.sort(counts)[::-1][: self.k - 1].sum()) + 1

    def _taught(
        self, rows: Indices, y: Any, rng: np.random.Generator, *, classify: bool
    ) -> Callable[[Floats], Floats]:
        """The fitted teacher, as a function from coded rows to numbers or probabilities."""
        method = "predict_proba" if classify else "predict"
        if self.estimator is None:
            seed, leaf = int(rng.integers(2**31)), self._leaf_size(rows)
            ours = default_teacher(self.nominal, leaf, len(rows), classify=classify, seed=seed)
            return getattr(ours.fit(self.features.values[rows], y), method)  # type: ignore[no-any-return]
        if isinstance(self.estimator, type) or not all(
            hasattr(self.estimator, name) for name in ("fit", "get_params", method)
        ):
            wanted = "RandomForestClassifier()" if classify else "RandomForestRegressor()"
            raise InputError(
                f"teacher is no sklearn estimator with {method}, which this target needs.",
                f"Pass one such as {wanted}.",
            )
        theirs = clone(self.estimator).fit(self.features.take(rows).to_frame(), y)

        def predict(X: Floats) -> Floats:
            answers = np.asarray(
                getattr(theirs, method)(self.features.with_values(X).to_frame()), float
            )
            if not np.isfinite(answers).all():
                raise InputError("teacher predicted NaN or infinity.", "Pass another teacher.")
            return answers if classify else answers.reshape(len(X))

        return predict

    def _least_squares(self, y: Floats, rows: Indices) -> tuple[Callable[[Floats], Floats], Floats]:
        """How coded rows become a design, and the coefficients that fit y in these rows."""
        encoder = _encoder(self.nominal, self.k, mark_gaps=False).fit(
            self.features.values[rows[:MOST_TAUGHT]]
        )

        def design(X: Floats) -> Floats:
            return np.column_stack([np.ones(len(X)), encoder.transform(X)])

        R = np.empty(
            (0, design(self.features.values[:1]).shape[1] + 1)
        )  # of a QR: it stands for the rows so far
        for part in np.array_split(rows, ceil(len(rows) / MOST_TAUGHT)):
            more = np.column_stack([design(self.features.values[part]), y[part]])
            R = np.asarray(np.linalg.qr(np.vstack([R, more]), mode="r"))
        return design, np.linalg.lstsq(R[:, :-1], R[:, -1], rcond=FLAT)[0]


def default_teacher(
    nominal: Sequence[bool], k: int, rows: int, *, classify: bool, seed: int
) -> Any:
    """The mean of a forest, two boosted models and a kernel model, for a coded table.

    Each leaf of each tree holds k rows or more.
    """
    leaves = {"min_samples_leaf": k, "random_state": seed}
    wide_leaves = leaves | {"min_samples_leaf": max(k, 20)}
    forest = RandomForestClassifier if classify else RandomForestRegressor
    boosting = HistGradientBoostingClassifier if classify else HistGradientBoostingRegressor
    smooth = make_pipeline(
        StandardScaler(),
        Nystroem(n_components=min(rows, LANDMARKS), random_state=seed),
        LogisticRegression(C=10, max_iter=1000) if classify else Ridge(),
    )
    steps = {"learning_rate": 0.2, "early_stopping": False}
    members = [
        ("forest", forest(25, max_features=0.5, max_samples=min(rows, MOST_IN_A_TREE), **leaves)),
        ("shallow", boosting(max_iter=45, max_depth=3, **steps, **leaves)),
        ("deep", boosting(max_iter=28, **steps, **wide_leaves)),
        ("smooth", smooth),
    ]
    encoder = _encoder(nominal, k, mark_gaps=True)
    if classify:
        return make_pipeline(encoder, VotingClassifier(members, voting="soft"))
    model = make_pipeline(encoder, VotingRegressor(members))
    return TransformedTargetRegressor(model, transformer=StandardScaler(), check_inverse=False)


def _encoder(nominal: Sequence[bool], k: int, *, mark_gaps: bool) -> Any:
    """Indicators for labels, and z-scores for the rest: sklearn's trees see only float32."""
    indicators = OneHotEncoder(
        min_frequency=k,
        max_categories=MOST_INDICATORS,
        handle_unknown="infrequent_if_exist",
        sparse_output=False,
    )
    filling = SimpleImputer(add_indicator=mark_gaps, keep_empty_features=True)
    return make_column_transformer(
        (indicators, np.flatnonzero(nominal)), remainder=make_pipeline(filling, StandardScaler())
    )
