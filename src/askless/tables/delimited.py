"""CSV and TSV files, read in chunks.

A chunk in which each line is plainly one row goes to polars. Any other goes to the `csv` module,
which is slower but knows line numbers. Reading and writing share the chunks, so they agree on
which lines are rows.
"""

from __future__ import annotations

import codecs
import io
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from askless.columns.kinds import EXACT_INTEGERS
from askless.errors import InputError
from askless.tables.files import FileSource
from askless.tables.layout import HEAD_ROWS, Layout, extent, find_layout
from askless.tables.options import SEPARATOR_NAMES, FilePath, ReadOptions
from askless.tables.records import Record, count_plain_lines, read_records, undecodable
from askless.tables.source import one_ahead
from askless.tables.spaced import as_tabs, spaced_records

CHUNK_BYTES = 1 << 22

_SEPARATORS = "\t;|,"  # commas come last, since they also turn up inside names and numbers
_HEAD_CELLS = 100_000
_COMMAS_TO_POINTS = bytes.maketrans(b",.", b".x")  # a point must then fail to parse


@dataclass(frozen=True)
class Chunk:
    lines: Sequence[int]  # the line on which each row starts
    plain: bytes = b""  # either whole lines, one for each row,
    records: Sequence[Record] = ()  # or the rows one by one


