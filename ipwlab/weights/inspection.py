"""Lecture 07: weights as an object to inspect before any outcome is seen."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import xlogy

from ipwlab.core.arrays import Array, Mask, effective_size
from ipwlab.core.errors import InputError
from ipwlab.core.estimated import weighted_mean
from ipwlab.display import plots
from ipwlab.display.cards import Card, Shown, number
from ipwlab.inputs.columns import listed, nearest
from ipwlab.inputs.row_order import RowOrder
from ipwlab.inputs.table import Table
from ipwlab.weights import diagnostics
from ipwlab.weights.balance import balance_table, curve_balance, largest_smds
from ipwlab.weights.weighting import ForModel, Weighting

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Weights(Shown):
    """A weight for every row, with its diagnostics. Each Series keeps the data's index."""

    _weighting: Weighting
    _stabilized: bool = False
    _order: RowOrder = field(default_factory=lambda: RowOrder({}))

    @cached_property
    def _w(self) -> Array:
        it = self._weighting
        return self.for_model().w.value if self._stabilized else it.w1.value + it.w0.value

    def for_model(self) -> ForModel:
        """These weights as `msm` takes them."""
        it = self._weighting
        share = weighted_mean(it.table.d, it.table.s * it.kept)
        return ForModel(
            tables=(it.table,),
            w=share * it.w1 + (1 - share) * it.w0 if self._stabilized else it.w1 + it.w0,
            population=it.population,
            target=it.target,
            estimand=it.estimand,
            how=(*it.how, *["The weights were stabilised."] * self._stabilized),
            notes=it.notes,
            no_overlap=it.no_overlap,
            order=self._order,
            scores=it.p,
            widening=it.widening,
        )

    @property
    def values(self) -> pd.Series:
        """The weights, times any survey and censoring weights. A row that is left out has zero."""
        return self._weighting.table.labelled(self._w, "weight")

    @property
    def scores(self) -> pd.Series:
        """The scores, before any trimming or clipping."""
        return self._weighting.table.labelled(self._weighting.p, "score", np.nan)

    @property
    def clipped_scores(self) -> pd.Series:
        """The scores behind the weights: `scores`, unless `clip` moved some."""
        return self._weighting.table.labelled(self._weighting.used.value, "score", np.nan)

    @property
    def treated(self) -> pd.Series:
        """Whether each row is treated."""
        return self._weighting.table.labelled(self._weighting.table.d == 1, "treated", False)

    @property
    def kept(self) -> pd.Series:
        """Whether each row is in the population: neither trimmed nor left out."""
        return self._weighting.table.labelled(self._weighting.kept, "kept", False)

    @property
    def estimand(self) -> str:
        """The population that the weights describe, and anything that narrowed it."""
        return self._weighting.estimand

    @property
    def target(self) -> str:
        """That population's short name: ATE, ATT, ATC or ATO."""
        return self._weighting.target

    @property
    def notes(self) -> tuple[str, ...]:
        """What was trimmed or clipped."""
        return self._weighting.notes

    @cached_property
    def checks(self) -> tuple[diagnostics.Diagnostic, ...]:
        """Overlap is judged on the kept rows' unclipped scores, and the rest on the weights."""
        it, table = self._weighting, self._weighting.table
        rows = it.kept & table.observed
        checks = [
            diagnostics.overlap(table.d, it.p, table.s * it.kept, it.target),
            diagnostics.largest_weight(table.d[rows], self._w[rows]),
            diagnostics.effective_share(table.d[rows], self._w[rows], table.s[rows]),
        ]
        if table.design.every_level.shape[1]:
            checks.append(diagnostics.balance_after(table, self._w, it.target, it.check_curves))
        return tuple(checks)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """The checks that failed, in words."""
        it, failed = self._weighting, [check.warning for check in self.checks if not check.passed]
        return (*it.warnings, *([it.no_overlap] if it.no_overlap else []), *failed)

    def summary(self) -> pd.DataFrame:
        """A row per arm, over the kept rows. cv, mad and entropy describe w / mean(w)."""
        treated = self._weighting.table.d == 1
        rows = {"treated": self._describe(treated), "control": self._describe(~treated)}
        return pd.DataFrame.from_dict(rows, orient="index")

    def _describe(self, arm: Mask) -> dict[str, Any]:
        rows = arm & self._weighting.kept
        w = pd.Series(self._w[rows], self._weighting.table.index[rows])
        p = self._weighting.p[rows]
        relative = w / w.mean()
        return {
            "n": len(w),
            "ess": effective_size(w.to_numpy()),
            "min": w.min(),
            "mean": w.mean(),
            "p99": w.quantile(0.99),
            "max": w.max(),
            "cv": relative.std(),
            "mad": (relative - 1).abs().mean(),
            "entropy": xlogy(relative, relative).mean(),
            "zeros": int(np.sum(w == 0)),
            "trimmed": int(arm.sum() - len(w)),
            "score_min": p.min(),
            "score_max": p.max(),
            "largest": list(w.nlargest(5).items()),
        }

    def balance(self, *, full: bool = False) -> pd.DataFrame:
        """Each covariate's standardised mean difference: columns smd_before and smd_after.

        Args:
            full: Make it a paper's "Table 1". This adds each arm's mean (treated_before,
                control_before, treated_after, control_after) and the treated arm's variance over
                the controls' (variance_ratio_before, variance_ratio_after).
        """
        table = balance_table(self._with_covariates, self._w, self.target)
        return table if full else table.iloc[:, :2]

    def curve_balance(self) -> pd.DataFrame:
        """The SMD left in squares, cubes and products, as `balance` would give for such a column.

        `z` tests the part of each term that lower powers do not explain, and `beyond_chance`
        allows for the number of terms.
        """
        terms = curve_balance(self._with_covariates, self._w, self.target)
        return pd.DataFrame(terms.values(), list(terms), ["smd_after", "z", "beyond_chance"])

    @property
    def _with_covariates(self) -> Table:
        if not self._weighting.table.design.every_level.shape[1]:
            raise InputError("A balance table needs covariates. Pass them along with the scores.")
        return self._weighting.table

    def distribution_plot(self, covariate: str, ax: "Axes | None" = None) -> "Axes":
        """Draw one covariate in each arm: as bars before weighting, and as an outline after."""
        table = self._with_covariates
        columns = table.design.every_level
        levels = {
            str(name).partition("[")[2][:-1]: name
            for name in columns
            if str(name).startswith((f"{covariate}[", f"C({covariate})["))
        }
        if str(covariate) in columns:
            x, labels = columns[str(covariate)].to_numpy(), None
        elif levels:
            x, labels = columns[list(levels.values())].to_numpy().argmax(axis=1), list(levels)
        else:
            raise InputError(
                f"{covariate!r} is not among the covariates.{nearest(covariate, columns)} They "
                f"are {listed(columns, 12)}."
            )
        return plots.distribution_plot(x, str(covariate), labels, table.d, table.s, self._w, ax)

    def love_plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the balance table."""
        return plots.love_plot(self.balance(), "weighting", ax)

    def overlap_plot(self, ax: "Axes | None" = None, *, weighted: bool = True) -> "Axes":
        """Draw each arm's scores as bars, and (if `weighted`) as an outline after weighting."""
        it = self._weighting
        return plots.overlap_plot(it.p, it.table.d, it.table.s, self._w if weighted else None, ax)

    def in_words(self) -> str:
        """Their size and the balance that they reach, for a methods section."""
        arms, least = self.summary(), self._w[self._w > 0].min()
        said = (
            f"The weights ran from {number(least)} to {number(arms['max'].max())}, "
            f"with effective sample sizes of {arms.ess['treated']:,.0f} of {arms.n['treated']:,} "
            f"treated and {arms.ess['control']:,.0f} of {arms.n['control']:,} controls."
        )
        if not self._weighting.table.design.names:
            return said
        return f"{said} {largest_smds(self.balance(), 'weighting')}"

    def card(self) -> Card:
        table = self.summary()[["n", "ess", "min", "mean", "p99", "max"]]
        return Card(f"Weights for the {self.estimand}", {}, table, self.notes, self.warnings)
