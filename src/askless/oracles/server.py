"""An oracle that is a long-lived program, with one line in and one line out for each point."""

from __future__ import annotations

import os
from contextlib import suppress

from askless.answers import Answer, Failure
from askless.arguments import Arguments, Values
from askless.oracles import versions
from askless.oracles.child import Child, Slot, require_posix
from askless.oracles.command import never_started
from askless.oracles.credentials import Secrets, masked
from askless.oracles.protocol import REPLY_LIMIT, Caller, CallFailed, Oracle, PointCaller
from askless.oracles.replies import read_reply
from askless.oracles.template import Template, as_text, split
from askless.points import Floats


class Server(Oracle):
    """A program that reads a line of JSON, prints one line with the answer, and reads again."""

    def __init__(self, command: Template) -> None:
        self._text = as_text(command)
        self.oracle_id = masked(self._text)

    def version(self) -> str:
        return versions.of_command(self._text)

    def check(self, arguments: Arguments) -> None:
        require_posix("a server")
        split(self._text)

    def caller(self, arguments: Arguments, timeout: float | None) -> Caller:
        return _ServerCaller(self._text, arguments, timeout)


class _ServerCaller(PointCaller):
    """Pairs lines with questions by sending each question's first byte, a space, on its own.

    A server that has read the space has printed all it had to say before. So a banner is told from
    the first answer, and an answer counts only if it is the sole line between two such moments.
    """

    def __init__(self, text: str, arguments: Arguments, timeout: float | None) -> None:
        self._argv = split(text)
        self._secrets = Secrets(text)
        self._arguments = arguments
        self._timeout = timeout
        self._slot = Slot()

    def ask(self, point: Floats) -> Answer:
        with self._slot.use():
            child = self._listening_child()
            child.send(self._arguments.json_line(point))
            self._wait_for_line(child)
            try:
                return self._sole_answer(child, self._arguments.values(point))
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

    def _sole_answer(self, child: Child, question: Values) -> Answer:
        answer = read_reply(child.out.lstrip().partition(b"\n")[0], question)
        child.send(b" ")
        if not child.wait(child.has_read_all, self._timeout) and child.code:
            raise child.exit_failure(Failure.OTHER)
        if len(child.out) >= REPLY_LIMIT or b"\n" in child.out.strip():
            raise child.failure(
                Failure.OTHER,
                "the server printed more than one line for a question: send logs to standard error",
            )
        child.out.clear()
        return answer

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

    def scrub(self, detail: str) -> str:
        return self._secrets.scrub(detail)

    def close(self) -> None:
        self._slot.close()


def _has_line(output: bytearray) -> bool:
    return b"\n" in output.lstrip() or len(output) >= REPLY_LIMIT
