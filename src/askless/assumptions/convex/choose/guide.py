"""The estimate, the audit's probes and the choosers of a convex closure."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import cdist

from askless.assumptions.convex.choose.boundary import Boundary
from askless.assumptions.convex.choose.labelling import LabelChooser
from askless.assumptions.convex.choose.region import RegionChooser
from askless.assumptions.convex.subspace import Subspace
from askless.assumptions.protocol import Chooser, ClosureView, Guide, Pool
from askless.points import Floats

_EDGE_YESES = 128  # all pairs of these are compared
_NARROW = 40  # columns
_PROBES = 64  # about twice what an audit aims, since it drops those that are not forced


class ConvexGuide(Guide):
    def __init__(self, view: ClosureView, subspace: Subspace) -> None:
        self._view, self._subspace = view, subspace
        self._fitted: tuple[int, Boundary] | None = None

    def estimate(self, points: Floats) -> Floats:
        return self._boundary().lean(points)

    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        return LabelChooser(self._view, self._subspace, pool, rng)

    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        return RegionChooser(self._view, self._subspace, targets, rng)

    def probes(self, rng: np.random.Generator) -> Floats:
        """Midpoints of far-apart yeses near the boundary: a dent between them makes one a no."""
        boundary = self._boundary()
        yeses = boundary.facets.yeses
        if len(yeses) < 2:
            return np.empty((0, boundary.space.width))
        edge = yeses[np.argsort(boundary.lean(boundary.unwhiten(yeses)))[:_EDGE_YESES]]
        first, second = np.triu_indices(len(edge), 1)
        # In many columns, a point near an edge is very slow to prove.
        inward, count = (0.001, _PROBES) if yeses.shape[1] <= _NARROW else (0.2, _PROBES // 8)
        middles = (1 - inward) * (edge[first] + edge[second]) / 2 + inward * yeses.mean(axis=0)
        depth = np.abs(boundary.lean(boundary.unwhiten(middles)))
        promise = cdist(edge, edge)[first, second] / (depth + 0.1) * rng.uniform(0.5, 1, len(first))
        return boundary.space.snap(boundary.unwhiten(middles[np.argsort(-promise)[:count]]))

    def _boundary(self) -> Boundary:
        """A model that depends on the answers alone: fitted in bulk to a round number of them."""
        points = self._view.points
        spare_bits = max(0, len(points).bit_length() - 5)
        bulk = len(points) >> spare_bits << spare_bits
        if self._fitted is None or self._fitted[0] != bulk:
            self._fitted = bulk, Boundary(self._view, self._subspace, count=bulk)
        self._fitted[1].follow()
        return self._fitted[1]
