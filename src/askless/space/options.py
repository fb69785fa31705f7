"""Read the options that give a number for each column, such as `bounds` and `steps`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from askless.columns import Column, Columns, Levels, Moment, Number, column_position
from askless.columns.kinds import NUMBER_TYPES
from askless.columns.moments import DAY
from askless.errors import InputError
from askless.points import Floats, blocks
from askless.space.space import Space

Bounds = tuple[Any, Any] | Mapping[str, tuple[Any, Any]]
ByColumn = ArrayLike | Mapping[str, Any]

_MICROSECOND = 1e-6


def by_column(given: Any, columns: Sequence[str], option: str, default: Floats) -> Floats:
    """One finite number per column, from one number, a sequence, or a mapping by name."""
    values = np.array(default, dtype=float)
    if given is None:
        return values
    where: Any = slice(None)
    if isinstance(given, Mapping):
        where = [column_position(name, columns, option) for name in given]
        given = list(given.values())
    try:
        numbers = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{option} must be numbers, not {given!r}") from None
    if numbers.ndim and numbers.shape != values[where].shape:
        raise InputError(
            f"{option} has {numbers.size} values for {len(values[where])} columns: "
            "give one number for each"
        )
    if not np.isfinite(numbers).all():
        raise InputError(f"{option} must be finite numbers, not {given!r}")
    values[where] = numbers
    return values


def directions_in(space: Space, given: Any, option: str) -> Floats:
    """A direction for each column of a space, from those given for the columns of the table.

    The two differ inside a layer. Categories have no order: they take 0, or may be left out.
    """
    names = space.table_columns or space.columns
    ordered = [name for name in names if name in space.columns]
    if not isinstance(given, Mapping) and np.shape(given) in ((), (len(ordered),)):
        names = tuple(ordered)
    found = dict(zip(names, by_column(given, names, option, np.zeros(len(names))), strict=True))
    for name in names:
        if found[name] and name not in ordered:
            raise _has_no_order(f"a direction of {option}", name)
    return np.array([found.get(name, 0.0) for name in space.columns])


def described(columns: Columns | Sequence[str]) -> Columns:
    """Bare names stand for columns of plain numbers."""
    return columns if isinstance(columns, Columns) else Columns.of_numbers(columns)


def require_inside(
    rows: Floats, columns: Columns | Sequence[str], lower: Floats, upper: Floats
) -> None:
    for span, block in blocks(rows):
        for row, at in np.argwhere((block < lower) | (block > upper))[:1]:
            kind = described(columns).kinds[at]
            value, low, high = map(kind.value, map(float, (block[row, at], lower[at], upper[at])))
            raise InputError(
                f"row {span.start + row} (counting from 0) has {kind.name} = {value}, "
                f"outside the bounds {low} to {high}: widen the bounds or drop the row"
            )


def given_limits(bounds: Bounds | None, columns: Columns | Sequence[str]) -> tuple[Floats, Floats]:
    """The user's lower and upper bounds, infinite where there are none."""
    try:
        if isinstance(bounds, Mapping):
            low: Any = {name: low for name, (low, _) in bounds.items()}
            high: Any = {name: high for name, (_, high) in bounds.items()}
        else:
            low, high = (None, None) if bounds is None else bounds
            if bounds is not None and (low is None or high is None):
                raise TypeError
    except (TypeError, ValueError):
        raise InputError(
            f"bounds must be (lower, upper) or {{column: (low, high)}}, not {bounds!r}"
        ) from None
    columns = described(columns)
    lower, upper = (_read(side, columns, "bounds", _bound) for side in (low, high))
    for at in np.flatnonzero(np.isnan(lower) != np.isnan(upper)).tolist():
        raise InputError(f"bounds must give both ends for {columns.names[at]!r}, or neither")
    for at in np.flatnonzero(lower > upper).tolist():
        raise InputError(
            f"the bounds of {columns.names[at]!r} run backwards, "
            f"from {columns.value(at, lower[at])} to {columns.value(at, upper[at])}"
        )
    return np.where(np.isnan(lower), -np.inf, lower), np.where(np.isnan(upper), np.inf, upper)


