"""Questions for a table with categories, from the inner guide of each combination of levels."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np

from askless.assumptions.categories.check import by_combination
from askless.assumptions.categories.prove import CategoriesView
from askless.assumptions.categories.sharing import SharedModel
from askless.assumptions.choosing.default import DefaultGuide, guide_of
from askless.assumptions.choosing.jitter import jittered
from askless.assumptions.choosing.rota import Rota
from askless.assumptions.protocol import (
    UNKNOWN,
    Assumption,
    Chooser,
    ClosureView,
    Guide,
    Pool,
    Turn,
)
from askless.assumptions.wrapping import InnerPool
from askless.points import Bools, Floats, Indices, in_turns, sample_positions, take

_SAMPLE = 128  # points on which a combination's progress is judged
_MOST_SHARING = 64  # combinations; with more, one model of them all is slow and tells little
_LIKE = 4096  # rows that show how the table is spread
_PROBED = 16  # combinations; an audit has too few aimed calls to reach more
_SHORTEST_STINT = 8  # questions; starting an inner chooser can cost as much as asking a few


class CategoriesGuide(Guide):
    def __init__(self, view: CategoriesView, inner: Assumption) -> None:
        assert view.space.combinations is not None
        self.view, self.combinations = view, view.space.combinations
        self.within: Callable[[int], Guide] = cache(lambda at: guide_of(inner, self._sharing(at)))
        self._shared: SharedModel | None = None

    def share(self, like: Floats) -> None:
        """Let the guides that are made from now on consult the answers in other levels."""
        if 1 < len(self.combinations.codes) <= _MOST_SHARING:
            self._shared = SharedModel(self.view, take(like, sample_positions(len(like), _LIKE)))

    def _sharing(self, combination: int) -> ClosureView:
        view, whole = self.view.within(combination), self.combinations.whole
        if (shared := self._shared) is not None:
            view.neighbours = lambda values: shared.scores(whole(combination, values))
        return view

    def answer_counts(self, kept: Bools | slice = slice(None)) -> Indices:
        found = self.combinations.of(self.view.points[kept])
        return np.bincount(found[found >= 0], minlength=len(self.combinations.codes))

    def estimate(self, points: Floats) -> Floats:
        scores, counts = np.zeros(len(points)), self.answer_counts()
        for combination, at, values in by_combination(self.view.space, points):
            if counts[combination]:
                scores[at] = self.within(combination).estimate(values)
        return scores

    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        if not self.view.space.parts:  # with no other column, nothing is inferred
            return DefaultGuide(self.view).label_chooser(pool, rng)
        self.share(pool.rows)
        return _Labelling(self, pool, rng).chooser

    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        return _Growing(self, targets, rng).chooser

    def probes(self, rng: np.random.Generator) -> Floats:
        """From combinations drawn in proportion to their answers."""
        counts = self.answer_counts() * bool(self.view.space.parts)
        order = np.argsort(-counts / rng.exponential(size=len(counts)))[:_PROBED]
        probes = [
            self.combinations.whole(at, self.within(at).probes(rng))
            for at in order[counts[order] > 0].tolist()
        ]
        return in_turns(self.view.points[:0], *probes)


class _LevelChooser:
    """Lets the inner choosers take turns, each seeing only its own combination."""

    def __init__(
        self,
        guide: CategoriesGuide,
        ceilings: Floats,
        promise: Callable[[int], float],
        chooser_of: Callable[[int], Chooser],
    ) -> None:
        self._guide, self._chooser_of = guide, cache(chooser_of)
        self._rota = Rota(ceilings, promise, self._propose_within, self._stint)

    def propose(self, turn: Turn) -> Floats | None:
        # Combinations are independent, so parallel calls waste nothing when each has its own.
        busy = self._guide.combinations.of(turn.pending)
        return self._rota.propose(turn, busy[busy >= 0])

    def _stint(self, combination: int) -> int:
        view = self._guide.view.within(combination)
        return max(_SHORTEST_STINT, int(np.count_nonzero(~view.answers)))

    def _propose_within(self, combination: int, turn: Turn) -> Floats | None:
        combinations = self._guide.combinations
        pending = turn.pending[combinations.of(turn.pending) == combination]

        def allows(values: Floats) -> Bools:
            on_flat = self._guide.view.space.part(combination).flat.holds(values)
            return on_flat & turn.allows(combinations.whole(combination, values))

        own = Turn(pending[:, ~combinations.categorical], allows, turn.may_synthesize)
        values = self._chooser_of(combination).propose(own)
        return None if values is None else combinations.whole(combination, values)


def _cost(answers: Indices | int, width: int) -> Floats:
    """About how many calls will halve what is open: a few a column, and later as many again."""
    return np.asarray(answers) + 2.0 * (width + 1)


class _Labelling:
    """Serves the combination with the most open rows for each call."""

    def __init__(self, guide: CategoriesGuide, pool: Pool, rng: np.random.Generator) -> None:
        self._guide, self._pool, self._rng = guide, pool, rng
        self._positions = dict(guide.combinations.split(pool.rows))
        self._others = ~guide.combinations.categorical
        self._width = int(self._others.sum())
        sizes = np.zeros(len(guide.combinations.codes))
        sizes[list(self._positions)] = list(map(len, self._positions.values()))
        ceilings = sizes / _cost(guide.answer_counts(), self._width)
        self.chooser = _LevelChooser(guide, ceilings, self._promise, self._chooser_of)

    def _promise(self, combination: int) -> float:
        positions = self._positions[combination]
        sample = positions[sample_positions(len(positions), _SAMPLE)]
        share = np.mean(self._pool.settle(sample) == UNKNOWN)
        share = share or np.mean(self._pool.settle(positions) == UNKNOWN)
        answers = len(self._guide.view.within(combination).points)
        return float(share * len(positions) / _cost(answers, self._width))

    def _chooser_of(self, combination: int) -> Chooser:
        view, positions = self._guide.view.within(combination), self._positions[combination]
        rows = take(self._pool.rows, positions)[:, self._others]
        inside = view.space.inside(rows)
        rows, positions = np.ascontiguousarray(rows[inside]), positions[inside]
        pool = InnerPool(rows, view, lambda at: self._pool.settle(positions[at]))
        has_own_part = combination < len(self._guide.view.space.parts) - 1
        # Too few rows to repay a model; and a shared part does not know what values suit them.
        is_plain = len(rows) <= 2 or not has_own_part
        guide = DefaultGuide(view) if is_plain else self._guide.within(combination)
        return guide.label_chooser(pool, self._rng)


class _Growing:
    """Serves the combination in which a call should cover the most points to come."""

    def __init__(self, guide: CategoriesGuide, targets: Floats, rng: np.random.Generator) -> None:
        self._guide, self._rng = guide, rng
        self._targets = {at: own for at, _, own in by_combination(guide.view.space, targets)}
        self._width = int(np.count_nonzero(~guide.combinations.categorical))
        sizes = np.zeros(len(guide.combinations.codes))
        sizes[list(self._targets)] = list(map(len, self._targets.values()))
        # Examples count as answers but cost nothing, so the noes stand for the calls so far.
        self._calls = 2 * guide.answer_counts(~guide.view.answers)
        self._start = guide.answer_counts()
        ceilings = sizes / _cost(self._calls, self._width)
        self.chooser = _LevelChooser(guide, ceilings, self._promise, self._chooser_of)

    def _promise(self, combination: int) -> float:
        view, targets = self._guide.view.within(combination), self._targets[combination]
        like = view.space.snap(jittered(view.space, targets, _SAMPLE, self._rng))
        share = (np.count_nonzero(view.infer(like) == UNKNOWN) + 1) / (_SAMPLE + 1)
        calls = self._calls[combination] + len(view.points) - self._start[combination]
        return float(share * len(targets) / _cost(calls, self._width))

    def _chooser_of(self, combination: int) -> Chooser:
        return self._guide.within(combination).region_chooser(self._targets[combination], self._rng)
