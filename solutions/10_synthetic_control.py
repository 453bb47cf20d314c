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

# %% [markdown]
# # Solutions 10. Synthetic control
#
# A five-minute drill and seven exercises, about 105 minutes after the drill. They go with [lecture 10](../lectures/10_synthetic_control.ipynb).
#
# Run the first code cell before any other. Put your answer in place of the `...`, run that cell, and run the check below it. A letter goes in quotes, as in `"a"`. If you are stuck, open the hints one at a time.

# %%
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import ipwlab as lab

lab.use_course_style()
warnings.simplefilter("ignore", lab.DiagnosticWarning)  # results show their own


# %% [markdown]
# ## Exercise 10.0: A gap and a p-value
#
# ★☆☆ · Drill · 5 minutes
#
# A town's synthetic control gives a weight of one fifth to donor A, four fifths to B, and none to its other five donors. In the year after a new law, A has 30 road accidents, B has 55, and the town has 43.
#
# The town's MSPE ratio is 12. The seven placebos' ratios are 30, 15, 7, 5, 3, 2 and 1.
#
# Pass the tuple `(that year's gap, placebo p-value)`.
#
# <details><summary>Hint 1</summary>
#
# The gap is the town minus its synthetic control. For the p-value, put all eight ratios in one list.
#
# </details>

# %%
### BEGIN SOLUTION
gap_and_p = (43 - (0.2 * 30 + 0.8 * 55), 3 / 8)
### END SOLUTION

# %%
lab.check("10.0", gap_and_p)

# %% tags=["solution"]
print(np.round(gap_and_p, 3))

# %% [markdown] tags=["solution"]
# **Solution.** The synthetic town has $6 + 44 = 50$ accidents, so the gap is −7. Three of the eight units have a ratio of 12 or more, the town included, so the p-value is 0.375. A ratio like the town's would be nothing unusual if the law had done nothing.

# %% [markdown]
# ## Exercise 10.1: Only the placebos that fit
#
# ★☆☆ · Implement it · 10 minutes
#
# A referee objects that some placebos never fitted at all, and asks for the test without them.
#
# `gaps` is a numpy array with a row for each period and a column for each unit. Column 0 is the treated unit. `before` is a boolean array that marks the rows before treatment. Drop every placebo whose mean squared gap before treatment is more than `limit` times the treated unit's, where `limit` is at least 1. Return the lecture's p-value, from the MSPE ratios of the units that remain.
#
# <details><summary>Hint 1</summary>
#
# `gaps[before]` and `gaps[~before]` split the rows. A mean with `axis=0` gives one number for each unit.
#
# </details>
# <details><summary>Hint 2</summary>
#
# If the treated unit has the largest ratio of the four units that remain, what should you return?
#
# </details>


# %%
def placebo_p_value(gaps, before, limit):
    ### BEGIN SOLUTION
    early, late = np.mean(gaps[before] ** 2, axis=0), np.mean(gaps[~before] ** 2, axis=0)
    ratios = (late / early)[early <= limit * early[0]]
    return np.mean(ratios >= ratios[0])
    ### END SOLUTION


# %%
lab.check("10.1", placebo_p_value)

# %% tags=["solution"]
california = lab.synthetic_control(
    lab.load("prop99"), "cigsale", "state", "year", treated="California", start=1989
)
placebos = california.placebos()
gaps, before = placebos.gaps.to_numpy(), california.pre.to_numpy()
assert np.isclose(placebo_p_value(gaps, before, np.inf), placebos.p_value)
for limit in (np.inf, 20, 5, 2):
    kept = np.sum(placebos.pre_rmse**2 <= limit * california.pre_rmse**2)
    p_value = placebo_p_value(gaps, before, limit)
    print(f"limit {limit:3}   rank {p_value * kept:.0f} of {kept}   p-value {p_value:.3f}")


# %% [markdown] tags=["solution"]
# **Solution.** The treated unit always passes its own filter, so it stays in column 0, and counts in both the numerator and the denominator of the p-value.
#
# The referee's request does not help California. It ranks third whatever the limit, and the p-value rises from 0.077 to 0.136 as the field shrinks. A badly fitted placebo has a large denominator, so the ratio had already sent it down the list. The filter is useful for tidying a plot of the gaps. If it is to change a test, fix the limit before you see the ranks.

