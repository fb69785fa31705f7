"""The estimate, the audit's probes, and which chooser serves which job."""

from __future__ import annotations

import numpy as np

from askless.assumptions.choosing.jitter import jittered
from askless.assumptions.monotone.choose.labelling import LabelChooser
from askless.assumptions.monotone.choose.model import REFERENCE_POINTS, BoundaryModel
from askless.assumptions.monotone.choose.regions import RegionChooser
from askless.assumptions.monotone.choose.sets import SetChooser, is_on_off
from askless.assumptions.monotone.directions import trends
from askless.assumptions.monotone.prove import MonotoneView
from askless.assumptions.protocol import NO, YES, Chooser, Guide, Pool
from askless.points import Floats

# The audit asks a few dozen probes, so more columns, starts or repeats would never be reached.
_PROBED_COLUMNS, _PROBE_STARTS, _PROBES_PER_COLUMN = 32, 512, 8


class MonotoneGuide(Guide):
    def __init__(self, view: MonotoneView) -> None:
        self._view = view
        self._model: BoundaryModel | None = None

    def estimate(self, points: Floats) -> Floats:
        view, space = self._view, self._view.space
        if not len(view.points):
            return np.zeros(len(points))
        if self._model is None or self._model.known != len(view.points):
            rng = np.random.default_rng(0)
            like = jittered(space, view.points, REFERENCE_POINTS, rng).clip(
                space.lower, space.upper
            )
            self._model = BoundaryModel(view, like, rng)
        return self._model.scores(view.toward(YES, points))

    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        return LabelChooser(self._view, pool, rng)

    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        kind = SetChooser if is_on_off(self._view.space, self._view.directions) else RegionChooser
        return kind(self._view, targets, rng)

    def probes(self, rng: np.random.Generator) -> Floats:
        """Answers near the boundary, each with one column moved as far as its direction allows.

        The columns whose directions the answers back least come first, and get the most probes.
        """
        view, space = self._view, self._view.space
        columns = np.flatnonzero(view.directions * (space.upper - space.lower))
        if not len(view.points) or not len(columns):
            return np.empty((0, space.width))
        backing = (trends(view.points, view.answers) * view.directions)[columns]
        columns = columns[np.argsort(backing, kind="stable")][:_PROBED_COLUMNS]
        fronts = rng.permutation(np.concatenate([view.front(YES), view.front(NO)]))[:_PROBE_STARTS]
        starts, signs = view.points[fronts], np.where(view.answers[fronts], YES, NO)
        depth = np.abs(self.estimate(starts))
        depth += np.median(depth) + 1e-9
        ends = np.where(signs[:, None] * view.directions > 0, *space.grid_bounds[::-1])
        best = np.argsort(-np.abs(ends - starts) / depth[:, None], axis=0, kind="stable")
        probes, turns = [], []
        for rank, column in enumerate(columns):
            moved = np.arange(space.width) == column
            for repeat, start in enumerate(best[:_PROBES_PER_COLUMN, column]):
                probes.append(np.where(moved, ends[start], starts[start]))
                turns.append((repeat + 1) * (rank + 1.5))  # a column's share falls as 1 / rank
        return space.snap(np.array(probes)[np.argsort(turns, kind="stable")])
