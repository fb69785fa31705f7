"""Running calls on Dask distributed."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from askless.errors import InputError, OracleFailed, import_extra
from askless.oracles.credentials import masked, scrub, secrets_in
from askless.oracles.remote import release

_CONNECT_SECONDS = 10
_RELEASE_SECONDS = 5
_WATCH_SECONDS = 0.1
_LOST = "the connection to the Dask scheduler was lost. Every answer so far is kept"


class DaskExecutor(Executor):
    """Dask's own executor, and a way to end a run's processes on every worker.

    When its scheduler is lost, Dask cancels some calls and leaves others pending for ever.
    """

    def __init__(self, client: Any) -> None:
        self._client = client
        # Dask takes tasks to be pure by default, and would answer a repeated question from memory.
        self._executor = client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self._connection = client.scheduler_comm
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if self._is_lost():
            raise OracleFailed(_LOST)
        task = self._executor.submit(fn, *args, **kwargs)
        future: Future[Any] = Future()
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        future.add_done_callback(lambda _: task.cancel())
        task.add_done_callback(partial(self._pass_on, future))
        return future

    def _pass_on(self, future: Future[Any], task: Future[Any]) -> None:
        with suppress(InvalidStateError):  # it was cancelled, or has failed already
            try:
                future.set_result(task.result())
            except BaseException as error:
                future.set_exception(OracleFailed(_LOST) if self._is_lost() else error)

    def _is_lost(self) -> bool:
        """A client that connects again has forgotten its calls."""
        return (
            self._client.status != "running" or self._client.scheduler_comm is not self._connection
        )

    def _watch(self) -> None:
        while self._client.status != "closed" or self._pending:
            time.sleep(_WATCH_SECONDS)
            for future in self._pending.copy() if self._is_lost() else ():
                with suppress(InvalidStateError):
                    future.set_exception(OracleFailed(_LOST))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._executor.shutdown(wait=wait and not cancel_futures)

    def release(self, token: str) -> None:
        # A cluster that has gone has nothing left to end, and must not hide the run's result.
        with suppress(Exception):
            client = self._client
            ending = {"on_error": "ignore", "asynchronous": True}
            client.sync(
                lambda: client.run(release, token, **ending), callback_timeout=_RELEASE_SECONDS
            )


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """An Executor on the Dask scheduler at `address`. Leaving it leaves the cluster running."""
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        cause = scrub(str(error), secrets_in(str(address)))
        raise InputError(
            f"no Dask scheduler answers at {masked(str(address))} ({cause}): give the address "
            "that `dask scheduler` prints, as in tcp://host:8786"
        ) from None
    try:
        _check_workers(client)
        yield DaskExecutor(client)
    finally:
        client.close()


def _check_workers(client: Any) -> None:
    def has_askless() -> bool:  # nested, so that it is sent whole and not by its name
        import importlib.util

        return importlib.util.find_spec("askless") is not None

    found = client.run(has_askless, on_error="ignore")
    if lacking := sorted(worker for worker, has in found.items() if not has):
        raise InputError(
            f"askless is not installed on the Dask workers {lacking}: install it there"
        )
    if not found:
        logging.getLogger("askless").warning("the Dask cluster has no workers yet; calls will wait")
