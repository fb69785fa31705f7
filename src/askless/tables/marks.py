"""Reading back the words beside the numbers: a written table's labels, and known answers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from askless.answers import Answer, Answered
from askless.columns import find_column
from askless.errors import InputError
from askless.points import Bools
from askless.tables.table import FAILS_COLUMN, LABEL_COLUMN, SOURCE_COLUMN, Table, Verdicts

if TYPE_CHECKING:
    import polars as pl

    from askless.tables.source import Source

_VERDICTS = {"yes": 1, "no": -1, "unknown": 0}
_SOURCES = {"asked": 1, "estimated": 2}


def own_name(name: str, columns: Sequence[str]) -> str:
    """The name of a column that askless adds to a sheet, kept apart from the user's columns."""
    return name if find_column(name, columns) is None else f"askless_{name}"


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
        fails = [name for names in _texts(table, FAILS_COLUMN) for name in names.to_list()]
    return Marks(verdicts, sources == _SOURCES["asked"], sources == _SOURCES["estimated"], fails)


def read_marks(table: Table) -> tuple[Verdicts, Bools]:
    return read_labels(table)[:2]


def read_answers(table: Table) -> list[Answered]:
    """The rows with a yes or no under `answer`, or a labelled table's asked rows.

    Inferred labels are never taken for answers: they hold only under their own assumption.
    """
    name, names = own_name("answer", table.columns), _source(table).names
    if find_column(name, names) is None and find_column(LABEL_COLUMN, names) is not None:
        verdicts, asked = read_marks(table)
        rows = np.flatnonzero(asked & (verdicts != 0))
        return [Answered(np.array(table.values[row]), bool(verdicts[row] > 0)) for row in rows]
    answers = []
    for row, word in enumerate(word for words in _words(table, name) for word in words):
        answer = Answer.of_text(word.removesuffix(".0"))
        if answer is Answer.YES or answer is Answer.NO:
            answers.append(Answered(np.array(table.values[row]), answer is Answer.YES))
        elif word not in ("", "skip", "failed", "unknown"):
            raise _unreadable(table, row, word, "yes, no, skip or empty")
    return answers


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
