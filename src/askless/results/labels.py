"""The result of labelling a table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askless import tables
from askless.assumptions.protocol import NO, UNKNOWN, YES, Verdicts
from askless.blas import one_thread
from askless.errors import InputError
from askless.points import Bools, Floats, blocks, locate, sample_positions, take
from askless.results import display, plots, wording
from askless.results.evidence import Evidence
from askless.results.explanation import Explanation
from askless.results.exports import Exportable, Holds
from askless.results.run import Run
from askless.results.scene import Scene

_MOST_TARGETS = 20_000  # rows that an export is fitted to


@dataclass(frozen=True, eq=False, repr=False)
class Labels(Exportable):
    """Yes, no or unknown for each row, as boolean arrays of shape (rows,).

    `asked` marks the rows that the oracle answered itself. Every other label is proved under the
    assumption, unless it is marked as `estimated`.
    """

    table: tables.Table
    verdicts: Verdicts
    asked: Bools
    evidence: Evidence
    run: Run

    @classmethod
    def of(cls, table: tables.Table, verdicts: Verdicts, evidence: Evidence, run: Run) -> Labels:
        """From verdicts for the table's complete rows. A row that was answered has that answer."""
        asked = np.zeros(len(verdicts), dtype=bool)
        for span, block in blocks(table.values, 1 << 22):
            at = locate(block, evidence.points)
            asked[span] = at >= 0
            verdicts[span][at >= 0] = np.where(evidence.answers[at[at >= 0]], YES, NO)
        if np.count_nonzero(verdicts) == np.count_nonzero(asked):
            run = replace(run, error_bound=0.0)
        return cls(table, table.spread(verdicts), table.spread(asked), evidence, run)

    @cached_property
    def yes(self) -> Bools:
        return self.verdicts == YES

    @cached_property
    def no(self) -> Bools:
        return self.verdicts == NO

    @cached_property
    def unknown(self) -> Bools:
        return self.verdicts == UNKNOWN

    @cached_property
    def estimated(self) -> Bools:
        """The rows whose label is not proved. There are none unless `assume` is "none"."""
        return ~self.unknown & ~self.asked & self.evidence.is_unshaped

    @cached_property
    @one_thread
    def guess(self) -> Bools:
        """The label where there is one, and elsewhere the best estimate, which is not proved."""
        guess, unknown = self.of_complete_rows(self.yes).copy(), self.of_complete_rows(self.unknown)
        if len(self.evidence.points) and unknown.any():
            for span, block in blocks(self.table.values):
                if (open_rows := unknown[span]).any():
                    guess[span][open_rows] = self.evidence.guide.estimate(block[open_rows]) > 0
        return self.table.spread(guess)

    @cached_property
    def fails(self) -> NDArray[np.object_] | None:
        """With named criteria: for each no, one that it is known to fail; "" for other rows."""
        if not (names := self.evidence.named_criteria):
            return None
        failing = np.full(len(self.table.values), -1)
        noes = np.flatnonzero(self.of_complete_rows(self.no))
        failing[noes] = self.evidence.failing(take(self.table.values, noes))
        return np.array([*names, ""], dtype=object)[self.table.spread(failing, -1)]

    def why(self, row: int) -> Explanation:
        """The few answers that force the label of the row at this position.

        For an estimated label, they are the nearest answers.
        """
        if not isinstance(row, int | np.integer) or not -len(self) <= row < len(self):
            raise InputError(f"row must be a position from 0 to {len(self) - 1}, not {row!r}")
        point = self.point(int(row) % len(self))
        if point is None:
            return replace(self.evidence.cite(self.evidence.points[:0]), reason="a cell is empty")
        return self.evidence.explain(point, int(self.verdicts[row]))

    def why_at(self, point: Floats) -> Explanation:
        """The same for any point. Only rows of the table have estimated labels."""
        verdict = int(self.evidence.infer(point[None])[0])
        if verdict == UNKNOWN and self.evidence.is_unshaped:
            rows = np.flatnonzero(locate(self.table.values, point[None]) >= 0)
            verdict = int(self.of_complete_rows(self.verdicts)[rows[0]]) if len(rows) else verdict
        return self.evidence.explain(point, verdict)

    def point(self, row: int) -> Floats | None:
        """A row's point, or None if it has a gap."""
        kept = self.table.kept
        positions = [row] if kept is None else np.flatnonzero(kept == row)
        return np.array(self.table.values[positions[0]]) if len(positions) else None

    def of_complete_rows(self, by_row: NDArray[Any]) -> NDArray[Any]:
        return by_row if self.table.kept is None else by_row[self.table.kept]

    def marks(self) -> tuple[Any, ...]:
        """What a labelled table says of each row, in the order that the writers take it."""
        return self.verdicts, self.asked, self.estimated, self.fails

    def to_frame(self) -> Any:
        """The input table with the columns `askless_label` and `askless_source` added."""
        return tables.attach(self.table, *self.marks())

    def facts(self) -> dict[str, Any]:
        counted = (self.yes, self.no, self.asked, self.estimated)
        yes, no, asked, estimated = (int(np.count_nonzero(rows)) for rows in counted)
        names, paid = self.evidence.named_criteria, self.run.total_calls
        return {
            "rows": len(self),
            "yes": yes,
            "no": no,
            "unknown": len(self) - yes - no,
            "asked": asked,
            "inferred": yes + no - asked - estimated,
            "estimated": estimated,
            "gaps": len(self) - len(self.table.values),
            "fails": {name: int(np.count_nonzero(self.fails == name)) for name in names},
            "saved": max(0, yes + no - max(paid, len(self.evidence.points))),
            **self.evidence.facts(),
            **self.run.facts(),
        }

    def sentences(self) -> list[str]:
        facts = self.facts()
        return [wording.labels_found(facts), wording.spent(facts), wording.labels_trust(facts)]

    def plot(
        self, *, ax: Any = None, columns: Sequence[str | int] | None = None, through: Any = None
    ) -> Any:
        """Draw the proved areas, the rows and the questions on matplotlib axes, and return those.

        `columns` picks one or two; by default those that matter most. The areas are a slice
        `through` a point, or {column: value} for some of its columns; by default a typical yes.
        """
        scene = Scene.of_rows(
            self.evidence, self.table.values, self.of_complete_rows(self.verdicts)
        )
        return plots.plot(scene, "rows", ax, columns, through)

    def _to_cover(self) -> tuple[Evidence, Floats]:
        evidence, yeses = self.evidence, np.flatnonzero(self.of_complete_rows(self.yes))
        rows = take(self.table.values, yeses[sample_positions(len(yeses), _MOST_TARGETS)])
        return evidence, rows if len(rows) else evidence.points[evidence.answers]

    def _coverage_of(self, basis: Evidence, holds: Holds) -> float:
        yes = self.of_complete_rows(self.yes)
        held = sum(int(holds(block[yes[span]]).sum()) for span, block in blocks(self.table.values))
        return held / max(1, int(yes.sum()))

    def _whole_coverage(self) -> float:
        return 1.0

    def _rows(self) -> Floats:
        return self.table.values

    def _repr_html_(self) -> str:
        return display.card("Labels", self.facts(), self.summary(), self.evidence)

    def __len__(self) -> int:
        return len(self.verdicts)

    def __repr__(self) -> str:
        return (
            "<Labels: {rows:,} rows, {yes:,} yes, {no:,} no, {unknown:,} unknown; "
            "{calls:,} calls, stop={stop!r}>".format(**self.facts())
        )
