"""From the protocol's JSON to Python values."""

from __future__ import annotations

import base64
import json
import re
from typing import Any

from ._encode import MAX_SAFE_INTEGER, TAGS
from ._integers import from_digits

_INTEGER = re.compile(r"-?[0-9]+")
_PUNCTUATION = re.compile(r"[ \t\r\n,:]*")


def _read_integer(digits: str) -> int | float:
    """An untagged integer beyond 2^53 was a double, whose shortest digits are not its exact value."""
    if len(digits) < 16:
        return int(digits)
    double = float(digits)
    return int(digits) if abs(double) <= MAX_SAFE_INTEGER else double


_DECODER = json.JSONDecoder(parse_int=_read_integer)


def parse(text: str) -> Any:
    """Leaves tags as they are. Raises ValueError for what is not JSON."""
    try:
        return _DECODER.decode(text)
    except RecursionError:
        return _parse_deep(text)


def _parse_deep(text: str) -> Any:
    """For a value nested deeper than `json` recurses. The daemon has checked the punctuation."""
    stack: list[list[Any]] = [[]]
    position = 0
    while (gap := _PUNCTUATION.match(text, position)) and (position := gap.end()) < len(text):
        character = text[position]
        if character in "[{":
            stack.append([])
            position += 1
        elif character in "]}" and len(stack) > 1:
            items = stack.pop()
            stack[-1].append(items if character == "]" else dict(zip(items[::2], items[1::2], strict=True)))
            position += 1
        else:
            scalar, position = _DECODER.raw_decode(text, position)
            stack[-1].append(scalar)
    (value,) = stack[0]
    return value


def untag(value: Any) -> Any:
    """Replaces tags, in place. It works from the outside in, as `$literal` protects what it wraps."""
    holder = [value]
    pending: list[Any] = [holder]
    while pending:
        container = pending.pop()
        for key, member in container.items() if type(container) is dict else enumerate(container):
            if type(member) is dict and len(member) == 1 and not TAGS.isdisjoint(member):
                member = container[key] = _read_tag(member)
            if type(member) is dict or type(member) is list:
                pending.append(member)
    return holder[0]


def _read_tag(tag: dict[str, Any]) -> Any:
    """A malformed tag stays the object that it is."""
    ((name, content),) = tag.items()
    if name == "$literal":
        return content
    if not isinstance(content, str):
        return tag
    if name == "$bigint":
        return from_digits(content) if _INTEGER.fullmatch(content) else tag
    try:
        return base64.b64decode(content, validate=True)
    except ValueError:
        return tag
