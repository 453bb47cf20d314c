"""Lecture 23: Rubin's rules, which make one result from those of several imputed tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ipwlab.core.errors import InputError, warned
from ipwlab.core.estimated import Estimated
from ipwlab.display.cards import Card, Shown, number
from ipwlab.inputs.columns import listed
from ipwlab.results import layout
from ipwlab.results.estimate import Estimate, Means
from ipwlab.results.interval import Band, Inference, Interval, Look
from ipwlab.results.methods import Paragraph, methods_of
from ipwlab.results.ratios import Ratio, e_value
from ipwlab.weights.inspection import Weights


def rubin(bands: Sequence[Band]) -> tuple[Band, float]:
    """The pooled estimate, standard error and df, and the share of its variance due to blanks."""
    m, (estimates, ses, dfs) = len(bands), np.array(bands).T
    within, between = np.mean(ses**2), np.var(estimates, ddof=1)
    total = within + (1 + 1 / m) * between
    share = (1 + 1 / m) * between / total if total else 0.0
    df = dfs.mean()  # with no blanks. Barnard and Rubin (1999) keep the pooled df below it
    with np.errstate(divide="ignore"):
        df = 1 / (share**2 / (m - 1) + (1 + 2 / (df + 1)) / (df * max(1 - share, 1e-12)))
    return Band(float(estimates.mean()), float(np.sqrt(total)), float(df)), float(share)


@dataclass(frozen=True)
class _Tables:
    """Stands in for a `Sampling`, so that a pooled interval is built and shown as any other."""

    looks: Sequence[Look]

    @property
    def widening(self) -> object:
        return self.looks[0].sampling.widening

    def look(self) -> Look:
        mean = np.mean([look.effect.value for look in self.looks])
        return Look(Estimated(float(mean), np.zeros(0)), self)  # type: ignore[arg-type]

    def se(self, _: Estimated) -> float:
        return rubin([Band(look.effect.value, look.se) for look in self.looks])[0].se

    def welch(self, _: Estimated) -> tuple[float, float]:
        bands = [Band(it.effect.value, *it.sampling.welch(it.effect)) for it in self.looks]
        return rubin(bands)[0][1:]


def _second_look(each: Sequence[Inference]) -> Look:
    return _Tables([(it.second and it.second()) or it.own for it in each]).look()


class _PooledInference(Inference):
    def band(self, look: Any) -> Band:
        if self.textbook:  # Rubin's t, since m tables measure the spread between them only roughly
            return rubin([Band(one.effect.value, one.se) for one in look.sampling.looks])[0]
        return super().band(look)


def _pooled(each: Sequence[Inference]) -> Inference:
    first, own = each[0], _Tables([it.own for it in each]).look()
    second = first.second and partial(_second_look, each)
    return _PooledInference(first.table, first.method, own, second, first.textbook)


@dataclass(frozen=True, eq=False, repr=False)
class Pooled(Shown):
    """One estimate from several imputed tables.

    Attributes:
        results: Each table's own.
    """

    results: tuple[Any, ...]

    @cached_property
    def _it(self) -> Inference:
        return _pooled([result.inference for result in self.results])

    @property
    def _ratios(self) -> bool:
        return isinstance(self.results[0], Ratio)

    @property
    def estimand(self) -> str:
        """Which effect it is, and for whom."""
        first, *others = dict.fromkeys(result.estimand for result in self.results)
        return first + " in the first table, and likewise in the others" * bool(others)

    @property
    def estimate(self) -> float:
        """The mean of the tables' estimates. For ratios it is the geometric mean."""
        return float((np.exp if self._ratios else float)(self._it.own.effect.value))

    @property
    def se(self) -> float:
        """sqrt(within + (1 + 1/m) between). For ratios it is that of the logarithm."""
        return self._it.own.se

    @property
    def df(self) -> float:
        """The degrees of freedom of its t distribution."""
        return self._it.bands[0].df

    @property
    def fraction_missing(self) -> float:
        """The fraction of missing information: about the share of the variance due to blanks."""
        band, share = rubin(
            [Band(r.inference.own.effect.value, r.inference.own.se) for r in self.results]
        )
        return share + (1 - share) * 2 / (band.df + 3)

    def interval(self, level: float = 0.95) -> Interval:
        """A t interval, stretched if the pooled bias-corrected estimate is over one `se` away."""
        ends = self._it.interval(level)
        return Interval(*np.exp(ends).tolist()) if self._ratios else ends

    @property
    def ci(self) -> Interval:
        """The 95% interval."""
        return self.interval(0.95)

    @property
    def p_value(self) -> float:
        """Two-sided, against no effect. It agrees with `interval`."""
        return self._it.p_value

    @property
    def stretched(self) -> bool:
        """Whether the interval also holds that of the pooled bias-corrected estimate."""
        return self._it.stretched

    def textbook(self) -> "Pooled":
        """The same by Rubin's (1987) rules alone, with no allowance for small samples or bias."""
        return Pooled(tuple(result.textbook() for result in self.results))

    def ratio(self) -> "Pooled":
        """Each table's ratio of means, pooled."""
        return pool(result.ratio() for result in self.results)

    def odds_ratio(self) -> "Pooled":
        """Each table's odds ratio, pooled."""
        return pool(result.odds_ratio() for result in self.results)

    def e_value(self, *, interval: bool = False) -> float:
        """As `Ratio.e_value`, from the pooled ratio of the two means."""
        if not self._ratios:
            raise InputError("An E-value belongs to a ratio. Use .ratio().e_value().")
        return e_value(_pooled([r._of_means for r in self.results]), self.p_value, interval)

    @property
    def means(self) -> Means | None:
        """The means of Y(1) and Y(0), averaged over the tables, where each result has them."""
        each: list[Any] = [getattr(result, "means", None) for result in self.results]
        return each[0] and Means(*np.mean(each, axis=0).tolist())

    def balance(self, *, full: bool = False) -> pd.DataFrame:
        """The weights' balance table, averaged over the tables, and the worst in any of them.

        Args:
            full: Make it a paper's "Table 1", as in `Weights.balance`.
        """
        if self.results[0].weights is None:
            raise InputError(
                f"{self._it.method} has no weights to check. For matches, use each .balance()."
            )
        if full and not isinstance(self.results[0].weights, Weights):
            raise InputError("full=True is for the weights of two arms. Leave it out.")
        each = pd.concat(
            r.weights.balance(full=True) if full else r.weights.balance().iloc[:, :2]
            for r in self.results
        )
        rows = {"level": list(range(each.index.nlevels)), "sort": False}
        worst = each.iloc[:, 1].abs().groupby(**rows).max()
        return each.groupby(**rows).mean().assign(worst_after=worst)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Reasons to doubt the imputation, then each table's own, said once."""
        table, m, kinds = self._it.table, len(self.results), defaultdict(list)
        for result in self.results:
            for doubt in result.warnings:
                kinds[re.split(r"[\d:]", doubt)[0] or re.sub(r"[\d.,]", "", doubt)].append(doubt)
        doubts = [
            same[0]
            if same == same[:1] * m
            else f"In {min(len(same), m)} of {m} tables (the first is quoted): {same[0]}"
            for same in kinds.values()
        ]
        used = table.imputed.used if table.imputed else []
        if unknown := [name for name in table.roles if str(name) not in used]:
            doubts.append(
                f"There is no record that the imputation used {listed(unknown)}. Unless it used "
                "the outcome and the treatment, or what they were made from, the result is biased."
            )
        if table.cluster:
            did = "the imputation drew" if table.imputed else "the imputation may have drawn"
            doubts.append(
                f"The rows are clustered, and {did} each by itself. A covariate that "
                "a whole cluster shares must be imputed in a table with one row for each cluster."
            )
        return tuple(doubts)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was imputed, what else was done to the rows, and any stretch."""
        first, record = self.results[0], self._it.table.imputed
        return (
            *([record.in_words()] if record else []),
            *(f"In the first table: {note}" for note in first._notes),
            *layout.stretch_note(self._it, first._second_look),
        )

    def card(self) -> Card:
        each = [result.inference.own.effect.value for result in self.results]
        facts = {
            "imputed tables": str(len(each)),
            "missing information": f"{self.fraction_missing:.1%}",
            "Monte Carlo error": number(np.std(each, ddof=1) / np.sqrt(len(each))),
        }
        title = (
            "Pooled " + self.results[0].title.removesuffix(self.results[0].estimand) + self.estimand
        )
        return layout.card_of(self._it, title, facts, self.notes, self.warnings, ratio=self._ratios)

    def methods(self) -> Paragraph:
        """A paragraph for a paper's methods section, from what was done, with its references."""
        it, first, m = self._it, self.results[0], len(self.results)
        done = [*([it.table.imputed.as_method()] if it.table.imputed else []), *first._how]
        done += [f"In the first table: {note}" for note in first._notes]
        if first.weights is not None and it.table.design.names:
            worst = (balance := self.balance())["worst_after"].max()
            what = "standardised mean difference" if "smd_after" in balance else "correlation"
            done.append(
                f"After weighting, the largest absolute {what} in any table was {worst:.3f}."
            )
        pooling = (
            f"We did this within each of {m} imputed tables (Leyrat et al. 2019), and pooled the "
            f"{'log ratios' if self._ratios else 'estimates'} by Rubin's rules (Rubin 1987). The "
            f"fraction of missing information was {self.fraction_missing:.1%}."
        )
        n = min(result.n for result in self.results)
        return methods_of(it, self.estimand, n, done, None, self.warnings, pooling)


