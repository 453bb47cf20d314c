"""Lecture 10: synthetic control and its placebo test."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ipwlab.core.arrays import Array, Mask
from ipwlab.core.errors import InputError, Refusal, warn
from ipwlab.core.simplex import simplex_weights
from ipwlab.display import panel_plots
from ipwlab.display.cards import Card, Shown, number
from ipwlab.display.progress_bar import with_progress
from ipwlab.inputs.options import one_of
from ipwlab.inputs.panel import before, fitted_periods, period_text, wide_table
from ipwlab.inputs.predictors import read_importance, read_predictors
from ipwlab.models.importance import choose_importance, donor_weights

if TYPE_CHECKING:
    from matplotlib.axes import Axes

USED = 0.0005  # a smaller weight would print as 0.000


@dataclass(frozen=True, eq=False)
class Matching:
    """What the weights are fitted to. Each table has a column for each unit, the treated first."""

    outcomes: Array  # in the fit periods
    predictors: pd.DataFrame | None
    importance: Array | None  # None leaves it to be chosen

    def solve(self, unit: int, pool: NDArray[np.int_]) -> tuple[Array, Array | None]:
        """The weights that make `unit` from the donors in `pool`, and the importances."""
        if self.predictors is None:
            return simplex_weights(self.outcomes[:, pool], self.outcomes[:, unit]), None
        values = self.predictors.to_numpy()
        spread = values[:, [unit, *pool]].std(axis=1, ddof=1, keepdims=True)
        x = (values[:, pool] - values[:, [unit]]) / np.where(spread > 0, spread, 1)
        y = self.outcomes[:, pool] - self.outcomes[:, [unit]]
        v = choose_importance(x, y) if self.importance is None else self.importance
        return donor_weights(x, y, v), v / v.sum()


@dataclass(frozen=True, eq=False, repr=False)
class Placebos(Shown):
    """Every unit treated in turn.

    Attributes:
        fit: The synthetic control that is being tested.
    """

    fit: "SyntheticControl"
    _gaps: Array  # a row for each period and a column for each unit, the treated one first
    _before: Array  # each unit's mean squared gap before the start
    _ratios: Array

    @property
    def _units(self) -> pd.Index:
        return self.fit._units.insert(0, self.fit.treated)

    @property
    def ratios(self) -> pd.Series:
        """Each unit's mean squared gap after the start over that before it, largest first."""
        order = np.argsort(-self._ratios, kind="stable")
        return pd.Series(self._ratios[order], self._units[order], name="ratio")

    @property
    def pre_rmse(self) -> pd.Series:
        """Each unit's root mean squared gap before the start."""
        return pd.Series(np.sqrt(self._before), self._units, name="pre_rmse")

    @property
    def rank(self) -> int:
        """How many units, the treated one included, have a ratio at least as large as its own."""
        return int(np.sum(self._ratios >= self._ratios[0] * (1 - 1e-9)))

    @property
    def gaps(self) -> pd.DataFrame:
        """Each unit's gap from its own synthetic control, a column per unit."""
        return pd.DataFrame(self._gaps, self.fit._periods, self._units, copy=True)

    @property
    def p_value(self) -> float:
        """The treated unit's rank over the number of units."""
        return self.rank / len(self._ratios)

    @property
    def smallest_p_value(self) -> float:
        """The p-value if the treated unit had ranked first."""
        return 1 / len(self._ratios)

    def plot(self, ax: "Axes | None" = None, *, kind: str = "gaps") -> "Axes":
        """Draw every unit's "gaps", or the ranked "ratios"."""
        fit = self.fit
        if one_of("kind", kind, ["gaps", "ratios"]) == "gaps":
            return panel_plots.placebo_gaps(self.gaps, fit._first, fit.outcome, ax)
        return panel_plots.placebo_ratios(self.ratios, fit.treated, self.rank, self.p_value, ax)

    def card(self) -> Card:
        facts = {
            "first treated period": period_text(self.fit.start),
            "post/pre MSPE ratio": number(self._ratios[0]),
            "rank": f"{self.rank} of {len(self._ratios)}",
            "p-value": f"{self.p_value:.4f}",
            "smallest possible p-value": f"{self.smallest_p_value:.4f}",
        }
        if (it := self.fit._matching).predictors is not None:
            facts["importances"] = "searched for each" if it.importance is None else "as given"
        return Card(f"Placebo test for {self.fit.treated}", facts, warnings=self.fit.warnings)


