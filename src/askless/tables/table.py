"""The numbers that the oracle may see, and the names of their columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from askless.columns import Columns, column_position, default_names, find_column
from askless.columns.kinds import EXACT_INTEGERS
from askless.columns.names import folded
from askless.errors import InputError
from askless.points import Floats, Indices

if TYPE_CHECKING:
    from askless.tables.source import Source

__all__ = ["EXACT_INTEGERS", "default_names", "find_column"]

MAX_COLUMNS = 1000
LABEL_COLUMN = "askless_label"
SOURCE_COLUMN = "askless_source"
FAILS_COLUMN = "askless_fails"

Verdicts = NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class Table:
    """The complete rows of an input as points, and the input itself."""

    values: Floats  # (rows, columns), finite and C-contiguous; mapped from disk when large
    columns: tuple[str, ...]
    named: bool
    integer: bool
    single: tuple[bool, ...]
    source: Source | NDArray[Any] = field(repr=False)
    notes: tuple[str, ...] = ()  # sentences on what was detected
    kept: Indices | None = None  # where each point is in the input; None if no row has a gap
    gaps: int = 0  # the rows that are not kept
    described: Columns | None = None

    @classmethod
    def of(cls, values: Floats, description: Columns) -> Table:
        """Points that come from no input, such as those of a journal."""
        d = description
        return cls(values, d.names, d.named, d.integer, tuple(d.single), values, described=d)

    @property
    def description(self) -> Columns:
        if self.described is not None:
            return self.described
        whole = (self.values[:2048] % 1 == 0).all(axis=0) & bool(len(self.values))
        return Columns.from_format_1(self.columns, self.named, self.integer, self.single, whole)

    @property
    def row_count(self) -> int:
        return len(self.values) + self.gaps

    def spread(self, by_point: NDArray[Any], fill: Any = 0) -> NDArray[Any]:
        """From one entry for each point to one for each row of the input."""
        if self.kept is None:
            return by_point
        by_row = np.full((self.row_count, *by_point.shape[1:]), fill, dtype=by_point.dtype)
        by_row[self.kept] = by_point
        return by_row


def is_added(name: str) -> bool:
    return folded(name) in (LABEL_COLUMN, SOURCE_COLUMN, FAILS_COLUMN)


def pick_columns(wanted: Sequence[str], names: Sequence[str], what: str) -> tuple[str, ...]:
    """The input's own spelling of each wanted column."""
    picked = tuple(
        names[column_position(name, names, f"{what}: this run")]
        for name in ([wanted] if isinstance(wanted, str) else wanted)
    )
    require_distinct(picked, "the columns option")
    return picked


def require_distinct(names: Sequence[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{what} has the column {name!r} {count} times: names must differ")


def require_width(count: int, what: str) -> None:
    if not count:
        raise InputError(f"{what} has no column of numbers")
    if count > MAX_COLUMNS:
        raise InputError(
            f"{what} has too many columns of numbers, as the limit is {MAX_COLUMNS:,}: "
            "choose some with the columns option"
        )
