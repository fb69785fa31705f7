"""Tell which columns hold numbers, and convert their cells."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from askless.columns.kinds import EXACT_INTEGERS, inexact
from askless.points import Bools, Floats
from askless.tables import spelling
from askless.tables.source import Source, column
from askless.tables.spelling import Spelling


def is_numeric(cells: pl.Series) -> bool:
    return cells.dtype.is_numeric() or cells.dtype == pl.Boolean


def holds_numbers(cells: pl.Series, name: str, source: Source, *, chosen: bool) -> bool:
    """Errs toward yes: a doubtful column then fails on a named cell, and is not misread unseen.

    Codes such as 007, and digits stored as text, are numbers only if the user has `chosen` them.
    """
    if cells.dtype != pl.String:
        are_ids = source.is_file and is_numeric(cells) and _rounded(cells, _cast(cells)).any()
        return is_numeric(cells) and (chosen or not are_ids)
    if name in source.objects and name not in source.untyped:
        return False
    untyped, filled = name in source.untyped, spelling.filled(cells)
    if untyped and spelling.are_truths(filled):
        return True
    count = filled.str.contains(spelling.NUMBER_LIKE).sum()
    if not untyped and not chosen and count == (cells != "").sum():
        return False  # someone chose to store these as text: no stray word made them so
    return count > 0 and 2 * count >= len(filled) and (chosen or not _are_codes(filled, source))


def spellings(sample: pl.DataFrame, names: Sequence[str], source: Source) -> dict[str, Spelling]:
    """One decimal mark holds for the whole table; thousands marks must show in each column."""
    columns = {name: column(sample, name) for name in names}
    texts = {name: spelling.filled(c) for name, c in columns.items() if c.dtype == pl.String}
    styles = dict.fromkeys(names, Spelling())
    if not texts:
        return styles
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
        styles[name] = Spelling(mark, grouped, spelling.are_truths(cells))
    return styles


def to_numbers(cells: pl.Series, style: Spelling) -> tuple[Floats, Bools]:
    """Each cell's value, NaN for a gap, and which cells are neither a number nor a gap."""
    values = _cast(style.parse(cells) if cells.dtype == pl.String else cells)
    faulty = ~np.isfinite(values)
    if not faulty.any():
        return values, _rounded(cells, values)
    faulty &= ~spelling.is_gap(cells).to_numpy() if cells.dtype == pl.String else np.isinf(values)
    return values, faulty | _rounded(cells, values)


def why_no_number(cell: object, value: float, style: Spelling) -> str:
    text = str(cell).strip()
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
    return (
        f"{text[:60]!r} is not a finite number. Correct or empty the cell, list the column's "
        "values with the levels option, or choose other columns with the columns option"
    )


def _are_codes(cells: pl.Series, source: Source) -> bool:
    """Whether these are ids: no fractions, and some zero-padded or too long for a float."""
    if cells.str.contains("[0-9][.,][0-9]").any():
        return False
    too_long = source.is_file and _rounded(cells, _cast(cells)).any()
    return bool(too_long or cells.str.contains("^0[0-9]+$").any())


def _cast(cells: pl.Series) -> Floats:
    return cells.cast(pl.Float64, strict=False).to_numpy()


def _rounded(cells: pl.Series, values: Floats) -> Bools:
    """Marks the first cell that is an integer which `values` has rounded."""
    rounded = np.zeros(len(values), dtype=bool)
    if cells.dtype.is_float():
        return rounded
    large = np.flatnonzero(np.isfinite(values) & (np.abs(values) >= EXACT_INTEGERS))
    for row, cell in zip(large, cells.gather(large).cast(pl.String), strict=True):
        digits = re.sub(r"[.,]0{0,2}$|[,.'’\s](?=[0-9]{3}\b)", "", cell.strip())
        if re.match(spelling.INTEGER, digits) and int(digits) != int(values[row]):
            rounded[row] = True
            break
    return rounded