class DelimitedSource(FileSource):
    def __init__(self, path: FilePath, options: ReadOptions) -> None:
        super().__init__(path, options)
        self.encoding = options.encoding or "utf-8"
        self._recode()
        self.has_mark = self.head().startswith(codecs.BOM_UTF8)
        self.separator, head, self._layout = self._detect(options)
        sign = SEPARATOR_NAMES.get(self.separator, repr(self.separator))
        self.notes = (
            *([] if self.separator == "," else [f"The separator is a {sign}."]),
            *self._layout.notes(),
        )
        self.names = self.untyped = self._layout.names(self.what)
        self.nameless = self._layout.index_column()
        if self.separator == " ":
            head = self._copy_with_tabs(options)
        above = head[: self._layout.header_row]
        self.typed_header = above[-1].typed if above else self.separator.join(self.names).encode()
        if self._layout.has_row_names:
            self.typed_header = self.separator.encode() + self.typed_header
        if options.units_row:
            filled = (at for at in range(len(above), len(head)) if extent(head[at].cells))
            above = head[: next(filled, len(head)) + 1]
        start = self._mark_bytes + sum(len(record.typed) for record in above)
        # For each chunk that was read, by its first row: its offset and its first line.
        self._starts = {0: (start, above[-1].next_line if above else 1)}
        self._plain_lines: dict[int, int] = {}  # by offset, so that each chunk is checked once

    def header(self) -> Sequence[str]:
        return self._layout.header

    def place(self, row: int) -> str:
        lines = itertools.chain.from_iterable(chunk.lines for chunk in self.chunks())
        return f"line {next(itertools.islice(lines, row, None))}"

    def batches(
        self, floats: Sequence[str] = (), mark: str = ".", texts: Sequence[str] = ()
    ) -> Iterator[pl.DataFrame]:
        wanted = (*floats, *texts) or self.names
        schema = dict.fromkeys(wanted, pl.String)
        empty = True
        for chunk in one_ahead(self.chunks()):
            empty = False
            if not chunk.plain:
                rows = [record.cells for record in chunk.records]
                columns = {
                    name: [row[at] if at < len(row) else "" for row in rows]
                    for at, name in enumerate(self.names)
                    if name in schema
                }
                yield pl.DataFrame({name: columns[name] for name in wanted}, schema=schema)
            elif floats and (batch := self._parse_floats(chunk, floats, mark, texts)) is not None:
                yield batch
            else:
                floats = ()  # what failed here, such as true and false, would fail in every chunk
                yield self._parse(chunk.plain, (), wanted)
        if empty:
            yield pl.DataFrame(schema=schema)

    def typed_rows(self, first: int) -> Iterator[Sequence[str]]:
        row = max(start for start in list(self._starts) if start <= first)
        for chunk in self.chunks(row):
            skipped, row = max(0, first - row), row + len(chunk.lines)
            lines = itertools.islice(io.BytesIO(chunk.plain), skipped, None)
            records = chunk.records[skipped:] or read_records(lines, self.separator, 1, self.what)
            yield from (record.cells for record in records)

    def chunks(self, row: int = 0) -> Iterator[Chunk]:
        """Every row below the header, and no empty one. `row` is 0 or the first of a chunk."""
        offset, line = self._starts[row]
        with self.path.open("rb") as file:
            file.seek(offset)
            while text := file.read(CHUNK_BYTES) + file.readline():
                self._starts[row] = offset, line
                text = text if text.endswith(b"\n") else text + b"\n"
                if offset not in self._plain_lines:
                    sign, width = self.separator.encode(), len(self.names)
                    self._plain_lines[offset] = count_plain_lines(text, sign, width)
                if count := self._plain_lines[offset]:
                    chunk, line = Chunk(range(line, line + count), plain=text), line + count
                else:
                    records, line = self._parse_records(text, file, line)
                    chunk = Chunk([record.line for record in records], records=records)
                if chunk.lines:
                    yield chunk
                offset, row = file.tell(), row + len(chunk.lines)

    def _parse_records(
        self, text: bytes, file: io.BufferedReader, line: int
    ) -> tuple[list[Record], int]:
        """The rows that start in `text`, and the line after them. The last may run on in `file`."""
        rows, left = [], len(text)
        lines = itertools.chain(io.BytesIO(text), file)
        for record in read_records(lines, self.separator, line, self.what):
            filled = extent(record.cells)
            if filled > len(self.names):
                raise InputError(
                    f"{self.what}, line {record.line} has {filled} cells but the header has "
                    f"{len(self.names)}. Remove the extra ones, put quotes around a cell that "
                    f"holds {self.separator!r}, or set the separator or header_row option"
                )
            if filled:
                rows.append(record)
            left -= len(record.typed)
            if left <= 0:
                break
        return rows, record.next_line

    def _parse(self, text: bytes, floats: Sequence[str], texts: Sequence[str]) -> pl.DataFrame:
        # polars takes text that begins like compressed data, such as "x^", for compressed data.
        # A header of our own prevents that, and keeps names such as "^a$" from being patterns.
        needed = {*floats, *texts}
        keys = {name: f"c{at}" for at, name in enumerate(self.names)}
        wanted = [name for name in self.names if name in needed]
        frame = pl.read_csv(
            self.separator.join(keys.values()).encode() + b"\n" + text,
            separator=self.separator,
            columns=[keys[name] for name in wanted],
            schema_overrides={keys[name]: pl.Float64 for name in floats},
            infer_schema=False,
        )
        frame.columns = list(wanted)
        return frame

    def _parse_floats(
        self, chunk: Chunk, floats: Sequence[str], mark: str, texts: Sequence[str]
    ) -> pl.DataFrame | None:
        """None if some cell has to be looked at as text: a word, oddly spelled or very large."""
        if mark == self.separator:
            return None
        try:
            if mark == ".":
                frame = self._parse(chunk.plain, floats, texts)
            else:
                frame = self._parse(chunk.plain.translate(_COMMAS_TO_POINTS), floats, ())
                frame = frame.hstack(self._parse(chunk.plain, (), texts)) if texts else frame
        except pl.exceptions.PolarsError:
            return None
        sizes = (np.abs(frame.get_column(name).to_numpy()) for name in floats)
        return None if any((size >= EXACT_INTEGERS).any() for size in sizes) else frame

    @property
    def _mark_bytes(self) -> int:
        return len(codecs.BOM_UTF8) if self.has_mark else 0

    def _recode(self) -> None:
        """Make `path` UTF-8 with lines that end in a newline."""
        if codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig"):
            self.encoding = "utf-8"
        else:
            self._copy_as_text(self.encoding, newline="")
        head = self.head()
        if 10 * head.count(b"\0") > len(head):  # valid UTF-8, but surely UTF-16
            raise undecodable(self.what, self.encoding)
        if head.count(b"\r") > 2 * head.count(b"\n"):  # Excel's "CSV (Macintosh)"
            self._copy_as_text("utf-8", newline=None)

    def _copy_as_text(self, encoding: str, newline: str | None) -> None:
        try:
            with self.path.open(encoding=encoding, newline=newline) as text:
                self.read_from_copy(map(str.encode, iter(lambda: text.read(CHUNK_BYTES), "")))
        except UnicodeError:
            raise undecodable(self.what, encoding) from None

    def _copy_with_tabs(self, options: ReadOptions) -> list[Record]:
        """Read on from a copy with one tab between cells, and return its first records."""
        with self.path.open("rb") as file:
            file.seek(self._mark_bytes)
            lines = as_tabs(spaced_records(file, self.what), self._layout, options, self.what)
            self.read_from_copy(map(str.encode, lines))
        self.separator, self.format, self.has_mark = "\t", "tsv", False
        return self._head_records("\t", options.header_row or 0)[0]

    def _detect(self, options: ReadOptions) -> tuple[str, list[Record], Layout]:
        """The separator under which the first rows look most like a table."""
        readings, errors = {}, {}

        def reading(separator: str) -> tuple[str, list[Record], Layout]:
            head, errors[separator] = self._head_records(separator, options.header_row or 0)
            layout = find_layout([record.cells for record in head], options)
            readings[separator] = separator, head, layout
            return readings[separator]

        best = max(map(reading, options.separator or _SEPARATORS), key=lambda r: r[2].plausibility)
        is_table = best[2].is_wide and best[2].header_row is not None
        if not is_table and not options.separator:  # spaces also turn up inside cells
            spaced = reading(" ")[2]
            if spaced.is_wide and spaced.has_numbers and spaced.plausibility > best[2].plausibility:
                best = readings[" "]
        if not best[2].is_wide and not options.separator:
            # Nothing shows a separator, so the output gets the most usual one that reads as well.
            usual = ("\t" if self.format == "tsv" else "") + ",;" + best[0]
            plausibility = best[2].plausibility
            best = next(readings[s] for s in usual if readings[s][2].plausibility == plausibility)
        if error := errors[best[0]]:
            raise error
        return best

    def _head_records(self, separator: str, skip: int) -> tuple[list[Record], InputError | None]:
        head: list[Record] = []
        cells = 0
        with self.path.open("rb") as file:
            file.seek(self._mark_bytes)
            try:
                records = read_records(file, separator, 1, self.what)
                for record in spaced_records(file, self.what) if separator == " " else records:
                    head.append(record)
                    cells += len(record.cells)
                    if len(head) >= skip + (10 if cells > _HEAD_CELLS else HEAD_ROWS):
                        break
            except InputError as error:
                return head, error
        return head, None
