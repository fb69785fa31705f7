"""Saying what went wrong when answers cannot all be true."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from askless.answers import Answered
from askless.assumptions import registry
from askless.errors import AssumptionViolated, ExampleRejected, OracleFailed, OracleFlaky
from askless.journal import History
from askless.points import Floats, key
from askless.results import Evidence
from askless.results.evidence import describe

_CITED_LINES = 12


def violation(evidence: Evidence, points: Floats, history: History) -> AssumptionViolated:
    """The error for a conflict among these points. A lone point is a rejected example."""
    error: AssumptionViolated
    if len(points) == 1 and (row := _example_row(points[0], history)) is not None:
        error = ExampleRejected(
            f"the oracle says no to the example in row {row} (counting from 0): "
            f"{describe(points[0], evidence.space.columns)}. Remove it and run again with the "
            "same journal; check_examples=True (--check-examples) asks about the others."
        )
        error.row, error.points, error.conflict = row, points, [Answered(points[0], False)]
        return error
    cited = evidence.cite(points)
    lines = cited.lines()
    if len(lines) > _CITED_LINES:
        lines[_CITED_LINES - 1 : -1] = [f"  ... and {len(lines) - _CITED_LINES} more"]
    heading = f"the assumption {evidence.assumption} is refuted. These cannot all be true:"
    if any(key(point) in history.changed for point in points):
        error = OracleFlaky(
            "\n".join([heading, *lines, f"The oracle is flaky: {_change(history)}. {_FLAKY}"])
        )
    else:
        allowed = list(_still_allowed(evidence))
        error = AssumptionViolated("\n".join([heading, *lines, _advice(allowed)]))
        error.still_allowed = allowed
    error.points = points
    error.conflict = [Answered(*pair) for pair in zip(points, cited.answers.tolist(), strict=True)]
    return error


_FLAKY = "Give noise= (--noise), the share of its answers that are wrong, to repeat each question."


def changed_oracle(history: History) -> OracleFailed:
    return OracleFailed(
        f"the oracle has changed: {_change(history)}. Its stored answers are kept, but cannot be "
        f"trusted. Restore the oracle, or start another journal. If it is just flaky: {_FLAKY}"
    )


def _change(history: History) -> str:
    point, entry = next(iter(history.changed.items()))
    before, after = history.answered[point].answer, entry.answer
    assert before is not None
    assert after is not None
    where = describe(entry.point, history.task.space.columns)
    return f"it said {before.value} at {where}, and {after.value} when asked again"


def _example_row(point: Floats, history: History) -> int | None:
    rows = np.flatnonzero((history.task.rows == point).all(axis=1))
    return int(rows[0]) if history.task.job == "region" and len(rows) else None


def _still_allowed(evidence: Evidence) -> Iterator[str]:
    from askless.assumptions.monotone import Monotone, allowed_directions

    others = [registry.parse(name) for name in ("halfspace", "convex")]
    directions = allowed_directions(evidence.points, evidence.answers)
    if directions is not None:
        others.append(
            Monotone(dict(zip(evidence.space.columns, map(int, directions), strict=True)))
        )
    for other in others:
        refuted = other.name == evidence.assumption.name != "monotone"
        if not refuted and replace(evidence, assumption=other).closure.conflict() is None:
            yield str(other)


def _advice(allowed: list[str]) -> str:
    if allowed:
        return (
            f"The answers so far still allow: {'; '.join(allowed)}. Try one: the same journal, or "
            "known=error.answers, reuses every answer."
        )
    return (
        "No other assumption fits these answers either. Try narrower bounds, other columns, or a "
        "wider margin if the oracle rounds its input."
    )
