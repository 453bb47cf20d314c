"""Lectures 08 and 09: a ridge regression, or logit, that learns how hard to penalise each term.

A penalty of noise / v on a coefficient is a prior belief that it has variance v. After a fit,
a term's v is estimated as its squared coefficients over the degrees of freedom that it used,
and the fit is repeated. Dividing by a hurdle as well sends v to zero for a term whose squared
t statistic is under the hurdle, so that, as in a lasso, most terms drop out.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import blas, lapack

from ipwlab.core.arrays import Array, Mask, Positions
from ipwlab.core.basis import blocks
from ipwlab.learners.examples import Examples
from ipwlab.learners.features import Features

FREE = 100.0  # a variance so large that there is next to no penalty
LIGHTER = 3

# Two arms share one set of coefficients, plus or minus half of a second set. What the arms have
# in common is then learnt from all the rows, and they differ only where the rows say so.
CODING = {1: np.array([[1.0]]), 2: np.array([[1, 0.5], [1, -0.5]])}


@dataclass(frozen=True, eq=False)
class Ridge:
    features: Features
    fence: tuple[Array, Array]  # the least and the most that each line may see
    beta: Array  # a row for each arm

    def index(self, rows: Positions) -> Array:
        """The fitted t of these rows, in each arm."""
        t, live = np.empty((len(self.beta), len(rows))), np.abs(self.beta).max(axis=0) > 0
        columns = self.features.columns(live, self.fence)
        for block in blocks(len(rows)):
            t[:, block] = self.beta[:, live] @ columns(rows[block])
        return t

    def own_index(self, examples: Examples) -> Array:
        """The fitted t of each example, in its own arm."""
        return np.concatenate([self.index(rows)[arm] for arm, rows in enumerate(examples.arms)])


def fit_linear(features: Features, examples: Examples) -> Ridge:
    """A linear term in every covariate, with one penalty for them all."""
    # A line may extrapolate by the training rows' own range, and no further. Otherwise one
    # mistyped covariate among the rows that it predicts could throw the whole estimate.
    rows = examples.rows
    ends = np.array([(x[rows].min(), x[rows].max()) for x in features.x])
    low, high = ends[:, :1], ends[:, 1:]
    flat = np.zeros((len(examples.arms), 1 + len(features.x)))
    start = Ridge(features, (2 * low - high, 2 * high - low), flat)
    return _fit(start, examples, [(len(features.x), 1, 0.5 / len(features.x))], rounds=[3] * 5)


def fit_sparse(features: Features, examples: Examples, simpler: Ridge) -> Ridge:
    """A penalty for each term. The more terms of a kind, the higher the hurdle for each."""
    terms = [
        (width, 1 + np.log(rivals) / np.sqrt(width), 0.5 / rivals)
        for width, rivals in features.terms()
    ]
    added = 1 + sum(width for width, _, _ in terms) - simpler.beta.shape[1]
    start = Ridge(features, simpler.fence, np.pad(simpler.beta, [(0, 0), (0, added)]))
    # Once the terms are chosen, they are penalised less than would predict best. Shrinking the
    # propensity score and the outcome model together would leave regularisation bias in the
    # estimate, while a little more noise averages out.
    return _fit(start, examples, terms, rounds=[14, 3, 3], lighter=LIGHTER)


def _fit(
    model: Ridge,
    examples: Examples,
    terms: list[tuple[int, float, float]],
    rounds: list[int],
    lighter: float = 1,
) -> Ridge:
    """Each term has a width, a hurdle and a first v. Each of Newton's steps has its `rounds`."""
    arms = len(examples.arms)
    widths, hurdle, v = np.array([(1, 0, FREE), *terms] * arms).T  # the constant is always kept
    terms_of = np.repeat(np.arange(len(widths)), widths.astype(int)).reshape(arms, -1)  # columns
    y, w = examples.target[examples.rows], examples.weights[examples.rows]
    total, count, noise = w @ y**2, w.sum(), 1.0
    for repeats in rounds if examples.probability else [sum(rounds)]:  # a mean needs one step
        live = v[terms_of].any(axis=0)  # a term that has dropped out never comes back
        term, (gram, moment) = terms_of[:, live].ravel(), _normal_equations(model, examples, live)
        for _ in range(repeats):
            beta, used = solve_ridge(gram, moment, v[term] / noise)
            freedom, size = (np.bincount(term, part, len(v)) for part in (used, beta**2))
            v = np.minimum(size / np.maximum(hurdle * freedom, 1e-12), FREE)
            v = np.where(hurdle == 0, FREE, v * (freedom > 1e-3))
            if not examples.probability:
                squares = total - 2 * beta @ moment + beta @ gram @ beta
                noise = max(float(squares / max(count - used.sum(), 1)), 1e-6)
        beta, _ = solve_ridge(gram, moment, lighter * v[term] / noise)
        model = replace(model, beta=np.zeros(terms_of.shape))
        model.beta[:, live] = CODING[arms] @ beta.reshape(arms, -1)
    return model


def _normal_equations(model: Ridge, examples: Examples, live: Mask) -> tuple[Array, Array]:
    """Z'WZ and Z'Wy, summed a block at a time so that the features are never all in memory."""
    columns, betas = model.features.columns(live, model.fence), model.beta[:, live]
    gram, moment = np.zeros((betas.size, betas.size)), np.zeros(betas.size)
    for rows, beta, code in zip(examples.arms, betas, CODING[len(betas)], strict=True):
        zz, zy = np.zeros((len(beta), len(beta))), np.zeros(len(beta))
        for block in blocks(len(rows)):
            z = columns(rows[block])
            t = beta @ z
            residual, w = examples.residuals(rows[block], t)
            zy += z @ (w * (t + residual))
            z *= np.sqrt(w)
            zz += z @ z.T
        gram += np.einsum("a,b,ij->aibj", code, code, zz).reshape(gram.shape)
        moment += np.outer(code, zy).ravel()
    return gram, moment


def solve_ridge(gram: Array, moment: Array, v: Array) -> tuple[Array, Array]:
    """Coefficients under the penalties 1 / v, and the degree of freedom, 0 to 1, that each uses."""
    (live,) = v.nonzero()
    system, penalty = gram.take(live, axis=0).take(live, axis=1), 1 / v[live]
    system.flat[:: len(live) + 1] += penalty  # the diagonal
    lower, failed = lapack.dpotrf(system.T, lower=True, overwrite_a=True)
    assert not failed, "a Gram matrix with a ridge is positive definite"
    root = _inverted(lower)  # the system's inverse is root' root
    beta, used = np.zeros((2, len(v)))
    beta[live] = root @ moment[live] @ root
    used[live] = 1 - np.einsum("ij,ij->j", root, root) * penalty
    return beta, used


def _inverted(lower: Array) -> Array:
    """A triangle's inverse, written over it. Going by halves is quicker than LAPACK alone."""
    if (h := len(lower) // 2) < 48:
        return lapack.dtrtri(lower, lower=True, overwrite_c=True)[0]
    lower[:h, :h], lower[h:, h:] = a, b = _inverted(lower[:h, :h]), _inverted(lower[h:, h:])
    lower[h:, :h] = blas.dtrmm(-1, b, blas.dtrmm(1, a, lower[h:, :h], side=1, lower=1), lower=1)
    return lower
