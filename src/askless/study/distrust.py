"""Reasons to distrust the answers, and the questions that settle them."""

from __future__ import annotations

from askless.answers import Outcome
from askless.blas import one_thread
from askless.errors import OracleFailed
from askless.journal import Entry, Purpose
from askless.points import Floats, key
from askless.study.job import Job
from askless.study.violations import changed_oracle, violation

_RECHECKS_AFTER_EDIT = 10  # of each answer, when the oracle's code is not what it was


class Distrust:
    """A conflict, an answer that has changed, or an oracle that has fallen silent.

    Only an `automatic` oracle is asked again. Methods return the points to ask it about.
    """

    def __init__(self, job: Job, automatic: bool) -> None:
        self._job, self._history, self.automatic = job, job.history, automatic
        self._conflict = job.conflict() if job.history.answered else None
        self._unanswered: Outcome | None = None

    @property
    def open(self) -> bool:
        """While any is, only calls that would settle it are worth paying for."""
        unsound = self._conflict is not None or self._unanswered is not None
        return unsound or bool(self._changed() or self.rechecks())

    @property
    def has_fallen_silent(self) -> bool:
        return self._unanswered is not None

    def rechecks(self) -> list[Entry]:
        pending = self._history.pending.values() if self.automatic else ()
        return [entry for entry in pending if entry.purpose is Purpose.RECHECK]

    def on_resuming(self, edited: bool) -> list[Floats]:
        if self._conflict is not None:
            return self._in_conflict()
        if self.rechecks() and not edited:
            return []
        changed = [entry.point for entry in self._changed().values()]
        return changed or self._job.rechecks(_RECHECKS_AFTER_EDIT if edited else 1)

    def on_conflict(self, points: Floats) -> list[Floats]:
        first = self._conflict is None
        if first or len(points) == 1:  # a rejected example explains any conflict
            self._conflict = points
        return self._in_conflict() if first else []

    def on_silence(self) -> list[Floats]:
        """A point that was answered before tells a dead oracle from a failing area."""
        job = self._job
        affordable = self.automatic and job.has_room(job.questions)
        return job.rechecks(1)[:1] if affordable else []

    def on_unanswered_recheck(self, entry: Entry) -> None:
        if self._conflict is None:
            self._unanswered = entry.calls[-1]

    @one_thread
    def require_none(self, thorough: bool = False) -> None:
        """`thorough` also sets all answers against each other, held-out examples included."""
        history = self._history
        if thorough and self._conflict is None:
            self._conflict = self._job.conflict()
        # An answer from an earlier run that now differs points to a change, not to flakiness.
        earlier = (history.answered[point].id <= history.inherited for point in self._changed())
        if self._conflict is not None and not any(earlier):
            raise violation(self._job.evidence(), self._conflict, history)
        if self._changed():
            raise changed_oracle(history)
        if self._unanswered is not None:
            raise OracleFailed(
                "the oracle no longer answers a question that it answered before. "
                f"Every answer is kept. It said:\n{self._unanswered.detail or 'skip'}"
            )

    def _changed(self) -> dict[bytes, Entry]:
        return {} if self._job.tolerates_flakiness else self._history.changed

    def _in_conflict(self) -> list[Floats]:
        """The fault may be the oracle's or an example's, and not the assumption's."""
        job, points = self._job, self._conflict
        if not self.automatic or points is None or len(points) == 1:
            return []
        entries = self._history.entries.values()
        rechecked = {key(entry.point) for entry in entries if entry.purpose is Purpose.RECHECK}
        new = [point for point in points[::-1] if key(point) not in rechecked]
        return new[: int(max(0, min(job.ceiling() - job.questions, len(new))))]
