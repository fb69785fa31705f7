"""Shortcuts for a hull of very many points, where each pass over them is the whole cost."""

from __future__ import annotations

import numpy as np

from askless.assumptions.convex.prove.simplex import furthest
from askless.points import Floats, Indices

_CORE = 2000  # points: about one block of the simplex method's pricing
_TRIAL = 64  # targets on which to see whether ruling out pays
_MOST_ROUNDS = 16  # later rounds rule out few
_CLEARANCE = 1e-7  # errs toward keeping a target, which then costs a solve


class Prefilter:
    """`core` holds the positions of the simplex, the directions and the outermost points."""

    def __init__(self, generators: Floats, simplex: Indices) -> None:
        points = generators[: int(generators[:, -1].sum()), :-1]
        self._has_directions = len(points) < len(generators)
        self._centre = points.mean(axis=0)
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(points.T)))
        self._forward = axes / np.sqrt(np.maximum(variances, 1e-12 * variances[-1] + 1e-100))
        self._columns = self._forward.T @ (points - self._centre).T
        reach = np.einsum("dn,dn->n", self._columns, self._columns)
        outermost = np.argpartition(reach, -_CORE)[-_CORE:]
        directions = np.arange(len(points), len(generators))
        self.core: Indices = np.unique(np.concatenate([simplex, outermost, directions]))

    def not_ruled_out(self, targets: Floats) -> Indices:
        """The positions of the targets for which Gilbert's iteration finds no separating plane.

        In many columns nearly all are outside, and a pass or two shows it where pivots take 100.
        """
        left = np.arange(len(targets))
        if self._has_directions:
            return left
        if len(left) > 4 * _TRIAL and len(self.not_ruled_out(targets[:_TRIAL])) > 0.7 * _TRIAL:
            return left
        targets = gaps = (targets - self._centre) @ self._forward
        for _ in range(_MOST_ROUNDS):
            best, height = furthest(gaps, self._columns)
            kept = np.einsum("nd,nd->n", gaps, targets) <= height + _CLEARANCE
            left, targets, gaps = left[kept], targets[kept], gaps[kept]
            if kept.all():
                break
            moves = self._columns.take(best[kept], axis=1).T - (targets - gaps)
            share = np.einsum("nd,nd->n", gaps, moves) / (1e-100 + (moves**2).sum(axis=1))
            gaps = gaps - share.clip(0.0, 1.0)[:, None] * moves
        return left
