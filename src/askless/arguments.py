"""What an oracle sees of a point."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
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
    is a whole number. `integer`: the user's array held integers.
    """

    columns: Sequence[str]
    named: bool
    whole: Sequence[bool] | Bools
    integer: bool

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))
        object.__setattr__(self, "whole", tuple(map(bool, self.whole)))

    def one(self, point: Floats) -> Values | NDArray[Any]:
        """The argument of a Python function."""
        return self.values(point) if self.named else _copy(point, self.integer)

    def many(self, points: Floats) -> dict[str, NDArray[Any]] | NDArray[Any]:
        """The argument of a vectorised function."""
        return self.by_column(points) if self.named else _copy(points, self.integer)

    def values(self, point: Floats) -> Values:
        """Python numbers by column, whose `str` is the shortest text that reads back exactly."""
        return {
            column: int(value) if whole and value.is_integer() else value
            for column, whole, value in zip(self.columns, self.whole, point.tolist(), strict=True)
        }

    def by_column(self, points: Floats) -> dict[str, NDArray[Any]]:
        return {
            column: _copy(values, whole)
            for column, whole, values in zip(self.columns, self.whole, points.T, strict=True)
        }

    def json_line(self, point: Floats) -> bytes:
        return json.dumps(self.values(point)).encode() + b"\n"


def _copy(values: Floats, integer: bool) -> NDArray[Any]:
    if integer and all(v.is_integer() and abs(v) < _INT64_LIMIT for v in values.ravel().tolist()):
        return values.astype(np.int64)
    return values.copy()
