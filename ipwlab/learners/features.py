"""Lectures 08 and 09: the terms that the default learners choose among.

Splines and products are built on normal scores (ranks mapped to normal quantiles), so that a
long-tailed covariate such as income cannot throw them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, pairwise

import numpy as np
from scipy.special import ndtri

from ipwlab.core.arrays import Array, Mask, Positions
from ipwlab.core.basis import blocks

GRID = np.linspace(-3, 3, 2048)  # the normal scores at which the splines are tabulated
KNOTS = 9
MOST_CURVES, MOST_PAIRS = 30, 45


@dataclass(frozen=True, eq=False)
class Features:
    """The covariates, one to each row of `x`, and which of them get splines or products."""

    x: Array  # standardised
    place: Positions  # where each value's normal score lies on GRID
    bendable: Positions  # the covariates with more than two values
    curves: Positions
    pairs: Positions  # two rows: the first and the second covariate of each product
    learnt: Callable[[Array], Array] = lambda z: z[:0]  # a tree's or a network's terms

    def normal_scores(self, rows: Positions) -> Array:
        return GRID.take(self.place.take(rows, axis=1))

    def columns(self, wanted: Mask, fence: tuple[Array, Array]) -> Callable[[Positions], Array]:
        """What makes the wanted columns for some rows, in the order of `terms`."""
        k, bends, width = len(self.x), len(self.curves), len(_splines())
        ends = list(accumulate([1, k, bends, bends * width, self.pairs.shape[1]]))
        linear, normal, curved, paired = (wanted[a:b] for a, b in pairwise(ends))
        (first, second), learnt = self.pairs[:, paired], wanted[ends[-1] :]
        low, high, scored = fence[0][linear], fence[1][linear], self.curves[normal]
        bent = self.curves[curved[::width]].tolist()  # a spline is wanted whole, or not at all

        def make(rows: Positions) -> Array:
            place, constant = self.place.take(rows, axis=1), np.ones((int(wanted[0]), len(rows)))
            lines = self.x.take(rows, axis=1)[linear].clip(low, high)
            splines = [_splines().take(place[j], axis=1) for j in bent]
            scores, a, b = (GRID.take(place[j]) for j in (scored, first, second))
            extra = [self.learnt(GRID.take(place))[learnt]] if learnt.any() else []
            return np.concatenate([constant, lines, scores, *splines, a * b, *extra])

        return make

    def terms(self) -> list[tuple[int, int]]:
        """For each term after the constant: its width, and how many of its kind are possible."""
        k, curves, pairs = len(self.x), len(self.curves), self.pairs.shape[1]
        bends = [(1, k)] * curves + [(len(_splines()), k)] * curves
        learnt = [(1, k)] * len(self.learnt(np.zeros((k, 1))))
        return [(1, k)] * k + bends + [(1, k * (k - 1) // 2)] * pairs + learnt

    def promising(self, rows: Positions, residual: Array, *, lines: bool = True) -> Positions:
        """The covariates, in order of how much their splines, and lines, go with a residual."""
        sums = np.array([np.bincount(place[rows], residual, len(GRID)) for place in self.place])
        return _ranked(np.sum((sums @ _splines().T) ** 2, axis=1) + lines * (sums @ GRID) ** 2)

    def with_curves(self, rows: Positions, residual: Array) -> "Features":
        """Add the splines that go most with a simpler fit's residuals on these rows."""
        order = self.promising(rows, residual, lines=False)
        return replace(self, curves=order[np.isin(order, self.bendable)][:MOST_CURVES])

    def with_pairs(self, rows: Positions, residual: Array) -> "Features":
        """Add the products that go most with a simpler fit's residuals on these rows."""
        signal, noise = np.zeros((2, len(self.x), len(self.x)))
        for block in blocks(len(rows)):
            z = self.normal_scores(rows[block])
            signal += (z * residual[block]) @ z.T
            noise += (z * residual[block]) ** 2 @ (z**2).T
        pairs = np.triu_indices(len(self.x), 1)
        promise = signal[pairs] ** 2 / (noise[pairs] + 1e-12)
        return replace(self, pairs=np.array(pairs)[:, _ranked(promise)[:MOST_PAIRS]])


def read_features(covariates: Array) -> Features:
    """Linear terms alone. Standardising and ranking free every fit from the covariates' units."""
    x = np.empty(covariates.T.shape, dtype=np.float32)  # seven digits, in half the memory
    place, levels = np.empty(x.shape, dtype=np.int16), np.empty(len(x))
    for j, column in enumerate(covariates.T):
        x[j] = values = np.round((column - column.mean()) / column.std(), 7)  # near ties are ties
        _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
        scores = ndtri((np.cumsum(counts) - counts / 2) / len(column))
        place[j], levels[j] = np.searchsorted(GRID[:-1], scores)[which], len(counts)
    return Features(x, place, np.flatnonzero(levels > 2), np.arange(0), np.zeros((2, 0), dtype=int))


def _ranked(promise: Array) -> Positions:
    """Largest first. Rounding keeps the last digits from breaking a tie."""
    return np.argsort(-promise.round(6), kind="stable")


@cache
def _splines() -> Array:
    """Cubic splines on GRID, mixed so that a ridge penalty on them is a penalty on roughness."""
    distance = np.abs(np.arange(-1, KNOTS + 1)[:, None] - np.linspace(0, KNOTS - 1, len(GRID)))
    bumps = np.maximum(2 - distance, 0) ** 3 - 4 * np.maximum(1 - distance, 0) ** 3  # B-splines
    curves = np.cumsum(bumps, axis=0)[:-1]  # a coefficient is the step from one bump to the next
    bell = np.exp(-(GRID**2) / 2)
    level, slope = np.polynomial.polynomial.polyfit(GRID, curves.T, 1, w=np.sqrt(bell))
    curves -= level[:, None] + slope[:, None] * GRID  # the linear part has terms of its own
    return curves / np.sqrt(np.average(np.sum(curves**2, axis=0), weights=bell))
