"""Lecture 07: how alike the arms are, by the conventions of R's cobalt."""

import numpy as np
import pandas as pd

from ipwlab.core.arrays import Array, Mask
from ipwlab.core.basis import blocks, standardised, varies
from ipwlab.inputs.table import Table
from ipwlab.second_look.curves import search

MOST_FOR_PRODUCTS = 8
COLUMNS = pd.Index(
    [
        *("smd_before", "smd_after"),
        *("treated_before", "control_before", "treated_after", "control_after"),
        *("variance_ratio_before", "variance_ratio_after"),
    ]
)


def balance_table(table: Table, w: Array, estimand: str) -> pd.DataFrame:
    columns = table.design.every_level
    found = compared(columns.to_numpy(), table, w, estimand)
    return pd.DataFrame(found.T, columns.columns.rename("covariate"), COLUMNS.copy())


def compared(x: Array, table: Table, w: Array, estimand: str) -> Array:
    """Each column's SMD, its mean in each arm and its variance ratio, before and after w.

    An SMD is (treated mean - control mean) / SD. That SD is the same before and after:
    the treated arm's standard deviation for the ATT, the controls' for the ATC, and otherwise
    the two pooled. "Before" and the SD use only the survey weights.
    """
    d = table.d
    groups = np.array([table.s * d, table.s * (1 - d), w * d, w * (1 - d)])
    centre, means, squares, variances, varying = moments(x, groups, 2)
    pooled = (variances[0] + variances[1]) / 2
    usual = {"ATT": variances[0], "ATC": variances[1]}.get(estimand, pooled)
    # An arm with no spread borrows the other's, and failing that the whole table's.
    whole = squares[1] + d.mean() * (squares[0] - squares[1])
    spread = np.sqrt(np.where(usual > 0, usual, np.where(pooled > 0, pooled, whole)))
    with np.errstate(all="ignore"):
        smd = np.where(varying, (means[::2] - means[1::2]) / spread, 0)
        ratios = np.where(variances[1::2] > 0, variances[::2] / variances[1::2], np.nan)
    return np.vstack([smd, centre + means, ratios])


def moments(x: Array, groups: Array, unweighted: int) -> tuple[Array, Array, Array, Array, Mask]:
    """Each column's centre; each group's mean and mean square about it, and its variance.

    `groups` has a row of weights for each. The first few, `unweighted`, hold all the rows between
    them. Last comes whether each column varies.
    """
    centre, low, high = x.mean(axis=0), x.min(axis=0), x.max(axis=0)
    shares = groups / groups.sum(axis=1, keepdims=True)
    means, squares = np.zeros((2, len(groups), len(low)))
    for rows in blocks(len(x)):
        u = x[rows] - centre  # a shift changes no difference, and saves precision
        means += shares[:, rows] @ u
        squares += shares[:, rows] @ np.square(u, out=u)
    variances = np.where(squares - means**2 > 1e-12 * squares, squares - means**2, 0)
    # Only a column with two values has the largest variance that its mean and range allow.
    largest = (high - centre - means) * (means - low + centre) - 1e-13 * (high - low) ** 2
    binary = (squares - means**2 >= largest)[:unweighted].all(axis=0)
    one_less = np.maximum(1 - np.einsum("ij,ij->i", shares, shares), 1e-12)  # (n - 1) / n
    variances /= np.where(binary, 1, one_less[:, None])  # so that a binary column has p(1 - p)
    return centre, means, squares, variances, varies(np.array([low, high]))


def curve_balance(
    table: Table, w: Array, estimand: str, *, only_clear: bool = False
) -> dict[str, tuple[float, float, bool]]:
    """For squares, cubes and a few covariates' products: SMD, z, and if that is beyond chance."""
    w1, w0, x, names = w * table.d, w * (1 - table.d), table.design.x, table.design.names
    signed = (w1 / w1.sum() - w0 / w0.sum())[None]
    few = len(names) <= MOST_FOR_PRODUCTS
    found, terms = search(standardised(x), signed, products=few, clusters=table.clusters), {}
    clear = found.clear(df=1e9 if table.clusters is None else table.clusters.max())[:, 0]
    for i in np.flatnonzero(clear | (not only_clear)):
        term = found.terms[i]
        kind = "product" if term[0] != term[1] else "square" if len(term) == 2 else "cube"
        label = f"the {kind} of {' and '.join(names[j] for j in dict.fromkeys(term))}"
        smd = compared(x[:, term].prod(axis=1, keepdims=True), table, w, estimand)[1, 0]
        terms[label] = smd, found.z[i, 0], clear[i]
    return terms


def largest_smds(balance: pd.DataFrame, step: str) -> str:
    before, after = balance[["smd_before", "smd_after"]].abs().max()
    return (
        f"The largest absolute standardised mean difference among the covariates was {before:.3f} "
        f"before {step} and {after:.3f} after."
    )
