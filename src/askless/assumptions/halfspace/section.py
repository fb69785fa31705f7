"""Inference from the answers that lie in one slice of the space, or in all of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from askless.assumptions.halfspace import checker
from askless.assumptions.halfspace.chart import Chart
from askless.assumptions.halfspace.cone import MANY, Cone
from askless.assumptions.halfspace.ellipsoid import Ellipsoid
from askless.assumptions.halfspace.envelope import find_envelope
from askless.assumptions.halfspace.solvers import nearest_sum
from askless.assumptions.protocol import UNKNOWN, Proof, Verdicts
from askless.points import Bools, Floats, Indices, blocks

_ENVELOPE_LIFE = 16  # answers: an envelope stays true, so it is only renewed to tighten it

Envelopes = dict[tuple[bytes, bytes], Floats | None]


class Section:
    """Answers, by their positions in a closure, in a chart that holds them all.

    A column in which a point and its proof agree exactly carries no margin, so a point that lies
    on a face is handed to the section of that face. Verdicts depend on the answers alone:
    `envelopes` and `hint` only save time.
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
        if len(self.points) < 2 and not len(self.chart.harmless_moves):
            return verdicts
        on_faces = self._on_faces(points)
        if on_faces is None:
            verdicts = self._infer_here(points, only)
        else:
            inner = ~on_faces.any(axis=1)
            verdicts[inner] = self._infer_here(points[inner], only)
            self._infer_in_slices(points, on_faces, verdicts, only)
        if self._switches.any():
            self._infer_in_slices(points, self._switched_off(points), verdicts, only)
        return verdicts

    def conflict(self) -> Proof | None:
        if self.answers.all() or self.exact.contradiction() is None:
            return None
        weights = None if self.cone is None else self.cone.contradiction()
        if weights is not None:
            return self.proof(weights)
        for fixed in (self._on_faces(self.points), self._switched_off(self.points)):
            for _, section in self._sections(self.points, fixed) if fixed is not None else ():
                if (proof := section.conflict()) is not None:
                    return proof
        return None

    def explain(self, point: Floats, verdict: int) -> Proof:
        return self.proof(nearest_sum(self.vectors, verdict * self.chart.vectors(point[None])[0]))

    def supports(self) -> Indices:
        """The yeses that the other answers do not imply, those with most leverage first."""
        skipped = len(self.chart.harmless_moves)
        yeses = np.concatenate([np.zeros(skipped, dtype=bool), self.answers])
        return self.positions[self.exact.needed(yeses) - skipped]

    def proof(self, weights: Floats) -> Proof:
        of_answers = weights[len(self.chart.harmless_moves) :]
        used = np.flatnonzero(of_answers > checker.NOISE * of_answers.max())
        return Proof(self.positions[used], of_answers[used])

    @cached_property
    def vectors(self) -> Floats:
        """What the directions say, then each answer's signed vector."""
        signed = self.chart.vectors(self.points) * np.where(self.answers, 1.0, -1.0)[:, None]
        return np.concatenate([self.chart.harmless_moves, signed])

    @cached_property
    def exact(self) -> Cone:
        """The rules that fit with no margin."""
        return Cone(self.vectors, self._hint)

    @cached_property
    def envelope(self) -> Floats | None:
        count = len(self.points)
        earlier = count - count % _ENVELOPE_LIFE
        envelope = self._envelope_of(earlier) if earlier >= 4 * self.chart.size else None
        return self._envelope_of(count) if envelope is None else envelope

    @cached_property
    def cone(self) -> Cone | None:
        """A cone around all rules that fit within the margin."""
        if self.envelope is None:
            return None
        return Cone(self.vectors + self._margins @ self.envelope, self._hint)

    @cached_property
    def _margins(self) -> Floats:
        exact = np.full(self.chart.harmless_moves.shape, checker.NOISE)
        return np.concatenate([exact, self.chart.margins(self.points)])

    def _envelope_of(self, count: int) -> Floats | None:
        name = (self.chart.free.tobytes(), self.positions[:count].tobytes())
        if name not in self._envelopes:
            end = len(self.chart.harmless_moves) + count
            self._envelopes[name] = find_envelope(self.vectors[:end], self._margins[:end])
        return self._envelopes[name]

    def _infer_in_slices(
        self, points: Floats, fixed: Bools, verdicts: Verdicts, only: int | None
    ) -> None:
        wanted = fixed.any(axis=-1) & (verdicts == UNKNOWN)
        # A slice costs as much as many proofs, and can only prove what needs no margin.
        if np.count_nonzero(wanted) < 256 and self.exact.rule is not None:
            vectors = self.chart.vectors(points[wanted])
            sides = np.where(vectors @ self.exact.rule >= 0, 1, -1)
            wanted[wanted] = self.exact.proves(vectors * sides[:, None])
        for members, section in self._sections(points, fixed & wanted[:, None]):
            verdicts[members] = section.infer(points[members], only)

    def _infer_here(self, points: Floats, only: int | None) -> Verdicts:
        verdicts = np.zeros(len(points), dtype=np.int8)
        if not len(points) or self.cone is None or self.cone.rule is None:
            return verdicts
        if len(points) >= MANY:
            screen, place = self._screen
            for span, block in blocks(points):
                verdicts[span] = screen.sides(place(block))
        rest = np.flatnonzero(verdicts == UNKNOWN)
        vectors = self.chart.vectors(points[rest])
        sides = np.where(vectors @ self.cone.rule >= 0, 1, -1)
        if only is not None:
            rest, vectors, sides = (part[sides == only] for part in (rest, vectors, sides))
        targets = vectors * sides[:, None] - self.chart.margins(points[rest]) @ self.envelope
        verdicts[rest] = sides * self.cone.proves(targets)
        return verdicts

    @cached_property
    def _screen(self) -> tuple[checker.Screen, Callable[[Floats], Floats]]:
        assert self.cone is not None and self.envelope is not None
        reach = np.abs(self.chart.box).max(axis=0)
        screen = checker.Screen.of(
            self.cone.facets, self.envelope, self.cone.mix, reach, self.chart.widest_margins
        )
        return screen, self.chart.placer(screen.axes)

    def _on_faces(self, points: Floats) -> Bools | None:
        """For each point, the columns in which only answers that agree with it can prove it."""
        if not len(self._faces):
            return None
        on_faces = np.logical_or.reduce([points == values for values in self._faces])
        return on_faces if on_faces.any() else None

    @cached_property
    def _faces(self) -> Floats:
        """Rows of values v, or NaN, at which the rule "column >= v" or "<= v" fits, ties aside."""
        faces = []
        for sign in (1.0, -1.0):
            least_yes = (sign * self.points[self.answers]).min(axis=0, initial=np.inf)
            most_no = (sign * self.points[~self.answers]).max(axis=0, initial=-np.inf)
            fits = (most_no <= least_yes) & (sign * self.chart.directions >= 0) & self._moving
            if fits.any():
                faces += [np.where(fits, sign * value, np.nan) for value in (least_yes, most_no)]
        return np.array(faces)

    @cached_property
    def _moving(self) -> Bools:
        return self.chart.slopes.any(axis=0)

    def _switched_off(self, points: Floats) -> Bools:
        """For each point, the two-valued columns in which it has the usual value.

        Several such columns can make a face together, as when the rare value of one always means
        yes unless another has its rare value too.
        """
        space = self.chart.space
        return self._switches & (
            points == np.where(space.centre < space.upper, space.lower, space.upper)
        )

    @cached_property
    def _switches(self) -> Bools:
        space = self.chart.space
        switches = (space.upper - space.lower == space.steps) & self._moving
        return switches & (self._moving & ~switches).any()

    def _sections(self, points: Floats, fixed: Bools) -> Iterator[tuple[Indices, Section]]:
        """Group the points by their values in their `fixed` columns, each with its section."""
        chosen, columns = np.flatnonzero(fixed.any(axis=1)), np.flatnonzero(fixed.any(axis=0))
        if not len(chosen):
            return
        patterns = np.where(fixed, points + 0.0, np.inf)[np.ix_(chosen, columns)]
        order = np.lexsort(patterns.T)
        patterns = patterns[order]
        starts = np.flatnonzero((patterns[1:] != patterns[:-1]).any(axis=1)) + 1
        for members in np.split(chosen[order], starts):
            section = self.slice(np.flatnonzero(fixed[members[0]]), points[members[0]])
            if section is not None:
                yield members, section

    def slice(self, columns: Indices, point: Floats) -> Section | None:
        """The section of the answers that agree with this point in these columns, if any do."""
        name = columns.tobytes() + point[columns].tobytes()
        if name not in self._slices:
            agree = (self.points[:, columns] == point[columns]).all(axis=1)
            if not agree.any():
                return None
            kept = (part[agree] for part in (self.positions, self.points, self.answers))
            positions, points, answers = kept
            chart = self.chart.fixing(columns)
            self._slices[name] = Section(chart, positions, points, answers, self._envelopes)
        return self._slices[name]
