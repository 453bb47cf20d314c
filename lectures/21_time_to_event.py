# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] slideshow={"slide_type": "slide"}
# # 21. Time to an event
#
# Do smokers who quit live longer? To find out we follow people for years, and when the study ends most of them are still alive. Others moved away long before.
#
# Every estimator so far needed an outcome for each person. Here the outcome is a time, and for many people we know only that it is longer than the time for which we watched.
#
# By the end you will be able to draw weighted survival curves, read a risk and a mean time from them, weight for people who leave, and say what a hazard ratio does not tell you.

# %% [markdown] slideshow={"slide_type": "notes"}
# This lecture needs [03](03_hajek_and_horvitz_thompson.ipynb) (the Hájek estimator), [04](04_propensity_score_mle.ipynb) (the logit), [06](06_standard_errors.ipynb) (standard errors) and [07](07_balance_and_overlap.ipynb) (balance). It refers to lecture 14's weights for missing outcomes, and explains what it uses of them.

# %% slideshow={"slide_type": "skip"}
import textwrap
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit

import ipwlab as lab

lab.use_course_style()
warnings.simplefilter("ignore", lab.DiagnosticWarning)  # results show their own

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Ten patients
#
# We check on ten patients at the end of each year, for three years. A patient whom we stop seeing while they are still alive is **censored**.

# %% alt="Ten horizontal lines, one for each patient. Two end in death and four in censoring at year 1, one in each at year 2, and one in each at year 3." slideshow={"slide_type": "-"} tags=["figure"]
# Figure: each patient's follow-up
ten = pd.DataFrame({"years": [1] * 6 + [2, 2, 3, 3], "died": [1, 1, 0, 0, 0, 0, 1, 0, 1, 0]})
fig, ax = plt.subplots(figsize=(8, 3.4))
ax.hlines(ten.index + 1, 0, ten.years, color=lab.MUTED)
for died, marker, label in ((1, "X", "died"), (0, "o", "censored: last seen alive")):
    ends = ten[ten.died == died]
    fill = lab.TRUTH if died else "white"
    ax.plot(ends.years, ends.index + 1, marker, ms=10, color=lab.TRUTH, mfc=fill, label=label)
ax.set(xlabel="Years of follow-up", ylabel="Patient", xticks=range(4), yticks=range(1, 11))
ax.set_title("Four died, five left early, and one was seen alive at three years")
ax.invert_yaxis()
ax.legend(loc="upper right")
plt.show()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two short cuts
#
# The **risk** at three years is the probability of dying by then. One analyst counts who ever died: 4 of 10. Another drops the five whose fate is unknown: 4 of 5. Suppose that those five left for reasons unrelated to their health.
#
# **Predict:** which analyst has a sound method?
#
# **A.** The first. **B.** The second. **C.** Both. **D.** Neither.

# %% [markdown] slideshow={"slide_type": "fragment"} tags=["answer"]
# **D.** The first takes everyone who left to have lived, so her risk is too low.
#
# The second's is too high. To be counted as a survivor, a patient must stay for all three years. A patient who dies in the first year is counted without having had the time to leave. So dropping the censored removes survivors more often than deaths, even when people leave at random.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One year at a time
#
# The **risk set** of a year is everyone still alive and still followed at its start. The **hazard** is the share of the risk set who die in that year.
#
# | Year $k$ | At risk, $R_k$ | Die, $N_k$ | Then leave | Hazard, $N_k/R_k$ | Survival |
# |---|---|---|---|---|---|
# | 1 | 10 | 2 | 4 | 1/5 | 4/5 |
# | 2 | 4 | 1 | 1 | 1/4 | 4/5 × 3/4 = 3/5 |
# | 3 | 2 | 1 | | 1/2 | 3/5 × 1/2 = 3/10 |

# %% [markdown] slideshow={"slide_type": "fragment"}
# To survive three years you must survive each in turn, so we multiply. This is the **Kaplan-Meier** estimator, and its three-year risk is 7/10. A censored patient counts in every year for which we saw them, and in no other.