def given_steps(steps: ByColumn | None, columns: Columns) -> Floats:
    """The user's steps, else those that the columns' kinds fix, else NaN."""
    given = _read(steps, columns, "steps", _step)
    return np.where(np.isnan(given), columns.steps, given)


def given_margins(margin: ByColumn | None, columns: Columns) -> Floats:
    """The user's margins, NaN where there are none."""
    return _read(margin, columns, "margin", _distance)


def _read(
    given: Any, columns: Columns, option: str, read: Callable[[Column, Any], float]
) -> Floats:
    """A number for each column that the option speaks of, and NaN for the others."""
    numbers = np.full(len(columns), np.nan)
    for at, value in _by_position(given, columns, option).items():
        kind = columns.kinds[at]
        if isinstance(kind, Levels) and not kind.ordered:
            raise _has_no_order(f"the option {option}", kind.name)
        try:
            numbers[at] = read(kind, value)
        except ValueError as error:
            rule = "be numbers" if isinstance(kind, Number) else "suit the column"
            raise InputError(f"{option} must {rule}: for {kind.name!r}, {error}") from None
        if numbers[at] < 0 and read is not _bound:
            raise InputError(f"{option} is negative for column {kind.name!r}")
    return numbers


def _by_position(given: Any, columns: Columns, option: str) -> dict[int, Any]:
    """One value serves all columns of numbers. A sequence may leave out the categories."""
    if given is None:
        return {}
    if isinstance(given, Mapping):
        return {column_position(name, columns.names, option): given[name] for name in given}
    if isinstance(given, str) or not np.iterable(given):
        value = given.item() if isinstance(given, np.ndarray) else given
        is_number = isinstance(value, NUMBER_TYPES)
        kinds = enumerate(columns.kinds)
        served = [at for at, kind in kinds if isinstance(kind, Number if is_number else Moment)]
        return dict.fromkeys(served or np.flatnonzero(~columns.categorical).tolist(), value)
    values, ordered = list(given), np.flatnonzero(~columns.categorical).tolist()
    if len(values) == len(columns):
        values = [values[at] for at in ordered]
    if len(values) != len(ordered):
        raise InputError(
            f"{option} has {len(values)} values for {len(columns)} columns: give one for each"
        )
    return {at: value for at, value in zip(ordered, values, strict=True) if value is not None}


def _bound(kind: Column, value: Any) -> float:
    # A bound is a limit, not a value that the oracle sees, so it may be any float.
    is_plain = isinstance(kind, Number) and not kind.log and not kind.boolean
    if is_plain and isinstance(value, NUMBER_TYPES) and abs(value) < sys.float_info.max:  # type: ignore[operator]
        return float(value)
    return float(np.clip(kind.number(value), 0, 1) if kind.limits == (0, 1) else kind.number(value))


def _step(kind: Column, value: Any) -> float:
    step = _distance(kind, value)
    if isinstance(kind, Number) and kind.boolean:
        return 1.0
    is_discrete = isinstance(kind, Levels) or (isinstance(kind, Moment) and kind.unit == "date")
    if is_discrete and (step < 1 or step % 1):
        raise ValueError(f"{value} is not a whole number of levels or days, 1 or more")
    if isinstance(kind, Moment) and step < _MICROSECOND:
        raise ValueError(f"{value} is finer than a microsecond")
    return step


def _distance(kind: Column, value: Any) -> float:
    """A number counts levels, days for a date, and seconds for other times."""
    if isinstance(kind, Moment):
        seconds = Moment(kind.name, "duration").number(value)
        is_span = isinstance(value, timedelta | np.timedelta64)
        return seconds / DAY if is_span and kind.unit == "date" else seconds
    return Number(kind.name).number(value)


def _has_no_order(option: str, name: str) -> InputError:
    return InputError(
        f"{option} does not apply to {name!r}, a category, whose levels have no order. Leave it "
        f"out there, or give the order: levels={{{name!r}: [lowest, ..., highest]}}"
    )
