"""A service that the gateway has never heard of gets its routes from the scaffold alone."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import httpx
import pytest
from pydantic import BaseModel

from epicrisis_shared.errors import ProcessingError
from epicrisis_shared.schemas.common import TextRequest
from epicrisis_shared.service import Dispatcher, LocalTransport, Route
from epicrisis_shared.settings import Limits, ServerSettings
from epicrisis_shared.web.app import create_app


class Count(BaseModel):
    words: int


class Counter:
    """Answers only once two threads have met at its barrier."""

    def __init__(self):
        self.barrier = threading.Barrier(2, timeout=30)

    def count(self, request):
        self.barrier.wait()
        return Count(words=len(request.text.split()))


COUNT = Route("/count", "counter", "count", TextRequest, Count, "Count words", {})


def client_of(service):
    dispatcher = Dispatcher({"counter": LocalTransport(lambda: service, threads=2)}, Limits())
    app = create_app(dispatcher, [COUNT], ServerSettings(request_threads=1))
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")


def test_the_documents_of_a_batch_run_side_by_side():
    body = {"documents": [{"text": "one"}, {"text": "one two"}]}
    response = asyncio.run(client_of(Counter()).post("/count/batch", json=body))
    assert [outcome["result"] for outcome in response.json()["results"]] == [{"words": 1}, {"words": 2}]


def test_a_service_is_made_once_by_whichever_thread_uses_it_first():
    make = Mock(side_effect=lambda: time.sleep(0.05) or Counter())
    transport = LocalTransport(make, threads=1)
    assert make.call_count == 0
    with ThreadPoolExecutor(2) as pool:
        replies = list(pool.map(lambda text: transport.call(COUNT, TextRequest(text=text)), ["a", "a b"]))
    assert (replies, make.call_count) == ([Count(words=1), Count(words=2)], 1)


def test_a_service_that_cannot_be_made_fails_the_whole_batch_and_is_tried_again():
    transport = LocalTransport(Mock(side_effect=[OSError(), Counter()]), threads=2)
    requests = [TextRequest(text="a")] * 2
    with pytest.raises(ProcessingError):
        transport.call_batch(COUNT, requests)
    assert transport.call_batch(COUNT, requests) == [Count(words=1)] * 2


def test_probes_are_answered_while_every_request_thread_is_busy():
    async def probe_during_a_request():
        service = Counter()
        client = client_of(service)
        counting = asyncio.create_task(client.post("/count", json={"text": "one two three"}))
        while not service.barrier.n_waiting and not counting.done():
            await asyncio.sleep(0.01)
        health = await client.get("/healthz")
        service.barrier.wait()
        return health.json(), (await counting).json()

    assert asyncio.run(probe_during_a_request()) == ({"status": "ok"}, {"words": 3})
