"""A guess at the boundary, for choosing questions: a few planes or a curve, to explain noes."""

from __future__ import annotations

import numpy as np

from askless.assumptions.convex.check import homogeneous
from askless.assumptions.convex.choose.planes import Planes
from askless.assumptions.convex.choose.quadric import Quadric
from askless.assumptions.convex.prove.face import Face
from askless.assumptions.convex.prove.hull import nearest_weights
from askless.assumptions.convex.subspace import Subspace
from askless.assumptions.convex.whitening import Whitening
from askless.points import Bools, Floats, Indices, blocks

TOUCHING = 1e-7  # a point this near the hull, in deviations of the data, counts as in it

_MOST_YESES = 1400  # in a bulk fit, the outermost
_MOST_NOES = 480  # in a bulk fit, the latest
_MOST_CELLS = 1 << 21  # in many columns, fewer of each
_PRUNED_COLUMNS = 8  # with more, nearly every yes is a vertex
_CURVED_COLUMNS = 8
_CLEAR, _DECISIVE = 3.0, 20.0  # in misfit: the lead that wins for a curve; the lag that ends it
_NOES_AT_ONCE, _MOST_BATCHES = 12, 24
_GAP_BATCH, _MOST_GAP_ROUNDS = 6, 12  # yeses per column in each round
_SURPRISING = 0.7  # a no that had this chance of a yes starts a facet


