"""The affine span of data that does not fill its columns."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from askless.points import Bools, Floats, Indices


def freeze(instance: object) -> None:
    """Swap its arrays for read-only copies: choosers see the space that proofs rest on."""
    for name, value in vars(instance).items():
        if isinstance(value, np.ndarray):
            vars(instance)[name] = copy = value.copy()
            copy.flags.writeable = False


@dataclass(frozen=True, eq=False)
class Flat:
    """The affine span of the data: `point = point[free] @ slopes + offset`, up to `tolerance`.

    Data that fills its columns has every column free. A constant column is never free.
    """

    free: Indices
    slopes: Floats
    offset: Floats
    tolerance: Floats

    def __post_init__(self) -> None:
        freeze(self)

    @classmethod
    def full(cls, width: int) -> Flat:
        return cls(np.arange(width), np.eye(width), np.zeros(width), np.zeros(width))

    @property
    def is_full(self) -> bool:
        return len(self.free) == len(self.offset)

    def lift(self, free_values: Floats) -> Floats:
        """Whole points from the values of their free columns."""
        return free_values if self.is_full else free_values @ self.slopes + self.offset

    def holds(self, points: Floats) -> Bools:
        if self.is_full:
            return np.ones(len(points), dtype=bool)
        return np.all(np.abs(self.lift(points[:, self.free]) - points) <= self.tolerance, axis=1)

    def freeing(self, constants: Bools) -> Flat:
        """The same flat, with these constant columns free to vary."""
        free = np.union1d(self.free, np.flatnonzero(constants))
        slopes = np.diag(constants.astype(float))
        slopes[self.free] = self.slopes
        return Flat(free, slopes[free], np.where(constants, 0.0, self.offset), self.tolerance)
