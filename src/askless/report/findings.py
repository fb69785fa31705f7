"""What a journal shows: a result, or the reason why there is none."""

from __future__ import annotations

import os
import shlex
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from askless.errors import AsklessError, AssumptionViolated, InputError, OracleFailed
from askless.journal import Entry, History
from askless.journal.history import points_of
from askless.points import Indices, locate
from askless.results import Evidence, Labels, Region, Result
from askless.results.scene import Scene
from askless.study import Study, advice


@dataclass(frozen=True, eq=False)
class Findings:
    """`calls` holds the question of each paid call, over all runs.

    `outcome` is an error once the answers cannot be trusted. `evidence` is None for minimal sets.
    `state`, `oracle` and `period` are as the journal has them, and `resume` is the way to go on.
    """

    history: History
    calls: list[Entry]
    outcome: Result | AsklessError
    evidence: Evidence | None
    journal: str
    state: str | None
    oracle: str | None
    period: tuple[float, float] | None
    resume: advice.Step
    inputs: list[Path]

    @classmethod
    def of(cls, path: str | os.PathLike[str], result: Result | None) -> Findings:
        with Study.open(path, read_only=True) as study:
            history, outcome = study.history, _outcome(study, result)
            journal, calls = history.journal, history.paid()
            assert journal is not None
            if result is not None:
                _require_same_task(result, history, path)
            evidence = getattr(outcome, "evidence", None)
            if evidence is None and history.task.job != "minimize":
                evidence = study.evidence
            record = journal.state(), journal.oracle_id(), journal.period()
            name, resume = shlex.quote(Path(path).name), advice.resuming(history)
            return cls(history, calls, outcome, evidence, name, *record, resume, study.inputs)

    @cached_property
    def scene(self) -> Scene:
        """After an error it proves nothing."""
        outcome, task = self.outcome, self.history.task
        assert self.evidence is not None
        if isinstance(outcome, Region):
            return Scene.of_examples(self.evidence)
        if isinstance(outcome, Labels):
            verdicts = outcome.of_complete_rows(outcome.verdicts)
            return Scene.of_rows(self.evidence, outcome.table.values, verdicts)
        if isinstance(outcome, AssumptionViolated):
            conflict = outcome.points
        else:
            conflict = points_of(self.history.changed.values(), task.space.width)
        scene = Scene.of_rows(self.evidence, task.rows, np.zeros(len(task.rows), dtype=np.int8))
        return replace(scene, count=task.row_count, conflict=conflict)

    @property
    def is_sample(self) -> bool:
        """Whether the labels are only those of the rows that a very large table's journal holds."""
        outcome = self.outcome
        return (
            isinstance(outcome, Labels) and len(outcome.table.values) < self.history.task.row_count
        )

    @cached_property
    def arrivals(self) -> Indices:
        """For each point of the evidence, the call that answered it, from 1. 0 if none did."""
        last_call = {entry.id: number for number, entry in enumerate(self.calls, 1)}
        numbers = [last_call.get(entry.id, 0) for entry in self.history.answered.values()]
        return np.array([*numbers, 0])[self.answer_positions]

    @cached_property
    def answer_positions(self) -> Indices:
        """For each point of the evidence, its position among the answered questions, or -1."""
        evidence = self.scene.evidence
        answered = points_of(self.history.answered.values(), evidence.space.width)
        return locate(evidence.points, answered)


def _outcome(study: Study, result: Result | None) -> Result | AsklessError:
    try:
        return study.result() if result is None else result
    except (AssumptionViolated, OracleFailed) as error:
        return error


def _require_same_task(result: object, history: History, journal: str | os.PathLike[str]) -> None:
    task = history.task
    if not isinstance(result, Result):
        raise InputError(f"result must be what the run returned, not a {type(result).__name__}")
    fits = task.job == "minimize"
    if isinstance(result, Labels | Region):
        evidence = result.evidence
        stored = points_of(history.answered.values(), task.space.width)
        fits = (
            task.job == ("labels" if isinstance(result, Labels) else "region")
            and (isinstance(result, Region) or len(result.table.values) == task.row_count)
            and evidence.space.columns == task.space.columns
            and evidence.assume.to_json() == task.assume.to_json()
            and bool((locate(evidence.points[evidence.asked], stored) >= 0).all())
        )
    if not fits:
        raise InputError(f"this result is not from the latest task in {journal}: leave it out")
