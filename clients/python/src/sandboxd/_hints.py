"""From type hints to a JSON Schema, and from a value that fits it to the hinted types."""

from __future__ import annotations

import collections.abc
import contextlib
import dataclasses
import datetime
import decimal
import enum
import inspect
import types
import typing
import uuid
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args, get_origin, get_type_hints

from ._decode import parse
from ._encode import encode, is_model
from ._outcome import SandboxError
from ._schema_check import Checker, Issue, Place

Convert: TypeAlias = Callable[[Any, Checker, Place], Any]

_PLAIN = {type(None): "null", bool: "boolean", str: "string", bytes: "bytes"}
_NUMBERS = {int: "integer", float: "number"}
_COLLECTIONS: dict[object, Callable[[Any], object]] = {
    **{kind: kind for kind in (list, tuple, set, frozenset, collections.deque)},
    **dict.fromkeys((collections.abc.Sequence, collections.abc.Collection, collections.abc.Iterable), list),
    collections.abc.Set: frozenset,
}
_MAPPINGS = (dict, collections.abc.Mapping, collections.abc.MutableMapping)
# The attributes of annotated-types' and pydantic's constraints.
_CONSTRAINTS = {
    "description": "description",
    "pattern": "pattern",
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
}


def _with_offset(text: str) -> str:
    """JavaScript writes UTC as Z, which Python reads only from 3.11."""
    return text[:-1] + "+00:00" if text.endswith("Z") else text


def _finite_decimal(text: str) -> decimal.Decimal:
    if not (number := decimal.Decimal(text)).is_finite():
        raise ValueError(text)
    return number


# What travels as a string: its format, and how it is read.
_FORMATS: dict[object, tuple[str, Callable[[str], object]]] = {
    datetime.datetime: ("date-time", lambda text: datetime.datetime.fromisoformat(_with_offset(text))),
    datetime.date: ("date", datetime.date.fromisoformat),
    datetime.time: ("time", lambda text: datetime.time.fromisoformat(_with_offset(text))),
    uuid.UUID: ("uuid", uuid.UUID),
    decimal.Decimal: ("decimal", _finite_decimal),
}


class UnfitError(Exception):
    """A value fits its schema, and still is not of its type."""

    def __init__(self, *issues: Issue) -> None:
        self.issues = issues


@dataclass
class Type:
    schema: dict[str, Any]
    convert: Convert = dataclasses.field(default=lambda value, checker, place: value)


@dataclass
class Member:
    """A parameter, or a field of a class. `default` is only shown."""

    name: str
    hint: Any
    is_required: bool
    default: object = None
    description: str = ""


def _leaf(schema: dict[str, Any], read: Callable[[Any], object], expected: str) -> Type:
    def convert(value: Any, checker: Checker, place: Place) -> object:
        try:
            return read(value)
        except (ValueError, ArithmeticError):
            raise UnfitError(Issue(place, f"expected {expected}")) from None

    return Type(schema, convert)


def _choice(values: Iterable[Any]) -> Type:
    by_json = [(each.value if isinstance(each, enum.Enum) else each, each) for each in values]
    return Type(
        {"enum": [sent for sent, _ in by_json]},
        lambda value, checker, place: next(each for sent, each in by_json if sent == value),
    )


def _annotate(schema: dict[str, Any], note: object) -> None:
    if isinstance(note, str):
        schema["description"] = note
    elif isinstance(note, Mapping):
        schema.update(note)
    else:
        for name, keyword in _CONSTRAINTS.items():
            if isinstance(found := getattr(note, name, None), str | int | float):
                schema[keyword] = found
        kinds = {choice.get("type") for choice in schema.get("anyOf", [schema])}
        for end in ("min", "max"):
            if (length := getattr(note, f"{end}_length", None)) is not None:
                schema[end + ("Items" if "array" in kinds else "Length")] = length
        for inner in getattr(note, "metadata", ()):
            _annotate(schema, inner)


def _qualifier(hint: Any) -> str | None:
    """`Required` and `NotRequired` come from typing_extensions before Python 3.11."""
    name = getattr(get_origin(hint), "_name", None)
    return name if name in ("Required", "NotRequired", "ReadOnly") else None


def _members_of(kind: Any) -> list[Member]:
    hints = get_type_hints(kind, localns={kind.__name__: kind}, include_extras=True)
    if not dataclasses.is_dataclass(kind):
        # `__required_keys__` overlooks a qualifier in a postponed annotation.
        stated = {"Required": True, "NotRequired": False}
        return [
            Member(name, hint, stated.get(_qualifier(hint) or "", name in kind.__required_keys__))
            for name, hint in hints.items()
        ]
    missing = dataclasses.MISSING
    return [
        Member(
            field.name,
            hints[field.name],
            field.default is missing and field.default_factory is missing,
            None if field.default is missing else field.default,
        )
        for field in dataclasses.fields(kind)
        if field.init
    ]