# %% [markdown]
# ## Exercise 10.2: Two donors
#
# ★★☆ · Derive it · 15 minutes
#
# With two donors, A and B, the simplex is a line segment: A gets a weight $w$ and B gets $1 - w$. Derive the $w$ that minimises
#
# $$L(w) = \sum_{t \text{ before}} \big(Y_{0t} - w\,Y_{At} - (1-w)\,Y_{Bt}\big)^2$$
#
# over $0 \le w \le 1$.
#
# Use your formula to explain how a weight comes to be exactly zero.
#
# For the check, the numpy arrays `y`, `a` and `b` hold the outcomes of the treated unit and the two donors before treatment. The donors' histories are not identical. Return the weight on A, without calling an optimiser.
#
# <details><summary>Hint 1</summary>
#
# Collect the terms in $w$. The loss becomes that of a regression of one difference on another.
#
# </details>
# <details><summary>Hint 2</summary>
#
# $L$ is a parabola. Find its lowest point, then sketch it with that point to the left of 0, and again to the right of 1.
#
# </details>

# %% [markdown]
# *Your working:*


# %%
def weight_on_a(y, a, b):
    ### BEGIN SOLUTION
    return np.clip((y - b) @ (a - b) / ((a - b) @ (a - b)), 0, 1)
    ### END SOLUTION


# %%
lab.check("10.2", weight_on_a)

# %% tags=["solution"]
states = lab.load("prop99")
history = states[states.year < 1989].pivot(index="year", columns="state", values="cigsale")
for names in (["California", "Utah", "Nevada"], ["California", "Nevada", "Kentucky"]):
    three = states[states.state.isin(names)]
    fit = lab.synthetic_control(three, "cigsale", "state", "year", treated="California", start=1989)
    w = weight_on_a(*history[names].to_numpy().T)
    assert np.isclose(w, fit.weights[names[1]])
    print(f"{names[1]} {w:.3f}   {names[2]} {1 - w:.3f}   RMSE before {fit.pre_rmse:.1f}")

# %% [markdown] tags=["solution"]
# **Solution.** Write $r_t = Y_{0t} - Y_{Bt}$ and $x_t = Y_{At} - Y_{Bt}$. Because the **weights sum to one**, the error in period $t$ is $r_t - w\,x_t$, and
#
# $$L(w) = \sum_t r_t^2 - 2w\sum_t r_t x_t + w^2\sum_t x_t^2.$$
#
# The **donors differ**, so $\sum_t x_t^2 > 0$, and we can complete the square:
#
# $$\begin{aligned} L(w) &= L(\tilde w) + (w - \tilde w)^2\sum_t x_t^2, \\ \tilde w &= \frac{\sum_t r_t x_t}{\sum_t x_t^2}. \end{aligned}$$
#
# The loss grows with the distance from $\tilde w$, which is the slope of a regression with no intercept. **Neither weight may be negative**, so we take the nearest point of $[0, 1]$:
#
# $$w^* = \min\big(1, \max(0, \tilde w)\big).$$
#
# Every $\tilde w$ below 0 is sent to exactly 0, and every one above 1 to exactly 1. A whole range of data sets lands on each corner, which is why exact zeros are common.
#
# California lies between Utah and Nevada, so both get weight. Nevada and Kentucky both sold far more than California. A regression would extrapolate beyond Nevada, but the simplex stops there, and the large RMSE tells us that these donors will not do.

# %% [markdown]
# ## Exercise 10.3: A law that hardly worked
#
# ★★☆ · Find the bug · 10 minutes
#
# Some states have always smoked more than others. To put them on one scale, an analyst expresses each state's sales as a percentage of its own usual level, and then builds a synthetic California.

# %%
prop99 = lab.load("prop99")
usual = prop99.groupby("state").cigsale.mean()
indexed = prop99.assign(y=100 * prop99.cigsale / prop99.state.map(usual))
hers = lab.synthetic_control(indexed, "y", "state", "year", treated="California", start=1989)
print(f"mean gap {hers.effect:.1f} points   RMSE before {hers.pre_rmse:.1f}")

