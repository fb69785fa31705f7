"""Arrays and nested lists as tables, with NumPy alone."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askless.errors import InputError
from askless.points import blocks
from askless.tables.table import EXACT_INTEGERS, Table, default_names, pick_columns, require_width

NUMBER_TYPES = (numbers.Real, Decimal, np.bool_)


def array_table(data: Any, columns: Sequence[str] | None, what: str) -> Table:
    array = _two_dimensional(data, what)
    names = default_names(array.shape[1])
    used = names if columns is None else pick_columns(columns, names, what)
    require_width(len(used), what)
    where = slice(None) if columns is None else [names.index(name) for name in used]
    cells = array[:, where] if used != names else array

    def refuse(row: int, column: int, problem: str) -> InputError:
        return InputError(f"{what}, row {row} (counting from 0), column {used[column]}: {problem}")

    if np.ma.is_masked(data):
        for row, column in np.argwhere(data.mask[:, where])[:1]:
            raise refuse(row, column, "the value is masked. Fill it in or drop the row")
    if cells.dtype.kind not in "biuf":
        for (row, column), cell in np.ndenumerate(cells):
            if not isinstance(cell, NUMBER_TYPES):
                raise refuse(row, column, f"{cell!r} is not a number")
    try:
        values = np.ascontiguousarray(cells, dtype=float)
    except OverflowError:
        raise InputError(f"{what} holds an integer beyond 1e308: rescale that column") from None
    for span, block in blocks(values):
        if not np.isfinite(block).all():
            row, column = np.argwhere(~np.isfinite(block))[0]
            problem = f"{block[row, column]} is not a finite number. Fill it in or drop the row"
            raise refuse(span.start + row, column, problem)
    if cells.dtype.kind in "iuO":
        for row, column in np.argwhere((values >= EXACT_INTEGERS) | (values <= -EXACT_INTEGERS)):
            cell = cells[row, column]
            if isinstance(cell, numbers.Integral) and int(cell) != int(values[row, column]):
                raise refuse(row, column, inexact(cell))
    integer, single = cells.dtype.kind in "biu", (cells.dtype == np.float32,) * len(used)
    return Table(values, used, named=False, integer=integer, single=single, source=array)


def inexact(integer: object) -> str:
    return (
        f"{integer} has more digits than a 64-bit float holds. Subtract an offset, or, "
        "if it is an id, leave it out with the columns option"
    )


def _two_dimensional(data: Any, what: str) -> NDArray[Any]:
    try:
        array = np.asarray(data)
    except ValueError:
        lengths = [len(row) if hasattr(row, "__len__") else 1 for row in data]
        for row, length in enumerate(lengths):
            if length != lengths[0]:
                raise InputError(
                    f"{what} is ragged: row 0 has {lengths[0]} values and row {row} has {length}"
                ) from None
        raise InputError(f"{what} must hold one number in each cell, not lists") from None
    if array.ndim == 0:
        raise InputError(
            f"{what} must be a 2-D array, a pandas, polars or Arrow table, or the path of a file, "
            f"not {type(data).__name__}"
        )
    if array.ndim != 2:
        raise InputError(
            f"{what} must be 2-D, with one row for each point, but its shape is {array.shape}. "
            "Use reshape(-1, 1) for one column or reshape(1, -1) for one row"
        )
    if not isinstance(data, list | tuple):
        return array
    # NumPy gives a list one type: a word makes every cell text, and a float rounds large integers.
    rounded = array.dtype.kind == "f" and (np.abs(array) >= EXACT_INTEGERS).any()
    return np.array(data, dtype=object) if rounded or array.dtype.kind in "US" else array
