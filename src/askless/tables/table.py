"""The points that the oracle may see, and the names of their columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from askless.columns import Columns, column_position, find_column
from askless.columns.names import folded, listed
from askless.errors import InputError
from askless.points import Floats, Indices

if TYPE_CHECKING:
    from askless.tables.source import Source

MAX_COLUMNS = 1000
LABEL_COLUMN = "askless_label"
SOURCE_COLUMN = "askless_source"
FAILS_COLUMN = "askless_fails"

Verdicts = NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class Table:
    """The complete rows of an input as points, and the input itself."""

    values: Floats  # (rows, columns), finite and C-contiguous; mapped from disk when large
    description: Columns
    source: Source | NDArray[Any] | None = field(repr=False)
    notes: tuple[str, ...] = ()  # sentences on what was detected
    kept: Indices | None = None  # where each point is in the input; None if no row has a gap
    gaps: int = 0  # the rows that are not kept

    @classmethod
    def of(
        cls, values: Floats, description: Columns, kept: Indices | None = None, gaps: int = 0
    ) -> Table:
        """Points that come from no input, such as those of a journal."""
        return cls(values, description, None, (), kept, gaps)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.description.names

    @property
    def named(self) -> bool:
        """False for arrays, whose columns are x0, x1..."""
        return self.description.named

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


def with_whole_columns(description: Columns, sample: Floats) -> Columns:
    """Columns in which these points have only whole numbers give int."""
    whole = (np.rint(sample) == sample).all(axis=0) & bool(len(sample))
    return description.with_steps(whole)


def gap_notes(gaps: int, by_column: Mapping[str, int], strict: bool) -> tuple[str, ...]:
    if not gaps:
        return ()
    rows = "1 row has" if gaps == 1 else f"{gaps:,} rows have"
    cause = "an empty cell" if strict else "an empty cell or a value that was never seen"
    names = sorted((name for name in by_column if by_column[name]), key=lambda n: -by_column[n])
    return (f"Left unknown: {rows} {cause}, in {listed(names)}.",)


def no_logarithm(number: float) -> str:
    return f"{number:g} has no logarithm. Drop the row, or take the column out of the log option"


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
        raise InputError(f"{what} has no column")
    if count > MAX_COLUMNS:
        raise InputError(
            f"{what} has too many columns, as the limit is {MAX_COLUMNS:,}: "
            "choose some with the columns option"
        )


def own_name(name: str, columns: Sequence[str]) -> str:
    """The name of a column that askless adds to a sheet, kept apart from the user's columns."""
    return name if find_column(name, columns) is None else f"askless_{name}"


def measurement_name(name: str, columns: Sequence[str]) -> str:
    """The name of the column that holds a measurement."""
    is_taken = find_column(name, ["id", "answer"]) is not None
    return f"askless_measured_{name}" if is_taken else own_name(name, columns)
