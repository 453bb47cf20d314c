"""Lecture 11: one-to-one matching on the propensity score."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ipwlab.core.arrays import Array, Positions, stable_order
from ipwlab.core.errors import InputError, Refusal, warn, warned
from ipwlab.core.estimated import mean
from ipwlab.core.sampling import Sampling
from ipwlab.display import plots
from ipwlab.display.cards import Card, Shown
from ipwlab.inputs.columns import outcome_values
from ipwlab.inputs.covariates import Terms
from ipwlab.inputs.options import between, whole
from ipwlab.inputs.table import Table, read_table
from ipwlab.models.likelihood import fit_score
from ipwlab.models.pairing import closest_first, largest_first
from ipwlab.models.separation import few_enough, separation_refusal
from ipwlab.results.conclusion import conclude
from ipwlab.results.estimate import Estimate
from ipwlab.second_look.correction import by_regression
from ipwlab.weights import diagnostics
from ipwlab.weights.balance import balance_table, largest_smds

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Matches(Shown):
    """Pairs of one treated row and one control.

    Attributes:
        scores: Every row's estimated score.
        unmatched: How many treated rows found no partner.
        estimand: The population that the pairs describe.
        notes: Whether ties were broken at random.
        warnings: Reasons to doubt the pairs.
    """

    scores: pd.Series
    unmatched: int
    estimand: str
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    _positions: Positions
    _probability: Array  # of being matched, over the ways in which ties could have been broken
    _balance: pd.DataFrame
    _table: Table
    _data: pd.DataFrame
    _how: str

    @property
    def pairs(self) -> pd.DataFrame:
        """The row labels of each pair, in the order of matching: columns treated and control."""
        treated, control = (self._data.index[rows].to_flat_index() for rows in self._positions.T)
        return pd.DataFrame({"treated": treated, "control": control})

    def differences(self, outcome: str) -> pd.Series:
        """Treated minus control outcome in each pair, under the treated row's label."""
        y, (treated, control) = self._outcome(outcome), self._positions.T
        return pd.Series(y[treated] - y[control], self._data.index[treated], name=outcome)

    def effect(self, outcome: str) -> Estimate:
        """The mean difference. Its standard error takes the pairs as given and independent."""
        table = replace(self._table, outcome=outcome, y=self._outcome(outcome))
        (treated, control), d = self._positions.T, table.d
        mu1, mu0 = mean(table.y[treated]), mean(table.y[control])

        matched = np.bincount(self._positions.ravel(), minlength=len(d))
        influence = np.zeros(len(d))
        influence[treated] = (mu1 - mu0).influence
        w1, w0 = self._probability * d, self._probability * (1 - d)
        result = conclude(
            table,
            "Matching",
            (mu1, mu0),
            Sampling(np.zeros(len(treated), dtype=int), np.ones(len(treated)), (1,)),
            how=[self._how, largest_smds(self._balance, "matching")],
            second_look=by_regression(table, w1, w0, w1),
            kept=matched > 0,
            influence=influence,
            doubts=self.warnings,
            notes=self.notes,
            estimand=self.estimand,
            target="ATT",
            population=table.labelled(matched * d, "population") if self.unmatched else None,
            _pairs=table.index[treated],
        )
        warn(result.warnings[len(self.warnings) :])  # `match` raised the rest
        return result

    def _outcome(self, outcome: str) -> Array:
        return outcome_values(self._data, outcome, self._table.treatment)

    def balance(self, *, full: bool = False) -> pd.DataFrame:
        """As `Weights.balance`, with both SMDs over the whole treated arm's SD."""
        return (self._balance if full else self._balance.iloc[:, :2]).copy()

    def love_plot(self, ax: Axes | None = None) -> Axes:
        """Draw the balance table."""
        return plots.love_plot(self._balance, "matching", ax)

    def card(self) -> Card:
        facts = {
            "pairs": f"{len(self._positions):,}",
            "treated rows unmatched": f"{self.unmatched:,}",
            "largest absolute SMD of a covariate": f"{self._balance['smd_after'].abs().max():.3f}",
        }
        title = f"Matched pairs for the {self.estimand}"
        return Card(title, facts, notes=self.notes, warnings=self.warnings)


