"""What a closure proves on a plane through one point, as a grid of cells.

A cell gets a verdict only if the closure gives it to all four corners, so cells err toward
unknown. That proves the whole cell, with one exception: under convexity the noes force a union of
wedges, and a sliver narrower than a cell can pass between two of them.
"""

from __future__ import annotations

import heapq
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from askless.assumptions.protocol import UNKNOWN, Verdicts
from askless.points import Bools, Floats
from askless.results.evidence import Evidence
from askless.space import Flat, Space

_COARSEST = 4
_SEARCHED = 32  # from this many cells a side on, one with four unknown corners stays unknown
_FIRST_BATCH = 2048  # values proved before the next look at the clock; each batch doubles
# Keeps inner corners off a column's steps. Where a column has no direction, an answer forces its
# own value alone, so two corners that were both answered would prove nothing between them.
_OFF_STEP = math.sqrt(2) * 1e-7
# Less is rounding in the flat's fit. Errs toward unknown: a point that leaves the flat is unproved.
_NO_SLOPE = 1e-12


@dataclass(frozen=True)
class Axis:
    """The range of a column in view. If it has few `values`, each is a cell and proved itself."""

    column: int
    low: float
    high: float
    values: tuple[float, ...] = ()

    @classmethod
    def of(cls, space: Space, column: int, low: float, high: float, most_values: int) -> Axis:
        step = float(space.steps[column])
        if low == high:
            half = (step or abs(low) or 1.0) / 2
            return cls(column, low - half, low + half, (low,))
        if not step or (high - low) / step >= most_values:
            return cls(column, low, high)
        points = np.tile(space.centre, (round(high / step) - round(low / step) + 1, 1))
        points[:, column] = step * (round(low / step) + np.arange(len(points)))
        snapped = replace(space, flat=Flat.full(space.width)).snap(points)
        values = np.unique(snapped[:, column]).tolist()
        return cls(column, values[0] - step / 2, values[-1] + step / 2, tuple(values))

    def stops(self, cells: int) -> Floats:
        """Where proofs are taken. Those for twice the cells include these."""
        if self.values:
            return np.array(self.values)
        stops = self.low + (self.high - self.low) * (np.arange(cells + 1) / cells + _OFF_STEP)
        stops[[0, -1]] = self.low, self.high
        return stops


class Slice:
    """One or two axes through a point. `refine` doubles its cells and keeps every proof."""

    def __init__(self, evidence: Evidence, axes: Sequence[Axis], through: Floats) -> None:
        self.axes = tuple(axes)
        self.columns = [axis.column for axis in axes]
        self.side = 0  # cells along an axis that has no values of its own
        self._evidence, self._through = evidence, through
        self._corners: Verdicts = np.zeros((0,) * len(axes), dtype=np.int8)
        self._spanned = [at for at, axis in enumerate(axes) if not axis.values]

    def cells(self) -> Verdicts:
        """The verdicts, indexed by the first axis and then the second."""
        least, most = self._extremes()
        return np.where(least == most, least, UNKNOWN).astype(np.int8)

    def can_refine(self, finest: int) -> bool:
        return not self.side or (bool(self._spanned) and self.side < finest)

    def refine(self, deadline: float) -> bool:
        """False, with nothing changed, if `time.thread_time()` passes the deadline first."""
        side = 2 * self.side or _COARSEST
        stops = [axis.stops(side) for axis in self.axes]
        corners = np.zeros([len(along) for along in stops], dtype=np.int8)
        due = np.ones(corners.shape, dtype=bool)
        if self.side:
            due = self._unsettled() if self.side >= _SEARCHED else due
            known = tuple(slice(None, None, 1 if axis.values else 2) for axis in self.axes)
            corners[known], due[known] = self._corners, False
        wanted = np.argwhere(due)
        size = max(16, _FIRST_BATCH // len(self._through))
        while len(wanted):
            if time.thread_time() > deadline:
                return False
            batch, wanted, size = wanted[:size].T, wanted[size:], 2 * size
            places = np.column_stack([along[at] for along, at in zip(stops, batch, strict=True)])
            points = moved(self._evidence.space, self._through, self.columns, places)
            corners[tuple(batch)] = self._evidence.infer(points)
        self.side, self._corners = side, corners
        return True

    def _extremes(self) -> tuple[Verdicts, Verdicts]:
        """The least and the greatest verdict among each cell's corners."""
        least = most = self._corners
        for at in self._spanned:
            least = np.minimum(np.delete(least, 0, at), np.delete(least, -1, at))
            most = np.maximum(np.delete(most, 0, at), np.delete(most, -1, at))
        return least, most

    def _unsettled(self) -> Bools:
        """The corners, at twice the cells, of each cell that has a proved corner now."""
        least, most = self._extremes()
        due = (least != UNKNOWN) | (most != UNKNOWN)
        for at in self._spanned:
            due = due.repeat(2, at)
            due = np.insert(due, 0, False, at) | np.insert(due, due.shape[at], False, at)
        return due


def moved(space: Space, point: Floats, columns: list[int], places: Floats) -> Floats:
    """Copies of a point with these columns set to each place. Dependent columns move with them."""
    points = np.tile(point, (len(places), 1))
    if not space.flat.is_full:
        moves = space.scale[space.flat.free, None] * space.flat.slopes / space.scale
        moves[np.abs(moves) < _NO_SLOPE] = 0
        shifts = (places - point[columns]) / space.scale[columns]
        points += shifts @ np.linalg.pinv(moves[:, columns]) @ moves * space.scale
    points[:, columns] = places
    return points


def sharpen(slices: Sequence[Slice], finest: int, seconds: float) -> None:
    """Refine until each has `finest` cells a side or the time is spent, the first ones most.

    The cost of a proof varies ten-thousandfold with the assumption and the columns, so the budget
    is processor time. Slice number k gets a share of it that falls as 1 / k.
    """
    slices[0].refine(math.inf)  # also pays for the closure's set-up, which no budget can shorten
    deadline = time.thread_time() + seconds

    def turn(rank: int) -> tuple[int, int]:
        # A slice with no cells yet counts as cheap: any picture of it is worth more than none.
        return (rank + 1) * (slices[rank].side or 1) ** 2, rank

    queue = sorted(map(turn, range(len(slices))))
    while queue:
        _, rank = heapq.heappop(queue)
        if slices[rank].can_refine(finest):
            if not slices[rank].refine(deadline):
                return
            heapq.heappush(queue, turn(rank))
