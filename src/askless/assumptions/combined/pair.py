"""What `&` and `|` share: two assumptions, stored and shown side by side."""

from __future__ import annotations

from typing import Any, ClassVar, Self

from askless.assumptions import registry
from askless.assumptions.protocol import Assumption


class Pair(Assumption):
    """`&` binds tighter than `|` and cannot hold one, so no text needs brackets."""

    sign: ClassVar[str]

    def __init__(self, first: Assumption, second: Assumption) -> None:
        self.first, self.second = first, second

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "first": self.first.to_json(), "second": self.second.to_json()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(registry.from_json(stored["first"]), registry.from_json(stored["second"]))

    def __str__(self) -> str:
        return f"{self.first} {self.sign} {self.second}"

    def __repr__(self) -> str:
        return f"{self.first!r} {self.sign} {self.second!r}"
