"""A table of limits: how far one column may go, for each value of the others."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from askless.assumptions.protocol import NO, YES
from askless.errors import InputError
from askless.points import Floats, sample_positions, take
from askless.results.alternatives import sure_directions
from askless.results.boxes import most_covering
from askless.results.evidence import Evidence
from askless.results.wording import aligned

_MOST_ROWS = 100_000  # of a table, from which the values of its columns are taken


@dataclass(frozen=True)
class Limits:
    """Each row gives the other columns, then two values of `column`, or None where there is none.

    Every value up to the first is proved yes, or down to it if the column `rises`. Every value
    from the second on is proved no.
    """

    column: str
    rises: bool
    header: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]

    def to_columns(self) -> dict[str, list[Any]]:
        return {name: [row[at] for row in self.rows] for at, name in enumerate(self.header)}

    def to_json(self) -> dict[str, Any]:
        rows = [dict(zip(self.header, row, strict=True)) for row in self.rows]
        return {"column": self.column, "rises": self.rises, "limits": rows}

    def to_text(self) -> str:
        cells = [["-" if value is None else str(value) for value in row] for row in self.rows]
        return aligned([self.header, *cells])


def limits_of(
    evidence: Evidence, rows: Floats, column: int, fixed: Mapping[int, float], most: int
) -> Limits:
    kinds, directions = evidence.columns.kinds, sure_directions(evidence.assume, evidence.space)
    name, direction = kinds[column].name, directions[column]
    if not direction or column in fixed:
        raise InputError(
            f"a table of limits needs a direction for {name!r}, such as --down {name}, and no "
            "value for it in where"
        )
    rows = take(rows, sample_positions(len(rows), _MOST_ROWS))
    values = np.unique(np.append(rows[:, column], evidence.points[:, column]))[:: -int(direction)]
    settings = _settings(rows, column, fixed)
    if not 0 < len(settings) <= most:
        settings = _settings(_best_corners(evidence, directions, rows, fixed, most), column, fixed)
    last_yes = _last_with(YES, evidence, settings, column, values)
    first_no = _last_with(NO, evidence, settings, column, values[::-1])
    others = [at for at in range(len(kinds)) if at != column]
    table = (
        (
            *(kinds[at].json_value(setting[at]) for at in others),
            *(None if np.isnan(end) else kinds[column].json_value(end) for end in ends),
        )
        for setting, *ends in zip(settings.tolist(), last_yes, first_no, strict=True)
    )
    good, bad = ("least", "largest") if direction > 0 else ("largest", "least")
    header = *(kinds[at].name for at in others), f"{good} yes {name}", f"{bad} no {name}"
    return Limits(name, bool(direction > 0), header, tuple(table))


def _settings(points: Floats, column: int, fixed: Mapping[int, float]) -> Floats:
    settings = np.array(points)
    settings[:, [column, *fixed]] = [0.0, *fixed.values()]
    return np.unique(settings, axis=0)


def _best_corners(
    evidence: Evidence, directions: Floats, rows: Floats, fixed: Mapping[int, float], most: int
) -> Floats:
    """The yeses that dominate the most rows, among those that say anything about `fixed`."""
    yeses, space = evidence.points[evidence.answers], evidence.space
    lower = np.where(directions < 0, space.lower, yeses)
    upper = np.where(directions > 0, space.upper, yeses)
    at, values = list(fixed), list(fixed.values())
    kept = ((lower[:, at] <= values) & (upper[:, at] >= values)).all(axis=1)
    targets = np.vstack([rows, yeses])
    targets[:, at] = values
    lower, upper = most_covering(lower[kept], upper[kept], targets, most)
    return np.where(directions > 0, lower, upper)


def _last_with(
    verdict: int, evidence: Evidence, settings: Floats, column: int, values: Floats
) -> list[float]:
    """By bisection, the last of these values that has the verdict in each setting, or NaN."""
    low, high = np.full(len(settings), -1), np.full(len(settings), len(values))
    while len(left := np.flatnonzero(high - low > 1)):
        middle, points = (low[left] + high[left]) // 2, settings[left]
        points[:, column] = values[middle]
        has = evidence.infer(points, verdict) == verdict
        low[left[has]], high[left[~has]] = middle[has], middle[~has]
    return np.append(values, np.nan)[low].tolist()
