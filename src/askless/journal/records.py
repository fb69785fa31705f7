"""What a journal holds: tasks, and questions with their calls."""

from __future__ import annotations

import hashlib
import json
import math
from dataclasses import dataclass, field, fields, replace
from enum import Enum
from functools import cached_property
from typing import Any, Literal

import numpy as np

from askless.answers import Answer, Outcome
from askless.assumptions import registry
from askless.assumptions.protocol import Assumption
from askless.points import Floats, blocks
from askless.space import Space

# Question i may be decided wrongly with probability delta * S / ((i + S) (i + S - 1)), which sums
# to delta. S is the number of questions that share the first half.
_ERROR_SPREAD = 100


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

    `rows` are the rows to label, or the examples. Examples from a drawing function come in three
    runs: `drawn` that are held out, a third as many that watch for a plateau, then those to learn
    from. `source` says where a table too large to store can be read again.
    """

    job: Literal["labels", "region"]
    assumption: Assumption
    space: Space
    rows: Floats
    row_count: int
    named: bool
    integer: bool
    seed: int
    synthesize: bool
    audit: int
    epsilon: float
    delta: float
    noise: float
    retries: int
    means_no: list[str]
    check_examples: bool
    drawn: int
    source: dict[str, Any] | None

    @cached_property
    def fingerprint(self) -> str:
        """Equal for tasks that ask the same questions."""
        settings = self.settings()
        decisive = ("job", "assumption", "space", "seed", "synthesize", "drawn")
        digest = hashlib.sha256(json.dumps([settings[name] for name in decisive]).encode())
        for _, block in blocks(self.rows):
            digest.update(np.ascontiguousarray(block).data)
        return digest.hexdigest()

    def settings(self) -> dict[str, Any]:
        """All but the rows, as JSON."""
        plain = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "rows"}
        return plain | {"assumption": self.assumption.to_json(), "space": self.space.to_json()}

    @classmethod
    def from_settings(cls, settings: dict[str, Any], cells: Floats) -> Task:
        space = Space.from_json(settings["space"])
        assumption = registry.from_json(settings["assumption"])
        rows = cells.reshape(-1, space.width)
        parts: dict[str, Any] = {"assumption": assumption, "space": space, "rows": rows}
        return cls(**settings | parts)

    def lead_needed(self, question: int) -> int:
        """By how many calls one answer must lead the other: Wald's sequential test."""
        if not self.noise:
            return 1
        position = question + _ERROR_SPREAD
        allowed = self.delta * _ERROR_SPREAD / (position * (position - 1))
        return math.ceil(math.log(allowed) / math.log(self.noise / (1 - self.noise)))

    def as_declared(self, outcome: Outcome) -> Outcome:
        """A failure is a no only if that was declared when the call was made, and still is."""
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
    its place `replaces` it.
    """

    id: int
    point: Floats
    purpose: Purpose
    own: bool
    lead: int
    alone: bool
    withdrawn: bool = False
    replaces: int | None = None
    calls: list[Outcome] = field(default_factory=list)
    answer: Answer | None = None

    @property
    def is_answered(self) -> bool:
        return self.answer is Answer.YES or self.answer is Answer.NO
