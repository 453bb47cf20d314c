"""How often each default 95% interval holds the truth, with bias and RMSE."""

from collections.abc import Callable, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

import ipwlab as lab
from benchmarks import blind, designs
from benchmarks.tables import header, row
from ipwlab.core.errors import quietly
from ipwlab.core.parallel import each

DESIGNS: dict[str, Any] = {
    "A": lab.design_a,
    "B": lab.design_b,
    "C": lab.design_c,
    "unequal": lab.design_unequal,
    "weak": lab.design_weak_overlap,
    "product": designs.product,
    "Kang-Schafer": designs.kang_schafer,
}
Statistic = Callable[[pd.DataFrame], Any]
X = ["x1", "x2"]


def on_x(estimator: Any, data: pd.DataFrame, **options: Any) -> Any:
    return estimator(data, "y", "d", list(data.filter(like="x")), **options)


def matching(data: pd.DataFrame, y: str, d: str, x: list[str]) -> lab.Estimate:
    return lab.match(data, d, x).effect(y)


def entropy(data: pd.DataFrame, y: str, d: str, x: list[str], estimand: str) -> lab.Estimate:
    return lab.ipw(data, y, d, weights=lab.entropy_weights(data, d, x, estimand=estimand))


def run(design: Any, methods: Mapping[str, Statistic], n: int, draws: int, truth: Any) -> Any:
    return lab.monte_carlo(design, methods, n=n, draws=draws, truth=truth, n_jobs=2).summary()


def grid(methods: Mapping[str, Statistic], plan: Mapping[int, int]) -> None:
    """A row for each method and size, and a column for each design: coverage (bias)."""
    header("Coverage %, and bias in brackets", "Method", "n", "Draws", *DESIGNS)
    truths = {"Kang-Schafer": 0}
    for n, draws in plan.items():
        found = [run(d, methods, n, draws, truths.get(name)) for name, d in DESIGNS.items()]
        for name in methods:
            row(name, f"{n:,}", f"{draws:,}", *(_cell(summary.loc[name]) for summary in found))


def _cell(s: pd.Series) -> str:
    refused = f", {s.refused:.0%} refused" * bool(s.refused >= 0.005)
    return f"{100 * s.coverage:.1f} ({s.bias:z.3f}){refused}"


def plain() -> None:
    methods = {
        "`ipw`": partial(on_x, lab.ipw),
        "`regression_adjustment`": partial(on_x, lab.regression_adjustment),
        "`match`": partial(on_x, matching),
    }
    grid(methods, {200: 400, 1000: 400, 10_000: 100})


def estimands() -> None:
    methods = {f"`ipw`, {e}": partial(on_x, lab.ipw, estimand=e) for e in ("ATT", "ATC", "ATO")}
    methods |= {f"entropy, {e}": partial(on_x, entropy, estimand=e) for e in ("ATE", "ATT")}
    grid(methods, {200: 400, 1000: 400})


def aipw() -> None:
    grid({"`aipw`": partial(on_x, lab.aipw)}, {200: 200, 1000: 150})


def dml() -> None:
    grid({"`dml`": partial(on_x, lab.dml)}, {200: 200, 1000: 150})


def widths() -> None:
    title = "`ipw`: stretched %, and in brackets its median width over the Wald interval's"
    header(title, "n", "Draws", *DESIGNS)
    for n, draws in {200: 300, 1000: 300}.items():
        cells = []
        for design in DESIGNS.values():
            found = _looks(design, partial(on_x, lab.ipw), n, draws)
            widths = (found.high - found.low) / (2 * 1.96 * found.se)
            cells.append(f"{100 * found.stretched.mean():.0f} ({widths.median():.2f})")
        row(f"{n:,}", draws, *cells)


def _look(design: Any, statistic: Statistic, n: int, seed: int) -> list[float]:
    try:
        with quietly():
            e = statistic(design(n, seed))
    except lab.Refusal:
        return [np.nan] * 6
    return [e.estimate, e.se, *e.ci, e.stretched, bool(e.warnings)]


def _looks(design: Any, statistic: Statistic, n: int, draws: int) -> pd.DataFrame:
    """The draws that were answered. The seeds are none of those that anything was tuned on."""
    rows = each(partial(_look, design, statistic, n), range(10_000, 10_000 + draws), 2)
    columns = ["estimate", "se", "low", "high", "stretched", "warned"]
    return pd.DataFrame(list(rows), columns=columns).dropna()


