"""Which points a set of answers forces beyond the margin, in one chart."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askless.assumptions.halfspace import checker
from askless.assumptions.halfspace.chart import Chart
from askless.assumptions.halfspace.cone import MANY, Cone
from askless.assumptions.protocol import UNKNOWN, Verdicts
from askless.points import Floats, blocks


@dataclass(frozen=True, eq=False)
class Forcing:
    """A cone around all rules that fit within the margin, its envelope, and a rule inside it."""

    chart: Chart
    cone: Cone
    envelope: Floats
    rule: Floats

    def infer(self, points: Floats, only: int | None) -> Verdicts:
        """Screen a long table with one matrix product, then seek weights for what is left."""
        verdicts = np.zeros(len(points), dtype=np.int8)
        if len(points) >= MANY:
            screen, place = self._screen
            for span, block in blocks(points):
                verdicts[span] = screen.sides(place(block))
        left = np.flatnonzero(verdicts == UNKNOWN)
        for span, block in blocks(points[left]):
            vectors = self.chart.vectors(block)
            sides = np.where(vectors @ self.rule >= 0, 1, -1)
            wanted = sides == (sides if only is None else only)
            targets = vectors * sides[:, None] - self.chart.margins(block) @ self.envelope
            verdicts[left[span][wanted]] = sides[wanted] * self.cone.proves(targets[wanted])
        return verdicts

    @cached_property
    def _screen(self) -> tuple[checker.Screen, Callable[[Floats], Floats]]:
        chart, cone = self.chart, self.cone
        reach = np.abs(chart.box).max(axis=0)
        screen = checker.Screen.of(
            cone.facets, self.envelope, cone.mix, reach, chart.widest_margins
        )
        return screen, chart.placer(screen.axes)
