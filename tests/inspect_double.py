"""Stands in for Inspect, so that `run` and `probe` are tested without the extra."""

import asyncio

from llmlimits.running.replies import Reply


class InspectDouble:
    def __init__(self, monkeypatch):
        self.answer = lambda request: Reply("#### 0", "stop")
        self.requests, self.setups, self.at_once, self._in_flight = [], [], 0, 0
        monkeypatch.setattr("llmlimits.running.models.require_inspect", lambda: None)
        monkeypatch.setattr("llmlimits.running.models.connect", self._connect)

    @property
    def asked(self):
        return [request.id for request in self.requests]

    def _connect(self, setup):
        self.setups.append(setup)
        return self._ask

    async def _ask(self, request):
        self.requests.append(request)
        self._in_flight += 1
        self.at_once = max(self.at_once, self._in_flight)
        await asyncio.sleep(0)
        self._in_flight -= 1
        return self.answer(request)
