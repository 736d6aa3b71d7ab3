"""What a study will run: its options, checked and resolved."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor

from maskshap import checks
from maskshap.checks import InputError, quoted
from maskshap.explaining import GAMES
from maskshap.maskings.registry import Setting, default_settings, parse_settings
from maskshap.models import BOOSTERS, MODELS, make_model
from maskshap.risk.gates import Gates
from maskshap.study.data import Data, prepare
from maskshap.study.inputs import nominal_places, selects_by_name
from maskshap.study.options import Options, Source
from maskshap.study.targets import CLASSIFICATION, REGRESSION, TASKS
from maskshap.study.treatments import CONTROLS, Treatment, of_function, of_setting

MOST_REPEATS = 10_000  # a mean of so many is good to a hundredth of their spread


@dataclass(frozen=True)
class Model:
    estimator: Any  # unfitted
    ours: bool  # whether it was given by name
    takes_frames: bool = False


@dataclass(frozen=True)
class Plan:
    data: Data
    maskings: list[Treatment]
    models: dict[str, Model]
    game: str
    samples: int | None
    repeats: int
    seed: int
    mask_target: bool
    gates: Gates
    rows: int  # the most that are studied
    source: Source
    spellable: bool  # whether a command line could ask for it
    assessed: bool = True  # whether risk is measured

    @property
    def treatments(self) -> list[Treatment]:
        return [*CONTROLS.values(), *self.maskings]

    @property
    def trials(self) -> int:
        return len(self.treatments) * self.repeats

    def rng(self, repeat: int, purpose: object) -> np.random.Generator:
        """A stream of its own for each step, so that no result depends on what else is run."""
        return np.random.default_rng([self.seed, repeat, zlib.crc32(str(purpose).encode())])


def make_plan(frame: pd.DataFrame, source: Source, options: Options) -> Plan:
    repeats = checks.whole(options.repeats, "repeats", most=MOST_REPEATS)
    game = checks.find(options.game, GAMES, "game")
    options = replace(options, task=_task(options), categories=_categories(options))
    data = prepare(frame, source, options)
    gates = options.gates.with_defaults()
    kept = () if options.mask_target else data.roles.target
    gates.check_roles((*data.roles.sensitive, *kept))
    if options.mask_target and (both := _sensitive_targets(data)):
        raise InputError(
            f"{quoted(both)} is sensitive, and so released as it is, but --mask-target masks it.",
            "Choose one.",
        )
    default_models = ["forest"] if game == "tree_path" else ["linear", "forest"]
    given = _named(options.mask) + _named(options.model)
    return Plan(
        data=data,
        maskings=_maskings(options.mask, data, bool(options.mask_target), gates),
        models=_models(_named(options.model) or _named(default_models), data, options.frames),
        game=game,
        samples=None if options.samples is None else checks.whole(options.samples, "samples"),
        repeats=repeats,
        seed=checks.whole(options.seed, "seed", least=0),
        mask_target=bool(options.mask_target),
        gates=gates,
        rows=checks.whole(options.rows, "rows"),
        source=source,
        spellable=all(isinstance(value, str) and not label for label, value in given),
    )


def _own_estimators(options: Options) -> list[Any]:
    return [given for _, given in _named(options.model) if isinstance(given, BaseEstimator)]


def _task(options: Options) -> str | None:
    """The task that was asked for, or that a user's estimator implies."""
    if options.task is not None:
        return checks.find(options.task, TASKS, "task")
    for estimator in _own_estimators(options):
        return CLASSIFICATION if is_classifier(estimator) else REGRESSION
    return None


def _categories(options: Options) -> bool:
    """Categories and dates are studied unless the user's models or maskings may not take them."""
    if options.categories is not None:
        return bool(options.categories)
    estimators, masks = _own_estimators(options), [given for _, given in _named(options.mask)]
    if options.roles.categorical or any(map(selects_by_name, estimators)):
        return True
    if estimators or not all(isinstance(given, str) for given in masks):
        return False
    settings = [setting for text in masks for setting in parse_settings(text)]
    return not settings or not all(setting.numbers_only for setting in settings)


