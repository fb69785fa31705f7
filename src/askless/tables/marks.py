"""Reading back the words beside the numbers: a written table's labels, and known answers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from askless.answers import Answer, Outcome
from askless.columns import find_column
from askless.criteria import Criteria
from askless.errors import InputError
from askless.points import Bools, Floats
from askless.tables.table import (
    FAILS_COLUMN,
    LABEL_COLUMN,
    SOURCE_COLUMN,
    Table,
    Verdicts,
    measurement_name,
    own_name,
)

if TYPE_CHECKING:
    import polars as pl

    from askless.tables.source import Source

_VERDICTS = {"yes": 1, "no": -1, "unknown": 0}
_SOURCES = {"asked": 1, "estimated": 2}


class Marks(NamedTuple):
    """What `write_labelled` was given, with an entry for every row of the input."""

    verdicts: Verdicts
    asked: Bools
    estimated: Bools
    failed_criterion: list[str] | None


def read_labels(table: Table) -> Marks:
    """The columns that askless added to a labelled table."""
    source = _source(table)
    verdicts, start = np.zeros(table.row_count, dtype=np.int8), 0
    for words in _words(table, LABEL_COLUMN):
        codes = words.replace_strict(_VERDICTS, default=2).to_numpy()
        for row in np.flatnonzero(codes == 2)[:1].tolist():
            raise _unreadable(table, start + row, words[row], "yes, no or unknown")
        verdicts[start : start + len(words)] = codes
        start += len(words)
    sources = np.zeros(len(verdicts), dtype=np.int8)
    if find_column(SOURCE_COLUMN, source.names):
        parts = _words(table, SOURCE_COLUMN)
        sources = np.concatenate([w.replace_strict(_SOURCES, default=0).to_numpy() for w in parts])
    fails = None
    if find_column(FAILS_COLUMN, source.names):
        # An apostrophe may have kept a name from being a formula.
        parts = (names.str.replace("^'([-=+@])", "$1") for names in _texts(table, FAILS_COLUMN))
        fails = [name for names in parts for name in names.to_list()]
    return Marks(verdicts, sources == _SOURCES["asked"], sources == _SOURCES["estimated"], fails)


def read_outcomes(table: Table, criteria: Criteria) -> list[tuple[Floats, Outcome]]:
    """The points with a yes, a no or measurements, or else a labelled table's asked rows.

    Inferred labels are never taken for answers: they hold only under their own assumption.
    """
    from askless.tables.outcomes import outcomes_in

    source, columns = _source(table), table.columns
    results = [own_name("answer", columns), *(measurement_name(n, columns) for n in criteria.names)]
    has_results = any(find_column(name, source.names) for name in results)
    if not has_results and find_column(LABEL_COLUMN, source.names):
        marks = read_labels(table)
        outcomes = {
            row: Outcome(Answer.YES if marks.verdicts[row] > 0 else Answer.NO)
            for row in np.flatnonzero(marks.asked & (marks.verdicts != 0)).tolist()
        }
    else:
        outcomes = {
            row: outcome
            for row, outcome in enumerate(outcomes_in(source, columns, criteria))
            if outcome is not None and outcome.answer in (Answer.YES, Answer.NO)
        }
    at = table.spread(np.arange(len(table.values)), -1)
    return [(np.array(table.values[at[row]]), o) for row, o in outcomes.items() if at[row] >= 0]


def origin_of(table: Table) -> dict[str, Any] | None:
    """How to read a table from its file again, if it came from one."""
    path, options = getattr(table.source, "origin", None), getattr(table.source, "options", None)
    return (
        {"path": str(path), "options": asdict(options)}
        if options and isinstance(path, Path)
        else None
    )


def _source(table: Table) -> Source:
    if table.source is None or isinstance(table.source, np.ndarray):
        raise InputError("an array has no column of answers or labels: give a table with names")
    return table.source


def _words(table: Table, name: str) -> Iterator[pl.Series]:
    return (texts.str.to_lowercase() for texts in _texts(table, name))


def _texts(table: Table, name: str) -> Iterator[pl.Series]:
    from askless.tables.source import as_text, column

    source = _source(table)
    if (found := find_column(name, source.names)) is None:
        raise InputError(f"{source.what} needs a column named {name}, and has {source.names}")
    source.require_usable([found])
    for batch in source.batches(texts=[found]):
        yield as_text(column(batch, found)).fill_null("").str.strip_chars()


def _unreadable(table: Table, row: int, word: str, expected: str) -> InputError:
    source = _source(table)
    return InputError(f"{source.what}, {source.place(row)}: {word!r} is not {expected}")
