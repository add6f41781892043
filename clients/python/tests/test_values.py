import collections
import dataclasses
import datetime
import decimal
import enum
import types
import uuid

import pytest

from sandboxd import Sandbox, _encode
from sandboxd._decode import untag
from support import Daemon


@dataclasses.dataclass
class Point:
    x: object


class Colour(str, enum.Enum):
    RED = "red"


def nested(depth):
    value = 1
    for level in range(depth):
        value = [value] if level % 2 else {"k": value}
    return value


def cycle():
    rows = [{}]
    rows[0]["parent"] = rows
    return {"rows": rows}


def dataclass_cycle():
    point = Point(None)
    point.x = point
    return point


@pytest.mark.parametrize(
    "value",
    [
        None,
        [True, False, 0, -1.5, 1e300, 2.0**60, "", [], {}],
        [b"", bytes(range(256))],
        [2**53 - 1, 2**53, -(2**53), 2**53 + 1, -(10**30)],
        ['"\\\n\0\u2028', "é😀", "\ud800", "a\udfffb", "\\\ud800", {"\udc00": 1}],
        {"$bytes": "aGk="},
        {"$bigint": b"nested"},
        {"$literal": {"$literal": {"$bytes": 2**70}}},
        {"$bytes": "aGk=", "other": 1},
        {"__proto__": {"a": 1}},
    ],
    ids=ascii,
)
def test_a_value_comes_back_as_it_went(sandbox, value):
    assert repr(sandbox.run("data", value)) == repr(value)


def test_the_script_sees_its_own_types(sandbox):
    data = [b"a", 2**53, 2**53 - 1, {"$bytes": "aGk="}]
    names = sandbox.run("data.map((value) => value.constructor.name)", data)
    assert names == ["Uint8Array", "BigInt", "Number", "Object"]
    assert sandbox.run("data === null", None)
    assert sandbox.run("data === undefined")


def test_an_integer_may_be_longer_than_python_prints(sandbox):
    number = -(7**60_000)
    same, successor = sandbox.run("[data === -(7n ** 60000n), data + 1n]", number)
    assert same
    assert successor - number == 1


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ((1, (2,)), [1, [2]]),
        ([{1}, frozenset({2}), collections.deque([3]), {"k": 4}.values()], [[1], [2], [3], [4]]),
        (Point(Point(b"a")), {"x": {"x": b"a"}}),
        (datetime.datetime(2020, 1, 2, 3, tzinfo=datetime.timezone.utc), "2020-01-02T03:00:00+00:00"),
        (datetime.date(2020, 1, 2), "2020-01-02"),
        (decimal.Decimal("0.10"), "0.10"),
        (uuid.UUID(int=0), "00000000-0000-0000-0000-000000000000"),
        ({Colour.RED: Colour.RED}, {"red": "red"}),
        ([bytearray(b"a"), memoryview(b"abc")[::2]], [b"a", b"ac"]),
        (types.MappingProxyType({"a": 1}), {"a": 1}),
        ([[1]] * 2, [[1], [1]]),
    ],
)
def test_other_types_become_their_nearest(sandbox, value, expected):
    assert sandbox.run("data", value) == expected


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (cycle(), "data.rows[0].parent contains itself."),
        (dataclass_cycle(), "data.x contains itself."),
        ({"a b": [0, float("nan")]}, 'data["a b"][1] is nan, which JSON cannot hold.'),
        ([[], float("-inf")], "data[1] is -inf, which JSON cannot hold."),
        (decimal.Decimal("NaN"), "data is NaN, which JSON cannot hold."),
        ({"by_id": {"a": 1, 2: 3}}, "data.by_id has a key of the type int, and not a string."),
        (Point(object()), "data.x has the type object, which cannot be sent."),
        ([Point], "data[0] has the type type, which cannot be sent."),
    ],
)
def test_what_cannot_be_sent_is_named_by_its_path(sandbox, value, message):
    error = sandbox.execute("data", value).error
    assert (error.code, error.is_system_error, error.message) == ("INVALID_DATA", False, message)


def test_a_global_is_named_too(sandbox):
    assert sandbox.execute("1", globals={"f": len}).error.message.startswith("globals.f has the type")


def test_nesting_is_limited_by_the_daemon_and_not_by_pythons_stack(sandbox):
    value = sandbox.run("data", nested(1000))
    for level in reversed(range(1000)):
        (value,) = value if level % 2 else [value["k"]]
    assert value == 1
    assert sandbox.execute("1", nested(1001)).error.code == "INVALID_DATA"
    assert "data[0].k[0]" in sandbox.execute("1", nested(5000)).error.message


def test_a_request_that_is_too_large_names_its_largest_part(folder):
    with Daemon(folder / "run", "input.max_request=64KB") as daemon, Sandbox(**daemon.address) as sandbox:
        large = "x" * 1_000_000
        error = sandbox.execute("1", large).error
        assert error.code == "INVALID_DATA"
        assert error.message.startswith("data is too large")
        assert "input.max_request" in error.message
        assert sandbox.execute(large).error.code == "INVALID_CODE"
        assert "input.max_request" in sandbox.run("tools.f().catch(String)", tools={"f": lambda: large})


def test_encoding_stops_at_a_size_that_no_daemon_takes(sandbox, monkeypatch):
    monkeypatch.setattr(_encode, "_MAX_SIZE", 1 << 20)
    error = sandbox.execute("1", ["x" * 600_000] * 9).error
    assert error.message == "data[1] takes the request past 1 MiB."


def test_a_malformed_tag_stays_an_object():
    tags = [{"$bytes": "?"}, {"$bytes": 1}, {"$bigint": "1_0"}]
    assert untag([dict(tag) for tag in tags]) == tags