class Boundary(Whitening):
    """Works on whitened free columns. `like` are points whose spread the whitening undoes.

    A quadric competes with the planes to say where a yes is likely.
    """

    def __init__(
        self,
        subspace: Subspace,
        points: Floats,
        answers: Bools,
        like: Floats | None = None,
    ) -> None:
        space = subspace.space
        self._seen = len(points)
        usable = np.flatnonzero(space.flat.holds(points))
        size = len(space.flat.free) + 1
        most = max(size, _MOST_CELLS // size**2)
        yeses, noes = usable[answers[usable]], usable[~answers[usable]][-min(most, _MOST_NOES) :]
        super().__init__(space, points[yeses] if like is None else like)
        face = Face(subspace, points, yeses)
        if len(yeses) > 64 and len(face.subspace.axes) <= _PRUNED_COLUMNS:
            yeses = face.without_inner().positions
        reach = (self.whiten(points[yeses]) ** 2).sum(axis=1)
        yeses = np.sort(yeses[np.argsort(-reach, kind="stable")[: min(most, _MOST_YESES)]])
        rays = (face.subspace.signs[:, None] * self.forward)[face.subspace.signs != 0]
        rays = np.column_stack([rays / np.linalg.norm(rays, axis=1)[:, None], np.zeros(len(rays))])
        self.rays = len(rays)
        self.generators = np.vstack([rays, self.lift(points[yeses])])
        self.yes_positions: Indices = yeses
        self.facets = Planes(size)
        self.facets.add(self.generators, is_no=False)
        for batch in np.array_split(noes, min(_MOST_BATCHES, 1 + len(noes) // _NOES_AT_ONCE)):
            self._add_noes(self.lift(points[batch]))
            self._refit(3)
        self._refit(10)
        self._may_curve = like is not None and not self.rays and 2 < size <= _CURVED_COLUMNS + 1
        self._quadric: Quadric | None = None
        self._fit_curves()

    def lift(self, points: Floats) -> Floats:
        return homogeneous(self.whiten(points))

    @property
    def has_yes(self) -> bool:
        return len(self.yes_positions) > 0

    def follow(self, points: Floats, answers: Bools) -> None:
        """Take in, one at a time, the answers past those already seen."""
        for position in range(self._seen, len(points)):
            point = points[position, None]
            if not self.space.flat.holds(point)[0]:
                continue
            if answers[position]:
                self.generators = np.vstack([self.generators, self.lift(point)])
                self.yes_positions = np.append(self.yes_positions, position)
                self.facets.add(self.lift(point), is_no=False)
            else:
                self._add_noes(self.lift(point))
            self._refit(2)
            self._fit_curves()
        self._seen = len(points)

    def _add_noes(self, rows: Floats) -> None:
        self.facets.add(rows, is_no=True)
        for no in range(len(self.facets.rows) - len(rows), len(self.facets.rows)):
            self._explain(no)

    def _refit(self, sweeps: int) -> None:
        facets = self.facets
        facets.refit(sweeps)
        if self.has_yes and len(noes := np.flatnonzero(facets.is_no)):
            self._explain(noes[facets.chance(facets.rows[noes]).argmax()])

    def _fit_curves(self) -> None:
        """Start the quadric once there is a yes and a no, and drop it if it falls far behind."""
        points, is_no = self.facets.rows[:, :-1], self.facets.is_no
        if self._quadric is not None:
            self._quadric.follow(points, is_no)
        elif self._may_curve and self.has_yes and is_no.any():
            self._quadric, self._may_curve = Quadric(points, is_no), False
        if self._quadric and self._quadric.misfit > 1.3 * self.facets.misfit + _DECISIVE:
            self._quadric = None

    @property
    def curve(self) -> Quadric | None:
        """The quadric, if it predicts the answers better than the planes do."""
        quadric = self._quadric
        return quadric if quadric and quadric.misfit < self.facets.misfit - _CLEAR else None

    def _explain(self, no: int) -> None:
        """Start a facet for a no that the others do not explain."""
        point = self.facets.rows[no, :-1]
        if self.has_yes and self.facets.chance(self.facets.rows[no, None])[0] > _SURPRISING:
            gap = self.gap(point)
            if np.linalg.norm(gap) > TOUCHING:
                self.facets.start(no, np.append(-gap, gap @ point))

    def gap(self, point: Floats) -> Floats:
        """From the nearest point of the hull of the yeses to a whitened point."""
        if not self.has_yes:
            return point
        generators = self.generators
        if len(generators) <= 4 * (size := _GAP_BATCH * len(point)):
            return point - nearest_weights(generators, point) @ generators[:, :-1]
        # Solve among the yeses that stick out furthest, until no other is past the nearest point.
        used, heights = np.arange(self.rays + 1), generators[:, :-1] @ point
        for _ in range(_MOST_GAP_ROUNDS):
            used = np.union1d(used, np.argpartition(heights, -size)[-size:])
            weights = nearest_weights(generators[used], point)
            gap = point - weights @ generators[used, :-1]
            heights = generators @ np.append(gap, gap @ (gap - point))
            if heights.max() <= 0.01 * gap @ gap or gap @ gap < TOUCHING**2:
                break
            used = used[(weights > 0) | (used < self.rays)]
        return gap

    def chance(self, whitened: Floats) -> Floats:
        """The probability of a yes at each point."""
        if (curve := self.curve) is not None:
            return curve.chance(whitened)
        return self.facets.chance(homogeneous(whitened))

    def last_likely(self, start: Floats, end: Floats, least_chance: float) -> Floats:
        """The point furthest along a segment that has this chance of a yes, or else its start."""
        for _ in range(2):
            path = start + np.linspace(0, 1, 17)[:, None] * (end - start)
            last = np.flatnonzero(self.chance(path) >= least_chance).max(initial=0)
            if last == len(path) - 1:
                return end
            start, end = path[last], path[last + 1]
        return start

    def lean(self, points: Floats) -> Floats:
        """The distance inside the nearest plane. With no plane, it fades away from the centre."""
        lean = np.empty(len(points))
        planes = unit_normals(self.facets.means)
        for span, block in blocks(points):
            rows = self.lift(block)
            if len(planes):
                lean[span] = (planes @ rows.T).min(axis=0)
            else:
                lean[span] = (1.0 if self.has_yes else -1.0) / np.linalg.norm(rows, axis=1)
        return lean


def unit_normals(planes: Floats) -> Floats:
    return planes / (1e-12 + np.linalg.norm(planes[:, :-1], axis=1))[:, None]
