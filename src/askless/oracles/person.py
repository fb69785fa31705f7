"""An oracle that is a person."""

from __future__ import annotations

from collections.abc import Callable

from askless.answers import Answer, Failure
from askless.arguments import Arguments, Values
from askless.oracles.protocol import Caller, CallFailed, Oracle, PointCaller, trace
from askless.points import Floats

_WORDS = {
    word: answer
    for answer in (Answer.YES, Answer.NO, Answer.SKIP)
    for word in (answer.value, answer.value[0])
}


class Undo(Exception):
    """The person takes back the last answer. The current question is still open."""


class Person(Oracle):
    """`ask(values)` shows a point and returns what was typed: yes, no, skip, undo or an initial."""

    automatic = False
    oracle_id = "person"

    def __init__(self, ask: Callable[[Values], str]) -> None:
        self._ask = ask

    def caller(self, arguments: Arguments, timeout: float | None) -> Caller:
        return _PersonCaller(self._ask, arguments)


class _PersonCaller(PointCaller):
    def __init__(self, ask: Callable[[Values], str], arguments: Arguments) -> None:
        self._ask = ask
        self._arguments = arguments

    def ask(self, point: Floats) -> Answer:
        while True:
            try:
                word = self._ask(self._arguments.values(point)).strip().lower()
            except Undo:
                raise
            except Exception as error:
                raise CallFailed(Failure.OTHER, trace(error)) from error
            if word in ("undo", "u"):
                raise Undo
            if word in _WORDS:
                return _WORDS[word]
