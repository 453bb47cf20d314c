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
# # 10. Synthetic control
#
# In 1988 California voted for Proposition 99, a tobacco tax and anti-smoking programme that began in 1989. Did it cut smoking? There is one treated unit, so there is no propensity score to estimate.
#
# By the end you will be able to build a comparison from a weighted average of other states, test it against placebos, match on predictors as published studies do, and say what a good fit does not prove.

# %% slideshow={"slide_type": "skip"}
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import ipwlab as lab

lab.use_course_style()
warnings.simplefilter("ignore", lab.DiagnosticWarning)  # results show their own

# %% [markdown] slideshow={"slide_type": "slide"}
# ## One treated state
#
# We have cigarette sales, in packs per head, for 39 states from 1970 to 2000. Data that follow the same units over time are a **panel**. The years before the law are the **pre-treatment period**.

# %% slideshow={"slide_type": "-"}
prop99 = lab.load("prop99")
sales = prop99.pivot(index="year", columns="state", values="cigsale")
california, others = sales["California"], sales.drop(columns="California")
before = sales.index < 1989
sales.loc[[1970, 1988, 2000], ["California", "Nevada", "Utah"]].round(1)

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Neither simple comparison will do

# %% alt="Cigarette sales per head from 1970 to 2000 in California and 38 other states. California was already falling below their average well before 1989." slideshow={"slide_type": "-"} tags=["figure"]
# Figure: sales in California and in the other states
fig, ax = plt.subplots()
ax.plot(others, color="0.85", lw=0.8)
ax.plot(others.mean(axis=1), color=lab.CONTROL, label=f"mean of {others.shape[1]} other states")
ax.plot(california, color=lab.TREATED, label="California")
ax.axvline(1989, color=lab.TRUTH, ls=":", lw=1.2, label="Proposition 99")
ax.set(xlabel="Year", ylabel="Packs sold per head")
ax.set_title("California was parting from the other states before the law")
ax.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# Sales were already falling, which spoils a comparison of before with after. They were also falling faster than elsewhere, which spoils a comparison with the other states' mean.

# %% [markdown] slideshow={"slide_type": "notes"}
# No single state is a twin of California, but a mixture of several might be. We have nineteen pre-treatment years in which to look for one.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A mixture of donors
#
# The untreated units are **donors**, and together the **donor pool**. Treatment starts in period 5.
#
# | period | 1 | 2 | 3 | 4 | 5 | 6 |
# |---|---|---|---|---|---|---|
# | donor A | 1 | 2 | 3 | 4 | 5 | 6 |
# | donor B | 4 | 2 | 6 | 2 | 4 | 4 |
# | donor C | 9 | 7 | 8 | 9 | 7 | 8 |
# | treated | 3¼ | 2 | 5¼ | 2½ | 6¼ | 6½ |
#
# **Predict:** which mixture matches the treated unit in periods 1 to 4?
#
# **A.** ⅓ of each &emsp; **B.** ¼ A + ¾ B &emsp; **C.** ¾ A + ¼ C &emsp; **D.** None does

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Carry the mixture forward

# %% alt="The three donors and the treated unit over six periods. A dashed mixture of A and B lies on the treated unit for four periods, and is 2 below it in the last two." slideshow={"slide_type": "-"} tags=["answer", "figure"]
# Figure: the table, with the mixture carried forward
shown = {"A": np.arange(1, 7), "B": np.array([4, 2, 6, 2, 4, 4]), "C": np.array([9, 7, 8, 9, 7, 8])}
fig, ax = plt.subplots()
for name, path in shown.items():
    ax.plot(range(1, 7), path, color="0.75", lw=1.2)
    ax.text(0.85, path[0], name, color="0.4", va="center")
ax.plot(range(1, 7), [3.25, 2, 5.25, 2.5, 6.25, 6.5], "o-", color=lab.TREATED, label="treated")
ax.plot(range(1, 7), (shown["A"] + 3 * shown["B"]) / 4, "--", c=lab.CONTROL, label="¼ A + ¾ B")
ax.axvline(4.5, color=lab.TRUTH, ls=":", lw=1.2)
ax.set(xlabel="Period", ylabel="Outcome", xlim=(0.7, 6.2))
ax.set_title("One part A to three parts B fits the past, and then falls 2 short")
ax.legend(loc="lower right")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"} tags=["answer"]
# **B.** This mixture is the **synthetic control**. It stands in for the treated unit's $Y(0)$ in periods 5 and 6, where the treated unit is 2 higher. That difference is our estimate.

# %% [markdown] slideshow={"slide_type": "notes"} tags=["answer"]
# Period 2 rules out C, since any share of it would lift the mixture above 2. In period 1, we need to be three quarters of the way from A's 1 to B's 4. So try one part A to three parts B, and check periods 3 and 4: it fits. Carry it forward, and it gives 4¼ and 4½.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The weights
#
# Unit 0 is treated, and units $1, \dots, J$ are donors. $Y_{jt}$ is unit $j$'s outcome in period $t$. Choose weights to track the treated unit **before** treatment:
#
# $$\min_w \sum_{t \text{ before}} \Big(Y_{0t} - \sum_j w_j Y_{jt}\Big)^2.$$
#
# The weights must be non-negative and sum to one. Such weights lie on the **simplex**.

