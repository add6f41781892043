"""Installs an operator's wheels, in the template."""

import compileall
import importlib
import json
import os
import zipfile

_TARGET = "/.python/wheels"
_WHEEL = "/.python/wheel"
_WASM = b"\0asm"


def install() -> str:
    """Gives the paths of its native modules, as JSON."""
    with zipfile.ZipFile(_WHEEL) as wheel:
        paths = [wheel.extract(member, _TARGET) for member in wheel.namelist()]
    os.remove(_WHEEL)
    native = [path for path in paths if path.endswith((".so", ".pyd"))]
    for path in native:
        with open(path, "rb") as module:
            if module.read(len(_WASM)) != _WASM:
                raise ValueError("it holds native code. Use a pure-Python wheel, or one built for Pyodide")
    for path in paths:
        compileall.compile_file(path, quiet=2)
    importlib.invalidate_caches()
    return json.dumps(native)
