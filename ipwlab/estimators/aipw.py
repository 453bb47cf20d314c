"""Lecture 08: augmented inverse probability weighting."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ipwlab.core.errors import InputError, warned
from ipwlab.core.estimands import OF_ROWS
from ipwlab.core.estimated import Fitted, mean
from ipwlab.inputs.covariates import Terms, read_covariates
from ipwlab.inputs.folds import assign_folds, in_words, with_their_copies
from ipwlab.inputs.options import PerRow, on_rows
from ipwlab.inputs.table import read_table
from ipwlab.learners.crossfit import cross_fit
from ipwlab.learners.task import Task
from ipwlab.models.separation import settled_rows
from ipwlab.results.conclusion import from_weights
from ipwlab.results.estimate import Estimate
from ipwlab.weights.censoring import with_censoring
from ipwlab.weights.from_scores import Aim, weigh


def aipw(
    data: pd.DataFrame,
    outcome: str,
    treatment: str,
    covariates: Terms,
    *,
    estimand: str = "ATE",
    propensity_learner: Any = None,
    outcome_learner: Any = None,
    folds: int | PerRow = 5,
    seed: int = 0,
    trim: float | None = None,
    clip: float | None = None,
    cluster: PerRow | None = None,
    sample_weights: PerRow | None = None,
    strata: PerRow | None = None,
    censoring: Terms | None = None,
    outcome_covariates: Terms | None = None,
) -> Estimate:
    """The doubly robust estimate: regression, plus a weighted mean of its residuals.

    Args:
        data, outcome, treatment, covariates: As in `ipw`.
        estimand: "ATE", "ATT" or "ATC".
        propensity_learner: A scikit-learn classifier; by default a small stack.
        outcome_learner: A scikit-learn estimator, fitted in each arm; by default a small stack.
        folds: A number of folds, stratified by treatment, or one fold label per row.
            1 turns cross-fitting off.
        seed: Draws the folds, and seeds any learner that has no seed of its own.
        trim, clip: As in `propensity_weights`. Neither is applied unless you ask.
        cluster, sample_weights, strata, censoring: As in `ipw`. Folds keep clusters whole.
        outcome_covariates: The outcome models' terms, where they differ from the score's.
    """
    survey = cluster, sample_weights, strata
    table = read_table(data, outcome, treatment, covariates, *survey, censoring)
    data, folds = on_rows(table.counted, data, folds)
    aim, y, d = Aim(estimand, trim, clip, OF_ROWS), table.y, table.d
    # A learner smooths over rows whose arm is certain, so look for them before it can.
    settled = settled_rows(table.design, d)
    terms = None
    if outcome_covariates is not None:
        terms = read_covariates(data, outcome_covariates, outcome=outcome, treatment=treatment)
        table = replace(table, others=(*table.others, *terms.sources))

    s = None if sample_weights is None else table.s
    balance = aim.estimand if trim is None and clip is None else "ATO"  # it ignores the tails
    everyone = np.ones(len(d), dtype=bool)
    score = Task(d, everyone, propensity_learner, "propensity_learner", probability=True)
    tasks = {"p": score._replace(weights=s, balance=balance)}
    for name, arm, itself in (("m1", 1, "ATT"), ("m0", 0, "ATC")):
        if aim.estimand != itself or not table.observed.all():  # an arm can speak for itself
            rows = (d == arm) & table.observed
            tasks[name] = Task(y, rows, outcome_learner, "outcome_learner", weights=s, design=terms)
    clusters = with_their_copies(table)
    fold = assign_folds(data, folds, d, seed, clusters)
    fit = cross_fit(table.design, tasks, fold, seed, clusters)
    m1, m0 = fit.predictions.get("m1", y), fit.predictions.get("m0", y)
    p = np.where(settled, d, fit.predictions["p"])
    if p.min() < 0 or p.max() > 1:
        raise InputError("propensity_learner predicted scores outside [0, 1]. Use a classifier.")
    weighting = with_censoring(weigh(table, Fitted(p), aim, settled, fit.warnings))

    w1, w0, target = weighting.w1, weighting.w0, weighting.population
    mu1 = mean(target * m1 + w1 * (y - m1)) / mean(target)
    mu0 = mean(target * m0 + w0 * (y - m0)) / mean(target)

    columns = {**fit.predictions, "p": p, "fold": fold}
    predictions = {
        k: table.labelled(v, k, -1 if k == "fold" else np.nan) for k, v in columns.items()
    }
    how = (
        "We used augmented inverse probability weighting, which is doubly robust (Robins et al. "
        f"1994). {in_words(fold, propensity_score=propensity_learner, outcome=outcome_learner)} "
        f"The covariates were {table.covariates}"
        + (f", and for the outcome {', '.join(terms.names)}." if terms else ".")
    )
    weighting = replace(weighting, check_curves=outcome_learner is not None)  # the stack fits them
    details = {
        "notes": fit.notes,
        "predictions": pd.DataFrame(predictions),
        "nuisance": fit.quality,
    }
    return warned(from_weights(weighting, "AIPW", (mu1, mu0), how=[how], **details))
