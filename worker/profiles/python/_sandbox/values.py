"""Between Python's values and JSON with tags."""

import base64
import dataclasses
import datetime
import decimal
import enum
import io
import json
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

_TAGS = ("$bytes", "$bigint", "$literal")
_LARGEST_SAFE = 2**53 - 1
_INTEGER = re.compile(r"-?[0-9]+")
# A search of the text as bytes is several times faster than a regular expression.
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_plain_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


class TooLarge(Exception):
    """Its argument is "size" or "depth"."""


class MalformedTag(ValueError):
    pass


def _integer(digits: str) -> int:
    """`int` refuses over 4,300 digits."""
    return int(decimal.Decimal(digits))


def _untag(value: Any, path: str, is_literal: bool = False) -> Any:
    if type(value) is list:
        members: Iterable[tuple[Any, Any]] = enumerate(value)
    elif type(value) is not dict:
        return value
    elif len(value) != 1 or is_literal or next(iter(value)) not in _TAGS:
        members = value.items()
    else:
        [(tag, content)] = value.items()
        if tag == "$literal":
            return _untag(content, path, True)
        try:
            if tag == "$bytes":
                return base64.b64decode(content + "=" * (-len(content) % 4), validate=True)
            if not _INTEGER.fullmatch(content):
                raise ValueError
            return _integer(content)
        except (TypeError, ValueError):
            expected = "base64" if tag == "$bytes" else "decimal digits"
            raise MalformedTag(
                f"{path} is a {tag} tag, which must hold a string of {expected}. "
                'If it is an ordinary object, wrap it in {"$literal": ...}.'
            ) from None
    for key, member in members:
        if type(member) in (list, dict):
            value[key] = _untag(member, f"{path}[{key!r}]")
    return value


def decode(text: str, root: str) -> Any:
    try:
        value = json.loads(text)
    except ValueError:
        value = json.loads(text, parse_int=_integer)
    return _untag(value, root) if '"$' in text or "\\u0024" in text else value


class _Copier:
    """Copies any value into plain data, and gives up early on one that is far too large."""

    def __init__(self, root: str, max_bytes: int, max_depth: int) -> None:
        self.root = root
        self.room = max_bytes
        self.max_depth = max_depth
        self.ancestors: set[int] = set()

    def copy(self, value: Any) -> Any:
        self.room -= len(value) + 1 if isinstance(value, str | bytes | bytearray) else 1
        if self.room < 0:
            raise TooLarge("size")
        match value:
            case None | bool() | str():
                return value
            case enum.Enum():
                return self.copy(value.value)
            case int():
                return value if abs(value) <= _LARGEST_SAFE else {"$bigint": str(decimal.Decimal(value))}
            case float():
                return value if math.isfinite(value) else None
            case bytes() | bytearray() | memoryview():
                return {"$bytes": base64.b64encode(bytes(value)).decode()}
            case io.BytesIO() | io.StringIO() if not value.closed:
                return self.copy(value.getvalue())
            case datetime.date() | datetime.time():
                return value.isoformat()
            case datetime.timedelta():
                return value.total_seconds()
        if id(value) in self.ancestors:
            raise ValueError(f"The {self.root} is circular: a {type(value).__name__} in it holds itself.")
        if len(self.ancestors) > self.max_depth:
            raise TooLarge("depth")
        self.ancestors.add(id(value))
        copy = self.copy_container(value)
        self.ancestors.remove(id(value))
        return copy

    def copy_container(self, value: Any) -> Any:
        kind: Any = type(value)
        if isinstance(value, Mapping):
            return self.copy_members(value.items())
        if isinstance(value, set | frozenset):
            try:
                value = sorted(value)
            except TypeError:
                value = list(value)
        elif dataclasses.is_dataclass(value) and not isinstance(value, type):
            return self.copy_members((f.name, getattr(value, f.name)) for f in dataclasses.fields(value))
        elif isinstance(value, BaseException):
            return {"name": kind.__name__, "message": str(value)}
        elif hasattr(kind, "tolist"):
            return self.copy(value.tolist())
        elif hasattr(kind, "keys") and hasattr(kind, "__getitem__"):
            return self.copy_members(dict(value).items())
        # Some things that can be iterated are better known by their text, as a file and a page of HTML are.
        has_text = kind.__str__ is not object.__str__ or isinstance(value, io.IOBase)
        if isinstance(value, list | tuple) or (isinstance(value, Iterable) and not has_text):
            return [self.copy(element) for element in value]
        if not has_text and kind.__repr__ is object.__repr__ and hasattr(value, "__dict__"):
            return self.copy_members(item for item in vars(value).items() if not item[0].startswith("_"))
        return self.copy(str(value))

    def copy_members(self, members: Iterable[tuple[Any, Any]]) -> Any:
        pairs = [[self.copy(key), self.copy(member)] for key, member in members]
        if any(isinstance(key, list | dict) for key, _ in pairs):
            return pairs
        copy = {key if isinstance(key, str) else json.dumps(key): member for key, member in pairs}
        if len(copy) < len(pairs):
            return pairs
        return {"$literal": copy} if len(copy) == 1 and next(iter(copy)) in _TAGS else copy


def _may_hold_long_integer(text: str) -> bool:
    zeros = b"," + text.encode(errors="replace").translate(_DIGITS_AS_ZEROS)
    return any(before + b"0" * 16 in zeros for before in (b",", b":", b"[", b"-"))


def encode(value: Any, root: str, max_bytes: int, max_depth: int) -> str:
    try:
        text = _plain_json(value)
        if '{"$' not in text and not _may_hold_long_integer(text):
            return text
    except (TypeError, ValueError, RecursionError):
        pass
    try:
        return _plain_json(_Copier(root, max_bytes, max_depth).copy(value))
    except RecursionError:
        raise TooLarge("depth") from None
