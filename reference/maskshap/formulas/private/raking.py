"""Make up a column so that its tables with earlier columns are the wanted ones."""

from collections.abc import Sequence

import numpy as np

from maskshap.formulas.arrays import Groups, Table, Vector

TINY = 1e-12  # keeps a quotient finite where a count is 0


def raked(table: Table, row_sums: Vector, column_sums: Vector, sweeps: int = 50) -> Table:
    """Scale rows and columns in turn until the table has these sums. A 0 stays 0.

    >>> raked(np.array([[1.0, 1.0], [0.0, 1.0]]), np.array([6, 4]), np.array([3, 7])).round(3)
    array([[3., 3.],
           [0., 4.]])
    """
    for _ in range(sweeps):
        table = table * (row_sums / (table.sum(axis=1) + TINY))[:, None]
        table = table * (column_sums / (table.sum(axis=0) + TINY))
    return table


def trend_table(noisy: Table, independent: Table, x: Vector, y: Vector) -> Table:
    """The table nearest to `noisy` among those in which y tends to rise, or to fall, with x.

        countᵢⱼ ∝ aᵢ · bⱼ · exp(θ · xᵢ · yⱼ)

    x and y are scores of the rows and columns. a and b give it the sums of `independent`, and θ is
    the best on a grid. One number can be estimated through noise that hides each single count.

    >>> scores, noisy = np.array([-1.0, 1.0]), np.array([[44.0, 4.0], [16.0, 36.0]])
    >>> trend_table(noisy, np.full((2, 2), 25.0), scores, scores).round(-1)
    array([[40., 10.],
           [10., 40.]])
    """
    sums = independent.sum(axis=1), independent.sum(axis=0)

    def table(theta: float) -> Table:
        # This differs from θxy by terms that a and b absorb, and it cannot overflow.
        closeness = -abs(theta) * (np.sign(theta) * x[:, None] - y) ** 2 / 2
        return raked(independent * np.exp(closeness) + TINY, *sums, sweeps=12)

    def nearest(thetas: Vector) -> float:
        return float(min(thetas, key=lambda theta: ((table(theta) - noisy) ** 2).sum()))

    rough = nearest(np.outer([-1, 1], 3.0 ** np.arange(-3, 5)).ravel())
    return table(nearest(rough * 3.0 ** np.linspace(-0.6, 0.6, 7)))


def chances(parents: Sequence[Groups], factors: Sequence[Table]) -> Table:
    """For each row, the chance of each group of the new column.

        P(g | parents) ∝ Π over parents k of  factorₖ[the row's group in k, g]

    >>> chances([np.array([0, 1])], [np.array([[1.0, 3.0], [2.0, 2.0]])]).tolist()
    [[0.25, 0.75], [0.5, 0.5]]
    """
    product = factors[0][parents[0]]
    for groups, factor in zip(parents[1:], factors[1:], strict=True):
        product = product * factor[groups]
    return np.asarray(product / product.sum(axis=1, keepdims=True))


def fitted_factors(parents: Sequence[Groups], tables: Sequence[Table], sweeps: int) -> list[Table]:
    """The factors whose chances give each parent's group the shares in its row of `tables`.

    This is iterative proportional fitting: each factor in turn is multiplied by wanted / got.
    """
    wanted = [table / table.sum(axis=1, keepdims=True) for table in tables]
    factors = [shares.copy() for shares in wanted]
    for _ in range(sweeps):
        for k, groups in enumerate(parents):
            columns = chances(parents, factors).T
            got = np.column_stack([np.bincount(groups, p, len(wanted[k])) for p in columns]) + TINY
            factor = factors[k] * wanted[k] / (got / got.sum(axis=1, keepdims=True))
            factors[k] = np.maximum(factor / factor.max(axis=1, keepdims=True), TINY)
    return factors


def evenly_drawn(chances: Table, order: Groups, rng: np.random.Generator) -> Groups:
    """Draw a group for each row, so that rows which are close in `order` share the groups out.

    The uniform numbers step by the golden ratio from a random start. Each is uniform, and any run
    of them covers 0 to 1 almost evenly.

    >>> one_in_five = np.tile([0.2, 0.8], (100, 1))
    >>> np.bincount(evenly_drawn(one_in_five, np.arange(100), np.random.default_rng(0)))
    array([19, 81])
    """
    uniform = np.empty(len(order))
    uniform[order] = (rng.random() + np.arange(len(order)) * (np.sqrt(5) - 1) / 2) % 1
    return np.asarray((uniform[:, None] >= chances.cumsum(axis=1)[:, :-1]).sum(axis=1))
