"""Journals in format 1. Format 2 only adds to them, so one that is only read is left as it is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from askless.columns import Columns

UPGRADE = (
    "ALTER TABLE tasks ADD COLUMN state TEXT",
    "ALTER TABLE tasks ADD COLUMN command TEXT",
    "ALTER TABLE questions ADD COLUMN lessons INTEGER",
    "ALTER TABLE questions ADD COLUMN stale_to INTEGER",
    "ALTER TABLE calls ADD COLUMN measurements TEXT",
    "ALTER TABLE calls ADD COLUMN passes TEXT",
    "ALTER TABLE calls ADD COLUMN time REAL",
    "PRAGMA user_version = 2",
)


def padded(row: Sequence[Any], length: int) -> tuple[Any, ...]:
    """A row of a table, with None for the columns that format 1 lacks."""
    return (*row, *[None] * (length - len(row)))


def task_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings of a task in either format, as format 2 has them."""
    if "columns" in settings:
        return settings
    space, rest = settings["space"], dict(settings)
    columns = Columns.from_format_1(
        space["columns"], rest.pop("named"), rest.pop("integer"), space["single"], space["steps"]
    )
    assume = rest.pop("assumption")
    return rest | {"assume": assume, "criteria": None, "columns": columns.to_json()}


class OracleId(str):
    """An oracle's id, with the one that it had in format 1, which told fewer oracles apart."""

    former: str | None

    def __new__(cls, text: str, former: str | None = None) -> OracleId:
        named = super().__new__(cls, text)
        named.former = former
        return named
