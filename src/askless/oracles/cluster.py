"""Running calls on Dask distributed."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from typing import Any

from askless.errors import InputError, import_extra
from askless.oracles.credentials import Secrets, masked
from askless.oracles.remote import release

_CONNECT_SECONDS = 10
_RELEASE_SECONDS = 5


class DaskExecutor(Executor):
    """Dask's own executor, and a way to end a run's processes on every worker."""

    def __init__(self, client: Any) -> None:
        self._client = client
        # Dask takes tasks to be pure by default, and would answer a repeated question from memory.
        self._executor = client.get_executor(pure=False)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._executor.submit(fn, *args, **kwargs)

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
        cause = Secrets(str(address)).scrub(str(error))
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
