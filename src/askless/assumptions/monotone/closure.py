"""What answers force by dominance. It compares values and never rounds, so it needs no margin."""

from __future__ import annotations

import numpy as np

from askless.assumptions.monotone import checker
from askless.assumptions.monotone.directions import trends
from askless.assumptions.monotone.dominance import (
    Front,
    count_below,
    covered,
    first_below,
    orient,
)
from askless.assumptions.monotone.labelling import LabelChooser
from askless.assumptions.monotone.model import Committee
from askless.assumptions.monotone.regions import RegionChooser
from askless.assumptions.monotone.sets import SetChooser, is_on_off
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import NO, UNKNOWN, YES, Chooser, Closure, Proof, Verdicts
from askless.points import Bools, Floats, Indices, blocks, sample_positions
from askless.space import Space

_FEW_ANSWERS = 512  # past these, a model skips the answers that others force


class MonotoneClosure(Closure):
    """Yes above the least yeses, and no below the greatest noes."""

    has_margin = False

    def __init__(self, space: Space, directions: Floats) -> None:
        super().__init__(space)
        self.directions = directions
        width = space.width + int((directions == 0).sum())
        self._fronts = {YES: Front(width), NO: Front(width)}
        self._taken_in = 0
        self._conflict: Proof | None = None
        self._model: tuple[int, Committee] | None = None

    def toward(self, verdict: int, points: Floats) -> Floats:
        """Coordinates in which an answer with this verdict forces all that is above it."""
        return verdict * orient(points, self.directions)

    def front(self, verdict: int) -> Front:
        """The answers with this verdict that no other answer forces."""
        if self._taken_in < len(self.points):
            self._catch_up()
        return self._fronts[verdict]

    def _catch_up(self) -> None:
        fresh = np.arange(self._taken_in, len(self.points))
        self._taken_in = len(self.points)
        for verdict in (YES, NO):
            positions = fresh[self.answers[fresh] == (verdict == YES)]
            if not len(positions):
                continue
            points = self.points[positions]
            clashes = covered(self.toward(-verdict, points), self._fronts[-verdict].corners)
            if self._conflict is None and clashes.any():
                other = self._witnesses(points[clashes][:1], -verdict)[0]
                self._conflict = Proof(np.sort([other, positions[clashes][0]]))
            self._fronts[verdict].add(self.toward(verdict, points), positions)

    def _witnesses(self, points: Floats, verdict: int) -> Indices:
        """For each point, an answer that forces this verdict on it, or -1."""
        front = self.front(verdict)
        found = first_below(self.toward(verdict, points), front.corners)
        return np.append(front.positions, -1)[found]

    def infer(self, points: Floats, only: int | None = None) -> Verdicts:
        return self._infer(points, only)  # dominance covers exact repeats: skip looking them up

    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        verdicts = np.zeros(len(points), dtype=np.int8)
        for span, block in blocks(points, 1 << 20):
            for verdict in (YES, NO) if only is None else (only,):
                rest = np.flatnonzero(verdicts[span] == UNKNOWN)
                forced = covered(self.toward(verdict, block[rest]), self.front(verdict).corners)
                verdicts[span][rest[forced]] = verdict
        return verdicts

    def _explain(self, point: Floats, verdict: int) -> Proof:
        return Proof(self._witnesses(point[None], verdict))

    def _verify(self, points: Floats, verdicts: Verdicts) -> Bools:
        found = np.zeros(len(points), dtype=np.intp)
        for verdict in (YES, NO):
            found[verdicts == verdict] = self._witnesses(points[verdicts == verdict], verdict)
        return checker.confirms(
            points, verdicts == YES, self.points[found], self.answers[found], self.directions
        )

    def conflict(self) -> Proof | None:
        self._catch_up()
        return self._conflict

    def fit(self, like: Floats, rng: np.random.Generator) -> Committee:
        """A model of the answers so far, for points that are spread as these are."""
        edge = self._edge() if len(self.points) > _FEW_ANSWERS else np.arange(len(self.points))
        points = self.toward(YES, self.points[edge])
        return Committee(self.toward(YES, like), points, self.answers[edge], rng)

    def _edge(self) -> Indices:
        return np.concatenate([self.front(YES).positions, self.front(NO).positions])

    def lean(self, points: Floats) -> Floats:
        if not len(self.points):
            return np.zeros(len(points))
        if self._model is None or self._model[0] != len(self.points):
            rng, space = np.random.default_rng(0), self.space
            centres = self.points[rng.integers(len(self.points), size=1024)]
            like = rng.normal(centres, space.scale / 2).clip(space.lower, space.upper)
            self._model = len(self.points), self.fit(like, rng)
        return self._model[1].scores(self.toward(YES, points))

    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        return LabelChooser(self, pool, rng)

    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        kind = SetChooser if is_on_off(self.space, self.directions) else RegionChooser
        return kind(self, targets, rng)

    def probes(self, rng: np.random.Generator) -> Floats:
        """Answers near the boundary, each with one column moved as far as its direction allows.

        The columns whose directions the answers back least come first, and get the most probes.
        """
        columns = np.flatnonzero(self.directions * (self.space.upper - self.space.lower))
        if not len(self.points) or not len(columns):
            return np.empty((0, self.space.width))
        backing = (trends(self.points, self.answers) * self.directions)[columns]
        columns = columns[np.argsort(backing, kind="stable")][:32]
        edge = rng.permutation(self._edge())[:512]
        starts, signs = self.points[edge], np.where(self.answers[edge], YES, NO)
        depth = np.abs(self.lean(starts))
        depth += np.median(depth) + 1e-9
        ends = np.where(signs[:, None] * self.directions > 0, *self.space.grid_bounds[::-1])
        promise = np.abs(ends - starts) / depth[:, None]
        probes, turns = [], []
        for rank, column in enumerate(columns):
            for repeat, start in enumerate(np.argsort(-promise[:, column], kind="stable")[:8]):
                probes.append(
                    np.where(np.arange(len(ends.T)) == column, ends[start], starts[start])
                )
                turns.append((repeat + 1) * (rank + 1.5))
        return self.space.snap(np.array(probes)[np.argsort(turns, kind="stable")])

    def supports(self) -> Indices:
        """The least yeses, by how many yeses each one forces."""
        front, yeses = self.front(YES), self.points[self.answers]
        sample = self.toward(YES, yeses[sample_positions(len(yeses), 4096)])
        return front.positions[np.argsort(-count_below(-front.corners, -sample), kind="stable")]

    def forces_box(self, lower: Floats, upper: Floats) -> bool:
        worst = np.minimum(self.toward(YES, lower), self.toward(YES, upper))
        return bool(covered(worst[None], self.front(YES).corners)[0])

    def boxes(self) -> tuple[Floats, Floats]:
        least = self.points[self.supports()]
        return (
            np.where(self.directions < 0, self.space.lower, least),
            np.where(self.directions > 0, self.space.upper, least),
        )
