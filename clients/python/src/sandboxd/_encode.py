"""From Python values to the protocol's JSON."""

from __future__ import annotations

import base64
import dataclasses
import datetime
import decimal
import enum
import io
import math
import uuid
from collections import deque
from collections.abc import Iterator, Mapping, Sequence, Set, ValuesView
from json.encoder import encode_basestring as quote
from typing import Any

from ._integers import to_digits
from ._outcome import SandboxError

TAGS = frozenset({"$bytes", "$bigint", "$literal"})
MAX_SAFE_INTEGER = 2**53 - 1

# The most that an operator can allow. Below these, the daemon judges by its own settings.
_MAX_DEPTH = 2000
_MAX_SIZE = 500 << 20

_PLAIN_TYPES = frozenset({str, int, float, bool, type(None), list, tuple, dict, bytes})
_LONGEST_PATH = 12


class _UnsendableError(Exception):
    """Its text completes a sentence that begins with the value's path."""


def encode(value: object, root: str) -> bytes:
    """Raises INVALID_DATA for what cannot be sent, naming its path from `root`."""
    writer = _Writer()
    try:
        text = writer.write(value)
    except _UnsendableError as problem:
        raise SandboxError("INVALID_DATA", f"{root}{writer.path()} {problem}.") from None
    # Only a lone surrogate has no UTF-8, and Python's escape for it is also JSON's.
    return text.encode("utf-8", "backslashreplace")


def is_model(kind: type) -> bool:
    """Whether it is one of pydantic's, which need not be installed."""
    return hasattr(kind, "model_json_schema") and hasattr(kind, "model_validate")


def format_path(keys: Sequence[object]) -> str:
    return "".join(map(_step, keys[:_LONGEST_PATH])) + ("..." if len(keys) > _LONGEST_PATH else "")


def _simplify(value: Any) -> Any:
    """Gives the value of one of the plain types that stands for `value`."""
    if isinstance(value, enum.Enum):
        return value.value if type(value.value) in _PLAIN_TYPES else _simplify(value.value)
    if isinstance(value, str):
        return str.__str__(value)
    for plain in (int, float):
        if isinstance(value, plain):
            return plain(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, list | tuple | Set | deque | ValuesView):
        return list(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if is_model(type(value)):
        return value.model_dump(mode="json", by_alias=True)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal) and not value.is_finite():
        raise _UnsendableError(f"is {value}, which JSON cannot hold")
    if isinstance(value, decimal.Decimal | uuid.UUID):
        return str(value)
    raise _UnsendableError(f"has the type {type(value).__qualname__}, which cannot be sent")


def _scalar(value: Any) -> str:
    kind = type(value)
    if kind is int:
        return repr(value) if abs(value) <= MAX_SAFE_INTEGER else f'{{"$bigint":"{to_digits(value)}"}}'
    if kind is float:
        if not math.isfinite(value):
            raise _UnsendableError(f"is {value}, which JSON cannot hold")
        return repr(value)
    if kind is bytes:
        return f'{{"$bytes":"{base64.b64encode(value).decode()}"}}'
    return "null" if value is None else "true" if value else "false"


def _step(key: object) -> str:
    if not isinstance(key, str):
        return f"[{key}]"
    return f".{key}" if key.isidentifier() and len(key) <= 40 else f"[{quote(key[:40])}]"


class _Writer:
    """Keeps its own stack, since data may nest deeper than Python recurses."""

    def __init__(self) -> None:
        self._text = io.StringIO()
        # From the identity of each open container to the key of the member being written.
        self._keys: dict[int, object] = {}

    def path(self) -> str:
        return format_path(list(self._keys.values()))

    def write(self, root: object) -> str:
        write, size = self._text.write, self._text.tell
        stack: list[Iterator[Any]] = [iter([root])]
        while stack:
            for original in stack[-1]:
                value = original if type(original) in _PLAIN_TYPES else _simplify(original)
                kind = type(value)
                if kind is dict or kind is list or kind is tuple:
                    if id(original) in self._keys:
                        raise _UnsendableError("contains itself")
                    if len(stack) > _MAX_DEPTH:
                        raise _UnsendableError(f"is nested more than {_MAX_DEPTH} deep")
                    stack.append((self._members if kind is dict else self._elements)(value, id(original)))
                    break
                write(quote(value) if kind is str else _scalar(value))
                if size() > _MAX_SIZE:
                    raise _UnsendableError(f"takes the request past {_MAX_SIZE >> 20} MiB")
            else:
                stack.pop()
        return self._text.getvalue()

    def _elements(self, elements: Any, identity: int) -> Iterator[object]:
        write, keys = self._text.write, self._keys
        write("[")
        for index, element in enumerate(elements):
            if index:
                write(",")
            keys[identity] = index
            yield element
        keys.pop(identity, None)
        write("]")

    def _members(self, members: Any, identity: int) -> Iterator[object]:
        write, keys = self._text.write, self._keys
        looks_like_tag = len(members) == 1 and not TAGS.isdisjoint(members)
        write('{"$literal":{' if looks_like_tag else "{")
        comma = ""
        for key, member in members.items():
            if not isinstance(key, str):
                keys.pop(identity, None)
                raise _UnsendableError(f"has a key of the type {type(key).__qualname__}, and not a string")
            write(f"{comma}{quote(key)}:")
            comma = ","
            keys[identity] = key
            yield member
        keys.pop(identity, None)
        write("}}" if looks_like_tag else "}")
