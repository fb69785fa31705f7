"""Check the user's `bounds`, `steps` and `margin`, and fill in the rest from the data."""

from __future__ import annotations

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from askless.blas import one_thread
from askless.errors import InputError
from askless.points import Floats, blocks, extent, sample_positions, take
from askless.space.detect import FLOAT32_ROUNDING, detect_flat, detect_steps
from askless.space.space import Space

Bounds = tuple[ArrayLike, ArrayLike] | Mapping[str, tuple[float, float]]
ByColumn = ArrayLike | Mapping[str, float]

_SAMPLE_ROWS = 2048
_LARGEST_VALUE = 1e100  # squares and products of values must not overflow


@one_thread
def space_of(
    rows: Floats,
    columns: Sequence[str],
    *,
    bounds: Bounds | None = None,
    steps: ByColumn | None = None,
    margin: ByColumn | None = None,
    single: Sequence[bool] | None = None,
) -> Space:
    """The space of these finite rows. With no rows, `bounds` must cover every column."""
    width = len(columns)
    box = extent(rows) if len(rows) else (np.full(width, np.nan), np.full(width, np.nan))
    lower, upper = given_limits(bounds, columns)
    given = np.isfinite(lower)
    lower, upper = np.where(given, lower, box[0]), np.where(given, upper, box[1])
    _require_usable(columns, lower, upper)
    if (box[0] < lower).any() or (box[1] > upper).any():
        require_inside(rows, columns, lower, upper)
    sample = take(rows, sample_positions(len(rows), _SAMPLE_ROWS))
    typical = sample if len(sample) else np.vstack([lower, upper])
    spread = np.where(np.ptp(typical, axis=0) > 0, typical.std(axis=0), (upper - lower) / 4)
    # Single precision rounds each value, each product and each partial sum of a linear rule.
    relative = FLOAT32_ROUNDING * (3 + np.sqrt(width))
    given_margin = by_column(margin, columns, "margin", np.full(width, np.nan))
    least_margin = np.where(
        np.isnan(given_margin), relative * np.abs(typical).mean(axis=0), given_margin
    )
    found_steps = detect_steps(sample) if len(sample) else np.zeros(width)
    chosen_steps = by_column(steps, columns, "steps", found_steps)
    for name, values in (("steps", chosen_steps), ("margin", least_margin)):
        if (values < 0).any():
            raise InputError(f"{name} is negative for column {columns[int(values.argmin())]!r}")
    # A step below the precision of the values is no grid at all.
    chosen_steps[chosen_steps < 2.0**-53 * np.maximum(-lower, upper)] = 0.0
    return Space(
        columns=tuple(columns),
        lower=lower,
        upper=upper,
        given=given,
        steps=chosen_steps,
        single=np.zeros(width, dtype=bool) if single is None else np.array(single, dtype=bool),
        least_margin=least_margin,
        relative_margin=float(relative) if np.isnan(given_margin).any() else 0.0,
        flat=detect_flat(rows, sample, lower, upper),
        centre=np.median(typical, axis=0),
        scale=np.where(spread > 0, spread, 1.0),
    )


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


def _require_usable(columns: Sequence[str], lower: Floats, upper: Floats) -> None:
    for name, least, most in zip(columns, lower, upper, strict=True):
        if np.isnan(least):
            raise InputError(f"with no examples, bounds must be given for {name!r}")
        if max(-least, most) > _LARGEST_VALUE:
            raise InputError(f"{name!r} goes beyond ±{_LARGEST_VALUE:g}: rescale that column")
