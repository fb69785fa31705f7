"""Turn the rows of a source into points, or name the cell that fails."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from askless.columns import Column, Columns, Levels, Moment, Number
from askless.errors import InputError
from askless.points import Floats, Indices, sample_positions, take
from askless.tables import dates, numeric, spelling
from askless.tables.source import Source, column
from askless.tables.store import gather
from askless.tables.table import Table, gap_notes, no_logarithm, with_whole_columns
from askless.tables.typed import TypedRows

_SAMPLE_ROWS = 2048
_MOST_ROWS_TOTALLED = 100_000  # totals come from sheets that people keep by hand
_ROUNDED_TOTAL = 1e-3  # errs toward looking, since the row must also call itself a total
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum):?\s*", re.IGNORECASE)


def new_table(source: Source, description: Columns) -> Table:
    """The table that `description` was made for, with steps that its values show."""
    table = _Encoder(source, description.names, description.kinds, strict=True).table(description)
    sample = take(table.values, sample_positions(len(table.values), _SAMPLE_ROWS))
    kinds = tuple(
        dates.with_tick(kind, numbers) if isinstance(kind, Moment) else kind
        for kind, numbers in zip(description.kinds, sample.T, strict=True)
    )
    typed = TypedRows(table, source) if source.separator else None
    description = with_whole_columns(replace(description, kinds=kinds, typed=typed), sample)
    return replace(table, description=description)


def matching_table(source: Source, names: Sequence[str], description: Columns) -> Table:
    """The source's columns `names` under an earlier description, which may lack some values."""
    source.require_usable(names)
    table = _Encoder(source, names, description.kinds, strict=False).table(description)
    typed = TypedRows(table, source) if source.separator and names == description.names else None
    return replace(table, description=replace(description, typed=typed))


def column_values(source: Source, names: Sequence[str], rows: Sequence[int] | None) -> Floats:
    """Some columns of a small source as numbers. Cells outside `rows` may hold anything."""
    source.require_unchanged()
    frame = pl.concat(source.batches())
    positions = np.arange(frame.height) if rows is None else np.asarray(rows, dtype=int)
    encoder = _Encoder(source, names, [Number(name) for name in names], strict=True, sample=frame)
    return encoder.points(frame[positions], positions)


