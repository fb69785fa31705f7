"""What answers force when the truth is one row of a table."""

from __future__ import annotations

import numpy as np

from askless.assumptions.protocol import NO, UNKNOWN, YES, Closure, ClosureView, Proof, Verdicts
from askless.finite.bitsets import Concepts
from askless.finite.candidates import CandidateTable
from askless.finite.cover import greedy_cover
from askless.points import Bools, Floats, Indices
from askless.space import Space


def answered_tests(table: CandidateTable, source: Closure | ClosureView) -> tuple[Indices, Bools]:
    """The tests that were answered, and their answers."""
    return table.tests_among(source.points), source.answers[table.is_test(source.points[:, 0])]


def yes_shares(table: CandidateTable, concepts: Concepts, alive: int, points: Floats) -> Floats:
    """The share of the survivors that say yes at each point. A half where that says nothing."""
    tests = table.tests_among(points)
    shares, by_test = np.full(len(points), 0.5), np.full(len(table.tests), 0.5)
    if alive:
        wanted = np.flatnonzero(np.bincount(tests))
        yeses = [(concepts.says_yes[test] & alive).bit_count() for test in wanted.tolist()]
        by_test[wanted] = np.array(yeses) / alive.bit_count()
    shares[table.is_test(points[:, 0])] = by_test[tests]
    return shares


class OneOfClosure(Closure):
    """A test is forced when all surviving candidates agree on it.

    A point that is no test's index is never forced, and an answer about one rules out nothing.
    """

    has_margin = False

    def __init__(self, space: Space, table: CandidateTable, concepts: Concepts) -> None:
        super().__init__(space)
        self._table, self._concepts = table, concepts
        self._alive = concepts.everyone

    def record(self, points: Floats, answers: Bools, headroom: Floats | None = None) -> None:
        super().record(points, answers, headroom)
        tests, said = self._table.tests_among(points), answers[self._table.is_test(points[:, 0])]
        self._alive &= self._concepts.fitting(tests, said)

    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        shares = yes_shares(self._table, self._concepts, self._alive, points)
        return np.select([shares == 1, shares == 0], [YES, NO], UNKNOWN).astype(np.int8)

    def _explain(self, point: Floats, verdict: int) -> Proof:
        return self._ruling_out(self._concepts.saying(int(point[0]), verdict != YES))

    def certify(self, points: Floats, verdicts: Verdicts) -> None:
        """The checker reads the whole table, so it needs no help."""

    def conflict(self) -> Proof | None:
        return None if self._alive else self._ruling_out(self._concepts.everyone)

    def _ruling_out(self, candidates: int) -> Proof:
        cuts = {
            self._concepts.saying(int(self.points[at, 0]), not self.answers[at]): at
            for at in self._positions().tolist()
        }
        return Proof(np.array(greedy_cover(candidates, cuts), dtype=np.intp))

    def supports(self) -> Indices:
        """First come the yeses that alone rule out the most candidates."""
        misses = self._table.misses(*answered_tests(self._table, self))
        alone = misses[misses.sum(axis=1) == 1].sum(axis=0)
        positions = self._positions()[np.argsort(-alone, kind="stable")]
        return positions[self.answers[positions]]

    def _positions(self) -> Indices:
        """Where the answers about tests stand among all answers."""
        return np.flatnonzero(self._table.is_test(self.points[:, 0]))
