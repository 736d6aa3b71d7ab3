"""A finished study, and the two files that store it."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from html import escape
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from platform import python_version
from typing import Any, TypedDict

import pandas as pd

from maskshap.checks import InputError
from maskshap.files.atomic import inert
from maskshap.risk.gates import MAX_INFERENCE
from maskshap.study.advice import Advice, advise
from maskshap.study.gating import DryRun
from maskshap.study.pairs import KeptPair
from maskshap.study.ranking import AGREEMENT, by_setting, named, rank
from maskshap.study.settings import CLASSIFICATION, FORMAT_VERSION, StudySettings
from maskshap.study.treatments import CONTROLS
from maskshap.study.trial import TrialProblem

# Each format adds its columns at the end, so that a reader of an older one finds its own in place.
COLUMNS = (
    *("masking", "parameter", "model", "repeat"),
    *("distance_of_means", "spearman_of_means", "mean_distance", "mean_spearman"),
    *("distortion_rate", "irregularity", "irregularity_bounded", "importance_spearman"),
    *("top_overlap", "score", "information_loss", "linkage", "smallest_class"),
    *("auc", "auc_error", "top_spearman", "constant_rows", "explained", "target_masked"),
    *("outlier_linkage", "copies", "expected_copies", "diversity", "closeness"),
    *("inference", "target_inference", "membership"),
    *("log_loss", "revealed", "outliers", "outlier_inference", "outlier_membership"),
)
TEXT_COLUMNS = ("masking", "model", "explained")
LONGEST_LIST = 12  # settings; past it, a summary shows the best of each masking
RISK_TITLES = {
    "linkage": "linkage",
    "outlier_linkage": "outliers",
    "inference": "inference",
    "target_inference": "of target",
    "membership": "membership",
    "information_loss": "loss %",
}


class TableFacts(TypedDict):
    """What a study found out about the table as a whole."""

    sha256: str  # of its values, so that the same table in another dialect matches
    rows: int  # that were studied
    all_rows: int  # that have a target
    features: list[str]
    unique_target_rows: int
    extremes: list[str]  # a sentence for each target with a value far beyond the others
    dry_runs: list[DryRun]


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """`results` has a row for each setting, model and repeat. The rest is in `study.json`."""

    results: pd.DataFrame
    settings: StudySettings
    data: TableFacts
    notes: list[str]
    versions: dict[str, str]
    complete: bool
    problems: list[TrialProblem] = field(default_factory=list)  # trials that failed or warned
    pairs: list[KeptPair] = field(default_factory=list)  # the strongest interactions

    @property
    def advice(self) -> Advice:
        """The setting to use, if any, and the reasons as figures and in plain words."""
        return advise(self)

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> "Study":
        """Open what `--out` or `out=` wrote, in this release or in any earlier one."""
        try:
            record = json.loads((Path(folder) / "study.json").read_text(encoding="utf-8"))
            stored_format = record.pop("format_version")
            if stored_format <= FORMAT_VERSION:
                results = _read_results(Path(folder) / "results.csv", stored_format)
                for older, migrate in ((1, _from_format_1), (2, _from_format_2)):
                    if stored_format <= older:
                        results = migrate(results, record)
                record["settings"] = StudySettings(**record["settings"])
                record["pairs"] = [KeptPair(**pair) for pair in record["pairs"]]
                return cls(typed(results), **record)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{folder} holds no whole study ({error}).", "Pass a folder that --out wrote."
            ) from None
        raise InputError(
            f"{folder} holds a study of format {stored_format}, but this maskshap reads up to "
            f"{FORMAT_VERSION}.",
            "Upgrade maskshap.",
        )

    def __repr__(self) -> str:
        return f"<Study of {len(self.results)} runs. {self.advice.sentences[0]}>"

    def _repr_html_(self) -> str:
        advice = self.advice
        table = shortlist(overview_of(self), also=advice.about)
        words = "".join(f"<p>{escape(line)}</p>" for line in str(advice).splitlines())
        return words + table.to_html(float_format="{:.2f}".format)


def overview_of(study: Study) -> pd.DataFrame:
    """Each setting's verdict, risk, loss and `per_model`: the best first, and the controls last."""
    standings = rank(study.results, study.settings, study.data["dry_runs"])
    verdicts = {standing.name: standing.verdict for standing in standings}
    table = by_setting(study.results)[["repeats", *RISK_TITLES]].rename(columns=RISK_TITLES)
    table.insert(0, "gates", [verdicts.get(name, "") for name in table.index])
    others = [name for name in table.index if name not in (*verdicts, *CONTROLS)]
    controls = [name for name in CONTROLS if name in table.index]
    return table.join(per_model(study.results)).loc[[*verdicts, *others, *controls]]


