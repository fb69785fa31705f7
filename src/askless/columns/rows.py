"""The dict that a Python oracle gets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from askless.errors import InputError

Values = dict[str, Any]


class LeftOutColumn(InputError):
    """The oracle read a column that it is not shown. It is no KeyError, which oracles may catch."""


class GuardedRow(dict[str, Any]):
    """Fails on any look at a column that was left out.

    An oracle that went on with a default would give the same answer for rows that differ.
    """

    def __init__(self, values: Values, left_out: Sequence[str] = ()) -> None:
        super().__init__(values)
        self._left_out = left_out

    def __missing__(self, name: str) -> Any:
        self._check(name)
        raise KeyError(name)

    def __contains__(self, name: object) -> bool:
        self._check(name)
        return super().__contains__(name)

    def get(self, name: str, default: Any = None) -> Any:
        self._check(name)
        return super().get(name, default)

    def pop(self, name: str, *default: Any) -> Any:
        self._check(name)
        return super().pop(name, *default)

    def setdefault(self, name: str, default: Any = None) -> Any:
        self._check(name)
        return super().setdefault(name, default)

    def copy(self) -> GuardedRow:
        return GuardedRow(self, self._left_out)

    def _check(self, name: object) -> None:
        if name in self._left_out and not super().__contains__(name):
            raise LeftOutColumn(
                f"the oracle reads the column {name!r}, which was left out as an identifier or a "
                f"note. If it matters, give columns={[*self, name]!r} (--columns)"
            )
