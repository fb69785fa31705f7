"""What to do after a refutation: what the answers still allow, and the command that goes on."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from askless.assumptions import registry
from askless.assumptions.layers import logs_that_fit
from askless.assumptions.protocol import Transcript
from askless.errors import InputError
from askless.journal import History
from askless.results import Evidence
from askless.results.wording import listed

Step = tuple[str, str]  # words, and the command that they lead up to

_CALLS = {
    "labels": ("label", "rows"),
    "region": ("learn_region", "examples"),
    "minimize": ("minimize", "items"),
}
_ASSUMING = ("--assume", "--up", "--down")
_ESTIMATE = "estimate the labels with no assumption, and bound the errors"


def stated_for(evidence: Evidence, criterion: str | None) -> Any:
    assume = evidence.assume
    return assume.get(criterion or "", assume) if isinstance(assume, dict) else assume


def still_allowed(evidence: Evidence, history: History, criterion: str | None) -> list[str]:
    """Values for `assume`. "none" is first, since the answers only fail to refute the others."""
    allowed = ["none"] * (history.task.job == "labels")
    for shape in _shapes(evidence, criterion):
        assume = shape
        if criterion is not None and len(evidence.named_criteria) > 1:
            stated = {name: stated_for(evidence, name) for name in evidence.named_criteria}
            assume = registry.ByCriterion(stated | {criterion: shape})
        if str(assume) != str(evidence.assume) and _fits(replace(evidence, assume=assume)):
            allowed.append(str(assume))
    return allowed


def in_logs(evidence: Evidence) -> list[str]:
    """The columns in whose logarithms the same assumption fits every answer, if there are any."""
    transcript = Transcript(evidence.space, evidence.points, evidence.answers, evidence.headroom)
    return logs_that_fit(evidence.assume, transcript, evidence.columns, evidence.criteria.names)


def as_text(steps: Sequence[Step]) -> str:
    lines = (line for words, command in steps for line in (words, command and f"  {command}"))
    return "\n".join(filter(None, lines))


def on_refutation(history: History, allowed: Sequence[str], logs: Sequence[str]) -> list[Step]:
    shapes = [assume for assume in allowed if assume != "none"]
    steps = [(f"To {_ESTIMATE}:", _how(history, "none"))] if "none" in allowed else []
    words = f"The answers so far still allow: {' or '.join(shapes)}. To try that:"
    steps += [(words * (not at), _how(history, assume)) for at, assume in enumerate(shapes)]
    if logs:
        words = f"The same assumption still fits in the logarithm of {listed(logs)}:"
        steps.append((words, _how(history, None, logs)))
    if steps:
        return [*steps, ("Every answer is kept, and is used again.", "")]
    words = (
        "No other assumption fits these answers either. Try narrower bounds, other columns, or a "
        "wider margin if the oracle rounds its input."
    )
    return [(words, "")]


def on_flakiness(history: History) -> list[Step]:
    task, lines = history.task, []
    if not all(entry.alone for entry in history.entries.values()):
        lines.append(
            "Calls ran side by side: if they share a file or other state, run fewer workers "
            "(--workers 1) on a new journal."
        )
    if task.noise:
        lines.append(f"It errs more often than noise={task.noise:g} allows: give a higher rate.")
    elif not lines:
        lines.append(
            "Give noise= (--noise), the share of its answers that are wrong, to ask again."
        )
    steps = [(" ".join(lines), "")]
    if task.job == "labels":
        steps.append((f"If it only wavers near its boundary, {_ESTIMATE}:", _how(history, "none")))
    return steps


def resuming(history: History) -> Step:
    """How to go on with a run that did not finish."""
    journal = history.journal
    if journal is not None and (command := journal.command()):
        words = "This goes on from the answers so far:"
        return words, _command_with(command, ("--budget",))
    words = "Make the same call again, with the same journal and a larger budget or none:"
    job, data = _CALLS[history.task.job]
    return words, f"askless.{job}({data}, oracle, ..., journal={journal and journal.path.name!r})"


def _command_with(command: Sequence[str], dropped: Sequence[str], *added: str) -> str:
    """A stored command line without some flags and their values, and with others."""
    kept, words = [], iter(command)
    for word in words:
        if word in dropped:
            next(words, None)
        elif word.partition("=")[0] not in dropped:
            kept.append(word)
    return shlex.join(["askless", *kept, *added])


def _how(history: History, assume: str | None, logs: Sequence[str] = ()) -> str:
    journal = history.journal
    if journal is not None and (command := journal.command()):
        if assume is None:
            return _command_with(command, (), *(word for name in logs for word in ("--log", name)))
        return _command_with(command, _ASSUMING, "--assume", assume)
    job, data = _CALLS[history.task.job]
    options = f"assume={assume or str(history.task.assume)!r}" + f", log={list(logs)}" * bool(logs)
    if history.task.criteria.names:
        options += f", passes={str(history.task.criteria)!r}"
    kept = "known=error.answers" if journal is None else f"journal={str(journal.path)!r}"
    return f"askless.{job}({data}, oracle, {options}, {kept})"


def _shapes(evidence: Evidence, criterion: str | None) -> Iterator[Any]:
    # Imported here, so that a run that is not refuted loads only its own assumption.
    from askless.assumptions.combined.pair import stated_directions
    from askless.assumptions.monotone import Monotone
    from askless.assumptions.monotone.directions import directions_to_offer

    stated, space = stated_for(evidence, criterion), evidence.space
    if stated.name == "one-of":  # its points only number the tests
        return
    yield from map(registry.parse, ("halfspace", "convex"))
    points, answers = evidence.points, evidence.answers
    if criterion is not None:
        headroom = evidence.headroom[:, evidence.criteria.names.index(criterion)]
        points, answers = points[~np.isnan(headroom)], headroom[~np.isnan(headroom)] > 0
    if directions := directions_to_offer(space, points, answers, stated_directions(stated, space)):
        yield Monotone(directions)


def _fits(evidence: Evidence) -> bool:
    try:
        return evidence.closure.conflict() is None
    except InputError:  # as for too many columns
        return False
