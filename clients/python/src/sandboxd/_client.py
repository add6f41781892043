"""The protocol, written once as coroutines, for both the blocking and the asyncio front."""

from __future__ import annotations

import random
import weakref
from collections.abc import Callable, Mapping
from typing import Any, Final

from ._connection import METHOD_NOT_FOUND, Connection, Lost
from ._decode import untag
from ._encode import encode
from ._link import Link
from ._options import (
    Approve,
    DescribeOptions,
    ExecuteOptions,
    JobOptions,
    Runtime,
    SandboxTerms,
    SearchOptions,
    SessionOptions,
    Tools,
    check_options,
    over,
    to_params,
)
from ._outcome import (
    Failure,
    LogEntry,
    Outcome,
    SandboxError,
    read_error,
    read_log_entry,
    read_outcome,
    unavailable,
)
from ._tools import ToolRunner
from ._typed import entry_to_call, entry_to_describe, flatten_tools, needs_approval
from ._waiting import Waiter

NO_DATA: Final = object()

_INVALID_REQUEST = -32600
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 5.0
# Not the shared generator: the program may have seeded it, and so may all of its siblings.
_jitter = random.SystemRandom()


def pause_before_retry(retries_made: int) -> float:
    longest = min(_FIRST_PAUSE_SECONDS * 2.0 ** min(retries_made, 16), _LONGEST_PAUSE_SECONDS)
    return _jitter.uniform(longest / 2, longest)


def _described(tools: Tools | None) -> list[object] | None:
    if tools is None:
        return None
    return [entry_to_describe(name, function) for name, function in flatten_tools(tools).items()]


class _Request:
    """Encoded once, so that every attempt sends the same."""

    def __init__(self, method: str, params: Mapping[str, Any], options: Mapping[str, Any]) -> None:
        self.tools = flatten_tools(options.get("tools") or {})
        self.approve: Approve | None = options.get("approve")
        for name, function in self.tools.items():
            if needs_approval(function) and not self.approve:
                raise TypeError(f"the tool {name!r} needs approval: pass `approve`")
        if self.tools:
            params = {**params, "tools": [entry_to_call(*named) for named in self.tools.items()]}
        members = {name: encode(value, name) for name, value in params.items()}
        self.method = method
        self.params = b"{%b}" % b",".join(b'"%b":%b' % (name.encode(), members[name]) for name in members)
        self.largest_param = max(members, key=lambda name: len(members[name]), default="")
        self.on_event: Callable[[LogEntry], object] | None = options.get("on_event")
        self.can_have_effects = (
            method == "session.open"
            or "session" in params
            or (method == "execute" and ("tools" in params or "network" in params))
        )

    def refusal(self, error: Mapping[str, Any]) -> SandboxError:
        code, message = error.get("code"), error.get("message")
        # Our envelopes are sound and our ids unique, which leaves only the length of the line.
        if code == _INVALID_REQUEST:
            return SandboxError(
                "INVALID_CODE" if self.largest_param == "code" else "INVALID_DATA",
                f"{self.largest_param} is too large, in a request of {len(self.params)} bytes: {message}.",
            )
        return SandboxError(
            "INVALID_REQUEST",
            f"The daemon refused the request: {message}.",
            hint=f"This daemon lacks {self.method}: upgrade it." if code == METHOD_NOT_FOUND else None,
        )

    def loss(self, lost: Lost) -> SandboxError:
        is_safe = not (lost.may_have_run and self.can_have_effects)
        return unavailable(
            f"No answer came: {lost.reason}.",
            "See whether sandboxd is running, and what its log says."
            if is_safe
            else "The request may have had effects, so it was not sent again.",
            retryable=is_safe,
        )


