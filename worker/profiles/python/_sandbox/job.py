"""One job, from its code to its value or its failure."""

import atexit
import gc
import json
import linecache
import sys
import types
from typing import Any

import _host

from . import calls, environment, errors, tools, values
from .programs import Program

_MOST_SCRIPTS = 200

_main = types.ModuleType("__main__")
# What the last job was given, which the next must not find.
_inputs: dict[str, Any] = {}
_scripts: list[str] = []


def _remember(file: str, code: str) -> None:
    """For tracebacks, and for `inspect.getsource`."""
    lines = code.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    linecache.cache[file] = (len(code), None, [f"{line}\n" for line in lines], file)
    _scripts.append(file)
    if len(_scripts) > _MOST_SCRIPTS:
        linecache.cache.pop(_scripts.pop(0), None)


def _read_inputs() -> dict[str, Any]:
    globals_json, data_json = _host.text("globalsJson"), _host.text("dataJson")
    inputs = values.decode(globals_json, "globals") if globals_json else {}
    if data_json:
        inputs["data"] = values.decode(data_json, "data")
    return inputs


def _names_for(options: dict[str, Any], file: str, inputs: dict[str, Any]) -> dict[str, Any]:
    global _main, _inputs
    if not options["inSession"]:
        _main = types.ModuleType("__main__")
    sys.modules["__main__"] = _main
    names = vars(_main)
    for name, value in _inputs.items():
        if name in names and names[name] is value:
            del names[name]
    _inputs = inputs
    names.setdefault("data", None)
    names.update(inputs, __file__=f"/{file}")
    return names


def _exit_failure(leaving: SystemExit, file: str) -> dict[str, Any]:
    message = (
        f"The script exited with status {leaving.code}."
        if isinstance(leaving.code, int)
        else str(leaving.code)
    )
    return errors.describe_exception(leaving, file, []) | {"message": message}


def _too_large_failure(excess: values.TooLarge) -> dict[str, Any]:
    too_deep = {"message": f"The result is nested too deep: the limit is {_host.limit('depth')} levels."}
    return {"fault": "outputTooLarge", **(too_deep if excess.args == ("depth",) else {})}


def _leave(options: dict[str, Any]) -> None:
    if dropped := calls.drop_pending_tasks():
        tasks = f"{dropped} pending task{'s' if dropped > 1 else ''}"
        _host.log("warn", f"The job ended, and dropped {tasks}. Await what must finish.")
    if not options["inSession"] and not options["isWarmUp"]:
        atexit._run_exitfuncs()
    environment.flush()


def _attempt(options: dict[str, Any]) -> str | dict[str, Any]:
    """Gives the value as JSON, or a LanguageFailure."""
    file, code = f"{options['name']}.py", _host.text("code")
    _remember(file, code)
    try:
        program = Program(
            code, file, infers_value=options.get("form") != "body", calls_declared=not options["inSession"]
        )
        inputs = _read_inputs()
    except SyntaxError as error:
        return errors.describe_syntax_error(error, file)
    except RecursionError:
        return {
            "fault": "syntax",
            "name": "RecursionError",
            "message": "The code or its data is nested too deep.",
        }
    except values.MalformedTag as error:
        return {"fault": "invalidData", "message": str(error)}

    shows_value = options.get("form") == "repl"
    tools.declared[:] = options["tools"]
    names = _names_for(options, file, inputs)
    environment.enter(options, file, inputs.get("data"))
    try:
        try:
            value = program.run(names, calls_lambda=not shows_value)
            if shows_value and value is not None:
                value = repr(value)
            if options["isWarmUp"]:
                return "null"
            return values.encode(value, "result", _host.limit("resultBytes"), _host.limit("depth"))
        finally:
            _leave(options)
    except SystemExit as leaving:
        return "null" if leaving.code in (None, 0) else _exit_failure(leaving, file)
    except values.TooLarge as excess:
        return _too_large_failure(excess)
    except MemoryError:
        raise
    except BaseException as error:
        return errors.describe_exception(error, file, [name for name in inputs if name != "data"])


def run() -> None:
    options = json.loads(_host.options())
    try:
        ending = _attempt(options)
    except MemoryError:
        # Wasm's memory never shrinks, so a session could do little more with this worker.
        _host.fail('{"fault": "memory", "retires": true}')
        return
    if isinstance(ending, str):
        _host.succeed(ending)
    else:
        _host.fail(json.dumps({key: value for key, value in ending.items() if value is not None}))
    if options["isWarmUp"]:
        # Or one that is nearly due would run in every worker.
        gc.collect()
