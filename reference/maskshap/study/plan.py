"""What a study will run: its settings, resolved for one table."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.compose import ColumnTransformer, make_column_selector

from maskshap import checks
from maskshap.checks import InputError, quoted
from maskshap.maskings.registry import Setting, default_settings, parse_settings
from maskshap.maskings.traits import GROUP_SIZE
from maskshap.models import BOOSTERS, MODELS, make_model
from maskshap.risk.gates import Gates, flag
from maskshap.study.sample import TEST_SHARE, Sample, draw_sample, has_labels
from maskshap.study.settings import CLASSIFICATION, REGRESSION, StudySettings
from maskshap.study.treatments import (
    CONTROLS,
    Treatment,
    in_release,
    of_function,
    of_private_setting,
    of_setting,
)
from maskshap.table.column import Role


@dataclass(frozen=True)
class Learner:
    """A model before it is fitted."""

    estimator: Any
    ours: bool  # whether it was given by name
    takes_frames: bool = False


@dataclass(frozen=True)
class Plan:
    settings: StudySettings
    sample: Sample
    maskings: list[Treatment]
    models: dict[str, Learner]
    assessed: bool = True  # whether risk is measured

    @property
    def treatments(self) -> list[Treatment]:
        return [*CONTROLS.values(), *self.maskings]

    def rng(self, repeat: int, purpose: object) -> np.random.Generator:
        """A stream of its own for each step, so that no result depends on what else is run."""
        seeds = [self.settings.seed, repeat, zlib.crc32(str(purpose).encode())]
        return np.random.default_rng(seeds)


def make_plan(
    frame: pd.DataFrame,
    settings: StudySettings,
    *,
    functions: Mapping[str, Callable[..., Any]] | None = None,
    estimators: Mapping[str, Any] | None = None,
    safe: bool = True,
) -> Plan:
    """Check the settings, and decide all that they leave open.

    `functions` and `estimators` hold a user's own maskings and models, by their names in the
    settings. Unless the plan is `safe`, no rare value is protected.
    """
    functions, estimators = functions or {}, estimators or {}
    own = [each for each in estimators.values() if isinstance(each, BaseEstimator)]
    settings = settings.checked()
    if settings.task is None and own:
        settings = replace(settings, task=CLASSIFICATION if is_classifier(own[0]) else REGRESSION)
    settings = replace(settings, categories=_studies_categories(settings, functions, own))
    sample, settings = draw_sample(frame, settings, safe=safe)

    if settings.mask_target:
        _refuse_unmasked_target(settings, "--mask-target")
    released = in_release(sample.table, masks_target=settings.mask_target)
    settings.gates.check_roles(released.having(Role.SENSITIVE).names)
    maskings = {str(each): each for each in _maskings(settings, sample, functions)}
    if not maskings:
        raise InputError(
            f"Every default setting of {quoted(settings.mask)} leaves these columns as they are.",
            "Choose another --mask.",
        )
    models = dict(_models(settings, sample, estimators))
    settings = replace(
        settings,
        mask=list(maskings),
        model=list(models),
        default_masks=not settings.mask,
        custom=bool(functions or estimators),
    )
    return Plan(settings, sample, list(maskings.values()), models)


def _studies_categories(
    settings: StudySettings, functions: Mapping[str, Any], estimators: list[Any]
) -> bool:
    """Categories and dates are studied unless the user's models or maskings may not take them."""
    if settings.categories is not None:
        return bool(settings.categories)
    if settings.categorical or any(map(_selects_by_name, estimators)):
        return True
    if estimators or functions:
        return False
    asked = [setting for text in settings.mask for setting in parse_settings(text)]
    return not asked or not all(setting.numbers_only for setting in asked)


def _maskings(
    settings: StudySettings, sample: Sample, functions: Mapping[str, Callable[..., Any]]
) -> Iterator[Treatment]:
    def ours(setting: Setting) -> Treatment:
        if setting.private:
            return of_private_setting(setting)
        mask_target = settings.mask_target
        return of_setting(setting, sample.protected, settings.gates, mask_target=mask_target)

    if not settings.mask:
        yield from map(ours, _default_settings(settings, sample))
    for name in settings.mask:
        if name in functions:
            yield of_function(name, functions[name], mask_target=settings.mask_target)
        else:
            yield from map(ours, _named_settings(name, settings, sample))


