import asyncio

from mcp import types
from mcp.server.lowlevel import Server
from mcp.shared.memory import create_connected_server_and_client_session as connect

from sandboxd import mcp_tools

NUMBER = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
PAGES = [
    [types.Tool(name="double", description="Doubles it.", inputSchema=NUMBER, outputSchema=NUMBER)],
    [types.Tool(name=name, inputSchema={"type": "object"}) for name in ("get-text", "draw", "fail")],
]


def make_server(calls):
    server = Server("test")

    @server.list_tools()
    async def list_tools(request: types.ListToolsRequest):
        is_first = not (request and request.params and request.params.cursor)
        return types.ListToolsResult(tools=PAGES[not is_first], nextCursor="more" if is_first else None)

    @server.call_tool(validate_input=False)
    async def call_tool(name, arguments):
        calls.append(name)
        if name == "fail":
            raise ValueError("out of ink")
        if name == "draw":
            return [types.ImageContent(type="image", data="AA==", mimeType="image/png")]
        if name == "double":
            return {"n": arguments["n"] * 2}
        return [types.TextContent(type="text", text=text) for text in ("a", "b")]

    return server


async def test_a_servers_tools_become_a_scripts(async_sandbox, sandbox):
    calls, asked = [], []
    code = """const failure = (error) => error.message;
        [await tools.s.double({ n: 2 }), await tools.s["get-text"](), await tools.s.draw(),
         await tools.s.fail().catch(failure), await tools.s.double({ n: "2" }).catch(failure)]"""
    async with connect(make_server(calls)) as client:
        tools = {"s": await mcp_tools(client, needs_approval=lambda listed: listed["name"] == "draw")}
        options = {"tools": tools, "approve": lambda request: asked.append(request.name) or True}
        described = await async_sandbox.describe(tools=tools)
        value = await async_sandbox.run(code, **options)
        assert await asyncio.to_thread(sandbox.run, code, **options) == value
    assert "double(input: { n: number }): Promise<{ n: number }>" in described["declarations"]
    assert value == [
        {"n": 4},
        "a\nb",
        [{"type": "image", "data": "AA==", "mimeType": "image/png"}],
        "out of ink",
        'Invalid arguments for the tool "s.double": n: expected an integer, not a string',
    ]
    assert (calls, asked) == (["double", "get-text", "draw", "fail"] * 2, ["s.draw"] * 2)