def _models(named: list[tuple[str, Any]], data: Data, frames: bool | None) -> dict[str, Model]:
    classify = data.task == CLASSIFICATION
    models: dict[str, Model] = {}
    for label, given in named:
        if isinstance(given, str):
            name = checks.find(given, MODELS + BOOSTERS, "model")
            ours = make_model(name, classify=classify, seed=0, categories=nominal_places(data))
            models[label or name] = Model(ours, ours=True)
            continue
        name = label or type(given).__name__
        if not isinstance(given, BaseEstimator):
            raise InputError(
                f"model = {given!r} is no estimator. "
                f"Pass one such as Ridge(), or one of {quoted(MODELS)}."
            )
        if is_regressor(given) if classify else is_classifier(given):
            raise InputError(f"The model {name} is not made for {data.task}. Use another.")
        _refuse_twice(name, models, "model")
        wants_frames = data.categories or selects_by_name(given)
        models[name] = Model(clone(given), False, wants_frames if frames is None else bool(frames))
    return models


def _maskings(mask: Any, data: Data, mask_target: bool, gates: Gates) -> list[Treatment]:
    settings = [] if _named(mask) else _defaults(data, mask_target, gates)
    chosen = {str(setting): of_setting(setting, mask_target, gates) for setting in settings}
    for label, given in _named(mask):
        if isinstance(given, str):
            for setting in _settings(given, data, mask_target):
                chosen[str(setting)] = of_setting(setting, mask_target, gates)
        elif callable(given):
            name = label or getattr(given, "__name__", "custom").strip("<>")
            if ":" in name:
                raise InputError(
                    f'"{name}" holds a colon, which marks our own settings. Rename it.'
                )
            _refuse_twice(name, chosen | CONTROLS, "mask")
            chosen[name] = of_function(name, given, mask_target)
        else:
            raise InputError(
                f'mask = {given!r} is no masking. Pass text such as "mdav:3,5", or a function '
                "that takes a table and returns it masked."
            )
    if not chosen:
        raise InputError(
            f"Every default setting of {quoted(checks.listed(mask))} leaves these columns as they "
            "are. Choose another --mask."
        )
    return list(chosen.values())


def _defaults(data: Data, mask_target: bool, gates: Gates) -> list[Setting]:
    keeping = default_settings(data.released(mask_target=mask_target))
    settings = [setting for setting in keeping if not setting.masks_target]
    # A masking that needs the target serves one, and leaves --l and --t no column to judge.
    gates_the_target = (gates.l or gates.t is not None) and not data.roles.sensitive
    if len(data.targets) == 1 and not _sensitive_targets(data) and not gates_the_target:
        masking = default_settings(data.released(mask_target=True))
        settings += [setting for setting in masking if setting.masks_target]
    return settings


def _settings(text: str, data: Data, mask_target: bool) -> list[Setting]:
    """What `--mask` names. A masking for one kind of column gets its usual other half."""
    settings = []
    for asked in parse_settings(text):
        if asked.masks_target and (kept := _sensitive_targets(data)):
            raise InputError(
                f"{asked} masks the target, but {quoted(kept)} is named sensitive.", "Choose one."
            )
        columns = data.released(mask_target=mask_target or asked.masks_target)
        setting = asked.paired_for(columns)
        if ":" in text or not setting.idle_half(columns):
            settings.append(setting)
    return settings


def _sensitive_targets(data: Data) -> list[str]:
    return [name for name in data.roles.target if name in data.roles.sensitive]


def _named(given: Any) -> list[tuple[str, Any]]:
    if isinstance(given, Mapping):
        return [(str(name), value) for name, value in given.items()]
    return [("", value) for value in checks.listed(given)]


def _refuse_twice(name: str, taken: Mapping[str, object], option: str) -> None:
    if name in taken:
        raise InputError(
            f'The name "{name}" is taken. Give each its own, as in {option}={{"mine": ...}}.'
        )