def per_model(results: pd.DataFrame) -> pd.DataFrame:
    """Each model's agreement and score under every setting and, for classes, AUC and log loss."""
    titles = {AGREEMENT: "agreement", "score": "score", "auc": "AUC", "log_loss": "log-loss"}
    measured = [AGREEMENT, *results[["score", "auc", "log_loss"]].dropna(axis=1, how="all")]
    runs = named(results).fillna({AGREEMENT: 0})
    table = pd.DataFrame(index=pd.Index(runs["setting"].unique(), name="setting"))
    for model, own in runs.groupby("model", sort=False):
        means = own.groupby("setting")[measured].mean()
        table = table.join(means.rename(columns=titles).add_prefix(f"{model} "))
    return table


def shortlist(table: pd.DataFrame, also: str | None = None) -> pd.DataFrame:
    """An overview in short: the main figures and, of many settings, the best of each masking."""
    if len(table) > LONGEST_LIST + len(CONTROLS):
        maskings = table.index.str.partition(":", expand=False).map(lambda parts: parts[0])
        table = table[~maskings.duplicated() | (table.index == also)]
    accuracies = [
        name.removesuffix("AUC") + "score" for name in table.filter(regex=" AUC$").columns
    ]
    return table.drop(columns=["outliers", "inference", "of target", "membership", *accuracies])


def typed(results: pd.DataFrame) -> pd.DataFrame:
    """The results with all columns and the same dtypes, whether just found or read back."""
    results = results.reindex(columns=list(COLUMNS))
    dtypes: dict[str, Any] = {name: float for name in COLUMNS if name not in TEXT_COLUMNS}
    dtypes |= {"repeat": int, "target_masked": bool}
    if results["smallest_class"].notna().all():
        dtypes["smallest_class"] = int
    return results.astype(dtypes)


def versions() -> dict[str, str]:
    packages = ("maskshap", "numpy", "scipy", "scikit-learn", "pandas")
    return {name: version(name) for name in packages} | {"python": python_version()}


def study_json(study: Study) -> str:
    record = {
        "format_version": FORMAT_VERSION,
        "settings": dict(study.settings),
        "data": study.data,
        "notes": study.notes,
        "versions": study.versions,
        "complete": study.complete,
        "problems": study.problems,
        "pairs": [asdict(pair) for pair in study.pairs],
    }
    return json.dumps(record, indent=2, allow_nan=False) + "\n"


def results_csv(study: Study) -> str:
    names = {column: study.results[column].map(_guarded) for column in ("masking", "model")}
    return study.results.assign(**names).to_csv(index=False, lineterminator="\n")


def _guarded(name: str) -> str:
    """A name that a spreadsheet keeps as text. Reading takes one apostrophe off again."""
    return f"'{name}" if name.startswith("'") else inert(name)


def _read_results(path: Path, stored_format: int) -> pd.DataFrame:
    # Read as text: a model may be named "NA", and pandas' own parser can miss the last digit.
    cells = pd.read_csv(path, dtype=str, keep_default_na=False)
    readers: dict[str, Callable[[str], Any]] = {
        **dict.fromkeys(COLUMNS, lambda cell: float(cell or "nan")),
        **dict.fromkeys(TEXT_COLUMNS, lambda cell: cell.removeprefix("'")),
        "target_masked": lambda cell: cell.casefold() == "true",
    }
    last = {1: "smallest_class", 2: "membership"}.get(stored_format, COLUMNS[-1])
    stored = COLUMNS[: COLUMNS.index(last) + 1]
    return pd.DataFrame({name: list(map(readers[name], cells[name])) for name in stored})


def _from_format_1(results: pd.DataFrame, record: dict[str, Any]) -> pd.DataFrame:
    """Bring the record up to format 2, in place, and return the results in that format."""
    settings, data = record["settings"], record["data"]
    settings |= {"measured_as": 1, "categories": False, "max_inference": MAX_INFERENCE}
    settings["rows"] = data["all_rows"] = data["rows"]
    record["notes"].append(
        "This study was stored in format 1, which measured linkage with two attackers only, and no "
        "inference. Its risks may be too low."
    )
    return results.assign(
        # Its attackers missed that NMF leaves nearly every row linkable.
        linkage=results["linkage"].mask(results["masking"] == "nmf", 1.0),
        target_masked=settings["mask_target"] & results["information_loss"].gt(0),
        explained="probability" if settings["task"] == CLASSIFICATION else "prediction",
    )


def _from_format_2(results: pd.DataFrame, record: dict[str, Any]) -> pd.DataFrame:
    """Bring the record up to format 3, in place. What it did not measure stays empty."""
    record["settings"]["max_membership"] = record["settings"]["max_inference"]
    record["data"] |= {"extremes": [], "dry_runs": []}
    record["pairs"] = []
    record["notes"].append(
        "This study is from a maskshap that protected no rare values, and did not gate the unusual "
        "people. Run it again before you rely on its advice."
    )
    return results
