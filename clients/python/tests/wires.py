"""The scripted daemon's side of each transport."""

from wsproto import ConnectionType, WSConnection, events


class LineWire:
    target = None

    def __init__(self, stream):
        self._stream = stream
        self._unread = b""

    def read(self):
        while b"\n" not in self._unread:
            self._unread += receive_some(self._stream)
        line, _, self._unread = self._unread.partition(b"\n")
        return line

    def write(self, text):
        self._stream.sendall(text.encode() + b"\n")


class WebSocketWire:
    def __init__(self, stream):
        self._stream = stream
        self._protocol = WSConnection(ConnectionType.SERVER)
        self.target = self._next().target
        self._send(events.AcceptConnection())

    def read(self):
        pieces = [self._next()]
        while not pieces[-1].message_finished:
            pieces.append(self._next())
        return "".join(piece.data for piece in pieces)

    def write(self, text):
        self._send(events.TextMessage(text))

    def close(self, code, reason):
        self._send(events.CloseConnection(code, reason))

    def exchange_pings(self):
        self._send(events.Ping(b"there?"))
        assert self._next() == events.Pong(b"there?")

    def _send(self, event):
        self._stream.sendall(self._protocol.send(event))

    def _next(self):
        while not (event := next(self._protocol.events(), None)):
            self._protocol.receive_data(receive_some(self._stream))
        return event


def receive_some(stream):
    if not (received := stream.recv(1 << 16)):
        raise EOFError
    return received
