"""The script's side of tool calls."""

from typing import Any

import _host
from pyodide.ffi import JsException

from . import calls, values

declared: list[str] = []


class ToolError(Exception):
    """A tool failed. `code` and `data` are the caller's, or None."""

    __module__ = "builtins"

    def __init__(self, message: str, tool: str = "", code: Any = None, data: Any = None) -> None:
        super().__init__(message)
        self.tool, self.code, self.data = tool, code, data


async def _call(name: str, arguments: list[Any]) -> Any:
    try:
        number = _host.call_tool(name, values.encode(arguments, "argument", 2**31, _host.limit("depth") + 1))
    except values.TooLarge:
        raise ValueError(f'The arguments of the tool "{name}" are nested too deep.') from None
    except JsException as error:
        raise ToolError(error.message, name) from None
    answer = await calls.answer_to(number)
    value = values.decode(answer.text, f"(the answer of {name})")
    if answer.error is None:
        return value
    details = value if isinstance(value, dict) else {"message": value}
    message = details.get("message")
    raise ToolError(
        message if isinstance(message, str) else f'The tool "{name}" failed.',
        name,
        details.get("code"),
        details.get("data"),
    )


class Tools:
    """`tools`, one tool, or the tools whose names start with one prefix and a dot."""

    def __init__(self, name: str = "") -> None:
        self.__name = name

    def __getitem__(self, key: str) -> "Tools":
        name = f"{self.__name}.{key}" if self.__name else key
        if not any(tool == name or tool.startswith(f"{name}.") for tool in declared):
            raise KeyError(name)
        return Tools(name)

    def __getattr__(self, key: str) -> "Tools":
        try:
            return self[key]
        except KeyError as missing:
            raise AttributeError(f'This job does not have the tool "{missing.args[0]}".', obj=self) from None

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        call = _call(self.__name, [*arguments, named] if named else list(arguments))
        # For Python's warning about a coroutine that was never awaited.
        call.__qualname__ = f"tools.{self.__name}"
        return call

    def __iter__(self) -> Any:
        return (tool for tool in declared if tool.startswith(self.__name))

    def __repr__(self) -> str:
        return f"<tools: {', '.join(self)}>"


def report_status(kind: Any, message: Any = "") -> None:
    _host.log("status", str(message), str(kind))
