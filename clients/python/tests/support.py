"""The real daemon, and a scripted one for what the real one cannot be made to do on cue."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

from wires import LineWire, WebSocketWire

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE.parents[1]
PROGRAM = os.environ.get("SANDBOXD_PROGRAM") or str(ROOT / "build/bin/sandboxd")
# "socket" or "url". CTest runs each suite with both.
TRANSPORT = os.environ.get("SANDBOXD_TEST_TRANSPORT", "socket")
TOKEN = "a-token-for-these-tests-alone-0123"
PATIENCE = 60
LONG_MS = 600_000
WAIT_FOR_EVER = "console.log('started'); await new Promise((resolve) => setTimeout(resolve, 1e9))"


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


def is_idle(sandbox):
    status = sandbox.status()
    return status["activeCount"] == status["queuedCount"] == 0


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


def python(source, *arguments):
    """Starts a program that uses the client."""
    return subprocess.Popen(
        [sys.executable, "-c", source, *arguments],
        env={**os.environ, "PYTHONPATH": str(PACKAGE / "src")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


class Daemon:
    def __init__(self, folder, *settings):
        folder.mkdir(exist_ok=True)
        self.socket = str(folder / "sandboxd.sock")
        command = [PROGRAM, "--private", "--socket", self.socket, "--state-dir", f"{folder}.state"]
        if TRANSPORT == "url":
            token_file = folder.with_suffix(".token")
            token_file.write_text(TOKEN)
            token_file.chmod(0o600)
            settings = ("http.listen=127.0.0.1:0", f"clients.app.token_file={token_file}", *settings)
        for setting in ("log.level=error", "pool.warm=2", "limits.timeout=60s", *settings):
            command += ["--set", setting]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdout.readline() == b"ready\n"
        # The arguments of a sandbox that uses it.
        self.address = {"socket": self.socket}
        if TRANSPORT == "url":
            self.address = {"url": f"http://{self.call('status')['http']}", "token": TOKEN}

    def call(self, method):
        with socket.socket(socket.AF_UNIX) as stream, stream.makefile("rb") as lines:
            stream.connect(self.socket)
            stream.sendall(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method}).encode() + b"\n")
            return json.loads(lines.readline())["result"]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.communicate(timeout=PATIENCE)


class Peer:
    """The scripted daemon's end of a connection."""

    def __init__(self, stream, received):
        self.stream = stream
        self.wire = WebSocketWire(stream) if TRANSPORT == "url" else LineWire(stream)
        self._received = received

    def receive(self):
        self._received.append(json.loads(self.wire.read()))
        return self._received[-1]

    def send(self, **message):
        self.wire.write(json.dumps({"jsonrpc": "2.0", **message}))

    def succeed(self, value="done"):
        self.send(id=self.receive()["id"], result={"ok": True, "value": value})

    def fail(self, code, retryable):
        error = {"code": code, "message": "No.", "isSystemError": True, "retryable": retryable}
        self.send(id=self.receive()["id"], result={"ok": False, "error": error})


class ScriptedDaemon:
    """Gives each connection to the next of `scripts`, and closes it afterwards."""

    def __init__(self, folder, *scripts):
        self.received = []
        self.targets = []
        if TRANSPORT == "url":
            self._listener = socket.create_server(("127.0.0.1", 0))
            self.address = {"url": f"http://127.0.0.1:{self._listener.getsockname()[1]}", "token": TOKEN}
        else:
            self.address = {"socket": str(folder / "scripted.sock")}
            self._listener = socket.create_server(self.address["socket"], family=socket.AF_UNIX)
        self._thread = threading.Thread(target=self._serve, args=(scripts,), daemon=True)
        self._thread.start()

    def _serve(self, scripts):
        with contextlib.suppress(OSError):
            for script in scripts:
                stream, _ = self._listener.accept()
                with stream:
                    peer = Peer(stream, self.received)
                    self.targets.append(peer.wire.target)
                    script(peer)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join(PATIENCE)
        self._listener.close()
