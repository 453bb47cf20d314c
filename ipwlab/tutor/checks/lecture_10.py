"""Checks for lecture 10: synthetic control."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ipwlab.core.arrays import Array, Mask
from ipwlab.course.datasets import load
from ipwlab.estimators.synthetic import SyntheticControl, synthetic_control
from ipwlab.tutor.exercise import Choice, Exercise, Function, Mistake, Number, Slip

PLACEBOS = "Placebos"
WEIGHTS = "The weights"


def _gap_tables() -> list[tuple[Array, Mask]]:
    """Gaps, with a row per period and the treated unit's column first, and the rows before."""
    tiny = np.array(
        [[1.0, 1, 2, 1, 4], [-1, -1, -2, 1, -4], [2, 5, 2, 2, 8], [4, -5, 2, -2, 8]],
    )
    tables = [(tiny, np.arange(4) < 2)]
    for seed, (periods, units) in enumerate([(10, 12), (16, 25), (24, 40)]):
        rng = np.random.default_rng(seed)
        before = np.arange(periods) < periods - 4
        gaps = rng.normal(size=(periods, units))
        gaps[~before] *= rng.uniform(1, 4, units)
        gaps[:, 1:] *= rng.uniform(0.5, 3, units - 1)
        gaps[~before, 0] = rng.normal(3 * (-1) ** seed, 0.5, 4)
        tables.append((gaps, before))
    return tables


def _mspe(gaps: Array) -> Array:
    return np.mean(gaps**2, axis=0)


def _ratios(gaps: Array, before: Mask) -> Array:
    return _mspe(gaps[~before]) / _mspe(gaps[before])


def _kept(gaps: Array, before: Mask, limit: float) -> Array:
    errors = _mspe(gaps[before])
    return gaps[:, errors <= limit * errors[0]]


def _share(statistics: Array) -> float:
    return float(np.mean(statistics >= statistics[0]))


def _p_value(gaps: Array, before: Mask, limit: float) -> float:
    return _share(_ratios(_kept(gaps, before, limit), before))


def _uncounted(gaps: Array, before: Mask, limit: float, *, below: bool) -> float:
    """The p-value with the treated unit left out of the count, and perhaps of the total."""
    ratios = _ratios(_kept(gaps, before, limit), before)
    return np.sum(ratios[1:] >= ratios[0]) / (len(ratios) - below)


def _two_donors() -> list[tuple[Array, Array, Array]]:
    cases: list[tuple[Array, Array, Array]] = [
        (np.array([3.0, 2, 5]), np.array([4.0, 4, 6]), np.array([2.0, 2, 2]))
    ]
    for seed, share in enumerate([0.2, 1.5, -0.4, 0.8]):
        rng = np.random.default_rng(seed)
        a, b = rng.normal(12, 3, 10), rng.normal(9, 3, 10)
        cases.append((share * a + (1 - share) * b + rng.normal(size=10), a, b))
    return cases


def _slope(y: Array, x: Array) -> float:
    return float(y @ x / (x @ x))


def _rescaled_regression(y: Array, a: Array, b: Array) -> float:
    slopes = np.linalg.lstsq(np.column_stack([a, b]), y, rcond=None)[0]
    return float(np.clip(slopes[0] / slopes.sum(), 0, 1))


@cache
def _indexed(first: int, last: int, start: int = 1989, *, donors_too: bool = True) -> float:
    """California's mean gap, with each state's sales as a percentage of its mean in these years."""
    panel = load("prop99")
    rows = panel.year.between(first, last)
    if not donors_too:
        rows |= panel.state != "California"
    usual = panel[rows].groupby("state").cigsale.mean()
    panel["y"] = 100 * panel.cigsale / panel.state.map(usual)
    return synthetic_control(panel, "y", "state", "year", treated="California", start=start).effect


