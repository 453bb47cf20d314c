"""Lecture 23: one step of chained equations, which draws a column's blanks given the others.

Each draw first gives the rows random weights, the Bayesian bootstrap (Rubin 1981). That brings in
our doubt about the model's coefficients, which is what makes an imputation proper.
"""

from itertools import cycle
from typing import Self

import numpy as np

from ipwlab.core.arrays import Array, Positions, stable_order
from ipwlab.core.basis import orthonormal, solve, standardised, weighted_gram

DONORS = 20
HEAP = 0.05  # a value with this share of the rows, such as earnings of zero, is copied as it is
MOST_STEPS = 4
ROWS_A_TERM = 5  # a model gets squares, or is split, only with so many rows for each term


def draw_numbers(z: Array, y: Array, new: Array, w: Array, rng: np.random.Generator) -> Array:
    """A local residual draw: the prediction, plus the residual of a row with a similar one.

    The result is rounded to the nearest value that was seen.
    """
    beta = _ridge(weighted_gram(z, w), (w * y) @ z) / (unit := y.std() or 1)
    fitted, wanted = (z @ beta).round(9), (new @ beta).round(9)  # so that equal rows tie
    order, turn = stable_order(fitted), stable_order(wanted)
    ranked, wanted = fitted[order], wanted[turn]  # searches are faster in order
    place = np.r_[0, np.cumsum(w[order])]
    first, last = (place[ranked.searchsorted(wanted, s)] for s in ("left", "right"))
    spare = np.maximum(DONORS - (last - first), 0) / 2
    chosen = rng.uniform(np.maximum(first - spare, 0), np.minimum(last + spare, place[-1]))
    donor = order[place[1:-1].searchsorted(chosen)]
    values, counts = np.unique(y, return_counts=True)
    free, drawn = ~np.isin(y[donor], values[counts > max(HEAP * len(y), 1)]), np.empty(len(new))
    drawn[turn] = y[donor] + free * (wanted - fitted[donor]) * unit
    return values[((values[1:] + values[:-1]) / 2).searchsorted(drawn)]


def draw_labels(z: Array, y: Array, new: Array, w: Array, rng: np.random.Generator) -> Array:
    """A draw from a multinomial logit. Its mild penalty keeps a perfect prediction finite."""
    from sklearn.linear_model import LogisticRegression

    if np.ptp(y) == 0:
        return np.full(len(new), y[0])
    logit = LogisticRegression().fit(z, y.astype(int), sample_weight=w)
    below = logit.predict_proba(new).cumsum(axis=1)[:, :-1]
    return logit.classes_[(rng.random((len(new), 1)) > below).sum(axis=1)]


class Draws:
    """The regression that scikit-learn's IterativeImputer calls, for each column with blanks.

    Column j of x holds numbers if levels[j] is 0, and otherwise the codes of so many labels. The
    imputer is handed only the `incomplete` columns, since the others' terms are made once.
    """

    def __init__(self, x: Array, levels: Positions, rng: np.random.Generator) -> None:
        self.levels, self.rng, self.blank = levels, rng, np.isnan(x)
        self.x = np.asfortranarray(np.nan_to_num(x))
        self.incomplete = np.flatnonzero(self.blank.any(axis=0)).tolist()
        complete = [j for j in range(len(levels)) if j not in self.incomplete]
        fixed = (self._terms(complete, squares) for squares in (False, True))
        self.fixed = [np.ascontiguousarray(orthonormal(terms).of(terms)) for terms in fixed]
        self.models = {j: self._choose(j) for j in self.incomplete}
        self.turns = cycle(self.incomplete)

    def __sklearn_clone__(self) -> Self:
        return self

    def fit(self, others: Array, y: Array) -> Self:
        self.j, self.seen = next(self.turns), others
        return self

    def predict(self, others: Array) -> Array:
        j, blank = self.j, self.blank[:, self.j]
        for k, i in enumerate(i for i in self.incomplete if i != j):
            self.x[~blank, i], self.x[blank, i] = self.seen[:, k], others[:, k]
        (squares, within), y = self.models[j], self.x[:, j]
        z, group = self._predictors(j, squares), self._groups(within)
        draw = draw_labels if self.levels[j] else draw_numbers
        for g in np.unique(group[blank]):
            new, donors = (np.flatnonzero(rows & (group == g)) for rows in (blank, ~blank))
            w = self.rng.exponential(size=len(donors))
            y[new] = draw(z.take(donors, axis=0), y[donors], z.take(new, axis=0), w, self.rng)
        return y[blank]

    def _terms(self, columns: list[int], squares: bool) -> Array:
        """Labels as 0/1 columns, then numbers and perhaps their squares, all standardised."""
        u = standardised(self.x[:, [j for j in columns if not self.levels[j]]])
        labels = [self.x[:, [j]] == np.arange(1, self.levels[j]) for j in columns]
        curves = [u.clip(-4, 4) ** 2] if squares else []  # an outlier's square would swamp a fit
        return standardised(np.vstack([part.T for part in (*labels, u, *curves)]).T)

    def _predictors(self, j: int, squares: bool) -> Array:
        moving = self._terms([i for i in self.incomplete if i != j], squares)
        return np.hstack([self.fixed[squares], moving])

    def _groups(self, columns: list[int]) -> Positions:
        group = np.zeros(len(self.x), dtype=int)
        for i in columns:
            group = group * self.levels[i] + self.x[:, i].astype(int)
        return group

    def _choose(self, j: int) -> tuple[bool, list[int]]:
        """By the AIC: whether column j's model has squares, and within which labels to fit it.

        Where the effect varies with column j, this finds the treatment.
        """
        seen, labels = ~self.blank[:, j], [i for i in self.levels.nonzero()[0].tolist() if i != j]
        y, zs = self._terms([j], False)[seen], [self._predictors(j, s)[seen] for s in (False, True)]

        def aic(model: tuple[bool, list[int]]) -> float:
            z, group = zs[model[0]], self._groups(model[1])
            # Each group needs donors of its own, and a blank label may be drawn into any group.
            unsure = self.blank[:, model[1]].any(axis=1)
            groups, donors = np.unique(group), np.bincount(group, seen & ~unsure)
            absent = unsure.any() and len(groups) < self.levels[model[1]].prod()
            if absent or donors[groups].min() < ROWS_A_TERM * z.shape[1]:
                return np.inf
            rows = [group[seen] == g for g in groups]
            parts = ((z[r], y[r]) for r in rows)
            left = sum(np.sum((v - u @ _ridge(u.T @ u, u.T @ v)) ** 2, axis=0) for u, v in parts)
            return float(np.sum(len(z) * np.log(left + 1e-6) + 2 * z.shape[1] * len(rows)))

        model: tuple[bool, list[int]] = (False, [])
        for _ in range(MOST_STEPS):
            squares, within = before = model
            splits = [(squares, [*within, i]) for i in labels if i not in within]
            if (model := min([model, (True, within), *splits], key=aic)) == before:
                break
        return model


def _ridge(gram: Array, moments: Array) -> Array:
    """Least squares, with just enough penalty to ignore a term that does not vary."""
    return solve(gram + 1e-8 * gram[0, 0] * np.eye(len(gram)), moments)
