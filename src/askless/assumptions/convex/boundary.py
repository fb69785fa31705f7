"""A guess at the boundary, for choosing questions: a few planes that explain the noes."""

from __future__ import annotations

from copy import deepcopy

import numpy as np
from scipy.special import ndtr

from askless.assumptions.convex.face import Face, Ground
from askless.assumptions.convex.hull import nearest_weights
from askless.assumptions.convex.plane import Plane
from askless.points import Bools, Floats, Indices, blocks

_MOST_YESES = 2000
_MOST_NOES = 400  # in a bulk fit, the latest
_MOST_PLANES = 64
_PRUNED_COLUMNS = 8  # with more, nearly every yes is a vertex
_SETTLED = 2.5  # an answer that fits a plane by this score teaches it nothing
_PLAUSIBLE = -2.5  # a no that fits no plane by this score starts its own
_TORN = -0.5  # a plane that cannot fit its answers by this score is taken apart
_MERGE = -1.5
_MERGE_EVERY = 16
_TOUCHING = 1e-7


class Boundary:
    """Works on whitened free columns. `like` are points whose spread the whitening undoes."""

    def __init__(
        self, ground: Ground, points: Floats, answers: Bools, like: Floats | None = None
    ) -> None:
        self.space = space = ground.space
        self._seen = len(points)
        usable = np.flatnonzero(space.flat.holds(points))
        yeses, noes = usable[answers[usable]], usable[~answers[usable]][-_MOST_NOES:]
        self._whiten_like(points[yeses] if like is None else like)
        face = Face(ground, points, yeses)
        if len(yeses) > 64 and len(face.axes) <= _PRUNED_COLUMNS:
            yeses = face.without_inner().positions
        if len(yeses) > _MOST_YESES:
            yeses = yeses[np.argsort(-(self.whiten(points[yeses]) ** 2).sum(axis=1))[:_MOST_YESES]]
        rays = (face.signs[:, None] * self._forward)[face.signs != 0]
        rays = np.column_stack([rays / np.linalg.norm(rays, axis=1)[:, None], np.zeros(len(rays))])
        self.rays = len(rays)
        self.rows = np.vstack([rays, self.lift(points[yeses]), -self.lift(points[noes])])
        self.positions = np.concatenate([np.full(len(rays), -1), yeses, noes])
        self._yeses: Indices = np.arange(len(rays) + len(yeses))
        self.generators = self.rows[self._yeses]
        self.planes: list[Plane] = []
        for count, no in enumerate(range(len(self._yeses), len(self.rows)), 1):
            self._place(no)
            if count % (4 * _MERGE_EVERY) == 0:
                self._merge()
        self._merge()
        self._stack()

    def _whiten_like(self, points: Floats) -> None:
        free = self.space.flat.free
        values, scale = points[:, free], self.space.scale[free]
        self._centre = values.mean(axis=0) if len(points) else self.space.centre[free]
        offsets = (values - self._centre) / scale
        ridge = min(1.0, (2 * len(free) / max(1, len(points))) ** 4) + 1e-10
        variances, axes = np.linalg.eigh(offsets.T @ offsets / max(1, len(points)))
        deviations = np.sqrt(np.maximum(variances, 0.0) + ridge)
        self._forward = axes / deviations / scale[:, None]
        self.backward = (axes * deviations).T * scale @ self.space.flat.slopes

    def whiten(self, points: Floats) -> Floats:
        return (points[:, self.space.flat.free] - self._centre) @ self._forward

    def unwhiten(self, whitened: Floats) -> Floats:
        return self.space.flat.lift(self._centre) + whitened @ self.backward

    def lift(self, points: Floats) -> Floats:
        return homogeneous(self.whiten(points))

    @property
    def has_yes(self) -> bool:
        return len(self._yeses) > self.rays

    @property
    def yes_positions(self) -> Indices:
        return self.positions[self._yeses[self.rays :]]

    def follow(self, points: Floats, answers: Bools) -> None:
        """Take in, one at a time, the answers past those already seen."""
        if self._seen == len(points):
            return
        for position in range(self._seen, len(points)):
            if self.space.flat.holds(points[position, None])[0]:
                self._add(position, self.lift(points[position, None]), answers[position])
            if position % _MERGE_EVERY == 0:
                self._merge()
        self._seen = len(points)
        self._stack()

    def _add(self, position: int, row: Floats, said_yes: bool) -> None:
        self.rows = np.vstack([self.rows, row if said_yes else -row])
        self.positions = np.append(self.positions, position)
        if not said_yes:
            self._place(len(self.rows) - 1)
            return
        self._yeses = np.append(self._yeses, len(self.rows) - 1)
        self.generators = np.vstack([self.generators, row])
        orphans = []
        for plane in list(self.planes):
            score = plane.scores(row)[0]
            if score < _SETTLED and not self._refit(plane, score):
                self.planes.remove(plane)
                orphans += plane.noes
        for no in orphans:
            self._place(no)

    def _refit(self, plane: Plane, surprise: float) -> bool:
        if plane.fit(self.rows, self._yeses, 1 if surprise > -1 else 2) > 0:
            return True
        return plane.fit(self.rows, self._yeses, 3) > _TORN

    def _place(self, no: int) -> None:
        """Give a no to a plane that can explain it, or else start a plane."""
        if not self.has_yes:
            return
        scores = np.array([plane.scores(self.rows[no, None])[0] for plane in self.planes])
        for best in np.argsort(-scores)[:2]:
            if scores[best] < _PLAUSIBLE:
                break
            if scores[best] > _SETTLED:
                self.planes[best].noes.insert(0, no)
                return
            plane = deepcopy(self.planes[best])
            plane.noes.append(no)
            if self._refit(plane, scores[best]):
                self.planes[best] = plane
                return
        point = -self.rows[no, :-1]
        outward = self.gap(point)
        if (distance := np.linalg.norm(outward)) > _TOUCHING:
            plane = Plane([no], np.append(-outward, outward @ (point - outward / 2)) / distance)
            plane.fit(self.rows, self._yeses, 4)
            if len(self.planes) == _MOST_PLANES:
                self.planes.remove(min(self.planes, key=lambda old: len(old.noes)))
            self.planes.append(plane)

    def _merge(self) -> None:
        """Take apart the planes whose noes the others could all explain, the smallest first."""
        for small in sorted(self.planes, key=lambda plane: len(plane.noes)):
            others = [plane for plane in self.planes if plane is not small]
            if 0 < len(others) < len(self.planes):
                rows = self.rows[small.noes]
                if np.max([plane.scores(rows) for plane in others], axis=0).min() > _MERGE:
                    self.planes = others
                    for no in small.noes:
                        self._place(no)

    def _stack(self) -> None:
        size = self.rows.shape[1]
        self.means = np.array([plane.mean for plane in self.planes]).reshape(-1, size)
        self.covariances = np.array([p.covariance for p in self.planes]).reshape(-1, size, size)

    def gap(self, point: Floats) -> Floats:
        """From the nearest point of the hull of the yeses to a whitened point."""
        if not self.has_yes:
            return point
        return point - nearest_weights(self.generators, point) @ self.generators[:, :-1]

    def chance(self, whitened: Floats) -> Floats:
        """The probability that no known plane rejects each point."""
        rows = homogeneous(whitened)
        variances = np.einsum("fnk,nk->fn", rows @ self.covariances, rows)
        return ndtr(self.means @ rows.T / np.sqrt(np.abs(variances) + 1e-6)).prod(axis=0)

    def last_likely(self, start: Floats, end: Floats, least_chance: float) -> Floats:
        """The point furthest along a segment that has this chance of a yes, or else its start."""
        path = start + np.linspace(0, 1, 33)[:, None] * (end - start)
        return path[np.flatnonzero(self.chance(path) >= least_chance).max(initial=0)]

    def is_open(self, point: Floats) -> bool:
        """Whether a point, not whitened, is outside the hull of the yeses."""
        return bool(np.linalg.norm(self.gap(self.whiten(point[None])[0])) > _TOUCHING)

    def lean(self, points: Floats) -> Floats:
        """The distance inside the nearest plane. With no plane, it fades away from the centre."""
        lean = np.empty(len(points))
        planes = self.means / (1e-12 + np.linalg.norm(self.means[:, :-1], axis=1))[:, None]
        for span, block in blocks(points):
            rows = self.lift(block)
            if len(planes):
                lean[span] = (planes @ rows.T).min(axis=0)
            else:
                lean[span] = (1.0 if self.has_yes else -1.0) / np.linalg.norm(rows, axis=1)
        return lean


def homogeneous(points: Floats) -> Floats:
    return np.column_stack([points, np.ones(len(points))])
