"""Checks a tool's argument against its JSON Schema. docs/tools.md lists the keywords."""

from __future__ import annotations

import json
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

JsonSchema: TypeAlias = Mapping[str, Any] | bool
Place: TypeAlias = tuple[str | int, ...]

_MOST_ISSUES = 10
_TYPES = {
    "null": (type(None), "null"),
    "boolean": (bool, "a boolean"),
    "integer": (int, "an integer"),
    "number": (float, "a number"),
    "string": (str, "a string"),
    "bytes": (bytes, "bytes"),
    "array": (list, "an array"),
    "object": (dict, "an object"),
}
_NOUNS = dict(_TYPES.values())
# For each keyword: the types that it applies to, its test, and what it expects.
_BOUNDS: dict[str, tuple[tuple[type, ...], Callable[[Any, Any], object], str]] = {
    "minimum": ((int, float), operator.ge, "at least {}"),
    "maximum": ((int, float), operator.le, "at most {}"),
    "exclusiveMinimum": ((int, float), operator.gt, "more than {}"),
    "exclusiveMaximum": ((int, float), operator.lt, "less than {}"),
    "minLength": ((str,), lambda text, least: len(text) >= least, "at least {} characters"),
    "maxLength": ((str,), lambda text, most: len(text) <= most, "at most {} characters"),
    "minItems": ((list,), lambda items, least: len(items) >= least, "at least {} items"),
    "maxItems": ((list,), lambda items, most: len(items) <= most, "at most {} items"),
}


@dataclass(frozen=True)
class Issue:
    path: Place
    message: str


def _show(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=repr)


def _has_type(value: object, name: str) -> bool:
    if name == "integer" and type(value) is float:
        return value.is_integer()
    return name not in _TYPES or type(value) is _TYPES[name][0] or (name == "number" and type(value) is int)


def _is_same(first: object, second: object) -> bool:
    return first == second and isinstance(first, bool) == isinstance(second, bool)


def _matches(pattern: str, text: str) -> bool | None:
    """None for a pattern that Python cannot read."""
    try:
        # JSON Schema's `$` does not match before a last line break, and its `\\d` is ASCII.
        return bool(re.search(re.sub(r"(?<!\\)\$$", r"\\Z", pattern), text, re.ASCII))
    except re.error:
        return None


class Checker:
    """Serves one value, since it remembers its parts by their identity."""

    def __init__(self, root: JsonSchema) -> None:
        self._root = root
        # Without it, unions within a recursive schema would take exponential time.
        self._known: dict[tuple[int, int], list[Issue]] = {}

    def issues(self, schema: JsonSchema, value: object) -> list[Issue]:
        """`schema` is the root or a part of it. Raises RecursionError for a value that is too deep."""
        if not isinstance(schema, Mapping):
            return [Issue((), "is not allowed")] if schema is False else []
        key = (id(schema), id(value))
        if key not in self._known:
            # A schema that only leads back to itself says nothing.
            self._known[key] = []
            self._known[key] = list(islice(self._find(schema, value), _MOST_ISSUES))
        return self._known[key]

    def _find(self, schema: Mapping[str, Any], value: Any) -> Iterator[Issue]:
        if value is None and schema.get("nullable") is True:
            return
        if expected := self._expectation(schema, value):
            yield Issue((), f"expected {expected}")
            return
        if type(value) is dict:
            yield from self._in_object(schema, value)
        elif type(value) is list:
            yield from self._in_array(schema, value)
        if "$ref" in schema:
            yield from self.issues(self._resolve(schema["$ref"]), value)
        for part in schema.get("allOf", ()):
            yield from self.issues(part, value)
        for keyword in ("anyOf", "oneOf"):
            yield from self._in_union(schema.get(keyword, ()), value)

    def _expectation(self, schema: Mapping[str, Any], value: Any) -> str | None:
        """What the value itself should have been, whatever its members are."""
        allowed = [schema["const"]] if "const" in schema else schema.get("enum")
        if allowed is not None and not any(_is_same(value, each) for each in allowed):
            return " or ".join(map(_show, allowed[:20])) + (" or another" if len(allowed) > 20 else "")
        names = [schema["type"]] if isinstance(schema.get("type"), str) else schema.get("type")
        if names and not any(_has_type(value, name) for name in names):
            return f"{' or '.join(_TYPES[name][1] for name in names)}, not {_NOUNS[type(value)]}"
        for keyword, (types, holds, expected) in _BOUNDS.items():
            bound = schema.get(keyword)
            if type(bound) in (int, float) and type(value) in types and not holds(value, bound):
                return expected.format(bound)
        if type(value) is str and "pattern" in schema and _matches(schema["pattern"], value) is False:
            return f"text that matches {schema['pattern']}"
        return None

    def _in_member(self, schema: JsonSchema, value: object, key: str | int) -> Iterator[Issue]:
        return (Issue((key, *issue.path), issue.message) for issue in self.issues(schema, value))

    def _in_object(self, schema: Mapping[str, Any], value: dict[str, Any]) -> Iterator[Issue]:
        properties = schema.get("properties", {})
        yield from (Issue((name,), "is required") for name in schema.get("required", ()) if name not in value)
        for name, member in value.items():
            patterned = schema.get("patternProperties", {}).items()
            own = [part for pattern, part in patterned if _matches(pattern, name) is not False]
            if name in properties:
                own.append(properties[name])
            if not own and schema.get("additionalProperties") is False:
                yield Issue((name,), f"is unknown; the fields are {', '.join(properties) or 'none'}")
                continue
            for part in own or [schema.get("additionalProperties", True)]:
                yield from self._in_member(part, member, name)

    def _in_array(self, schema: Mapping[str, Any], value: list[Any]) -> Iterator[Issue]:
        first, rest = schema.get("prefixItems", ()), schema.get("items", True)
        if isinstance(rest, list):  # A tuple, before the draft of 2020.
            first, rest = rest, schema.get("additionalItems", True)
        for index, element in enumerate(value):
            yield from self._in_member(first[index] if index < len(first) else rest, element, index)

    def _in_union(self, choices: list[JsonSchema], value: object) -> Iterator[Issue]:
        failures = []
        for choice in choices:
            if not (issues := self.issues(choice, value)):
                return
            failures.append(issues)
        # A choice that failed only in its members is likely the one that was meant.
        if inside := [issues for issues in failures if issues[0].path]:
            yield from min(inside, key=len)
        elif failures:
            got = f", not {_NOUNS[type(value)]}"
            wanted = [issues[0].message.removeprefix("expected ") for issues in failures]
            listed = " or ".join(dict.fromkeys(each.removesuffix(got) for each in wanted))
            yield Issue((), f"expected {listed}{got if all(each.endswith(got) for each in wanted) else ''}")

    def _resolve(self, reference: str) -> JsonSchema:
        """One that leads nowhere in this schema allows anything."""
        first, *steps = reference.split("/")
        target: Any = self._root
        try:
            for step in steps:
                key = step.replace("~1", "/").replace("~0", "~")
                target = target[int(key) if isinstance(target, list) else key]
        except (LookupError, TypeError, ValueError):
            return True
        return target if first == "#" and isinstance(target, Mapping | bool) else True
