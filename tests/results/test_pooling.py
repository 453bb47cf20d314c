"""`impute` and `pool`."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ipwlab as lab
from benchmarks.imputation import Holes
from ipwlab.results.interval import Band
from ipwlab.results.pooled import rubin

pytestmark = pytest.mark.filterwarnings("ignore::ipwlab.DiagnosticWarning")
REFERENCE = Path(__file__).parents[1] / "fixtures" / "reference.json"
X = ["x", "a", "b", "sex"]


def ipw(table, **options):
    return lab.ipw(table, "y", "d", X, **options)


@pytest.fixture(scope="module")
def holed():
    return Holes(n=600, binary=True).draw(1)


@pytest.fixture(scope="module")
def tables(holed):
    return lab.impute(holed, holed.columns, m=4)


def test_pool_equals_mice():
    def with_known(estimate, se):
        noise = np.tile([se, -se], 8) * 2  # two arms of 8, each with a variance of se^2 / 2
        d = np.repeat([0, 1], 8)
        return lab.difference_in_means(pd.DataFrame({"d": d, "y": d * estimate + noise}), "y", "d")

    pooled = lab.pool(map(with_known, [3.1, 3.6, 3.3, 2.9, 3.5], [0.5, 0.52, 0.49, 0.51, 0.55]))
    for name, value in json.loads(REFERENCE.read_text("utf-8"))["rubin.five"]["values"].items():
        assert getattr(pooled.textbook(), name) == pytest.approx(value, rel=1e-9)
        assert name == "df" or getattr(pooled, name) == pytest.approx(value, rel=1e-9)
    assert pooled.df < 14 and pooled.ci.low < pooled.textbook().ci.low
    assert "no record that the imputation used 'y', 'd'" in pooled.warnings[-1]


def test_a_pooled_result_can_be_saved(tables):
    pooled = lab.pool(map(ipw, tables))
    interval = pooled.ci
    assert pickle.loads(pickle.dumps(pooled)).ci == interval


def test_barnard_and_rubins_degrees_of_freedom():
    band, share = rubin([Band(0, 1, 20), Band(2, 1, 20)])
    assert (band.se, share) == pytest.approx((2, 3 / 4))
    assert band.df == pytest.approx(1 / (9 / 16 + 1 / (21 / 23 * 20 / 4)))


def test_only_the_named_blanks_change_and_every_type_is_kept(holed):
    gone = np.random.default_rng(0).random((5, len(holed))) < 0.2
    data = holed.assign(
        text=pd.Series(np.where(holed.a > 0, "up", "down")).mask(gone[0]),
        grade=pd.cut(holed.b, [-9, -1, 1, 9, 99], labels=list("cbaz")).mask(gone[1]),
        flag=(holed.b + holed.a > 0).astype("boolean").mask(gone[2]),
        count=(holed.a * 9).round().astype("Int64").mask(gone[3]),
        sex=holed.sex.mask(gone[4]),
        other=holed.x,
    ).set_axis(np.arange(len(holed)) // 2)
    before, columns = data.copy(), data.columns.drop("other")
    first, second = lab.impute(data, columns, m=2)
    pd.testing.assert_frame_equal(data, before)
    assert not data.attrs and first.dtypes.equals(data.dtypes) and first.other.equals(data.other)
    for name in columns:
        seen = data[name].notna().to_numpy()
        assert first[name][seen].equals(data[name][seen])
        assert first[name].isin(data[name].dropna()).all()
        assert seen.all() or not first[name].equals(second[name])


def test_the_seed_settles_the_draws_and_units_do_not_matter(holed, tables):
    assert lab.impute(holed, holed.columns, m=2)[1].equals(tables[1])
    assert not lab.impute(holed, holed.columns, m=2, seed=1)[1].equals(tables[1])
    scaled = holed.assign(x=holed.x * 1e-12, a=holed.a * 1e9 + 1e10)
    assert np.allclose(lab.impute(scaled, holed.columns, m=2)[0].x * 1e12, tables[0].x)


@pytest.mark.parametrize("values", [np.arange(40.0), np.arange(40) % 2])
def test_the_imputation_is_proper(values):
    """With 40 values seen and 1,000 drawn, a mean varies as one of 40 does, not one of 1,000."""
    data = pd.DataFrame({"x": np.r_[values, np.full(1000, np.nan)], "one": 1})
    means = [table.x.mean() for table in lab.impute(data, ["x", "one"], m=80)]
    assert np.std(means) == pytest.approx(values.std() / np.sqrt(40), rel=0.3)


def test_each_arm_keeps_its_own_slope():
    data = Holes(n=6000, varies=-2).draw(2)
    table = lab.impute(data, data.columns, m=2)[0]
    for arm, rows in table[data.x.isna()].groupby("d"):
        terms = np.column_stack([rows[X], np.ones(len(rows))])
        assert np.linalg.lstsq(terms, rows.y)[0][0] == pytest.approx(1 - 2 * arm, abs=0.15)


def test_the_refusal_of_a_blank_shows_the_way_out(holed):
    with pytest.raises(lab.InputError, match=r"lab\.impute.*lab\.pool"):
        ipw(holed)


@pytest.mark.parametrize("name", ["y", "d"])
def test_leaving_out_the_outcome_or_treatment_is_refused(holed, name):
    results = [ipw(t.query("a < 2")) for t in lab.impute(holed, holed.columns.drop(name), m=2)]
    assert f"left out '{name}'" in results[0].warnings[-1]
    with pytest.raises(lab.InputError, match=f"left out '{name}'"):
        lab.pool(results)


def test_other_doubts_about_the_imputation(holed, tables):
    def doubts(tables, analysis=ipw):
        return " ".join(lab.pool(map(analysis, tables)).warnings)

    assert "imputation" not in doubts(tables)
    assert "left out 'a'" in doubts(lab.impute(holed, holed.columns.drop("a"), m=2))
    assert "used 'new'" in doubts(tables, lambda t: lab.ipw(t.assign(new=t.y), "new", "d", X))
    assert "clustered" in doubts(tables, lambda t: ipw(t, cluster=np.arange(600) // 5))
    unasked = holed.assign(x=holed.x.mask(holed.sex == 1))
    assert "rows where 'sex' is 1" in doubts(lab.impute(unasked, holed.columns, m=2))
    assert "one imputed table" in ipw(tables[0]).notes[-1]


def test_results_that_do_not_belong_together(holed, tables):
    first, second = ipw(tables[0]), tables[1]
    for other, why in [
        (first, "same table"),
        (ipw(second).ratio(), "kind"),
        (ipw(second, estimand="ATT"), "estimand"),
        (ipw(second).textbook(), "interval"),
        (lab.ipw(second, "y", "d", ["x"]), "covariates"),
        (ipw(second, trim=0.1), "estimand"),
        (ipw(second, link="probit"), "model"),
        (ipw(holed.dropna()), "imputation"),
        (0.3, "list of two or more"),
    ]:
        with pytest.raises(lab.InputError, match=why):
            lab.pool([first, other])


def test_ratios_are_pooled_as_logs(tables):
    ratios = [ipw(table).ratio() for table in tables]
    logs, pooled = np.log([r.estimate for r in ratios]), lab.pool(ratios)
    total = np.mean([r.se_of_log**2 for r in ratios]) + 1.25 * logs.var(ddof=1)
    assert (np.log(pooled.estimate), pooled.se**2) == pytest.approx((logs.mean(), total))
    assert lab.pool(map(ipw, tables)).ratio().ci == pooled.ci
    assert np.prod(pooled.ci) == pytest.approx(pooled.estimate**2)
    assert pooled.interval(1 - pooled.p_value).low == pytest.approx(1)
    assert "log ratios" in pooled.methods() and "SE of its log" in repr(pooled)
    with pytest.raises(lab.InputError, match="no scale in common"):
        lab.compare({"ratio": pooled, "difference": ipw(tables[0])})


def test_a_pooled_interval_is_stretched_as_any_other():
    data = Holes(n=2000).draw(3)
    data["d"] = 1 * (np.random.default_rng(0).random(2000) < 0.2 + 0.5 * (data.a.abs() > 1))
    data["y"] += 2 * data.a**2
    results = [ipw(table) for table in lab.impute(data, data.columns, m=3)]
    pooled, corrected = lab.pool(results), np.mean([r.corrected for r in results])
    assert pooled.stretched and pooled.ci.low < corrected < pooled.textbook().ci.low
    assert "Bias-corrected" in repr(pooled) and "shortest interval" in pooled.methods()
    assert lab.compare({"pooled": pooled}).stretched == ("pooled",)


def test_balance_and_methods(tables):
    pooled = lab.pool(map(ipw, tables))
    after = np.array([result.weights.balance().smd_after for result in pooled.results])
    assert np.allclose(pooled.balance().smd_after, after.mean(axis=0))
    assert np.allclose(pooled.balance().worst_after, np.abs(after).max(axis=0))
    for said in ("4 imputed tables", "Rubin (1987)", "given y, d, x", f"{np.abs(after).max():.3f}"):
        assert said in pooled.methods()


@pytest.mark.parametrize(
    "analysis",
    [
        lambda t: ipw(t, trim=0.15),
        lambda t: lab.aipw(t, "y", "d", X, folds=2),
        lambda t: lab.regression_adjustment(t, "y", "d", X),
        lambda t: lab.match(t, "d", X, caliper=0.05).effect("y"),
        lambda t: lab.ipw(t, "y", "d", weights=lab.entropy_weights(t, "d", X)),
        lambda t: lab.msm(t, "y ~ d", lab.arm_weights(t, "d", X)).contrast({"d": 1}, {"d": 0}),
        lambda t: lab.msm(t, "y ~ b", lab.dose_weights(t, "b", ["x"])).mean({"b": 1}),
        lambda t: lab.ipw_over_time(t, "y", {"sex": ["a"], "d": ["x"]}),
        lambda t: lab.survival(t, "time", "y", "d", X).risk(1),
        lambda t: lab.survival(t, "time", "y", "d", X).hazard_ratio(),
    ],
)
def test_every_kind_of_result_pools(holed, analysis):
    data = holed.assign(time=np.random.default_rng(0).exponential(size=600))
    pooled = lab.pool(map(analysis, lab.impute(data, data.columns, m=3)))
    each = [result.estimate for result in pooled.results]
    assert min(each) < pooled.estimate < max(each) and 0 < pooled.fraction_missing < 1
    assert "imputation" not in repr(pooled) and "Rubin's rules" in pooled.methods()


def test_survival_needs_its_time_in_the_imputation(holed):
    data = holed.assign(time=np.random.default_rng(0).exponential(size=600))
    with pytest.raises(lab.InputError, match="left out 'time'"):
        tables = lab.impute(data, holed.columns, m=2)
        lab.pool(lab.survival(table, "time", "y", "d", X).risk(1) for table in tables)


def test_bad_input(holed):
    for data, columns, why in [
        (holed, "y + d + x", "list of column names"),
        (holed, ["y", "X"], "Did you mean 'x'"),
        (holed.assign(x=np.nan), ["y", "x"], "too few"),
        (holed.fillna(-999), ["y", "x"], "code for missing"),
        (holed.fillna(np.inf), ["y", "x"], "infinite"),
        (holed.astype(object).fillna("?"), ["y", "x"], "must hold numbers"),
        (holed.reindex(range(601)), ["y", "x"], "invent people"),
    ]:
        with pytest.raises(lab.InputError, match=why):
            lab.impute(data, columns)


def test_zeros_stay_zeros_and_scarce_donors_do_not_pull_values_in():
    rng = np.random.default_rng(0)
    a, e = rng.normal(size=(2, 4000))
    earnings, lost = np.maximum(a + e, 0), rng.random(4000) < 0.5
    data = pd.DataFrame({"a": a, "x": np.where(lost, np.nan, earnings)})
    assert (lab.impute(data, ["a", "x"], m=2)[0].x[lost] == 0).mean() == pytest.approx(
        0.5, abs=0.05
    )
    errors = []
    for a, e in rng.normal(size=(30, 2, 500)):  # copying a donor's value would be 0.7 too low
        data = pd.DataFrame({"a": a, "x": np.where(a > 0.5, np.nan, a + e)})
        errors.append((lab.impute(data, ["a", "x"], m=2)[0].x - a)[a > 0.5].mean())
    assert abs(np.mean(errors)) < 0.25


def test_each_tables_warning_is_given_once_and_reaches_the_methods():
    data = Holes(n=400).draw(1)
    data["d"] = 1 * (np.random.default_rng(0).logistic(size=400) < 3 * data.a)
    pooled = lab.pool(map(ipw, lab.impute(data, data.columns, m=3)))
    (overlap,) = [doubt for doubt in pooled.warnings if "Overlap:" in doubt]
    assert overlap.startswith("In 3 of 3 tables") and "Overlap:" in pooled.methods()


def test_a_blank_treatment_does_not_lose_an_effect_that_varies():
    rng, n = np.random.default_rng(0), 8000
    x = rng.integers(2, size=n)
    d = 1.0 * (rng.logistic(size=n) < 2 * x - 1)
    whole = pd.DataFrame({"y": d + (2 * x - 1) * (2 * d - 1) + rng.normal(size=n), "d": d, "x": x})
    data = whole.assign(x=whole.x.mask(rng.random(n) < 0.3), d=whole.d.mask(whole.index < 40))

    def att(table):
        return lab.ipw(table, "y", "d", ["x"], estimand="ATT")

    pooled = lab.pool(map(att, lab.impute(data, list(data), m=3)))
    assert pooled.estimate == pytest.approx(att(whole).estimate, abs=0.07)
    assert "x within d" in pooled.methods()


def test_a_blank_label_is_never_drawn_into_a_group_without_donors():
    rng, n = np.random.default_rng(1), 900
    kind = rng.integers(3, size=n)  # of the four combinations of a and b, one is never seen
    a, b, x = 1.0 * (kind == 1), 1.0 * (kind == 2), rng.normal(size=n)
    data = pd.DataFrame({"a": a, "b": b, "x": x, "y": x * (1 + 4 * a - 4 * b) + rng.normal(size=n)})
    data[["a", "b", "x"]] = data[["a", "b", "x"]].mask(rng.random((n, 3)) < 0.3)
    assert all(table.notna().all(axis=None) for table in lab.impute(data, list(data), m=3))


@pytest.mark.parametrize(
    "analysis",
    [
        lambda t: ipw(t, sample_weights="w"),
        lambda t: ipw(t, sample_weights=t.w),
        lambda t: ipw(t, weights=lab.propensity_weights(t, "d", X, sample_weights="w")),
        lambda t: ipw(t, censoring=["w"]),
        lambda t: lab.msm(t, "y ~ d * w", lab.propensity_weights(t, "d", X)),
        lambda t: lab.aipw(t, "y", "d", X, outcome_covariates=["x", "w"], folds=2),
    ],
)
def test_any_column_of_the_analysis_that_the_imputation_left_out_is_named(holed, analysis):
    data = holed.assign(w=np.linspace(1, 2, len(holed)))
    without, within = (lab.impute(data, names, m=2)[0] for names in (list(holed), list(data)))
    assert "The imputation left out 'w'" in " ".join(analysis(without).warnings)
    assert "The imputation left out" not in " ".join(analysis(within).warnings)


def test_misuses_of_imputed_tables_are_named(holed, tables):
    assert "one imputed table" in ipw(tables[0]).methods()
    assert "Repeated rows" in " ".join(ipw(pd.concat(tables, ignore_index=True)).warnings)
    with pytest.raises(lab.InputError, match="differ in their survey weights"):
        lab.pool([ipw(tables[0]), ipw(tables[1], sample_weights=np.linspace(1, 2, len(holed)))])
    filled = lab.impute(holed.assign(y=holed.y.mask(holed.index < 50)), list(holed), m=2)[0]
    assert "censoring= did nothing" in " ".join(ipw(filled, censoring=X).warnings)
    blank_again = filled.assign(y=filled.y.mask(filled.index < 50))
    assert "did nothing" not in " ".join(ipw(blank_again, censoring=X).warnings)


def test_a_pooled_result_has_means_a_table_one_and_an_e_value(tables):
    pooled = lab.pool(map(ipw, tables))
    assert pooled.means.treated - pooled.means.control == pytest.approx(pooled.estimate)
    each = [result.weights.balance(full=True).loc["x"] for result in pooled.results]
    assert list(pooled.balance(full=True).loc["x"])[:-1] == pytest.approx(np.mean(each, axis=0))
    ratio = pooled.ratio()
    for rr, interval in ((ratio.estimate, False), (ratio.ci.low, True)):
        assert ratio.e_value(interval=interval) == pytest.approx(rr + np.sqrt(rr * (rr - 1)))
    assert pooled.odds_ratio().e_value() == pytest.approx(ratio.e_value())
    with pytest.raises(lab.InputError, match=r"ratio\(\).e_value"):
        pooled.e_value()
