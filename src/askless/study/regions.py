"""The job of learning a region."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from askless.answers import Answer
from askless.assumptions.choosing.jitter import jittered
from askless.assumptions.protocol import UNKNOWN, YES, Chooser, Closure, Guide, Pool
from askless.journal import Entry, History, Purpose, Task
from askless.journal.history import answers_of, points_of
from askless.points import Bools, Floats, distinct, key, locate, sample_positions
from askless.results import Evidence, Region, Run, Stop
from askless.results.coverage import HeldOutCoverage, examples_needed, most_missed
from askless.results.evidence import infer_anywhere
from askless.results.wording import counted, percent
from askless.space import collapsed_note
from askless.study.dependence import has_copies
from askless.study.evidence import evidence_of
from askless.study.holdout import HELD_OUT_SHARE, Split
from askless.study.job import Ask
from askless.study.proving import EPOCH, ProofJob, conflict_in
from askless.study.sampling import RegionSample

_LOOK_GROWTH = 1.2  # whether to stop is looked at each time the answers have grown by this factor
_SEARCH_POINTS = 4096
_SEARCH_PATIENCE = 1024  # without a budget; it finds a yes-set that fills 0.3% of the bounds
_WATCHED = 1000


class RegionJob(ProofJob):
    """Learns from most of the examples. The rest only join the finished region."""

    def __init__(self, history: History, has_budget: bool) -> None:
        task = history.task
        self._has_budget = has_budget
        self._split = Split.of(task.rows, task.drawn)
        self._example_keys = set(map(key, task.rows))
        learned = task.rows[self._split.learned & task.space.inside(task.rows)]
        self._examples = learned[distinct(learned)]
        self._given_keys = set(map(key, self._examples))
        self.held_out = (
            HeldOutCoverage(task.rows[self._split.held_out], task.delta, by_volume=False)
            if len(task.rows)
            else HeldOutCoverage.of_volume(task.space, task.delta)
        )
        self._leaked = self._held_out_seen_before(history)
        super().__init__(history)
        self._audited: tuple[int, Evidence, RegionSample] | None = None
        self._unchecked: Iterator[Floats] | None = None
        self._looked_at = -1
        self._verdict: Stop | None = None
        self._gain: tuple[int, float] | None = None

    def propose(self) -> Floats | None:
        return None if self._look() is not None else super().propose()

    def learn(self, entry: Entry) -> Floats | None:
        first = self.history.answered.get(key(entry.point)) is entry
        return entry.point[None] if first and self._rejects_example(entry) else super().learn(entry)

    def conflict(self) -> Floats | None:
        for entry in filter(self._rejects_example, self.history.answered.values()):
            return entry.point[None]
        return conflict_in(self.evidence().closure)

    def allows(self, points: Floats, before: int | None = None) -> Bools:
        examples = [point.tobytes() in self._given_keys for point in points + 0.0]
        return super().allows(points, before) & ~np.array(examples, dtype=bool)

    def audited(self) -> tuple[Closure, Guide]:
        evidence = self._under_audit()[1]
        return evidence.closure, evidence.guide

    def sample(self) -> RegionSample:
        return self._under_audit()[2]

    def affordable_audit(self, exact: bool) -> float:
        return np.inf

    def _under_audit(self) -> tuple[int, Evidence, RegionSample]:
        """The region with every example and every answer that is not from its own audit."""
        history = self.history
        if self._audited is None or self._audited[0] != history.lessons:
            lessons = [e for e in history.answered.values() if not (e.own and e.purpose.is_audit)]
            evidence = self._joined(lessons)
            self._audited = history.lessons, evidence, RegionSample(history, evidence.closure)
        return self._audited

    def evidence(self) -> Evidence:
        return self._joined(list(self.history.answered.values()))

    def examples_to_check(self) -> Floats:
        closure = self.audited()[0]
        supports = closure.points[closure.supports()]
        return supports[self.history.is_new(supports)]

    def audit_candidates(self, rng: np.random.Generator, count: int) -> Floats:
        closure = self.audited()[0]
        yeses = closure.points[closure.answers]
        if not len(yeses):
            return self.space.uniform(rng, count)
        count = min(count, 2048)
        first, second = yeses[rng.integers(len(yeses), size=(2, count))]
        between = first + rng.random((count, 1)) * (second - first) * ~self.space.categorical
        near = jittered(self.space, yeses, count, rng)
        return closure.space.snap(rng.permutation(np.vstack([between, near])))

    def progress(self) -> str:
        if self.only_audit_remains:
            return "the region is proved and only the audit remains: Ctrl-C keeps it"
        sample = self._watched()[:200]
        covered = _covers(self.closure, sample).sum()
        return f"covers about {covered / max(len(sample), 1):.0%} of a sample"

    def stop(self) -> Stop:
        if self.task.check_examples and len(self.examples_to_check()):
            return "budget"
        return self._why_learning_ended()

    def _has_stalled(self) -> bool:
        return self._why_learning_ended() == "plateau"

    def _why_learning_ended(self) -> Stop:
        verdict = self._look()
        if verdict is not None or not self._exhausted or self.history.learning():
            return verdict or "budget"
        uniform = self.space.uniform(np.random.default_rng(0), 256)
        if (infer_anywhere(self.closure, np.vstack([uniform, self._watched()])) != UNKNOWN).all():
            return "done"
        return "stuck" if self.history.unanswerable else "plateau"

    def coverage(self) -> float:
        return self.held_out.bound(self.closure)

    def result(self, run: Run) -> Region:
        coverage = self.coverage()
        stop = "done" if coverage >= 1 - self.task.epsilon and run.stop != "budget" else run.stop
        notes = (*self._notes(coverage, stop), *run.notes)
        run = replace(run, stop=stop, notes=notes, error_bound=self.sample().bound())
        return Region(self.evidence(), self.held_out, coverage, run)

    def _take_in(self, entry: Entry) -> None:
        super()._take_in(entry)
        self._unchecked = None

    def _closing_question(self) -> Ask | None:
        if (found := self.audit.final()) is not None or not self.task.check_examples:
            return found
        self._unchecked = self._unchecked or iter(self.examples_to_check())
        new = (point for point in self._unchecked if self.history.is_new(point[None])[0])
        return next(((point, Purpose.EXAMPLE) for point in new), None)

    def _new_chooser(self, rng: np.random.Generator, replaying: bool) -> Chooser:
        if len(self._examples):
            return self.guide.region_chooser(self._examples, rng)
        uniform = self.space.uniform(rng, _SEARCH_POINTS)
        if self.closure.answers.any():
            likely = uniform[self.guide.estimate(uniform) > 0][:_WATCHED]
            yeses = self.closure.points[self.closure.answers]
            return self.guide.region_chooser(np.vstack([likely, yeses]), rng)
        # Labelling points of the bounds finds a yes as fast as the assumption allows.
        low, high = self.space.lower, self.space.upper
        rows = np.vstack([self.space.snap(np.array([(low + high) / 2, high, low])), uniform])
        return self.guide.label_chooser(Pool(rows, self.closure.view()), rng)

    def _given(self) -> Floats:
        return self._examples

    def _learns_from(self, entry: Entry) -> bool:
        if entry.own and entry.purpose is Purpose.LEARN:
            return key(entry.point) not in self._given_keys
        # An audit, or an earlier answer about an example, could give a held-out example away.
        independent = not entry.purpose.is_audit and key(entry.point) not in self._example_keys
        aimed = self._leaked and entry.answer is Answer.YES
        return independent and not aimed and super()._learns_from(entry)

    def _held_out_seen_before(self, history: History) -> bool:
        """Whether earlier yeses may have been aimed at held-out examples, or at copies of them.

        They would overstate the coverage, so like those examples they only join at the end.
        """
        held_out = history.task.rows[self._split.held_out]
        held_out = held_out[locate(held_out, self._examples) < 0]
        known = [entry for entry in history.answered.values() if entry.purpose is Purpose.KNOWN]
        seen = [points_of(known, held_out.shape[1])]
        seen += [_rows_in_view(task, history.task) for task in history.other_tasks()]
        return any(has_copies(rows[locate(rows, self._examples) < 0], held_out) for rows in seen)

    def _starts_epoch(self, count: int) -> bool:
        if len(self._examples) or count % EPOCH == 0:
            return count % EPOCH == 0
        # With no examples the aim comes from the answers, so at first it is renewed more often.
        yeses = np.flatnonzero(answers_of(self.learned[:count]))
        return bool(len(yeses)) and int(count - yeses[0]).bit_count() == 1

    def _rejects_example(self, entry: Entry) -> bool:
        return entry.answer is Answer.NO and key(entry.point) in self._example_keys

    def _joined(self, entries: list[Entry]) -> Evidence:
        """Every example, and these answers."""
        examples = self.task.rows
        points = np.vstack([examples, self.points(entries)])
        unused = np.array([not self._learns_from(entry) for entry in entries], dtype=bool)
        held_out = np.concatenate([~self._split.learned, unused])
        everything = replace(
            evidence_of(self.history, points),
            space=self.space.widened(examples),
            held_out=locate(points, points[~held_out]) < 0,
            rows=np.concatenate([self.task.positions(), np.full(len(entries), -1)]),
        )
        kept = distinct(points)
        return everything.subset(kept[everything.space.inside(points[kept])])

    def _after(self, count: int) -> Closure:
        """The region after `count` answers, before any held-out example joins it."""
        return self.closure if count == len(self.learned) else self._closure_at(count)

    def _look(self) -> Stop | None:
        """Whether to stop. It is looked at after fixed counts, so a resumed run stops alike."""
        steps = math.floor(math.log(max(len(self.learned), 1) / 8, _LOOK_GROWTH))
        count = min(len(self.learned), math.ceil(8 * _LOOK_GROWTH**steps) if steps >= 0 else 0)
        if count != self._looked_at and self._verdict is None:
            self._looked_at = count
            self._verdict = "done" if self._reached(count) else self._plateau(count)
        return self._verdict

    def _reached(self, count: int) -> bool:
        task, held_out = self.task, self.held_out
        if most_missed(0, len(held_out.points), task.delta) > task.epsilon:
            return False
        closure = self._after(count)
        # A cheap look first: most runs are far from their goal.
        few = held_out.points[sample_positions(len(held_out.points), 128)]
        if not held_out.by_volume and (~_covers(closure, few)).mean() > 8 * task.epsilon:
            return False
        return held_out.bound(closure) >= 1 - task.epsilon

    def _plateau(self, count: int) -> Stop | None:
        """Without a budget: when 100 calls have lately added under epsilon / 2 of coverage."""
        if self._has_budget or count < 30 + 15 * len(self.space.flat.free):
            return None
        if not self.closure.answers.any():
            return "plateau" if count >= _SEARCH_PATIENCE else None
        watched = self._watched()
        covered = watched[_covers(self._after(count), watched)]
        gained = np.count_nonzero(~_covers(self._after(count // 2), covered))
        # Made-up points include bad ones, so they are measured against what is covered.
        whole = len(watched) if self._split.watched.sum() == len(watched) else max(len(covered), 1)
        self._gain = count - count // 2, gained / whole
        return "plateau" if gained / whole <= self.task.epsilon / 2 * (count / 2) / 100 else None

    def _watched(self) -> Floats:
        """Points like the good ones to come: examples if there are enough, else made-up ones."""
        examples = self.task.rows[self._split.watched]
        if len(examples) >= 50:
            return examples[sample_positions(len(examples), _WATCHED)]
        if not len(self._examples):
            return self.held_out.points[: 4 * _WATCHED]
        rng = np.random.default_rng(0)
        return self.space.snap(jittered(self.space, self._examples, _WATCHED, rng))

    def _notes(self, coverage: float, stop: Stop) -> Iterator[str]:
        task, held_out = self.task, self.held_out.points
        if not self.closure.answers.any():
            yield "No yes was found. Give one good example, or narrower bounds."
        elif stop == "plateau" and self._gain is not None:
            calls, gain = self._gain
            yield (
                f"The last {calls:,} calls added about {gain:.1%} of coverage, and as many again "
                "would likely add less. Give a budget to go on."
            )
        if task.gaps:
            yield f"{counted(len(task.gaps), 'example')} had an empty cell, and went unused."
        if collapsed := collapsed_note(self.space):
            yield collapsed
        if self._leaked:
            yield (
                "Earlier yeses are in the region but not in its coverage, since they may have been "
                "chosen with these examples in view."
            )
        if coverage >= 1 - task.epsilon or self.held_out.by_volume:
            return
        best = 1 - most_missed(0, len(held_out), task.delta)
        if self._split.dependence is not None:
            yield (
                f"The examples are not independent: {self._split.dependence}. So the coverage "
                f"rests on {counted(len(held_out), 'held-out example')}, which can show no more "
                f"than {percent(best)}."
            )
        elif best < 1 - task.epsilon:
            needed = math.ceil(examples_needed(task.epsilon, task.delta) / HELD_OUT_SHARE)
            yield (
                f"There are too few examples to show more than {percent(best)}: showing "
                f"{percent(1 - task.epsilon)} takes at least {needed:,}."
            )
        outside = np.count_nonzero(~self.space.inside(held_out)) / max(len(held_out), 1)
        if outside > task.epsilon / 2:
            yield (
                f"The bounds cap the coverage: {outside:.1%} of the held-out examples lie outside "
                "them. Give wider bounds."
            )


def _rows_in_view(earlier: Task, current: Task) -> Floats:
    """The rows that an earlier task may have aimed its questions at."""
    if earlier.columns.kinds != current.columns.kinds and current.space.categorical.any():
        return current.rows  # its levels have other codes, so take it to have seen everything
    if earlier.job != "region":
        return earlier.rows
    split = Split.of(earlier.rows, earlier.drawn)
    # A format 1 journal split dependent examples row by row, and so found another centre.
    certain = split.dependence is None or np.array_equal(earlier.space.centre, current.space.centre)
    return earlier.rows[split.learned] if certain else earlier.rows


def _covers(closure: Closure, points: Floats) -> Bools:
    return infer_anywhere(closure, points, YES) == YES
