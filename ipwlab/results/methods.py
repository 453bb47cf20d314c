"""Write the paragraph for a paper's methods section, from what was really done."""

import textwrap
from collections.abc import Mapping, Sequence
from html import escape
from importlib.metadata import version
from typing import Any

import numpy as np

from ipwlab.display.cards import NO_MATHS, number
from ipwlab.results.interval import Inference
from ipwlab.results.layout import one_of_many

EFFECTS = {
    "ATE": "average treatment effect (ATE)",
    "ATT": "average treatment effect on the treated (ATT)",
    "ATC": "average treatment effect on the controls (ATC)",
    "ATO": "average treatment effect in the overlap population (ATO; Li et al. 2018)",
}
LEVERAGE = "the rows' leverage, as in HC3"
# Each is listed if the paragraph cites its key.
REFERENCES = {
    "Barnard and Rubin 1999": "Small-sample degrees of freedom with multiple imputation. "
    "Biometrika 86(4).",
    "Chernozhukov et al. 2018": "Double/debiased machine learning for treatment and structural "
    "parameters. The Econometrics Journal 21(1).",
    "Cole and Hernán 2004": "Adjusted survival curves with inverse probability weights. Computer "
    "Methods and Programs in Biomedicine 75(1).",
    "Hainmueller 2012": "Entropy balancing for causal effects. Political Analysis 20(1).",
    "Horvitz and Thompson 1952": "A generalization of sampling without replacement from a finite "
    "universe. Journal of the American Statistical Association 47(260).",
    "Leyrat et al. 2019": "Propensity score analysis with partially observed covariates: how "
    "should multiple imputation be used? Statistical Methods in Medical Research 28(1).",
    "Li et al. 2018": "Balancing covariates via propensity score weighting. Journal of the "
    "American Statistical Association 113(521).",
    "Lunceford and Davidian 2004": "Stratification and weighting via the propensity score in "
    "estimation of causal treatment effects: a comparative study. Statistics in Medicine 23(19).",
    "Morris et al. 2014": "Tuning multiple imputation by predictive mean matching and local "
    "residual draws. BMC Medical Research Methodology 14.",
    "Prentice and Gloeckler 1978": "Regression analysis of grouped survival data with application "
    "to breast cancer data. Biometrics 34(1).",
    "Robins and Finkelstein 2000": "Correcting for noncompliance and dependent censoring in an "
    "AIDS clinical trial with inverse probability of censoring weighted (IPCW) log-rank tests. "
    "Biometrics 56(3).",
    "Robins et al. 1994": "Estimation of regression coefficients when some regressors are not "
    "always observed. Journal of the American Statistical Association 89(427).",
    "Robins et al. 2000": "Marginal structural models and causal inference in epidemiology. "
    "Epidemiology 11(5).",
    "Rosenbaum and Rubin 1983": "The central role of the propensity score in observational "
    "studies for causal effects. Biometrika 70(1).",
    "Rubin 1987": "Multiple Imputation for Nonresponse in Surveys. Wiley.",
    "Stefanski and Boos 2002": "The calculus of M-estimation. The American Statistician 56(1).",
    "van Buuren and Groothuis-Oudshoorn 2011": "mice: multivariate imputation by chained "
    "equations in R. Journal of Statistical Software 45(3).",
    "Welch 1947": "The generalization of Student's problem when several different population "
    "variances are involved. Biometrika 34(1/2).",
}


class Paragraph(str):
    """Text that a notebook shows as paragraphs."""

    def __repr__(self) -> str:
        return "\n".join(textwrap.fill(line, 76) for line in self.split("\n"))

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{escape(line)}</p>" for line in self.split("\n") if line)
        return f'<div class="ipwlab {NO_MATHS}" style="max-width:60em">{lines}</div>'


