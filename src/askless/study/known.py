"""Answers that the user brings: earlier results, and corrections."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from askless import tables
from askless.answers import Answer, Outcome, outcome_of
from askless.errors import InputError
from askless.journal import History, Purpose, Task
from askless.points import Floats, key

logger = logging.getLogger("askless")

Known = tuple[Floats, Outcome]


def read_known(known: Any, task: Task) -> list[Known]:
    """From (point, answer) pairs, from (points, answers), or from a table of results."""
    if not isinstance(known, list | tuple):
        return tables.read_outcomes(_usable(known, task), task.criteria)
    if len(known) == 2 and not all(map(_is_pair, known)):
        found = _from_two_sequences(known[0], known[1], task)
    else:
        for pair in known:
            if not _is_pair(pair):
                raise InputError(f"known must hold (point, answer) pairs, not {pair!r}")
        found = [
            (task.columns.point(pair[0]), getattr(pair, "measurements", None) or pair[1])
            for pair in known
        ]
    outcomes = [(point, told(answer, task, "known")) for point, answer in found]
    answered = [(point, o) for point, o in outcomes if o.answer in (Answer.YES, Answer.NO)]
    if outcomes and not answered:
        raise InputError(f"known must hold some answer: {outcomes[0][1].detail or 'all are skips'}")
    return answered


def told(answer: Any, task: Task, where: str) -> Outcome:
    """What a person says that a call gave. None, NaN and the like are a failure."""
    if isinstance(answer, str):
        raise InputError(
            f"{where} must hold True, False, askless.SKIP or measurements, not the text {answer!r}"
        )
    outcome = task.criteria.judge(answer if isinstance(answer, Outcome) else outcome_of(answer))
    # A whole number may be a code for a failure, but a fraction is a measurement.
    fractions = (value % 1 > 0 for value in (outcome.measurements or {}).values())
    if not task.criteria.names and any(fractions):
        raise InputError(f"{where}: {outcome.detail}")
    return outcome


def _usable(points: Any, task: Task) -> tables.Table:
    table = tables.matching(points, task.columns, what="known")
    if unused := table.row_count - len(table.values):
        logger.warning(
            "%d of the %d known rows are not used: they have an empty cell or an unknown level.",
            *(unused, table.row_count),
        )
    return table


def _from_two_sequences(points: Any, answers: Any, task: Task) -> list[tuple[Floats, Any]]:
    table = _usable(points, task)
    if hasattr(answers, "columns") or isinstance(answers, Mapping):  # a column for each criterion
        names = list(getattr(answers, "columns", answers))
        rows = zip(*(answers[name] for name in names), strict=False)
        answers = [dict(zip(names, row, strict=True)) for row in rows]
    answers = list(answers) if np.iterable(answers) else [answers]
    if len(answers) != table.row_count:
        raise InputError(f"known has {table.row_count} points and {len(answers)} answers")
    kept = range(len(answers)) if table.kept is None else table.kept
    return [(np.array(point), answers[row]) for point, row in zip(table.values, kept, strict=True)]


def _is_pair(pair: Any) -> bool:
    return (
        isinstance(pair, list | tuple)
        and len(pair) == 2
        and (isinstance(pair[0], Mapping) or np.ndim(pair[0]) == 1)
        and (isinstance(pair[1], Mapping) or np.ndim(pair[1]) == 0)
    )


def already_answered(point: Floats, answer: Answer, task: Task) -> InputError:
    return InputError(
        f"{task.columns.describe(point)} was already answered {answer.value}. To replace that "
        "answer, tell the new one as a correction: correct=True (--correct)"
    )


def add_known(history: History, known: Sequence[Known]) -> None:
    """Record the answers that are new. One that opposes an earlier answer is an error."""
    said = {point: entry.answer for point, entry in history.answered.items()}
    new = []
    for point, outcome in known:
        earlier = said.get(key(point))
        if earlier is not None and earlier is not outcome.answer:
            raise already_answered(point, earlier, history.task)
        if earlier is None:
            said[key(point)] = outcome.answer
            new.append((point, outcome))
    with history.transaction():
        for point, outcome in new:
            if not history.is_new(point[None])[0]:
                history.withdraw(point)
            history.add_call(history.add_question(point, Purpose.KNOWN), outcome)
