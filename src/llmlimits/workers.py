"""Where tasks run: in this process, or in a pool of them. Rows are the same either way."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, ParamSpec, TypeVar

from llmlimits.scoring.startup import skip_pandas

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")

# With less work than this, starting a process takes longer than it saves.
_SECONDS_PER_WORKER = 1


class InlineExecutor(Executor):
    def submit(
        self,
        task: Callable[Arguments, Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Future[Result]:
        done: Future[Result] = Future()
        done.set_result(task(*args, **kwargs))
        return done


@dataclass
class _CheckingExecutor(Executor):
    executor: Executor
    check: Callable[[], object]

    def submit(self, task: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return self.executor.submit(_run_checked, self.check, partial(task, *args, **kwargs))


def _run_checked(check: Callable[[], object], task: Callable[[], Result]) -> Result:
    check()
    return task()


class Workers(NamedTuple):
    executor: Executor
    number: int

    def map(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Each item's result, in order. Only a few items are held at a time."""
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(self.executor.submit(task, item))
                while pending and (pending[0].done() or len(pending) > 2 * self.number):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            abandon(pending)

    def checking(self, check: Callable[[], object]) -> "Workers":
        """The same workers, each running `check` before every task."""
        return Workers(_CheckingExecutor(self.executor, check), self.number)


def abandon(tasks: Iterable[Future[Result]]) -> None:
    """Waits for those that have started: nothing may still be writing when a draft is removed."""
    wait([running for running in tasks if not running.cancel()])


THIS_PROCESS = Workers(InlineExecutor(), 1)


def useful_workers(seconds_of_work: float) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, int(seconds_of_work / _SECONDS_PER_WORKER)))


@contextmanager
def local_workers(number: int) -> Iterator[Workers]:
    if number == 1:
        yield THIS_PROCESS
        return
    # Forking is unsafe once Arrow has started threads.
    pool = ProcessPoolExecutor(number, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield Workers(pool, number)
    finally:
        # A second Ctrl-C would interrupt the shutdown, and leave the pool hanging.
        usual_handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        pool.shutdown(cancel_futures=True)
        signal.signal(signal.SIGINT, usual_handler)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    skip_pandas()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A pool's workers would otherwise wait for ever after their parent is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
