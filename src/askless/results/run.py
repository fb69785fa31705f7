"""What a run spent, why it stopped and what its audit showed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

Stop = Literal["done", "budget", "plateau", "stuck"]

_STOPS: dict[Stop, str] = {
    "done": "",
    "budget": " It is cut short: more calls would decide more.",
    "plateau": " It stopped because more calls would buy little.",
    "stuck": " It stopped because what is left cannot be asked.",
}


@dataclass(frozen=True)
class Run:
    """`calls` and `audit_calls` count this run alone; `audited` counts earlier runs too.

    `audited_at_random` is how many of the audited points were drawn uniformly from the final
    result, which only they say something statistical about.
    """

    calls: int
    audit_calls: int
    stop: Stop
    audited: int
    audited_at_random: int
    notes: tuple[str, ...]

    def facts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("calls", "audit_calls", "stop", "notes")}


class Result:
    """What labels and regions have in common."""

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

    def _spent(self) -> str:
        audit = f", {self.audit_calls:,} of them for the audit" if self.audit_calls else ""
        return f"It took {counted(self.calls, 'call')}{audit}.{_STOPS[self.stop]}"

    def _audit(self) -> str:
        if not self.run.audited:
            return "Audit: no forced point has been put to the test."
        text = f"Audit: the oracle agreed on {counted(self.run.audited, 'forced point')}"
        text += ", counting earlier runs." if self.run.audited > self.audit_calls else "."
        if self.run.audited_at_random < 5:
            return f"{text} That is a test of the assumption, not a proof of it."
        share = 1 - 0.05 ** (1 / self.run.audited_at_random)
        return (
            f"{text} The {self.run.audited_at_random} drawn at random would have shown any flaw "
            f"as large as {share:.0%} (at 95%); a smaller one could go unseen."
        )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
