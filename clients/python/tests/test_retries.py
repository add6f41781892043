import socket
import threading

import pytest

from sandboxd import Sandbox
from sandboxd._client import pause_before_retry
from support import PATIENCE, Daemon, Peer, ScriptedDaemon

TOOLS = {"f": len}


def be_full(times):
    def script(peer):
        for _ in range(times):
            peer.fail("QUEUE_FULL", retryable=True)
        peer.succeed()

    return script


def test_a_retryable_outcome_is_retried_twice(folder, pauses):
    with ScriptedDaemon(folder, be_full(2)) as daemon, Sandbox(**daemon.address) as sandbox:
        assert sandbox.run("1", tools=TOOLS) == "done"
    assert 0.05 <= pauses[0] <= 0.1 <= pauses[1] <= 0.2


@pytest.mark.parametrize(("options", "attempts"), [({}, 3), ({"retries": 0}, 1)])
def test_the_last_outcome_is_given_when_the_retries_run_out(folder, pauses, options, attempts):
    with ScriptedDaemon(folder, be_full(attempts)) as daemon, Sandbox(**daemon.address, **options) as sandbox:
        assert sandbox.execute("1").error.code == "QUEUE_FULL"
        assert sandbox.run("1") == "done"
    assert len(pauses) == attempts - 1


def test_pauses_vary_and_are_capped():
    chosen = {pause_before_retry(5000) for _ in range(10)}
    assert len(chosen) > 1
    assert max(chosen) <= 5


def test_an_outcome_that_is_not_retryable_is_final(sandbox, pauses):
    assert sandbox.execute("throw 1").error.code == "RUNTIME"
    assert pauses == []


def test_a_draining_daemon_is_left_for_its_successor(folder, pauses):
    def drain(peer):
        peer.fail("UNAVAILABLE", retryable=True)
        peer.stream.recv(1)

    with (
        ScriptedDaemon(folder, drain, Peer.succeed) as daemon,
        Sandbox(**daemon.address, retries=1) as sandbox,
    ):
        assert sandbox.run("1", tools=TOOLS) == "done"


def test_a_job_without_effects_is_sent_again_after_a_lost_connection(folder, pauses):
    with ScriptedDaemon(folder, Peer.receive, Peer.succeed) as daemon, Sandbox(**daemon.address) as sandbox:
        assert sandbox.run("1") == "done"
    assert daemon.received[0]["params"] == daemon.received[1]["params"]


@pytest.mark.parametrize("options", [{"tools": TOOLS}, {"network": "web"}])
def test_a_job_with_tools_or_a_network_is_not_sent_again_after_a_lost_connection(folder, pauses, options):
    with ScriptedDaemon(folder, Peer.receive, Peer.succeed) as daemon, Sandbox(**daemon.address) as sandbox:
        error = sandbox.execute("1", **options).error
    assert (error.code, error.retryable, len(daemon.received)) == ("UNAVAILABLE", False, 1)
    assert "may have had effects" in error.hint


def test_a_job_in_a_session_is_not_sent_again_after_a_lost_connection(folder, pauses):
    def script(peer):
        peer.send(id=peer.receive()["id"], result={"ok": True, "session": "s"})
        peer.receive()

    with ScriptedDaemon(folder, script, Peer.succeed) as daemon, Sandbox(**daemon.address) as sandbox:
        error = sandbox.session().execute("1").error
    assert (error.code, error.retryable, len(daemon.received)) == ("UNAVAILABLE", False, 2)


def test_a_job_whose_write_failed_is_sent_again_even_with_tools(folder, pauses):
    scripts = (lambda peer: peer.stream.recv(10), Peer.succeed)
    with ScriptedDaemon(folder, *scripts) as daemon, Sandbox(**daemon.address) as sandbox:
        assert sandbox.run("1", "x" * 16_000_000, tools=TOOLS) == "done"
    assert len(pauses) == 1


# Over TCP, a peer that stops reading fails no write.
@pytest.mark.transport("socket")
def test_a_failed_write_does_not_cost_an_earlier_job_its_answer(folder, pauses):
    refused, second = threading.Event(), []

    def script(peer):
        job = peer.receive()["id"]
        peer.stream.shutdown(socket.SHUT_RD)
        peer.send(method="event", params={"job": job, "level": "log", "message": ""})
        refused.wait(PATIENCE)
        peer.send(id=job, result={"ok": True, "value": "first"})

    def send_second(_):
        second.append(sandbox.execute("2", tools=TOOLS))
        refused.set()

    with ScriptedDaemon(folder, script) as daemon, Sandbox(**daemon.address, retries=0) as sandbox:
        assert sandbox.run("1", on_event=send_second) == "first"
    assert second[0].error.retryable


def test_a_tool_runs_once_when_the_daemon_dies_under_it(folder, pauses):
    with Daemon(folder / "run") as daemon, Sandbox(**daemon.address) as sandbox:
        done = threading.Event()
        error = sandbox.execute("tools.f()", tools={"f": lambda: daemon.process.kill() or done.wait()}).error
        done.set()
    assert (error.code, error.retryable, pauses) == ("UNAVAILABLE", False, [])


@pytest.mark.transport("socket")
@pytest.mark.parametrize("line", [b"HTTP/1.1 400\r\n", b"[]\n"])
def test_another_programs_socket_is_unavailable(folder, line):
    def script(peer):
        peer.receive()
        peer.stream.sendall(line)

    with ScriptedDaemon(folder, script) as daemon, Sandbox(**daemon.address, retries=0) as sandbox:
        assert "not sandboxd's protocol" in sandbox.execute("1").error.message


def test_a_job_that_was_written_to_a_refused_connection_is_sent_again_even_with_tools(folder, pauses):
    def refuse(peer):
        peer.receive()
        peer.send(id=None, error={"code": -32000, "message": "too many connections"})

    with ScriptedDaemon(folder, refuse, Peer.succeed) as daemon, Sandbox(**daemon.address) as sandbox:
        assert sandbox.run("1", tools=TOOLS) == "done"
