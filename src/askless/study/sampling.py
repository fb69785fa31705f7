"""The audit's random questions, and the bound on wrong labels that they earn.

A result is fixed before its draws are made, and one wrong answer refutes it. If a share w of what
is drawn from were wrong, n draws would all miss it with probability at most (1 - w)^n. The bound is
the w that makes this delta. It holds wherever the draws stop, since passing more of them implies
passing fewer, and it assumes nothing about the oracle's shape.

Only an unbroken first run of answered draws counts, as a slow answer may be slow for a reason. A
draw that the oracle cannot answer has no true label, and counts neither way.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from askless.assumptions.choosing.jitter import BANDWIDTH, jittered
from askless.assumptions.protocol import YES, Closure, Verdicts
from askless.journal import History
from askless.journal.history import points_of
from askless.points import Bools, Floats, Indices, key, locate, take
from askless.results.evidence import infer_anywhere
from askless.space import Space

# From more rows than this, each pass first takes this many at random and spreads its draws over
# those. That makes each draw worth 0.99 of one, as 1 - exp(-x) >= 0.99 x for x <= 320 / 16384.
_MOST_SORTED, _MOST_CELLS, _WORTH_OF_A_DRAW = 16_384, 320, 0.99

_MOST_REJECTED_CELLS = 40_000  # in a row; each rejected point costs a proof
_MOST_REPEATS = 30_000  # on a small grid, draws soon do nothing but repeat answered points
_BATCH = 64


class Sample(ABC):
    """The random draws for one result."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._seed = [history.task.seed, history.stale_to, history.lessons, 3]

    @property
    def is_empty(self) -> bool:
        """Whether the result claims nothing beyond the answers themselves."""
        return False

    @abstractmethod
    def shortfall(self, target: float) -> int:
        """About how many more draws bring the bound down to this, if the pending ones agree."""

    @abstractmethod
    def draws(self, target: float) -> Iterator[tuple[Floats, int]]:
        """The points to ask about, each with its label, until there are no more."""

    @abstractmethod
    def bound(self) -> float: ...


class RowSample(Sample):
    """Stratified sampling: one row from each of n cells of equal size, in random order.

    By Maclaurin's inequality any first m of them miss a flaw no more often than m uniform draws.
    """

    def __init__(self, history: History, rows: Floats, verdicts: Verdicts) -> None:
        super().__init__(history)
        self._rows, self._verdicts = rows, verdicts
        self._whole = history.task.row_count + len(history.task.gaps)
        earlier = self._answered_between(history.stale_to, history.audit_start())
        self._inferred = np.flatnonzero((verdicts != 0) & ~earlier)

    @property
    def is_empty(self) -> bool:
        return not len(self._inferred)

    def shortfall(self, target: float) -> int:
        allowed, count = math.floor(target * self._whole), len(self._inferred)
        needed = bisect_left(range(count), True, key=lambda n: self._most_wrong(n) <= allowed)
        drawn = sum(e.is_answered or e.answer is None for e in self._history.random_draws())
        return max(0, min(needed, count - allowed) - drawn)

    def draws(self, target: float) -> Iterator[tuple[Floats, int]]:
        history, rows, positions = self._history, self._rows, self._inferred
        rng = np.random.default_rng([*self._seed, len(history.entries)])
        while len(positions):
            some = positions
            if len(some) > _MOST_SORTED:
                some = some[rng.choice(len(some), _MOST_SORTED, replace=False)]
            cells = min(self.shortfall(target) or _MOST_CELLS, _MOST_CELLS, len(some))
            repeats = 0
            chosen = some[_one_from_each_cell(take(rows, some), cells, rng)]
            for row, verdict in zip(take(rows, chosen), self._verdicts[chosen], strict=True):
                if history.is_unchecked(row):
                    yield row, int(verdict)
                else:
                    repeats += 1
            if 2 * repeats > cells:  # rows that are answered hide no flaw, so they may be dropped
                positions = positions[locate(rows, history.checked_points())[positions] < 0]

    def bound(self) -> float:
        history = self._history
        passed = 0
        for entry in history.random_draws():
            if entry.answer is None:
                break
            passed += entry.is_answered
        if len(self._rows) < history.task.row_count:  # only a sample of the table is at hand
            return min(1.0, -math.log(history.task.delta) / (_WORTH_OF_A_DRAW * passed or 1e-9))
        wrong = min(self._most_wrong(passed), len(self._inferred) - passed)
        if len(self._inferred) <= _MOST_SORTED:  # one answer may settle many copies
            checked = self._answered_between(history.stale_to, math.inf)
            wrong = min(wrong, int(np.count_nonzero(~checked[self._inferred])))
        return max(0, wrong) / self._whole

    def _most_wrong(self, passed: int) -> int:
        """The most wrong rows that this many draws would miss with probability above delta."""
        count, surprise = len(self._inferred), -math.log(self._history.task.delta)
        if not passed:
            return count
        if count > _MOST_SORTED:
            return min(count, math.floor(count * surprise / (_WORTH_OF_A_DRAW * passed)))
        return math.floor(count * -math.expm1(-surprise / passed))

    def _answered_between(self, after: int, last: float) -> Bools:
        entries = self._history.entries.values()
        answered = [entry for entry in entries if entry.is_answered and after < entry.id <= last]
        return locate(self._rows, points_of(answered, self._rows.shape[1])) >= 0


