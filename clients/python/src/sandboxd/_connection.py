"""One connection to the daemon, shared by every thread and event loop of a process."""

from __future__ import annotations

import itertools
import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from . import _fork
from ._channel import Channel, ChannelError
from ._decode import parse
from ._encode import encode

METHOD_NOT_FOUND = -32601
_TOO_MANY_CONNECTIONS = -32000
_FAILURE_REPORT_SECONDS = 0.25
_CLOSED = "the daemon closed the connection"


@dataclass(frozen=True)
class Lost:
    """Comes in place of an answer."""

    reason: str
    may_have_run: bool


Message: TypeAlias = dict[str, Any] | Lost


@dataclass
class _Pending:
    deliver: Callable[[Message], object]
    is_sent: bool = False


class Connection:
    """A thread reads and another writes.

    Reading never waits for writing, since the daemon stops reading while its output lies unread. Callers
    only queue their lines, so that a KeyboardInterrupt cannot leave half of one on the socket.
    """

    def __init__(self, channel: Channel) -> None:
        self.is_usable = True
        self._channel = channel
        self._ids = itertools.count(1)
        # Re-entrant, because the garbage collector may call `close` from anywhere.
        self._lock = threading.RLock()
        self._pending: dict[int, _Pending] = {}
        self._tool_calls: dict[str, int] = {}
        self._outbox: queue.SimpleQueue[tuple[bytes, _Pending | None, int] | None] = queue.SimpleQueue()
        self._reason = _CLOSED
        self._was_refused = False
        self._input_ended = threading.Event()
        self._writer = threading.Thread(target=self._write, name="sandboxd-writer", daemon=True)
        _fork.watch(self)
        self._writer.start()
        threading.Thread(target=self._read, name="sandboxd-reader", daemon=True).start()

    def is_fit(self) -> bool:
        """Whether a new request should use it. One that may be dead would leave the request in doubt."""
        if self.is_usable and self._channel.is_stale():
            self.retire()
        return self.is_usable

    def new_id(self) -> int:
        with self._lock:
            return next(self._ids)

    def request(self, id: int, method: str, params: bytes, deliver: Callable[[Message], object]) -> None:
        """`deliver` gets the request's events and tool calls, then its answer. It must not block."""
        line = b'{"jsonrpc":"2.0","id":%d,"method":"%b","params":%b}\n' % (id, method.encode(), params)
        with self._lock:
            if self.is_usable:
                self._pending[id] = pending = _Pending(deliver)
                self._outbox.put((line, pending, id))
                return
        deliver(Lost(self._reason, may_have_run=False))

    def cancel(self, id: int) -> None:
        """Gives up a request. Does nothing once it has been answered."""
        if self._take(id):
            self._send(b'{"jsonrpc":"2.0","method":"cancel","params":{"job":%d}}\n' % id)

    def reply(self, call: str, member: bytes, content: bytes) -> None:
        """Answers a request of the daemon's. `member` is `result` or `error`."""
        self._tool_calls.pop(call, None)
        self._send(b'{"jsonrpc":"2.0","id":%b,"%b":%b}\n' % (encode(call, "id"), member, content))

    def retire(self) -> None:
        """Takes no more requests, and closes once the last is answered."""
        with self._lock:
            self.is_usable = False
            if not self._pending:
                self.close()

    def close(self) -> None:
        with self._lock:
            self.is_usable = False
            self._channel.shut_down()

    def after_fork(self) -> None:
        # A shutdown here would end the parent's connection too.
        self._channel.release()
        self._lock = threading.RLock()
        self.is_usable = False

    def _send(self, line: bytes) -> None:
        self._outbox.put((line, None, 0))

    def _take(self, id: int) -> _Pending | None:
        with self._lock:
            pending = self._pending.pop(id, None)
            if not self.is_usable:
                self.retire()
            return pending

    def _write(self) -> None:
        is_broken = False
        while item := self._outbox.get():
            line, pending, id = item
            if pending and id not in self._pending:
                continue
            try:
                self._channel.send(line)
                if pending:
                    pending.is_sent = True
            except OSError:
                # A daemon that has stopped reading may yet say why, and answers what it did read.
                self.is_usable = False
                if not is_broken:
                    self._input_ended.wait(_FAILURE_REPORT_SECONDS)
                is_broken = True
                if pending and self._take(id):
                    pending.deliver(Lost(self._reason, may_have_run=False))
            del item, line, pending  # A large request is not kept while idle.

    def _read(self) -> None:
        try:
            for text in self._channel.receive(lambda: self._send(b"")):
                self._dispatch(text)
        except ChannelError as error:
            self._was_refused |= error.nothing_ran
            # A complaint that came before it says more.
            if self._reason == _CLOSED:
                self._reason = str(error)
        except OSError:
            pass
        except (ValueError, TypeError, AttributeError, KeyError):
            self._reason = "what came from the socket is not sandboxd's protocol"
        finally:
            self._finish()

    def _dispatch(self, text: str) -> None:
        if not text or text.isspace():
            return
        message = parse(text)
        method, id = message.get("method"), message.get("id")
        if method is None and id is None:
            self._on_complaint(message.get("error") or {})
            return
        pending = None
        if method is None:
            pending = self._take(id)
        elif method in ("event", "tool", "tool.approve"):
            job = message["params"].get("job")
            if (pending := self._pending.get(job)) and method != "event":
                self._tool_calls[id] = job
        elif method == "tool.cancel":
            pending = self._pending.get(self._tool_calls.pop(message["params"]["id"], 0))
        elif id is not None:
            self.reply(id, b"error", b'{"code":%d,"message":"unknown method"}' % METHOD_NOT_FOUND)
        if pending:
            pending.deliver(message)

    def _on_complaint(self, error: dict[str, Any]) -> None:
        """An error without an id belongs to no one request, so all are failed rather than left to hang."""
        if error:
            self._was_refused = error.get("code") == _TOO_MANY_CONNECTIONS
            self._reason = f"the daemon refused the connection: {error.get('message')}"
            self.close()

    def _finish(self) -> None:
        self.close()
        self._input_ended.set()
        self._outbox.put(None)
        # Only once the writer has ended is it certain which requests were sent.
        self._writer.join()
        with self._lock:
            self._channel.release()
            unanswered, self._pending = self._pending, {}
        for pending in unanswered.values():
            pending.deliver(Lost(self._reason, may_have_run=pending.is_sent and not self._was_refused))
