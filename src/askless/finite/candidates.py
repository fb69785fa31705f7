"""A checked 0/1 table of candidates by tests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from askless.errors import InputError
from askless.points import Bools, Floats, Indices

MOST_CELLS = 10**9


@dataclass(frozen=True, eq=False)
class CandidateTable:
    """`matrix[candidate, test]` is that candidate's answer. Rows may repeat."""

    matrix: Bools
    candidates: tuple[str, ...]
    tests: tuple[str, ...]

    def test_indices(self, given: Iterable[int] | None, what: str) -> Indices:
        """Distinct column indices, in order. None means every column."""
        if given is None:
            return np.arange(len(self.tests))
        try:
            values = np.asarray(list(given))
        except (TypeError, ValueError):
            values = np.array([None])
        if values.dtype.kind not in "iuf" or values.shape[1:] not in ((), (1,)):
            raise InputError(f"{what} must be a list of column indices, not {given!r:.80}")
        self.require_tests(values.ravel(), what)
        return np.unique(values).astype(np.intp)

    def is_test(self, values: Any) -> Bools:
        return (values == np.floor(values)) & (values >= 0) & (values < len(self.tests))

    def tests_among(self, points: Floats) -> Indices:
        return points[self.is_test(points)].astype(np.intp)

    def misses(self, tests: Indices, answers: Bools) -> Bools:
        """For each candidate and each of these answers, whether they differ."""
        return self.matrix.take(tests, axis=1) != answers

    def require_tests(self, values: Any, what: str) -> None:
        for value in values[~self.is_test(values)][:1]:
            raise InputError(
                f"{value:.15g} in {what} is not the index of a test: use whole numbers from 0 to "
                f"{len(self.tests) - 1}, the positions of the table's columns"
            )


def read_candidates(
    table: Any, candidates: Sequence[object] | None = None, tests: Sequence[object] | None = None
) -> CandidateTable:
    """From a 2-D array, or from a pandas or polars table whose columns are named after tests."""
    if isinstance(table, CandidateTable):
        return table
    if hasattr(table, "columns"):
        table, row_names, column_names = _from_frame(table)
        candidates = row_names if candidates is None else candidates
        tests = column_names if tests is None else tests
    try:
        cells = np.asarray(table)
    except ValueError:
        raise InputError("the table's rows differ in length: give each a cell per test") from None
    if cells.ndim != 2 or not cells.size:
        raise InputError(
            "the table needs a row for each candidate and a column for each test, at least one "
            f"of each, but its shape is {cells.shape}"
        )
    if cells.size > MOST_CELLS:
        raise InputError(f"the table has {cells.size:,} cells, and the limit is {MOST_CELLS:,}")
    rows = _names(candidates, cells.shape[0], "candidates")
    columns = _names(tests, cells.shape[1], "tests")
    for name, count in Counter(columns).most_common(1):
        if count > 1:
            raise InputError(f"{count} tests are named {name!r}: give each its own name")
    return CandidateTable(_zeros_and_ones(cells, rows, columns), rows, columns)


def _from_frame(frame: Any) -> tuple[Any, Sequence[object] | None, list[object]]:
    """The cells, and the names of rows and columns. The first column of words names the rows."""
    headers = list(frame.columns)
    if hasattr(frame, "iloc"):
        columns = [frame.iloc[:, position].to_numpy() for position in range(len(headers))]
        names = list(frame.index)
    else:
        columns, names = [column.to_numpy() for column in frame], None
    for position, values in enumerate(columns):
        if len(values) and all(isinstance(cell, str) and cell not in ("0", "1") for cell in values):
            names = list(columns.pop(position))
            del headers[position]
            break
    return np.array(columns).T, names, headers


def _names(given: Sequence[object] | None, count: int, what: str) -> tuple[str, ...]:
    names = tuple(map(str, range(count) if given is None else given))
    if len(names) != count:
        raise InputError(f"{len(names)} names were given for {count} {what}: give one for each")
    return names


def _zeros_and_ones(cells: Any, rows: Sequence[str], columns: Sequence[str]) -> Bools:
    if cells.dtype.kind in "biuf":
        ones, zeros = cells == 1, cells == 0
    else:
        text = cells.astype(str)
        ones, zeros = np.isin(text, ("1", "1.0", "True")), np.isin(text, ("0", "0.0", "False"))
    valid = ones | zeros
    if not valid.all():
        row, column = divmod(int(np.argmin(valid)), len(columns))
        raise InputError(
            f"candidate {rows[row]!r} has '{cells[row, column]}' for test {columns[column]!r}: "
            "every cell must be 0 or 1, apart from one column of names"
        )
    ones.flags.writeable = False
    return ones
