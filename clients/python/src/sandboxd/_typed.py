"""Tools with a description and schemas."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    ParamSpec,
    TypeAlias,
    TypedDict,
    TypeVar,
    get_type_hints,
    overload,
)

from ._docstrings import split_docstring
from ._encode import format_path
from ._hints import Hints, Member, Type, UnfitError
from ._schema_check import Checker, Issue, JsonSchema

if TYPE_CHECKING:
    from typing_extensions import Unpack

P = ParamSpec("P")
R = TypeVar("R")


class ToolError(Exception):
    """Raise it in a tool to reject the script's call with a `code` and `data` as well as a message."""

    def __init__(self, message: str, *, code: str | int | None = None, data: object = None) -> None:
        super().__init__(message)
        self.code = code
        self.data = data


@dataclass(frozen=True)
class ApprovalRequest:
    """A call that waits for a yes or a no. `input` has been checked, and is as the script sent it."""

    name: str
    input: Any


@dataclass(frozen=True)
class Denial:
    """A no, with a reason for the script."""

    reason: str

    def __bool__(self) -> bool:
        return False


NeedsApproval: TypeAlias = bool | Callable[[Any], bool]


class ToolOptions(TypedDict, total=False):
    """Each takes the place of what the function's hints or docstring say."""

    description: str | None
    input_schema: JsonSchema | None
    output_schema: JsonSchema | None
    needs_approval: NeedsApproval


def _invalid_arguments(tool: str, issues: Iterable[Issue]) -> ToolError:
    found = list(issues)
    listed = "; ".join(
        f"{format_path(issue.path).removeprefix('.') or 'the argument'}: {issue.message}" for issue in found
    )
    return ToolError(
        f'Invalid arguments for the tool "{tool}": {listed}',
        code="INVALID_ARGUMENTS",
        data={"issues": [{"path": issue.path, "message": issue.message} for issue in found]},
    )


def _read_parameters(
    signature: inspect.Signature, hints: Mapping[str, Any], descriptions: Mapping[str, str]
) -> Type:
    reader, members, others = Hints(), [], None
    for name, parameter in signature.parameters.items():
        if name in ("self", "cls"):
            raise TypeError("pass a bound method, as in tool(orders.search)")
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL):
            raise TypeError(f"{name}: a parameter must be one that can be passed by name")
        if parameter.kind is parameter.VAR_KEYWORD:
            others = reader.read(hints.get(name, Any))
            continue
        if type(parameter.default).__name__ == "FieldInfo":
            raise TypeError(f"{name}: put pydantic's Field in the hint, as in Annotated[int, Field(gt=0)]")
        is_required = parameter.default is parameter.empty
        default = None if is_required else parameter.default
        members.append(Member(name, hints.get(name, Any), is_required, default, descriptions.get(name, "")))
    record = reader.record(members, others)
    return Type(reader.whole_schema(record), record.convert)


