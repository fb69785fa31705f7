"""Keeping linear algebra on one thread while askless computes, and only then.

The matrices here are small. When other work wants the cores, as an oracle's does, BLAS threads
spend their time waiting for each other, and a run takes twenty times as long.
"""

from __future__ import annotations

import threading
from contextlib import ContextDecorator
from functools import cache
from typing import Any


@cache
def _libraries() -> list[Any]:
    import scipy.linalg  # noqa: F401  (it loads a BLAS of its own, which must be found too)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


class _OneThread(ContextDecorator):
    """The setting is the whole process's, so the last to leave restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._before: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._before = [library.get_num_threads() for library in _libraries()]
                for library in _libraries():
                    library.set_num_threads(1)
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                for library, count in zip(_libraries(), self._before, strict=True):
                    library.set_num_threads(count)


one_thread = _OneThread()
