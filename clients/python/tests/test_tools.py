import asyncio
import contextvars
import json
import threading

import pytest

from sandboxd import LogEntry, ToolError
from support import LONG_MS, PATIENCE, WAIT_FOR_EVER, is_idle, python, wait_until

CATCH = "tools.f().catch(({ name, message, code, data }) => ({ name, message, code, data }))"
THREE_AT_ONCE = "Promise.all([1, 2, 3].map((n) => tools.f(n)))"


@pytest.fixture(params=["blocking", "asyncio"])
def run(request, sandbox, async_sandbox):
    if request.param == "blocking":
        return sandbox.run
    return lambda *arguments, **options: asyncio.run(async_sandbox.run(*arguments, **options))


def test_bytes_and_big_integers_pass_through_a_tool(run):
    tools = {"a.b": lambda data, number: [data + b"!", number + 1]}
    assert run("tools.a.b(Buffer.from('hi'), 2n ** 64n)", tools=tools) == [b"hi!", 2**64 + 1]


def test_plain_tools_run_at_the_same_time(run):
    barrier = threading.Barrier(3, timeout=PATIENCE)
    assert sorted(run(THREE_AT_ONCE, tools={"f": lambda _: barrier.wait()})) == [0, 1, 2]


def test_async_tools_run_at_the_same_time(run):
    last_came = asyncio.Event()

    async def meet(number):
        if number == 3:
            last_came.set()
        await last_came.wait()
        return number

    assert run(THREE_AT_ONCE, tools={"f": meet}) == [1, 2, 3]


def test_a_plain_function_may_return_an_awaitable(run):
    assert run("tools.f(5)", tools={"f": lambda number: asyncio.sleep(0, number)}) == 5


def test_many_calls_share_a_bounded_number_of_threads(run):
    barrier = threading.Barrier(32, timeout=PATIENCE)
    threads = set()

    def note(number):
        threads.add(threading.current_thread())
        barrier.wait()
        return number

    # The last call is dispatched after all the others, which hold their threads until then.
    all_sent = threading.Event()

    async def release():
        all_sent.set()

    tools = {"f": lambda number: all_sent.wait(PATIENCE) and note(number), "release": release}
    code = (
        "const all = Array.from({length: 96}, (_, n) => tools.f(n)); await tools.release(); Promise.all(all)"
    )
    assert run(code, tools=tools) == list(range(96))
    assert len(threads) == 32


def test_tools_may_call_the_sandbox(run, sandbox, async_sandbox):
    async def awaiting(depth):
        return await async_sandbox.run("tools.blocking(data)", depth, tools=tools)

    async def blocking(depth):
        return sandbox.run("tools.plain(data - 1)", depth, tools=tools) if depth else "bottom"

    def plain(depth):
        return sandbox.run("tools.awaiting(data)", depth, tools=tools)

    tools = {"awaiting": awaiting, "blocking": blocking, "plain": plain}
    assert run("tools.plain(1)", tools=tools) == "bottom"


def test_tools_see_the_callers_context(run):
    user = contextvars.ContextVar("user")
    user.set("ada")

    async def later():
        return user.get()

    assert run("[await tools.a(), await tools.b()]", tools={"a": user.get, "b": later}) == ["ada", "ada"]


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (ToolError("no", code="DENIED", data=[b"a"]), {"message": "no", "code": "DENIED", "data": [b"a"]}),
        (ToolError("no", code=-32601, data=object()), {"message": "no", "code": "-32601"}),
        (ValueError("bad"), {"message": "bad"}),
        (asyncio.CancelledError(), {"message": "CancelledError"}),
        (SystemExit(3), {"message": "3", "code": 3}),
    ],
)
def test_an_exception_rejects_the_call(run, error, expected):
    def plain():
        raise error

    async def later():
        raise error

    assert (
        run(CATCH, tools={"f": plain}) == run(CATCH, tools={"f": later}) == {"name": "ToolError", **expected}
    )


def test_a_result_that_cannot_be_sent_rejects_the_call(run):
    caught = run(CATCH, tools={"f": lambda: {"x": object()}})
    assert caught["code"] == "INVALID_DATA"
    assert caught["message"].startswith("(the answer of f).x has the type object")


def test_an_async_tool_is_cancelled_when_its_job_ends_and_may_clean_up(sandbox):
    started, cleaned_up = threading.Event(), threading.Event()

    async def hang():
        try:
            started.set()
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0)
            cleaned_up.set()

    sandbox.run("tools.hang(); await tools.started()", tools={"hang": hang, "started": started.wait})
    assert cleaned_up.wait(PATIENCE)


def test_events_come_while_the_job_runs(run):
    events, seen = [], threading.Event()

    def on_event(event):
        events.append(event)
        seen.set()

    code = "console.log('a'); await tools.seen(); reportStatus('step', 'b')"
    run(code, tools={"seen": seen.wait}, on_event=on_event)
    assert events == [LogEntry("log", "a"), LogEntry("status", "b", "step")]


def test_an_exception_in_on_event_cancels_the_job(run, sandbox):
    with pytest.raises(ZeroDivisionError):
        run(WAIT_FOR_EVER, timeout_ms=LONG_MS, on_event=lambda _: 1 / 0)
    wait_until(lambda: is_idle(sandbox))


async def test_cancelling_a_task_cancels_its_job_and_its_tools(async_sandbox, sandbox):
    calls = asyncio.Queue()

    async def hang():
        await calls.put(asyncio.current_task())
        await asyncio.Event().wait()

    job = asyncio.create_task(async_sandbox.run("tools.hang()", tools={"hang": hang}, timeout_ms=LONG_MS))
    tool = await calls.get()
    job.cancel()
    await asyncio.wait([job, tool], timeout=PATIENCE)
    assert job.cancelled()
    assert tool.cancelled()
    wait_until(lambda: is_idle(sandbox))
    assert await async_sandbox.run("1") == 1


async def test_only_an_async_sandbox_awaits_on_event(async_sandbox, sandbox):
    events = asyncio.Queue()
    await async_sandbox.run("console.log('a')", on_event=events.put)
    assert events.get_nowait().message == "a"
    with pytest.raises(TypeError, match="AsyncSandbox"):
        sandbox.run("console.log('a')", on_event=events.put)


@pytest.mark.parametrize("receiver", ["the process", "another thread"])
def test_a_keyboard_interrupt_cancels_the_job_and_leaves_the_sandbox_usable(daemon, sandbox, receiver):
    source = """
import json, os, signal, sys, threading, time, sandboxd
signal.signal(signal.SIGINT, signal.default_int_handler)
sandbox = sandboxd.Sandbox(**json.loads(sys.argv[1]))
def interrupt():
    if sys.argv[2] == "the process":
        os.kill(os.getpid(), signal.SIGINT)
    else:
        time.sleep(0.2)  # For the main thread to begin its wait, which this signal does not end.
        signal.pthread_kill(threading.get_ident(), signal.SIGINT)
    threading.Event().wait()
try:
    sandbox.run("tools.f()", tools={"f": interrupt}, timeout_ms=600_000)
except KeyboardInterrupt:
    print(sandbox.run("'usable'"), flush=True)
    os.read(0, 1)
"""
    with python(source, json.dumps(daemon.address), receiver) as program:
        assert program.stdout.readline() == "usable\n"
        wait_until(lambda: is_idle(sandbox))
    assert program.returncode == 0
