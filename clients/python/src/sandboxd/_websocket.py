"""The WebSocket to a remote daemon. It is imported only for a URL, since it needs wsproto."""

from __future__ import annotations

import contextlib
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator

from wsproto import ConnectionType, WSConnection, events
from wsproto.utilities import LocalProtocolError, ProtocolError

from ._channel import CHUNK_BYTES, NO_SIGNAL, Channel, ChannelError
from ._outcome import SandboxError, unavailable
from ._remote import Remote
from ._tls import Tls

CONNECT_SECONDS = 10.0
# A ping follows this much silence, and as much again ends the connection.
SILENCE_SECONDS = 20.0

_FRAGMENT_CHARACTERS = 1 << 18
_FIX_TOKEN = "Pass the token of one of the daemon's [clients.NAME] as `token`, or in SANDBOXD_TOKEN."
_FIX_URL = "Check the URL, that the daemon's release has /v1/rpc, and that any proxy passes WebSockets."
_FIX_LOAD = "The daemon or its proxy is down, draining or full. Try again shortly."
_PASSING_STATUSES = (408, 429, 502, 503, 504)
# The daemon has answered all that it read. The code alone would not do, as a proxy may send it too.
_ORDERLY_EXIT = (1001, "The daemon is stopping.")


class WebSocketChannel(Channel):
    def __init__(self, connected: socket.socket, tls: Tls | None) -> None:
        super().__init__(connected)
        self._tls = tls
        self._protocol = WSConnection(ConnectionType.CLIENT)
        # Guards these two and `_owed`. It is never held while waiting for the network.
        self._lock = threading.Lock()
        self._owed = b""
        # By the wall clock, which also runs while the machine is suspended.
        self._heard_at = time.time()
        self._fragments_sent = 0

    def shake_hands(self, remote: Remote) -> int:
        """Gives the HTTP status, which is 101 if the channel is open."""
        received = b""
        while self._tls and not self._tls.shake_hands(received):
            self._socket.sendall(self._tls.encrypt(b""), NO_SIGNAL)
            received = self._receive_some()
        host = remote.origin.partition("://")[2]
        authorization = (b"authorization", f"Bearer {remote.token}".encode())
        self._socket.sendall(
            self._pack(events.Request(host, remote.target, extra_headers=[authorization])), NO_SIGNAL
        )
        while True:
            self._feed(self._receive_some())
            # Any later event stays queued.
            for event in self._protocol.events():
                return event.status_code if isinstance(event, events.RejectConnection) else 101

    def send(self, line: bytes) -> None:
        text = str(memoryview(line)[:-1], "utf-8")
        if not text:
            self._write(self._pack(None))
        for start in range(0, len(text), _FRAGMENT_CHARACTERS):
            end = start + _FRAGMENT_CHARACTERS
            self._write(self._pack(events.TextMessage(text[start:end], message_finished=end >= len(text))))
            # A ping waits behind a long message, so the progress of one stands in for its answer.
            self._fragments_sent += start > 0

    def receive(self, wake_sender: Callable[[], None]) -> Iterator[str]:
        self._socket.settimeout(SILENCE_SECONDS)
        pieces: list[str] = []
        while True:
            with self._lock:
                arrived = list(self._protocol.events())
            for event in arrived:
                if isinstance(event, events.TextMessage):
                    pieces.append(event.data)
                    if event.message_finished:
                        yield "".join(pieces)
                        pieces.clear()
                elif isinstance(event, events.Ping):
                    self._owe(event.response(), wake_sender)
                elif isinstance(event, events.CloseConnection):
                    reason = f": {event.reason.rstrip('.')}" if event.reason else ""
                    raise ChannelError(
                        f"the daemon closed the connection{reason}",
                        nothing_ran=(event.code, event.reason) == _ORDERLY_EXIT,
                    )
            self._feed(self._receive_or_ping(wake_sender))

    def is_stale(self) -> bool:
        # Pings keep a live connection from this, unless the process was frozen, as a serverless one is.
        return time.time() - self._heard_at > 2 * SILENCE_SECONDS

    def _receive_or_ping(self, wake_sender: Callable[[], None]) -> bytes:
        sent_at_ping = None
        while True:
            try:
                return self._receive_some()
            except TimeoutError:
                if sent_at_ping == self._fragments_sent:
                    raise ChannelError("the daemon stopped answering pings") from None
            sent_at_ping = self._fragments_sent
            self._owe(events.Ping(), wake_sender)

    def _receive_some(self) -> bytes:
        if not (received := self._socket.recv(CHUNK_BYTES)):
            raise ChannelError("the daemon closed the connection")
        self._heard_at = time.time()
        return received

    def _feed(self, received: bytes) -> None:
        with self._lock:
            if plain := self._tls.decrypt(received) if self._tls else received:
                self._protocol.receive_data(plain)

    def _owe(self, event: events.Event, wake_sender: Callable[[], None]) -> None:
        """Only the latest is kept, so a peer that pings and never reads costs nothing."""
        with self._lock, contextlib.suppress(LocalProtocolError):
            is_awake, self._owed = bool(self._owed), self._protocol.send(event)
            if not is_awake:
                wake_sender()

    def _pack(self, event: events.Event | None) -> bytes:
        with self._lock:
            try:
                plain = self._owed + (self._protocol.send(event) if event else b"")
            except LocalProtocolError:
                raise ChannelError("the daemon closed the connection") from None
            self._owed = b""
            return self._tls.encrypt(plain) if self._tls else plain

    def _write(self, packed: bytes) -> None:
        rest = memoryview(packed)
        while rest:
            # The receiver judges whether the peer has gone.
            try:
                rest = rest[self._socket.send(rest, NO_SIGNAL) :]
            except TimeoutError as error:
                if error.errno:
                    raise


