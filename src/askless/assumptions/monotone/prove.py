"""What answers force by dominance. It compares values and never rounds, so it needs no margin."""

from __future__ import annotations

import numpy as np

from askless.assumptions.monotone.dominance import Front, count_below, covered, first_below, orient
from askless.assumptions.protocol import NO, UNKNOWN, YES, Closure, ClosureView, Proof, Verdicts
from askless.points import Floats, Indices, blocks, sample_positions
from askless.space import Space

_BLOCK_CELLS = 1 << 20  # an index of the answers is built for each block, so blocks are large
_YESES_COUNTED = 4096  # enough to rank the supports


class MonotoneClosure(Closure):
    """Yes above the least yeses, and no below the greatest noes."""

    has_margin = False

    def __init__(self, space: Space, directions: Floats) -> None:
        super().__init__(space)
        self.directions = directions
        width = space.width + int((directions == 0).sum())
        self._fronts = {YES: Front(width), NO: Front(width)}
        self._taken_in = 0
        self._conflict: Proof | None = None

    def toward(self, verdict: int, points: Floats) -> Floats:
        """Coordinates in which an answer with this verdict forces all that is above it."""
        return verdict * orient(points, self.directions)

    def front(self, verdict: int) -> Front:
        """The answers with this verdict that no other answer forces."""
        if self._taken_in < len(self.points):
            self._catch_up()
        return self._fronts[verdict]

    def _catch_up(self) -> None:
        fresh = np.arange(self._taken_in, len(self.points))
        self._taken_in = len(self.points)
        for verdict in (YES, NO):
            positions = fresh[self.answers[fresh] == (verdict == YES)]
            if not len(positions):
                continue
            points = self.points[positions]
            clashes = covered(self.toward(-verdict, points), self._fronts[-verdict].corners)
            if self._conflict is None and clashes.any():
                other = self._witnesses(points[clashes][:1], -verdict)[0]
                self._conflict = Proof(np.sort([other, positions[clashes][0]]))
            self._fronts[verdict].add(self.toward(verdict, points), positions)

    def _witnesses(self, points: Floats, verdict: int) -> Indices:
        """For each point, an answer that forces this verdict on it, or -1."""
        front = self.front(verdict)
        found = first_below(self.toward(verdict, points), front.corners)
        return np.append(front.positions, -1)[found]

    def infer(self, points: Floats, only: int | None = None) -> Verdicts:
        return self._infer(points, only)  # dominance covers exact repeats: skip looking them up

    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        verdicts = np.zeros(len(points), dtype=np.int8)
        for span, block in blocks(points, _BLOCK_CELLS):
            for verdict in (YES, NO) if only is None else (only,):
                rest = np.flatnonzero(verdicts[span] == UNKNOWN)
                forced = covered(self.toward(verdict, block[rest]), self.front(verdict).corners)
                verdicts[span][rest[forced]] = verdict
        return verdicts

    def _explain(self, point: Floats, verdict: int) -> Proof:
        return Proof(self._witnesses(point[None], verdict))

    def certify(self, points: Floats, verdicts: Verdicts) -> Indices:
        """For each claim, the position of an answer that forces it, or -1."""
        witnesses = np.full(len(points), -1)
        for verdict in (YES, NO):
            witnesses[verdicts == verdict] = self._witnesses(points[verdicts == verdict], verdict)
        return witnesses

    def conflict(self) -> Proof | None:
        self._catch_up()
        return self._conflict

    def supports(self) -> Indices:
        """The least yeses, by how many yeses each one forces."""
        front, yeses = self.front(YES), self.points[self.answers]
        sample = self.toward(YES, yeses[sample_positions(len(yeses), _YESES_COUNTED)])
        return front.positions[np.argsort(-count_below(-front.corners, -sample), kind="stable")]

    def forces_box(self, lower: Floats, upper: Floats) -> bool:
        worst = np.minimum(self.toward(YES, lower), self.toward(YES, upper))
        return bool(covered(worst[None], self.front(YES).corners)[0])

    def view(self) -> MonotoneView:
        return MonotoneView(self)


class MonotoneView(ClosureView):
    """Shows choosers the directions and the fronts too, as copies."""

    def __init__(self, closure: MonotoneClosure) -> None:
        super().__init__(closure)
        self.__monotone = closure
        self.directions = closure.directions.copy()

    def toward(self, verdict: int, points: Floats) -> Floats:
        return self.__monotone.toward(verdict, points)

    def front(self, verdict: int) -> Indices:
        """The positions of the answers with this verdict that no other answer forces."""
        return self.__monotone.front(verdict).positions.copy()
