"""What is particular to a URL. The other suites run over one too."""

import asyncio
import contextlib
import socket
import subprocess
import threading

import pytest

from sandboxd import AsyncSandbox, Sandbox, _websocket
from sandboxd._channel import ChannelError
from sandboxd._remote import read_remote
from support import PATIENCE, TOKEN, Daemon, Peer, ScriptedDaemon, python

pytestmark = pytest.mark.transport("url")


@pytest.fixture
def certificate(folder):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    )
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem"


async def test_tls_is_verified_and_carries_large_messages_both_ways(folder, certificate, monkeypatch, pauses):
    with Daemon(folder / "run", f"http.tls_cert={certificate}", f"http.tls_key={folder}/key.pem") as daemon:
        url = daemon.address["url"].replace("http:", "https:")
        assert "certificate is not trusted" in Sandbox(url=url, token=TOKEN).execute("1").error.message
        assert "CA file" in Sandbox(url=url, token=TOKEN, ca_file=folder / "none").execute("1").error.message
        assert pauses == []
        monkeypatch.setenv("SANDBOXD_CA_FILE", str(certificate))
        async with AsyncSandbox(url=url, token=TOKEN) as sandbox:
            texts = [letter * 1_500_000 for letter in "aé€"]
            jobs = (sandbox.run("tools.echo(data)", text, tools={"echo": str}) for text in texts)
            assert await asyncio.wait_for(asyncio.gather(*jobs), PATIENCE) == texts


def test_the_environment_names_the_daemon_unless_an_argument_does(daemon, folder, monkeypatch):
    monkeypatch.setenv("SANDBOXD_URL", daemon.address["url"].replace("http:", "ws:") + "/v1/rpc/")
    monkeypatch.setenv("SANDBOXD_TOKEN", TOKEN + "\r\n")
    with Sandbox() as sandbox:
        assert sandbox.run("6 * 7") == 42
    assert "absent.sock" in Sandbox(folder / "absent.sock", retries=0).execute("1").error.message


def test_a_refusal_names_its_cause_and_never_the_token(daemon, pauses):
    url = daemon.address["url"]
    for options, cause, fix in [
        ({"url": url, "token": "not-the-token"}, "status 401", "SANDBOXD_TOKEN"),
        ({"url": f"{url}/elsewhere", "token": TOKEN}, "status 404", "/v1/rpc"),
    ]:
        error = Sandbox(**options).execute("1").error
        assert (error.code, error.retryable, pauses) == ("UNAVAILABLE", False, [])
        assert cause in error.message
        assert fix in error.hint
        assert options["token"] not in str(error)


