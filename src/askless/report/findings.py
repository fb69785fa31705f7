"""What a journal shows: a result, or the reason why there is none."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace

import numpy as np

from askless.errors import AssumptionViolated, InputError, OracleFailed
from askless.journal import Entry, History, Purpose
from askless.journal.history import points_of
from askless.points import Indices, locate
from askless.results import Evidence, Labels, Region
from askless.results.scene import Scene
from askless.study import Study


@dataclass(frozen=True, eq=False)
class Findings:
    """`calls` holds the question of each paid call, over all runs.

    `outcome` is an error once the answers cannot be trusted, and the scene then proves nothing.
    """

    history: History
    calls: list[Entry]
    outcome: Labels | Region | AssumptionViolated | OracleFailed
    scene: Scene

    @classmethod
    def of(cls, journal: str | os.PathLike[str], result: Labels | Region | None) -> Findings:
        with Study.open(journal, read_only=True) as study:
            history = study.history
            if history.task.job == "minimize":
                raise InputError("a report draws labels or a region: askless status shows the sets")
            calls = [entry for entry, _ in history.calls if entry.purpose is not Purpose.KNOWN]
            if result is not None:
                _require_same_task(result, history, journal)
            try:
                result = study.result() if result is None else result
            except (AssumptionViolated, OracleFailed) as error:
                return cls(history, calls, error, _unproved(history, study.evidence, error))
        audits = sum(entry.purpose.is_audit for entry in calls)
        result = replace(result, run=replace(result.run, calls=len(calls), audit_calls=audits))
        return cls(history, calls, result, _scene(result))

    def arrivals(self) -> Indices:
        """For each point of the evidence, the call that answered it, from 1. 0 if none did."""
        last_call = {entry.id: number for number, entry in enumerate(self.calls, 1)}
        numbers = [last_call.get(entry.id, 0) for entry in self.history.answered.values()]
        return np.array([*numbers, 0])[self.answer_positions()]

    def answer_positions(self) -> Indices:
        """For each point of the evidence, its position among the answered questions, or -1."""
        evidence = self.scene.evidence
        answered = points_of(self.history.answered.values(), evidence.space.width)
        return locate(evidence.points, answered)


def _scene(result: Labels | Region) -> Scene:
    if isinstance(result, Region):
        return Scene.of_examples(result.evidence)
    return Scene.of_rows(result.evidence, result.table.values, result.verdicts)


def _unproved(history: History, evidence: Evidence, error: Exception) -> Scene:
    task = history.task
    if isinstance(error, AssumptionViolated):
        conflict = error.points
    else:
        conflict = points_of(history.changed.values(), task.space.width)
    scene = Scene.of_rows(evidence, task.rows, np.zeros(len(task.rows), dtype=np.int8))
    return replace(scene, count=task.row_count, conflict=conflict)


def _require_same_task(result: object, history: History, journal: str | os.PathLike[str]) -> None:
    task = history.task
    if not isinstance(result, Labels | Region):
        raise InputError(f"result must be Labels or a Region, not a {type(result).__name__}")
    evidence = result.evidence
    stored = points_of(history.answered.values(), task.space.width)
    if (
        isinstance(result, Labels) != (task.job == "labels")
        or (isinstance(result, Labels) and len(result) != task.row_count)
        or evidence.space.columns != task.space.columns
        or evidence.assume.to_json() != task.assume.to_json()
        or (locate(evidence.points[evidence.asked], stored) < 0).any()
    ):
        raise InputError(f"this result is not from the latest task in {journal}: leave it out")
