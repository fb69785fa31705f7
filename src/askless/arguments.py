"""What an oracle sees of a point."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askless.points import Bools, Floats

Values = dict[str, int | float]

_INT64_LIMIT = 2.0**63


@dataclass(frozen=True)
class Arguments:
    """Turns points into an oracle's arguments, which are fresh copies that it may change.

    `named`: Python functions get a dict, not an array. `whole`: for each column, whether its step
    is a whole number. `integer`: the user's array held integers. `single`: for each column, whether
    it held float32; a rule such as `x >= 0.7` then only means the same for float32 again.
    """

    columns: Sequence[str]
    named: bool
    whole: Sequence[bool] | Bools
    integer: bool
    single: Sequence[bool] | Bools = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))
        object.__setattr__(self, "whole", tuple(map(bool, self.whole)))
        single = tuple(map(bool, self.single)) or (False,) * len(self.columns)
        object.__setattr__(self, "single", single)

    def one(self, point: Floats) -> Values | NDArray[Any]:
        """The argument of a Python function."""
        if not self.named:
            return _copy(point, self.integer, all(self.single))
        values: dict[str, Any] = self.values(point)
        for column in compress(self.columns, self.single):
            if isinstance(values[column], float):
                values[column] = np.float32(values[column])
        return values

    def many(self, points: Floats) -> dict[str, NDArray[Any]] | NDArray[Any]:
        """The argument of a vectorised function."""
        return (
            self.by_column(points) if self.named else _copy(points, self.integer, all(self.single))
        )

    def values(self, point: Floats) -> Values:
        """Python numbers by column, whose `str` is the shortest text that reads back exactly."""
        values: Values = {}
        for at, value in enumerate(point.tolist()):
            if self.whole[at] and value.is_integer():
                value = int(value)
            elif self.single[at]:
                value = float(str(np.float32(value)))
            values[self.columns[at]] = value
        return values

    def by_column(self, points: Floats) -> dict[str, NDArray[Any]]:
        return {
            column: _copy(points[:, at], self.whole[at], self.single[at])
            for at, column in enumerate(self.columns)
        }

    def json_line(self, point: Floats) -> bytes:
        return json.dumps(self.values(point)).encode() + b"\n"


def _copy(values: Floats, integer: bool, single: bool) -> NDArray[Any]:
    if integer and all(v.is_integer() and abs(v) < _INT64_LIMIT for v in values.ravel().tolist()):
        return values.astype(np.int64)
    return values.astype(np.float32 if single else float)