@cache
def _quiet_worlds() -> tuple[Array, Array, Array]:
    """Unit 0's ratio, its p-value and the largest ratio in each of 200 panels with no treatment."""
    index = pd.MultiIndex.from_product([range(13), range(20)], names=["period", "unit"])
    panel, results = index.to_frame(index=False), []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        y = rng.normal(0, 4, (13, 3)) @ rng.uniform(size=(3, 20)) + rng.normal(size=(13, 20))
        fit = synthetic_control(
            panel.assign(y=y.ravel()), "y", "unit", "period", treated=0, start=8
        )
        placebos = fit.placebos()
        results.append((placebos.ratios.loc[0], placebos.p_value, placebos.ratios.max()))
    ratios, p_values, largest = np.transpose(results)
    return ratios, p_values, largest


def _false_alarms() -> float:
    return float(np.mean(_quiet_worlds()[1] <= 0.05))


@cache
def _texas(start: int) -> SyntheticControl:
    panel = load("texas")
    return synthetic_control(panel, "bmprison", "state", "year", treated="Texas", start=start)


def _texas_main(start: int = 1993) -> tuple[float, float]:
    return _texas(start).effect, _texas(start).placebos().p_value


def _early_gap(start: int = 1990) -> float:
    return float(_texas(start).gaps.loc[1990:1992].mean())


def _interval(after: Array, bar: float, spread: float = 1) -> tuple[float, float]:
    """The constants that leave these gaps with a mean square no larger than the bar."""
    half = np.sqrt(bar - spread * after.var())
    return after.mean() - half, after.mean() + half


def _bar(gaps: Array, before: Mask, k: int, first: int = 1) -> float:
    """The MSPE after the start that ties the treated unit with the k-th largest ratio."""
    return float(np.sort(_ratios(gaps, before)[first:])[-k] * _mspe(gaps[before])[0])


def _town(
    *, synthetic: float = 50, sign: int = 1, count: int = 3, units: int = 8
) -> tuple[float, float]:
    return sign * (43 - synthetic), count / units


def _in_packs() -> float:
    return synthetic_control(
        load("prop99"), "cigsale", "state", "year", treated="California", start=1989
    ).effect


def _predictor_tables() -> list[tuple[Array, Array]]:
    """Rows for the treated unit and two donors, and importances."""
    cases = [(np.array([[30.0, 5], [40, 9], [0, 4]]), np.array([3.0, 1]))]
    for seed, share in enumerate([0.3, 1.8, -0.8, 0.7]):
        rng = np.random.default_rng(seed)
        a, b = rng.normal(5, 1, (2, 4))
        own = b + (a - b) * (share + rng.uniform(-0.5, 0.5, 4))
        cases.append((np.array([own, a, b]) * [1, 1000, 0.1, 20], rng.uniform(0.2, 3, 4)))
    return cases


def _from_predictors(
    x: Array,
    v: Array,
    *,
    scale: Callable[[Array], Any] = lambda x: x.std(axis=0),
    power: float = 1,
    limits: tuple[float, float] = (0, 1),
    rows: tuple[int, int, int] = (0, 1, 2),
) -> float:
    own, a, b = (x / scale(x) * np.sqrt(v**power))[list(rows)]
    return float(np.clip(_slope(own - b, a - b), *limits))


