"""A guide for an assumption that brings none. It knows nothing of the shape but what is forced."""

from __future__ import annotations

import numpy as np

from askless.assumptions.choosing.jitter import jittered
from askless.assumptions.protocol import (
    UNKNOWN,
    Assumption,
    Chooser,
    ClosureView,
    Guide,
    Pool,
    Turn,
)
from askless.points import Floats, take

_CANDIDATES = 256  # open rows compared for each question
_REGION_POINTS = 2048
_PROBES = 64


def guide_of(assumption: Assumption, view: ClosureView) -> Guide:
    return assumption.guide(view) or DefaultGuide(view)


class DefaultGuide(Guide):
    """Estimates by the nearest yes and the nearest no."""

    def __init__(self, view: ClosureView) -> None:
        self._view = view

    def estimate(self, points: Floats) -> Floats:
        from scipy.spatial import KDTree  # slow to import, and seldom needed

        view, scaled = self._view, self._view.space.standardize
        if view.answers.all() or not view.answers.any():
            return np.full(len(points), float(np.sign(np.sum(2 * view.answers - 1))))
        to_yes, to_no = (
            KDTree(scaled(view.points[side])).query(scaled(points))[0]
            for side in (view.answers, ~view.answers)
        )
        return to_no - to_yes

    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        return _OpenRowChooser(self, pool, rng)

    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        space = self._view.space
        like = space.snap(jittered(space, targets, _REGION_POINTS, rng))
        return _OpenRowChooser(self, Pool(like, self._view), rng)

    def probes(self, rng: np.random.Generator) -> Floats:
        space, points = self._view.space, self._view.points
        return space.snap(jittered(space, points, _PROBES, rng)) if len(points) else points


class _OpenRowChooser:
    """Asks in turn the open row nearest the estimated boundary, and a random one."""

    def __init__(self, guide: Guide, pool: Pool, rng: np.random.Generator) -> None:
        self._guide, self._pool = guide, pool
        self._open = rng.permutation(len(pool.rows))

    def propose(self, turn: Turn) -> Floats | None:
        pool = self._pool
        while len(self._open):
            some, rest = self._open[:_CANDIDATES], self._open[_CANDIDATES:]
            some = some[(pool.settle(some) == UNKNOWN) & turn.allows(take(pool.rows, some))]
            self._open = np.concatenate([some, rest])
            if len(some):
                rows = take(pool.rows, some)
                aimed = len(pool.closure.points) % 2
                return rows[np.argmin(np.abs(self._guide.estimate(rows))) if aimed else 0]
        return None
