"""Why one point has its label."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from askless.assumptions.protocol import NO, UNKNOWN, YES
from askless.columns import Columns
from askless.points import Bools, Floats, Indices

Label = Literal["yes", "no", "unknown"]
LABELS: dict[int, Label] = {YES: "yes", NO: "no", UNKNOWN: "unknown"}


@dataclass(frozen=True, eq=False)
class Explanation:
    """The few points, with their answers, that force a label. None do for an unknown one.

    `weights` combine them into the point, where the assumption has weights. `trusted` marks the
    examples that were never asked, and `rows` gives each example's row (-1 for other points).
    `criterion` is the one that a no fails. An `estimated` label is not forced: its points are
    only the nearest answers. `reason` says why a label is unknown.
    """

    label: Label
    columns: Columns
    points: Floats
    answers: Bools
    trusted: Bools
    rows: Indices
    weights: Floats | None = None
    criterion: str | None = None
    estimated: bool = False
    by_criterion: bool = False
    reason: str = "the answers so far do not force it"

    @property
    def values(self) -> list[dict[str, Any]]:
        """The points in the user's own values. In `points`, levels and dates are numbers."""
        return [self.columns.values(point) for point in self.points]

    def __str__(self) -> str:
        if self.label == "unknown":
            return f"unknown: {self.reason}"
        heading = self.label + (f" (it fails {self.criterion})" if self.criterion else "")
        how = "estimated and not proved. The nearest answers" if self.estimated else "forced by"
        lines = [f"{heading}, {how}:", *self.lines()]
        if (
            self.label == "yes"
            and not self.estimated
            and not self.answers.all()
            and self.by_criterion
        ):
            lines.append("Each criterion has its own proof, in which a no may count as a pass.")
        return "\n".join(lines)

    def lines(self) -> list[str]:
        lines = []
        for at, point in enumerate(self.points):
            line = f"  {'yes' if self.answers[at] else 'no '} at {self.columns.describe(point)}"
            if self.weights is not None:
                line += f", weight {self.weights[at]:.4g}"
            if self.trusted[at]:
                line += f" (example in row {self.rows[at]}, taken on trust)"
            lines.append(line)
        return lines

    def facts(self) -> dict[str, Any]:
        weights = [None] * len(self.points) if self.weights is None else self.weights.tolist()
        cited = zip(self.points, self.answers.tolist(), weights, self.trusted.tolist(), strict=True)
        return {
            "label": self.label,
            "estimated": self.estimated,
            "criterion": self.criterion,
            "answers": [
                {"point": self.columns.json_values(p), "answer": a, "weight": w, "trusted": t}
                for p, a, w, t in cited
            ],
        }
