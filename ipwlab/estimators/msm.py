"""Lecture 20: a marginal structural model, fitted by weighted regression."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ipwlab.core.arrays import Array, rows_of
from ipwlab.core.basis import Basis, orthonormal
from ipwlab.core.errors import InputError, Refusal, warned
from ipwlab.inputs.columns import listed
from ipwlab.inputs.model_formula import ModelTerms, sides
from ipwlab.inputs.options import PerRow, on_rows, one_of
from ipwlab.models.glm import FAMILIES, fit_glm
from ipwlab.results.model import Model
from ipwlab.results.model_inference import Solved
from ipwlab.weights.reuse import table_for_model


def msm(
    data: pd.DataFrame,
    formula: str,
    weights: Any,
    *,
    family: str = "linear",
    cluster: PerRow | None = None,
    sample_weights: PerRow | None = None,
    strata: PerRow | None = None,
) -> Model:
    """A weighted regression of the outcome on the treatment, with the weights' fit in its errors.

    Args:
        data: The table that the weights were made from.
        formula: Such as "y ~ dose + I(dose**2)", or "y ~ d * sex" for an effect that differs by
            sex. Besides the treatment it may hold only things fixed before any treatment.
        weights: What `propensity_weights`, `entropy_weights`, `arm_weights`, `dose_weights` or
            `person_time_weights` gave, or the `.weights` of a result of `ipw` or `ipw_over_time`.
        family: "linear", "logit" for a 0/1 outcome, or "log" for ratios of means.
        cluster: As in `ipw`.
        sample_weights, strata: As in `ipw`. The weights bring those that they were made with.
    """
    if not hasattr(weights, "for_model"):
        raise InputError(
            "weights takes the result of propensity_weights, entropy_weights, arm_weights, "
            "dose_weights or person_time_weights, or an estimate's .weights. Bare numbers do not "
            "say how they were fitted, and the standard errors need that."
        )
    given, (outcome, right) = weights.for_model(), sides(formula)
    family = one_of("family", family, FAMILIES)
    data = given.histories.long.numbered(data) if given.histories else data
    table = table_for_model(given, data, outcome, cluster, sample_weights, strata)
    if given.no_overlap:
        raise Refusal(given.no_overlap)
    terms = ModelTerms.read(on_rows(table.counted, data)[0], right, outcome)
    table = replace(table, others=(*table.others, *terms.design.sources))
    if len(table.arms) > 2 and (name := table.treatment) in terms.design.names:
        raise InputError(
            f"The arms of {name!r} are coded as numbers, so the formula would fit a line through "
            f"them. Write C({name}) for an effect of each, or I({name}) if you mean that line."
        )
    basis = orthonormal(rows_of(terms.design.x, given.w.value > 0))
    z = basis.of(terms.design.x)
    if given.histories:
        given.histories.check(table, terms.data, z, family)

    back = _to_coefficients(terms, basis, z)
    fit = fit_glm(z, table.y, given.w, family)
    return warned(Model(weights, Solved(family, given, table, terms, basis, back, fit)))


def _to_coefficients(terms: ModelTerms, basis: Basis, z: Array) -> Array:
    """The matrix that turns coefficients on the basis into those of the formula's own terms."""
    names = np.array(terms.design.names)
    if not len(names):
        raise InputError("The formula has no terms. Put the treatment after the ~.")
    if basis.kept.all() and not terms.constant:
        raise InputError("Keep the formula's constant, unless a category's levels take its place.")
    if (lost := names[~basis.kept][int(not terms.constant) :]).size:
        raise Refusal(
            f"The term(s) {listed(lost.tolist())} cannot be estimated: among the rows with weight, "
            "each is constant or made up of earlier terms. Remove it, or merge rare levels."
        )
    return basis.to_covariates() if terms.constant else np.linalg.lstsq(terms.design.x, z)[0]
