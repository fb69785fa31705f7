"""`a | b`: one of them holds."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np

from askless.assumptions.combined.chooser import SideChooser
from askless.assumptions.combined.pair import Pair
from askless.assumptions.monotone.dominance import minimal
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import (
    NO,
    UNKNOWN,
    YES,
    Assumption,
    Chooser,
    Closure,
    Proof,
    Verdicts,
)
from askless.errors import InputError
from askless.points import Bools, Floats, Indices, in_turns, sample_positions, take
from askless.space import Bounds, Space

_SAMPLE_POINTS = 128  # on which the sides' progress is compared
_MOST_BOXES = 1_000_000


class Either(Pair):
    """At least one side holds. A side that the answers refute drops out."""

    name = "either"
    sign = "|"

    @property
    def sides(self) -> list[Assumption]:
        """The alternatives, with nested ones spelled out."""
        pair = (self.first, self.second)
        return [side for one in pair for side in (one.sides if isinstance(one, Either) else [one])]

    def closure(self, space: Space) -> EitherClosure:
        return EitherClosure(space, self.sides)

    def default_bounds(self) -> Bounds | None:
        return self.first.default_bounds() or self.second.default_bounds()

    def default_steps(self) -> float | None:
        return self.first.default_steps() or self.second.default_steps()

    def outlook(self, space: Space) -> str | None:
        return self.first.outlook(space) or self.second.outlook(space)


class EitherClosure(Closure):
    """Forces what every surviving side forces: the true side is never refuted, so it is one."""

    def __init__(self, space: Space, sides: Sequence[Assumption]) -> None:
        super().__init__(space)
        self._assumptions = {side.closure(space): side for side in sides}
        self._refutations: dict[Closure, Proof] = {}
        self._survivors = list(self._assumptions)
        self._sifted_at = 0

    def record(self, points: Floats, answers: Bools, headroom: Floats | None = None) -> None:
        super().record(points, answers, headroom)
        for side in self._assumptions:
            side.record(points, answers)

    def survivors(self) -> list[Closure]:
        if self._sifted_at < len(self.points):
            for side in self._survivors:
                if (conflict := side.conflict()) is not None:
                    self._refutations[side] = conflict
            self._survivors = [side for side in self._survivors if side not in self._refutations]
            self._sifted_at = len(self.points)
        return self._survivors

    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        if not (sides := self.survivors()):
            return np.zeros(len(points), dtype=np.int8)
        verdicts = sides[0].infer(points, only)
        for side in sides[1:]:
            for verdict in (YES, NO):
                claimed = np.flatnonzero(verdicts == verdict)
                verdicts[claimed[side.infer(points[claimed], verdict) != verdict]] = UNKNOWN
        return verdicts

    def _explain(self, point: Floats, verdict: int) -> Proof:
        """Each survivor's proof, and the answers that refute the other sides.

        Weights have one meaning only when one side is left. The refuting answers then weigh 0.
        """
        proofs = [side.explain(point, verdict) for side in self.survivors()]
        positions = _union([*proofs, *self._refutations.values()])
        if len(proofs) != 1 or proofs[0].weights is None:
            return Proof(positions)
        weights = np.zeros(len(positions))
        np.add.at(weights, positions.searchsorted(proofs[0].positions), proofs[0].weights)
        return Proof(positions, weights)

    def _verify(self, points: Floats, verdicts: Verdicts) -> Bools:
        survivors = self.survivors()
        sides = [s for s in self._assumptions if s in survivors or not self._confirm_refuted(s)]
        confirmed = np.full(len(points), bool(survivors))
        for side in sides:
            confirmed[confirmed] = side.verify(points[confirmed], verdicts[confirmed])
        return confirmed

    def _confirm_refuted(self, side: Closure) -> bool:
        """Whether the side's own checker finds that some answers force the opposite of another.

        The few cited answers usually do. On a grid they can meet edge to edge, within the margin,
        so the longest run of answers that the side allows is tried too.
        """

        def told(positions: Indices) -> Closure:
            closure = self._assumptions[side].closure(self.space)
            closure.record(self.points[positions], self.answers[positions])
            return closure

        def contradicts(premises: Indices, others: Indices) -> bool:
            opposites = np.where(self.answers[others], NO, YES).astype(np.int8)
            return bool(told(premises).verify(self.points[others], opposites).any())

        cited, every = self._refutations[side].positions, np.arange(len(self.points))
        if any(contradicts(cited[cited != one], cited[cited == one]) for one in cited):
            return True
        end = bisect_left(every, True, key=lambda k: told(every[: k + 1]).conflict() is not None)
        return contradicts(every[:end], every[end:])

    def conflict(self) -> Proof | None:
        return None if self.survivors() else Proof(_union(self._refutations.values()))

    def lean(self, points: Floats) -> Floats:
        leans = [side.lean(points) for side in self.survivors()]
        return np.mean(leans, axis=0) if leans else np.zeros(len(points))

    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        sample = take(pool.rows, sample_positions(len(pool.rows), _SAMPLE_POINTS))
        return SideChooser(
            self.survivors, lambda side: side.label_chooser(Pool(pool.rows, side), rng), sample
        )

    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        near = targets[rng.integers(len(targets), size=_SAMPLE_POINTS)]
        sample = self.space.snap(rng.normal(near, self.space.scale / 2))
        return SideChooser(
            self.survivors, lambda side: side.region_chooser(targets, rng), sample, only=YES
        )

    def probes(self, rng: np.random.Generator) -> Floats:
        return in_turns(*(side.probes(rng) for side in self.survivors()))

    def supports(self) -> Indices:
        supports = in_turns(*(side.supports() for side in self.survivors()))
        return np.array(list(dict.fromkeys(supports)), dtype=np.intp)

    def forces_box(self, lower: Floats, upper: Floats) -> bool:
        sides = self.survivors()
        return bool(sides) and all(side.forces_box(lower, upper) for side in sides)

    def inequalities(self, max_rows: int, targets: Floats) -> tuple[Floats, Floats]:
        sides = self.survivors()
        parts = [side.inequalities(max_rows // len(sides), targets) for side in sides]
        return np.vstack([slopes for slopes, _ in parts]), np.concatenate([b for _, b in parts])

    def boxes(self) -> tuple[Floats, Floats]:
        return reduce(_overlaps, (side.boxes() for side in self.survivors()))


def _union(proofs: Iterable[Proof]) -> Indices:
    return np.unique(np.concatenate([proof.positions for proof in proofs]))


def _overlaps(first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    """What two unions of boxes share, as boxes none of which lies in another."""
    if len(first[0]) * len(second[0]) > _MOST_BOXES:
        raise InputError(
            f"the two sides' {len(first[0]):,} and {len(second[0]):,} boxes overlap in too many "
            "ways to list: use contains(), or assume one side"
        )
    width = first[0].shape[1]
    lower = np.maximum(first[0][:, None], second[0]).reshape(-1, width)
    upper = np.minimum(first[1][:, None], second[1]).reshape(-1, width)
    solid = np.flatnonzero((lower <= upper).all(axis=1))
    largest = solid[minimal(np.hstack([lower, -upper])[solid])]
    return lower[largest], upper[largest]
