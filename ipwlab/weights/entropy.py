"""Lecture 16: the weights nearest to equal that balance every covariate's mean exactly."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from ipwlab.core.arrays import Array, Mask, rows_of
from ipwlab.core.basis import blocks, orthonormal, solve, weighted_gram
from ipwlab.core.errors import Refusal, warned
from ipwlab.core.estimands import OF_ROWS, target_rows
from ipwlab.core.estimated import Fitted
from ipwlab.inputs.columns import listed
from ipwlab.inputs.covariates import Terms
from ipwlab.inputs.options import PerRow, one_of
from ipwlab.inputs.row_order import RowOrder
from ipwlab.inputs.table import Table, read_table
from ipwlab.models.log_linear import log_linear
from ipwlab.weights.inspection import Weights
from ipwlab.weights.weighting import Weighting


def entropy_weights(
    data: pd.DataFrame,
    treatment: str,
    covariates: Terms,
    *,
    estimand: str = "ATE",
    sample_weights: PerRow | None = None,
    strata: PerRow | None = None,
) -> Weights:
    """Weights exp(x'b) under which each arm has exactly the target population's covariate means.

    Pass the result to `ipw` as `weights=`. Its `scores` are those that the weights imply.
    A target that an arm's rows cannot reach is refused.

    Args:
        data, treatment, covariates: As in `ipw`. To balance a square or a product, name it.
        estimand: "ATE", "ATT" or "ATC".
        sample_weights: A column of survey weights, which the weights then stay near to.
        strata: As in `propensity_weights`.
    """
    table = read_table(data, None, treatment, covariates, None, sample_weights, strata)
    estimand = one_of("estimand", estimand, OF_ROWS)
    target = target_rows(table.d, estimand) * table.s
    z = orthonormal(table.design.x).of(table.design.x)

    t1, w1 = _tilted(table, z, table.d == 1, target, "treated")
    t0, w0 = _tilted(table, z, table.d == 0, target, "control")

    p = expit(t0 - t1)  # w0 / w1 is the odds p / (1 - p), whatever the estimand
    about = Fitted(target), estimand, estimand, p, Fitted(p), np.ones(len(p), dtype=bool)
    how = (
        f"The weights came from entropy balancing (Hainmueller 2012) on {table.covariates}; the "
        "standard error allows for that fit, and for the noise in the target's means."
    )
    hc3 = _jackknife(z, w1, target) * _jackknife(z, w0, target)
    doubts = _lone_rows(table, hc3)
    weighting = Weighting(
        table, w1, w0, *about, warnings=doubts, name="Entropy balancing", how=(how,), widening=hc3
    )
    return warned(Weights(weighting, _order=RowOrder.of(data, sample_weights, strata)))


@dataclass(frozen=True, eq=False)
class _Balance:
    """The solution of sum(w z) = sum(target z), as a fitted step (lecture 06).

    A row moves both sides of that equation: the target's means are estimates too.
    """

    z: Array
    w: Array
    target: Array

    def estimation_effect(self, dphi_dt: Array) -> Array:
        direction = solve(weighted_gram(self.z, self.w), dphi_dt @ self.z)
        return (self.target - self.w) * (self.z @ direction)


def _tilted(table: Table, z: Array, arm: Mask, target: Array, label: str) -> tuple[Array, Fitted]:
    """The index t = z'b of every row, and one arm's weights s exp(t)."""
    if np.array_equal(arm, target > 0):  # this arm is the target
        return np.zeros(len(z)), Fitted(target)
    b, reached = log_linear(rows_of(z, arm), table.s[arm], target @ z)
    if not reached:
        raise _out_of_reach(table, z, arm, target, label)
    t = z @ b
    w = table.s * np.exp(np.where(arm, t, -np.inf))
    return t, Fitted(w, {_Balance(z, w, target).estimation_effect: w})


def _jackknife(z: Array, w: Fitted, target: Array) -> Array:
    """1 / (1 - leverage), as in HC3 standard errors, for the regression that balancing implies.

    That regression is weighted by w, so it all but passes through the heaviest rows, and their
    residuals understate their noise. A row also has influence as one of the target, which must not
    come to count for more than its whole weight.
    """
    factor, arm = np.ones(len(z)), w.value > 0
    if w.slopes:  # an arm that is the target fits nothing
        inverse = solve(weighted_gram(z, w.value), np.eye(z.shape[1]))
        distance = np.concatenate([np.vecdot(z[b] @ inverse, z[b]) for b in blocks(len(z))])
        leverage = w.value * distance
        left = np.maximum(1 - leverage[arm], target[arm] / w.value[arm])
        factor[arm] = 1 / left.clip(1e-6, 1)
    return factor


def _lone_rows(table: Table, hc3: Array) -> tuple[str, ...]:
    """A row with a leverage of one has a residual of zero, which no factor can restore."""
    if not (alone := hc3 > 1e3).any():
        return ()
    return (
        f"Leverage: row {listed(table.index[alone], 3)} alone balances a term, so the noise in "
        "its outcome is missing from the interval. Merge its level with another.",
    )


def _out_of_reach(table: Table, z: Array, arm: Mask, target: Array, label: str) -> Refusal:
    names, x = table.design.every_level.columns, table.design.every_level.to_numpy()
    wanted, low, high = target @ x / target.sum(), x[arm].min(axis=0), x[arm].max(axis=0)
    spread = np.where(x.std(axis=0) > 0, x.std(axis=0), np.inf)
    outside = np.maximum(low - wanted, wanted - high) / spread
    if outside.max() > 1e-9:
        j = outside.argmax()
        span = f"theirs run from {low[j]:.4g} to {high[j]:.4g}"
        why = f"its mean of {names[j]!r} is {wanted[j]:.4g}, and {span}"
    else:  # find the first covariate that cannot be balanced along with those before it

        def fails(j: int) -> bool:
            return not log_linear(z[arm, : j + 2], table.s[arm], target @ z[:, : j + 2])[1]

        names = table.design.for_models.columns[orthonormal(table.design.x).kept]
        name = names[bisect_left(range(len(names) - 1), True, key=fails)]
        why = f"they cannot match its mean of {name!r} along with those of the earlier covariates"
    return Refusal(
        f"No weights on the {label} rows can reach the target population: {why}. Choose another "
        "estimand, merge rare levels, balance fewer terms, or narrow the population."
    )
