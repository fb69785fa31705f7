"""What the user may say about a file instead of having it detected, and the file formats."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from askless.errors import InputError

FilePath = str | os.PathLike[str]
Format = Literal["csv", "tsv", "parquet", "xlsx"]

STANDARD_STREAM = "-"
FORMATS: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".xlsx": "xlsx",
}
SEPARATOR_NAMES = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}


@dataclass(frozen=True)
class ReadOptions:
    """None means detect, except that the encoding is then UTF-8."""

    separator: str | None = None  # one character, or its name, such as "tab"
    decimal: str | None = None  # "." or ","; the other one may then group thousands
    header_row: int | None = None  # counting from 1, as editors do; 0 if there is no header
    sheet: str | None = None  # a name, or a position counting from 1
    encoding: str | None = None
    units_row: bool = False  # the row under the header holds no data

    def __post_init__(self) -> None:
        if self.separator is not None:
            by_name = {name: sign for sign, name in SEPARATOR_NAMES.items()} | {"\\t": "\t"}
            sign = by_name.get(self.separator, self.separator)
            if len(sign) != 1 or not sign.isascii() or sign.isalnum() or sign in '".\r\n':
                raise InputError(f"separator must be one sign, 'tab' or 'space', not {sign!r}")
            object.__setattr__(self, "separator", sign)
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {self.decimal!r}")
        row = self.header_row
        if row is not None and (not isinstance(row, int) or row < 0):
            raise InputError(f"header_row counts from 1, or is 0 for no header, not {row!r}")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"encoding {self.encoding!r} is not known: try utf-8, cp1252 or utf-16"
            ) from None


DETECT = ReadOptions()


def format_of(path: FilePath) -> Format | None:
    return FORMATS.get(Path(path).suffix.lower())
