"""Tables in memory that arrive in parts, and must be described as one."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from askless.errors import InputError
from askless.tables.arrays import two_dimensional


def frame_library(data: Any) -> str | None:
    for kind in type(data).__mro__:
        if kind.__name__ in ("DataFrame", "LazyFrame", "Table", "RecordBatch"):
            library = kind.__module__.partition(".")[0]
            if library in ("pandas", "polars", "pyarrow"):
                return library
    return None


def are_records(data: Any) -> bool:
    return isinstance(data, list | tuple) and bool(data) and isinstance(data[0], Mapping)


class Parts:
    """Arrays, lists of dicts or frames of one library, with the same columns."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._parts: list[Any] = []

    def add(self, part: Any, most: int) -> int:
        """Keep up to `most` of its rows, and say how many that is."""
        if frame_library(part):
            part = part.collect() if type(part).__name__ == "LazyFrame" else part
        elif isinstance(part, list | tuple) and not part:
            return 0
        elif not are_records(part):
            part = two_dimensional(part, self._what)
        if self._parts and _shape(part) != _shape(self._parts[0]):
            raise InputError(
                f"{self._what} came as {_shape(self._parts[0])}, and then as {_shape(part)}"
            )
        kept = part.head(most) if hasattr(part, "head") else part[:most]
        if len(kept):  # a copy, since the caller may fill the same array again
            self._parts.append(kept.copy() if hasattr(kept, "copy") else kept)
        return len(kept)

    def joined(self) -> Any:
        first = self._parts[0]
        if isinstance(first, np.ndarray):
            return np.concatenate(self._parts)
        if (name := frame_library(first)) is None:
            return [record for part in self._parts for record in part]
        library = importlib.import_module(name)
        if name == "pyarrow":
            return library.concat_tables(
                map(library.table, self._parts), promote_options="permissive"
            )
        how = {"how": "vertical_relaxed"} if name == "polars" else {}
        return library.concat(self._parts, **how)


def _shape(part: Any) -> str:
    if isinstance(part, np.ndarray):
        return f"an array with {part.shape[1]} columns"
    if (library := frame_library(part)) is None:
        return "dicts"
    names = part.column_names if library == "pyarrow" else part.columns
    return f"a {library} table with the columns {list(names)}"
