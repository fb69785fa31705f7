"""Inference within a *slice*: the points that share their exact values in some columns.

If the rule "column >= v" fits the answers, ties aside, a point with the value v lies on the very
edge of what is forced, and any margin in that column would leave it unknown for ever. A column in
which a point and its proof agree exactly carries no margin, so such points are proved in slices.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from askless.assumptions.halfspace.check import Argument, Derivation, cuts_of, with_signs
from askless.assumptions.halfspace.coordinates import NOISE, Coordinates
from askless.assumptions.halfspace.prove.cases import Cases
from askless.assumptions.halfspace.prove.cone import MANY, WIDE, Cone
from askless.assumptions.halfspace.prove.ellipsoid import Ellipsoid
from askless.assumptions.halfspace.prove.forcing import Forcing, find_envelope
from askless.assumptions.halfspace.prove.solvers import nearest_sum
from askless.assumptions.protocol import UNKNOWN, Proof, Verdicts
from askless.points import Bools, Floats, Indices

_ENVELOPE_LIFE = 16  # answers: an envelope stays true, so it is only renewed to tighten it
_YOUNG = 4  # answers for each weight, until which every answer changes the envelope too much
_FEW_POINTS = 256  # with more, building their slices costs less than sifting them first
_DEEPEST_HISTORY = 2  # slices within slices that try earlier edges too: the work multiplies

Envelopes = dict[tuple[bytes, ...], tuple[Floats, Derivation] | None]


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
    depth: int = 0
    _inner: dict[bytes, Slice] = field(default_factory=dict)
    _forcings: dict[bytes, Forcing | None] = field(default_factory=dict)

    def infer(self, points: Floats, only: int | None, log: list[Argument] | None) -> Verdicts:
        """With a `log`, the arguments for the verdicts are added to it."""
        verdicts = np.zeros(len(points), dtype=np.int8)
        if not len(points) or not len(self.points):
            return verdicts
        on_edge = _matches(points, self._edge_values)
        inner: Any = slice(None) if on_edge is None else ~on_edge.any(axis=1)
        if self.coords.size > WIDE and not self._may_force(points[:MANY]).any():
            # Few answers in many columns force next to nothing, so an envelope may never be needed.
            inner = self._may_force(points) & (on_edge is None or inner)
        if len(verdicts[inner]):
            verdicts[inner] = self._infer_here(points[inner], only, log)
        for fixed in (on_edge, _matches(points, self._usual_values)):
            if fixed is not None:
                wanted = fixed.any(axis=1) & (verdicts == UNKNOWN)
                if np.count_nonzero(wanted) < _FEW_POINTS:
                    wanted[wanted] = self._may_force(points[wanted])
                for members, within in self._slices(points, fixed & wanted[:, None]):
                    verdicts[members] = within.infer(points[members], only, log)
        left = np.flatnonzero(verdicts == UNKNOWN)
        if len(left) and self.depth < _DEEPEST_HISTORY and len(self._shared_values):
            verdicts[left] = self._infer_on_earlier_edges(points[left], only, log)
        return verdicts

    def _infer_here(self, points: Floats, only: int | None, log: list[Argument] | None) -> Verdicts:
        verdicts = np.zeros(len(points), dtype=np.int8)
        if self.forcing is not None:
            verdicts = self.forcing.infer(points, only, log)
        is_worth_cases = self.coords.wide_margins.any() and len(self.exact.cuts) >= self.coords.size
        if is_worth_cases and len(left := np.flatnonzero(verdicts == UNKNOWN)):
            cases = Cases(self.coords, *self._system, self._forcing_with, self.hint)
            verdicts[left] = cases.infer(points[left], only, log)
        return verdicts

    def _infer_on_earlier_edges(
        self, points: Floats, only: int | None, log: list[Argument] | None
    ) -> Verdicts:
        """What was proved on an edge stays proved, although later answers have moved the edge."""
        verdicts = np.zeros(len(points), dtype=np.int8)
        # A proof takes an answer for each weight that its slice leaves free.
        most_fixed = np.isin(points, self._shared_values).sum(axis=1)
        left = np.flatnonzero(most_fixed >= max(1, self.coords.size - len(self.exact.cuts)))
        left = left[self._may_force(points[left])]
        for values in self._earlier_edge_values if len(left) else ():
            for members, within in self._slices(points[left], _matches(points[left], values)):
                verdicts[left[members]] = within.infer(points[left[members]], only, log)
            left = left[verdicts[left] == UNKNOWN]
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
            self._inner[name] = Slice(
                self.coords.fixing(columns), *kept, self.envelopes, None, self.depth + 1
            )
        return self._inner[name]

    @cached_property
    def exact(self) -> Cone:
        """The rules that fit with no margin."""
        return Cone(self.coords.exact_cuts(self.points, self.answers), self.hint)

    @cached_property
    def forcing(self) -> Forcing | None:
        """None if the answers do not span the slice by more than their margins."""
        return self._forcing_with(np.zeros(self.coords.size))

    def _forcing_with(self, signs: Floats) -> Forcing | None:
        if signs.tobytes() not in self._forcings:
            self._forcings[signs.tobytes()] = None
            if (found := self._envelope(signs)) is not None:
                cuts, envelope = cuts_of(*self._system, signs, found[0])
                forcing = Forcing(self.coords, Cone(cuts, self.hint), envelope, found[1])
                self._forcings[signs.tobytes()] = forcing
        return self._forcings[signs.tobytes()]

    def _envelope(self, signs: Floats) -> tuple[Floats, Derivation] | None:
        count = len(self.points)
        earlier = count - count % _ENVELOPE_LIFE
        for used in (earlier, count) if earlier >= _YOUNG * self.coords.size else (count,):
            name = self.coords.fixed.tobytes(), self.positions[:used].tobytes(), signs.tobytes()
            if name not in self.envelopes:
                vectors, margins = (part[: len(part) - count + used] for part in self._system)
                self.envelopes[name] = find_envelope(*with_signs(vectors, margins, signs))
            if self.envelopes[name] is not None:
                break
        return self.envelopes[name]

    @cached_property
    def _system(self) -> tuple[Floats, Floats]:
        return self.coords.system(self.points, self.answers)

    @cached_property
    def _edge_history(self) -> Floats:
        """After each answer, four values v for each column at which "column >= v" or "<= v" fits.

        They are the last no and the first yes in each direction, or NaN.
        """
        coords, yes, values = self.coords, self.answers[:, None], []
        for sign in (1.0, -1.0):
            least_yes = np.minimum.accumulate(np.where(yes, sign * self.points, np.inf))
            most_no = np.maximum.accumulate(np.where(yes, -np.inf, sign * self.points))
            fits = (most_no <= least_yes) & (sign * coords.directions >= 0) & coords.moves
            values += [np.where(fits, sign * end, np.nan) for end in (least_yes, most_no)]
        return np.stack(values, axis=1)

    @cached_property
    def _edge_values(self) -> list[Floats]:
        return [values for values in self._edge_history[-1] if np.isfinite(values).any()]

    @cached_property
    def _shared_values(self) -> Floats:
        """Those that two answers have in one column. A slice with one answer proves nothing."""
        ordered = np.sort(self.points, axis=0)
        return np.unique(ordered[1:][ordered[1:] == ordered[:-1]])

    @cached_property
    def _earlier_edge_values(self) -> list[list[Floats]]:
        """Those of each earlier time, latest first."""
        history = self._edge_history[:-1]
        history = history[np.isfinite(history).any(axis=(1, 2))]
        is_shared = np.isin(history, self._shared_values)
        history = np.where(is_shared, history, np.inf)[is_shared.any(axis=(1, 2))][::-1]
        return list({values.tobytes(): list(values) for values in history}.values())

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
        cells = chosen[:, None], np.flatnonzero(fixed.any(axis=0))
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
