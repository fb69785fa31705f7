"""Questions that force the rows of a table: greedy set cover, with a model for the answers.

Each question serves one open row, the *target*. A yes forces it if the target lies between that yes
and the hull, and a no does if it lies between the target and the hull. So candidates lie on rays
from the hull through the target, near the model's boundary, and the one that would also force the
most neighbours is asked.

Rows nearest the boundary go first: little else forces them, they teach the model most, and their
answers force deeper rows in passing. Likely noes wait, since a wider hull casts wider shadows.
"""

from __future__ import annotations

import numpy as np
from scipy.special import ndtr

from askless.assumptions.choosing.open_rows import OpenRows
from askless.assumptions.convex.choose.boundary import Boundary
from askless.assumptions.convex.prove.face import Face
from askless.assumptions.convex.prove.hull import NEAR, Hull
from askless.assumptions.convex.prove.simplex import Solutions
from askless.assumptions.convex.subspace import Subspace
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import NO, UNKNOWN, YES, ClosureView, Turn
from askless.points import Bools, Floats, Indices, key, sample_positions, take

_SAMPLE = 2048  # rows that show how the table is spread
_WORKING_ROWS = 4096  # so that no question costs a pass over the table
_REFIT_SHARE = 192  # the model is refitted when the answers grow by one part in this
_RESCORE_SHARE = 24  # the working rows are scored again when the answers grow by one part in this

# These trade calls for time, and hold a question to a few milliseconds.
_RAYS, _FINALISTS, _NEIGHBOURS = 32, 10, 24
_QUICK_YESES = 600  # in a hull with more, a solve is slower, so fewer are made

_DOUBTFUL = 1.5  # a score: rows nearer to even odds are asked about before any other
_UNLIKELY = 0.5  # a score: a neighbour that leans further the other way is not served
_LEVELS = (0.0, 1.8)  # of the score, from bold to safe, at which candidates are placed
_PROGRESS = 0.25  # the worth of bringing the hull all but up to a row, beside forcing it
_SURPRISE = 0.3  # the worth of the unexpected answer, which still lies near the boundary
_CAUTION_RATE = 0.15  # see `_follow`
_LEAST_ODDS = 0.1
_FARTHEST = 12.0  # deviations along a ray


