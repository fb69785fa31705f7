"""Running a Python oracle in a worker process, which a time-out can end.

The worker is a fresh interpreter that never imports the user's main script, so that script needs
no guard. Each message, in either direction, is one line: a pickle in base 64.
"""

from __future__ import annotations

import base64
import json
import pickle
import sys
import time
from dataclasses import dataclass
from typing import Any

from askless.answers import Failure, Outcome
from askless.errors import InputError
from askless.oracles.child import Child, Slot
from askless.oracles.credentials import scrub
from askless.oracles.protocol import Caller, CallFailed, Oracle, Terms, failed, trace
from askless.points import Floats

# The pipes move aside before any import, so that nothing the oracle prints or reads meets them.
_BOOT = """\
import os, sys
pipes = os.dup(0), os.dup(1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
import json
sys.path[:], sys.argv[:] = json.loads(sys.argv[1])
from askless.oracles.isolation import serve
serve(*pipes)
"""
_BUILD = "build"


@dataclass(frozen=True)
class Recipe:
    """All that a worker needs to make its caller. `isolated` asks for a worker process."""

    oracle: Oracle
    terms: Terms
    isolated: bool

    def caller(self) -> Caller:
        if self.isolated:
            return ProcessCaller(self.pickled(), self.terms.timeout)
        return self.oracle.caller(self.terms)

    def pickled(self) -> bytes:
        from askless.oracles.pickling import dumps

        try:
            return dumps(self)
        except Exception as error:
            raise unsendable(f"{type(error).__name__}: {error}") from error


def unsendable(cause: str) -> InputError:
    return InputError(
        "the oracle cannot be sent to another process, as a time-out, worker processes and process "
        "pools require. Build what it holds inside askless.PerWorker(build). "
        f"The cause: {scrub(cause)}"
    )


class ProcessCaller(Caller):
    """Calls in a process of its own, which is started again after a crash or a time-out."""

    def __init__(self, recipe: bytes, timeout: float | None) -> None:
        self._recipe = recipe
        self._timeout = timeout
        self._slot = Slot(keep=sys.maxsize)
        self._built = False

    def check(self) -> None:
        """Start the process and load the oracle there, or raise InputError."""
        try:
            with self._slot.use():
                self._started_child()
        except CallFailed as error:
            raise unsendable(error.detail) from None

    def call(self, points: Floats) -> list[Outcome]:
        start = time.perf_counter()
        try:
            with self._slot.use():
                child = self._started_child()
                if not self._built:
                    self._set_up(child, _BUILD)
                    self._built = True
                return self._exchange(child, points)
        except CallFailed as error:
            seconds = (time.perf_counter() - start) / len(points)
            # Any point of a batch may be the cause, so none of them may be declared a no.
            cause = error.cause if len(points) == 1 else Failure.OTHER
            return [failed(cause, error.detail, seconds)] * len(points)

    def _exchange(self, child: Child, points: Floats) -> list[Outcome]:
        child.err.clear()
        child.send(_encode(points))
        if not child.wait(lambda: child.out.endswith(b"\n"), self._timeout):
            child.out.clear()
            raise child.exit_failure(Failure.CRASH)
        if isinstance(reply := _take(child), InputError):
            raise reply
        return reply

    def _started_child(self) -> Child:
        child = self._slot.child
        if child is None or child.code is not None:
            paths = [entry for entry in sys.path if isinstance(entry, str)]
            context = json.dumps([paths, sys.argv])
            argv = [sys.executable, "-P", "-u", "-X", "faulthandler", "-c", _BOOT, context]
            child, self._built = self._slot.start(argv), False
            self._set_up(child, self._recipe)
        return child

    def _set_up(self, child: Child, message: object) -> None:
        child.send(_encode(message))
        child.wait_to_start(lambda: child.out.endswith(b"\n"), self._timeout)
        if problem := _take(child):
            raise CallFailed(Failure.OTHER, problem)

    def close(self) -> None:
        self._slot.close(gently=True)


def serve(reading: int, writing: int) -> None:
    """The worker process: a recipe, the order to build, then points until the input ends."""
    with open(reading, "rb") as requests, open(writing, "wb") as replies:

        def receive() -> Any:
            line = requests.readline()
            return pickle.loads(base64.b64decode(line)) if line else None

        def send(message: object) -> None:
            replies.write(_encode(message))
            replies.flush()

        try:
            recipe: Recipe = pickle.loads(receive())
            caller = recipe.oracle.caller(recipe.terms)
            send(None)
            if receive() == _BUILD:
                caller.prepare()
                send(None)
        except Exception as error:
            send(error.detail if isinstance(error, CallFailed) else trace(error))
            return
        while (points := receive()) is not None:
            try:
                send(caller.call(points))
            except InputError as error:
                send(error)


def _encode(message: object) -> bytes:
    return base64.b64encode(pickle.dumps(message)) + b"\n"


def _take(child: Child) -> Any:
    message = pickle.loads(base64.b64decode(child.out))
    child.out.clear()
    return message
