"""Arrays and nested lists of numbers as tables, with NumPy alone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askless.columns import Columns, Number, default_names
from askless.columns.kinds import EXACT_INTEGERS, NUMBER_TYPES, inexact, is_rounded
from askless.errors import InputError
from askless.points import Bools, Floats, blocks, sample_positions
from askless.tables.choices import Choices
from askless.tables.table import Table, gap_notes, no_logarithm, require_width, with_whole_columns

_SAMPLE_ROWS = 2048


def holds_numbers(array: NDArray[Any]) -> bool:
    if array.dtype == object:
        return all(cell is None or isinstance(cell, NUMBER_TYPES) for cell in array.flat)
    return array.dtype.kind in "biuf"


def new_table(array: NDArray[Any], choices: Choices, what: str) -> Table:
    names = default_names(array.shape[1])
    used = choices.picked(names, what)
    used = names if used is None else used
    require_width(len(used), what)
    cells = array if used == names else array[:, [names.index(name) for name in used]]
    kinds = choices.with_logs([Number(name, single=cells.dtype == np.float32) for name in used])
    description = Columns(kinds, named=False, integer=cells.dtype.kind in "biu")
    table = _table(cells, description, what, strict=True)
    sample = table.values[sample_positions(len(table.values), _SAMPLE_ROWS)]
    return replace(table, description=with_whole_columns(description, sample), source=array)


def matching_table(array: NDArray[Any], description: Columns, what: str) -> Table:
    return _table(array, description, what, strict=False)


def _table(cells: NDArray[Any], description: Columns, what: str, *, strict: bool) -> Table:
    """NaN, None and masked cells are gaps. Unless `strict`, so are values with no logarithm."""
    try:
        values = np.ascontiguousarray(cells, dtype=float)
    except OverflowError:
        raise InputError(f"{what} holds an integer beyond 1e308: rescale that column") from None
    if np.ma.is_masked(cells):
        values = np.where(np.ma.getmaskarray(cells), np.nan, values)

    def refuse(wrong: Bools, problem: Callable[[Any], str]) -> None:
        for row, at in np.argwhere(wrong)[:1]:
            place = f"{what}, row {row} (counting from 0), column {description.names[at]}"
            raise InputError(f"{place}: {problem(cells[row, at])}")

    if cells.dtype.kind in "iuO":
        large = (values >= EXACT_INTEGERS) | (values <= -EXACT_INTEGERS)
        large &= np.isfinite(values)
        large[large] = list(map(is_rounded, cells[large]))
        refuse(large, inexact)
    log = description.log
    if all(_is_complete(block, log) for _, block in blocks(values)):
        return Table(values, description, cells)
    refuse(np.isinf(values), lambda cell: f"{cell} is not a finite number")
    refuse((values <= 0) & log & strict, no_logarithm)
    missing = np.isnan(values) | ((values <= 0) & log)
    kept = np.flatnonzero(~missing.any(axis=1))
    gaps, counts = len(values) - len(kept), missing.sum(axis=0).tolist()
    notes = gap_notes(gaps, dict(zip(description.names, counts, strict=True)), strict)
    return Table(values[kept], description, cells, notes, kept, gaps)


def _is_complete(block: Floats, log: Bools) -> bool:
    return bool(np.isfinite(block).all() and (block[:, log] > 0).all())


def two_dimensional(data: Any, what: str) -> NDArray[Any]:
    try:
        array = data if np.ma.is_masked(data) else np.asarray(data)
    except ValueError:
        lengths = [len(row) if hasattr(row, "__len__") else 1 for row in data]
        for row, length in enumerate(lengths):
            if length != lengths[0]:
                raise InputError(
                    f"{what} is ragged: row 0 has {lengths[0]} values and row {row} has {length}"
                ) from None
        raise InputError(f"{what} must hold one value in each cell, not lists") from None
    if array.ndim == 0:
        raise InputError(
            f"{what} must be a 2-D array, a list of dicts, a pandas, polars or Arrow table, or the "
            f"path of a file, not {type(data).__name__}"
        )
    if array.ndim != 2:
        raise InputError(
            f"{what} must be 2-D, with one row for each point, but its shape is {array.shape}. "
            "Use reshape(-1, 1) for one column or reshape(1, -1) for one row"
        )
    if array.dtype.kind == "c":
        raise InputError(f"{what} holds complex numbers: give their parts as separate columns")
    if not isinstance(data, list | tuple):
        return array
    # NumPy gives a list one type: a word makes every cell text, and a float rounds large integers.
    rounded = array.dtype.kind == "f" and (np.abs(array) >= EXACT_INTEGERS).any()
    return np.array(data, dtype=object) if rounded or array.dtype.kind in "US" else array
