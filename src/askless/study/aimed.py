"""The audit's aimed questions: forced points where a false assumption is likeliest to show."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from askless.assumptions.protocol import NO, UNKNOWN, YES, Closure, Guide
from askless.points import Floats, Indices

_CHUNK = 16  # points proved at a time, since only the first few will be asked
_MOST_TRIED = 512  # forced points can be scarce, and each try costs a proof


def forced(closure: Closure, points: Floats, verdict: int | None = None) -> Iterator[Floats]:
    for start in range(0, min(len(points), _MOST_TRIED), _CHUNK):
        chunk = points[start : start + _CHUNK]
        verdicts = closure.infer(chunk, verdict)
        yield from chunk[verdicts != UNKNOWN if verdict is None else verdicts == verdict]


def probes(closure: Closure, guide: Guide, rng: np.random.Generator) -> Iterator[Floats]:
    points = guide.probes(rng)
    yield from forced(closure, points[closure.space.inside(points)])


def along_boundary(closure: Closure, guide: Guide, points: Floats) -> Iterator[Floats]:
    """Forced points nearest the boundary, each far from those before it."""
    order = np.argsort(np.abs(guide.estimate(points)))
    for stride in (1, 8, 64):  # in a run that was cut short, the very nearest are not forced
        near = points[order[::stride][: 4 * _CHUNK]]
        near = near[closure.infer(near) != UNKNOWN]
        if len(near) >= _CHUNK:
            break
    else:
        nearest = points[order[:_MOST_TRIED]]
        near = np.vstack([near, *itertools.islice(forced(closure, nearest), _CHUNK)])
    yield from near[_farthest_first(closure.space.standardize(near))]


def outlying(closure: Closure, guide: Guide, points: Floats) -> Iterator[Floats]:
    """The far ends of each side in turn: the furthest from the boundary, then all round."""
    scores, scaled = guide.estimate(points), closure.space.standardize(points)
    reach = np.einsum("ij,ij->i", scaled, scaled)
    sides = []
    for verdict in (YES, NO):
        side = np.flatnonzero(verdict * scores > 0)
        if len(side):
            far = side[np.argsort(-reach[side])[: 16 * _CHUNK]]
            far = np.concatenate([[side[np.argmax(verdict * scores[side])]], far])
            order = _farthest_first(scaled[far], first=0)
            sides.append(forced(closure, points[far[order]], verdict))
    for pair in itertools.zip_longest(*sides):
        yield from (point for point in pair if point is not None)


def _farthest_first(points: Floats, first: int | None = None, most: int = 2 * _CHUNK) -> Indices:
    """An order in which each point is the furthest from the centre and from those before it."""
    gaps, order = np.einsum("ij,ij->i", points, points), list[int]()
    for _ in range(min(most, len(points))):
        order.append(int(np.argmax(gaps)) if first is None or order else first)
        offsets = points - points[order[-1]]
        gaps = np.minimum(gaps, np.einsum("ij,ij->i", offsets, offsets))
        gaps[order[-1]] = -1
    return np.array(order, dtype=np.intp)
