"""Runs one job's tool calls."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import inspect
import logging
import threading
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any

from ._connection import METHOD_NOT_FOUND, Connection
from ._decode import untag
from ._encode import encode
from ._options import Tool
from ._outcome import SandboxError

# For each job, so that a script cannot start thousands, and a tool that runs a job never waits for its own.
_MOST_THREADS = 32

_log = logging.getLogger("sandboxd")


class ToolError(Exception):
    """Raise it in a tool to reject the script's call with a `code` and `data` as well as a message."""

    def __init__(self, message: str, *, code: str | int | None = None, data: object = None) -> None:
        super().__init__(message)
        self.code = code
        self.data = data


def _encode_error(error: BaseException) -> bytes:
    message = error.message if isinstance(error, SandboxError) else str(error)
    members = [b'"message":' + encode(message or type(error).__name__, "message")]
    for name in ("code", "data"):
        # A detail that cannot be read or sent must not cost the script the error itself.
        with contextlib.suppress(Exception):
            detail = getattr(error, name, None)
            if name == "code" and detail == METHOD_NOT_FOUND:
                detail = str(detail)  # As a number it would end the job.
            if detail is not None:
                members.append(b'"%b":%b' % (name.encode(), encode(detail, name)))
    return b"{%b}" % b",".join(members)


class _ToolLoop:
    """An event loop for the async tools of a job whose caller has none."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self._stopping = asyncio.Event()
        threading.Thread(target=self._run, name="sandboxd-tools", daemon=True).start()

    def stop(self) -> None:
        self.loop.call_soon_threadsafe(self._stopping.set)

    def _run(self) -> None:
        with contextlib.closing(self.loop):
            self.loop.run_until_complete(self._stopping.wait())
            # Cancelled tools get to finish their clean-up.
            while tasks := asyncio.all_tasks(self.loop):
                self.loop.run_until_complete(asyncio.wait(tasks))
            self.loop.run_until_complete(self.loop.shutdown_asyncgens())


class ToolRunner:
    """Plain functions run on threads, and async ones on `loop`, or without one on a loop of the job's own."""

    def __init__(
        self, tools: Mapping[str, Tool], connection: Connection, loop: asyncio.AbstractEventLoop | None
    ) -> None:
        self.was_called = False
        self._tools = tools
        self._connection = connection
        self._loop = loop
        self._own_loop: _ToolLoop | None = None
        self._lock = threading.RLock()
        # The calls that await a reply, with the future of each that runs on the loop.
        self._open: dict[str, Future[None] | None] = {}
        self._backlog: deque[Callable[[], None]] = deque()
        self._thread_count = 0

    def start(self, call: str, name: str, arguments: list[Any]) -> None:
        self.was_called = True
        if name not in self._tools:
            self._connection.reply(call, b"error", b'{"code":%d,"message":"no such tool"}' % METHOD_NOT_FOUND)
            return
        invoke = partial(self._tools[name], *untag(arguments))
        with self._lock:
            self._open[call] = None
            if inspect.iscoroutinefunction(self._tools[name]):
                self._start_on_loop(call, name, invoke)
                return
            self._backlog.append(partial(contextvars.copy_context().run, self._run_plain, call, name, invoke))
            if self._thread_count < _MOST_THREADS:
                self._thread_count += 1
                # A daemon thread, so that a tool that hangs does not keep the program from ending.
                threading.Thread(target=self._work, name="sandboxd-tool", daemon=True).start()

    def cancel(self, call: str) -> None:
        """A plain function that has started runs on, and its result is dropped."""
        with self._lock:
            future = self._open.pop(call, None)
        if future and self._loop and not self._loop.is_closed():
            future.cancel()

    def close(self) -> None:
        with self._lock:
            for call in list(self._open):
                self.cancel(call)
            if self._own_loop:
                self._own_loop.stop()

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._backlog:
                    self._thread_count -= 1
                    return
                work = self._backlog.popleft()
            work()

    def _run_plain(self, call: str, name: str, invoke: Callable[[], object]) -> None:
        if call not in self._open:
            return
        try:
            result = invoke()
            if not inspect.isawaitable(result):
                self._resolve(call, name, result)
            elif not self._start_on_loop(call, name, lambda: result) and inspect.iscoroutine(result):
                result.close()
        except BaseException as error:
            self._reject(call, name, error)

    def _start_on_loop(self, call: str, name: str, invoke: Callable[[], Any]) -> bool:
        with self._lock:
            if call not in self._open:
                return False
            if not self._loop:
                self._own_loop = _ToolLoop()
                self._loop = self._own_loop.loop
            running = self._run_async(call, name, invoke)
            self._open[call] = asyncio.run_coroutine_threadsafe(running, self._loop)
            return True

    async def _run_async(self, call: str, name: str, invoke: Callable[[], Any]) -> None:
        try:
            self._resolve(call, name, await invoke())
        except BaseException as error:
            self._reject(call, name, error)
            # A Ctrl-C lands in whatever the loop is running, and is meant for the program.
            if isinstance(error, asyncio.CancelledError | KeyboardInterrupt | GeneratorExit):
                raise

    def _resolve(self, call: str, name: str, result: object) -> None:
        self._reply(call, b"result", encode(result, f"(the answer of {name})"))

    def _reject(self, call: str, name: str, error: BaseException) -> None:
        _log.debug("the tool %r failed", name, exc_info=error)
        self._reply(call, b"error", _encode_error(error))

    def _reply(self, call: str, member: bytes, content: bytes) -> None:
        with self._lock:
            if call in self._open:
                del self._open[call]
                self._connection.reply(call, member, content)
