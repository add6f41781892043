import assert from "node:assert/strict";
import { test } from "node:test";
import { chat, toolDefinition } from "@tanstack/ai";
import { createCodeMode } from "@tanstack/ai-code-mode";
import { z } from "zod";
import { isolateDriver } from "../../clients/node/src/adapters/tanstack.js";
import { latch, newSocketPath, startDaemon } from "../../clients/node/tests/support/daemon.mjs";

const daemon = await startDaemon({ remote: false });
const driver = isolateDriver(daemon.client());

const price = toolDefinition({ name: "price", description: "", inputSchema: z.object({ item: z.string() }) });
const plain = { type: "object", properties: { count: { type: "integer" } } };
const tools = [
  price.server(({ item }) => item.length),
  toolDefinition({ name: "stock", description: "", inputSchema: plain }).server(({ count }) => count ?? "all"),
];

/** Lets a model run the code. Gives the answer that it got, and the events of its console. */
async function converse(typescriptCode, config) {
  let answer;
  async function* chatStream({ messages }) {
    answer = messages.find(({ role }) => role === "tool")?.content;
    if (answer) return yield { type: "RUN_FINISHED", finishReason: "stop" };
    yield { type: "TOOL_CALL_START", toolCallId: "1", toolCallName: "execute_typescript" };
    yield { type: "TOOL_CALL_ARGS", toolCallId: "1", delta: JSON.stringify({ typescriptCode }) };
    yield { type: "TOOL_CALL_END", toolCallId: "1" };
    yield { type: "RUN_FINISHED", finishReason: "tool_calls" };
  }
  const { tool, systemPrompt } = createCodeMode({ driver, tools, ...config });
  const printed = [];
  for await (const { name, value } of chat({
    adapter: { kind: "text", name: "scripted", model: "scripted", chatStream },
    messages: [{ role: "user", content: "Go." }],
    systemPrompts: [systemPrompt],
    tools: [tool],
  })) {
    if (name === "code_mode:console") printed.push(`${value.level} ${value.message}`);
  }
  return { ...JSON.parse(answer), printed };
}

test("bindings are globals, the code is a body, and the log keeps its levels", async () => {
  const { success, result, printed } = await converse(`
    const tools: number[] = await Promise.all(["tea", "milk"].map((item) => external_price({ item })));
    console.log("a"); console.warn("b"); console.error("c");
    return [tools, await external_stock(), 2n ** 70n];`);
  assert.deepEqual([success, result], [true, [[3, 4], "all", "1180591620717411303424"]]);
  assert.deepEqual(printed, ["log a", "warn b", "error c"]);
  assert.equal((await converse("() => external_price({ item: 'x' })")).result, null);
});

test("the model is told the line and the hint, and keeps the log", async () => {
  const { error, logs } = await converse("console.log('before');\nconst left: Left = require('left-pad');");
  assert.match(error.message, /left-pad.* \(line 2: const left = require\('left-pad'\);\) \S+/s);
  assert.deepEqual([error.name, logs], ["Error", ["before"]]);
});

test("a bad call names its field, under either kind of schema", async () => {
  assert.match((await converse("await external_price({ item: 1 })")).error.message, /item: expected a string/);
  assert.match((await converse("await external_stock({ count: 'x' })")).error.message, /count: expected an integer/);
});

test("the configuration's timeout and memory limit hold", async () => {
  assert.match(
    (await converse("await new Promise((done) => setTimeout(done, 1e6)); return 1", { timeout: 50 })).error.name,
    /TIMEOUT/,
  );
  const large = "return new Uint8Array(100 << 20).length";
  assert.deepEqual(
    [(await converse(large, { memoryLimit: 16 })).success, (await converse(large)).success],
    [false, true],
  );
});

test("a missing daemon is not blamed on the code", async () => {
  const missing = isolateDriver(daemon.client({ socket: newSocketPath(), retries: 0 }));
  const { error } = await converse("return 1", { driver: missing });
  assert.equal(error.name, "UNAVAILABLE");
  assert.match(error.message, /no fault of the code/);
});

test("dispose ends the code that runs", async () => {
  const context = await driver.createContext({ bindings: { wait: { execute: () => (context.dispose(), latch()) } } });
  assert.equal((await context.execute("await wait()")).error.code, "ABORTED");
});
