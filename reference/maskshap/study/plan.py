"""What a study will run: its options, checked and resolved."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor

from maskshap import checks
from maskshap.checks import InputError
from maskshap.explaining import GAMES
from maskshap.maskings.registry import MASKINGS, parse_settings
from maskshap.models import MODELS, make_model
from maskshap.study.data import CLASSIFICATION, REGRESSION, TASKS, Data, prepare
from maskshap.study.options import Options, Source
from maskshap.study.treatments import CONTROLS, Treatment, masking, with_rng

WIDEST_LOGISTIC = 11  # features; its probabilities have no shortcut, so each doubles the time


@dataclass(frozen=True)
class Plan:
    data: Data
    maskings: list[Treatment]
    models: dict[str, Any]  # unfitted estimators, by name
    game: str
    samples: int | None
    repeats: int
    seed: int
    mask_target: bool
    max_linkage: float
    source: Source
    spellable: bool  # whether a command line could ask for it

    @property
    def treatments(self) -> list[Treatment]:
        return [*CONTROLS.values(), *self.maskings]

    def rng(self, repeat: int, purpose: object) -> np.random.Generator:
        """A stream of its own for each step, so that no result depends on what else is run."""
        return np.random.default_rng([self.seed, repeat, zlib.crc32(str(purpose).encode())])


def make_plan(frame: pd.DataFrame, source: Source, options: Options) -> Plan:
    if checks.amount(options.max_linkage, "max_linkage") > 1:
        raise InputError(f"max_linkage = {options.max_linkage} is no share. Use 0.2 for 20%.")
    game = checks.find(options.game, GAMES, "game")
    data = prepare(frame, source, options.roles, _task(options.task, options.model))
    models = _named(options.model) or _named(_default_models(data, game))
    given = _named(options.mask) + _named(options.model)
    return Plan(
        data=data,
        maskings=_maskings(options.mask, data, options.mask_target),
        models=_models(models, data.task),
        game=game,
        samples=None if options.samples is None else checks.whole(options.samples, "samples"),
        repeats=checks.whole(options.repeats, "repeats"),
        seed=checks.whole(options.seed, "seed", least=0),
        mask_target=bool(options.mask_target),
        max_linkage=float(options.max_linkage),
        source=source,
        spellable=all(isinstance(value, str) and not label for label, value in given),
    )


def _task(task: str | None, model: Any) -> str | None:
    """The task that was asked for, or that a user's estimator implies."""
    if task is not None:
        return checks.find(task, TASKS, "task")
    for _, estimator in _named(model):
        if isinstance(estimator, BaseEstimator):
            return CLASSIFICATION if is_classifier(estimator) else REGRESSION
    return None


def _default_models(data: Data, game: str) -> list[str]:
    slow = data.classes and (game == "interventional" or len(data.features) > WIDEST_LOGISTIC)
    return ["forest"] if slow or game == "tree_path" else ["linear", "forest"]


def _models(named: list[tuple[str, Any]], task: str) -> dict[str, Any]:
    classify = task == CLASSIFICATION
    models: dict[str, Any] = {}
    for label, given in named:
        if isinstance(given, str):
            name = checks.find(given, MODELS, "model")
            models[label or name] = make_model(name, classify=classify, seed=0)
            continue
        name = label or type(given).__name__
        if not isinstance(given, BaseEstimator):
            raise InputError(
                f"model = {given!r} is no estimator. "
                f"Pass one such as Ridge(), or one of {checks.quoted(MODELS)}."
            )
        if is_regressor(given) if classify else is_classifier(given):
            raise InputError(f"The model {name} is not made for {task}. Use another.")
        _refuse_twice(name, models, "model")
        models[name] = clone(given)
    return models


def _maskings(mask: Any, data: Data, mask_target: bool) -> list[Treatment]:
    columns = len(data.features) + (len(data.targets) if mask_target else 0)
    chosen: dict[str, Treatment] = {}
    for label, given in _named(mask) or _named(list(MASKINGS)):
        if isinstance(given, str):
            for setting in parse_settings(given):
                if ":" in given or not setting.masks_nothing(columns):
                    chosen[str(setting)] = masking(
                        setting.masking.name, setting.apply, setting.parameter, mask_target
                    )
        elif callable(given):
            name = label or getattr(given, "__name__", "custom").strip("<>")
            if ":" in name:
                raise InputError(
                    f'"{name}" holds a colon, which marks our own settings. Rename it.'
                )
            _refuse_twice(name, chosen | CONTROLS, "mask")
            chosen[name] = masking(name, with_rng(given), np.nan, mask_target)
        else:
            raise InputError(
                f'mask = {given!r} is no masking. Pass text such as "mdav:3,5", or a function '
                "that takes a table and returns it masked."
            )
    if not chosen:
        raise InputError(
            f"Every default setting of {checks.quoted(checks.listed(mask))} leaves {columns} "
            "column(s) as they are. Choose another --mask."
        )
    return list(chosen.values())


def _named(given: Any) -> list[tuple[str, Any]]:
    if isinstance(given, Mapping):
        return [(str(name), value) for name, value in given.items()]
    return [("", value) for value in checks.listed(given)]


def _refuse_twice(name: str, taken: Mapping[str, object], option: str) -> None:
    if name in taken:
        raise InputError(
            f'The name "{name}" is taken. Give each its own, as in {option}={{"mine": ...}}.'
        )
