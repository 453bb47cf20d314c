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
# # Exercises 10. Synthetic control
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
gap_and_p = ...  # your answer

# %%
lab.check("10.0", gap_and_p)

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
    return ...  # replace this line with your code


# %%
lab.check("10.1", placebo_p_value)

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
    return ...  # replace this line with your code


# %%
lab.check("10.2", weight_on_a)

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
corrected = ...  # your answer

# %%
lab.check("10.3", corrected)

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
prediction = ...  # your answer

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
summary = ...  # your answer

# %%
lab.check("10.4b", summary)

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
findings = ...  # your answer

# %%
lab.check("10.5", findings)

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
    return ...  # replace this line with your code


# %%
lab.check("10.6", placebo_interval)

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
    return ...  # replace this line with your code


# %%
lab.check("10.7", weight_from_predictors)

# %% [markdown]
# ## How did you do?

# %%
lab.progress(10)