# %% [markdown] slideshow={"slide_type": "notes"}
# Someone censored at year 1 was seen alive at the end of that year, so they belong to its risk set. When a death and a censoring have the same time, the death is always taken to come first.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Why the product works
#
# Write $T$ for the year of death, and $C$ for the last year in which we would see the person if they lived. We observe the smaller of the two, and which it was.
#
# The **survival function** is $S(k) = P(T > k)$, and the hazard is $h_k = P(T = k \mid T \ge k)$.

# %% [markdown] slideshow={"slide_type": "fragment"}
# To outlive year $k$ is to reach it and then not die in it. By the **multiplication rule** for probabilities,
#
# $$S(k) = P(T \ge k)\,P(T > k \mid T \ge k) = S(k-1)\,(1 - h_k).$$
#
# Start from $S(0) = 1$ and repeat. No assumption has been needed yet:
#
# $$S(k) = (1 - h_1)(1 - h_2) \cdots (1 - h_k).$$

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The risk set reveals the hazard
#
# The hazard is about everyone alive, and the risk set holds only those with $C \ge k$ as well. So $N_k/R_k$ estimates
#
# $$P(T = k \mid T \ge k,\ C \ge k) = \frac{P(T = k,\ C \ge k)}{P(T \ge k,\ C \ge k)}.$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# Assume **independent censoring**, that $C$ is independent of $T$, so that each probability splits in two. Assume also that $P(C \ge k) > 0$, so that we may cancel it:
#
# $$= \frac{P(T = k)\,P(C \ge k)}{P(T \ge k)\,P(C \ge k)} = h_k.$$
#
# In words, those who stay have the same prospects as those who left. Papers also call this **non-informative** censoring.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Kaplan-Meier is inverse probability weighting
#
# Let $K(k) = P(C \ge k)$ be the probability of being still followed in year $k$. Of our 8 survivors of year 1, 4 stayed. Of the 3 survivors of year 2, 2 stayed.
#
# | Patients | Last year | $K$ in that year | Weight, $1/K$ | They stand for |
# |---|---|---|---|---|
# | 2 who died | 1 | 1 | 1 | 2 |
# | 1 who died | 2 | 1/2 | 2 | 2 |
# | 1 who died | 3 | 1/2 × 2/3 | 3 | 3 |
# | 1 who lived | 3 | 1/2 × 2/3 | 3 | 3 |

# %% [markdown] slideshow={"slide_type": "fragment"}
# The weighted deaths are 7 of 10, which is Kaplan-Meier's risk. Those who leave hand their weight to those who stay, so **a weight depends on time**, and an early death needs none extra.

# %% [markdown] slideshow={"slide_type": "notes"}
# The agreement is no accident. To be in the risk set of year $k$, a patient must have survived every earlier year and stayed after it, so $R_k = n\,\hat S(k-1)\,\hat K(k)$. In year 3 that is $10 \times 3/5 \times 1/3 = 2$. The curve falls in year $k$ by $\hat S(k-1)\,N_k/R_k$. Put in the expression for $R_k$, and the fall is $N_k / (n \hat K(k))$: each death in that year counts for $1/\hat K(k)$ of the $n$ patients.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Weighted curves
#
# Now add a treatment $D$, settled when follow-up begins. We want $S_1(k) = P(T(1) > k)$, the curve if everyone were treated, and likewise $S_0(k)$.
#
# The treated are not like everyone, so give each the usual weight $w_i = 1/p(X_i)$, and each control $1/(1 - p(X_i))$. Within an arm, replace each count by a total of weights:
#
# $$\hat h_k = \frac{\text{weight of those who die in year } k}{\text{weight of those at risk in year } k}.$$
#
# Each hazard is a Hájek mean over its risk set. The product of the $1 - \hat h_k$ is the **weighted Kaplan-Meier** curve.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The weighted hazard is everyone's hazard
#
# Take the treated arm's numerator. By **consistency** their $T$ is $T(1)$. Assume that among the treated, censoring is independent of $T(1)$ *and of $X$*. Its probability $K(k)$ then comes out as a factor:
#
# $$\begin{aligned}
# &E\left[\frac{D}{p(X)}\,1\{T = k,\ C \ge k\}\right] \\
# &\quad = K(k)\,E\left[\frac{D}{p(X)}\,1\{T(1) = k\}\right].
# \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# By **iterated expectations**, **unconfoundedness** and **overlap**, $D/p(X)$ averages to 1 given $X$ and $T(1)$, as in lecture 02. That leaves $K(k)\,P(T(1) = k)$.
#
# The same steps turn the denominator into $K(k)\,P(T(1) \ge k)$. So $K(k)$ cancels, and the ratio is the hazard if everyone were treated.

