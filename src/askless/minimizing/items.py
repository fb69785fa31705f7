"""The user's items, and how a set of them travels as a point through the study and the journal."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import re
import sys
import zlib
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from askless.columns import Columns
from askless.columns.kinds import Number
from askless.errors import InputError
from askless.minimizing.sets import members, set_of
from askless.points import Floats

_BYTES_PER_NUMBER = 6  # a float64 holds 48 bits exactly
_SHOWN = 12


@dataclass(frozen=True)
class Items(Columns):
    """Items are told apart by position, so equal ones count as two, as lines of a file must.

    They pass for one column, whose point holds one bit for each item in as many numbers as that
    takes. Oracles and users only ever see lists of items.
    """

    items: tuple[Any, ...] = ()

    @classmethod
    def of(cls, given: Any) -> Items:
        """From anything that lists items, or from the path of a file with one on each line."""
        if isinstance(given, Items):
            return given
        if isinstance(given, str | os.PathLike):
            given = filter(None, read_lines(given))
        elif isinstance(given, Set):  # its order differs from one process to the next
            given = sorted(given, key=_text)
        elif isinstance(given, np.ndarray):
            given = given.tolist()
        elif not np.iterable(given):
            raise InputError(
                f"items must be a list, or a file with one on each line: not {given!r}"
            )
        items = tuple(given)
        if not items:
            raise InputError("there are no items to choose from")
        return cls((Number("items"),), items=items)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Each item as text, which is all that a journal or a command knows of it."""
        return tuple(map(_text, self.items))

    @cached_property
    def digest(self) -> str:
        """A name for the whole list, by which a journal refuses another."""
        digest = hashlib.sha256(json.dumps(self.labels).encode()).hexdigest()
        return f"{len(self.items)} items, digest {digest[:16]}"

    def pack(self, chosen: int) -> Floats:
        words = np.zeros((1 + len(self.items) // (8 * _BYTES_PER_NUMBER), 8), dtype=np.uint8)
        packed = chosen.to_bytes(_BYTES_PER_NUMBER * len(words), "little")
        words[:, :_BYTES_PER_NUMBER] = np.frombuffer(packed, np.uint8).reshape(len(words), -1)
        return words.view("<u8").ravel().astype(float)

    def unpack(self, point: Floats) -> int:
        words = point.astype("<u8").view(np.uint8).reshape(-1, 8)
        return int.from_bytes(words[:, :_BYTES_PER_NUMBER].tobytes(), "little")

    def listed(self, chosen: int) -> list[Any]:
        return [self.items[at] for at in members(chosen).tolist()]

    def brief(self, chosen: int) -> str:
        """For a message: the items of a set or, if that is shorter, those that it lacks."""
        lacking = (1 << len(self.items)) - 1 & ~chosen
        if not lacking or not chosen:
            return "all items" if chosen else "no items"
        if chosen.bit_count() > max(_SHOWN, lacking.bit_count()):
            return f"all items but {self.in_words(lacking)}"
        return self.in_words(chosen)

    def in_words(self, chosen: int) -> str:
        positions = members(chosen)
        more = f" and {len(positions) - _SHOWN:,} more" if len(positions) > _SHOWN else ""
        return ", ".join(self.labels[at] for at in positions[:_SHOWN]) + more

    # What the study, the journal and the oracles ask of any columns.

    def one(self, point: Floats) -> Any:
        return self.listed(self.unpack(point))

    def many(self, points: Floats) -> Any:
        return [self.one(point) for point in points]

    def chosen(self, point: Floats) -> list[str]:
        return [self.labels[at] for at in members(self.unpack(point)).tolist()]

    def values(self, point: Floats) -> dict[str, Any]:
        return {"items": self.one(point)}

    def json_values(self, point: Floats) -> dict[str, Any]:
        return {"items": list(map(plain, self.one(point)))}

    def texts(self, point: Floats) -> dict[str, str]:
        """For a URL or a cell of a sheet: the chosen items as a JSON list."""
        return {"items": json.dumps(self.json_values(point)["items"], ensure_ascii=False)}

    def describe(self, point: Floats) -> str:
        return self.brief(self.unpack(point))

    def point(self, given: Any) -> Floats:
        """From a list of items. An item that is listed twice stands for its first two copies."""
        given = given.get("items") if isinstance(given, Mapping) else given
        if isinstance(given, str) or not np.iterable(given):
            raise InputError(f"expected a list of items, not {given!r}")
        copies = {label: iter(positions) for label, positions in self._positions.items()}
        positions = []
        for item in given:
            positions.append(next(copies.get(_text(item), iter(())), -1))
            if positions[-1] < 0:
                often = " that often" if _text(item) in copies else ""
                raise InputError(f"{item!r} is not among the items{often}")
        return self.pack(set_of(positions))

    def stored(self, point: Floats) -> list[Any]:
        """The bits, compressed: a question is mostly long runs, so this is a few dozen bytes."""
        packed = self.unpack(point).to_bytes(-(-len(self.items) // 8), "little")
        return [base64.b64encode(zlib.compress(packed)).decode()]

    def restored(self, stored: Sequence[Any]) -> Floats:
        try:
            return self.pack(int.from_bytes(zlib.decompress(base64.b64decode(stored[0])), "little"))
        except (zlib.error, OverflowError) as error:
            raise ValueError(f"a stored set of items is damaged: {error}") from error

    def to_json(self) -> dict[str, Any]:
        return {"items": list(map(plain, self.items))}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Items:
        return cls.of(list(stored["items"]))

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for at, label in enumerate(self.labels):
            positions.setdefault(label, []).append(at)
        return positions


def plain(item: Any) -> Any:
    """An item as JSON can hold it."""
    return item if isinstance(item, str | int) else _text(item)


def _text(item: Any) -> str:
    """Without any address in memory, which the next run would not share."""
    return item if isinstance(item, str) else re.sub(r" at 0x[0-9a-fA-F]+", "", str(item))


def read_lines(path: str | os.PathLike[str]) -> list[str]:
    """The lines as they are, with blank ones empty. "-" is standard input."""
    try:
        content = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        return [line.decode("utf-8-sig") if line.strip() else "" for line in content.splitlines()]
    except OSError as error:
        raise InputError(f"cannot read the items in {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"the items in {path} are not UTF-8 text: {error}") from error
