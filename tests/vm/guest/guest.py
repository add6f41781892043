"""What the checks share. A check is a function under `@check("a sentence")` that raises when it fails."""

import contextlib
import json
import os
import pwd
import socket
import subprocess
import threading
import time
from pathlib import Path

SOCKET = "/run/sandboxd/sandboxd.sock"
CONFIG = Path("/etc/sandboxd/sandboxd.toml")
CGROUP = Path("/sys/fs/cgroup/system.slice/sandboxd.service")
INSTALL = "dpkg", "--force-confold", "--install", "/payload/sandboxd.deb"
# The first is in the group sandboxd-clients.
MEMBER, OUTSIDER = "alice", "mallory"
# In seconds. Emulation on a busy machine is slow.
PATIENCE = 600

CHECKS = []
# Held while the process has another user's credentials, which all its threads share.
CREDENTIALS = threading.Lock()


def check(name):
    return lambda function: CHECKS.append((name, function))


def expect(actual, **wanted):
    """The dictionary `actual` has these members."""
    assert {key: actual.get(key) for key in wanted} == wanted, f"wanted {wanted} in {actual}"


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.2)
    return value


def run(*command, user="root", check=True):
    if user != "root":
        command = ("setpriv", f"--reuid={user}", f"--regid={user}", "--init-groups", *command)
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PATIENCE)
    assert not check or done.returncode == 0, (
        f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}"
    )
    return done


def service(name):
    """A property of sandboxd.service."""
    return run("systemctl", "show", "--value", "--property", name, "sandboxd.service").stdout.strip()


def journal(text):
    """The service's first record that holds `text`, once it has arrived."""

    def find():
        lines = run("journalctl", "--unit=sandboxd", "--output=json", "--all").stdout.splitlines()
        return next((record for record in map(json.loads, lines) if text in record["MESSAGE"]), None)

    return eventually(find)


def write_config(*lines):
    patient = [f'pool.{step}_timeout = "{PATIENCE}s"' for step in ("start", "queue", "drain")]
    CONFIG.parent.mkdir(exist_ok=True)
    CONFIG.write_text("\n".join([*patient, *lines, ""]))


@contextlib.contextmanager
def configured(*lines):
    """Writes the configuration file. Afterwards the usual one is back, and in force."""
    write_config(*lines)
    try:
        yield
    finally:
        write_config()
        run("systemctl", "reload-or-restart", "sandboxd")


class Client:
    """A connection, made with a user's credentials."""

    def __init__(self, user=MEMBER, path=SOCKET):
        account = pwd.getpwnam(user)
        self.socket = socket.socket(socket.AF_UNIX)
        with CREDENTIALS:
            os.initgroups(user, account.pw_gid)
            os.seteuid(account.pw_uid)
            try:
                self.socket.connect(path)
            finally:
                os.seteuid(0)
        self.socket.settimeout(PATIENCE)
        self.lines = self.socket.makefile()

    def send(self, method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.socket.sendall(json.dumps(request).encode() + b"\n")

    def result(self):
        answer = json.loads(self.lines.readline())
        assert "result" in answer, answer
        return answer["result"]

    def call(self, method, **params):
        self.send(method, **params)
        return self.result()

    def submit(self, code, limits={}, **params):
        limits = {"timeoutMs": PATIENCE * 1000, "cpuMs": PATIENCE * 1000, **limits}
        self.send("execute", code=code, limits=limits, **params)

    def execute(self, code, **params):
        self.submit(code, **params)
        return self.result()


def status():
    return Client("root").call("status")


def cgroup_of(pid):
    return Path("/sys/fs/cgroup" + Path(f"/proc/{pid}/cgroup").read_text().strip().removeprefix("0::"))


def workers(state):
    return {worker["pid"] for worker in status()["workers"] if worker["state"] == state}


class HeldJob:
    """A job whose `worker` is frozen until `release`. A tool would hold it too, but make it not retryable."""

    def __init__(self, code, **params):
        eventually(lambda: len(workers("warm")) >= status()["pool"]["warm"])
        cgroups = {pid: cgroup_of(pid) for pid in workers("warm")}
        for cgroup in cgroups.values():
            (cgroup / "cgroup.freeze").write_text("1")
        self.client = Client()
        self.client.submit(code, **params)
        (self.worker,) = eventually(lambda: cgroups.keys() & workers("active"))
        self.cgroup = cgroups.pop(self.worker)
        for cgroup in cgroups.values():
            (cgroup / "cgroup.freeze").write_text("0")

    def release(self):
        (self.cgroup / "cgroup.freeze").write_text("0")
        return self.client.result()
