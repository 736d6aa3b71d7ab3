"""Awkward inputs: ties, duplicates, constant columns, n near k, one column, wide scales."""

import numpy as np
from hypothesis import strategies as st

from maskshap.conformance import special
from maskshap.conformance.model import CaseModel, Monomial
from maskshap.conformance.shared.chance import LONG
from maskshap.conformance.shared.models import quarters, random_tree
from tests.conformance.literal import mondrian

seeds = st.integers(0, 2**32 - 1)
generators = seeds.map(np.random.default_rng)


def filled(draw, kinds, shape):
    """Smooth, tied or constant cells, in any of several units and at any of several offsets."""
    rng = draw(generators)
    cells = {
        "smooth": rng.normal(size=shape),
        "skewed": rng.lognormal(0, 2, shape),
        "tied": rng.integers(-2, 3, shape).astype(float),
        "constant": np.full(shape, 0.1),
    }[draw(st.sampled_from(kinds))]
    unit, offset = draw(st.sampled_from([(1, 0), (1e-6, 0), (1e6, 0), (1, -999), (10, 1e9)]))
    return cells * unit + offset


KINDS = ("smooth", "tied", "skewed", "constant")


@st.composite
def vectors(draw, n, kinds=KINDS):
    return filled(draw, kinds, n)


@st.composite
def tables(draw, rows=None, columns=None):
    n = draw(st.integers(1, 14)) if rows is None else rows
    d = draw(st.integers(1, 4)) if columns is None else columns
    kinds = draw(st.sampled_from([KINDS, ("smooth", "skewed"), ("smooth", "constant")]))
    X = np.column_stack([filled(draw, kinds, n) for _ in range(d)])
    if draw(st.integers(0, 4)) == 4:
        X = X[draw(generators).integers(0, max(1, n // 2), n)]  # many duplicates
    return X


@st.composite
def groupings(draw):
    k = draw(st.integers(1, 5))
    n = draw(st.integers(1, 5)) * k + draw(st.integers(0, k - 1))
    counts = generators.map(lambda rng: rng.poisson(1, (n, 2)).astype(float))
    return {"data": draw(tables(n) | tables(n) | counts), "k": k}


@st.composite
def partitions(draw):
    X = draw(tables())
    return {"data": X, "groups": draw(generators).integers(0, draw(st.integers(1, 6)), len(X))}


@st.composite
def low_ranks(draw):
    X = draw(tables())
    return {"data": X, "k": draw(st.integers(1, X.shape[1]))}


def noises(strength):
    data = tables(LONG) | tables()
    return st.fixed_dictionaries({"data": data, strength: st.sampled_from([1.5, 0.0, 0.01, 400.0])})


@st.composite
def games(draw):
    n = draw(st.integers(1, 5))
    S, worth = np.arange(2**n), draw(vectors(2**n))
    null, alike = S & ~1, np.where((S & 3) == 2, S ^ 3, S)
    return {"worth": worth[draw(st.sampled_from([S, null, alike]))]}


@st.composite
def forests(draw):
    rng, width = draw(generators), draw(st.integers(1, 4))
    reach = np.where(np.arange(width) < draw(st.integers(0, width)), 1.5, 0)
    depths = draw(st.lists(st.integers(0, 5), min_size=1, max_size=3))
    data = quarters(rng, draw(st.integers(1, 3)), width)
    if draw(st.booleans()):
        data[0, 0] = np.nan
    trees = tuple(random_tree(rng, -reach, reach, depth) for depth in depths)
    return {"model": CaseModel(trees=trees), "data": data}


@st.composite
def polynomials(draw):
    X = draw(tables())
    features = st.lists(st.integers(0, X.shape[1] - 1), unique=True, max_size=3)
    terms = st.builds(Monomial, st.sampled_from([1.0, -2.5, 1e3]), features.map(np.intp))
    model = CaseModel(terms=tuple(draw(st.lists(terms, min_size=1, max_size=4))))
    return {"model": model, "data": X[:2], "background": X[len(X) // 2 :]}


@st.composite
def models(draw):
    if draw(st.booleans()):
        return draw(polynomials())
    inputs = draw(forests())
    shape = draw(st.integers(1, 5)), inputs["data"].shape[1]
    return inputs | {"background": quarters(draw(generators), *shape)}


@st.composite
def pairs(draw, first, second, signed=True):
    n = draw(st.integers(2, 9))
    both = {first: draw(vectors(n)), second: draw(vectors(n))}
    return both if signed else {name: np.abs(vector) for name, vector in both.items()}


importances = pairs("original", "masked", signed=False)


@st.composite
def sampled_games(draw):
    """Too many coalitions for the sample, so that `explain` does not enumerate them."""
    n, degree, rng = draw(st.integers(8, 9)), draw(st.integers(1, 3)), draw(generators)
    S = np.arange(2**n)
    terms = [(1 << rng.choice(n, degree, replace=False)).sum() for _ in range(20)]
    worth = sum(rng.normal() * ((S & term) == term) for term in terms) + rng.normal()
    return {"worth": worth, "samples": 200, "seed": draw(seeds)}


@st.composite
def labels(draw, rows):
    [rng] = draw(generators).spawn(1)  # a stream that no masking's seed repeats
    return special.labels(
        rng, rows, draw(st.lists(st.sampled_from([3, 2, 7]), min_size=1, max_size=3))
    )


prams = st.fixed_dictionaries(
    {"data": labels(LONG), "keep": st.sampled_from([0.8, 0.1, 0.5, 1, 0])}
)
long_columns = generators.map(lambda rng: rng.normal(size=(320, 3)).round(9) // [1e-9, 1e-9, 1])
rank_swaps = st.fixed_dictionaries(
    {
        "data": tables()
        | tables(100)
        | tables(10, 1).map(lambda X: np.tile(X, 200))
        | long_columns,
        "percent": st.sampled_from([20, 0, 3, 50, 100]),
    }
)


@st.composite
def maskings(draw):
    X = draw(tables())
    if draw(st.booleans()):
        return {"data": X, "masked": mondrian(X, draw(st.integers(1, len(X))))}
    return {"data": X, "masked": X + np.ptp(X, axis=0) * draw(generators).normal(0, 0.3, X.shape)}


@st.composite
def releases(draw, sensitive=False, **more):
    inputs = {"masked": draw(maskings())["masked"]}
    if sensitive:
        inputs["sensitive"] = draw(vectors(len(inputs["masked"])))
    return inputs | draw(st.fixed_dictionaries(more))


@st.composite
def explanations(draw):
    A = draw(tables())
    return {"original": A, "masked": draw(tables(*A.shape))}


OPERATION_CASES = {
    "pram": prams,
    "rank_swap": rank_swaps,
    "sampled_kernel_shap": sampled_games(),
    "information_loss": maskings(),
    "linkage": maskings(),
    "smallest_class": releases(),
    "l_diversity": releases(sensitive=True),
    "t_closeness": releases(sensitive=True, ordered=st.booleans()),
    "comparisons": explanations(),
    "microaggregation": groupings(),
    "mdav": groupings(),
    "mondrian": groupings(),
    "laplace_noise": noises("scale"),
    "gaussian_noise": noises("variance_ratio"),
    "svd": low_ranks(),
    "pca": low_ranks(),
    "nmf": low_ranks(),
    "shapley_values": games(),
    "baseline_shap": models(),
    "interventional_shap": models(),
    "tree_path_shap": forests(),
    "shap_interactions": forests(),
    "sse": partitions(),
    "distortion_rate": importances,
    "irregularity": importances,
    "spearman": pairs("a", "b"),
}
