"""What the user says about the columns: `columns`, `levels` and `log`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

from askless.columns import Column, Columns, Levels, Moment, Number, column_position
from askless.columns.kinds import plain_value
from askless.columns.names import listed
from askless.errors import InputError
from askless.tables.table import is_added, pick_columns

LevelsOption = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Choices:
    columns: Sequence[str] | None
    levels: LevelsOption | None
    log: Sequence[str] | None

    def picked(self, names: Sequence[str], what: str) -> tuple[str, ...] | None:
        if self.columns is None:
            return None
        picked = pick_columns(self.columns, names, what)
        for name in filter(is_added, picked):
            raise InputError(f"{name} is written by askless and cannot be one of the columns")
        return picked

    def given_levels(self, names: Sequence[str]) -> dict[str, Levels]:
        if not isinstance(self.levels, Mapping | None):
            raise InputError(
                f"levels must be like {{'size': ['S', 'M', 'L']}}, not {self.levels!r}"
            )
        given = {
            names[column_position(name, names, "levels")]: values
            for name, values in (self.levels or {}).items()
        }
        return {name: _ordered(name, values) for name, values in given.items()}

    def with_logs(self, kinds: Sequence[Column]) -> tuple[Column, ...]:
        if not isinstance(self.log, Iterable | None):
            raise InputError(f"log must list names of columns, not {self.log!r}")
        marked, names = list(kinds), [kind.name for kind in kinds]
        for name in [self.log] if isinstance(self.log, str) else self.log or ():
            at = column_position(name, names, "log")
            kind = kinds[at]
            if not isinstance(kind, Number) or kind.boolean:
                raise InputError(f"log names the column {name!r}, which does not hold numbers")
            marked[at] = replace(kind, log=True)
        return tuple(marked)


def kind_notes(description: Columns) -> list[str]:
    """Sentences on the columns that are not plain numbers."""
    levels = [kind for kind in description.kinds if isinstance(kind, Levels)]
    notes = [f"{k.name!r} rises as {listed(k.values, 6)}." for k in levels if k.ordered]
    groups = {
        "Categories": [kind.name for kind in levels if not kind.ordered],
        "Dates and times": [kind.name for kind in description.kinds if isinstance(kind, Moment)],
    }
    return notes + [f"{title}: {listed(names)}." for title, names in groups.items() if names]


def _ordered(name: str, given: Any) -> Levels:
    if isinstance(given, str | Set | Mapping) or not isinstance(given, Iterable):
        raise InputError(f"levels must list the values of {name!r} in rising order, not {given!r}")
    values = tuple(map(plain_value, given))
    if not values or any(value is None or value == "" for value in values):
        raise InputError(f"levels has no value, or an empty one, for {name!r}")
    for at, value in enumerate(values):
        if any(value == other or str(value) == str(other) for other in values[:at]):
            raise InputError(
                f"levels has {value!r} twice for {name!r}. Versions such as '3.10' need quotes"
            )
    return Levels(name, values, ordered=True)
