"""The operations that can be verified: for each, its inputs, its output, its cases and its laws."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from maskshap.conformance import hard, seeded
from maskshap.conformance.answers import NoAnswer, read_output
from maskshap.conformance.law import Case, Condition, Law, Level, Precision, close_cells
from maskshap.conformance.lawbook import (
    comparisons,
    disclosure,
    explaining,
    grouping,
    low_rank,
    measures,
    microaggregation,
    noise,
    pram,
    rank_swap,
    sampling,
    shapley,
)
from maskshap.conformance.lawbook.columns import cell_tolerance
from maskshap.conformance.lawbook.general import general_laws
from maskshap.conformance.model import class_axis

BOOKS = (
    *(microaggregation, grouping, noise, pram, rank_swap, low_rank),
    *(shapley, explaining, sampling),
    *(measures, comparisons, disclosure),
)


@dataclass(frozen=True)
class Output:
    """What an operation gives."""

    words: str
    shape: Callable[[Case], tuple[int, ...]]
    tolerance: Callable[[Case, Any], Any]  # of this answer to this case
    finite: bool = True  # NaN and infinity are never right


def masked_table(tolerance: Callable[[Case], Any] = cell_tolerance) -> Output:
    return Output("the masked table", lambda case: case.data.shape, lambda case, _: tolerance(case))


def six_digits(case: Case, answer: Any) -> Any:
    return case.precision.accuracy * max(1, np.nan_to_num(abs(answer), posinf=0))


def a_number(tolerance: Callable[[Case, Any], Any] = six_digits, finite: bool = True) -> Output:
    return Output("a number", lambda case: (), tolerance, finite)


ONE_A_PLAYER = Output(
    "a value for each player",
    lambda case: (shapley.players(case.worth),),
    lambda case, _: shapley.value_tolerance(case),
)
ONE_A_FEATURE = Output(
    "a value for each row and feature, and for each class if the model has classes",
    lambda case: (*case.data.shape, *class_axis(case.model)),
    lambda case, _: explaining.value_tolerance(case),
)
FOUR_NUMBERS = Output(
    f"four numbers: {', '.join(comparisons.FOUR)}",
    lambda case: (4,),
    lambda case, _: comparisons.four_tolerances(case),
    finite=False,
)


def has_k_rows(case: Case) -> bool:
    return bool(len(case.data) >= max(case.k, 2))


def has_k_components(case: Case) -> bool:
    return bool(case.k <= min(case.data.shape) and np.ptp(case.data, axis=0).any())


def same_branches_in_float32(case: Case) -> bool:
    """Whether code that casts rows to float32, as sklearn's trees do, takes the same branches."""
    tables = [case.inputs[name] for name in ("data", "background") if name in case.inputs]
    exact = all(np.array_equal(X, X.astype(np.float32), equal_nan=True) for X in tables)
    return exact or not case.model.trees


def never(case: Case) -> bool:
    """For what is random. A smaller case gets other draws, and less evidence."""
    return False


@dataclass(frozen=True)
class Operation:
    name: str
    inputs: tuple[str, ...]
    output: Output
    pages: tuple[str, ...]  # of specs/formulas/, which hold its laws; the last is its own
    module: str  # of formulas/, whose docstrings define it
    draw: Callable[[Generator], seeded.Inputs]
    draw_hard: Callable[[Generator], hard.Named]
    shrinks_to: Condition = lambda case: True  # the smaller cases that are still fair
    unique: bool = True  # some vectors have only one right answer

    @property
    def makes_groups(self) -> bool:
        return any(law.id.endswith(".k-anonymity") for law in self.laws)

    @cached_property
    def laws(self) -> list[Law]:
        first, *last = general_laws(self.pages[-1], self.unique, "model" in self.inputs)
        own = [law for book in BOOKS for law in book.LAWS if law.page in self.pages]
        return [first, *own, *last]

    def seeded_cases(self, seed: int) -> list[Case]:
        drawn = self.draw(default_rng(seed))
        return [Case(inputs, f"{self.name}/seeded-{n}") for n, inputs in enumerate(drawn, 1)]

    def hard_cases(self, seed: int) -> list[Case]:
        drawn = self.draw_hard(default_rng([seed, 1]))
        return [Case(inputs, f"{self.name}/hard-{name}", hard=True) for name, inputs in drawn]

    def at(self, precision: Precision, case: Case) -> Case:
        """The case, to be judged at a lower precision."""
        case = replace(case, precision=precision)
        if case.expected is None:
            return case
        within = self.output.tolerance(case, case.expected)
        return replace(case, tolerance=np.maximum(case.tolerance, within))

    def read(self, case: Case, output: Any) -> Any:
        """The output as an array, or else as a `NoAnswer` or `Skipped`."""
        if "model" in self.inputs and isinstance(output, Mapping):
            if output.keys() != {"values", "predictions"}:
                return NoAnswer('An output with fields must have "values" and "predictions".')
            if case.level is not Level.REFUSAL and (wrong := misread(case, output["predictions"])):
                return wrong
            output = output["values"]
        return read_output(output, self.output.shape(case), self.output.finite)


