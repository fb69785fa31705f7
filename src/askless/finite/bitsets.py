"""Sets of candidates as Python integers, and the groups that a search must tell apart."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Protocol

import numpy as np

from askless.points import Bools, Indices

Tests = dict[int, int]  # a set of candidates, and the first test that gives it


def pack(rows: Bools) -> list[int]:
    """One integer per row, with bit i set where the row is true at i."""
    packed = np.packbits(np.ascontiguousarray(rows), axis=1, bitorder="little")
    data, size = packed.tobytes(), packed.shape[1]
    return [int.from_bytes(data[i * size : (i + 1) * size], "little") for i in range(len(rows))]


def unpack(sets: Iterable[int], width: int) -> Bools:
    size = (width + 7) // 8
    data = np.frombuffer(b"".join(bits.to_bytes(size, "little") for bits in sets), np.uint8)
    return np.unpackbits(data.reshape(-1, size), axis=1, count=width, bitorder="little").view(bool)


def members(bits: int) -> Iterator[int]:
    """The positions of the set bits, in order."""
    if bits.bit_count() == 1:
        return iter([bits.bit_length() - 1])
    return iter(np.flatnonzero(unpack([bits], bits.bit_length() + 1)).tolist())


def splits(alive: int, tests: Tests) -> Tests:
    """The distinct ways in which tests split `alive`, each by the side without its first member."""
    return _distinct_splits(alive, tests.items())


def _distinct_splits(alive: int, pairs: Iterable[tuple[int, int]]) -> Tests:
    first = alive & -alive
    found: Tests = {}
    for side, test in pairs:
        side &= alive
        found.setdefault(side ^ alive if side & first else side, test)
    found.pop(0, None)
    return found


class Exhausted(Exception):
    """A search used up its effort. What it had proved by then still holds."""


class Effort:
    """A limit in seconds, or in steps where the outcome must be the same on every run."""

    def __init__(self, seconds: float = math.inf, steps: float = math.inf) -> None:
        self._deadline = time.monotonic() + seconds
        self._steps = steps

    def spend(self, steps: int = 1) -> None:
        self._steps -= steps
        if self._steps < 0 or time.monotonic() > self._deadline:
            raise Exhausted

    @contextmanager
    def at_most(self, steps: float) -> Iterator[None]:
        """Give up on the enclosed work, and only on that, after so many steps."""
        allowed = min(steps, self._steps)
        kept = self._steps - allowed if allowed < math.inf else math.inf
        self._steps = allowed
        with suppress(Exhausted):
            yield
        self._steps += kept
        self.spend(0)


class Groups(Protocol):
    """A partition of the candidates. A search is over when those alive are in one group."""

    def count(self, alive: int) -> int:
        """How many groups have a member alive."""

    def weight(self, alive: int) -> int:
        """A heuristic for the work that is left: 0 exactly when one group or none is alive."""

    def group_of(self, member: int) -> int:
        """The group that holds this one-bit set."""


class Sides:
    """Two groups: the candidates in `inside`, and the rest of `everyone`."""

    def __init__(self, inside: int, everyone: int) -> None:
        self.inside, self.outside = inside, everyone & ~inside

    def count(self, alive: int) -> int:
        return bool(alive & self.inside) + bool(alive & self.outside)

    def weight(self, alive: int) -> int:
        return (alive & self.inside).bit_count() * (alive & self.outside).bit_count()

    def group_of(self, member: int) -> int:
        return self.inside if member & self.inside else self.outside


class Concepts:
    """The distinct rows of a matrix, grouped by how they label a pool of its columns.

    Bit i stands for row `rows[i]`, and `says_yes[test]` is a set of such bits. Each group is a
    run of bits, so that one addition finds every group with a member alive.
    """

    def __init__(self, matrix: Bools, pool: Indices | None = None) -> None:
        _, self.rows, self._bit_of_row = np.unique(
            _row_keys(matrix), return_index=True, return_inverse=True
        )
        last = np.ones(len(self.rows), dtype=bool)
        if pool is not None and len(pool) < matrix.shape[1]:
            keys = _row_keys(matrix.take(pool, axis=1))[self.rows]
            order = np.argsort(keys, kind="stable")
            self.rows, self._bit_of_row = self.rows[order], np.argsort(order)[self._bit_of_row]
            last[:-1] = keys[order[1:]] != keys[order[:-1]]
        self.says_yes = pack(matrix[self.rows].T)
        self.everyone = (1 << len(self.rows)) - 1
        self._last = pack(last[None])[0]
        self._others = self.everyone ^ self._last

    def tests(self, among: Iterable[int] | None = None, alive: int | None = None) -> Tests:
        """The distinct splits that these tests (or all) make of these candidates (or all)."""
        among = range(len(self.says_yes)) if among is None else among
        pairs = ((self.says_yes[test], int(test)) for test in among)
        return _distinct_splits(self.everyone if alive is None else alive, pairs)

    def saying(self, test: int, answer: bool) -> int:
        return self.says_yes[test] if answer else self.everyone ^ self.says_yes[test]

    def fitting(self, tests: Iterable[int], answers: Iterable[bool]) -> int:
        alive = self.everyone
        for test, answer in zip(tests, answers, strict=True):
            alive &= self.saying(test, answer)
        return alive

    def rows_of(self, alive: int) -> tuple[int, ...]:
        """The matrix rows that these bits stand for, repeats included."""
        return tuple(sorted(row for bit in members(alive) for row in self._copies[bit]))

    @cached_property
    def _copies(self) -> list[list[int]]:
        copies: list[list[int]] = [[] for _ in self.rows]
        for row, bit in enumerate(self._bit_of_row.tolist()):
            copies[bit].append(row)
        return copies

    def first_row(self, alive: int) -> int:
        return int(self.rows[next(members(alive))])

    def count(self, alive: int) -> int:
        if self._others:
            alive = ((alive & self._others) + self._others | alive) & self._last
        return alive.bit_count()

    def weight(self, alive: int) -> int:
        return max(0, self.count(alive) - 1) * alive.bit_count()

    def group_of(self, member: int) -> int:
        above = self._last & -member
        return 2 * (above & -above) - (1 << (self._last & member - 1).bit_length())

    def groups(self) -> list[int]:
        return [self.group_of(1 << bit) for bit in members(self._last)]


def _row_keys(matrix: Bools) -> np.ndarray:
    packed = np.packbits(matrix, axis=1) if matrix.size else np.zeros((len(matrix), 1), np.uint8)
    return np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel()