# %% [markdown]
# The lecture found a fall of about a quarter, so she concludes that it overstated the effect. Rescaling is a fair idea, but her version has a bug. Fix it, keeping an average as the usual level and using as many years for it as you safely can. Pass the corrected mean gap, in percentage points.
#
# <details><summary>Hint 1</summary>
#
# Halve California's sales from 1989 on, and run her code again. Should the weights change? Do they?
#
# </details>
# <details><summary>Hint 2</summary>
#
# `start` hides the later rows from the solver. Follow each number in an earlier row back to where it came from.
#
# </details>

# %%
### BEGIN SOLUTION
level = prop99[prop99.year < 1989].groupby("state").cigsale.mean()
rescaled = prop99.assign(y=100 * prop99.cigsale / prop99.state.map(level))
fixed = lab.synthetic_control(rescaled, "y", "state", "year", treated="California", start=1989)
corrected = fixed.effect
### END SOLUTION

# %%
lab.check("10.3", corrected)

# %% tags=["solution"]
print(f"her mean gap before the law {hers.gaps[hers.pre].mean():.1f}")
assert np.isclose(hers.gaps.sum(), 0)
usual_packs = level["California"]
print(f"usual level {usual_packs:.1f} packs   mean gap {corrected / 100 * usual_packs:.1f} packs")
pd.DataFrame(
    {
        name: {
            "mean gap": fit.effect,
            "RMSE before": fit.pre_rmse,
            "California's mean index before": fit.observed[fit.pre].mean(),
        }
        for name, fit in {"hers": hers, "corrected": fixed}.items()
    }
).round(1)

# %% [markdown] tags=["solution"]
# **Solution.** Her usual level averages over all the years, including the treated ones. The law lowered California's average, so dividing by it raises California's index in the years *before* the law. The solver then looks for donors whose early sales were also high against their own average, and those are the states whose sales later fell the most. She has chosen the controls by their future.
#
# No choice of donors could have saved her. Every state's index averages 100 over all the years, so any mixture's does too, and her gaps must sum to zero. A perfect fit before the law would force a mean gap of zero after it. She finds any effect at all only because the fit failed: 19 earlier gaps that average 6.3 pay for 12 later ones that average −10.0.
#
# The last untreated year is 1988, so the safe rows are `year < 1989`. Writing `year < 1988` also cures the bug, but throws away a year. With the level taken from 1970 to 1988, the gap goes from −10.0 to −16.5 percentage points. Her poor fit was a clue: an RMSE of 6.7, against 1.1 now. The test in the first hint suits any such analysis: change the outcomes after the start, and the weights must not move.
#
# That still looks smaller than the lecture's quarter, but the base is different. These are percentages of California's earlier level, 116.2 packs, and the lecture's was of the lower synthetic sales after the law. In packs the gap is −19.2, much as in the lecture.

# %% [markdown]
# ## Exercise 10.4: When nothing happened
#
# ★★☆ · Predict, then simulate · 15 minutes
#
# Twenty units are drawn from the same factor model, and none is treated. We pretend that unit 0 was, with 8 periods before and 5 after. The noise has the same standard deviation in every period.
#
# Over many such panels, what is unit 0's typical MSPE ratio, and how often is its placebo p-value 0.05 or less?
#
# - **a.** The ratio is near 1, and the test rejects about one time in twenty.
# - **b.** The ratio is well above 1, and the test rejects far more than one time in twenty.
# - **c.** The ratio is well above 1, and the test rejects about one time in twenty.
# - **d.** The ratio is near 1, and the test never rejects.
#
# <details><summary>Hint 1</summary>
#
# There are 19 weights to choose. Which of the two errors in the ratio are they chosen to make small?
#
# </details>
# <details><summary>Hint 2</summary>
#
# Now ask the same about a placebo's ratio.
#
# </details>
# <!-- given: 0.05 -->

# %%
### BEGIN SOLUTION
prediction = "c"
### END SOLUTION

# %%
lab.check("10.4", prediction)


# %% [markdown]
# `quiet_world(seed)` draws one panel and fits unit 0. Run the placebo test for each of the seeds 0 to 199. Pass a tuple: the median of unit 0's MSPE ratio, and the share of panels, from 0 to 1, whose p-value is 0.05 or less. The result of `.placebos()` has `.p_value` and `.ratios`, which is labelled by unit and sorted from the largest down.
# <!-- given: 0.05 -->


