"""How people spell numbers: decimal marks, thousands marks, and words for a missing value."""

from __future__ import annotations

from typing import NamedTuple

import polars as pl

from askless.columns.kinds import TRUTHS

MISSING_WORDS = ("", "-", "?", "n/a", "#n/a", "na", "nan", "none", "null")

_OTHER_MARK = {".": ",", ",": "."}
_GAPS = "'’ \u00a0\u202f"  # these only ever group thousands
_SIGN = "[-+−]?"
_EXPONENT = "(?:[eE][-+−]?[0-9]+)?"
_UNIT = "[%$€£¥]"


def _plain(mark: str) -> str:
    return f"{_SIGN}(?:[0-9]+[{mark}]?[0-9]*|[{mark}][0-9]+){_EXPONENT}"


def _grouped(mark: str, by: str) -> str:
    return f"{_SIGN}[1-9][0-9]{{0,2}}(?:[{by}][0-9]{{3}})+(?:[{mark}][0-9]*)?"


def _number(mark: str) -> str:
    return f"{_plain(mark)}|{_grouped(mark, _OTHER_MARK[mark] + _GAPS)}"


# These patterns mean the same to Python's re and to polars.
NUMBER = f"^(?:{_number('.')}|{_number(',')})$"
AMBIGUOUS = f"^{_SIGN}[1-9][0-9]{{0,2}}[.,][0-9]{{3}}$"
INTEGER = "^[-+]?[0-9]+$"
# Meant as a number, though perhaps not one that can be used: 12%, $5, (3.5), <0.1, inf.
NUMBER_LIKE = (
    f"^(?:[-(<>]? ?{_UNIT}? ?(?:{_number('.')}|{_number(',')})[ \u00a0]?{_UNIT}?[-)]?"
    f"|{_SIGN}(?:[iI]nf|[iI]nfinity))$"
)


class Spelling(NamedTuple):
    """How one column writes its numbers. A mark is None while nothing settles it."""

    mark: str | None = "."
    grouped: bool = False  # the other mark is known to group thousands
    truths: bool = False

    def parse(self, cells: pl.Series) -> pl.Series:
        """The value of each cell of text, or null if it has no one clear value."""
        if self.truths:
            words = cells.str.strip_chars().str.to_lowercase()
            return words.replace_strict(TRUTHS, default=None, return_dtype=pl.Float64)
        values = self._cast(cells)
        if not values.null_count():
            return values
        cells = cells.str.strip_chars().str.replace_all("−", "-", literal=True)
        mark = self.mark or "."
        by = _GAPS + (_OTHER_MARK[mark] if self.grouped else "")
        bare = cells.str.replace_all(f"[{by}]", "")
        is_grouped = cells.str.contains(f"^{_grouped(mark, by)}$").fill_null(False)
        return self._cast(bare.zip_with(is_grouped, cells))

    def _cast(self, cells: pl.Series) -> pl.Series:
        if self.mark == ",":
            cells = cells.str.replace(".", "!", literal=True).str.replace(",", ".", literal=True)
        elif self.mark is None:
            cells = cells.str.replace(AMBIGUOUS, "!")
        return cells.cast(pl.Float64, strict=False)


def is_gap(cells: pl.Series) -> pl.Series:
    return cells.fill_null("").str.strip_chars().str.to_lowercase().is_in(MISSING_WORDS)


def filled(cells: pl.Series) -> pl.Series:
    return cells.filter(~is_gap(cells)).str.strip_chars()


def decimal_mark(cells: pl.Series) -> str | None:
    """The mark that most of these cells can only be read with, or None if none tells."""
    point, comma = (cells.str.contains(f"^(?:{_number(mark)})$") for mark in ".,")
    points, commas = int((point & ~comma).sum()), int((comma & ~point).sum())
    return None if not points + commas else "." if points >= commas else ","


def shows_grouping(cells: pl.Series, mark: str) -> bool:
    """Whether some cell, such as 1,234.5 or 1,234,567, can only be read as grouped."""
    grouped = cells.str.contains(f"^{_grouped(mark, _OTHER_MARK[mark])}$")
    return bool((grouped & ~cells.str.contains(AMBIGUOUS)).any())


def may_be_thousands(cells: pl.Series) -> bool:
    """Whether whole numbers stand among cells such as 1.234, as they would if that meant 1234."""
    return cells.str.contains(AMBIGUOUS).any() and cells.str.contains(INTEGER).any()


def are_truths(cells: pl.Series) -> bool:
    """Whether most cells say true or false."""
    return 2 * cells.str.to_lowercase().is_in(list(TRUTHS)).sum() > len(cells)
