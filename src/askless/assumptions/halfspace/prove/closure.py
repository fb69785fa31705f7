"""All that a list of answers forces if the rule is linear."""

from __future__ import annotations

import numpy as np

from askless.assumptions.halfspace.check import Argument
from askless.assumptions.halfspace.coordinates import Coordinates
from askless.assumptions.halfspace.prove.ellipsoid import Ellipsoid
from askless.assumptions.halfspace.prove.slices import Envelopes, Slice
from askless.assumptions.protocol import Closure, Proof, Verdicts
from askless.points import Bools, Floats, Indices


class HalfspaceClosure(Closure):
    """Answers off the flat of the data are left out, and nothing is claimed there."""

    def __init__(self, coords: Coordinates) -> None:
        super().__init__(coords.space)
        self._coords = coords
        self._envelopes: Envelopes = {}
        self._hint: Ellipsoid | None = None
        self._whole: Slice | None = None

    def record(self, points: Floats, answers: Bools, headroom: Floats | None = None) -> None:
        super().record(points, answers, headroom)
        self._whole = None

    def take_hint(self, hint: object) -> None:
        """An `Ellipsoid` with about the shape of the cone of rules. It only saves time."""
        if isinstance(hint, Ellipsoid) and np.shape(hint.axes) == (self._coords.size,) * 2:
            axes, offset = np.array(hint.axes, dtype=float), np.resize(hint.offset, len(hint.axes))
            self._hint, self._whole = Ellipsoid(axes, offset, axes @ offset), None

    @property
    def whole(self) -> Slice:
        if self._whole is None:
            kept = np.flatnonzero(self.space.flat.holds(self.points))
            answered = kept, self.points[kept], self.answers[kept]
            self._whole = Slice(self._coords, *answered, self._envelopes, self._hint)
        return self._whole

    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        if self.space.flat.is_full:
            return self.whole.infer(points, only, None)
        verdicts, on_flat = np.zeros(len(points), dtype=np.int8), self.space.flat.holds(points)
        verdicts[on_flat] = self.whole.infer(points[on_flat], only, None)
        return verdicts

    def certify(self, points: Floats, verdicts: Verdicts) -> list[Argument]:
        log: list[Argument] = []
        self.whole.infer(points[self.space.flat.holds(points)], None, log)
        return log

    def _explain(self, point: Floats, verdict: int) -> Proof:
        return self.whole.explain(point, verdict)

    def conflict(self) -> Proof | None:
        return self.whole.conflict()

    def supports(self) -> Indices:
        return self.whole.supports()
