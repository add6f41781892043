import asyncio
import dataclasses
import datetime
import enum
import functools
import threading
from typing import Annotated, Literal

import pytest
from typing_extensions import NotRequired, TypedDict

from sandboxd import ApprovalRequest, Denial, Sandbox, tool
from support import PATIENCE

CAUGHT = ".catch(({ name, code, message, data }) => ({ name, code, message, data }))"


class State(enum.Enum):
    OPEN = "open"
    PAID = "paid"


@dataclasses.dataclass
class Filter:
    states: list[State]
    since: datetime.datetime | None = None


class Order(TypedDict):
    id: int
    note: NotRequired[str]


@tool
def search(
    text: str, filter: Filter | None = None, limit: Annotated[int, {"maximum": 50}] = 10
) -> list[Order]:
    """Finds orders.

    Args:
        text: What to look for.
    """
    return [{"id": limit, "note": repr((text, filter))}]


def test_a_model_is_given_declarations_in_its_language(sandbox):
    tools = {"orders": {"search": search}, "size": len}
    described = sandbox.describe(tools=tools, timeout_ms=1234)
    for part in (
        "/** Finds orders. */",
        "/** What to look for. */",
        "limit?: number",
        "size(...args",
        "1234",
    ):
        assert part in described["prompt"]
    stubs = sandbox.describe(language="python", tools=tools)["declarations"]
    assert "text: str,  # What to look for." in stubs
    assert "-> list[OrdersSearchOrder]:" in stubs


def test_the_function_gets_the_types_that_it_names(sandbox):
    since = datetime.datetime(2030, 1, 2, tzinfo=datetime.timezone.utc)
    expected = search("x", Filter([State.PAID], since))
    code = "tools.search({ text: 'x', filter: { states: ['paid'], since: new Date('2030-01-02') } })"
    assert sandbox.run(code, tools={"search": search}) == expected
    code = "await tools.search(text='x', filter={'states': ['paid'], 'since': '2030-01-02T00:00:00Z'})"
    assert sandbox.run(code, language="python", tools={"search": search}) == expected


@pytest.mark.parametrize(
    ("arguments", "path", "message"),
    [
        ("", ["text"], "text: is required"),
        ("{ text: 1 }", ["text"], "text: expected a string, not an integer"),
        ("{ text: '', limit: 51 }", ["limit"], "limit: expected at most 50"),
        ("{ text: '', max: 1 }", ["max"], "max: is unknown; the fields are text, filter, limit"),
        ("{ text: '', filter: 1 }", ["filter"], "filter: expected an object or null, not an integer"),
        (
            "{ text: '', filter: { states: [0] } }",
            ["filter", "states", 0],
            'filter.states[0]: expected "open" or "paid"',
        ),
        (
            "{ text: '', filter: { states: [], since: 'May' } }",
            ["filter", "since"],
            "filter.since: expected a string in the format date-time",
        ),
        ("'x'", [], "the argument: expected an object, not a string"),
        ("{ text: '' }, 5", [], "the argument: expected one object, not 2 arguments"),
    ],
)
def test_a_bad_call_rejects_in_the_script_and_names_the_field(sandbox, arguments, path, message):
    error = sandbox.run(f"tools.search({arguments}){CAUGHT}", tools={"search": search})
    assert (error["name"], error["code"]) == ("ToolError", "INVALID_ARGUMENTS")
    assert error["message"] == f'Invalid arguments for the tool "search": {message}'
    assert [issue["path"] for issue in error["data"]["issues"]] == [path]


async def test_an_async_tool_with_its_own_schema_gets_one_checked_argument(async_sandbox):
    loop, seen = asyncio.get_running_loop(), []

    @tool(input_schema={"type": "array", "items": {"type": "number"}})
    async def total(numbers):
        seen.append(asyncio.get_running_loop())
        return sum(numbers)

    code = "[await tools.total([1, 2]), await tools.total([1, '2']).catch((error) => error.code)]"
    assert await async_sandbox.run(code, tools={"total": total}) == [3, "INVALID_ARGUMENTS"]
    assert seen == [loop]


def test_a_script_cannot_change_what_a_partial_has_settled(sandbox):
    def whoami(user: str, **more: str) -> str:
        return user

    tools = {"whoami": tool(functools.partial(whoami, user="ann"))}
    code = (
        "[await tools.whoami({ a: '' }), await tools.whoami({ user: 'root' }).catch((error) => error.code)]"
    )
    assert sandbox.run(code, tools=tools) == ["ann", "INVALID_ARGUMENTS"]


def paying(paid, needs_approval=True):
    def pay(sum: int, currency: Literal["EUR"] = "EUR") -> int:
        paid.append(sum)
        return sum

    return {"pay": tool(pay, needs_approval=needs_approval)}


@pytest.mark.parametrize("answer", [False, None, "yes", 1, Denial("too much")])
def test_only_true_approves(sandbox, answer):
    paid = []
    error = sandbox.run(f"tools.pay({{ sum: 5 }}){CAUGHT}", tools=paying(paid), approve=lambda _: answer)
    assert (error["code"], paid) == ("NOT_APPROVED", [])
    assert error["message"].endswith(": too much" if isinstance(answer, Denial) else "not approved.")


def test_nobody_is_asked_about_a_bad_call_or_one_that_the_rule_spares(sandbox):
    paid, asked = [], []
    tools = paying(paid, lambda input: input["sum"] > 100)
    code = "for (const sum of [1, 500.5, 500]) await tools.pay({ sum }).catch(() => {})"
    outcome = sandbox.execute(code, tools=tools, approve=lambda request: asked.append(request) or True)
    assert (paid, asked) == ([1, 500], [ApprovalRequest("pay", {"sum": 500})])
    assert outcome.stats.approval_wait_ms is not None


async def test_a_question_that_is_not_answered_in_time_is_cancelled(async_sandbox):
    paid, cancelled = [], asyncio.Event()

    async def approve(request):
        if request.input["sum"] == 1:
            return True
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    code = f"await tools.pay({{ sum: 2 }}){CAUGHT}"
    async with async_sandbox.session() as session:
        assert await session.run("tools.pay({ sum: 1 })", tools=paying(paid), approve=approve) == 1
        error = await session.run(code, tools=paying(paid), approve=approve, approval_wait_ms=1000)
    await asyncio.wait_for(cancelled.wait(), PATIENCE)
    assert (error["code"], paid) == ("APPROVAL_TIMEOUT", [1])


def test_other_tools_run_while_a_question_is_open(sandbox):
    looked = threading.Event()
    tools = {**paying([]), "look": looked.set}
    code = "Promise.all([tools.pay({ sum: 1 }), tools.look()])"
    assert sandbox.run(code, tools=tools, approve=lambda _: looked.wait(PATIENCE)) == [1, None]


def test_a_tool_that_needs_approval_needs_someone_to_ask(sandbox):
    with pytest.raises(TypeError, match="'pay' needs approval"):
        sandbox.execute("1", tools=paying([]))


def test_a_model_searches_many_tools_in_the_sandboxs_language(daemon):
    filler = tool(len, input_schema={}, description="Does a routine thing. " * 5)
    tools = {"search": search, "other": {f"number{at}": filler for at in range(300)}}
    with Sandbox(**daemon.address, language="python") as sandbox:
        described = sandbox.describe(tools=tools, tool_search="find_tools")
        found = sandbox.search_tools("find an order", tools, limit=3)
    assert described["needsSearch"]
    assert "`find_tools`" in described["prompt"]
    assert found["matches"] == ["search"]
    assert "async def search(" in found["prompt"]
