"""Entropy balancing, and handing any weights to `ipw`."""

import numpy as np
import pytest
from pytest import approx

import ipwlab as lab

X = ["x1", "x2"]
DATA = lab.design_unequal(500)


@pytest.mark.parametrize("estimand", ["ATE", "ATT", "ATC"])
def test_balance_is_exact_in_any_units(estimand):
    weights = lab.entropy_weights(DATA, "d", X, estimand=estimand)
    target = DATA.query({"ATE": "d >= 0", "ATT": "d == 1", "ATC": "d == 0"}[estimand])
    for arm in ("treated_after", "control_after"):
        assert list(weights.balance(full=True)[arm]) == approx(list(target[X].mean()), abs=1e-9)
    rescaled = DATA.assign(x1=DATA.x1 * 1e9, x2=DATA.x2 / 1e3 + 50, copy=DATA.x1)
    again = lab.entropy_weights(rescaled, "d", [*X, "copy"], estimand=estimand)
    assert list(again.values) == approx(list(weights.values))


def test_a_level_that_the_target_lacks_gets_no_weight():
    data = DATA.assign(odd=(DATA.d == 0) & (DATA.x2 > 1))
    weights = lab.entropy_weights(data, "d", ["x1", "odd"], estimand="ATT")
    rest = lab.entropy_weights(data[~data.odd], "d", ["x1"], estimand="ATT")
    effects = (
        lab.ipw(data, "y", "d", weights=weights),
        lab.ipw(data[~data.odd], "y", "d", weights=rest),
    )
    assert (effects[0].estimate, effects[0].se) == approx((effects[1].estimate, effects[1].se))


def test_the_interval_covers_when_a_few_rows_hold_the_weight():
    covered = []
    for seed in range(150):
        data = lab.design_weak_overlap(1000, seed)
        effect = lab.ipw(data, "y", "d", weights=lab.entropy_weights(data, "d", X, estimand="ATT"))
        truth = data.query("d == 1").eval("m1 - m0").mean()
        covered.append([low < truth < high for low, high in (effect.ci, effect.textbook().ci)])
    ours, wald = np.mean(covered, axis=0)
    assert wald < 0.85 and ours > 0.89


def test_a_model_of_the_treatment_alone_has_the_same_interval():
    weights = lab.entropy_weights(DATA, "d", X)
    row = lab.msm(DATA, "y ~ d", weights).coefficients.loc["d"]
    assert (row.low, row.high) == approx(lab.ipw(DATA, "y", "d", weights=weights).ci)


@pytest.mark.parametrize("far", ["x2 + 9 * d", "x1 + d", "d * (x2 > 1)"])
def test_a_target_out_of_reach_names_the_covariate(far):
    with pytest.raises(lab.Refusal, match="control rows.*'far'"):
        lab.entropy_weights(DATA.eval(f"far = {far}"), "d", ["x1", "far"], estimand="ATT")


@pytest.mark.parametrize("normalize", [True, False])
def test_propensity_weights_bring_their_fit_along(normalize):
    options = {"estimand": "ATT", "link": "probit", "trim": 0.3}
    weights = lab.propensity_weights(DATA, "d", X, stabilize=True, **options)
    reused = lab.ipw(DATA, "y", "d", weights=weights, normalize=normalize)
    assert repr(reused) == repr(lab.ipw(DATA, "y", "d", X, normalize=normalize, **options))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (DATA.head(400), {}, "other rows"),
        (DATA[::-1], {}, "other rows"),
        (DATA.assign(x2=-DATA.x2), {}, "other rows"),
        (DATA, {"weights": np.ones(500)}, "Bare numbers"),
        (DATA, {"estimand": "ATT"}, "already settle"),
        (DATA, {"trim": 0.1}, "already settle"),
        (DATA, {"covariates": ["x1"]}, "already settle"),
        (DATA, {"outcome": "x1"}, "is the outcome"),
    ],
)
def test_weights_that_do_not_belong(data, options, message):
    call = {"outcome": "y", "treatment": "d", "weights": lab.entropy_weights(DATA, "d", X)}
    with pytest.raises(lab.InputError, match=message):
        lab.ipw(data, **{**call, **options})


def test_a_row_that_alone_balances_a_level_is_named():
    data = lab.design_b(n=300, seed=0)
    controls = data.index[data.d == 0]
    for count in (1, 3):
        rare = data.index.isin([*data.index[data.d == 1][:15], *controls[:count]])
        weights = lab.entropy_weights(data.assign(rare=rare), "d", ["x1", "rare"], estimand="ATT")
        assert (f"row {controls[0]} alone" in " ".join(weights.warnings)) == (count == 1)


def test_the_methods_paragraph_names_the_leverage():
    data = lab.design_b(n=100, seed=0)
    for make, said in ((lab.entropy_weights, True), (lab.propensity_weights, False)):
        weights = make(data, "d", ["x1", "x2"])
        for result in (lab.ipw(data, "y", "d", weights=weights), lab.msm(data, "y ~ d", weights)):
            assert ("HC3" in result.methods()) == said
            assert "HC3" not in result.textbook().methods()