# %% [markdown] slideshow={"slide_type": "fragment"}
# The estimated effect in each later period is the treated unit's outcome less the synthetic control's. Papers on this method call it the **gap**:
#
# $$\hat\tau_t = Y_{0t} - \sum_j w_j Y_{jt}.$$

# %% [markdown] slideshow={"slide_type": "notes"}
# This is lecture 05's ATT in spirit: leave the treated alone, and weight the controls to resemble them. There the weights came from a propensity score, and balance was a check. Here we solve for balance directly, and the covariates are the past outcomes.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Why matching the past predicts the future
#
# Suppose that one common influence, say the news about cancer, moves every state. It is called a **factor**. How strongly a state responds to it is that state's **loading**. Here each outcome is the factor times the loading.
#
# | | loading | factor is 4 | factor is 8 | later, factor is 20 |
# |---|---|---|---|---|
# | donor A | 1 | 4 | 8 | 20 |
# | donor B | 3 | 12 | 24 | 60 |
# | treated | 2 | 8 | 16 | 40, plus the effect |
#
# Half of A and half of B matches the past. It does so because its loading is 2, like the treated unit's, so it will also match whatever the factor does next.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The gap in a factor model
#
# A **factor model** has several factors, $\lambda_t$, and some noise. Unit $j$ has a fixed list of loadings, $a_j$. Multiply each factor by its loading and add, which is written $\lambda_t' a_j$:
#
# $$Y_{jt}(0) = \lambda_t' a_j + \varepsilon_{jt}.$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# With **no interference**, the donors show $Y_{jt}(0)$ throughout. Unit 0 shows $Y_{0t}(0) + \tau_t$. Put both into the gap, and collect the terms:
#
# $$\begin{aligned} \hat\tau_t = \tau_t &+ \lambda_t'\Big(a_0 - \sum_j w_j a_j\Big) \\ &+ \Big(\varepsilon_{0t} - \sum_j w_j\varepsilon_{jt}\Big). \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What a close fit tells us
#
# So the gap is the effect, plus the factors times the **imbalance in the loadings**, plus noise.
#
# With **no anticipation** of the law, $\tau_t = 0$ before the start, so each earlier period with a gap of zero gives one equation for that imbalance. Take two factors, no noise, and imbalances $b_1$ and $b_2$:
#
# $$\begin{aligned} \text{factors 1 and 1:} &\quad b_1 + b_2 = 0, \\ \text{factors 1 and 2:} &\quad b_1 + 2\,b_2 = 0. \end{aligned}$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# Together these make both imbalances zero. So a close fit balances the loadings if there are **many periods**, **the factors varied separately**, and **the noise is small**. Loadings do not change with time, so they stay balanced afterwards.

# %% [markdown] slideshow={"slide_type": "notes"}
# Had the factors been 2 and 2 in the second period, its equation would have been the first one doubled, and would have told us nothing new.
#
# We never observe the loadings. They are unmeasured confounders, and a long history stands in for them. Each condition in bold is a way to fail. With a short or noisy history, the weights can fit the noise and leave the loadings unbalanced. And a factor that first appears with the treatment leaves no trace to match on. We will run both failures.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The convex hull, and why the weights are sparse
#
# Draw each unit's history as a point, with an axis for each period. The donors' weighted averages fill their **convex hull**. The synthetic control is its nearest point to the treated unit. From outside, that is on the boundary, so the weights are **sparse**: most are zero.

# %% alt="Donors as points in a plane with their convex hull shaded. The treated unit is just outside, and its nearest point lies on an edge between two donors." slideshow={"slide_type": "-"} tags=["figure"]
# Figure: eight donors, two periods, and the nearest mixture
from scipy.spatial import ConvexHull

points = np.array([[1, 1], [2, 3.4], [4.2, 4], [6, 2.6], [5, 0.6], [3, 2], [4.2, 2.4], [3.2, 1.1]])
target = np.array([5.9, 4.1])
edge = points[3] - points[2]
nearest = points[2] + edge * ((target - points[2]) @ edge) / (edge @ edge)
fig, ax = plt.subplots(figsize=(8, 2.75))
ax.fill(*points[ConvexHull(points).vertices].T, color=lab.CONTROL, alpha=0.15, label="convex hull")
ax.scatter(*points.T, color=lab.CONTROL, label="donors")
ax.plot(*np.array([target, nearest]).T, color=lab.MUTED, lw=1, zorder=0)
ax.scatter(*target, color=lab.TREATED, s=80, label="treated")
ax.scatter(*nearest, color=lab.TRUTH, marker="*", s=160, label="synthetic control")
ax.set(
    aspect="equal",
    xlim=(0.5, 11),
    xlabel="Outcome in period 1",
    ylabel="Outcome in period 2",
    title="The nearest point is on an edge: two donors of eight",
)
ax.legend(loc="center right")
plt.show()

# %% [markdown] slideshow={"slide_type": "notes"}
# The hull is the shape that you get by stretching a band round the donors. With many periods the treated unit is almost always outside the hull, so the nearest point lies on a face. With two periods a face is an edge, which needs two donors. With nineteen it needs at most nineteen, and usually far fewer. All the other weights come out at exactly zero, without any penalty. You can read the list of donors and argue with it.
#
# Why not just regress California on the donors? With 38 donors and 19 years, OLS would fit the past perfectly in endlessly many ways, and among them is one for any future that you care to name. Every one of them breaks the constraints.
#
# The constraints also forbid extrapolation. If the treated unit is far outside the hull, say the largest state on a count that grows with size, the fit will be visibly bad. You then know before treatment that these donors will not do.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Six donors make synthetic California
#
# The library finds the best weights exactly. "Going deeper" does the same by hand, in five lines.