# %%
def quiet_world(seed):
    rng = np.random.default_rng(seed)
    y = rng.normal(0, 4, (13, 3)) @ rng.uniform(size=(3, 20)) + rng.normal(size=(13, 20))
    period, unit = np.indices(y.shape)
    panel = pd.DataFrame({"period": period.ravel(), "unit": unit.ravel(), "y": y.ravel()})
    return lab.synthetic_control(panel, "y", "unit", "period", treated=0, start=8)


# %%
### BEGIN SOLUTION
tests = [quiet_world(seed).placebos() for seed in range(200)]
ratios = np.array([test.ratios.loc[0] for test in tests])
summary = (np.median(ratios), np.mean([test.p_value <= 0.05 for test in tests]))
### END SOLUTION

# %%
lab.check("10.4b", summary)

# %% tags=["solution"]
print(f"median ratio {summary[0]:.2f}   above 1 in {np.mean(ratios > 1):.1%} of panels")
print(
    f"rejects in {summary[1]:.1%}   simulation error of a 5% rate {np.sqrt(0.05 * 0.95 / 200):.1%}"
)

# %% [markdown] tags=["solution"]
# **Solution.** The median ratio is 3.28, with no effect at all. The weights were tuned to the 8 early periods, noise included, so the denominator is an in-sample error and the numerator is not. A gap that is wider after the start than before is what we should expect from nothing.
#
# The test rejects in 3.0% of panels, which is within two simulation errors of 5%. The placebos overfit in the same way, so unit 0 is about as likely to hold one rank as another. (Only about, because it has 19 donors and each placebo has 18.) A ratio means little until you set it beside the placebos' ratios.

# %% [markdown]
# ## Exercise 10.5: Texas builds prisons
#
# ★★☆ · Analyse · 20 minutes
#
# From 1993 Texas greatly expanded its prisons. In `texas`, `bmprison` is the number of Black men in prison in each `state` and `year`, from 1985 to 2000. How many more were held because of the expansion?
#
# Match on the outcome alone, as we did for California. Leave it as a count, and use all the other states and the District of Columbia as donors. Pass a tuple of three numbers:
#
# 1. The mean gap from 1993 to 2000.
# 2. The placebo p-value.
# 3. The mean gap from 1990 to 1992, when the start is backdated to 1990.
#
# Plot the paths, and look at each placebo's ratio beside its fit. Then write three sentences for a reader who will see only those.
#
# <details><summary>Hint 1</summary>
#
# You need two calls of `lab.synthetic_control`. `start` is the first period that the weights may not see.
#
# </details>
# <details><summary>Hint 2</summary>
#
# `.gaps` is labelled by year, and a slice with `.loc` includes both ends.
#
# </details>
# <details><summary>Hint 3</summary>
#
# To interpret the p-value, put the placebos' `.ratios` and `.pre_rmse` in one table. How many periods does each fit rest on?
#
# </details>

# %%
texas = lab.load("texas")

# %%
### BEGIN SOLUTION
main, backdated = (
    lab.synthetic_control(texas, "bmprison", "state", "year", treated="Texas", start=start)
    for start in (1993, 1990)
)
others = main.placebos()
findings = (main.effect, others.p_value, backdated.gaps.loc[1990:1992].mean())
### END SOLUTION

# %%
lab.check("10.5", findings)

# %% alt="Black men in prison in Texas and in synthetic Texas. The paths agree until 1993. By 1995 Texas is about 24,000 higher, and it stays above." tags=["solution", "figure"]
# Figure: Texas and its synthetic control
ax = main.plot()
ax.set(xlabel="Year", ylabel="Black men in prison")
ax.set_title("Texas leaves its synthetic control within two years")
plt.show()
print(main)
print(
    f"mean gap as a share of synthetic Texas {main.effect / main.synthetic[~main.pre].mean():.0%}"
)
print(f"p-value {findings[1]:.3f}   backdated gap in 1990-92 {findings[2]:,.0f}")

# %% tags=["solution"]
later = others.gaps.loc[1993:].mean()
print(f"largest mean gap of any placebo {later.drop('Texas').abs().max():,.0f}")
table = pd.DataFrame({"ratio": others.ratios, "RMSE before": others.pre_rmse, "mean gap": later})
table.loc[others.ratios.index[: others.rank]].round().astype(int)


