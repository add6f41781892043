// Typed tools against real schema libraries, a real validator and the official MCP client.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import Ajv7 from "ajv";
import Ajv2020 from "ajv/dist/2020.js";
import * as v from "valibot";
import { z } from "zod";
import { mcpTools, tool } from "../../clients/node/src/index.mjs";
import { findIssues } from "../../clients/node/src/tools/json_schema.js";
import { latch, startDaemon } from "../../clients/node/tests/support/daemon.mjs";
import { ABOUT, clientOf } from "./support/mcp.mjs";

const sandbox = (await startDaemon()).client();
const run = (code, tools, options) => sandbox.run(code, null, { tools, ...options });

test("zod and Valibot check a call and name the field, and the handler gets their output", async () => {
  for (const inputSchema of [
    z.object({ rows: z.array(z.object({ n: z.string().transform(async (text) => Number(text)) })) }),
    v.object({ rows: v.array(v.object({ n: v.pipe(v.string(), v.transform(Number)) })) }),
  ]) {
    const tools = { first: tool({ inputSchema, execute: ({ rows }) => rows[0].n }) };
    assert.equal(await run("tools.first({ rows: [{ n: '7' }] })", tools), 7);
    await assert.rejects(run("tools.first({ rows: [{ n: 7 }] })", tools), {
      message: /"first": rows\[0\]\.n: .*string/,
    });
  }
});

test("a schema is declared as the script sees it, and one that cannot be says what to do", async () => {
  const execute = () => {};
  const inputSchema = z.object({ limit: z.int().default(5).describe("At most."), since: z.coerce.date() });
  const outputSchema = z.object({ total: z.number().default(0) });
  const { declarations } = await sandbox.describe({ tools: { list: tool({ inputSchema, outputSchema, execute }) } });
  for (const words of [/At most\./, /limit\?: number/, /total: number/]) assert.match(declarations, words);

  const opaque = { inputSchema: v.string(), execute };
  await assert.rejects(sandbox.describe({ tools: { say: tool(opaque) } }), {
    code: "INVALID_REQUEST",
    message: /tools\.say\.inputSchema .* valibot/,
    hint: /inputJsonSchema/,
  });
  const say = tool({ ...opaque, inputJsonSchema: { type: "string" } });
  assert.match((await sandbox.describe({ tools: { say } })).declarations, /: string/);
});

const VALUES =
  JSON.parse(`[null, true, false, 0, 1, 2, 3, -1, 1.5, 1e21, "", "a", "ab", "abc", "1", "😀", "😀😀😀", [], [1], ["a"], [1, 1],
  [1, "1"], [1, "a"], [1, "a", 2], [[1], [1]], [{"a": 1, "b": 2}, {"b": 2, "a": 1}], {}, {"a": 1}, {"a": "x"}, {"b": 1}, {"a": 1, "b": 2},
  {"x1": "s"}, {"x1": 1}, {"a": {"a": {}}}, {"a": {"a": 1}}, {"toString": 1}]`);
const [number, string] = [{ type: "number" }, { type: "string" }];
const SCHEMAS = [
  ...[true, false, {}, number, string, { type: "integer" }, { type: ["array", "null"] }, { type: "object" }],
  ...[
    { type: "boolean", nullable: true },
    { enum: [1, "a", [1], { b: 2, a: 1 }, null] },
    { const: null },
    { const: 0 },
  ],
  ...[
    { minimum: 1, exclusiveMaximum: 3 },
    { exclusiveMinimum: 0, maximum: 2 },
    { multipleOf: 1.5, maximum: 9 },
  ],
  ...[
    { multipleOf: 2, maximum: 9 },
    { minLength: 2 },
    { maxLength: 1 },
    { pattern: "^.$" },
    { minItems: 1, maxItems: 2 },
  ],
  ...[{ items: number }, { uniqueItems: true }, { contains: string }, { minProperties: 1, maxProperties: 1 }],
  ...[{ required: ["a"] }, { required: ["toString"] }, { propertyNames: { maxLength: 1 } }],
  { properties: { a: number }, patternProperties: { "^x": string }, additionalProperties: false },
  { properties: { b: false }, additionalProperties: number },
  ...[{ anyOf: [number, { required: ["a"] }] }, { oneOf: [number, { type: "integer" }, string] }, { not: string }],
  { allOf: [number, { minimum: 2 }] },
  { if: number, then: { minimum: 1 }, else: string },
  { type: "object", properties: { a: { $ref: "#" } } },
  { definitions: { "a/b c": number }, items: { $ref: "#/definitions/a~1b%20c" } },
];