# %% [markdown] slideshow={"slide_type": "notes"}
# The symbol $1\{\cdot\}$ is 1 when the statement inside is true, and 0 otherwise. Each arm has its own $K$, which cancels within that arm, so the arms may be followed for quite different lengths of time. Nothing here needed whole years, either: with times in days, take one step for each day on which somebody died.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three numbers from two curves
#
# | Summary | Definition | Our ten patients |
# |---|---|---|
# | Risk at a horizon $\tau$ | $1 - S(\tau)$ | 7/10 at three years |
# | **Restricted mean survival time** | The mean of $\min(T, \tau)$: the area under $S$ up to $\tau$ | 1 + 4/5 + 3/5 = 12/5 years, of a possible 3 |
# | **Hazard ratio** | One arm's hazard over the other's, averaged over time by a **Cox model** | Needs two arms |
#
# The first two are means of potential outcomes, so their differences and ratios are average effects. Choose the horizon before you see the curves. We return to the third at the end.

# %% [markdown] slideshow={"slide_type": "notes"}
# Why is the mean an area? Everyone lives through the first year, since we date a death at the end of its year. A share $S(1)$ live through a second, and a share $S(2)$ through a third. Adding up the years gives $1 + S(1) + S(2)$, which is three rectangles under the curve. The unrestricted mean would need the whole curve, and a study seldom lasts until everyone has died. (In this lecture $\tau$ is a time, as it is in papers on the restricted mean, and not an effect.)
#
# A Cox model is a regression for the hazard. It lets the controls' hazard take any course over time, and assumes that the treated arm's is always the same multiple of it, which is called **proportional hazards**. To find that multiple it visits the risk set of each death, and asks which arm the death came from. If the arms have equal numbers at risk and the ratio is 1/2, one death in three should be a treated patient's. It picks the ratio at which the treated deaths that it expects add up to those that we saw. When the true ratio changes over time the model still returns one number, a kind of average.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The estimator by hand
#
# In this data-generating process, sicker patients (high `x`) are treated more often and die sooner. The drug cuts everyone's hazard by three tenths. It is new, so the treated tend to be censored sooner.


# %% slideshow={"slide_type": "-"}
def cohort(n, seed, leaving=0.3, pull=0, hunch=0):
    rng = np.random.default_rng(seed)
    x, frailty = rng.normal(size=(2, n))  # nobody records frailty
    d = 1 * (rng.random(n) < expit(0.8 * x))
    t0 = rng.exponential(10 / np.exp(0.7 * x + 0.7 * frailty))
    t = np.where(d, t0 / 0.7, t0)
    c = rng.exponential(1 / np.where(d, leaving * np.exp(pull * x + hunch * frailty), 0.05))
    return pd.DataFrame({"x": x, "d": d, "years": np.minimum(t, c), "died": t <= c, "t0": t0})


uncensored = cohort(1_000_000, seed=0).t0
truth = np.mean(uncensored / 0.7 <= 5) - np.mean(uncensored <= 5)
print(f"true effect on the five-year risk: {truth:.3f}")

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One factor for each time of death


# %% slideshow={"slide_type": "-"}
def risk_by(at, years, died, w):
    alive = 1.0
    for t in np.unique(years[died & (years <= at)]):
        alive *= 1 - w[died & (years == t)].sum() / w[years >= t].sum()
    return 1 - alive


data = cohort(2000, seed=1)
p = smf.logit("d ~ x", data).fit(disp=0).predict()
arms = data.assign(w=1 / np.where(data.d, p, 1 - p)).groupby("d")
risk0, risk1 = (risk_by(5, arm.years, arm.died, arm.w) for _, arm in arms)
fit = lab.survival(data, "years", "died", "d", ["x"])
assert np.isclose(risk1 - risk0, fit.risk(at=5).estimate)
print(f"five-year risk: treated {risk1:.3f}, control {risk0:.3f}, difference {risk1 - risk0:.3f}")

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The curves, and who is left to draw them

