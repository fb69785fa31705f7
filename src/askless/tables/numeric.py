"""Decide which columns hold numbers, and convert them or name the cell that fails."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from askless.errors import InputError
from askless.points import Floats, Indices
from askless.tables import spelling
from askless.tables.arrays import inexact
from askless.tables.source import Source, column
from askless.tables.spelling import Spelling
from askless.tables.store import gather
from askless.tables.table import (
    EXACT_INTEGERS,
    MAX_COLUMNS,
    Table,
    is_added,
    pick_columns,
    require_width,
)

_SAMPLE_CELLS = 50_000  # enough to tell what a column is; every later cell is still checked
_NAMES_SHOWN = 8
_MOST_ROWS_TOTALLED = 100_000  # totals come from sheets that people keep by hand
_ROUNDED_TOTAL = 1e-3  # errs toward looking, since the row must also call itself a total
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum):?\s*", re.IGNORECASE)


def source_table(source: Source, columns: Sequence[str] | None) -> Table:
    sample = _sample(source)
    inputs = [name for name in source.names if not is_added(name)]
    if columns is None:
        numeric = (name for name in inputs if _holds_numbers(sample, name, source))
        used = tuple(itertools.islice(numeric, MAX_COLUMNS + 1))  # one too many is enough to refuse
        left_out = [name for name in inputs if name not in used]
        if left_out and not used:
            raise InputError(
                f"{source.what} has no column of numbers, only {_listed(left_out)}. If these are "
                "numbers, name them with the columns option. " + " ".join(source.notes)
            )
    else:
        used, left_out = pick_columns(columns, source.names, source.what), []
        for name in filter(is_added, used):
            raise InputError(f"{name} is written by askless and cannot be one of the columns")
    require_width(len(used), source.what)
    spellings = _spellings(sample, used, source)
    values = gather(_blocks(source, spellings), len(used))
    source.require_unchanged()
    _refuse_totals(source, values)
    notes = list(source.notes)
    if any(style.mark == "," for style in spellings.values()):
        notes.append("Numbers have decimal commas.")
    if left_out:
        notes.append(f"Left out as text, and copied to the output: {_listed(left_out)}.")
    single = tuple(sample[name].dtype == pl.Float32 for name in used)
    return Table(
        values, used, named=True, integer=False, single=single, source=source, notes=tuple(notes)
    )


def column_values(source: Source, names: Sequence[str], rows: Sequence[int] | None) -> Floats:
    """Some columns of a small source as numbers. Cells outside `rows` may hold anything."""
    source.require_unchanged()
    frame = pl.concat(source.batches())
    positions = np.arange(frame.height) if rows is None else np.asarray(rows, dtype=int)
    spellings = _spellings(frame, names, source)
    return _convert(frame[positions], spellings, source, positions)


def _refuse_totals(source: Source, values: Floats) -> None:
    """A row of totals is no point: it would stretch the bounds far beyond the data."""
    if not source.untyped or not 2 < len(values) <= _MOST_ROWS_TOTALLED:
        return
    with np.errstate(over="ignore", invalid="ignore"):
        if not np.isclose(values[:-1].sum(axis=0), values[-1], rtol=_ROUNDED_TOTAL).any():
            return
    last = pl.concat(source.batches()).row(-1)
    for word in filter(_TOTAL.fullmatch, map(str, last)):
        raise InputError(
            f"{source.what}, {source.place(len(values) - 1)} says {word!r} and adds up the rows "
            "above it: delete that row"
        )


def _sample(source: Source) -> pl.DataFrame:
    return next(source.batches()).head(max(50, _SAMPLE_CELLS // max(1, len(source.names))))


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(map(repr, names[:_NAMES_SHOWN])) + (f" and {more} more" if more > 0 else "")


def _is_numeric(cells: pl.Series) -> bool:
    return cells.dtype.is_numeric() or cells.dtype == pl.Boolean


def _filled(cells: pl.Series) -> pl.Series:
    cells = cells.drop_nulls().str.strip_chars()
    return cells.filter(~cells.str.to_lowercase().is_in(spelling.MISSING_WORDS))


def _holds_numbers(sample: pl.DataFrame, name: str, source: Source) -> bool:
    """Errs toward yes: a doubtful column then fails on a named cell, and is not dropped unseen."""
    cells = column(sample, name)
    if name in source.nameless:
        return False
    if cells.dtype != pl.String:
        return _is_numeric(cells) and not (source.is_file and _inexact(cells, _cast(cells)).any())
    untyped = name in source.untyped
    if cells.is_empty():
        return untyped
    filled = _filled(cells)
    if untyped and spelling.are_truths(filled):
        return True
    count = filled.str.contains(spelling.NUMBER_LIKE).sum()
    if not untyped and count == cells.count():
        return False  # someone chose to store these as text: no stray word made them so
    return count > 0 and 2 * count >= len(filled) and not _are_codes(filled, source)


def _are_codes(cells: pl.Series, source: Source) -> bool:
    """Whether these are ids: no fractions, and some zero-padded or too long for a float."""
    if cells.str.contains("[0-9][.,][0-9]").any():
        return False
    too_long = source.is_file and _inexact(cells, _cast(cells)).any()
    return bool(too_long or cells.str.contains("^0[0-9]+$").any())


def _cast(cells: pl.Series) -> Floats:
    return cells.cast(pl.Float64, strict=False).to_numpy()


def _inexact(cells: pl.Series, values: Floats) -> np.ndarray:
    """Which cells are integers that `values` has rounded."""
    rounded = np.zeros(len(values), dtype=bool)
    if cells.dtype.is_float():
        return rounded
    large = np.flatnonzero(np.isfinite(values) & (np.abs(values) >= EXACT_INTEGERS))
    for row, cell in zip(large, cells.gather(large).cast(pl.String), strict=True):
        if re.match(spelling.INTEGER, cell.strip()) and int(cell) != int(values[row]):
            rounded[row] = True
            break  # callers need only the first
    return rounded


def _spellings(sample: pl.DataFrame, names: Sequence[str], source: Source) -> dict[str, Spelling]:
    """One decimal mark holds for the whole table; thousands marks must show in each column."""
    columns = {name: column(sample, name) for name in names}
    texts = {name: _filled(cells) for name, cells in columns.items() if cells.dtype == pl.String}
    spellings = dict.fromkeys(names, Spelling())
    if not texts:
        return spellings
    mark = source.decimal or spelling.decimal_mark(pl.concat(texts.values()))
    # Semicolons come from places where 1.234 means 1234, and tabs come from anywhere.
    doubt = source.separator == ";" or (
        source.separator == "\t" and any(map(spelling.may_be_thousands, texts.values()))
    )
    if mark is None and not doubt:
        mark = "."
    # Outside text files, a true number can arrive as 1.234 beside text with decimal commas.
    can_group = mark == "." or (mark == "," and bool(source.separator))
    for name, cells in texts.items():
        grouped = bool(source.decimal) or (can_group and spelling.shows_grouping(cells, str(mark)))
        spellings[name] = Spelling(mark, grouped, spelling.are_truths(cells))
    return spellings


def _blocks(source: Source, spellings: Mapping[str, Spelling]) -> Iterator[Floats]:
    mark = next(iter(spellings.values())).mark
    plain = all(style.mark == mark and not style.truths for style in spellings.values())
    start = 0
    for batch in source.batches(list(spellings), mark) if mark and plain else source.batches():
        yield _convert(batch, spellings, source, range(start, start + batch.height))
        start += batch.height


def _convert(
    batch: pl.DataFrame, spellings: Mapping[str, Spelling], source: Source, rows: range | Indices
) -> Floats:
    by_column = np.empty((len(spellings), batch.height))
    for values, (name, style) in zip(by_column, spellings.items(), strict=True):
        cells = column(batch, name)
        if cells.dtype not in (pl.String, pl.Null) and not _is_numeric(cells):
            raise InputError(
                f"{source.what}, column {name!r} holds {cells.dtype} values, not numbers: "
                "convert it, or leave it out of the columns option"
            )
        values[:] = _cast(style.parse(cells) if cells.dtype == pl.String else cells)
        for at in np.flatnonzero(~np.isfinite(values) | _inexact(cells, values))[:1].tolist():
            place = f"{source.what}, {source.place(int(rows[at]))}, column {name!r}"
            problem = _problem(cells[at], values[at], style)
            if rows[at] == 0 and source.is_file and not any(map(str.isdigit, str(cells[at]))):
                problem += ". A row of units must go; for a row of names, set the header_row option"
            raise InputError(f"{place}: {problem}")
    return np.ascontiguousarray(by_column.T)


def _problem(cell: object, value: float, style: Spelling) -> str:
    text = "" if cell is None else str(cell).strip()
    if np.isfinite(value):
        return inexact(text)
    if re.match(spelling.AMBIGUOUS, text):
        whole, fraction = re.split("[.,]", text)
        return (
            f"{text!r} could mean {whole}{fraction} or {whole} and {fraction} thousandths. "
            "Set the decimal option to '.' or ','"
        )
    if re.match(spelling.NUMBER, text) and np.isnan(value):
        return (
            f"{text!r} is not a plain number with the decimal mark {style.mark or '.'!r}. "
            "Use one mark throughout, and set the decimal option to allow thousands marks"
        )
    problem = f"{text[:60]!r} is not a finite number" if text else "the value is missing"
    return f"{problem}. Correct it, drop the row, or choose other columns with the columns option"
