"""Telling an answer: the first time, again, about another point, or as a correction."""

from __future__ import annotations

from typing import Any

import numpy as np

from askless.answers import Answer, Outcome
from askless.errors import InputError
from askless.journal import Entry, History, Purpose
from askless.points import key
from askless.study.known import already_answered, as_point
from askless.study.session import Session


def tell(session: Session, id: int, answer: Any, correct: bool, point: Any) -> None:
    history, said, columns = session.history, Answer.of(answer), session.history.task.space.columns
    if not isinstance(id, int | np.integer) or isinstance(id, bool) or id not in history.entries:
        raise InputError(f"there is no question with the id {id!r}")
    if isinstance(answer, str):
        raise InputError(f"an answer is True, False or askless.SKIP, not the text {answer!r}")
    standing = _standing(history, int(id))
    definite = said is Answer.YES or said is Answer.NO
    at = as_point(point, columns) if definite and point is not None else standing.point
    moved = key(at) != key(standing.point)
    if not moved and said is standing.answer and not (correct and key(at) in history.changed):
        return
    if not (moved or standing.is_answered or standing.withdrawn):
        session.store(standing, Outcome(said, detail=f"told {answer!r}" * (said is Answer.FAILED)))
        session.study(standing)
        return
    there = history.answered.get(key(at))
    if not correct:
        if not definite:
            return
        for earlier in (standing, there):
            if (
                earlier
                and earlier.is_answered
                and (earlier is standing or earlier.answer is not said)
            ):
                raise already_answered(earlier.point, earlier.answer is Answer.YES, columns)
    history.withdraw(standing.point)
    if there is not None and there.answer is not said:
        history.withdraw(at)
    history.add_call(history.add_question(at, Purpose.KNOWN, replaces=int(id)), Outcome(said))
    session.restart()


def _standing(history: History, id: int) -> Entry:
    """The question itself, or what has taken its place."""
    entry = history.entries[id]
    if not entry.withdrawn:
        return entry
    entry = next((e for e in reversed(history.entries.values()) if e.replaces == id), entry)
    return history.answered.get(key(entry.point), entry) if entry.withdrawn else entry
