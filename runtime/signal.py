import asyncio


class Signal:
    """Wakes everyone who waits, each time it is sent."""

    def __init__(self) -> None:
        self.next = asyncio.Event()

    def send(self) -> None:
        self.next.set()
        self.next = asyncio.Event()
