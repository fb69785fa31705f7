"""askless's own halfspace closure and choosers, driven with the papers' exact points."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from askless.assumptions.halfspace import Halfspace
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import UNKNOWN, YES, Chooser, Closure, Turn
from askless.blas import one_thread
from askless.errors import AssumptionViolated
from askless.points import Bools, Floats, distinct, locate
from askless.space import Bounds, space_of
from askless.theory.exact import Coordinates, Point, rational
from askless.theory.oracle import Ask, Oracle


def locate_points(
    points: Iterable[Coordinates], ask: Ask[Point], bounds: Bounds | None = None
) -> Bools:
    """Point location (Definition 16 of the Valiant paper): label every point of a finite set.

    The closure sees the points rounded to floats, which is far inside its margin. The oracle is
    asked about the exact ones. Made-up questions stay in `bounds`, or in the box of the points.
    """
    exact, oracle = rational(points), Oracle(ask)
    rows = np.array(exact, dtype=float)
    unrounded = dict(zip(map(tuple, rows.tolist()), exact, strict=True))
    closure = _closure(rows, bounds)
    pool = Pool(rows, closure.view())

    def answer(question: Point) -> bool:
        return oracle(unrounded.get(question, question))  # a fraction hashes as its equal float

    with one_thread:
        chooser = Halfspace().guide(pool.closure).label_chooser(pool, np.random.default_rng(0))
        for _ in _drive(closure, chooser, answer):
            pass
        verdicts = pool.settle_all()
    labels = verdicts == YES
    # Two points may round to one row that was asked, and an answer speaks for only one of them.
    for row in np.flatnonzero((verdicts == UNKNOWN) | (locate(rows, closure.points) >= 0)):
        labels[row] = oracle(exact[row])
    return labels


def grow_region(examples: Floats, ask: Ask[Point], bounds: Bounds) -> Iterator[Closure]:
    """The closure of positive examples, before the first call and after each one."""
    closure = _closure(examples, bounds)
    first = distinct(examples)
    closure.record(examples[first], np.ones(len(first), dtype=bool))
    yield closure
    chooser = Halfspace().guide(closure.view()).region_chooser(examples, np.random.default_rng(0))
    yield from _drive(closure, chooser, ask)


def _closure(rows: Floats, bounds: Bounds | None) -> Closure:
    columns = [f"x{column}" for column in range(rows.shape[1])]
    return Halfspace().closure(space_of(rows, columns, bounds=bounds, steps=0))


def _drive(closure: Closure, chooser: Chooser, ask: Ask[Point]) -> Iterator[Closure]:
    def allows(points: Floats) -> Bools:
        return (locate(points, closure.points) < 0) & closure.space.flat.holds(points)

    turn = Turn(pending=np.empty((0, closure.space.width)), allows=allows)
    while (question := chooser.propose(turn)) is not None:
        closure.record(question[None], np.array([ask(rational([question])[0])]))
        if closure.conflict() is not None:
            raise AssumptionViolated("no halfspace gives these answers")
        yield closure
