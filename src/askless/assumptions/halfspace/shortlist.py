"""The rows nearest the estimated boundary, so that no question needs a pass over the table."""

from __future__ import annotations

import numpy as np

from askless.assumptions.halfspace.chart import Chart
from askless.assumptions.halfspace.outlook import Outlook
from askless.points import Bools, Floats, Indices, blocks, sample_positions, take

_FIRST_SAMPLE = 1024
_GROWTH = 32


class Shortlist:
    """Rows from a sample of the table that grows as the boundary gets clearer, to all of it.

    Each row held stands for `weight` rows of the table.
    """

    def __init__(self, chart: Chart, rows: Floats) -> None:
        self._chart, self._rows = chart, rows
        self.capacity = max(2048, 64 * chart.size)
        self._seen = min(len(rows), max(_FIRST_SAMPLE, 16 * chart.size))
        self.hold(sample_positions(len(rows), self._seen))
        self.sample = self.vectors
        self.weight = len(rows) / self._seen

    def __len__(self) -> int:
        return len(self.positions)

    def hold(self, positions: Indices) -> None:
        self.positions = positions
        self.points = take(self._rows, positions)
        self.vectors = self._chart.vectors(self.points)

    def keep(self, kept: Bools | Indices) -> None:
        self.positions, self.points = self.positions[kept], self.points[kept]
        self.vectors = self.vectors[kept]

    @property
    def is_sample(self) -> bool:
        return self._seen < len(self._rows)

    def grow(self, outlook: Outlook, reach: float) -> None:
        """Look at a larger sample, and hold its rows that score within `reach`."""
        count = len(self._rows)
        self._seen = count if 2 * _GROWTH * self._seen >= count else _GROWTH * self._seen
        sampled = sample_positions(count, self._seen) if self.is_sample else None
        self.refill(outlook, reach, sampled)
        self.weight = count / self._seen

    def refill(self, outlook: Outlook, reach: float, positions: Indices | None) -> None:
        """Hold the nearest distinct rows among these positions, or among all."""
        slopes, offsets = self._chart.on_columns(np.column_stack([outlook.rule, outlook.axes]))
        slopes, offsets = np.ascontiguousarray(slopes.T), offsets[:, None]
        found, distances = np.empty(0, dtype=np.intp), np.empty(0)
        for where, block in self._blocks(positions):
            placed = slopes @ block.T + offsets
            squared = placed[0] ** 2 / (np.einsum("ij,ij->j", placed[1:], placed[1:]) + 1e-200)
            near = np.flatnonzero(squared <= reach**2)
            found = np.concatenate([found, where(near)])
            distances = np.concatenate([distances, squared[near]])
            if len(found) > 4 * self.capacity:
                found, distances = self._nearest(found, distances)
                if len(found) == self.capacity:
                    reach = float(np.sqrt(distances[-1]))
        self.hold(self._nearest(found, distances)[0])

    def _nearest(self, found: Indices, distances: Floats) -> tuple[Indices, Floats]:
        # Copies of a row are equally distant. Any other row lost here comes back if it stays open.
        distances, first = np.unique(distances, return_index=True)
        return found[first[: self.capacity]], distances[: self.capacity]

    def _blocks(self, positions):
        if positions is None:
            for span, block in blocks(self._rows):
                yield (lambda near: span.start + near), block
        else:
            for start in range(0, len(positions), 1 << 15):
                part = positions[start : start + (1 << 15)]
                yield part.__getitem__, take(self._rows, part)