class Client:
    def __init__(self, link: Link, waiter: Callable[[], Waiter], retries: int, terms: SandboxTerms) -> None:
        check_options(terms, SandboxTerms)
        if not isinstance(retries, int) or retries < 0:
            raise ValueError("retries must be an integer, 0 or more")
        self.link = link
        self._new_waiter = waiter
        self._retries = retries
        self._terms = terms
        self.tenant = terms.get("tenant")
        # Also runs when the program exits.
        weakref.finalize(self, link.close)

    async def execute(
        self, code: str, data: object, options: Mapping[str, Any], session: Mapping[str, Any] | None = None
    ) -> Outcome:
        check_options(options, JobOptions if session else ExecuteOptions)
        if not isinstance(code, str):
            message = f"The code must be a str, not {type(code).__qualname__}."
            return Failure(error=SandboxError("INVALID_CODE", message))
        # A session got the sandbox's terms when it opened.
        params = {
            "code": code,
            **to_params(over(session or self._terms, options)),
        }
        if data is not NO_DATA:
            params["data"] = data
        try:
            request = _Request("execute", params, options)
        except SandboxError as error:
            return Failure(error=error)
        answer = await self._send(request)
        if isinstance(answer, SandboxError):
            return Failure(error=answer)
        answer["value"] = untag(answer.get("value"))
        answer["files"] = untag(answer.get("files"))
        return read_outcome(answer)

    async def call(self, method: str, **params: object) -> dict[str, Any]:
        """Leaves out the params that are None, and raises SandboxError unless the result is ok."""
        given = {name: value for name, value in params.items() if value is not None}
        answer = await self._send(_Request(method, given, {}))
        if isinstance(answer, SandboxError):
            raise answer
        if not answer.pop("ok", True):
            raise read_error(answer.get("error") or {})
        return {name: untag(value) for name, value in answer.items()}

    async def describe(self, profile: str | None, options: DescribeOptions) -> dict[str, Any]:
        check_options(options, DescribeOptions)
        given = {name: value for name, value in {**options, "profile": profile}.items() if value is not None}
        params = to_params({**over(self._terms, given), "tenant": None, "isolation": None})
        return await self.call("describe", **params, tools=_described(options.get("tools")))

    async def search_tools(self, query: str, tools: Tools, options: SearchOptions) -> dict[str, Any]:
        check_options(options, SearchOptions)
        runtime = {name: self._terms.get(name) for name in Runtime.__annotations__}
        params = to_params({**runtime, **options})
        return await self.call("tools.search", **params, query=query, tools=_described(tools))

    async def open_session(self, options: SessionOptions) -> str:
        check_options(options, SessionOptions)
        opened = await self.call(
            "session.open", **to_params({**over(self._terms, options), "isolation": None})
        )
        return str(opened["session"])

    async def _send(self, request: _Request) -> dict[str, Any] | SandboxError:
        """Gives the daemon's last result, or why there was none."""
        retries_made = 0
        while True:
            waiter = self._new_waiter()
            answer, may_retry = await self._attempt(request, waiter)
            if not may_retry or retries_made == self._retries:
                return answer
            await waiter.sleep(pause_before_retry(retries_made))
            retries_made += 1

    async def _connection(self, waiter: Waiter) -> Connection:
        if connection := self.link.current():
            return connection
        return await waiter.call_blocking(self.link.connect)

    async def _attempt(self, request: _Request, waiter: Waiter) -> tuple[dict[str, Any] | SandboxError, bool]:
        try:
            connection = await self._connection(waiter)
        except SandboxError as error:
            return error, error.retryable
        tools = ToolRunner(request.tools, request.approve, connection, waiter.loop)
        answer = await _exchange(request, connection, waiter, tools)

        if isinstance(answer, Lost):
            if self.link.is_closed:
                return SandboxError("ABORTED", "The sandbox was closed."), False
            loss = request.loss(answer)
            return loss, loss.retryable
        if "result" not in answer:
            return request.refusal(answer.get("error") or {}), False
        failure = answer["result"].get("error") or {}
        if failure.get("code") == "UNAVAILABLE":
            connection.retire()  # A draining daemon's successor may be listening already.
        return answer["result"], bool(failure.get("retryable")) and not tools.was_called


async def _exchange(
    request: _Request, connection: Connection, waiter: Waiter, tools: ToolRunner
) -> dict[str, Any] | Lost:
    """Sends a request, and serves its tools and events until it is answered. Any exception cancels it."""
    id = connection.new_id()
    try:
        connection.request(id, request.method, request.params, waiter.deliver)
        while True:
            message = await waiter.receive()
            if isinstance(message, Lost) or (method := message.get("method")) is None:
                return message
            params = message["params"]
            if method == "tool":
                tools.start(message["id"], params["name"], params.get("args") or [])
            elif method == "tool.approve":
                tools.ask(message["id"], params["name"], params.get("args") or [])
            elif method == "tool.cancel":
                tools.cancel(params["id"])
            elif request.on_event and "message" in params:
                await waiter.settle(request.on_event(read_log_entry(params)))
    finally:
        connection.cancel(id)
        tools.close()
