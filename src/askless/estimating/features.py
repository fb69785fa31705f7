"""Rows as the models see them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askless.points import Bools, Floats

_MOST_LEVELS = 40  # of one category; rarer levels share the absence of a column
_MOST_CUTS = 96  # in all columns together
_FAR = 6.0  # standard deviations, beyond which a value is drawn in


class Encoding:
    """Learns from a sample of the rows how to scale numbers, and which levels and cuts matter."""

    def __init__(self, sample: Floats, categorical: Bools, log: Bools) -> None:
        self.width, self._log = len(log), log
        sample = self._logged(sample)
        self._numeric = np.flatnonzero(~categorical & (np.ptp(sample, axis=0) > 0))
        numbers = sample[:, self._numeric]
        self._centre = np.median(numbers, axis=0)
        self._scale = np.array([_spread(column) for column in (numbers - self._centre).T])
        levels = [(j, v) for j in np.flatnonzero(categorical) for v in _common(sample[:, j])]
        count = int(np.clip(_MOST_CUTS // max(1, len(self._numeric)), 1, 16))
        cuts = [(j, v) for j in self._numeric for v in _cuts(sample[:, j], count)]
        self._levels, self._cuts = (np.reshape(pairs, (-1, 2)).T for pairs in (levels, cuts))

    def __call__(self, points: Floats) -> Features:
        return Features(self, self._logged(points))

    def numbers(self, logged: Floats) -> Floats:
        scaled = (logged[:, self._numeric] - self._centre) / self._scale
        near = scaled.clip(-_FAR, _FAR)
        return near + np.arcsinh(scaled - near)

    def levels(self, logged: Floats) -> Floats:
        """A 0/1 column for each level. One column of zeros, if nothing else varies."""
        columns, values = self._levels
        if not len(columns):
            return np.zeros((len(logged), 0 if len(self._numeric) else 1))
        return (logged[:, columns.astype(int)] == values).astype(float)

    def steps(self, logged: Floats) -> Floats:
        columns, values = self._cuts
        return (logged[:, columns.astype(int)] > values) - 0.5

    def _logged(self, points: Floats) -> Floats:
        return np.log(np.maximum(points, 1e-300), out=points.copy(), where=self._log)


@dataclass(frozen=True, eq=False)
class Features:
    """Some rows in each form that a model may want. None is computed until it is used."""

    encoding: Encoding
    logged: Floats

    def __len__(self) -> int:
        return len(self.logged)

    def __getitem__(self, which: object) -> Features:
        return Features(self.encoding, self.logged[which])  # type: ignore[call-overload]

    @cached_property
    def plain(self) -> Floats:
        """Standardized numbers, and levels."""
        return np.hstack([self.encoding.numbers(self.logged), self.encoding.levels(self.logged)])

    @cached_property
    def stepped(self) -> Floats:
        """On which side of each cut a number lies, and levels: what a decision tree sees."""
        return np.hstack([self.encoding.steps(self.logged), self.encoding.levels(self.logged)])

    @cached_property
    def affine(self) -> Floats:
        return np.column_stack([np.ones(len(self)), self.plain])

    @cached_property
    def quadratic(self) -> Floats:
        """`affine`, and then the product of each pair of columns."""
        first, second = np.triu_indices(self.plain.shape[1])
        return np.hstack([self.affine, self.plain[:, first] * self.plain[:, second]])


def _spread(offsets: Floats) -> float:
    """A standard deviation that a few wild values cannot inflate."""
    sizes = np.abs(offsets)
    limit = np.quantile(sizes, 0.99) or sizes.max()
    return float(limit * np.sqrt(np.mean((np.minimum(sizes, limit) / limit) ** 2)))


def _common(codes: Floats) -> Floats:
    values, counts = np.unique(codes, return_counts=True)
    return values[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]


def _cuts(column: Floats, count: int) -> Floats:
    values = np.unique(column)
    if len(values) <= count + 1:
        return values[:-1]
    return np.unique(np.quantile(column, np.arange(1, count + 1) / (count + 1), method="lower"))
