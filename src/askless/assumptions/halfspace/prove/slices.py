"""Inference within a *slice*: the points that share their exact values in some columns.

If the rule "column >= v" fits the answers, ties aside, a point with the value v lies on the very
edge of what is forced, and any margin in that column would leave it unknown for ever. A column in
which a point and its proof agree exactly carries no margin, so such points are proved in slices.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from askless.assumptions.halfspace.check import Argument, Derivation
from askless.assumptions.halfspace.coordinates import NOISE, Coordinates
from askless.assumptions.halfspace.prove.cone import Cone
from askless.assumptions.halfspace.prove.ellipsoid import Ellipsoid
from askless.assumptions.halfspace.prove.forcing import Forcing, find_envelope
from askless.assumptions.halfspace.prove.solvers import nearest_sum
from askless.assumptions.protocol import UNKNOWN, Proof, Verdicts
from askless.points import Bools, Floats, Indices

_ENVELOPE_LIFE = 16  # answers: an envelope stays true, so it is only renewed to tighten it
_YOUNG = 4  # answers for each weight, until which every answer changes the envelope too much
_FEW_POINTS = 256  # with more, building their slices costs less than sifting them first

Envelopes = dict[tuple[bytes, bytes], tuple[Floats, Derivation] | None]


@dataclass(eq=False)
class Slice:
    """Answers, by their positions in a closure, in coordinates that hold them all.

    `envelopes` and `hint` only save time. The whole space is the slice that fixes no column, and
    each slice within another has fewer free columns, which ends the recursion.
    """

    coords: Coordinates
    positions: Indices
    points: Floats
    answers: Bools
    envelopes: Envelopes
    hint: Ellipsoid | None = None
    _inner: dict[bytes, Slice] = field(default_factory=dict)

    def infer(self, points: Floats, only: int | None, log: list[Argument] | None) -> Verdicts:
        """With a `log`, the arguments for the verdicts are added to it."""
        verdicts = np.zeros(len(points), dtype=np.int8)
        if not len(points) or not len(self.points):
            return verdicts
        on_edge = _matches(points, self._edge_values)
        inner = slice(None) if on_edge is None else ~on_edge.any(axis=1)
        if len(verdicts[inner]) and self.forcing is not None:
            verdicts[inner] = self.forcing.infer(points[inner], only, log)
        for fixed in (on_edge, _matches(points, self._usual_values)):
            if fixed is not None:
                wanted = fixed.any(axis=1) & (verdicts == UNKNOWN)
                if np.count_nonzero(wanted) < _FEW_POINTS:
                    wanted[wanted] = self._may_force(points[wanted])
                for members, within in self._slices(points, fixed & wanted[:, None]):
                    verdicts[members] = within.infer(points[members], only, log)
        return verdicts

    def conflict(self) -> Proof | None:
        if self.answers.all() or self.exact.contradiction() is None:
            return None
        if self.forcing is not None and (weights := self.forcing.cone.contradiction()) is not None:
            return self._proof(weights)
        for values in filter(None, (self._edge_values, self._usual_values)):
            for _, within in self._slices(self.points, _matches(self.points, values)):
                if (proof := within.conflict()) is not None:
                    return proof
        return None

    def explain(self, point: Floats, verdict: int) -> Proof:
        target = verdict * self.coords.vectors(point[None])[0]
        return self._proof(nearest_sum(self.exact.cuts, target))

    def supports(self) -> Indices:
        """The yeses that the other answers do not imply, those with most leverage first."""
        if not self.answers.any():
            return self.positions[:0]
        skipped = len(self.coords.harmless_moves)
        yeses = np.concatenate([np.zeros(skipped, dtype=bool), self.answers])
        return self.positions[self.exact.needed(yeses) - skipped]

    def within(self, columns: Indices, point: Floats) -> Slice | None:
        """The slice of the answers that agree with this point in these columns, if any do."""
        name = columns.tobytes() + point[columns].tobytes()
        if name not in self._inner:
            agree = (self.points[:, columns] == point[columns]).all(axis=1)
            if not agree.any():
                return None
            kept = self.positions[agree], self.points[agree], self.answers[agree]
            self._inner[name] = Slice(self.coords.fixing(columns), *kept, self.envelopes)
        return self._inner[name]

    @cached_property
    def exact(self) -> Cone:
        """The rules that fit with no margin."""
        return Cone(self.coords.exact_cuts(self.points, self.answers), self.hint)

    @cached_property
    def forcing(self) -> Forcing | None:
        """None if the answers do not span the slice by more than their margins."""
        count = len(self.points)
        earlier = count - count % _ENVELOPE_LIFE
        vectors, margins = self.coords.system(self.points, self.answers)
        for used in (earlier, count) if earlier >= _YOUNG * self.coords.size else (count,):
            name = self.coords.free.tobytes(), self.positions[:used].tobytes()
            if name not in self.envelopes:
                end = len(vectors) - count + used
                self.envelopes[name] = find_envelope(vectors[:end], margins[:end])
            if (found := self.envelopes[name]) is not None:
                cone = Cone(vectors + margins @ found[0], self.hint)
                return Forcing(self.coords, cone, *found)
        return None

    @cached_property
    def _edge_values(self) -> list[Floats]:
        """For each column, values v at which a rule "column >= v" or "<= v" fits; or NaN."""
        points, coords, values = self.points, self.coords, []
        for sign in (1.0, -1.0):
            least_yes = (sign * points[self.answers]).min(axis=0, initial=np.inf)
            most_no = (sign * points[~self.answers]).max(axis=0, initial=-np.inf)
            fits = (most_no <= least_yes) & (sign * coords.directions >= 0) & coords.moves
            if fits.any():
                values += [np.where(fits, sign * end, np.nan) for end in (least_yes, most_no)]
        return values

    @cached_property
    def _usual_values(self) -> list[Floats]:
        """The usual value of each two-valued column; or NaN.

        Several such columns can make an edge together, as when the rare value of one always means
        yes unless another has its rare value too.
        """
        space, moves = self.coords.space, self.coords.moves
        switches = (space.upper - space.lower == space.steps) & moves
        if not (switches.any() and (moves & ~switches).any()):
            return []
        usual = np.where(space.centre < space.upper, space.lower, space.upper)
        return [np.where(switches, usual, np.nan)]

    def _may_force(self, points: Floats) -> Bools:
        """False where no slice can help: one proves only what would hold with no margin."""
        if not len(points) or self.exact.rule is None:
            return np.ones(len(points), dtype=bool)
        yes = self.coords.vectors(points) @ self.exact.rule >= 0
        return self.exact.nearly_proves(self.coords.signed(points, yes))

    def _slices(self, points: Floats, fixed: Bools | None) -> Iterator[tuple[Indices, Slice]]:
        """Groups of points that have the same values in the same columns, with their slice."""
        if fixed is None or not fixed.any():
            return
        chosen = np.flatnonzero(fixed.any(axis=1))
        cells = np.ix_(chosen, fixed.any(axis=0))
        patterns = np.where(fixed[cells], points[cells], np.inf)
        order = np.lexsort(patterns.T)
        starts = np.flatnonzero((patterns[order[1:]] != patterns[order[:-1]]).any(axis=1)) + 1
        for members in np.split(chosen[order], starts):
            within = self.within(np.flatnonzero(fixed[members[0]]), points[members[0]])
            if within is not None:
                yield members, within

    def _proof(self, weights: Floats) -> Proof:
        of_answers = weights[len(self.coords.harmless_moves) :]
        used = np.flatnonzero(of_answers > NOISE * of_answers.max())
        return Proof(self.positions[used], of_answers[used])


def _matches(points: Floats, values: list[Floats]) -> Bools | None:
    """Which cells hold one of the values of their column. None if none does."""
    matches: Bools = np.sum([points == row for row in values], axis=0, dtype=bool)
    return matches if matches.any() else None