class Hints:
    """Reads the hints of one schema. Each method raises TypeError for a hint that JSON cannot carry."""

    def __init__(self, *, for_output: bool = False) -> None:
        self._for_output = for_output
        self._definitions: dict[str, dict[str, Any]] = {}
        self._classes: dict[type, Type] = {}

    def whole_schema(self, root: Type) -> dict[str, Any]:
        return {**root.schema, "$defs": self._definitions} if self._definitions else root.schema

    def read(self, hint: Any) -> Type:
        hint = type(None) if hint is None else hint
        origin, arguments = get_origin(hint) or hint, get_args(hint)
        if hint in (Any, object, inspect.Parameter.empty):
            return Type({})
        if origin is typing.Annotated:
            inner = self.read(arguments[0])
            annotated = Type(dict(inner.schema), inner.convert)
            for note in arguments[1:]:
                _annotate(annotated.schema, note)
            return annotated
        if _qualifier(hint):
            return self.read(arguments[0])
        if isinstance(hint, typing.NewType):
            return self.read(hint.__supertype__)
        if type(hint).__name__ == "TypeAliasType":
            return self.read(hint.__value__)
        if origin is Literal:
            return _choice(arguments)
        if origin in (typing.Union, types.UnionType):
            return self._union([self.read(each) for each in arguments])
        if origin is tuple and arguments and arguments[-1] is not ...:
            return self._tuple([self.read(each) for each in arguments])
        if origin in _COLLECTIONS:
            return self._collection(_COLLECTIONS[origin], self.read(arguments[0] if arguments else Any))
        if origin in _MAPPINGS and (not arguments or arguments[0] in (str, Any)):
            return self.record([], self.read(arguments[1] if arguments else Any))
        return self._class(hint)

    def record(self, members: list[Member], others: Type | None = None) -> Type:
        """It converts to a dict. `others` is the type of any further members."""
        fields: dict[str, Type] = {}
        for member in members:
            try:
                read = self.read(member.hint)
            except TypeError as error:
                raise TypeError(f"{member.name}: {error}") from None
            fields[member.name] = field = Type(dict(read.schema), read.convert)
            if member.description:
                field.schema.setdefault("description", member.description)
            if member.default is not None and not self._for_output:
                with contextlib.suppress(SandboxError):
                    field.schema["default"] = parse(encode(member.default, "default").decode())
        schema = {
            "type": "object",
            "properties": {name: field.schema for name, field in fields.items()},
            "required": [member.name for member in members if member.is_required],
            "additionalProperties": others.schema if others else False,
        }
        rest = others or Type({})
        return Type(
            schema,
            lambda value, checker, place: {
                name: fields.get(name, rest).convert(each, checker, (*place, name))
                for name, each in value.items()
            },
        )

    def _union(self, choices: list[Type]) -> Type:
        def convert(value: Any, checker: Checker, place: Place) -> object:
            *earlier, last = (choice for choice in choices if not checker.issues(choice.schema, value))
            for choice in earlier:
                with contextlib.suppress(UnfitError):
                    return choice.convert(value, checker, place)
            return last.convert(value, checker, place)

        return Type({"anyOf": [choice.schema for choice in choices]}, convert)

    def _tuple(self, parts: list[Type]) -> Type:
        size = {"minItems": len(parts), "maxItems": len(parts)}
        return Type(
            {"type": "array", "prefixItems": [part.schema for part in parts], **size},
            lambda value, checker, place: tuple(
                part.convert(value[at], checker, (*place, at)) for at, part in enumerate(parts)
            ),
        )

    def _collection(self, make: Callable[[Any], object], element: Type) -> Type:
        return Type(
            {"type": "array", "items": element.schema},
            lambda value, checker, place: make(
                element.convert(each, checker, (*place, at)) for at, each in enumerate(value)
            ),
        )

    def _class(self, kind: Any) -> Type:
        if kind in _PLAIN:
            return Type({"type": _PLAIN[kind]})
        if kind in _NUMBERS:
            return _leaf({"type": _NUMBERS[kind]}, kind, "a smaller number")
        if kind in _FORMATS:
            name, read = _FORMATS[kind]
            return _leaf({"type": "string", "format": name}, read, f"a string in the format {name}")
        if isinstance(kind, type) and get_origin(kind) is None:
            if issubclass(kind, enum.Enum):
                return _choice(kind)
            if is_model(kind) or dataclasses.is_dataclass(kind) or hasattr(kind, "__required_keys__"):
                return self._classes.get(kind) or self._define(kind)
        raise TypeError(f"{inspect.formatannotation(kind)} cannot come from a script")

    def _define(self, kind: Any) -> Type:
        name = kind.__name__
        while name in self._definitions:
            name += "_"
        # These come first, for a class that contains itself.
        self._definitions[name] = {}
        self._classes[kind] = reference = Type(
            {"$ref": f"#/$defs/{name}"}, lambda value, checker, place: defined.convert(value, checker, place)
        )
        defined: Type = self._model(kind, name) if is_model(kind) else self._instance(kind)
        self._definitions[name] = defined.schema
        return reference

    def _instance(self, kind: Any) -> Type:
        members = _members_of(kind)
        if self._for_output and dataclasses.is_dataclass(kind):
            members = [dataclasses.replace(member, is_required=True) for member in members]
        record = self.record(members)

        def convert(value: Any, checker: Checker, place: Place) -> object:
            fields = record.convert(value, checker, place)
            try:
                return kind(**fields)
            except ValueError as error:  # From its `__post_init__`.
                raise UnfitError(Issue(place, str(error))) from None

        return Type(record.schema, convert)

    def _model(self, kind: Any, name: str) -> Type:
        def convert(value: Any, checker: Checker, place: Place) -> object:
            try:
                return kind.model_validate(value)
            except ValueError as error:
                found = typing.cast(Any, error).errors()
                raise UnfitError(*(Issue((*place, *each["loc"]), each["msg"]) for each in found)) from None

        mode = "serialization" if self._for_output else "validation"
        return Type(
            kind.model_json_schema(ref_template=f"#/$defs/{name}/$defs/{{model}}", mode=mode), convert
        )