# %% alt="Weighted survival curves for both arms, beside the true curves. The treated arm's band grows very wide after ten years, when few treated patients are at risk." slideshow={"slide_type": "-"} tags=["figure"]
# Figure: the weighted curves and the true ones
ax = fit.plot(until=15)
grid = np.linspace(0, 15, 31)
for factor, label in ((0.7, "truth"), (1, None)):
    true_curve = [np.mean(uncensored > factor * t) for t in grid]
    ax.plot(grid, true_curve, ":", color=lab.TRUTH, lw=1.5, label=label)
ax.set(title="The band widens as the treated arm runs out of people", xlabel="Years")
ax.set_ylabel("Share still alive")
ax.legend(loc="lower left")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Read the **numbers at risk** first. The end of a curve rests on very few people.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Four analyses of many studies
#
# Lecture 14's `censoring=` weights those whose outcome is known by one over the probability of that, given $X$ and $D$. We can try it on "dead at five years".


# %% slideshow={"slide_type": "-"}
def four_analyses(table):
    early = table.died & (table.years <= 5)
    table = table.assign(ever=table.died, by_5=(1.0 * early).where(early | (table.years >= 5)))
    return {
        "ever died": lab.ipw(table, "ever", "d", ["x"]).estimate,
        "censoring=": lab.ipw(table, "by_5", "d", ["x"], censoring=["x"]).estimate,
        "Kaplan-Meier": lab.survival(table, "years", "died", "d").risk(5).estimate,
        "weighted Kaplan-Meier": lab.survival(table, "years", "died", "d", ["x"]).risk(5).estimate,
    }


four = pd.DataFrame([four_analyses(cohort(2000, seed)) for seed in range(60)])

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Does a missing-outcome weight suffice?
#
# The drug lowers the five-year risk, and the treated are censored sooner, for no reason to do with their health.
#
# **Predict:** what does `censoring=` find?
#
# **A.** The true benefit. **B.** Too large a benefit. **C.** That the drug does harm.

# %% slideshow={"slide_type": "fragment"} tags=["answer"]
four.agg(["mean", "std"]).T.assign(truth=truth)

# %% [markdown] slideshow={"slide_type": "-"} tags=["answer"]
# **C.** Whether the outcome is known depends on the outcome itself, and no covariate can mend that.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One weight for each person

# %% [markdown] slideshow={"slide_type": "-"} tags=["answer"]
# A death in the first month is almost sure to be seen, and a survivor is seen only by staying five years. `censoring=` gives both the same weight, so it overstates each arm's risk, and more so in the arm that is censored sooner. If that is the reason, then following both arms alike should restore the sign.

# %% slideshow={"slide_type": "-"} tags=["answer"]
alike = four_analyses(cohort(100_000, seed=1, leaving=0.05))
pd.Series(alike | {"truth": truth}, name="arms followed alike").to_frame()

# %% [markdown] slideshow={"slide_type": "-"} tags=["answer"]
# It does, though only because two errors now cancel: both risks are still too high. Unweighted Kaplan-Meier is still confounded, and "ever died" has no horizon at all.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## When the sick leave first
#
# We assumed that censoring is independent of $X$. Now let the sicker of the treated patients leave sooner. The propensity score is still right, and it includes `x`.
#
# **Predict:** what does weighted Kaplan-Meier find?
#
# **A.** Too large a benefit. **B.** The truth, since we weighted for `x`. **C.** Too small a benefit.

# %% slideshow={"slide_type": "fragment"} tags=["answer"]
sick_leave = cohort(50_000, seed=2, leaving=0.12, pull=1)
ignored = lab.survival(sick_leave, "years", "died", "d", ["x"]).risk(5)
print(f"estimate {ignored.estimate:.3f}, standard error {ignored.se:.3f}, truth {truth:.3f}")

# %% [markdown] slideshow={"slide_type": "-"} tags=["answer"]
# **A.** The weights balance the arms on the first day. After that the treated arm's risk sets lose their sickest members, whose deaths we never see.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A weight that changes over time
#
# Assume only that censoring is independent of $T$ **among people with the same $X$ and $D$**. The probability of being still followed is now $K(k \mid X)$. It differs between people, so it no longer cancels between the numerator and the denominator.

