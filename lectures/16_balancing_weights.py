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
# # 16. Balancing weights
#
# So far we have fitted a propensity score, made weights from it, and checked whether they balance the covariates. If they did not, we changed the model and tried again. But balance is what we wanted all along. Why not ask for it directly?
#
# By the end you will be able to derive weights that balance means exactly, say when they remove bias, and find the weights hidden in a regression.

# %% [markdown] slideshow={"slide_type": "notes"}
# This lecture needs [01b](01b_causal_diagrams.ipynb) (diagrams), [04](04_propensity_score_mle.ipynb) (the logit), [05](05_att_weights.ipynb) (the ATT), [06](06_standard_errors.ipynb) (standard errors), [07](07_balance_and_overlap.ipynb) (balance) and [08](08_doubly_robust.ipynb) (double robustness).

# %% slideshow={"slide_type": "skip"}
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull
from scipy.special import expit, xlogy

import ipwlab as lab

lab.use_course_style()
warnings.simplefilter("ignore", lab.DiagnosticWarning)  # results show their own

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Thirteen people
#
# Six people took a course and seven did not. The covariate $x$ is years of experience. We want the ATT, so the treated stay as they are and we weight the controls.
#
# | $x$ | treated outcomes | control outcomes |
# |---|---|---|
# | 0 | 5 | 1, 3, 1, 3 |
# | 1 | 7, 9, 7, 9 | 4, 6 |
# | 2 | 11 | 8 |

# %% slideshow={"slide_type": "-"}
small = pd.DataFrame({"d": [1] * 6 + [0] * 7, "x": [0, 1, 1, 1, 1, 2, 0, 0, 0, 0, 1, 1, 2]})
small["y"] = [5, 7, 9, 7, 9, 11, 1, 3, 1, 3, 4, 6, 8]

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What a logit does with them
#
# The mean of $x$ is 1 among the treated, and 4/7 among the controls. We fit a logit in $x$, and weight each control by their odds, $p/(1-p)$, as in lecture 05.
#
# **Predict:** what is the controls' weighted mean of $x$?
#
# **A.** Exactly 1, since $x$ is in the model. **B.** Over 1. **C.** Between 4/7 and 1.

# %% slideshow={"slide_type": "fragment"} tags=["answer"]
by_logit = lab.ipw(small, "y", "d", ["x"], estimand="ATT")
print(f"weighted mean of x {by_logit.weights.balance(full=True).control_after['x']:.2f}")
print(f"estimate {by_logit.estimate:.2f}")

# %% [markdown] slideshow={"slide_type": "-"} tags=["answer"]
# **B.** It overshoots to 1.16. The treated are 3 ahead at every $x$, and yet the estimate is 2.51. A year of experience is worth 3, and we have given the controls a sixth of a year too much.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Asking for balance
#
# Forget the propensity score for a moment, and treat the weights as unknowns. We ask two things of the controls' weights: that they add up to the six treated people, and that they add up to those people's six years of experience.
#
# $$\sum_{\text{controls}} w_i = 6, \qquad \sum_{\text{controls}} w_i\,x_i = 6.$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# That is two equations in seven unknowns, so there are many answers. Here are two.
#
# | Weight of each control at | $x=0$ | $x=1$ | $x=2$ |
# |---|---|---|---|
# | First answer | 1/4 | 2 | 1 |
# | Second answer | 1/2 | 1 | 2 |

# %% [markdown] slideshow={"slide_type": "notes"}
# Check the second with a pencil. Four controls weigh a half each, two weigh one each, and one weighs two, which makes 6. Their experience adds up to $0 + 2 \times 1 + 2 \times 2$, which is 6 too. Their outcomes add up to $\frac12 \times 8 + 10 + 2 \times 8 = 30$, so their mean is 5. The treated average 8, and the estimate is 3.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Of all the weights that balance, take the most even
#
# Uneven weights lower the effective sample size (lecture 07). So we charge each weight a cost that curves upwards, a **convex** cost, which makes a fixed total cheapest when it is shared equally.
#
# One such cost is $w^2$. Its cheapest weights can be negative, and we shall meet them later. Another keeps every weight positive:
#
# $$\text{cost}(w) = w \log w - w.$$
#
# **Entropy balancing** chooses the weights that balance at the least total of this cost.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The cheapest weights for our seven controls
#
# Controls with the same $x$ share a weight, so two equations leave one free choice.

# %% alt="The total cost of every balancing set of weights on the small table. It is lowest where the control with two years of experience weighs 2." slideshow={"slide_type": "-"} tags=["figure"]
# Figure: the cost of each way to balance the seven controls
top = np.linspace(0, 3, 121)  # the weight at x = 2, which fixes the other two
choices = np.column_stack([top / 4, 3 - top, top])
cost = (xlogy(choices, choices) - choices) @ [4, 2, 1]
fig, ax = plt.subplots(figsize=(8, 3.2))
ax.plot(top, cost, color=lab.CONTROL)
for at, name in [(40, "1/4, 2, 1"), (80, "1/2, 1, 2")]:
    ax.plot(top[at], cost[at], "o", color=lab.TRUTH)
    ax.annotate(name, (top[at], cost[at]), xytext=(0, 10), textcoords="offset points")
ax.set(xlabel="Weight of the control at x = 2", ylabel="Total cost")
ax.set_title("All of these weights balance x, and the second answer is cheapest")
plt.show()