# %% [markdown] tags=["solution"]
# **Solution.** Three sentences might be these. From 1993 to 2000 Texas held about 21,013 more Black men in prison, in an average year, than a mixture of Florida, New York and Illinois that had tracked it, a rise of 66%. In three held-out years before the expansion, the same method found a gap of only 1,918. Texas's gap is the largest of any state, but against each state's earlier fit it ranks only ninth of 51, a p-value of 0.176.
#
# The table shows why the rank is so modest. With 49 donors and 8 periods, some placebos are fitted almost perfectly by luck. Pennsylvania's RMSE is 6 prisoners, so an ordinary later gap gives it a huge ratio. Texas is among the largest states, so few donors can help it, and its own fit is loose.
#
# It is tempting to rank the raw gaps instead, and put Texas first. But counts in large states move by more whatever happens, and a statistic chosen after seeing the ranks gives no honest p-value. Report the test that you planned, with this table.
#
# The history is short, and the gap includes anything else that changed in Texas alone, such as sentencing, parole or the way that prisoners were counted. It measures people held in prison, and says nothing about crime.

# %% [markdown]
# ## Exercise 10.6: An interval from placebos
#
# ★★★ · Implement it · 20 minutes
#
# The placebo test asks whether the effect could be zero. It can as well ask whether the effect could be $\tau$ in every treated period: take $\tau$ off the treated unit's later outcomes, and run the test again. The values that are not rejected make an interval.
#
# `gaps` and `before` are as in exercise 10.1, and no placebo is dropped. The treated unit was in no placebo's donor pool. The test rejects when the treated unit's rank is `k` or better, so its level is `k` over the number of units. As in the lecture, the rank counts the units with $R_j \ge R_0$.
#
# Return the smallest and the largest $\tau$ that are not rejected, as a tuple. You may assume that there are some. Find the ends exactly, and not on a grid.
#
# <details><summary>Hint 1</summary>
#
# Nothing needs refitting. Which of the gaps change when $\tau$ is taken off, and so which ratios?
#
# </details>
# <details><summary>Hint 2</summary>
#
# The treated unit escapes rejection when at least `k` placebos have a ratio as large as its own. That makes one placebo's ratio the cut-off.
#
# </details>
# <details><summary>Hint 3</summary>
#
# A mean square is a squared mean plus a variance. Apply that to the later gaps minus $\tau$, and you have a quadratic inequality.
#
# </details>


# %%
def placebo_interval(gaps, before, k):
    ### BEGIN SOLUTION
    early, late = np.mean(gaps[before] ** 2, axis=0), np.mean(gaps[~before] ** 2, axis=0)
    cutoff = np.sort((late / early)[1:])[-k]
    own = gaps[~before, 0]
    half = np.sqrt(cutoff * early[0] - own.var())
    return own.mean() - half, own.mean() + half
    ### END SOLUTION


# %%
lab.check("10.6", placebo_interval)

# %% alt="California's placebo p-value against the constant effect being tested. It is a staircase that peaks around minus 20 packs and falls away on both sides." tags=["solution", "figure"]
# Figure: the p-value for each constant effect, checked against the formula
for k in (1, 2, 3):
    low, high = placebo_interval(gaps, before, k)
    print(f"k = {k}   confidence {1 - k / gaps.shape[1]:.1%}   {low:.1f} to {high:.1f} packs")

treated_later = np.outer(~before, np.arange(gaps.shape[1]) == 0)
effects = np.linspace(-65, 25, 451)
curve = np.array([placebo_p_value(gaps - t * treated_later, before, np.inf) for t in effects])
assert np.array_equal(curve > 3 / 39, (low <= effects) & (effects <= high))

fig, ax = plt.subplots()
ax.axvspan(low, high, color="0.92", label="not rejected with k = 3")
ax.plot(effects, curve, color=lab.TREATED)
ax.axhline(3 / 39, color=lab.TRUTH, ls=":", lw=1.2, label="level, 3/39")
ax.set(xlabel="Constant effect tested (packs per head)", ylabel="Placebo p-value", ylim=(0, None))
ax.set_title("The placebos leave a wide range of effects open")
ax.legend(loc="upper right")
plt.show()

