import asyncio
import pickle

import pytest

from sandboxd import Failure, LogEntry, Sandbox, SandboxError, Success
from support import ScriptedDaemon


def test_a_success_has_the_value_the_logs_and_the_stats(sandbox):
    outcome = sandbox.execute("console.warn('hi'); data.length + extra", [1, 2], globals={"extra": 10})
    assert isinstance(outcome, Success)
    assert (outcome.ok, bool(outcome), outcome.value) == (True, True, 12)
    assert outcome.logs == [LogEntry("warn", "hi")]
    assert outcome.job_id
    assert outcome.stats.wall_ms > 0


def test_a_failure_says_where_the_script_went_wrong(sandbox):
    outcome = sandbox.execute("1;\nnull.x")
    assert isinstance(outcome, Failure)
    assert (outcome.ok, bool(outcome)) == (False, False)
    error = outcome.error
    assert (error.code, error.name, error.line, error.source_line) == ("RUNTIME", "TypeError", 2, "null.x")
    assert error.is_system_error is error.isSystemError is error.retryable is False


def test_run_raises_an_error_that_pickles_whole(sandbox):
    with pytest.raises(SandboxError, match=r"RUNTIME: Error: no \(line 1\)") as raised:
        sandbox.run("console.log('before'); throw new Error('no')")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert vars(copy) == vars(raised.value)
    assert (copy.code, copy.isSystemError, copy.logs) == ("RUNTIME", False, [LogEntry("log", "before")])


def test_outcomes_pickle(sandbox):
    success, failure = pickle.loads(pickle.dumps([sandbox.execute("1"), sandbox.execute("(")]))
    assert (success.ok, success.value, failure.ok, failure.error.code) == (True, 1, False, "SYNTAX")


def test_options_reach_the_daemon(sandbox):
    assert sandbox.execute("for (;;);", timeout_ms=50).error.code == "TIMEOUT"
    assert sandbox.execute("console.log('x'.repeat(99))", max_log_bytes=10).logs_truncated
    assert sandbox.execute("1", profile="absent").error.code == "NOT_FOUND"
    assert sandbox.run("1 + 1", form="body", language="typescript", tenant="a") is None
    assert (
        sandbox.run("1", cpu_ms=60_000, memory_mb=64, tool_wait_ms=5, max_tool_calls=1, timeout_ms=None) == 1
    )


def test_a_jobs_options_override_the_sandboxs(daemon):
    with Sandbox(**daemon.address, max_result_bytes=4) as sandbox:
        assert sandbox.execute("'too long'").error.code == "OUTPUT_TOO_LARGE"
        assert sandbox.run("'too long'", max_result_bytes=99) == "too long"


def test_a_limit_above_its_ceiling_is_named(sandbox):
    error = sandbox.execute("1", memory_mb=10**6).error
    assert (error.code, error.is_system_error, error.retryable) == ("INVALID_REQUEST", False, False)
    assert "memoryMb" in error.message


def test_code_that_is_no_string_is_invalid(sandbox):
    assert sandbox.execute(b"1").error.code == "INVALID_CODE"


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"timeout": 5}, "unknown option 'timeout'.*timeout_ms"),
        ({"tools": [len]}, "mapping"),
        ({"tools": {"a": 1}}, "'a' is not callable"),
        ({"on_event": 1}, "not callable"),
    ],
)
def test_a_mistake_in_the_call_is_a_type_error(sandbox, options, text):
    with pytest.raises(TypeError, match=text):
        sandbox.execute("1", **options)


@pytest.mark.parametrize("options", [{"socket": "a", "private": True}, {"program": "a"}, {"retries": -1}])
def test_options_that_make_no_sense_are_refused(options):
    with pytest.raises(ValueError, match=r"private|retries"):
        Sandbox(**options)


def test_describe_and_status_answer(sandbox, daemon):
    assert "console" in sandbox.describe()["prompt"]
    with Sandbox(**daemon.address, timeout_ms=1234, tenant="a", isolation="tenant") as limited:
        assert limited.describe()["limits"]["timeoutMs"] == 1234
    assert sandbox.status()["pid"] == daemon.process.pid
    with pytest.raises(SandboxError, match="NOT_FOUND"):
        sandbox.describe("absent")


def test_an_async_sandbox_serves_one_event_loop_after_another(async_sandbox, daemon):
    assert asyncio.run(async_sandbox.run("data + 1", 1)) == 2
    assert asyncio.run(async_sandbox.execute("(")).error.code == "SYNTAX"
    assert asyncio.run(async_sandbox.status())["pid"] == daemon.process.pid
    assert "prompt" in asyncio.run(async_sandbox.describe())


def test_what_a_later_daemon_adds_is_tolerated(folder):
    def script(peer):
        job = peer.receive()["id"]
        peer.wire.write("\r\n")
        peer.send(method="weather", params=[1])
        peer.send(id="c9", method="ping")
        peer.receive()
        peer.send(id=999, result={})
        peer.send(method="event", params={"job": job, "progress": 0.5})
        peer.send(method="event", params={"job": job, "level": "trace", "message": "m", "colour": 1})
        error = {"code": "NEW", "message": "m", "isSystemError": True, "retryable": False, "more": 1}
        peer.send(id=job, result={"ok": False, "error": error, "stats": {"joules": 1}, "more": 1})

    events = []
    with ScriptedDaemon(folder, script) as daemon, Sandbox(**daemon.address) as sandbox:
        error = sandbox.execute("1", on_event=events.append).error
    assert (error.code, error.is_system_error) == ("NEW", True)
    assert events == [LogEntry("trace", "m")]
    assert daemon.received[1]["error"]["code"] == -32601
