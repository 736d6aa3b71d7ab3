"""Whatever a user passes as a model, as one checked function of a table."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskshap import checks
from maskshap.checks import InputError
from maskshap.models.library import RAW, Library, is_estimator, library_of
from maskshap.models.steps import layers
from maskshap.models.unpacking import Unpacked, unpack


@dataclass(frozen=True)
class Predictor:
    """`owner.method`, such as a forest's `predict_proba` or a plain function's `__call__`.

    It reads the model's arrays once, so make a new one if the model is fitted again.
    """

    owner: Any
    method: str
    _by_width: dict[int, Unpacked | None] = field(default_factory=dict, compare=False, repr=False)

    def unpacked(self, width: int) -> Unpacked | None:
        """The plain arrays behind the model, for a table of so many columns, if we can read any."""
        if width not in self._by_width:
            self._by_width[width] = unpack(self.owner, self.method, width)
        return self._by_width[width]

    @property
    def is_raw(self) -> bool:
        """Whether it gives the model's scores before the link function."""
        return self.method == RAW

    @property
    def name(self) -> str:
        return getattr(self.owner, "__name__", type(self.owner).__name__)

    def __call__(self, rows: Any) -> NDArray[Any]:
        """A number, or a row of them, for each row, in the model's own precision."""
        # An overflow makes the library refuse the rows, or ends in an output that we refuse.
        with self.failing("predict"), np.errstate(over="ignore", invalid="ignore"):
            if self.is_raw:
                parts = layers(self.owner)
                answer = library_of(parts.core).call(parts.core, RAW, parts.transform(rows))
            else:
                answer = library_of(self.owner).call(self.owner, self.method, rows)
        if isinstance(answer, list) and self.method == "predict_proba":
            raise InputError(
                f"model {self.name} classifies several targets. Explain one at a time: "
                "pass lambda X: model.predict_proba(X)[0]."
            )
        try:
            outputs = np.asarray(answer)
            if outputs.dtype.kind != "f":
                outputs = outputs.astype(np.float64, casting="same_kind")
        except (TypeError, ValueError):
            raise InputError(
                f"model {self.name} returned something other than real numbers. "
                "Pass a model that gives numbers, such as a classifier's probabilities."
            ) from None
        if outputs.ndim not in (1, 2) or len(outputs) != len(rows) or outputs.size == 0:
            raise InputError(
                f"model {self.name} returned shape {outputs.shape} for {len(rows)} rows. "
                "Make it return one number, or one row of numbers, for each row."
            )
        # As in shap, a single column is one output, and needs no axis.
        return outputs[:, 0] if outputs.shape[1:] == (1,) else outputs

    @contextmanager
    def failing(self, verb: str) -> Iterator[None]:
        """Wrap whatever the model's library raises in an error that names the cause."""
        try:
            yield
        except (InputError, MemoryError):
            raise
        except Exception as error:
            said = " ".join(str(error).partition("Stack trace:")[0].split()).rstrip(".")
            raise InputError(
                f"model {self.name} could not {verb}, and raised {type(error).__name__}: {said}.",
                "Give X and background the columns, dtypes and categories that it was fitted on.",
                code="model-failed",
            ) from error


def predictor(model: Any, *, raw: bool = False) -> Predictor:
    """The function to explain: a classifier's probabilities, else `predict`, else `model`."""
    if isinstance(model, Predictor):
        return Predictor(model.owner, RAW) if raw and not model.is_raw else model
    if inspect.isclass(model):
        raise InputError(f"model is the class {model.__name__}. Create one, fit it and pass that.")
    owner, method = _owner_and_method(model)
    library = library_of(owner)
    if not library.is_fitted(owner):
        raise InputError(f"model {type(owner).__name__} is not fitted. Call model.fit(X, y) first.")
    if raw or method:
        return Predictor(owner, RAW if raw else method)
    if hasattr(model, "predict_proba"):
        return Predictor(model, "predict_proba")
    core = layers(model).core
    if hasattr(model, "predict") and library_of(core).gives_labels(core):
        raise InputError(
            f"model {type(model).__name__} is a classifier without probabilities. "
            "Pass model.decision_function to explain its scores, "
            "or fit it inside CalibratedClassifierCV."
        )
    if hasattr(model, "predict"):
        return Predictor(model, "predict")
    if callable(model):
        return Predictor(model, "__call__")
    raise InputError(
        f"model is a {type(model).__name__}, which cannot predict. "
        "Pass a fitted estimator, a pipeline, or a function of a table."
    )


def exact_predictor(fitted: Any) -> Predictor:
    """A model's predictions or, for a classifier, its raw scores if only they have a fast route."""
    width, scores = fitted_width(fitted), Predictor(fitted, RAW)
    if width is None or not hasattr(fitted, "classes_"):
        return predictor(fitted)
    if hasattr(fitted, "predict_proba") and (chances := predictor(fitted)).unpacked(width):
        return chances
    return scores if scores.unpacked(width) else predictor(fitted)


def _owner_and_method(model: Any) -> tuple[Any, str]:
    """For a method of a library's model, that model and the method's name."""
    if inspect.ismethod(model) and type(library_of(model.__self__)) is not Library:
        owner, name = model.__self__, model.__name__
        if not library_of(owner).is_fitted(owner) or getattr(owner, name, None) == model:
            return owner, name
    return model, ""


def _first(model: Any) -> Any:
    """The part of a model that gets the rows. `layers` does not open a pipeline's subclass."""
    first = layers(model).first
    if is_estimator(first) and hasattr(first, "steps") and not hasattr(first, "n_features_in_"):
        return next((step for _, step in first.steps if hasattr(step, "fit")), first)
    return first


def fitted_width(model: Any) -> int | None:
    first = _first(model)
    return library_of(first).width(first)


def fitted_names(model: Any) -> list[str] | None:
    """The column names that the model was fitted with, if it had any."""
    first = _first(model)
    names = library_of(first).names(first)
    # LightGBM makes these up for an array, and sklearn's wrappers copy them.
    return None if names == [f"Column_{j}" for j in range(len(names or ()))] else names


def require_columns(model: Any, X: Any, name: str) -> None:
    """Refuse a table whose columns are not those that the model was fitted on."""
    width, names, given = fitted_width(model), fitted_names(model), checks.column_names(X)
    if width is not None and width != np.shape(X)[1]:
        raise InputError(
            f"{name} has {np.shape(X)[1]} columns, but the model was fitted on {width}. "
            "Pass the columns that it was fitted on."
        )
    for column, fitted in zip(given or (), names or (), strict=False):
        if fitted not in (str(column), str(column).replace(" ", "_")):  # as LightGBM stores it
            raise InputError(
                f'{name} has the column "{column}" where the model was fitted on "{fitted}". '
                f"Pass these columns, in this order: {checks.quoted(names or ())}."
            )
