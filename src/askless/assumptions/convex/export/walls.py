"""Faces of the hull that an exported polytope may touch, and how far its vertices stick out."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from askless.assumptions.convex.check import homogeneous
from askless.assumptions.convex.export.fitting import Gauge
from askless.assumptions.convex.prove.face import Face
from askless.assumptions.convex.prove.hull import Hull
from askless.points import Bools, Floats

_CROWDED = 0.02  # the share of the targets that makes a face worth a row
_ON_WALL = 1e-9  # in heights. A vertex that is nearer is put on the wall, and proved there
_LEAST_GAUGE = 0.01  # along a good direction a gauge is 0, which has no logarithm
_BARRED = 1.05  # the gauge of a vertex on a face that the yeses do not fill


class Wall(NamedTuple):
    """The row `side * x[column] <= side * value`."""

    column: int
    value: float
    side: int


def crowded_walls(face: Face, targets: Floats) -> list[Wall]:
    """The ends of columns, in the hull or else the bounds, that many targets lie on: most first."""
    space = face.subspace.space
    ends = {(column, side): value for column, value, side in face.extremes}
    counts = {}
    for side, bounds in ((-1, space.lower), (1, space.upper)):
        for column in map(int, face.subspace.varying):
            value = side * min(
                side * ends.get((column, side), side * np.inf), side * bounds[column]
            )
            counts[Wall(column, value, side)] = np.count_nonzero(targets[:, column] == value)
    # In a column without steps, some one target is the outermost by chance.
    least = np.maximum(space.steps == 0, _CROWDED * len(targets))
    crowded = [wall for wall in counts if counts[wall] > least[wall.column]]
    return sorted(crowded, key=lambda wall: -counts[wall])


@dataclass(frozen=True, eq=False)
class Frame:
    """Whitened coordinates on a face: `z` stands for `centre + z @ moves`, well inside the hull."""

    face: Face
    centre: Floats
    moves: Floats
    forward: Floats  # from offsets on the face's axes to `z`

    def planes(self, walls: list[Wall]) -> Floats:
        """Each wall as `plane @ z <= 1`."""
        planes = [
            self.moves[:, column] / (value - self.centre[column]) for column, value, _ in walls
        ]
        return np.reshape(planes, (len(walls), len(self.moves)))

    def touching(self, vertices: Floats, walls: list[Wall]) -> Bools:
        return vertices @ self.planes(walls).T > 1 - _ON_WALL

    def points(self, vertices: Floats, walls: list[Wall]) -> Floats:
        """In the original columns, and exactly on the walls that they touch."""
        points = self.centre + vertices @ self.moves
        for wall, on in zip(walls, self.touching(vertices, walls).T, strict=True):
            points[on, wall.column] = wall.value
        return points

    def gauge(self, walls: list[Wall]) -> Gauge:
        """The gauge of the hull within the bounds. A vertex on walls is measured along them."""
        space, taken = self.face.subspace.space, {(wall.column, wall.side) for wall in walls}
        bounds = self.planes(
            [
                Wall(column, ends[column], side)
                for side, ends in ((1, space.upper), (-1, space.lower))
                for column in map(int, self.face.subspace.varying)
                if (column, side) not in taken
            ]
        )
        bounds = np.vstack([bounds, np.zeros(len(self.moves))])
        known: dict[int, Gauge] = {}

        def gauge(vertices: Floats) -> tuple[Floats, Floats]:
            heights = vertices @ bounds.T
            gauges, normals = heights.max(axis=1), bounds[heights.argmax(axis=1)]
            kinds = self.touching(vertices, walls) @ (1 << np.arange(len(walls)))
            for kind in np.unique(kinds).tolist():
                if kind not in known:
                    known[kind] = self._along([w for at, w in enumerate(walls) if kind >> at & 1])
                chosen = np.flatnonzero(kinds == kind)
                own, slopes = known[kind](vertices[chosen])
                higher = own >= gauges[chosen]
                gauges[chosen[higher]], normals[chosen[higher]] = own[higher], slopes[higher]
            return np.maximum(gauges, _LEAST_GAUGE), normals

        return gauge

    def _along(self, walls: list[Wall]) -> Gauge:
        """The gauge of the hull's part on these walls, drawn out as a prism through the centre."""
        face = self.face
        for column, value, side in walls:
            if any((column, side) == (end[0], end[2]) for end in face.extremes):
                face = face.pin(column, value)
        if face is self.face:
            return self._prism(face, self.centre, self.forward, np.zeros(len(self.moves)))
        across = self.planes(walls).mean(axis=0)
        if face.hull is not None:
            return self._prism(
                face, face.yeses.mean(axis=0), np.diag(1 / face.subspace.scale), across
            )
        is_a_yes = len(face.yeses) and not len(face.subspace.axes)
        normal = (1 / _BARRED if is_a_yes else _BARRED) * across
        return lambda vertices: (vertices @ normal, np.tile(normal, (len(vertices), 1)))

    def _prism(self, face: Face, middle: Floats, forward: Floats, across: Floats) -> Gauge:
        """`across @ z` is 1 on the face, and `forward` takes its axes to fit coordinates."""
        generators, size = face.subspace.generators(face.yeses), len(forward)
        generators[:, :-1] = (
            generators[:, :-1] - generators[:, -1:] * middle[face.subspace.axes]
        ) @ forward
        # A hull is anchored at the middle of its first simplex, so a tiny one goes around ours.
        simplex = homogeneous(1e-3 * np.vstack([np.eye(size), -np.ones(size)]))
        around = Hull(np.vstack([simplex, generators]), np.arange(size + 1), np.ones(size))
        onto = (self.moves - np.outer(across, middle - self.centre))[
            :, face.subspace.axes
        ] @ forward

        def gauge(vertices: Floats) -> tuple[Floats, Floats]:
            solved = around.search(vertices @ onto)
            return solved.cost, solved.normals @ onto.T

        return gauge
