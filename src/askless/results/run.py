"""What a run spent, why it stopped and how far its result can be trusted."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from typing import Any, Literal

from askless.results import wording

Stop = Literal["done", "budget", "plateau", "stuck"]


@dataclass(frozen=True)
class Run:
    """`calls` and `audit_calls` count this run alone; `total_calls` and `audited` earlier ones too.

    `audited_at_random` counts the draws that back the `error_bound`. `questions` is how many the
    journal held, which tells `verify` what the result rests on. `noise` and `means_no` are the
    options that change what an answer is worth. `last_failure` is the oracle's own error output,
    which may hold a secret: it is never saved, and never goes into a report.
    """

    calls: int
    audit_calls: int
    stop: Stop
    audited: int
    audited_at_random: int
    notes: tuple[str, ...]
    total_calls: int = 0
    questions: int | None = None
    error_bound: float = 1.0
    max_error: float = 0.01
    delta: float = 0.05
    noise: float = 0.0
    means_no: tuple[str, ...] = ()
    last_failure: str = ""

    def facts(self) -> dict[str, Any]:
        facts = asdict(self)
        del facts["last_failure"]
        return facts


class Result(ABC):
    """What every result has. Its summary, its JSON and its pages all come from its `facts`."""

    run: Run

    @property
    def calls(self) -> int:
        """Every call of this run, the audit's included."""
        return self.run.calls

    @property
    def audit_calls(self) -> int:
        return self.run.audit_calls

    @property
    def stop(self) -> Stop:
        return self.run.stop

    @property
    def notes(self) -> tuple[str, ...]:
        return self.run.notes

    @property
    def error_bound(self) -> float:
        """With probability 1 - `delta`, at most this share is wrong, whatever the oracle's shape.

        For labels it is a share of all rows. For a region it is a share of the points that it
        accepts, among points drawn like the examples, or uniformly if there were none.
        """
        return self.run.error_bound

    @abstractmethod
    def facts(self) -> dict[str, Any]:
        """The summary as JSON."""

    @abstractmethod
    def sentences(self) -> list[str]:
        """What was found, what it cost and how far to trust it."""

    def summary(self) -> str:
        """What was found, what it cost and how far to trust it, in a few lines."""
        failure = self.run.last_failure.strip().splitlines()[-1:]
        said = [f"The last failure: {line}" for line in failure]
        return "\n".join(
            [*self.sentences(), *wording.caveats(self.run.facts()), *self.notes, *said]
        )