def _default_settings(settings: StudySettings, sample: Sample) -> list[Setting]:
    def suited(*, masks_target: bool) -> list[Setting]:
        return default_settings(in_release(sample.whole, masks_target=masks_target).columns)

    chosen = [each for each in suited(masks_target=settings.mask_target) if not each.masks_target]
    # A masking that needs the target serves one, and leaves --l and --t no column to judge.
    gates_the_target = {"l", "t"} & set(settings.gates.in_force()) and not settings.sensitive
    if len(settings.target) == 1 and not gates_the_target:
        chosen += [each for each in suited(masks_target=True) if each.masks_target]
    # The attacker who knows the method masks half of the people, so a group must fit into that.
    largest_group = len(np.unique(sample.table.people)) * (1 - TEST_SHARE) / 2
    return [
        each
        for each in chosen
        if not (each.masking.parameter is GROUP_SIZE and each.parameter > largest_group)
        and not (each.masks_target and _unmasked_targets(settings))
        and not (each.private and _against_privacy(settings))
    ]


def _named_settings(text: str, settings: StudySettings, sample: Sample) -> Iterator[Setting]:
    """What one `--mask` names. A masking for one kind of column gets its usual other half."""
    for asked in parse_settings(text):
        if asked.private and (flags := _against_privacy(settings)):
            raise InputError(
                f"{asked} makes up every column and has no gates, so it cannot follow {flags[0]}.",
                "Leave one of them out.",
            )
        if asked.masks_target:
            _refuse_unmasked_target(settings, str(asked))
        masks_target = settings.mask_target or asked.masks_target
        columns = in_release(sample.whole, masks_target=masks_target).columns
        setting = asked.paired_for(columns)
        if ":" in text or not setting.idle_half(columns):
            yield setting


def _against_privacy(settings: StudySettings) -> list[str]:
    """The flags that a private release cannot follow: --keep, and gates beyond the usual ones."""
    usual = Gates().in_force()
    asked = settings.gates.in_force().items()
    stricter = [flag(gate, limit) for gate, limit in asked if limit < usual.get(gate, np.inf)]
    return ["--keep", *stricter] if settings.keep else stricter


def _unmasked_targets(settings: StudySettings) -> list[str]:
    return [name for name in settings.target if name in (*settings.sensitive, *settings.keep)]


def _refuse_unmasked_target(settings: StudySettings, masker: str) -> None:
    if names := _unmasked_targets(settings):
        raise InputError(
            f"{masker} masks the target, but {quoted(names)} is named sensitive or kept.",
            "Choose one.",
        )


def _models(
    settings: StudySettings, sample: Sample, estimators: Mapping[str, Any]
) -> Iterator[tuple[str, Learner]]:
    classify = settings.task == CLASSIFICATION
    nominal = [j for j, each in enumerate(sample.features) if has_labels(each) and each.is_nominal]
    defaults = ["forest"] if settings.game == "tree_path" else ["linear", "forest"]
    for name in settings.model or defaults:
        given = estimators.get(name, name)
        if isinstance(given, str):
            known = checks.find(given, MODELS + BOOSTERS, "model")
            ours = make_model(known, classify=classify, seed=0, categories=nominal)
            yield name if name in estimators else known, Learner(ours, ours=True)
        elif not isinstance(given, BaseEstimator):
            raise InputError(
                f"model = {given!r} is no estimator.",
                f"Pass one such as Ridge(), or one of {quoted(MODELS)}.",
            )
        elif is_regressor(given) if classify else is_classifier(given):
            raise InputError(f"The model {name} is not made for {settings.task}.", "Use another.")
        else:
            frames = settings.frames
            if frames is None:
                frames = settings.categories or _selects_by_name(given)
            yield name, Learner(clone(given), ours=False, takes_frames=frames)


def _selects_by_name(estimator: Any) -> bool:
    """Whether an estimator holds a `ColumnTransformer` that only a frame can satisfy."""
    parts = [estimator, *estimator.get_params(deep=True).values()]
    transformers = [part for part in parts if isinstance(part, ColumnTransformer)]
    return any(_is_by_name(step[-1]) for each in transformers for step in each.transformers)


def _is_by_name(selection: Any) -> bool:
    parts = [selection.start, selection.stop] if isinstance(selection, slice) else selection
    return any(isinstance(each, str | make_column_selector) for each in np.ravel([parts]).tolist())
