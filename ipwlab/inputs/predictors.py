"""Check a synthetic control's predictors and their importances against its panel."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ipwlab.core.arrays import Array, Mask
from ipwlab.core.errors import InputError
from ipwlab.inputs.columns import column, column_with_blanks, listed, nearest, numbers


def read_predictors(table: Any, wide: pd.DataFrame, pre: Mask) -> pd.DataFrame:
    """A row for each predictor, and a column for each unit of `wide`, in its order."""
    table = _by_unit(table.to_frame() if isinstance(table, pd.Series) else table, wide)
    if table.columns.nlevels > 1:  # as pivot and agg leave them
        table.columns = [" ".join(map(str, parts)).strip() for parts in table.columns]
    if table.empty:
        raise InputError("predictors has no column but the units. Add some, or leave it out.")
    rows = {}
    for name in table.columns:
        if (blank := column_with_blanks(table, name).isna()).any():
            raise InputError(
                f"Predictor {name!r} is missing for {listed(table.index[blank])}. Average it over "
                "periods in which it was recorded, or drop it, or drop those units from the panel."
            )
        if table[name].astype(str).str.match(r"[^\W\d]").all() and table[name].dtype.kind == "O":
            raise InputError(
                f"Predictor {name!r} holds labels, which cannot be averaged. Drop it, or make 0/1 "
                f"columns with pandas.get_dummies(predictors, columns=[{name!r}])."
            )
        rows[name] = x = numbers(table, name)
        if np.ptp(x) <= 1e-12 * np.abs(x).max():
            raise InputError(f"Predictor {name!r} is the same for every unit. Drop it.")
        if _sees_treatment(x, wide.to_numpy(), int(pre.sum())):
            raise InputError(
                f"Predictor {name!r} is the outcome in a treated period, or its mean over a run "
                "that includes one, so matching it would hide the effect. Use only periods before "
                "the start, and make the predictors again if you backdate it."
            )
    return pd.DataFrame(rows, wide.columns).T.rename_axis("predictor")


def _sees_treatment(x: Array, outcomes: Array, start: int) -> bool:
    """If x is the mean over a run, the running total of outcome - x is the same at both ends."""
    totals = np.cumsum(np.vstack([0 * x, outcomes - x]), axis=0)
    order = np.argsort(totals @ np.sqrt(2 + np.arange(len(x))))  # equal rows come side by side
    same = np.abs(np.diff(totals[order], axis=0)) <= 1e-12 * np.abs(outcomes).sum(axis=0)
    return bool((same.all(axis=1) & (np.maximum(order[:-1], order[1:]) > start)).any())


def _by_unit(table: Any, wide: pd.DataFrame) -> pd.DataFrame:
    units, unit = wide.columns, wide.columns.name
    recipe = f"as in panel[panel[{wide.index.name!r}] < start].groupby({unit!r})[columns].mean()"
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"predictors must be a DataFrame with a row for each unit, {recipe}.")
    if unit in list(table.columns):
        table = table.drop(columns=unit).set_axis(column(table, unit))
    elif unit in table.index.names:
        table = table.set_axis(table.index.get_level_values(unit))
    elif (table.index.name is None and table.index.dtype.kind == "i") or not any(
        label in units for label in table.index
    ):
        raise InputError(
            f"predictors does not say which unit each row is: its index holds "
            f"{listed(table.index, 3)}, and the units are {listed(units, 3)}. Put them in a column "
            f"or an index named {unit!r}. If it has a column for each unit, transpose it with .T."
        )
    if absent := [label for label in units if label not in table.index]:
        spare = [label for label in table.index if label not in units]
        or_drop = ", or drop those units from the panel" * (units[0] not in absent)
        raise InputError(
            f"predictors has no row for {listed(absent)}.{nearest(absent[0], spare)} Label its "
            f"rows as the panel does{or_drop}."
        )
    table = table.loc[list(units)]
    if table.index.has_duplicates:
        twice = listed(table.index[table.index.duplicated()].unique(), 3)
        raise InputError(
            f"predictors has several rows for {twice}. Keep one for each unit, {recipe}."
        )
    return table


def read_importance(importance: Any, names: pd.Index) -> Array:
    """By name, or in the order of the predictors."""
    wanted = f"a number for each of the {len(names)} predictors, {listed(names, 20)}"
    if isinstance(importance, Mapping | pd.Series):
        if set(importance.keys()) != set(names):
            raise InputError(
                f"importance needs {wanted}, but is labelled {listed(importance.keys(), 20)}. "
                "Label it by predictor, or pass a list in their order."
            )
        importance = [importance[name] for name in names]
    try:
        v = np.array(importance, dtype=float).reshape(len(names))
    except (TypeError, ValueError) as error:
        raise InputError(f"importance needs {wanted}, in a dict or a list.") from error
    if not (np.isfinite(v).all() and v.min() >= 0 < v.max()):
        raise InputError("Importances must be finite and non-negative, and not all zero.")
    return v
