"""Points on a sheet of questions, and what a spreadsheet program makes of them on the way back."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from askless.columns import Column, Columns, Levels, Moment, Number
from askless.errors import InputError
from askless.points import Floats
from askless.space import Space
from askless.tables.cells import Cells

# A spreadsheet shows about 10 digits of a number and holds 15. A value that comes back this close,
# against both its own size and its column's spread, is the one that was asked.
_SHOWN_DIGITS = range(10, 16)
_SAME_OF_VALUE, _SAME_OF_SPREAD = 1e-9, 1e-7


def shown(point: Floats, columns: Columns, space: Space) -> dict[str, Any]:
    """The user's own values, with numbers rounded to survive a spreadsheet."""
    values = columns.json_values(point)
    for kind, slack in zip(columns.kinds, _slack(point, space), strict=True):
        value = values[kind.name]
        if isinstance(kind, Number) and isinstance(value, float):
            shorter = (float(f"{value:.{digits}g}") for digits in _SHOWN_DIGITS)
            values[kind.name] = next((n for n in shorter if abs(n - value) <= slack), value)
    return values


def returned(
    cells: Cells, rows: Sequence[int], asked: Floats, columns: Columns, space: Space
) -> Floats:
    """The points in these rows: those that were `asked`, but for values that a person changed."""
    points = asked.copy()
    if not len(rows) or not any(map(cells.find, columns.names)):
        return points
    numeric = [at for at, kind in enumerate(columns.kinds) if isinstance(kind, Number)]
    if numeric:
        points[:, numeric] = cells.numbers([columns.names[at] for at in numeric], rows)
    points = space.representable(points)
    points = np.where(np.abs(points - asked) <= _slack(asked, space), asked, points)
    for at, kind in enumerate(columns.kinds):
        texts = () if at in numeric else cells.text(kind.name)
        for point, row in zip(points, rows if texts else (), strict=False):
            try:
                point[at] = _number(kind, texts[row], float(point[at]))
            except ValueError as error:
                raise InputError(
                    f"{cells.place(row)}, column {kind.name!r}: {error}. Correct it, or ask for "
                    "a sheet that ends in .xlsx, whose text a spreadsheet program leaves alone"
                ) from None
    return points


def _slack(points: Floats, space: Space) -> Floats:
    slack = np.minimum(_SAME_OF_VALUE * np.abs(points), _SAME_OF_SPREAD * space.scale)
    return np.where(space.steps > 0, np.minimum(slack, space.steps / 4), slack)


def _number(kind: Column, text: str, asked: float) -> float:
    """A spreadsheet program saves 3.10 from a CSV file as 3.1, and dates in its own way."""
    sent = kind.text(asked).strip()
    if text in (sent, f"'{sent}"):
        return asked
    if not _may_be_respelled(kind, text, sent):
        with contextlib.suppress(ValueError):
            return kind.number(text)
        return kind.number(text.removeprefix("'"))
    if isinstance(kind, Levels) and not kind.are_numbers and text in map(str, kind.values):
        raise ValueError(f"{sent!r} came back as {text!r}, which is another of its levels")
    if isinstance(kind, Moment) and re.match(r"\d{4}-", text):  # ISO 8601 has one reading
        return kind.number(text)
    return asked


def _may_be_respelled(kind: Column, text: str, sent: str) -> bool:
    if isinstance(kind, Moment):
        return bool(text) and _digits(text) in (_digits(sent), _digits(sent, short_year=True))
    with contextlib.suppress(ValueError):
        return float(text.replace(",", ".")) == float(sent)
    return sent.lower() in ("true", "false") and text.lower() == sent.lower()


def _digits(text: str, short_year: bool = False) -> list[int]:
    """The parts of a date and time in any order, less the zeros, which may be left out."""
    parts = [int(part[-2:] if short_year else part) for part in re.findall(r"\d+", text)]
    return sorted(filter(None, parts))
