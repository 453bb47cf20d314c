"""Slips that leave a table valid, and its result wrong. Each function returns its warnings."""

import numpy as np

from ipwlab.core.arrays import Array, Mask
from ipwlab.inputs.table import Table

FEWEST_CLUSTERS = 10


def sparse_outcome(y: Array, d: Array) -> list[str]:
    """An arm whose outcome hardly varies seems to have no noise, so the standard error fails."""
    low, high = y.min(), y.max()
    if not (((y == low) | (y == high)) & ((d == 0) | (d == 1))).all():
        return []
    counts = [(np.sum((d == a) & (y == v)), a) for a in (1, 0) for v in (low, high)]
    fewest, arm = min(counts) if low < high else (0, 1)
    if fewest >= 5:
        return []
    return [
        f"Sparse outcome: only {fewest} {'treated' if arm else 'control'} row(s) differ from the "
        "rest of their arm, too few for the interval and p-value to be trusted. Use an exact "
        "test, more data or a commoner outcome."
    ]


def dominant_row(table: Table, influence: Array) -> list[str]:
    """Whether one row supplies most of a variance, as a mistyped value can."""
    outcome = (table.y - table.y[table.observed].mean()) * table.observed
    for whose, values, suspects in (
        ("outcome", outcome, "outcome"),
        ("estimate", influence, "weight, outcome and covariates"),
    ):
        row = np.abs(values).argmax()
        if len(values) >= 50 and values[row] ** 2 > values @ values / 2:
            share = values[row] ** 2 / (values @ values)
            return [
                f"Influence: row {table.index[row]} supplies {share:.0%} of the {whose}'s "
                f"variance. Check its {suspects} for an error."
            ]
    return []


def repeated_rows(table: Table) -> list[str]:
    """Whether most rows stand more than once, as after stacking a table or a careless merge.

    Discrete rows repeat by chance, so some column, or the covariates together, must tell the
    distinct rows apart. In a bootstrap draw, well under half of the distinct rows have a copy. In
    stacked imputations only the complete rows have, but they all have the same number.
    """
    if table.clusters is not None or _distinct(table.y[table.observed]) > 0.6 * len(table.y):
        return []
    covariates = _key([np.zeros(len(table.y)), *table.design.x.T])
    key, columns = _key([table.y, table.d, covariates]), [table.y, table.d, covariates]
    _, first, copies = np.unique(key, return_index=True, return_counts=True)
    copied = np.mean(copies > 1) >= 0.8
    stacked = len(key) >= 300 and np.bincount(copies, copies)[3:].max(initial=0) > len(key) / 3
    if len(first) < 20 or not (copied or stacked):
        return []
    if all(_distinct(values[first]) < 0.9 * len(first) for values in columns):
        return []
    twins: Mask = key == key[first[copies.argmax()]]
    return [
        f"Repeated rows: the {len(key):,} rows are copies of only {len(first):,}, such as rows "
        f"{' and '.join(map(str, table.index[twins][:2]))}, so the standard error is too small. "
        "Remove the copies with data.drop_duplicates(), or name the unit that they share with "
        "cluster=. If they are imputed tables, analyse each, and give the results to pool."
    ]


def few_clusters(table: Table) -> list[str]:
    """A handful of clusters cannot show their own variance, and is often a misread survey."""
    if table.cluster is None or (count := len(table.cluster.labels)) >= FEWEST_CLUSTERS:
        return []
    restart = " If a survey's cluster ids start again in each stratum, name those with strata=."
    return [
        f"Few clusters: with only {count}, the standard error is itself very uncertain."
        + restart * (table.strata is None)
    ]


def _key(columns: list[Array]) -> Array:
    """A number for each row, equal only where the rows are."""
    scaled = ((values - values[0]) / (np.ptp(values) or 1) for values in columns)
    return sum((u * np.sqrt(2 + j * np.pi) for j, u in enumerate(scaled)), np.zeros(1))


def _distinct(values: Array) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(values))))


def imputation(table: Table) -> list[str]:
    if not (it := table.imputed):
        return []
    dropout = table.censoring.sources if table.censoring else ()
    used = dict.fromkeys([*table.roles, *table.design.sources, *table.others, *dropout])
    doubts = [*it.doubts, *it.left_out(used)]
    if table.censoring and table.observed.all() and str(table.outcome) in it.filled:
        doubts.append(
            "censoring= did nothing, since the outcome's blanks were imputed. Leave it out."
        )
    return doubts
