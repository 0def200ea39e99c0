"""Workers on a Dask cluster."""

import logging
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager

from llmlimits.scoring.errors import InputError
from llmlimits.workers import Workers

_SECONDS_TO_CONNECT = 10
_SECONDS_TO_FIRST_WORKER = 600


@contextmanager
def dask_workers(address: str, number: int | None) -> Iterator[Workers]:
    """`number` is how many to keep busy: by default, the threads that the cluster has now."""
    try:
        import distributed
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install ".[dask]"') from None
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as failure:
        raise InputError(
            f"no Dask scheduler answers at {address}: {failure}. `dask scheduler` prints where."
        ) from None
    with client:
        if not client.nthreads():
            logging.warning("Waiting for a worker to join %s.", address)
        try:
            client.wait_for_workers(1, timeout=_SECONDS_TO_FIRST_WORKER)
        except TimeoutError:
            raise InputError(f"no worker joined. Start one: dask worker {address}") from None
        try:
            executor = client.get_executor(pure=False)
            yield Workers(executor, number or sum(client.nthreads().values()))
        except (distributed.KilledWorker, CancelledError) as failure:
            raise BrokenExecutor(f"the cluster failed: {failure or 'it was shut down'}") from None
