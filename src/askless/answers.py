"""What one call can give."""

from __future__ import annotations

import math
import numbers
import reprlib
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum
from typing import NamedTuple, NoReturn

import numpy as np

from askless.points import Floats

Measurements = dict[str, float | bool]
VALUE = "value"  # the name of a measurement that came alone

_WORDS = {
    **dict.fromkeys(("yes", "true", "1", "pass"), "yes"),
    **dict.fromkeys(("no", "false", "0", "fail"), "no"),
    "skip": "skip",
}


class Answer(Enum):
    """Only YES and NO ever become labels."""

    YES = "yes"
    NO = "no"
    SKIP = "skip"
    FAILED = "failed"

    def __bool__(self) -> NoReturn:
        raise TypeError(f"{self} has no truth value: compare it with `is`")

    @classmethod
    def of(cls, value: object) -> Answer:
        """Read what a Python oracle returned. Anything but a bool, 0, 1 or SKIP is FAILED."""
        if isinstance(value, Answer):
            return value
        if isinstance(value, int | float | np.bool_ | np.integer | np.floating) and value in (0, 1):
            return cls.YES if value == 1 else cls.NO
        return cls.FAILED

    @classmethod
    def of_text(cls, text: str) -> Answer:
        """Read yes/no, true/false, 1/0, pass/fail or skip in any case. The rest is FAILED."""
        return cls(_WORDS.get(text.strip().lower(), "failed"))


SKIP = Answer.SKIP


class Failure(Enum):
    """Why a call failed. A user may declare that TIMEOUT or CRASH means no; the rest never do."""

    TIMEOUT = "timeout"
    CRASH = "crash"  # the oracle raised, exited non-zero or was killed by a signal
    TRANSIENT = "transient"  # as an HTTP 502: the test may have run, and is worth another call
    OTHER = "other"  # it never started, its reply was unreadable, or it was out of reach


@dataclass(frozen=True)
class Outcome:
    """One paid call. When it failed, `detail` is the oracle's own error output.

    With `measurements`, the answer holds for the limits that last judged them: see `Criteria`.
    """

    answer: Answer
    seconds: float = 0.0
    detail: str = ""
    cause: Failure | None = None  # None unless the answer is FAILED
    measurements: Measurements | None = field(default=None, hash=False)


def outcome_of(value: object, seconds: float = 0.0) -> Outcome:
    """Read True, False, SKIP, a number or a dict of these. Anything else is a failure.

    A dict's entries that are neither numbers nor booleans are kept as NaN.
    """
    if value is Answer.YES or value is Answer.NO or value is Answer.SKIP:
        return Outcome(value, seconds)
    if isinstance(lone := _measurement(value), bool):
        return Outcome(Answer.YES if lone else Answer.NO, seconds)
    measurements = {VALUE: lone}
    if isinstance(value, Mapping):
        measurements = {str(name): _measurement(entry) for name, entry in value.items()}
    if all(map(math.isnan, measurements.values())):
        detail = (
            f"the oracle returned {brief(value)}, not True, False, askless.SKIP, a number or a "
            "dict of numbers or booleans"
        )
        return Outcome(Answer.FAILED, seconds, detail, Failure.OTHER)
    return without_limits(measurements, seconds)


def without_limits(measurements: Measurements, seconds: float = 0.0) -> Outcome:
    """What measurements say with no `passes`: booleans must all be true, and a lone 1 is a yes."""
    lone = measurements.keys() == {VALUE}
    unjudged = [
        name
        for name, value in measurements.items()
        if not isinstance(value, bool) and not (lone and value in (0, 1))
    ]
    if not unjudged:
        answer = Answer.YES if all(measurements.values()) else Answer.NO
        return Outcome(answer, seconds, measurements=measurements)
    got, example = (measurements[VALUE], "") if lone else (measurements, f"{unjudged[0]} ")
    detail = (
        f"the oracle returned {brief(got)}, not a yes or a no: say which numbers are a yes "
        f"with passes (--passes), as in passes='{example}<= 4'"
    )
    return Outcome(Answer.FAILED, seconds, detail, Failure.OTHER, measurements)


def brief(value: object) -> str:
    """Long collections are cut short. Text is not, since half a secret could not be masked."""
    writer = reprlib.Repr()
    writer.maxstring = writer.maxother = sys.maxsize
    return writer.repr(value)


def _measurement(value: object) -> float | bool:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, np.float32 | np.float16):
        return float(str(value))  # so that a float32 0.9 passes ">= 0.9", as it does in NumPy
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, np.timedelta64):
        with suppress(OverflowError, ValueError):
            return float(value)
    return math.nan


class Answered(NamedTuple):
    """A point and what the oracle said about it."""

    point: Floats
    answer: bool
