"""What a run does about signals, and keeping that from the children that an oracle forks.

A forked child inherits its parent's handlers and wake-up descriptor. With them, ending a child
would raise KeyboardInterrupt there, and would count here as the end of the run.
"""

from __future__ import annotations

import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

_ENDINGS = {getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)}

_undo_in_child: list[Callable[[], object]] = []
_forking = threading.local()


@contextmanager
def ending_like_ctrl_c() -> Iterator[None]:
    """A scheduler's SIGTERM then ends the oracle's processes too."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    _undo_in_child.append(undo := partial(signal.signal, signal.SIGTERM, before))
    try:
        yield
    finally:
        _undo_in_child.remove(undo)
        undo()


class Interrupts:
    """Notices Ctrl-C from any thread, at the moment that it arrives.

    Ctrl-C also reaches the programs that a Python oracle has started, and the oracle may take
    their death for a no. Python runs its handler later, in the main thread, by when that no could
    be stored. The wake-up descriptor is written at once.

    It counts nothing if made outside the main thread, or if an event loop has the descriptor.
    """

    def __init__(self) -> None:
        self._reading, self._writing = socket.socketpair()
        self._reading.setblocking(False)
        self._writing.setblocking(False)
        self._lock = threading.Lock()
        self._count = 0
        self._listening = False
        self._stop_listening = partial(signal.set_wakeup_fd, -1)
        with suppress(ValueError):
            previous = signal.set_wakeup_fd(self._writing.fileno(), warn_on_full_buffer=False)
            self._listening = previous == -1
            if self._listening:
                _undo_in_child.append(self._stop_listening)
            else:
                signal.set_wakeup_fd(previous)

    def count(self) -> int:
        with self._lock, suppress(BlockingIOError):
            while self._listening:
                self._count += sum(number in _ENDINGS for number in self._reading.recv(4096))
        return self._count

    def close(self) -> None:
        with self._lock:
            if self._listening:
                _undo_in_child.remove(self._stop_listening)
                self._stop_listening()
            self._listening = False
        self._reading.close()
        self._writing.close()


def _before_fork() -> None:
    """Hold signals back: a child may be sent one before it has run a single line."""
    _forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, _ENDINGS)


def _after_fork() -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, _forking.mask)


def _in_child() -> None:
    for undo in reversed(_undo_in_child):
        undo()
    _after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_in_child)
