"""The cells of a text file's rows as they were typed, for commands.

Keeping them would cost as much memory as the file, so each is read again when it is asked for.
"""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from askless.columns import Column, Moment
from askless.errors import InputError
from askless.points import Floats, key, locate
from askless.tables.table import Table

if TYPE_CHECKING:
    from askless.tables.source import Source

_MOST_CELLS_SENT = 200_000  # to another process; the rows beyond get plain decimals there
# A decimal comma or a thousands mark is the file's spelling, which a program would not read.
_is_plain = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?").fullmatch


class TypedRows:
    def __init__(self, table: Table, source: Source) -> None:
        self._table, self._source = table, source
        self._positions = [source.names.index(name) for name in table.columns]

    def get(self, point_key: bytes, /) -> dict[str, str] | None:
        table, point = self._table, np.frombuffer(point_key)
        for at in np.flatnonzero(locate(table.values, point[None]) >= 0)[:1].tolist():
            with contextlib.suppress(OSError, InputError, StopIteration):  # the file has changed
                row = at if table.kept is None else int(table.kept[at])
                return self._typed(point, next(self._source.typed_rows(row)))
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process may not have the file, so it gets the cells themselves."""
        table, by_point = self._table, dict[bytes, Any]()
        with contextlib.suppress(OSError, InputError):
            is_kept = table.spread(np.ones(len(table.values), dtype=bool))
            rows = itertools.compress(self._source.typed_rows(0), is_kept)
            points = table.values[: _MOST_CELLS_SENT // len(self._positions)]
            for point, cells in zip(points, rows, strict=False):
                by_point.setdefault(key(point), self._typed(point, cells))
        return dict, (by_point,)

    def _typed(self, point: Floats, row: Sequence[str]) -> dict[str, str]:
        cells = ("".join(row[at : at + 1]).strip() for at in self._positions)
        return {
            column.name: cell
            for column, cell, number in zip(
                self._table.description.kinds, cells, point, strict=True
            )
            if _spells(column, cell, number)
        }


def _spells(column: Column, cell: str, number: float) -> bool:
    try:
        return bool(isinstance(column, Moment) or _is_plain(cell)) and column.number(cell) == number
    except ValueError:
        return False
