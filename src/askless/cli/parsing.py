"""From the text of flags to the library's arguments."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from askless.assumptions import registry
from askless.cli.table_flags import names
from askless.columns import find_column
from askless.errors import InputError

Value = TypeVar("Value")
Flags = dict[str, Any]

_BARE_MONOTONE = re.compile(r"\bmonotone\b(?!\s*[(=:])", re.IGNORECASE)
_TIME = re.compile(r"(?:.*[T ])?\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?")


def by_column(
    texts: Sequence[str], flag: str, columns: Sequence[str], read: Callable[[str], Value]
) -> dict[str, Value] | None:
    """From "a=1,b=2", or from one value for all columns."""
    values: dict[str, Value] = {}
    for part in names(texts):
        name, _, text = part.rpartition("=")
        try:
            value = read(text)
        except ValueError:
            example = "temp=20:90" if read is interval else "temp=0.5"
            raise InputError(f"{flag} cannot read {part!r}: write it like {example}") from None
        if not name and not columns:
            raise InputError(f"{flag} needs the name of each column, as in {flag} temp={text}")
        if name:
            values[find_column(name.strip(), columns) or name.strip()] = value
        elif values:
            raise InputError(f"{flag} has {part!r} without a column: decimals are written 0.5")
        else:
            values = dict.fromkeys(columns, value)
    return values or None


def interval(text: str) -> tuple[str, str]:
    """From "LOW:HIGH". The ends stay text for their column to read; times hold colons too."""
    parts = text.split(":")
    low, high = ":".join(parts[: len(parts) // 2]), ":".join(parts[len(parts) // 2 :])
    if not (low and high) or (len(parts) > 2 and not all(map(_TIME.fullmatch, (low, high)))):
        raise ValueError(text)
    return low.strip(), high.strip()


def take_assumption(given: Flags, columns: Sequence[str]) -> Any:
    """--up and --down fill in each "monotone" that has no brackets."""
    texts, up, down = given.pop("assume"), given.pop("up"), given.pop("down")
    # As with any flag the last one counts, unless each is for a criterion.
    text = "; ".join(texts) if re.match(r"[^(]*[=:]", texts[-1]) else texts[-1]
    up, down = ([find_column(name, columns) or name for name in names(way)] for way in (up, down))
    for name in set(up) & set(down):
        raise InputError(f"the column {name!r} is in both --up and --down")
    if bool(_BARE_MONOTONE.search(re.sub(r"\(.*?\)", "()", text))) != bool(up or down):
        raise InputError(
            "monotone goes with --up and --down, as in: --assume monotone --up memory --down load, "
            "or --assume 'convex&monotone' --down load"
        )
    if up or down:
        spelled = registry.class_named("monotone")(dict.fromkeys(up, 1) | dict.fromkeys(down, -1))
        text = _BARE_MONOTONE.sub(lambda _: str(spelled), text)
    return registry.parse_assume(text)
