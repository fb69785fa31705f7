"""What every picture of a result shares: its points, the ranges in view and the slices' point."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from askless.assumptions.protocol import YES, Verdicts
from askless.columns import column_position
from askless.errors import InputError
from askless.points import Floats, extent, sample_positions, take
from askless.results.evidence import Evidence
from askless.results.slices import Axis, Slice, moved
from askless.space import by_column

_MOST_ROWS = 4000
_MOST_VALUES = 64  # of a column with more steps in view, a cell spans a range
_MOST_VALUES_ALONE = 50_000  # the same, when it is the only column


@dataclass(frozen=True, eq=False)
class Scene:
    """A sample of the `count` rows or examples, with their verdicts, and the evidence.

    After a violation nothing is proved, and `conflict` holds the points at fault.
    """

    evidence: Evidence
    rows: Floats
    verdicts: Verdicts
    count: int
    conflict: Floats | None = None

    @classmethod
    def of_rows(cls, evidence: Evidence, rows: Floats, verdicts: Verdicts) -> Scene:
        kept = sample_positions(len(rows), _MOST_ROWS)
        return cls(evidence, take(rows, kept), verdicts[kept], len(rows))

    @classmethod
    def of_examples(cls, evidence: Evidence) -> Scene:
        examples = evidence.points[evidence.rows >= 0]
        return cls.of_rows(evidence, examples, np.full(len(examples), YES, dtype=np.int8))

    @cached_property
    def axes(self) -> list[Axis]:
        """The bounds, or only the rows' surroundings where the bounds are far wider."""
        space = self.evidence.space
        low, high = space.lower, space.upper
        if len(self.rows):
            shown = self.rows if self.conflict is None else np.vstack([self.rows, self.conflict])
            least, most = extent(shown)
            room = np.where(most > least, 2 * (most - least), np.inf)
            low, high = np.maximum(low, least - room), np.minimum(high, most + room)
        most_values = _MOST_VALUES if space.width > 1 else _MOST_VALUES_ALONE
        ranges = enumerate(zip(low.tolist(), high.tolist(), strict=True))
        return [Axis.of(space, column, *ends, most_values) for column, ends in ranges]

    def columns(self, wanted: Sequence[str | int] | str | None, most: int) -> list[int]:
        """The positions of the wanted columns, or else of those that matter most."""
        names = self.evidence.space.columns
        if wanted is None:
            if len(names) <= 2:
                return list(range(len(names)))
            order = np.argsort(-self._influence(), kind="stable")[:most].tolist()
            return sorted(order[:2]) + order[2:]
        positions = [
            int(name)
            if isinstance(name, int | np.integer) and 0 <= name < len(names)
            else column_position(name, names, "columns")
            for name in ([wanted] if isinstance(wanted, str | int) else wanted)
        ]
        if not 1 <= len(set(positions)) == len(positions) <= most:
            raise InputError(f"columns must be 1 to {most} different columns, not {wanted!r}")
        return positions

    def through(self, given: Any) -> Floats:
        """The point that slices pass through. A mapping may give just some of its columns."""
        space = self.evidence.space
        if hasattr(given, "iloc") and given.ndim == 1 and set(space.columns) <= set(given.index):
            given = {name: given[name] for name in space.columns}
        typical, columns = self._typical(), self.evidence.columns
        if isinstance(given, Mapping):
            names = {
                name: space.columns[column_position(name, space.columns, "through")]
                for name in given
            }
            given = {names[name]: columns.number(name, value) for name, value in given.items()}
        elif np.ndim(given) == 1 and len(given) == space.width:
            given = columns.point(given)
        point = by_column(given, space.columns, "through", typical)
        for at in np.flatnonzero((point < space.lower) | (point > space.upper)).tolist():
            raise InputError(
                f"through has {space.columns[at]} = {point[at]:.15g}: choose a value within the "
                f"bounds, {space.lower[at]:.15g} to {space.upper[at]:.15g}"
            )
        if isinstance(given, Mapping) and given:
            named = [space.columns.index(name) for name in given]
            return moved(space, typical, named, point[None, named])[0]
        return point

    def slice(self, columns: Sequence[int], through: Floats) -> Slice:
        return Slice(self.evidence, [self.axes[column] for column in columns], through)

    def _typical(self) -> Floats:
        """The middle of the data if it is proved yes, and else the nearest point that is."""
        evidence, space = self.evidence, self.evidence.space
        middle = space.snap(space.centre[None])
        yeses = np.vstack([self.rows[self.verdicts == YES], evidence.points[evidence.answers]])
        if self.conflict is not None or not len(yeses) or evidence.infer(middle, YES)[0] == YES:
            return middle[0]
        return yeses[np.argmin(np.square(space.standardize(yeses)).sum(axis=1))]

    def _influence(self) -> Floats:
        """How much each column sways the estimated answer, or sets conflicting points apart."""
        evidence, space = self.evidence, self.evidence.space
        sway = np.zeros(space.width)
        if self.conflict is not None and len(self.conflict):
            sway = np.ptp(self.conflict, axis=0) / space.scale
        elif self.conflict is None and evidence.answers.any() and not evidence.answers.all():
            like = self.rows if len(self.rows) > 1 else evidence.points
            like = like[sample_positions(len(like), 64)]
            shuffled = np.where(np.eye(space.width)[:, None], np.roll(like, 1, axis=0), like)
            leans = evidence.guide.estimate(np.vstack([like, *shuffled])).reshape(-1, len(like))
            sway = np.abs(leans[1:] - leans[0]).mean(axis=1)
        return np.where(space.lower < space.upper, sway, -1.0)
