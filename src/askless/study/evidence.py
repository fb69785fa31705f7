"""From a history to the evidence that a result rests on."""

from __future__ import annotations

import numpy as np

from askless.journal import History
from askless.journal.history import answers_of, points_of
from askless.points import Floats, locate
from askless.results import Evidence


def answers_on_record(history: History) -> Evidence:
    """Every answer within the bounds, in order of arrival."""
    space = history.task.space
    points = points_of(history.answered.values(), space.width)
    return evidence_of(history, points[space.inside(points)])


def evidence_of(history: History, points: Floats) -> Evidence:
    """What is on record about these points. One that was never asked is an example, so a yes."""
    task, entries = history.task, list(history.answered.values())
    at = locate(points, points_of(entries, task.space.width))
    headroom = history.headroom(entries)
    return Evidence(
        assume=task.assume,
        criteria=history.criteria,
        columns=task.columns,
        space=task.space,
        points=points,
        answers=np.append(answers_of(entries), True)[at],
        headroom=np.vstack([headroom, np.full(headroom.shape[1], np.inf)])[at],
        asked=at >= 0,
        held_out=np.zeros(len(points), dtype=bool),
        rows=np.full(len(points), -1),
    )