# %% slideshow={"slide_type": "-"}
fit = lab.synthetic_control(prop99, "cigsale", "state", "year", treated="California", start=1989)
fit

# %% [markdown] slideshow={"slide_type": "notes"}
# The pre-treatment fit is reported as a root mean squared error (RMSE), here **1.656** packs. Papers often call it the RMSPE, with a P for prediction. The library warns when that fit is poor, or when the treated unit lies outside its donors' range. It has no complaint here.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Sales fall below the synthetic control

# %% alt="Left: California and synthetic California agree until 1988, and then California falls increasingly below. Right: the gap between them hovers near zero before 1989 and falls to about minus 27 packs by 2000." slideshow={"slide_type": "-"} tags=["figure"]
# Figure: California, its synthetic control, and the gap between them
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.3))
left.plot(california, color=lab.TREATED, label="California")
left.plot(fit.synthetic, "--", color=lab.CONTROL, label="synthetic")
right.plot(fit.gaps, color=lab.TREATED)
right.axhline(0, color=lab.TRUTH, lw=0.8)
for ax in (left, right):
    ax.axvline(1989, color=lab.TRUTH, ls=":", lw=1.2)
left.set(xlabel="Year", ylabel="Packs sold per head", title="Together for 19 years")
right.set(xlabel="Year", ylabel="Gap in packs per head")
right.set_title(f"By 2000 the gap is {fit.gaps[2000]:.1f}")
left.legend(loc="lower left")
plt.show()
share = fit.effect / fit.synthetic[~before].mean()
print(f"mean gap {fit.effect:.2f}, or {share:.0%} of synthetic sales")


# %% [markdown] slideshow={"slide_type": "-"}
# After the law, California buys **19.51** fewer packs per head in an average year.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How long a history do we need?
#
# This data-generating process is a factor model with three factors, 20 donors and an effect of 2.


# %% slideshow={"slide_type": "-"}
def factor_panel(periods, seed, shift=0, loading=0.7, noise=0.5):
    rng = np.random.default_rng(seed)
    loadings = rng.uniform(0, 1, size=(3, 21))
    loadings[:, 0] = [loading, 0.3, 0.7]  # the treated unit's
    factors = rng.normal(0, 4, size=(periods + 5, 3))
    factors[periods:, 0] += shift  # for "Going deeper"
    y = factors @ loadings + rng.normal(0, noise, size=(periods + 5, 21))
    y[periods:, 0] += 2
    return pd.DataFrame(y, index=pd.RangeIndex(-periods, 5, name="period"))


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Three periods, or thirty


# %% slideshow={"slide_type": "-"}
def synthetic(wide):  # the library wants a row for each unit and period
    long = wide.melt(var_name="unit", ignore_index=False).reset_index()
    return lab.synthetic_control(long, "value", "unit", "period", treated=0, start=0)


def studies(periods, **world):
    fits = [synthetic(factor_panel(periods, seed, **world)) for seed in range(200)]
    return pd.DataFrame([{"fit before": f.pre_rmse, "error": f.effect - 2} for f in fits])


# %% [markdown] slideshow={"slide_type": "-"}
# **Predict:** with 3 pre-treatment periods in place of 30, what happens to the fit and the estimate?
#
# **A.** Both get worse &emsp; **B.** Both get better &emsp; **C.** The fit gets better, and the estimate worse

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The root mean square of each, over 200 studies

# %% slideshow={"slide_type": "-"} tags=["answer"]
pd.DataFrame({f"{t} periods": (studies(t) ** 2).mean() ** 0.5 for t in (3, 30)}).T

# %% [markdown] slideshow={"slide_type": "-"} tags=["answer"]
# **C.** Twenty weights can nearly always come close to three points, noise and all, so the fit says little about the loadings. This is **overfitting**: the pre-treatment fit is measured on the very periods that chose the weights.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Placebos
#
# Could California's gap be an ordinary error of the method? With one treated unit we cannot compute a standard error as in lecture 06. We ask instead how often a gap this large appears where nothing happened.
#
# Pretend that each donor in turn passed the law, and build its synthetic control from the other donors. Each such run is a **placebo**, or in full an **in-space placebo**. California stays out of their donor pools, so that its real effect cannot leak into them.

# %% slideshow={"slide_type": "-"}
placebos = fit.placebos()

# %% [markdown] slideshow={"slide_type": "slide"}
# ### California among the placebos

# %% alt="Gaps for California and 38 placebo states. California's is among the most negative after 1989, while a few placebos fit badly throughout." slideshow={"slide_type": "-"} tags=["figure"]
# Figure: California's gap among the placebos' gaps
ax = placebos.plot()
ax.set(
    title="Few placebos fall as far, and some never fitted at all",
    xlabel="Year",
    ylabel="Gap in packs per head",
)
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# If a placebo never fitted, a large gap after 1989 is no surprise, and tells us nothing.