def misread(case: Case, predictions: Any) -> NoAnswer | None:
    """Why these predictions are not the model's, if they are not."""
    right = case.model.predict(case.data)
    got = read_output(predictions, right.shape, finite=True)
    if not isinstance(got, np.ndarray):
        return NoAnswer(f"The predictions cannot be read. {got.problem}")
    wrong = np.argwhere(~close_cells(got, right, explaining.value_tolerance(case)))
    if not wrong.size:
        return None
    at = tuple(wrong[0])
    return NoAnswer(
        f"For row {at[0]} the model predicts {right[at]:.12g}, but the adapter's predicts "
        f"{got[at]:.12g}. Its values were not judged. Look at how the adapter converts the model "
        "and the rows, or declare float32 if only the last digits differ."
    )


def grouping_by(name: str, module: str, *pages: str) -> Operation:
    cases = seeded.grouping, hard.grouping
    return Operation(
        name, ("data", "k"), masked_table(), (*pages, name), module, *cases, has_k_rows
    )


def low_rank_by(name: str, tolerance: Callable[[Case], Any], unique: bool = True) -> Operation:
    output, cases = masked_table(tolerance), (seeded.low_rank, hard.low_rank)
    return Operation(name, ("data", "k"), output, (name,), name, *cases, has_k_components, unique)


def explaining_by(page: str, draw: Callable[[Generator], seeded.Inputs]) -> Operation:
    name, inputs = f"{page}_shap", ("model", "data", "background")
    return Operation(
        name, inputs, ONE_A_FEATURE, (page,), "games", draw, hard.models, same_branches_in_float32
    )


IMPORTANCES = ("original", "masked")

OPERATIONS = {
    operation.name: operation
    for operation in (
        grouping_by("microaggregation", "sse"),
        grouping_by("mdav", "mdav", "microaggregation"),
        grouping_by("mondrian", "mondrian", "microaggregation"),
        Operation("mixed_mdav", ("data", "scales", "k"), masked_table(), ("mixed-mdav",),
                  "extras.mixed_mdav", seeded.mixed_grouping, hard.mixed_grouping, has_k_rows),
        Operation("laplace_noise", ("data", "scale"), masked_table(), ("laplace",), "laplace",
                  seeded.laplace, hard.laplace, never, unique=False),
        Operation("gaussian_noise", ("data", "variance_ratio"), masked_table(), ("gaussian",),
                  "gaussian", seeded.gaussian, hard.gaussian, never, unique=False),
        Operation("pram", ("data", "keep"), masked_table(), ("pram",), "extras.pram",
                  seeded.pram, hard.pram, never),
        Operation("rank_swap", ("data", "percent"), masked_table(), ("rank-swap",),
                  "extras.rank_swap", seeded.rank_swap, hard.rank_swap, never),
        low_rank_by("svd", low_rank.svd_tolerance),
        low_rank_by("pca", low_rank.pca_tolerance),
        low_rank_by("nmf", cell_tolerance, unique=False),
        Operation("shapley_values", ("worth",), ONE_A_PLAYER, ("shapley",), "shapley",
                  seeded.games, hard.games),
        Operation("sampled_kernel_shap", ("worth", "samples", "seed"), ONE_A_PLAYER,
                  ("kernel-shap",), "kernel_shap", seeded.sampled_games, hard.sampled_games, never),
        explaining_by("baseline", seeded.numeric_models),
        explaining_by("interventional", seeded.models),
        Operation("tree_path_shap", ("model", "data"), ONE_A_FEATURE, ("tree-path",), "tree_path",
                  seeded.forests, hard.forests, same_branches_in_float32),
        Operation("sse", ("data", "groups"),
                  a_number(lambda case, _: microaggregation.squares_tolerance(case).sum()),
                  ("sse",), "sse", seeded.partitions, hard.partitions),
        Operation("information_loss", ("data", "masked"), a_number(disclosure.loss_tolerance),
                  ("information-loss",), "information_loss", seeded.maskings, hard.maskings),
        Operation("linkage", ("data", "masked"), a_number(), ("linkage",), "linkage",
                  seeded.maskings, hard.maskings),
        Operation("smallest_class", ("masked",), a_number(lambda case, _: 0), ("smallest-class",),
                  "anonymity", seeded.releases, hard.releases),
        Operation("l_diversity", ("masked", "sensitive"), a_number(lambda case, _: 0),
                  ("l-diversity",), "extras.diversity", seeded.sensitive_releases,
                  hard.sensitive_releases),
        Operation("t_closeness", ("masked", "sensitive", "ordered"), a_number(), ("t-closeness",),
                  "extras.diversity", seeded.closeness, hard.closeness),
        Operation("comparisons", IMPORTANCES, FOUR_NUMBERS, ("comparisons",), "comparisons",
                  seeded.explanations, hard.explanations, lambda case: case.masked.shape[1] > 1),
        Operation("distortion_rate", IMPORTANCES, a_number(), ("distortion-rate",), "distortion",
                  seeded.importances, hard.importances),
        Operation("irregularity", IMPORTANCES, a_number(finite=False), ("irregularity",),
                  "irregularity", seeded.importances, hard.importances, measures.positive),
        Operation("spearman", ("a", "b"), a_number(finite=False), ("spearman",), "spearman",
                  seeded.samples, hard.samples, lambda case: len(case.a) > 1),
    )
}  # fmt: skip