# %% [markdown] slideshow={"slide_type": "fragment"}
# So we divide it out, person by person. In the risk set of year $k$, a treated patient gets
#
# $$w_i(k) = \frac{1}{p(X_i)} \times \frac{1}{K(k \mid X_i)}.$$
#
# Given $X$, $D$ and $T$, the factor $1\{C \ge k\}/K(k \mid X)$ averages to 1, provided that $K(k \mid X) > 0$. The rest of the proof is as before. These are **inverse probability of censoring weights**.

# %% [markdown] slideshow={"slide_type": "notes"}
# Say that a sick patient stays from one year to the next with probability 1/2, and a well one always stays. The sick patient's censoring weights in years 1, 2 and 3 are 1, 2 and 4, and the well patient's are always 1. By year 3 the risk set holds only a quarter of the sick who are still alive, and each of them counts four times.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### It works for what we measured
#
# `dropout=` fits a model of leaving in each arm, and updates the weights. We also try a study in which people leave because of the frailty that nobody recorded.

# %% slideshow={"slide_type": "-"}
for reason, why in {"x": {"pull": 1}, "frailty": {"hunch": 1}}.items():
    table = cohort(50_000, seed=2, leaving=0.12, **why)
    without, weighted = (
        lab.survival(table, "years", "died", "d", ["x"], dropout=named).risk(5).estimate
        for named in (None, ["x"])
    )
    print(f"leaving by {reason:8} without {without:.3f}   with {weighted:.3f}   truth {truth:.3f}")

# %% [markdown] slideshow={"slide_type": "-"}
# Like unconfoundedness, independent censoring cannot be checked from the data. Find out *why* people left.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Do smokers who quit live longer?
#
# NHEFS recorded who had quit by 1982, and then every death from 1983 to 1992. Survivors are censored at 120 months, only because the study ended. That is **administrative censoring**.

# %% slideshow={"slide_type": "-"}
smokers = lab.load("nhefs")
smokers["months"] = (12 * (smokers.yrdth - 83) + smokers.modth).where(smokers.death == 1, 120)
crude = lab.survival(smokers, "months", "death", "qsmk")
adjusted = lab.survival(smokers, "months", "death", "qsmk", lab.NHEFS_COVARIATES)
ages = smokers.groupby("qsmk").age.mean()
print(f"mean age in 1971: quitters {ages[1]:.1f}, others {ages[0]:.1f}")
print(f"largest SMD after weighting: {adjusted.weights.balance().iloc[:, 1].abs().max():.3f}")

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Before and after weighting

# %% alt="Two panels of the risk of death over 120 months. Unweighted, the quitters' risk ends about six points above the others'. Weighted, the two curves end together." slideshow={"slide_type": "-"} tags=["figure"]
# Figure: the risk of death, unweighted and weighted
fig, axes = plt.subplots(1, 2, figsize=(10, 4.2), sharey=True, gridspec_kw={"wspace": 0.1})
for ax, title, curves in zip(axes, ["Unweighted", "Weighted"], [crude, adjusted], strict=True):
    curves.plot(ax, risk=True).set_title(title, weight="normal")
    ax.legend(ax.lines, ["treated: quit", "control: kept smoking"], loc="upper left")
axes[0].set_ylabel("Risk of death")
axes[1].set_ylabel("")
fig.suptitle("The quitters' higher risk goes once the arms are balanced")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Unweighted, quitting looks deadly. But the quitters were about four years older.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The effect in deaths and in months

# %% slideshow={"slide_type": "-"}
by_age = lab.survival(smokers, "months", "death", "qsmk", ["age"])
summaries = {
    "unweighted risk": crude.risk(120),
    "risk, weighted for age alone": by_age.risk(120),
    "weighted risk": adjusted.risk(120),
    "weighted months alive": adjusted.restricted_mean(120),
}
rows = {name: (*it.means, it.estimate, *it.ci) for name, it in summaries.items()}
pd.DataFrame(rows, ["quit", "kept smoking", "difference", "low", "high"]).T

