"""Makes Pyodide behave as a native Python does, as far as a worker allows. It runs once, in the template."""

import asyncio
import builtins
import json
import logging
import pkgutil
import random
import sys
import tempfile
import time
import zoneinfo
from typing import Any

import _host

from . import calls, errors, hashes, job, network, system, tools

_LEVELS = ((logging.ERROR, "error"), (logging.WARNING, "warn"), (logging.INFO, "info"))
_emit_to_stream = logging.StreamHandler.emit


def _emit(self: Any, record: logging.LogRecord) -> None:
    """A record that is bound for a standard stream keeps its level in the job's log."""
    if self.stream not in (sys.__stdout__, sys.__stderr__):
        _emit_to_stream(self, record)
        return
    try:
        self.stream.flush()
        _host.log(
            next((name for least, name in _LEVELS if record.levelno >= least), "debug"), self.format(record)
        )
    except Exception:
        self.handleError(record)


def _reseed() -> None:
    random.seed()
    vars(tempfile).update(_name_sequence=None)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()


def set_up() -> str:
    """Gives `facts` of ../language.js, as JSON."""
    asyncio._set_running_loop(None)
    asyncio.events._set_event_loop_policy(calls.policy)
    asyncio.run = calls.run
    vars(time).update(sleep=calls.sleep, process_time=lambda: _host.cpu_seconds())
    logging.StreamHandler.emit = _emit
    tempfile.tempdir = "/tmp"
    zoneinfo.reset_tzpath(["/.python/packages/tzdata/zoneinfo"])
    sys.excepthook = sys.__excepthook__
    hashes.install()
    network.install()
    system.install()
    vars(builtins).update(tools=tools.Tools(), ToolError=tools.ToolError, report_status=tools.report_status)

    errors.packages[:] = sorted({module.name for module in pkgutil.iter_modules(sys.path[1:])})
    # Last, so that importing from the library asks nothing of the supervisor.
    sys.path.append("")
    return json.dumps({"run": id(job.run), "reseed": id(_reseed), "packages": errors.packages})
