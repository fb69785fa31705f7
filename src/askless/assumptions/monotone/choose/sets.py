"""Questions for a region on 0/1 columns, where the yes-set is a list of minimal sufficient sets.

A point is the set of columns that hold their better value. The method is that of Angluin's
"Queries and Concept Learning": shrink a yes until it is minimal, then find a yes not yet forced.
"""

from __future__ import annotations

import numpy as np

from askless.assumptions.monotone.prove import MonotoneView
from askless.assumptions.protocol import NO, UNKNOWN, YES, Turn
from askless.points import Bools, Floats, Indices, key
from askless.space import Space

_MOST_BRANCHES = 4096  # in one turn's search for an open set

# After this many needless columns, with under this share needed, groups are all but sure to pay.
_EVIDENCE, _SPARSE = 24, 0.06


def is_on_off(space: Space, directions: Floats) -> bool:
    """Whether every column is either constant, or has a direction and two values."""
    low, high = space.grid_bounds
    two_values = (high > low) & (high - low < 1.5 * space.steps) & (directions != 0)
    free = space.flat.free
    return bool(0 < len(free) == np.count_nonzero(space.flat.slopes) and two_values[free].all())


class SetChooser:
    """Learns a single conjunction, yeses and noes alike, in one call a column and one more."""

    def __init__(self, view: MonotoneView, targets: Floats, rng: np.random.Generator) -> None:
        self._view, self._rng = view, rng
        low, high = view.space.grid_bounds
        self._best = view.space.snap(np.where(view.directions > 0, high, low))
        self._worst = view.space.snap(np.where(view.directions > 0, low, high))
        self._all = self._best != self._worst
        self._examples = len(targets)
        sets = self._sets(targets)
        self._shared = np.logical_and.reduce(sets)
        # Columns that few targets hold are dropped first, which leaves sets that many contain.
        self._order = np.lexsort([rng.random(len(low)), sets.sum(axis=0)])
        self._minimal: set[bytes] = set()
        self._branches = [(self._all, ~self._all)]

    def propose(self, turn: Turn) -> Floats | None:
        yeses, noes = (
            self._sets(self._view.points[self._view.front(verdict)]) for verdict in (YES, NO)
        )
        if not len(yeses) or not turn.may_synthesize:
            return None
        if not _any_holds(noes, np.logical_and.reduce(yeses)):
            return self._conjunction(yeses, noes, turn)
        for yes in yeses[np.argsort(yeses.sum(axis=1), kind="stable")]:
            if key(self._point(yes)) not in self._minimal:
                suspects = self._suspects(yes, yes, noes)
                if not suspects.any():
                    self._minimal.add(key(self._point(yes)))
                elif (question := self._drop(yes, yes, noes, True, turn)) is not None:
                    return question
        return self._search(yeses, noes, turn)

    def _conjunction(self, yeses: Bools, noes: Bools, turn: Turn) -> Floats | None:
        """While the columns that all yeses share may be the whole rule, test that.

        Dropping one of them from the full set either clears it or proves it needed everywhere.
        Groups and checks of the shared set may be wasted, so they need calls to spare.
        """
        core = np.logical_and.reduce(yeses)
        suspects = self._suspects(self._all, core, noes)
        calls = max(0, len(self._view.points) - self._examples) + len(turn.pending)
        spare = int(self._all.sum() - suspects.sum()) - calls
        halved = 2 * core.sum() <= yeses.sum(axis=1).min()
        due = not suspects.any() or (halved and spare > 0)
        for check in [self._shared, core] if due else [self._shared]:
            if (question := self._if_useful(check, turn)) is not None:
                return question
        needless, needed = (self._all & ~core).sum(), (core & ~suspects).sum()
        sparse = needless >= _EVIDENCE and needed < _SPARSE * needless
        return self._drop(self._all, core, noes, spare != 0 or sparse, turn)

    def _suspects(self, base: Bools, core: Bools, noes: Bools) -> Bools:
        """The columns of `core` that `base` is not yet proved to need."""
        missing = base & ~noes
        return core & ~missing[missing.sum(axis=1) == 1].any(axis=0)

    def _drop(
        self, base: Bools, core: Bools, noes: Bools, in_groups: bool, turn: Turn
    ) -> Floats | None:
        """`base` without some suspects: half of a group that holds a needed one, or a new group."""
        suspects = self._suspects(base, core, noes)
        needed = core & ~suspects
        missing = core & ~noes
        guilty = missing[~(missing & needed).any(axis=1)]
        # A group of ln 2 over the share needed is as likely to pass as to fail.
        size = 0.7 * ((self._all & ~core).sum() + 2) / (needed.sum() + 1)
        pending = self._sets(turn.pending)
        suspects &= pending[~(pending & ~base).any(axis=1)].all(axis=0)  # not yet being dropped
        guilty = guilty[~(guilty & ~suspects).any(axis=1) & guilty.any(axis=1)]
        if len(guilty):
            suspects = guilty[guilty.sum(axis=1).argmin()]
        columns: Indices = self._order[suspects[self._order]]
        size = max(1, int(min(size, len(columns) / 2))) if in_groups else 1
        for group in [columns[:size], *columns[:, None]] if len(columns) else []:
            rest = base.copy()
            rest[group] = False
            if (question := self._if_useful(rest, turn)) is not None:
                return question
        return None

    def _search(self, yeses: Bools, noes: Bools, turn: Turn) -> Floats | None:
        """A large open set, depth first: one that holds a yes must lose one of its columns."""
        question, waiting = None, []
        for _ in range(_MOST_BRANCHES):
            if question is not None or not self._branches:
                break
            columns, kept = self._branches.pop()
            if _any_holds(noes, columns):
                continue
            held = yeses[~(yeses & ~columns).any(axis=1)] & ~kept
            if not len(held):
                waiting.append((columns, kept))  # a yes would reopen this branch
                question = self._if_useful(columns, turn)
                continue
            for column in self._rng.permutation(np.flatnonzero(held[held.sum(axis=1).argmin()])):
                one = np.arange(len(columns)) == column
                self._branches.append((columns & ~one, kept))
                kept = kept | one
        self._branches += waiting
        return question

    def _if_useful(self, columns: Bools, turn: Turn) -> Floats | None:
        point = self._point(columns)[None]
        useful = self._view.infer(point)[0] == UNKNOWN and turn.allows(point)[0]
        return point[0] if useful else None

    def _sets(self, points: Floats) -> Bools:
        return (points == self._best) & self._all

    def _point(self, columns: Bools) -> Floats:
        return np.where(columns, self._best, self._worst)


def _any_holds(sets: Bools, columns: Bools) -> bool:
    return bool(sets[:, columns].all(axis=1).any())