class TypedTool(Generic[P, R]):
    """What `tool` makes. The program itself can still call it as the function that it was."""

    def __init__(self, function: Callable[P, R], **options: Unpack[ToolOptions]) -> None:
        if unknown := options.keys() - ToolOptions.__annotations__.keys():
            raise TypeError(
                f"unknown option {unknown.pop()!r}; the options are {', '.join(ToolOptions.__annotations__)}"
            )
        functools.update_wrapper(self, function, updated=())
        self.function = function
        self.needs_approval = options.get("needs_approval", False)
        if inspect.iscoroutinefunction(self.needs_approval):
            raise TypeError("needs_approval must not be async: wait in `approve`")
        source: Any = function.func if isinstance(function, functools.partial) else function
        summary, descriptions = split_docstring(inspect.getdoc(source) or "")
        self.description = options.get("description") or summary
        self.output_schema = options.get("output_schema")
        self._parameters: Type | None = None
        if (given := options.get("input_schema")) is not None:
            self.input_schema: JsonSchema = given
            return
        try:
            self._read_hints(source, descriptions)
        except (TypeError, NameError) as error:
            raise TypeError(f"{getattr(source, '__qualname__', source)} cannot be a tool: {error}") from None

    def __call__(self, /, *arguments: P.args, **named: P.kwargs) -> R:
        return self.function(*arguments, **named)

    def bind(self, name: str, arguments: list[Any]) -> Callable[[], object]:
        """Checks a script's arguments, and gives the call to make. Raises ToolError."""
        if len(arguments) > 1:
            raise _invalid_arguments(
                name, [Issue((), f"expected one object, not {len(arguments)} arguments")]
            )
        value, checker = input_of(arguments), Checker(self.input_schema)
        function: Callable[..., object] = self.function
        try:
            if issues := checker.issues(self.input_schema, value):
                raise UnfitError(*issues)
            if not self._parameters:
                return functools.partial(function, value)
            return functools.partial(function, **self._parameters.convert(value, checker, ()))
        except UnfitError as unfit:
            raise _invalid_arguments(name, unfit.issues) from None
        except RecursionError:
            raise _invalid_arguments(name, [Issue((), "is nested too deep")]) from None

    def _read_hints(self, source: Any, descriptions: Mapping[str, str]) -> None:
        hinted = source if inspect.isroutine(source) else source.__call__
        hints = get_type_hints(hinted, include_extras=True)
        signature = inspect.signature(self.function)
        # What a partial has settled is not the script's to change.
        settled = getattr(self.function, "keywords", {})
        signature = signature.replace(
            parameters=[each for each in signature.parameters.values() if each.name not in settled]
        )
        self._parameters = _read_parameters(signature, hints, descriptions)
        self.input_schema = self._parameters.schema
        if settled:
            self.input_schema["patternProperties"] = {f"^{name}$": False for name in settled}
        if self.output_schema is None and "return" in hints:
            # A result is only described, so a hint that has no schema is no fault.
            with contextlib.suppress(TypeError, NameError):
                reader = Hints(for_output=True)
                self.output_schema = reader.whole_schema(reader.read(hints["return"]))


def input_of(arguments: list[Any]) -> Any:
    """A call without an argument is one with an empty object."""
    return arguments[0] if arguments else {}


@overload
def tool(function: Callable[P, R], /, **options: Unpack[ToolOptions]) -> TypedTool[P, R]: ...
@overload
def tool(**options: Unpack[ToolOptions]) -> Callable[[Callable[P, R]], TypedTool[P, R]]: ...
def tool(function: Callable[..., Any] | None = None, /, **options: Unpack[ToolOptions]) -> Any:
    """Makes a typed tool of a function: its hints are the schemas, and its docstring the description.

    A script passes one object, whose members become keyword arguments once they are checked. With
    `input_schema`, the function gets that object as its one argument.
    """
    return TypedTool(function, **options) if function else functools.partial(TypedTool, **options)


def flatten_tools(tools: object, prefix: str = "") -> dict[str, Callable[..., object]]:
    """By their dotted names. Raises TypeError."""
    if not isinstance(tools, Mapping):
        raise TypeError("tools must be a mapping from names to functions")
    flat: dict[str, Callable[..., object]] = {}
    for key, member in tools.items():
        name = f"{prefix}{key}"
        if not callable(member) and not isinstance(member, Mapping):
            raise TypeError(f"the tool {name!r} is not callable")
        found = {name: member} if callable(member) else flatten_tools(member, f"{name}.")
        if twice := [each for each in found if each in flat]:
            raise TypeError(f"the tool {twice[0]!r} is given twice")
        flat.update(found)
    return flat


def needs_approval(function: object) -> bool:
    return isinstance(function, TypedTool) and bool(function.needs_approval)


def entry_to_call(name: str, function: object) -> object:
    """All that `execute` needs to know of a tool."""
    return {"name": name, "needsApproval": True} if needs_approval(function) else name


def entry_to_describe(name: str, function: object) -> object:
    if not isinstance(function, TypedTool):
        return name
    return {
        "name": name,
        "description": function.description,
        "inputSchema": function.input_schema,
        "outputSchema": function.output_schema,
        "needsApproval": needs_approval(function),
    }