# %% [markdown] slideshow={"slide_type": "-"}
# Age alone accounts for the gap. Weighted risks are 19.3% and 19.5%, and the data allow about four points either way. That does not show that quitting is useless: some people quit *because* they were ill, and our covariates date from 1971.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Death from another cause
#
# Go back to the ten patients. Suppose that the four deaths were from cancer, and that the five who "left" had died of heart disease. That is a **competing event**: it makes the event that we study impossible.
#
# **Predict:** what is the three-year risk of dying of cancer?
#
# **A.** 7/10, by Kaplan-Meier. **B.** 4/10. **C.** 4/5.

# %% [markdown] slideshow={"slide_type": "fragment"} tags=["answer"]
# **B.** We know every patient's fate, and four died of cancer. Kaplan-Meier hands the weight of the five to the living, as if they could still die of cancer.
#
# Study death from any cause, or report each cause's own risk, its **cumulative incidence**. A drug can lower the risk of one cause by killing people with another.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A misunderstanding: "the hazard ratio is the effect"
#
# In this randomised trial, half the patients are frail, with a hazard of 6 in 10 each year. The others' is 4 in 100. The drug **halves every patient's hazard, in every year**.


# %% slideshow={"slide_type": "-"}
def trial(n, seed, hazards=(0.6, 0.04)):
    rng = np.random.default_rng(seed)
    d = rng.integers(2, size=n)
    t = rng.geometric(rng.choice(hazards, n) * np.where(d, 0.5, 1))
    return pd.DataFrame({"d": d, "years": np.minimum(t, 6), "died": t <= 6})


mixed, uniform = trial(200_000, seed=3), trial(200_000, seed=3, hazards=(0.32, 0.32))

# %% [markdown] slideshow={"slide_type": "-"}
# **Predict:** what is the ratio of the two arms' hazards in year 5?
#
# **A.** Under a half. **B.** A half. **C.** Between a half and 1. **D.** Over 1.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The hazard ratio, year by year

# %% alt="The ratio of the arms' hazards in each of six years. With frail and robust patients it rises from a half to above 1 by year 4. With patients all alike it stays at a half." slideshow={"slide_type": "fragment"} tags=["figure", "answer"]
# Figure: each year's hazard ratio, in two trials
fig, ax = plt.subplots(figsize=(8, 3.4))
for label, table in {"frail and robust patients": mixed, "patients all alike": uniform}.items():
    counts = lab.survival(table, "years", "died", "d").curves.drop(0, level="time")
    hazard = counts.events / counts.at_risk
    ax.plot(hazard["treated"] / hazard["control"], "o-", label=label)
ax.axhline(0.5, color=lab.TRUTH, ls="--", lw=1, label="truth for every patient")
ax.axhline(1, color=lab.MUTED, lw=1)
ax.set(xlabel="Year", ylabel="Hazard, treated / control", ylim=(0.3, 1.5))
ax.set_title("The hazard ratio passes 1, though the drug never stops working")
ax.legend(loc="upper left")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"} tags=["answer"]
# **D.** The drug keeps frail patients alive, so the treated arm's later risk sets are the frailer. Randomisation balanced only the first risk set. With patients all alike, the drift is gone.

# %% [markdown] slideshow={"slide_type": "notes"} tags=["answer"]
# With a pencil, start with 1,000 frail and 1,000 robust patients in each arm. After four years the control arm has about 26 frail and 849 robust patients left, and the treated arm 240 and 922. In year 5 about 49 of the 875 controls die, and 90 of the 1,162 treated, which is the larger share. Being alive in year 5 is a collider between treatment and frailty, and a hazard conditions on it.
# <!-- given: 1,000 1,162 -->

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One hazard ratio depends on when you stop
#
# A Cox model averages those yearly ratios. Here is the same trial, stopped at three different times.

# %% slideshow={"slide_type": "-"}
for stop in (1, 3, 6):
    cut = mixed.assign(years=mixed.years.clip(upper=stop), died=mixed.died & (mixed.years <= stop))
    stopped = lab.survival(cut, "years", "died", "d")
    ratio, gained = stopped.hazard_ratio().estimate, stopped.risk(stop).estimate
    print(f"stopped at year {stop}: hazard ratio {ratio:.2f}, risk difference {gained:.3f}")

