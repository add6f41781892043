"""What carries a connection's messages."""

from __future__ import annotations

import contextlib
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

CHUNK_BYTES = 1 << 16
# Windows has no such signal.
NO_SIGNAL: int = getattr(socket, "MSG_NOSIGNAL", 0)


class ChannelError(OSError):
    """Its text says why the channel ended, for a person."""

    def __init__(self, reason: str, *, nothing_ran: bool = False) -> None:
        super().__init__(reason)
        # No request that is still unanswered has run.
        self.nothing_ran = nothing_ran


class Channel(ABC):
    """One thread sends and another receives, and neither waits for the other."""

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected

    @abstractmethod
    def send(self, line: bytes) -> None:
        """Raises OSError unless all of it was written. An empty line writes only what the channel owes."""

    @abstractmethod
    def receive(self, wake_sender: Callable[[], None]) -> Iterator[str]:
        """Gives each message. It calls `wake_sender` to have an empty line sent."""

    def is_stale(self) -> bool:
        """Whether the peer may have gone without this end's knowing."""
        return False

    def shut_down(self) -> None:
        """Ends it for both threads, and for the peer."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def release(self) -> None:
        """Closes this process's descriptor alone."""
        self._socket.close()


class LineChannel(Channel):
    """One message a line, as on the Unix socket."""

    def send(self, line: bytes) -> None:
        self._socket.sendall(line, NO_SIGNAL)

    def receive(self, wake_sender: Callable[[], None]) -> Iterator[str]:
        pieces: list[bytes] = []
        while chunk := self._socket.recv(CHUNK_BYTES):
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                pieces.append(end)
                yield b"".join(pieces).decode("utf-8", "replace")
                pieces.clear()
            pieces.append(rest)
