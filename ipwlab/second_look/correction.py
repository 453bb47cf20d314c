"""Lecture 06: a second look at an estimate, for the imbalance that its weights have left.

The Wald interval misses when the arms still differ in something that predicts the outcome: by
chance, or because the model is misspecified. A regression in each arm says how much that is worth.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from ipwlab.core.arrays import Array, rows_of
from ipwlab.core.basis import blocks, standardised, weighted_gram
from ipwlab.core.estimated import Estimated, weighted_mean
from ipwlab.core.sampling import Sampling
from ipwlab.inputs.table import Table, sampling_of
from ipwlab.second_look.curves import search
from ipwlab.second_look.regressors import Regressors

MOST_FOR_PRODUCTS = 24  # covariate columns
MOST_ADDED = 200


class Corrected(NamedTuple):
    mu1: Estimated
    mu0: Estimated
    sampling: Sampling
    added: tuple[str, ...]  # the higher-order terms that the regressions gained


class ArmMean(NamedTuple):
    mu: Estimated
    weight: Array  # the corrected mean is again a weighted sum of y, with these weights
    m: Array
    residual: Array
    noise: Array  # the residuals' part of the influence


@dataclass(frozen=True, eq=False)
class SecondLook:
    """A correction that is made when it is first asked for, so that a bootstrap never pays."""

    make: Callable[[], Corrected]
    remedy: str = "use aipw"

    @cached_property
    def found(self) -> Corrected:
        return self.make()

    @property
    def advice(self) -> str:
        """A way to an interval that needs no stretching."""
        added = ", ".join(self.found.added[:3])
        return (
            f"add higher-order terms ({added}) to the covariates, or " * bool(added) + self.remedy
        )


def by_regression(
    table: Table, w1: Array, w0: Array, target: Array, scores: Array | None = None
) -> SecondLook:
    """The second look at two weighted means. `target` is how much each row counts."""
    x, names = table.design.x, table.design.names
    if not names and scores is not None:  # they are then all that tells the rows apart
        x, names = logit(np.clip(scores, 1e-9, 1 - 1e-9))[:, None], ["the propensity score"]
    return SecondLook(partial(_corrected, table, x, names, w1, w0, target))


def _corrected(table: Table, x: Array, names: Sequence[str], *weights: Array) -> Corrected:
    w1, w0, target = (w / w.sum() for w in weights)
    arms = [(w, table.s * table.observed * (table.d == a)) for w, a in ((w1, 1), (w0, 0))]
    needed = [int(np.count_nonzero(s)) for w, s in arms if not _same(w, target)]
    room = min(MOST_ADDED, min(needed, default=0) // 3)
    features = Regressors(standardised(x))
    for searches_left in (2, 1, 0):
        one, zero = (corrected_mean(table.y, features, s, w, target) for w, s in arms)
        if not searches_left or not room:
            break
        e1, e0 = table.s * one.residual, table.s * zero.residual
        suspects = np.array([e1 + e0, e1 - e0, w1 - w0])
        few = len(names) <= MOST_FOR_PRODUCTS
        found = search(features.u, suspects, products=few, clusters=table.clusters)
        before, features = features, features.richer(found, e1 + e0, room)
        if len(features.added) == len(before.added):
            break
    sampling = sampling_of(table, one.weight + zero.weight)
    return Corrected(one.mu, zero.mu, sampling, features.names(names))


def corrected_mean(y: Array, features: Regressors, s: Array, w: Array, target: Array) -> ArmMean:
    """The target's mean of m, plus the w-weighted mean of y - m. Both w and target sum to one.

    m is fitted by least squares with weights s, which are zero outside the arm.
    """
    n, plain, width, arm = len(y), weighted_mean(y, w), features.width, s > 0
    if arm.sum() < 1.5 * width + 2:  # too few rows for a regression
        return ArmMean(plain, w, np.full(n, plain.value), np.zeros(n), plain.influence)
    gram, sums = np.zeros((width, width)), np.zeros((2, width))
    wanted = np.array([s * (y - plain.value), target - w])  # for Z'y, and for the imbalance
    for rows in blocks(n):
        z = features(rows)
        gram += weighted_gram(rows_of(z, arm[rows]), s[rows][arm[rows]])
        sums += wanted[:, rows] @ z
    root = inverse_root(gram, features.penalty())
    fitted, leverage = np.empty((2, n)), np.empty(n)
    for rows in blocks(n):
        q = root.T @ features(rows).T
        fitted[:, rows], leverage[rows] = sums @ root @ q, np.einsum("ij,ij->j", q, q)
    m, weight = plain.value + fitted[0], w + s * fitted[1]
    residual = arm * (y - m)
    if _same(w, target):  # nothing to correct, though the residuals still help to find curves
        return ArmMean(plain, w, m, residual, n * w * residual)
    # A row pulls the fit towards itself, so its residual understates its noise.
    noise = n * weight * residual / np.sqrt(np.maximum(1 - s * leverage, 1e-6))
    modelled = weighted_mean(m, target)
    mu = Estimated(modelled.value + w @ residual, modelled.influence + noise)
    return ArmMean(mu, weight, m, residual, noise)


def inverse_root(gram: Array, ridge: Array) -> Array:
    """The R for which R R' inverts a Gram matrix, in the directions that the rows have."""
    values, vectors = np.linalg.eigh(gram + np.diag(ridge))
    learnt = values > 1e-11 * values[-1]
    return vectors[:, learnt] / np.sqrt(values[learnt])


def _same(w: Array, target: Array) -> bool:
    return bool(np.abs(w - target).sum() < 1e-9)
