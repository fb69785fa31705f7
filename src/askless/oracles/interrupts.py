"""Noticing Ctrl-C from any thread, at the moment that it arrives.

Ctrl-C also reaches the programs that a Python oracle has started, and the oracle may take their
death for a no. Python runs its handler later, in the main thread, by when that no could be stored.
The wake-up descriptor is written at once.
"""

from __future__ import annotations

import signal
import socket
import threading
from contextlib import suppress

_ENDINGS = {getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP")}


class Interrupts:
    """Counts nothing if made outside the main thread, or if an event loop has the descriptor."""

    def __init__(self) -> None:
        self._reading, self._writing = socket.socketpair()
        self._reading.setblocking(False)
        self._writing.setblocking(False)
        self._lock = threading.Lock()
        self._count = 0
        self._listening = False
        with suppress(ValueError):
            previous = signal.set_wakeup_fd(self._writing.fileno(), warn_on_full_buffer=False)
            self._listening = previous == -1
            if not self._listening:
                signal.set_wakeup_fd(previous)

    def count(self) -> int:
        with self._lock, suppress(BlockingIOError):
            while self._listening:
                self._count += sum(number in _ENDINGS for number in self._reading.recv(4096))
        return self._count

    def close(self) -> None:
        with self._lock:
            if self._listening:
                signal.set_wakeup_fd(-1)
            self._listening = False
        self._reading.close()
        self._writing.close()
