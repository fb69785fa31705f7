"""What answers force under `&` and `|`, from the closures of the parts."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from askless.assumptions.combined.check import Refutation, opposites, refutes
from askless.assumptions.monotone.prove import MonotoneClosure
from askless.assumptions.protocol import (
    NO,
    UNKNOWN,
    YES,
    Assumption,
    Certificate,
    Closure,
    ClosureView,
    Proof,
    Transcript,
    Verdicts,
)
from askless.points import Bools, Floats, Indices, in_turns
from askless.space import Space


class BothClosure(Closure):
    """Tries plain dominance before the shape. It needs no margin, so it forces a few more."""

    def __init__(self, shape: Closure, dominance: MonotoneClosure) -> None:
        super().__init__(shape.space)
        self.shape, self.dominance = shape, dominance

    def record(self, points: Floats, answers: Bools, headroom: Floats | None = None) -> None:
        super().record(points, answers, headroom)
        self.shape.record(points, answers, headroom)
        self.dominance.record(points, answers, headroom)

    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        verdicts = self.dominance.infer(points, only)
        rest = np.flatnonzero(verdicts == UNKNOWN)
        verdicts[rest] = self.shape.infer(points.take(rest, axis=0), only)
        return verdicts

    def _explain(self, point: Floats, verdict: int) -> Proof:
        if self.dominance.infer(point[None], verdict)[0] == verdict:
            return Proof(self.dominance.explain(point, verdict).positions, np.ones(1))
        return self.shape.explain(point, verdict)

    def certify(self, points: Floats, verdicts: Verdicts) -> tuple[Indices, Certificate]:
        """Each claim's dominating answer or -1, and the shape's certificate for those with -1."""
        witnesses = self.dominance.certify(points, verdicts)
        return witnesses, self.shape.certify(points[witnesses < 0], verdicts[witnesses < 0])

    def conflict(self) -> Proof | None:
        return self.dominance.conflict() or self.shape.conflict()

    def supports(self) -> Indices:
        return self.shape.supports()

    def view(self) -> ClosureView:
        """The shape's own view, for the shape's guide, but with all that the pair forces."""
        view = self.shape.view()
        view.infer = ClosureView(self).infer  # type: ignore[method-assign]
        return view


class EitherClosure(Closure):
    """Forces what every surviving side forces: the true side is never refuted, so it is one.

    `sides` maps each side's closure to its assumption.
    """

    def __init__(self, space: Space, sides: Sequence[Assumption]) -> None:
        super().__init__(space)
        self.sides = {side.closure(space): side for side in sides}
        self._conflicts: dict[Closure, Proof] = {}
        self._refutations: dict[Closure, Refutation] = {}
        self._sifted_at = 0

    def record(self, points: Floats, answers: Bools, headroom: Floats | None = None) -> None:
        super().record(points, answers, headroom)
        for side in self.sides:
            side.record(points, answers, headroom)

    def survivors(self) -> list[Closure]:
        if self._sifted_at < len(self.points):
            for side in self.sides:
                if side not in self._conflicts and (conflict := side.conflict()) is not None:
                    self._conflicts[side] = conflict
            self._sifted_at = len(self.points)
        return [side for side in self.sides if side not in self._conflicts]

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
        positions = _union([*proofs, *self._conflicts.values()])
        if len(proofs) != 1 or proofs[0].weights is None:
            return Proof(positions)
        weights = np.zeros(len(positions))
        np.add.at(weights, positions.searchsorted(proofs[0].positions), proofs[0].weights)
        return Proof(positions, weights)

    def certify(self, points: Floats, verdicts: Verdicts) -> list[Certificate]:
        """For each side, its `Refutation` if one passes the check, or else its own certificate."""
        survivors = self.survivors()
        transcript = Transcript(self.space, self.points, self.answers, self.headroom)
        for side, assumption in self.sides.items():
            if side not in survivors and side not in self._refutations:
                for attempt in self._attempts_to_refute(side):
                    if refutes(assumption, transcript, attempt):
                        self._refutations[side] = attempt
                        break
        return [self._refutations.get(s) or s.certify(points, verdicts) for s in self.sides]

    def _attempts_to_refute(self, side: Closure) -> Iterator[Refutation]:
        """First each answer of the side's conflict against the rest of it, which usually does.

        On a grid those few can meet edge to edge, within the margin. So last comes the longest
        run of answers that the side allows, against all that follow.
        """

        def told(positions: Indices) -> Closure:
            closure = self.sides[side].closure(self.space)
            closure.record(self.points[positions], self.answers[positions])
            return closure

        def attempt(premises: Indices, others: Indices) -> Refutation:
            claims = self.points[others], opposites(self.answers[others])
            return Refutation(premises, others, told(premises).certify(*claims))

        cited, every = self._conflicts[side].positions, np.arange(len(self.points))
        yield from (attempt(cited[cited != one], cited[cited == one]) for one in cited)
        end = bisect_left(every, True, key=lambda k: told(every[: k + 1]).conflict() is not None)
        yield attempt(every[:end], every[end:])

    def conflict(self) -> Proof | None:
        return None if self.survivors() else Proof(_union(self._conflicts.values()))

    def supports(self) -> Indices:
        supports = in_turns(*(side.supports() for side in self.survivors()))
        return np.array(list(dict.fromkeys(supports)), dtype=np.intp)

    def view(self) -> EitherView:
        return EitherView(self)


class EitherView(ClosureView):
    """Shows choosers a view of each side too, and which sides survive."""

    def __init__(self, closure: EitherClosure) -> None:
        super().__init__(closure)
        self.__either = closure
        self.__views = {side: side.view() for side in closure.sides}
        self.sides = tuple(self.__views.values())

    def survivors(self) -> list[ClosureView]:
        return [self.__views[side] for side in self.__either.survivors()]


def _union(proofs: Iterable[Proof]) -> Indices:
    return np.unique(np.concatenate([proof.positions for proof in proofs]))
