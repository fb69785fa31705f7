"""Find a column by the name that a user gave."""

from __future__ import annotations

import difflib
from collections.abc import Sequence

from askless.errors import InputError


def default_names(count: int) -> tuple[str, ...]:
    return tuple(f"x{position}" for position in range(count))


def find_column(name: object, names: Sequence[str]) -> str | None:
    """The column of exactly this name, else the only one that differs in case or spaces."""
    if str(name) in names:
        return str(name)
    alike = [other for other in names if folded(other) == folded(str(name))]
    if len(alike) > 1:
        raise InputError(f"the column {name!r} could be any of {alike}: spell it exactly")
    return alike[0] if alike else None


def column_position(name: object, names: Sequence[str], option: str) -> int:
    """Where a named column is, or an error that suggests the nearest name."""
    if (found := find_column(name, names)) is not None:
        return names.index(found)
    by_folded = {folded(other): other for other in names}
    close = difflib.get_close_matches(folded(str(name)), by_folded, n=1)
    hint = f"Did you mean {by_folded[close[0]]!r}?" if close else f"Columns: {', '.join(names)}."
    raise InputError(f"{option} names the column {name!r}, which is not there. {hint}")


def folded(name: str) -> str:
    # The apostrophe is the one that keeps a name such as -x from being a formula in a CSV file.
    return "".join(name.removeprefix("'").split()).casefold()


def listed(items: Sequence[object], most: int = 8) -> str:
    """The first few names or values, for a message."""
    more = len(items) - most
    return ", ".join(map(repr, items[:most])) + (f" and {more:,} more" if more > 0 else "")
