"""A finished study, and the two files that store it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from platform import python_version
from typing import Any

import pandas as pd

from maskshap.checks import InputError
from maskshap.files.atomic import inert
from maskshap.study.advice import Advice, advise, judged_results
from maskshap.study.gating import gates_of
from maskshap.study.migration import from_format_1
from maskshap.study.summary import overview, shortlist

FORMAT_VERSION = 2
COLUMNS = (
    *("masking", "parameter", "model", "repeat"),
    *("distance_of_means", "spearman_of_means", "mean_distance", "mean_spearman"),
    *("distortion_rate", "irregularity", "irregularity_bounded", "importance_spearman"),
    *("top_overlap", "score", "information_loss", "linkage", "smallest_class"),
    # Format 2 adds these at the end, so that a reader of format 1 finds its columns in place.
    *("auc", "auc_error", "top_spearman", "constant_rows", "explained", "target_masked"),
    *("outlier_linkage", "copies", "expected_copies", "diversity", "closeness"),
    *("inference", "target_inference", "membership"),
)
_NAMES = ("masking", "model", "explained")
_STORED = ("settings", "data", "notes", "versions", "complete", "problems")


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """`results` has a row for each setting, model and repeat. The rest is in `study.json`."""

    results: pd.DataFrame
    settings: dict[str, Any]
    data: dict[str, Any]
    notes: list[str]
    versions: dict[str, str]
    complete: bool
    problems: list[dict[str, Any]] = field(default_factory=list)  # trials that failed or warned

    @property
    def advice(self) -> Advice:
        """The setting to use, if any, and the reasons in plain words."""
        return advise(self.results, self.settings, self.data)

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> "Study":
        """Open what `--out` or `out=` wrote."""
        try:
            record = json.loads((Path(folder) / "study.json").read_text(encoding="utf-8"))
            newer = record["format_version"] > FORMAT_VERSION
            if not newer:
                results = _read_results(Path(folder))
                if record["format_version"] == 1:
                    results, record = from_format_1(results, record)
                    results = results.reindex(columns=list(COLUMNS))
                return cls(typed(results[list(COLUMNS)]), *(record[name] for name in _STORED))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{folder} holds no whole study ({error}). Pass a folder that --out wrote."
            ) from None
        raise InputError(
            f"{folder} holds a study of format {record['format_version']}, but this maskshap "
            f"reads up to {FORMAT_VERSION}. Upgrade maskshap."
        )

    def __repr__(self) -> str:
        return f"<Study of {len(self.results)} runs. {self.advice.sentences[0]}>"

    def _repr_html_(self) -> str:
        advice = self.advice
        table = shortlist(overview_of(self), also=advice.setting)
        words = "".join(f"<p>{escape(line)}</p>" for line in str(advice).splitlines())
        return words + table.to_html(float_format="{:.2f}".format)


def overview_of(study: Study) -> pd.DataFrame:
    """A row for each setting, in the order in which the advice weighs them."""
    judged = judged_results(study.results, study.settings["task"])
    return overview(study.results, judged, gates_of(study.settings))


def typed(results: pd.DataFrame) -> pd.DataFrame:
    """The results with the same dtypes, whether they were just found or read back."""
    dtypes: dict[str, Any] = {name: float for name in COLUMNS if name not in _NAMES}
    dtypes |= {"repeat": int, "target_masked": bool}
    if results["smallest_class"].notna().all():
        dtypes["smallest_class"] = int
    return results.astype(dtypes)


def versions() -> dict[str, str]:
    packages = ("maskshap", "numpy", "scipy", "scikit-learn", "pandas")
    return {name: version(name) for name in packages} | {"python": python_version()}


def study_json(study: Study) -> str:
    record = {"format_version": FORMAT_VERSION} | {name: getattr(study, name) for name in _STORED}
    return json.dumps(record, indent=2, allow_nan=False) + "\n"


def results_csv(study: Study) -> str:
    names = {column: study.results[column].map(_guarded) for column in ("masking", "model")}
    return study.results.assign(**names).to_csv(index=False, lineterminator="\n")


def _guarded(name: str) -> str:
    """A name that a spreadsheet keeps as text. Reading takes one apostrophe off again."""
    return f"'{name}" if name.startswith("'") else inert(name)


def _read_results(folder: Path) -> pd.DataFrame:
    # Read as text: a model may be named "NA", and pandas' own parser can miss the last digit.
    cells = pd.read_csv(folder / "results.csv", dtype=str, keep_default_na=False)
    readers: dict[str, Callable[[str], Any]] = {
        **dict.fromkeys(COLUMNS, lambda cell: float(cell or "nan")),
        **dict.fromkeys(_NAMES, lambda cell: cell.removeprefix("'")),
        "target_masked": lambda cell: cell.casefold() == "true",
    }
    found = [name for name in COLUMNS if name in cells]
    return pd.DataFrame({name: list(map(readers[name], cells[name])) for name in found})