# %% [markdown] slideshow={"slide_type": "-"}
# The risk difference changes too, but it names its horizon, and it compares everyone with everyone. The treated are better off at each horizon. Report the curves, and put a hazard ratio beside them if your readers expect one.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Recap
#
# Counting who ever died is biased, and so is dropping the censored. Kaplan-Meier multiplies the shares that survive each risk set, which amounts to weighting for censoring.
#
# With propensity weights in each risk set, it gives the curve if everyone were in that arm. If leaving depends on covariates, divide also by the probability of being still followed.
#
# A risk and a restricted mean are average effects at a stated horizon. A hazard ratio compares survivors, who differ between the arms even in a trial.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Reading a paper
#
# We wrote this passage in a journal's style, and its numbers are made up.
#
# > In IPTW-adjusted Kaplan-Meier analyses, five-year mortality was 21% with surgery and 27% without (difference in RMST 2.4 months, 95% CI 0.9 to 3.9). The hazard ratio was 0.62 in years 0 to 2 and 1.05 thereafter, indicating that the benefit wanes. Patients transferred to hospice care were censored at transfer.
#
# 1. What does the difference in RMST mean?
# 2. Does the benefit wane?
# 3. What does the last sentence assume?
# <!-- given: 21% 27% 2.4 95% 0.9 3.9 0.62 1.05 -->

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A model reading

# %% [markdown] slideshow={"slide_type": "fragment"} tags=["answer"]
# 1. IPTW is inverse probability of treatment weighting, and RMST the restricted mean survival time. Within the horizon, presumably five years, patients would live 2.4 months longer on average if all had surgery than if none did. It is not a gain in life expectancy.
# 2. We cannot tell. If surgery kept frail patients alive for two years, its later risk sets are frailer, and the ratio rises even if each patient's benefit lasts.
# 3. That those sent to a hospice had the same prospects as those who stayed, which is hardly credible. Both risks are then too low, and the arm with more transfers is flattered. Their deaths should have been traced.
# <!-- given: 2.4 -->

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Going deeper
#
# ### The standard error
#
# The curve is a smooth function of weighted totals, so lecture 06's influence function carries over, with its term for fitting the propensity score. With `dropout=` there is one more such term, for the model of leaving. We check the result against the SD of many estimates.

# %% slideshow={"slide_type": "skip"}
repeats = [
    lab.survival(
        cohort(1000, seed, leaving=0.12, pull=0.5), "years", "died", "d", ["x"], dropout=["x"]
    ).risk(5)
    for seed in range(200)
]
print(f"SD of the estimates   {np.std([it.estimate for it in repeats], ddof=1):.3f}")
print(f"mean standard error   {np.mean([it.se for it in repeats]):.3f}")
print(f"intervals that cover  {np.mean([it.ci.low <= truth <= it.ci.high for it in repeats]):.0%}")

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Late in follow-up
#
# While nobody dies, the curve is flat and its standard error does not change, however many people leave. So the estimate plus or minus two standard errors can look precise when it rests on three people. The library's band allows for one more death among those who remain, so its lower limit falls as they leave. Here are the last rows of our simulated treated arm.

# %% slideshow={"slide_type": "skip"}
fit.curves.loc["treated"].tail(4)

# %% [markdown] slideshow={"slide_type": "skip"}
# For a difference, the degrees of freedom come from the people still at risk. The library refuses a horizon at which an arm is worth fewer than five equally weighted people, which is this course's rule of thumb. [The manual](../docs/survival.md) has the other rules.

# %% slideshow={"slide_type": "skip"}
try:
    fit.risk(at=fit.curves.loc["treated"].index[-3])
except lab.Refusal as refusal:
    print(textwrap.fill(str(refusal)))

