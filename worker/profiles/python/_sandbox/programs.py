"""From a job's code, in any of the shapes that models write, to something that runs it."""

import ast
import asyncio
import inspect
import types
from collections.abc import Iterator
from typing import Any

# No script can spell them.
_VALUE = "<value>"
_BODY = "<module>"

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_DECLARATIONS = (*_DEFINITIONS, ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign, ast.TypeAlias)


def _top_level(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, _DEFINITIONS):
            yield child
            yield from _top_level(child)


def _is_text(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(getattr(statement.value, "value", None), str)


def _entry_point(tree: ast.Module) -> str | None:
    """The function to call, in code that only declares things."""
    body = tree.body[1:] if tree.body and _is_text(tree.body[0]) else tree.body
    if not all(isinstance(statement, _DECLARATIONS) for statement in body):
        return None
    functions = [statement.name for statement in body if isinstance(statement, _FUNCTIONS)]
    name = "main" if "main" in functions else functions[0] if len(functions) == 1 else None
    is_used = name and any(isinstance(node, ast.Name) and node.id == name for node in _top_level(tree))
    return None if is_used else name


def _at(place: ast.AST, node: Any) -> Any:
    return ast.copy_location(node, place)


def _keep_last_expression(body: list[ast.stmt]) -> None:
    match body[-1:]:
        case [ast.Expr(value) as last]:
            body[-1] = _at(last, ast.Assign([_at(last, ast.Name(_VALUE, ast.Store()))], value))
        case [ast.If(ast.Compare(ast.Name("__name__")), guarded)]:
            _keep_last_expression(guarded)


def _compile(tree: ast.Module, file: str) -> types.CodeType:
    code: types.CodeType = compile(tree, file, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    return code


def _wrap_in_function(tree: ast.Module, file: str) -> None:
    """For a top-level `return`. The code's names stay global."""
    statements = list(_top_level(tree))
    for statement in statements:
        if isinstance(statement, ast.AnnAssign):
            statement.simple = 0
    hoisted = [
        each
        for each in tree.body
        if isinstance(each, ast.ImportFrom) and (each.module == "__future__" or each.names[0].name == "*")
    ]
    waits = any(
        isinstance(each, ast.Await | ast.AsyncFor | ast.AsyncWith) or getattr(each, "is_async", 0)
        for each in statements
    )
    body = [each for each in tree.body if each not in hoisted]
    function = (ast.AsyncFunctionDef if waits else ast.FunctionDef)(_BODY, ast.arguments(), body)
    tree.body = [*hoisted, function]
    constants = _compile(ast.fix_missing_locations(tree), file).co_consts
    [code] = [each for each in constants if isinstance(each, types.CodeType)]
    if names := sorted({*code.co_varnames, *code.co_cellvars}):
        body.insert(0, ast.Global(names))
    ast.fix_missing_locations(tree)


def _settled(value: Any) -> Any:
    if not inspect.isawaitable(value):
        return value
    return asyncio.get_event_loop().run_until_complete(value)


def _call(function: Any, data: Any) -> Any:
    positional = [p for p in inspect.signature(function).parameters.values() if p.kind <= p.VAR_POSITIONAL]
    takes_data = positional and (data is not None or positional[0].default is inspect.Parameter.empty)
    return function(data) if takes_data else function()


class Program:
    """Making one raises SyntaxError, and runs nothing."""

    def __init__(self, code: str, file: str, *, infers_value: bool, calls_declared: bool) -> None:
        tree = ast.parse(code.removeprefix("\ufeff"), file)
        self.is_lambda = (
            infers_value
            and len(tree.body) == 1
            and isinstance(getattr(tree.body[0], "value", None), ast.Lambda)
        )
        self.entry_point = _entry_point(tree) if infers_value and calls_declared else None
        if infers_value:
            _keep_last_expression(tree.body)
        try:
            self.code = _compile(tree, file)
        except SyntaxError as error:
            if error.msg != "'return' outside function":
                raise
            _wrap_in_function(tree, file)
            self.code = _compile(tree, file)

    def run(self, names: dict[str, Any], *, calls_lambda: bool) -> Any:
        data = names.get("data")
        names.pop(_VALUE, None)
        _settled(eval(self.code, names))
        value = _settled(names.pop(_BODY)()) if _BODY in names else None
        value = names.pop(_VALUE, value)
        if self.entry_point:
            value = _call(names[self.entry_point], names.get("data"))
        elif self.is_lambda and calls_lambda and value:
            value = _call(value, data)
        return _settled(value)
