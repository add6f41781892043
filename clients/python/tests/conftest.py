import asyncio
import inspect
import tempfile
from pathlib import Path

import pytest

from sandboxd import AsyncSandbox, Sandbox, _client, _link
from support import PROGRAM, TRANSPORT, Daemon


@pytest.fixture
def folder():
    """Short enough for a socket's address, which pytest's own may not be."""
    with tempfile.TemporaryDirectory(prefix="sbx-", dir="/tmp") as name:
        yield Path(name)


@pytest.fixture(autouse=True)
def _only_our_own_sockets(folder, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder))
    monkeypatch.setenv("STATE_DIRECTORY", str(folder / "state"))
    monkeypatch.setenv("SANDBOXD_PROGRAM", PROGRAM)
    for name in ("SOCKET", "URL", "TOKEN", "CA_FILE"):
        monkeypatch.delenv(f"SANDBOXD_{name}", raising=False)
    monkeypatch.setattr(_link, "SYSTEM_SOCKET", str(folder / "system/sandboxd.sock"))


@pytest.fixture
def pauses(monkeypatch):
    """Records the pauses before retries, instead of making them."""
    made = []
    choose = _client.pause_before_retry
    monkeypatch.setattr(_client, "pause_before_retry", lambda count: made.append(choose(count)) or 0)
    return made


@pytest.fixture(scope="session")
def daemon():
    with (
        tempfile.TemporaryDirectory(prefix="sbx-", dir="/tmp") as name,
        Daemon(Path(name) / "run", "pool.max_active=16") as started,
    ):
        yield started


@pytest.fixture
def sandbox(daemon):
    with Sandbox(**daemon.address) as opened:
        yield opened


@pytest.fixture
def async_sandbox(daemon):
    opened = AsyncSandbox(**daemon.address)
    yield opened
    asyncio.run(opened.close())


def pytest_collection_modifyitems(items):
    """Leaves out the tests that are marked as the other transport's."""
    marks = {item: item.get_closest_marker("transport") for item in items}
    items[:] = [item for item in items if not marks[item] or marks[item].args == (TRANSPORT,)]


def pytest_pyfunc_call(pyfuncitem):
    """Runs async tests."""
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    asyncio.run(test(**{name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}))
    return True