# %% [markdown] slideshow={"slide_type": "skip"}
# ### The model of leaving
#
# `dropout=` assumes **proportional hazards** for leaving: each arm has a baseline hazard of any shape, and a person's covariates multiply it by the same factor at all times. That gives
#
# $$K(t \mid X) = \exp\left(-e^{X'\gamma} L(t)\right),$$
#
# where $L(t)$ adds up the baseline hazard before $t$. People who were censored because the study ended did not leave for the same reasons as the rest. If they entered on different dates, their censoring times differ, and the model would mix the two kinds. Then give `lost=` a column that marks those who really left. Covariates that change during follow-up need a row for each person in each period, which is lecture 22's subject.
#
# ### The smooth curves of *What If*
#
# Hernán and Robins analyse the same smokers in their chapter 17, and report ten-year survival of 80.7% for quitting and 80.5% for not. Their bootstrap interval, like ours, allows about four points either way. In place of a separate hazard for each month, they fit a weighted logit of dying in a month, with a quadratic in time for each arm. This is **pooled logistic regression**. We fit it to the monthly totals of the weights, and multiply its hazards as before.

# %% slideshow={"slide_type": "skip"}
weighted_smokers = smokers.assign(w=adjusted.weights.values)
month = np.arange(1, 121)
terms = np.vander(month / 120, 3)
for name, quit_smoking in (("treated", 1), ("control", 0)):
    group = weighted_smokers[weighted_smokers.qsmk == quit_smoking]
    at_risk = np.array([group.w[group.months >= k].sum() for k in month])
    dying = np.array([(group.w * group.death)[group.months == k].sum() for k in month])
    logit = sm.GLM(dying / at_risk, terms, sm.families.Binomial(), var_weights=at_risk).fit()
    smooth, steps = np.prod(1 - logit.predict()), adjusted.curves.survival[name].iloc[-1]
    print(f"{name}: pooled logit {smooth:.1%}, weighted Kaplan-Meier {steps:.1%}")

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Other words that you will meet
#
# | A paper says | It means |
# |---|---|
# | **Right-censored** | Censored in our sense: the event comes some time after we last saw the person |
# | **Informative censoring** | Those who leave differ in their prospects from those who stay, as when the sick left first |
# | **Median survival** | The time at which a curve falls to one half. The smokers' curves never do, so theirs is "not reached" |
# | **Log-rank test** | A test that two curves are the same. It compares an arm's deaths with its share of each risk set, so it can miss a difference when the hazards cross |
# | **Adjusted hazard ratio** | Often that of a Cox model with the covariates in it. It compares people who share their covariates, so it differs from our weighted, marginal one even in a trial |
# | **Cause-specific hazard** | The hazard of one cause, among those who have died of none. Exercise 21.3 builds the cumulative incidence from it |

# %% [markdown] slideshow={"slide_type": "skip"}
# ### At work
#
# In R, `survfit(Surv(time, event) ~ d, weights = w)` draws these curves, and `coxph` with the same weights and `robust = TRUE` gives the hazard ratio. In Python, lifelines has `KaplanMeierFitter` and `CoxPHFitter`. Both take the weights as known, whereas WeightIt's `coxph_weightit` allows for their fit. Here is the point estimate from statsmodels.

# %% slideshow={"slide_type": "skip"}
quitters = weighted_smokers[weighted_smokers.qsmk == 1]
theirs = sm.SurvfuncRight(quitters.months, quitters.death, freq_weights=quitters.w)
assert np.isclose(1 - theirs.surv_prob[-1], adjusted.risk(120).means.treated)
print(f"the quitters' ten-year risk: {1 - theirs.surv_prob[-1]:.3f}")

# %% [markdown] slideshow={"slide_type": "skip"}
# Do not use its standard errors, which take a weight of 4 to mean four independent people.
#
# ### Further reading
#
# - Cole and Hernán (2004), "Adjusted survival curves with inverse probability weights", *Computer Methods and Programs in Biomedicine* 75(1).
# - Hernán (2010), "The hazards of hazard ratios", *Epidemiology* 21(1).
# - Robins and Finkelstein (2000), "Correcting for noncompliance and dependent censoring in an AIDS clinical trial with inverse probability of censoring weighted (IPCW) log-rank tests", *Biometrics* 56(3).
# - Hernán and Robins (2020), *Causal Inference: What If*, chapter 17.
#
# Now do [the exercises](../exercises/21_time_to_event.ipynb). [Lecture 22](22_following_people_over_time.ipynb) lets the treatment itself start during follow-up.
