"""Read the options that give a number for each column, such as `bounds` and `steps`."""

from __future__ import annotations

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from askless.errors import InputError
from askless.points import Floats, blocks
from askless.space.space import Space

Bounds = tuple[ArrayLike, ArrayLike] | Mapping[str, tuple[float, float]]
ByColumn = ArrayLike | Mapping[str, float]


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
            raise InputError(
                f"{option} gives a direction to {name!r}, a category, whose levels have no order. "
                f"Leave it out, or give the order: levels={{{name!r}: [lowest, ..., highest]}}"
            )
    return np.array([found.get(name, 0.0) for name in space.columns])


def column_position(name: object, columns: Sequence[str], option: str) -> int:
    """Where a named column is, or an error that suggests the nearest name."""
    if str(name) in columns:
        return columns.index(str(name))
    by_folded = {column.casefold(): column for column in columns}
    close = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    hint = f"Did you mean {by_folded[close[0]]!r}?" if close else f"Columns: {', '.join(columns)}."
    raise InputError(f"{option} names the column {name!r}, which is not there. {hint}")


def require_inside(rows: Floats, columns: Sequence[str], lower: Floats, upper: Floats) -> None:
    for span, block in blocks(rows):
        for row, column in np.argwhere((block < lower) | (block > upper))[:1]:
            raise InputError(
                f"row {span.start + row} (counting from 0) has {columns[column]} = "
                f"{block[row, column]}, outside the bounds {lower[column]} to {upper[column]}: "
                "widen the bounds or drop the row"
            )


def given_limits(bounds: Bounds | None, columns: Sequence[str]) -> tuple[Floats, Floats]:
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
    lower = by_column(low, columns, "bounds", np.full(len(columns), -np.inf))
    upper = by_column(high, columns, "bounds", np.full(len(columns), np.inf))
    for at in np.flatnonzero(lower > upper).tolist():
        raise InputError(
            f"the bounds of {columns[at]!r} run backwards, from {lower[at]} to {upper[at]}"
        )
    return lower, upper
