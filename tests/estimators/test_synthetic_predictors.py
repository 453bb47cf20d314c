from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import minimize

import ipwlab as lab

pytestmark = pytest.mark.filterwarnings("ignore::ipwlab.DiagnosticWarning")

TEXAS = lab.load("texas")
PANEL = TEXAS[TEXAS.statefip.isin([1, 6, 12, 17, 22, 36, 39, 48])]
EARLY = PANEL[PANEL.year < 1993]
X = EARLY.groupby("state")[["bmprison", "income", "poverty"]].mean()
V = {"bmprison": 5, "income": 1, "poverty": 2}


def fit(panel=PANEL, **options):
    options = {"treated": "Texas", "start": 1993, "predictors": X, "importance": V} | options
    return lab.synthetic_control(panel, "bmprison", "state", "year", **options)


def test_given_importances_give_pysyncons_weights():
    # pysyncon 1.7.0: Synth().fit(X0=, X1=, Z0=, Z1=, custom_V=[5000, 1000, 2000])
    theirs = {"California": 0.37598, "Florida": 0.20596, "Louisiana": 0.41806}
    assert fit().weights[lambda w: w > 1e-4].to_dict() == approx(theirs, abs=1e-4)


def test_balance_and_loss_follow_from_the_weights():
    result = fit(fit_periods=range(1988, 1993))
    table, donors = result.balance(), X.drop("Texas")
    assert list(table.treated) == approx(list(X.loc["Texas"]))
    assert list(table.synthetic) == approx(list(result.weights @ donors))
    assert list(table["donor mean"]) == approx(list(donors.mean()))
    assert list(result.importance) == approx([5 / 8, 1 / 8, 2 / 8])
    assert result.loss == approx((result.gaps.loc[1988:1992] ** 2).mean())
    assert "5 period(s) from 1988 to 1992" in repr(result)


def test_the_search_beats_a_grid_and_its_importances_give_its_weights():
    chosen = fit(importance=None)
    grid = [fit(importance=v).loss for v in product([1e-4, 1e-2, 0.1, 1], repeat=3)]
    assert fit(predictors=None, importance=None).loss <= chosen.loss <= min(grid) * 1.0001
    assert list(fit(importance=chosen.importance).weights) == approx(list(chosen.weights))


def test_the_search_ignores_order_units_rounding_and_later_outcomes():
    noise = 1 + 1e-14 * np.random.default_rng(0).normal(size=len(PANEL))
    y = PANEL.bmprison * noise * np.where(PANEL.year < 1993, 1e-6, PANEL.statefip)
    other = fit(PANEL.assign(bmprison=y), predictors=3 - 7 * X.iloc[::-1, ::-1], importance=None)
    assert other.importance.to_dict() == approx(fit(importance=None).importance.to_dict(), abs=0)


def test_the_outcome_settles_a_tie():
    result = fit(predictors=X[["poverty"]], importance=None)
    y = EARLY.pivot(index="year", columns="state", values="bmprison") / 1e4
    own, x = y.pop("Texas"), X.poverty.drop("Texas") - X.poverty["Texas"]
    best = minimize(
        lambda w: np.mean((own - y @ w) ** 2),
        np.full(7, 1 / 7),
        bounds=[(0, 1)] * 7,
        constraints={"type": "eq", "fun": lambda w: [w.sum() - 1, x @ w]},
        tol=1e-13,
    )
    assert list(result.weights) == approx(best.x, abs=1e-4)
    assert "matched exactly" in repr(result) and "matched exactly" not in repr(fit())


@pytest.mark.parametrize(
    "options",
    [{}, {"importance": None}, {"predictors": None, "importance": None, "fit_periods": [1990]}],
)
def test_placebos_and_refits_are_the_calls_that_they_stand_for(options):
    result = fit(**options)
    placebo = fit(PANEL[PANEL.state != "Texas"], treated="Ohio", **options)
    assert list(result.placebos().gaps["Ohio"]) == approx(list(placebo.gaps), abs=1e-6)
    without = result.leave_one_out()
    assert set(without) == set(result.weights.index[result.weights >= 0.0005])
    for state in without:
        refit = fit(PANEL[PANEL.state != state], **options)
        assert list(without[state]) == approx(list(refit.gaps), abs=1e-6)


