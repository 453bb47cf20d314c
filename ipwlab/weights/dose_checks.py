"""Lecture 20: whether a dose's weights can be trusted."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ipwlab.core.arrays import Array, effective_size
from ipwlab.core.thresholds import BALANCED_SMD
from ipwlab.display import model_plots, plots
from ipwlab.display.cards import number
from ipwlab.inputs.table import Table
from ipwlab.weights import diagnostics
from ipwlab.weights.balance import moments
from ipwlab.weights.diagnostics import LEAST_EFFECTIVE, Diagnostic
from ipwlab.weights.several import ModelWeights, sizes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# With normal densities, E[w^2] = (1 - R^2) / sqrt(1 - 4 R^2), which is infinite from here on.
MOST_EXPLAINED = 0.25
MOST_HEAPED = 0.2


@dataclass(frozen=True, eq=False, repr=False)
class DoseWeights(ModelWeights):
    """Weights for a dose, with their diagnostics. Each Series keeps the data's index."""

    _predicted: Array

    @property
    def predicted(self) -> pd.Series:
        """The dose that each row's covariates predict."""
        return self._table.labelled(self._predicted, "predicted", np.nan)

    def summary(self) -> pd.DataFrame:
        """The weights of all the rows, which should average one, and in each third of the doses."""
        a, w = self._table.d, self._it.w.value
        third = np.searchsorted(np.quantile(a, [1 / 3, 2 / 3]), a)
        parts = [rows for k in range(3) if (rows := third == k).any()]
        rows = {f"{a[rows].min():.4g} to {a[rows].max():.4g}": sizes(w[rows]) for rows in parts}
        return pd.DataFrame.from_dict({"all": sizes(w), **rows}, orient="index")

    def balance(self) -> pd.DataFrame:
        """Each covariate's correlation with the dose: correlation_before and correlation_after."""
        before, after = map(self._correlations, (self._table.s, self._it.w.value))
        names = self._table.design.every_level.columns.rename("covariate")
        return pd.DataFrame({"correlation_before": before, "correlation_after": after}, names)

    def _correlations(self, w: Array) -> Array:
        x, a = self._table.design.every_level.to_numpy(), self._table.d
        w, centred = w / w.sum(), a - w @ a / w.sum()
        _, means, squares, _, varying = moments(x, w[None], 1)
        variances = (squares - means**2)[0] * (w @ centred**2)
        return (w * centred) @ x / np.where(varying, variances**0.5, np.inf)

    @cached_property
    def checks(self) -> tuple[Diagnostic, ...]:
        """The residuals' shape and variance, the largest weight, the effective size and balance."""
        table, w = self._table, self._it.w.value
        share = effective_size(w) / effective_size(table.s)
        largest = diagnostics.largest_weight(np.zeros(len(w)), w, ["dosed"])
        found = (
            *_residual_checks(table.d, self._predicted),
            replace(
                largest,
                finding=largest.finding.replace("dosed ", "").replace("its arm's", "the"),
                remedy="Inspect that row, or narrow the population.",
            ),
            Diagnostic(
                "Effective size",
                share >= LEAST_EFFECTIVE,
                share,
                LEAST_EFFECTIVE,
                f"the rows count as {effective_size(w):,.1f}, {share:.0%} of their number",
                f"at least {LEAST_EFFECTIVE:.0%}",
                "The interval may be too short: narrow the population or the range of doses.",
            ),
        )
        return (*found, self._balance()) if table.design.names else found

    def _balance(self) -> Diagnostic:
        left = np.abs(self._correlations(self._it.w.value))
        name = self._table.design.every_level.columns[left.argmax()]
        return Diagnostic(
            "Balance",
            bool(left.max() < BALANCED_SMD),
            float(left.max()),
            BALANCED_SMD,
            f"the largest correlation with the dose left is {left.max():.3f} ({name})",
            f"under {BALANCED_SMD}",
            "Add higher-order terms to the covariates, or transform the dose.",
        )

    def love_plot(self, ax: Axes | None = None) -> Axes:
        """Draw the balance table."""
        table = self.balance().set_axis(["smd_before", "smd_after"], axis=1)
        ax = plots.love_plot(table, "weighting", ax, measure="correlation")
        ax.set_xlabel("Absolute correlation with the dose")
        return ax

    def overlap_plot(self, ax: Axes | None = None) -> Axes:
        """Draw each row's dose against its predicted dose, larger where its weight is."""
        table = self._table
        return model_plots.dose_plot(
            table.d, self._predicted, self._it.w.value, table.treatment, ax
        )

    def in_words(self) -> str:
        """Their size and the balance that they reach, for a methods section."""
        w, (before, after) = self._it.w.value, self.balance().abs().max()
        return (
            f"The weights ran from {number(w.min())} to {number(w.max())}, with a mean of "
            f"{number(w.mean())} and an effective sample size of {effective_size(w):,.0f}. The "
            f"largest absolute correlation of a covariate with the dose was {before:.3f} before "
            f"weighting and {after:.3f} after."
        )


def _residual_checks(dose: Array, predicted: Array) -> tuple[Diagnostic, Diagnostic]:
    """Each limit is what would be plain to the eye, plus what chance adds in a small table."""
    n, residual = len(dose), dose - predicted
    z = np.sort((residual - residual.mean()) / residual.std())
    distance = float(np.abs(ndtr(z) - (np.arange(n) + 0.5) / n).max())  # Kolmogorov's
    heap = float(np.unique(dose, return_counts=True)[1].max() / n)
    limit = 0.03 + 1 / n**0.5
    order = np.argsort(predicted, kind="stable")
    sds = [residual[rows].std() for rows in np.array_split(order, 3)]
    ratio, most = (max(sds) / max(min(sds), 1e-300), 1.25 + 6 / n**0.5)
    return (
        Diagnostic(
            "Normality",
            distance <= limit and heap <= MOST_HEAPED,
            distance,
            limit,
            f"{heap:.0%} of the rows share one dose, and the residuals have a skewness of "
            f"{np.mean(z**3):.1f} and a Kolmogorov distance of {distance:.2f} from a normal",
            f"a distance of at most {limit:.2f}, and at most {MOST_HEAPED:.0%} at one dose",
            "Transform a skewed dose. For a heap, cut the dose into groups and use arm_weights.",
        ),
        Diagnostic(
            "Constant variance",
            bool(ratio <= most or np.ptp(predicted) == 0),
            float(ratio),
            most,
            f"the residuals' SD differs by a factor of {ratio:.2f} between thirds of the "
            "predicted dose",
            f"at most {most:.2f}",
            "Transform the dose, as with its logarithm, or cut it into groups for arm_weights.",
        ),
    )


def no_overlap(table: Table, predicted: Array, explained: float) -> str | None:
    if explained < MOST_EXPLAINED:
        return None
    low, high = np.quantile(predicted, [0.1, 0.9])
    most = np.quantile(table.d[predicted <= low], 0.99)
    least = np.quantile(table.d[predicted >= high], 0.01)
    return (
        f"No overlap: the covariates explain {explained:.0%} of the variance of "
        f"{table.treatment!r}, and from {MOST_EXPLAINED:.0%} on these weights have an infinite "
        f"variance. Doses above {most:.3g} have almost no counterpart in the tenth of the rows "
        f"predicted the least, nor doses below {least:.3g} in the tenth predicted the most. "
        "Narrow the population by the covariates, cut the dose into groups for arm_weights with "
        "estimand='ATO', or estimate one slope with dml."
    )