# %% [markdown] slideshow={"slide_type": "notes"}
# The worst fits are New Hampshire, which sold the most, and Utah, which sold the least. They lie far outside the convex hull of the others. Each placebo also has one donor fewer than California had, so the p-value below is not quite exact.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Judging a unit against its own record
#
# Divide the mean squared gap after the start by the one before. This is the **MSPE ratio**, for mean squared prediction error:
#
# $$R_j = \frac{\text{mean of } \hat\tau_{jt}^2 \text{ after}}{\text{mean of } \hat\tau_{jt}^2 \text{ before}}.$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# A unit with gaps of 1 and −1 before, and 3 and 3 after, has a ratio of $9/1 = 9$. One with gaps of 4 and −4 before, and 4 and 4 after, has larger gaps but a ratio of only 1.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The p-value
#
# The **null hypothesis** is that the law did nothing. The **p-value** is the probability, if that is true, of a result at least as extreme as ours.
#
# Take five units with ratios 20, **9**, 4, 2 and 1, where the treated unit's is the 9. Under the null hypothesis, the ratios would be much the same whoever had passed the law. If **each unit was as likely to be treated**, we might as easily have been looking at any of the five. Two of them give 9 or more, so the p-value is 2/5.
# <!-- given: 9 -->

# %% [markdown] slideshow={"slide_type": "fragment"}
# $$\text{p-value} = \frac{\text{number of units with } R_j \ge R_0}{J+1}.$$
#
# This is a **permutation test**. The count includes the treated unit, so it is at least 1.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### California ranks third of 39

# %% slideshow={"slide_type": "-"}
early, late = placebos.gaps[before], placebos.gaps[~before]
ratios = ((late**2).mean() / (early**2).mean()).sort_values(ascending=False)
p_value = np.mean(ratios >= ratios["California"])

assert np.isclose(p_value, placebos.p_value)
print(f"p-value {p_value:.3f}   smallest possible {1 / len(ratios):.3f}")
print(ratios.head(4).round().to_dict())


# %% [markdown] slideshow={"slide_type": "-"}
# A test **rejects** the null hypothesis when the p-value is at most its **level**, by convention 0.05. This one does not. With fewer than 19 donors, no effect however large could be **significant** at that level.
# <!-- given: 0.05 -->

# %% [markdown] slideshow={"slide_type": "notes"}
# States do not pass laws at random, so read **0.077** as a measure of how unusual California is, more than as an exact probability. The paper that introduced this example ranked California first, and "Beside the paper" below asks why.
#
# A p-value is not the probability that the law did nothing: we *assumed* that it did nothing, in order to compute it. Nor does one above the level show that there was no effect. It says that these 39 states cannot rule that out.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Two more checks
#
# **Backdating**, or an **in-time placebo**: pretend that the law came in 1984. The five years to 1988 then test the weights on data that they have not seen.
#
# **Leave-one-out**: drop each donor that got weight, and refit. Does the result hang on one state?

# %% slideshow={"slide_type": "-"}
pretend = lab.synthetic_control(
    prop99, "cigsale", "state", "year", treated="California", start=1984
)
backdated = pretend.gaps
without = fit.leave_one_out()  # a column of gaps for each donor left out

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A gap opens before the law does

# %% alt="Left: the backdated gap stays within a few packs until the late 1980s and then falls. Right: six leave-one-out gaps all follow the main estimate." slideshow={"slide_type": "-"} tags=["figure"]
# Figure: the backdated gap, and the gaps with one donor left out
fig, (left, right) = plt.subplots(1, 2, sharey=True, figsize=(8, 3.5))
left.axvspan(1983.5, 1988.5, color="0.92", label="held out")
left.plot(backdated, color=lab.TREATED)
right.plot(without, color=lab.MUTED, lw=1)[0].set_label("one left out")
right.plot(fit.gaps, color=lab.TREATED, label="all donors")
for ax, title in [(left, "Backdated: some early drift"), (right, "No one donor drives it")]:
    ax.axhline(0, color=lab.TRUTH, lw=0.8)
    ax.axvline(1989, color=lab.TRUTH, ls=":", lw=1.2)
    ax.set(xlabel="Year", title=title)
    ax.legend(loc="lower left")
left.set_ylabel("Gap in packs per head")
plt.show()
held_out, later, each = backdated.loc[1984:1988], backdated.loc[1989:], without[~before].mean()
print(
    f"backdated: {held_out.mean():.1f} in 1984-88, {held_out[1988]:.1f} in 1988, {later.mean():.1f} later"
)
print(f"leaving one out: mean gaps from {each.min():.1f} to {each.max():.1f}")

# %% slideshow={"slide_type": "notes"}
misses = pretend.placebos().gaps.loc[1988].drop("California").abs()
print(f"backdated placebos: the median miss in 1988 is {misses.median():.1f} packs")


# %% [markdown] slideshow={"slide_type": "-"}
# Out of sample, the method was 8 packs out by 1988. The close fit overstates our precision.

# %% [markdown] slideshow={"slide_type": "notes"}
# Leaving a donor out moves the mean gap only between −20.5 and −18.0 packs. Backdating is less flattering. It finds the same later effect, but also a widening gap, of −4.1 packs on average and about −8 by 1988, in five years when there was no law. Were Californians already cutting down, perhaps for the same reasons that made them vote for the tax? They may have been, but this gap does not show it. Backdate the placebos too, and half of them miss 1988 by as much. Eight packs is an ordinary error for this method five years out, though its RMSE in sample is under two.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Matching on predictors
#
# Most papers do not match the outcome year by year. They match a list of **predictors**: income, say, and a few averages of the earlier outcome. Let $X_{jk}$ be unit $j$'s predictor $k$, divided by its standard deviation across units, and give each predictor an **importance** $v_k \ge 0$:
#
# $$\min_w \sum_k v_k \Big(X_{0k} - \sum_j w_j X_{jk}\Big)^2.$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# Say that donor A has the treated unit's income, B has its poverty rate, and each misses the other predictor by one standard deviation. With a weight of $w$ on A, we minimise $v_1 (1-w)^2 + v_2\, w^2$, so $w = v_1/(v_1 + v_2)$. Any $w$ from 0 to 1 is best for some importances.

