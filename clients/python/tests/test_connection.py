import asyncio
import gc
import multiprocessing
import os
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sandboxd import AsyncSandbox, Sandbox, _link
from support import LONG_MS, PATIENCE, WAIT_FOR_EVER, Daemon, is_idle, python, wait_until


def open_sockets():
    with os.scandir("/proc/self/fd") as entries:
        links = [os.path.realpath(entry.path) for entry in entries]
    return {link.rpartition("/")[2] for link in links if "socket:" in link}


def test_threads_share_one_connection_and_get_their_own_answers(sandbox):
    before = open_sockets()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda number: sandbox.run("data", number), range(64))) == list(range(64))
    assert len(open_sockets() - before) == 1


async def test_large_requests_and_large_answers_cross(async_sandbox):
    texts = [letter * 4_000_000 for letter in "abcdef"]
    jobs = (async_sandbox.run("tools.echo(data)", text, tools={"echo": str}) for text in texts)
    assert await asyncio.wait_for(asyncio.gather(*jobs), PATIENCE) == texts


def test_a_forked_child_has_its_own_connection_and_leaves_the_parents_alone(sandbox):
    before = open_sockets()
    sandbox.status()
    parents = open_sockets() - before
    context = multiprocessing.get_context("fork")

    def in_child():
        assert not parents & open_sockets()
        assert sandbox.run("tools.f()", tools={"f": os.getpid}) == os.getpid()
        sandbox.close()

    def fork():
        child = context.Process(target=in_child)
        child.start()
        child.join(PATIENCE)
        return child.exitcode

    assert sandbox.run("tools.fork()", tools={"fork": fork}) == 0
    assert parents <= open_sockets()


def test_it_reconnects_to_a_daemon_that_was_restarted(folder):
    with Daemon(folder / "run") as first:
        sandbox = Sandbox(**first.address)
        assert sandbox.status()["pid"] == first.process.pid
        same_port = [f"http.listen={listen}"] if (listen := first.call("status")["http"]) else []
    with Daemon(folder / "run", *same_port) as second, sandbox:
        assert sandbox.status()["pid"] == second.process.pid


def test_closing_aborts_the_jobs_in_flight(daemon, sandbox):
    closing = Sandbox(**daemon.address)
    outcome = closing.execute(WAIT_FOR_EVER, timeout_ms=LONG_MS, on_event=lambda _: closing.close())
    assert outcome.error.code == "ABORTED"
    wait_until(lambda: is_idle(sandbox))
    error = closing.execute("1").error
    assert (error.code, error.retryable, error.message) == ("UNAVAILABLE", False, "This sandbox was closed.")


def test_a_sandbox_that_is_dropped_leaves_no_socket_or_thread(daemon):
    sockets, threads = open_sockets(), set(threading.enumerate())
    assert Sandbox(**daemon.address).run("tools.f(0)", tools={"f": asyncio.sleep}) is None
    gc.collect()
    wait_until(lambda: open_sockets() <= sockets and set(threading.enumerate()) <= threads)


def test_the_socket_is_found_where_sandboxctl_looks(folder, monkeypatch):
    users, systems = folder / "sandboxd.sock", folder / "system/sandboxd.sock"
    assert _link.find_socket() == str(users)
    systems.parent.mkdir()
    systems.touch()
    assert _link.find_socket() == str(systems)
    users.touch()
    assert _link.find_socket() == str(users)
    monkeypatch.setenv("XDG_RUNTIME_DIR", "relative")
    assert _link.find_socket() == str(systems)
    monkeypatch.setenv("SANDBOXD_SOCKET", str(folder / "named"))
    assert _link.find_socket() == str(folder / "named")


def expect_unavailable(outcome, cause, fix):
    assert (outcome.error.code, outcome.error.is_system_error) == ("UNAVAILABLE", True)
    assert cause in outcome.error.message
    assert fix in outcome.error.hint


async def test_a_missing_daemon_is_unavailable(folder, pauses):
    async with AsyncSandbox() as sandbox:
        expect_unavailable(await sandbox.execute("1"), f"{folder}/sandboxd.sock: No such", "private=True")
    assert len(pauses) == 2


def test_a_daemon_that_is_down_is_unavailable(folder, pauses):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(folder / "sandboxd.sock"))
    expect_unavailable(Sandbox().execute("1"), "refused", "start it")
    assert len(pauses) == 2


def test_a_forbidden_daemon_is_unavailable_and_not_tried_again(folder):
    source = """
import os, sandboxd, sys
if os.getuid() == 0:
    os.setuid(65534)
error = sandboxd.Sandbox(sys.argv[1]).execute("1").error
print(error.retryable, error)
"""
    with socket.socket(socket.AF_UNIX) as closed:
        closed.bind(str(folder / "closed.sock"))
    os.chmod(folder / "closed.sock", 0)
    with python(source, folder / "closed.sock") as program:
        assert re.match(
            r"False UNAVAILABLE: .*Permission denied.\nHint: .*socket.group", program.stdout.read()
        )


def test_a_draining_daemon_is_unavailable(folder, pauses):
    with Daemon(folder / "run") as daemon, Sandbox(**daemon.address) as sandbox:
        daemon.call("drain")
        outcome = sandbox.execute("1")
    expect_unavailable(outcome, "draining", "sandboxctl status")
    assert len(pauses) == 2


@pytest.mark.transport("socket")
@pytest.mark.parametrize("size", [1, 2_000_000])
def test_a_daemon_with_too_many_connections_says_so(folder, pauses, size):
    with Daemon(folder / "run", "socket.max_connections=1") as daemon, Sandbox(**daemon.address) as first:
        first.status()
        outcome = Sandbox(**daemon.address).execute("1", "x" * size, tools={"f": len})
    expect_unavailable(outcome, "socket.max_connections", "log")
    assert len(pauses) == 2
