"""The input with its added columns, a piece at a time."""

from __future__ import annotations

import codecs
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from askless.columns import Number
from askless.points import release
from askless.tables.added import Added
from askless.tables.delimited import DelimitedSource
from askless.tables.numeric import spellings
from askless.tables.options import Format
from askless.tables.reading import source_of
from askless.tables.records import split_typed
from askless.tables.sinks import delimited_text, write_batches, write_sheet
from askless.tables.source import Source, column, one_ahead
from askless.tables.table import Table, is_added
from askless.tables.workbook import WorkbookSource


def write_with_marks(file: BinaryIO, kind: Format, table: Table, added: Added) -> None:
    source = source_of(table)
    kept = [at for at, name in enumerate(source.names) if not is_added(name)]
    header = [*(source.header()[at] for at in kept), *added.names]
    if kind == "xlsx" and isinstance(source, WorkbookSource):
        source.require_unchanged()
        rows = zip(source.rows(), added.codes, strict=True)
        write_sheet(
            file, header, ([*(row[at] for at in kept), *added.words[code]] for row, code in rows)
        )
    elif kind in ("csv", "tsv") and isinstance(source, DelimitedSource):
        separator = "\t" if kind == "tsv" else source.separator
        if kind == "csv" and source.format == "tsv" and separator == "\t":
            separator = ","
        if separator == source.separator:
            pieces = _typed_text(source, kept, added)
        else:
            batches = labelled_batches(table, added, numbers=False)
            pieces = delimited_text(header, batches, separator, guard=False)
        _write_encoded(file, one_ahead(pieces), source)
    else:
        numbers = kind in ("parquet", "xlsx")
        write_batches(file, kind, header, labelled_batches(table, added, numbers=numbers))


def labelled_batches(table: Table, added: Added, *, numbers: bool) -> Iterator[pl.DataFrame]:
    """With `numbers`, the used columns that arrived as text hold their values instead."""
    source = source_of(table)
    marks = pl.DataFrame(added.words, schema=added.names, orient="row")
    parsed = {
        kind.name: at
        for at, kind in enumerate(table.description.kinds)
        if numbers and isinstance(kind, Number) and kind.name in source.untyped
    }
    styles = {} if table.kept is None else spellings(source.sample, list(parsed), source)
    start = 0
    for batch in _while_unchanged(source, source.batches()):
        span = slice(start, start + batch.height)
        columns = {cells.name: cells for cells in batch if not is_added(cells.name)}
        for name, at in parsed.items():
            if table.kept is None:
                columns[name] = pl.Series(table.values[span, at].copy())
            else:  # the other cells of a row with a gap are in no point
                columns[name] = styles[name].parse(column(batch, name)).fill_nan(None)
        release(table.values)
        yield pl.DataFrame(columns).hstack(marks[added.codes[span]])
        start = span.stop


def _while_unchanged(source: Source, pieces: Iterator[Any]) -> Iterator[Any]:
    """Checking after each read means that no piece of a changed file is ever passed on."""
    source.require_unchanged()
    for piece in pieces:
        source.require_unchanged()
        yield piece
    source.require_unchanged()


def _typed_text(source: DelimitedSource, kept: Sequence[int], added: Added) -> Iterator[bytes]:
    """Each row's own bytes with its marks after them. No cell is parsed or spelled again."""
    sign = source.separator.encode()
    ending = b"\r\n" if source.typed_header.endswith(b"\r\n") else b"\n"
    width = len(source.names)

    def tail(words: Sequence[str]) -> bytes:
        line = next(delimited_text(words, (), source.separator, guard=True))
        return sign + line.removesuffix(b"\n") + ending

    def only_kept(typed: bytes, count: int) -> bytes:
        typed = typed.rstrip(b"\r\n")
        if count == len(kept) == width:
            return typed
        cells = split_typed(typed, sign) + [b""] * width
        return sign.join([cells[at] for at in kept])

    tails = np.array([tail(mark) for mark in added.words], dtype=object)
    source.require_unchanged()
    yield only_kept(source.typed_header, width) + tail(added.names)
    start = 0
    for chunk in _while_unchanged(source, source.chunks()):
        if chunk.plain:
            lines = chunk.plain.replace(b"\r", b"").split(b"\n")[:-1]
            rows = lines if len(kept) == width else [only_kept(line, width) for line in lines]
        else:
            rows = [only_kept(record.typed, len(record.cells)) for record in chunk.records]
        pieces = rows * 2
        pieces[0::2], pieces[1::2] = rows, tails[added.codes[start : start + len(rows)]].tolist()
        start += len(rows)
        yield b"".join(pieces)


def _write_encoded(file: BinaryIO, pieces: Iterator[bytes], source: DelimitedSource) -> None:
    """In the input's encoding, so that whatever opened the input opens the output."""
    encoder = codecs.getincrementalencoder(source.encoding)()
    if source.has_mark:
        file.write(encoder.encode("\ufeff"))
    for piece in pieces:
        file.write(piece if source.encoding == "utf-8" else encoder.encode(piece.decode()))
