"""Workers on a Dask cluster."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from typing import Any

from llmlimits.scoring.errors import InputError
from llmlimits.workers import Result, Workers

_SECONDS_TO_CONNECT = 10
_SECONDS_WITHOUT_WORKERS = 600
_SECONDS_BETWEEN_LOOKS = 0.5


class _ClusterLost(Exception):
    pass


class _WatchedExecutor(Executor):
    """Fails its tasks once the scheduler or all workers are gone. Dask's would wait for ever."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self._ended = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, task: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        if self._client.status != "running":
            raise _ClusterLost("its scheduler has gone")
        future: Future[Result] = self._executor.submit(task, *args, **kwargs)
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._ended.set()

    def _watch(self) -> None:
        loss, staffed = None, time.monotonic()
        while not self._ended.wait(_SECONDS_BETWEEN_LOOKS):
            if self._client.status != "running":
                loss = "its scheduler has gone"
            elif self._has_workers():
                staffed = time.monotonic()
            elif time.monotonic() - staffed > _SECONDS_WITHOUT_WORKERS:
                loss = f"it has had no worker for {_SECONDS_WITHOUT_WORKERS} seconds"
            for future in self._pending.copy() if loss else ():
                with suppress(InvalidStateError):
                    future.set_exception(_ClusterLost(loss))

    def _has_workers(self) -> bool:
        with suppress(Exception):  # The scheduler has just gone, which the next look sees.
            return bool(self._client.nthreads())
        return False


@contextmanager
def dask_workers(address: str, number: int | None) -> Iterator[Workers]:
    """`number` is how many to keep busy: by default, the threads that the cluster has now."""
    try:
        import distributed
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install ".[dask]"') from None
    try:
        # A client would wait for ever at a port that listens, but is not a scheduler's.
        asyncio.run(asyncio.wait_for(_greet(address), _SECONDS_TO_CONNECT))
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, MemoryError) as failure:
        raise InputError(
            f"no Dask scheduler answers at {address} ({str(failure) or 'timed out'}). "
            "`dask scheduler` prints its address."
        ) from None
    # These log a traceback for each task that a lost scheduler leaves behind.
    for chatty in ("distributed.client", "tornado.application"):
        logging.getLogger(chatty).setLevel(logging.CRITICAL)
    with client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("Waiting for a worker to join %s.", address)
        try:
            client.wait_for_workers(1, timeout=_SECONDS_WITHOUT_WORKERS)
        except TimeoutError:
            raise InputError(f"no worker joined. Start one: dask worker {address}") from None
        try:
            with _WatchedExecutor(client) as executor:
                yield Workers(executor, number or sum(client.nthreads().values()))
        except (distributed.KilledWorker, CancelledError, _ClusterLost) as failure:
            raise InputError(
                f"the cluster failed: {str(failure) or 'it has shut down'}\n"
                "Any earlier build is unchanged, and the same command resumes a large one."
            ) from None


async def _greet(address: str) -> None:
    from distributed import Security
    from distributed.comm import connect

    connection = await connect(address, **Security().get_connection_args("client"))
    await connection.close()
