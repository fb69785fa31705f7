"""What can go wrong, under one base class."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from askless.answers import Answered
    from askless.points import Floats


class AsklessError(Exception):
    """Base class. After a paid call, `answers` holds every (point, answer) pair so far.

    `steps` holds the message's advice, as pairs of words and a command. Either may be empty.
    """

    answers: Sequence[Answered] = ()
    steps: Sequence[tuple[str, str]] = ()


class InputError(AsklessError, ValueError):
    """The data, an option or a file cannot be used. The message names the cause."""


class AssumptionViolated(AsklessError):
    """No rule of the assumed shape gives these answers.

    `conflict` holds the few answers that cannot all be true and `points` their points.
    `criterion` is the one that is refuted, if there are several. `still_allowed` holds what can
    go on from these answers, each valid for `assume`. `in_logs` names columns in whose logarithms
    the same assumption still fits. The message is the `finding`, then advice.
    """

    conflict: Sequence[Answered] = ()
    points: Floats
    criterion: str | None = None
    still_allowed: Sequence[str] = ()
    in_logs: Sequence[str] = ()
    finding: str = ""


class ExampleRejected(AssumptionViolated):
    """The oracle says no to the example at position `row`."""

    row: int


class OracleFailed(AsklessError):
    """The oracle gives no answers, or no longer gives the ones that it gave before."""


class OracleFlaky(OracleFailed, AssumptionViolated):
    """The answers conflict, and asking again showed that the oracle changes its mind."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"this needs {module.partition('.')[0]}, which comes with the '{extra}' extra: "
            f'run pip install ".[{extra}]" in your clone of askless'
        ) from error
