"""TLS over buffers. Two threads cannot share an SSLSocket, but they can take turns at this."""

from __future__ import annotations

import contextlib
import ssl

from ._channel import CHUNK_BYTES


class Tls:
    def __init__(self, context: ssl.SSLContext, host: str) -> None:
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._session = context.wrap_bio(self._incoming, self._outgoing, server_hostname=host)

    def shake_hands(self, received: bytes) -> bool:
        """Says whether the handshake is over. Either way there may be something to send."""
        self._incoming.write(received)
        try:
            self._session.do_handshake()
        except ssl.SSLWantReadError:
            return False
        return True

    def encrypt(self, plain: bytes) -> bytes:
        """Also gives whatever TLS itself has to send."""
        if plain:
            self._session.write(plain)
        return self._outgoing.read()

    def decrypt(self, received: bytes) -> bytes:
        self._incoming.write(received)
        pieces = []
        with contextlib.suppress(ssl.SSLWantReadError, ssl.SSLZeroReturnError):
            while piece := self._session.read(CHUNK_BYTES):
                pieces.append(piece)
        return b"".join(pieces)
