"""A small file as text, for sheets that a person has filled in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from askless.answers import Outcome
from askless.columns import find_column
from askless.criteria import Criteria
from askless.errors import InputError
from askless.points import Floats
from askless.tables.table import pick_columns

if TYPE_CHECKING:
    from askless.tables.source import Source


@dataclass(frozen=True)
class Cells:
    """Names are matched exactly, or else ignoring case and spaces. Empty rows are not counted."""

    columns: dict[str, list[str]]  # without surrounding spaces; an empty cell is ""
    source: Source

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.columns)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.source.notes

    def find(self, name: str) -> str | None:
        """The file's spelling of this column, or None if it has none."""
        return find_column(name, self.names)

    def text(self, name: str) -> list[str]:
        names = pick_columns([name], self.names, self.source.what)
        self.source.require_usable(names)
        return self.columns[names[0]]

    def numbers(self, columns: Sequence[str], rows: Sequence[int] | None = None) -> Floats:
        """These columns as finite numbers, in all rows or only those at the given positions."""
        from askless.tables.encoding import column_values

        names = pick_columns(columns, self.names, self.source.what)
        self.source.require_usable(names)
        values = column_values(self.source, names, rows)
        for row, at in np.argwhere(np.isnan(values))[:1].tolist():
            place = self.place(row if rows is None else rows[row])
            raise InputError(f"{place}, column {names[at]!r}: the value is missing")
        return values

    def outcomes(self, columns: Sequence[str], criteria: Criteria) -> list[Outcome | None]:
        """What is filled in beside these columns in each row."""
        from askless.tables.outcomes import outcomes_in

        return outcomes_in(self.source, columns, criteria)

    def place(self, row: int) -> str:
        """The file and line of a row, for a message."""
        return f"{self.source.what}, {self.source.place(row)}"
