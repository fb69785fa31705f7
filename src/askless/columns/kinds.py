"""Columns of numbers and of levels. Each kind converts one value to a number and back."""

from __future__ import annotations

import math
import numbers
import re
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from askless.columns.names import listed
from askless.points import Floats

NUMBER_TYPES = (numbers.Real, Decimal, np.bool_)
EXACT_INTEGERS = 2**53  # float64 holds every integer below this, and only some above
TRUTHS = {"true": 1.0, "false": 0.0}

_INT64_LIMIT = 2.0**63


@dataclass(frozen=True)
class Column(ABC):
    name: str
    kind: ClassVar[str]

    @abstractmethod
    def value(self, number: float) -> Any:
        """The user's own value, of the type that the table held."""

    @abstractmethod
    def number(self, value: Any) -> float:
        """From a value or its text. Raises ValueError, which says what is wrong with it."""

    @abstractmethod
    def restored(self, stored: Any) -> float:
        """The inverse of `stored`, or NaN if this column has no such value."""

    def stored(self, number: float) -> Any:
        """The value as a journal keeps it: exact, and meaningful without this description."""
        return self.json_value(number)

    def json_value(self, number: float) -> Any:
        return _for_json(self.value(number))

    def text(self, number: float) -> str:
        return str(self.value(number))

    def array(self, numbers: Floats) -> NDArray[Any]:
        return np.fromiter(map(self.value, numbers.tolist()), object, len(numbers))

    @property
    def step(self) -> float:
        """The distance between neighbouring values, or NaN if the kind does not fix one."""
        return math.nan

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the greatest number, or NaN if the kind does not fix them."""
        return math.nan, math.nan

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, **asdict(self)}


@dataclass(frozen=True)
class Number(Column):
    """`whole`: whole values are given as int. `boolean`: the values are True and False.

    `single`: the table held float32; a rule such as `x >= 0.7` only means the same for float32.
    """

    whole: bool = False
    single: bool = False
    boolean: bool = False
    log: bool = False
    kind = "number"

    def value(self, number: float) -> Any:
        if self.boolean and number in (0, 1):
            return bool(number)
        if self.whole and number.is_integer():
            return int(number)
        return float(str(np.float32(number))) if self.single else number

    def number(self, value: Any) -> float:
        if isinstance(value, str):
            value = _number_in(value)
        if not isinstance(value, NUMBER_TYPES):
            raise ValueError(f"{value!r} is not a number")
        if isinstance(value, numbers.Rational | Decimal) and is_rounded(value):
            raise ValueError(inexact(value))
        number = float(value)
        if not math.isfinite(number):
            raise ValueError(f"{value} is not a finite number")
        if self.log and number <= 0:
            raise ValueError(f"{value} has no logarithm")
        if self.single and abs(number) < 1e38 and float(str(np.float32(number))) == number:
            return float(np.float32(number))  # the value whose shortest spelling this is
        return number

    def stored(self, number: float) -> Any:
        return number if self.single else self.value(number)

    def restored(self, stored: Any) -> float:
        usable = isinstance(stored, int | float) and (stored > 0 or not self.log)
        return float(stored) if usable else math.nan

    def text(self, number: float) -> str:
        """In plain decimals, since many programs take -5e-05 for a flag. A bool is 1 or 0."""
        value = self.value(number)
        if isinstance(value, int):
            return str(int(value))
        return np.format_float_positional(value, trim="0")

    def array(self, numbers: Floats) -> NDArray[Any]:
        if self.boolean and np.isin(numbers, (0, 1)).all():
            return numbers.astype(bool)
        return number_array(numbers, self.whole, self.single)

    @property
    def step(self) -> float:
        return 1.0 if self.boolean else math.nan

    @property
    def limits(self) -> tuple[float, float]:
        return (0.0, 1.0) if self.boolean else super().limits


@dataclass(frozen=True)
class Levels(Column):
    """A few values, numbered from 0. Unless they are `ordered`, the column is a category.

    No two values have the same text.
    """

    values: tuple[Any, ...]
    ordered: bool = False
    kind = "levels"

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", tuple(self.values))

    def value(self, number: float) -> Any:
        if not (number.is_integer() and 0 <= number < len(self.values)):
            raise ValueError(f"the column {self.name!r} has no level number {number}")
        return self.values[int(number)]

    def number(self, value: Any) -> float:
        """Text must match exactly, unless the level is a number: 3.1 is not the version 3.10."""
        code = self._by_text.get(str(value))
        if code is None:
            number = _number_in(value) if isinstance(value, str) else value
            code = self._by_number.get(number) if isinstance(number, NUMBER_TYPES) else None
        if code is None:
            raise ValueError(f"{value!r} is not one of its levels, {listed(self.values)}")
        return float(code)

    def restored(self, stored: Any) -> float:
        codes = self._by_text if isinstance(stored, str) else self._by_number
        return float(codes.get(stored, math.nan))

    def array(self, numbers: Floats) -> NDArray[Any]:
        return self._as_array[numbers.astype(np.intp)]

    @property
    def are_numbers(self) -> bool:
        return len(self._by_number) == len(self.values)

    @property
    def step(self) -> float:
        return 1.0

    @property
    def limits(self) -> tuple[float, float]:
        return 0.0, max(0.0, len(self.values) - 1.0)

    def to_json(self) -> dict[str, Any]:
        values = list(map(_for_json, self.values))
        return {"kind": self.kind, "name": self.name, "values": values, "ordered": self.ordered}

    @cached_property
    def _as_array(self) -> NDArray[Any]:
        values = np.fromiter(self.values, object, len(self.values))
        return np.array(self.values) if self.are_numbers else values

    @cached_property
    def _by_text(self) -> dict[str, int]:
        return {str(value): code for code, value in enumerate(self.values)}

    @cached_property
    def _by_number(self) -> dict[Any, int]:
        return {v: code for code, v in enumerate(self.values) if isinstance(v, int | float)}


def number_array(numbers: Floats, whole: bool, single: bool) -> NDArray[Any]:
    """A fresh array, of integers if `whole` and all of them are."""
    if whole and ((np.rint(numbers) == numbers) & (np.abs(numbers) < _INT64_LIMIT)).all():
        return numbers.astype(np.int64)
    return numbers.astype(np.float32 if single else float)


def plain_value(value: Any) -> Any:
    """A NumPy scalar as Python's own, and None for NaN and the like."""
    if isinstance(value, np.datetime64 | np.timedelta64) and value.dtype.name.endswith("[ns]"):
        value = value.astype(f"{value.dtype.kind}8[us]")
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    is_nan = isinstance(value, float | Decimal) and math.isnan(value)
    return None if is_nan or type(value).__name__ in ("NAType", "NaTType") else value


def is_rounded(value: Any) -> bool:
    """Whether this is a whole number that a float would turn into another."""
    try:
        return abs(float(value)) >= EXACT_INTEGERS and int(value) != int(float(value))
    except OverflowError:
        return True


def inexact(integer: object) -> str:
    return (
        f"{integer} has more digits than a 64-bit float holds. Subtract an offset, or, "
        "if it is an id, leave it out with the columns option"
    )


def _number_in(text: str) -> Any:
    """The number that the text spells, or else the text."""
    try:
        return int(text) if re.fullmatch(r"\s*[-+]?[0-9]+\s*", text) else float(text)
    except ValueError:
        return TRUTHS.get(text.strip().lower(), text)


def _for_json(value: Any) -> Any:
    is_plain = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else str(value)