# %% [markdown] slideshow={"slide_type": "notes"}
# The slope of that sum is $-2v_1(1-w) + 2v_2 w$, which is zero where $v_1 = (v_1 + v_2)\,w$. If income counts three times as much as poverty, A gets three quarters.
#
# Why bring in predictors? We saw that a short history lets the weights fit noise. A donor that also resembles the treated unit in what drives the outcome is less likely to be a chance match. A predictor that has nothing to do with the outcome does harm, since matching it pulls the weights away from the donors that matter. Dividing by the standard deviation stops income, in dollars, from drowning a rate in per cent. Like covariates, predictors must be measured before treatment.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Who chooses the importances?
#
# Usually a search does. For each $v$ it solves for the weights, and scores them by their **loss**: the mean squared gap in the *outcome* before treatment. It keeps the best $v$ that it finds.
#
# Texas greatly expanded its prisons from 1993, and we have only eight earlier years. The outcome is the number of Black men in prison. Our predictors are its mean in those years, and the means of income, unemployment (`ur`), poverty and the Black share of the population.

# %% slideshow={"slide_type": "-"}
texas = lab.load("texas")
columns = ["bmprison", "income", "ur", "poverty", "black"]
predictors = texas[texas.year < 1993].groupby("state")[columns].mean()


def texas_fit(importance=None):
    study = {"treated": "Texas", "start": 1993, "predictors": predictors}
    return lab.synthetic_control(texas, "bmprison", "state", "year", **study, importance=importance)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Synthetic Texas, and its balance

# %% slideshow={"slide_type": "-"}
chosen = texas_fit()
chosen

# %% [markdown] slideshow={"slide_type": "-"}
# The search put almost all the importance on unemployment. That is no discovery about prisons.

# %% [markdown] slideshow={"slide_type": "notes"}
# Read the table as you would a balance table in lecture 07. Synthetic Texas is far nearer than the average donor in prisoners, unemployment and poverty. It is no nearer in income, and it overshoots the Black share by almost as much as the average donor falls short.
#
# How can one predictor decide fifty weights? It does not. Many mixtures match unemployment exactly, and the tiny importances then choose among them. The search keeps whichever combination happens to track the outcome. So importances do not rank what matters, as "What the importances mean" shows below.
#
# The last line gives the loss of weights that are fitted to the outcome directly, as California's were. Predictors can never beat it. If they help, it is in the years that the loss does not see. Backdating can test that, provided that you make the predictors again from the years before the pretended start.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Other importances that fit tolerably
#
# Draw 200 sets of importances at random. Keep those whose RMSE before 1993 is at most one and a half times the search's.

# %% slideshow={"slide_type": "-"}
draws = 10 ** np.random.default_rng(0).uniform(-4, 0, size=(200, 5))
rivals = [f for f in map(texas_fit, draws) if f.pre_rmse <= 1.5 * chosen.pre_rmse]
print(f"{len(rivals)} of 200 are kept")

# %% [markdown] slideshow={"slide_type": "-"}
# **Predict:** on what will these synthetic controls agree?
#
# **A.** The weights and the gap &emsp; **B.** The weights only &emsp; **C.** The gap only &emsp; **D.** Neither

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The rivals, side by side

# %% alt="Left: a stacked bar of donor weights for each of 98 fits. Florida's and Louisiana's shares each run from nothing to a half, and California's from a seventh to two thirds. Right: the same fits' gaps, which lie close together and rise above 20,000 after 1993." slideshow={"slide_type": "-"} tags=["answer", "figure"]
# Figure: each rival's weights, and its gap
shares = pd.DataFrame([f.weights for f in rivals]).sort_values(["Florida", "Louisiana"])
main = ["Florida", "Louisiana", "California"]
stack = shares[main].assign(others=1 - shares[main].sum(axis=1))
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2))
left.stackplot(
    range(len(rivals)), stack.T, labels=stack, colors=[*lab.METHODS[:3], "0.85"], step="mid"
)
left.legend(loc="center left", bbox_to_anchor=(1, 0.5), reverse=True, handlelength=1)
left.set(xlim=(0, len(rivals) - 1), ylim=(0, 1), xlabel="Fits, by Florida's weight")
left.set(ylabel="Weight", title="The donors change")
right.plot(pd.concat([f.gaps for f in rivals], axis=1), color=lab.TREATED, lw=0.6, alpha=0.2)
right.axhline(0, color=lab.TRUTH, lw=0.8)
right.axvline(1993, color=lab.TRUTH, ls=":", lw=1.2)
right.set(xlabel="Year", ylabel="Gap in prisoners", title="The gap keeps its shape")
right.set_xticks([1985, 1990, 1995, 2000])
plt.show()
effects = [f.effect for f in rivals]
print(f"Florida's weight {shares.Florida.min():.2f} to {shares.Florida.max():.2f}", end="   ")
print(f"mean gap {min(effects):,.0f} to {max(effects):,.0f}")
alone = texas.pivot(index="year", columns="state", values="bmprison").eval("Texas - Florida")
rmse = np.mean(alone.loc[:1992] ** 2) ** 0.5
print(f"Florida alone: RMSE before {rmse:,.0f}   mean gap {alone.loc[1993:].mean():,.0f}")