def test_a_predictor_that_only_the_treated_unit_has_leaves_the_placebos_alone():
    marked = fit(predictors=X.assign(only=X.index == "Texas"), importance=[5, 1, 2, 1])
    assert marked.placebos().gaps.to_numpy() == approx(fit().placebos().gaps.to_numpy(), abs=0.01)


@pytest.mark.parametrize(
    "table",
    [
        X.reset_index().sample(frac=1, random_state=0),
        X.rename_axis(None).iloc[::-1],
        X.astype("Float64").set_axis(pd.CategoricalIndex(X.index)),
        X.assign(region=1).set_index("region", append=True),
        TEXAS[TEXAS.year < 1993].groupby("state")[list(X)].mean(),  # with units to spare
        EARLY.groupby("state")[list(X)].agg(["mean"]),
    ],
)
def test_predictors_as_people_bring_them(table):
    kept = table.copy()
    assert list(fit(predictors=table, importance=[5, 1, 2]).weights) == approx(list(fit().weights))
    assert table.equals(kept)


@pytest.mark.parametrize("periods", [slice(1988, 1992), np.arange(1992, 1987, -1.0)])
def test_fit_periods_without_predictors(periods):
    plain = {"predictors": None, "importance": None}
    short = fit(PANEL[PANEL.year >= 1988], **plain)
    assert list(fit(fit_periods=periods, **plain).weights) == approx(list(short.weights))


def test_fit_periods_as_dates():
    dated = PANEL.assign(year=pd.to_datetime(PANEL.year.astype(str)))
    for periods in (slice("1991", "1992"), ["1991-01-01", "1992-01-01"]):
        assert fit(dated, start="1993", fit_periods=periods).loss == approx(
            fit(fit_periods=[1991, 1992]).loss
        )
    with pytest.raises(lab.InputError, match="ambiguous"):
        fit(dated, start="1993", fit_periods=slice("01/02/1990", "1992"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predictors": ["income"]}, "DataFrame with a row for each unit.*groupby"),
        ({"predictors": EARLY}, "several rows for 'Texas'"),
        ({"predictors": X.T}, "transpose"),
        ({"predictors": X.reset_index(drop=True)}, "which unit each row is"),
        ({"predictors": X.rename({"Ohio": "ohio"})}, "no row for 'Ohio'. Did you mean 'ohio'"),
        ({"predictors": X[[]]}, "no column"),
        ({"predictors": X.assign(income=0.1)}, "'income' is the same for every unit"),
        ({"predictors": X.assign(income=X.income.drop("Ohio"))}, "'income' is missing for 'Ohio'"),
        ({"predictors": X.assign(income=np.inf)}, "infinite"),
        ({"predictors": X.assign(income=X.income.map("${:,}".format))}, "must hold numbers"),
        ({"predictors": X.assign(area=list("NSEWNSEW"))}, "'area' holds labels.*get_dummies"),
        ({"predictors": X[["income", "income"]]}, "2 columns are named"),
        ({"predictors": PANEL.groupby("state")[list(X)].mean()}, "mean over a run"),
        ({"predictors": PANEL[PANEL.year >= 1993].groupby("state")[list(X)].mean()}, "a run"),
        (
            {"predictors": PANEL.query("1988 <= year <= 1993").groupby("state")[list(X)].mean()},
            "a run",
        ),
        ({"start": 1990}, "again if you backdate"),
        ({"predictors": X.drop("Texas")}, "no row for 'Texas'.*as the panel does.$"),
        ({"predictors": PANEL[PANEL.year == 1993][["state", *X]]}, "in a treated period"),
        ({"predictors": None}, "Pass predictors= too"),
        ({"importance": {"income": 1, "poverty": 1}}, "but is labelled 'income', 'poverty'"),
        ({"importance": [1, 2]}, "each of the 3 predictors"),
        ({"importance": "equal"}, "each of the 3 predictors"),
        ({"importance": [1, -1, 1]}, "non-negative"),
        ({"importance": [0, 0, 0]}, "not all zero"),
        ({"fit_periods": (1985, 1992)}, "two periods or a span"),
        ({"fit_periods": range(1985, 1994)}, "treated period.*1985 to 1992"),
        ({"fit_periods": []}, "empty"),
        ({"fit_periods": [1984, 1985]}, "panel lacks"),
        ({"fit_periods": "1985:1992"}, "panel lacks"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(lab.InputError, match=message):
        fit(**options)
