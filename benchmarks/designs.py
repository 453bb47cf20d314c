"""Simulated studies that the library does not ship: harder ones, and those of lectures 14 to 18."""

import numpy as np
import pandas as pd
from scipy.special import expit

import ipwlab as lab
from ipwlab.core.arrays import Array

product = lab.Design(
    "p = logistic(x1 x2), Y(0) = x1 x2 + x1 + noise, effect 1",
    width=2,
    score=lambda x1, x2: expit(x1 * x2),
    baseline=lambda x: x[:, 0] * x[:, 1] + x[:, 0],
    effect=lambda x1, x2: 1,
)


def eligibility_rule(n: int, seed: int) -> pd.DataFrame:
    """Passing two thresholds raises both the odds of treatment and the outcome. The effect is 1."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n, 5))
    s = (z[:, 0] > 0) & (z[:, 1] > -0.3)
    return _observed(rng, z, expit(1.6 * s - 0.8 + 0.3 * z[:, 2]), 2 * s + z[:, 2])


def ratio(n: int, seed: int) -> pd.DataFrame:
    """Height and weight are seen, and an unusual body mass index confounds. The effect is 1."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n, 5))
    height, weight = 1.7 + 0.1 * z[:, 0], 75 * np.exp(0.18 * z[:, 1] + 0.08 * z[:, 0])
    b = np.abs(weight / height**2 - 26) / 5
    x = np.column_stack([height, weight, z[:, 2:]])
    return _observed(rng, x, expit(0.8 * b - 0.7), 2 * b + z[:, 2])


def _observed(rng: np.random.Generator, x: Array, p: Array, m0: Array) -> pd.DataFrame:
    d = (rng.random(len(x)) < p).astype(int)
    covariates = {f"x{j}": column for j, column in enumerate(x.T, start=1)}
    y = m0 + d + rng.normal(size=len(x))
    return pd.DataFrame({"y": y, "d": d, **covariates, "p": p, "m1": m0 + 1, "m0": m0})


def kang_schafer(n: int, seed: int) -> pd.DataFrame:
    """Kang and Schafer (2007): both models are linear in z, and only x is seen. No effect."""
    rng = np.random.default_rng(seed)
    z1, z2, z3, z4 = rng.normal(size=(4, n))
    seen = {
        "x1": np.exp(z1 / 2),
        "x2": z2 / (1 + np.exp(z1)) + 10,
        "x3": (z1 * z3 / 25 + 0.6) ** 3,
        "x4": (z2 + z4 + 20) ** 2,
    }
    d = rng.random(n) < expit(-z1 + 0.5 * z2 - 0.25 * z3 - 0.1 * z4)
    y = 210 + 27.4 * z1 + 13.7 * (z2 + z3 + z4) + rng.normal(size=n)
    return pd.DataFrame({"y": y, "d": d, **seen})