def _others(methods: Mapping[str, Statistic], draws: int) -> None:
    named: dict[str, Any] = {"eligibility rule": designs.eligibility_rule, "ratio": designs.ratio}
    named |= blind.OPEN | {f"{name} (unseen)": design for name, design in blind.UNSEEN.items()}
    columns = ["Coverage %", "Wald %", "Bias over SD", "Stretched %", "Warned %", "Refused %"]
    header(f"2,000 rows, {draws} draws", "Design", "Method", *columns)
    for name, design in named.items():
        truth = design.truth() if hasattr(design, "truth") else 1
        for method, statistic in methods.items():
            r = _looks(design, statistic, 2000, draws)
            error = r.estimate - truth
            covered = (
                ((r.low < truth) & (truth < r.high)).mean(),
                (error.abs() < 1.96 * r.se).mean(),
            )
            shares = r.stretched.mean(), r.warned.mean(), 1 - len(r) / draws
            bias = f"{error.mean() / error.std():z.1f}"
            row(
                name,
                method,
                *(f"{100 * c:.0f}" for c in covered),
                bias,
                *(f"{100 * c:.0f}" for c in shares),
            )


def others() -> None:
    _others(
        {f"`{f.__name__}`": partial(on_x, f) for f in (lab.ipw, lab.regression_adjustment)}, 300
    )


def others_aipw() -> None:
    _others({"`aipw`": partial(on_x, lab.aipw)}, 100)


def _modelled(weigh: Any, data: pd.DataFrame, term: str) -> Any:
    found = lab.msm(data, "y ~ d", weigh(data, "d", X)).coefficients.loc[term]
    return SimpleNamespace(estimate=found.estimate, ci=(found.low, found.high))


def models() -> None:
    header("`msm`", "Case", "n", "Draws", "Coverage %", "Bias", "RMSE", "Refused %")
    slope = partial(_modelled, lab.dose_weights, term="d")
    doses: list[tuple[str, dict[str, Any]]] = [
        *((f"A dose, R² {r2}", {"explained": r2}) for r2 in (0.05, 0.1, 0.15, 0.2, 0.25)),
        *((f"A dose: {shape}", {"explained": 0.2, "shape": shape}) for shape in ("skewed", "heap")),
    ]
    arms = partial(_modelled, lab.arm_weights, term="d[c]")
    _cases(
        [
            ("Three arms", designs.arms, arms, 2, {1000: 400}),
            *((name, partial(designs.doses, **o), slope, 1, {1000: 400}) for name, o in doses),
        ]
    )


def _over_time(data: pd.DataFrame) -> lab.Estimate:
    return lab.ipw_over_time(data, "y", {d: [f"x{d[1:]}"] for d in data.filter(like="d")})


def _equal_effects(data: pd.DataFrame) -> Any:
    """An interval that holds zero exactly when the test does not reject."""
    p = lab.subgroups(partial(on_x, lab.ipw), data, pd.qcut(data["x3"], 4)).p_value
    return SimpleNamespace(estimate=0.0, ci=(0.05 - p, 1))


def _hidden(data: pd.DataFrame) -> Any:
    """Hide a 0/1 confounder that moves the odds by exactly 1.5 either way, and allow for it."""
    rng = np.random.default_rng(int(abs(data["x5"].iloc[0]) * 1e9))
    u = rng.random(len(data)) < 0.5
    d = rng.random(len(data)) < 1 / (1 + np.exp(-0.5 * data["x1"]) * np.where(u, 1 / 1.5, 1.5))
    effect = lab.ipw(data.assign(d=d, y=2.5 * d + 4 * u + data["y0"] / 4), "y", "d", X)
    limits = lab.hidden_bias(effect, lambdas=[1.5]).intervals.iloc[0]
    return SimpleNamespace(estimate=effect.estimate, ci=tuple(limits))


