"""An oracle that is a person."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from contextlib import suppress

from askless.answers import Answer, Failure, Outcome, outcome_of
from askless.columns import Values
from askless.criteria import Criteria
from askless.oracles.protocol import Caller, CallFailed, Oracle, PointCaller, Terms, trace
from askless.points import Floats

_WORDS = {
    word: answer
    for answer in (Answer.YES, Answer.NO, Answer.SKIP)
    for word in (answer.value, answer.value[0])
}


class Undo(Exception):
    """The person takes back the last answer. The current question is still open."""


class Person(Oracle):
    """`ask(values, wanted)` shows a point and what may be typed, and returns what was typed."""

    automatic = False
    oracle_id = "person"

    def __init__(self, ask: Callable[[Values, str], str]) -> None:
        self._ask = ask

    def caller(self, terms: Terms) -> Caller:
        return _PersonCaller(self._ask, terms)


class _PersonCaller(PointCaller):
    def __init__(self, ask: Callable[[Values, str], str], terms: Terms) -> None:
        self._ask, self._terms = ask, terms
        measured = f"{' '.join(terms.criteria.names)}, or " if terms.criteria.names else ""
        self._wanted = f"{measured}yes, no, skip or undo"

    def ask(self, point: Floats) -> Outcome:
        while True:
            try:
                text = self._ask(self._terms.columns.json_values(point), self._wanted).strip()
            except Undo:
                raise
            except Exception as error:
                raise CallFailed(Failure.OTHER, trace(error)) from error
            if text.lower() in ("undo", "u"):
                raise Undo
            if text.lower() in _WORDS:
                return Outcome(_WORDS[text.lower()])
            outcome = self._terms.criteria.judge(_measured(text, self._terms.criteria))
            if outcome.answer is not Answer.FAILED:
                return outcome


def _measured(text: str, criteria: Criteria) -> Outcome:
    """From "0.93 0.02" in the order of the criteria, or from "yield=0.93, impurity=0.02".

    A comma parts values only before a space or a name, since "0,5" may be one number.
    """
    pairs = re.findall(r"\s*([^=,]+?)\s*=\s*(\S+?)(?:,(?!\d)|\s|$)", text)
    words = re.split(r",?\s+", text)
    if not pairs and len(words) == len(criteria.names):
        pairs = list(zip(criteria.names, words, strict=True))
    return outcome_of({name: _value(word) for name, word in pairs if criteria.names})


def _value(word: str) -> float | bool:
    with suppress(ValueError):
        return float(word)
    answer = _WORDS.get(word.lower(), Answer.of_text(word))
    return answer is Answer.YES if answer in (Answer.YES, Answer.NO) else math.nan
