"""Turn a long table into one with a row for each period and a column for each unit."""

import re
from collections.abc import Hashable
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from ipwlab.core.arrays import Mask
from ipwlab.core.errors import InputError
from ipwlab.inputs.columns import (
    as_categories,
    as_numbers,
    column,
    holds_numbers,
    listed,
    nearest,
    numbers,
)


def wide_table(
    panel: pd.DataFrame, outcome: str, unit: str, time: str, treated: Hashable
) -> pd.DataFrame:
    y, units, times = numbers(panel, outcome), column(panel, unit), column(panel, time)
    if len({outcome, unit, time}) < 3:
        raise InputError("outcome, unit and time must name three different columns.")
    if not holds_numbers(units):
        as_categories(units, numerals=True)
    if pd.api.types.infer_dtype(times) == "date":
        times = pd.to_datetime(times)
    _check_order(times)
    (j, names), (t, periods) = pd.factorize(units, sort=True), pd.factorize(times, sort=True)
    names = pd.Index(list(names), name=unit)
    if not isinstance(treated, Hashable) or treated not in names:
        raise InputError(
            f"treated={treated!r} is not a unit in column {unit!r}.{nearest(treated, names)} "
            f"Name one of {listed(names)}."
        )
    if len(names) < 2:
        raise InputError(f"Column {unit!r} has no unit but {treated!r}. Add some donors.")

    cells, counts = np.unique(t * len(names) + j, return_counts=True)

    def place(cell: int) -> str:
        period, member = divmod(cell, len(names))
        return f"{unit} {listed([names[member]])} in {time} {period_text(periods[period])}"

    if counts.max() > 1:
        raise InputError(
            f"{np.sum(counts > 1)} unit-period(s) are repeated, such as "
            f"{place(cells[counts.argmax()])}. Keep one row for each, or average them."
        )
    if absent := len(names) * len(periods) - len(cells):
        first = int(np.argmax(np.append(cells != np.arange(len(cells)), True)))
        raise InputError(
            f"{absent} unit-period(s) are missing, such as {place(first)}. Add those rows, or "
            "drop the units or periods that are incomplete."
        )
    wide = np.empty((len(periods), len(names)))
    wide[t, j] = y
    return pd.DataFrame(wide, index=periods.rename(time), columns=names)


def _check_order(times: pd.Series) -> None:
    dated = times.dtype.kind in "Mm" or isinstance(times.dtype, pd.PeriodDtype)
    if holds_numbers(times):
        as_numbers(times)
    elif not (dated or getattr(times.dtype, "ordered", False)):
        raise InputError(
            f"Column {times.name!r} holds text such as {listed(times.unique()[:3])}, whose order "
            "in time is unknown. Convert it with pandas.to_numeric, or with pandas.to_datetime "
            "and a format= such as '%d/%m/%Y' that says whether the day or the month is first."
        )


def period_text(period: object) -> str:
    """A period as it is shown, with no time of day unless it has one."""
    return str(period).removesuffix(" 00:00:00")


def _ambiguous(text: str) -> bool:
    """Whether a written date lacks a full year, or its day and month could change places."""
    parts = re.findall(r"\d+", text)
    year = next((j for j, part in enumerate(parts) if len(part) in (4, 8)), None)
    if year is None:
        return bool(parts) and not re.fullmatch(r"\d\d?Q\d\d?", text, re.I)
    return year >= 2 and int(parts[0]) != int(parts[1]) and max(map(int, parts[:2])) <= 12


def before(periods: pd.Index, start: Any) -> Mask:
    """Which periods come before treatment starts."""
    first, last = period_text(periods[0]), period_text(periods[-1])
    span = f"column {periods.name!r} runs from {first} to {last}"
    dated = isinstance(periods, pd.DatetimeIndex | pd.PeriodIndex)
    if dated and isinstance(start, str) and _ambiguous(start):
        raise InputError(
            f"start={start!r} is ambiguous: its day, month and year can be read in more than one "
            f"way. Write the year first and in full, then the month, then the day: {span}."
        )
    try:
        pre = np.asarray(periods < (pd.Timestamp(start) if isinstance(start, date) else start))
    except (TypeError, ValueError) as error:
        raise InputError(f"start={start!r} is not a period: {span}. Give one of those.") from error
    if pre.all() or not pre.any():
        raise InputError(
            f"start={start!r} leaves no period {'after' if pre.all() else 'before'} treatment: "
            f"{span}. Give the first treated period."
        )
    return pre


def fitted_periods(periods: pd.Index, pre: Mask, chosen: Any) -> Mask:
    """Which periods the outcome is to be fitted in: a list of them, or a slice with both ends."""
    if chosen is None:
        return pre
    ends = [chosen.start, chosen.stop] if isinstance(chosen, slice) else None
    if isinstance(chosen, tuple) and len(chosen) == 2:
        raise InputError(
            f"fit_periods={chosen!r} could be two periods or a span. Write {list(chosen)!r} for "
            f"the two, or slice{chosen!r} for the span, which includes both ends."
        )
    labels = ends or (list(chosen) if pd.api.types.is_list_like(chosen) else [chosen])
    span = f"{period_text(periods[0])} to {period_text(periods[pre][-1])}"
    way_out = f"Give a list or a slice of the periods before treatment, which run from {span}."
    if isinstance(periods, pd.DatetimeIndex | pd.PeriodIndex) and any(
        isinstance(label, str) and _ambiguous(label) for label in labels
    ):
        raise InputError(f"fit_periods has an ambiguous date. Write the year first. {way_out}")
    try:
        places = pd.Series(range(len(periods)), periods).loc[chosen if ends else labels]
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"fit_periods holds a period that the panel lacks. {way_out}") from error
    if places.empty or not pre[places].all():
        fault = "is empty" if places.empty else "holds a treated period"
        raise InputError(f"fit_periods {fault}. {way_out}")
    return np.isin(range(len(periods)), places)
