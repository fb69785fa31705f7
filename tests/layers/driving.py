"""Drive a layered assumption as a study does, with nothing else in between."""

from dataclasses import dataclass

import numpy as np

from askless.assumptions.choosing.default import guide_of
from askless.assumptions.layers import layered
from askless.assumptions.protocol import UNKNOWN, Pool, Transcript, Turn
from askless.assumptions.registry import parse
from askless.columns import Columns, Levels, Number
from askless.points import locate
from askless.space import space_of


def columns_of(*names, log=(), **levels):
    """Columns of numbers, then a category for each keyword, with that many levels."""
    numbers = [Number(name, log=name in log) for name in names]
    categories = [Levels(name, [f"{name}{at}" for at in range(n)]) for name, n in levels.items()]
    return Columns((*numbers, *categories))


@dataclass
class Driven:
    """`measure(points)` gives the headroom: a column for each criterion."""

    assume: object
    rows: np.ndarray
    columns: Columns
    measure: object
    criteria: tuple = ()
    measured: bool = False
    options: dict = None

    def __post_init__(self):
        self.space = space_of(self.rows, self.columns, **self.options or {})
        assume = self.assume
        assume = {k: parse(v) for k, v in assume.items()} if type(assume) is dict else parse(assume)
        self.assumption = layered(assume, self.space, self.criteria)
        self.closure = self.assumption.closure(self.space)
        self.calls = 0

    def headroom(self, points):
        return np.reshape(self.measure(points), (len(points), max(1, len(self.criteria))))

    def truth(self, points):
        return np.where((self.headroom(points) > 0).all(axis=1), 1, -1).astype(np.int8)

    def tell(self, points):
        headroom = self.headroom(points)
        shown = headroom if self.measured else np.where(headroom > 0, np.inf, -np.inf)
        self.closure.record(points, (headroom > 0).all(axis=1), shown)

    def run(self, new_chooser, budget, synthesize=True):
        def allows(points):
            return locate(points, self.closure.points) < 0

        turn = Turn(self.rows[:0], allows, synthesize)
        for count in range(budget):
            if count % 128 == 0:
                guide = guide_of(self.assumption, self.closure.view())
                chooser = new_chooser(guide, np.random.default_rng([self.seed, count]))
            if (point := chooser.propose(turn)) is None:
                break
            assert (self.space.inside(point[None]) & allows(point[None]))[0]
            self.tell(point[None])
            self.calls += 1
            assert self.closure.conflict() is None

    seed = 0

    def label(self, budget=5000, synthesize=True):
        pool = Pool(self.rows, self.closure.view())
        self.run(lambda guide, rng: guide.label_chooser(pool, rng), budget, synthesize)
        return pool.settle_all()

    def grow(self, budget):
        self.closure.record(self.rows, np.ones(len(self.rows), dtype=bool))
        self.run(lambda guide, rng: guide.region_chooser(self.rows, rng), budget)

    @property
    def transcript(self):
        closure = self.closure
        return Transcript(self.space, closure.points, closure.answers, closure.headroom)

    def confirmed(self, points, verdicts):
        points, verdicts = points[verdicts != UNKNOWN], verdicts[verdicts != UNKNOWN]
        certificate = self.closure.certify(points, verdicts)
        return self.assumption.confirms(self.transcript, points, verdicts, certificate)
