"""The finished trials of a stored study, if it is the study that a plan would run."""

import json
from collections import defaultdict

import numpy as np

from maskshap.checks import InputError
from maskshap.study.gathering import data_of, settings_of
from maskshap.study.plan import Plan
from maskshap.study.results import Study, versions
from maskshap.study.summary import named
from maskshap.study.trial import Findings, Problem

MAY_DIFFER = ("source", "reading")  # the checksum tells whether they gave the same table
AFRESH = "To start afresh, use --force in place of --resume."


def finished_trials(stored: Study, plan: Plan) -> list[Findings]:
    _require_same(stored, plan)
    rows, problems = defaultdict(list), defaultdict(list)
    for row in named(stored.results).to_dict("records"):
        rows[row["setting"], row["repeat"]].append({str(name): row[name] for name in row})
    for problem in (Problem(**fields) for fields in stored.problems):
        problems[problem.setting, problem.repeat].append(problem)
    return [Findings(*trial, rows[trial], problems[trial]) for trial in {*rows, *problems}]


def require_same_models(stored: Findings, again: Findings) -> None:
    """A user's estimator is stored by name alone, so only its results can show that it changed."""
    scores = {row["model"]: row["score"] for row in again.rows}
    for row in stored.rows:
        # Another machine may round otherwise.
        if not np.isclose(row["score"], scores.get(row["model"], np.inf), equal_nan=True):
            raise InputError(f"{row['model']} scores otherwise than in the stored study.", AFRESH)


def _require_same(stored: Study, plan: Plan) -> None:
    if stored.settings["measured_as"] != settings_of(plan)["measured_as"]:
        raise InputError("The stored study is from a maskshap that measured otherwise.", AFRESH)
    for name, now in settings_of(plan).items():
        if name not in MAY_DIFFER and (then := stored.settings[name]) != now:
            raise InputError(
                f"The stored study has {name} = {json.dumps(then)}, not {json.dumps(now)}.",
                f"Give the options that it was run with. {AFRESH}",
            )
    if stored.data != data_of(plan):
        raise InputError("The table has changed since the stored study was run.", AFRESH)
    for name, now in versions().items():
        if (then := stored.versions.get(name)) != now:
            raise InputError(f"The stored study was run with {name} {then}, not {now}.", AFRESH)
