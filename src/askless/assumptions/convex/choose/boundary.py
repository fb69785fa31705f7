"""A guess at the boundary, for choosing questions: whichever model predicts the answers best.

Facets and a quadric are fitted to yes and no. Given measurements, a hypograph and a Gaussian
process compete with them.
"""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy.optimize import nnls
from scipy.special import ndtr

from askless.assumptions.choosing.rival import Lead, Rival
from askless.assumptions.convex.check import homogeneous
from askless.assumptions.convex.choose.facets import Facets, Hypograph
from askless.assumptions.convex.choose.planes import Planes
from askless.assumptions.convex.choose.quadric import Quadric
from askless.assumptions.convex.prove.face import Face
from askless.assumptions.convex.subspace import Subspace
from askless.assumptions.convex.whitening import Whitening
from askless.assumptions.protocol import YES, ClosureView
from askless.points import Floats, Indices, blocks

FAR = 30.0  # in deviations of the data: the model's point nearest to one so far out is a vertex

_MOST_YESES = 1400  # in a bulk fit, the outermost
_MOST_NOES = 480  # in a bulk fit, the latest
_MOST_CELLS = 1 << 21  # in many columns, fewer of each
_PRUNED_COLUMNS = 8  # with more, nearly every yes is a vertex
_CURVED_COLUMNS = 8  # with more, a quadric takes too many answers to learn
_CLEAR, _DECISIVE = 3.0, 20.0  # in misfit: the lead that wins for a curve; the lag that ends it
_RADIUS = 3.0  # questions stay within this many times the data's own reach
_SCORE_PER_DEVIATION = 8.0  # about what a fitted curve's scores rise by, for `lean`


