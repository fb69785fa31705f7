"""What answers force when the yes-set is convex, and perhaps has good directions too."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from askless.assumptions.convex.check import HullProofs
from askless.assumptions.convex.prove import forcing
from askless.assumptions.convex.prove.face import Face
from askless.assumptions.convex.prove.simplex import furthest
from askless.assumptions.convex.subspace import Subspace
from askless.assumptions.convex.whitening import Whitening
from askless.assumptions.protocol import NO, UNKNOWN, YES, Closure, Proof, Verdicts
from askless.points import Bools, Floats, Indices

_THREADS = min(4, os.cpu_count() or 1)
_BLOCK_CELLS = 1 << 19  # the more points a solve takes, the more pivots they share
_FEW_YESES = 256  # dropping the inner ones of so few saves less than it costs
_FEW_POINTS = 256  # among more, nearly every no has one to shadow
_DIRECTIONS = 2048  # enough to rank the few dozen yeses that an audit has calls for


class ConvexClosure(Closure):
    """Yes in the hull of the yeses and the good directions; no in the shadow of a no."""

    def __init__(self, subspace: Subspace) -> None:
        super().__init__(subspace.space)
        self._noes: Indices = np.empty(0, dtype=np.intp)  # those that are usable, as are the yeses
        self._whole = Face(subspace, self.points, self._noes)
        self._pruned_to = _FEW_YESES
        self._planes = np.empty((0, self.space.width + 1))  # for each no, one that no yes is past
        self._separated = 0  # the number of answers for which those planes hold
        self._conflict: Proof | None = None

    def record(self, points: Floats, answers: Bools, headroom: Floats | None = None) -> None:
        whole, usable = self._whole, self._whole.subspace.usable(points)
        positions, said_yes = usable + len(self.points), answers[usable]
        super().record(points, answers, headroom)
        self._noes = np.append(self._noes, positions[~said_yes])
        if said_yes.any():
            yeses = np.append(whole.positions, positions[said_yes])
            self._whole = Face(whole.subspace, self.points, yeses, whole.inner)

    def whole(self, queries: int = 0) -> Face:
        """The face that holds every yes. Before many `queries`, it sets the inner ones aside."""
        count = len(self._whole.positions)
        if count > 4 * self._pruned_to or (count > self._pruned_to and queries > 8 * count):
            self._whole = self._whole.without_inner()
            self._pruned_to = max(_FEW_YESES, len(self._whole.positions))
        return self._whole

    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        verdicts = np.zeros(len(points), dtype=np.int8)

        def settle(span: slice) -> None:
            found = verdicts[span]
            for verdict in (YES, NO) if only is None else (only,):
                found[self._search(points[span], found == UNKNOWN, verdict).proved] = verdict

        size = _BLOCK_CELLS // points.shape[1]
        if len(points) <= size:
            settle(slice(None))
            return verdicts
        self.whole(len(points))  # pruned once, before the threads share it
        with ThreadPoolExecutor(_THREADS) as threads:  # NumPy lets go of the interpreter
            list(threads.map(settle, (slice(at, at + size) for at in range(0, len(points), size))))
        return verdicts

    def certify(self, points: Floats, verdicts: Verdicts) -> list[HullProofs]:
        searches = (self._search(points, verdicts == v, v, forcing.TO_CERTIFY) for v in (YES, NO))
        return [proofs for search in searches for proofs in search.proofs]

    def _search(
        self, points: Floats, wanted: Bools, verdict: int, spare: int = forcing.TO_INFER
    ) -> forcing.Search:
        whole = self.whole(int(np.count_nonzero(wanted)))
        search, usable = forcing.Search(points, self.points, spare), whole.subspace.usable(points)
        if verdict == YES:
            search.find_yeses(whole, usable[wanted[usable]])
        else:
            chosen = usable[wanted[usable]]
            search.find_noes(whole, self._noes_near(points, chosen), chosen)
        return search

    def _noes_near(self, points: Floats, chosen: Indices) -> Indices:
        """A no shadows no point short of a plane that passes between it and the yeses."""
        if self._separated < len(self.points) or len(chosen) > _FEW_POINTS:
            return self._noes
        slopes, limits, some = self._planes[:, :-1], self._planes[:, -1:], points[chosen].T
        heights = slopes @ some + 1e-9 * np.abs(slopes) @ np.abs(some)  # errs toward trying
        return self._noes[(heights >= limits).any(axis=1)]

    def _explain(self, point: Floats, verdict: int) -> Proof:
        if not (certificate := self.certify(point[None], np.array([verdict], dtype=np.int8))):
            raise ValueError(f"the answers do not force this verdict at {point}")
        face, noes = self.whole(), certificate[0].noes
        for column in certificate[0].pins:
            face = face.pin(column, point[column])
        if noes is None:
            return _cited(face.positions, forcing.few_weights(face.subspace, face.yeses, point))
        # no = share * point + the rest, so point = (no - the rest) / share.
        mixed = np.vstack([point, face.yeses])
        weights = forcing.few_weights(face.subspace, mixed, self.points[noes[0]])
        return _cited(np.append(noes[0], face.positions), np.append(1.0, weights[1:]) / weights[0])

    def conflict(self) -> Proof | None:
        if self._conflict is None and len(suspects := self._unseparated()):
            swallowed = suspects[forcing.inside(self.whole(), self.points[suspects])]
            if len(swallowed):
                proof = self._explain(self.points[swallowed[0]], YES)
                self._conflict = Proof(np.append(swallowed[0], proof.positions))
        return self._conflict

    def _unseparated(self) -> Indices:
        """The noes that may be in the hull. Only those whose plane a new yes crossed are solved."""
        yeses = self.points[self._separated :][self.answers[self._separated :]]
        self._separated, planes = len(self.points), self._planes
        stale = np.ones(len(self._noes), dtype=bool)
        stale[: len(planes)] = (planes[:, :-1] @ yeses.T >= planes[:, -1:]).any(axis=1)
        self._planes = planes = np.resize(planes, (len(self._noes), self.space.width + 1))
        if stale.any():
            planes[stale] = forcing.separating_planes(self.whole(), self.points[self._noes[stale]])
        return self._noes[stale & ~planes.any(axis=1)]

    def supports(self) -> Indices:
        """The vertices, by the share of outward directions in which each is the furthest."""
        face = self.whole().without_inner()
        if not len(face.yeses):
            return face.positions
        axes, signs = face.subspace.axes, face.subspace.signs
        outward = np.random.default_rng(0).standard_normal((_DIRECTIONS, len(axes)))
        outward = outward @ Whitening(self.space, face.yeses).forward.T
        outward = np.where(signs == 0, outward, -signs * np.abs(outward))
        wins = np.bincount(furthest(outward, face.yeses[:, axes].T)[0], minlength=len(face.yeses))
        return face.positions[np.argsort(-wins, kind="stable")]


def _cited(positions: Indices, weights: Floats) -> Proof:
    return Proof(positions[weights > 0], weights[weights > 0])
