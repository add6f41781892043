"""Hints and schemas, without a daemon."""

from __future__ import annotations

import dataclasses
import datetime
import decimal
import itertools
import uuid
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, NewType

import jsonschema
import pydantic
import pytest
from typing_extensions import NotRequired, TypedDict

from sandboxd import ToolError, tool
from sandboxd._encode import encode
from sandboxd._schema_check import Checker

UserId = NewType("UserId", int)
POSITIVE = pydantic.Field(gt=0)


@dataclasses.dataclass
class Node:
    size: int
    children: list[Node] = dataclasses.field(default_factory=list)

    def __post_init__(self):
        if self.size < 0:
            raise ValueError("a size is never negative")


class Point(TypedDict):
    x: float
    label: NotRequired[str]


class Street(pydantic.BaseModel):
    name: str

    @pydantic.field_validator("name")
    @classmethod
    def _is_not_blank(cls, name):
        assert name.strip()
        return name


class Address(pydantic.BaseModel):
    street: Street


def taking(hint):
    def function(value):
        return value

    function.__annotations__ = {"value": hint}
    return tool(function)


def call(typed, value):
    return typed.bind("f", [{"value": value}])()


@pytest.mark.parametrize(
    ("hint", "sent", "given", "wrong"),
    [
        (int, 2.0, 2, True),
        (float, 2, 2.0, 10**400),
        (bytes, b"a", b"a", "a"),
        (UserId, 1, 1, 1.5),
        (Literal[1, "a"], 1, 1, True),
        (tuple[int, str], [1, "a"], (1, "a"), [1]),
        (tuple[int, ...], [1, 2], (1, 2), [1, None]),
        (set[str], ["a"], {"a"}, "a"),
        (Sequence[float], [1], [1.0], {}),
        (Mapping[str, datetime.date], {"a": "2030-01-02"}, {"a": datetime.date(2030, 1, 2)}, {"a": "soon"}),
        (datetime.date | str, "soon", "soon", 1),
        (decimal.Decimal, "0.10", decimal.Decimal("0.10"), "NaN"),
        (uuid.UUID, "0" * 32, uuid.UUID(int=0), "0"),
        (Point, {"x": 1}, {"x": 1.0}, {"label": "a"}),
        (Node, {"size": 1, "children": [{"size": 2}]}, Node(1, [Node(2)]), {"size": -1}),
        (Address, {"street": {"name": "A"}}, Address(street=Street(name="A")), {"street": {"name": " "}}),
        (Annotated[int, pydantic.Field(gt=0)], 1, 1, 0),
        (Annotated[list[int] | None, pydantic.Field(max_length=1)], [1], [1], [1, 2]),
        (Annotated[str, {"pattern": r"^\d+$"}], "12", "12", "12\n"),
    ],
)
def test_a_hint_gives_its_type_and_refuses_another(hint, sent, given, wrong):
    typed = taking(hint)
    assert repr(call(typed, sent)) == repr(given)
    with pytest.raises(ToolError, match=r'^Invalid arguments for the tool "f": value'):
        call(typed, wrong)
    if hint is not bytes:
        jsonschema.validate({"value": sent}, typed.input_schema)


def test_a_model_is_sent_as_its_fields():
    assert encode([Address(street=Street(name="A"))], "data") == b'[{"street":{"name":"A"}}]'


@pytest.mark.parametrize(
    "docstring",
    [
        "Adds.\n\nArgs:\n    a (int): The\n        first.\n    b: The second.\n\nReturns:\n    The sum.",
        "Adds.\n\nParameters\n----------\na : int\n    The\n    first.\nb\n    The second.\n\n"
        "Returns\n-------\nThe sum.",
        "Adds.\n\n:param int a: The\n    first.\n:param b: The second.\n:type b: int\n:returns: The sum.",
    ],
)
def test_a_docstring_describes_the_parameters(docstring):
    def add(a: int, b: int = 2) -> int: ...

    add.__doc__ = docstring
    typed = tool(add)
    assert typed.input_schema["properties"] == {
        "a": {"type": "integer", "description": "The first."},
        "b": {"type": "integer", "description": "The second.", "default": 2},
    }
    assert typed.description.startswith("Adds.")
    assert typed.description.endswith("The sum.")
    assert "first" not in typed.description


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: taking(complex), "value: complex cannot come from a script"),
        (lambda: taking(dict[int, str]), "cannot come from a script"),
        (lambda: taking("Absent"), "'Absent' is not defined"),
        (lambda: tool(lambda *values: None), "passed by name"),
        (lambda: tool(lambda size=POSITIVE: None), "in the hint"),
        (lambda: tool(lambda self: None), "bound method"),
        (lambda: tool(len, needsApproval=True), "unknown option 'needsApproval'"),
    ],
)
def test_a_function_that_cannot_be_a_tool_is_refused_at_once(make, cause):
    with pytest.raises(TypeError, match=cause):
        make()


def test_the_checker_agrees_with_jsonschema():
    parts = [
        True,
        False,
        {"type": "integer", "minimum": 1, "exclusiveMaximum": 3},
        {"type": ["number", "null"], "maximum": 1.5, "exclusiveMinimum": 0},
        {"enum": [1, "ab", None]},
        {"const": True},
        {"minLength": 1, "maxLength": 2, "pattern": "^a"},
        {"minItems": 1, "maxItems": 2},
    ]
    schemas = list(parts)
    for a, b in itertools.product(parts, repeat=2):
        schemas += [
            {"anyOf": [a, b]},
            {"allOf": [a, {"$ref": "#/$defs/b~1c"}], "$defs": {"b/c": b}},
            {"prefixItems": [a], "items": b},
            {"properties": {"a": a}, "required": ["a"], "additionalProperties": b},
            {"patternProperties": {"^b": a}, "additionalProperties": b},
        ]
    scalars = [None, True, 0, 1, 1.5, 2.0, 3, "", "ab", "b", "abc"]
    values = [*scalars, [], [1], [1, "ab"], [3, None, 1], {}, {"a": 1}, {"a": "ab", "b": 2}, {"b": True}]
    for schema in schemas:
        judge = jsonschema.Draft202012Validator(schema)
        for value in values:
            assert (not Checker(schema).issues(schema, value)) == judge.is_valid(value), (schema, value)


def test_a_hostile_value_costs_little():
    branch = {"type": "array", "items": {"$ref": "#"}}
    typed = tool(len, input_schema={"anyOf": [branch, dict(branch)]})
    for depth, message in ((60, "expected an array"), (900, "nested too deep")):
        with pytest.raises(ToolError, match=message):
            typed.bind("f", [nested_lists(depth)])
    with pytest.raises(ToolError) as raised:
        typed.bind("f", [[0] * 100_000])
    assert len(raised.value.data["issues"]) == 10


def nested_lists(depth):
    value = 0
    for _ in range(depth):
        value = [value]
    return value