# %% [markdown] slideshow={"slide_type": "notes"}
# The name comes from information theory, where $-\sum w \log w$, for weights that add up to one, is called their entropy and measures how evenly they are spread. The extra $-w$ in our cost changes nothing, since the total weight is fixed, and it will tidy the algebra. Nor does it matter that the costs come out negative: we only compare them.
#
# Look at the winning weights: a half, one, two. Each year of experience multiplies the weight by the same factor. We now show that this always happens.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Solving for the weights
#
# Let $x_i$ now be a list of covariates that begins with a 1, as in a regression. Write $s$ for its sum over the treated. With sums over the *controls*, the problem is to
#
# $$\begin{aligned}
# \text{minimise} \quad & \sum_i \text{cost}(w_i) \\
# \text{subject to} \quad & \sum_i w_i\,x_i = s.
# \end{aligned}$$
#
# The leading 1 makes the first equation "the weights add up to the number treated". In our table $s = (6, 6)$: six people, and six years.
#
# Papers call these equations **moment conditions**. A covariate's mean is its **first moment**. Add its square to $x$, and we balance its **second moment**, and so its variance too.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Step 1: put a price on each constraint
#
# The constraints tie all the weights together. To untie them, drop the constraints, and instead reward the controls with $\beta_0$ for each person and $\beta_1$ for each year that they supply. These prices are **Lagrange multipliers**. The cost less the reward is the **Lagrangian**:
#
# $$\sum_i \text{cost}(w_i) - \Big(\sum_i w_i\,x_i - s\Big)'\beta.$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# Gather the terms that belong to each control:
#
# $$\sum_i \big(\text{cost}(w_i) - w_i\,x_i'\beta\big) + s'\beta.$$

# %% [markdown] slideshow={"slide_type": "notes"}
# As in lecture 04, $x'\beta$ is each entry of $x$ times its own $\beta$, added up. If the controls supply too little experience, we raise its multiplier, and the experienced take more weight. At the right multipliers they balance without being made to.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Steps 2 and 3: the weights are exponential
#
# Each weight now appears in one term only, so we can choose it by itself. The slope of $w \log w - w$ is $\log w$. So control $i$'s term is lowest where $\log w_i - x_i'\beta = 0$:
#
# $$w_i = \exp(x_i'\beta).$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# Then choose the multipliers at which these weights balance:
#
# $$\sum_i \exp(x_i'\beta)\,x_i - s = 0.$$
#
# There is now one unknown for each entry of $x$, however many rows there are.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The multipliers with a pencil
#
# With $a = e^{\beta_0}$ and $r = e^{\beta_1}$, the weights at $x = 0, 1, 2$ are $a$, $ar$ and $ar^2$. Four, two and one controls have them, so the mean of $x$ is
#
# $$\frac{2r + 2r^2}{4 + 2r + r^2}.$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# With $\beta_1 = 0$, $r = 1$ and the mean is $4/7$: too low. At $r = 3$ it is $24/19$: too high. At $r = 2$ it is exactly 1.
#
# The weights then add up to $12a$, which must be 6. So they are $1/2$, 1 and 2, the cheapest point of our curve.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Step 4: the dual problem
#
# A computer finds the multipliers by going downhill. The imbalance, on the left of step 3, is the slope in $\beta$ of
#
# $$\text{loss}(\beta) = \sum_i \exp(x_i'\beta) - s'\beta.$$
#
# Exponentials are convex, and taking away a linear term does not change that. So wherever the slope of this loss is zero, the loss is at its lowest.
#
# Minimising it, with no constraints, is called the **dual** problem.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The weights by hand
#
# Newton's method (lecture 04) divides the slope by the Hessian, the rate at which the slope changes. Here the Hessian is $\sum w_i x_i x_i'$.


# %% slideshow={"slide_type": "-"}
def multipliers(x, d):
    controls, totals = x[d == 0], x[d == 1].sum(axis=0)
    beta = np.zeros(x.shape[1])
    for _ in range(30):
        w = np.exp(controls @ beta)
        imbalance = w @ controls - totals
        beta -= np.linalg.solve((controls.T * w) @ controls, imbalance)
    return beta


beta = multipliers(np.column_stack([np.ones(13), small.x]), small.d)
print("a and r:", np.exp(beta).round(3))


# %% [markdown] slideshow={"slide_type": "slide"}
# ### The library finds the same weights
#
# We make them first, without the outcome, and then hand them to `lab.ipw`, whose standard error allows for their having been fitted.


# %% slideshow={"slide_type": "-"}
def balanced(table, outcome, treatment, covariates):
    weights = lab.entropy_weights(table, treatment, covariates, estimand="ATT")
    return lab.ipw(table, outcome, treatment, weights=weights)


by_hand = np.where(small.d, 1, np.exp(beta[0] + beta[1] * small.x))
by_library = balanced(small, "y", "d", ["x"])
assert np.allclose(by_library.weights.values, by_hand)
print(f"estimate {by_library.estimate:.2f}")


# %% [markdown] slideshow={"slide_type": "-"}
# For the ATE, the library's default, we would move each arm to the whole sample's totals.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A logit with another loss
#
# In a logit, $p/(1-p) = \exp(x'\beta)$. So lecture 05's odds weights have *exactly the form* that we have just derived. The two methods differ only in the loss by which they choose $\beta$. With the index $t = x'\beta$:
#
# | | A treated row's loss | A control's loss |
# |---|---|---|
# | Maximum likelihood | $\log(1 + e^{-t})$ | $\log(1 + e^{t})$ |
# | Entropy balancing | $-t$ | $e^{t}$ |