def methods_of(
    found: Inference | Mapping[str, Inference],
    estimand: str,
    n: int,
    done: Sequence[str],
    weights: Any,
    doubts: Sequence[str],
    pooling: str = "",
) -> Paragraph:
    """`done` holds the estimator's own sentences, and the notes on what happened to the rows."""
    it = found if isinstance(found, Inference) else next(iter(found.values()))
    table, (short, _, narrowed) = it.table, estimand.partition(" ")
    what = f"{EFFECTS[short]} {narrowed}".strip() if short in EFFECTS else estimand
    sentences = [
        f"The outcome was {table.outcome} and the treatment {table.treatment}. We estimated the "
        f"{what}, using {n:,} of the table's {len(table.counted):,} rows.",
        *done,
        *["Survey weights entered every model and mean."] * bool(table.s.min() < table.s.max()),
        *([] if weights is None else [weights.in_words()]),
        _variance(it),
        *([pooling] if pooling else map(_finding, one_of_many(table))),
        _interval(it, bool(pooling)) if isinstance(found, Inference) else _intervals(found),
        *(["The software's checks warned as follows.", *map(_finding, doubts)] if doubts else []),
        f"We used ipwlab {version('ipwlab')}, with numpy {version('numpy')} and "
        f"scikit-learn {version('scikit-learn')}.",
    ]
    text = " ".join(sentences)
    cited = [f"{key[:-5]} ({key[-4:]}). {work}" for key, work in REFERENCES.items() if key in text]
    return Paragraph("\n".join([text, "", *cited]))


def _finding(warning: str) -> str:
    """A warning without its advice, which is for the analyst."""
    return warning.split(". ")[0].removesuffix(".") + "."


def _variance(it: Inference) -> str:
    said = "The standard error is the sandwich estimate, from the influence function"
    if cluster := it.table.cluster:
        said += f", summed within {len(cluster.labels):,} clusters"
    if strata := it.table.strata:
        said += f" and centred within {len(strata.labels):,} strata"
    return f"{said} (Stefanski and Boos 2002)."


def _interval(it: Inference, pooled: bool) -> str:
    if it.textbook and not pooled:
        return "The 95% interval is the Wald interval, the estimate ± 1.96 standard errors."
    said = (
        f"The 95% interval uses the t distribution on {min(it.bands[0].df, 1e9):,.0f} degrees of "
        "freedom"
    )
    if it.textbook:
        return f"{said}."
    said += ", from each arm's effective sample size (Welch 1947)"
    if it.table.strata:
        said += f" or, if fewer, the {'clusters' if it.table.cluster else 'rows'} less the strata"
    said += " and the spread between the tables (Barnard and Rubin 1999)" * pooled
    if it.own.se and (factor := round(it.bands[0].se / it.own.se, 3)) != 1:
        said += f", with the standard error multiplied by {factor} for the sample's size"
        said += f" and {LEVERAGE}" * _leveraged(it)
    if it.second is None:
        return f"{said}."
    said += ". As a check, an outcome regression in each arm corrected for the imbalance left"
    if not it.stretched:
        return f"{said}; that moved the estimate by under one standard error."
    second = it.looks[1]
    return (
        f"{said}. That gave {number(second.effect.value)} (standard error {number(second.se)}), "
        "over one standard error away, so by the software's rule we report the shortest interval "
        f"that holds both estimators' intervals. The uncorrected estimator's is "
        f"{it.bands[0].interval(0.95)}."
    )


def _leveraged(it: Inference) -> bool:
    return np.ndim(it.own.sampling.widening) > 0


def _intervals(terms: Mapping[str, Inference]) -> str:
    """The same for a model's coefficients."""
    if (first := next(iter(terms.values()))).textbook:
        return "The 95% intervals are Wald intervals, each estimate ± 1.96 standard errors."
    said = "The 95% intervals use the t distribution and effective sample sizes (Welch 1947)."
    said += f" They also allow for {LEVERAGE}." * _leveraged(first)
    if first.second is None:
        return said
    said += " As a check, an outcome regression corrected for the imbalance left"
    if stretched := [name for name, it in terms.items() if it.stretched]:
        return (
            f"{said}. That moved {', '.join(stretched)} by over one standard error, so there, by "
            "the software's rule, we report the shortest interval that holds both estimators' "
            "intervals."
        )
    return f"{said}; that moved no coefficient by over one standard error."
