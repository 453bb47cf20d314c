"""Weights that were made before the outcome was seen, checked against the table in hand."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ipwlab.core.arrays import Mask
from ipwlab.core.errors import InputError
from ipwlab.core.estimands import WEIGHTS
from ipwlab.inputs.columns import check_table
from ipwlab.inputs.covariates import read_covariates
from ipwlab.inputs.options import PerRow, on_rows, one_of
from ipwlab.inputs.row_order import RowOrder
from ipwlab.inputs.table import Table, read_outcome, read_table, read_treatment
from ipwlab.weights.inspection import Weights
from ipwlab.weights.weighting import ForModel, Weighting


def survey_weights_for(weights: object, data: pd.DataFrame, given: PerRow | None) -> PerRow | None:
    """The survey weights that a table must be read with, to have the rows of these weights."""
    if weights is None:
        return given
    if not isinstance(weights, Weights) or weights._weighting.table.outcome is not None:
        raise InputError(
            "weights= takes the result of propensity_weights or entropy_weights. Bare numbers, "
            "or another estimate's weights, do not say how they were fitted, and the standard "
            "error needs that. Pass survey weights as sample_weights=, and known probabilities as "
            "scores=. Weights for arms, doses or periods go to msm."
        )
    counted = _counted(weights._weighting.table, data)
    return given if given is not None or counted.all() else 1.0 * counted


def reused(
    weights: Weights,
    data: pd.DataFrame,
    table: Table,
    estimand: str | None,
    link: str,
    *others: object,
) -> Weighting:
    """The weights' own fit, joined to this table's outcome. `others` must not have been given."""
    weighting, fitted_on = weights._weighting, weights._weighting.table
    check_rows(fitted_on, weights._order, data, outcome=table.outcome)
    clashes = [
        estimand is not None and one_of("estimand", estimand, WEIGHTS) != weighting.target,
        link != "logit" or any(other is not None for other in others),
        table.design.names and not np.array_equal(table.design.x, fitted_on.design.x),
        other_survey(table, fitted_on),
    ]
    if any(clashes):
        raise InputError(
            f"These weights are for the {weighting.estimand}, and already settle the covariates, "
            "estimand, link, scores, trim, clip, sample_weights and strata. Give those options "
            "when you make the weights, and leave them out here."
        )
    joined = replace(table, design=fitted_on.design, s=fitted_on.s, others=fitted_on.others)
    if fitted_on.strata and not table.strata:
        joined = joined.within(fitted_on.strata)
    return replace(weighting, table=joined)


def check_rows(fitted_on: Table, order: RowOrder, data: pd.DataFrame, outcome: str | None) -> None:
    """Refuse a table other than the one that the weights were fitted on."""
    (rows,) = on_rows(_counted(fitted_on, data), data)
    same = data.index.equals(fitted_on.given_index) and not order.shuffled_in(data)
    if same:
        d, _ = read_treatment(rows, fitted_on.treatment, fitted_on.kind)
        x = read_covariates(rows, fitted_on.design.terms, outcome=outcome).x
        same = np.array_equal(d, fitted_on.d) and np.array_equal(
            x, fitted_on.design.x[:, : x.shape[1]]
        )
    if not same:
        raise InputError(
            "These weights were made for other rows, or these have since been sorted or changed. "
            "Make the weights again from this very table."
        )


def other_survey(table: Table, fitted_on: Table) -> bool:
    """Whether the table has survey weights or strata that the weights were not made with."""
    if not np.array_equal(table.counted, fitted_on.counted):
        return True
    if table.strata and fitted_on.strata and (table.strata.codes != fitted_on.strata.codes).any():
        return True
    return bool(np.ptp(table.s)) and not np.allclose(table.s, fitted_on.s)


def _counted(fitted_on: Table, data: pd.DataFrame) -> Mask:
    check_table(data)
    if len(fitted_on.counted) != len(data):
        raise InputError(
            f"These weights were made for other rows: {len(fitted_on.counted):,} of them, against "
            f"{len(data):,} here. Make the weights again from this very table."
        )
    return fitted_on.counted


def table_for_model(
    given: ForModel, data: pd.DataFrame, outcome: str, *survey: PerRow | None
) -> Table:
    """The weights' own table, with an outcome and with any clusters, survey weights and strata."""
    for fitted_on in given.tables:
        check_rows(fitted_on, given.order, data, outcome)
    fitted_on, (cluster, sample_weights, strata) = given.tables[0], survey
    s = 1.0 * fitted_on.counted if sample_weights is None else sample_weights
    named = read_table(
        data, None, fitted_on.treatment, None, cluster, s, strata, kind=fitted_on.kind
    )
    if other_survey(named, fitted_on):
        raise InputError(
            "These weights were made with other survey weights or strata, or with none. Give "
            "sample_weights= and strata= when you make the weights, which then bring them here."
        )
    if fitted_on.strata and not named.strata:
        named = named.within(fitted_on.strata)
    # Only a row with weight needs an outcome, so weights for censoring can be used.
    (rows,), used = on_rows(fitted_on.counted, data), given.w.value > 0
    y, observed = read_outcome(rows, outcome, fitted_on.treatment, not used.all())
    if (used & ~observed).any():
        read_outcome(rows[used], outcome, fitted_on.treatment, False)
    return replace(
        fitted_on,
        outcome=outcome,
        y=y,
        observed=observed,
        cluster=named.cluster or fitted_on.cluster,
        strata=named.strata,
    )