# %% [markdown] tags=["solution"]
# **Solution.** The weights use only the earlier periods, and no placebo uses the treated unit, so only $R_0$ moves. Let the treated unit's later gaps have mean $m$ and variance $v$, dividing by their number, and let $M$ be its MSPE before the start. Then
#
# $$R_0(\tau) = \frac{(m - \tau)^2 + v}{M}.$$
#
# Its rank is greater than $k$ when this is no more than $c$, the $k$-th largest ratio among the placebos. So the interval is $m \pm \sqrt{cM - v}$. The assertion compares it with a search over a grid.
#
# For California, the 92.3% interval runs from −33.0 to −6.0 packs. It excludes zero, as it must, since California ranked third. At 94.9% it includes zero. The close fit before 1989 suggested far more precision than the placebos support.
#
# The interval assumes a constant effect, while California's gap grows. A larger $v$ makes the interval *narrower*, and it is empty once $v$ exceeds $cM$. So a short interval can mean that no constant describes the effect well.

# %% [markdown]
# ## Exercise 10.7: What the importances decide
#
# ★★☆ · Implement it · 15 minutes
#
# Return to the two donors of exercise 10.2, and match on predictors. The numpy array `x` has a column for each predictor, in its own units, and three rows: the treated unit, donor A and donor B. `v` holds the predictors' importances, which need not sum to one.
#
# Standardise each predictor by its standard deviation over all three units. Return the weight on A that minimises the lecture's sum of squared differences, each times its importance. Do not call an optimiser.
#
# Then use your formula to say which weights an analyst could reach by choosing `v`.
#
# <details><summary>Hint 1</summary>
#
# `x.std(axis=0)` has a number for each predictor. Once you have divided by it, the predictors play the part of the periods in exercise 10.2.
#
# </details>
# <details><summary>Hint 2</summary>
#
# The importance multiplies a difference after it is squared. Carry $v_k$ through each sum in your earlier derivation.
#
# </details>


# %%
def weight_from_predictors(x, v):
    ### BEGIN SOLUTION
    own, a, b = x / x.std(axis=0)
    return np.clip(np.sum(v * (own - b) * (a - b)) / np.sum(v * (a - b) ** 2), 0, 1)
    ### END SOLUTION


# %%
lab.check("10.7", weight_from_predictors)

# %% tags=["solution"]
trio = texas[texas.state.isin(["Texas", "Florida", "Louisiana"])]
means = trio[trio.year < 1993].groupby("state")[["bmprison", "income", "poverty"]].mean()
study = {"treated": "Texas", "start": 1993, "predictors": means}
for v in ([1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]):
    share = weight_from_predictors(means.loc[["Texas", "Florida", "Louisiana"]].to_numpy(), v)
    pair = lab.synthetic_control(trio, "bmprison", "state", "year", **study, importance=v)
    assert np.isclose(share, pair.weights["Florida"])
    print(f"importances {v}   Florida {share:.2f}   RMSE before {pair.pre_rmse:,.0f}")

# %% [markdown] tags=["solution"]
# **Solution.** With standardised predictors, write $r_k = X_{0k} - X_{Bk}$ and $x_k = X_{Ak} - X_{Bk}$. We minimise $\sum_k v_k (r_k - w\,x_k)^2$, which is again a parabola. Its lowest point is
#
# $$\tilde w = \frac{\sum_k v_k\, r_k\, x_k}{\sum_k v_k\, x_k^2},$$
#
# and we clip that to $[0, 1]$. Whether the standard deviation divides by 3 or by 2 makes no difference, since every term changes by the same factor.
#
# Predictor $k$ alone would ask for $w_k = r_k / x_k$, if the donors differ on it. Put $r_k = w_k x_k$ into the formula:
#
# $$\tilde w = \frac{\sum_k v_k\, x_k^2\, w_k}{\sum_k v_k\, x_k^2}.$$
#
# So $\tilde w$ is a weighted average of what the predictors ask for, and the importances can put it anywhere from the smallest $w_k$ to the largest. For Texas, made from Florida and Louisiana, the number of prisoners asks for a weight of 0.94 on Florida, and income for 0.57. The data fix that range, and the importances do the rest. A predictor that disagrees with the others widens it.

# %% [markdown]
# ## How did you do?

# %%
lab.progress(10)
