"""The default interval. Its coverage over many draws is in the benchmark."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit

import ipwlab as lab
from benchmarks import designs

CALL = ("y", "d", ["x1", "x2"])
ADJUSTED = {
    "ipw": lambda t: lab.ipw(t, *CALL),
    "att": lambda t: lab.ipw(t, *CALL, estimand="ATT"),
    "regression": lambda t: lab.regression_adjustment(t, *CALL),
    "matching": lambda t: lab.match(t, *CALL[1:]).effect("y"),
    "entropy": lambda t: lab.ipw(t, "y", "d", weights=lab.entropy_weights(t, *CALL[1:])),
}


@pytest.mark.parametrize(("treated", "control"), [([4, 5], [1, 2]), ([1, 9, 4], [2, 3, 2, 4, 1])])
def test_a_difference_in_means_is_welch_s_test(treated, control):
    data = pd.DataFrame({"y": treated + control, "d": [1] * len(treated) + [0] * len(control)})
    result, welch = (
        lab.difference_in_means(data, "y", "d"),
        stats.ttest_ind(treated, control, equal_var=False),
    )
    assert (result.p_value, *result.ci) == approx((welch.pvalue, *welch.confidence_interval()))


def test_the_textbook_interval(table_a):
    result = lab.ipw(table_a, "y", "d", ["x"])
    assert result.interval(textbook=True) == approx(4 + 1.959964 * result.se * np.array([-1, 1]))
    with pytest.raises(ValueError, match="level=95"):
        result.interval(95)


@pytest.mark.parametrize("name", ["nhefs", "econ520_ipw"])
def test_a_sound_analysis_keeps_its_interval(studies, name):
    result = lab.ipw(*studies[name])
    textbook = result.interval(textbook=True)
    assert result.ci == approx(textbook, abs=0.005 * np.ptp(textbook)) and result.notes == ()


@pytest.mark.parametrize("design", [lab.design_c, designs.product], ids=["curves", "product"])
@pytest.mark.parametrize("name", ADJUSTED)
def test_a_missed_term_stretches_the_interval(name, design):
    result = ADJUSTED[name](design(3000))
    assert result.interval(textbook=True).low > 1.1 and result.interval(0.999).low < 1
    assert result.corrected == approx(1, abs=0.2) and result.ci.high > result.estimate
    assert "stretched" in result.notes[-1] and "x1" in result.notes[-1]


@pytest.mark.parametrize("seed", range(12))
def test_the_p_value_agrees_with_the_interval(seed):
    data = [lab.design_c, lab.design_a][seed % 2](150, seed)
    result = lab.ipw(data.assign(y=data.y - (0.5 + seed / 12) * data.d), *CALL)
    for level in (0.2, 0.5, 0.9, 0.99, 0.9999):
        low, high = result.interval(level)
        assert (low <= 0 <= high) == (result.p_value >= 1 - level)


def test_three_treated_rows_keep_their_level():
    methods = {"att": lambda t: lab.ipw(t, *CALL, estimand="ATT")}
    runs = lab.monte_carlo(designs.few_treated, methods, n=3, draws=150, truth=0)
    assert runs.summary().coverage.item() > 0.9  # the textbook's is about 0.75


def test_entropy_balancing_allows_for_the_noise_in_its_target():
    data = lab.design_b(2000).eval("y = y + 5 * d * x2")
    result, regression = ADJUSTED["entropy"](data), ADJUSTED["regression"](data)
    assert result.se == approx(regression.se, rel=0.05)
    assert np.ptp(result.ci) == approx(np.ptp(regression.ci), rel=0.05)


def test_each_arm_s_mean_has_a_standard_error(table_a):
    result = lab.difference_in_means(table_a, "y", "d")
    assert result.means_se == approx([stats.sem(table_a.y[table_a.d == a], ddof=0) for a in (1, 0)])


@pytest.mark.parametrize("design", [designs.eligibility_rule, designs.ratio])
@pytest.mark.parametrize("name", ["ipw", "regression"])
def test_the_correction_finds_a_rule_and_a_ratio(name, design):
    estimator = {"ipw": lab.ipw, "regression": lab.regression_adjustment}[name]
    results = [estimator(design(2000, s), "y", "d", ["x1", "x2", "x3"]) for s in range(8)]
    assert np.mean([r.estimate for r in results]) > 1.25
    assert np.mean([r.corrected for r in results]) == approx(1, abs=0.06)


@pytest.mark.parametrize("seed", range(10))
def test_one_standard_error_is_the_only_threshold(seed):
    result = lab.ipw(lab.design_a(200, seed), *CALL)
    assert result.stretched == (abs(result.corrected - result.estimate) > result.se)


def numbers(text):
    return [float(found.replace(",", "")) for found in re.findall(r"-?\d[\d,]*\.?\d*", text)]


@pytest.mark.parametrize("design", [lab.design_b, lab.design_c])
@pytest.mark.parametrize(("n", "options"), [(40, {}), (600, {}), (600, {"cluster": "g"})])
def test_a_card_can_be_rebuilt_from_what_it_prints(design, n, options):
    data = design(n).eval("y = y - 2 * d").assign(g=np.arange(n) % 12)
    card = lab.ipw(data, *CALL, **options).card()
    rows = [card.facts] if card.table is None else card.table.to_dict("records")
    reaches = re.findall(
        r"t on ([\d,.]+) df(?:, times a small-sample factor of ([\d.]+))?", card.footnote
    )
    assert len(reaches) == min(len(rows), 2)
    for row, (df, factor) in zip(rows, reaches, strict=False):
        (estimate,), (se,) = numbers(row["estimate"]), numbers(row["standard error"])
        t = stats.t(*numbers(df), estimate, se * float(factor or 1))
        assert numbers(row["95% interval"]) == approx(t.interval(0.95), abs=0.005 * se + 1e-3)
        assert numbers(row["p-value"])[0] == approx(2 * min(t.cdf(0), t.sf(0)), abs=2e-3)
    if len(rows) == 3:
        ends = [numbers(row["95% interval"]) for row in rows]
        assert ends[2] == [np.min(ends), np.max(ends)]


def test_whatever_shows_a_stretched_interval_says_so():
    data = lab.design_c(2000).eval("y = y + 20").assign(half=lambda t: t.x5 > 0)
    result = lab.ipw(data, *CALL)

    def shown(estimate):
        effect = estimate(data)
        groups = lab.subgroups(estimate, data, "half")
        return effect, effect.ratio(), lab.compare({"it": effect}), groups, lab.hidden_bias(effect)

    assert all("tretched" in repr(one) for one in shown(lambda t: lab.ipw(t, *CALL)))
    assert all("tretched" not in repr(one) for one in shown(lambda t: lab.ipw(t, *CALL).textbook()))
    label = lab.compare({"it": result}).plot().get_yticklabels()[0].get_text()
    assert label == "it (stretched)"


def test_the_textbook_result_is_wald_s_everywhere():
    result = lab.ipw(lab.design_c(500).eval("y = y + 20"), *CALL)
    wald, z = result.textbook(), stats.norm.ppf([0.025, 0.975])
    assert result.stretched and (wald.estimate, wald.se) == (result.estimate, result.se)
    assert wald.ci == approx(wald.estimate + z * wald.se) == result.interval(textbook=True)
    assert wald.p_value == approx(2 * stats.norm.sf(wald.estimate / wald.se))
    ratio = wald.ratio()
    assert ratio.ci == approx(ratio.estimate * np.exp(z * ratio.se_of_log))
    assert ratio.ci == result.ratio().textbook().ci
    assert tuple(lab.hidden_bias(wald).intervals.iloc[0]) == approx(wald.ci)


def test_a_ratio_whose_corrected_mean_is_negative_claims_nothing():
    rng = np.random.default_rng(29)
    x = rng.normal(size=200)
    d = rng.random(200) < expit(0.2 * x + x * x - 1.5)
    data = pd.DataFrame({"x": x, "d": d, "y": rng.random(200) < expit(-0.5 - 2 * x * x)})
    ratio = lab.ipw(data, "y", "d", ["x"], estimand="ATT").ratio()
    assert (*ratio.ci, ratio.p_value, ratio.e_value(interval=True)) == (0, np.inf, 1, 1)
    assert "out of range" in ratio.notes[-1]


@pytest.mark.parametrize(("bend", "fewest", "most"), [(0, 0, 3), (1, 12, 20)])
def test_a_cluster_s_rows_are_not_fresh_evidence_of_a_product(bend, fewest, most):
    def villages(seed, count=150):
        rng, village = np.random.default_rng(seed), np.repeat(np.arange(count), 10)
        a, b, luck = rng.normal(size=(3, count))[:, village]
        d = 1 * (rng.logistic(size=count)[village] < 0.4 * a + bend * a * b)
        y = d + a + bend * a * b + luck + rng.normal(size=len(d))
        return pd.DataFrame({"y": y, "d": d, "a": a, "b": b, "village": village})

    found = [lab.ipw(villages(seed), "y", "d", ["a", "b"], cluster="village") for seed in range(20)]
    assert fewest <= sum(bool(it._second_look.found.added) for it in found) <= most
