"""How a caller waits: all that differs between `Sandbox` and `AsyncSandbox`."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import queue
import time
from collections.abc import Callable, Coroutine
from typing import Any, Protocol, TypeVar, cast

from ._connection import Message

T = TypeVar("T")

_SIGNAL_CHECK_SECONDS = 0.1


class Waiter(Protocol):
    """Serves one attempt at one request."""

    @property
    def loop(self) -> asyncio.AbstractEventLoop | None: ...

    def deliver(self, message: Message) -> None:
        """Is called from other threads."""

    async def receive(self) -> Message: ...

    async def sleep(self, seconds: float) -> None: ...

    async def call_blocking(self, function: Callable[[], T]) -> T: ...

    async def settle(self, returned: object) -> None:
        """Finishes with what a callback of the caller's returned."""


class ThreadWaiter:
    """Blocks instead of suspending, so that `complete` can run the client's coroutines without a loop."""

    loop = None

    def __init__(self) -> None:
        self._inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()

    def deliver(self, message: Message) -> None:
        self._inbox.put(message)

    async def receive(self) -> Message:
        # A signal that comes just before a wait, or to another thread, is handled only when the wait ends.
        while True:
            with contextlib.suppress(queue.Empty):
                return self._inbox.get(timeout=_SIGNAL_CHECK_SECONDS)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def call_blocking(self, function: Callable[[], T]) -> T:
        return function()

    async def settle(self, returned: object) -> None:
        if inspect.iscoroutine(returned):
            returned.close()
            raise TypeError("an async on_event needs AsyncSandbox")


def complete(coroutine: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine that waits only through a ThreadWaiter."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        return cast(T, end.value)
    raise AssertionError("a blocking call suspended")


class TaskWaiter:
    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self._inbox: asyncio.Queue[Message] = asyncio.Queue()

    def deliver(self, message: Message) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            self.loop.call_soon_threadsafe(self._inbox.put_nowait, message)

    async def receive(self) -> Message:
        return await self._inbox.get()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def call_blocking(self, function: Callable[[], T]) -> T:
        return await asyncio.to_thread(function)

    async def settle(self, returned: object) -> None:
        if inspect.isawaitable(returned):
            await returned
