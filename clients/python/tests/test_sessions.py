import asyncio
import os

import pytest

from sandboxd import Sandbox, SandboxError
from support import LONG_MS, WAIT_FOR_EVER, Daemon


def test_a_session_keeps_its_state_and_closes_with_its_scope(sandbox):
    with sandbox.session(memory_mb=64, idle_timeout_ms=60_000, tenant="a") as session:
        session.run("let total = 1")
        assert session.run("total += await tools.f(data)", "ab", tools={"f": len}) == 3
    assert session.execute("total").error.code == "SESSION_NOT_FOUND"
    session.close()


def test_lost_state_is_reported(sandbox):
    with sandbox.session() as session:
        assert not session.execute("let kept = 1").state_reset
        assert session.execute("for (;;);", timeout_ms=50).state_reset


def test_a_session_that_cannot_open_raises(sandbox):
    with pytest.raises(SandboxError, match="NOT_FOUND"):
        sandbox.session(profile="absent")


def test_a_sessions_limits_override_the_sandboxs(daemon):
    with Sandbox(**daemon.address, max_result_bytes=4) as sandbox:
        with sandbox.session() as session:
            assert session.execute("'too long'").error.code == "OUTPUT_TOO_LARGE"
        with sandbox.session(max_result_bytes=99) as session:
            assert session.run("'too long'") == "too long"


def test_leaving_the_scope_hides_no_exception_when_the_daemon_has_gone(folder, pauses):
    with Daemon(folder / "run") as daemon:
        session = Sandbox(**daemon.address).session()
    with pytest.raises(KeyError), session:
        raise KeyError


def test_a_forked_child_that_leaves_the_scope_leaves_the_session_open(sandbox):
    with sandbox.session() as session:
        if (child := os.fork()) == 0:
            try:
                session.__exit__()
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        assert session.run("1") == 1


async def test_a_cancelled_task_closes_its_session(async_sandbox):
    opened = asyncio.Queue()

    async def work():
        async with async_sandbox.session() as session:
            await session.run(WAIT_FOR_EVER, timeout_ms=LONG_MS, on_event=lambda _: opened.put(session))

    task = asyncio.create_task(work())
    session = await opened.get()
    task.cancel()
    await asyncio.wait([task])
    assert (await session.execute("1")).error.code == "SESSION_NOT_FOUND"


async def test_an_async_session_can_be_awaited_and_closed_by_hand(async_sandbox):
    session = await async_sandbox.session()
    assert await session.run("data", 1) == 1
    await session.close()
    assert (await session.execute("1")).error.code == "SESSION_NOT_FOUND"


def test_isolation_is_a_default_for_jobs_and_not_for_sessions(daemon):
    with Sandbox(**daemon.address, tenant="reused", isolation="tenant") as sandbox:
        assert any(sandbox.execute("1").stats.reused for _ in range(5))
        assert sandbox.execute("1", isolation="process").stats.reused is None
        with sandbox.session() as session:
            assert session.run("1") == 1


async def test_opening_a_session_can_be_a_task(async_sandbox):
    async with await asyncio.create_task(async_sandbox.session()) as session:
        assert await session.run("1") == 1


def test_another_sandbox_attaches_to_a_session(daemon, sandbox):
    with sandbox.session() as session, Sandbox(**daemon.address, affinity=sandbox.affinity) as other:
        session.run("const kept = 7")
        assert other.attach(session.id).run("kept") == 7


def test_a_session_is_attached_only_for_its_own_tenant(daemon):
    with Sandbox(**daemon.address, tenant="a") as sandbox, sandbox.session(tenant="b") as session:
        assert sandbox.attach(session.id).execute("1").error.code == "SESSION_NOT_FOUND"
        with pytest.raises(SandboxError, match="SESSION_NOT_FOUND"):
            sandbox.attach(session.id).file.list()
        assert sandbox.attach(session.id, tenant="b").run("1") == 1