def match(
    data: pd.DataFrame,
    treatment: str,
    covariates: Terms,
    *,
    caliper: float | None = 0.05,
    seed: int = 0,
) -> Matches:
    """Pair treated rows with controls on a logit score, closest pair first, using no row twice.

    Args:
        data, treatment, covariates: As in `ipw`.
        caliper: The farthest that partners may be, in standard deviations of the score's logit.
            None matches every treated row, largest score first, as R's MatchIt does. Between
            two controls equally far below and above, the lower score then wins.
        seed: Rows with equal scores are taken in an order drawn from this seed, so that a table
            sorted by outcome cannot bias the pairs.
    """
    table = read_table(data, None, treatment, covariates)
    d, design = table.d, table.design
    if not design.names:
        raise InputError("Matching needs a covariate that varies. Pass at least one.")
    if caliper is None and d.mean() > 0.5:
        raise Refusal(
            f"caliper=None must match all {d.sum():.0f} treated rows, but there are only "
            f"{(1 - d).sum():.0f} controls. Use a caliper, or swap the arms."
        )
    fit = fit_score(design, d, "logit")
    if caliper is None and not few_enough(table, fit.separated & (d == 1), d):
        raise separation_refusal(design, d, fit.separated & (d == 1))

    logit = np.round(fit.t, 10)  # equal covariates must tie, whatever the last digits say
    shuffled = np.random.default_rng(whole("seed", seed, 0)).permutation(len(d))
    order = shuffled[stable_order(logit[shuffled])]
    order = order[~fit.separated[order]]
    if caliper is None:
        pairs = largest_first(order, d, logit)
    else:
        reach = between("caliper", caliper, 0, np.inf) * logit[order].std(ddof=1)
        pairs = closest_first(order, d, logit, reach)
    if len(pairs) < 2:
        raise Refusal(
            f"Only {len(pairs)} pair(s) could be made with caliper={caliper}. Widen it, and check "
            "overlap."
        )

    matched = np.bincount(pairs.ravel(), minlength=len(d)).astype(float)
    balance = balance_table(table, matched, "ATT")
    check = diagnostics.balance_after(table, matched, "ATT", name="Matched balance")
    probability, notes = _among_ties(order, d, logit, matched)
    unmatched = int(d.sum()) - len(pairs)
    narrowed = f" of the {len(pairs):,} matched among {d.sum():,.0f} treated rows"
    rule = f"closest pair first, within a caliper of {caliper} SD of the score's logit"
    how = (
        "We made pairs by greedy nearest-neighbour matching without replacement, "
        f"{rule if caliper else 'largest score first'}. The propensity score (Rosenbaum and Rubin "
        f"1983) came from a logit model on {table.covariates}. The standard error takes the pairs "
        "as given."
    )
    result = Matches(
        table.labelled(fit.scores.value, "score"),
        unmatched,
        "ATT" + narrowed * bool(unmatched),
        notes,
        (*fit.warnings, *[check.warning] * (not check.passed)),
        pairs,
        probability,
        balance,
        table,
        # pandas 3 copies a column when it is edited, so only pandas 2 needs a copy now.
        data.copy(deep=pd.__version__.startswith("2.")),
        how,
    )
    return warned(result)


def _among_ties(
    order: Positions, d: Array, logit: Array, matched: Array
) -> tuple[Array, tuple[str, ...]]:
    """Each row's probability of being matched, among the rows of its arm with the same score."""
    tie = 2 * np.cumsum(np.diff(logit[order], prepend=logit[order[0]]) > 0) + d[order].astype(int)
    probability = np.zeros(len(d))
    probability[order] = np.bincount(tie, matched[order])[tie] / np.bincount(tie)[tie]
    if not (drawn := np.count_nonzero(matched * (probability < 1))):
        return probability, ()
    return probability, (
        f"Ties: {drawn:,} of the matched rows were drawn at random among equal scores, so "
        "another seed gives another estimate. The interval allows for the luck of that draw.",
    )
