"""Finds or starts the daemon, and keeps a connection to it."""

from __future__ import annotations

import errno
import logging
import os
import queue
import socket
import struct
import sys
import threading
import weakref

from . import _fork
from ._channel import LineChannel
from ._connection import Connection, Lost, Message
from ._options import Path, Settings
from ._outcome import USE_A_URL, SandboxError, unavailable
from ._private_daemon import PrivateDaemon
from ._remote import Remote, read_remote

SYSTEM_SOCKET = "/run/sandboxd/sandboxd.sock"

_CONNECT_SECONDS = 5
_FIXES: dict[int | None, str] = {
    errno.ENOENT: "Start sandboxd, name its socket with SANDBOXD_SOCKET, or pass private=True.",
    errno.ECONNREFUSED: "sandboxd is down: start it, or remove the socket if it is gone for good.",
    errno.EACCES: "Only the daemon's user and the members of its socket.group may connect: join that group.",
    errno.EAGAIN: "sandboxd is not accepting connections: see whether it is stopped or overloaded.",
}
_PASSING_ERRORS = (errno.ENOENT, errno.ECONNREFUSED, errno.EAGAIN)

_log = logging.getLogger("sandboxd")


def find_socket() -> str:
    """Looks where sandboxctl does."""
    if named := os.environ.get("SANDBOXD_SOCKET"):
        return named
    folder = os.environ.get("XDG_RUNTIME_DIR", "")
    if not os.path.isabs(folder):
        return SYSTEM_SOCKET
    users = os.path.join(folder, "sandboxd.sock")
    if os.path.lexists(users):
        return users
    try:
        os.lstat(SYSTEM_SOCKET)
    except PermissionError:
        pass  # A folder that is closed to this user still belongs to an installed daemon.
    except OSError:
        return users
    return SYSTEM_SOCKET


def _open(path: str) -> Connection:
    if not hasattr(socket, "AF_UNIX"):
        raise unavailable("This system has no Unix sockets.", USE_A_URL, retryable=False)
    stream = None
    try:
        stream = socket.socket(socket.AF_UNIX)
        # With Python's timeouts, connecting fails at once while the backlog is full. The kernel's waits.
        stream.settimeout(None)
        stream.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", _CONNECT_SECONDS, 0))
        stream.connect(path)
        stream.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", 0, 0))
    except OSError as error:
        if stream:
            stream.close()
        raise unavailable(
            f"Cannot connect to sandboxd at {path}: {error.strerror or error}.",
            _FIXES.get(error.errno) if sys.platform == "linux" else USE_A_URL,
            retryable=error.errno in _PASSING_ERRORS,
        ) from error
    return Connection(LineChannel(stream))


def _open_remote(remote: Remote) -> Connection:
    from ._websocket import open_websocket

    return Connection(open_websocket(remote))


def _show_warnings(connection: Connection) -> None:
    """Nobody reads a private daemon's log, so its missing confinement is reported here."""
    inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
    connection.request(connection.new_id(), "status", b"{}", inbox.put)
    if not isinstance(answer := inbox.get(), Lost):
        for warning in answer.get("result", {}).get("warnings", ()):
            _log.warning("sandboxd: %s", warning)


class Link:
    def __init__(
        self,
        socket: Path | None,
        private: bool,
        program: Path | None,
        settings: Settings,
        *,
        url: str | None,
        token: str | None,
        ca_file: Path | None,
        affinity: str | None,
    ) -> None:
        if url and (socket or private):
            raise ValueError("pass only one of `url`, `socket` and `private`")
        if private and socket:
            raise ValueError("a private daemon makes its own socket: pass `socket` or `private`, not both")
        if not private and (program or settings):
            raise ValueError("`program` and `settings` are for a private daemon: pass private=True")
        if not socket and not private:
            url = url or os.environ.get("SANDBOXD_URL")
        if not url and (token or ca_file):
            raise ValueError("`token` and `ca_file` are for a URL: pass `url`, or set SANDBOXD_URL")
        self._remote = read_remote(url, token, ca_file, affinity) if url else None
        self.affinity = self._remote.affinity if self._remote else None
        self.is_closed = False
        self._path = os.fspath(socket) if socket else None
        self._is_private = private
        self._program = program
        self._settings = dict(settings)
        self._lock = threading.RLock()
        self._daemon: PrivateDaemon | None = None
        self._latest: Connection | None = None
        # Retired connections may still have jobs.
        self._connections: weakref.WeakSet[Connection] = weakref.WeakSet()
        _fork.watch(self)

    def current(self) -> Connection | None:
        latest = self._latest
        return latest if latest and latest.is_fit() else None

    def connect(self) -> Connection:
        """May block. Raises UNAVAILABLE."""
        with self._lock:
            if self.is_closed:
                raise unavailable("This sandbox was closed.", "Create another.", retryable=False)
            if connection := self.current():
                return connection
            if self._remote:
                connection = _open_remote(self._remote)
            else:
                connection = self._open_private() if self._is_private else _open(self._path or find_socket())
            self._connections.add(connection)
            self._latest = connection
            return connection

    def close(self) -> None:
        self.is_closed = True
        with self._lock:
            for connection in list(self._connections):
                connection.close()
            self._stop_daemon()

    def after_fork(self) -> None:
        self._lock = threading.RLock()

    def _open_private(self) -> Connection:
        if self._daemon:
            try:
                return _open(self._daemon.socket_path)
            except SandboxError as error:
                if not isinstance(error.__cause__, FileNotFoundError | ConnectionRefusedError):
                    raise
            self._stop_daemon()
        self._daemon = PrivateDaemon(self._program, self._settings)
        connection = _open(self._daemon.socket_path)
        _show_warnings(connection)
        return connection

    def _stop_daemon(self) -> None:
        daemon, self._daemon = self._daemon, None
        if daemon:
            daemon.stop()