# %% [markdown] slideshow={"slide_type": "fragment"}
# If the logit is correctly specified, the true odds balance $x$ in the population, so both methods find the true $\beta$ in a large sample. A propensity score fitted by solving balance equations is a **covariate balancing propensity score** (CBPS).

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Why exact balance removes bias
#
# Now suppose that the logit is misspecified, and that the untreated outcome is linear in the covariates that we balanced:
#
# $$Y_i(0) = x_i'\gamma + \varepsilon_i.$$
#
# By **unconfoundedness**, the noise $\varepsilon$ has mean zero at every $x$, in both arms. Write $\bar x_1$ for the mean over the treated and $\bar x_w$ for the weighted mean over the controls, and likewise for $\varepsilon$.

# %% [markdown] slideshow={"slide_type": "fragment"}
# By **consistency** the controls show us $Y(0)$. The estimate subtracts their weighted mean, where the truth subtracts the treated people's own, unseen, mean of $Y(0)$. So the estimate less the truth is
#
# $$(\bar x_1 - \bar x_w)'\gamma + (\bar\varepsilon_1 - \bar\varepsilon_w).$$

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The bias is the imbalance times the slope
#
# The difference in the noise has mean zero, because the weights were made without looking at the outcomes. What remains is
#
# $$(\bar x_1 - \bar x_w)'\gamma.$$
#
# In our table the slope is 3. The logit left an imbalance of about $-1/6$, and so an error of about $-1/2$. Exact balance makes this term zero, whatever $\gamma$ is.

# %% [markdown] slideshow={"slide_type": "fragment"}
# So entropy balancing is **doubly robust for the ATT**. In a large sample it finds the ATT if the log odds of treatment are linear in the balanced terms, *or* if the mean of $Y(0)$ is. For the ATE, linear log odds are not enough.

# %% [markdown] slideshow={"slide_type": "notes"}
# Lecture 08 reached double robustness by adding a correction to IPW: an outcome model's prediction for the treated, less its weighted prediction for the controls. With a linear model that correction is $(\bar x_1 - \bar x_w)'\hat\gamma$. Under exact balance it is zero for every $\hat\gamma$. We get what AIPW with a linear model would give, without fitting that model. The protection is narrower than AIPW's, though, where the outcome model may be any learner that we like. "The ATE is not protected in the same way", below, gives a case in which a correct logit does not save it.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Kang and Schafer's test
#
# In this data-generating process, four normal traits $z$ drive treatment and outcome, and the analyst sees only distorted versions, $x$. The treatment does nothing. Our two switches let $x$ itself drive either one, so that its model is correctly specified.


# %% slideshow={"slide_type": "-"}
def kang_schafer(n, seed, logit_right=False, linear_right=False):
    rng = np.random.default_rng(seed)
    z1, z2, z3, z4 = z = rng.normal(size=(4, n))
    seen = [np.exp(z1 / 2), z2 / (1 + np.exp(z1)), (z1 * z3 / 25 + 0.6) ** 3, (z2 + z4 + 20) ** 2]
    x = np.array([(column - column.mean()) / column.std() for column in seen])
    p = expit([-1, 0.5, -0.25, -0.1] @ (x if logit_right else z))
    y = 210 + [27.4, 13.7, 13.7, 13.7] @ (x if linear_right else z) + rng.normal(size=n)
    return pd.DataFrame(x.T, columns=["x1", "x2", "x3", "x4"]).assign(d=rng.random(n) < p, y=y)


# %% [markdown] slideshow={"slide_type": "slide"}
# ### Two methods in four worlds

# %% slideshow={"slide_type": "-"}
xs = ["x1", "x2", "x3", "x4"]
methods = {
    "Likelihood": lambda t: lab.ipw(t, "y", "d", xs, estimand="ATT").estimate,
    "Balancing": lambda t: balanced(t, "y", "d", xs).estimate,
}
worlds = {"Both right": (1, 1), "Logit right": (1, 0), "Outcome linear": (0, 1), "Neither": (0, 0)}
runs = {
    name: lab.monte_carlo(
        lambda n, seed, on=on: kang_schafer(n, seed, *on), methods, n=1000, draws=100, truth=0
    )
    for name, on in worlds.items()
}

# %% [markdown] slideshow={"slide_type": "-"}
# **Predict:** when both models are right, whose estimates vary less from study to study?
#
# **A.** The likelihood's. **B.** Balancing's. **C.** They vary about equally.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A hundred studies in each world

# %% alt="Estimates in four worlds. Likelihood weights are centred on zero in the two where the logit is right. Balancing weights are centred in three, and very tightly where the outcome is linear." slideshow={"slide_type": "fragment"} tags=["figure", "answer"]
# Figure: both methods' estimates in the four worlds
fig, ax = plt.subplots()
jitter = np.linspace(-0.12, 0.12, 100)
for shift, method, colour in zip([-0.18, 0.18], methods, lab.METHODS, strict=False):
    across = np.concatenate([k + shift + jitter for k in range(4)])
    found = np.concatenate([run.estimates[method] for run in runs.values()])
    ax.scatter(across, found, s=9, color=colour, label=method)
    centres = found.reshape(4, -1).mean(axis=1)
    ax.plot(np.arange(4) + shift, centres, "D", color="white", mec="black", ms=6)
