"""Do the Shapley explanations of a model survive when its training table is masked?"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from maskshap.checks import InputError
    from maskshap.conformance import Verdict, laws, verify
    from maskshap.explaining import Explanation, explain, shapley_values
    from maskshap.masking import (
        gaussian_noise,
        laplace_noise,
        mdav,
        mondrian,
        nmf,
        pca,
        refined_mdav,
        restore_covariance,
        svd,
    )
    from maskshap.measures import Drift, Risk, compare, disclosure_risk, information_loss
    from maskshap.studying import Study, run_study
    from maskshap.tables import read_table

__version__ = "0.1.0"

__all__ = [
    "Drift",
    "Explanation",
    "InputError",
    "Risk",
    "Study",
    "Verdict",
    "compare",
    "disclosure_risk",
    "explain",
    "gaussian_noise",
    "information_loss",
    "laplace_noise",
    "laws",
    "mdav",
    "mondrian",
    "nmf",
    "pca",
    "read_table",
    "refined_mdav",
    "restore_covariance",
    "run_study",
    "shapley_values",
    "svd",
    "verify",
]

# A name loads its module on first use, so that masking an array needs no pandas.
_HOMES = {
    "checks": "InputError",
    "masking": "gaussian_noise laplace_noise mdav mondrian nmf pca refined_mdav "
    "restore_covariance svd",
    "explaining": "Explanation explain shapley_values",
    "measures": "Drift Risk compare disclosure_risk information_loss",
    "conformance": "Verdict laws verify",
    "tables": "read_table",
    "studying": "Study run_study",
}

if not TYPE_CHECKING:  # hidden from type checkers, which would else accept any misspelt name

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"maskshap.{home}"), name)
        raise AttributeError(f"module 'maskshap' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
