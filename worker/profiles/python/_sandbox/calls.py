"""Waiting for the host's calls: by blocking, or in an asyncio loop."""

import asyncio
import posix
import time
from collections.abc import Coroutine
from typing import Any

import _host

_LONGEST_WAIT_MS = 2**31 - 1
_awaited: dict[int, asyncio.Future[Any]] = {}


def _wait(seconds: float | None) -> None:
    """Until a call finishes, or the time is up. See ../interpreter.js."""
    _host.limit_wait(-1 if seconds is None else min(seconds * 1000, _LONGEST_WAIT_MS))
    posix.system("wait")


def sleep(seconds: float) -> None:
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        _wait(left)


def block_on(number: int) -> Any:
    while (answer := _host.take_answer(number)) is None:
        _wait(None)
    return answer


async def answer_to(number: int) -> Any:
    _awaited[number] = asyncio.get_running_loop().create_future()
    try:
        return await _awaited[number]
    finally:
        _awaited.pop(number, None)


def _deliver() -> bool:
    finished = [number for number in map(int, _host.list_finished().split()) if number in _awaited]
    for number in finished:
        future, answer = _awaited.pop(number), _host.take_answer(number)
        if not future.done():
            future.set_result(answer)
    return bool(finished)


class _Selector:
    def select(self, timeout: float | None) -> list[Any]:
        if _awaited:
            if not _deliver():
                _wait(timeout)
                _deliver()
        elif timeout is None:
            raise RuntimeError("The script awaits something that no timer or tool call can complete.")
        elif timeout > 0:
            _wait(timeout)
        return []


class EventLoop(asyncio.BaseEventLoop):
    def __init__(self) -> None:
        super().__init__()
        self._selector = _Selector()

    def _process_events(self, events: list[Any]) -> None:
        pass

    def _write_to_self(self) -> None:
        pass

    async def shutdown_default_executor(self, timeout: float | None = None) -> None:
        """The executor has no threads to wait for."""


class Policy(asyncio.events._BaseDefaultEventLoopPolicy):
    _loop_factory = EventLoop
    _local: Any

    def get_event_loop(self) -> asyncio.AbstractEventLoop:
        """Makes one on demand, as Python did before 3.14 and as most scripts expect."""
        loop = self.open_loop() or self.new_event_loop()
        self.set_event_loop(loop)
        return loop

    def open_loop(self) -> asyncio.AbstractEventLoop | None:
        loop: asyncio.AbstractEventLoop | None = self._local._loop
        return None if loop is None or loop.is_closed() else loop


policy = Policy()


def run(main: Coroutine[Any, Any, Any], **options: Any) -> Any:
    """`asyncio.run`, which also works in code that has a top-level `await`."""
    outer = asyncio._get_running_loop()
    if outer is None:
        return asyncio.runners.run(main, **options)
    task: Any = asyncio.current_task()
    asyncio._leave_task(outer, task)
    asyncio._set_running_loop(None)
    try:
        return asyncio.runners.run(main, **options)
    finally:
        asyncio.set_event_loop(outer)
        asyncio._set_running_loop(outer)
        asyncio._enter_task(outer, task)


def drop_pending_tasks() -> int:
    """Cancels the tasks that a job leaves, and counts them."""
    loop = policy.open_loop()
    tasks = asyncio.all_tasks(loop) if loop else set()
    for task in tasks:
        task.cancel()
    if loop and tasks:
        loop.run_until_complete(asyncio.gather(*tasks, return_exceptions=True))
    _awaited.clear()
    return len(tasks)