# %% [markdown] slideshow={"slide_type": "-"} tags=["answer"]
# **C.** The data say little about *which* states make up Texas. The sign and rough size survive because this effect is large. A small one would not.

# %% [markdown] slideshow={"slide_type": "notes"} tags=["answer"]
# Florida is the largest donor in the search's answer, yet most rivals leave it out, and one gives it 0.51. Their mean gaps run from 20,710 to 22,733. The weights never see Texas's later years, so that spread of about two thousand would be the same whatever the effect, and could decide the sign of a small one. It is no confidence interval either. The rivals all match the same predictors and draw on the same few states, so they can all be wrong together. Florida by itself tracks Texas a little better than the search's mixture does, and its gap, 18,980, is below every one of theirs.
#
# The loss has many local minima in $v$, so two programs given the same predictors often return different weights. Compare their losses, and do not build a story on one list of donors.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A misunderstanding: a good fit proves the counterfactual
#
# Here the treatment does nothing. But a boom in one industry starts on the same date, and adds 4 to the treated unit and about 1 to a typical donor.


# %% slideshow={"slide_type": "-"}
def boom(size, seed):
    panel = factor_panel(30, seed)
    panel.loc[0:, 0] -= 2  # now the treatment does nothing
    panel.loc[0:] += size * np.append(1, np.random.default_rng([seed, 1]).uniform(0, 0.4, 20))
    return synthetic(panel)


# %% [markdown] slideshow={"slide_type": "-"}
# **Predict:** which check will warn us that the estimate is not the treatment's doing?
#
# **A.** The pre-treatment fit &emsp; **B.** The placebo test &emsp; **C.** Both &emsp; **D.** Neither

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Forty studies with the boom, and without

# %% slideshow={"slide_type": "-"} tags=["answer"]
for size in (0, 4):
    fits = [boom(size, seed) for seed in range(40)]
    effect, rmse = np.mean([(f.effect, f.pre_rmse) for f in fits], axis=0)
    first = sum(f.placebos().rank == 1 for f in fits)
    print(f"boom {size}: mean gap {effect:5.2f}, RMSE before {rmse:.2f}, ranks first in {first}")

# %% [markdown] slideshow={"slide_type": "-"} tags=["answer"]
# **D.** The boom is a new factor. The history holds no trace of its loadings, so the fit is unchanged, and the placebo test confirms an effect that is not there.
#
# A synthetic control measures *everything* that happened to the treated unit, and not to its donors, from that date on. To credit the treatment, you must know that nothing else did.

# %% [markdown] slideshow={"slide_type": "notes"} tags=["answer"]
# The boom lifts the treated unit by about 3 more than its donors, and that is what we estimate. It is why the paper left out of its donor pool the states with large tobacco programmes or tax rises of their own, and why you need to know the history of your case.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Recap
#
# With one treated unit and a long history, choose weights on the simplex that track its past. They are sparse, and cannot reach outside the donors' convex hull.
#
# In a factor model, a close fit over many periods balances the unmeasured loadings. Over a few periods it may be overfitting.
#
# Rank the MSPE ratio among the placebos'. The p-value is at least $1/(J+1)$.
#
# With predictors, the importances decide the weights, and very different weights can fit about as well.
#
# A good fit does not prove the counterfactual. Backdate, leave donors out, and ask what else happened.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Reading a paper
#
# We wrote this passage, and made up its numbers.
#
# > From a donor pool of 14 regions, the synthetic control places weight on three, with a pre-treatment RMSPE of 0.2 over five years. The post-treatment gap averages −3.1 admissions per 1,000. In in-space placebo tests the treated region has the largest post/pre MSPE ratio (p = 0.067), which falls short of significance. Leave-one-out estimates range from −3.4 to −0.6.
#
# 1. Would a larger effect have been significant at the 5% level?
# 2. How much comfort is the RMSPE?
# 3. What does the last sentence send you to look up?
# <!-- given: 0.2 -3.1 0.067 -3.4 -0.6 5% -->
# <!-- given: 1,000 -->

# %% [markdown] slideshow={"slide_type": "slide"}
# ### One reading of the passage

# %% [markdown] slideshow={"slide_type": "-"} tags=["answer"]
# 1. No. With 14 donors the smallest possible p-value is 1/15, and the region has reached it. "Falls short of significance" describes the size of the donor pool.
# 2. Not much. Fourteen weights can fit five years closely without balancing the factor loadings. Ask for a longer history, or an in-time placebo.
# 3. Dropping one donor removes four fifths of the estimate. Find out which donor that is, and whether something raised its admissions in those years, such as patients crossing over from the treated region. That would be interference.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Going deeper

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Solving it by hand
#
# The weights sum to one, so $\sum_j w_j Y_{jt} - Y_{0t} = \sum_j w_j (Y_{jt} - Y_{0t})$. Put those differences in a matrix $M$, and the loss is the sum of squares $\lVert Mw \rVert^2$.
#
# Solvers handle "non-negative" more easily than "sums to one". So, over all $u \ge 0$, solve
#
# $$\min_u\; \lVert Mu \rVert^2 + \Big(\sum_j u_j - 1\Big)^2.$$

