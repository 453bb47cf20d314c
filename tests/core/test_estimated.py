"""The chain rule that gives every estimator its standard error."""

import numpy as np
import pytest
from pytest import approx

from ipwlab.core.arrays import stable_order
from ipwlab.core.estimated import Fitted, mean, weighted_mean

A, B = np.random.default_rng(0).uniform(1, 2, size=(2, 30))
FORMULAS = [
    lambda a, b: a - 2 * b + 1,
    lambda a, b: a * b / (5 - a),
    lambda a, b: 3 / a + a / 2,
    lambda a, b: (a / b).log(),
]


@pytest.mark.parametrize("formula", FORMULAS)
def test_influence_is_the_effect_of_a_little_more_of_one_row(formula):
    more = 1 + 1e-6 * (np.arange(30) == 4)
    before, after = formula(mean(A), mean(B)), formula(*(weighted_mean(x, more) for x in (A, B)))
    assert (after.value - before.value) * 30 / 1e-6 == approx(before.influence[4], rel=1e-4)


def test_a_fitted_step_is_carried_through_products():
    # The model is one mean, so mean(B / fitted^2) can also be written with estimated values.
    fitted = Fitted(np.full(30, A.mean()), {lambda slope: slope.mean() * (A - A.mean()): 1})
    assert mean(B / (fitted * fitted)).influence == approx((mean(B) / mean(A) / mean(A)).influence)


def test_hajek_is_a_ratio_of_means():
    assert weighted_mean(A, B).influence == approx((mean(A * B) / mean(B)).influence)


@pytest.mark.parametrize("levels", [1, 3, 10**9])
def test_the_quick_stable_order_is_numpy_s(levels):
    x = np.random.default_rng(0).integers(levels, size=5000) / 7 - 0.2
    assert np.array_equal(stable_order(x), np.argsort(x, kind="stable"))