class _Encoder:
    """Unless it is `strict`, an unknown level or a value with no logarithm is like a gap."""

    def __init__(
        self,
        source: Source,
        names: Sequence[str],
        kinds: Sequence[Column],
        *,
        strict: bool,
        sample: pl.DataFrame | None = None,
    ) -> None:
        self._source, self._strict = source, strict
        self._kinds = dict(zip(names, kinds, strict=True))
        numbers = [name for name, kind in self._kinds.items() if isinstance(kind, Number)]
        self._styles = numeric.spellings(
            source.sample if sample is None else sample, numbers, source
        )
        self._gap_rows: list[Indices] = []
        self._gaps_by_column = Counter[str]()

    def table(self, description: Columns) -> Table:
        values = gather(self._complete_rows(), len(self._kinds))
        self._source.require_unchanged()
        gaps = sum(map(len, self._gap_rows))
        kept = None
        if gaps:
            kept = np.delete(np.arange(len(values) + gaps), np.concatenate(self._gap_rows))
        notes = gap_notes(gaps, self._gaps_by_column, self._strict)
        if any(style.mark == "," for style in self._styles.values()):
            notes = ("Numbers have decimal commas.", *notes)
        table = Table(values, description, self._source, (*self._source.notes, *notes), kept, gaps)
        _refuse_totals(self._source, table)
        return table

    def points(self, batch: pl.DataFrame, rows: range | Indices) -> Floats:
        """With NaN for each gap. `rows` says where the batch's rows are in the source."""
        by_column = np.empty((len(self._kinds), batch.height))
        for values, (name, kind) in zip(by_column, self._kinds.items(), strict=True):
            try:
                values[:] = self._numbers(column(batch, name), name, kind)
            except _BadCell as bad:
                raise self._refusal(int(rows[bad.row]), name, bad) from None
        return np.ascontiguousarray(by_column.T)

    def _complete_rows(self) -> Iterator[Floats]:
        marks = {None if style.truths else style.mark for style in self._styles.values()}
        mark = marks.pop() if len(marks) == 1 else None
        floats = list(self._styles) if mark else []
        texts = [name for name in self._kinds if not mark or name not in self._styles]
        start = 0
        for batch in self._source.batches(floats, mark or ".", texts):
            points = self.points(batch, range(start, start + batch.height))
            if (missing := np.isnan(points)).any():
                has_gap = missing.any(axis=1)
                self._gap_rows.append(start + np.flatnonzero(has_gap))
                counts = missing.sum(axis=0).tolist()
                self._gaps_by_column.update(dict(zip(self._kinds, counts, strict=True)))
                points = points[~has_gap]
            yield points
            start += batch.height

    def _numbers(self, cells: pl.Series, name: str, kind: Column) -> Floats:
        if isinstance(kind, Number):
            return self._plain_numbers(cells, self._styles[name], kind.log)
        if not isinstance(kind, Moment):
            return self._looked_up(self._source.level_texts(cells), kind)
        values = dates.to_numbers(cells, kind)
        doubtful = np.isnan(values) & cells.is_not_null().to_numpy()
        if doubtful.any():
            texts = cells.cast(pl.String) if cells.dtype != pl.Duration else _seconds(cells)
            values[doubtful] = self._looked_up(texts.set(pl.Series(~doubtful), None), kind)[
                doubtful
            ]
        return values

    def _plain_numbers(self, cells: pl.Series, style: spelling.Spelling, log: bool) -> Floats:
        if not numeric.is_numeric(cells):
            cells = self._source.level_texts(cells)
        values, faulty = numeric.to_numbers(cells, style)
        for row in np.flatnonzero(faulty)[:1].tolist():
            raise _BadCell(row, cells[row], numeric.why_no_number(cells[row], values[row], style))
        if log and (values <= 0).any():
            for row in np.flatnonzero(values <= 0)[: int(self._strict)].tolist():
                raise _BadCell(row, cells[row], no_logarithm(values[row]))
            return np.where(values > 0, values, np.nan)
        return values

    def _looked_up(self, texts: pl.Series, kind: Column) -> Floats:
        """Each distinct text is converted once."""
        numbers: dict[str, float] = {}
        for text in texts.drop_nulls().unique(maintain_order=True):
            try:
                numbers[text] = kind.number(self._with_point(text, kind)) if text else np.nan
            except ValueError as error:
                is_gap = text.strip().lower() in spelling.MISSING_WORDS
                if not is_gap and (self._strict or isinstance(kind, Moment)):
                    raise _BadCell(texts.index_of(text) or 0, text, str(error)) from None
        return _replaced(texts, numbers)

    def _with_point(self, text: str, kind: Column) -> str:
        has_comma = self._source.is_file and re.fullmatch("-?[0-9]+,[0-9]+", text)
        return (
            text.replace(",", ".")
            if has_comma and isinstance(kind, Levels) and kind.are_numbers
            else text
        )

    def _refusal(self, row: int, name: str, bad: _BadCell) -> InputError:
        source, problem = self._source, bad.problem
        if row == 0 and source.is_file and not re.match(spelling.NUMBER_LIKE, str(bad.cell)):
            problem += (
                ". To skip a row of units, set the units_row option (--units-row); for a row of "
                "names, set header_row"
            )
        return InputError(f"{source.what}, {source.place(row)}, column {name!r}: {problem}")


class _BadCell(Exception):
    def __init__(self, row: int, cell: object, problem: str) -> None:
        self.row, self.cell, self.problem = row, cell, problem


def _seconds(durations: pl.Series) -> pl.Series:
    return durations.dt.total_nanoseconds().cast(pl.String) + " ns"


def _replaced(texts: pl.Series, numbers: Mapping[str, float]) -> Floats:
    if not numbers:
        return np.full(len(texts), np.nan)
    return texts.replace_strict(numbers, default=None, return_dtype=pl.Float64).to_numpy()


def _refuse_totals(source: Source, table: Table) -> None:
    """A row of totals is no point: it would stretch the bounds far beyond the data."""
    values = table.values
    if not source.untyped or not 2 < len(values) <= _MOST_ROWS_TOTALLED:
        return
    with np.errstate(over="ignore", invalid="ignore"):
        adds_up = np.isclose(values[:-1].sum(axis=0), values[-1], rtol=_ROUNDED_TOTAL)
    # Rows with a gap are in the total too, so that the others need not add up to it.
    if (
        not table.gaps
        and not adds_up[[isinstance(k, Number) for k in table.description.kinds]].any()
    ):
        return
    if table.gaps and not (values[-1] > values[:-1].max(axis=0)).any():
        return
    row = len(values) - 1 if table.kept is None else int(table.kept[-1])
    for word in filter(_TOTAL.fullmatch, map(str, pl.concat(source.batches()).row(row))):
        raise InputError(
            f"{source.what}, {source.place(row)} says {word!r} and adds up the rows above it: "
            "delete that row"
        )