ax.axhline(0, color=lab.TRUTH, ls="--", lw=1, label="truth")
ax.set_xticks(range(4), list(worlds))
ax.set(ylabel="Estimated ATT (diamonds: means)", title="Balancing works if either model is right")
ax.legend(loc="lower left")
plt.show()

# %% [markdown] slideshow={"slide_type": "-"} tags=["answer"]
# **B.** By far, since it leaves no chance imbalance. And it is biased only when both models are misspecified, while the likelihood's weights need the logit to be right.

# %% slideshow={"slide_type": "skip"} tags=["answer"]
pd.concat({name: run.summary()[["bias", "bias_mcse", "sd"]] for name, run in runs.items()}).round(2)


# %% [markdown] slideshow={"slide_type": "notes"} tags=["answer"]
# Compare the SDs where both models are right. The likelihood's weights balance $x$ on average, but each sample is left with some imbalance by chance, and the outcome's steep slopes turn it into error. Exact balance removes that term in every sample, and leaves only the noise. The second world tests this account: there the outcome is not linear in $x$, and much of the advantage goes. The last world is Kang and Schafer's own. Balancing is less biased there, but nothing that we proved promises that, and its bias is still more than four times its SD.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## The weights hidden in a regression
#
# Regression adjustment for the ATT fits a line to the controls alone, and reads it at the treated mean $\bar x_1$. With one covariate, and the controls' means $\bar x_0$ and $\bar Y_0$, the prediction is
#
# $$\bar Y_0 + (\bar x_1 - \bar x_0)\,\frac{\sum_i (x_i - \bar x_0)\,Y_i}{\sum_j (x_j - \bar x_0)^2}.$$

# %% [markdown] slideshow={"slide_type": "fragment"}
# The fraction is the OLS slope. (It needs no $\bar Y_0$, since the $x_i - \bar x_0$ add up to zero.) Collect what multiplies each $Y_i$. The prediction is a weighted mean of the $n_0$ controls, in which row $i$'s *share* of the weight is
#
# $$\frac{1}{n_0} + \frac{(\bar x_1 - \bar x_0)(x_i - \bar x_0)}{\sum_j (x_j - \bar x_0)^2}.$$

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Regression balances the means too
#
# These **implied weights** are linear in $x$, where ours were exponential. So we find them by putting $w_i = x_i'\beta$ in step 3. We aim our controls at a mean of 1, and then of 2.


# %% slideshow={"slide_type": "-"}
def implied_shares(x, target):
    x, target = np.column_stack([np.ones(len(x)), x]), np.append(1, target)
    return x @ np.linalg.solve(x.T @ x, target)  # x @ beta, where x.T @ x @ beta = target


years = small.x[small.d == 0].to_numpy()
for aim in (1, 2):
    shares = implied_shares(years, aim)
    print(f"shares {shares.round(2)}   mean of x {shares @ years:.2f}")

# %% [markdown] slideshow={"slide_type": "-"}
# The balance is exact, but it may take **negative weights**, which means extrapolation.

# %% [markdown] slideshow={"slide_type": "notes"}
# This is the other cost that we considered. The slope of $w^2/2$ is $w$, so with that cost step 2 gives $w_i = x_i'\beta$. Regression is therefore a balancing method too: of all the weights that balance, it takes those with the least sum of squares, and does not mind their signs.
#
# To reach a mean of 2, each control with no experience gets a share of $-1/13$. If one of them had earned more, the regression would conclude that the treated would have earned *less* without the course. That is how a line behaves: push down one end and the other rises. It is right if the outcome really is linear, and nothing else supports it. With positive weights the answer is an average of outcomes that somebody had. With negative ones it need not even lie within their range.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### The usual regression chooses its own target
#
# One regression of $Y$ on $D$ and $X$ has other weights. Let $r$ be the residual from regressing $D$ on $X$. Then the coefficient of $D$ is $\sum r_i Y_i / \sum r_i^2$.

# %% slideshow={"slide_type": "-"}
ones_and_x = np.column_stack([np.ones(13), small.x])
r = small.d - ones_and_x @ np.linalg.lstsq(ones_and_x, small.d)[0]
coefficient = np.linalg.lstsq(np.column_stack([small.d, ones_and_x]), small.y)[0][0]
assert np.isclose(coefficient, r @ small.y / (r @ r))
for arm, name in [(1, "treated"), (0, "controls")]:
    mean = np.average(small.x, weights=r * (small.d == arm))
    print(f"{name:8} weighted mean of x {mean:.2f}")

# %% [markdown] slideshow={"slide_type": "-"}
# It reweights *both* arms, to a mean that we did not choose. When effects vary, it need estimate neither the ATT nor the ATE.

# %% [markdown] slideshow={"slide_type": "notes"}
# The treated have a mean of 1 and the whole sample one of $10/13$. If we write $\tilde p$ for the fitted value of $D$, a treated row's weight is proportional to $1 - \tilde p$ and a control's to $\tilde p$. These are lecture 05's overlap weights, with a linear model in place of the logit. They turn negative wherever $\tilde p$ is over 1 for a treated row, or under 0 for a control.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## How far can weights reach?

# %% slideshow={"slide_type": "skip"}
cloud = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 60)