test("the check of JSON Schemas agrees with Ajv", () => {
  for (const [Ajv, own] of [
    [
      Ajv7,
      [{ items: [number, string], additionalItems: false }, { dependencies: { a: ["b"], b: { maxProperties: 1 } } }],
    ],
    [
      Ajv2020,
      [
        { prefixItems: [number], items: string },
        { contains: number, minContains: 2, maxContains: 2 },
        { dependentRequired: { a: ["b"] } },
        { dependentSchemas: { a: { required: ["b"] } } },
      ],
    ],
  ]) {
    const ajv = new Ajv({ strict: false, ownProperties: true });
    for (const schema of [...SCHEMAS, ...own]) {
      for (const value of VALUES) {
        assert.equal(
          findIssues(schema, value).length === 0,
          ajv.validate(schema, value),
          JSON.stringify({ schema, value }),
        );
      }
    }
  }
});

test("it takes what scripts and real schemas have beyond JSON Schema, and refuses a reference that it cannot follow", () => {
  for (const [schema, good, bad] of [
    [{ type: "integer", minimum: 1, multipleOf: 2 }, 2n ** 70n, 2n ** 70n + 1n],
    [{ multipleOf: 0.01 }, 19.99, 19.991],
    [{ minimum: 1, exclusiveMinimum: true }, 2, 1],
    [{ pattern: "^a\\-b$" }, "a-b", "ab"],
    [{ type: "object" }, {}, Buffer.of(1)],
    [{ type: "bytes" }, Buffer.of(1), 1],
  ]) {
    assert.deepEqual([findIssues(schema, good).length, findIssues(schema, bad).length], [0, 1]);
  }
  for (const $ref of ["#/$defs/none", "other.json"]) assert.throws(() => findIssues({ $ref }, 1), /schema is at fault/);
});

test("a union names the field of the alternative that was meant", () => {
  const shape = (kind, size) => z.object({ kind: z.literal(kind), [size]: z.number() });
  const schema = z.toJSONSchema(z.union([shape("circle", "radius"), shape("square", "side")]).nullable());
  assert.deepEqual(findIssues(schema, { kind: "square", side: "1" }), [
    { path: ["side"], message: "expected a number, not a string" },
  ]);
});

test("a script cannot make the check take long, or its answer large", () => {
  const branch = (name) => ({ type: "object", properties: { next: { $ref: "#" } }, required: [name] });
  let deep = 1;
  for (let level = 0; level < 200; level++) deep = { next: deep };
  assert.ok(findIssues({ anyOf: [branch("a"), branch("b")] }, deep).length > 0);
  assert.equal(findIssues({ items: string }, Array(1e5).fill(1)).length, 10);
  for (let level = 0; level < 1e5; level++) deep = { next: deep };
  assert.match(findIssues(branch("next"), deep)[0].message, /nested too deeply/);
});

test("one call turns an MCP client's tools into a script's", async () => {
  const say = (...texts) => ({ content: texts.map((text) => ({ type: "text", text })) });
  const image = { type: "image", data: "AQ==", mimeType: "image/png" };
  const [waiting, cancelled] = [latch(), latch()];
  const handlers = {
    "get-user": ({ id }) => ({ ...say("ignored"), structuredContent: { id } }),
    greet: () => say("one", "two"),
    draw: () => ({ content: [image] }),
    fail: () => ({ ...say("No such user."), isError: true }),
    wait: (_, signal) => (cancelled.resolve(once(signal, "abort")), waiting.resolve(), latch()),
    erase: () => say("erased"),
  };
  const inputSchema = { type: "object", properties: { id: { type: "integer" } } };
  const listed = Object.keys(handlers).map((name) => ({
    name,
    description: `About ${name}.`,
    inputSchema,
    annotations: { readOnlyHint: name !== "erase" },
  }));
  const server = new Server(ABOUT, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) =>
    params?.cursor ? { tools: listed.slice(2) } : { tools: listed.slice(0, 2), nextCursor: "more" },
  );
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) =>
    handlers[params.name](params.arguments, signal),
  );
  const crm = await mcpTools(await clientOf(server), { needsApproval: ({ annotations }) => !annotations.readOnlyHint });

  const code = `const { crm } = tools;
    crm.wait();
    await tools.waiting();
    const calls = [crm["get-user"]({ id: 7 }), crm.greet(), crm.draw(), crm.fail(), crm.erase(), crm.greet({ id: "7" })];
    await Promise.all(calls.map((call) => call.catch((error) => error.code ?? error.message)))`;
  assert.deepEqual(await run(code, { crm, waiting: () => waiting }, { approve: () => false }), [
    { id: 7 },
    "one\ntwo",
    [image],
    "No such user.",
    "NOT_APPROVED",
    "INVALID_ARGUMENTS",
  ]);
  await cancelled;
  assert.match((await sandbox.describe({ tools: { crm } })).declarations, /About erase\./);
  await assert.rejects(mcpTools({ listTools: async () => ({ tools: [], nextCursor: "again" }) }), /never ends/);
});
