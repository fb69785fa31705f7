"""Questions that force yes on the good points to come."""

from __future__ import annotations

import numpy as np
from scipy.special import ndtr

from askless.assumptions.monotone.choose.model import REFERENCE_POINTS, BoundaryModel
from askless.assumptions.monotone.choose.synthetic import SyntheticExamples
from askless.assumptions.monotone.dominance import Bits, Corners
from askless.assumptions.monotone.prove import MonotoneView
from askless.assumptions.protocol import NO, UNKNOWN, YES, Turn
from askless.points import Floats, Indices, distinct

# A late question forces about one synthetic example in a thousand, so it takes many to rank them.
_EXAMPLE_CELLS, _MOST_EXAMPLES = 160_000, 32_768
_INDEX_SIZE = 2048  # an index costs the square of its size
_WIDENINGS = (1, 1, 1, 1, 2, 4, 16)  # of the jitter, draw by draw
_ENOUGH_NEARBY = 16  # with so many open examples, the jitter is not widened

# These trade coverage for time, and hold a question to a few milliseconds.
_KEPT, _BRED, _RESCORED = 256, 128, 16  # candidates; fewer are bred beyond eight columns
_TURNS_PER_BROOD = 3
_BISECTIONS = 8  # finds a nearby boundary to within a few thousandths of a deviation

_LEVELS = (-0.3, 2.0)  # of the score, from bold to safe, at which candidates are placed
_SHAKE = 0.4  # deviations: about the distance between neighbouring corners of a region

# The best-looking candidate is where the model errs most toward yes. So every score is lowered by
# a running total of the yeses promised and not delivered, times this.
_CAUTION_RATE = 0.3


