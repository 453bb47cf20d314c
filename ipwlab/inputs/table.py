"""The user's table, read and checked once. Everything else works on the result."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from ipwlab.core.arrays import Array, Mask, Positions, by_cluster
from ipwlab.core.basis import orthonormal
from ipwlab.core.errors import InputError, Refusal
from ipwlab.core.sampling import Sampling
from ipwlab.inputs import columns
from ipwlab.inputs.covariates import Covariates, Terms, read_covariates
from ipwlab.inputs.imputed import Imputed
from ipwlab.inputs.options import PerRow, on_rows
from ipwlab.inputs.survey import Groups, read_groups, strata_of_units, survey_weights

Kind = Literal["binary", "number", "labels"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    """The columns that an analysis uses, as arrays that no later edit of the data can reach.

    Rows with a survey weight of zero are not in them.
    """

    given_index: pd.Index  # of all the caller's rows
    counted: Mask  # which of those are here
    outcome: str | None
    treatment: str
    y: Array  # zero where it is missing, and while no outcome is named
    d: Array
    kind: Kind
    arms: tuple[object, ...]  # the labels of d = 0, 1, ...; none for a number
    design: Covariates  # with no columns, if no covariates are named
    s: Array  # survey weights, with a mean of one
    observed: Mask
    censoring: Covariates | None  # what predicts `observed`, with the treatment
    cluster: Groups | None
    strata: Groups | None = None
    imputed: Imputed | None = None
    follow_up: tuple[str, ...] = ()  # the columns behind a survival outcome
    others: tuple[object, ...] = ()  # any further columns that the estimate depends on

    @property
    def roles(self) -> tuple[object, ...]:
        """The columns of the outcome and the treatment."""
        return (*(self.follow_up or (self.outcome,)), self.treatment)

    @property
    def index(self) -> pd.Index:
        return (
            self.given_index if len(self.d) == len(self.counted) else self.design.for_models.index
        )

    @property
    def clusters(self) -> Positions | None:
        return None if self.cluster is None else self.cluster.codes

    @property
    def covariates(self) -> str:
        """Their names, for a sentence."""
        terms = self.design.terms
        named = terms if isinstance(terms, str) else ", ".join(map(str, terms))
        return " ".join(named.split()) or "a constant"

    def labelled(self, values: Any, name: str, absent: object = 0.0) -> pd.Series:
        """A value for each of the caller's rows: `absent` for those of weight zero."""
        every = np.full(len(self.counted), absent, np.result_type(values, np.asarray(absent)))
        every[self.counted] = values
        return pd.Series(every, self.given_index, name=name, copy=False)

    def within(self, strata: Groups) -> "Table":
        return replace(self, strata=strata, cluster=self.cluster and self.cluster.within(strata))


def read_table(
    data: pd.DataFrame,
    outcome: str | None,
    treatment: str,
    covariates: Terms | Covariates | None = None,
    cluster: PerRow | None = None,
    sample_weights: PerRow | None = None,
    strata: PerRow | None = None,
    censoring: Terms | None = None,
    *,
    kind: Kind = "binary",
) -> Table:
    """Check each column. `kind` is that of the treatment. Covariates may have been read already."""
    columns.check_table(data)
    s: Array = np.ones(len(data))
    if sample_weights is not None:
        s = survey_weights(data, sample_weights, [outcome, treatment])
    index, counted = data.index.copy(), s > 0
    data, cluster, strata = on_rows(counted, data, cluster, strata)
    y, observed = read_outcome(data, outcome, treatment, censoring is not None)
    d, arms = read_treatment(data, treatment, kind)
    design = [] if covariates is None else covariates
    if not isinstance(design, Covariates):
        design = read_covariates(data, design, outcome=outcome, treatment=treatment)
    named = getattr(sample_weights, "name", sample_weights)
    table = Table(
        given_index=index,
        counted=counted,
        outcome=outcome,
        treatment=treatment,
        y=y,
        d=d,
        kind=kind,
        arms=arms,
        design=design,
        s=s[counted] / s[counted].mean(),
        observed=observed,
        censoring=None if censoring is None else _dropout(data, censoring, outcome, treatment, d),
        cluster=None if cluster is None else read_groups(data, "cluster", cluster),
        imputed=Imputed.of(data),
        others=(named,) if isinstance(named, str) else (),
    )
    if strata is not None:
        table = table.within(read_groups(data, "strata", strata, least=1))
    if arms:
        _require_two_units_an_arm(table, d, observed)
    return table


