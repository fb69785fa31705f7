"""The membership oracle that both papers share."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, Final, Generic, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from askless.answers import Answer
from askless.errors import InputError, OracleFailed

P = TypeVar("P", bound=Hashable)
Ask = Callable[[P], bool]
MODELS: Final = ("passive", "pool", "synthesis")  # of the synthesis paper, weakest first


class Oracle(Generic[P]):
    """Answers for a target, which is a function or a 0/1 row, and keeps the transcript.

    A point asked twice is paid for once.
    """

    def __init__(self, target: Callable[[P], object] | ArrayLike, budget: int | None = None):
        self._target = target if callable(target) else partial(_entry, np.asarray(target))
        self._budget = budget
        self.transcript: dict[P, bool] = {}

    @property
    def calls(self) -> int:
        return len(self.transcript)

    def __call__(self, point: P) -> bool:
        if isinstance(point, list | np.ndarray):
            return self(cast(P, tuple(point)))
        if point not in self.transcript:
            if self.calls == self._budget:
                raise InputError(f"the learner went over its budget of {self._budget} queries")
            answer = Answer.of(said := self._target(point))
            if answer not in (Answer.YES, Answer.NO):
                raise OracleFailed(f"the oracle gave {said!r} at {point}: return True or False")
            self.transcript[point] = answer is Answer.YES
        return self.transcript[point]


def require_model(model: str) -> None:
    if model not in MODELS:
        raise InputError(f"model must be one of {', '.join(MODELS)}, not {model!r}")


def _entry(row: NDArray[Any], point: Any) -> object:
    if point not in range(len(row)):
        raise InputError(f"{point!r} is not a point: ask about a column from 0 to {len(row) - 1}")
    return row[int(point)]
