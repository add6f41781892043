import os
import signal
import tempfile

import pytest

from sandboxd import AsyncSandbox, Sandbox
from support import PROGRAM, has_ended, python, wait_until

LEAN = {"pool.warm": 1}


def test_it_takes_settings_and_ends_with_its_scope_leaving_nothing(folder, monkeypatch):
    (folder / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder / "tmp"))
    with Sandbox(private=True, settings={**LEAN, "limits.timeout": "77s"}) as sandbox:
        assert sandbox.describe()["limits"]["timeoutMs"] == 77_000
        pid = sandbox.status()["pid"]
        assert os.listdir(folder / "tmp")
    assert has_ended(pid)
    assert os.listdir(folder / "tmp") == []


async def test_it_is_found_on_path_and_starts_whatever_the_length_of_tmpdir(folder, monkeypatch):
    monkeypatch.delenv("SANDBOXD_PROGRAM")
    monkeypatch.setenv("PATH", os.path.dirname(PROGRAM))
    monkeypatch.setattr(tempfile, "tempdir", str(folder / ("x" * 120)))
    async with AsyncSandbox(private=True, settings=LEAN) as sandbox:
        assert await sandbox.run("6 * 7") == 42


def test_its_missing_confinement_is_shown(caplog):
    with Sandbox(private=True, settings={**LEAN, "confinement.cgroups": "off"}) as sandbox:
        warnings = sandbox.status()["warnings"]
    assert warnings
    assert caplog.messages == [f"sandboxd: {warning}" for warning in warnings]


def test_one_that_has_ended_is_replaced():
    with Sandbox(private=True, settings=LEAN) as sandbox:
        first = sandbox.status()["pid"]
        os.kill(first, signal.SIGTERM)
        wait_until(lambda: has_ended(first))
        assert sandbox.status()["pid"] != first


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"program": "/absent/sandboxd"}, "no program /absent"), ({"settings": {"no.key": 1}}, "status 2")],
)
def test_one_that_cannot_start_is_unavailable(options, cause):
    error = Sandbox(private=True, **options).execute("1").error
    assert (error.code, error.retryable) == ("UNAVAILABLE", False)
    assert cause in error.message


def test_it_outlives_a_forked_child_and_not_a_killed_parent():
    source = """
import os, sys, sandboxd
sandbox = sandboxd.Sandbox(private=True, settings={"pool.warm": 1})
pid = sandbox.status()["pid"]
if os.fork() == 0:
    sys.exit(sandbox.status()["pid"] != pid)
assert os.wait()[1] == 0 and sandbox.status()["pid"] == pid
if os.fork() == 0:
    print(pid, flush=True)
os.read(0, 1)
"""
    with python(source) as program:
        pid = int(program.stdout.readline())
        program.kill()
        wait_until(lambda: has_ended(pid))