@dataclass(frozen=True, eq=False, repr=False)
class SyntheticControl(Shown):
    """A weighted average of donors that tracks the treated unit before treatment.

    Attributes:
        treated: The treated unit's label.
        outcome: The name of the outcome column.
        warnings: Reasons to doubt the result.
    """

    treated: Hashable
    outcome: str
    warnings: tuple[str, ...]
    _w: Array
    _y: Array
    _donors: Array  # a row for each period and a column for each donor
    _pre: Mask
    _periods: pd.Index
    _units: pd.Index
    _fitted: Mask
    _matching: Matching
    _v: Array | None

    def _by_period(self, values: Array | Mask, name: str) -> pd.Series:
        return pd.Series(values, self._periods, name=name)

    @property
    def _first(self) -> int:
        return int(self._pre.sum())

    @property
    def start(self) -> Any:
        """The first treated period, as the table has it."""
        return self._periods[self._first]

    @property
    def weights(self) -> pd.Series:
        """Each donor's weight."""
        return pd.Series(self._w, self._units, name="weight")

    @property
    def observed(self) -> pd.Series:
        """The treated unit's outcome in each period."""
        return self._by_period(self._y, "observed")

    @property
    def synthetic(self) -> pd.Series:
        """The weighted donors' outcome in each period."""
        return self._by_period(self._donors @ self._w, "synthetic")

    @property
    def pre(self) -> pd.Series:
        """Whether each period comes before treatment."""
        return self._by_period(self._pre, "pre")

    @property
    def gaps(self) -> pd.Series:
        """Observed minus synthetic, in each period."""
        return (self.observed - self.synthetic).rename("gap")

    @property
    def effect(self) -> float:
        """The mean gap from the start of treatment on."""
        return float(self.gaps[~self.pre].mean())

    @property
    def pre_rmse(self) -> float:
        """The root mean squared gap before treatment."""
        return float(np.sqrt(np.mean(self.gaps[self.pre] ** 2)))

    @property
    def loss(self) -> float:
        """The mean squared gap over the fit periods."""
        return float(np.mean(self.gaps[self._fitted] ** 2))

    @property
    def importance(self) -> pd.Series | None:
        """Each predictor's importance, scaled to sum to one. None if there are no predictors."""
        return None if self._v is None else self.balance()["importance"]

    def balance(self) -> pd.DataFrame:
        """Each predictor in the treated unit, its synthetic control and the average donor."""
        if (x := self._matching.predictors) is None:
            raise InputError("This fit has no predictors. Pass predictors=, or look at .gaps.")
        own, donors = x.iloc[:, 0], x.iloc[:, 1:]
        columns = {"treated": own, "synthetic": donors @ self._w, "donor mean": donors.mean(axis=1)}
        return pd.DataFrame(columns | {"importance": self._v}, x.index.copy())

    def _gaps_without(self, donor: int, *, placebo: bool) -> Array:
        """Take one donor from the pool, and fit the treated unit, or that donor, from the rest."""
        if len(self._units) < 2:
            raise Refusal("This check needs two donors or more. Add units to the table.")
        pool = np.delete(np.arange(len(self._units)), donor)
        w, _ = self._matching.solve(donor + 1 if placebo else 0, pool + 1)
        return (self._donors[:, donor] if placebo else self._y) - self._donors[:, pool] @ w

    def leave_one_out(self) -> pd.DataFrame:
        """The gaps after a new fit without each donor that has weight, a column for each."""
        used = np.flatnonzero(self._w >= min(USED, self._w.max())).tolist()
        gaps = [self._gaps_without(j, placebo=False) for j in with_progress(used, "Refits")]
        return pd.DataFrame(np.column_stack(gaps), self._periods, self._units[used])

    def placebos(self) -> Placebos:
        """Fit each donor from the other donors. The treated unit stays out of their pools.

        Importances that were given are kept. Otherwise each placebo chooses its own.
        """
        pre, each = self._pre, with_progress(range(len(self._units)), "Placebos")
        gaps = np.column_stack([self.gaps, *(self._gaps_without(j, placebo=True) for j in each)])
        outcomes = np.column_stack([self._y, self._donors])
        gaps[np.abs(gaps) <= _rounding(outcomes)] = 0
        before, after = np.mean(gaps[pre] ** 2, axis=0), np.mean(gaps[~pre] ** 2, axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = np.where(after == 0, 0, after / before)  # no gap at all is no evidence
        return Placebos(self, gaps, before, ratios)

    def plot(self, ax: "Axes | None" = None, *, kind: str = "paths") -> "Axes":
        """Draw the observed and synthetic "paths", or the "gap" between them."""
        if one_of("kind", kind, ["paths", "gap"]) == "paths":
            return panel_plots.paths(
                self.observed, self.synthetic, self._first, self.treated, self.outcome, ax
            )
        return panel_plots.gap(self.gaps, self.effect, self._first, self.treated, self.outcome, ax)

    def card(self) -> Card:
        facts = {
            "first treated period": period_text(self.start),
            "mean gap after": number(self.effect),
            "RMSE before": number(self.pre_rmse),
            "periods before": str(self.pre.sum()),
            "periods after": str((~self.pre).sum()),
            "donors": str(len(self.weights)),
        }
        used = self.weights[self.weights >= USED].sort_values(ascending=False)
        notes = ["Weights: " + ", ".join(f"{name} {w:.3f}" for name, w in used.items()) + "."]
        title = f"Synthetic control for {self.treated}, outcome {self.outcome}"
        table = None if self._v is None else self.balance()
        if table is not None or (self._fitted != self._pre).any():
            y, periods = self._matching.outcomes, self._periods[self._fitted]
            least = np.mean((y[:, 0] - y[:, 1:] @ simplex_weights(y[:, 1:], y[:, 0])) ** 2)
            notes.append(
                f"Loss: {number(self.loss)}, the mean squared gap in {len(periods)} period(s) from "
                f"{period_text(periods[0])} to {period_text(periods[-1])}. No weights can go below "
                f"{number(float(least))}."
            )
        x = self._matching.predictors
        if x is not None and (abs(x @ np.append(-1, self._w)) < 1e-8 * x.std(axis=1)).all():
            notes.append(
                "Every predictor is matched exactly, so the importances play no part. Of the "
                "weights that do that, these have the least loss."
            )
        return Card(title, facts, table, notes, self.warnings)


def synthetic_control(
    panel: pd.DataFrame,
    outcome: str,
    unit: str,
    time: str,
    *,
    treated: Hashable,
    start: Any,
    predictors: pd.DataFrame | None = None,
    importance: Mapping[Any, float] | Iterable[float] | None = None,
    fit_periods: Iterable[Any] | slice | None = None,
) -> SyntheticControl:
    """Weight the other units to resemble `treated` as closely as possible before `start`.

    `panel` has one row for each unit and period. `start` is the first treated period. The
    weights are non-negative and sum to one. They minimise the mean squared gap over
    `fit_periods`, a list or a slice, which by default is every period before `start`.

    With `predictors`, a table with a row for each unit, they minimise the squared differences in
    its standardised columns instead, each times its `importance`. Unless you give those, a search
    chooses them to make that mean squared gap small.
    """
    wide = wide_table(panel, outcome, unit, time, treated)
    units = wide.columns[wide.columns != treated]
    wide = wide.iloc[:, np.argsort(wide.columns != treated, kind="stable")]  # the treated first
    pre = before(wide.index, start)
    fitted = fitted_periods(wide.index, pre, fit_periods)
    x, given = None, None
    if predictors is not None:
        x = read_predictors(predictors, wide, pre)
        given = None if importance is None else read_importance(importance, x.index)
    elif importance is not None:
        raise InputError("importance= weights the predictors. Pass predictors= too.")
    outcomes = wide.to_numpy()

    matching = Matching(outcomes[fitted], x, given)
    w, v = matching.solve(0, 1 + np.arange(len(units)))

    y, donors = outcomes[:, 0], outcomes[:, 1:]
    doubts = _doubts(y, donors, w, pre, fitted, treated)
    warn(doubts)
    return SyntheticControl(
        treated, outcome, tuple(doubts), w, y, donors, pre, wide.index, units, fitted, matching, v
    )


def _rounding(outcomes: Array) -> Array:
    """For each unit, the size of gap that is only floating-point error."""
    return 1e-12 * np.abs(outcomes).max(axis=0)


def _doubts(
    y: Array, donors: Array, w: Array, pre: Mask, fitted: Mask, treated: Hashable
) -> list[str]:
    misses = donors[fitted] - y[fitted, None]
    y, donors, doubts = y[pre], donors[pre], []
    rmse, slack = np.sqrt(np.mean((y - donors @ w) ** 2)), _rounding(y)
    outside = (y > donors.max(axis=1) + slack) | (y < donors.min(axis=1) - slack)
    if outside.mean() > 0.25:  # noise alone can do it now and then
        doubts.append(
            f"{treated} lies outside the donors' range in {outside.sum()} of {len(y)} periods "
            "before treatment, where no weighted average can reach it. Add donors, or put the "
            "outcome on a comparable scale, such as per head."
        )
    if rmse > y.std() / 2 + slack:  # a ratio, so the outcome's units do not matter
        doubts.append(
            f"Poor fit before treatment: the RMSE, {number(rmse)}, is over half of the treated "
            f"unit's own standard deviation then, {number(y.std())}. Later gaps may be misfit."
        )
    if np.sqrt(np.mean((misses @ w) ** 2)) <= slack and np.linalg.matrix_rank(misses) < len(w) - 1:
        doubts.append(
            f"The fit is exact with {len(w)} donors in {len(misses)} periods, and other "
            "weights may fit as well and give another effect. Use more periods or fewer donors."
        )
    return doubts
