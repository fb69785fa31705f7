"""What one call can give."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple, NoReturn

import numpy as np

from askless.points import Floats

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
    """Why a call failed. A user may declare that TIMEOUT or CRASH means no; OTHER never does."""

    TIMEOUT = "timeout"
    CRASH = "crash"  # the oracle raised, exited non-zero or was killed by a signal
    OTHER = "other"  # it never started, its reply was unreadable, or it was out of reach


@dataclass(frozen=True)
class Outcome:
    """One paid call. When it failed, `detail` is the oracle's own error output."""

    answer: Answer
    seconds: float = 0.0
    detail: str = ""
    cause: Failure | None = None  # None unless the answer is FAILED


class Answered(NamedTuple):
    """A point and what the oracle said about it."""

    point: Floats
    answer: bool
