"""A table rebuilt from a few components."""

from collections.abc import Callable
from typing import Any

from maskshap import checks
from maskshap.checks import Floats, InputError
from maskshap.formulas import nmf as literal_nmf
from maskshap.formulas import pca as literal_pca
from maskshap.formulas import svd as literal_svd
from maskshap.maskings.direct import numbers_of
from maskshap.maskings.traits import COMPONENTS, Masking, Options
from maskshap.table.coded import CodedTable


def svd(X: Any, k: int) -> Any:
    """Rebuild the table, neither centred nor scaled, from its k largest singular values."""
    values = numbers_of(X)
    return checks.like(X, literal_svd.svd(values, _rank(k, values)))


def pca(X: Any, k: int) -> Any:
    """Rebuild the table, centred but not scaled, from its first k principal components."""
    values = numbers_of(X)
    return checks.like(X, literal_pca.pca(values, _rank(k, values)))


def nmf(X: Any, k: int) -> Any:
    """Rebuild the table from k non-negative parts. Columns are scaled to [0, 1] and back."""
    values = numbers_of(X)
    return checks.like(X, literal_nmf.nmf(values, _rank(k, values)))


def _rank(k: int, values: Floats) -> int:
    k, width = checks.whole(k, "k"), values.shape[1]
    if k > width:
        raise InputError(
            f"k = {k} needs at least {k} columns, but the table has {width}. Use a smaller k."
        )
    return k


def _entry(name: str, rebuild: Callable[[Floats, int], Floats]) -> Masking:
    def run(table: CodedTable, k: int, _: Options) -> CodedTable:
        return table.with_values(rebuild(table.values, k))

    return Masking(name, run, COMPONENTS, defaults=(2, 4))


SVD = _entry("svd", svd)
PCA = _entry("pca", pca)
NMF = _entry("nmf", nmf)
