"""Lecture 15: ratios of the same two means, with intervals on the log scale."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ipwlab.core.errors import InputError, Refusal
from ipwlab.core.estimated import Estimated
from ipwlab.display.cards import Card, Shown
from ipwlab.inputs.table import Table
from ipwlab.results import layout
from ipwlab.results.interval import Inference, Interval
from ipwlab.second_look.correction import SecondLook

Contrast = Callable[[Estimated, Estimated], Estimated]


def log_ratio(mu1: Estimated, mu0: Estimated) -> Estimated:
    """It is NaN unless both are positive, which a bias-corrected mean need not be."""
    return (mu1 / mu0).log() if min(mu1.value, mu0.value) > 0 else mu1 * np.nan


def log_odds_ratio(mu1: Estimated, mu0: Estimated) -> Estimated:
    return log_ratio(mu1, mu0) - log_ratio(1 - mu1, 1 - mu0)


LINKS: dict[str, Contrast] = {"linear": operator.sub, "logit": log_odds_ratio, "log": log_ratio}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ratio(Shown):
    """A ratio of means, of risks or of odds.

    Attributes:
        estimand: The population that it describes.
        warnings: Reasons to doubt the result.
        title: Its kind, the method, the outcome and the estimand, in a line.
        inference: As an Estimate's, for the ratio's logarithm.
        n: The rows used.
        weights: The very weights that were used, where there are any.
    """

    estimand: str
    warnings: tuple[str, ...]
    title: str
    inference: Inference
    n: int
    weights: Any
    _how: tuple[str, ...]
    _of_means: Inference  # the same for the ratio of the means, which an E-value needs
    _notes: tuple[str, ...]
    _second_look: SecondLook | None

    @property
    def estimate(self) -> float:
        """The ratio. No effect is 1."""
        return float(np.exp(self.inference.own.effect.value))

    @property
    def se_of_log(self) -> float:
        """The sandwich standard error of its logarithm."""
        return self.inference.own.se

    def interval(self, level: float = 0.95, *, textbook: bool = False) -> Interval:
        """The interval for the logarithm, as in `Estimate.interval`, turned back into ratios."""
        logs = (self.textbook() if textbook else self).inference.interval(level)
        return Interval(*np.exp(logs).tolist())

    @property
    def ci(self) -> Interval:
        """The 95% interval."""
        return self.interval(0.95)

    @property
    def p_value(self) -> float:
        """Two-sided, against a ratio of 1."""
        return self.inference.p_value

    @property
    def stretched(self) -> bool:
        """Whether the interval also holds that of the ratio of the bias-corrected means."""
        return self.inference.stretched

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done to the rows, and whether the interval was stretched."""
        stretch = layout.stretch_note(self.inference, self._second_look)
        return (*self._notes, *stretch, *layout.one_of_many(self.inference.table))

    def textbook(self) -> Self:
        """The same ratio with the Wald interval for its logarithm."""
        own, of_means = (replace(it, textbook=True) for it in (self.inference, self._of_means))
        return replace(self, inference=own, _of_means=of_means)

    def e_value(self, *, interval: bool = False) -> float:
        """The least risk ratio, with both treatment and outcome, of a confounder that explains it.

        It is RR + sqrt(RR (RR - 1)), with RR the ratio of the two means turned to exceed 1. An
        odds ratio uses that same RR, so it needs no rare-outcome approximation.

        Args:
            interval: Give it for the end of the 95% interval nearer to 1. It is 1 if that holds 1.
        """
        return e_value(self._of_means, self.p_value, interval)

    def card(self) -> Card:
        facts = {
            "E-value": f"{self.e_value():.2f}",
            "E-value of the interval": f"{self.e_value(interval=True):.2f}",
        }
        return layout.card_of(
            self.inference, self.title, facts, self.notes, self.warnings, ratio=True
        )


def e_value(of_means: Inference, p_value: float, interval: bool) -> float:
    log = abs(of_means.own.effect.value)
    if interval:
        low, high = of_means.interval(0.95)
        log = max(low, -high, 0) if p_value < 0.05 else 0
    return float(np.exp(log) + np.sqrt(np.exp(log) * np.expm1(log)))


def name_of(table: Table, means: tuple[Estimated, Estimated], odds: bool) -> str:
    """What the ratio is called, once it is certain that it makes sense for this outcome."""
    y = table.y[table.observed]
    binary = bool(((y == 0) | (y == 1)).all())
    if odds and not binary:
        raise InputError(
            f"An odds ratio needs a 0/1 outcome, and {table.outcome!r} runs from {y.min():g} to "
            f"{y.max():g}. Report the difference, or code the event as 1 and the rest as 0."
        )
    if y.min() < 0:
        raise InputError(
            f"A ratio needs an outcome that counts up from zero, and {table.outcome!r} goes down "
            f"to {y.min():g}. Report the difference."
        )
    for mu, arm, label in zip(means, (1, 0), ("treated", "control"), strict=True):
        seen = y[table.d[table.observed] == arm] if table.kind == "binary" else y
        if min(mu.value, seen.max()) <= 0 or (odds and max(mu.value, seen.min()) >= 1):
            raise Refusal(
                f"The {label} arm has no events or nothing else, or its estimated mean, "
                f"{mu.value:.3g}, is out of range. That leaves no ratio: report the difference."
            )
    return "Odds ratio" if odds else "Risk ratio" if binary else "Ratio of means"
