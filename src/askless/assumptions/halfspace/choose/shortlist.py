"""The rows nearest the estimated boundary, so that no question needs a pass over the table."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from askless.assumptions.halfspace.choose.belief import Forecast
from askless.assumptions.halfspace.coordinates import Coordinates
from askless.assumptions.protocol import UNKNOWN, Verdicts
from askless.points import Bools, Floats, Indices, blocks, locate, sample_positions, take

_FIRST_SAMPLE = 1024
_GROWTH = 32
_BATCH = 1 << 16


class Shortlist:
    """Rows from a sample of the table that grows as the boundary gets clearer, up to all of it.

    Each row held stands for `weight` rows of the table. Rows that score beyond `limit` may be
    dropped: those that turn out to be open come back through `hold_open`.
    """

    positions: Indices
    points: Floats
    vectors: Floats

    def __init__(self, coords: Coordinates, rows: Floats, limit: float) -> None:
        self._coords, self._rows, self.limit = coords, rows, limit
        self._capacity = max(2048, 64 * coords.size)
        self._seen = min(len(rows), max(_FIRST_SAMPLE, 16 * coords.size))
        self._hold(sample_positions(len(rows), self._seen))
        self.sample = self.vectors[:: max(1, self._seen // 256)]
        self.weight = len(rows) / self._seen

    @property
    def is_sample(self) -> bool:
        return self._seen < len(self._rows)

    def keep(self, kept: Indices) -> None:
        self.positions = self.positions[kept]
        self.points, self.vectors = self.points.take(kept, 0), self.vectors.take(kept, 0)

    def grow(self, forecast: Forecast) -> None:
        count = len(self._rows)
        self._seen = count if 2 * _GROWTH * self._seen >= count else _GROWTH * self._seen
        self.weight = count / self._seen
        if self.is_sample:
            self._hold_nearest(forecast, self._taken(sample_positions(count, self._seen)))
        else:
            whole = ((np.arange(at.start, at.stop), block) for at, block in blocks(self._rows))
            self._hold_nearest(forecast, whole)

    def hold_open(
        self, forecast: Forecast, verdicts: Verdicts, allows: Callable[[Floats], Bools]
    ) -> bool:
        """Hold the nearest open rows that may be asked, however they score. False if none."""
        self.limit = np.inf
        open_rows = np.flatnonzero(verdicts == UNKNOWN)
        while len(open_rows):
            self._hold_nearest(forecast, self._taken(open_rows))
            looked_at = self.points
            self.keep(np.flatnonzero(allows(self.points)))
            if len(self.positions):
                return True
            open_rows = np.concatenate(
                [at[locate(block, looked_at) < 0] for at, block in self._taken(open_rows)]
            )
        return False

    def _hold(self, positions: Indices) -> None:
        self.positions = positions
        self.points = take(self._rows, positions)
        self.vectors = self._coords.vectors(self.points)

    def _hold_nearest(self, forecast: Forecast, parts: Iterable[tuple[Indices, Floats]]) -> None:
        place = self._coords.placer(np.column_stack([forecast.rule, forecast.axes]))
        found, distances = np.empty(0, dtype=np.intp), np.empty(0)
        most = self.limit**2
        for positions, block in parts:
            placed = place(block)
            squared = placed[0] ** 2 / (np.einsum("ij,ij->j", placed[1:], placed[1:]) + 1e-200)
            near = np.flatnonzero(squared <= most)
            # Copies of a row are equally distant, so this holds each row once.
            distances, first = np.unique(np.append(distances, squared[near]), return_index=True)
            found = np.append(found, positions[near])[first[: self._capacity]]
            distances = distances[: self._capacity]
            if len(found) == self._capacity:
                most = distances[-1]
        self._hold(found)

    def _taken(self, positions: Indices) -> Iterable[tuple[Indices, Floats]]:
        for start in range(0, len(positions), _BATCH):
            yield (
                positions[start : start + _BATCH],
                take(self._rows, positions[start : start + _BATCH]),
            )
