"""What `impute` did to a table. It travels in the table's `attrs`, as text that copies cheaply."""

import json
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import pandas as pd

from ipwlab.inputs.columns import listed

KEY = "ipwlab.impute"


class Imputed(NamedTuple):
    used: list[str]
    unused: list[str]  # the table's other columns at the time
    filled: dict[str, int]
    within: dict[str, list[str]]  # for each filled column, what split its model
    doubts: list[str]
    seed: int
    number: int = 0

    def stamp(self, data: pd.DataFrame) -> pd.DataFrame:
        data.attrs = data.attrs | {KEY: json.dumps(self)}
        return data

    @staticmethod
    def of(data: pd.DataFrame) -> "Imputed | None":
        return Imputed(*json.loads(data.attrs[KEY])) if KEY in data.attrs else None

    def left_out(self, names: Iterable[Hashable]) -> list[str]:
        """A warning, if the imputation could have used some of these columns and did not."""
        absent = [str(name) for name in names if str(name) in self.unused]
        said = (
            f"The imputation left out {listed(absent)}, which the analysis uses. The filled values "
            "lack their link to what was left out, so some confounding remains. Impute again, "
            "with the outcome, the treatment and all that the analysis uses among the columns."
        )
        return [said] * bool(absent and self.filled)

    def in_words(self) -> str:
        counts = ", ".join(f"{name} ({count:,})" for name, count in self.filled.items())
        return f"Blanks imputed: {counts or 'none'}."

    def as_method(self) -> str:
        splits = (f"{name} within {' and '.join(by)}" for name, by in self.within.items())
        return (
            f"{self.in_words()} We took them to be missing at random given {', '.join(self.used)}, "
            "and drew them by chained equations (van Buuren and Groothuis-Oudshoorn 2011): "
            "local residual draws for numbers (Morris et al. 2014), rounded to observed values, "
            "and a multinomial logit for categories, each "
            "fitted with Bayesian bootstrap weights."
            + f" By the AIC, we fitted separate models for {'; '.join(splits)}."
            * bool(self.within)
        )
