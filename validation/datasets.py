"""The data sets: from `MASKSHAP_DATA`, or else from a cache of checked downloads."""

import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pooch
from sklearn.datasets import load_diabetes, load_iris

from maskshap import InputError, read_table

HOST = "https://raw.githubusercontent.com/"


@dataclass(frozen=True)
class Source:
    file: str
    folder: str  # on HOST, at a fixed commit
    sha256: str
    targets: tuple[str, ...]
    credit: str


SOURCES = {  # the papers'
    "Tarragona": Source(
        "tarragona.csv",
        "SzaszAlpar/MM/ce9962fc2bfdaea01ea5f7e09794ec0edccbe7f9/Datasets/",
        "b339d1209ffe372cc4f91700999254fecbccf8f19e98553cda4bab65a693789e",
        ("NET.PROFIT",),
        "a CASC reference set, by Brand, Domingo-Ferrer and Mateo-Sanz",
    ),
    "Cervical": Source(
        "risk_factors_cervical_cancer.csv",
        "AleVq/FeedForwardNeuralNetwork/71779e3ece81b44be94970b62712e35e0ee7301f/",
        "8df193ad5c9ff4288fb4c401eef70dcd2cbda404ce7f82ac74c68cfc960ab063",
        ("Hinselmann", "Schiller", "Citology", "Biopsy"),
        "Fernandes, Cardoso and Fernandes 2017; UCI, doi 10.24432/C5Z310; CC BY 4.0",
    ),
    "Coimbra": Source(
        "dataR2.csv",
        "renanMendes11/Miniprojeto-1/31aa6fe57533ef3de20f415a9ab7f04095866228/",
        "68c56c7e7a38dfff1046a8b35e5b3afc17229eff7fb9d8dca7053442b1c37e7e",
        ("Classification",),
        "Patrício and others 2018; UCI, doi 10.24432/C52P59; CC BY 4.0",
    ),
    "USA Housing": Source(
        "USA_Housing.csv",
        "alexlomu/Tarea-USA-Housing/d055cd5f8591be4e5fd14d84227c83b43f491474/",
        "e82882cdc7e74d4f5ac685f2bffbdb34a0e2fc07c0d5b3a576e0bc9a04af60dd",
        ("Price",),
        "vedavyasv on Kaggle; it states no licence, so do not pass the file on",
    ),
}
BUNDLED = {"Diabetes": load_diabetes, "Iris": load_iris}  # with sklearn

# These two have categories, and no header.
ADULT = Source(
    "adult-train.csv",
    "jbrownlee/Datasets/d20fcb6402ae34e653d4513b00f39257bb37ed7f/",
    "5b00264637dbfec36bdeaab5676b0b309ff9eb788d63554ca0a249491c86603d",
    ("income",),
    "Becker and Kohavi 1996; UCI, doi 10.24432/C5XW20; CC BY 4.0",
)
GERMAN = Source(
    "german.csv",
    ADULT.folder,
    "ec12a88b9fc14d74ba646ea0410cf7ff4533bec2eb61652f8ad76796bbfec017",
    ("risk",),
    "Hofmann 1994; UCI, doi 10.24432/C5NC77; CC BY 4.0",
)


class Unavailable(Exception):
    """A file that is not at hand. The message says how to get it."""


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    X: pd.DataFrame
    Y: pd.DataFrame

    @property
    def has_classes(self) -> bool:
        return bool(self.Y.nunique().max() <= 3)


def load_all() -> tuple[dict[str, Dataset], list[str]]:
    """The data sets that are at hand, and for each other one, how to get it."""
    found, notes = {}, []
    for name in (*BUNDLED, *SOURCES):
        try:
            found[name] = load(name)
        except Unavailable as error:
            notes.append(f"{name}: not run. {error}")
    return found, notes


def load(name: str) -> Dataset:
    if name in BUNDLED:
        table, targets = BUNDLED[name](as_frame=True).frame, ["target"]
    else:
        table, targets = read_table(fetch(SOURCES[name])), list(SOURCES[name].targets)
    numbers = table.select_dtypes("number").astype(float)
    return Dataset(name, numbers.drop(columns=targets), numbers[targets])


def fetch(source: Source) -> Path:
    """The path of a file with the right checksum. With MASKSHAP_DATA set, nothing is downloaded."""
    given, url = os.environ.get("MASKSHAP_DATA"), HOST + source.folder + source.file
    path = Path(given or pooch.os_cache("maskshap")) / source.file
    cure = f"Save {url} in a folder, and name that folder in MASKSHAP_DATA."
    if not path.is_file():
        if given:
            raise Unavailable(f"There is no {path}. {cure}")
        try:
            pooch.retrieve(url, source.sha256, fname=path.name, path=path.parent)
        except OSError as error:
            raise Unavailable(f"The download failed ({type(error).__name__}). {cure}") from None
        except ValueError:
            raise InputError(f"{url} has the wrong checksum, so it was not kept.") from None
    if pooch.file_hash(str(path)) != source.sha256:
        raise InputError(f"{path} has the wrong checksum. Replace it with {url}.")
    return path
