"""Inference from the answers that lie in one slice of the space, or in all of it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from askless.assumptions.halfspace import checker
from askless.assumptions.halfspace.chart import Chart
from askless.assumptions.halfspace.cone import Cone
from askless.assumptions.halfspace.ellipsoid import Ellipsoid
from askless.assumptions.halfspace.envelope import find_envelope
from askless.assumptions.halfspace.faces import Faces, groups
from askless.assumptions.halfspace.forcing import Forcing
from askless.assumptions.halfspace.solvers import nearest_sum
from askless.assumptions.protocol import UNKNOWN, Proof, Verdicts
from askless.points import Bools, Floats, Indices

_ENVELOPE_LIFE = 16  # answers: an envelope stays true, so it is only renewed to tighten it
_FEW_POINTS = 256

Envelopes = dict[tuple[bytes, bytes], Floats | None]


class Section:
    """Answers, by their positions in a closure, in a chart that holds them all.

    Verdicts depend on the answers alone: `envelopes` and `hint` only save time. Each slice has
    fewer free columns than its section, which ends the recursion.
    """

    def __init__(
        self,
        chart: Chart,
        positions: Indices,
        points: Floats,
        answers: Bools,
        envelopes: Envelopes,
        hint: Ellipsoid | None = None,
    ) -> None:
        self.chart = chart
        self.positions, self.points, self.answers = positions, points, answers
        self._envelopes, self._hint = envelopes, hint
        self._slices: dict[bytes, Section] = {}

    def infer(self, points: Floats, only: int | None = None) -> Verdicts:
        verdicts = np.zeros(len(points), dtype=np.int8)
        if not len(points) or not len(self.points):
            return verdicts
        on_faces = self._faces.certain(points)
        inner = slice(None) if on_faces is None else ~on_faces.any(axis=1)
        if len(verdicts[inner]) and self.forcing is not None:
            verdicts[inner] = self.forcing.infer(points[inner], only)
        for fixed in (on_faces, self._faces.likely(points)):
            if fixed is not None:
                wanted = fixed.any(axis=1) & (verdicts == UNKNOWN)
                # A slice costs as much as many proofs, and proves only what holds with no margin.
                if np.count_nonzero(wanted) < _FEW_POINTS:
                    wanted[wanted] = self._may_force(points[wanted])
                for members, section in self._sections(points, fixed & wanted[:, None]):
                    verdicts[members] = section.infer(points[members], only)
        return verdicts

    def conflict(self) -> Proof | None:
        if self.answers.all() or self.exact.contradiction() is None:
            return None
        if self._cone is not None and (weights := self._cone.contradiction()) is not None:
            return self._proof(weights)
        for fixed in (self._faces.certain(self.points), self._faces.likely(self.points)):
            for _, section in () if fixed is None else self._sections(self.points, fixed):
                if (proof := section.conflict()) is not None:
                    return proof
        return None

    def explain(self, point: Floats, verdict: int) -> Proof:
        target = verdict * self.chart.vectors(point[None])[0]
        return self._proof(nearest_sum(self.exact.facets, target))

    def supports(self) -> Indices:
        """The yeses that the other answers do not imply, those with most leverage first."""
        if not self.answers.any():
            return self.positions[:0]
        skipped = len(self.chart.harmless_moves)
        yeses = np.concatenate([np.zeros(skipped, dtype=bool), self.answers])
        return self.positions[self.exact.needed(yeses) - skipped]

    def slice(self, columns: Indices, point: Floats) -> Section | None:
        """The section of the answers that agree with this point in these columns, if any do."""
        name = columns.tobytes() + point[columns].tobytes()
        if name not in self._slices:
            agree = (self.points[:, columns] == point[columns]).all(axis=1)
            if not agree.any():
                return None
            kept = self.positions[agree], self.points[agree], self.answers[agree]
            self._slices[name] = Section(self.chart.fixing(columns), *kept, self._envelopes)
        return self._slices[name]

    @cached_property
    def exact(self) -> Cone:
        """The rules that fit with no margin. Its facets are the directions, then the answers."""
        signed = self.chart.signed(self.points, self.answers)
        return Cone(np.concatenate([self.chart.harmless_moves, signed]), self._hint)

    @cached_property
    def forcing(self) -> Forcing | None:
        """None if the answers conflict, or do not span the chart by more than their margins."""
        if self._cone is None or self._envelope is None or self._cone.rule is None:
            return None
        return Forcing(self.chart, self._cone, self._envelope, self._cone.rule)

    @cached_property
    def _cone(self) -> Cone | None:
        if self._envelope is None:
            return None
        return Cone(self.exact.facets + self._margins @ self._envelope, self._hint)

    @cached_property
    def _envelope(self) -> Floats | None:
        count = len(self.points)
        earlier = count - count % _ENVELOPE_LIFE
        envelope = self._envelope_of(earlier) if earlier >= 4 * self.chart.size else None
        return self._envelope_of(count) if envelope is None else envelope

    def _envelope_of(self, count: int) -> Floats | None:
        name = self.chart.free.tobytes(), self.positions[:count].tobytes()
        if name not in self._envelopes:
            end = len(self.chart.harmless_moves) + count
            self._envelopes[name] = find_envelope(self.exact.facets[:end], self._margins[:end])
        return self._envelopes[name]

    @cached_property
    def _margins(self) -> Floats:
        of_directions = np.full(self.chart.harmless_moves.shape, checker.NOISE)
        return np.concatenate([of_directions, self.chart.margins(self.points)])

    @cached_property
    def _faces(self) -> Faces:
        return Faces(self.chart, self.points, self.answers)

    def _may_force(self, points: Floats) -> Bools:
        if not len(points) or self.exact.rule is None:
            return np.ones(len(points), dtype=bool)
        vectors = self.chart.vectors(points)
        return self.exact.nearly_proves(self.chart.signed(points, vectors @ self.exact.rule >= 0))

    def _sections(self, points: Floats, fixed: Bools) -> Iterator[tuple[Indices, Section]]:
        for members, columns in groups(points, fixed):
            if (section := self.slice(columns, points[members[0]])) is not None:
                yield members, section

    def _proof(self, weights: Floats) -> Proof:
        of_answers = weights[len(self.chart.harmless_moves) :]
        used = np.flatnonzero(of_answers > checker.NOISE * of_answers.max())
        return Proof(self.positions[used], of_answers[used])
