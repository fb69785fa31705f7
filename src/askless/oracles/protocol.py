"""What every kind of oracle provides."""

from __future__ import annotations

import time
import traceback
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any

from askless.answers import Answer, Failure, Outcome
from askless.columns import Columns
from askless.criteria import Criteria
from askless.oracles.credentials import scrub
from askless.points import Floats

REPLY_LIMIT = 1 << 20  # bytes
DETAIL_LIMIT = 4000  # characters of an oracle's error output that are kept


@dataclass(frozen=True)
class Terms:
    """What all calls of a run share: what a point means, what passes, and how long to wait."""

    columns: Columns
    criteria: Criteria = field(default_factory=Criteria)
    timeout: float | None = None


class Oracle(ABC):
    """A description of a test. It holds no process or connection, so it can be pickled."""

    oracle_id: str
    format_1_id: str | None = None  # its name in a format 1 journal, if that is safe to go by
    automatic = True
    vectorized = False
    runs_python = False  # if so, only a worker process can enforce a time-out
    open_files = 0  # that each worker keeps
    noes_may_be_errors = False  # whether the way that it says no is also how programs fail

    def check(self, terms: Terms) -> None:  # noqa: B027
        """Raise InputError for whatever is known to be wrong before a call."""

    def version(self) -> str:
        """A digest of the oracle's code, as far as that can be seen from here."""
        return ""

    @abstractmethod
    def caller(self, terms: Terms) -> Caller:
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
        """One outcome for each point. What is raised ends the run, except for Undo."""

    def close(self) -> None:  # noqa: B027
        """End the call in flight and every process. Any thread may do so, more than once."""


class PointCaller(Caller):
    """A caller that asks about one point at a time."""

    secrets: frozenset[str] = frozenset()

    @abstractmethod
    def ask(self, point: Floats) -> Outcome:
        """What the oracle said, or raise CallFailed."""

    def call(self, points: Floats) -> list[Outcome]:
        return [self._timed(points[row]) for row in range(len(points))]

    def _timed(self, point: Floats) -> Outcome:
        start = time.perf_counter()
        try:
            outcome = self.ask(point)
        except CallFailed as error:
            outcome = Outcome(Answer.FAILED, 0.0, error.detail, error.cause)
        return fit_to_keep(replace(outcome, seconds=time.perf_counter() - start), self.secrets)


def failed(cause: Failure, detail: str, seconds: float = 0.0) -> Outcome:
    return fit_to_keep(Outcome(Answer.FAILED, seconds, detail, cause))


def fit_to_keep(outcome: Outcome, secrets: frozenset[str] = frozenset()) -> Outcome:
    """With no secret in its error output. A long one keeps its start and its tail."""
    if not outcome.detail:
        return outcome
    detail = scrub(outcome.detail, secrets)  # first, since half a secret could not be found
    if len(detail) > DETAIL_LIMIT:
        head = DETAIL_LIMIT // 10
        detail = f"{detail[:head]}\n[...]\n{detail[head - DETAIL_LIMIT :]}"
    # A lone surrogate, as from an undecodable file name, could be neither stored nor printed.
    return replace(outcome, detail=detail.encode(errors="replace").decode().strip())


def trace(error: BaseException) -> str:
    """The traceback of `error`, without the frame that caught it."""
    frames: Any = error.__traceback__ and error.__traceback__.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))
