"""Answers that the user brings: earlier results, and corrections."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from askless import tables
from askless.answers import Answer, Answered, Outcome
from askless.errors import InputError
from askless.journal import Purpose
from askless.points import Floats, key
from askless.results.evidence import describe
from askless.space import by_column

if TYPE_CHECKING:
    from askless.study.session import Session


def as_point(point: Any, columns: Sequence[str]) -> Floats:
    """One point, from a sequence or a mapping by column name."""
    values = by_column(point, columns, "the point", np.full(len(columns), np.nan))
    if np.isnan(values).any():
        raise InputError(f"the point has no value for {columns[int(np.isnan(values).argmax())]!r}")
    return values


def read_known(known: Any, columns: Sequence[str]) -> list[Answered]:
    """From (point, answer) pairs, from (points, answers), or from a table with an answer column."""
    if not isinstance(known, list | tuple):
        return tables.read_answers(tables.as_table(known, columns=columns, what="known"))
    if len(known) == 2 and not _is_pair(known[0], known[1]):
        by_name = hasattr(known[0], "columns")
        points = tables.as_table(known[0], columns=columns if by_name else None, what="known")
        if np.shape(known[1]) != (len(points.values),):
            raise InputError(
                f"known has {len(points.values)} points and {np.size(known[1])} answers"
            )
        known = list(zip(points.values, known[1], strict=True))
    answers = []
    for pair in known:
        if not _is_pair(pair):
            raise InputError(f"known must hold (point, True or False) pairs, not {pair!r}")
        answers.append(Answered(as_point(pair[0], columns), Answer.of(pair[1]) is Answer.YES))
    return answers


def _is_pair(*candidates: Any) -> bool:
    return all(
        isinstance(pair, list | tuple)
        and len(pair) == 2
        and (isinstance(pair[0], Mapping) or np.ndim(pair[0]) == 1)
        and Answer.of(pair[1]) in (Answer.YES, Answer.NO)
        for pair in candidates
    )


def already_answered(point: Floats, answer: bool, columns: Sequence[str]) -> InputError:
    return InputError(
        f"{describe(point, columns)} was already answered {'yes' if answer else 'no'}. To replace "
        "that answer, tell the new one as a correction: correct=True (--correct)"
    )


def add_known(session: Session, answers: Sequence[Answered]) -> None:
    """Record the answers that are new. One that opposes an earlier answer is an error."""
    history = session.history
    said = {point: entry.answer is Answer.YES for point, entry in history.answered.items()}
    new = []
    for point, answer in answers:
        earlier = said.get(key(point))
        if earlier is not None and earlier != answer:
            raise already_answered(point, earlier, history.task.space.columns)
        if earlier is None:
            said[key(point)] = answer
            new.append(Answered(point, answer))
    with history.transaction():
        for point, answer in new:
            if not history.is_new(point[None])[0]:
                history.withdraw(point)
            entry = history.add_question(point, Purpose.KNOWN)
            history.add_call(entry, Outcome(Answer.YES if answer else Answer.NO))
    if new:
        session.restart()
