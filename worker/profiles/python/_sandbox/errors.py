"""From an exception to a LanguageFailure, with the script's own frames and a hint."""

import linecache
import re
import sys
import traceback
from typing import Any

from . import tools

packages: list[str] = []

_HIDDEN = re.compile(r"/\.python/lib/(_sandbox|_?pyodide|asyncio)/|<frozen importlib")
_COMPILED = {"numpy", "pandas", "scipy", "matplotlib", "sklearn", "torch", "polars", "PIL", "lxml", "pyarrow"}
_JAVASCRIPT = re.compile(r"\s*((const|let|var|function) [\w{[]|//|.*\) *=>)")


def _hide_frames(report: traceback.TracebackException) -> None:
    pending = [report]
    while pending:
        each = pending.pop()
        each.stack[:] = [frame for frame in each.stack if not _HIDDEN.match(frame.filename)]
        pending += filter(None, [each.__cause__, each.__context__, *(each.exceptions or [])])


def _missing_module_hint(name: str) -> str:
    if name == "_multiprocessing":
        return "There is one process. Call the function directly, or use multiprocessing.Pool."
    if name in sys.stdlib_module_names:
        return f"This part of the standard library, {name}, cannot work in the sandbox."
    instead = " Use csv, statistics, math or sqlite3 for tables and numbers." if name in _COMPILED else ""
    return (
        f"{name} is not installed here, and nothing can be. Beside the standard library there are only "
        f"{', '.join(packages)}. Compiled packages such as numpy and pandas are not included.{instead}"
    )


def _hint(error: BaseException, last_line: str, inputs: list[str]) -> str | None:
    message = last_line.partition(": ")[2]
    listed = ", ".join(f"tools.{name}" for name in tools.declared)
    about_tools = f"The tools are {listed}." if listed else "This job has no tools."
    if isinstance(error, ModuleNotFoundError) and error.name:
        return _missing_module_hint(error.name.partition(".")[0])
    if isinstance(getattr(error, "obj", None), tools.Tools):
        return about_tools
    if isinstance(error, RecursionError):
        return "Look for a recursion that never ends. If it is only deep, use a loop instead."
    if "'coroutine' object" in message:
        return "An await is missing. Tools and async functions must be awaited."
    if "does not support processes" in message:
        return 'No program can be started. Do the work in Python, or send a job with `language: "shell"`.'
    if "can't start new thread" in message:
        return "There is one thread. Call the function directly, or use asyncio.gather."
    if "no network" in message or "Address family not supported" in message:
        return f"Only HTTP is possible, with urllib or requests, in a job that has a `network`. {about_tools}"
    if suggestion := re.search(r"Did you (mean|forget).*", message):
        return suggestion[0]
    if isinstance(error, NameError | EOFError):
        return f"The job's input is in {', '.join(['data', *inputs])}."
    if isinstance(error, FileNotFoundError):
        return "The only files are those that came with the request or that the session has written."
    return None


def _place(file: str, line: int | None, lead: str | None) -> dict[str, Any]:
    """`lead` is what comes before the place on its line. Columns count UTF-16 units, as for JavaScript."""
    column = None if lead is None else len(lead.encode("utf-16-le", "replace")) // 2 + 1
    return {"line": line, "column": column, "sourceLine": linecache.getline(file, line or 0).rstrip("\r\n")}


def describe_syntax_error(error: SyntaxError, file: str) -> dict[str, Any]:
    text = linecache.getline(file, error.lineno or 0)
    hint = None
    if _JAVASCRIPT.match(text):
        hint = 'This looks like JavaScript. Send it with `language: "javascript"`.'
    elif text.lstrip().startswith(("!", "%", "pip ")):
        hint = f"This is no notebook, and nothing can be installed. The packages are {', '.join(packages)}."
    place = _place(file, error.lineno, text[: max((error.offset or 1) - 1, 0)])
    return {"fault": "syntax", "name": type(error).__name__, "message": error.msg, "hint": hint, **place}


def describe_exception(error: BaseException, file: str, inputs: list[str]) -> dict[str, Any]:
    report = traceback.TracebackException.from_exception(error, limit=-200, lookup_lines=False)
    _hide_frames(report)
    failure = {
        "fault": "runtime",
        "name": type(error).__name__,
        "message": str(report) or type(error).__name__,
        "stack": "".join(report.format()).rstrip(),
        "hint": _hint(error, "".join(report.format_exception_only()), inputs),
    }
    if own := [frame for frame in report.stack if frame.filename == file]:
        line, offset = own[-1].lineno, own[-1].colno
        text = linecache.getline(file, line or 0).encode(errors="replace")
        failure |= _place(file, line, None if offset is None else text[:offset].decode(errors="ignore"))
    return failure
