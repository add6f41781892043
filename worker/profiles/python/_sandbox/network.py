"""HTTP by the host's `fetch`. It replaces the socket of http.client, which urllib and requests use."""

import http.client
import io
import json
import sys
import types
from typing import Any

import _host
from pyodide.ffi import to_js

from . import calls

# The broker sets these itself.
_NOT_SENT = {
    "accept-encoding",
    "connection",
    "content-length",
    "expect",
    "host",
    "keep-alive",
    "transfer-encoding",
}
# The body arrives whole and decoded.
_NOT_RECEIVED = {"connection", "content-encoding", "content-length", "transfer-encoding"}


def _read_chunks(stream: io.BytesIO) -> bytes:
    chunks = []
    while size := int(stream.readline(), 16):
        chunks.append(stream.read(size))
        stream.readline()
    return b"".join(chunks)


class _Socket:
    """Collects one request, and makes it when its response is asked for."""

    def __init__(self, origin: str, timeout: Any) -> None:
        self._origin = origin
        self._sent = io.BytesIO()
        self.settimeout(timeout)

    def settimeout(self, timeout: Any) -> None:
        self._timeout_ms = timeout * 1000 if isinstance(timeout, int | float) else None

    def sendall(self, content: bytes) -> None:
        self._sent.write(content)

    def close(self) -> None:
        pass

    def makefile(self, mode: str) -> io.BytesIO:
        sent = self._sent
        sent.seek(0)
        method, target, _ = sent.readline().decode("latin-1").split(" ")
        headers = http.client.parse_headers(sent)
        body = _read_chunks(sent) if headers["transfer-encoding"] == "chunked" else sent.read()
        request = {
            "url": self._origin + target,
            "method": method,
            "headers": [header for header in headers.items() if header[0].lower() not in _NOT_SENT],
            "timeoutMs": self._timeout_ms,
        }
        answer = calls.block_on(_host.request(json.dumps(request), to_js(body) if body else None))
        error = getattr(answer, "error", None)
        if error == "TIMEOUT":
            raise TimeoutError("timed out")
        if error is not None:
            raise (PermissionError if error == "NETWORK_DENIED" else ConnectionError)(answer.text)
        status, reason, fields = json.loads(answer.text)
        return _response(method, status, reason, fields, answer.bytes.to_bytes())


def _response(method: str, status: int, reason: str, headers: list[list[str]], body: bytes) -> io.BytesIO:
    lines = [f"HTTP/1.1 {status} {reason or http.client.responses.get(status, '')}", "connection: close"]
    if method != "HEAD":
        headers = [
            *(pair for pair in headers if pair[0] not in _NOT_RECEIVED),
            ["content-length", str(len(body))],
        ]
    lines += [f"{name}: {value}" for name, value in headers]
    return io.BytesIO("\r\n".join([*lines, "", ""]).encode("latin-1", "replace") + body)


def _connect(self: Any) -> None:
    scheme = "https" if self.default_port == http.client.HTTPS_PORT else "http"
    host = f"[{self.host}]" if ":" in self.host and not self.host.startswith("[") else self.host
    self.sock = _Socket(f"{scheme}://{host}:{self.port}", self.timeout)
    # For urllib3. The broker always checks certificates.
    self.is_verified = True


def _adapt_urllib3() -> None:
    from urllib3 import connection

    connection.HTTPConnection.connect = connection.HTTPSConnection.connect = _connect


def install() -> None:
    http.client.HTTPConnection.connect = http.client.HTTPSConnection.connect = _connect
    # On Emscripten, urllib3 calls this once it is imported. Its own is for browsers.
    adapter = sys.modules["urllib3.contrib.emscripten"] = types.ModuleType("urllib3.contrib.emscripten")
    vars(adapter).update(inject_into_urllib3=_adapt_urllib3)