EXERCISES: dict[str, Exercise] = {
    "10.0": Number(
        title="A gap and a p-value",
        section=PLACEBOS,
        solution=_town,
        mistakes=[
            Slip(
                {"synthetic": (30 + 55) / 2},
                "You averaged the two donors equally. Multiply each by its weight.",
                section=WEIGHTS,
            ),
            Slip(
                {"synthetic": 0.8 * 30 + 0.2 * 55},
                "Each donor has the other's weight.",
                section=WEIGHTS,
            ),
            Slip(
                {"synthetic": 50 / 2},
                "You divided the weighted sum by two. The weights already add up to one.",
                section=WEIGHTS,
            ),
            Slip(
                {"sign": -1},
                "The gap is the town minus its synthetic control, in that order.",
                section=WEIGHTS,
            ),
            Slip(
                {"count": 2},
                "Your count leaves out the town. Its own ratio is as large as itself.",
            ),
            Slip(
                {"count": 6},
                "You counted the ratios at or below the town's. A large ratio is the surprising "
                "kind.",
            ),
            Slip(
                {"count": 5},
                "You counted the ratios below the town's. A large ratio is the surprising kind.",
            ),
            Slip(
                {"units": 7},
                "You divided by the number of placebos. The town is one of the units too.",
            ),
            Slip(
                {"units": 1},
                "You gave a count. Divide it by the number of units.",
            ),
            Mistake(
                lambda: (-7, 2 / 7),
                "You left the town out of both the count and the total. It is one of the units "
                "that might have been treated.",
            ),
            Mistake(
                lambda: (50, 3 / 8),
                "Your first number is the synthetic town. The gap compares the real town with it.",
            ),
        ],
    ),
    "10.1": Function(
        title="Only the placebos that fit",
        section=PLACEBOS,
        solution=_p_value,
        cases=lambda: [(*t, k) for t, k in zip(_gap_tables(), [4.0, 4.0, 3.0, 2.0], strict=True)],
        mistakes=[
            Mistake(
                lambda gaps, before, limit: _uncounted(gaps, before, limit, below=True),
                "You left the treated unit out of both the count and the total. It is one of the "
                "units that might have been treated, so a p-value of zero is impossible.",
            ),
            Mistake(
                lambda gaps, before, limit: _uncounted(gaps, before, limit, below=False),
                "You counted only the ratios above the treated unit's. Its own ratio counts too.",
            ),
            Mistake(
                lambda gaps, before, limit: _p_value(gaps, before, np.inf),
                "Every placebo is still in your test. Drop those that fit badly before ranking.",
            ),
            Mistake(
                lambda gaps, before, limit: _p_value(gaps, before, limit * (1 - 1e-9)),
                "You dropped a unit that is exactly at the limit. It stays, as the treated unit "
                "itself must when the limit is 1.",
            ),
            Mistake(
                lambda gaps, before, limit: _p_value(gaps, before, limit**2),
                "You applied the limit to the RMSE. It is a limit on the mean squared gap.",
            ),
            Mistake(
                lambda gaps, before, limit: _share(_mspe(_kept(gaps, before, limit)[~before])),
                "You ranked the later gaps alone. Judge each unit against its own earlier fit.",
            ),
            Mistake(
                lambda gaps, before, limit: (
                    _p_value(gaps, before, limit)
                    * _kept(gaps, before, limit).shape[1]
                    / gaps.shape[1]
                ),
                "You divided by the number of all the units. Those that you dropped must leave "
                "the total too.",
            ),
            Mistake(
                lambda gaps, before, limit: (
                    _p_value(gaps, before, limit) * _kept(gaps, before, limit).shape[1]
                ),
                "That is the treated unit's rank. Divide it by the number of units that remain.",
            ),
            Mistake(
                lambda gaps, before, limit: _share(-_ratios(_kept(gaps, before, limit), before)),
                "You counted from the wrong end, or your ratio is upside down. A large gap "
                "after a small one is the surprising case.",
            ),
            Mistake(
                lambda gaps, before, limit: (
                    _uncounted(gaps, before, limit, below=True)
                    + 1 / (_kept(gaps, before, limit).shape[1] - 1)
                ),
                "You divided by the number of placebos. The treated unit belongs in the total "
                "as well as the count.",
            ),
        ],
    ),
    "10.2": Function(
        title="Two donors",
        section=WEIGHTS,
        solution=lambda y, a, b: np.clip(_slope(y - b, a - b), 0, 1),
        cases=_two_donors,
        mistakes=[
            Mistake(
                lambda y, a, b: _slope(y - b, a - b),
                "That is the bottom of the parabola, which can lie off the simplex. What is the "
                "best allowed weight when it does?",
                "The convex hull, and why the weights are sparse",
            ),
            Mistake(
                lambda y, a, b: max(_slope(y - b, a - b), 0),
                "You kept A's weight from going negative. B's weight must not be negative either.",
            ),
            Mistake(
                lambda y, a, b: np.clip(_slope(y - a, b - a), 0, 1),
                "That is the weight on donor B. Return the weight on A.",
            ),
            Mistake(
                lambda y, a, b: np.clip(np.polyfit(a - b, y - b, 1)[0], 0, 1),
                "Your slope comes from a regression with an intercept. The loss has none: the "
                "mixture must match the treated unit's level as well as its movements.",
            ),
            Mistake(
                _rescaled_regression,
                "You regressed on both donors and rescaled the slopes afterwards. That spoils the "
                "fit. Put the constraint into the loss before you minimise it.",
            ),
            Mistake(
                lambda y, a, b: np.clip(_slope(y, a), 0, 1),
                "You regressed on donor A alone. Whatever weight A does not get goes to B.",
            ),
            Mistake(
                lambda y, a, b: np.clip(_slope(y, a - b), 0, 1),
                "B's outcome must come off the treated unit's as well as off A's.",
            ),
            Mistake(
                lambda y, a, b: np.clip(np.mean(y - b) / np.mean(a - b), 0, 1),
                "Your weight matches the mean over the periods. The loss asks for the least "
                "squared error, period by period.",
            ),
            Mistake(
                lambda y, a, b: np.clip(_slope(y - a, a - b), 0, 1),
                "You subtracted A from the treated unit. Set the weight to zero, and see which "
                "donor is left.",
            ),
            Mistake(
                lambda y, a, b: min(_slope(y - b, a - b), 1),
                "You kept the weight from passing 1, but it can still be negative.",
            ),
        ],
    ),
    "10.3": Number(
        title="A law that hardly worked",
        section=WEIGHTS,
        solution=lambda: _indexed(1970, 1988),
        mistakes=[
            Mistake(
                lambda: _indexed(1970, 2000),
                "That is the original answer. Could the law have changed any number that the "
                "weights are fitted to?",
            ),
            Mistake(
                lambda: _indexed(1970, 1989),
                "You found the bug, but your average still includes 1989, a treated year.",
            ),
            Mistake(
                lambda: _indexed(1970, 1988, donors_too=False),
                "You mended California's usual level, but the donors' still covers all the years. "
                "Indices can be compared only if every state's is based on the same years.",
            ),
            Mistake(
                lambda: _indexed(1988, 1988),
                "You divided by sales in 1988 alone. That cures the bug, but this check wants an "
                "average over all the years that it is safe to use.",
            ),
            Mistake(
                lambda: _indexed(1970, 1988) / 100,
                "That is a proportion. Keep the index in per cent, as the analyst had it.",
            ),
            Mistake(
                lambda: _indexed(1970, 1987),
                "You found the bug, but your average stops at 1987, as with year < 1988. The "
                "law began in 1989, so 1988 is safe to use.",
            ),
            Mistake(
                lambda: _indexed(1970, 1988, 1988),
                "The usual level is right, but you moved start to 1988. It is the first treated "
                "year.",
            ),
            Mistake(
                lambda: _indexed(1970, 1987, 1988),
                "You treated 1988 as the law's first year, in the average and in start. That "
                "was the vote; the law began in 1989.",
            ),
            Mistake(
                lambda: _indexed(1970, 1970),
                "You divided by sales in 1970 alone. That cures the bug, but this check wants "
                "an average over all the safe years.",
            ),
            Mistake(
                lambda: _indexed(1989, 2000),
                "Your usual level comes from the years under the law. Use those that it cannot "
                "have changed.",
            ),
            Mistake(
                _in_packs,
                "That is the lecture's gap in packs. Keep her index, and mend its base.",
            ),
        ],
    ),
    "10.4": Choice(
        title="When nothing happened: predict",
        section=PLACEBOS,
        right="c",
        explanations={
            "a": "The noise is the same before and after, but the two errors are not on an equal "
            "footing. Which periods did the weights get to see?",
            "b": "Ask what the p-value compares the treated unit's ratio with. Was anything done "
            "to unit 0 that was not done to the placebos?",
            "c": "Right. The error before is in sample and the error after is not, which inflates "
            "the ratio. It inflates the placebos' ratios too, so the rank stays fair.",
            "d": "The test uses only unit 0's rank among the twenty. If the units are alike, how "
            "often is a given one of them first?",
        },
    ),
    "10.4b": Number(
        title="When nothing happened: simulate",
        section=PLACEBOS,
        solution=lambda: (np.median(_quiet_worlds()[0]), _false_alarms()),
        mistakes=[
            Mistake(
                lambda: (np.mean(_quiet_worlds()[0]), _false_alarms()),
                "That is the mean ratio, which a few tiny denominators pull up. Take the median.",
            ),
            Mistake(
                lambda: (np.median(_quiet_worlds()[2]), _false_alarms()),
                "You took each panel's largest ratio. The ratios are sorted, so the first need "
                "not be unit 0's. Pick it by its label, with .loc.",
            ),
            Mistake(
                lambda: (np.median(_quiet_worlds()[0]), 0),
                "You asked for a p-value strictly below 0.05. What is the smallest that twenty "
                "units allow?",
            ),
            Mistake(
                lambda: (np.median(np.sqrt(_quiet_worlds()[0])), _false_alarms()),
                "That is a ratio of RMSEs. The MSPE ratio has no square root.",
            ),
            Mistake(
                lambda: (np.median(_quiet_worlds()[0]), 100 * _false_alarms()),
                "Give the share as a number between 0 and 1, and not in per cent.",
            ),
            Mistake(
                lambda: (np.median(_quiet_worlds()[0]), np.mean(_quiet_worlds()[1])),
                "Your second number is the mean p-value. We want the share of them that are "
                "0.05 or less.",
            ),
            Mistake(
                lambda: (np.median(_quiet_worlds()[0]), 200 * _false_alarms()),
                "Your second number is a count of panels. Divide it by how many you ran.",
            ),
        ],
    ),
    "10.5": Number(
        title="Texas builds prisons",
        section="Two more checks",
        solution=lambda: (*_texas_main(), _early_gap()),
        mistakes=[
            Mistake(
                lambda: (*_texas_main(1994), _early_gap()),
                "You fitted the weights on 1993 as well. start is the first treated year.",
                WEIGHTS,
            ),
            Mistake(
                lambda: (*_texas_main(1992), _early_gap()),
                "You counted 1992 as treated. start is the first treated year, and not the last "
                "untreated one.",
                WEIGHTS,
            ),
            Mistake(
                lambda: (*_texas_main(), _texas(1990).effect),
                "Your third number averages the backdated gap up to 2000, so it includes the real "
                "expansion. Keep only the held-out years before it.",
            ),
            Mistake(
                lambda: (*_texas_main(), _early_gap(1993)),
                "Your third number comes from the main fit, whose weights have seen those years. "
                "Backdating needs a new fit.",
            ),
            Mistake(
                lambda: (*_texas_main(), float(_texas(1990).gaps.loc[1990:1991].mean())),
                "Your third number stops at 1991. There are three held-out years.",
            ),
            Mistake(
                lambda: (*_texas_main(), float(_texas(1990).gaps.loc[1990:1993].mean())),
                "Your third number includes 1993, a treated year. A slice with .loc keeps both "
                "ends.",
            ),
            Mistake(
                lambda: (*_texas_main(), _early_gap(1991)),
                "Your backdated weights have seen 1990. start is the first year that they may "
                "not see.",
            ),
            Mistake(
                lambda: (_texas(1993).effect, _texas(1993).placebos().rank, _early_gap()),
                "Your second number is the rank. The p-value divides it by the number of units.",
            ),
            Mistake(
                lambda: (_texas(1993).effect, _texas(1990).placebos().p_value, _early_gap()),
                "Your p-value comes from the backdated fit. Take it from the main one.",
            ),
        ],
    ),
    "10.6": Function(
        title="An interval from placebos",
        section=PLACEBOS,
        solution=lambda gaps, before, k: _interval(gaps[~before, 0], _bar(gaps, before, k)),
        cases=lambda: [(*t, k) for t, k in zip(_gap_tables(), [1, 2, 3, 8], strict=True)],
        rtol=1e-5,
        mistakes=[
            Mistake(
                lambda gaps, before, k: _interval(gaps[~before, 0], _bar(gaps, before, k), 0),
                "You squared the mean gap, and the ratio takes the mean of the squared gaps. A "
                "constant cannot remove the gaps' variation around their own mean.",
            ),
            Mistake(
                lambda gaps, before, k: _interval(gaps[~before, 0], _bar(gaps, before, k, 0)),
                "Your cut-off is taken from a list that includes the treated unit's old ratio. "
                "That ratio changes with the effect being tested. The placebos' do not.",
            ),
            Mistake(
                lambda gaps, before, k: _interval(gaps[~before, 0], _bar(gaps, before, k + 1)),
                "Your cut-off is one place too far down the list. How many placebos must be at "
                "or above the treated unit for its rank to be greater than k?",
            ),
            Mistake(
                lambda gaps, before, k: _interval(
                    gaps[~before, 0], np.sort(_ratios(gaps, before)[1:])[-k]
                ),
                "You compared the treated unit's later MSPE with a placebo's ratio. Its own MSPE "
                "before the start is missing.",
            ),
            Mistake(
                lambda gaps, before, k: _interval(
                    gaps[~before, 0], _bar(gaps, before, k), 1 + 1 / (np.sum(~before) - 1)
                ),
                "Your variance divides by one less than the number of periods. An MSPE is a "
                "plain mean.",
            ),
            Mistake(
                lambda gaps, before, k: _interval(gaps[~before, 0], _bar(gaps, before, k), -1),
                "You added the later gaps' variance. It uses up part of the allowed mean "
                "square, and leaves less for the miss.",
            ),
            Mistake(
                lambda gaps, before, k: _interval(gaps[~before, 0], _bar(gaps, before, 1)),
                "Your cut-off is always the largest placebo ratio. It should depend on k.",
            ),
            Mistake(
                lambda gaps, before, k: tuple(
                    np.array(_interval(gaps[~before, 0], _bar(gaps, before, k)))
                    - gaps[~before, 0].mean()
                ),
                "Your interval is centred on zero. Which constant leaves the smallest later gaps?",
            ),
        ],
    ),
    "10.7": Function(
        title="What the importances decide",
        section="Matching on predictors",
        solution=_from_predictors,
        cases=_predictor_tables,
        mistakes=[
            Slip(
                {"scale": lambda x: 1},
                "The predictors are still in their own units, so the one with the largest numbers "
                "decides. Divide each by its own standard deviation.",
            ),
            Slip(
                {"scale": lambda x: x[1:].std(axis=0)},
                "Your standard deviations come from the donors alone. Include the treated unit.",
            ),
            Slip(
                {"scale": lambda x: x.var(axis=0)},
                "You divided the predictors by their variances, which still depends on their "
                "units. Divide by the standard deviations.",
            ),
            Slip(
                {"scale": lambda x: x.std(axis=1, keepdims=True)},
                "You standardised each unit's row. A predictor is a column.",
            ),
            Slip({"power": 0}, "Every predictor counts alike in your answer. Use the importances."),
            Slip(
                {"power": 2},
                "You multiplied the predictors by the importances, which are then squared with "
                "them. An importance multiplies a difference that is already squared.",
            ),
            Slip(
                {"power": 0.5},
                "You multiplied the squared differences by the square roots of the importances. "
                "They take the importances themselves.",
            ),
            Slip(
                {"limits": (-np.inf, np.inf)},
                "Your weight can leave the simplex. Neither donor's may be negative.",
            ),
            Slip({"rows": (0, 2, 1)}, "You have the weight on donor B, and A's is wanted."),
        ],
    ),
}
