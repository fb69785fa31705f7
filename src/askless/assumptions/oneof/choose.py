"""Which test to ask next. The choice depends only on the candidates alive and the tests allowed."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from askless.assumptions.oneof.prove import answered_tests, yes_shares
from askless.assumptions.protocol import UNKNOWN, YES, Chooser, ClosureView, Guide, Pool, Turn
from askless.finite.bitsets import (
    Concepts,
    Effort,
    Exhausted,
    Groups,
    Tests,
    splits,
    unpack,
)
from askless.finite.candidates import CandidateTable
from askless.finite.search import TreeSearch, ranked
from askless.finite.tree import Tree, grow
from askless.points import Bools, Floats, Indices, blocks

_SEARCH_STEPS = 12_000  # about 10 ms. Steps, not seconds, so that a resumed run asks the same
_BITS_PER_STEP = 1000  # a set of this many candidates doubles the cost of a step

# With questions in flight, one more is asked only if it is this likely to tell something new.
_LEAST_USEFUL = 0.6

_SHORTLIST = 16  # tests that are tried against every outcome of the questions in flight

_DRAWS = 256  # candidates that stand for the likely ones
_NEAR_MISSES = 512  # the refuted candidates that the probes are aimed at
_MISS_ODDS = 1 / 16  # how much less likely each absent trait makes one of them
_PROBES = 64  # more than the audit asks


class OneOfGuide(Guide):
    def __init__(self, view: ClosureView, table: CandidateTable, concepts: Concepts) -> None:
        self.view, self.table, self.concepts = view, table, concepts
        points = np.arange(len(table.tests), dtype=float)[:, None]
        self.askable = np.flatnonzero(view.space.snap(points) == points)  # in bounds, on the steps

    def answered(self) -> tuple[Indices, Bools]:
        return answered_tests(self.table, self.view)

    def estimate(self, points: Floats) -> Floats:
        """The share of survivors that say yes, less the share that say no."""
        alive = self.concepts.fitting(*self.answered())
        return 2 * yes_shares(self.table, self.concepts, alive, points) - 1

    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        wanted = np.zeros(len(self.table.tests), dtype=bool)
        for _, block in blocks(pool.rows):
            self.table.require_tests(block, "the rows")
            wanted[self.table.tests_among(block)] = True
        return HalvingChooser(self, np.flatnonzero(wanted))

    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        tests, answers = self.answered()
        return RegionChooser(self, np.intersect1d(self.table.tests_among(targets), tests[answers]))

    def probes(self, rng: np.random.Generator) -> Floats:
        """Forced tests on which the candidates that nearly fit say otherwise.

        A truth that is missing from the table most likely resembles those candidates, or mixes
        them, as two faults at once do. So a miss counts for more when the candidate's own answer
        is a rare one: then a trait of that candidate is absent.
        """
        matrix, (asked, answers) = self.table.matrix, self.answered()
        tests = np.setdiff1d(self.askable, asked)
        verdicts = self.view.infer(tests[:, None].astype(float))
        tests, labels = tests[verdicts != UNKNOWN], verdicts[verdicts != UNKNOWN] == YES
        shares = matrix.mean(axis=0)
        misses = self.table.misses(asked, answers)
        distance = misses @ np.where(answers, shares[asked], 1 - shares[asked])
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


def best_test(alive: int, tests: Tests, groups: Groups, *, search: bool) -> int:
    """The test that comes nearest to halving, unless a short search finds a shallower tree.

    `tests` must be the splits of `alive`. To search, they must tell all its groups apart.
    """
    steps = _SEARCH_STEPS / (1 + alive.bit_length() / _BITS_PER_STEP)
    if search and groups.count(alive) > 3 and groups.count(alive) * len(tests) < steps:
        trees = TreeSearch(alive, tests, groups, Effort(steps=steps))
        with suppress(Exhausted):
            trees.run()
        if alive in trees.plan:
            return trees.plan[alive][1]
    return ranked(alive, tests, groups)[0][2]


def halving_tree(concepts: Concepts) -> Tree:
    """What `HalvingChooser` does, for every candidate, when every test is in the pool."""
    inherited = {concepts.everyone: concepts.tests()}

    def choose(alive: int) -> int | None:
        tests = inherited.pop(alive)
        if concepts.count(alive) == 1:
            return None
        tests = splits(alive, tests)
        test = best_test(alive, tests, concepts, search=True)
        for answer in (True, False):
            inherited[alive & concepts.saying(test, answer)] = tests
        return test

    return grow(concepts, choose)


class HalvingChooser:
    """Halves the surviving labellings of a pool, as in the synthesis paper, until one is left."""

    def __init__(self, guide: OneOfGuide, pool: Indices) -> None:
        self._guide, self._pool = guide, pool
        self._concepts = guide.concepts
        if len(pool) < len(guide.table.tests):
            self._concepts = Concepts(guide.table.matrix, pool)

    def propose(self, turn: Turn) -> Floats | None:
        concepts, guide = self._concepts, self._guide
        alive = concepts.fitting(*guide.answered())
        if concepts.count(alive) <= 1:
            return None
        askable = guide.askable
        if turn.may_synthesize:
            askable = np.concatenate([self._pool, np.setdiff1d(askable, self._pool)])
        else:
            askable = self._pool
        allowed = askable[turn.allows(askable[:, None].astype(float))]
        tests = concepts.tests(allowed.tolist(), alive)
        if not tests:
            return None
        if len(turn.pending):
            test = self._beside(guide.table.tests_among(turn.pending), alive, tests)
        else:
            complete = not concepts.tests(np.setdiff1d(self._pool, allowed).tolist(), alive)
            test = self._alone(alive, tests, complete)
        return None if test is None else np.array([float(test)])

    def _alone(self, alive: int, tests: Tests, complete: bool) -> int:
        return best_test(alive, tests, self._concepts, search=complete)

    def _beside(self, pending: Indices, alive: int, tests: Tests) -> int | None:
        """The best test for the worst answers in flight, if it also serves most other answers."""
        concepts, cells = self._concepts, [alive]
        for test in pending.tolist():
            halves = (cell & concepts.saying(test, yes) for cell in cells for yes in (True, False))
            cells = [half for half in halves if concepts.count(half) > 1]
        if not cells:
            return None
        worst = max(cells, key=concepts.weight)
        shortlist = ranked(worst, splits(worst, tests), concepts)[:_SHORTLIST]

        def served(test: int) -> int:
            yeses = concepts.says_yes[test]
            return sum(cell.bit_count() for cell in cells if 0 < cell & yeses < cell)

        test = max((test for _, _, test, _ in shortlist), key=served, default=-1)
        return test if shortlist and served(test) >= _LEAST_USEFUL * alive.bit_count() else None


class RegionChooser(HalvingChooser):
    """Halves the survivors by how likely they are, given the examples.

    Examples drawn evenly from a candidate's yeses favour candidates with few yeses. Half of the
    prior follows that. The other half is even, in case the examples were drawn in another way.
    """

    def __init__(self, guide: OneOfGuide, examples: Indices) -> None:
        super().__init__(guide, guide.askable)
        rows = self._concepts.rows
        fits = unpack([self._concepts.fitting(examples, [True] * len(examples))], len(rows))[0]
        sizes = np.count_nonzero(guide.table.matrix, axis=1)[rows].clip(min=1)
        tight = np.zeros(len(rows))
        if fits.any():
            tight[fits] = (sizes[fits].min() / sizes[fits]) ** len(examples)
            tight /= tight.sum()
        self._tight, self._even = tight, 1 / max(1, int(fits.sum()))

    def _alone(self, alive: int, tests: Tests, complete: bool) -> int:
        concepts, choices = self._concepts, list(tests.values())
        tight = np.cumsum(self._tight * unpack([alive], len(concepts.rows))[0])
        drawn = concepts.rows[
            np.searchsorted(tight, (np.arange(_DRAWS) + 0.5) / _DRAWS * tight[-1])
        ]
        yeses = np.array([(concepts.says_yes[test] & alive).bit_count() for test in choices])
        tight_yes = self._guide.table.matrix[drawn].mean(axis=0)[choices]
        excess = tight[-1] * (tight_yes - 0.5) + self._even * (yeses - alive.bit_count() / 2)
        return choices[np.argmin(np.abs(excess))]