def _trusting(ca_file: str | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise unavailable(
            f"Cannot read the CA file {ca_file}: {error.strerror or error}.",
            "Name a PEM file of certificates with `ca_file` or SANDBOXD_CA_FILE.",
            retryable=False,
        ) from error


def _failure(remote: Remote, cause: object, hint: str, *, retryable: bool) -> SandboxError:
    return unavailable(f"Cannot connect to sandboxd at {remote.origin}: {cause}.", hint, retryable=retryable)


def open_websocket(remote: Remote) -> Channel:
    """May block. Raises UNAVAILABLE."""
    tls = Tls(_trusting(remote.ca_file), remote.host) if remote.is_secure else None
    with contextlib.ExitStack() as on_failure:
        try:
            stream = on_failure.enter_context(
                socket.create_connection((remote.host, remote.port), CONNECT_SECONDS)
            )
            stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            channel = WebSocketChannel(stream, tls)
            status = channel.shake_hands(remote)
        except ssl.SSLCertVerificationError as error:
            hint = "If a private CA signed it, name that with `ca_file` or SANDBOXD_CA_FILE."
            cause = f"its certificate is not trusted: {error.verify_message.rstrip('.')}"
            raise _failure(remote, cause, hint, retryable=False) from error
        except ssl.SSLError as error:
            hint = "If the daemon has no http.tls_cert, use http:// in the URL."
            raise _failure(remote, f"TLS failed: {error.reason}", hint, retryable=False) from error
        except ProtocolError as error:
            raise _failure(remote, "the answer is not a WebSocket's", _FIX_URL, retryable=False) from error
        except OSError as error:
            hint = "See whether sandboxd is running there, and whether the URL needs https://."
            raise _failure(remote, error.strerror or error, hint, retryable=True) from error
        if status != 101:
            is_passing = status in _PASSING_STATUSES
            hint = _FIX_TOKEN if status in (401, 403) else _FIX_LOAD if is_passing else _FIX_URL
            raise _failure(remote, f"it answered with HTTP status {status}", hint, retryable=is_passing)
        on_failure.pop_all()
    return channel