def wide(n: int, seed: int) -> pd.DataFrame:
    """Two hundred covariates, of which five confound. The effect is 0.5."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 200))
    index = x[:, :5] @ [0.8, 0.6, 0.4, 0.3, 0.2]
    d = rng.random(n) < expit(index)
    return pd.DataFrame(x).add_prefix("x").assign(d=d, y=0.5 * d + index + rng.normal(size=n))


def few_treated(n: int, seed: int) -> pd.DataFrame:
    """n treated rows, 500 controls and no effect."""
    x1, x2, noise = np.random.default_rng(seed).normal(size=(3, n + 500))
    return pd.DataFrame({"y": x1 + noise, "d": np.arange(n + 500) < n, "x1": x1, "x2": x2})


def schools(n: int, seed: int, *, by_school: bool, school_covariate: bool = False) -> pd.DataFrame:
    """n schools of 10 to 60 pupils. Each has its own level and its own effect, 1 on average."""
    rng = np.random.default_rng(seed)
    school = np.repeat(np.arange(n), rng.integers(10, 61, n))
    x1, x2, noise = rng.normal(size=(3, len(school)))
    level, gain, trait = rng.normal(size=(3, n))[:, school]
    x2 = trait if school_covariate else x2
    d = (rng.permutation(n) % 2)[school] if by_school else rng.random(len(school)) < expit(x1)
    y = d * (1 + 0.5 * gain) + x1 + 0.5 * x2 + 0.7 * level + noise
    return pd.DataFrame({"y": y, "d": d, "x1": x1, "x2": x2, "school": school})


def villages(n: int, seed: int, *, bend: float = 0) -> pd.DataFrame:
    """n villages of ten, treated whole by their own covariates. x1 squared may confound too."""
    rng, village = np.random.default_rng(seed), np.repeat(np.arange(n), 10)
    x1, x2, level = rng.normal(size=(3, n))[:, village]
    curve = bend * (x1**2 - 1)
    d = 1 * (rng.logistic(size=n)[village] < 0.4 * x1 + 0.5 * curve)
    y = d + 0.5 * (x1 + x2) + curve + level + rng.normal(size=len(d))
    return pd.DataFrame({"y": y, "d": d, "x1": x1, "x2": x2, "village": village})


def survey(n: int, seed: int) -> pd.DataFrame:
    """`design_unequal`, sampled more often where its effect is large. The population's ATE is 1."""
    people = lab.design_unequal(2 * n, seed)
    chance = 0.15 + 0.7 * expit(1.5 * people["x1"])
    asked = np.random.default_rng([seed, 1]).random(2 * n) < chance
    return people.assign(sw=1 / chance)[asked]


def dropout(n: int, seed: int) -> pd.DataFrame:
    """Design B, in which about a quarter of the outcomes go missing, by x1 and the treatment."""
    data = lab.design_b(n, seed)
    stays = np.random.default_rng([seed, 1]).random(n) < expit(1.7 - data["d"] + 0.6 * data["x1"])
    return data.assign(y=data["y"].where(stays))


def events(n: int, seed: int) -> pd.DataFrame:
    """A 0/1 outcome with a risk of 0.3 under treatment and 0.15 without."""
    data = lab.design_b(n, seed)
    risk = 0.3 * (1 + data["d"]) * expit(data["x1"])
    return data.assign(y=np.random.default_rng([seed, 1]).random(n) < risk)


def periods(n: int, seed: int, *, count: int) -> pd.DataFrame:
    """Each treatment adds 0.5 to the next confounder and 1 to the outcome, which sums them all."""
    rng = np.random.default_rng(seed)
    columns, d, y = {}, np.zeros(n), rng.normal(size=n)
    for t in range(count):
        x = 0.5 * d + rng.normal(size=n)
        d = 1.0 * (rng.random(n) < expit(0.7 * x + (d - 0.6) * (t > 0)))
        columns[f"x{t}"], columns[f"d{t}"], y = x, d, y + x + d
    return pd.DataFrame({"y": y, **columns})


def arms(n: int, seed: int) -> pd.DataFrame:
    """Three arms from a multinomial logit. On average b adds 1 to a, and c adds 2."""
    rng = np.random.default_rng(seed)
    x1, x2, noise = rng.normal(size=(3, n))
    arm = (np.array([0 * x1, 0.6 * x1, 0.5 * x2 - 0.4 * x1]) + rng.gumbel(size=(3, n))).argmax(0)
    y = arm * (1 + 0.3 * x1) + x1 + x2 + noise
    return pd.DataFrame({"y": y, "d": np.array(list("abc"))[arm], "x1": x1, "x2": x2})


def doses(n: int, seed: int, *, explained: float = 0.1, shape: str = "normal") -> pd.DataFrame:
    """A dose whose slope is 1 on average. The covariates explain a share of its normal source."""
    rng = np.random.default_rng(seed)
    x1, x2, luck, noise = rng.normal(size=(4, n))
    index = (x1 + x2) / np.sqrt(2)
    z = np.sqrt(explained) * index + np.sqrt(1 - explained) * luck
    d = {"normal": z, "skewed": np.exp(0.8 * z), "heap": 2 * np.maximum(z, 0)}[shape]
    return pd.DataFrame({"y": d * (1 + 0.3 * x1) + index + noise, "d": d, "x1": x1, "x2": x2})