def aimed_at(distance):
    treated = np.array([distance, -distance]) + np.array([[0.1, 0.1], [-0.1, -0.1]])
    table = pd.DataFrame(np.vstack([cloud, treated]), columns=["x1", "x2"])
    table["d"] = table.index >= len(cloud)
    weights = lab.entropy_weights(table, "d", ["x1", "x2"], estimand="ATT").values[~table.d]
    return weights / weights.sum()


# %% alt="Sixty controls lie along a rising diagonal. The target, at one and minus one, is within the range of each covariate, and off the diagonal." slideshow={"slide_type": "-"} tags=["figure"]
# Figure: the controls, and the farthest target
fig, ax = plt.subplots(figsize=(8, 3))
ax.scatter(*cloud.T, color=lab.CONTROL, label="controls")
ax.scatter(1, -1, s=130, marker="X", color=lab.TREATED, label="target")
ax.set(xlabel="x1", ylabel="x2", title="The target is within the range of each covariate")
ax.legend(loc="upper left")
plt.show()


# %% [markdown] slideshow={"slide_type": "-"}
# **Predict:** can positive weights move these 60 controls' means to the target, $(1, -1)$?
#
# **A.** No. **B.** Yes, with a few huge weights. **C.** Yes, with fairly even weights.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### Moving the target outwards


# %% alt="Controls drawn with area proportional to their weight, inside their convex hull. Entropy balancing puts its weight on a few rows along the edge nearest the target. Regression gives negative weights to the rows on the far side." slideshow={"slide_type": "fragment"} tags=["figure", "answer"]
# Figure: both methods' weights, with a slider that moves the target
def reach_figure(distance):
    fig, axes = plt.subplots(1, 2, figsize=(8, 3.2), sharex=True, sharey=True)
    implied = implied_shares(cloud, [distance, -distance])
    try:
        tilted = aimed_at(distance).to_numpy()
        verdict = f"ESS {1 / np.sum(tilted**2):.1f}"
    except lab.Refusal:
        tilted, verdict = np.zeros(len(cloud)), "no solution"
    titles = [f"Balancing: {verdict}", f"Regression: {np.sum(implied < 0)} negative (hollow)"]
    for ax, w, title in zip(axes, [tilted, implied], titles, strict=True):
        ax.fill(*cloud[ConvexHull(cloud).vertices].T, color="0.92")
        inside = np.where(w < 0, "white", lab.CONTROL)
        ax.scatter(*cloud.T, s=3 + 900 * np.abs(w), c=inside, edgecolors=lab.CONTROL, alpha=0.8)
        ax.scatter(distance, -distance, s=130, marker="X", color=lab.TREATED, label="target")
        ax.set(xlabel="x1", title=title)
    axes[0].set_ylabel("x2")
    axes[0].legend(loc="upper left")
    return fig


lab.explore(reach_figure, distance=lab.Slider("distance", 0, 1.5, 0.05, 0.5))

# %% [markdown] slideshow={"slide_type": "-"} tags=["answer"]
# **A.** Positive weights cannot leave the controls' **convex hull**, in grey. Even halfway to $(1, -1)$, as here, the effective sample size (ESS) has collapsed.

# %% slideshow={"slide_type": "skip"} tags=["answer"]
for distance in (0, 0.25, 0.5, 1):
    try:
        w = aimed_at(distance)
        print(f"distance {distance:4}: ESS {w.sum() ** 2 / np.sum(w**2):.1f}")
    except lab.Refusal as refusal:
        print(f"distance {distance:4}:\n  {str(refusal).partition(':')[0]}")

# %% [markdown] slideshow={"slide_type": "notes"} tags=["answer"]
# The convex hull is the region inside a rubber band stretched around the controls. In a running notebook the slider carries the target across the edge of the grey hull. Balancing then stops, while regression goes on giving answers, with ever larger negative weights. The refusal is useful information: these controls contain no mixture of people that resembles the treated. Here that is a failure of overlap, and the remedies are lecture 07's, such as narrowing the population. The hull is no test of overlap, though. With many terms and few controls, even a randomised trial can fall outside it. And a mixture of the very young and the very old can reach the mean of a middle-aged group whom none of them resembles. Our short Newton loop has no such check. Outside the hull the loss has no lowest point, and $\beta$ runs off to infinity, as a logit's does under separation.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Job training again
#
# We compare the 185 NSW trainees with 15,992 men from a national survey, as in lecture 05. We assume that background and past pay close every back door, and balance their means.
# <!-- given: 15,992 -->

# %% slideshow={"slide_type": "-"}
survey = lab.load("nsw_cps")
on_means = balanced(survey, "re78", "treat", lab.NSW_COVARIATES)
print(f"estimate {on_means.estimate:,.0f} dollars, standard error {on_means.se:.0f}")
means = on_means.weights.balance(full=True)[["treated_after", "control_before", "control_after"]]
means.loc[["age", "marr", "re75"]].round(2)

# %% [markdown] slideshow={"slide_type": "notes"}
# The survey men were older, more often married and far better paid. Weighted, they have the trainees' mean in these three covariates and in the other five. The estimate is that training raised a trainee's earnings in 1978 by 1,271 dollars.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## A misunderstanding: a perfect Love plot means no bias

