"""The distinct rows of a table. Copies of a row share one question and one label."""

from __future__ import annotations

import numpy as np

from askless.points import Floats, Indices, blocks, key, locate, take


class DistinctRows:
    """They are numbered in order of first appearance. `numbers` has that of each row of the table,
    and `copies` how many rows each stands for."""

    def __init__(self, table: Floats) -> None:
        self._table = table
        firsts = _first_copies(table)
        is_first = firsts == np.arange(len(table))
        self._positions = np.flatnonzero(is_first)
        self.numbers: Indices = (np.cumsum(is_first) - 1)[firsts]
        self.copies = np.bincount(self.numbers).astype(float)
        self._known: dict[bytes, int] = {}

    def __len__(self) -> int:
        return len(self._positions)

    def points(self, numbers: Indices) -> Floats:
        return take(self._table, self._positions[numbers])

    def point(self, number: int) -> Floats:
        """One row, which `find` then knows at no cost."""
        point = self.points(np.array([number]))[0]
        self._known[key(point)] = number
        return point

    def find(self, points: Floats) -> Indices:
        """Each point's number, or -1 if it is no row. New points cost a pass over the table."""
        new = points[[key(point) not in self._known for point in points]]
        if len(new):
            self._known.update({key(point): -1 for point in new})
            matches = locate(self._table, new)[self._positions]
            self._known.update(
                {key(new[matches[n]]): n for n in np.flatnonzero(matches >= 0).tolist()}
            )
        return np.array([self._known[key(point)] for point in points], dtype=np.intp)


def _first_copies(table: Floats) -> Indices:
    """Only rows with equal checksums are compared, which is many times faster than sorting rows."""
    mixing = np.random.default_rng(0).uniform(0, 1 / table.shape[1], table.shape[1])
    checksums = np.concatenate([(block * mixing).sum(axis=1) for _, block in blocks(table)])
    _, kinds, counts = np.unique(checksums, return_inverse=True, return_counts=True)
    suspects, firsts = np.flatnonzero(counts[kinds] > 1), np.arange(len(table))
    points = take(table, suspects)
    firsts[suspects] = suspects[locate(points, points)]
    return firsts
