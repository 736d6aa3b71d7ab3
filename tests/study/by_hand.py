"""A study whose figures are written by hand."""

import pandas as pd

from maskshap import Study
from maskshap.study.results import typed
from maskshap.study.settings import StudySettings

# setting: linkage, agreement, score; a list gives one for each of the three repeats
FLOORS = {
    "none": (1, 1, 0.8),
    "reseed": (1, 0.95, 0.8),
    "bootstrap": (1, 0.9, 0.8),
    "shuffled": (1, 0.1, -0.1),
}


def results(runs, model="m", **others):
    """`others` gives more columns, for each setting that it names."""
    frames = []
    for setting, (linkage, agreement, score) in (FLOORS | runs).items():
        masking, _, parameter = setting.partition(":")
        columns = {"linkage": linkage, "mean_spearman": agreement, "score": score}
        columns |= {name: each[setting] for name, each in others.items() if setting in each}
        frames.append(
            pd.DataFrame({"repeat": range(3), **columns}).assign(
                masking=masking, parameter=float(parameter or "nan"), model=model
            )
        )
    table = pd.concat(frames, ignore_index=True)
    table = typed(table.assign(target_masked=table["masking"].str.endswith("distill")))
    table = table.fillna({"smallest_class": 1, "membership": 0, "target_inference": 0})
    return table.assign(
        irregularity_bounded=0.5, inference=table["inference"].fillna(table["target_inference"])
    )


def dry_runs(setting, headrooms=(0.3, 0.3), *, failures=(), secret="y", **figures):
    """The last run has the failures. A list gives a figure for each run."""
    table = pd.DataFrame({"run": range(len(headrooms)), **figures})
    return [
        {
            "setting": setting,
            "run": run,
            "failures": list(failures) if run == len(headrooms) - 1 else [],
            "figures": table.drop(columns="run").iloc[run].to_dict(),
            "secret": secret,
            "headroom": [
                {"subject": "membership", "room": headroom, "error": 0.08, "final_error": 0.06}
            ],
        }
        for run, headroom in enumerate(headrooms)
    ]


def study_of(table, runs=(), *, pairs=(), all_rows=100, **settings):
    if settings.get("mask_target"):
        table = table.assign(target_masked=True)
    settings = StudySettings(
        **{"task": "regression", "target": ["y"], "source": "t.csv"} | settings
    )
    data = {
        "sha256": "0" * 64,
        "rows": 100,
        "all_rows": all_rows,
        "features": ["a", "b"],
        "unique_target_rows": 97,
        "extremes": [],
        "dry_runs": list(runs),
    }
    return Study(table, settings.checked(), data, [], {}, True, pairs=list(pairs))
