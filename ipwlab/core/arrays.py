"""Names for the arrays that the formulas work on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Positions = NDArray[np.integer[Any]]

# Linux hands freed memory back at once, and is slow to fetch it again, until the process has freed
# one large block (see mallopt's M_MMAP_THRESHOLD). This one is never filled, so it costs nothing.
np.empty(2**21)


def rows_of(x: Array, rows: Mask) -> Array:
    """x[rows], taken a column at a time, which is how a design matrix lies in memory."""
    return x if rows.all() else x.T.compress(rows, axis=1).T


def stable_order(x: Array) -> Positions:
    """np.argsort(x, kind="stable"), by two quick sorts: of the values, then within their ties."""
    order = np.argsort(x)
    tie = np.cumsum(np.diff(x[order], prepend=-np.inf) > 0)
    return np.sort(tie * len(x) + order) - tie * len(x)


def by_cluster(values: Array, clusters: Positions | None) -> Array:
    """The total in each cluster. With no clusters, each row is its own."""
    return values if clusters is None else np.asarray(np.bincount(clusters, values), float)


def effective_size(w: Array) -> float:
    """How many equally weighted rows would give as precise a mean."""
    return float(w.sum() ** 2 / (w @ w))