# %% [markdown] slideshow={"slide_type": "skip"}
# Any such $u$ is a total $s$ times some $w$ on the simplex, so the loss is
#
# $$s^2\,\lVert Mw \rVert^2 + (s-1)^2.$$
#
# The second term keeps $s$ above zero, though not at one. For any such $s$, the best $w$ is the one that we want. So solve for $u$, and divide by its sum.

# %% [markdown] slideshow={"slide_type": "skip"}
# Why is $u = 0$ never the answer? Its loss is 1. Raise $s$ a little, and the second term falls by about $2s$, while the first rises only in proportion to $s^2$.
#
# Least squares with only the constraint $u \ge 0$ is a standard problem, which `nnls` (non-negative least squares) solves exactly. A general-purpose optimiser is a poor substitute: on a badly scaled loss it can report success without leaving its starting point.

# %% [markdown] slideshow={"slide_type": "skip"}
# `nnls` solves least squares with $u \ge 0$. The row of ones, with a target of 1, is the second term.

# %% slideshow={"slide_type": "skip"}
from scipy.optimize import nnls

M = others[before].sub(california[before], axis=0).to_numpy()  # 19 years by 38 donors
rows = np.vstack([M / np.abs(M).max(), np.ones(38)])  # rescale, and add a 20th row
targets = np.append(np.zeros(19), 1)
u = nnls(rows, targets)[0]
w = pd.Series(u / u.sum(), index=others.columns)
assert np.allclose(fit.weights, w)

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Noise, or bias?
#
# The short history gave worse estimates. Were they only noisier, or were they off-centre? In `factor_panel` the treated unit's loading on the first factor is 0.7, and the average donor's is 0.5. Weights that are chosen partly by noise tend to give a loading between those two, so on average the synthetic control responds too little to that factor.
# <!-- given: 0.7 0.5 -->
#
# In the gap, that imbalance is multiplied by the factor's later value, which so far has averaged zero. Now let the factor rise by two standard deviations when treatment starts, for every unit. If our account is right there will be a positive bias, and it will turn negative when the treated unit's loading is below the average donor's.

# %% slideshow={"slide_type": "skip"}
worlds = {"steady": {}, "shift": {"shift": 8}, "shift, low loading": {"shift": 8, "loading": 0.3}}
errors = {(name, t): studies(t, **world).error for name, world in worlds.items() for t in (3, 30)}
quiet = {("shift, tiny noise", t): studies(t, shift=8, noise=0.001).error for t in (3, 30)}
for (name, t), error in (errors | quiet).items():
    print(f"{name:19}{t:3} periods: bias {error.mean():5.2f} ± {error.sem():.2f}")

# %% alt="Six rows of dots, one dot for each study's error, with each row's mean marked. With steady factors both means are at zero. After a shift they are to the right of it, or to the left if the treated unit's loading is low, and further with the short history." slideshow={"slide_type": "skip"} tags=["figure"]
# Figure: the errors in each of the three worlds
fig, ax = plt.subplots()
jitter = np.random.default_rng(0).uniform(-0.2, 0.2, 200)
for row, error in enumerate(errors.values()):
    ax.scatter(error, jitter - row, s=8, alpha=0.4, color=lab.METHODS[row % 2])
    ax.plot(error.mean(), -row, "D", color=lab.TRUTH)
ax.axvline(0, color=lab.TRUTH, ls="--", lw=1.2)
ax.set_yticks(-np.arange(6), [f"{name}, {t} periods" for name, t in errors])
ax.set_xlabel("Estimate less the truth (dot: a study; diamond: their mean)")
fig.suptitle("A shift in a factor brings bias, and a longer history reduces it")
plt.show()

# %% [markdown] slideshow={"slide_type": "skip"}
# With steady factors, neither bias can be told from zero (the ± is its Monte Carlo error). After the shift the bias is 0.35 with the short history and 0.11 with the long one, and the low loading reverses its sign. With almost no noise, the short history is no worse than the long one, so noise was the cause of the difference. A little bias is left even then, from the studies in which no mixture of the twenty donors has the treated unit's loadings. A long history reduces the bias, but does not remove it. Real factors, such as the decline of smoking, do drift for decades.

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Beside the paper
#
# Abadie, Diamond and Hainmueller (2010) ranked California *first* of 39. Here are their weights, applied to our data.

# %% slideshow={"slide_type": "skip"}
paper = pd.Series(
    {"Utah": 0.334, "Nevada": 0.234, "Montana": 0.199, "Colorado": 0.164, "Connecticut": 0.069}
)
table = pd.DataFrame({"ours": fit.weights[fit.weights > 0], "paper": paper}).fillna(0)
gaps = -(others[table.index] @ table).sub(california, axis=0)
table.T.assign(rmse_before=(gaps[before] ** 2).mean() ** 0.5, mean_gap=gaps[~before].mean())

# %% [markdown] slideshow={"slide_type": "skip"}
# The two sets of weights share five states, and the mean gaps are close: −19.51 and −18.97. The paper matched on other predictors as well, such as income, prices and the share of young people, and on only a few years of sales.
#
# Why, then, are two states ahead of California in our ranking? Here is every state's ratio, and then the numerator and the denominator of the first three.

# %% alt="Bars of the MSPE ratio for 39 states in order. California is third, behind Missouri and Virginia." slideshow={"slide_type": "skip"} tags=["figure"]
# Figure: every state's MSPE ratio
placebos.plot(kind="ratios")
plt.show()

