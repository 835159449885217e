import asyncio
import threading

from asgiref.testing import ApplicationCommunicator
from django.http import HttpResponse

from authoring.serving.handler import MOST_IDLE, Handler


class Held(Handler):
    """`/held` does not answer until it is let go."""

    def __init__(self):
        super().__init__()
        self.entered, self.go = threading.Semaphore(0), threading.Event()

    def get_response(self, request):
        if request.path == "/held":
            self.entered.release()
            assert self.go.wait(60)
        return HttpResponse(request.path)


async def ask(handler, path):
    request = ApplicationCommunicator(handler, {"type": "http", "method": "GET", "path": path, "headers": []})
    await request.send_input({"type": "http.request"})
    return request


async def answer(request):
    await request.receive_output(20)
    body = (await request.receive_output(20))["body"]
    await request.wait(20)
    return body


async def test_no_request_waits_for_a_slow_view_or_one_whose_client_has_gone():
    handler = Held()
    try:
        assert await answer(await ask(handler, "/first")) == b"/first"
        gone, *waiting = [await ask(handler, "/held") for _ in range(2 * MOST_IDLE)]
        for _ in range(2 * MOST_IDLE):
            assert await asyncio.to_thread(handler.entered.acquire, timeout=20)
        await gone.send_input({"type": "http.disconnect"})
        for _ in range(3):
            assert await answer(await ask(handler, "/quick")) == b"/quick"
    finally:
        handler.go.set()
    assert {await answer(each) for each in waiting} == {b"/held"}
    await gone.wait(20)
