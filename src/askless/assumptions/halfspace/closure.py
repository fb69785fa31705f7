"""All that a list of answers forces if the rule is linear."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

import numpy as np

from askless.assumptions.convex import Convex
from askless.assumptions.halfspace import boxes, polytope
from askless.assumptions.halfspace.chart import Chart
from askless.assumptions.halfspace.forecast import Forecast
from askless.assumptions.halfspace.labelling import LabelChooser
from askless.assumptions.halfspace.posterior import Posterior
from askless.assumptions.halfspace.probes import far_out, midpoints
from askless.assumptions.halfspace.region import RegionChooser
from askless.assumptions.halfspace.section import Envelopes, Section
from askless.assumptions.monotone.closure import MonotoneClosure
from askless.assumptions.pool import Pool
from askless.assumptions.protocol import UNKNOWN, YES, Chooser, Closure, Proof, Verdicts
from askless.errors import InputError
from askless.points import Bools, Floats, Indices, blocks, in_turns
from askless.space import Space

_ENOUGH_HELD = 0.9


class HalfspaceClosure(Closure):
    """Verdicts come from a `Section`; guesses and questions come from a `Posterior`."""

    def __init__(self, space: Space, directions: Floats | None = None) -> None:
        super().__init__(space)
        directions = np.zeros(space.width) if directions is None else directions
        self._chart = Chart.of(space, directions)
        # Dominance needs no margin, so it forces some points that the cone cannot.
        self._dominance = MonotoneClosure(space, directions) if directions.any() else None
        self._on_flat: Indices = np.empty(0, dtype=np.intp)
        self._envelopes: Envelopes = {}
        self._section: Section | None = None
        # The posterior starts from the answers up to the last batch, and has taken in `_believed`.
        self._belief: Posterior | None = None
        self._believed = 0

    def record(self, points: Floats, answers: Bools, headroom: Floats | None = None) -> None:
        usable = len(self.points) + np.flatnonzero(self.space.flat.holds(points))
        super().record(points, answers, headroom)
        self._on_flat = np.concatenate([self._on_flat, usable])
        self._section = None
        if len(usable) > 1:
            self._belief, self._believed = None, len(self._on_flat)
        if self._dominance is not None:
            self._dominance.record(points, answers)

    def _infer(self, points: Floats, only: int | None) -> Verdicts:
        if self._dominance is None and self.space.flat.is_full:
            return self._whole().infer(points, only)
        verdicts = np.zeros(len(points), dtype=np.int8)
        if self._dominance is not None:
            verdicts = self._dominance.infer(points, only)
        rest = (verdicts == UNKNOWN) & self.space.flat.holds(points)
        verdicts[rest] = self._whole().infer(points[rest], only)
        return verdicts

    def _explain(self, point: Floats, verdict: int) -> Proof:
        if self._dominance is not None and self._dominance.infer(point[None])[0] == verdict:
            return Proof(self._dominance.explain(point, verdict).positions, np.ones(1))
        return self._whole().explain(point, verdict)

    def _verify(self, points: Floats, verdicts: Verdicts) -> Bools:
        """Inference is all through the checker, so this repeats it.

        More answers force more, except that the allowance for margins shifts a little with them.
        So what holds but for that allowance is tried again with fewer and fewer answers.
        """
        found = self._infer(points, None)
        confirmed = (found == verdicts) & (found != UNKNOWN)
        left = np.flatnonzero((found == UNKNOWN) & self.space.flat.holds(points))
        if not len(left) or not len(self._on_flat):
            return confirmed
        claims = self._chart.signed(points[left], verdicts[left] == YES)
        left = left[self._whole().exact.nearly_proves(claims)]
        for count in range(len(self._on_flat), 0, -1):
            if not len(left):
                break
            section = self._section_of(self._on_flat[:count])
            confirmed[left] = section.infer(points[left]) == verdicts[left]
            left = left[~confirmed[left]]
        return confirmed

    def conflict(self) -> Proof | None:
        if self._dominance is not None and (proof := self._dominance.conflict()) is not None:
            return proof
        posterior = self._posterior()
        if (posterior.facets @ posterior.ellipsoid.mean > 0).all():
            return None
        return self._whole().conflict()

    def lean(self, points: Floats) -> Floats:
        """The height above the posterior's mean rule, in standard units."""
        rule = self._posterior().ellipsoid.mean
        slopes, offset = self._chart.on_columns(rule[:, None] / (np.linalg.norm(rule) or 1.0))
        leans = np.empty(len(points))
        for span, block in blocks(points):
            leans[span] = block @ slopes[:, 0] + offset
        return leans

    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        return LabelChooser(self._chart, partial(self._forecast, rng), pool)

    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        return RegionChooser(self._chart, partial(self._forecast, rng), self, targets, rng)

    def probes(self, rng: np.random.Generator) -> Floats:
        chart, section = self._chart, self._whole()
        vectors, heights = chart.vectors(section.points), self.lean(section.points)
        kinds = [
            midpoints(vectors[side], heights[side]) for side in (section.answers, ~section.answers)
        ]
        if self.space.bounds_given:  # only then must the rule hold in the corners
            kinds.append(far_out(chart, self._posterior().ellipsoid.mean, rng))
        return self.space.snap(chart.points(in_turns(*kinds)))

    def supports(self) -> Indices:
        return self._whole().supports()

    def forces_box(self, lower: Floats, upper: Floats) -> bool:
        if self._dominance is not None and self._dominance.forces_box(lower, upper):
            return True
        return boxes.forces_box(self, self._whole().forcing, lower, upper)

    def inequalities(self, max_rows: int, targets: Floats) -> tuple[Floats, Floats]:
        section = self._whole()
        if len(section.points):
            constant = np.flatnonzero(np.ptp(section.points, axis=0) == 0)
            section = section.slice(constant, section.points[0]) or section
        found = polytope.inequalities(section, max_rows, targets)
        if polytope.share_held(found, targets) < _ENOUGH_HELD:
            # With few noes the rule's ranges are wide, and the hull of the yeses may hold more.
            with suppress(InputError):  # too many columns for a hull, or too few rows
                hull = Convex().closure(self.space)
                hull.record(self.points[self.answers], self.answers[self.answers])
                rows, ends = hull.inequalities(max_rows, targets)
                inner = polytope.shrunk((rows, ends), hull.points.mean(axis=0))
                return max(found, inner, key=lambda option: polytope.share_held(option, targets))
        return found

    def _forecast(self, rng: np.random.Generator, pending: Floats) -> Forecast:
        forecast = Forecast(self._posterior().ellipsoid)
        if len(pending):
            forecast.expect(self._chart.vectors(pending), rng)
        return forecast

    def _posterior(self) -> Posterior:
        if self._belief is None:
            first = self._on_flat[: self._believed]
            self._belief = Posterior(self._chart, self.points[first], self.answers[first])
        for position in self._on_flat[self._believed :]:
            self._belief.add(self.points[position], self.answers[position])
        self._believed = len(self._on_flat)
        return self._belief

    def _whole(self) -> Section:
        if self._section is None:
            self._section = self._section_of(self._on_flat)
        return self._section

    def _section_of(self, positions: Indices) -> Section:
        hint = None if self._belief is None else self._belief.ellipsoid
        points, answers = self.points[positions], self.answers[positions]
        return Section(self._chart, positions, points, answers, self._envelopes, hint)