# %% slideshow={"slide_type": "skip"}
parts = pd.DataFrame({"MSPE after": (late**2).mean(), "MSPE before": (early**2).mean()})
parts.loc[ratios.index[:3]].round(2)

# %% [markdown] slideshow={"slide_type": "skip"}
# Missouri and Virginia have smaller later gaps than California. But they are fitted very closely, and their small denominators lift their ratios above its own. We matched on every year's sales and nothing else, so our fit before 1989 is the tightest possible, for each placebo too. Now match as the paper did, on those of its predictors that our table has: the price of a pack, and sales in three years.

# %% slideshow={"slide_type": "skip"}
price = prop99[prop99.year.between(1980, 1988)].groupby("state").retprice.mean()
four = sales.loc[[1975, 1980, 1988]].T.assign(price=price)
closer = lab.synthetic_control(
    prop99, "cigsale", "state", "year", treated="California", start=1989, predictors=four
)
again = closer.placebos()
print(f"mean gap {closer.effect:.1f}   rank {again.rank}   p-value {again.p_value:.3f}")
print("MSPE before:", (again.pre_rmse[ratios.index[:3]] ** 2).round(2).to_dict())
print("ratios:", again.ratios.head(3).round().to_dict())

# %% [markdown] slideshow={"slide_type": "skip"}
# The estimate moves by less than a pack, and California moves up to second. A choice that barely changes the estimate can change the rank, so make it before you see either.
#
# ### What the importances mean
#
# Synthetic Texas gave unemployment nearly all the importance, and earlier prisoners almost none. If that ranked what matters, dropping unemployment would ruin the fit, and dropping prisoners would do nothing. We try both. We also give prisoners *all* the importance.


# %% slideshow={"slide_type": "skip"}
def texas_without(name):
    study = {"treated": "Texas", "start": 1993, "predictors": predictors.drop(columns=name)}
    return lab.synthetic_control(texas, "bmprison", "state", "year", **study)


trials = {
    "the search": chosen,
    "without unemployment": texas_without("ur"),
    "without prisoners": texas_without("bmprison"),
    "prisoners only": texas_fit([1, 0, 0, 0, 0]),
}
for label, trial in trials.items():
    print(f"{label:21} RMSE before {trial.pre_rmse:5,.0f}   mean gap {trial.effect:,.0f}")

# %% [markdown] slideshow={"slide_type": "skip"}
# It is the other way round. The fit hardly misses unemployment, and without prisoners its RMSE goes from 1,259 to 5,683. A large importance says only that a predictor is matched first, and that is easy to do when many mixtures match it.
#
# The last row beats the search, which never sets an importance to exactly zero. With a single predictor left, endlessly many mixtures match it, and the library takes the one that tracks the outcome best. That is all but the fit to the outcome alone, so the lower loss comes from having given up the predictors.
#
# ### When the predictors match exactly
#
# On those four predictors California is inside its donors' hull. Four equations cannot fix 38 weights, so endlessly many mixtures match them all, whatever the importances. How far apart are their answers? The mean gap is linear in the weights, so a linear program finds its extremes.

# %% slideshow={"slide_type": "skip"}
from scipy.optimize import linprog

wanted = four.assign(total=1)  # the weights must also sum to one
exact = {"A_eq": wanted.loc[others.columns].T, "b_eq": wanted.loc["California"]}
for sign in (-1, 1):
    mixture = linprog(sign * others[~before].mean(), **exact).x  # non-negative by default
    gap = california - others @ mixture
    print(
        f"mean gap {gap[~before].mean():5.1f}   RMSE before {np.mean(gap[before] ** 2) ** 0.5:.1f}"
    )
print(f"the library's: {closer.effect:.1f}, with an RMSE of {closer.pre_rmse:.1f}")

# %% [markdown] slideshow={"slide_type": "skip"}
# The two extremes are more than two packs apart, and both have a perfect balance table. Of such mixtures the library returns the one with the least loss, and says so. Another program may return whichever its optimiser reaches first. A balance table does not tell you how well the paths fit, so plot them too.
#
# ### At work
#
# R's Synth and Python's pysyncon match on predictors. Give pysyncon and this library the same importances and they find the same weights, unless there is a tie. Left to search, they often differ. In the study of the Basque Country that introduced the method, Catalonia has a weight of 0.85. Other importances halve the loss and give it 0.63, and the estimated cost of terrorism grows by half. But they fit worse in the early years that the loss leaves out, so the lower loss is no reason to prefer them. [The manual](../docs/synthetic-control.md) reproduces both.
# <!-- given: 0.85 0.63 -->
#
# Before you use any of them, draw the raw paths, and check that the treated unit lies among its donors.

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Further reading
#
# - Abadie, Diamond and Hainmueller (2010), "Synthetic control methods for comparative case studies", *Journal of the American Statistical Association* 105(490).
# - Abadie (2021), "Using synthetic controls: feasibility, data requirements, and methodological aspects", *Journal of Economic Literature* 59(2).
# - Malo, Eskelinen, Zhou and Kuosmanen (2023), "Computing synthetic controls using bilevel optimization", *Computational Economics*, on the search for importances.
#
# Now do [the exercises](../exercises/10_synthetic_control.ipynb), then go on to [lecture 11](11_sensitivity_analysis.ipynb).
