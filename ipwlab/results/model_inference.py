"""Lecture 20: a model's coefficients and means as estimated values, with their second looks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ipwlab.core.arrays import Array, Positions
from ipwlab.core.basis import Basis, orthonormal
from ipwlab.core.estimated import Estimated, weighted_mean
from ipwlab.core.sampling import FewEvents, Sampling
from ipwlab.inputs.model_formula import ModelTerms
from ipwlab.inputs.table import Table, sampling_of
from ipwlab.models.glm import FAMILIES, WeightedFit
from ipwlab.results import ratios
from ipwlab.results.estimate import contrasted
from ipwlab.results.interval import Inference, Look
from ipwlab.second_look.correction import Corrected, SecondLook, by_regression
from ipwlab.second_look.for_models import CorrectedFit, corrected_fit
from ipwlab.weights.weighting import ForModel

Values = Mapping[Any, Any]
Fit = WeightedFit | CorrectedFit
Quantity = Callable[[Fit], Estimated]  # anything that follows from the coefficients
METHOD = "Marginal structural model"
REMEDY = "improve the weights' balance"


@dataclass(frozen=True, eq=False)
class Solved:
    family: str
    weights: ForModel
    table: Table
    terms: ModelTerms
    basis: Basis
    back: Array  # from coefficients on the basis to the formula's
    fit: WeightedFit
    textbook: bool = False

    @cached_property
    def sampling(self) -> Sampling:
        table = self.table
        arm = table.d if table.arms and self.weights.at_baseline else np.zeros(len(table.d))
        count = int(arm.max()) + 1
        rows = sampling_of(table, self.fit.w.value, (max(len(self.back) / count, 1),) * count, arm)
        rows = replace(rows, widening=self.weights.widening)
        return FewEvents(**vars(rows)) if self.weights.histories else rows

    def mean(self, values: Values) -> Quantity:
        at = self.terms.at(values)
        if histories := self.weights.histories:
            histories.check_set(self.terms.data, values)
        return partial(self._mean, *at)

    def _mean(self, x: Array, kind: Positions, fit: Fit) -> Estimated:
        """The population's mean prediction. Row i has the terms x[kind[i]]."""
        z, family, population = self.basis.of(x), FAMILIES[self.family], self.weights.population
        t, shares = z @ fit.beta, np.bincount(kind, population.value) / population.value.sum()
        average = weighted_mean(family.mean(t)[kind], population)
        fitted = fit.influence((shares * family.slope(t)) @ z)
        return Estimated(average.value, average.influence + fitted)

    def inference(self, of: Quantity) -> Inference:
        second = partial(self._second, of) if self._can_be_corrected else None
        own = Look(of(self.fit), self.sampling)
        return Inference(self.table, METHOD, own, second, self.textbook)

    @cached_property
    def coefficients(self) -> dict[str, Inference]:
        names = ["Intercept"] * self.terms.constant + self.terms.design.names
        found = [self.inference(partial(_coefficient, g)) for g in self.back]
        if self._saturated and self.terms.constant:  # a coefficient may be a contrast of two arms
            name, first = self.table.treatment, np.unique(self.table.d, return_index=True)[1]
            arms = [{name: a} for a in self.terms.data[name].array[first]]
            x = self.terms.design.x[first]
            contrasts = (x[1:] - x[0] == np.eye(len(x) - 1)).all(axis=0)
            for j in (np.flatnonzero(contrasts) + 1).tolist():
                kind = np.zeros(len(self.table.d), dtype=int)
                mu1, mu0 = (self._mean(x[[a]], kind, self.fit) for a in (j, 0))
                look, link = self.second_look(arms[j], arms[0]), ratios.LINKS[self.family]
                found[j] = contrasted(found[j], (mu1, mu0), look, link)
        return dict(zip(names, found, strict=True))

    def second_look(self, *values: Values) -> SecondLook | None:
        """That of two means. Between two arms, it is the very one that `ipw` takes."""
        table, w = self.table, self.fit.w.value
        if self._saturated:
            arms = self.terms.data[table.treatment].to_numpy()
            one, zero = (arms == v[table.treatment] for v in values)
            if one.any() and zero.any() and (one != zero).any():
                pair = replace(table, d=1.0 * one, observed=table.observed & (one | zero))
                about = self.weights.population.value, self.weights.scores
                return replace(by_regression(pair, w * one, w * zero, *about), remedy=REMEDY)
        if self._can_be_corrected:
            return SecondLook(partial(self._corrected_means, *values), REMEDY)
        return None

    @property
    def _saturated(self) -> bool:
        """Whether the model is just each arm's weighted mean."""
        alone = self.terms.design.sources == (self.table.treatment,)
        return alone and self.weights.at_baseline and len(self.back) == len(self.table.arms)

    @cached_property
    def _can_be_corrected(self) -> bool:
        """That needs covariates that precede the treatment, and rows to spare for a regression."""
        table, columns = self.table, len(self.table.design.names)
        rows = np.bincount(self.sampling.arm, self.fit.w.value > 0).min()
        needed = 1.5 * (columns * (1 if table.arms else 2) + len(self.back)) + 2
        in_model = table.treatment in self.terms.data
        return bool(self.weights.at_baseline and in_model and columns and rows >= needed)

    @cached_property
    def _corrected(self) -> CorrectedFit:
        data, x, name = self.terms.data, self.terms.design.x, self.table.treatment
        others = x[:, :0]
        if len(data.columns) > 1:  # the terms that stay as they are when the treatments move
            moved = data.assign(**{name: data[name].take(np.arange(len(x)) - 1).array})
            others = x[:, (self.terms.of(moved) == x).all(axis=0)]
        v = orthonormal(others).of(others)
        return corrected_fit(self.fit, self.table, v, self.weights.population.value)

    def _second(self, of: Quantity) -> Look | None:
        moved = np.abs(self._corrected.beta - self.fit.beta).max()
        rounding = moved <= 1e-12 * np.abs(self.fit.beta).max()
        return None if rounding else Look(of(self._corrected), self.sampling)

    def _corrected_means(self, *values: Values) -> Corrected:
        mu1, mu0 = (self.mean(v)(self._corrected) for v in values)
        return Corrected(mu1, mu0, self.sampling, self._corrected.added)


def _coefficient(g: Array, fit: Fit) -> Estimated:
    return Estimated(float(g @ fit.beta), fit.influence(g))