def pool(results: Iterable[Estimate | Ratio]) -> Pooled:
    """Combine one analysis's results from each of `impute`'s tables, by Rubin's rules.

    Args:
        results: Estimates, or ratios, which are pooled on the log scale.
    """
    found = tuple(results) if isinstance(results, Iterable) else ()
    if len(found) < 2 or not all(isinstance(result, Estimate | Ratio) for result in found):
        raise InputError(
            "pool takes a list of two or more Estimates or ratios, one from each imputed table: "
            "lab.pool([lab.ipw(table, ...) for table in tables]). From a model give .contrast(...),"
            " from survival curves .risk(at), and from a study its .effect."
        )
    for what, kinds in pd.DataFrame(map(_analysis, found)).items():
        if kinds.nunique() > 1:
            shown = f": {listed(kinds.unique(), 2)}" * (what != "model")
            raise InputError(
                f"These results differ in their {what}{shown}. Rubin's rules "
                "are for one analysis, repeated on imputed copies of one table. To set different "
                "analyses side by side, use compare."
            )
    table = found[0].inference.table
    copies = {
        (t.imputed.seed, t.imputed.number) if (t := r.inference.table).imputed else r.estimate
        for r in found
    }
    if len(copies) < (len(found) if table.imputed else 2):
        raise InputError(
            "Some of these results come from the same table, which hides the spread between "
            "imputations. Check that the loop analyses each table, and not the same one each time."
        )
    if table.imputed and (left_out := table.imputed.left_out(table.roles)):
        raise InputError(left_out[0])
    return warned(Pooled(found))


def _analysis(result: Any) -> dict[str, str]:
    """What must agree. Trimming and matching may keep other rows in each table."""
    it, record = result.inference, result.inference.table.imputed
    return {
        "kind": result.title.split(", outcome")[0],
        "outcome": str(it.table.outcome),
        "treatment": str(it.table.treatment),
        "covariates": it.table.covariates,
        "estimand": re.sub(
            r" (of|without) the [\d,]+ (matched|row).*?(\)|rows)$", "", result.estimand
        ),
        "model": re.sub(r"[\d.,]", "", " ".join(result._how)),
        "interval": "textbook" if it.textbook else "default",
        "clusters": str(bool(it.table.cluster)),
        "strata": str(bool(it.table.strata)),
        "survey weights": str(bool(np.ptp(it.table.s))),
        "imputation": f"{record.filled} from {sorted(record.used)}"
        if record
        else f"none on record, {len(it.table.counted):,} rows",
    }