def test_a_daemon_that_is_down_is_tried_again(pauses):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        error = Sandbox(url=f"http://127.0.0.1:{closed.getsockname()[1]}", token=TOKEN).execute("1").error
    assert (error.code, error.retryable, len(pauses)) == ("UNAVAILABLE", True, 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"url": "127.0.0.1:1", "token": "secret"}, "must start with http"),
        ({"url": "http://a:secret@127.0.0.1:1", "token": "secret"}, "password"),
        ({"url": "http://127.0.0.1:1"}, "needs a token"),
        ({"url": "http://127.0.0.1:1", "token": "secret\r\nHost: x"}, "visible ASCII"),
        ({"url": "http://127.0.0.1:1", "token": "secret", "private": True}, "only one"),
        ({"token": "secret"}, "for a URL"),
    ],
)
def test_a_malformed_address_is_refused_at_once(options, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        Sandbox(**options)
    assert "secret" not in str(raised.value)


def test_every_connection_of_a_sandbox_has_its_affinity(folder, pauses):
    with ScriptedDaemon(folder, Peer.receive, Peer.succeed, Peer.succeed) as daemon:
        with Sandbox(**daemon.address) as first, Sandbox(**daemon.address, affinity="a&b") as second:
            assert first.run("1") == second.run("1") == "done"
        assert first.affinity != Sandbox(**daemon.address).affinity
    assert daemon.targets == [f"/v1/rpc?affinity={key}" for key in (first.affinity, first.affinity, "a%26b")]


def test_a_silent_daemon_is_given_up_and_one_that_answers_pings_is_not(folder, daemon, monkeypatch):
    monkeypatch.setattr(_websocket, "SILENCE_SECONDS", 0.5)
    done = threading.Event()
    with ScriptedDaemon(folder, lambda peer: done.wait(PATIENCE)) as silent:
        error = Sandbox(**silent.address).execute("1", tools={"f": len}).error
        done.set()
    assert "stopped answering pings" in error.message
    assert not error.retryable
    with Sandbox(**daemon.address, retries=0) as sandbox:
        assert sandbox.run("await new Promise((resolve) => setTimeout(resolve, 1500)); 1") == 1


@pytest.mark.parametrize(
    ("code", "reason", "is_resent"),
    [
        (1001, "The daemon is stopping.", True),
        (1001, "The proxy restarts.", False),
        (1008, "Withdrawn.", False),
    ],
)
def test_a_job_with_tools_is_sent_again_only_if_the_daemon_says_that_it_never_ran(
    folder, pauses, code, reason, is_resent
):
    def leave(peer):
        peer.receive()
        peer.wire.close(code, reason)

    with ScriptedDaemon(folder, leave, Peer.succeed) as daemon, Sandbox(**daemon.address) as sandbox:
        outcome = sandbox.execute("1", tools={"f": len})
    assert (outcome.ok, len(daemon.received)) == (is_resent, 1 + is_resent)
    assert outcome.ok or outcome.error.message.endswith(reason)


def test_the_daemons_orderly_exit_is_recognised(folder):
    with Daemon(folder / "run") as daemon:
        channel = _websocket.open_websocket(read_remote(daemon.address["url"], TOKEN, None, None))
        daemon.process.terminate()
        with pytest.raises(ChannelError) as raised:
            next(channel.receive(lambda: None))
        channel.release()
    assert raised.value.nothing_ran


def test_it_answers_pings(folder):
    def script(peer):
        job = peer.receive()["id"]
        peer.wire.exchange_pings()
        peer.send(id=job, result={"ok": True, "value": 1})

    with ScriptedDaemon(folder, script) as daemon, Sandbox(**daemon.address, retries=0) as sandbox:
        assert sandbox.run("1") == 1


def test_after_a_freeze_a_job_gets_a_new_connection(folder, monkeypatch):
    def outlive(peer):
        peer.succeed("old")
        with contextlib.suppress(EOFError):
            peer.receive()

    with ScriptedDaemon(folder, outlive, Peer.succeed) as daemon, Sandbox(**daemon.address) as sandbox:
        assert sandbox.run("1") == "old"
        now = _websocket.time.time
        monkeypatch.setattr(_websocket.time, "time", lambda: now() + 3600)
        assert sandbox.run("1", tools={"f": len}) == "done"
    assert len(daemon.received) == 2


def test_it_works_on_a_system_without_unix_sockets_or_fork(daemon):
    source = """
import asyncio, os, selectors, socket, ssl, subprocess, sys, tempfile, uuid, random, logging
del socket.AF_UNIX, socket.MSG_NOSIGNAL, os.register_at_fork, os.fork, os.getuid, selectors.PollSelector
sys.platform = "win32"
import sandboxd
for options in ({}, {"private": True}):
    print(sandboxd.Sandbox(**options).execute("1").error.hint)
with sandboxd.Sandbox(url=sys.argv[1], token=sys.argv[2]) as sandbox, sandbox.session() as session:
    print(session.run("tools.size('abc')", tools={"size": len}))
"""
    with python(source, daemon.address["url"], TOKEN) as program:
        *hints, value = program.stdout.read().splitlines()
    assert [("`url`" in hint) for hint in hints] == [True, True]
    assert value == "3"