def read_treatment(data: pd.DataFrame, name: str, kind: Kind) -> tuple[Array, tuple[object, ...]]:
    """The treatment as numbers, and the label of each arm that 0, 1, ... stand for."""
    if kind == "labels":
        groups = read_groups(data, "treatment", name)
        return groups.codes.astype(float), tuple(groups.labels.tolist())
    if kind == "number":
        return np.array(columns.numbers(data, name)), ()
    return np.array(columns.arms(data, name)), ("control", "treated")


def sampling_of(
    table: Table, weight: Array, fitted: tuple[float, ...] = (), arm: Array | None = None
) -> Sampling:
    """What a variance needs to know of the rows.

    Args:
        weight: Each row's weight in its arm's mean.
        fitted: The coefficients fitted in each arm, if more than a mean.
        arm: 0, 1, ... for each row, if that is not its treatment.
    """
    arm = table.d if arm is None else arm
    _require_two_units_an_arm(table, arm, weight != 0)
    fitted = fitted or (1,) * (int(arm.max()) + 1)
    if table.clusters is not None:  # there, what counts is what varies between the clusters
        z, sizes = orthonormal(table.design.x).of(table.design.x), np.bincount(table.clusters)
        between = sum(by_cluster(u, table.clusters) ** 2 @ (1 / sizes) for u in z.T) / len(z)
        fitted = (float(between),) * len(fitted)  # 1 for the constant, and up to 1 a covariate
    strata = None if table.strata is None else strata_of_units(table.strata, table.clusters)
    return Sampling(arm.astype(np.int16), np.abs(weight), fitted, table.clusters, strata)


def with_column(design: Covariates, name: str, values: Array) -> Covariates:
    """The same covariates and one more, unless it is among them already."""
    if str(name) in design.names:
        return design

    def extended(table: pd.DataFrame) -> pd.DataFrame:
        matrix = np.vstack([table.to_numpy().T, values]).T
        return pd.DataFrame(matrix, table.index, [*table.columns, str(name)], copy=False)

    reduced = extended(design.for_models)
    full = reduced if design.every_level is design.for_models else extended(design.every_level)
    return Covariates(reduced, full, design.sources, design.terms)


def _dropout(
    data: pd.DataFrame, censoring: Terms, outcome: str | None, treatment: str, d: Array
) -> Covariates:
    if isinstance(censoring, bool | np.bool_):
        raise InputError(
            f"censoring={censoring} does not say what predicts a missing outcome. Name those "
            "covariates, as in censoring=['age', 'sex'], or leave censoring= out."
        )
    return with_column(read_covariates(data, censoring, outcome=outcome), treatment, d)


def read_outcome(
    data: pd.DataFrame, outcome: str | None, treatment: str, may_be_missing: bool
) -> tuple[Array, Mask]:
    y, observed = np.zeros(len(data)), np.ones(len(data), dtype=bool)
    if outcome is None:
        return y, observed
    try:
        return np.array(columns.outcome_values(data, outcome, treatment)), observed
    except InputError as error:
        values = data.get(outcome) if pd.api.types.is_hashable(outcome) else None
        if not isinstance(values, pd.Series) or values.count() in (0, len(data)):
            raise
        if not may_be_missing:
            raise InputError(
                f"{error} If the outcome is measured once, and some people missed that "
                "measurement, ipw, aipw and study can weight for them with censoring=. If it is "
                "an event, such as death, that is unknown where follow-up ended early, both ways "
                "are biased, since those who had the event early are all seen: that needs a "
                "survival analysis, so give its time to lab.survival (lecture 21)."
            ) from None
    observed = values.notna().to_numpy(copy=True)
    y[observed] = columns.outcome_values(values[observed].to_frame(), outcome, treatment)
    return y, observed


def _require_two_units_an_arm(table: Table, d: Array, counted: Mask) -> None:
    clusters, labels = table.clusters, dict(enumerate(table.arms))
    for arm in reversed(range(int(d.max()) + 1)):
        rows, label = counted & (d == arm), labels.get(arm, ("control", "treated")[arm > 0])
        if rows.sum() < 2:
            raise Refusal(
                f"Only {rows.sum()} {label} row(s) have an outcome and a weight above zero. "
                "A comparison needs two or more in each arm."
            )
        if clusters is not None and np.ptp(clusters[rows]) == 0:
            raise Refusal(
                f"The whole {label} arm lies in one cluster, once any rows without weight are left "
                "out, so the treatment's effect cannot be told from that cluster's luck. Each arm "
                "needs two clusters or more."
            )
