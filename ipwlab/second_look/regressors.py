"""What the correcting regression is on: the covariates, and what its residuals ask for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.linalg import eigh
from scipy.special import ndtr

from ipwlab.core.arrays import Array
from ipwlab.second_look.curves import LIMIT, Search

Columns = Callable[[slice], Array]  # made for a few rows at a time, to save memory


@dataclass(frozen=True, eq=False)
class Regressors:
    u: Array  # the standardised covariates
    added: dict[object, Columns] = field(default_factory=dict)

    def __call__(self, rows: slice) -> Array:
        lines, extra = self.u[rows].T, (np.atleast_2d(f(rows)) for f in self.added.values())
        return np.concatenate([np.ones((1, lines.shape[1])), lines, *extra]).T

    @cached_property
    def width(self) -> int:
        return 1 + self.u.shape[1] + sum(f(slice(1)).size for f in self.added.values())

    def penalty(self, times: int = 1, first: int = 1) -> Array:
        """A faint ridge on each added column, for a bend where an arm has hardly any rows."""
        ridge = 0.03 * (np.arange(1, self.width) > self.u.shape[1])
        return np.concatenate([np.zeros(first), *[ridge] * times])

    def names(self, columns: Sequence[str]) -> tuple[str, ...]:
        """Those of the splines and products in named covariates."""
        terms = [sorted(set(key)) for key in self.added if isinstance(key, tuple)]
        return tuple(" × ".join(columns[j] for j in term) for term in terms)

    def richer(self, found: Search, residual: Array, room: int) -> "Regressors":
        """With up to `room` columns for what stood out. `found` tried `residual` first."""
        u, offered, clear = self.u, {}, found.clear(0.05).any(axis=1)
        if not clear.any():
            return self
        if (predicts := found.clear()[:, 0]).any():
            offered[object()] = _steps(u, residual)
        for i in np.argsort(-np.abs(found.z).max(axis=1), kind="stable")[: clear.sum()]:
            j, k = found.terms[i][:2]
            offered[j, k] = _spline(u[:, j]) if j == k else _product(u[:, j], u[:, k])
        if any(len(set(found.terms[i])) > 1 for i in np.flatnonzero(predicts)):
            offered[object()] = _spline(u @ _most_curved(u.clip(-LIMIT, LIMIT), residual))
        added, room = dict(self.added), room - (self.width - 1 - u.shape[1])
        for key, columns in offered.items():
            if key not in added and (width := columns(slice(1)).size) <= room:
                added[key], room = columns, room - width
        return Regressors(u, added)


def _product(a: Array, b: Array) -> Columns:
    return lambda rows: a[rows] * b[rows]


def _spline(t: Array) -> Columns:
    """A linear spline. A larger table has more knots, since its interval is less forgiving."""
    levels = ndtr(np.linspace(-2.2, 2.2, round(3 * len(t) ** (1 / 6))))
    knots = np.unique(np.quantile(t, levels))[:, None]
    return lambda rows: np.maximum(t[rows] - knots, 0)


def _steps(u: Array, residual: Array) -> Columns:
    """The leaves of a small regression tree, for thresholds and rules."""
    from sklearn.tree import DecisionTreeRegressor

    tree = DecisionTreeRegressor(max_leaf_nodes=6, min_samples_leaf=0.02, random_state=0)
    leaf = tree.fit(u, residual / residual.std()).apply(u)
    others = np.unique(leaf)[1:, None]
    return lambda rows: leaf[rows] == others


def _most_curved(u: Array, residual: Array) -> Array:
    """The principal Hessian direction (Li 1992), along which a ratio or an index bends."""
    values, vectors = eigh((u.T * residual) @ u, np.cov(u.T) + 1e-3 * np.eye(u.shape[1]))
    return vectors[:, np.abs(values).argmax()]
