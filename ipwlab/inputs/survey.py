"""Lecture 14: how the rows were sampled. Their survey weights, clusters and strata."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ipwlab.core.arrays import Array, Positions
from ipwlab.core.errors import InputError, Refusal
from ipwlab.inputs import columns
from ipwlab.inputs.options import PerRow, per_row


@dataclass(frozen=True, eq=False)
class Groups:
    codes: Positions  # a number from 0 for each row
    labels: pd.Index  # in the order of those numbers, under the column's name

    def within(self, outer: Self) -> "Groups":
        """The same label in two outer groups names two groups."""
        pairs, codes = np.unique(outer.codes * len(self.labels) + self.codes, return_inverse=True)
        first, second = np.divmod(pairs, len(self.labels))
        return Groups(codes, pd.MultiIndex.from_arrays([outer.labels[first], self.labels[second]]))


def read_groups(data: pd.DataFrame, name: str, given: PerRow, *, least: int = 2) -> Groups:
    values = per_row(data, name, given)
    if columns.holds_numbers(values):
        columns.as_numbers(values)
    elif values.dtype.kind != "M":
        columns.as_labels(values, numerals=True)
    codes, labels = pd.factorize(values, sort=True)
    if len(labels) < least:
        raise Refusal(f"{name}= puts every row in one group. Name a column with two or more.")
    name = given.name or name if isinstance(given, pd.Series) else values.name
    return Groups(codes, labels.rename(name))


def survey_weights(data: pd.DataFrame, given: PerRow, other_roles: list[str | None]) -> Array:
    values = per_row(data, "sample_weights", given)
    if isinstance(given, str) and given in other_roles:
        raise InputError(f"Column {given!r} is the outcome or the treatment, and not a weight.")
    s = columns.as_numbers(values)
    if s.min() < 0 or s.max() == 0:
        raise InputError(
            f"Survey weights count people, but {values.name!r} has {np.sum(s < 0)} negative "
            f"value(s) and {np.sum(s == 0)} zero(s). Look for codes that mean missing, and mend "
            "or drop those rows."
        )
    return s


def strata_of_units(strata: Groups, clusters: Positions | None) -> Positions:
    """Each cluster's stratum, or each row's. A stratum needs two, or it shows no variance."""
    units = strata.codes
    if clusters is not None:
        units = units[np.unique(clusters, return_index=True)[1]]
    if (lonely := np.bincount(units) < 2).any():
        raise Refusal(
            f"Only one {'row' if clusters is None else 'cluster'} lies in stratum "
            f"{columns.listed(strata.labels[lonely])} of {strata.labels.name!r}, so the variance "
            "there cannot be estimated. Merge each such stratum with a similar one, or leave out "
            "strata=, which errs on the wide side if every cluster has an id of its own. For a "
            "subgroup of a survey, keep the whole table, and give msm 'y ~ treatment * C(group)'."
        )
    return units