class Boundary(Whitening):
    """Works on whitened free columns. `like` are points whose spread the whitening undoes.

    It starts from the first `count` answers, by default all.
    """

    def __init__(
        self,
        view: ClosureView,
        subspace: Subspace,
        like: Floats | None = None,
        count: int | None = None,
    ) -> None:
        space, points, answers = subspace.space, view.points[:count], view.answers[:count]
        usable = np.flatnonzero(space.flat.holds(points))
        size = len(space.flat.free) + 1
        most = max(size, _MOST_CELLS // size**2)
        yeses, noes = usable[answers[usable]], usable[~answers[usable]][-min(most, _MOST_NOES) :]
        super().__init__(space, points[yeses] if like is None else like)
        if len(yeses) > 64 and len(subspace.axes) <= _PRUNED_COLUMNS:
            yeses = Face(subspace, points, yeses).without_inner().positions
        self.yes_positions: Indices = yeses
        reach = (self.whiten(points[yeses]) ** 2).sum(axis=1)
        yeses = np.sort(yeses[np.argsort(-reach, kind="stable")[: min(most, _MOST_YESES)]])
        rays = (subspace.signs[:, None] * self.forward)[subspace.signs != 0]
        self._rays = rays / np.linalg.norm(rays, axis=1, keepdims=True)
        self._view, self._seen, self._fitted = view, len(points), np.append(yeses, noes)
        self.facets = Facets(self._rays, self.whiten(points[self._fitted]), answers[self._fitted])
        self._may_curve = not len(rays) and 2 < size <= _CURVED_COLUMNS + 1
        self._quadric: Quadric | None = None
        self._hypograph: Hypograph | None = None
        self._rival, self._hypograph_lead = Rival(view, len(points)), Lead()
        self._refit_rivals()
        self.walls = self._outer_walls(self.facets.yeses if like is None else self.whiten(like))

    @property
    def has_yes(self) -> bool:
        return len(self.yes_positions) > 0

    @property
    def planes(self) -> Planes | None:
        """The planes in use, or None if a smooth model does better."""
        model = self._shaped()
        return model if isinstance(model, Planes) and not self._rival.leads else None

    @property
    def curve(self) -> Quadric | None:
        """The quadric, if it predicts the answers better than the facets do."""
        quadric = self._quadric
        return quadric if quadric and quadric.misfit < self.facets.planes.misfit - _CLEAR else None

    def follow(self, every: int = 1) -> None:
        """Take in the answers past those already seen, and refit after `every` so many."""
        view = self._view
        for at in range(self._seen, len(view.points)):
            if not self.space.flat.holds(view.points[at, None])[0]:
                continue
            point, answer = self.whiten(view.points[at, None]), view.answers[at, None]
            refit = at % every == 0
            self._rival.learn(at, partial(_scores, self._shaped(), point))
            if self._hypograph is not None:
                rivals = self._hypograph.planes, self.curve or self.facets.planes
                own, rival = (_scores(model, point) for model in rivals)
                self._hypograph_lead.update(own, rival, answer[0])
                self._hypograph.add(point, view.headroom[at], refit)
            self.facets.add(point, answer, refit)
            self._fitted = np.append(self._fitted, at)
            if answer[0]:
                self.yes_positions = np.append(self.yes_positions, at)
            if refit:
                self._refit_rivals()
        self._seen = len(view.points)

    def scores(self, whitened: Floats) -> Floats:
        """In deviations: the chance of a yes is `ndtr(score)`."""
        if self._rival.leads:
            return self._rival.scores(self.unwhiten(whitened))
        return _scores(self._shaped(), whitened)

    def chance(self, whitened: Floats) -> Floats:
        return ndtr(self.scores(whitened))

    def last_likely(
        self, start: Floats, ends: Floats, levels: Floats | float, verdict: int = YES
    ) -> Floats:
        """On the way to each end, the last point within the bounds where the verdict has a score
        of that level; or else the start."""
        space, ways = self.space, np.atleast_2d(ends - start)
        origin, moves = self.unwhiten(start), ways @ self.backward
        room = np.where(moves > 0, space.upper - origin, space.lower - origin)
        is_short = np.abs(moves) > np.abs(room) + 1e-9 * space.scale
        most = np.divide(room, moves, out=np.ones(moves.shape), where=is_short).min(axis=1).clip(0)
        low, step = np.zeros(len(ways)), most
        # The first look is along the whole way, which may start in doubt. The rest trisect.
        for parts, steps in [(5, np.arange(1, 6)), *[(3, np.arange(1, 3))] * 4]:
            step = step / parts
            tried = np.minimum(low[:, None] + step[:, None] * steps, most[:, None])
            points = start[..., None, :] + tried[:, :, None] * ways[:, None]
            scores = verdict * self.scores(points.reshape(-1, ways.shape[1])).reshape(tried.shape)
            low = np.maximum(low, (tried * (scores >= np.reshape(levels, (-1, 1)))).max(axis=1))
        return start + low[:, None] * ways

    def furthest(self, start: Floats, aim: Floats, level: float, rounds: int = 3) -> Floats:
        """About the furthest point along `aim` whose score has this level."""
        far = start + FAR * aim / (np.linalg.norm(aim) + 1e-12)
        walls, vertex = self.walls, start
        if (planes := self.planes) is not None:
            # A facet's deviation depends on the place, so the walls are drawn again at each vertex.
            for deviations in (0.0, level, level)[:rounds]:
                walls = np.vstack([walls, planes.walls(np.append(vertex, 1.0), deviations)])
                vertex = project(far, walls, vertex)
            return vertex
        # Kelley's cutting planes: each point that overshoots adds the tangent on its way.
        inner, best, edge = (start + self.facets.yeses.mean(axis=0)) / 2, start, start
        for _ in range(rounds):
            scores = self.scores(edge + np.vstack([0 * edge, 1e-3 * np.eye(len(edge))]))
            slopes = (scores[1:] - scores[0]) / 1e-3
            walls = np.vstack([walls, np.append(slopes, scores[0] - level - slopes @ edge)])
            edge = self.last_likely(inner, project(far, walls, edge), level)[0]
            best = max(best, edge, key=lambda point: point @ aim)
        return best

    def lean(self, points: Floats) -> Floats:
        """About the distance inside the boundary. With no plane, it fades away from the centre."""
        lean, planes = np.empty(len(points)), self.planes
        for span, block in blocks(points):
            rows = homogeneous(self.whiten(block))
            if planes is None:
                lean[span] = np.arcsinh(self.scores(rows[:, :-1])) / _SCORE_PER_DEVIATION
            elif len(planes.means):
                lean[span] = (_unit_normals(planes.means) @ rows.T).min(axis=0)
            else:
                lean[span] = (1.0 if self.has_yes else -1.0) / np.linalg.norm(rows, axis=1)
        return lean

    def _shaped(self) -> Planes | Quadric:
        """The best of the models that know the set to be convex."""
        if self._hypograph is not None and self._hypograph_lead.size > 0:
            return self._hypograph.planes
        return self.curve or self.facets.planes

    def _refit_rivals(self) -> None:
        """Start each once it has something to fit, and drop a quadric that falls far behind."""
        planes, view = self.facets.planes, self._view
        points, is_no = planes.rows[:, :-1], planes.is_no
        if self._quadric is not None:
            self._quadric.follow(points, is_no)
        elif self._may_curve and self.has_yes and is_no.any():
            self._quadric, self._may_curve = Quadric(points, is_no), False
        if self._quadric and self._quadric.misfit > 1.3 * planes.misfit + _DECISIVE:
            self._quadric = None
        if self._hypograph is None and self._rival.has_sizes:
            fitted = np.sort(self._fitted)
            headroom = view.headroom[fitted, 0]
            if np.isfinite(headroom).sum() > points.shape[1]:
                self._hypograph = Hypograph(self._rays, self.whiten(view.points[fitted]), headroom)

    def _outer_walls(self, like: Floats) -> Floats:
        """The bounds, and a box around the data in case those are vast."""
        space, size = self.space, len(self.backward)
        radius = _RADIUS * np.linalg.norm(like, axis=1).max(initial=2.0)
        centre, moving = self.unwhiten(np.zeros(size)), self.backward.any(axis=0)
        return np.vstack(
            [
                np.column_stack([self.backward.T, centre - space.lower])[moving],
                np.column_stack([-self.backward.T, space.upper - centre])[moving],
                homogeneous(np.vstack([np.eye(size), -np.eye(size)]) / radius),
            ]
        )


def project(point: Floats, walls: Floats, otherwise: Floats) -> Floats:
    """The nearest point with `walls @ (point, 1) >= 0`, as a least-distance program."""
    walls = _unit_normals(walls)
    system = np.vstack([walls[:, :-1].T, walls @ np.append(point, 1.0) / -FAR])
    wanted = np.append(np.zeros(len(point)), 1.0)
    residual = system @ nnls(system, wanted, maxiter=100 * len(walls))[0] - wanted
    return point - FAR * residual[:-1] / residual[-1] if residual[-1] < -1e-9 else otherwise


def _scores(model: Planes | Quadric, whitened: Floats) -> Floats:
    return model.scores(homogeneous(whitened) if isinstance(model, Planes) else whitened)


def _unit_normals(planes: Floats) -> Floats:
    return planes / (1e-12 + np.linalg.norm(planes[:, :-1], axis=1))[:, None]
