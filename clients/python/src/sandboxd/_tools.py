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
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ._connection import METHOD_NOT_FOUND, Connection
from ._decode import untag
from ._encode import encode
from ._options import Approve, Tool
from ._outcome import SandboxError
from ._typed import ApprovalRequest, Denial, TypedTool, input_of

# For each job, so that a script cannot start thousands, and a tool that runs a job never waits for its own.
_MOST_THREADS = 32

_log = logging.getLogger("sandboxd")


@dataclass(frozen=True)
class _Work:
    """What answers one request of the daemon's."""

    name: str
    invoke: Callable[[], Any]
    is_async: bool
    # Gives the answer, from what `invoke` gave once that has been awaited.
    finish: Callable[[object], object] = field(default=lambda result: result)


def _call(name: str, function: Tool, arguments: list[Any]) -> _Work:
    if not isinstance(function, TypedTool):
        return _Work(name, partial(function, *arguments), inspect.iscoroutinefunction(function))
    return _Work(
        name, lambda: function.bind(name, arguments)(), inspect.iscoroutinefunction(function.function)
    )


def _question(name: str, function: TypedTool[..., Any], arguments: list[Any], approve: Approve) -> _Work:
    def ask() -> object:
        # Nobody is asked about a call that would fail anyway.
        function.bind(name, arguments)
        request = ApprovalRequest(name, input_of(arguments))
        is_spared = callable(function.needs_approval) and function.needs_approval(request.input) is False
        return is_spared or approve(request)

    def to_decision(answer: object) -> object:
        return {"approved": answer is True, "reason": answer.reason if isinstance(answer, Denial) else None}

    return _Work(name, ask, inspect.iscoroutinefunction(approve), to_decision)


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
        self,
        tools: Mapping[str, Tool],
        approve: Approve | None,
        connection: Connection,
        loop: asyncio.AbstractEventLoop | None,
    ) -> None:
        self.was_called = False
        self._tools = tools
        self._approve = approve
        self._connection = connection
        self._loop = loop
        self._own_loop: _ToolLoop | None = None
        self._lock = threading.RLock()
        # The calls that await a reply, with the future of each that runs on the loop.
        self._open: dict[str, Future[None] | None] = {}
        self._backlog: deque[Callable[[], None]] = deque()
        self._thread_count = 0

    def start(self, call: str, name: str, arguments: list[Any]) -> None:
        function = self._tools.get(name)
        self._begin(call, None if function is None else _call(name, function, untag(arguments)))

    def ask(self, call: str, name: str, arguments: list[Any]) -> None:
        """Has the application approve a call, or deny it."""
        function = self._tools.get(name)
        if isinstance(function, TypedTool) and self._approve:
            self._begin(call, _question(name, function, untag(arguments), self._approve))
        else:
            self._begin(call, None)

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

    def _begin(self, call: str, work: _Work | None) -> None:
        self.was_called = True
        if not work:
            self._connection.reply(call, b"error", b'{"code":%d,"message":"no such tool"}' % METHOD_NOT_FOUND)
            return
        with self._lock:
            self._open[call] = None
            if work.is_async:
                self._start_on_loop(call, work)
                return
            self._backlog.append(partial(contextvars.copy_context().run, self._run_plain, call, work))
            if self._thread_count < _MOST_THREADS:
                self._thread_count += 1
                # A daemon thread, so that a tool that hangs does not keep the program from ending.
                threading.Thread(target=self._work, name="sandboxd-tool", daemon=True).start()

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._backlog:
                    self._thread_count -= 1
                    return
                work = self._backlog.popleft()
            work()

    def _run_plain(self, call: str, work: _Work) -> None:
        if call not in self._open:
            return
        try:
            result = work.invoke()
            if not inspect.isawaitable(result):
                self._resolve(call, work, result)
            elif not self._start_on_loop(call, replace(work, invoke=lambda: result)) and inspect.iscoroutine(
                result
            ):
                result.close()
        except BaseException as error:
            self._reject(call, work.name, error)

    def _start_on_loop(self, call: str, work: _Work) -> bool:
        with self._lock:
            if call not in self._open:
                return False
            if not self._loop:
                self._own_loop = _ToolLoop()
                self._loop = self._own_loop.loop
            running = self._run_async(call, work)
            self._open[call] = asyncio.run_coroutine_threadsafe(running, self._loop)
            return True

    async def _run_async(self, call: str, work: _Work) -> None:
        try:
            result = work.invoke()
            self._resolve(call, work, await result if inspect.isawaitable(result) else result)
        except BaseException as error:
            self._reject(call, work.name, error)
            # A Ctrl-C lands in whatever the loop is running, and is meant for the program.
            if isinstance(error, asyncio.CancelledError | KeyboardInterrupt | GeneratorExit):
                raise

    def _resolve(self, call: str, work: _Work, result: object) -> None:
        self._reply(call, b"result", encode(work.finish(result), f"(the answer of {work.name})"))

    def _reject(self, call: str, name: str, error: BaseException) -> None:
        _log.debug("the tool %r failed", name, exc_info=error)
        self._reply(call, b"error", _encode_error(error))

    def _reply(self, call: str, member: bytes, content: bytes) -> None:
        with self._lock:
            if call in self._open:
                del self._open[call]
                self._connection.reply(call, member, content)
