"""The numbers that the oracle may see, and the names of their columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from askless.errors import InputError
from askless.points import Bools, Floats
from askless.space.options import column_position

if TYPE_CHECKING:
    from askless.tables.source import Source

MAX_COLUMNS = 1000
LABEL_COLUMN = "askless_label"
SOURCE_COLUMN = "askless_source"
ADDED_COLUMNS = (LABEL_COLUMN, SOURCE_COLUMN)
EXACT_INTEGERS = 2**53  # float64 holds every integer below this, and only some above

# What the added columns can say about a row; `mark_codes` gives positions in this.
MARKS = (
    ("unknown", ""),
    ("yes", "inferred"),
    ("yes", "asked"),
    ("no", "inferred"),
    ("no", "asked"),
)

Verdicts = NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of finite numbers, and the input that they came from."""

    values: Floats  # (rows, columns), C-contiguous; mapped from disk when large
    columns: tuple[str, ...]
    named: bool  # False for arrays, whose columns are x0, x1...
    integer: bool  # the input was an array of integers or bools
    single: tuple[bool, ...]  # for each column, whether the input held it as float32
    source: Source | NDArray[Any] = field(repr=False)
    notes: tuple[str, ...] = ()  # sentences on what was detected


def mark_codes(table: Table, verdicts: Verdicts, asked: Bools) -> NDArray[np.uint8]:
    """Each row's position in MARKS."""
    if not len(verdicts) == len(asked) == len(table.values):
        raise ValueError(f"{len(verdicts)} labels for {len(table.values)} rows")
    codes = (verdicts > 0).view(np.uint8) + (verdicts < 0).view(np.uint8) * np.uint8(3)
    codes += asked & (verdicts != 0)
    return codes


def default_names(count: int) -> tuple[str, ...]:
    return tuple(f"x{position}" for position in range(count))


def is_added(name: str) -> bool:
    return _folded(name) in ADDED_COLUMNS


def find_column(name: object, names: Sequence[str]) -> str | None:
    """The column of exactly this name, else the only one that differs in case or spaces."""
    if str(name) in names:
        return str(name)
    alike = [other for other in names if _folded(other) == _folded(str(name))]
    if len(alike) > 1:
        raise InputError(f"the column {name!r} could be any of {alike}: spell it exactly")
    return alike[0] if alike else None


def pick_columns(wanted: Sequence[str], names: Sequence[str], what: str) -> tuple[str, ...]:
    """The input's own spelling of each wanted column."""
    picked = tuple(
        find_column(name, names) or names[column_position(name, names, f"{what}: this run")]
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


def _folded(name: str) -> str:
    # The apostrophe is the one that keeps a name such as -x from being a formula in a CSV file.
    return "".join(name.removeprefix("'").split()).casefold()
