"""Saying what went wrong when answers cannot all be true."""

from __future__ import annotations

import numpy as np

from askless.errors import AssumptionViolated, ExampleRejected, OracleFailed, OracleFlaky
from askless.journal import History
from askless.points import Floats, key
from askless.results import Evidence, wording
from askless.study import advice

_CITED_LINES = 12


def violation(evidence: Evidence, points: Floats, history: History) -> AssumptionViolated:
    """The error for a conflict among these points. A lone point is a rejected example."""
    error: AssumptionViolated
    cited = evidence.cite(points)
    if len(points) == 1 and (row := _example_row(points[0], history)) is not None:
        finding = (
            f"the oracle says no to the example in row {row} (counting from 0): "
            f"{evidence.columns.describe(points[0])}."
        )
        remedy = (
            "Remove it and run again with the same journal; check_examples=True "
            "(--check-examples) asks about the others."
        )
        error = ExampleRejected(f"{finding} {remedy}")
        error.steps = [(remedy, "")]
        error.row, error.points, error.finding = row, points, finding
        error.conflict = [history.as_pair(points[0], False)]
        return error
    lines, criterion = cited.lines(), _refuted_criterion(evidence)
    if len(lines) > _CITED_LINES:
        lines[_CITED_LINES - 1 : -1] = [f"  ... and {len(lines) - _CITED_LINES} more"]
    refuted = wording.assumption({"assume": str(advice.stated_for(evidence, criterion))})
    whose = f" for the criterion {criterion}" if criterion else ""
    heading = f"the assumption {refuted} is refuted{whose}. These cannot all be true:"
    finding = "\n".join([heading, *lines])
    if any(key(point) in history.changed for point in points):
        steps = [(f"The oracle is flaky: {_change(history)}.", ""), *advice.on_flakiness(history)]
        error = OracleFlaky(f"{finding}\n{advice.as_text(steps)}")
        error.still_allowed = ["none"] * (history.task.job == "labels")
    else:
        allowed = advice.still_allowed(evidence, history, criterion)
        in_logs = advice.in_logs(evidence)
        steps = advice.on_refutation(history, allowed, in_logs)
        error = AssumptionViolated(f"{finding}\n{advice.as_text(steps)}")
        error.still_allowed, error.in_logs = allowed, in_logs
    error.points, error.criterion, error.finding, error.steps = points, criterion, finding, steps
    error.conflict = list(map(history.as_pair, points, cited.answers.tolist()))
    return error


def changed_oracle(history: History) -> OracleFailed:
    remedy = (
        "Its stored answers are kept, but cannot be trusted. Restore the oracle, or start another "
        "journal. If it is just flaky:"
    )
    steps = [(remedy, ""), *advice.on_flakiness(history)]
    error = OracleFailed(f"the oracle has changed: {_change(history)}. {advice.as_text(steps)}")
    error.steps = steps
    return error


def _refuted_criterion(evidence: Evidence) -> str | None:
    if len(evidence.named_criteria) < 2:
        return next(iter(evidence.named_criteria), None)
    proof = evidence.closure.conflict()
    return None if proof is None else proof.criterion


def _change(history: History) -> str:
    point, entry = next(iter(history.changed.items()))
    before, after = history.answered[point].answer, entry.answer
    assert before is not None
    assert after is not None
    where = history.task.columns.describe(entry.point)
    return f"it said {before.value} at {where}, and {after.value} when asked again"


def _example_row(point: Floats, history: History) -> int | None:
    task = history.task
    rows = task.positions()[(task.rows == point).all(axis=1)] if task.job == "region" else []
    return int(np.min(rows)) if len(rows) else None
