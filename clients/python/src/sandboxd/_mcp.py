"""An MCP server's tools, as a script's. It imports the SDK only when it is given one of its clients."""

from __future__ import annotations

import asyncio
import importlib
import inspect
from collections.abc import Callable, Mapping
from typing import Any

from ._typed import ToolError, TypedTool


def _as_sent(model: Any) -> dict[str, Any]:
    """With the protocol's names, which every release of the SDK shares."""
    return dict(model.model_dump(mode="json", by_alias=True, exclude_unset=True))


async def _list_page(client: Any, cursor: str | None) -> dict[str, Any]:
    if cursor is None:
        return _as_sent(await client.list_tools())
    if "params" not in inspect.signature(client.list_tools).parameters:
        return _as_sent(await client.list_tools(cursor=cursor))
    params = importlib.import_module("mcp.types").PaginatedRequestParams(cursor=cursor)
    return _as_sent(await client.list_tools(params=params))


def _value_of(name: str, result: Mapping[str, Any]) -> object:
    blocks = result.get("content") or []
    texts = [block["text"] for block in blocks if block.get("type") == "text"]
    if result.get("isError"):
        raise ToolError("\n".join(texts) or f'The tool "{name}" failed.')
    if result.get("structuredContent") is not None:
        return result["structuredContent"]
    return "\n".join(texts) if len(texts) == len(blocks) else blocks


def _wrap(client: Any, listed: Mapping[str, Any], needs_approval: bool) -> TypedTool[[Any], Any]:
    loop = asyncio.get_running_loop()

    async def call(arguments: Any) -> object:
        # The client belongs to its own loop, which need not be the job's.
        running = asyncio.run_coroutine_threadsafe(client.call_tool(listed["name"], arguments), loop)
        return _value_of(listed["name"], _as_sent(await asyncio.wrap_future(running)))

    return TypedTool(
        call,
        description=listed.get("description") or listed.get("title"),
        input_schema=listed.get("inputSchema") or {"type": "object"},
        output_schema=listed.get("outputSchema"),
        needs_approval=needs_approval,
    )


async def mcp_tools(
    client: Any, *, needs_approval: bool | Callable[[Mapping[str, Any]], bool] = False
) -> dict[str, TypedTool[[Any], Any]]:
    """Gives the tools of a connected `mcp.ClientSession`, for the option `tools`.

    A function in `needs_approval` gets each tool as the server listed it, and says whether that one does.
    """
    tools: dict[str, TypedTool[[Any], Any]] = {}
    seen: set[str | None] = set()
    cursor = None
    while cursor not in seen:
        seen.add(cursor)
        page = await _list_page(client, cursor)
        for listed in page["tools"]:
            is_gated = needs_approval(listed) if callable(needs_approval) else needs_approval
            tools[listed["name"]] = _wrap(client, listed, is_gated is not False)
        # After the last page this is None again.
        cursor = page.get("nextCursor")
    return tools
