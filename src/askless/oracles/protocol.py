"""What every kind of oracle provides."""

from __future__ import annotations

import time
import traceback
from abc import ABC, abstractmethod
from typing import Any

from askless.answers import Answer, Failure, Outcome
from askless.arguments import Arguments
from askless.points import Floats

REPLY_LIMIT = 1 << 20  # bytes
DETAIL_LIMIT = 4000  # characters of an oracle's error output that are kept


class Oracle(ABC):
    """A description of a yes/no test. It holds no process or connection, so it can be pickled."""

    oracle_id: str
    automatic = True
    vectorized = False
    runs_python = False  # if so, only a worker process can enforce a time-out

    def check(self, arguments: Arguments) -> None:  # noqa: B027
        """Raise InputError for whatever is known to be wrong before a call."""

    def version(self) -> str:
        """A digest of the oracle's code, as far as that can be seen from here."""
        return ""

    @abstractmethod
    def caller(self, arguments: Arguments, timeout: float | None) -> Caller:
        """A caller for one worker. This is cheap: set-up waits for the first call."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.oracle_id!r})"


class CallFailed(Exception):
    """Raised inside a caller, and turned into an Outcome before it leaves."""

    def __init__(self, cause: Failure, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause
        self.detail = detail


class Caller(ABC):
    """One worker's line to an oracle. It makes one call at a time."""

    def prepare(self) -> None:  # noqa: B027
        """Do the set-up that `call` would do first, so that no time-out counts it."""

    @abstractmethod
    def call(self, points: Floats) -> list[Outcome]:
        """One outcome for each point. Only Ctrl-C and Undo are raised."""

    def close(self) -> None:  # noqa: B027
        """End the call in flight and every process. Any thread may do so, more than once."""


class PointCaller(Caller):
    """A caller that asks about one point at a time."""

    @abstractmethod
    def ask(self, point: Floats) -> Answer:
        """Yes, no or skip; or raise CallFailed."""

    def call(self, points: Floats) -> list[Outcome]:
        return [self._outcome(points[row]) for row in range(len(points))]

    def _outcome(self, point: Floats) -> Outcome:
        start = time.perf_counter()
        try:
            answer = self.ask(point)
        except CallFailed as error:
            return failed(error.cause, self.scrub(error.detail), time.perf_counter() - start)
        return Outcome(answer, time.perf_counter() - start)

    def scrub(self, detail: str) -> str:
        """`detail` without this oracle's credentials."""
        return detail


def failed(cause: Failure, detail: str, seconds: float = 0.0) -> Outcome:
    """A failed call. A long `detail` keeps its start, which says what happened, and its tail."""
    if len(detail) > DETAIL_LIMIT:
        head = DETAIL_LIMIT // 10
        detail = f"{detail[:head]}\n[...]\n{detail[head - DETAIL_LIMIT :]}"
    # A lone surrogate, as from an undecodable file name, could be neither stored nor printed.
    return Outcome(Answer.FAILED, seconds, detail.encode(errors="replace").decode().strip(), cause)


def trace(error: BaseException) -> str:
    """The traceback of `error`, without the frame that caught it."""
    frames: Any = error.__traceback__ and error.__traceback__.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))
