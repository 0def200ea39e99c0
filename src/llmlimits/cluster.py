"""Workers on a Dask cluster."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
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
        # A client would wait for ever at a port that listens, but is not a scheduler's.
        asyncio.run(asyncio.wait_for(_greet(address), _SECONDS_TO_CONNECT))
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, MemoryError) as failure:
        raise InputError(
            f"no Dask scheduler answers at {address} ({str(failure) or 'timed out'}). "
            "`dask scheduler` prints its address."
        ) from None
    with client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("Waiting for a worker to join %s.", address)
        try:
            client.wait_for_workers(1, timeout=_SECONDS_TO_FIRST_WORKER)
        except TimeoutError:
            raise InputError(f"no worker joined. Start one: dask worker {address}") from None
        try:
            executor = client.get_executor(pure=False)
            yield Workers(executor, number or sum(client.nthreads().values()))
        except (distributed.KilledWorker, CancelledError) as failure:
            raise InputError(
                f"the cluster failed: {str(failure) or 'it has shut down'}\n"
                "Any earlier build is unchanged, and the same command resumes a large one."
            ) from None


async def _greet(address: str) -> None:
    from distributed import Security
    from distributed.comm import connect

    connection = await connect(address, **Security().get_connection_args("client"))
    await connection.close()
