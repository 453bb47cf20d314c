"""Look for the squares, cubes and products that a linear model has missed.

Both of its users ask whether a sum of c_i f(x_i) is clearly not zero. With c the signed weights,
that is an imbalance in f (lecture 07). With c the residuals, f predicts the outcome (lecture 06).
"""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ipwlab.core.arrays import Array, Mask, Positions
from ipwlab.core.basis import blocks

LIMIT = 3  # standard deviations, so that an outlier cannot make a curve
Terms = list[tuple[int, ...]]  # the columns multiplied: (j, j) is a square


class Search(NamedTuple):
    terms: Terms
    z: Array  # a row for each term and a column for each c: the sum, over its standard error

    def clear(self, false_alarms: float = 0.01, df: float = 1e9) -> Mask:
        """Where z is beyond chance, by Bonferroni's rule."""
        return np.abs(self.z) > -stdtrit(df, false_alarms / 2 / max(self.z.size, 1))


def search(u: Array, c: Array, *, products: bool, clusters: Positions | None = None) -> Search:
    """Try terms in the standardised columns u against each row of c, which must sum to zero."""
    largest = np.abs(c).max(axis=1, keepdims=True)
    c = c / (largest + (largest == 0))
    terms, totals = _powers(u, c, clusters)
    if products:
        pairs, more = _products(u, c, clusters)
        terms, totals = terms + pairs, np.concatenate([totals, more], axis=1)
    sums, variances = totals
    return Search(terms, sums / np.sqrt(np.maximum(variances, 1e-300)))


def _powers(u: Array, c: Array, clusters: Positions | None) -> tuple[Terms, Array]:
    """The squares and cubes, and each one's sums and their variances."""
    # With a mean of zero and a variance of one, only a column of two values has max * min = -1.
    (bendable,) = (u.max(axis=0) * u.min(axis=0) < -1 - 1e-9).nonzero()
    totals, exists = np.empty((2, len(bendable), 2, len(c))), np.empty((len(bendable), 2), bool)
    for columns in blocks(len(bendable), 1 + 2**15 // len(u)):
        for power, (f, new) in enumerate(_square_and_cube(u.T[bendable[columns]])):
            variances = (f * f) @ (c * c).T if clusters is None else _by_cluster(f, c, clusters)
            totals[:, columns, power], exists[columns, power] = (f @ c.T, variances), new
    terms = [(j,) * power for j in bendable.tolist() for power in (2, 3)]
    return list(compress(terms, exists.flat)), totals[:, exists]


def _products(u: Array, c: Array, clusters: Positions | None) -> tuple[Terms, Array]:
    """The same for products of two columns."""
    totals = np.zeros((2, u.shape[1], u.shape[1], len(c)))
    for rows in blocks(len(u), 2048):
        v = u[rows].T.astype(np.float32).clip(-LIMIT, LIMIT)  # a test needs few digits
        squares = v * v
        for i, one in enumerate(c[:, rows].astype(np.float32)):
            totals[0, ..., i] += (one * v) @ v.T
            totals[1, ..., i] += (one * one * squares) @ squares.T
    first, second = totals[1].any(axis=2).nonzero()
    first, second = first[first < second], second[first < second]
    if clusters is not None:
        lines = u.T.clip(-LIMIT, LIMIT)
        for j in range(len(lines) - 1):
            totals[1, j, j + 1 :] = _by_cluster(lines[j + 1 :], c * lines[j], clusters)
    return list(zip(first.tolist(), second.tolist(), strict=True)), totals[:, first, second]


def _square_and_cube(lines: Array) -> Iterator[tuple[Array, Mask]]:
    """For each row, what lower powers do not explain of each, and whether that is anything."""
    lines = lines.clip(-LIMIT, LIMIT, out=lines)
    lines -= lines.mean(axis=1, keepdims=True)
    before: Array = np.ones(1)
    last, size = lines, np.vecdot(lines, lines)[:, None]
    share, new = size / lines.shape[1], np.True_
    for _ in range(2):  # the recurrence of orthogonal polynomials
        f = last * lines
        f -= last * (np.vecdot(f, last)[:, None] / np.maximum(size, 1e-300))
        f -= before * share
        left = np.vecdot(f, f)[:, None]
        yield f, (new := new & (left > 1e-6 * size)[:, 0])
        before, last, size, share = last, f, left, left / np.maximum(size, 1e-300)


def _by_cluster(f: Array, c: Array, clusters: Positions) -> Array:
    """The variance of each sum of c f, from the spread of its totals in the clusters."""
    from scipy.sparse import csc_array

    n, g = len(clusters), clusters.max() + 1
    adders = (csc_array((one, clusters, np.arange(n + 1)), (g, n)) for one in c)
    return np.array([g * (adder @ f.T).var(axis=0, ddof=1) for adder in adders]).T
