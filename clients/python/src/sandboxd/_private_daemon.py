"""A daemon that serves this program alone, and ends with it."""

from __future__ import annotations

import contextlib
import os
import selectors
import shutil
import subprocess
import sys
import tempfile

from . import _fork
from ._options import Path, Settings
from ._outcome import USE_A_URL, unavailable

_START_SECONDS = 60
_STOP_SECONDS = 10
# Leaves room for our folder and socket in an address of 107 bytes.
_LONGEST_PARENT = 70


def _find_program(named: Path | None) -> str:
    name = os.fspath(named or os.environ.get("SANDBOXD_PROGRAM") or "sandboxd")
    if found := shutil.which(name):
        return found
    raise unavailable(
        f"Cannot start a private daemon: there is no program {name}{'' if '/' in name else ' on PATH'}.",
        "Install sandboxd, or name it with the option `program` or with SANDBOXD_PROGRAM.",
        retryable=False,
    )


def _make_folder() -> str:
    parent = tempfile.gettempdir()
    fits = len(os.fsencode(parent)) <= _LONGEST_PARENT
    return tempfile.mkdtemp(prefix="sandboxd-", dir=parent if fits else "/tmp")


class PrivateDaemon:
    """The daemon ends when its stdin closes, which the kernel sees to however this process dies."""

    def __init__(self, program: Path | None, settings: Settings) -> None:
        if sys.platform != "linux":
            raise unavailable(
                "Cannot start a private daemon: it runs only on Linux.", USE_A_URL, retryable=False
            )
        command = [_find_program(program), "--private"]
        for key, value in {"log.level": "error", **settings}.items():
            command += ["--set", f"{key}={str(value).lower() if isinstance(value, bool) else value}"]
        self._is_ours = True
        self._folder = ""
        try:
            self._folder = _make_folder()
            self.socket_path = os.path.join(self._folder, "sandboxd.sock")
            # In a session of its own, since a Ctrl-C that reached the daemon would make it drain.
            self._process = subprocess.Popen(
                [*command, "--socket", self.socket_path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,
            )
        except OSError as error:
            shutil.rmtree(self._folder, ignore_errors=True)
            raise unavailable(f"Cannot start a private daemon: {error}.", retryable=False) from error
        _fork.watch(self)
        try:
            self._await_ready()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """In a forked child, it leaves the parent's daemon running."""
        self._close_pipes()
        if not self._is_ours:
            return
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        # The daemon removes it, unless it failed.
        shutil.rmtree(self._folder, ignore_errors=True)

    def after_fork(self) -> None:
        self._is_ours = False
        self._close_pipes()
        self._process.returncode = 0  # Or Popen warns of a child that is not this process's.

    def _close_pipes(self) -> None:
        for pipe in (self._process.stdin, self._process.stdout):
            if pipe:
                pipe.close()

    def _await_ready(self) -> None:
        output = self._process.stdout
        assert output
        with selectors.PollSelector() as selector:
            selector.register(output, selectors.EVENT_READ)
            if selector.select(_START_SECONDS) and output.read(64).startswith(b"ready"):
                return
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = self._process.returncode
        cause = 'it never said "ready"' if status is None else f"it exited with status {status}"
        raise unavailable(
            f"The private daemon did not start: {cause}.",
            "Its own message is on stderr. Check the options `program` and `settings`.",
            retryable=False,
        )