# %% alt="On the left, a Love plot with every weighted difference at zero. On the right, the weighted controls have too many teenagers and older men, and too few men in their twenties." slideshow={"slide_type": "-"} tags=["figure"]
# Figure: the Love plot, and the ages behind one of its rows
fig, (left, right) = plt.subplots(1, 2)
on_means.weights.love_plot(left).set_title("Every mean agrees")
edges, outline = np.arange(16, 58, 3), {"density": True, "histtype": "step", "lw": 2}
others = survey[survey.treat == 0]
weight = on_means.weights.values[others.index]
right.hist(survey.age[survey.treat == 1], edges, color=lab.TREATED, label="trainees", **outline)
right.hist(others.age, edges, weights=weight, color=lab.CONTROL, label="weighted men", **outline)
right.set(xlabel="Age (years)", ylabel="Density", title="The distributions of age differ")
right.legend()
plt.show()

# %% [markdown] slideshow={"slide_type": "-"}
# The Love plot is now the equation that we solved, so it tests nothing. Check the higher-order terms that you did *not* ask for, with `.curve_balance()`.

# %% [markdown] slideshow={"slide_type": "notes"}
# The weighted controls reach the right mean age by mixing teenagers with the middle-aged, where the trainees are more often in their twenties. If earnings are not linear in age, that matters. Our proof removed the bias from the terms that we balanced, and from no others.

# %% [markdown] slideshow={"slide_type": "slide"}
# ### What unbalanced higher-order terms can cost
#
# In the data-generating process `design_c`, $\sin(2x_1) + |x_2|$ raises both the probability of treatment and the outcome. The effect is 1, and nothing is unmeasured.

# %% slideshow={"slide_type": "-"}
curved = lab.design_c(n=20_000, seed=1)
plain = "x1 + x2 + x3 + x4 + x5"
term_sets = {"means": plain, "and both terms": plain + " + I(np.sin(2 * x1)) + I(np.abs(x2))"}
for name, terms in term_sets.items():
    fit = balanced(curved, "y", "d", terms)
    worst = fit.weights.balance().smd_after.abs().max()
    print(
        f"{name:15} Love plot's worst {worst:.3f}   estimate {fit.estimate:.2f} (se {fit.se:.2f})"
    )

# %% [markdown] slideshow={"slide_type": "-"}
# Both Love plots are perfect. Only the weights that balance those two terms find the effect.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Recap
#
# Entropy balancing finds the weights nearest to equal that match the target's means exactly. They are a logit's odds, fitted by another loss.
#
# For the ATT, they remove the bias if either the log odds or the untreated outcome is linear in the balanced terms. They promise nothing about other terms.
#
# Regression balances the same means, with implied weights that may be negative. Positive weights cannot leave the convex hull, so a refusal means poor overlap, or too many terms for so few controls.

# %% [markdown] slideshow={"slide_type": "slide"}
# ## Reading a paper
#
# We wrote this passage in a journal's style, and its numbers are made up.
#
# > We estimated the ATT by entropy balancing, reweighting 9,400 comparison firms to match the first moments of 14 covariates among 310 subsidised firms. All standardised mean differences were below 0.001 after weighting (effective sample size 85), confirming that confounding was eliminated. Because the estimator is doubly robust, the estimate does not depend on functional form.
#
# 1. What do "first moments" leave out, and what do the SMDs confirm?
# 2. What does the effective sample size tell you?
# 3. Is the last sentence true?
# <!-- given: 9,400 0.001 -->

# %% [markdown] slideshow={"slide_type": "slide"}
# ### A model reading

# %% [markdown] slideshow={"slide_type": "fragment"} tags=["answer"]
# 1. First moments are means. Squares, products and unmeasured covariates may all still be unbalanced. The SMDs are zero by construction, so they confirm only that the solver converged.
# 2. Thousands of comparison firms count for 85, so few of them resemble the subsidised firms. Overlap is poor, and a reader should ask to see the largest weights.
# 3. No. Double robustness here means that either the log odds of a subsidy or the mean untreated outcome must be linear in those 14 covariates. Both are assumptions about functional form, and one omitted square can break both.

# %% [markdown] slideshow={"slide_type": "skip"}
# ## Going deeper
#
# ### Why no other weights are cheaper
#
# We dropped the constraints in step 1, so we should check that we solved the original problem. Call our weights $w$, and take any others, $v$, that balance.
#
# Both supply exactly $s$. So for both, the bracket in step 1 is zero, and the Lagrangian is just the total cost.
#
# By step 2, $w$ makes the Lagrangian as low as *any* weights can. Hence
#
# $$\sum_i \text{cost}(w_i) \le \sum_i \text{cost}(v_i).$$
#
# The weights are exponentials, so none is negative, and we never looked at an outcome.

# %% [markdown] slideshow={"slide_type": "skip"}
# ### The two losses, drawn
#
# Here is what one row adds to the loss of maximum likelihood, and to that of entropy balancing.

# %% alt="Loss against the index, for a treated row and for a control. For a control with a high index the balancing loss rises far faster than the likelihood's." slideshow={"slide_type": "skip"} tags=["figure"]
# Figure: what one row adds to each method's loss
index = np.linspace(-3, 3, 100)
losses = {
    "A treated row": (np.log1p(np.exp(-index)), -index),
    "A control": (np.log1p(np.exp(index)), np.exp(index)),
}
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, (title, (likelihood, balancing)) in zip(axes, losses.items(), strict=True):
    ax.plot(index, likelihood, "--", label="maximum likelihood")
    ax.plot(index, balancing, label="entropy balancing")
    ax.set_xlabel("Index t (log odds of treatment)")
    ax.set_title(title, weight="normal")