def _one_from_each_cell(rows: Floats, cells: int, rng: np.random.Generator) -> Indices:
    """The cells are those of a k-d tree with random axes. A row on a border is shared by two."""
    order, size, columns = np.arange(len(rows)), len(rows) / cells, rows.T
    runs = [(0, cells)]
    for (first, last), axis in zip(runs, rng.integers(len(columns), size=2 * cells), strict=False):
        if last - first > 1:
            middle = (first + last) // 2
            start, split, end = int(first * size), int(middle * size), int(last * size)
            part = order[start:end]
            part[:] = part[np.argpartition(columns[axis][part], min(split, end - 1) - start)]
            runs += [(first, middle), (middle, last)]
    places = (rng.permutation(cells) + rng.random(cells)) * size
    return order[np.minimum(places.astype(np.intp), len(rows) - 1)]


class RegionSample(Sample):
    """Independent points like the examples, or uniform ones without, that the region accepts.

    The sequence is fixed by the seed, so the bound is found by going through it again.
    """

    def __init__(self, history: History, closure: Closure) -> None:
        super().__init__(history)
        self._closure = closure
        self._accepted: list[Floats] = []
        self._source = self._accept()

    def shortfall(self, target: float) -> int:
        needed = math.ceil(math.log(self._history.task.delta) / math.log1p(-target))
        silent = {key(entry.point) for entry in self._history.unanswerable.values()}
        for point in self._sequence():
            if needed <= 0 or self._history.is_unchecked(point):
                break
            needed -= key(point) not in silent
        return needed

    def draws(self, target: float) -> Iterator[tuple[Floats, int]]:
        return ((point, YES) for point in self._sequence() if self._history.is_unchecked(point))

    def bound(self) -> float:
        history, passed = self._history, 0
        if not self._closure.answers.any():
            return 0.0
        entries = [entry for entry in history.entries.values() if entry.id > history.stale_to]
        answered = {key(entry.point) for entry in entries if entry.is_answered}
        silent = {key(e.point) for e in entries if e.answer is not None and not e.is_answered}
        for point in map(key, self._sequence() if answered else ()):
            if point not in answered and point not in silent:
                break
            passed += point in answered
        return -math.expm1(math.log(history.task.delta) / passed) if passed else 1.0

    def _sequence(self) -> Iterator[Floats]:
        position = 0
        while position < len(self._accepted) or next(self._source, None) is not None:
            yield self._accepted[position]
            position += 1

    def _accept(self) -> Iterator[Floats]:
        """Rejection sampling. Each point is added to those accepted before it is handed on."""
        space, task = self._closure.space, self._history.task
        rng, examples = np.random.default_rng(self._seed), task.rows[space.inside(task.rows)]
        most = max(_MOST_REPEATS, 20 / task.target, task.audit or 0)
        rejected = 0
        while rejected * space.width < _MOST_REJECTED_CELLS and len(self._accepted) < most:
            if len(examples):
                points = _smoothed(space, examples, rng)
            else:
                points = space.uniform(rng, _BATCH)
            points = points[infer_anywhere(self._closure, points, YES) == YES]
            rejected = 0 if len(points) else rejected + _BATCH
            for point in points:
                self._accepted.append(point)
                yield point


def _smoothed(space: Space, examples: Floats, rng: np.random.Generator) -> Floats:
    """A smoothed bootstrap, with noise shaped like the examples and reflected at the bounds."""
    if len(examples) <= 2 * space.width + 10:  # too few to have a shape
        points = jittered(space, examples, _BATCH, rng)
    else:
        # A sum of differences between examples has their covariance, and stays on their flat.
        centres, *others = examples[rng.integers(len(examples), size=(9, _BATCH))]
        noise = np.sum(others[:4], axis=0) - np.sum(others[4:], axis=0)
        points = centres + noise * np.where(space.categorical, 0, BANDWIDTH / math.sqrt(8))
    low, high = space.lower - space.steps / 2, space.upper + space.steps / 2
    points = np.where(points < low, 2 * low - points, points)
    return space.snap(np.where(points > high, 2 * high - points, points))
