"""Lecture 06: numbers that carry their own influence through a formula.

An estimator writes its formula with these, and its standard error follows by the chain rule.
A `Fitted` is a number for each row, such as a score or a weight. The `mean` of one is an
`Estimated`: a single value, with each row's influence on it. The two kinds can be mixed.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ipwlab.core.arrays import Array, Mask

# A fitted model is a step. Told how each row's term in a mean responds to that row's fitted
# value, it returns what each row adds to the mean's influence by helping to fit the model.
Step = Callable[[Array], Array]


def value_in(x: Any) -> Any:
    return x.value if isinstance(x, _Arithmetic) else x


def _chain(value: Any, *operands: tuple[Any, Any]) -> Any:
    """The chain rule, given the result's derivative in each operand."""
    if np.ndim(value) == 0:  # the delta method
        terms = [slope * x.influence for x, slope in operands if isinstance(x, Estimated)]
        return Estimated(float(value), sum(terms[1:], terms[0]))
    slopes: dict[Step, Any] = {}
    for x, outer in operands:
        for step, inner in getattr(x, "slopes", {}).items():
            slopes[step] = slopes[step] + outer * inner if step in slopes else outer * inner
    return Fitted(value, slopes)


class _Arithmetic:
    """Each operation gives its value, and its derivative in each operand."""

    value: Any
    __array_ufunc__ = None  # so that numpy leaves `array * self` to us

    def __add__(self, other: Any) -> Any:
        return _chain(self.value + value_in(other), (self, 1), (other, 1))

    def __sub__(self, other: Any) -> Any:
        return _chain(self.value - value_in(other), (self, 1), (other, -1))

    def __rsub__(self, other: Any) -> Any:
        return _chain(other - self.value, (self, -1))

    def __neg__(self) -> Any:
        return _chain(-self.value, (self, -1))

    def __mul__(self, other: Any) -> Any:
        a, b = self.value, value_in(other)
        return _chain(a * b, (self, b), (other, a))

    def __truediv__(self, other: Any) -> Any:
        a, b = self.value, value_in(other)
        return _chain(a / b, (self, 1 / b), (other, -a / b / b))

    def __rtruediv__(self, other: Any) -> Any:
        return _chain(other / self.value, (self, -other / self.value**2))

    def __pow__(self, power: Any) -> Any:
        if isinstance(power, _Arithmetic):
            return (power * self.log()).exp()
        return _chain(self.value**power, (self, power * self.value ** (power - 1.0 * (power != 0))))

    def __rpow__(self, base: Any) -> Any:
        return (self * np.log(base)).exp()

    def log(self) -> Any:
        return _chain(np.log(self.value), (self, 1 / self.value))

    def exp(self) -> Any:
        return _chain(value := np.exp(self.value), (self, value))

    __radd__, __rmul__ = __add__, __mul__


@dataclass(frozen=True, eq=False)
class Estimated(_Arithmetic):
    """A value whose error is, to first order, the mean of `influence`."""

    value: float
    influence: Array

    @property
    def slopes(self) -> Mapping[Step, Any]:
        """Used in every row's term, it is a step like any fitted model."""
        return {self.estimation_effect: 1}

    def estimation_effect(self, slope: Array) -> Array:
        return slope.mean() * self.influence


@dataclass(frozen=True, eq=False)
class Fitted(_Arithmetic):
    """A number for each row, with its slope in the fitted value of each model behind it."""

    value: Array
    slopes: Mapping[Step, Any] = field(default_factory=dict)  # none, for a known number


def where(rows: Mask, x: Any, otherwise: Array | float = 0.0) -> Fitted:
    """x on these rows, and a fixed number on the rest, whatever x is there."""
    slopes = {step: np.where(rows, slope, 0) for step, slope in getattr(x, "slopes", {}).items()}
    return Fitted(np.where(rows, value_in(x), otherwise), slopes)


def mean(x: Fitted | Array) -> Estimated:
    """E_n[x]. A row has influence through its own term, and through each model that it fitted."""
    terms = value_in(x)
    influence = terms - (value := terms.sum() / len(terms))
    for step, slope in getattr(x, "slopes", {}).items():
        influence += step(np.broadcast_to(slope, terms.shape))
    return Estimated(float(value), influence)


def weighted_mean(y: Fitted | Array, w: Fitted | Array) -> Estimated:
    """Hájek's mean E_n[w y] / E_n[w]. Its error is that of E_n[w (y - mu)], over E_n[w]."""
    total = value_in(w).sum()
    mu = float(value_in(w) @ value_in(y) / total)
    return Estimated(mu, mean(w * (y - mu)).influence * (len(value_in(w)) / total))
