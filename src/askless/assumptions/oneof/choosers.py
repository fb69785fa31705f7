"""Which test to ask next. The choice depends only on the candidates alive and the tests allowed."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from askless.assumptions.protocol import Turn
from askless.finite.bitsets import (
    Concepts,
    Effort,
    Exhausted,
    Groups,
    Tests,
    splits,
    unpack,
)
from askless.finite.search import TreeSearch, ranked
from askless.finite.tree import Tree, grow
from askless.points import Floats, Indices

if TYPE_CHECKING:
    from askless.assumptions.oneof.closure import TableClosure

_SEARCH_STEPS = 12_000  # about 10 ms. Steps, not seconds, so that a resumed run asks the same
_BITS_PER_STEP = 1000  # a set of this many candidates doubles the cost of a step

# With questions in flight, one more is asked only if it is this likely to tell something new.
_LEAST_USEFUL = 0.6

_DRAWS = 256  # candidates that stand for the likely ones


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

    def __init__(self, closure: TableClosure, pool: Indices) -> None:
        self._closure, self._pool = closure, pool
        self._concepts = closure.concepts
        if len(pool) < len(closure.table.tests):
            self._concepts = Concepts(closure.table.matrix, pool)

    def propose(self, turn: Turn) -> Floats | None:
        concepts, closure = self._concepts, self._closure
        alive = concepts.fitting(*closure.transcript())
        if concepts.count(alive) <= 1:
            return None
        askable = closure.askable
        if turn.may_synthesize:
            askable = np.concatenate([self._pool, np.setdiff1d(askable, self._pool)])
        else:
            askable = self._pool
        allowed = askable[turn.allows(askable[:, None].astype(float))]
        tests = concepts.tests(allowed.tolist(), alive)
        if not tests:
            return None
        if len(turn.pending):
            test = self._beside(closure.tests_among(turn.pending), alive, tests)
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
        shortlist = ranked(worst, splits(worst, tests), concepts)[:16]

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

    def __init__(self, closure: TableClosure, examples: Indices) -> None:
        super().__init__(closure, closure.askable)
        rows = self._concepts.rows
        fits = unpack([self._concepts.fitting(examples, [True] * len(examples))], len(rows))[0]
        sizes = np.count_nonzero(closure.table.matrix, axis=1)[rows].clip(min=1)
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
        tight_yes = self._closure.table.matrix[drawn].mean(axis=0)[choices]
        excess = tight[-1] * (tight_yes - 0.5) + self._even * (yeses - alive.bit_count() / 2)
        return choices[np.argmin(np.abs(excess))]
