"""Telling an answer: the first time, again, about another point, or as a correction."""

from __future__ import annotations

from typing import Any

import numpy as np

from askless.answers import Answer
from askless.errors import InputError
from askless.journal import Entry, History, Purpose
from askless.points import key
from askless.study.known import already_answered, told
from askless.study.session import Session


def tell(session: Session, id: int, answer: Any, correct: bool, point: Any) -> bool:
    """Whether anything new was recorded."""
    history, task = session.history, session.history.task
    if not isinstance(id, int | np.integer) or isinstance(id, bool) or id not in history.entries:
        raise InputError(f"there is no question with the id {id!r}")
    outcome, standing = told(answer, task, "an answer"), standing_for(history, int(id))
    said = outcome.answer
    definite = said is Answer.YES or said is Answer.NO
    at = task.columns.point(point) if definite and point is not None else standing.point
    moved = key(at) != key(standing.point)
    remeasured = bool(history.criteria.names) and outcome.measurements != standing.measurements
    mends = correct and (key(at) in history.changed or remeasured)
    if not moved and said is standing.answer and not mends:
        return False
    if not (moved or standing.is_answered or standing.withdrawn):
        session.store(standing, outcome)
        session.study([standing])
        return True
    there = history.answered.get(key(at))
    if not correct:
        if not definite:
            return False
        for earlier in (standing, there):
            if earlier is None or earlier.answer is None or not earlier.is_answered:
                continue
            if earlier is standing or earlier.answer is not said:
                raise already_answered(earlier.point, earlier.answer, task)
    history.withdraw(standing.point)
    if there is not None and there.answer is not said:
        history.withdraw(at)
    history.add_call(history.add_question(at, Purpose.KNOWN, replaces=int(id)), outcome)
    session.restart()
    return True


def standing_for(history: History, id: int) -> Entry:
    """The question itself, or what has taken its place."""
    entry = history.entries[id]
    if not entry.withdrawn:
        return entry
    entry = next((e for e in reversed(history.entries.values()) if e.replaces == id), entry)
    return history.answered.get(key(entry.point), entry) if entry.withdrawn else entry
