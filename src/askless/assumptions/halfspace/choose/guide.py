"""Estimates, choosers and audit probes, all from one posterior."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import pdist

from askless.assumptions.halfspace.choose.belief import Forecast, Posterior
from askless.assumptions.halfspace.choose.labelling import LabelChooser
from askless.assumptions.halfspace.choose.pinning import Pinning
from askless.assumptions.halfspace.choose.region import RegionChooser
from askless.assumptions.halfspace.choose.synthesis import furthest_on_plane
from askless.assumptions.halfspace.coordinates import Coordinates
from askless.assumptions.protocol import Chooser, ClosureView, Guide, Pool
from askless.points import Bools, Floats, blocks, in_turns

_BACKLOG = 64  # answers: for more, a new fit is quicker than taking them one at a time
_ENDS, _PAIRS = 48, 16  # the answers paired, and the probes of each kind: more than an audit asks
_MOST_WORK = 10**9  # to prove all the probes; each takes the answers times the columns squared
_DEPTHS = (0.05, 1.5)  # in standard units: one finds a slight curve, the other a far corner
_INWARD = (0.02, 0.2)  # shares of the way to the side's centre, so that a midpoint is forced


class HalfspaceGuide(Guide):
    def __init__(self, view: ClosureView, coords: Coordinates) -> None:
        self._view, self._coords = view, coords
        self._posterior: Posterior | None = None
        self._seen = len(view.points)

    def estimate(self, points: Floats) -> Floats:
        """The height above the posterior's mean rule, in standard units."""
        rule = self._caught_up().ellipsoid.mean
        place = self._coords.placer(rule[:, None] / (np.linalg.norm(rule) or 1.0))
        return np.concatenate([np.empty(0), *(place(block)[0] for _, block in blocks(points))])

    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        return self._pinning(LabelChooser(self._coords, self._forecast, pool, rng), pool.rows, rng)

    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        chooser = RegionChooser(self._coords, self._forecast, self._view, targets, rng)
        return self._pinning(chooser, targets, rng)

    def probes(self, rng: np.random.Generator) -> Floats:
        coords, (points, answers) = self._coords, self._answered(slice(None))
        vectors, heights = coords.vectors(points), self.estimate(points)
        kinds = [_midpoints(vectors[side], heights[side]) for side in (answers, ~answers)]
        if coords.space.bounds_given:  # only then must the rule hold in the corners
            kinds.append(_far_out(coords, self._caught_up().ellipsoid.mean, rng))
        most = _MOST_WORK // max(1, vectors.size * coords.size)
        return coords.space.snap(coords.points(in_turns(*kinds)[:most]))

    def _pinning(self, chooser: Chooser, like: Floats, rng: np.random.Generator) -> Chooser:
        return Pinning(chooser, self._coords, self._forecast, self._view, like, rng)

    def _forecast(self, pending: Floats, rng: np.random.Generator) -> Forecast:
        forecast = Forecast(self._caught_up().ellipsoid)
        if len(pending):
            forecast.expect(self._coords.vectors(pending), rng)
        return forecast

    def _caught_up(self) -> Posterior:
        count = len(self._view.points)
        if self._posterior is not None and self._seen == count:
            return self._posterior
        if count - self._seen > _BACKLOG:
            self._posterior, self._seen = None, count
        if self._posterior is None:
            self._posterior = Posterior(self._coords, *self._answered(slice(self._seen)))
        for point, answer in zip(*self._answered(slice(self._seen, count)), strict=True):
            self._posterior.add(point, answer)
        self._seen = count
        self._view.hint(self._posterior.ellipsoid)
        return self._posterior

    def _answered(self, span: slice) -> tuple[Floats, Bools]:
        points, answers = self._view.points[span], self._view.answers[span]
        on_flat = self._view.space.flat.holds(points)
        return points[on_flat], answers[on_flat]


def _midpoints(vectors: Floats, heights: Floats) -> Floats:
    """Points between far-apart answers of one side that lie near the boundary.

    A boundary that curves toward this side passes between such answers. The points stay among
    the answers, because the oracle need not follow any rule far from them.
    """
    if len(vectors) < 2:
        return vectors[:0]
    ends = np.argsort(np.abs(heights))[:_ENDS]
    first, second = (ends[side] for side in np.triu_indices(len(ends), 1))
    # A curve sags with the square of the chord, and must first make up for the ends' heights.
    sag = pdist(vectors[ends], "sqeuclidean") / (np.abs(heights[first] + heights[second]) + 0.05)
    chosen = []
    for _ in range(min(_PAIRS, len(sag))):
        chosen.append(pair := np.argmax(sag))
        used = first[pair], second[pair]
        # Pairs that share an end with this one come later, so that the probes spread.
        sag = np.where(np.isin(first, used) | np.isin(second, used), sag / 4, sag)
        sag[pair] = -1
    middles = (vectors[first[chosen]] + vectors[second[chosen]]) / 2
    return np.concatenate([middles + share * (vectors.mean(axis=0) - middles) for share in _INWARD])


def _far_out(coords: Coordinates, rule: Floats, rng: np.random.Generator) -> Floats:
    """The far ends of planes a little to the yes side, where a convex boundary has left them."""
    lowering = np.eye(coords.size)[-1] * np.linalg.norm(rule[:-1])
    kinds = []
    for depth in _DEPTHS:
        aims = rng.standard_normal((_PAIRS // 2, coords.size))
        opposed = np.stack([aims, -aims], axis=1).reshape(_PAIRS, -1)
        kinds.append(furthest_on_plane(coords, rule - depth * lowering, opposed))
    return in_turns(*kinds)
