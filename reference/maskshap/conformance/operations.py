"""The operations that can be verified: for each, its inputs, its output and its laws."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from maskshap.conformance import seeded
from maskshap.conformance.law import Case, Condition, Law
from maskshap.conformance.lawbook import (
    explaining,
    grouping,
    low_rank,
    measures,
    microaggregation,
    noise,
    shapley,
)
from maskshap.conformance.lawbook.general import general_laws

BOOKS = (microaggregation, grouping, noise, low_rank, shapley, explaining, measures)


def like_data(case: Case) -> tuple[int, ...]:
    return tuple(case.data.shape)


def a_number(case: Case) -> tuple[int, ...]:
    return ()


def one_a_player(case: Case) -> tuple[int, ...]:
    return (shapley.players(case.worth),)


def has_k_rows(case: Case) -> bool:
    return bool(len(case.data) >= max(case.k, 2))


def has_k_components(case: Case) -> bool:
    return bool(case.k <= min(case.data.shape) and np.ptp(case.data, axis=0).any())


def fits_float32(case: Case) -> bool:
    """Whether code that casts rows to float32, as sklearn's trees do, takes the same branches."""
    tables = [case.inputs[name] for name in ("data", "background") if name in case.inputs]
    exact = all(np.array_equal(X, X.astype(np.float32), equal_nan=True) for X in tables)
    return exact or not case.model.trees


def has_two_values(case: Case) -> bool:
    return len(case.a) > 1


@dataclass(frozen=True)
class Operation:
    name: str
    inputs: tuple[str, ...]
    pages: tuple[str, ...]  # of specs/, which hold its laws; the last is its own
    draw: Callable[[np.random.Generator], seeded.Inputs]
    shape: Callable[[Case], tuple[int, ...]] = like_data
    shrinks_to: Condition = lambda case: True  # the smaller cases that are still fair
    unique: bool = True  # some vectors have only one right answer
    finite: bool = True  # NaN and infinity are never right

    @property
    def laws(self) -> list[Law]:
        first, *last = general_laws(self.pages[-1], self.unique)
        own = [law for book in BOOKS for law in book.LAWS if law.page in self.pages]
        return [first, *own, *last]

    def seeded_cases(self, seed: int) -> list[Case]:
        drawn = self.draw(np.random.default_rng(seed))
        return [Case(inputs, f"{self.name}/seeded-{n}") for n, inputs in enumerate(drawn, 1)]


def grouping_by(name: str, *pages: str) -> Operation:
    return Operation(name, ("data", "k"), (*pages, name), seeded.grouping, shrinks_to=has_k_rows)


def noise_by(page: str, strength: str, draw: Callable[..., seeded.Inputs]) -> Operation:
    # A shorter table gets other draws, and less evidence.
    inputs = ("data", strength)
    return Operation(
        f"{page}_noise", inputs, (page,), draw, shrinks_to=lambda _: False, unique=False
    )


def low_rank_by(name: str, unique: bool = True) -> Operation:
    inputs = ("data", "k")
    return Operation(name, inputs, (name,), seeded.low_rank, like_data, has_k_components, unique)


def explaining_by(page: str, draw: Callable[..., seeded.Inputs], *more: str) -> Operation:
    name = f"{page.replace('-', '_')}_shap"
    return Operation(name, ("model", "data", *more), (page,), draw, shrinks_to=fits_float32)


IMPORTANCES = ("original", "masked")

OPERATIONS = {
    operation.name: operation
    for operation in (
        grouping_by("microaggregation"),
        grouping_by("mdav", "microaggregation"),
        grouping_by("mondrian", "microaggregation"),
        noise_by("laplace", "scale", seeded.laplace),
        noise_by("gaussian", "variance_ratio", seeded.gaussian),
        low_rank_by("svd"),
        low_rank_by("pca"),
        low_rank_by("nmf", unique=False),
        Operation("shapley_values", ("worth",), ("shapley",), seeded.games, one_a_player),
        explaining_by("baseline", seeded.models, "background"),
        explaining_by("interventional", seeded.models, "background"),
        explaining_by("tree-path", seeded.forests),
        Operation("sse", ("data", "groups"), ("sse",), seeded.partitions, a_number),
        Operation(
            "distortion_rate", IMPORTANCES, ("distortion-rate",), seeded.importances, a_number
        ),
        Operation(
            "irregularity",
            IMPORTANCES,
            ("irregularity",),
            seeded.importances,
            a_number,
            shrinks_to=measures.positive,
            finite=False,
        ),
        Operation(
            "spearman",
            ("a", "b"),
            ("spearman",),
            seeded.samples,
            a_number,
            shrinks_to=has_two_values,
            finite=False,
        ),
    )
}
