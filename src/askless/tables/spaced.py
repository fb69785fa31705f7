"""Text files whose columns are set apart by spaces, aligned or not."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator

from askless.errors import InputError
from askless.tables.layout import Layout, extent
from askless.tables.options import ReadOptions
from askless.tables.records import Record, read_records


def spaced_records(lines: Iterable[bytes], what: str) -> Iterator[Record]:
    """Any run of spaces and tabs is one separator. A leading # is dropped, as before a header."""
    for record in read_records((line.replace(b"\t", b" ") for line in lines), " ", 1, what):
        cells = record.cells[record.cells[:1] == ["#"] :]
        # R puts row names in quotes, and writes an empty last cell as a space. Others only pad.
        is_from_r = record.typed.startswith(b'"')
        yield record._replace(
            cells=cells
            if is_from_r or record.typed.rstrip().endswith(b'"')
            else cells[: extent(cells)]
        )


def as_tabs(
    records: Iterable[Record], layout: Layout, options: ReadOptions, what: str
) -> Iterator[str]:
    """The same lines with tabs. Spaces cannot show which cell is missing, so none may be."""
    unchecked = (layout.header_row or 0) + options.units_row
    for number, record in enumerate(records):
        if number >= unchecked and len(record.cells) not in (0, len(layout.header)):
            raise InputError(
                f"{what}, line {record.line} has {len(record.cells)} cells between its spaces, and "
                f"the header has {len(layout.header)}. Write NA in an empty cell, put quotes "
                "around one that holds a space, or set the separator option"
            )
        line = io.StringIO()
        csv.writer(line, delimiter="\t", lineterminator="\n").writerow(record.cells)
        yield line.getvalue()
