"""An oracle that is a long-lived program, with one line in and one line out for each point."""

from __future__ import annotations

import os
from contextlib import suppress

from askless.answers import Failure, Outcome
from askless.oracles.child import Child, Slot, require_posix
from askless.oracles.command import Program, never_started
from askless.oracles.credentials import secrets_in
from askless.oracles.protocol import REPLY_LIMIT, Caller, CallFailed, PointCaller, Terms
from askless.oracles.replies import read_reply
from askless.oracles.template import split
from askless.points import Floats


class Server(Program):
    """A program that reads a line of JSON, prints one line with the answer, and reads again."""

    def check(self, terms: Terms) -> None:
        require_posix("a server")
        split(self._text)

    def caller(self, terms: Terms) -> Caller:
        return _ServerCaller(self._text, terms)


class _ServerCaller(PointCaller):
    """Pairs lines with questions by sending each question's first byte, a space, on its own.

    A server that has read the space has printed all it had to say before. So a banner is told from
    the first answer, and an answer counts only if it is the sole line between two such moments.
    """

    def __init__(self, text: str, terms: Terms) -> None:
        self._argv = split(text)
        self.secrets = secrets_in(text)
        self._terms, self._timeout = terms, terms.timeout
        self._slot = Slot()

    def ask(self, point: Floats) -> Outcome:
        with self._slot.use():
            child = self._listening_child()
            child.send(self._terms.columns.json_line(point))
            self._wait_for_line(child)
            try:
                return self._sole_answer(child, point)
            except CallFailed as error:
                # It did reply, so this is neither a time-out nor a crash that could mean no.
                raise CallFailed(Failure.OTHER, error.detail) from None

    def _wait_for_line(self, child: Child) -> None:
        try:
            if not child.wait(lambda: _has_line(child.out), self._timeout):
                crashed = child.code and not never_started(child)
                raise child.exit_failure(Failure.CRASH if crashed else Failure.OTHER)
        except CallFailed as error:
            if child.has_read_all():
                raise
            raise CallFailed(Failure.OTHER, f"the question was not read: {error.detail}") from None

    def _sole_answer(self, child: Child, point: Floats) -> Outcome:
        outcome = read_reply(child.out.lstrip().partition(b"\n")[0], point, self._terms)
        child.send(b" ")
        if not child.wait(child.has_read_all, self._timeout) and child.code:
            raise child.exit_failure(Failure.OTHER)
        if len(child.out) >= REPLY_LIMIT or b"\n" in child.out.strip():
            raise child.failure(
                Failure.OTHER,
                "the server printed more than one line for a question: send logs to standard error",
            )
        child.out.clear()
        return outcome

    def _listening_child(self) -> Child:
        if child := self._slot.child:
            with suppress(CallFailed):
                child.wait(lambda: True, self._timeout)
            if child.out.strip():
                raise child.failure(
                    Failure.OTHER, "the server printed a line that nobody asked for"
                )
        if child is None or child.code is not None:
            # Python holds back what it prints to a pipe, and the answer would never come.
            child = self._slot.start(self._argv, {**os.environ, "PYTHONUNBUFFERED": "1"})
            child.send(b" ")
            child.wait_to_start(child.has_read_all, self._timeout)
        child.out.clear()
        child.err.clear()
        return child

    def close(self) -> None:
        self._slot.close()


def _has_line(output: bytearray) -> bool:
    return b"\n" in output.lstrip() or len(output) >= REPLY_LIMIT
