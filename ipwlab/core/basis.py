"""Re-express the covariates so that their units and correlations cannot trouble a fit.

A constant plus uncorrelated columns of variance one spans the same models as the original
columns. Fitted values are therefore the same, and the arithmetic is safe even when one
covariate is in billions and the next is nearly its copy.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from ipwlab.core.arrays import Array, Mask

TOLERANCE = 1e-7  # a column is redundant if less than this share of it is new


def blocks(n: int, size: int = 4096) -> Iterator[slice]:
    """Runs of rows that fit the processor's cache, which spares a copy of the whole matrix."""
    return (slice(start, start + size) for start in range(0, n, size))


def weighted_gram(z: Array, w: Array) -> Array:
    """Z'WZ, the sum over rows of w_i z_i z_i'."""
    gram = np.zeros((z.shape[1],) * 2)
    for rows in blocks(len(z)):
        gram += (z[rows].T * w[rows]) @ z[rows]
    return gram


def solve(h: Array, g: Array) -> Array:
    """H^-1 g for a Gram matrix H, leaving out any direction in which H has vanished."""
    factor, failed = lapack.dpotrf(h)
    if failed or factor.diagonal().min() < 1e-6 * factor.diagonal().max():
        return np.linalg.lstsq(h, g, rcond=1e-15)[0]
    return lapack.dpotrs(factor, g)[0]


def varies(x: Array) -> Mask:
    """Which columns differ between rows by more than rounding error."""
    high, low = x.max(axis=0), x.min(axis=0)
    return high - low > 1e-14 * np.maximum(np.abs(high), np.abs(low))


def standardised(x: Array) -> Array:
    """Each column in standard deviations from its mean, or zero if it does not vary."""
    u = x - x.mean(axis=0)
    u *= 1 / np.where(varies(x), np.sqrt(np.vecdot(u.T, u.T) / len(u)), np.inf)
    return u


@dataclass(frozen=True, eq=False)
class Basis:
    centre: Array
    rotation: Array  # a row for each covariate, a column for each new direction
    kept: Mask  # False where a covariate adds nothing to the constant and those before it

    def of(self, x: Array) -> Array:
        """The constant, then the rows of x in the new directions."""
        z = np.empty((1 + self.rotation.shape[1], len(x)))  # a column at a time, as x lies
        z[0] = 1
        for rows in blocks(len(x)):
            np.matmul(self.rotation.T, (x[rows] - self.centre).T, out=z[1:, rows])
        return z.T

    def to_covariates(self) -> Array:
        """The matrix that turns coefficients on the basis into ones on [1, kept covariates]."""
        back = np.eye(1 + self.kept.sum())
        back[0, 1:] = -self.centre @ self.rotation
        back[1:, 1:] = self.rotation[self.kept]
        return back


def orthonormal(x: Array) -> Basis:
    centre, kept = x.mean(axis=0), varies(x)
    triangle, new = _triangle(x if kept.all() else x[:, kept], centre[kept])
    kept[np.flatnonzero(kept)] = new
    rotation = np.zeros((x.shape[1], kept.sum()))
    rotation[kept] = np.linalg.inv(triangle) * np.sqrt(len(x))
    return Basis(centre, rotation, kept)


def _triangle(x: Array, centre: Array) -> tuple[Array, Mask]:
    """The triangle R of the centred columns' QR decomposition, and the columns that it keeps."""
    centred = (x[rows] - centre for rows in blocks(len(x)))
    gram = sum((u.T @ u for u in centred), np.zeros((x.shape[1],) * 2))
    r, failed = lapack.dpotrf(gram) if len(gram) else (gram, 0)
    if not failed and (r.diagonal() > 1e-3 * np.sqrt(gram.diagonal())).all():
        return r, np.ones(len(r), dtype=bool)
    # Some column is nearly made of the others, and the Gram matrix is too coarse to say how nearly.
    parts = [np.linalg.qr(x[rows] - centre, mode="r") for rows in blocks(len(x))]
    r = np.asarray(np.linalg.qr(np.vstack(parts), mode="r"))
    q, kept = np.zeros_like(r), np.zeros(x.shape[1], dtype=bool)
    for j in range(len(kept)):
        new = r[:, j] - q @ (q.T @ r[:, j])
        new -= q @ (q.T @ new)  # a second pass removes the first one's rounding error
        kept[j] = np.linalg.norm(new) > TOLERANCE * np.linalg.norm(r[:, j])
        if kept[j]:
            q[:, j] = new / np.linalg.norm(new)
    return np.triu(q[:, kept].T @ r[:, kept]), kept


def redundancy_warnings(names: Sequence[str], kept: Mask) -> list[str]:
    redundant = [repr(name) for name, keep in zip(names, kept, strict=True) if not keep]
    if not redundant:
        return []
    return [
        f"Left out as redundant: {', '.join(redundant)} (constant, or made up of earlier "
        "covariates). The result is the same without."
    ]
