"""Sends requests to a model several at a time, and keeps each reply as it arrives."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator

from llmlimits.running.journal import Journal
from llmlimits.running.replies import Reply, Request
from llmlimits.scoring.errors import InputError

Ask = Callable[[Request], Awaitable[Reply]]
"""Never raises: a failure is a reply with an error."""

_LEAST_FAILURES_IN_A_ROW = 8


class GaveUp(InputError):
    pass


class Asker:
    def __init__(
        self,
        runner: asyncio.Runner,
        connect: Callable[[], Ask],
        journal: Journal,
        concurrency: int,
    ) -> None:
        self.journal = journal
        self.last_error: str | None = None
        self._runner, self._connect, self._concurrency = runner, connect, concurrency
        self._ask: Ask | None = None
        self._failures_in_a_row = 0

    def ask_all(self, requests: Iterable[Request], on_reply: Callable[[], object]) -> None:
        """Gives up once nothing but failures come back, as with a wrong key or a dead server."""
        # Loading a model can take minutes, which a finished run should not spend.
        self._ask = self._ask or self._connect()
        self._runner.run(self._work_through(self._ask, iter(requests), on_reply))
        if self._is_hopeless:
            raise GaveUp(
                f"stopped after {self._failures_in_a_row} failed requests in a row. "
                f"The last: {self.last_error}\nOnce that is mended, the same command goes on."
            )

    @property
    def _is_hopeless(self) -> bool:
        return self._failures_in_a_row >= max(self._concurrency, _LEAST_FAILURES_IN_A_ROW)

    async def _work_through(
        self, ask: Ask, requests: Iterator[Request], on_reply: Callable[[], object]
    ) -> None:
        async def work() -> None:
            while not self._is_hopeless and (request := next(requests, None)):
                reply = await ask(request)
                self.journal.add(request, reply)
                self.last_error = reply.error or self.last_error
                if not (self._is_hopeless or reply.is_refusal):
                    self._failures_in_a_row = self._failures_in_a_row + 1 if reply.error else 0
                on_reply()

        await asyncio.gather(*(work() for _ in range(self._concurrency)))