axes[0].set(ylabel="Loss", ylim=(-3, 12))
axes[0].legend()
fig.suptitle("Balancing charges far more for a control with high odds")
plt.show()

# %% [markdown] slideshow={"slide_type": "skip"}
# The balancing losses are step 4's loss taken apart, since $s'\beta$ is the sum of $t$ over the treated. The likelihood's are $-\log p$ and $-\log(1-p)$. Both losses reward a high index for the treated and a low one for the controls. They part company on the right of the picture. A control with $t = 3$ will get a weight of about 20. The likelihood charges about 3 for that row, as one poor prediction among many. The balancing loss charges the whole 20. The likelihood is built to predict treatment, and takes no account of what we shall do with the predictions.

# %% [markdown] slideshow={"slide_type": "skip"}
# We said that if the logit is correctly specified, both methods find the true $\beta$ in a large sample. To see it for balancing, divide step 3 by $n$. It asks the controls' odds to satisfy
#
# $$E_n\left[(1-D)\,\frac{p(X)}{1-p(X)}\,X\right] = E_n[D\,X].$$
#
# The true odds do so in the population. By **iterated expectations** we may replace $1-D$ by $1-p(X)$ on the left, and $D$ by $p(X)$ on the right. Both sides become $E[p(X)\,X]$.
#
# CBPS's simplest version for the ATT solves the equation above, and so gives our weights. A fuller version asks for the likelihood's equations as well. It then has more equations than coefficients, and must compromise between them.

# %% [markdown] slideshow={"slide_type": "skip"}
# ### The ATE is not protected in the same way
#
# For the ATE we move each arm to the whole sample's means, with weights that are again of the form $\exp(x'\beta)$. But under a logit the treated arm's true weight is $1/p = 1 + \exp(-x'\beta)$, and no single exponential has that shape. So a correct logit no longer rescues us, and we rely on both potential outcomes having linear means.
#
# In this study the logit is correct, and the treatment adds $x^2$ to the outcome.

# %% slideshow={"slide_type": "skip"}
rng = np.random.default_rng(0)
square = pd.DataFrame({"x": rng.uniform(-2, 2, 200_000)})
square["d"] = rng.random(len(square)) < expit(1.5 * square.x)
square["y"] = square.x + square.d * square.x**2
print(f"true ATE {4 / 3:.2f}   logit weights {lab.ipw(square, 'y', 'd', ['x']).estimate:.2f}")
for terms in ("x", "x + I(x**2)"):
    found = lab.ipw(square, "y", "d", weights=lab.entropy_weights(square, "d", terms))
    print(f"balancing {terms:12} {found.estimate:.2f}")

# %% [markdown] slideshow={"slide_type": "skip"}
# Balancing $x$ alone misses the ATE in a sample of any size, where the likelihood's weights find it. Balancing the square as well makes the outcome linear in the balanced terms, and removes the bias.
#
# ### Whose effect does the usual regression find?
#
# In `design_unequal` the effect is $1 + x_1$. If the regression of $Y$ on $D$ and $X$ describes the population that its implied weights pick out, its coefficient should be 1 plus their mean of $x_1$. We try it on the whole table, and then with nine in ten of the controls left out, which does not change the ATT.

# %% slideshow={"slide_type": "skip"}
unequal = lab.design_unequal(n=200_000, seed=1)
fewer = unequal[(unequal.d == 1) | (unequal.index % 10 == 0)]
print(f"true ATT {lab.design_unequal.truth('ATT'):.2f}")
for name, table in {"all rows": unequal, "fewer controls": fewer}.items():
    columns = np.column_stack([np.ones(len(table)), table.x1, table.x2])
    residual = table.d - columns @ np.linalg.lstsq(columns, table.d)[0]
    predicted = 1 + np.average(table.x1, weights=residual * table.d)
    slope = residual @ table.y / (residual @ residual)
    print(f"{name:15} coefficient {slope:.2f}   1 + weighted mean of x1 {predicted:.2f}")

# %% [markdown] slideshow={"slide_type": "skip"}
# The coefficient follows the implied target. It changes with the number of controls, although nobody's effect has changed.
#
# ### The standard error of a balanced estimate
#
# Exact balance removes the part of the outcome that is linear in the balanced terms, so that part should not be in the standard error. The target's means are themselves estimated, though, and when the effect varies with the covariates their sampling error does reach the estimate. The library allows for both, by lecture 06's method for a fitted step. We compare its standard error with the SD of the estimates, by cutting a large table into 200 studies of a thousand people.

