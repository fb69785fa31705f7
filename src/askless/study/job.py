"""What a session needs of a job: questions out, answers in, and a result."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from askless.journal import Entry, History, Purpose
from askless.journal.history import points_of
from askless.points import Floats
from askless.results import Evidence, Result, Run, Stop

Ask = tuple[Floats, Purpose]


@dataclass(frozen=True)
class Allowance:
    """What the session can still spend.

    `calls` is infinite without a budget. Of those, `for_audit` are the rest of the fifth that a
    budget keeps for the audit. `may_learn` is false once the oracle has long given no answer.
    `renew` tries to draw more examples; if it says True, this job has been replaced. `workers`
    is how many calls may be in flight at once.
    """

    calls: float
    for_audit: int
    may_learn: bool
    renew: Callable[[], bool]
    workers: int = 1


class Job(ABC):
    """Its state follows from the history alone, so that any process can build it anew."""

    # Whether an answer that changes when asked again is ordinary input, and not an error.
    tolerates_flakiness: ClassVar[bool] = False

    def __init__(self, history: History) -> None:
        self.history = history
        self.task = history.task
        self.space = history.task.space
        self.criteria = history.criteria
        self.questions = len(self._question_ids())

    @abstractmethod
    def next_question(self, allowance: Allowance) -> Ask | None:
        """None if the job is over, or must first hear about a pending question."""

    def note(self, entry: Entry) -> None:
        """A question has just been put on record."""
        self.questions += entry.purpose is not Purpose.RECHECK

    @abstractmethod
    def learn(self, entry: Entry) -> Floats | None:
        """Take in a question's outcome: a yes, a no, a skip or a failure.

        Returns the points of a conflict, if there is one now.
        """

    def conflict(self) -> Floats | None:
        """The points of a conflict among all the answers, if there is one."""
        return None

    def rechecks(self, each: int) -> list[Floats]:
        """That many yeses and noes on record which a changed oracle would most likely flip."""
        return []

    def has_room(self, questions: int) -> bool:
        """Whether one more optional question, after this many, stays within the `ceiling`."""
        return True

    def ceiling(self) -> float:
        """The most questions that one run may ask."""
        return np.inf

    @property
    def only_audit_remains(self) -> bool:
        return False

    @abstractmethod
    def evidence(self) -> Evidence: ...

    @abstractmethod
    def progress(self) -> str:
        """A rough word on how far the job is. It must be quick."""

    @abstractmethod
    def stop(self) -> Stop:
        """Why the job has ended, or "budget" if it has not."""

    @abstractmethod
    def result(self, run: Run) -> Result:
        """The result so far. It fills in the `error_bound` of the run, and adds its own notes."""

    def points(self, entries: list[Entry]) -> Floats:
        return points_of(entries, self.space.width)

    def _question_ids(self) -> list[int]:
        """The questions that count toward the ceiling: this task's own, rechecks aside."""
        return [
            entry.id
            for entry in self.history.entries.values()
            if entry.own
            and entry.purpose is not Purpose.RECHECK
            and entry.id > self.history.stale_to
        ]
