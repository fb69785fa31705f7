"""When to stop learning: once another question would save the test less than one call."""

from __future__ import annotations

import math

from askless.estimating.chooser import Outlook

_FEWEST = 30  # answers, and two more for each column, before a model's own doubts are believed
_FEWEST_ALIKE = 60  # likewise, while all answers agree
_RARE_SHARE = 0.04  # of the rarer class may be wrong, however far below the bound that class is
_OVERSTATED = 2.2  # a model of sizes doubts more than it errs, and seldom errs where it is sure
_DECAY = 2.0  # errors fall about as the number of answers to minus this power
_ROOM_PER_ERROR = 1.3  # of the rows that may be wrong, the test loses this many to each that is
_CALLS_PER_ERROR = 1.9  # the same, with the extra draws among doubtful rows


def least_draws(rows: int, allowed: int, delta: float) -> float:
    """About what it takes to show that at most `allowed` of these rows are wrong, if none is."""
    return rows * (1 - delta ** (1 / (allowed + 1)))


def has_learned_enough(
    outlook: Outlook, answers: int, width: int, allowed: int, draws: float, measured: bool
) -> bool:
    """`draws` are the `least_draws`."""
    least_saving = _OVERSTATED if measured else 1.0
    if answers < (_FEWEST if outlook.rarer else _FEWEST_ALIKE) + 2 * width:
        return False
    if answers < draws and outlook.wrong > _RARE_SHARE * outlook.rarer > 0:
        return False
    room = allowed + 1 - _ROOM_PER_ERROR * outlook.wrong
    calls_per_error = _CALLS_PER_ERROR * draws * (allowed + 1) / room**2 if room > 0 else math.inf
    return (outlook.mended + _DECAY * outlook.wrong / answers) * calls_per_error < least_saving
