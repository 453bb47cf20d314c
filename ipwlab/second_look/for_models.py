"""Lecture 20: the second look at a marginal structural model.

Under right weights, the covariates are unrelated to the treatment. So a regression of the model's
residuals on them, and on their products with the treatment, says what any imbalance is worth.
"""

from dataclasses import dataclass

import numpy as np

from ipwlab.core.arrays import Array
from ipwlab.core.basis import blocks, solve, standardised, weighted_gram
from ipwlab.inputs.table import Table
from ipwlab.models.glm import WeightedFit
from ipwlab.second_look.correction import MOST_ADDED, MOST_FOR_PRODUCTS, inverse_root
from ipwlab.second_look.curves import search
from ipwlab.second_look.regressors import Regressors


@dataclass(frozen=True, eq=False)
class CorrectedFit:
    """It stands in for a `WeightedFit`."""

    beta: Array
    influences: Array  # a row for each coefficient
    added: tuple[str, ...]

    def influence(self, g: Array) -> Array:
        return g @ self.influences


def corrected_fit(fit: WeightedFit, table: Table, v: Array, population: Array) -> CorrectedFit:
    """`v` holds the model's terms that do not involve the treatment, the constant among them."""
    s, arms = table.s * (fit.w.value > 0), np.arange(len(table.arms))[:, None]
    t = (
        1.0 * (table.d == arms)
        if table.arms
        else np.vander(standardised(table.d[:, None])[:, 0], 2).T
    )
    room = min(MOST_ADDED, int(np.count_nonzero(t * s, axis=1).min()) // (3 if table.arms else 6))
    features = Regressors(standardised(table.design.x))
    for searches_left in (2, 1, 0):
        beta, influences, residual = _correct(fit, features, t, v, s, population)
        if not searches_left:
            break
        few = len(table.design.names) <= MOST_FOR_PRODUCTS
        found = search(features.u, (s * residual)[None], products=few, clusters=table.clusters)
        before, features = features, features.richer(found, s * residual, room)
        if len(features.added) == len(before.added):
            break
    return CorrectedFit(beta, influences, features.names(table.design.names))


def _correct(
    fit: WeightedFit, features: Regressors, t: Array, v: Array, s: Array, population: Array
) -> tuple[Array, Array, Array]:
    """The corrected coefficients, their influences, and the regression's residuals."""
    n, k = fit.z.shape
    to_v = np.linalg.pinv(weighted_gram(v, population))
    centre = to_v @ sum((v[rows].T * population[rows]) @ features(rows) for rows in blocks(n))

    def centred(rows: slice) -> Array:
        """The covariates' features, less what the model's own terms explain in the population."""
        return (features(rows) - v[rows] @ centre).T[1:]

    def regressors(rows: slice) -> Array:
        products = t[:, None, rows] * centred(rows)
        return np.vstack([fit.z[rows].T, products.reshape(-1, products.shape[-1])])

    h = solve(fit.hessian, np.eye(k)) @ (fit.z.T * fit.w.value)  # the error in b is h @ residual
    width = len(regressors(slice(1)))
    gram, sums = np.zeros((width, width)), np.zeros((width, 1 + k))
    for rows in blocks(n):
        f = regressors(rows)
        gram += weighted_gram(f.T, s[rows])
        sums += f @ np.vstack([s[rows] * fit.residual[rows], h[:, rows]]).T
    sums[:k, 1:] = 0  # what is left there is each covariate's imbalance
    root = inverse_root(gram, features.penalty(len(t), k))
    gamma = root @ (root.T @ sums[:, 0])

    # The centring is estimated too, which matters where effects differ with the covariates.
    by_term = gamma[k:].reshape(len(t), -1)
    reach = np.array([(h * term) @ v @ to_v for term in t])
    influences, residual = np.empty((k, n)), np.empty(n)
    for rows in blocks(n):
        f = regressors(rows)
        q, residual[rows] = root.T @ f, fit.residual[rows] - gamma @ f
        leverage = s[rows] * np.einsum("ij,ij->j", q, q)
        weight = h[:, rows] - s[rows] * (sums[:, 1:].T @ root @ q)
        centring = np.einsum("tkn,tn->kn", reach @ v[rows].T, by_term @ centred(rows))
        noise = residual[rows] / np.sqrt(np.maximum(1 - leverage, 1e-6))
        influences[:, rows] = n * (weight * noise + population[rows] * centring)
    return fit.beta - gamma @ sums[:, 1:], influences, residual