class RegionChooser:
    """Asks where the chance of a yes, times the synthetic examples it would force, is greatest.

    Candidates come from an evolutionary search: a good one is shaken, slid back to the model's
    boundary, and kept if it is still among the best.
    """

    def __init__(self, view: MonotoneView, targets: Floats, rng: np.random.Generator) -> None:
        self._view, self._rng = view, rng
        self._space = space = view.space
        self._stride = space.scale * view.directions
        self._source = SyntheticExamples(targets, space, view.directions, rng)
        self._model = BoundaryModel(view, self._source.draw(REFERENCE_POINTS, 2), rng)
        self._caution = 0.0
        self._restock()

    def propose(self, turn: Turn) -> Floats | None:
        if not turn.may_synthesize:
            return None
        self._catch_up()
        if 4 * _count(self._open) < len(self._examples):
            self._restock()
        if not len(self._examples):
            return None
        unclaimed = self._open & ~np.bitwise_or.reduce(self._forced_by(turn.pending))
        for attempt in range(3):
            if attempt or self._turns % _TURNS_PER_BROOD == 0:
                self._breed(unclaimed)
            if (question := self._pick(unclaimed, turn)) is not None:
                self._turns += 1
                return question
        return None

    def _restock(self) -> None:
        """Draw further from the targets only when nearly all that is close to them is forced."""
        wanted = min(_MOST_EXAMPLES, _EXAMPLE_CELLS // self._space.width)
        found = np.empty((0, self._space.width))
        for widening in _WIDENINGS:
            if len(found) < (wanted if widening == 1 else _ENOUGH_NEARBY):
                points = self._source.draw(wanted, widening)
                points = points[self._space.flat.holds(points)]
                found = np.vstack([found, points[self._view.infer(points) == UNKNOWN]])
        self._examples = found[:wanted]
        self._indexes = [
            Corners(self._view.toward(NO, self._examples[start : start + _INDEX_SIZE]))
            for start in range(0, len(self._examples), _INDEX_SIZE)
        ]
        self._open = np.concatenate([np.empty(0, np.uint64), *(i.all for i in self._indexes)])
        self._candidates, self._chances = found[:0], np.empty(0)
        self._forces = self._forced_by(self._candidates)
        self._turns = 0

    def _forced_by(self, points: Floats) -> Bits:
        """For each point, the set of synthetic examples that a yes there would force."""
        if not len(points) or not self._indexes:
            return np.zeros((len(points), len(self._open)), dtype=np.uint64)
        mirrored = self._view.toward(NO, points)
        return np.hstack([index.below(mirrored) for index in self._indexes])

    def _catch_up(self) -> None:
        view = self._view
        fresh = slice(self._model.known, None)
        for point, yes in zip(view.points[fresh], view.answers[fresh], strict=True):
            shortfall = ndtr(self._scores(point[None])[0]) - yes
            self._caution = max(0.0, self._caution + _CAUTION_RATE * shortfall)
            self._model.learn_next()
            side = YES if yes else NO
            beyond = view.toward(side, self._candidates) >= view.toward(side, point)
            self._keep(np.flatnonzero(~beyond.all(axis=1)))
            if yes:
                self._open = self._open & ~self._forced_by(point[None])[0]

    def _breed(self, unclaimed: Bits) -> None:
        rng, width = self._rng, self._space.width
        count = max(16, min(_BRED, 8 * _BRED // width))
        starts = self._examples[rng.integers(len(self._examples), size=count)]
        fallbacks = starts[:8].copy()  # open, even when the model sees no yes anywhere
        if len(self._candidates):
            ranked = np.argsort(-self._values(unclaimed), kind="stable")
            shaken = count // 2
            parents = self._candidates[ranked[(rng.random(shaken) ** 2 * len(ranked)).astype(int)]]
            shakes = rng.standard_normal(parents.shape) * rng.exponential(_SHAKE, (shaken, 1))
            starts[:shaken] = parents + self._stride * shakes * (rng.random(parents.shape) < 0.6)
        ways = rng.exponential(size=starts.shape) ** 3  # most lie close to one column
        ways *= self._stride / ways.max(axis=1, keepdims=True)
        slid = self._slide(starts, ways, rng.uniform(*_LEVELS, count))
        brood = np.vstack([self._space.snap(slid), fallbacks])
        brood = brood[self._space.flat.holds(brood) & (self._view.infer(brood) == UNKNOWN)]
        self._candidates = np.vstack([self._candidates, brood])
        self._chances = np.concatenate([self._chances, ndtr(self._scores(brood))])
        self._forces = np.vstack([self._forces, self._forced_by(brood)])
        kept = distinct(self._candidates)
        self._keep(kept[np.argsort(-self._values(unclaimed)[kept], kind="stable")[:_KEPT]])

    def _slide(self, starts: Floats, ways: Floats, levels: Floats) -> Floats:
        """Move each point along its way to where the score has this level, finely if it is near."""

        def moved(reach: Floats) -> Floats:
            points = starts + 0.05 * np.sinh(reach)[:, None] * ways
            return points.clip(self._space.lower, self._space.upper)

        reach = np.full(len(starts), 6.0)  # from -6 to 6 spans ten deviations each way
        for step in 12 / 2.0 ** np.arange(1, _BISECTIONS + 1):
            reach -= step * (self._scores(moved(reach - step)) > levels)
        return moved(reach)

    def _pick(self, unclaimed: Bits, turn: Turn) -> Floats | None:
        best = np.argsort(-self._values(unclaimed), kind="stable")[:_RESCORED]
        self._chances[best] = ndtr(self._scores(self._candidates[best]))
        allowed = turn.allows(self._candidates[best])
        self._chances[best[~allowed]] = 0
        values = self._values(unclaimed, best) * allowed
        return self._candidates[best[values.argmax()]] if values.any() else None

    def _values(self, unclaimed: Bits, among: Indices | slice = slice(None)) -> Floats:
        return (self._chances[among] + 1e-12) * _count(self._forces[among] & unclaimed)

    def _scores(self, points: Floats) -> Floats:
        return self._model.scores(self._view.toward(YES, points)) - self._caution

    def _keep(self, positions: Indices) -> None:
        self._candidates = self._candidates[positions]
        self._chances, self._forces = self._chances[positions], self._forces[positions]


def _count(sets: Bits) -> Indices:
    return np.bitwise_count(sets).sum(axis=-1, dtype=np.intp)
