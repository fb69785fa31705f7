"""What answers force when the truth is one row of a table."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from askless.assumptions.oneof.checker import confirm
from askless.assumptions.oneof.choosers import HalvingChooser, RegionChooser
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import NO, UNKNOWN, YES, Chooser, Closure, Proof, Verdicts
from askless.finite.bitsets import Concepts
from askless.finite.candidates import CandidateTable
from askless.finite.cover import greedy_cover
from askless.points import Bools, Floats, Indices, blocks
from askless.space import Space

_NEAR_MISSES = 512  # the refuted candidates that the probes are aimed at
_MISS_ODDS = 1 / 16  # how much less likely each absent trait makes one of them
_PROBES = 64


class TableClosure(Closure):
    """A test is forced when all surviving candidates agree on it.

    A point that is no test's index is never forced, and an answer about one rules out nothing.
    """

    has_margin = False

    def __init__(self, space: Space, table: CandidateTable, concepts: Concepts) -> None:
        super().__init__(space)
        self.table, self.concepts = table, concepts
        self._alive, self._applied = concepts.everyone, 0

    @cached_property
    def askable(self) -> Indices:
        """The tests that are within the bounds and on the steps."""
        points = np.arange(len(self.table.tests), dtype=float)[:, None]
        return np.flatnonzero(self.space.snap(points) == points)

    def tests_among(self, points: Floats) -> Indices:
        return points[self.table.is_test(points)].astype(np.intp)

    def transcript(self, start: int = 0) -> tuple[Indices, Bools]:
        """The tests answered, from this position on, and their answers."""
        points = self.points[start:]
        return self.tests_among(points), self.answers[start:][self.table.is_test(points[:, 0])]

    def alive(self) -> int:
        if self._applied < len(self.points):
            self._alive &= self.concepts.fitting(*self.transcript(self._applied))
            self._applied = len(self.points)
        return self._alive

    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        lean = self.lean(points)  # exactly 1 or -1 when, and only when, the survivors agree
        return np.select([lean == 1, lean == -1], [YES, NO], UNKNOWN).astype(np.int8)

    def lean(self, points: Floats) -> Floats:
        """The share of survivors that say yes, less the share that say no."""
        alive, tests = self.alive(), self.tests_among(points)
        leans, by_test = np.zeros(len(points)), np.zeros(len(self.table.tests))
        if alive:
            wanted = np.flatnonzero(np.bincount(tests))
            yeses = [(self.concepts.says_yes[test] & alive).bit_count() for test in wanted.tolist()]
            by_test[wanted] = 2 * np.array(yeses) / alive.bit_count() - 1
        leans[self.table.is_test(points[:, 0])] = by_test[tests]
        return leans

    def _explain(self, point: Floats, verdict: int) -> Proof:
        return self._ruling_out(self.concepts.saying(int(point[0]), verdict != YES))

    def conflict(self) -> Proof | None:
        return None if self.alive() else self._ruling_out(self.concepts.everyone)

    def _ruling_out(self, candidates: int) -> Proof:
        cuts = {
            self.concepts.saying(int(self.points[at, 0]), not self.answers[at]): at
            for at in self._positions().tolist()
        }
        return Proof(np.array(greedy_cover(candidates, cuts), dtype=np.intp))

    def _verify(self, points: Floats, verdicts: Verdicts) -> Bools:
        valid = self.table.is_test(points[:, 0])
        tests, claims = self.tests_among(points), verdicts[valid]
        valid[valid] = confirm(self.table.matrix, *self.transcript(), tests, claims)
        return valid

    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        wanted = np.zeros(len(self.table.tests), dtype=bool)
        for _, block in blocks(pool.rows):
            self.table.require_tests(block, "the rows")
            wanted[self.tests_among(block)] = True
        return HalvingChooser(self, np.flatnonzero(wanted))

    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        tests, answers = self.transcript()
        return RegionChooser(self, np.intersect1d(self.tests_among(targets), tests[answers]))

    def probes(self, rng: np.random.Generator) -> Floats:
        """Forced tests on which the candidates that nearly fit say otherwise.

        A truth that is missing from the table most likely resembles those candidates, or mixes
        them, as two faults at once do. So a miss counts for more when the candidate's own answer
        is a rare one: then a trait of that candidate is absent.
        """
        matrix, (asked, answers) = self.table.matrix, self.transcript()
        tests = np.setdiff1d(self.askable, asked)
        verdicts = self._infer(tests[:, None].astype(float), None)
        tests, labels = tests[verdicts != UNKNOWN], verdicts[verdicts != UNKNOWN] == YES
        shares = matrix.mean(axis=0)
        distance = self._misses() @ np.where(answers, shares[asked], 1 - shares[asked])
        near = np.argsort(distance)[:_NEAR_MISSES]
        dissent = (matrix[near][:, tests] != labels) * np.where(
            labels, shares[tests], 1 - shares[tests]
        )
        weights = _MISS_ODDS ** distance[near].clip(max=100)
        order: list[int] = []
        for _ in range(min(_PROBES, len(tests))):
            scores = weights @ dissent
            scores[order] = -1
            order.append(int(scores.argmax()))
            weights *= _MISS_ODDS ** dissent[:, order[-1]]
        return tests[order][:, None].astype(float)

    def supports(self) -> Indices:
        """First come the yeses that alone rule out the most candidates."""
        misses, positions = self._misses(), self._positions()
        alone = misses[misses.sum(axis=1) == 1].sum(axis=0)
        positions = positions[np.argsort(-alone, kind="stable")]
        return positions[self.answers[positions]]

    def _positions(self) -> Indices:
        """Where the transcript's answers stand among all answers."""
        return np.flatnonzero(self.table.is_test(self.points[:, 0]))

    def _misses(self) -> Bools:
        """For each candidate and each answer of the transcript, whether they differ."""
        tests, answers = self.transcript()
        return self.table.matrix.take(tests, axis=1) != answers