# %% slideshow={"slide_type": "skip"}
right = kang_schafer(200_000, 0, True, True)
populations = {
    "Both right": right,
    "Neither": kang_schafer(200_000, 0),
    "Effects vary": right.assign(y=right.y + 5 * right.d * right.x1),
}
for name, people in populations.items():
    fits = [balanced(study, "y", "d", xs) for _, study in people.groupby(people.index // 1000)]
    sd, se = np.std([f.estimate for f in fits]), np.mean([f.se for f in fits])
    print(f"{name:13} SD of the estimates {sd:.3f}   mean standard error {se:.3f}")

# %% [markdown] slideshow={"slide_type": "skip"}
# The two agree, to within the noise of 200 studies. In the second world the estimate is badly biased all the same, which no standard error can reveal.
#
# When a few rows carry much of the weight, as under weak overlap, that standard error is too small. Exact balance is a regression in disguise, and a regression passes close to its heaviest rows, so their residuals understate their noise. A row's **leverage** is the share of its fitted value that comes from its own outcome. The library's interval divides each reweighted row's influence by about one minus that share, a correction known in regression as HC3.
#
# ### Regression's weights for the job training
#
# Regression balances the very same eight means as entropy balancing did. Here are its implied shares, which reproduce its estimate.

# %% slideshow={"slide_type": "skip"}
men, trainees = survey[survey.treat == 0], survey[survey.treat == 1]
implied = implied_shares(men[lab.NSW_COVARIATES], trainees[lab.NSW_COVARIATES].mean())
regression = lab.regression_adjustment(survey, "re78", "treat", lab.NSW_COVARIATES, estimand="ATT")
assert np.isclose(regression.estimate, trainees.re78.mean() - implied @ men.re78)

print(f"regression's estimate {regression.estimate:,.0f} dollars")
print(f"{np.sum(implied < 0):,} of {len(men):,} men have negative shares")
print(f"those shares add up to {implied[implied < 0].sum():.2f}")

# %% [markdown] slideshow={"slide_type": "skip"}
# Nearly half of the survey men count negatively. Both methods match the eight means, so the difference between 690 and 1,271 comes entirely from how they share out the weight.

# %% [markdown] slideshow={"slide_type": "skip"}
# ### More terms for the job training
#
# These are the higher-order terms that balancing the eight means left most unbalanced.

# %% slideshow={"slide_type": "skip"}
on_means.weights.curve_balance().smd_after.abs().nlargest(3).round(2).to_frame("absolute SMD")

# %% [markdown] slideshow={"slide_type": "skip"}
# In real data nobody tells us which terms matter. For NSW we add six plausible terms: four squares, and whether a man had no earnings at all.

# %% slideshow={"slide_type": "skip"}
richer = " + ".join(lab.NSW_COVARIATES) + " + I(age**2) + I(educ**2)"
richer += " + I(re74**2) + I(re75**2) + I(re74 == 0) + I(re75 == 0)"
nsw_results = {
    "Experiment": lab.difference_in_means(lab.load("nsw_experiment"), "re78", "treat"),
    "Regression": regression,
    "Logit weights": lab.ipw(survey, "re78", "treat", lab.NSW_COVARIATES, estimand="ATT"),
    "Balance: means": on_means,
    "Balance: more terms": balanced(survey, "re78", "treat", richer),
}
for name, result in list(nsw_results.items())[2:]:
    size = result.weights.summary().ess["control"]
    print(f"{name:20} {result.estimate:,.0f} (se {result.se:.0f})   effective controls {size:.0f}")

# %% alt="Estimates of the effect of training with their intervals. The three weighted estimates lie between regression's and the experiment's, and all the intervals are wide." slideshow={"slide_type": "skip"} tags=["figure"]
# Figure: the estimates beside the experiment's
ax = lab.compare(nsw_results).plot()
ax.axvline(nsw_results["Experiment"].estimate, color=lab.TRUTH, ls="--", lw=1)
ax.set_xlabel("Effect on 1978 earnings (dollars), with 95% interval")
ax.set_title("The weighted estimates lie between regression and the experiment")
plt.show()

# %% [markdown] slideshow={"slide_type": "skip"}
# The extra terms move the estimate to 1,402 dollars, a little nearer the experiment's. The move is small beside the standard errors, so do not read it as a ranking of methods. (Where an interval is lopsided, the library has stretched it by its own rule, as lecture 06 explains.) The cost is plain, though: the effective number of controls falls from 418 to 121. Each new constraint can only raise the least cost, and enough of them will put the target out of reach. Choose the terms by what you believe drives the outcome, and choose them before you see the estimate.

# %% [markdown] slideshow={"slide_type": "skip"}
# ### At work
#
# In R, the WeightIt package gives the same estimate. Version 2.0.0 also gives the same standard error, where version 1.5.1 left out the sampling error of the target's means.
#
# ```r
# w <- weightit(treat ~ age + educ + black + hisp + marr +
#                 nodegree + re74 + re75,
#               data = survey, method = "ebal", estimand = "ATT")
# lm_weightit(re78 ~ treat, data = survey, weightit = w)
# ```
#
# Survey statisticians fit weights to known totals in the same way, and call it **calibration**, or **raking** when the covariates are categories.
# <!-- given: 2.0 1.5 -->

# %% [markdown] slideshow={"slide_type": "skip"}
# ### Further reading
#
# - Hainmueller (2012), "Entropy balancing for causal effects", *Political Analysis* 20(1), introduced the method. Zhao and Percival (2017), "Entropy balancing is doubly robust", *Journal of Causal Inference* 5(1), connect it to the logit.
# - Imai and Ratkovic (2014), "Covariate balancing propensity score", *Journal of the Royal Statistical Society B* 76(1).
# - Chattopadhyay and Zubizarreta (2023), "On the implied weights of linear regression for causal inference", *Biometrika* 110(3).
# - Kang and Schafer (2007), "Demystifying double robustness", *Statistical Science* 22(4). They estimate a mean from incomplete data, and we have recast their design as an ATT.
#
# Now do [the exercises](../exercises/16_balancing_weights.ipynb), then go on to [lecture 17](17_treatment_over_time.ipynb) or any other in this part.