class LabelChooser:
    def __init__(
        self, view: ClosureView, subspace: Subspace, pool: Pool, rng: np.random.Generator
    ) -> None:
        self._view, self._subspace, self._pool, self._rng = view, subspace, pool, rng
        like = take(pool.rows, sample_positions(len(pool.rows), _SAMPLE))
        self._boundary = Boundary(view, subspace, like)
        self._open = OpenRows(pool, rng, _WORKING_ROWS)
        self._whitened, self._scores = self._boundary.whiten(like[:0]), np.empty(0)
        self._seen, self._scored_at = len(view.points), 0
        self._promises: dict[bytes, tuple[int, float]] = {}  # the verdict hoped for, and its chance
        self._vertex_odds = 1.0  # of trying vertices too, which takes time and suits flat sides
        self._caution, self._misses, self._trusts_gauges = 0.0, 0, True
        self._face = Face(subspace, view.points, self._boundary.yes_positions[:0])

    def propose(self, turn: Turn) -> Floats | None:
        self._follow()
        while len(self._open.rows) or self._refill(turn):
            target, verdict = self._target(turn)
            group, hull = self._group(target, verdict), self._face.hull
            rows, facets = self._open.rows[group], None
            if hull is not None and verdict == YES:
                facets = hull.search(rows[:, self._subspace.axes], 1 - NEAR)
            is_open = self._still_open(rows, verdict, facets) & turn.allows(rows)
            whitened = self._whitened[group[is_open]]
            self._keep(np.delete(np.arange(len(self._scores)), group[~is_open]))
            if not is_open[0]:
                self._misses += 1
                if self._misses * _NEIGHBOURS > len(self._scores):  # now cheaper all at once
                    self._keep(self._open.still_open())
                    self._misses = 0
            elif not self._boundary.has_yes:
                return self._first_yes(rows[0], turn)
            elif not turn.may_synthesize or hull is None:
                return rows[0]
            else:
                facets = None if facets is None else facets.only(is_open)
                return self._stand_in(hull, rows[is_open], whitened, facets, turn)
        return None

    def _still_open(self, rows: Floats, verdict: int, facets: Solutions | None) -> Bools:
        """Gauges tell for most likely yeses. A row that is dropped in error returns in a second
        visit, which takes the closure's word alone."""
        if facets is None or not self._trusts_gauges:
            return self._view.infer(rows, verdict) == UNKNOWN
        is_open, touching = facets.cost > 1, np.abs(facets.cost - 1) <= NEAR
        is_open[touching] = self._view.infer(rows[touching], YES) == UNKNOWN
        return is_open

    def _follow(self) -> None:
        """The best-looking candidate is where the model errs most. So scores are lowered by a
        running total of the answers that were promised and not delivered."""
        view, boundary = self._view, self._boundary
        boundary.follow(every=1 + self._seen // _REFIT_SHARE)
        for point, is_yes in zip(
            view.points[self._seen :], view.answers[self._seen :], strict=True
        ):
            if (promise := self._promises.pop(key(point), None)) is not None:
                shortfall = promise[1] - (is_yes == (promise[0] == YES))
                self._caution = max(0.0, self._caution + _CAUTION_RATE * shortfall)
        self._seen = len(view.points)
        if len(self._face.positions) != len(boundary.yes_positions):
            self._face = Face(self._subspace, view.points, boundary.yes_positions)
        if self._seen > self._scored_at + min(self._scored_at // _RESCORE_SHARE, 16):
            self._scores, self._scored_at = boundary.scores(self._whitened), self._seen

    def _refill(self, turn: Turn) -> bool:
        if not len(self._open.fill(_WORKING_ROWS, turn.allows)) and self._trusts_gauges:
            self._open, self._trusts_gauges = OpenRows(self._pool, self._rng, _WORKING_ROWS), False
            self._open.fill(_WORKING_ROWS, turn.allows)
        self._whitened = self._boundary.whiten(self._open.rows)
        self._scores = self._boundary.scores(self._whitened)
        return len(self._scores) > 0

    def _keep(self, kept: Bools | Indices) -> None:
        self._open.keep(kept)
        self._whitened, self._scores = self._whitened[kept], self._scores[kept]

    def _target(self, turn: Turn) -> tuple[int, int]:
        """A row, and the verdict that it likely has."""
        boundary, scores = self._boundary, self._scores
        lengths = np.linalg.norm(self._whitened, axis=1)
        if not boundary.has_yes:
            # The middle is the best bet. After that, any row is as good as another.
            is_first = len(self._view.points) + len(turn.pending) < 2
            return int(lengths.argmin() if is_first else self._rng.integers(len(scores))), NO
        ranks = np.abs(scores) + 1e6 * (scores < -_DOUBTFUL) - 1e-3 * lengths
        first = np.argsort(ranks, kind="stable")[: 8 + 4 * len(turn.pending)]
        scores[first] = boundary.scores(self._whitened[first])
        ranks = np.abs(scores[first]) + 1e6 * (scores[first] < -_DOUBTFUL) - 1e-3 * lengths[first]
        if len(turn.pending):  # a question in flight may well force the rows around it
            gaps = self._whitened[first, None] - boundary.whiten(turn.pending)
            ranks = -np.linalg.norm(gaps, axis=2).min(axis=1)
        target = int(first[ranks.argmin()])
        return target, YES if scores[target] > 0 else NO

    def _group(self, target: int, verdict: int) -> Indices:
        """The target, and then the nearest rows that likely share its verdict."""
        gaps = np.square(self._whitened - self._whitened[target]).sum(axis=1)
        gaps[verdict * self._scores < -_UNLIKELY], gaps[target] = np.inf, -1.0
        nearest = np.argsort(gaps, kind="stable")[: _NEIGHBOURS + 1]
        return nearest[np.isfinite(gaps[nearest])]

    def _first_yes(self, row: Floats, turn: Turn) -> Floats:
        """The row, moved as far as it can go in each good direction."""
        space, directions = self._boundary.space, self._subspace.directions
        if not turn.may_synthesize or not directions.any():
            return row
        best = np.where(directions > 0, space.upper, space.lower)
        point = space.snap(np.where(directions == 0, row, best)[None])
        is_new = turn.allows(point)[0] and self._view.infer(point)[0] == UNKNOWN
        return point[0] if is_new else row

    def _stand_in(
        self, hull: Hull, rows: Floats, whitened: Floats, facets: Solutions | None, turn: Turn
    ) -> Floats:
        """The best question for the target, `rows[0]`. Likely yeses come with their `facets`."""
        boundary, space, axes = self._boundary, self._boundary.space, self._subspace.axes
        verdict = NO if facets is None else YES
        candidates = self._on_rays(whitened, verdict)
        on_rays = len(candidates)
        if facets is not None and self._rng.random() < self._vertex_odds:
            outward = boundary.backward[:, axes] @ (facets.normals / hull.scale).T
            candidates = np.vstack([candidates, self._vertices(whitened[0], outward.T)])
        points = space.snap(boundary.unwhiten(candidates))
        allowed = np.flatnonzero(turn.allows(points))
        points = np.vstack([rows[:1], points[allowed]])
        scores = verdict * boundary.scores(boundary.whiten(points))
        chances = ndtr(scores - self._caution)
        own = ndtr(verdict * boundary.scores(whitened))

        # A point can force a row only from beyond the same facet, by more if it is a yes.
        if facets is None:
            facets = hull.search(points[:, axes])
            depths, beyond = facets.cost[:, None], facets.normals @ hull.local(rows[:, axes]).T
        else:
            depths, beyond = facets.cost, hull.local(points[:, axes]) @ facets.normals.T
        hopes = (beyond - 1).clip(0) / (np.abs(beyond - 1) + np.abs(depths - 1) + NEAR)
        count = max(2, _FINALISTS * _QUICK_YESES // max(_QUICK_YESES, len(hull.generators)))
        best = np.append(0, 1 + np.argsort(-(chances * (hopes @ own))[1:], kind="stable")[:count])
        at, row = np.nonzero(hopes[best] > 0)
        pairs = points[best[at]][:, axes], rows[row][:, axes]
        if verdict == YES:
            gauges = hull.gauges_with(pairs[1], pairs[0], facets.bases[row], np.inf)
            nearer = ((facets.cost[row] - gauges) / (facets.cost[row] - 1 + NEAR)).clip(0, 1)
        else:
            gauges = hull.gauges_with(*pairs, facets.bases[best[at]], 1 + NEAR)
            nearer = np.zeros(len(gauges))
        gains = np.zeros((len(best), len(rows)))
        gains[at, row] = np.maximum(gauges <= 1 + NEAR, _PROGRESS * nearer)
        gains[0, 0] = 0.0
        values = chances[best] * (gains @ np.append(1.0, own[1:])) + (1 - chances[best]) * _SURPRISE
        values[0] = 1 + own[0] * gains[0] @ own
        choice = best[values.argmax()]
        if len(candidates) > on_rays:
            won = choice > 0 and allowed[choice - 1] >= on_rays
            self._vertex_odds = min(
                1.0, max(_LEAST_ODDS, self._vertex_odds * (2.0 if won else 0.8))
            )
        if choice:
            self._promises[key(points[choice])] = verdict, chances[choice]
        return points[choice]

    def _on_rays(self, whitened: Floats, verdict: int) -> Floats:
        """Each ray starts at yeses that would put the candidate on the side of some neighbours."""
        boundary, rng, target = self._boundary, self._rng, whitened[0]
        yeses = boundary.facets.yeses
        middle, bearings = yeses.mean(axis=0), yeses - target
        bearings /= np.linalg.norm(bearings, axis=1, keepdims=True) + NEAR
        near = whitened[rng.integers(min(len(whitened), 9), size=(2, _RAYS))].mean(axis=0)
        aims = verdict * (target - near) + 0.2 * rng.standard_normal(near.shape)
        most = min(3, len(yeses))
        best = np.argpartition(-aims @ bearings.T, np.arange(most), axis=1)[:, :most]
        used = np.arange(most) <= rng.integers(most, size=(_RAYS, 1))
        starts = (yeses[best] * used[:, :, None]).sum(axis=1) / used.sum(axis=1, keepdims=True)
        starts = np.vstack([middle, 0.97 * starts + 0.03 * middle])  # inside, so as to have room
        if boundary.facets.rays:
            moves = rng.exponential(size=(len(starts), boundary.facets.rays)) ** 3
            moves *= rng.random((len(starts), 1)) ** 2 * 6 / moves.sum(axis=1, keepdims=True)
            starts += moves @ boundary.facets.generators[: boundary.facets.rays, :-1]
        ways = verdict * (target - starts)
        if verdict == YES:
            ways *= _FARTHEST / (np.linalg.norm(ways, axis=1, keepdims=True) + NEAR)
        levels = rng.uniform(*_LEVELS, len(ways)) + self._caution
        return boundary.last_likely(target, target + ways, levels, verdict)

    def _vertices(self, target: Floats, outward: Floats) -> Floats:
        """The model's furthest points past the facets that shut out these rows."""
        outward = outward / (np.linalg.norm(outward, axis=1, keepdims=True) + NEAR)
        level = self._rng.uniform(*_LEVELS) + self._caution
        aims = (outward[0], outward[0] + outward.mean(axis=0))
        return np.array([self._boundary.furthest(target, aim, level) for aim in aims])
