"""What a journal holds: tasks, and questions with their calls."""

from __future__ import annotations

import hashlib
import json
import math
from dataclasses import dataclass, field, fields, replace
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np

from askless.answers import Answer, Answered, Measurements, Outcome
from askless.assumptions import registry
from askless.assumptions.protocol import Assumption
from askless.columns import Columns, Number
from askless.criteria import Criteria
from askless.minimizing.items import Items
from askless.points import Floats, Indices, blocks
from askless.space import Space

# Question i may be decided wrongly with probability delta * S / ((i + S) (i + S - 1)), which sums
# to delta. S is the number of questions that share the first half.
_ERROR_SPREAD = 100

DEFAULT_MAX_ERROR = 0.01


_DECISIVE = ("job", "assume", "space", "seed", "synthesize", "drawn")
_READERS: dict[str, Any] = {
    "assume": registry.from_json,
    "criteria": Criteria.from_json,
    "columns": lambda stored: (Items if "items" in stored else Columns).from_json(stored),
    "space": Space.from_json,
}


class Purpose(Enum):
    """Why a question was asked."""

    LEARN = "learn"
    KNOWN = "known"  # imported or corrected by the user
    RECHECK = "recheck"  # asked again, to see that the oracle has not changed
    EXAMPLE = "audit-example"
    PROBE = "audit-probe"
    BOUNDARY = "audit-boundary"
    OUTLYING = "audit-outlying"
    RANDOM = "audit-random"

    @property
    def is_audit(self) -> bool:
        return self.value.startswith("audit")


@dataclass(frozen=True, eq=False)
class Task:
    """One job on one table: all that is needed to go on with it in another process.

    `rows` are the complete rows to label, or the examples; `gaps` gives the positions in the input
    of the rows that have an empty cell. Examples from a drawing function come in three runs:
    `drawn` that are held out, a third as many that watch for a plateau, then those to learn from.
    `source` says where the table came from. The other fields are the options of the same names.
    """

    job: str
    assume: Assumption | registry.ByCriterion
    criteria: Criteria
    columns: Columns
    space: Space
    rows: Floats
    row_count: int
    seed: int
    synthesize: bool
    audit: int | None
    epsilon: float
    delta: float
    noise: float
    retries: int
    means_no: list[str]
    check_examples: bool
    source: dict[str, Any] | None
    drawn: int = 0
    max_error: float | None = None
    gaps: list[int] = field(default_factory=list)
    all_sets: bool = False
    keep: str = "yes"

    @property
    def target(self) -> float:
        """The error bound to aim for."""
        return self.max_error or DEFAULT_MAX_ERROR

    @property
    def stated_criteria(self) -> Criteria:
        """With no limits, a dict of assumptions says which booleans to expect."""
        if self.criteria.names or not isinstance(self.assume, dict):
            return self.criteria
        return Criteria.of_booleans(self.assume)

    def positions(self) -> Indices:
        """Where each complete row stands in the user's table."""
        return np.delete(np.arange(self.row_count + len(self.gaps)), self.gaps)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for tasks that ask the same questions. Stored journals hold it: never change it."""
        settings = self.settings()
        decisive = [settings[name] for name in _DECISIVE]
        if self.criteria.names:
            decisive.append(settings["criteria"])
        decisive += [kind.to_json() for kind in self.columns.kinds if not isinstance(kind, Number)]
        digest = hashlib.sha256(json.dumps(decisive).encode())
        for _, block in blocks(self.rows):
            digest.update(np.ascontiguousarray(block).data)
        return digest.hexdigest()

    def settings(self) -> dict[str, Any]:
        """All but the rows, as JSON."""
        plain = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "rows"}
        return plain | {name: plain[name].to_json() for name in _READERS}

    @classmethod
    def from_settings(cls, settings: dict[str, Any], cells: Floats) -> Task:
        parts: dict[str, Any] = {name: read(settings[name]) for name, read in _READERS.items()}
        if len(parts["columns"]) != parts["space"].width:
            raise ValueError("a task's columns and space differ")
        if settings["row_count"] and not len(cells):
            raise ValueError("a task has lost its rows")
        return cls(**settings | parts, rows=cells.reshape(-1, parts["space"].width))

    def lead_needed(self, question: int) -> int:
        """By how many calls one answer must lead the other: Wald's sequential test."""
        if not self.noise:
            return 1
        position = question + _ERROR_SPREAD
        allowed = self.delta * _ERROR_SPREAD / (position * (position - 1))
        return math.ceil(math.log(allowed) / math.log(self.noise / (1 - self.noise)))

    def judge(self, outcome: Outcome) -> Outcome:
        """Apply the limits to a call's measurements, and count a failure as a no if so declared."""
        outcome = self.criteria.judge(outcome)
        if outcome.cause is None:
            return outcome
        declared = outcome.cause.value in self.means_no
        return replace(outcome, answer=Answer.NO if declared else Answer.FAILED)


@dataclass(eq=False)
class Entry:
    """A question. `answer` is None while it is pending; `own` if the current task asked it.

    `lead` is by how many calls one answer must lead the other, which is 1 unless the oracle is
    noisy. `alone` if nothing else was being learned when it was asked. A withdrawn
    question was corrected or undone, and counts for nothing; the one that was told in
    its place `replaces` it. `lessons` and `stale_to` are those of the history when it was asked.
    `stored` holds its values as a journal has them, which another table may have no point for.
    """

    id: int
    point: Floats
    purpose: Purpose
    own: bool
    lead: int
    alone: bool
    withdrawn: bool = False
    replaces: int | None = None
    lessons: int | None = None
    stale_to: int = 0
    stored: list[Any] | None = None
    calls: list[Outcome] = field(default_factory=list)
    answer: Answer | None = None

    @property
    def is_answered(self) -> bool:
        return self.answer is Answer.YES or self.answer is Answer.NO

    @property
    def measurements(self) -> Measurements | None:
        """What the oracle returned when it gave the accepted answer."""
        agreeing = [call for call in self.calls if call.answer is self.answer]
        return agreeing[-1].measurements if agreeing else None


class Measured(Answered):
    """A (point, answer) pair that also carries its measurements, so that `known` loses none."""

    measurements: Measurements | None = None
