import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { codeMcpServer, openApiMcpServer } from "@cloudflare/codemode/mcp";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
import { codemodeExecutor } from "../../clients/node/src/adapters/cloudflare.js";
import { newSocketPath, startDaemon } from "../../clients/node/tests/support/daemon.mjs";
import { ABOUT, clientOf } from "./support/mcp.mjs";

const daemon = await startDaemon({ remote: false });
const executor = codemodeExecutor(daemon.client());

const NAMES = ["get-user", "files.read", "delete", "int", "3d", "a b/c", "é", "async"];
mock.method(console, "warn", () => {}); // The SDK frowns on two of these names.
const server = new McpServer(ABOUT);
for (const name of NAMES) {
  server.registerTool(name, { inputSchema: { id: z.number() } }, ({ id }) => ({
    content: [{ type: "text", text: `${name} ${id}` }],
  }));
}
const model = await clientOf(await codeMcpServer({ server, executor }));
const answerOf = async (client, name, code) => (await client.callTool({ name, arguments: { code } })).content[0].text;

test("a model can call each tool by the name that codemode declared", async () => {
  const [{ description }] = (await model.listTools()).tools;
  const declared = Array.from(
    description.matchAll(/^\s*(\S+): \(input/gm),
    ([, name]) => `codemode.${name}({ id: 1 })`,
  );
  const answer = await answerOf(model, "code", `async () => Promise.all([${declared}])`);
  assert.deepEqual(
    JSON.parse(answer),
    NAMES.map((name) => `${name} 1`),
  );
});

test("code runs in each shape that codemode takes", async () => {
  const call = "await codemode.get_user({ id: 2 })";
  for (const code of [
    `async () => { return ${call}; };`,
    `\`\`\`js\r\nasync () => ${call}\r\n\`\`\``,
    `const user = ${call};\nuser`,
    `return ${call}`,
    `(${call})`,
    `async function lookUp() { return ${call} }`,
    `export default async function () { return ${call} }`,
  ]) {
    assert.equal(await answerOf(model, "code", code), "get-user 2", code);
  }
});

test("an error reaches the model with the line as it was written", async () => {
  const answer = await answerOf(model, "code", "async () => {\n  await codemode.get_user({ id: 'x' });\n}");
  assert.match(answer, /^Error: ToolError: .*\(line 2: await codemode\.get_user/s);
});

test("the OpenAPI server searches its specification and sends requests", async () => {
  const spec = { openapi: "3.1.0", paths: { "/pets": {} } };
  const client = await clientOf(openApiMcpServer({ spec, executor, request: async ({ path }) => `got ${path}` }));
  assert.equal(await answerOf(client, "search", "async () => Object.keys((await codemode.spec()).paths)[0]"), "/pets");
  assert.equal(await answerOf(client, "execute", "async () => codemode.request({ path: '/pets' })"), "got /pets");
});

test("providers are globals, whatever their names, and a prelude adds to them", async () => {
  const providers = [
    { name: "tools", fns: { add: (a, b) => a + b } },
    { name: "data", fns: { size: (bytes) => bytes.length } },
    { name: "own", fns: {}, prelude: "own.twice = (step) => tools.add(step(), step()) // no line feed" },
  ];
  const code =
    "async () => { console.log('a'); console.warn('b'); return [await own.twice(() => 2), await data.size(new Uint8Array(3))] }";
  assert.deepEqual(await executor.execute(code, providers), { result: [4, 3], logs: ["a", "[warn] b"] });
  assert.match((await executor.execute("null.x", providers)).error, /\(line 1: null\.x\)/);
  assert.equal((await executor.execute("() => codemode.one()", { one: () => 1 })).result, 1);
});

test("it never throws", async () => {
  const provider = (name, fns = {}) => ({ name, fns });
  const missing = codemodeExecutor(daemon.client({ socket: newSocketPath(), retries: 0 }));
  for (const [outcome, words] of [
    [executor.execute("1", [provider("a = 1; b")]), /not an identifier/],
    [executor.execute("1", [provider("a"), provider("a")]), /Two providers/],
    [executor.execute("1", [provider("a", { "b-c"() {}, "b.c"() {} })]), /both a\.b_c/],
    [executor.execute("1", [], { connectors: [{}] }), /Connectors/],
    [executor.execute("throw ''", []), /./],
    [executor.execute("async () => {", []), /^SyntaxError/],
    [executor.execute(undefined, null), /./],
    [missing.execute("1", []), /^UNAVAILABLE: .*no fault of the code/],
  ]) {
    assert.match((await outcome).error, words);
  }
});