def further() -> None:
    header("Other intervals", "Case", "n", "Draws", "Coverage %", "Bias", "RMSE", "Refused %")
    ipw, ra = partial(on_x, lab.ipw), partial(on_x, lab.regression_adjustment)
    by_school, within = (partial(designs.schools, by_school=flag) for flag in (True, False))
    with_trait = partial(by_school, school_covariate=True)
    plain_means = partial(lab.difference_in_means, outcome="y", treatment="d", cluster="school")
    clustered, by_village = (partial(ipw, cluster=name) for name in ("school", "village"))
    bent = partial(designs.villages, bend=1)

    def resampled(data: pd.DataFrame) -> lab.Bootstrap:
        y, d = data["y"].to_numpy(), data["d"].to_numpy()
        rows = pd.DataFrame({"i": np.arange(len(data)), "school": data["school"]})

        def gap(t: pd.DataFrame) -> float:
            i = t["i"].to_numpy()
            return np.average(y[i], weights=d[i]) - np.average(y[i], weights=1 - d[i])

        return lab.bootstrap(gap, rows, draws=300, cluster="school")

    cases: list[tuple[str, Any, Statistic, float, dict[int, int]]] = [
        (
            "ATT with n treated rows",
            designs.few_treated,
            partial(ipw, estimand="ATT"),
            0,
            {3: 1000, 5: 1000},
        ),
        ("n schools assigned whole, `difference_in_means`", by_school, plain_means, 1, {10: 1000}),
        ("The same, `ipw`", by_school, clustered, 1, {10: 1000, 60: 400}),
        (
            "The same, `regression_adjustment`",
            by_school,
            partial(ra, cluster="school"),
            1,
            {10: 1000},
        ),
        ("The same, `bootstrap`", by_school, resampled, 1, {10: 300}),
        ("The same with a school's covariate, `ipw`", with_trait, clustered, 1, {10: 1000}),
        ("n villages, by their own covariates", designs.villages, by_village, 1, {40: 500}),
        ("The same with a missed square", bent, by_village, 1, {50: 500, 150: 500, 500: 300}),
        ("Pupils assigned within n schools, `ipw`", within, clustered, 1, {10: 1000}),
        (
            "Survey weights",
            designs.survey,
            partial(ipw, sample_weights="sw"),
            1,
            {200: 500, 1000: 500},
        ),
        ("Censoring", designs.dropout, partial(ipw, censoring=X), 2.5, {200: 500, 1000: 500}),
        ("Risk ratio", designs.events, lambda t: ipw(t).ratio(), 2, {200: 500, 1000: 500}),
        (
            "Odds ratio",
            designs.events,
            lambda t: ipw(t).odds_ratio(),
            17 / 7,
            {200: 500, 1000: 500},
        ),
        (
            "Four equal subgroups: test does not reject",
            lab.design_b,
            _equal_effects,
            0,
            {1000: 400},
        ),
        ("Two periods", partial(designs.periods, count=2), _over_time, 2.5, {200: 500, 1000: 500}),
        ("Four periods", partial(designs.periods, count=4), _over_time, 5.5, {1000: 500}),
        ("`hidden_bias` at the true Λ", lab.design_b, _hidden, 2.5, {1000: 400}),
    ]
    _cases(cases)


def further_learners() -> None:
    header(
        "The same with learners", "Case", "n", "Draws", "Coverage %", "Bias", "RMSE", "Refused %"
    )
    aipw, dml = partial(on_x, lab.aipw), partial(on_x, lab.dml)
    by_school = partial(designs.schools, by_school=True)
    _cases(
        [
            ("200 covariates, `aipw`", designs.wide, aipw, 0.5, {500: 120}),
            ("200 covariates, `dml`", designs.wide, dml, 0.5, {500: 120}),
            (
                "n schools assigned whole, `aipw`",
                by_school,
                partial(aipw, cluster="school"),
                1,
                {10: 200},
            ),
            ("The same, `dml`", by_school, partial(dml, cluster="school"), 1, {10: 200}),
            (
                "Survey weights, `aipw`",
                designs.survey,
                partial(aipw, sample_weights="sw"),
                1,
                {1000: 150},
            ),
            ("Censoring, `aipw`", designs.dropout, partial(aipw, censoring=X), 2.5, {1000: 150}),
        ]
    )


def _cases(cases: list[tuple[str, Any, Statistic, float, dict[int, int]]]) -> None:
    for name, design, statistic, truth, plan in cases:
        for n, draws in plan.items():
            s = run(design, {"it": statistic}, n, draws, truth).iloc[0]
            errors = (f"{s.bias:z.3f}", f"{s.rmse:.3f}") if s.rmse else ("", "")  # a test has none
            figures = f"{100 * s.coverage:.1f}", *errors
            row(name, f"{n:,}", f"{draws:,}", *figures, f"{100 * s.refused:.0f}")


def main(only: list[str]) -> None:
    for part in (
        plain,
        widths,
        estimands,
        others,
        further,
        models,
        aipw,
        others_aipw,
        dml,
        further_learners,
    ):
        if not only or part.__name__ in only:
            part()
