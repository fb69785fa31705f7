"""Cut delimited UTF-8 text into records, keeping the bytes of each as they were typed."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from askless.errors import InputError

_QUOTE, _NEWLINE, _RETURN = b'"\n\r'


class Record(NamedTuple):
    line: int  # where it starts, counting from 1
    typed: bytes  # with its line ending
    cells: list[str]

    @property
    def next_line(self) -> int:
        return self.line + self.typed.count(b"\n")


def read_records(lines: Iterable[bytes], separator: str, line: int, what: str) -> Iterator[Record]:
    """Parse any text. No line is taken from `lines` before its record is asked for."""
    taken: list[bytes] = []

    def decoded() -> Iterator[str]:
        for typed in lines:
            taken.append(typed)
            yield typed.decode()

    # Without `strict`, a quote left open would swallow the rows after it.
    reader = csv.reader(decoded(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield Record(line, b"".join(taken), cells)
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise InputError(
            f"{what}, line {line} cannot be split into cells ({error}): check its quotes"
        ) from None
    except UnicodeDecodeError:
        raise undecodable(f"{what}, line {line + len(taken) - 1}", "UTF-8") from None


def undecodable(what: str, encoding: str) -> InputError:
    return InputError(
        f"{what} is not {encoding} text. Set the encoding option, for example to cp1252 or "
        "utf-16, or save the file as UTF-8"
    )


def split_typed(typed: bytes, separator: bytes) -> list[bytes]:
    """The cells of one valid record, each with its own quotes and spaces."""
    if b'"' not in typed:
        return typed.split(separator)
    sign = re.escape(separator)
    return re.findall(rb'( *"(?:[^"]|"")*"|[^%b]*)%b' % (sign, sign), typed + separator)


def count_plain_lines(text: bytes, separator: bytes, width: int) -> int:
    """The number of lines if each is one row of `width` cells, and 0 if that is not certain.

    Such text, which ends in a newline, can go to a fast parser and be split at its newlines.
    """
    signs = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(signs == _NEWLINE)
    starts = np.append(0, ends[:-1] + 1)
    is_separator = signs == separator[0]
    if b'"' in text:
        is_quote = signs == _QUOTE
        quoted = np.logical_xor.accumulate(is_quote)
        if quoted[ends].any() or not _quotes_enclose_cells(signs, is_quote, quoted, separator):
            return 0
        is_separator &= ~quoted
    # Narrow counters are several times faster. With the total right, none can have wrapped.
    counter = np.min_scalar_type(width)
    by_line = np.add.reduceat(is_separator.view(np.uint8), starts, dtype=counter)
    if (by_line != width - 1).any() or np.count_nonzero(is_separator) != len(ends) * (width - 1):
        return 0
    if b"\r" in text and not np.array_equal(np.flatnonzero(signs == _RETURN), ends - 1):
        return 0
    if _has_empty_row(text, signs[starts], signs[starts + (starts < ends)], separator):
        return 0
    return len(ends) if _is_utf8(text) else 0


def _quotes_enclose_cells(
    signs: np.ndarray, is_quote: np.ndarray, quoted: np.ndarray, separator: bytes
) -> bool:
    """Whether quotes only open at the start of a cell, close at its end, or are doubled."""
    is_text = ~(quoted | is_quote) & (signs != separator[0])
    is_text &= (signs != _NEWLINE) & (signs != _RETURN)
    return not (is_quote[1:] & is_text[:-1]).any() and not (is_quote[:-1] & is_text[1:]).any()


def _has_empty_row(text: bytes, firsts: np.ndarray, seconds: np.ndarray, separator: bytes) -> bool:
    """The first two signs of each line usually spare the search."""
    filler = separator + b' \t\r"'
    blank = list(filler + b"\n")
    if not (np.isin(firsts, blank) & np.isin(seconds, blank)).any():
        return False
    return bool(re.search(rb"\n[%b]*\n" % re.escape(filler), b"\n" + text))


def _is_utf8(text: bytes) -> bool:
    try:
        return text.isascii() or bool(text.decode())
    except UnicodeDecodeError:
        return False
