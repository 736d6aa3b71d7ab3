"""A finished study, and the two files that store it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from platform import python_version
from typing import Any

import pandas as pd

from maskshap.checks import InputError
from maskshap.study.advice import Advice, advise
from maskshap.study.summary import shortlist
from maskshap.tables.atomic import inert

FORMAT_VERSION = 1
COLUMNS = (
    *("masking", "parameter", "model", "repeat"),
    *("distance_of_means", "spearman_of_means", "mean_distance", "mean_spearman"),
    *("distortion_rate", "irregularity", "irregularity_bounded", "importance_spearman"),
    *("top_overlap", "score", "information_loss", "linkage", "smallest_class"),
)
_STORED = ("settings", "data", "notes", "versions", "complete")


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """`results` has a row for each setting, model and repeat. The rest is in `study.json`."""

    results: pd.DataFrame
    settings: dict[str, Any]
    data: dict[str, Any]
    notes: list[str]
    versions: dict[str, str]
    complete: bool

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
                return cls(_read_results(Path(folder)), *(record[name] for name in _STORED))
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
        table = shortlist(self.results, self.settings["max_linkage"])
        words = "".join(f"<p>{escape(line)}</p>" for line in str(self.advice).splitlines())
        return words + table.to_html(float_format="{:.2f}".format)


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
        **dict.fromkeys(("masking", "model"), lambda cell: cell.removeprefix("'")),
        **dict.fromkeys(("repeat", "smallest_class"), int),
    }
    return pd.DataFrame({name: list(map(read, cells[name])) for name, read in readers.items()})
