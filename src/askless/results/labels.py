"""The result of labelling a table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from askless import tables
from askless.assumptions.protocol import NO, UNKNOWN, YES, Verdicts
from askless.blas import one_thread
from askless.errors import InputError
from askless.points import Bools, blocks
from askless.results import display, plots
from askless.results.evidence import Evidence, Explanation
from askless.results.run import Result, Run, counted
from askless.results.scene import Scene


@dataclass(frozen=True, eq=False, repr=False)
class Labels(Result):
    """A proved yes, a proved no or unknown for each row, as boolean arrays of shape (rows,).

    `asked` marks the rows that the oracle answered itself.
    """

    table: tables.Table
    verdicts: Verdicts
    asked: Bools
    evidence: Evidence
    run: Run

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
    @one_thread
    def guess(self) -> Bools:
        """The label where there is one, and elsewhere the best estimate, which is not proved."""
        guess = self.yes.copy()
        if len(self.evidence.points) and self.unknown.any():
            for span, block in blocks(self.table.values):
                open_rows = self.unknown[span]
                if open_rows.any():
                    guess[span][open_rows] = self.evidence.guide.estimate(block[open_rows]) > 0
        return guess

    def why(self, row: int) -> Explanation:
        """The few answers that force the label of the row at this position."""
        if not isinstance(row, int | np.integer) or not -len(self) <= row < len(self):
            raise InputError(f"row must be a position from 0 to {len(self) - 1}, not {row!r}")
        return self.evidence.explain(np.array(self.table.values[row]), int(self.verdicts[row]))

    def to_frame(self) -> Any:
        """The input table with the columns `askless_label` and `askless_source` added."""
        return tables.attach(self.table, self.verdicts, self.asked)

    def facts(self) -> dict[str, Any]:
        """The summary as JSON."""
        yes, no, asked = (int(np.count_nonzero(rows)) for rows in (self.yes, self.no, self.asked))
        return {
            "rows": len(self),
            "yes": yes,
            "no": no,
            "unknown": len(self) - yes - no,
            "asked": asked,
            "inferred": yes + no - asked,
            **self.run.facts(),
        }

    def summary(self) -> str:
        """What was found, what it cost and what the audit showed, in a few lines."""
        facts = self.facts()
        saved = facts["yes"] + facts["no"] - max(self.calls, len(self.evidence.points))
        lines = [
            "{rows:,} rows: {yes:,} yes, {no:,} no, {unknown:,} unknown ({asked:,} asked, "
            "{inferred:,} inferred under {}).".format(self.evidence.assumption, **facts),
            self._spent() + (f" That saved {counted(saved, 'call')}." if saved > 0 else ""),
            self._audit(),
        ]
        return "\n".join([*lines, *self.run.notes])

    def plot(
        self, *, ax: Any = None, columns: Sequence[str | int] | None = None, through: Any = None
    ) -> Any:
        """Draw the proved areas, the rows and the questions on matplotlib axes, and return those.

        `columns` picks one or two; by default those that matter most. The areas are a slice
        `through` a point, or {column: value} for some of its columns; by default a typical yes.
        """
        scene = Scene.of_rows(self.evidence, self.table.values, self.verdicts)
        return plots.plot(scene, "rows", ax, columns, through)

    def _repr_html_(self) -> str:
        return display.labels_html(self.facts(), self.summary(), self.evidence.space)

    def __len__(self) -> int:
        return len(self.verdicts)

    def __repr__(self) -> str:
        return (
            "<Labels: {rows:,} rows, {yes:,} yes, {no:,} no, {unknown:,} unknown; "
            "{calls:,} calls, stop={stop!r}>".format(**self.facts())
        )
