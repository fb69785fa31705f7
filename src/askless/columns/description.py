"""All the columns of a table: from points to what the user and the oracle see, and back."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from askless.columns.kinds import Column, Levels, Number, number_array
from askless.columns.moments import Moment
from askless.columns.names import column_position
from askless.columns.rows import GuardedRow, Values
from askless.errors import InputError
from askless.points import Bools, Floats, key

_KINDS: dict[str, Any] = {kind.kind: kind for kind in (Number, Levels, Moment)}


class TypedCells(Protocol):
    def get(self, point: bytes, /) -> Mapping[str, str] | None:
        """By column, the cells of the file's row with this `points.key`, if there is one."""


@dataclass(frozen=True)
class Columns:
    """Whatever it returns is a fresh copy, which an oracle may change.

    `named`: Python functions get a dict, not an array. `integer`: the user's array held integers.
    `left_out`: the names of identifiers and notes, whose values nothing here holds.
    """

    kinds: tuple[Column, ...]
    named: bool = True
    integer: bool = False
    left_out: tuple[str, ...] = ()
    typed: TypedCells | None = field(default=None, compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.kinds)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.kinds)

    @property
    def categorical(self) -> Bools:
        return np.array([isinstance(c, Levels) and not c.ordered for c in self.kinds], dtype=bool)

    @property
    def log(self) -> Bools:
        return np.array([isinstance(c, Number) and c.log for c in self.kinds], dtype=bool)

    @property
    def single(self) -> Bools:
        return np.array([isinstance(c, Number) and c.single for c in self.kinds], dtype=bool)

    @property
    def steps(self) -> Floats:
        """Each column's step where its kind fixes one, else NaN."""
        return np.array([column.step for column in self.kinds], dtype=float)

    @property
    def limits(self) -> tuple[Floats, Floats]:
        """Each column's least and greatest number where its kind fixes them, else NaN."""
        lower, upper = np.array([column.limits for column in self.kinds], dtype=float).T
        return lower.copy(), upper.copy()

    def with_steps(self, steps: Iterable[float]) -> Columns:
        """The columns of numbers whose step is whole then give int, and the others float."""
        kinds = (
            replace(c, whole=bool(step > 0 and step % 1 == 0)) if isinstance(c, Number) else c
            for c, step in zip(self.kinds, steps, strict=True)
        )
        return replace(self, kinds=tuple(kinds))

    # From points to the user's values.

    def one(self, point: Floats) -> Values | NDArray[Any]:
        """The argument of a Python function."""
        if not self.named:
            return self._array(point[None])[0]
        values = self.values(point)
        for column in self.kinds:
            if isinstance(column, Number) and column.single:
                value = values[column.name]
                values[column.name] = np.float32(value) if isinstance(value, float) else value
        return self._guarded(values)

    def many(self, points: Floats) -> dict[str, NDArray[Any]] | NDArray[Any]:
        """The argument of a vectorised function."""
        return self._guarded(self.by_column(points)) if self.named else self._array(points)

    def values(self, point: Floats) -> Values:
        return {column.name: column.value(number) for column, number in self._cells(point)}

    def value(self, position: int, number: float) -> Any:
        return self.kinds[position].value(float(number))

    def by_column(self, points: Floats) -> dict[str, NDArray[Any]]:
        return {column.name: column.array(points[:, at]) for at, column in enumerate(self.kinds)}

    def json_values(self, point: Floats) -> Values:
        """Like `values`, with dates and whatever else JSON lacks as text."""
        return {column.name: column.json_value(number) for column, number in self._cells(point)}

    def json_line(self, point: Floats) -> bytes:
        return json.dumps(self.json_values(point)).encode() + b"\n"

    def texts(self, point: Floats) -> dict[str, str]:
        """For a command: a real row's cells as typed, and made-up values in plain decimals."""
        texts = {column.name: column.text(number) for column, number in self._cells(point)}
        typed = None if self.typed is None else self.typed.get(key(point))
        return texts | dict(typed or {})

    def describe(self, point: Floats) -> str:
        """For a message, such as "load=0.5, dtype=fp16"."""
        return ", ".join(
            f"{name}={value:.15g}" if isinstance(value, float) else f"{name}={value}"
            for name, value in self.json_values(point).items()
        )

    # From the user's values to points.

    def point(self, given: Any) -> Floats:
        """One point, from a sequence or a mapping by column name."""
        if hasattr(given, "to_dict") and set(self.names) <= set(given.keys()):  # a pandas row
            given = {name: given[name] for name in self.names}
        if isinstance(given, Mapping):
            given = self._in_order(given)
        elif isinstance(given, str) or not np.iterable(given):
            given = [given]
        values = list(given)
        if len(values) != len(self):
            raise InputError(
                f"the point has {len(values)} values for {len(self)} columns: "
                f"{', '.join(self.names)}"
            )
        return np.array(list(map(_number, self.kinds, values)))

    def number(self, name: str, value: Any) -> float:
        """The number for one column's value, or for its text."""
        return _number(self.kinds[column_position(name, self.names, "the point")], value)

    # For journals and region files.

    def stored(self, point: Floats) -> list[Any]:
        """The user's own values, so that a journal serves tables with other levels too."""
        return [column.stored(number) for column, number in self._cells(point)]

    def restored(self, stored: Sequence[Any]) -> Floats:
        """The inverse of `stored`, with NaN for a value that these columns lack."""
        return np.array([c.restored(value) for c, value in zip(self.kinds, stored, strict=True)])

    def to_json(self) -> dict[str, Any]:
        return {
            "kinds": [column.to_json() for column in self.kinds],
            "named": self.named,
            "integer": self.integer,
            "left_out": list(self.left_out),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Columns:
        """Raises KeyError, TypeError or ValueError if `stored` is not from `to_json`."""
        fields = [dict(column) for column in stored["kinds"]]
        kinds = tuple(_KINDS[column.pop("kind")](**column) for column in fields)
        return cls(kinds, bool(stored["named"]), bool(stored["integer"]), tuple(stored["left_out"]))

    @classmethod
    def from_format_1(
        cls,
        names: Sequence[str],
        named: bool,
        integer: bool,
        single: Iterable[Any],
        steps: Iterable[float],
    ) -> Columns:
        kinds = (Number(name, single=bool(s)) for name, s in zip(names, single, strict=True))
        return cls(tuple(kinds), named, integer).with_steps(steps)

    @classmethod
    def of_numbers(cls, names: Iterable[str], *, named: bool = True) -> Columns:
        return cls(tuple(map(Number, names)), named)

    def _cells(self, point: Floats) -> Iterator[tuple[Column, float]]:
        return zip(self.kinds, np.asarray(point, dtype=float).tolist(), strict=True)

    def _guarded(self, values: Values) -> Values:
        return GuardedRow(values, self.left_out) if self.left_out else values

    def _array(self, points: Floats) -> NDArray[Any]:
        """Rows like those of the user's array: of numbers if it can be, else of objects."""
        if self._are_numbers:
            return number_array(points, self.integer, bool(self.single.all()))
        columns = list(self.by_column(points).values())
        if all(column.dtype.kind in "biuf" for column in columns):
            return number_array(np.column_stack(columns).astype(float), self.integer, False)
        return np.column_stack([column.astype(object) for column in columns])

    @cached_property
    def _are_numbers(self) -> bool:
        return all(isinstance(column, Number) for column in self.kinds)

    def _in_order(self, given: Mapping[Any, Any]) -> list[Any]:
        by_position = {
            column_position(name, self.names, "the point"): value
            for name, value in given.items()
            if name not in self.left_out
        }
        for at, name in enumerate(self.names):
            if at not in by_position:
                raise InputError(f"the point has no value for {name!r}")
        return [by_position[at] for at in range(len(self))]


def _number(column: Column, value: Any) -> float:
    try:
        return column.number(value)
    except ValueError as error:
        raise InputError(f"column {column.name!r}: {error}") from None
