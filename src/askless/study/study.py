"""The loop turned inside out: ask for questions, tell the answers, take the result."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from askless.answers import Answered
from askless.errors import InputError
from askless.journal import Entry, History
from askless.results import Evidence, Result
from askless.study import opening, telling
from askless.study.minimizing import without_shape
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
    ...         is_new = study.tell(question.id, question.point[0] >= 70)
    >>> int(study.result().yes.sum())
    30
    """

    def __init__(self, session: Session, read_only: bool = False) -> None:
        self._session, self._read_only, self._batches = session, read_only, 0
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
    def for_minimize(
        cls, items: Any, *, all_sets: bool = False, keep: str | bool = "yes", **options: Any
    ) -> Self:
        """Takes the options of `askless.minimize`, except those about running an oracle."""
        checked = Options.of(without_shape(options))
        return cls(opening.for_minimize(items, checked, all_sets=all_sets, keep=keep))

    @classmethod
    def open(
        cls, journal: str | os.PathLike[str], *, read_only: bool = False, whole: bool = False
    ) -> Self:
        """Go on with the latest task of a journal.

        With `read_only` a run may be using it, and of a very large table it has only a sample,
        unless `whole` has that read again from its file.
        """
        return cls(opening.from_journal(journal, only_read=read_only, whole=whole), read_only)

    def ask(self, n: int = 1) -> list[Question]:
        """Up to `n` questions that were never handed out before.

        There are none when the study is done, or when it must first hear about `pending` ones.
        """
        require_count("n", n)
        with self._current(writing=True) as session:
            session.distrust.require_none()
            return [self._question(entry) for entry in session.issue(n)]

    def tell(self, id: int, answer: Any, *, correct: bool = False, point: Any = None) -> bool:
        """Record True, False, `askless.SKIP` or measurements. None and NaN record a failure.

        Telling the same again is harmless; telling the opposite needs `correct=True`. Give `point`
        if the test was run somewhere other than where the question said. Says whether it was new.
        """
        with self.batch():
            return telling.tell(self._session, id, answer, correct, point)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Tell many answers as one write. A conflict among them is raised once all are safe."""
        with self._current(writing=True) as session:
            self._batches += 1
            try:
                yield
            finally:
                self._batches -= 1
            if not self._batches:
                session.distrust.require_none()

    def result(self) -> Result:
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

    @property
    def history(self) -> History:
        """The task, and every question and call on record. It is for reading only."""
        with self._current() as session:
            return session.history

    @property
    def evidence(self) -> Evidence:
        """The answers and examples so far, even if they conflict."""
        with self._current() as session:
            return session.job.evidence()

    @property
    def inputs(self) -> list[Path]:
        """The files that no output may replace: the journal, and the tables that it is about."""
        journal = self._session.history.journal
        return [] if journal is None else journal.inputs()

    def standing(self, id: int) -> Entry:
        """The question with this id, or the correction that has taken its place."""
        return telling.standing_for(self.history, id)

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _question(self, entry: Entry) -> Question:
        return Question(entry.id, self._session.history.task.columns.one(np.array(entry.point)))

    @contextmanager
    def _current(self, writing: bool = False) -> Iterator[Session]:
        if writing and self._read_only:
            raise InputError("this study was opened read_only, so it cannot ask or be told")
        transaction = nullcontext if self._read_only else self._session.history.transaction
        with self._lock, self._session.guard(), transaction():
            if not self._read_only and self._session.history.is_behind():
                self._session.history.reload()
                self._session.restart()
            yield self._session
