"""Telling a command's noes from a failure that ends with the same exit code.

No single call can: a test may explain its no on standard error, as a job submitter explains that
it is down. A run in which every answer is such a no is stopped, and the user is asked.
"""

from __future__ import annotations

from askless.answers import Answer, Outcome
from askless.errors import OracleFailed
from askless.journal import Entry, History, Purpose

_PATIENCE = 20  # such noes in a row from the start. Where yeses are common, one comes far sooner


def require_real_noes(history: History, at_end: bool) -> None:
    noes = _doubtful_noes(history)
    if len(noes) >= (1 if at_end else _PATIENCE):
        raise OracleFailed(
            f"every answer so far ({len(noes)}) is a no that came with error output, so the "
            "command may be failing. If so, mend it and run again: these noes are then dropped. "
            "If they are real, add --trust-no-code (trust_no_code=True), which keeps them. "
            f"The command last {noes[-1][1].detail}"
        )


def drop_doubtful_noes(history: History) -> bool:
    """Set aside an earlier run's answers if all are such noes. True if there were any."""
    noes = _doubtful_noes(history)
    with history.transaction():
        for entry, _ in noes:
            history.withdraw(entry.point)
    return bool(noes)


def _doubtful_noes(history: History) -> list[tuple[Entry, Outcome]]:
    """None once the oracle has given any other yes or no."""
    noes = []
    for entry, outcome in history.calls:
        if entry.withdrawn or entry.purpose is Purpose.KNOWN or outcome.cause is not None:
            continue
        if outcome.answer is Answer.NO and outcome.detail:
            noes.append((entry, outcome))
        elif outcome.answer is not Answer.SKIP:
            return []
    return noes
