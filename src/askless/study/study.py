"""The loop turned inside out: ask for questions, tell the answers, take the result."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from askless.answers import Answered
from askless.journal import Entry
from askless.results import Labels, Region
from askless.study import opening, telling
from askless.study.options import Options, require_count
from askless.study.session import Session


@dataclass(frozen=True, eq=False)
class Question:
    """`point` is what an oracle would get: a 1-D array, or a dict for a table with names."""

    id: int
    point: Any


class Study:
    """For answers that come by hand, from a scheduler, or next week.

    With a journal, any process may ask and tell, and each sees what the others did.

    >>> study = Study.for_labels(np.arange(100.0)[:, None], assume="halfspace")
    >>> while questions := study.ask(4):
    ...     for question in questions:
    ...         study.tell(question.id, question.point[0] >= 70)
    >>> int(study.result().yes.sum())
    30
    """

    def __init__(self, session: Session) -> None:
        self.session = session
        self._lock = threading.RLock()

    @classmethod
    def for_labels(cls, rows: Any, *, assume: Any, **options: Any) -> Self:
        """Takes the options of `askless.label`, except those about running an oracle."""
        return cls(opening.for_labels(rows, Options.of({"assume": assume, **options})))

    @classmethod
    def for_region(cls, examples: Any = None, *, assume: Any, **options: Any) -> Self:
        """Takes the options of `askless.learn_region`, except those about running an oracle."""
        return cls(opening.for_region(examples, Options.of({"assume": assume, **options})))

    @classmethod
    def open(cls, journal: str | os.PathLike[str]) -> Self:
        """Go on with the latest task of a journal."""
        return cls(opening.from_journal(journal))

    def ask(self, n: int = 1) -> list[Question]:
        """Up to `n` questions that were never handed out before.

        There are none when the study is done, or when it must first hear about `pending` ones.
        """
        require_count("n", n)
        with self._current() as session:
            session.doubts.require_none()
            return [self._question(entry) for entry in session.issue(n)]

    def tell(self, id: int, answer: Any, *, correct: bool = False, point: Any = None) -> None:
        """Record True, False or `askless.SKIP`. None, NaN and the like record a failure.

        Telling the same again is harmless; telling the opposite needs `correct=True`. Give `point`
        if the test was run somewhere other than where the question said.
        """
        with self._current() as session:
            telling.tell(session, id, answer, correct, point)
            session.doubts.require_none()

    def result(self) -> Labels | Region:
        """All that is proved so far. It is as sound now as it will be at the end.

        Its `calls` are all that the journal holds, whichever process told them.
        """
        with self._current() as session:
            return session.result(lifetime=True)

    @property
    def pending(self) -> list[Question]:
        """The questions that were handed out and not yet answered."""
        with self._current() as session:
            return [self._question(entry) for entry in session.history.pending.values()]

    @property
    def answers(self) -> list[Answered]:
        with self._current() as session:
            return session.history.answers()

    def close(self) -> None:
        self.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _question(self, entry: Entry) -> Question:
        return Question(entry.id, self.session.arguments.one(np.array(entry.point)))

    @contextmanager
    def _current(self) -> Iterator[Session]:
        with self._lock, self.session.guard(), self.session.history.transaction():
            if self.session.history.is_behind():
                self.session.history.reload()
                self.session.restart()
            yield self.session
