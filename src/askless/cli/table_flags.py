"""The flags that say how to read a table. Importing this loads no table library."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from click import option

from askless.errors import InputError

if TYPE_CHECKING:
    from askless.tables import ReadOptions

_READING = (
    option("--separator", metavar="SIGN", help="Between cells, such as ';', tab or space."),
    option("--decimal", metavar="MARK", help="The decimal mark: '.' or ','."),
    option("--header-row", type=int, metavar="N", help="The header's line; 0 if there is none."),
    option("--units-row", is_flag=True, help="Skip the row under the header."),
    option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    option("--encoding", metavar="NAME", help="Of a text file, if not UTF-8."),
)
_COLUMNS = (
    option("--columns", multiple=True, metavar="A,B", help="What the oracle reads [all but ids]."),
    option("--levels", multiple=True, metavar="A=S,M,L", help="A column's values, rising."),
    option("--log", multiple=True, metavar="A,B", help="The assumption holds in their logarithms."),
)


def reading(command: Any) -> Any:
    """Add the flags that `take_read_options` takes."""
    for flag in reversed(_READING):
        command = flag(command)
    return command


def columns(command: Any) -> Any:
    """Add the flags that `take_column_options` takes."""
    for flag in reversed(_COLUMNS):
        command = flag(command)
    return command


def take_read_options(given: dict[str, Any]) -> ReadOptions:
    from askless.tables import ReadOptions

    wanted = [field.name for field in fields(ReadOptions)]
    return ReadOptions(**{name: given.pop(name) for name in wanted if name in given})


def take_column_options(given: dict[str, Any]) -> dict[str, Any]:
    """`columns`, `levels` and `log`, as `read_table` and the jobs take them."""
    return {
        "columns": names(given.pop("columns")) or None,
        "levels": dict(map(_levels, given.pop("levels"))) or None,
        "log": names(given.pop("log")) or None,
    }


def names(texts: Sequence[str]) -> list[str]:
    """From "a,b", or from the flag repeated. A comma within a name is written with a backslash."""
    parts = (part for text in texts for part in re.split(r"(?<!\\),", text))
    return [part.replace("\\,", ",").strip() for part in parts if part.strip()]


def _levels(text: str) -> tuple[str, list[Any]]:
    name, _, listed = text.partition("=")
    levels = names([listed])
    if not name.strip() or not levels:
        raise InputError(f"--levels cannot read {text!r}: write it like --levels size=S,M,L")
    return name.strip(), _as_numbers(levels) or levels


def _as_numbers(texts: list[str]) -> list[Any] | None:
    """None unless these are plainly numbers, which versions such as 3.9, 3.10 are not."""
    try:
        numbers = [float(text) if "." in text else int(text) for text in texts]
    except ValueError:
        return None
    is_sorted = numbers in (sorted(numbers), sorted(numbers, reverse=True))
    are_whole = all(isinstance(number, int) for number in numbers)
    return numbers if list(map(str, numbers)) == texts and (is_sorted or are_whole) else None
